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
