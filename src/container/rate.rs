//! A program's rate, in a chunk of its own.
//!
//! It is kept out of the bytecode, so `pack --fps` leaves those bytes alone, and a player that knows of no rate can still
//! play the file.

use std::borrow::Cow;

use super::LoadError;
use super::chunk::{Chunk, Png, RATE};
use crate::program::{Forms, Program};

/// `forms` as the bytecode holds them, with the default rate.
pub fn remove(forms: &Forms) -> Cow<'_, Forms> {
    let mut forms = Cow::Borrowed(forms);
    if forms.timeline.fps != Program::DEFAULT_FPS {
        forms.to_mut().timeline.fps = Program::DEFAULT_FPS;
    }
    forms
}

/// Appends the chunk, unless the rate is the default.
pub fn write(program: &Program, file: &mut Vec<u8>) {
    if program.fps() != Program::DEFAULT_FPS {
        Chunk::new(RATE, &program.fps().to_le_bytes()).write(file);
    }
}

/// Gives `program` the rate in the first such chunk. With none, it keeps the rate that its bytecode states.
pub fn read(png: &Png<'_>, program: Program) -> Result<Program, LoadError> {
    let Some(chunk) = png.chunks().find(|chunk| chunk.kind == RATE) else { return Ok(program) };
    match chunk.data.try_into() {
        Ok(bytes) if chunk.is_intact() => Ok(program.into_fps(f64::from_le_bytes(bytes))?),
        _ => Err(LoadError::Damaged("its rate cannot be read")),
    }
}
