//! Changes that the page asks for. They are made to a copy of the piece, and the page is given the files that differ.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use pngine::authoring::{self, Addition, EditError, Media};
use pngine::import::Importer;
use pngine::uniforms::{Moved, Widget};
use pngine::{Files, editor};
use serde_json::json;

use crate::dropped::{Dropped, File, base_name, ends_in, is_packed, split_name};
use crate::packing::Answer;
use crate::piece::{Piece, is_document, is_text};

#[derive(Default)]
pub struct Change {
    piece: Piece,
    /// The names of the files that are new or changed, in order.
    written: Vec<String>,
    /// The names of those that the piece no longer has.
    removed: Vec<String>,
    /// Whether the first input has been given another picture.
    fills_input: bool,
    /// Sentences for the author.
    pub notes: Vec<String>,
    /// Whether the author's earlier work is lost unless they undo this.
    overwrites: bool,
}

impl Change {
    pub fn of(piece: &Piece) -> Self {
        Self { piece: piece.clone(), ..Self::default() }
    }

    /// Starts another piece.
    pub fn new((main, bytes): File) -> anyhow::Result<Self> {
        let mut change = Self::default();
        change.write(&main, bytes)?;
        change.piece.main = main;
        Ok(change)
    }

    /// The list of written files, with a buffer for each.
    pub fn answer(self) -> Answer {
        let Self { piece, written, removed, fills_input, notes, overwrites } = self;
        let files: Vec<_> =
            written.iter().map(|name| json!({"name": name, "isText": is_text(name)})).collect();
        let buffers = written.iter().map(|name| piece.files[name].to_vec()).collect();
        let json = json!({
            "main": piece.main,
            "files": files,
            "removed": removed,
            "fillsInput": fills_input,
            "notes": notes,
            "overwrites": overwrites,
        });
        (json, buffers)
    }

    pub fn write(&mut self, name: &str, bytes: impl Into<Arc<[u8]>>) -> anyhow::Result<()> {
        let bytes = bytes.into();
        ensure!(
            !is_text(name) || str::from_utf8(&bytes).is_ok(),
            "`{name}` is not UTF-8 text; save it as that"
        );
        self.piece.files.insert(name.into(), bytes);
        if !self.written.iter().any(|other| other == name) {
            self.written.push(name.into());
        }
        Ok(())
    }

    /// The text of the document. A bare shader first gets the one that it stands for.
    fn document(&mut self) -> anyhow::Result<String> {
        if self.piece.is_bare() {
            let (stem, _) = split_name(&self.piece.main);
            let mut names =
                (1..).map(|n| if n == 1 { format!("{stem}.sjon") } else { format!("{stem}{n}.sjon") });
            let name = names.find(|name| !self.piece.files.contains_key(name)).unwrap_or_default();
            self.give_document(&name)?;
        }
        Ok(self.piece.text(&self.piece.main).into())
    }

    fn give_document(&mut self, name: &str) -> anyhow::Result<()> {
        let shader = self.piece.main.clone();
        let document = match self.piece.converted().transpose().with_context(|| format!("`{shader}`"))? {
            Some(imported) => {
                imported.assets.into_iter().try_for_each(|(asset, bytes)| self.write(&asset, bytes))?;
                self.notes.push(format!(
                    "The controls, inputs and passes of `{shader}` are now in `{name}`, so change them there."
                ));
                imported.document
            }
            None => authoring::document_for(&shader).context("the piece has a document already")?,
        };
        self.piece.main = name.into();
        self.write_document(&document)
    }

    fn write_document(&mut self, text: &str) -> anyhow::Result<()> {
        self.write(&self.piece.main.clone(), text.as_bytes())
    }

    fn apply(&mut self, name: &str, addition: Addition) -> anyhow::Result<()> {
        self.notes.push(format!("Added `{name}`. {}", addition.advice));
        self.write_document(&addition.document)
    }

