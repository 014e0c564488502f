//! The syntax tree of a module, with its names resolved.

mod declared;
mod names;
mod nodes;
mod operators;
mod parse;
mod parts;
#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::ops::{Index, Range};

pub use self::declared::Declared;
pub use self::names::Role;
pub use self::nodes::*;
pub use self::operators::{BinaryOperator, UnaryOperator};
use self::parse::{Parsed, parse};
pub use self::parts::Node;
use crate::limits::WGSL_DEPTH;
use crate::tokens::{Token, tokenize, unclosed_comment};

/// A parsed module. Any text gives one, in time that is linear in its length.
#[derive(Debug)]
pub struct Tree<'a> {
    /// The text.
    pub code: &'a str,
    /// Its tokens, which the nodes refer to by index.
    pub tokens: Vec<Token<'a>>,
    /// What each token does with a name.
    pub roles: Vec<Role>,
    /// The declarations and directives, in source order. Each token belongs to exactly one.
    pub items: Vec<Item>,
    /// The index in `items` of each module-scope name. A name that is declared twice means the first.
    pub globals: HashMap<&'a str, usize>,
    /// The syntax errors, in source order. Those after the first may be consequences of it.
    pub errors: Vec<SyntaxError>,
    expressions: Vec<Expression>,
}

impl Index<ExpressionId> for Tree<'_> {
    type Output = Expression;

    fn index(&self, id: ExpressionId) -> &Expression {
        &self.expressions[id.index()]
    }
}

impl<'a> Tree<'a> {
    /// Parses `code` and resolves its names.
    pub fn parse(code: &'a str) -> Self {
        let tokens = tokenize(code);
        let Parsed { items, expressions, mut errors } = parse(&tokens);
        let end = tokens.last().map_or(0, |token| token.range().end);
        if let Some(offset) = unclosed_comment(&code[end..]) {
            // The comment is the reason why the text ends too soon.
            errors.retain(|error| error.at < tokens.len());
            errors
                .push(SyntaxError { at: tokens.len(), kind: SyntaxErrorKind::UnclosedComment(end + offset) });
        }
        let mut globals = HashMap::new();
        for (index, item) in items.iter().enumerate() {
            if let Some(name) = item.name {
                globals.entry(tokens[name].text).or_insert(index);
            }
        }
        let roles = names::resolve(&tokens, &items, &globals);
        let mut tree = Self { code, tokens, roles, items, globals, errors, expressions };
        for index in 0..tree.items.len() {
            let tokens = tree.items[index].tokens.clone();
            let mut mentions: Vec<_> = tokens.filter_map(|at| tree.item_named_by(at)).collect();
            mentions.sort_unstable();
            mentions.dedup();
            tree.items[index].mentions = mentions;
        }
        tree
    }

    /// The text of a token; empty past either end.
    pub fn text(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// The text of the token before `at`.
    pub fn before(&self, at: usize) -> &'a str {
        self.text(at.wrapping_sub(1))
    }

