//! The keyboard in a pass: three functions, and a constant for each key.

use std::fmt::Write;

use crate::wgsl::Needs;

/// The variable that the functions read.
pub const VARIABLE: &str = "pngine_keys";

/// Each function, and the field of `keyboard-inputs` that it reads.
pub const FUNCTIONS: [(&str, &str); 3] =
    [("key_down", "down"), ("key_pressed", "pressed"), ("key_toggled", "toggled")];

/// JavaScript's key codes, but for the runs that [`constants`] counts out.
const KEYS: &[(&str, u32)] = &[
    ("BACKSPACE", 8),
    ("TAB", 9),
    ("ENTER", 13),
    ("SHIFT", 16),
    ("CONTROL", 17),
    ("CTRL", 17),
    ("ALT", 18),
    ("CAPS_LOCK", 20),
    ("ESCAPE", 27),
    ("SPACE", 32),
    ("PAGE_UP", 33),
    ("PAGE_DOWN", 34),
    ("END", 35),
    ("HOME", 36),
    ("LEFT", 37),
    ("UP", 38),
    ("RIGHT", 39),
    ("DOWN", 40),
    ("INSERT", 45),
    ("DELETE", 46),
    ("SEMICOLON", 186),
    ("EQUAL", 187),
    ("COMMA", 188),
    ("MINUS", 189),
    ("PERIOD", 190),
    ("SLASH", 191),
    ("BACKQUOTE", 192),
    ("BRACKET_LEFT", 219),
    ("BACKSLASH", 220),
    ("BRACKET_RIGHT", 221),
    ("QUOTE", 222),
];

/// The name and the code of each `KEY_` constant.
pub fn constants() -> impl Iterator<Item = (String, u32)> {
    let characters = ('0'..='9').chain('A'..='Z').map(|key| (key.to_string(), key.into()));
    let pad = (0..=9).map(|digit| (format!("NUMPAD_{digit}"), 96 + digit));
    let function = (1..=12).map(|number| (format!("F{number}"), 111 + number));
    let others = KEYS.iter().map(|&(name, code)| (name.into(), code));
    characters.chain(pad).chain(function).chain(others).map(|(name, code)| (format!("KEY_{name}"), code))
}

/// Whether a shader calls one of the functions without declaring it.
pub fn is_read(needs: &Needs) -> bool {
    FUNCTIONS.iter().any(|(function, _)| needs.functions.contains(*function))
}

/// Declares the functions and the constants that a shader uses.
pub fn declarations(needs: &Needs) -> String {
    let mut text = String::new();
    for (function, field) in FUNCTIONS.iter().filter(|(function, _)| needs.functions.contains(*function)) {
        let bit = format!("extractBits({VARIABLE}.{field}[key / 128 % 2][key / 32 % 4], key % 32, 1)");
        _ = writeln!(text, "fn {function}(key: u32) -> bool {{ return key < 256 && {bit} == 1; }}");
    }
    if needs.values.iter().any(|name| name.starts_with("KEY_")) {
        for (name, code) in constants().filter(|(name, _)| needs.mentions(name)) {
            _ = writeln!(text, "const {name} = {code};");
        }
    }
    text
}
