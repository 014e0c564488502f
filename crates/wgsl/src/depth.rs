//! Refuses WGSL that would overflow a compiler's stack or stall it, before any compiler sees it.
//!
//! naga recurses over expressions, `else if` chains, types and declarations. Its time is quadratic
//! in the size of one function and in the number of declarations, and it copies constants and walks
//! structs in full at each use, which nesting makes exponential.

use std::collections::HashMap;
use std::ops::Range;

use crate::limits::{WGSL_DECLARATIONS, WGSL_DEPTH, WGSL_EXPANDED_TERMS, WGSL_TERMS};
use crate::syntax::{BinaryOperator, Role, Tree};
use crate::tokens::{Kind, Token};

/// WGSL that is past a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{limit}")]
pub struct TooDeep {
    /// The byte at which the limit is passed.
    pub offset: usize,
    pub limit: Limit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the shader nests or chains more than {WGSL_DEPTH} levels deep")]
    Depth,
    #[error("the shader has more than {WGSL_DECLARATIONS} declarations")]
    Declarations,
    #[error("the shader is as slow to compile as one function of more than {WGSL_TERMS} terms")]
    Terms,
    #[error(
        "the shader has more than {WGSL_EXPANDED_TERMS} terms once its constants and structs are written out"
    )]
    ExpandedTerms,
}

impl Limit {
    fn at(self, token: &Token) -> TooDeep {
        TooDeep { offset: token.start, limit: self }
    }
}

/// Checks `code`, valid or not, in linear time and without recursion.
pub fn check(code: &str) -> Result<(), TooDeep> {
    check_source(&Tree::parse(code))
}

/// As [`check`], for code that is already split into tokens.
pub fn check_source(source: &Tree) -> Result<(), TooDeep> {
    if let Some(item) = source.items.get(WGSL_DECLARATIONS) {
        return Err(Limit::Declarations.at(&source.tokens[item.tokens.start]));
    }
    expressions(&source.tokens)?;
    declarations(source)
}

/// How tightly a binary operator binds, as naga's parser sees it.
pub fn precedence(token: &Token) -> Option<usize> {
    if token.kind != Kind::Symbol {
        return None;
    }
    BinaryOperator::parse(token.text).map(BinaryOperator::precedence)
}

/// The height of the syntax tree so far, within one pair of brackets.
#[derive(Default)]
struct Level {
    /// For each precedence, the height of a left operand that awaits its right one.
    waiting: [Option<usize>; 10],
    /// Unary operators before the current operand.
    prefixes: usize,
    /// The height of the current operand.
    operand: usize,
    /// The height of the tallest finished expression.
    tallest: usize,
    /// The branches so far of an `else if` chain, which nests though it does not look it.
    branches: usize,
}

impl Level {
    /// Applies the waiting operators that bind at least as tightly as `precedence`.
    fn reduce(&mut self, precedence: usize) -> usize {
        let operand = std::mem::take(&mut self.operand) + std::mem::take(&mut self.prefixes);
        let waiting = self.waiting[precedence..].iter_mut().rev().filter_map(Option::take);
        waiting.fold(operand, |right, left| left.max(right) + 1)
    }

    fn finish(&mut self) -> usize {
        self.tallest = self.reduce(0).max(self.tallest);
        self.tallest
    }
}

fn expressions(tokens: &[Token]) -> Result<(), TooDeep> {
    let mut outer = Vec::new();
    let mut level = Level::default();
    let mut previous = "";
    // The `else` branches that enclose the current token.
    let mut branches = 0;
    for token in tokens {
        let mut height = 0;
        match (token.kind, token.text) {
            (Kind::Open, _) => outer.push(std::mem::take(&mut level)),
            (Kind::Close, text) => {
                height = level.finish();
                branches -= level.branches;
                level = outer.pop().unwrap_or_default();
                match text {
                    "}" => height = level.finish(),
                    _ => level.operand = level.operand.max(height) + 1,
                }
            }
            (_, "else") => (level.branches, branches) = (level.branches + 1, branches + 1),
            (_, "if") if previous != "else" => branches -= std::mem::take(&mut level.branches),
            (_, "return" | "if" | "while" | "switch" | "case" | "const_assert") => height = level.finish(),
            (Kind::Word | Kind::Number, _) => level.operand = level.operand.max(1),
            (_, ".") => level.operand += 1,
            (_, "-" | "!" | "~" | "*" | "&") if level.operand == 0 => level.prefixes += 1,
            _ => match precedence(token) {
                Some(precedence) => {
                    height = level.reduce(precedence);
                    level.waiting[precedence] = Some(height);
                }
                None => height = level.finish(),
            },
        }
        // Browsers count operators and not leaves, and so does the limit.
        if height.max(level.operand + level.prefixes).max(outer.len() + branches) > WGSL_DEPTH + 1 {
            return Err(Limit::Depth.at(token));
        }
        previous = token.text;
    }
    Ok(())
}

/// A constant or a type, written out in full.
#[derive(Clone, Copy, Default)]
struct Size {
    terms: u64,
    /// Levels of arrays and structs.
    depth: usize,
}

/// The size of what each name stands for, by the token that declares it.
type Sizes = HashMap<usize, Size>;

/// Whether a token stands for about one expression in a compiler's tree.
fn is_term(token: &Token, role: Role) -> bool {
    match token.kind {
        Kind::Number => true,
        Kind::Word => matches!(role, Role::Refers(_) | Role::Member),
        Kind::Open => matches!(token.text, "(" | "["),
        Kind::Close => false,
        Kind::Symbol => !matches!(token.text, "," | ";" | ":" | "." | "=" | "@"),
    }
}

