//! The type checker. It types each expression of a [`Tree`], evaluates those that are constant, and edits nothing.
//!
//! The rules that need no types, and those of declarations and entry points, are left to the compiler that
//! is given the shader next. The checker recurses, so call it with a deep stack, on a tree that
//! [`depth`](crate::depth) has passed.

mod access;
mod aliasing;
mod arguments;
mod attributes;
mod builtins;
mod calls;
mod constructors;
mod conversions;
mod declarations;
mod expressions;
mod functions;
mod info;
mod statements;
#[cfg(test)]
mod tests;
mod textures;
mod type_names;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::{Index, IndexMut};

pub(crate) use self::access::swizzle_components;
pub(crate) use self::aliasing::has_pointer_types;
pub(crate) use self::attributes::is_diagnostic_filter;
pub use self::info::*;
use crate::problem::{Problem, ProblemKind, Reporter};
use crate::syntax::{ExpressionId, Item, ItemKind, Node, Role, Tree};
use crate::value::Converter;

/// Checks a whole module. Its overrides have types, and no values.
pub fn module<'a>(tree: &'a Tree<'a>) -> Checked<'a> {
    Checker::new(tree, None).run(tree.dependency_order())
}

/// Checks what one entry point needs of a module, as a pipeline does. `entry` is an index into [`Tree::items`].
///
/// Each override takes its value from `overrides`, by name, or else its default.
pub fn entry_point<'a>(tree: &'a Tree<'a>, entry: usize, overrides: &'a [(&'a str, f64)]) -> Checked<'a> {
    let reached = tree.reach([entry]);
    let mut items = tree.dependency_order();
    items.retain(|item| match item.name {
        Some(name) => reached.binary_search(&tree.globals[tree.text(name)]).is_ok(),
        None => !matches!(item.kind, ItemKind::Assertion(_)),
    });
    Checker::new(tree, Some(overrides)).run(items)
}

/// What the checker has found out about a module. Index it with an [`ExpressionId`] for an [`ExpressionInfo`].
#[derive(Debug)]
pub struct Checked<'a> {
    /// The module.
    pub tree: &'a Tree<'a>,
    /// The items that were checked, each after those that it mentions.
    pub items: Vec<CheckedItem<'a>>,
    /// Each texture and sampler at module scope that are used together, by the tokens that declare them.
    pub samplings: BTreeSet<(usize, usize)>,
    expressions: Vec<ExpressionInfo>,
    /// By the token that declares them.
    symbols: HashMap<usize, Symbol>,
    pub(crate) reporter: Reporter<'a>,
}

impl Checked<'_> {
    /// What is wrong with the module, in source order. Of its syntax errors, only the first is listed.
    pub fn problems(&self) -> Vec<Problem> {
        self.reporter.problems()
    }

    /// What the name that is declared at the token `declaration` stands for, if it was checked.
    pub fn symbol(&self, declaration: usize) -> Option<&Symbol> {
        self.symbols.get(&declaration)
    }

    /// As [`symbol`](Self::symbol), if the name is that of a value or a variable.
    pub fn named_value(&self, declaration: usize) -> Option<&NamedValue> {
        match self.symbol(declaration)? {
            Symbol::Value(value) => Some(value),
            _ => None,
        }
    }

    /// As [`symbol`](Self::symbol), if the name is that of a function.
    pub fn function(&self, declaration: usize) -> Option<&FunctionInfo> {
        match self.symbol(declaration)? {
            Symbol::Function(function) => Some(function),
            _ => None,
        }
    }
}

impl Index<ExpressionId> for Checked<'_> {
    type Output = ExpressionInfo;

    fn index(&self, id: ExpressionId) -> &ExpressionInfo {
        &self.expressions[id.index()]
    }
}

/// The state of a check. Each submodule adds the rules for one part of the language.
///
/// A rule first checks the expressions inside its node, which fills in their entries of the table. It may then
/// change those entries, to record how it uses them.
struct Checker<'a> {
    tree: &'a Tree<'a>,
    /// The values that a pipeline gives to overrides. `None` if a whole module is checked.
    overrides: Option<&'a [(&'a str, f64)]>,
    has_f16: bool,
    /// The module-scope variables whose address is taken. `None` if no function can take a pointer.
    addressed: Option<HashSet<usize>>,
    /// The function that is being checked.
    function: FunctionInfo,
    /// The materialized constants of the item that is being checked.
    constants: Vec<Materialized>,
    /// Whether this is an operand that WGSL types but does not evaluate, such as the one after `false &&`.
    is_unevaluated: bool,
    converter: Converter,
    out: Checked<'a>,
}

