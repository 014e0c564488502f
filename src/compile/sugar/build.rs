//! Builds the forms that sugar generates, as values.
//!
//! ```text
//! form("buffer").key("name", "cells").key("size", at.value("size")).key("usage", ["storage"])
//! ```
//!
//! A generated form is then read and checked like a written one. A value that is given as a [`Place`] keeps
//! its place, so an error in it points at the author's token. All else points at the form's origin.

use crate::compile::messages::place::Place;
use crate::diagnostic::Span;
use crate::sjon::{self, Item, Kind, Node, Pair};

/// A form that is being built.
#[derive(Clone)]
#[must_use]
pub struct Form(sjon::Form);

/// Starts a form with this head.
pub fn form(head: &str) -> Form {
    Form(sjon::Form { head: head.into(), head_span: Span::default(), items: Vec::new() })
}

impl Form {
    pub fn key(mut self, key: &str, value: impl Spell) -> Self {
        self.0.items.push(Item::Pair(Pair {
            key: key.into(),
            key_span: Span::default(),
            value: value.spell(),
        }));
        self
    }

    /// Adds the key only if there is a value for it.
    pub fn maybe(self, key: &str, value: Option<impl Spell>) -> Self {
        match value {
            Some(value) => self.key(key, value),
            None => self,
        }
    }

    pub fn child(self, child: impl Spell) -> Self {
        self.children([child])
    }

    pub fn children(mut self, children: impl IntoIterator<Item = impl Spell>) -> Self {
        self.0.items.extend(children.into_iter().map(|child| Item::Child(child.spell())));
        self
    }

    /// Finishes the form, as if it were written at `origin`.
    pub fn at(self, origin: Span) -> Node {
        let mut node = self.spell();
        settle(&mut node, origin);
        node
    }
}

/// Gives `origin` to every part of `node` that has no place yet.
fn settle(node: &mut Node, origin: Span) {
    if node.span != Span::default() {
        return;
    }
    node.span = origin;
    match &mut node.kind {
        Kind::Vector { items, .. } => items.iter_mut().for_each(|item| settle(item, origin)),
        Kind::Form(form) => {
            form.head_span = origin;
            for item in &mut form.items {
                match item {
                    Item::Child(child) => settle(child, origin),
                    Item::Pair(pair) => {
                        pair.key_span = origin;
                        settle(&mut pair.value, origin);
                    }
                }
            }
        }
        _ => {}
    }
}

/// A value that a document can spell. A `&str` or a `String` is a symbol: a name, or an enum's member.
pub trait Spell {
    fn spell(self) -> Node;
}

/// A string in quotes, such as code or a path.
pub struct Text<S>(pub S);

impl<S: Into<Box<str>>> Spell for Text<S> {
    fn spell(self) -> Node {
        Kind::String(self.0.into()).into()
    }
}

impl Spell for &str {
    fn spell(self) -> Node {
        Kind::Symbol(self.into()).into()
    }
}

impl Spell for &String {
    fn spell(self) -> Node {
        self.as_str().spell()
    }
}

impl Spell for String {
    fn spell(self) -> Node {
        self.as_str().spell()
    }
}

impl Spell for bool {
    fn spell(self) -> Node {
        Kind::Bool(self).into()
    }
}

impl Spell for f64 {
    fn spell(self) -> Node {
        Kind::Number(self).into()
    }
}

impl Spell for u32 {
    fn spell(self) -> Node {
        f64::from(self).spell()
    }
}

impl<T: Spell> Spell for Vec<T> {
    fn spell(self) -> Node {
        Kind::Vector { items: self.into_iter().map(T::spell).collect(), row: 0 }.into()
    }
}

impl<T: Spell, const N: usize> Spell for [T; N] {
    fn spell(self) -> Node {
        Vec::from(self).spell()
    }
}

impl Spell for Form {
    fn spell(self) -> Node {
        Kind::Form(Box::new(self.0)).into()
    }
}

impl Spell for Place<'_> {
    fn spell(self) -> Node {
        self.0.clone()
    }
}

impl Spell for Node {
    fn spell(self) -> Node {
        self
    }
}
