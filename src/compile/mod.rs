//! The compiler: a document's text to a [`Program`](crate::Program).
//!
//! [`stages`] runs the stages in order: `parse`, `repeat`, `sugar`, `lower`, `rules`, `derive` and `finish`. The other
//! modules are what they share. `docs/architecture.md` gives the job of each.
//!
//! Each stage carries on past errors. A form with an error is marked invalid, and so is every form that
//! refers to it. Those are checked no further, so one mistake gives one message.

mod assets;
mod compiler;
mod derive;
mod direct;
#[cfg(test)]
mod docs_test;
mod document;
mod expr;
mod finish;
#[cfg(test)]
mod fixtures_test;
mod lower;
mod messages;
mod parse;
mod read;
mod repeat;
mod rules;
pub mod stages;
mod sugar;
pub mod surface;

pub use self::assets::cache::Cache;
pub use self::assets::language::Language;
pub use self::assets::pieces::is_packed;
pub use self::assets::source::Source;
pub use self::compiler::{Compiled, Compiler, compile};
pub use self::direct::Converted;
pub use self::expr::{FunctionDoc, function_doc, functions};
#[cfg(feature = "cli")]
pub use self::finish::tidy::scrubbed;
pub use self::finish::tidy::scrubbed_layer;
pub use self::messages::report::{Fix, Location, Message, Report};
pub use self::messages::{sources, words};
pub use self::read::expected;
pub use self::repeat::unroll::unroll;
pub use self::sugar::bare::document as bare_document;
pub use self::sugar::{ALL_FRAME_SOURCES, CAMERA_MEMBERS, key_constants};
