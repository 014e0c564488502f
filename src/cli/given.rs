//! `--input`: finds out what each value names, and gives that to one of the program's inputs.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, bail};

use super::exit::Failure;
use super::flags::Reading;
use super::input::{Input, Loaded, is_standard};
use super::pattern::Pattern;
use super::terminal;
use crate::compile::Language;
use crate::container::packer;
use crate::footage::Footage;
use crate::formats::Format;
use crate::{Program, Size};

/// The frames a second of numbered images when nothing gives a rate. A recording has as many by default.
const DEFAULT_FRAME_RATE: f64 = 30.0;

/// What the program's inputs are given.
#[derive(Clone, clap::Args)]
pub struct Giving {
    /// Give an image, a video, f%04d.png or a piece to the input of that name, or to the first; repeatable
    #[arg(long = "input", value_name = "[NAME=]FILE", allow_hyphen_values = true)]
    pub given: Vec<OsString>,
}

/// What one input is given.
#[derive(Clone)]
pub struct Given {
    /// The name of the input.
    pub input: String,
    pub source: Source,
}

#[derive(Clone, PartialEq)]
pub enum Source {
    /// An image or a video.
    File(PathBuf),
    /// Numbered images, in order.
    Frames(Vec<PathBuf>),
    Folder(PathBuf),
    /// A document or a packed PNG.
    Piece(PathBuf),
    Camera,
}

impl Giving {
    /// Matches each value with one of the inputs of `program`.
    pub fn resolve(&self, program: &Program) -> anyhow::Result<Vec<Given>> {
        let mut all = Vec::<Given>::new();
        for value in &self.given {
            let (name, path) = split(value, program);
            let input = program.input(name)?.name.to_string();
            if all.iter().any(|given| given.input == input) {
                let problem =
                    format!("the input `{input}` is given twice; name each, as in `--input NAME=FILE`");
                return Err(Failure::Usage(problem).into());
            }
            all.push(Given { input, source: Source::of(path)? });
        }
        Ok(all)
    }

    /// Without the values that are meant for inputs which `program` lacks.
    pub fn known_to(&self, program: &Program) -> Self {
        let is_known = |value: &&OsString| program.input(split(value, program).0).is_ok();
        Self { given: self.given.iter().filter(is_known).cloned().collect() }
    }
}

/// Splits `NAME=FILE`. A file's own name may hold a `=` too, so the inputs and the files that exist decide.
fn split<'a>(value: &'a OsStr, program: &Program) -> (Option<&'a str>, &'a Path) {
    let whole = Path::new(value);
    let Some((name, path)) = value.to_str().and_then(|value| value.split_once('=')) else {
        return (None, whole);
    };
    let exists =
        |path: &Path| path.exists() || Pattern::parse(path).is_some_and(|it| !it.existing().is_empty());
    let is_named = if program.input(Some(name)).is_ok() {
        exists(path.as_ref()) || !exists(whole)
    } else {
        !exists(whole) && !name.contains(std::path::is_separator)
    };
    if is_named { (Some(name), path.as_ref()) } else { (None, whole) }
}

impl Source {
    pub fn of(path: &Path) -> anyhow::Result<Self> {
        if is_standard(path) || path.as_os_str().is_empty() {
            return Err(Failure::Usage("`--input` needs the name of a file".into()).into());
        }
        Ok(match Pattern::parse(path).filter(|_| !path.exists()) {
            _ if path.as_os_str() == "camera" => Self::Camera,
            Some(pattern) => {
                Self::Frames(frames(&pattern).with_context(|| format!("cannot read {}", path.display()))?)
            }
            None if path.is_dir() => Self::Folder(path.into()),
            None if is_piece(path) => Self::Piece(path.into()),
            None => Self::File(path.into()),
        })
    }

