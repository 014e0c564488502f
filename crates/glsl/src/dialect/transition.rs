//! gl-transitions, whose shaders blend the pictures `from` and `to` as the uniform `progress` goes from 0 to 1.

use super::{Dialect, MainFunction};
use crate::inputs::{Input, input};

pub static TRANSITION: Dialect = Dialect {
    name: "transition",
    inputs: &INPUTS,
    has_standard_inputs: false,
    // `#version 100` would also turn implicit conversions off, which some hosts allow.
    macros: "#define __VERSION__ 100",
    preamble: |_| PREAMBLE.into(),
    main: Some(MainFunction {
        name: "transition",
        declaration: "vec4 transition(vec2 uv)",
        call: "gl_FragColor = transition(gl_TransitionCoord);",
    }),
    clears: true,
    ..Dialect::BASE
};

static INPUTS: [Input; 1] = [input("ratio", "float", "{width} / {height}")];

/// A picture of another shape than the output's is centred, and cropped to cover it.
const PREAMBLE: &str = "
    uniform float progress;
    uniform sampler2D from, to;
    in vec2 gl_TransitionCoord;
    vec4 gl_Cover(sampler2D picture, vec2 uv) {
        vec2 size = vec2(textureSize(picture, 0));
        float excess = size.x / size.y / ratio;
        return texture(picture, 0.5 + (uv - 0.5) * min(vec2(1. / excess, excess), 1.));
    }
    vec4 getFromColor(vec2 uv) { return gl_Cover(from, uv); }
    vec4 getToColor(vec2 uv) { return gl_Cover(to, uv); }";
