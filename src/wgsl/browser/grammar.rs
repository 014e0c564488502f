//! Where naga's parser is more lenient than WGSL's grammar. These rules need only tokens.

use pngine_wgsl::depth::precedence;
use pngine_wgsl::syntax::{Item, Role, Tree};
use pngine_wgsl::tokens::Kind;

use crate::diagnostic::Diagnostic;
use crate::limits::{WGSL_ERRORS, WGSL_NESTING, WGSL_PARAMETERS};
use crate::wgsl::EXTENSIONS;
use crate::wgsl::source::Queries;

pub fn check(source: &Tree) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    operators(source, &mut found);
    found.extend(source.extensions().filter_map(|at| extension(source, at)).take(WGSL_ERRORS));
    for item in &source.items {
        found.extend(attributes(source, item));
        if source.text(item.keyword) == "fn" {
            found.extend(parameters(source, item));
        }
        found.extend(nesting(source, item));
    }
    found
}

fn extension(source: &Tree, at: usize) -> Option<Diagnostic> {
    let name = source.text(at);
    (!EXTENSIONS.contains(&name)).then(|| {
        Diagnostic::error(source.span(at), format!("players do not offer the extension `{name}`"))
            .hint(format!("a shader may enable `{}`", EXTENSIONS.join("`, `")))
            .suggest(name, EXTENSIONS)
    })
}

fn attributes(source: &Tree, item: &Item) -> Option<Diagnostic> {
    let keyword = source.text(item.keyword);
    let is_compute = source.stage(item) == Some(crate::wgsl::Stage::Compute);
    item.attributes.iter().map(|attribute| attribute.name).find_map(|at| {
        let name = source.text(at);
        let (fits, place) = match name {
            "group" | "binding" => (keyword == "var", "a `var`"),
            "id" => (keyword == "override", "an `override`"),
            "vertex" | "fragment" | "compute" => (keyword == "fn", "a function"),
            "workgroup_size" => (is_compute, "a function marked `@compute`"),
            _ => return None,
        };
        (!fits).then(|| {
            Diagnostic::error(
                source.span_of(at - 1..at + 1),
                format!("`@{name}` does not apply to this declaration"),
            )
            .hint(format!("it goes directly before {place}"))
        })
    })
}

fn parameters(source: &Tree, function: &Item) -> Option<Diagnostic> {
    let is_extra = |&at: &usize| source.roles[at] == Role::Local(WGSL_PARAMETERS);
    let extra = function.tokens.clone().take_while(|&at| source.text(at) != "{").find(is_extra)?;
    let message = format!("browsers take at most {WGSL_PARAMETERS} parameters");
    Some(Diagnostic::error(source.span(extra), message).hint("pass a struct or an array"))
}

/// Chrome counts a level for each statement and each block, and one more for each `else if`.
fn nesting(source: &Tree, item: &Item) -> Option<Diagnostic> {
    // The level of each open block, and of the statement in it that is being read.
    let mut blocks: Vec<(usize, usize)> = Vec::new();
    let mut brackets = 0_usize;
    for at in item.tokens.clone() {
        let (block, statement) = blocks.last().copied().unwrap_or_default();
        let mut level = block + 1;
        match (source.text(at), blocks.last_mut()) {
            ("(" | "[", _) => brackets += 1,
            (")" | "]", _) => brackets = brackets.saturating_sub(1),
            ("{", _) => {
                level = statement + 1;
                blocks.push((level, level));
            }
            ("}", _) => {
                blocks.pop();
                level = 0;
                if let Some(outer) = blocks.last_mut().filter(|_| source.text(at + 1) != "else") {
                    outer.1 = outer.0;
                }
            }
            ("if" | "for" | "while" | "loop" | "switch" | "case" | "default", Some(open)) => {
                open.1 = if source.before(at) == "else" { statement + 1 } else { block + 1 };
                // The braces of a `switch` are not a block.
                open.1 -= usize::from(source.text(at) == "switch");
            }
            _ => {}
        }
        let (what, hint) = if brackets + usize::from(block > 0) > WGSL_NESTING {
            ("brackets", "name the inner parts with `let`")
        } else if level > WGSL_NESTING {
            (
                "statements",
                "each `else if` is a level: use a `switch` or an array, or move a part into a function",
            )
        } else {
            continue;
        };
        let message = format!("browsers take at most {WGSL_NESTING} levels of nested {what}");
        return Some(Diagnostic::error(source.span(at), message).hint(hint));
    }
    None
}

