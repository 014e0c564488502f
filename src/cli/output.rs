//! Writes outputs whole or not at all, and never over something that should be kept.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use tempfile::{NamedTempFile, TempPath};

use super::exit::Failure;
use super::flags::Writing;
use super::input::is_standard;
use super::interrupt::{self, Undo};

/// A place that has been cleared for writing.
#[derive(Clone)]
pub struct Output {
    /// `None` for standard output.
    path: Option<PathBuf>,
}

/// Whether a file that is in the way, with these bytes, may be replaced.
pub type Replaceable<'a> = &'a dyn Fn(&[u8]) -> bool;

impl Output {
    /// The path that `-o` gives, or else `default`.
    pub fn choose(
        writing: &Writing,
        default: PathBuf,
        inputs: &[PathBuf],
        replaceable: Replaceable<'_>,
    ) -> anyhow::Result<Self> {
        match &writing.output {
            Some(path) => Self::named(path, inputs),
            None => Self::implied(&default, inputs, writing.force, replaceable),
        }
    }

    /// A path that the user gave. Whatever is there will be replaced, unless it is one of `inputs`.
    pub fn named(path: &Path, inputs: &[PathBuf]) -> anyhow::Result<Self> {
        if is_standard(path) {
            return Ok(Self { path: None });
        }
        if path.is_dir() {
            bail!("cannot write {}: it is a folder", path.display());
        }
        if path.is_file()
            && inputs
                .iter()
                .any(|input| input.is_file() && same_file::is_same_file(input, path).unwrap_or(false))
        {
            bail!(
                "will not write {}: it is one of this command's inputs; choose another path with `-o`",
                path.display()
            );
        }
        // The user chose this path, so a link there is followed, as a shell would.
        Ok(Self { path: Some(if path.is_file() { path.canonicalize()? } else { path.into() }) })
    }

    /// A path that the user did not give. A link there is replaced, never followed.
    pub fn implied(
        path: &Path,
        inputs: &[PathBuf],
        force: bool,
        replaceable: Replaceable<'_>,
    ) -> anyhow::Result<Self> {
        if Self::named(path, inputs)?.path.is_none() {
            return Ok(Self { path: None });
        }
        let is_expendable = || path.is_file() && fs::read(path).is_ok_and(|bytes| replaceable(&bytes));
        if path.symlink_metadata().is_ok() && (path.exists() && !path.is_file() || !force && !is_expendable())
        {
            bail!(
                "{} is in the way; give the output another name, or replace it with `--force`",
                path.display()
            );
        }
        Ok(Self { path: Some(path.into()) })
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Refuses a terminal.
    pub fn for_binary(self) -> anyhow::Result<Self> {
        if self.path.is_none() && io::stdout().is_terminal() {
            return Err(Failure::Usage(
                "will not write binary data to a terminal; name a file with `-o`, or use a pipe".into(),
            )
            .into());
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
        aside.persist(path).map_err(io::Error::from).with_context(|| self.output.failure())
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