    /// The bytes from the first of `tokens` to the last; those of the last token if they are past the end.
    pub fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        let token = |at: usize| self.tokens.get(at).or(self.tokens.last()).map_or(0..0, Token::range);
        token(tokens.start).start..token(tokens.end.max(tokens.start + 1) - 1).end
    }

    /// Some bytes of the code for use in a message, or an ellipsis if they are too long for one.
    pub fn quote_bytes(&self, bytes: Range<usize>) -> &'a str {
        let fits = |text: &&str| (1..=40).contains(&text.len()) && !text.contains(char::is_control);
        self.code.get(bytes).filter(fits).unwrap_or("…")
    }

    /// As [`quote_bytes`](Self::quote_bytes), for a range of tokens.
    pub fn quote_tokens(&self, tokens: Range<usize>) -> &'a str {
        self.quote_bytes(self.bytes(tokens))
    }

    /// The item that the token at `at` refers to, if it names one.
    pub fn item_named_by(&self, at: usize) -> Option<usize> {
        let Role::Refers(name) = self.roles[at] else { return None };
        self.globals.get(self.text(at)).copied().filter(|&item| self.items[item].name == Some(name))
    }

    /// The index of the first token that ends after the byte `offset`.
    pub fn token_at(&self, offset: usize) -> usize {
        self.tokens.partition_point(|token| token.range().end <= offset)
    }

    /// The declaration of a module-scope name.
    pub fn item(&self, name: &str) -> Option<&Item> {
        self.globals.get(name).map(|&item| &self.items[item])
    }

    /// The declaration that the token at `at` refers to. This searches the declaration's item.
    pub fn declaration_of(&self, at: usize) -> Option<Declared<'_>> {
        let Role::Refers(name) = *self.roles.get(at)? else { return None };
        self.item_around(name)?.declared().into_iter().find(|declared| declared.name() == name)
    }

    /// The word of an expression that is a name, with or without a template list.
    pub fn name_of(&self, id: ExpressionId) -> Option<&'a str> {
        let ExpressionKind::Name { name, .. } = self[id].kind else { return None };
        Some(self.text(name))
    }

    /// The type that `ty` means once aliases are followed.
    pub fn without_aliases(&self, ty: ExpressionId) -> ExpressionId {
        let target_of = |&ty: &ExpressionId| {
            let ExpressionKind::Name { name, .. } = self[ty].kind else { return None };
            let ItemKind::Alias(target) = self.items[self.item_named_by(name)?].kind else { return None };
            Some(target)
        };
        // Aliases may form a cycle.
        std::iter::successors(Some(ty), target_of).take(WGSL_DEPTH).last().unwrap_or(ty)
    }

    /// The innermost statement that holds the token at `at`. The header of a `for` counts as part of the `for`.
    pub fn statement_around(&self, at: usize) -> Option<&Statement> {
        fn statement_in(block: &Block, at: usize) -> Option<&Statement> {
            let next = block.statements.partition_point(|statement| statement.tokens.end <= at);
            block.statements.get(next).filter(|statement| statement.tokens.contains(&at))
        }
        let ItemKind::Function(function) = &self.item_around(at)?.kind else { return None };
        let mut statement = statement_in(&function.body, at)?;
        while let Some(inner) = statement.block_around(at).and_then(|block| statement_in(block, at)) {
            statement = inner;
        }
        Some(statement)
    }

    /// The item that holds the token at `at`.
    pub fn item_around(&self, at: usize) -> Option<&Item> {
        self.items.get(self.items.partition_point(|item| item.tokens.end <= at))
    }

    /// `vertex`, `fragment` or `compute`, if the item is an entry point.
    pub fn stage_word(&self, item: &Item) -> Option<&'a str> {
        if !matches!(item.kind, ItemKind::Function(_)) {
            return None;
        }
        let mut words = item.attributes.iter().map(|attribute| self.text(attribute.name));
        words.find(|word| matches!(*word, "vertex" | "fragment" | "compute"))
    }

    /// The tokens that name extensions in `enable` directives.
    pub fn extensions(&self) -> impl Iterator<Item = usize> {
        self.items.iter().flat_map(|item| match &item.kind {
            ItemKind::Enable(names) => names.clone(),
            _ => Vec::new(),
        })
    }

    /// Every expression and type, each after those that are inside it.
    pub fn expressions(&self) -> impl ExactSizeIterator<Item = ExpressionId> + DoubleEndedIterator + use<> {
        (0..self.expressions.len()).map(ExpressionId)
    }

    /// The expressions and types of the item, statement or expression that has these tokens, each after those
    /// that are inside it.
    pub fn expressions_in(&self, tokens: Range<usize>) -> impl Iterator<Item = ExpressionId> {
        // The parser adds each expression as it reads the last token, so they are sorted by their ends.
        let ending_by = |end| self.expressions.partition_point(|expression| expression.tokens.end <= end);
        let ids = (ending_by(tokens.start)..ending_by(tokens.end)).map(ExpressionId);
        ids.filter(move |&id| self[id].tokens.start >= tokens.start)
    }

    /// The items that `roots` mention, directly or not, and the roots themselves, in source order.
    pub fn reach(&self, roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut reached = BTreeSet::new();
        let mut queue = Vec::from_iter(roots);
        while let Some(item) = queue.pop() {
            if reached.insert(item) {
                queue.extend(&self.items[item].mentions);
            }
        }
        reached.into_iter().collect()
    }

    /// Every item, each after those that it mentions unless they form a cycle.
    pub fn dependency_order(&self) -> Vec<&Item> {
        let mut order = Vec::with_capacity(self.items.len());
        let mut seen = vec![false; self.items.len()];
        let mut stack: Vec<_> = (0..self.items.len()).rev().map(|item| (item, false)).collect();
        while let Some((item, is_ready)) = stack.pop() {
            if is_ready {
                order.push(&self.items[item]);
            } else if !std::mem::replace(&mut seen[item], true) {
                stack.push((item, true));
                stack.extend(self.items[item].mentions.iter().map(|&other| (other, false)));
            }
        }
        order
    }
}
