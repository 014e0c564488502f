//! Writes the values of moved controls into their document, and changes no other byte of it.

use std::path::Path;

use anyhow::{Context, ensure};

use super::input::Input;
use super::output::Output;
use super::replace::{Product, Purpose, is_write_protected};
use crate::authoring;
use crate::program::{Control, Moved};

/// Reads the document afresh, since it may have been edited since it was compiled to `controls`.
pub fn save(path: &Path, moved: &[Moved], controls: &[Control]) -> anyhow::Result<()> {
    let input = Input::read(path, None)?;
    let edit = || {
        ensure!(!input.is_converted(), "it is no document; `pngine import` writes one that can take them");
        ensure!(!is_write_protected(path), "it is read-only");
        let text = std::str::from_utf8(&input.bytes).ok().context("it is not UTF-8 text")?;
        Ok(authoring::with_controls_from(text, moved, controls)?)
    };
    let edited = edit().with_context(|| format!("cannot save the controls into {}", input.name))?;
    let product = Product::Editable(edited.as_bytes());
    Output::named(path, Purpose { product, inputs: &[], force: true })?.write(edited.as_bytes())
}
