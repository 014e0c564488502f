//! twigl. Its classic mode is much like GLSL Sandbox. Its geek modes have names of one letter, and each leaves more
//! unwritten than the one before: *geeker* the declarations, and *geekest* `main` too, and some functions.

use super::setup::{Feed, Sampler, Setup};
use super::{Dialect, Survey, sandbox};
use crate::channel::channel_names;
use crate::inputs::{Input, computed, input};
use crate::options::Options;

pub static CLASSIC: Dialect = Dialect {
    name: "twigl",
    recognizes: is_classic,
    inputs: &CLASSIC_INPUTS,
    setup: |survey| setup(survey, "sound"),
    ..Dialect::BASE
};

/// All three geek modes, since what one declares for a shader, a shader of another may declare for itself.
pub static GEEK: Dialect = Dialect {
    name: "twigl-geek",
    recognizes: is_geek,
    inputs: &GEEK_INPUTS,
    preamble,
    takes_bare_body: true,
    setup: |survey| setup(survey, "s"),
    ..Dialect::BASE
};

const RESOLUTION: &str = "vec2f({width}, {height})";
const MOUSE: &str = "{pointer} / vec2f({width}, {height})";
const FRAME: &str = "f32({frame} + 1u)";

static CLASSIC_INPUTS: [Input; 5] = [
    input("resolution", "vec2", RESOLUTION),
    input("mouse", "vec2", MOUSE),
    input("time", "float", "{time}"),
    input("frame", "float", FRAME),
    computed("sound", "float", loudness),
];

static GEEK_INPUTS: [Input; 6] = [
    input("r", "vec2", RESOLUTION),
    input("m", "vec2", MOUSE),
    input("t", "float", "{time}"),
    input("f", "float", FRAME),
    computed("s", "float", loudness),
    input("FC", "vec4", "{position}"),
];

/// The name of the channel whose first texel is the loudness of the sound.
const LOUDNESS: &str = "loudness";

/// The samplers of the geek modes: the last picture, and the last of each of two.
const BACKBUFFERS: [&str; 3] = ["b", "b0", "b1"];

/// What the geeker and geekest modes declare for a shader.
const LIBRARY: &str = include_str!("twigl.glsl");

fn is_classic(survey: &Survey<'_>) -> bool {
    let own_inputs =
        [("float", "frame"), ("float", "sound"), ("sampler2D", "backbuffer0"), ("sampler2D", "backbuffer1")];
    let is_told_apart = own_inputs.iter().any(|(ty, name)| survey.declares_input(ty, name));
    let has_size = survey.declares_input("vec2", "resolution") && survey.awaits_any(&CLASSIC_INPUTS);
    let fits = sandbox::recognizes(survey) || has_size && !survey.reads_standard_inputs();
    (is_told_apart || outputs(survey) > 1) && fits && !survey.sets_any(&CLASSIC_INPUTS)
}

fn is_geek(survey: &Survey<'_>) -> bool {
    let uses_any = |names: &[&str]| names.iter().any(|name| survey.uses_undeclared(name));
    if survey.reads_standard_inputs() || survey.sets_any(&GEEK_INPUTS) {
        false
    } else if !survey.defines("main") {
        !survey.globals().any(|global| global.is_function) && uses_any(&["o", "o0", "gl_FragColor"])
    } else if survey.globals().any(|global| global.is_input()) {
        let awaits_picture = BACKBUFFERS.iter().any(|name| survey.awaits("sampler2D", name));
        // `t` alone is too common a name, unless the shader has no uniform that twigl would leave unset.
        let is_fed = |name| BACKBUFFERS.contains(&name) || GEEK.input_names().any(|input| input == name);
        let has_time_alone = survey.declares_input("float", "t")
            && survey.globals().filter(|global| global.is_input()).all(|global| is_fed(global.name));
        (survey.declares_input("vec2", "r") || has_time_alone)
            && (survey.awaits_any(&GEEK_INPUTS) || awaits_picture)
    } else {
        uses_any(&["r", "t", "FC", "o", "o0"])
    }
}

/// How many `out`s the shader has.
fn outputs(survey: &Survey<'_>) -> usize {
    if survey.uses_undeclared("o0") || survey.uses_undeclared("o1") {
        return 2;
    }
    survey.globals().filter(|global| global.storage == "out").count()
}

fn loudness(options: &Options) -> String {
    match options.channel_named(LOUDNESS).filter(|index| options.channels[*index].is_some()) {
        Some(index) => format!("textureLoad({}, vec2u(0), 0).r", channel_names(index)[0]),
        None => "0.0".into(),
    }
}

fn preamble(survey: &Survey<'_>) -> String {
    let mut text = survey.needed_pieces(LIBRARY);
    for name in BACKBUFFERS.into_iter().filter(|name| survey.uses_undeclared(name)) {
        text += &format!("uniform sampler2D {name};");
    }
    text
}

/// `sound` is what the mode calls the loudness.
fn setup(survey: &Survey<'_>, sound: &str) -> Setup {
    let outputs = Some(outputs(survey)).filter(|count| *count == 2);
    let undeclared = BACKBUFFERS.into_iter().filter(|name| survey.uses_undeclared(name));
    let last = |name: &str| {
        let is_second = outputs.is_some() && matches!(name, "b1" | "backbuffer1");
        Sampler::new(name, Feed::Previous(is_second.into()))
    };
    let mut samplers: Vec<_> = survey.read_uniforms("sampler2D").chain(undeclared).map(last).collect();
    let is_float = !samplers.is_empty();
    if survey.uses_undeclared(sound) || survey.awaits("float", sound) {
        samplers.push(Sampler::new(LOUDNESS, Feed::Loudness));
    }
    Setup { samplers, outputs, is_float, ..Setup::default() }
}
