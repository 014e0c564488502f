//! Finds the place of an error that naga reports at no place, or at the wrong one.
//!
//! naga gives a name the span of the value that it was bound to, and some errors no span at all.

use std::ops::Range;

use crate::diagnostic::Span;
use crate::scan::depth::precedence;
use crate::scan::names::{Role, Source};
use crate::scan::tokens::Kind;

/// The tokens around `at` up to the nearest semicolons or braces.
pub fn statement_around(source: &Source, at: usize) -> Range<usize> {
    let is_boundary = |&at: &usize| matches!(source.text(at), ";" | "{" | "}" | "");
    (0..at).rfind(is_boundary).map_or(0, |before| before + 1)..(at..).find(is_boundary).unwrap_or(at)
}

/// The first statement with which naga fails with `message`, found by cutting functions short.
pub fn failing_statement(source: &Source, supplied: &str, message: &str) -> Option<Range<usize>> {
    let fails = |cut| {
        let code = cut_short(source, cut) + supplied;
        naga::front::wgsl::parse_str(&code).is_err_and(|error| error.message() == message)
    };
    let mut brackets = 0_usize;
    let ends = (0..source.tokens.len()).filter(|&at| {
        let text = source.text(at);
        brackets = (brackets + usize::from(text == "(")).saturating_sub(usize::from(text == ")"));
        brackets == 0 && matches!(text, ";" | "{")
    });
    let ends: Vec<_> = ends.collect();
    let first = ends.partition_point(|&end| !fails(end));
    // What fails with every function empty is not in a function.
    let (&before, &end) = (ends.get(first.checked_sub(1)?)?, ends.get(first)?);
    (before + 1..end).find(|&at| source.text(at) != "}").map(|start| start..end)
}

/// The code, less the statements after the token `last`.
fn cut_short(source: &Source, last: usize) -> String {
    let mut code = String::new();
    for item in &source.items {
        let is_function = source.text(item.keyword) == "fn";
        let mut depth = 0_usize;
        for at in item.tokens.clone() {
            if is_function && at > last && depth > 0 {
                break;
            }
            let text = source.text(at);
            depth = (depth + usize::from(text == "{")).saturating_sub(usize::from(text == "}"));
            code.extend([text, " "]);
        }
        code.extend(std::iter::repeat_n('}', depth));
    }
    code
}

/// Where `statement` has the value that naga places at `span`: there, at the name that is bound to
/// it, or else the whole statement.
pub fn within(source: &Source, statement: Range<usize>, span: Span) -> Span {
    let at = source.token_at(span.start);
    if span != Span::default() && statement.contains(&at) {
        return span;
    }
    let declaration = statement_around(source, at);
    let is_bound = |&used: &usize| match source.roles[used] {
        Role::Refers(name) => name == at || declaration.contains(&name) && source.before(name) == "let",
        _ => false,
    };
    statement.clone().find(is_bound).map_or_else(|| source.span_of(statement), |used| source.span(used))
}

/// The operator that is applied last in the expression or compound assignment in `tokens`.
pub fn outermost_operator(source: &Source, tokens: Range<usize>) -> Option<usize> {
    let outside = std::iter::successors(Some(tokens.start), |&at| Some(source.skip_brackets(at).max(at + 1)));
    let operators = outside.take_while(|&at| at < tokens.end).skip(1).filter(|&at| {
        let is_operator = precedence(&source.tokens[at]).is_some() || source.text(at).ends_with('=');
        is_operator && source.tokens[at - 1].kind != Kind::Symbol
    });
    operators.min_by_key(|&at| (precedence(&source.tokens[at]), std::cmp::Reverse(at)))
}
