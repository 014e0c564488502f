//! Rules of control flow: loops can end, functions return, and `continue` skips nothing needed.

use naga::{Block, Function, Statement};
use pngine_wgsl::simplify::Text;
use pngine_wgsl::syntax::{Role, StatementKind, Tree};

use crate::diagnostic::{Diagnostic, Span};
use crate::wgsl::ir::{Behavior, blocks, statements};
use crate::wgsl::spans::{Spans, origin};

pub fn check(tree: &Tree, text: &Text, function: &Function, found: &mut Vec<Diagnostic>) {
    found.extend(missing_return(tree, text, function));
    for (statement, at) in statements(&function.body) {
        let Statement::Loop { body, .. } = statement else { continue };
        let keyword = tree.first_token(origin(text, at));
        if Behavior::of(statement) == Behavior::NEVER {
            let error = Diagnostic::error(tree.span(keyword), "this loop never ends");
            found.push(error.hint("give it a way out, such as `if done { break; }`"));
        } else if tree.text(keyword) == "loop" {
            let jump = first_continue(body).map(|jump| origin(text, jump));
            found.extend(jump.and_then(|jump| skipped_declaration(tree, keyword, jump)));
        }
    }
}

/// The error for a function that has a result and can reach its closing brace.
fn missing_return(tree: &Tree, text: &Text, function: &Function) -> Option<Diagnostic> {
    function.result.as_ref()?;
    // The last statement is a `return` that stands in the place of that brace.
    let (_, written) = function.body.split_last()?;
    let end = tree.first_token(origin(text, *function.body.span_iter().last()?.1));
    let name = tree.text(tree.item_around(end)?.name?);
    Behavior::of_block(written).may(Behavior::NEXT).then(|| {
        Diagnostic::error(tree.span(end), format!("`{name}` can reach its end without returning a value"))
            .label(tree.name_span(name), "declared to return one")
            .hint("add a `return` before this brace; one is needed even after `discard` or a `while`")
    })
}

/// The first `continue` of the loop whose body is `block`.
fn first_continue(block: &Block) -> Option<naga::Span> {
    block.span_iter().find_map(|(statement, &at)| match statement {
        Statement::Continue => Some(at),
        Statement::Loop { .. } => None,
        _ => blocks(statement).into_iter().find_map(first_continue),
    })
}

fn skipped_declaration(tree: &Tree, keyword: usize, jump: Span) -> Option<Diagnostic> {
    let StatementKind::Loop(body) = &tree.statement_around(keyword)?.kind else { return None };
    let StatementKind::Continuing(continuing) = &body.statements.last()?.kind else { return None };
    let skipped = tree.first_token(jump)..continuing.tokens.start;
    let is_skipped = |&at: &usize| matches!(tree.roles[at], Role::Refers(name) if skipped.contains(&name));
    let used = continuing.tokens.clone().find(is_skipped)?;
    let name = tree.text(used);
    let error = Diagnostic::error(
        tree.span(skipped.start),
        format!("this `continue` skips the declaration of `{name}`"),
    );
    Some(
        error
            .label(tree.span(used), "which is used here")
            .hint(format!("declare `{name}` before the `continue`")),
    )
}
