//! Adds labels and hints to what [`simplify`](pngine_wgsl::simplify) finds.

use std::collections::HashSet;
use std::ops::Range;

use pngine_wgsl::syntax::{DeclarationKind, Declared, Role, Tree};
use pngine_wgsl::{Problem, ProblemKind};

use super::names;
use super::types::{conversion, named, shape};
use crate::diagnostic::{Cause, Diagnostic, ErrorCode, Span};
use crate::wgsl::spans::Spans;

/// An unknown name is reported only where it is first used.
pub fn problems(tree: &Tree, problems: &[Problem]) -> Vec<Diagnostic> {
    let mut unknown = HashSet::new();
    let is_new = |problem: &&Problem| {
        problem.kind != ProblemKind::Undeclared || unknown.insert(problem.message.clone())
    };
    problems.iter().filter(is_new).map(|problem| explain(tree, problem)).collect()
}

fn explain(tree: &Tree, problem: &Problem) -> Diagnostic {
    let span = Span::from(problem.span.clone());
    let at = tree.first_token(span);
    let plain = Diagnostic { hint: problem.hint.clone(), ..Diagnostic::error(span, &problem.message) };
    match &problem.kind {
        _ if at >= tree.tokens.len() => plain,
        ProblemKind::Undeclared => names::unknown_name(tree, at),
        ProblemKind::NotAValue => plain.cause(Cause::NoSuchValue),
        ProblemKind::NoMember(members) => names::unknown_member(tree, at, members),
        ProblemKind::Mismatch { found, wanted } => {
            let value = tree.quote(span);
            let (hint, converted) = (conversion(value, found, wanted), format!("{wanted}({value})"));
            let is_plain_conversion = hint.as_ref().is_some_and(|hint| hint.contains(&converted));
            let error = Diagnostic { hint, ..plain };
            if is_plain_conversion { error.respell(value, converted) } else { error }
        }
        ProblemKind::Operands(sides) => operands(tree, plain, sides),
        ProblemKind::Immutable => immutable(tree, span, at).unwrap_or(plain),
        ProblemKind::Call(declaration) => plain.label(declaration.clone().into(), "declared here"),
        ProblemKind::Limit => plain.code(ErrorCode::Limit),
        ProblemKind::Syntax | ProblemKind::Tolerable | ProblemKind::Other => plain,
    }
}

fn operands(tree: &Tree, error: Diagnostic, sides: &[(Range<usize>, String); 2]) -> Diagnostic {
    let [(left, a), (right, b)] = sides.clone().map(|(bytes, ty)| (Span::from(bytes), ty));
    let (first, second) = (tree.quote(left), tree.quote(right));
    let hint = match (shape(&a), shape(&b)) {
        _ if a == b => None,
        // Convert towards floats, and scalars towards vectors.
        (Some((size, from)), Some((_, 'f'))) if from != 'f' => conversion(first, &a, &named(size, 'f')),
        (Some((_, to)), Some((size, from))) if from != to => conversion(second, &b, &named(size, to)),
        (Some((1, _)), Some(_)) => conversion(first, &a, &b),
        (Some((size, _)), Some((_, class))) => conversion(second, &b, &named(size, class)),
        _ if a.starts_with("mat") || b.starts_with("mat") => {
            let rules = "a `matCxR` times a `vecC` gives a `vecR`; \
                         matrices also add to their own type, and multiply by a float";
            Some(rules.into())
        }
        _ => None,
    };
    Diagnostic { hint, ..error }.label(left, format!("of type `{a}`")).label(right, format!("of type `{b}`"))
}

/// The error for an assignment to something that is not a variable. The target starts with the name at `at`.
fn immutable(tree: &Tree, target: Span, at: usize) -> Option<Diagnostic> {
    let name = tree.text(at);
    let error = |why: &str| {
        let error = Diagnostic::error(target, format!("`{name}` cannot be changed, because it is {why}"));
        match tree.roles[at] {
            Role::Refers(declaration) => error.label(tree.span(declaration), "declared here"),
            _ => error,
        }
    };
    match tree.declaration_of(at) {
        Some(Declared::Parameter(_)) => {
            let hint = format!("change a copy: `var my_{name} = {name};`; or `*{name}` if it is a pointer");
            Some(error("a parameter").hint(hint))
        }
        Some(declared) => {
            let keyword = match declared.declaration()?.kind {
                DeclarationKind::Let => "let",
                DeclarationKind::Const => "const",
                DeclarationKind::Override => "override",
                DeclarationKind::Var => return None,
            };
            let hint = "declare it with `var`; outside a function, with `var<private>`";
            Some(error(&format!("declared with `{keyword}`")).hint(hint))
        }
        None if tree.roles[at] == Role::Free => Some(error("a constant")),
        _ => None,
    }
}
