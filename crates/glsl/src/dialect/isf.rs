//! The Interactive Shader Format. A shader's JSON header is only a comment here: the host declares the uniforms that it
//! lists, binds its pictures by name, and runs its passes.

use std::fmt::Write;

use super::{Dialect, Survey};
use crate::channel::Dimension;
use crate::inputs::{Input, input, pass_index};

pub static ISF: Dialect = Dialect {
    name: "isf",
    inputs: &INPUTS,
    has_standard_inputs: false,
    // Version 1 of the format has `vv_` for `isf_`.
    macros: "
        #version 400
        #define vv_FragNormCoord isf_FragNormCoord
        #define vv_vertShaderInit isf_vertShaderInit",
    preamble: |survey| format!("in vec2 isf_FragNormCoord; {}", pictures(survey)),
    vertex_preamble: |survey| format!("{VERTEX} {}", pictures(survey)),
    clears: true,
    ..Dialect::BASE
};

static INPUTS: [Input; 6] = [
    input("TIME", "float", "{time}"),
    input("TIMEDELTA", "float", "select({time_delta}, 0.0, {frame} == 0)"),
    input("FRAMEINDEX", "int", "i32({frame})"),
    // Its months count from 1.
    input("DATE", "vec4", "{date} + vec4f(0.0, 1.0, 0.0, 0.0)"),
    input("RENDERSIZE", "vec2", "vec2f({width}, {height})"),
    pass_index("PASSINDEX"),
];

const VERTEX: &str = "
    out vec2 isf_FragNormCoord;
    void isf_vertShaderInit() {
        isf_FragNormCoord = vec2(gl_VertexID % 2, gl_VertexID / 2);
        gl_Position = vec4(isf_FragNormCoord * 2. - 1., 0, 1);
    }";

/// `IMG_THIS_PIXEL` is often described as reading at `gl_FragCoord`. That is the same place until a vertex shader moves the
/// corners, or the picture has another size than the pass, and shaders then expect the picture to follow the corners.
const LOOKUPS: &str = "
    vec2 IMG_SIZE(sampler2D image) { return vec2(textureSize(image, 0)); }
    vec2 IMG_SIZE(samplerCube image) { return vec2(textureSize(image, 0)); }
    vec4 IMG_NORM_PIXEL(sampler2D image, vec2 uv) { return texture(image, uv); }
    vec4 IMG_NORM_PIXEL(sampler2D image, vec2 uv, float bias) { return texture(image, uv, bias); }
    vec4 IMG_NORM_PIXEL(samplerCube image, vec3 direction) { return texture(image, direction); }
    vec4 IMG_NORM_PIXEL(samplerCube image, vec3 direction, float bias) { return texture(image, direction, bias); }
    vec4 IMG_PIXEL(sampler2D image, vec2 xy) { return texture(image, xy / IMG_SIZE(image)); }
    vec4 IMG_PIXEL(sampler2D image, vec2 xy, float bias) { return texture(image, xy / IMG_SIZE(image), bias); }
    vec4 IMG_THIS_NORM_PIXEL(sampler2D image) { return texture(image, isf_FragNormCoord); }
    vec4 IMG_THIS_PIXEL(sampler2D image) { return IMG_THIS_NORM_PIXEL(image); }";

/// The functions that read pictures, and those variables about each picture that the shader uses.
fn pictures(survey: &Survey<'_>) -> String {
    let mut glsl = String::from(LOOKUPS);
    let options = survey.options;
    let is_volume = |index: usize| options.channels[index].is_some_and(|it| it.dimension == Dimension::D3);
    for (index, name) in options.sampler_names.iter().enumerate() {
        let Some(name) = name.as_ref().filter(|_| !is_volume(index)) else { continue };
        let size = format!("IMG_SIZE({name})");
        for (ty, part, value) in
            [("vec2", "imgSize", &*size), ("vec4", "imgRect", "vec4(0, 0, 1, 1)"), ("bool", "flip", "false")]
        {
            let variable = format!("_{name}_{part}");
            if survey.uses_undeclared(&variable) {
                _ = write!(glsl, "{ty} {variable} = {value};");
            }
        }
    }
    glsl
}
