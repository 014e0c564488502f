//! Finds the uniforms of a transition, and the defaults that its comments give them.
//!
//! ```glsl
//! uniform float depth; // = 0.4
//! uniform ivec2 a /* = ivec2(1, 2) */, b /* = ivec2(4) */;
//! uniform bool c, d; // = true
//! ```

use crate::import::glsl_file::is_in_word;
use crate::import::glsl_tokens::{Token, tokens};

pub struct Uniform<'a> {
    pub name: &'a str,
    pub ty: &'a str,
    /// The text after the `=` of its default, which may go on past the value.
    pub default: Option<&'a str>,
    pub is_array: bool,
}

/// The uniforms that `text` declares, in order.
pub fn find(text: &str) -> impl Iterator<Item = Uniform<'_>> {
    let mut tokens = tokens(text);
    std::iter::from_fn(move || {
        tokens.find(|token| token.text == "uniform")?;
        Some(declaration(&mut tokens))
    })
    .flatten()
}

/// Reads a declaration from after `uniform` to its `;`.
fn declaration<'a>(tokens: &mut impl Iterator<Item = Token<'a>>) -> Vec<Uniform<'a>> {
    let is_type =
        |token: &Token<'_>| token.comment().is_none() && !matches!(token.text, "lowp" | "mediump" | "highp");
    let Some(Token { text: ty, .. }) = tokens.find(is_type) else { return Vec::new() };
    let mut uniforms: Vec<Uniform<'a>> = Vec::new();
    let mut awaits_name = true;
    let mut depth = 0_usize;
    for token in tokens {
        match (token.text, uniforms.last_mut()) {
            (";", _) => {
                let shared = trailing_default(token.rest);
                uniforms.iter_mut().for_each(|uniform| uniform.default = uniform.default.or(shared));
                break;
            }
            ("(", _) => depth += 1,
            (")", _) => depth = depth.saturating_sub(1),
            (",", _) => awaits_name = depth == 0,
            ("[", Some(last)) => last.is_array = true,
            ("=", Some(last)) => last.default = Some(token.rest),
            (_, Some(last)) if token.comment().is_some() => last.default = last.default.or(default_in(token)),
            (name, _) if awaits_name && name.starts_with(is_in_word) => {
                uniforms.push(Uniform { name, ty, default: None, is_array: false });
                awaits_name = false;
            }
            _ => {}
        }
    }
    uniforms
}

/// What follows the `=` with which a comment starts.
fn default_in(token: Token<'_>) -> Option<&str> {
    token.comment()?.trim_start().strip_prefix('=')
}

/// The default in a comment that starts `text`, on its first line.
fn trailing_default(text: &str) -> Option<&str> {
    let text = text.trim_start_matches([' ', '\t']);
    if text.starts_with('/') { default_in(tokens(text).next()?) } else { None }
}

/// The `count` numbers of the value with which `text` starts: a literal, or a constructor of literals.
pub fn numbers(text: &str, count: usize) -> Option<Vec<f64>> {
    /// No such value is longer, and the text may be the rest of the file.
    const LONGEST: usize = 256;
    let text = text[..text.floor_char_boundary(LONGEST)].trim_start();
    let after_word = text.trim_start_matches(is_in_word).trim_start();
    let numbers: Vec<_> = match after_word.strip_prefix('(') {
        Some(arguments) if text.starts_with(char::is_alphabetic) && literal(text).is_none() => {
            arguments.split_once(')')?.0.split(',').map(literal).collect::<Option<_>>()?
        }
        _ => vec![literal(text)?],
    };
    match numbers[..] {
        [number] => Some(vec![number; count]),
        _ => (numbers.len() == count).then_some(numbers),
    }
}

/// The number or the boolean with which `text` starts.
fn literal(text: &str) -> Option<f64> {
    let mut words = text.trim_start().split(|c: char| !is_in_word(c) && !matches!(c, '.' | '+' | '-'));
    match words.next()? {
        "true" => Some(1.0),
        "false" => Some(0.0),
        word => word.trim_end_matches(['f', 'F']).parse().ok().filter(|number: &f64| number.abs() < 1e9),
    }
}
