//! A program in wgpu's terms: its enums, its limits and its optional features.
//!
//! `program` is plain data and knows nothing of wgpu. The engine and the compiler's rules both convert through this module.

mod device;
mod enums;

pub use self::device::{FEATURES, feature_name};
