//! The files as the editor sees them: the unsaved text of those that are open, and the disk's of the rest.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use gen_lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, DidSaveTextDocumentParams, TextDocumentContentChangeEvent as Change, Uri,
};

use super::{convert, uri};
use crate::editor::{self, Lines, Project};
use crate::{Files, Folder};

/// How many folders, from a shader's own upwards, are searched for the documents that name it.
const SEARCHED_FOLDERS: usize = 3;

pub struct Workspace {
    pub root: Option<PathBuf>,
    /// By name.
    pub open: BTreeMap<String, Open>,
    /// The files that have changed since they were last checked.
    pub changed: BTreeSet<String>,
    spellings: uri::Spellings,
}

pub struct Open {
    pub version: i32,
    text: String,
    /// By its extension, or because the editor says so.
    pub is_shader: bool,
    /// For a shader, the documents nearby that named it when one of them was last saved.
    pub documents: Vec<String>,
}

impl Workspace {
    pub fn new(root: Option<PathBuf>) -> Self {
        Self { root, open: BTreeMap::new(), changed: BTreeSet::new(), spellings: uri::Spellings::default() }
    }

    pub fn open(&mut self, DidOpenTextDocumentParams { text_document: file }: DidOpenTextDocumentParams) {
        let name = uri::to_name(&file.uri);
        self.spellings.learn(&file.uri);
        let is_shader = editor::is_shader(&name) || matches!(file.language_id.as_str(), "wgsl" | "glsl");
        let text = without_mark(file.text);
        self.open
            .insert(name.clone(), Open { version: file.version, text, is_shader, documents: Vec::new() });
        if is_shader {
            let documents = self.documents_naming(&name);
            self.open.entry(name.clone()).and_modify(|file| file.documents = documents);
        }
        self.changed.insert(name);
    }

    pub fn edit(&mut self, params: DidChangeTextDocumentParams) {
        let name = uri::to_name(&params.text_document.text_document_identifier.uri);
        let Some(file) = self.open.get_mut(&name) else { return };
        file.version = params.text_document.version;
        for change in params.content_changes {
            match change {
                Change::TextDocumentContentChangePartial(part) => {
                    file.text.replace_range(convert::bytes(&Lines::new(&file.text), part.range), &part.text)
                }
                Change::TextDocumentContentChangeWholeDocument(whole) => file.text = without_mark(whole.text),
            }
        }
        self.changed.insert(name);
    }

    pub fn save(&mut self, params: &DidSaveTextDocumentParams) {
        self.changed_on_disk([&params.text_document.uri]);
    }

    pub fn close(&mut self, params: &DidCloseTextDocumentParams) {
        self.open.remove(&uri::to_name(&params.text_document.uri));
        self.changed_on_disk([&params.text_document.uri]);
    }

    pub fn touch(&mut self, params: &DidChangeWatchedFilesParams) {
        self.changed_on_disk(params.changes.iter().map(|change| &change.uri));
    }

