//! Builds forms as values, for the compiler's sugar, for importers and for edits to an author's document.
//!
//! ```text
//! form("data").key("name", "photo").key("file", Text(path))
//! ```
//!
//! Sugar finishes a form with [`Form::at`], and the compiler then reads and checks it like a written one. An importer
//! adds it to a [`Document`](super::Document), which is printed for a person to edit.

use super::{Item, Kind, Layout, Node, Pair, number};
use crate::diagnostic::Span;

/// A form that is being built.
#[derive(Clone)]
#[must_use]
pub struct Form(super::Form);

/// Starts a form with this head.
pub fn form(head: &'static str) -> Form {
    Form(super::Form { head: head.into(), head_span: Span::default(), items: Vec::new() })
}

impl Form {
    pub fn key(mut self, key: &'static str, value: impl Spell) -> Self {
        self.0.items.push(Item::Pair(Pair {
            key: key.into(),
            key_span: Span::default(),
            value: value.spell(),
        }));
        self
    }

    /// Adds the key only if there is a value for it.
    pub fn maybe(self, key: &'static str, value: Option<impl Spell>) -> Self {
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

    /// Finishes the form, as if it were written at `origin`. A value that was taken from the author's text keeps its
    /// own span, so that an error in it points at the author's token.
    pub fn at(self, origin: Span) -> Node {
        let mut node = self.spell();
        fill_spans(&mut node, origin);
        node
    }
}

/// These only affect how a form is printed, so they are not for a form that goes straight to the compiler.
impl Form {
    /// Adds a comment, on a line of its own.
    pub fn comment(self, text: &str) -> Self {
        self.child(Layout::Comment(text.into()))
    }

    /// Makes the next key or child start a line, even if the whole form would fit on one.
    pub fn new_line(self) -> Self {
        self.child(Layout::NewLine)
    }

    /// Adds a child that shares a line with the item before it, if there is room.
    pub fn beside(self, child: impl Spell) -> Self {
        self.child(Layout::SameLine).child(child)
    }
}

/// Gives `origin` to every part of `node` that has no span yet.
fn fill_spans(node: &mut Node, origin: Span) {
    if node.span != Span::default() {
        return;
    }
    node.span = origin;
    match &mut node.kind {
        Kind::Vector { items, .. } => items.iter_mut().for_each(|item| fill_spans(item, origin)),
        Kind::Form(form) => {
            form.head_span = origin;
            for item in &mut form.items {
                match item {
                    Item::Child(child) => fill_spans(child, origin),
                    Item::Pair(pair) => {
                        pair.key_span = origin;
                        fill_spans(&mut pair.value, origin);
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

/// A number that is printed in hexadecimal, such as a mask or a packed colour. It is only for a
/// [`Document`](super::Document).
pub struct Hex(pub u32);

impl Spell for Hex {
    fn spell(self) -> Node {
        Kind::Layout(Layout::Hex(self.0)).into()
    }
}

/// A vector that is printed in rows. It is only for a [`Document`](super::Document).
#[derive(Default)]
pub struct Rows(Vec<Node>);

impl Rows {
    /// Adds a row of values. Its groups are set apart by a wider space.
    pub fn row(&mut self, groups: impl IntoIterator<Item = impl IntoIterator<Item = impl Spell>>) {
        for (index, group) in groups.into_iter().enumerate() {
            self.0.push(if index == 0 { Layout::NewLine } else { Layout::Gap }.spell());
            self.0.extend(group.into_iter().map(Spell::spell));
        }
    }

    /// Ends the last row with a comment.
    pub fn comment(&mut self, text: &str) {
        self.0.push(Layout::Comment(text.into()).spell());
    }
}

impl Spell for Rows {
    fn spell(self) -> Node {
        self.0.spell()
    }
}

impl Spell for Layout {
    fn spell(self) -> Node {
        Kind::Layout(self).into()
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

impl Spell for f32 {
    fn spell(self) -> Node {
        number::widen(self).spell()
    }
}

impl Spell for i32 {
    fn spell(self) -> Node {
        f64::from(self).spell()
    }
}

impl Spell for usize {
    fn spell(self) -> Node {
        (self as f64).spell()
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

impl Spell for Node {
    fn spell(self) -> Node {
        self
    }
}
