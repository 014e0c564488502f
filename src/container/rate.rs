//! A program's rate, in a chunk of its own.
//!
//! It is not in the bytecode, so `pack --fps` leaves those bytes alone, and a player that knows of no rate can still
//! play the file.

use super::LoadError;
use super::chunk::{Chunk, Png, RATE};
use crate::program::Program;

/// Appends the chunk, unless the rate is the default.
pub fn write(program: &Program, file: &mut Vec<u8>) {
    if program.fps() != Program::DEFAULT_FPS {
        Chunk::new(RATE, &program.fps().to_le_bytes()).write(file);
    }
}

/// The rate in the first such chunk, or the default if there is none. Its range is not checked.
pub fn read(png: &Png<'_>) -> Result<f64, LoadError> {
    let Some(chunk) = png.chunks().find(|chunk| chunk.kind == RATE) else { return Ok(Program::DEFAULT_FPS) };
    match chunk.data.try_into() {
        Ok(bytes) if chunk.is_intact() => Ok(f64::from_le_bytes(bytes)),
        _ => Err(LoadError::Damaged("its rate cannot be read")),
    }
}
