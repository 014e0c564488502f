//! The Shader Toy extension of VS Code. Its shaders are Shadertoy's, with directives in place of the site's menus.

mod directives;

use self::directives::{Directive, Setting};
use super::setup::{Feed, Sampler, Setup};
use super::{Dialect, Survey};
use crate::channel::Dimension;
use crate::diagnostic::Diagnostic;
use crate::token::Token;

pub static VSCODE: Dialect = Dialect {
    name: "vscode",
    recognizes: |survey| survey.directives.iter().any(|line| !matches!(directives::parse(line), Ok(None))),
    directive,
    preamble,
    setup,
    ..Dialect::BASE
};

const LIBRARY: &str = include_str!("library.glsl");

/// The keys that are not letters, digits or function keys, with JavaScript's codes for them.
const KEYS: [(&str, usize); 42] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Shift", 16),
    ("Ctrl", 17),
    ("Alt", 18),
    ("Pause", 19),
    ("Caps", 20),
    ("Escape", 27),
    ("Space", 32),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("LeftArrow", 37),
    ("UpArrow", 38),
    ("RightArrow", 39),
    ("DownArrow", 40),
    ("Insert", 45),
    ("Delete", 46),
    ("LeftWindow", 91),
    ("RightWindow", 92),
    ("Select", 93),
    ("NumpadMultiply", 106),
    ("NumpadAdd", 107),
    ("NumpadSubtract", 109),
    ("NumpadPeriod", 110),
    ("NumpadDivide", 111),
    ("NumLock", 144),
    ("ScrollLock", 145),
    ("SemiColon", 186),
    ("Equal", 187),
    ("Comma", 188),
    ("Dash", 189),
    ("Period", 190),
    ("ForwardSlash", 191),
    ("GraveAccent", 192),
    ("OpenBracket", 219),
    ("BackSlash", 220),
    ("CloseBraket", 221),
    ("CloseBracket", 221),
    ("SingleQuote", 222),
];

/// What a directive of the extension's declares.
fn directive(line: &[Token]) -> Result<Option<String>, Diagnostic> {
    Ok(directives::parse(line)?.map(|directive| match directive {
        Directive::Uniform { ty, name, control } => super::uniform(ty, name, &control.value),
        _ => String::new(),
    }))
}

fn preamble(survey: &Survey<'_>) -> String {
    let letters = ('0'..='9').chain('A'..='Z').map(|key| (key.to_string(), key as usize));
    let numpad = (0..10).map(|digit| (format!("Numpad{digit}"), 96 + digit));
    let functions = (1..=12).map(|number| (format!("F{number}"), 111 + number));
    let keys = letters.chain(numpad).chain(functions).chain(KEYS.map(|(key, code)| (key.into(), code)));
    let used = keys.filter(|(key, _)| survey.uses_undeclared(&format!("Key_{key}")));
    let constants: String = used.map(|(key, code)| format!("const int Key_{key} = {code};")).collect();
    survey.needed_pieces(LIBRARY) + &constants
}

fn setup(survey: &Survey<'_>) -> Setup {
    let mut setup = Setup::default();
    let mut settings = Vec::new();
    for directive in survey.directives.iter().filter_map(|line| directives::parse(line).ok().flatten()) {
        match directive {
            Directive::Channel { name, path, span } if survey.uses_undeclared(name) || survey.reads(name) => {
                let path = without_scheme(path);
                let feed = match path {
                    "self" => Feed::Previous(0),
                    _ => Feed::File { path: path.into(), dimension: Dimension::D2, span },
                };
                setup.is_float |= path == "self";
                setup.samplers.retain(|earlier| earlier.name != name);
                setup.samplers.push(Sampler::tiled(name, feed));
            }
            Directive::Setting { name, setting } => settings.push((name, setting)),
            Directive::Uniform { name, control, .. } if survey.reads(name) => setup.controls.push(control),
            _ => {}
        }
    }
    for (name, setting) in settings {
        let Some(sampler) = setup.samplers.iter_mut().find(|sampler| sampler.name == name) else { continue };
        match (setting, &mut sampler.feed) {
            (Setting::Filter(filter), _) => sampler.filter = filter,
            (Setting::Wrap(wrap), _) => sampler.wrap = wrap,
            (Setting::Type(stated), Feed::File { dimension, .. }) => *dimension = stated,
            _ => {}
        }
    }
    if ["isKeyDown", "isKeyPressed", "isKeyToggled"].iter().any(|name| survey.uses_undeclared(name)) {
        setup.samplers.push(Sampler::new("iKeyboard", Feed::Keyboard));
    }
    if survey.uses_undeclared("isKeyReleased") {
        setup.samplers.push(Sampler::new("iReleasedKeys", Feed::ReleasedKeys));
    }
    setup
}

/// The path in `file://wall.png`. Early versions of the extension had two more schemes for shaders.
fn without_scheme(path: &str) -> &str {
    ["file://", "buf://", "glsl://"].into_iter().find_map(|scheme| path.strip_prefix(scheme)).unwrap_or(path)
}