    fn changed_on_disk<'u>(&mut self, uris: impl IntoIterator<Item = &'u Uri>) {
        let names: Vec<_> = uris.into_iter().map(uri::to_name).collect();
        if names.iter().any(|name| is_document(Path::new(name))) {
            let found: Vec<_> = self
                .open
                .iter()
                .filter(|(_, file)| file.is_shader)
                .map(|(name, _)| self.documents_naming(name))
                .collect();
            self.open
                .values_mut()
                .filter(|file| file.is_shader)
                .zip(found)
                .for_each(|(file, documents)| file.documents = documents);
        }
        self.changed.extend(names);
    }

    /// The documents in the folders around the shader `name` that name it. A vertex shader such as `art.vs` may also
    /// belong to the ISF shader `art.fs`.
    fn documents_naming(&self, name: &str) -> Vec<String> {
        let folders = Path::new(name).ancestors().skip(1).take(SEARCHED_FOLDERS);
        let folders = folders.filter(|folder| folder.is_absolute());
        let entries = folders.filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        let own = Path::new(name);
        let is_sibling = |path: &Path| {
            own.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("vs"))
                && path.with_extension("") == own.with_extension("")
                && editor::is_shader(&path.to_string_lossy())
        };
        let paths = entries.map(|entry| entry.path()).filter(|path| is_document(path) || is_sibling(path));
        let names_it = |document: &String| {
            self.project(document, |project| project.texts().any(|(file, _)| file == name)) == Some(true)
        };
        let found: BTreeSet<_> = paths.map(|path| uri::normal(&path)).filter(names_it).collect();
        found.into_iter().collect()
    }

    /// `name` as the editor spells it, if that file is open. Windows and macOS find a file in any letter case.
    fn as_opened(&self, name: String) -> String {
        if self.open.contains_key(&name) {
            return name;
        }
        let folded = name.to_lowercase();
        let is_same = |open: &&String| {
            open.to_lowercase() == folded && same_file::is_same_file(open, &name).unwrap_or(false)
        };
        self.open.keys().find(is_same).cloned().unwrap_or(name)
    }

    pub fn uri(&self, name: &str) -> Uri {
        self.spellings.uri(name)
    }

    pub fn text(&self, name: &str) -> Option<Cow<'_, str>> {
        if let Some(file) = self.open.get(name) {
            return Some(file.text.as_str().into());
        }
        // Only a regular file of a fair size is read. A link is followed, as the command follows its input's.
        let path = Path::new(name).canonicalize().ok()?;
        let bytes = Folder::new(path.parent()?).read(path.file_name()?.to_str()?).ok()?;
        Some(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned().into())
    }

    /// The files that the document or bare shader `name` can read.
    pub fn files(&self, name: &str) -> Overlay<'_> {
        let base = Path::new(name).parent().filter(|folder| folder.is_absolute());
        let disk = base
            .map(|base| (base.to_owned(), Folder::new(base).with_root(self.root.as_deref().unwrap_or(base))));
        Overlay { workspace: self, disk, asked: Mutex::default() }
    }

    /// What `work` makes of the document or bare shader `name`, if that can be read.
    pub fn project<T>(&self, name: &str, work: impl FnOnce(&Project<'_>) -> T) -> Option<T> {
        Some(work(&Project::new(name, &self.text(name)?, &self.files(name))))
    }
}

pub fn is_document(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("sjon"))
}

/// An editor that sends a byte-order mark counts it as a column, as it does a space.
fn without_mark(text: String) -> String {
    text.strip_prefix('\u{feff}').map(|rest| format!(" {rest}")).unwrap_or(text)
}

/// The files around one document, with unsaved text in place of the disk's.
pub struct Overlay<'w> {
    workspace: &'w Workspace,
    /// A document that has never been saved has no folder.
    disk: Option<(PathBuf, Folder)>,
    asked: Mutex<BTreeSet<String>>,
}

impl Overlay<'_> {
    /// The name of each file that was asked for, whether or not it could be read.
    pub fn into_asked(self) -> BTreeSet<String> {
        self.asked.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Files for Overlay<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let (_, folder) = self.disk.as_ref().ok_or_else(|| io::Error::other("save the document first"))?;
        let name = self.label(path);
        let unsaved = self.workspace.open.get(&name);
        self.asked.lock().unwrap_or_else(PoisonError::into_inner).insert(name);
        match (folder.read(path), unsaved) {
            // A file that the document may not read is refused even if it is open.
            (Err(error), _) if error.kind() != io::ErrorKind::NotFound => Err(error),
            (_, Some(file)) => Ok(file.text.clone().into()),
            (saved, None) => saved,
        }
    }

    fn label(&self, path: &str) -> String {
        let Some((base, _)) = &self.disk else { return path.into() };
        self.workspace.as_opened(uri::normal(&base.join(path)))
    }
}
