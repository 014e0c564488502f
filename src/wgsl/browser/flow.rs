//! Rules of control flow: loops can end, functions return, and `continue` skips nothing needed.

use naga::{Block, Function, Statement};
use pngine_wgsl::simplify::Text;
use pngine_wgsl::syntax::{Role, Tree};

use crate::diagnostic::{Diagnostic, Span};
use crate::wgsl::ir::{Behavior, blocks, statements};
use crate::wgsl::source::Queries;
use crate::wgsl::source::origin;

pub fn check(source: &Tree, text: &Text, function: &Function, found: &mut Vec<Diagnostic>) {
    found.extend(missing_return(source, text, function));
    for (statement, at) in statements(&function.body) {
        let Statement::Loop { body, .. } = statement else { continue };
        let keyword = source.token_at(origin(text, at).start);
        if Behavior::of(statement) == Behavior::NEVER {
            let error = Diagnostic::error(source.span(keyword), "this loop never ends");
            found.push(error.hint("give it a way out, such as `if done { break; }`"));
        } else if source.text(keyword) == "loop" {
            let jump = first_continue(body).map(|jump| origin(text, jump));
            found.extend(jump.and_then(|jump| skipped_declaration(source, keyword, jump)));
        }
    }
}

/// The error for a function that has a result and can reach its closing brace.
fn missing_return(source: &Tree, text: &Text, function: &Function) -> Option<Diagnostic> {
    function.result.as_ref()?;
    // The last statement is a `return` that stands in the place of that brace.
    let (_, written) = function.body.split_last()?;
    let end = source.token_at(origin(text, *function.body.span_iter().last()?.1).start);
    let name = source.text(source.item_around(end)?.name?);
    Behavior::of_block(written).may(Behavior::NEXT).then(|| {
        Diagnostic::error(source.span(end), format!("`{name}` can reach its end without returning a value"))
            .label(source.name_span(name), "declared to return one")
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

fn skipped_declaration(source: &Tree, keyword: usize, jump: Span) -> Option<Diagnostic> {
    let skipped = source.token_at(jump.start)..source.until(keyword + 2, &["continuing"]).end;
    let mut continuing = skipped.end..source.skip_brackets(keyword + 1);
    let used =
        continuing.find(|&at| matches!(source.roles[at], Role::Refers(name) if skipped.contains(&name)))?;
    let name = source.text(used);
    let error = Diagnostic::error(
        source.span(skipped.start),
        format!("this `continue` skips the declaration of `{name}`"),
    );
    Some(
        error
            .label(source.span(used), "which is used here")
            .hint(format!("declare `{name}` before the `continue`")),
    )
}
