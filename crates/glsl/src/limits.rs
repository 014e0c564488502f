//! The limits on a shader. Each is checked before the memory or time that it guards is spent.

/// Tokens in one file of GLSL, and in one shader once its macros are expanded.
pub const GLSL_TOKENS: usize = 1 << 19;
/// Tokens read or copied while one GLSL shader's macros and includes are expanded. Long ones count as
/// several.
pub const GLSL_STEPS: usize = 1 << 21;
/// Characters in one GLSL name or number.
pub const GLSL_WORD_BYTES: usize = 1024;
/// Levels of `#include`.
pub const GLSL_INCLUDE_DEPTH: usize = 64;
/// Levels of brackets, blocks, operators or macro arguments in GLSL.
pub const GLSL_DEPTH: usize = 512;
/// Scalars in a value of one GLSL type.
pub const GLSL_TYPE_COMPONENTS: usize = 1 << 18;
/// Levels of structs and arrays in one GLSL type.
pub const GLSL_TYPE_DEPTH: usize = 15;
/// Members of a GLSL struct.
pub const GLSL_MEMBERS: usize = 1023;
/// Scalars in one GLSL uniform.
pub const GLSL_UNIFORM_COMPONENTS: usize = 4096;
/// Scalars in all the varyings that a fragment shader takes from its vertex shader.
pub const GLSL_VARYING_COMPONENTS: usize = 60;
/// Bytes in a formula for the width or the height of a picture.
pub const GLSL_FORMULA_BYTES: usize = 256;
/// Overloads of one GLSL function.
pub const GLSL_OVERLOADS: usize = 256;
/// Scalars in all the constants that are folded for one GLSL shader.
pub const GLSL_FOLDED: usize = 1 << 22;
/// Bytes of WGSL that are generated for one GLSL shader.
pub const GLSL_OUTPUT_BYTES: usize = 4 << 20;
/// Errors and warnings reported for one GLSL shader.
pub const GLSL_ERRORS: usize = 20;

/// Levels of statements in a function that the WGSL specification requires every browser to accept.
pub(crate) const WGSL_NESTING: usize = 127;
/// Parameters of a function that the WGSL specification requires every browser to accept.
pub(crate) const WGSL_PARAMETERS: usize = 255;
