//! Where naga's parser is more lenient than WGSL's grammar, or than browsers' limits. These rules need no types.

use pngine_wgsl::syntax::{
    BinaryOperator, Block, Declaration, DeclarationKind, ExpressionId, ExpressionKind, Function, Item,
    ItemKind, Statement, StatementKind, Tree,
};

use crate::diagnostic::Diagnostic;
use crate::limits::{WGSL_ERRORS, WGSL_NESTING, WGSL_PARAMETERS};
use crate::wgsl::spans::Spans;
use crate::wgsl::{EXTENSIONS, Stage};

/// Checks a tree that has no syntax errors.
pub fn check(tree: &Tree) -> Vec<Diagnostic> {
    let mut found = mixed_operators(tree);
    found.extend(tree.extensions().filter_map(|at| extension(tree, at)).take(WGSL_ERRORS));
    for item in &tree.items {
        found.extend(attributes(tree, item));
        found.extend(brackets(tree, item));
        if let ItemKind::Function(function) = &item.kind {
            found.extend(parameters(tree, function));
            found.extend(statements(tree, function));
        }
    }
    found
}

fn extension(tree: &Tree, at: usize) -> Option<Diagnostic> {
    let name = tree.text(at);
    (!EXTENSIONS.contains(&name)).then(|| {
        Diagnostic::error(tree.span(at), format!("players do not offer the extension `{name}`"))
            .hint(format!("a shader may enable `{}`", EXTENSIONS.join("`, `")))
            .suggest(name, EXTENSIONS)
    })
}

fn attributes(tree: &Tree, item: &Item) -> Option<Diagnostic> {
    let declares =
        |wanted| matches!(item.kind, ItemKind::Declaration(Declaration { kind, .. }) if kind == wanted);
    item.attributes.iter().find_map(|attribute| {
        let name = tree.text(attribute.name);
        let (fits, place) = match name {
            "group" | "binding" => (declares(DeclarationKind::Var), "a `var`"),
            "id" => (declares(DeclarationKind::Override), "an `override`"),
            "vertex" | "fragment" | "compute" => (matches!(item.kind, ItemKind::Function(_)), "a function"),
            "workgroup_size" => {
                (Stage::of(tree, item) == Some(Stage::Compute), "a function marked `@compute`")
            }
            _ => return None,
        };
        (!fits).then(|| {
            let span = tree.span_of(attribute.tokens.start..attribute.name + 1);
            Diagnostic::error(span, format!("`@{name}` does not apply to this declaration"))
                .hint(format!("it goes directly before {place}"))
        })
    })
}

fn parameters(tree: &Tree, function: &Function) -> Option<Diagnostic> {
    let extra = function.parameters.get(WGSL_PARAMETERS)?;
    let message = format!("browsers take at most {WGSL_PARAMETERS} parameters");
    Some(Diagnostic::error(tree.span(extra.name), message).hint("pass a struct or an array"))
}

fn too_deep(tree: &Tree, at: usize, what: &str) -> Diagnostic {
    Diagnostic::error(tree.span(at), format!("browsers take at most {WGSL_NESTING} levels of nested {what}"))
}

/// Chromium counts each open parenthesis or square bracket, and one more level inside braces.
fn brackets(tree: &Tree, item: &Item) -> Option<Diagnostic> {
    let mut depth = usize::from(matches!(item.kind, ItemKind::Function(_) | ItemKind::Struct(_)));
    for at in item.tokens.clone() {
        match tree.text(at) {
            "(" | "[" => depth += 1,
            ")" | "]" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > WGSL_NESTING {
            return Some(too_deep(tree, at, "brackets").hint("name the inner parts with `let`"));
        }
    }
    None
}

/// Chromium counts a level for each statement and each block, and one more for each `else if`.
fn statements(tree: &Tree, function: &Function) -> Option<Diagnostic> {
    let hint = "each `else if` is a level: use a `switch` or an array, or move a part into a function";
    Some(too_deep(tree, too_deep_in_block(&function.body, 1)?, "statements").hint(hint))
}

/// The first token of a block at `level` that is nested too deeply.
fn too_deep_in_block(block: &Block, level: usize) -> Option<usize> {
    if level > WGSL_NESTING {
        return Some(block.tokens.start);
    }
    block.statements.iter().find_map(|statement| too_deep_in_statement(statement, level + 1))
}

fn too_deep_in_statement(statement: &Statement, level: usize) -> Option<usize> {
    if level > WGSL_NESTING {
        return Some(statement.tokens.start);
    }
    statement.blocks().into_iter().enumerate().find_map(|(index, block)| {
        let levels_below = match &statement.kind {
            StatementKind::Block(_) | StatementKind::Continuing(_) => 0,
            // A last `else` is at the level of the branch before it.
            StatementKind::If { branches, .. } => branches.len().min(index + 1),
            // The clause is a level too.
            StatementKind::Switch { .. } => 2,
            _ => 1,
        };
        too_deep_in_block(block, level + levels_below)
    })
}

/// Whether WGSL lets `inner` be an operand of `outer` with no parentheses around it.
fn may_nest(outer: BinaryOperator, inner: BinaryOperator) -> bool {
    use BinaryOperator::*;

    let is_arithmetic = matches!(inner, Add | Subtract | Multiply | Divide | Remainder);
    match outer {
        And | Or | Xor => inner == outer,
        ShiftLeft | ShiftRight => false,
        LogicalAnd | LogicalOr => inner == outer || !matches!(inner, LogicalAnd | LogicalOr | And | Or | Xor),
        Equal | NotEqual | Less | Greater | LessOrEqual | GreaterOrEqual => {
            is_arithmetic || matches!(inner, ShiftLeft | ShiftRight)
        }
        Add | Subtract | Multiply | Divide | Remainder => is_arithmetic,
    }
}

/// WGSL has only a partial order of precedence; naga applies C's total one. A run of operators gets one error.
fn mixed_operators(tree: &Tree) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut is_reported = vec![false; tree.expressions().len()];
    for id in tree.expressions() {
        let ExpressionKind::Binary { operator, at, left, right } = tree[id].kind else { continue };
        if is_reported[left.index()] || is_reported[right.index()] {
            is_reported[id.index()] = true;
        } else if let Some(error) =
            [left, right].into_iter().find_map(|side| missing_parentheses(tree, operator, at, side))
        {
            is_reported[id.index()] = true;
            found.push(error);
        }
    }
    found
}

/// The error, if `operand` needs parentheses under the operator `outer`, which is the token `outer_at`.
fn missing_parentheses(
    tree: &Tree,
    outer: BinaryOperator,
    outer_at: usize,
    operand: ExpressionId,
) -> Option<Diagnostic> {
    use BinaryOperator::{And, Equal, NotEqual, Or, Xor};

    let ExpressionKind::Binary { operator: inner, at: inner_at, .. } = tree[operand].kind else {
        return None;
    };
    if may_nest(outer, inner) {
        return None;
    }
    let text = tree.quote_tokens(tree[operand].tokens.clone());
    let hint = match (outer, inner) {
        (And | Or | Xor, Equal | NotEqual) => format!("to test bits, write `(a {outer} b) {inner} c`"),
        _ if text == "…" => format!("put parentheses around the `{inner}` and its operands"),
        _ => format!("say which comes first, as in `({text})`"),
    };
    let (first, second) = (outer_at.min(inner_at), outer_at.max(inner_at));
    let message =
        format!("mixing `{}` and `{}` needs parentheses in WGSL", tree.text(first), tree.text(second));
    Some(
        Diagnostic::error(tree.span(second), message)
            .label(tree.span(first), "the other operator")
            .hint(hint),
    )
}