    pub fn move_controls(&mut self, moved: &[Moved]) -> anyhow::Result<()> {
        let mut document = self.document()?;
        for control in moved.chunks(1) {
            document = match authoring::with_controls(&document, control) {
                Err(EditError::Repeated(name)) => {
                    self.notes.push(format!("A `repeat` made `{name}`, so its copies are now written out."));
                    self.overwrites = true;
                    authoring::with_controls(&authoring::with_own_form(&document, &name), control)
                }
                // A layer's control may need a new form, which must state the numbers that have not moved too.
                Err(EditError::NoControl(name)) => {
                    let compiled = self.piece.compile().map_err(|_| EditError::NoControl(name))?;
                    authoring::with_controls_from(&document, control, &compiled.program.controls())
                }
                edited => edited,
            }?;
        }
        self.write_document(&document)
    }

    pub fn add_control(&mut self, name: &str, widget: Widget) -> anyhow::Result<()> {
        let program = self.piece.compile().ok().map(|compiled| compiled.program);
        let addition = authoring::add_control(&self.document()?, program.as_ref(), name, widget)?;
        self.apply(name, addition)
    }

    /// Adds an empty file. A bare shader's first document is not empty, but runs that shader.
    pub fn add_text(&mut self, name: &str) -> anyhow::Result<()> {
        ensure!(is_text(name), "the name of a text file ends in `.wgsl`, `.glsl`, `.h` or `.sjon`");
        if let Some(path) = self.path_of(name) {
            bail!("the piece has `{path}` already");
        }
        if self.piece.is_bare() && is_document(name) {
            return self.give_document(name);
        }
        self.add_files(Dropped(vec![(name.into(), Arc::default())]))
    }

    /// Makes the first image among `dropped` the `:file` of the piece's first input, and takes it out of them. An image
    /// that the piece wants for something else is left.
    pub fn fill_input(&mut self, dropped: &mut Dropped) -> anyhow::Result<()> {
        let Some(input) = self.piece.first_input() else { return Ok(()) };
        self.note_supplied(dropped)?;
        let old = input.file.map(|path| self.piece.label(&path));
        let is_free = |(name, bytes): &File| {
            let is_own = |path| Some(path) == old;
            Media::of(name, bytes) == Some(Media::Image) && self.path_of(name).is_none_or(is_own)
        };
        let Some(position) = dropped.0.iter().position(is_free) else { return Ok(()) };
        let (name, bytes) = dropped.0.remove(position);
        Media::Image.strip(&name, &bytes)?;
        let document = authoring::with_input_file(&self.document()?, &input.name, &name)?;
        self.write(&name, bytes)?;
        self.write_document(&document)?;
        if let Some(old) = old.filter(|old| !is_text(old)) {
            self.remove_if_unused(old);
        }
        self.notes.push(format!("`{name}` is now the picture of the input `{}`.", input.name));
        self.fills_input = true;
        self.overwrites = true;
        Ok(())
    }

    /// A picture that is no longer on screen must not go on travelling in links.
    fn remove_if_unused(&mut self, path: String) {
        let mut without = self.piece.clone();
        if without.files.remove(&path).is_some() && !without.missing_paths().contains(&path) {
            self.piece = without;
            self.written.retain(|name| *name != path);
            self.removed.push(path);
        }
    }

    fn note_supplied(&mut self, dropped: &mut Dropped) -> anyhow::Result<()> {
        let supplied = self.supply_missing(dropped)?;
        self.notes.extend(supplied.iter().map(|path| format!("Added `{path}`.")));
        Ok(())
    }

