//! Turns naga's errors into diagnostics in the author's words, at the right token, with a hint.

mod declarations;
mod names;
mod parse;
mod problems;
mod syntax;
mod types;
mod validation;

use std::collections::HashSet;

use pngine_wgsl::depth::{Limit, TooDeep};
use pngine_wgsl::syntax::Tree;

pub use self::declarations::builtin_type;
pub use self::names::{ATTRIBUTES, BUILTIN_VALUES, RESULT_MEMBERS, predeclared};
pub use self::parse::parse_errors;
pub use self::problems::problems;
pub use self::syntax::syntax_error;
pub use self::types::spelled;
pub use self::validation::validation_error;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::wgsl::spans::Spans;
use crate::workers::Panic;

/// The error for valid WGSL that naga cannot compile.
fn unsupported_natively(span: Span, what: &str, rewrite: impl Into<String>) -> Diagnostic {
    Diagnostic::error(span, format!("the native compiler lacks {what}, though browsers accept it"))
        .hint(rewrite)
}

/// The error for something that needs a feature which players do not request.
fn unavailable(span: Span, name: &str) -> Diagnostic {
    let error =
        Diagnostic::error(span, format!("`{name}` is not supported: players do not offer its GPU feature"));
    error.hint(match name {
        "texture_external" => "it is for video that a page supplies; declare a `texture_2d<f32>`",
        _ => "keep to core WGSL: `f32`, `f16`, `i32`, `u32` and `bool`, in buffers and ordinary textures",
    })
}

/// A sentence of naga's, without its capital letter, its IR handles and its debug output.
fn reword(message: &str) -> String {
    let message = spelled(message).replace(['"', '\''], "`").replace("an image", "a texture");
    let message =
        message.replace("can`t", "cannot").replace("n`t", "n't").replace("const-expression", "constant");
    let message = message.split(" {").next().unwrap_or_default();
    let is_handle = |word: &&str| {
        word.split('[').nth(1).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    };
    let mut text = message.split(' ').filter(|word| !is_handle(word)).collect::<Vec<_>>().join(" ");
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_lowercase();
    }
    text.trim_end_matches('.').into()
}

/// The innermost cause of an error, reworded.
fn root_cause(error: &dyn std::error::Error) -> String {
    error.source().map_or_else(|| reword(&error.to_string()), root_cause)
}

/// The error for a panic in naga.
pub fn crashed(panic: &Panic) -> Diagnostic {
    Diagnostic::error(Span::default(), format!("the native compiler failed on this shader: {panic}"))
        .hint(Panic::HINT)
}

pub fn too_deep(tree: &Tree, error: TooDeep) -> Diagnostic {
    let at = tree.token_at(error.offset);
    Diagnostic::error(tree.span(at), error.to_string()).code(ErrorCode::Limit).hint(match error.limit {
        Limit::Depth => "split it up: name parts with `let`, or use a loop",
        Limit::Declarations => "split it into several modules",
        Limit::Terms | Limit::ExpandedTerms => "split long functions, and move large tables into a buffer",
    })
}

/// Adds the errors of [`check_syntax`](super::browser::check_syntax) to the others. If one statement has both kinds,
/// only the `grammar` error is kept, since it causes the other: misgrouped operators give a type error, for example.
pub fn merge(tree: &Tree, mut errors: Vec<Diagnostic>, grammar: Vec<Diagnostic>) -> Vec<Diagnostic> {
    // The first token of the statement, or else of the item, that an error is in.
    let place = |error: &Diagnostic| {
        let at = tree.first_token(error.span);
        let statement = tree.statement_around(at).map(|statement| statement.tokens.start);
        statement.or_else(|| Some(tree.item_around(at)?.tokens.start))
    };
    let blamed: HashSet<_> = grammar.iter().map(place).collect();
    errors.retain(|error| {
        let is_placed = error.span != Span::default() || grammar.is_empty();
        is_placed && !blamed.contains(&place(error))
    });
    errors.extend(grammar);
    errors
}
