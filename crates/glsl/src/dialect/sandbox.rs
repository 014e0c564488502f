//! GLSL Sandbox, whose shaders have a `main` and declare the inputs that they read.

use super::{Dialect, Survey};
use crate::inputs::{Input, input};

pub static SANDBOX: Dialect = Dialect { name: "sandbox", recognizes, inputs: &INPUTS, ..Dialect::BASE };

static INPUTS: [Input; 5] = [
    input("time", "float", "{time}"),
    input("resolution", "vec2", "vec2f({width}, {height})"),
    // It is in the middle until the pointer moves.
    input(
        "mouse",
        "vec2",
        "select({pointer} / vec2f({width}, {height}), vec2f(0.5), all({pointer} == vec2f(0.0)))",
    ),
    input("surfaceSize", "vec2", "vec2f({width} / {height}, 1.0)"),
    input("surfacePosition", "vec2", "({position}.xy - 0.5 * vec2f({width}, {height})) / {height}"),
];

fn recognizes(survey: &Survey<'_>) -> bool {
    if !survey.defines("main") || survey.sets_any(&INPUTS) {
        return false;
    }
    // A shader that reads `u_time` may have its own use for a name as common as `mouse`.
    if survey.reads_standard_inputs() {
        return survey.awaits("float", "time") && survey.awaits("vec2", "resolution");
    }
    survey.awaits_any(&INPUTS) || survey.awaits("sampler2D", "backbuffer")
}
