//! What expressions compute with.

use std::rc::Rc;

use crate::limits;

/// Why a function has no result, worded to follow its name.
pub(super) type Fault = String;

#[derive(Clone, PartialEq)]
pub(super) enum Value<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    String(&'a str),
    Keyword(&'a str),
    Vector(Rc<Vector<'a>>),
}

/// Vectors share their elements, so a few steps can make one that is huge when written out.
#[derive(PartialEq)]
pub(super) struct Vector<'a> {
    /// The steps that comparing it would take. First, so that `==` stops here if they differ.
    weight: usize,
    depth: usize,
    items: Vec<Value<'a>>,
}

impl<'a> Value<'a> {
    pub fn vector(items: Vec<Self>) -> Result<Self, Fault> {
        let depth_of = |item: &Self| if let Self::Vector(vector) = item { vector.depth } else { 0 };
        let depth = 1 + items.iter().map(depth_of).max().unwrap_or(0);
        if depth > limits::EXPRESSION_DEPTH {
            return Err(format!("nests vectors more than {} deep", limits::EXPRESSION_DEPTH));
        }
        let weight = items.iter().map(Self::weight).fold(1, usize::saturating_add);
        Ok(Self::Vector(Rc::new(Vector { weight, depth, items })))
    }

    /// The steps that looking at all of this value takes.
    pub fn weight(&self) -> usize {
        match self {
            Self::Vector(vector) => vector.weight,
            Self::String(text) | Self::Keyword(text) => 1 + text.len() / 64,
            _ => 1,
        }
    }

    pub fn is_true(&self) -> bool {
        !matches!(self, Self::Nil | Self::Bool(false))
    }

    pub fn number(&self) -> Result<f64, Fault> {
        match self {
            Self::Number(number) => Ok(*number),
            _ => Err(self.mismatch("a number")),
        }
    }

    pub fn items(&self) -> Result<&[Self], Fault> {
        match self {
            Self::Vector(vector) => Ok(&vector.items),
            _ => Err(self.mismatch("a vector")),
        }
    }

    pub fn mismatch(&self, wanted: &str) -> Fault {
        format!("needs {wanted}, but is given {}", self.describe())
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Nil => "`nil`",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::Keyword(_) => "a keyword",
            Self::Vector(_) => "a vector",
        }
    }
}

/// Processors disagree about the sign and payload of the NaN that an operation gives.
pub(super) fn canonical(number: f64) -> f64 {
    if number.is_nan() { f64::from_bits(0x7FF8_0000_0000_0000) } else { number }
}
