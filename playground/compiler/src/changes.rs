//! Changes that the page asks for. They are made to a copy of the piece, and the page is given the files that differ.

use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use pngine::authoring::{self, Addition, EditError, Media};
use pngine::editor;
use pngine::uniforms::{Moved, Widget};
use serde_json::json;

use crate::dropped::{Dropped, File, base_name, ends_in, split_name};
use crate::packing::Answer;
use crate::piece::{Piece, is_document, is_text};

pub struct Change {
    piece: Piece,
    /// The names of the files that are new or changed, in order.
    written: Vec<String>,
    /// Sentences for the author.
    pub notes: Vec<String>,
    /// Whether the author's earlier work is lost unless they undo this.
    overwrites: bool,
}

impl Change {
    pub fn of(piece: &Piece) -> Self {
        Self { piece: piece.clone(), written: Vec::new(), notes: Vec::new(), overwrites: false }
    }

    /// Starts another piece.
    pub fn new((main, bytes): File) -> anyhow::Result<Self> {
        let mut change = Self::of(&Piece::default());
        change.write(&main, bytes)?;
        change.piece.main = main;
        Ok(change)
    }

    /// The list of written files, with a buffer for each.
    pub fn answer(self) -> Answer {
        let Self { piece, written, notes, overwrites } = self;
        let files: Vec<_> =
            written.iter().map(|name| json!({"name": name, "isText": is_text(name)})).collect();
        let buffers = written.iter().map(|name| piece.files[name].to_vec()).collect();
        (json!({"main": piece.main, "files": files, "notes": notes, "overwrites": overwrites}), buffers)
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
        let document =
            authoring::document_for(&self.piece.main).context("the piece has a document already")?;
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

    /// Gives each file the place of one that the piece lacks or has, or else declares it in the document.
    pub fn add_files(&mut self, mut dropped: Dropped) -> anyhow::Result<()> {
        let supplied = self.supply_missing(&mut dropped)?;
        self.notes.extend(supplied.iter().map(|path| format!("Added `{path}`.")));
        for (name, bytes) in dropped.0 {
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
            if let Some(media) = media {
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
                    "Added `{name}`, but a piece runs only one document: `{}`.",
                    self.piece.main
                ));
            } else {
                self.notes.push(format!("Added `{name}`."));
            }
        }
        Ok(())
    }

    /// Adds the files that came along with the main one. Only a bare shader, which cannot name them, has its images
    /// and sounds declared.
    pub fn add_companions(&mut self, mut dropped: Dropped) -> anyhow::Result<()> {
        self.supply_missing(&mut dropped)?;
        let is_bare = self.piece.is_bare();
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
        let assets = self.piece.files.iter().filter(|(name, _)| !is_text(name));
        let mut files = assets.map(|(name, bytes)| (name.clone(), bytes.to_vec())).collect();
        if let Err(error) = authoring::strip_files(&mut files, program.as_ref()) {
            bail!("{error}. It may say where it was made and by whom, so remove it from the piece first");
        }
        files.retain(|name, bytes| *self.piece.files[name] != **bytes);
        files.into_iter().try_for_each(|(name, bytes)| self.write(&name, bytes))
    }
}
