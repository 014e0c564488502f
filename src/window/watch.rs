//! Tells which changes on disk concern a set of files.
//!
//! Folders are watched rather than files, since a save often replaces the file, and it may not exist yet.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{
    Config, Event, EventHandler, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher,
};

use crate::limits::LINKS;

/// What an event says of a save.
#[derive(Clone, Copy)]
pub enum Change {
    /// More may be written.
    UnderWay,
    /// The file was closed after writing, or was moved into place.
    Finished,
}

pub struct Watch {
    watcher: RecommendedWatcher,
    /// The directory entries to watch: each file, and each symbolic link on the way to it. No folder in these paths is
    /// a link.
    entries: BTreeSet<PathBuf>,
    /// The paths by which events may name those entries, [`folded`].
    spellings: BTreeSet<PathBuf>,
}

impl Watch {
    pub fn new(handler: impl EventHandler) -> notify::Result<Self> {
        // Opening and reading are left out, or each reload would cause the next.
        let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        Ok(Self {
            watcher: RecommendedWatcher::new(handler, config)?,
            entries: BTreeSet::new(),
            spellings: BTreeSet::new(),
        })
    }

    /// Watches these files from now on. If one folder cannot be watched, the others still are.
    pub fn follow(&mut self, files: &[PathBuf]) -> notify::Result<()> {
        let before = std::mem::replace(&mut self.entries, files.iter().flat_map(|f| entries(f)).collect());
        self.spellings = self.entries.iter().flat_map(|entry| spellings(entry)).collect();
        let (before, now) = (folders(&before), folders(&self.entries));
        // A folder that was removed took its watch with it: it cannot be unwatched, and a new folder of
        // that name must be watched anew.
        before.difference(&now).for_each(|folder| drop(self.watcher.unwatch(folder)));
        now.iter()
            .map(|folder| self.watcher.watch(folder, RecursiveMode::NonRecursive))
            .fold(Ok(()), Result::and)
    }

    /// `None` if the event does not concern the files.
    pub fn change(&self, event: &Event) -> Option<Change> {
        if !self.concerns(event) {
            return None;
        }
        match event.kind {
            // This repeats the two events before it.
            EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => None,
            EventKind::Modify(ModifyKind::Name(RenameMode::To))
            | EventKind::Access(AccessKind::Close(AccessMode::Write)) => Some(Change::Finished),
            _ => Some(Change::UnderWay),
        }
    }

    fn concerns(&self, event: &Event) -> bool {
        // Paths sort by component, so whatever lies under one comes straight after it.
        let leads_to_entry = |path: &PathBuf| {
            let path = &folded(path);
            self.spellings.range::<PathBuf, _>(path..).next().is_some_and(|entry| entry.starts_with(path))
        };
        event.need_rescan() || event.paths.iter().any(leads_to_entry)
    }
}

/// `entry` as the document spells it, and with its name as the disk does.
///
/// An event has the disk's spelling. Windows and macOS find a file by others too: in another case, with its accents
/// composed in another way, or by a short name such as `SHADER~1.WGS`.
fn spellings(entry: &Path) -> Vec<PathBuf> {
    let mut spellings = vec![folded(entry)];
    if !entry.is_symlink()
        && let Ok(stored) = entry.canonicalize()
        && let Some(name) = stored.file_name()
    {
        spellings.extend([folded(&entry.with_file_name(name)), folded(&stored)]);
    }
    spellings
}

/// `path` in lower case, since a file that is not there yet may be created in any case. Where case does matter,
/// this costs at most a needless reload.
fn folded(path: &Path) -> PathBuf {
    path.to_string_lossy().to_lowercase().into()
}

fn folders(entries: &BTreeSet<PathBuf>) -> BTreeSet<&Path> {
    entries.iter().filter_map(|entry| entry.parent()).collect()
}

/// Each link on the way to `file`, and then the file itself or the first thing that is missing.
fn entries(file: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let mut next = std::path::absolute(file).ok();
    while let Some(path) = next.take()
        && found.len() <= LINKS
    {
        let (mut here, mut rest) = (PathBuf::new(), path.components());
        while let Some(component) = rest.next() {
            match component {
                Component::ParentDir => drop(here.pop()),
                _ => here.push(component),
            }
            if let Ok(target) = here.read_link() {
                next = Some(here.with_file_name(target).join(rest));
                break;
            }
            if matches!(component, Component::Normal(_)) && !here.is_dir() {
                break;
            }
        }
        found.push(here);
    }
    found
}

#[cfg(all(test, unix, feature = "capture"))]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    #[test]
    fn an_event_may_spell_a_file_in_another_case() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let mut watch = Watch::new(|_| ()).unwrap();
        watch.follow(&[root.join("Été.wgsl"), root.join("lib/a.wgsl")]).unwrap();
        let concerns = |name| watch.change(&Event::new(EventKind::Any).add_path(root.join(name))).is_some();
        assert_eq!(["été.WGSL", "Lib", "hiver.wgsl"].map(concerns), [true, true, false]);
    }

    #[test]
    fn links_and_missing_folders_are_entries() {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path().canonicalize().unwrap();
        std::fs::create_dir(root.join("real")).unwrap();
        symlink("real", root.join("alias")).unwrap();
        symlink("../absent/deep/a.wgsl", root.join("real/a.wgsl")).unwrap();
        let wanted = ["alias", "real/a.wgsl", "absent"].map(|name| root.join(name));
        assert_eq!(entries(&root.join("alias/a.wgsl")), wanted);

        symlink("loop", root.join("loop")).unwrap();
        assert!(entries(&root.join("loop")).iter().all(|entry| *entry == root.join("loop")));
    }
}
