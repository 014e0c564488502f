//! Turns naga's errors into diagnostics in the author's words, at the right token, with a way out.

mod declarations;
mod locate;
mod names;
mod parse;
mod syntax;
mod types;
mod validation;

use naga::back::pipeline_constants::PipelineConstantError;

pub use self::names::RESULT_MEMBERS;
pub use self::parse::parse_error;
pub use self::validation::validation_error;
use crate::diagnostic::{Diagnostic, Span};
use crate::scan::depth::{Limit, TooDeep};
use crate::scan::names::Source;

/// The error for valid WGSL that naga cannot compile.
pub fn lacking(span: Span, what: &str, rewrite: impl Into<String>) -> Diagnostic {
    Diagnostic::error(span, format!("the native compiler lacks {what}, though browsers accept it"))
        .hint(rewrite)
}

/// The error for something that needs a feature which players do not request.
fn unavailable(span: Span) -> Diagnostic {
    Diagnostic::error(span, "this needs a GPU feature that players do not offer")
        .hint("keep to core WGSL: `f32`, `i32`, `u32` and `bool`, in buffers and ordinary textures")
}

/// A sentence of naga's, without its capital letter, its IR handles and its debug output.
fn reword(message: &str) -> String {
    let message = types::spelled(message).replace(['"', '\''], "`").replace("an image", "a texture");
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

pub fn too_deep(source: &Source, error: TooDeep) -> Diagnostic {
    let at = source.token_at(Span::from(error.offset..error.offset).start);
    Diagnostic::error(source.span(at), error.to_string()).hint(match error.limit {
        Limit::Depth => "split it up: name parts with `let`, or use a loop",
        Limit::Declarations => "split it into several modules",
        Limit::Terms | Limit::ExpandedTerms => "split long functions, and move large tables into a buffer",
    })
}

/// Why values for overrides cannot be applied.
pub fn override_error(error: &PipelineConstantError) -> String {
    match error {
        PipelineConstantError::MissingValue(name) => format!("the override `{name}` has no value"),
        PipelineConstantError::NotFound(name) => format!("the shader has no override `{name}`"),
        PipelineConstantError::NegativeWorkgroupSize => "each `@workgroup_size` must be at least 1".into(),
        PipelineConstantError::SrcNeedsToBeFinite | PipelineConstantError::DstRangeTooSmall => {
            "a constant does not fit the type of its override".into()
        }
        _ => root_cause(error),
    }
}

/// Joins naga's errors with those of the browsers' grammar. Where both blame one statement, the
/// grammar's is the cause: naga has grouped the operators wrongly, or gone on with an extension.
pub fn merge(source: &Source, mut errors: Vec<Diagnostic>, grammar: Vec<Diagnostic>) -> Vec<Diagnostic> {
    errors.retain(|error| {
        let statement = locate::statement_around(source, source.token_at(error.span.start));
        let is_cause = |other: &Diagnostic| statement.contains(&source.token_at(other.span.start));
        let is_placed = error.span != Span::default() || grammar.is_empty();
        is_placed && !grammar.iter().any(is_cause)
    });
    errors.extend(grammar);
    errors
}
