//! Pieces to PNGs and pages, and other files to pieces, as the command's verbs of those names do it.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use anyhow::{Context, anyhow, bail};
use pngine::import::{ImportError, Imported, Model, Shadertoy};
use pngine::{Comments, Files, Meta, Png, Program, Unpacked, editor, page};
use serde_json::{Value, json};

use crate::editing;
use crate::piece::Piece;

/// JSON, and the buffers that go with it.
pub type Answer = (Value, Vec<Vec<u8>>);

/// The diagnostics and, if there is a program, a PNG that holds it.
pub fn compile(piece: &Piece) -> anyhow::Result<Answer> {
    Ok(match piece.compile() {
        Ok(compiled) => (
            editing::diagnostics(piece, &compiled.warnings),
            vec![compiled.program.embed_uncompressed(&one_pixel()?)?],
        ),
        Err(report) => (editing::diagnostics(piece, &report), Vec::new()),
    })
}

fn one_pixel() -> Result<Vec<u8>, png::EncodingError> {
    let mut file = Vec::new();
    png::Encoder::new(&mut file, 1, 1).write_header()?.write_image_data(&[0])?;
    Ok(file)
}

pub fn pack(piece: &Piece, poster: &[u8]) -> anyhow::Result<Answer> {
    let compiled = piece.compile()?;
    let (program, notes) = match compiled.program.try_with_source(&compiled.source, Comments::Omit) {
        Ok(program) => (program, Vec::new()),
        Err(error) => (compiled.program, vec![format!("{error}, so keep a copy of the piece's sources")]),
    };
    Ok((json!({"notes": notes}), vec![program.embed(poster)?]))
}

pub fn page(png: &[u8], name: &str) -> anyhow::Result<String> {
    Ok(page::export(&Program::from_png(png)?, png, name))
}

pub fn unpack(file: &[u8], stem: &str) -> anyhow::Result<Answer> {
    let is_page = Png::parse(file).is_err() && file.trim_ascii_start().starts_with(b"<");
    let program = if is_page { Program::from_png(&page::extract(file)?) } else { Program::from_png(file) }?;
    let Unpacked { document, assets, warnings, .. } = program.unpack(stem);
    let notes: Vec<_> = warnings.iter().map(ToString::to_string).collect();
    let (mut json, buffers) = files((format!("{stem}.sjon"), document.into()), assets, &notes);
    let Meta { title, author, license, url, description, .. } = program.meta();
    json["meta"] =
        json!({"title": title, "author": author, "license": license, "url": url, "description": description});
    Ok((json, buffers))
}

/// Files that were dropped on the page together. They have lost their folders.
pub struct Dropped(pub HashMap<String, Vec<u8>>);

impl Files for Dropped {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.read(path).or_else(|_| self.0.read(path.rsplit('/').next().unwrap_or(path)))
    }

    fn read_ignoring_case(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.read_ignoring_case(path)
    }
}

/// Imports the file called `name`, which is among those `dropped`.
pub fn import(name: &str, mut dropped: Dropped) -> anyhow::Result<Answer> {
    let bytes = dropped.0.remove(name).context("there is no file to import")?;
    // A bare shader is a piece as it stands.
    if editor::is_shader(name) {
        return Ok(files((name.into(), bytes), dropped.0.into_iter().collect(), &[]));
    }
    let stem = Path::new(name).file_stem().unwrap_or_default().to_string_lossy();
    let Imported { document, assets, warnings, .. } = match Model::new(name, &bytes) {
        Some(model) => model.import(&stem, &dropped)?,
        None => shadertoy(&bytes, &stem, &dropped)?,
    };
    Ok(files((format!("{stem}.sjon"), document.into()), assets, &warnings))
}

fn shadertoy(record: &[u8], stem: &str, media: &Dropped) -> anyhow::Result<Imported> {
    let toys = Shadertoy::parse(record)?;
    let Some(first) = toys.first() else { bail!("it holds no shader") };
    let mut imported = first.import(stem, media).map_err(|error| match error {
        ImportError::Missing(files) => {
            let list: String = files.iter().map(|it| format!("\n{} ({})", it.file, it.address)).collect();
            anyhow!("download these files, and drop them together with it:{list}")
        }
        other => other.into(),
    })?;
    if toys.len() > 1 {
        imported
            .warnings
            .push(format!("this is the first of {} shaders; `pngine import` takes them all", toys.len()));
    }
    Ok(imported)
}

/// A piece: a list of its files with the main one first, and a buffer for each.
fn files(main: (String, Vec<u8>), others: Vec<(String, Vec<u8>)>, notes: &[String]) -> Answer {
    let entry = |(name, bytes): (String, Vec<u8>)| {
        let is_text = (name.ends_with(".sjon") || editor::is_shader(&name)) && str::from_utf8(&bytes).is_ok();
        (json!({"name": name, "isText": is_text}), bytes)
    };
    let (listed, buffers): (Vec<_>, _) = [main].into_iter().chain(others).map(entry).unzip();
    (json!({"files": listed, "notes": notes}), buffers)
}
