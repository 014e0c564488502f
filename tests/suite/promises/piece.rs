//! A generated piece: its document, its files, and the flags that it is packed with.
//!
//! The author's secret is in every place where a real author has something private: in each path, in comments, in the
//! metadata of images, sounds and models, and in files that nothing uses.

use super::graph::{self, Input};
use super::timing::Timing;
use super::{imports, pictures, resources};
use crate::dice::Dice;
use crate::privacy::SECRET;
use crate::support::Sandbox;

pub const WIDTH: u32 = 40;
pub const HEIGHT: u32 = 24;

/// The author's secret, as text.
pub fn secret() -> &'static str {
    str::from_utf8(SECRET).unwrap()
}

/// A top-level form, or a comment.
struct Form {
    written: String,
    /// What `unpack` must give for it, apart from its paths. `None` where the manual promises no text.
    unpacked: Option<String>,
}

struct File {
    path: String,
    bytes: Vec<u8>,
    /// Whether it is text that `unpack` must give back.
    comes_back: bool,
}

pub struct Piece {
    pub dice: Dice,
    pub timing: Timing,
    /// What the next pass may read.
    pub inputs: Vec<Input>,
    /// The path of a sound file, if it has one.
    pub song: Option<String>,
    pub has_model: bool,
    /// The number of the draw that the poster shows.
    pub last_draw: usize,
    forms: Vec<Form>,
    files: Vec<File>,
    flags: Vec<String>,
    fps: f64,
    line_end: &'static str,
}

impl Piece {
    pub fn generate(seed: u64) -> Self {
        let mut dice = Dice(seed);
        let mut piece = Self {
            last_draw: dice.between(1, 5),
            line_end: dice.pick(&["\n", "\n", "\r\n"]),
            dice,
            timing: Timing::new(seed),
            inputs: Vec::new(),
            song: None,
            has_model: false,
            forms: Vec::new(),
            files: Vec::new(),
            flags: Vec::new(),
            fps: 60.0,
        };
        piece.add_comment();
        piece.add_rate();
        resources::add(&mut piece);
        pictures::add(&mut piece);
        imports::add(&mut piece, seed);
        graph::add(&mut piece);
        piece
    }

    fn add_comment(&mut self) {
        if self.dice.one_in(3) {
            self.flag("--comments");
            self.form("; Für alle, “with thanks”.\n#| A block (with a \"form\"). |#");
        } else {
            self.changing_form(format!("; {}", secret()), None);
        }
    }

    /// A rate in a timeline, on the command line, in both or in neither.
    fn add_rate(&mut self) {
        let rates = [2.0, 12.5, 25.0, 144.0];
        let written = self.dice.one_in(2).then(|| self.dice.pick(&rates));
        let given = self.dice.one_in(3).then(|| self.dice.pick(&rates));
        self.fps = given.or(written).unwrap_or(self.fps);
        let rest = self.timing.timeline(self.fps, written.is_some());
        if let Some(written) = written {
            self.changing_form(
                format!("(timeline :fps {written}{rest})"),
                Some(format!("(timeline :fps {}{rest})", self.fps)),
            );
        }
        if let Some(given) = given {
            self.flag(format!("--fps {given}"));
        }
    }

    /// Adds a form that must come back as it is written.
    pub fn form(&mut self, text: impl Into<String>) {
        let text = text.into();
        self.changing_form(text.clone(), Some(text));
    }

    pub fn changing_form(&mut self, written: String, unpacked: Option<String>) {
        self.forms.push(Form { written, unpacked });
    }

    /// Adds a flag for `pack`.
    pub fn flag(&mut self, flag: impl Into<String>) {
        self.flags.push(flag.into());
    }

    /// Adds a file that need not come back as it is, and returns its path.
    pub fn file(&mut self, name: &str, bytes: impl Into<Vec<u8>>) -> String {
        let path = path_of(name);
        self.files.push(File { path: path.clone(), bytes: bytes.into(), comes_back: false });
        path
    }

    /// Adds a text file that must come back, and returns its path.
    pub fn text_file(&mut self, name: &str, text: &str) -> String {
        let (path, bytes) = (path_of(name), text.replace('\n', self.line_end).into());
        self.files.push(File { path: path.clone(), bytes, comes_back: true });
        path
    }

    /// The key that gives a form its code, either in place or in a file. `language` is `wgsl` or `glsl`.
    pub fn code(&mut self, name: &str, language: &str, code: &str) -> String {
        let key = if language == "wgsl" { "code" } else { "glsl" };
        if self.dice.one_in(2) {
            return format!(":{key} \"\"\"\n{code}\"\"\"");
        }
        format!(":{key}-file \"{}\"", self.text_file(&format!("{name}.{language}"), code))
    }

    pub fn document(&self) -> String {
        self.forms.iter().map(|form| format!("{}\n\n", form.written).replace('\n', self.line_end)).collect()
    }

    /// Writes `art.sjon` and its files.
    pub fn save(&self, sandbox: &Sandbox) {
        sandbox.write("art.sjon", self.document());
        for file in &self.files {
            sandbox.write(&file.path, &file.bytes);
        }
    }

    pub fn fps(&self) -> f64 {
        self.fps
    }

    /// The moment of the poster.
    pub fn time(&self) -> f64 {
        self.last_draw as f64 / self.fps
    }

    pub fn pack_flags(&self) -> String {
        format!("-s {WIDTH}x{HEIGHT} -t {} {}", self.time(), self.flags.join(" "))
    }

    /// In order, and [without their paths](without_paths).
    pub fn forms_that_come_back(&self) -> impl Iterator<Item = String> {
        let texts = self.forms.iter().filter_map(|form| form.unpacked.as_ref());
        texts.map(|text| without_paths(&text.replace('\n', self.line_end)))
    }

    /// [Without their paths](without_paths).
    pub fn files_that_come_back(&self) -> impl Iterator<Item = String> {
        let files = self.files.iter().filter(|file| file.comes_back);
        files.map(|file| without_paths(str::from_utf8(&file.bytes).unwrap()))
    }
}

/// Where the file called `name` lies, from the document's folder.
pub fn path_of(name: &str) -> String {
    format!("{0}/{0}-{name}", secret())
}

/// `text` with `PATH` for each quoted path of the author's, and for each that `unpack` made for `again.sjon`.
pub fn without_paths(text: &str) -> String {
    let is_path = |part: &str| part.starts_with(secret()) || part.starts_with("again-");
    text.split('"').map(|part| if is_path(part) { "PATH" } else { part }).collect::<Vec<_>>().join("\"")
}