/// Whether WGSL lets `inner` be an operand of `outer` with no parentheses around it.
fn nests(outer: &str, inner: &str) -> bool {
    let is_arithmetic = matches!(inner, "+" | "-" | "*" | "/" | "%");
    match outer {
        "&" | "|" | "^" => inner == outer,
        "<<" | ">>" => false,
        "&&" | "||" => inner == outer || !matches!(inner, "&&" | "||" | "&" | "|" | "^"),
        "==" | "!=" | "<" | ">" | "<=" | ">=" => is_arithmetic || matches!(inner, "<<" | ">>"),
        _ => is_arithmetic,
    }
}

/// An operand, or an operator with its left operand.
#[derive(Clone, Copy)]
struct Part {
    start: usize,
    /// The token of its outermost binary operator.
    operator: Option<usize>,
}

/// An expression being read by operator precedence, within one pair of brackets.
#[derive(Default)]
struct Expression {
    /// The operators that await a right operand, loosest first.
    waiting: Vec<Part>,
    operand: Option<Part>,
    is_reported: bool,
}

impl Expression {
    /// Ends the operand before the token `end`, which is an operator or ends the expression.
    fn reduce(&mut self, source: &Tree, end: usize, found: &mut Vec<Diagnostic>) {
        let binds = |part: &Part| part.operator.and_then(|at| precedence(&source.tokens[at]));
        let next = precedence(&source.tokens[end]);
        let Some(mut operand) = self.operand.take() else { return };
        let mut check = |outer: Option<usize>, inner: Part| {
            let (Some(outer), Some(operator)) = (outer, inner.operator) else { return };
            let (a, b) = (source.text(outer.min(operator)), source.text(outer.max(operator)));
            if !nests(source.text(outer), source.text(operator))
                && !std::mem::replace(&mut self.is_reported, true)
            {
                let text = source.quote(source.span_of(inner.start..end));
                let hint = match (source.text(outer), source.text(operator)) {
                    (bits @ ("&" | "|" | "^"), test @ ("==" | "!=")) => {
                        format!("to test bits, write `(a {bits} b) {test} c`")
                    }
                    _ if text == "…" => {
                        format!("put parentheses around the `{}` and its operands", source.text(operator))
                    }
                    _ => format!("say which comes first, as in `({text})`"),
                };
                let message = format!("mixing `{a}` and `{b}` needs parentheses in WGSL");
                let error = Diagnostic::error(source.span(outer.max(operator)), message);
                found.push(error.label(source.span(outer.min(operator)), "the other operator").hint(hint));
            }
        };
        while let Some(left) = self.waiting.pop_if(|left| binds(left) >= next) {
            check(left.operator, operand);
            operand = left;
        }
        if next.is_some() {
            check(Some(end), operand);
            self.waiting.push(Part { start: operand.start, operator: Some(end) });
        }
    }
}

/// WGSL has only a partial order of precedence; naga applies C's total one.
fn operators(source: &Tree, found: &mut Vec<Diagnostic>) {
    let mut outer = Vec::new();
    let mut current = Expression::default();
    let mut follows_operand = false;
    for (at, token) in source.tokens.iter().enumerate() {
        let is_binary = follows_operand && precedence(token).is_some();
        let ends = match token.kind {
            Kind::Word => {
                matches!(token.text, "return" | "if" | "while" | "switch" | "case" | "const_assert")
            }
            Kind::Number => false,
            Kind::Open => token.text == "{",
            Kind::Close => true,
            Kind::Symbol => !is_binary && !matches!(token.text, "." | "-" | "!" | "~" | "*" | "&"),
        };
        if is_binary || ends {
            current.reduce(source, at, found);
        } else {
            current.operand.get_or_insert(Part { start: at, operator: None });
        }
        match token.kind {
            Kind::Open if !ends => outer.push(std::mem::take(&mut current)),
            Kind::Close if token.text != "}" => current = outer.pop().unwrap_or_default(),
            _ if ends => current = Expression::default(),
            _ => {}
        }
        follows_operand = match token.kind {
            Kind::Word | Kind::Number => !ends,
            Kind::Close => token.text != "}",
            Kind::Open | Kind::Symbol => false,
        };
    }
}
