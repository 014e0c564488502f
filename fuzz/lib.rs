//! What the fuzz targets share with the property tests.

#[path = "../tests/suite/generated/document.rs"]
pub mod document;
#[path = "../tests/suite/original/encoder.rs"]
pub mod encoder;
#[path = "../tests/suite/original/pieces.rs"]
pub mod pieces;
#[path = "../tests/suite/generated/properties.rs"]
pub mod properties;
