//! The notation: text to a tree with spans, and back. Knows nothing of WebGPU.

mod form;
mod lex;
mod number;
mod parse;
mod print;
mod stray;
mod string;
#[cfg(test)]
mod tests;
mod tree;

pub use lex::{is_symbol, is_symbol_char};
pub use parse::{Parsed, parse};
pub use print::print;
pub use string::{string_offset, write as quote};
pub use tree::{Form, Item, Kind, Node, Pair};
