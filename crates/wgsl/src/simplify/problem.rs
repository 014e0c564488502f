//! What is wrong with a shader.

use std::ops::Range;

/// A rule of WGSL that a shader breaks, or a limit that it passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Bytes of the shader.
    pub span: Range<usize>,
    pub kind: Kind,
    pub message: String,
    /// What to write instead. For some kinds the compiler works out more.
    pub hint: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// The grammar does not allow this token. naga's parser says better what it would allow.
    Syntax,
    /// Neither the shader nor core WGSL declares this name.
    Undeclared,
    /// This name is a type or a function, where a value is needed.
    NotAValue,
    /// The value before the dot lacks this member. These are its members, if it is a struct.
    NoMember(Vec<String>),
    /// This value has one type, where another is needed.
    Mismatch {
        found: String,
        wanted: String,
    },
    /// This operator does not take its operands, which are given by their bytes and their types.
    Operands([(Range<usize>, String); 2]),
    /// This call does not fit the function whose name is declared at these bytes.
    Call(Range<usize>),
    /// This target of an assignment is no variable.
    Immutable,
    /// Browsers refuse it, but it has a type and naga may well give it a meaning: a constant out of range,
    /// for example. Players go on, so that a file which once played still does.
    Tolerable,
    Limit,
    Other,
}

impl Problem {
    pub(super) fn hint(&mut self, hint: impl Into<String>) {
        self.hint = Some(hint.into());
    }
}