    /// Gives each file the place of one that the piece lacks or has, or else declares it in the document.
    pub fn add_files(&mut self, mut dropped: Dropped) -> anyhow::Result<()> {
        self.note_supplied(&mut dropped)?;
        // A layer's document goes first, since it may name the others.
        dropped.0.sort_by_key(|(name, _)| !is_document(name));
        while !dropped.0.is_empty() {
            let (name, bytes) = dropped.0.remove(0);
            // An empty document has no frame to play.
            let is_layer = is_packed(&bytes)
                || Importer::direct(&name, &bytes).is_some()
                || is_document(&name) && !bytes.is_empty() && !self.piece.is_bare();
            let media = Media::of(&name, &bytes);
            if let Some(media) = media {
                media.strip(&name, &bytes)?;
            }
            if let Some(path) = self.path_of(&name) {
                self.notes.push(format!("Replaced `{path}`."));
                self.overwrites = true;
                self.write(&path, bytes)?;
                continue;
            }
            self.write(&name, bytes)?;
            if is_layer {
                let addition = authoring::add_layer(&self.document()?, &self.piece, &name);
                self.apply(&name, addition)?;
                self.note_supplied(&mut dropped)?;
            } else if let Some(media) = media {
                let addition = authoring::add_media(&self.document()?, &self.piece, &name, media);
                self.apply(&name, addition)?;
            } else if editor::is_shader(&name) {
                let addition = authoring::add_include(&self.document()?, &name);
                self.apply(&name, addition)?;
            } else if is_document(&name) && self.piece.is_bare() {
                self.notes.push(format!("`{name}` is now the piece's document."));
                self.piece.main = name;
            } else if is_document(&name) {
                self.notes.push(format!(
                    "Added `{name}`. It plays as a layer once a `piece` form in `{}` names it.",
                    self.piece.main
                ));
            } else {
                self.notes.push(format!("Added `{name}`."));
            }
        }
        Ok(())
    }

    /// Adds the files that came along with the main one. Only a bare shader, which cannot name them, has its images
    /// and sounds declared, after one has filled the input of a filter.
    pub fn add_companions(&mut self, mut dropped: Dropped) -> anyhow::Result<()> {
        self.supply_missing(&mut dropped)?;
        let is_bare = self.piece.is_bare();
        if is_bare {
            self.fill_input(&mut dropped)?;
        }
        let (declared, plain) = dropped
            .0
            .into_iter()
            .partition::<Vec<_>, _>(|(name, bytes)| is_bare && Media::of(name, bytes).is_some());
        for (name, bytes) in plain {
            if !self.piece.files.contains_key(&name) {
                self.write(&name, bytes)?;
            }
        }
        if declared.is_empty() { Ok(()) } else { self.add_files(Dropped(declared)) }
    }

    /// Takes out of `dropped` the files that the piece names and lacks, and returns their paths.
    pub fn supply_missing(&mut self, dropped: &mut Dropped) -> anyhow::Result<Vec<String>> {
        let mut supplied = Vec::new();
        // A file that has been supplied may name others.
        while !dropped.0.is_empty() {
            let before = supplied.len();
            let mut paths = self.piece.missing_paths();
            // `a-2.png` must go to its own path before it is taken for a second download of `a.png`.
            paths.sort_by_cached_key(|path| {
                let is_named = |name: &str| base_name(name) == base_name(path);
                (
                    dropped.0.iter().all(|(name, _)| name != path),
                    !dropped.0.iter().any(|(name, _)| is_named(name)),
                )
            });
            for path in paths {
                let Some(position) = dropped.find(&path) else { continue };
                self.write(&path, dropped.0.remove(position).1)?;
                supplied.push(path);
            }
            if supplied.len() == before {
                break;
            }
        }
        Ok(supplied)
    }

    /// The path of the piece's file that has this name. Either may have more folders at its start than the other.
    pub fn path_of(&self, name: &str) -> Option<String> {
        let alike = self.piece.files.keys().filter(|path| ends_in(path, name) || ends_in(name, path));
        alike.min_by_key(|path| (*path != name, *path)).cloned()
    }

    /// Takes the metadata out of the images and sounds.
    pub fn strip(&mut self) -> anyhow::Result<()> {
        let program = self.piece.compile().ok().map(|compiled| compiled.program);
        // The documents say what is wanted of each packed PNG.
        let assets = self.piece.files.iter().filter(|(name, _)| is_document(name) || !is_text(name));
        let mut files = assets.map(|(name, bytes)| (name.clone(), bytes.to_vec())).collect();
        if let Err(error) = authoring::strip_files(&mut files, program.as_ref()) {
            bail!("{error}. It may say where it was made and by whom, so remove it from the piece first");
        }
        files.retain(|name, bytes| *self.piece.files[name] != **bytes);
        files.into_iter().try_for_each(|(name, bytes)| self.write(&name, bytes))
    }
}
