//! GLSL Sandbox, whose shaders have a `main` and declare the inputs that they read.

use super::setup::{Feed, Filter, Sampler, Setup};
use super::{Dialect, Survey};
use crate::inputs::{Input, input};

pub static SANDBOX: Dialect =
    Dialect { name: "sandbox", recognizes, inputs: &INPUTS, setup, ..Dialect::BASE };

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

pub(super) fn recognizes(survey: &Survey<'_>) -> bool {
    if !survey.defines("main") || survey.sets_any(&INPUTS) {
        return false;
    }
    // A shader that reads `u_time` may have its own use for a name as common as `mouse`.
    if survey.reads_standard_inputs() {
        let has_place =
            ["resolution", "surfacePosition"].iter().any(|name| survey.declares_input("vec2", name));
        return has_place && survey.declares_input("float", "time") && survey.awaits_any(&INPUTS);
    }
    let backbuffers = ["backbuffer", "backbuffer0", "backbuffer1"];
    survey.needs_host_of(&INPUTS) || backbuffers.iter().any(|name| survey.awaits("sampler2D", name))
}

/// Nothing but the last picture is ever bound, so every sampler reads that.
fn setup(survey: &Survey<'_>) -> Setup {
    let last = |name| Sampler { filter: Filter::Nearest, ..Sampler::new(name, Feed::Previous(0)) };
    Setup { samplers: survey.read_uniforms("sampler2D").map(last).collect(), ..Setup::default() }
}
