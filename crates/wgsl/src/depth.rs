//! Refuses WGSL that would overflow a compiler's stack or stall it, before any compiler sees it.
//!
//! naga recurses over expressions, `else if` chains, types and declarations. Its time is quadratic
//! in the size of one function and in the number of declarations, and it copies constants and walks
//! structs in full at each use, which nesting makes exponential.

use std::collections::HashMap;

use crate::limits::{WGSL_DECLARATIONS, WGSL_DEPTH, WGSL_EXPANDED_TERMS, WGSL_TERMS};
use crate::syntax::{DeclarationKind, Declared, ExpressionKind, Item, ItemKind, Role, SyntaxErrorKind, Tree};
use crate::tokens::{Kind, Token};

/// WGSL that is past a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{limit}")]
pub struct TooDeep {
    /// The byte at which the limit is passed.
    pub offset: usize,
    /// Which limit it is.
    pub limit: Limit,
}

/// A limit on the size of a shader.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message describes its variant")]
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
    fn at(self, tree: &Tree, token: usize) -> TooDeep {
        TooDeep { offset: tree.bytes(token..token + 1).start, limit: self }
    }
}

/// Checks a shader, valid or not, in linear time.
pub fn check(tree: &Tree) -> Result<(), TooDeep> {
    if let Some(item) = tree.items.get(WGSL_DECLARATIONS) {
        return Err(Limit::Declarations.at(tree, item.tokens.start));
    }
    if let Some(error) = tree.errors.iter().find(|error| error.kind == SyntaxErrorKind::TooDeep) {
        return Err(Limit::Depth.at(tree, error.at));
    }
    let mut count = TermCount::default();
    tree.dependency_order().into_iter().try_for_each(|item| count.add_item(tree, item))
}

/// A constant or a type, written out in full.
#[derive(Clone, Copy, Default)]
struct Size {
    terms: u64,
    /// Levels of arrays and structs.
    depth: usize,
}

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

/// The work that naga would do for the items so far.
#[derive(Default)]
struct TermCount {
    /// The size of what each name stands for, by the token that declares it.
    sizes: HashMap<usize, Size>,
    /// The terms of the module, with constants and structs written out at each use.
    expanded: u64,
    /// Those of them that are outside functions.
    at_module_scope: u64,
    /// Each term costs a step for every term before it in its function, or at module scope.
    steps: u64,
}

impl TermCount {
    fn add_item(&mut self, tree: &Tree, item: &Item) -> Result<(), TooDeep> {
        for declared in item.declared() {
            let size = self.measure(tree, declared);
            if size.depth > WGSL_DEPTH {
                return Err(Limit::Depth.at(tree, declared.tokens().start));
            } else if size.depth > 0 {
                self.sizes.insert(declared.name(), size);
            }
        }
        let is_function = matches!(item.kind, ItemKind::Function(_));
        let mut earlier = if is_function { 0 } else { self.at_module_scope };
        for at in item.tokens.clone().filter(|&at| is_term(&tree.tokens[at], tree.roles[at])) {
            let terms = 1 + self.size_of(tree, at).terms;
            self.steps += earlier;
            self.expanded += terms;
            earlier += terms;
            if self.expanded > WGSL_EXPANDED_TERMS {
                return Err(Limit::ExpandedTerms.at(tree, at));
            } else if self.steps > WGSL_TERMS * WGSL_TERMS / 2 {
                return Err(Limit::Terms.at(tree, at));
            }
        }
        if !is_function {
            self.at_module_scope = earlier;
        }
        Ok(())
    }

    /// The size of what the token at `at` refers to. It is zero for all but arrays and structs.
    fn size_of(&self, tree: &Tree, at: usize) -> Size {
        let Role::Refers(name) = tree.roles[at] else { return Size::default() };
        self.sizes.get(&name).copied().unwrap_or_default()
    }

    fn measure(&self, tree: &Tree, declared: Declared) -> Size {
        let (is_struct, is_copied) = match (declared, declared.declaration()) {
            (_, Some(declaration)) => (false, declaration.kind == DeclarationKind::Const),
            (Declared::Item(Item { kind: ItemKind::Struct(_), .. }, _), _) => (true, true),
            (Declared::Item(Item { kind: ItemKind::Alias(_), .. }, _), _) => (false, true),
            _ => return Size::default(),
        };
        let mut sum = 0_u64;
        let mut largest = Size::default();
        for at in declared.tokens() {
            let part = self.size_of(tree, at);
            sum = sum.saturating_add(part.terms + u64::from(is_term(&tree.tokens[at], tree.roles[at])));
            largest = Size { terms: largest.terms.max(part.terms), depth: largest.depth.max(part.depth) };
        }
        let is_composite = is_struct
            || tree.expressions_in(declared.tokens()).any(|id| match tree[id].kind {
                ExpressionKind::Name { name, .. } => tree.text(name) == "array",
                ExpressionKind::Call { callee, .. } => {
                    self.size_of(tree, tree[callee].tokens.start).depth > 0
                }
                _ => false,
            });
        // Anything but an array or a struct folds to a value no larger than its largest part.
        let size = if is_composite {
            Size { terms: sum.min(WGSL_EXPANDED_TERMS), depth: largest.depth + 1 }
        } else {
            largest
        };
        // The type of a `let` or a `var` nests like any other, but its value is never copied.
        if is_copied { size } else { Size { terms: 0, ..size } }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn passed(code: &str) -> Option<Limit> {
        check(&Tree::parse(code)).err().map(|error| error.limit)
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
        for link in ["(", "- ", "~", "a.", "a[0]*", "array<", "array<f32,1>(a)[0]+"] {
            let closers = if link == "array<" { ">".repeat(600) } else { String::new() };
            let code = format!("fn f() {{ _ = {} a {closers}; }}", link.repeat(600));
            assert_eq!(passed(&code), Some(Limit::Depth), "{link}");
        }
        for link in ["{", "if a {} else "] {
            assert_eq!(passed(&format!("fn f() {{ {} }}", link.repeat(600))), Some(Limit::Depth), "{link}");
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
