//! SJON, the notation of documents: parses text to a tree with spans, builds trees, and prints them. It knows nothing
//! of WebGPU.

pub mod build;
mod document;
mod form;
mod lex;
mod names;
mod number;
mod parse;
mod print;
mod stray;
mod string;
#[cfg(test)]
mod tests;
mod tree;

pub use document::Document;
pub use lex::{is_symbol, is_symbol_char};
pub use names::Names;
pub use number::widen;
pub use parse::{Parsed, parse};
pub use print::print;
pub use string::{string_offset, write as quote};
pub use tree::{Form, Item, Kind, Layout, Node, Pair};
