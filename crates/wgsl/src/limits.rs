//! Caps on a shader. Each is checked before the memory or time that it guards is spent.

/// Levels in one WGSL expression; each operator of a chain is a level.
pub const WGSL_DEPTH: usize = 512;
/// Module-scope declarations in one shader module.
pub const WGSL_DECLARATIONS: usize = 16_384;
/// Operands and operators in one WGSL function. Several functions share it as a sum of squares.
pub const WGSL_TERMS: u64 = 1 << 17;
/// Operands and operators in one shader module, with constants and structs written out at each use.
pub const WGSL_EXPANDED_TERMS: u64 = 1 << 23;
/// Operands and statements in one WGSL entry point, with each function written out at each call.
pub const WGSL_INLINED_TERMS: u64 = 1 << 19;
/// Bytes of private variables, and of functions' arrays and structs at each call, for one WGSL entry point.
pub const WGSL_VARIABLE_BYTES: u64 = 512 << 10;
/// Bytes in one value of a WGSL function, or in one private variable, that browsers take.
pub const WGSL_VALUE_BYTES: u64 = 65_536;
/// Steps to rewrite one shader module: pointers followed, tokens of functions copied, and constant numbers written.
pub const WGSL_REWRITING_WORK: usize = 1 << 20;
/// Elements that browsers take in a WGSL array outside a storage buffer.
pub const WGSL_ARRAY_ELEMENTS: u32 = 65_535;
/// Errors reported for one shader module.
pub const WGSL_ERRORS: usize = 20;
