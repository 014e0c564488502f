//! Decides what dropped files are: another piece, something to import, or files for the piece that is open.

use anyhow::{Context, bail};
use pngine::authoring::{self, Media};
use pngine::import::{ImportError, Imported, Importer, Options};
use pngine::packed::Unpacked;
use pngine::{Files, Png, Program, page};
use serde_json::json;

use crate::changes::Change;
use crate::dropped::{Dropped, File, Offer, base_name, is_packed, split_name};
use crate::packing::Answer;
use crate::piece::{Piece, Recording, is_document, is_source};

/// The ways in which a file can be a piece. Of several files, the one with the earliest way is opened.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Way {
    Document,
    Packed,
    Import,
    Shader,
}

fn way_to_open((name, bytes): &File) -> Option<Way> {
    let extension = split_name(name).1.to_ascii_lowercase();
    if is_document(name) {
        Some(Way::Document)
    } else if is_source(name) && (str::from_utf8(bytes).is_ok() || Importer::direct(name, bytes).is_none()) {
        // The compiler opens another tool's shader as it is, but the editor needs an import's copy in UTF-8.
        Some(Way::Shader)
    } else if Importer::find(name, bytes).is_some() {
        // An importer may recognise a PNG as another tool's, so it is asked first.
        Some(Way::Import)
    } else if matches!(&*extension, "html" | "htm") || is_packed(bytes) {
        Some(Way::Packed)
    } else {
        None
    }
}

pub fn open(current: &Piece, mut dropped: Dropped) -> anyhow::Result<Answer> {
    // The open piece takes the files if it names them all. But a source or a packed PNG does not replace its own.
    let mut trial = Change::of(current);
    let mut rest = Dropped(dropped.0.clone());
    trial.supply_missing(&mut rest)?;
    let is_newer_version = |file: &File| {
        matches!(way_to_open(file), None | Some(Way::Import)) && trial.path_of(&file.0).is_some()
    };
    let named = named_by_documents(&dropped);
    let ranks = dropped.0.iter().enumerate().filter_map(|(position, file)| {
        Some((way_to_open(file)?, named.contains(&position), file.0.matches('/').count(), position))
    });
    let lead = if rest.0.iter().all(is_newer_version) { None } else { ranks.min() };

    let Some((way, _, _, position)) = lead else {
        let is_odd = |file: &&File| !is_newer_version(file) && Media::of(&file.0, &file.1).is_none();
        if let Some((name, _)) = rest.0.iter().find(is_odd) {
            bail!("`{name}` is not a piece, a shader, a model, an image or a sound");
        }
        let mut change = Change::of(current);
        change.fill_input(&mut dropped)?;
        change.add_files(dropped)?;
        return Ok(change.answer());
    };
    if way == Way::Import {
        return import(&dropped.0[position].0.clone(), dropped, false);
    }
    let (path, bytes) = dropped.0.remove(position);
    let (name, (stem, _)) = (base_name(&path), split_name(&path));
    if way == Way::Packed {
        let (mut change, title) = unpack(&bytes, stem)?;
        if !dropped.0.is_empty() {
            change.notes.push(format!("Only `{name}` was opened."));
        }
        return Ok(titled(change, &title));
    }
    // Paths start from the main file's folder, which a zip may have.
    let folder = &path[..path.len() - name.len()];
    for (other, _) in &mut dropped.0 {
        *other = other.strip_prefix(folder).unwrap_or(other).into();
    }
    let mut change = Change::new((name.into(), bytes))?;
    change.add_companions(dropped)?;
    Ok(titled(change, stem))
}

/// The positions of the files that a dropped document names. A document among those is a layer, and not the piece.
fn named_by_documents(dropped: &Dropped) -> Vec<usize> {
    let documents = dropped.0.iter().filter(|(name, _)| is_document(name));
    let paths = documents.flat_map(|(_, text)| authoring::paths(&String::from_utf8_lossy(text)));
    paths.filter_map(|path| dropped.find(&path)).collect()
}

