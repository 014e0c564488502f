//! Reads an INPUT: a document, a packed PNG or an exported page, told apart by its bytes.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail};

use super::flags::{Reading, Storing};
use super::{exit, terminal, tips};
use crate::compile::{Compiled, Converted, Language, Source, scrubbed};
use crate::container::is_png;
use crate::files::read_at_most;
use crate::formats::Format;
use crate::import::Importer;
use crate::program::Setting;
use crate::{Comments, Compiler, Folder, Png, Program, Report, Size, Target, limits, page};

/// Whether `path` is `-`, which stands for standard input or standard output.
pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

pub struct Input {
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    /// What messages call it.
    pub name: String,
    /// For an exported page, the PNG inside it.
    pub bytes: Vec<u8>,
    folder: Folder,
    /// Whether the command has an `--input` for it.
    is_given_pictures: bool,
}

/// A program that is ready to run.
pub struct Loaded {
    pub program: Program,
    /// Has the size that was asked for, or else the default for this input.
    pub target: Target,
    /// Only a document has any.
    pub warnings: Option<Report>,
    /// Only a document has one.
    source: Option<Source>,
    /// Warnings about `--set`.
    pub notes: Vec<String>,
}

impl Loaded {
    /// A program that holds its own source, if it has any.
    pub fn packed(program: Program, target: Target) -> Self {
        Self { program, target, warnings: None, source: None, notes: Vec::new() }
    }

    pub fn print_warnings(&self) {
        self.warnings.iter().for_each(terminal::report);
        self.notes.iter().for_each(|note| terminal::warning(note));
    }

    /// Applies `--set`.
    pub fn set(&mut self, settings: &[(String, Vec<f64>)]) -> anyhow::Result<()> {
        if settings.is_empty() {
            return Ok(());
        }
        self.program =
            self.program.with_uniforms(settings.iter().map(|(name, value)| (&**name, &**value)))?;
        let overwrites = self.program.forms().overwrites();
        for (name, value) in settings {
            let waste = Setting::plain(name, value).waste(self.program.forms(), &overwrites);
            self.notes.extend(waste.map(|(problem, hint)| format!("`--set`: {problem}; {hint}")));
        }
        Ok(())
    }

    /// Puts the sound file at `path` in place of the program's first `audio`.
    pub fn replace_audio(&mut self, path: &Path) -> anyhow::Result<()> {
        let read =
            File::open(path).and_then(|file| read_at_most(&file, file.metadata()?.len(), limits::FILE_BYTES));
        let file = read.with_context(|| format!("cannot read {}", path.display()))?;
        self.program = self.program.with_audio(&file).with_context(|| path.display().to_string())?;
        Ok(())
    }

    /// The program without its source, and without the metadata and unused files that earlier releases packed.
    pub fn scrubbed(&self) -> Program {
        let program = self.program.clone().without_source();
        if self.source.is_some() { program } else { scrubbed(program) }
    }

    /// The program with its source, as it is stored unless it is minified.
    pub fn with_source(&self, storing: &Storing) -> Program {
        let program = self.program.clone();
        let program = if self.source.is_some() { program } else { scrubbed(program) };
        let comments = if storing.comments { Comments::Keep } else { Comments::Omit };
        let with_source = match &self.source {
            Some(source) => program.try_with_source(source, comments),
            None if program == self.program => return program,
            None => program.with_source_of(&self.program),
        };
        with_source.unwrap_or_else(|error| {
            terminal::warning(&format!("{error}, so `unpack` will give only the expanded forms"));
            program
        })
    }

    /// The program as it is to be stored.
    pub fn finish(self, storing: &Storing) -> Program {
        if !storing.minify {
            return self.with_source(storing);
        }
        let minified = self.scrubbed().minify(&self.target);
        minified.warnings.iter().for_each(|warning| terminal::warning(warning));
        minified.program
    }
}

