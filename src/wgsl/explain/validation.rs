//! Explains the errors of naga's validator, by looking up what their handles stand for.
//!
//! The types of expressions have been checked before naga runs, so these are about declarations and control
//! flow.

use naga::valid::{EntryPointError, FunctionError, ValidationError};
use naga::{Function, Statement, WithSpan};
use pngine_wgsl::simplify::Text;
use pngine_wgsl::syntax::{Item, Tree};

use super::{declarations, root_cause};
use crate::diagnostic::{Diagnostic, Span};
use crate::wgsl::ir::statements;
use crate::wgsl::spans::{Spans, origin};

/// `ir` has been read from `text`.
pub fn validation_error(
    tree: &Tree,
    text: &Text,
    ir: &naga::Module,
    error: &WithSpan<ValidationError>,
) -> Diagnostic {
    let innermost = error.spans().last().map_or_else(Span::default, |&(at, _)| origin(text, at));
    let in_function = |function, error| function_error(tree, text, function, innermost, error);
    let (name, explained) = match error.as_inner() {
        ValidationError::Function { handle, name, source: error } => {
            (Some(name), in_function(&ir.functions[*handle], error))
        }
        ValidationError::EntryPoint { name, source: error, .. } => {
            let entry = ir.entry_points.iter().find(|entry| entry.name == *name);
            let explained = entry.and_then(|entry| match error {
                EntryPointError::Function(error) => in_function(&entry.function, error),
                _ => declarations::entry_point(tree, ir, entry, error),
            });
            (Some(name), explained)
        }
        ValidationError::GlobalVariable { handle, name, source: error } => {
            let at = tree.item(name).map_or(innermost, |_| tree.name_span(name));
            (Some(name), declarations::variable(tree, ir, at, &ir.global_variables[*handle], error))
        }
        ValidationError::Type { handle, name, source: error } => {
            (Some(name), declarations::ty(tree, ir, *handle, error))
        }
        ValidationError::Constant { name, .. } | ValidationError::Override { name, .. } => (Some(name), None),
        _ => (None, None),
    };
    explained.unwrap_or_else(|| {
        let item = name.and_then(|name| tree.item(name));
        // A whole declaration is too much to underline.
        let is_whole = |item: &&Item| tree.first_token(innermost) <= item.keyword;
        let at = item.filter(is_whole).and_then(|item| item.name).map_or(innermost, |at| tree.span(at));
        Diagnostic::error(at, root_cause(error.as_inner()))
    })
}

/// `innermost` is the most precise place that naga names.
fn function_error(
    tree: &Tree,
    text: &Text,
    function: &Function,
    innermost: Span,
    error: &FunctionError,
) -> Option<Diagnostic> {
    let keyword = |statement: Span| tree.span(tree.first_token(statement));
    Some(match error {
        FunctionError::InvalidArgumentType { name, .. } => {
            let at = tree.part_span(function.name.as_deref()?, name);
            Diagnostic::error(at, "a value of this type cannot be passed to a function")
                .hint("use the variable by its name inside the function, or pass a pointer to it")
        }
        FunctionError::MissingDefaultCase => {
            Diagnostic::error(keyword(innermost), "this `switch` has no `default`").hint("add `default: {}`")
        }
        FunctionError::ConflictingSwitchCase(value) => {
            let repeats = |statement: &Statement| match statement {
                Statement::Switch { cases, .. } => {
                    cases.iter().filter(|case| case.value == *value).count() > 1
                }
                _ => false,
            };
            let (_, at) = statements(&function.body).into_iter().find(|(statement, _)| repeats(statement))?;
            Diagnostic::error(keyword(origin(text, at)), "two cases of this `switch` have the same value")
        }
        _ => return None,
    })
}
