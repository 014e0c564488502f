//! The last stage, which works on a program that has passed every check.

pub mod provenance;
pub mod tidy;