    /// The files that it is read from. Those of a piece or a folder are known only once that has been read.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::File(path) | Self::Piece(path) => std::slice::from_ref(path),
            Self::Frames(paths) => paths,
            Self::Folder(_) | Self::Camera => &[],
        }
    }

    /// When each of those files was saved.
    pub fn versions(&self) -> Vec<Option<SystemTime>> {
        self.files().iter().map(|path| path.metadata().and_then(|file| file.modified()).ok()).collect()
    }

    /// Opens it and prints its warnings. `None` for a piece or a folder. `fps` is the flag's value.
    pub fn open(&self, program: &Program, fps: Option<f64>) -> anyhow::Result<Option<Footage>> {
        let own_rate = Some(program.fps()).filter(|rate| *rate != Program::DEFAULT_FPS);
        let footage = match self {
            Self::File(path) => Footage::open(path)?,
            Self::Frames(paths) => {
                Footage::from_frames(paths.clone(), fps.or(own_rate).unwrap_or(DEFAULT_FRAME_RATE))?
            }
            Self::Camera => Footage::camera()?,
            Self::Folder(_) | Self::Piece(_) => return Ok(None),
        };
        footage.warnings().iter().for_each(|warning| terminal::warning(warning));
        Ok(Some(footage))
    }
}

/// The files of `pattern`, whose numbers may start anywhere but must have no gap.
fn frames(pattern: &Pattern) -> anyhow::Result<Vec<PathBuf>> {
    let numbers = pattern.existing();
    if numbers.is_empty() {
        bail!("no file has such a name");
    }
    if let Some(pair) = numbers.windows(2).find(|pair| pair[0] + 1 != pair[1]) {
        bail!("{} is missing", pattern.path(pair[0] + 1).display());
    }
    Ok(numbers.into_iter().map(|number| pattern.path(number)).collect())
}

/// Whether `path` is a packed PNG, an exported page, a shader or a document.
fn is_piece(path: &Path) -> bool {
    let Some(mut file) = path.is_file().then(|| File::open(path).ok()).flatten() else { return false };
    let mut start = Vec::new();
    if file.by_ref().take(512).read_to_end(&mut start).and_then(|_| file.rewind()).is_err() {
        return false;
    }
    let text = String::from_utf8_lossy(&start);
    let text = text.trim_start_matches('\u{FEFF}').trim_start();
    match Format::of(&start) {
        Some(Format::PNG) => packer(&mut BufReader::new(file)).is_some(),
        Some(format) => format == Format::PAGE,
        None => {
            ["(", ";", "#|"].iter().any(|opening| text.starts_with(opening))
                || Language::of_file(&path.to_string_lossy()).is_some()
        }
    }
}

/// Links the given pieces into the program, and drops the defaults of the inputs that get footage.
///
/// Each file that is asked for is added to `files`. Returns the size of the first input, if that is a packed PNG.
pub fn link(
    given: &[Given],
    loaded: &mut Loaded,
    reading: &Reading,
    files: &mut Vec<PathBuf>,
) -> anyhow::Result<Option<Size>> {
    let mut first_size = None;
    for (index, Given { input, source }) in given.iter().enumerate() {
        files.extend_from_slice(source.files());
        let Source::Piece(path) = source else {
            loaded.program = loaded.program.without_input_default(input)?;
            continue;
        };
        let file = Input::read(path, None)?;
        let piece = file.load_to_draw(&reading.for_another_program(), None);
        files.extend(file.files());
        let piece = piece?;
        loaded.program =
            loaded.program.with_input_piece(input, &piece.program).with_context(|| file.name.clone())?;
        if index == 0 && file.has_poster() {
            first_size = Some(piece.target.size);
        }
    }
    Ok(first_size)
}

/// The size of the first input, if that is given footage.
pub fn first_size(given: &[Given], footage: &[(String, Footage)]) -> Option<Size> {
    let (input, footage) = footage.first()?;
    (given.first()?.input == *input).then(|| footage.size())
}
