//! What a tool does to a piece for its author: saves moved controls, adds controls, files and layers, and readies the files
//! to be shared. The window's Save and the playground both use this.
//!
//! An edit takes the text of a document and gives another, in which every other byte is as it was.
//!
//! ```
//! use pngine::authoring;
//! use pngine::uniforms::Moved;
//!
//! let document = "(uniform :name tint :value [1 (/ 1 3) 0] :widget color) ; warm";
//! let moved = Moved { name: "tint".into(), numbers: vec![None, None, Some(0.25)] };
//! let edited = authoring::with_controls(document, &[moved])?;
//! assert_eq!(edited, "(uniform :name tint :value [1 (/ 1 3) 0.25] :widget color) ; warm");
//! # Ok::<(), authoring::EditError>(())
//! ```

mod additions;
mod controls;
mod fingerprint;
mod forms;
mod inputs;
mod media;
mod pieces;
mod sharing;

pub use self::additions::{Addition, add_control, add_include, add_layer, add_media, document_for, paths};
pub use self::controls::{with_controls, with_controls_from, with_own_form};
pub use self::fingerprint::fingerprint;
pub use self::inputs::{DeclaredInput, first_input, with_input_file};
pub use self::media::Media;
pub use self::sharing::strip_files;
pub use crate::images::straighten;

/// Why a piece cannot be changed as was asked.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EditError {
    /// The document cannot be parsed, so the place of the edit is not certain.
    #[error("it has a syntax error")]
    Syntax,
    /// The document has changed since it was compiled.
    #[error("it no longer has the control `{0}` as it is playing")]
    NoControl(String),
    /// The document has no `input` of this name.
    #[error("it has no `input` called `{0}`")]
    NoInput(String),
    /// The text of this control's value also gives other values. [`with_own_form`] changes that.
    #[error("a `repeat` makes the value of `{0}`; give that control a `uniform` form of its own")]
    Repeated(String),
    /// A shader could not read a control of this name.
    #[error("a shader cannot use `{0}` as a name; choose another, of letters, digits and `_`")]
    Name(String),
    /// A control cannot be added under this name.
    #[error("it already has a `uniform` called `{0}`; a `:range` or a `:widget` makes that a control")]
    Taken(String),
    /// An image, a sound or a model cannot be read.
    #[error("cannot use `{path}`: {problem}")]
    #[expect(missing_docs, reason = "the names say it")]
    File { path: String, problem: String },
}
