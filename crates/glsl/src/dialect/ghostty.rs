//! The Ghostty terminal. Its shaders are Shadertoy's, with the terminal on `iChannel0`, and with its cursor and colours.

use super::setup::{Control, Feed, Sampler, Setup};
use super::{Dialect, Survey, pieces};

pub static GHOSTTY: Dialect = Dialect { name: "ghostty", recognizes, preamble, setup, ..Dialect::BASE };

/// The cursor and the palette.
const LIBRARY: &str = include_str!("ghostty.glsl");

/// The colours of the theme, which are uniforms.
const COLORS: [(&str, &[f64]); 8] = [
    ("iCurrentCursorColor", &[1.0, 0.75, 0.25, 1.0]),
    ("iPreviousCursorColor", &[1.0, 0.75, 0.25, 1.0]),
    ("iCursorColor", &[1.0, 0.75, 0.25]),
    ("iCursorText", &[0.0, 0.0, 0.0]),
    ("iBackgroundColor", &[0.16, 0.17, 0.2]),
    ("iForegroundColor", &[1.0, 1.0, 1.0]),
    ("iSelectionBackgroundColor", &[1.0, 1.0, 1.0]),
    ("iSelectionForegroundColor", &[0.16, 0.17, 0.2]),
];

fn recognizes(survey: &Survey<'_>) -> bool {
    let mut names = pieces(LIBRARY).flat_map(|(names, _)| names).chain(COLORS.map(|(name, _)| name));
    survey.defines("mainImage") && names.any(|name| survey.uses_undeclared(name))
}

fn colors<'a>(survey: &'a Survey<'_>) -> impl Iterator<Item = (&'static str, &'static [f64])> + 'a {
    COLORS.into_iter().filter(|(name, _)| survey.uses_undeclared(name))
}

fn preamble(survey: &Survey<'_>) -> String {
    let declarations =
        colors(survey).map(|(name, value)| super::uniform(&format!("vec{}", value.len()), name, value));
    survey.needed_pieces(LIBRARY) + &declarations.collect::<String>()
}

fn setup(survey: &Survey<'_>) -> Setup {
    let control = |(name, value): (&str, &[f64])| Control {
        name: name.into(),
        value: value.into(),
        range: None,
        step: None,
        is_color: true,
    };
    let terminal = survey.uses_undeclared("iChannel0").then(|| Sampler::new("iChannel0", Feed::Terminal));
    Setup {
        samplers: Vec::from_iter(terminal),
        controls: colors(survey).map(control).collect(),
        ..Setup::default()
    }
}
