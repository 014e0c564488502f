//! The resolved document.
