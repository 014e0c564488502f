//! New WGSL, with holes that the printer fills.

use std::borrow::Cow;
use std::ops::Range;

use super::names::FreshName;
use crate::syntax::ExpressionId;

/// Joins anything that converts to [`Code`]: `code!["min(", index, ",3)"]`.
macro_rules! code {
    ($($part:expr),* $(,)?) => {{
        let mut code = $crate::simplify::code::Code::default();
        $(code.push($part);)*
        code
    }};
}

pub(super) use code;

/// New WGSL. The parts of the author's text in it are printed with whatever edits any pass makes to them.
#[derive(Clone, Default)]
pub struct Code(Vec<Piece>);

#[derive(Clone)]
pub enum Piece {
    Text(Cow<'static, str>),
    Fresh(FreshName),
    /// The name that this token declares, which may have been changed.
    Declared(usize),
    /// One of the author's expressions.
    Expression(ExpressionId),
    /// Some of the author's tokens.
    Tokens(Range<usize>),
}

impl Code {
    /// The name that the token `declaration` declares, as the new text has it.
    pub fn name(declaration: usize) -> Self {
        Piece::Declared(declaration).into()
    }

    pub fn push(&mut self, more: impl Into<Self>) {
        self.0.append(&mut more.into().0);
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }
}

impl From<Piece> for Code {
    fn from(piece: Piece) -> Self {
        Self(vec![piece])
    }
}

impl From<&'static str> for Code {
    fn from(text: &'static str) -> Self {
        Piece::Text(text.into()).into()
    }
}

impl From<String> for Code {
    fn from(text: String) -> Self {
        Piece::Text(text.into()).into()
    }
}

impl From<FreshName> for Code {
    fn from(name: FreshName) -> Self {
        Piece::Fresh(name).into()
    }
}

impl From<ExpressionId> for Code {
    fn from(id: ExpressionId) -> Self {
        Piece::Expression(id).into()
    }
}

impl From<Range<usize>> for Code {
    fn from(tokens: Range<usize>) -> Self {
        Piece::Tokens(tokens).into()
    }
}
