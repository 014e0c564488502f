//! What a shader may use without declaring it, where that can be written in GLSL: the language's built-in
//! constants, and what Shadertoy puts before each tab.

use crate::options::Entry;
use crate::token::Token;
use crate::types::Type;

/// Section 7.3 of GLSL ES 3.00 and the constants of the other two versions, each with the least value that
/// its specification allows; then section 7.4.
const BUILT_IN: &str = "
    const int gl_MaxVertexAttribs = 16, gl_MaxVertexUniformVectors = 256, gl_MaxVertexOutputVectors = 16,
        gl_MaxFragmentInputVectors = 15, gl_MaxVertexTextureImageUnits = 16,
        gl_MaxCombinedTextureImageUnits = 32, gl_MaxTextureImageUnits = 16, gl_MaxFragmentUniformVectors = 224,
        gl_MaxDrawBuffers = 4, gl_MinProgramTexelOffset = -8, gl_MaxProgramTexelOffset = 7;
    const int gl_MaxVaryingVectors = 15;
    const int gl_MaxVertexUniformComponents = 1024, gl_MaxVaryingFloats = 60, gl_MaxVaryingComponents = 60,
        gl_MaxVertexOutputComponents = 64, gl_MaxGeometryInputComponents = 64,
        gl_MaxGeometryOutputComponents = 128, gl_MaxFragmentInputComponents = 128,
        gl_MaxFragmentUniformComponents = 1024, gl_MaxClipDistances = 8, gl_MaxGeometryTextureImageUnits = 16,
        gl_MaxGeometryOutputVertices = 256, gl_MaxGeometryTotalOutputComponents = 1024,
        gl_MaxGeometryUniformComponents = 1024, gl_MaxGeometryVaryingComponents = 64;

    struct gl_DepthRangeParameters { float near, far, diff; };
    const gl_DepthRangeParameters gl_DepthRange = gl_DepthRangeParameters(0., 1., 1.);";

/// Shadertoy paints a pixel at which an assertion has failed: red, green or blue for the numbers 0 to 2, and
/// yellow for any other. If several fail, the highest number wins.
const ASSERTIONS: &str = "
    int gl_FailedAssertion = -1;
    void st_assert(bool holds, int number) {
        if (!holds) gl_FailedAssertion = max(gl_FailedAssertion, number < 0 || number > 2 ? 3 : number);
    }
    void st_assert(bool holds) { st_assert(holds, 0); }
    void gl_ShowAssertions() {
        const vec3 colors[4] = vec3[](vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(1, 1, 0));
        if (gl_FailedAssertion >= 0) gl_FragColor = vec4(colors[gl_FailedAssertion], 1);
    }";

/// The GLSL that is added to one shader. It has only the parts that the shader mentions.
#[derive(Default)]
pub struct Preamble {
    /// Declarations that the shader's own may shadow.
    pub built_in: String,
    /// The prototype of the main function, if that is called before it is declared.
    pub prototype: String,
    /// The statements that follow the call of the main function.
    pub epilogue: &'static str,
}

impl Preamble {
    pub fn new(tokens: &[Token], entry: Entry) -> Self {
        let mut preamble = Self::default();
        let is_built_in = |token: &Token| {
            ["gl_Max", "gl_Min", "gl_DepthRange"].iter().any(|start| token.text.starts_with(start))
        };
        if tokens.iter().any(is_built_in) {
            preamble.built_in += BUILT_IN;
        }
        if entry != Entry::Sound && tokens.iter().any(|token| token.is("st_assert")) {
            preamble.built_in += ASSERTIONS;
            preamble.epilogue = "gl_ShowAssertions();";
        }
        let (name, declaration) = entry.main_function();
        // `name(` is a declaration if it follows a type, and otherwise a call.
        let first_mention = tokens.windows(3).find(|window| window[1].is(name) && window[2].is("("));
        if first_mention.is_some_and(|window| Type::named(&window[0].text).is_none()) {
            preamble.prototype = format!("{declaration};");
        }
        preamble
    }
}