impl Input {
    pub fn read(path: &Path, root: Option<&Path>) -> anyhow::Result<Self> {
        let path = if is_standard(path) { None } else { Some(path) };
        let name = path.map_or_else(|| "<stdin>".into(), |path| path.display().to_string());
        if let Some(tip) = path.and_then(tips::unreadable) {
            return Err(tip.into());
        }
        let read = || match path {
            Some(path) => {
                let file = File::open(path)?;
                let length = file.metadata()?.len();
                read_within_limit(file, length)
            }
            None => read_within_limit(std::io::stdin().lock(), 0),
        };
        let mut bytes = read().with_context(|| format!("cannot read {name}"))?;
        if Format::of(&bytes) == Some(Format::PAGE) {
            bytes = page::extract(&bytes).with_context(|| name.clone())?;
        }
        let mut folder = Folder::new(path.and_then(Path::parent).unwrap_or(Path::new("")))
            .with_advice("; `--root` sets that folder");
        if let Some(root) = root {
            std::fs::read_dir(root).with_context(|| format!("cannot use {} as `--root`", root.display()))?;
            folder = folder.with_root(root);
        }
        Ok(Self { path: path.map(Into::into), name, bytes, folder, is_given_pictures: false })
    }

    /// Bare GLSL that is given pictures has an input for each channel, as its import would.
    pub fn given_pictures(self, is_given_pictures: bool) -> Self {
        Self { is_given_pictures, ..self }
    }

    /// Whether it is a picture of any kind, rather than a document.
    pub fn is_picture(&self) -> bool {
        let is_picture = is_png(&self.bytes) || Format::of(&self.bytes).is_some_and(Format::is_picture);
        is_picture && !self.is_converted()
    }

    /// Whether it is a PNG, which this pngine or the original may have packed.
    pub fn has_poster(&self) -> bool {
        is_png(&self.bytes)
    }

    /// Whether it is a file of another tool, which the compiler converts to a document.
    pub fn is_converted(&self) -> bool {
        Importer::direct(&self.name, &self.bytes).is_some()
    }

    /// Refuses what is plainly no document, so that the compiler does not have to say so line by line.
    fn require_document(&self) -> anyhow::Result<()> {
        let extension = self.path.as_deref().and_then(Path::extension);
        let is_named_png = extension.is_some_and(|extension| extension.eq_ignore_ascii_case("png"));
        match Format::of(&self.bytes) {
            Some(format @ (Format::MP4 | Format::WEBM)) => {
                let message = format!("{}: this is {format}, not a document or a packed PNG", self.name);
                let hint =
                    "the piece comes first, as in `pngine render effect.png --input clip.mp4 -o out.mp4`";
                Err(exit::Failure::WithHint { message, hint }.into())
            }
            // A model goes on to the compiler, and gets a tip about `import` when that fails.
            Some(format) if !format.is_text() && format != Format::GLB => {
                bail!("{}: this is {format}, not a document or a packed PNG", self.name)
            }
            // A failed download leaves nothing, or a few words from the server.
            None if is_named_png && !self.bytes.contains(&b'(') => {
                bail!(
                    "{}: this is {}, not a PNG",
                    self.name,
                    if self.bytes.is_empty() { "empty" } else { "text" }
                )
            }
            _ => Ok(()),
        }
    }

    /// The input itself, and each file that loading it has asked for.
    pub fn files(&self) -> Vec<PathBuf> {
        self.path.iter().cloned().chain(self.folder.paths()).collect()
    }

    /// Its path with another extension; standard input goes to standard output.
    pub fn beside(&self, extension: &str) -> PathBuf {
        let Some(path) = &self.path else { return "-".into() };
        let is_txt = path.extension().is_some_and(|last| last.eq_ignore_ascii_case("txt"));
        // `art.glsl.txt` has the outputs of `art.glsl`.
        if is_txt && Language::of_file(&self.name).is_some() {
            path.with_extension("").with_extension(extension)
        } else {
            path.with_extension(extension)
        }
    }

    /// Compiles or extracts the program, and applies `--set`. A document's errors are a [`Report`].
    pub fn load(&self, reading: &Reading, size: Option<Size>, needs_frame: bool) -> anyhow::Result<Loaded> {
        let mut loaded = self.load_unset(&mut Compiler::new(), reading, size, needs_frame)?;
        loaded.set(&reading.settings)?;
        Ok(loaded)
    }

