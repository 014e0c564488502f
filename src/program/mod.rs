//! The resolved document.

pub(crate) mod wgsl_depth;
pub(crate) mod wgsl_names;
pub(crate) mod wgsl_tokens;
