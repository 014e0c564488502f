//! What the fuzz targets share with the property tests.

#[path = "../tests/suite/generated/document.rs"]
pub mod document;
#[path = "../tests/suite/generated/properties.rs"]
pub mod properties;
