//! Constants and expressions: everything that may stand in a numeric slot.
//!
//! An expression is first resolved, which checks its names, labels and argument counts in every
//! branch, and then evaluated. All arithmetic is IEEE 754 or `libm`, so every machine gets the same bits.

mod constants;
mod eval;
mod hints;
mod library;
mod names;
mod resolve;
#[cfg(test)]
mod tests;
mod value;

pub use constants::{Constants, Define};

/// The head of every expression.
pub fn functions() -> impl Iterator<Item = &'static str> {
    library::FUNCTIONS.iter().map(|function| function.name)
}

/// What the manual says of a function, in Markdown.
#[derive(PartialEq)]
pub struct FunctionDoc {
    /// Their names in italics if they may be given as keys, and otherwise how many there are.
    pub arguments: String,
    pub meaning: &'static str,
}

pub fn function_doc(name: &str) -> Option<FunctionDoc> {
    let function = library::find(name)?;
    let arguments = match (function.labels, *function.arity.start(), *function.arity.end()) {
        ([], fewest, library::MANY) => format!("{fewest} or more"),
        ([], fewest, most) if fewest == most => fewest.to_string(),
        ([], fewest, most) => format!("{fewest} to {most}"),
        (labels, ..) => format!("*{}*", labels.join(" ")),
    };
    Some(FunctionDoc { arguments, meaning: function.meaning })
}
