//! Writes outputs whole or not at all, and never over something that should be kept.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::{NamedTempFile, TempPath};

use super::exit::Failure;
use super::input::is_standard;
use super::interrupt::{self, Undo};
use super::receipt::Receipt;
use super::replace::{self, Fate, Purpose};
use super::terminal;

/// A place that has been cleared for writing.
#[derive(Clone, Default)]
pub struct Output {
    /// `None` for standard output.
    path: Option<PathBuf>,
    /// Whether the file that is there now must be kept under another name.
    sets_aside: bool,
    /// For its [`Receipt`]: the kind of output, and what it is made from.
    receipt: Option<(&'static str, PathBuf)>,
}

impl Output {
    /// A path that the user gave. A link there is followed, as a shell would.
    pub fn named(path: &Path, purpose: Purpose<'_>) -> anyhow::Result<Self> {
        // Unlike the standard library, dunce spares Windows the `\\?\` that ffmpeg and people trip over.
        let is_link = path.is_symlink() && path.is_file();
        Self::clear(&if is_link { dunce::canonicalize(path)? } else { path.into() }, purpose, true)
    }

    /// A path that the user did not give. A link there is replaced, never followed.
    pub fn implied(path: &Path, purpose: Purpose<'_>) -> anyhow::Result<Self> {
        Self::clear(path, purpose, false)
    }

    fn clear(path: &Path, purpose: Purpose<'_>, is_named: bool) -> anyhow::Result<Self> {
        if is_standard(path) {
            return Ok(Self::default());
        }
        let (name, folder) = (path.display(), path.parent().filter(|folder| *folder != Path::new("")));
        if path.is_dir() {
            bail!("cannot write {name}: it is a folder");
        }
        if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
            bail!("cannot write {name}: there is no folder {}", folder.display());
        }
        if path.is_file() && purpose.reads(path) {
            bail!("will not write {name}: it is one of this command's inputs; choose another path with `-o`");
        }
        let is_link_to_nothing = path.is_symlink() && !path.exists();
        let fate = match (path.is_file(), is_named) {
            (true, _) => purpose.fate(path, is_named),
            (false, false) if path.exists() || is_link_to_nothing && !purpose.force => Fate::Refuse(""),
            (false, _) => Fate::Replace,
        };
        if let Fate::Refuse(reason) = fate {
            bail!("{name} is in the way{reason}; give the output another name, or replace it with `--force`");
        }
        let receipt = purpose.origin.map(|origin| (purpose.product.word(), origin.into()));
        Ok(Self { path: Some(path.into()), sets_aside: fate == Fate::SetAside, receipt })
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Refuses a terminal, and finds out before any long work whether a file can be made here.
    pub fn for_binary(self) -> anyhow::Result<Self> {
        if self.path.is_none() && io::stdout().is_terminal() {
            return Err(Failure::Usage(
                "will not write binary data to a terminal; name a file with `-o`, or use a pipe".into(),
            )
            .into());
        }
        if let Some(path) = self.path().filter(|path| path.is_file() || !path.exists()) {
            Temporary::beside(path).with_context(|| self.failure())?;
        }
        Ok(self)
    }

    pub fn write(&self, bytes: &[u8]) -> anyhow::Result<()> {
        self.stage(bytes)?.commit()
    }

    /// Writes `bytes` aside, so that several files can be committed once all are safe.
    pub fn stage(&self, bytes: &[u8]) -> anyhow::Result<Staged> {
        let mut pending = self.begin()?;
        pending.write_all(bytes).with_context(|| self.failure())?;
        pending.close()
    }

    /// Starts a file that replaces the output when it is committed, and is removed if it is dropped.
    pub fn begin(&self) -> anyhow::Result<Pending> {
        let sink = match &self.path {
            None => Ok(Sink::Stream(Box::new(io::stdout()))),
            // A device or a pipe cannot be replaced.
            Some(path) if path.exists() && !path.is_file() => {
                File::create(path).map(|file| Sink::Stream(Box::new(file)))
            }
            Some(path) => Temporary::beside(path).map(Sink::Aside),
        };
        Ok(Pending { sink: sink.with_context(|| self.failure())?, output: self.clone() })
    }

    /// What a message calls it.
    pub fn name(&self) -> String {
        self.path().map_or("the output".into(), |path| path.display().to_string())
    }

    /// What a message says when the output cannot be written.
    pub fn failure(&self) -> String {
        format!("cannot write {}", self.path().map_or("to standard output".into(), Path::to_string_lossy))
    }
}

pub struct Pending {
    sink: Sink,
    output: Output,
}

enum Sink {
    Stream(Box<dyn Write + Send>),
    Aside(Temporary),
}

impl Pending {
    pub fn commit(self) -> anyhow::Result<()> {
        self.close()?.commit()
    }

    fn close(mut self) -> anyhow::Result<Staged> {
        let closed = self.flush().and_then(|()| match (self.sink, self.output.path()) {
            (Sink::Aside(temporary), Some(path)) => temporary.close(path).map(Some),
            _ => Ok(None),
        });
        Ok(Staged { aside: closed.with_context(|| self.output.failure())?, output: self.output })
    }

    /// Where another program should write this file. `None` for standard output.
    pub fn path(&self) -> Option<&Path> {
        match &self.sink {
            Sink::Stream(_) => self.output.path(),
            Sink::Aside(temporary) => Some(temporary.file.path()),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stream(stream) => stream,
            Sink::Aside(temporary) => temporary.file.as_file_mut(),
        }
    }
}

impl Write for Pending {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}

/// A file that is written and closed, and waits to take the output's place.
pub struct Staged {
    /// A stream has had its bytes already.
    aside: Option<(TempPath, Undo)>,
    output: Output,
}

impl Staged {
    pub fn commit(self) -> anyhow::Result<()> {
        let Some(((aside, _undo), path)) = self.aside.zip(self.output.path()) else { return Ok(()) };
        let kept = if self.output.sets_aside { replace::set_aside(path, &aside) } else { Ok(None) };
        let kept = kept.with_context(|| format!("cannot keep the old {}", path.display()))?;
        aside.persist(path).map_err(io::Error::from).with_context(|| self.output.failure())?;
        if let Some(kept) = kept {
            terminal::warning(&format!(
                "the old {} may be the only copy of somebody's work, so it is kept as {}",
                path.display(),
                kept.display()
            ));
        }
        if let Some((product, origin)) = &self.output.receipt {
            // With no receipt, the next command only takes more care.
            _ = Receipt::issue(path, product, origin);
        }
        Ok(())
    }
}

/// A file beside an output, which is removed on Ctrl-C as well as when it is dropped.
struct Temporary {
    file: NamedTempFile,
    undo: Undo,
}

impl Temporary {
    fn beside(path: &Path) -> io::Result<Self> {
        let mut unfinished = interrupt::unfinished();
        let folder = path.parent().unwrap_or(Path::new(""));
        // `File::create_new` gives the usual permissions, where tempfile's own would be private.
        let file =
            tempfile::Builder::new().prefix(".pngine-").make_in(folder, |path| File::create_new(path))?;
        let path = file.path().to_owned();
        Ok(Self { undo: unfinished.add(move || drop(fs::remove_file(&path))), file })
    }

    /// Readies the file to replace `path`.
    fn close(self, path: &Path) -> io::Result<(TempPath, Undo)> {
        if let Ok(old) = path.metadata() {
            self.file.as_file().set_permissions(old.permissions())?;
            // The new bytes must be on the disk before the old ones go.
            self.file.as_file().sync_all()?;
        }
        Ok((self.file.into_temp_path(), self.undo))
    }
}