impl Index<ExpressionId> for Checker<'_> {
    type Output = ExpressionInfo;

    fn index(&self, id: ExpressionId) -> &ExpressionInfo {
        &self.out[id]
    }
}

impl IndexMut<ExpressionId> for Checker<'_> {
    fn index_mut(&mut self, id: ExpressionId) -> &mut ExpressionInfo {
        &mut self.out.expressions[id.index()]
    }
}

impl<'a> Checker<'a> {
    fn new(tree: &'a Tree<'a>, overrides: Option<&'a [(&'a str, f64)]>) -> Self {
        let out = Checked {
            tree,
            items: Vec::new(),
            samplings: BTreeSet::new(),
            expressions: tree.expressions().map(|_| ExpressionInfo::UNCHECKED).collect(),
            symbols: HashMap::with_capacity(tree.items.len()),
            reporter: Reporter::new(tree),
        };
        Self {
            tree,
            overrides,
            has_f16: tree.extensions().any(|name| tree.text(name) == "f16"),
            addressed: aliasing::addressed_variables(tree),
            function: FunctionInfo::default(),
            constants: Vec::new(),
            is_unevaluated: false,
            converter: Converter::default(),
            out,
        }
    }

    fn run(mut self, items: Vec<&'a Item>) -> Checked<'a> {
        let broken = items.iter().filter(|item| item.is_broken).map(|item| item.tokens.start).min();
        if let Some(start) = broken
            && let Some(error) = self.tree.errors.iter().find(|error| error.at >= start)
        {
            self.unexpected(error.at);
        }
        for item in items {
            // What else seems wrong in an item with a syntax error may only follow from that.
            self.out.reporter.is_muted = item.is_broken;
            self.function = FunctionInfo::default();
            self.item(item);
            self.out.items.push(CheckedItem { item, constants: std::mem::take(&mut self.constants) });
            if let Some(name) = item.name
                && (item.is_broken || self.out.symbol(name).is_none())
            {
                self.declare(name, Symbol::Unknown);
            }
        }
        self.out.reporter.is_muted = false;
        self.out
    }

    fn declare(&mut self, name: usize, symbol: Symbol) {
        self.out.symbols.insert(name, symbol);
    }

    /// What the token `name` refers to. `None` if nothing in the shader declares it.
    fn look_up(&mut self, name: usize) -> Option<Symbol> {
        let Role::Refers(declaration) = self.tree.roles[name] else { return None };
        if let Some(symbol) = self.out.symbol(declaration) {
            return Some(symbol.clone());
        }
        // Each declaration is checked before those that mention it, unless they form a cycle.
        self.error(name, format!("`{}` depends on itself", self.tree.text(name)))
            .hint("WGSL has no recursion; use a loop");
        Some(Symbol::Unknown)
    }

    /// The text of a node, for a message.
    fn quote(&self, node: impl Node) -> &'a str {
        self.tree.quote_tokens(node.tokens(self.tree))
    }

    fn report(&mut self, node: impl Node, kind: ProblemKind, message: impl Into<String>) -> &mut Problem {
        self.out.reporter.report(node, kind, message)
    }

    fn error(&mut self, node: impl Node, message: impl Into<String>) -> &mut Problem {
        self.out.reporter.error(node, message)
    }

    /// Reports a node that cannot stand where it does. The parser takes any list of expressions for a template
    /// list or for the arguments of an attribute, so it leaves some such mistakes to the checker.
    fn unexpected(&mut self, node: impl Node) {
        let first_token = node.tokens(self.tree).start;
        self.report(first_token, ProblemKind::Syntax, "WGSL's grammar does not allow this here");
    }

    fn undeclared(&mut self, name: usize) {
        self.report(name, ProblemKind::Undeclared, format!("`{}` is not declared", self.tree.text(name)));
    }

    /// Reports a constant that is out of range, unless it is never evaluated.
    fn out_of_range(&mut self, node: impl Node, message: impl Into<String>, hint: impl Into<String>) {
        if !self.is_unevaluated {
            self.report(node, ProblemKind::Tolerable, message).hint(hint);
        }
    }
}

/// The ending of a noun of which there are `count`.
fn plural(count: usize) -> &'static str {
    if count == 1 { "" } else { "s" }
}