/// The size of what the declaration in `tokens` declares.
fn size(source: &Tree, sizes: &Sizes, tokens: Range<usize>) -> Size {
    let (mut sum, mut largest, mut builds) = (0_u64, Size::default(), false);
    for at in tokens {
        let part = match source.roles[at] {
            Role::Refers(name) => sizes.get(&name).copied().unwrap_or_default(),
            _ => Size::default(),
        };
        sum = sum.saturating_add(part.terms + u64::from(is_term(&source.tokens[at], source.roles[at])));
        largest = Size { terms: largest.terms.max(part.terms), depth: largest.depth.max(part.depth) };
        builds |=
            matches!(source.text(at), "array" | "struct") || part.depth > 0 && source.text(at + 1) == "(";
    }
    // Anything but an array or a struct folds to a value no larger than its largest part.
    if builds { Size { terms: sum.min(WGSL_EXPANDED_TERMS), depth: largest.depth + 1 } } else { largest }
}

fn declarations(source: &Tree) -> Result<(), TooDeep> {
    let mut sizes = Sizes::new();
    // Each term costs a step for every term before it in its function, or at module scope.
    let (mut steps, mut at_module_scope, mut expanded) = (0, 0, 0);
    for item in source.dependency_order() {
        let mut in_function = 0;
        let is_function = source.text(item.keyword) == "fn";
        let earlier = if is_function { &mut in_function } else { &mut at_module_scope };
        // The keyword of the declaration that is being read.
        let mut declaration = None;
        for at in item.tokens.clone() {
            let (token, role) = (&source.tokens[at], source.roles[at]);
            if matches!(token.text, "const" | "alias" | "struct" | "let" | "var") {
                declaration = Some(at);
            } else if let Some(keyword) = declaration.take_if(|_| matches!(token.text, ";" | "}")) {
                let mut size = size(source, &sizes, keyword..at);
                if matches!(source.text(keyword), "let" | "var") {
                    // Its type nests like any other, but its value is never copied.
                    size.terms = 0;
                }
                if size.depth > WGSL_DEPTH {
                    return Err(Limit::Depth.at(&source.tokens[keyword]));
                }
                sizes.insert(keyword + 1, size);
            } else if is_term(token, role) {
                let named = if let Role::Refers(name) = role { sizes.get(&name) } else { None };
                let terms = 1 + named.map_or(0, |size| size.terms);
                (steps, expanded) = (steps + *earlier, expanded + terms);
                *earlier += terms;
                if expanded > WGSL_EXPANDED_TERMS {
                    return Err(Limit::ExpandedTerms.at(token));
                } else if steps > WGSL_TERMS * WGSL_TERMS / 2 {
                    return Err(Limit::Terms.at(token));
                }
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passed(code: &str) -> Option<Limit> {
        check(code).err().map(|error| error.limit)
    }

    /// Declarations of `a1` to `a{count}`, each in terms of the one before, which is `OLD`.
    fn ladder(count: usize, rung: &str) -> String {
        (0..count)
            .map(|n| rung.replace("OLD", &format!("a{n}")).replace("NEW", &format!("a{}", n + 1)))
            .collect()
    }

    #[test]
    fn chains_stop_where_browsers_stop_them() {
        let chain = |operators| format!("const a = {}1;", "1 + ".repeat(operators));
        assert_eq!(passed(&chain(WGSL_DEPTH)), None);
        assert_eq!(passed(&chain(WGSL_DEPTH + 1)), Some(Limit::Depth));
    }

    #[test]
    fn every_kind_of_nesting_counts() {
        for link in ["(", "- ", "~", "a.", "a[0]*", "array<", "array<f32,1>(a)[0]+", "{", "if a {} else "] {
            let code = format!(
                "fn f() {{ {} a {}; }}",
                link.repeat(600),
                ">".repeat(600 * usize::from(link == "array<"))
            );
            assert_eq!(passed(&code), Some(Limit::Depth), "{link}");
        }
        assert_eq!(passed(&ladder(600, "alias NEW = array<OLD, 1>;")), Some(Limit::Depth));
        assert_eq!(
            passed(&format!("fn f() {{ {} }}", ladder(600, "let NEW = array(OLD);"))),
            Some(Limit::Depth)
        );
    }

    #[test]
    fn wide_code_is_not_deep() {
        assert_eq!(passed(&format!("const a = array({});", "vec2(-1., 2. * 3.),".repeat(5000))), None);
        assert_eq!(passed(&format!("const a = {}1;", "a * -b.x * c + ".repeat(400))), None);
        assert_eq!(passed(&format!("fn f() {{ {} }}", "if a {} else if b {} else {}".repeat(1000))), None);
        assert_eq!(passed(&ladder(3000, "const NEW = OLD + OLD;")), None);
    }

    #[test]
    fn what_doubles_at_each_step_is_refused() {
        let constants = ladder(40, "const NEW = array(OLD, OLD);");
        assert_eq!(passed(&constants), Some(Limit::ExpandedTerms));
        assert_eq!(passed(&format!("fn f() {{ {constants} }}")), Some(Limit::ExpandedTerms));
        assert_eq!(passed(&ladder(40, "struct NEW { a: OLD, b: OLD }")), Some(Limit::ExpandedTerms));
    }

    #[test]
    fn what_takes_quadratic_time_is_refused() {
        assert_eq!(passed(&ladder(WGSL_DECLARATIONS + 1, "fn NEW() { OLD(); }")), Some(Limit::Declarations));
        assert_eq!(passed(&format!("fn f() {{ {} }}", "_=1+1+1+1+1;".repeat(15_000))), Some(Limit::Terms));
    }
}
