//! Builds a `repeat` over the numbers of a model's materials or images.

use std::collections::BTreeSet;
use std::fmt;

use crate::sjon::Node;
use crate::sjon::build::{Form, Spell, form};

/// The number in a repeated form, as a value or as the end of a name.
#[derive(Clone, Copy)]
pub enum Number {
    Fixed(usize),
    /// `$n`
    Variable,
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(number) => number.fmt(f),
            Self::Variable => f.write_str("$n"),
        }
    }
}

impl Spell for Number {
    fn spell(self) -> Node {
        match self {
            Self::Fixed(number) => number.spell(),
            Self::Variable => self.to_string().spell(),
        }
    }
}

/// The forms of `body` for each of `numbers`: in a `repeat`, unless there is only one.
pub fn repeat(numbers: &BTreeSet<usize>, body: impl Fn(Number) -> Vec<Form>) -> Vec<Form> {
    let Some(&last) = numbers.last() else { return Vec::new() };
    let count = numbers.len();
    if count == 1 {
        return body(Number::Fixed(last));
    }
    let header = if last + 1 == count {
        form("repeat").key("index", "n").key("count", count)
    } else {
        let nth = form("nth").child(Vec::from_iter(numbers.iter().copied())).child("$i");
        form("repeat").key("index", "i").key("count", count).key("let", ["n".spell(), nth.spell()])
    };
    vec![header.new_line().children(body(Number::Variable))]
}
