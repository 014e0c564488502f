//! Writes outputs whole or not at all, and never over something that should be kept.

use std::fs::{self, File};
use std::io::{self, BufReader, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use tempfile::{NamedTempFile, TempPath};

use super::backup::{self, Kept};
use super::exit::Failure;
use super::input::is_standard;
use super::interrupt::{self, Undo};
use super::replace::{Contents, Obstacle, Policy, Product, Purpose, Replacement, has_bytes};
use super::{stamp, terminal};

/// A destination that the command is allowed to write.
#[derive(Clone)]
pub struct Output {
    /// `None` for standard output.
    path: Option<PathBuf>,
    policy: Policy,
}

impl Output {
    /// A path that the user gave. A link there is followed, as a shell would.
    pub fn named(path: &Path, purpose: Purpose<'_>) -> anyhow::Result<Self> {
        // Unlike the standard library, dunce spares Windows the `\\?\` that ffmpeg and people trip over.
        let is_link = path.is_symlink() && path.is_file();
        Self::check(&if is_link { dunce::canonicalize(path)? } else { path.into() }, purpose, true)
    }

    /// A path that the user did not give. A link there is replaced, never followed.
    pub fn implied(path: &Path, purpose: Purpose<'_>) -> anyhow::Result<Self> {
        Self::check(path, purpose, false)
    }

    fn check(path: &Path, purpose: Purpose<'_>, is_named: bool) -> anyhow::Result<Self> {
        let policy = Policy::new(purpose, is_named);
        if is_standard(path) {
            return Ok(Self { path: None, policy });
        }
        let name = path.display();
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        if path.is_dir() {
            bail!("cannot write {name}: it is a folder");
        }
        if path.to_string_lossy().ends_with(std::path::is_separator) {
            bail!("cannot write {name}: it names a folder; add the name of a file");
        }
        if let Some(folder) = folder.filter(|folder| !folder.is_dir()) {
            bail!("cannot write {name}: there is no folder {}", folder.display());
        }
        if path.is_file() && purpose.reads(path) {
            bail!("will not write {name}: it is one of this command's inputs; choose another path with `-o`");
        }
        let is_same = || match purpose.product {
            Product::Editable(bytes) => has_bytes(path, bytes, bytes.len() as u64).unwrap_or(false),
            Product::Render | Product::Piece | Product::Page => false,
        };
        policy.decide(path, is_same).map_err(|obstacle| in_the_way(path, &obstacle))?;
        Ok(Self { path: Some(path.into()), policy })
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

    /// Writes `bytes` to a temporary file, so that several files can be committed once all are safe.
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
            Some(path) => Temporary::beside(path).map(Sink::File),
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

fn in_the_way(path: &Path, obstacle: &Obstacle) -> anyhow::Error {
    let name = path.display();
    anyhow!(
        "{name} is in the way, and {obstacle}; give the output another name, or replace it with `--force`"
    )
}

pub struct Pending {
    sink: Sink,
    output: Output,
}

enum Sink {
    Stream(Box<dyn Write + Send>),
    File(Temporary),
}

impl Pending {
    pub fn commit(self) -> anyhow::Result<()> {
        self.close()?.commit()
    }

    fn close(mut self) -> anyhow::Result<Staged> {
        let closed = self.flush().and_then(|()| match (self.sink, self.output.path()) {
            (Sink::File(temporary), Some(path)) => {
                temporary.close(path, self.output.policy.contents).map(Some)
            }
            _ => Ok(None),
        });
        Ok(Staged { temporary: closed.with_context(|| self.output.failure())?, output: self.output })
    }

    /// Where another program should write this file. `None` for standard output.
    pub fn path(&self) -> Option<&Path> {
        match &self.sink {
            Sink::Stream(_) => self.output.path(),
            Sink::File(temporary) => Some(temporary.file.path()),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match &mut self.sink {
            Sink::Stream(stream) => stream,
            Sink::File(temporary) => temporary.file.as_file_mut(),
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
    /// `None` for a stream, which has been written to directly.
    temporary: Option<(TempPath, Undo)>,
    output: Output,
}

impl Staged {
    pub fn commit(self) -> anyhow::Result<()> {
        let Some(((temporary, _undo), path)) = self.temporary.zip(self.output.path()) else { return Ok(()) };
        let is_same = || {
            let compared = File::open(&temporary)
                .and_then(|new| has_bytes(path, BufReader::new(&new), new.metadata()?.len()));
            compared.unwrap_or(false)
        };
        // The decision is made again, since another file may have been saved here during a long render.
        let decision = self.output.policy.decide(path, is_same);
        if decision.map_err(|obstacle| in_the_way(path, &obstacle))? == Replacement::BackUpFirst {
            back_up(path)?;
        }
        temporary.persist(path).map_err(io::Error::from).with_context(|| self.output.failure())
    }
}

fn back_up(path: &Path) -> anyhow::Result<()> {
    let name = path.display();
    match backup::keep(path) {
        Ok(Kept::InStateFolder) => {}
        Ok(Kept::InTemporaryFolder(copy)) => terminal::warning(&format!(
            "pngine's state folder cannot be written, so the old {name} is kept as {}",
            copy.display()
        )),
        Err(error) => {
            let message = format!("{name} is in the way, and no copy of it can be kept: {error}");
            let hint =
                "set XDG_STATE_HOME to a folder that can be written, or replace the file with `--force`";
            return Err(Failure::WithHint { message, hint }.into());
        }
    }
    Ok(())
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
    fn close(mut self, path: &Path, contents: Contents) -> io::Result<(TempPath, Undo)> {
        if contents == Contents::Render {
            stamp::add(self.file.as_file_mut())?;
        }
        if let Ok(old) = path.metadata() {
            self.file.as_file().set_permissions(old.permissions())?;
            // The new bytes must be on the disk before the old ones go.
            self.file.as_file().sync_all()?;
        }
        Ok((self.file.into_temp_path(), self.undo))
    }
}
