//! Tree to program.

mod expr;
mod mesh;
