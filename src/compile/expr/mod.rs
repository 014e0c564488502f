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