    /// As [`Self::load`], but `--set` is left for [`Loaded::set`], since it may name a piece that is yet to be linked.
    /// The compiler may have seen an earlier version.
    pub fn load_unset(
        &self,
        compiler: &mut Compiler,
        reading: &Reading,
        size: Option<Size>,
        needs_frame: bool,
    ) -> anyhow::Result<Loaded> {
        let mut target = Target {
            size: size.unwrap_or(Size::DEFAULT),
            memory_budget: reading.memory_budget(),
            needs_frame,
        };
        let (program, warnings, source) = if self.is_picture() {
            (self.extract(size.is_none(), &mut target).with_context(|| self.name.clone())?, None, None)
        } else {
            // Recognising another tool's shader means reading all of it, so that is left to the compiler if it can be.
            if let Err(refusal) = self.require_document()
                && !self.is_converted()
            {
                return Err(refusal);
            }
            compiler.expect_settings(reading.settings.iter().map(|(name, _)| name));
            if let (None, Ok(png)) = (size, Png::parse(&self.bytes)) {
                target.size = canvas_for(&png, limits::CANVAS_SIDE);
            }
            let compiled = self.compile(compiler, &target).map_err(|report| {
                let report = report.with_memory_hint(exit::MORE_MEMORY);
                let tip = self.path.as_deref().and_then(|path| tips::not_a_document(path, &self.bytes));
                match tip {
                    Some(tip) => anyhow::Error::from(tip),
                    None => report.into(),
                }
            })?;
            let settings = reading.settings.iter();
            let warnings =
                settings.fold(compiled.warnings, |report, (name, _)| report.with_uniform_set(name));
            (compiled.program, Some(warnings), Some(compiled.source))
        };
        Ok(Loaded { program, target, warnings, source, notes: Vec::new() })
    }

    fn compile(&self, compiler: &mut Compiler, target: &Target) -> Result<Compiled, Report> {
        let is_glsl = matches!(Language::of_file(&self.name), Some(Language::Glsl));
        if !self.is_given_pictures || !is_glsl || self.is_converted() {
            return compiler.compile(&self.name, &self.bytes, &self.folder, target);
        }
        let file = Converted::by(&Importer::GLSL, &self.name, &self.bytes, &self.folder)?;
        let compiled = compiler.compile(&file.document_name(), file.document.as_bytes(), &file, target);
        let compiled = compiled.map_err(|report| file.explain(report))?;
        Ok(Compiled { warnings: file.explain(compiled.warnings), ..compiled })
    }

    /// As [`Self::load`] for a program that will be drawn, with its warnings printed.
    pub fn load_to_draw(&self, reading: &Reading, size: Option<Size>) -> anyhow::Result<Loaded> {
        let loaded = self.load(reading, size, true)?;
        loaded.print_warnings();
        Ok(loaded)
    }

    fn extract(&self, takes_own_size: bool, target: &mut Target) -> anyhow::Result<Program> {
        let png = Png::parse(&self.bytes)?;
        let program = png.program()?;
        if takes_own_size {
            target.size = canvas_for(&png, program.forms().canvas_side());
        }
        target.admit(&program)?;
        Ok(program)
    }
}

/// The size of a PNG's poster, unless that is one pixel. A poster with a side past `longest` keeps only its shape.
fn canvas_for(png: &Png<'_>, longest: u32) -> Size {
    if png.size() == Size::new(1, 1) {
        return Size::DEFAULT;
    }
    let Size { width, height } = png.size();
    let shrink = width.max(height).div_ceil(longest).max(1);
    Size::new((width / shrink).max(1), (height / shrink).max(1))
}

/// A PNG, and the page around one, may be larger than a document, since the poster may be a long animation.
fn read_within_limit(mut source: impl Read, length: u64) -> std::io::Result<Vec<u8>> {
    let mut start = Vec::new();
    source.by_ref().take(64).read_to_end(&mut start)?;
    let has_poster = is_png(&start) || Format::of(&start) == Some(Format::PAGE);
    let limit = if has_poster { limits::PNG_BYTES } else { limits::FILE_BYTES };
    read_at_most(start.chain(source), length, limit)
}
