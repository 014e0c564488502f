//! Bonzomatic, the editor of live-coding contests. Its shaders are desktop GLSL, and declare all that it offers.

use super::setup::{Control, Feed, Sampler, Setup};
use super::{Dialect, Survey};
use crate::inputs::{Input, input};

pub static BONZOMATIC: Dialect = Dialect {
    name: "bonzomatic",
    recognizes,
    inputs: &INPUTS,
    preamble: |survey| survey.needed_pieces(LIBRARY),
    setup,
    ..Dialect::BASE
};

/// The functions of GLSL 4 that the translator lacks.
const LIBRARY: &str = include_str!("bonzomatic.glsl");

static INPUTS: [Input; 3] = [
    input("fGlobalTime", "float", "{time}"),
    input("fFrameTime", "float", "{time_delta}"),
    input("v2Resolution", "vec2", "vec2f({width}, {height})"),
];

const SPECTRA: [(&str, Feed); 3] = [
    ("texFFT", Feed::Spectrum),
    ("texFFTSmoothed", Feed::SmoothedSpectrum),
    ("texFFTIntegrated", Feed::IntegratedSpectrum),
];

fn recognizes(survey: &Survey<'_>) -> bool {
    let awaits_texture = survey.awaits("sampler2D", "texPreviousFrame")
        || SPECTRA.iter().any(|(name, _)| survey.awaits("sampler1D", name));
    survey.defines("main") && !survey.sets_any(&INPUTS) && (survey.needs_host_of(&INPUTS) || awaits_texture)
}

fn setup(survey: &Survey<'_>) -> Setup {
    let spectra = SPECTRA.into_iter().filter(|(name, _)| survey.awaits("sampler1D", name));
    let pictures = survey.read_uniforms("sampler2D").map(|name| (name, picture(name)));
    // A contest's organisers map each of these to a knob of a MIDI controller.
    let knobs = survey
        .read_uniforms("float")
        .filter(|name| name.starts_with("fMidi") && survey.awaits("float", name));
    let slider = |name: &str| Control {
        name: name.into(),
        value: vec![0.0],
        range: Some([0.0, 1.0]),
        step: None,
        is_color: false,
    };
    Setup {
        samplers: spectra.chain(pictures).map(|(name, feed)| Sampler::tiled(name, feed)).collect(),
        controls: knobs.map(slider).collect(),
        ..Setup::default()
    }
}

/// What the `sampler2D` of this name reads. Each contest adds pictures of its own, such as its logo.
fn picture(name: &str) -> Feed {
    match name {
        "texPreviousFrame" => Feed::Previous(0),
        "texChecker" => Feed::Checker,
        "texNoise" => Feed::Noise,
        _ => name
            .strip_prefix("texTex")
            .and_then(|number| number.parse().ok())
            .map_or(Feed::Picture, Feed::Surface),
    }
}