/// The input that a dropped video goes to. There is none if the piece wants a file of that name, for its sound.
pub fn input_for_video(piece: &Piece, name: &str) -> Option<String> {
    let video = Dropped(vec![(name.into(), Default::default())]);
    let is_missed = piece.missing_paths().iter().any(|path| video.find(path).is_some());
    let is_wanted = is_missed || Change::of(piece).path_of(name).is_some();
    piece.first_input().filter(|_| !is_wanted).map(|input| input.name)
}

/// An answer with a title is another piece.
fn titled(change: Change, title: &str) -> Answer {
    let (mut json, buffers) = change.answer();
    json["title"] = title.into();
    (json, buffers)
}

fn piece_of(stem: &str, document: &str, assets: Vec<(String, Vec<u8>)>) -> anyhow::Result<Change> {
    let mut change = Change::new((format!("{stem}.sjon"), document.as_bytes().into()))?;
    assets.into_iter().try_for_each(|(name, bytes)| change.write(&name, bytes))?;
    Ok(change)
}

/// The piece in a packed PNG or an exported page, and its title.
fn unpack(file: &[u8], stem: &str) -> anyhow::Result<(Change, String)> {
    let is_page = Png::parse(file).is_err() && file.trim_ascii_start().starts_with(b"<");
    let program = if is_page { Program::from_png(&page::extract(file)?) } else { Program::from_png(file) }?;
    let plain_stem = stem.replace(|c: char| !c.is_alphanumeric() && c != '_', "-");
    let Unpacked { document, assets, warnings, .. } = program.unpack(&plain_stem);
    let mut change = piece_of(&plain_stem, &document, assets)?;
    change.notes.extend(warnings.iter().map(ToString::to_string));
    let title = &program.meta().title;
    Ok((change, if title.is_empty() { stem.into() } else { title.clone() }))
}

/// Imports the file called `name`, which is among those `dropped`. If it names other files,
/// the answer lists them, unless it can do without them and `goes_without` says that it is to.
pub fn import(name: &str, mut dropped: Dropped, goes_without: bool) -> anyhow::Result<Answer> {
    let position = dropped.find(name).context("there is no file to import")?;
    let ((_, bytes), (stem, _)) = (dropped.0.remove(position), split_name(name));
    let offer = Offer::new(&dropped);
    let attempt = || {
        let files = Recording::new(&offer);
        (import_first(base_name(name), &bytes, stem, &files), files.missed())
    };
    let first = attempt();
    let (result, missed) = if offer.has_guessed_wrongly() { attempt() } else { first };

    // A model looks for a file under several paths, and its messages name one of them if none was found.
    let missed_in = |messages: String| {
        let paths = missed.iter().filter(|path| messages.contains(&format!("`{path}`")));
        paths.map(|path| json!({"file": path})).collect()
    };
    let missing: Vec<_> = match &result {
        Ok(_) if goes_without => Vec::new(),
        Ok(imported) => missed_in(imported.warnings.join("\n")),
        Err(ImportError::Missing(files)) => {
            files.iter().map(|it| json!({"file": it.file, "address": it.address})).collect()
        }
        Err(error) => missed_in(error.to_string()),
    };
    if !missing.is_empty() {
        return Ok((
            json!({"importing": name, "missing": missing, "canGoWithout": result.is_ok()}),
            Vec::new(),
        ));
    }
    let Imported { document, assets, warnings, .. } = result?;
    let mut change = piece_of(stem, &document, assets)?;
    change.notes = warnings;
    Ok(titled(change, stem))
}

/// The document of the first work in a file.
fn import_first(name: &str, bytes: &[u8], stem: &str, files: &dyn Files) -> Result<Imported, ImportError> {
    let importer = Importer::choose(name, bytes);
    let noun = importer.noun;
    let works = importer.open(name, bytes)?;
    let first = works.first().ok_or_else(|| ImportError::Invalid(format!("it holds no {noun}")))?;
    let mut imported = first.convert(Options::new(stem, files))?;
    if works.len() > 1 {
        let count = works.len();
        imported
            .warnings
            .push(format!("this is the first of {count} {noun}s; `pngine import` takes them all"));
    }
    Ok(imported)
}
