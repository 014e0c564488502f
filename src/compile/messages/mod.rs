//! What every stage needs to report a mistake: where it is, the words for it, and the log that collects it.

pub mod damage;
pub mod formats;
pub mod log;
pub mod place;
pub mod report;
pub mod sources;
pub mod words;
