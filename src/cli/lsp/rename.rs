//! Renames a name in every document and bare shader that shares the files which spell it, open or not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use gen_lsp_types::{Position, WorkspaceEdit};
use lsp_server::ErrorCode;

use super::convert;
use super::places::Places;
use super::refusal::Refusal;
use super::uri;
use super::workspace::{Workspace, is_document};
use crate::editor::{self, CannotRename, Lines, Project};

/// How many files and folders are looked at, to find the documents that use a file.
const MOST_ENTRIES: usize = 200_000;
/// The folders that hold other people's files or a build's, besides hidden ones.
const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "target"];

/// `roots` are the documents or the bare shader that `file` is checked as a part of.
pub fn rename(
    workspace: &Workspace,
    roots: Vec<String>,
    file: &str,
    position: Position,
    name: &str,
) -> Result<WorkspaceEdit, Refusal> {
    let offset = convert::offset(&Lines::new(&workspace.text(file).ok_or(CannotRename::NotAName)?), position);
    let mut roots = BTreeSet::from_iter(roots);
    // Each added root may use the name in more files, which other roots may read. Repeat until none is added.
    loop {
        let overlays: Vec<_> = roots.iter().map(|root| (root, workspace.files(root))).collect();
        let projects: Vec<_> = overlays
            .iter()
            .filter_map(|(root, files)| Some(Project::new(root, &workspace.text(root)?, files)))
            .collect();
        let edits = Project::rename_in_all(&projects, file, offset, name)?;
        let edited = edits.iter().map(|(at, _)| at.file.as_str());
        let users = users(workspace, &edited.filter(|file| !is_document(Path::new(file))).collect())?;
        if users.is_subset(&roots) {
            let places = Places::new(workspace, projects.iter().flat_map(Project::texts));
            let located = edits
                .into_iter()
                .filter_map(|(at, text)| Some((places.location(&at.file, &at.bytes)?, text)));
            return Ok(convert::edit(located));
        }
        roots.extend(users);
    }
}

/// The documents and the bare shaders that read any of `shaders`.
fn users(workspace: &Workspace, shaders: &BTreeSet<&str>) -> Result<BTreeSet<String>, Refusal> {
    if shaders.is_empty() {
        return Ok(BTreeSet::new());
    }
    let mut reads = BTreeMap::new();
    for root in candidates(workspace, shaders)? {
        let others =
            |project: &Project<'_>| project.texts().skip(1).map(|(file, _)| file.to_owned()).collect();
        let files: Vec<String> = workspace.project(&root, others).unwrap_or_default();
        if files.iter().any(|file| shaders.contains(file.as_str())) {
            reads.insert(root, files);
        }
    }
    // A shader that something else reads does not stand alone.
    let parts: BTreeSet<_> = reads.values().flatten().collect();
    Ok(reads.keys().filter(|root| !parts.contains(root)).cloned().collect())
}

/// The documents and shaders that could read one of `shaders`: those in any folder above it or anywhere in the
/// root, since nothing reads outside its own folder or the root, and those that are open.
fn candidates(workspace: &Workspace, shaders: &BTreeSet<&str>) -> Result<BTreeSet<String>, Refusal> {
    let above = shaders.iter().flat_map(|shader| Path::new(shader).ancestors().skip(1));
    let above: BTreeSet<_> = above.filter(|folder| folder.is_absolute()).collect();
    // Each folder, with whether those inside it are searched too.
    let mut pending: Vec<(PathBuf, bool)> = above.into_iter().map(|folder| (folder.into(), false)).collect();
    pending.extend(workspace.root.clone().map(|root| (root, true)));

    let (mut found, mut seen): (BTreeSet<_>, _) = (workspace.open.keys().cloned().collect(), 0);
    while let Some((folder, is_deep)) = pending.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            seen += 1;
            if seen > MOST_ENTRIES {
                let message = "there are too many files here to find every use; give a smaller `--root`";
                return Err(Refusal::new(ErrorCode::RequestFailed, message));
            }
            let path = entry.path();
            let name = entry.file_name().to_string_lossy().into_owned();
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                if is_deep && !name.starts_with('.') && !SKIPPED_FOLDERS.contains(&name.as_str()) {
                    pending.push((path, true));
                }
            } else if is_document(&path) || editor::is_shader(&name) {
                found.insert(uri::normal(&path));
            }
        }
    }
    Ok(found)
}
