//! Makes a document of a shader in the Interactive Shader Format.
//!
//! The JSON header becomes forms, which are the author's to edit from then on. The GLSL is compiled as it is written, in
//! the dialect `isf`, to which the header is only a comment.

mod controls;
mod document;
mod header;
mod json;
mod sizes;
mod sound;
mod uses;

use std::ops::Range;

use self::document::Code;
use self::header::Header;
use self::json::{Json, Mistake};
use self::uses::Uses;
use super::builder::Builder;
use super::glsl_file::GlslFile;
use super::glsl_tokens;
use super::importer::{Importer, Options, Work, Works};
use super::license::{self, Finding};
use super::result::{ImportError, Imported};
use crate::limits::ISF_HEADER_BYTES;
use crate::program::Meta;

pub const IMPORTER: Importer = Importer {
    noun: "shader",
    description: "an ISF shader",
    hint: "`pngine import` writes a document of it",
    opens_directly: true,
    extensions: &["fs", "isf"],
    recognizes,
    open,
};

/// Keys and names that only ISF has. Other hosts also start a shader with JSON, and some have `PASSES` and `IMPORTED`.
const SIGNS: [&str; 10] = [
    "\"ISFVSN\"",
    "\"INPUTS\"",
    "\"CATEGORIES\"",
    "\"CREDIT\"",
    "\"DESCRIPTION\"",
    "RENDERSIZE",
    "TIME",
    "_FragNormCoord",
    "IMG_NORM_PIXEL",
    "IMG_THIS_",
];

fn recognizes(name: &str, bytes: &[u8]) -> bool {
    let file = GlslFile::start(name, bytes, ISF_HEADER_BYTES);
    let Some(header) = header::find(&file.text) else { return false };
    let before = &file.text[..header.start - "/*".len()];
    let is_first = before[license::header(before).len()..].lines().all(|line| {
        let line = line.trim();
        line.is_empty() || line.starts_with(['#', '/']) || line.starts_with("precision")
    });
    is_first && SIGNS.iter().any(|sign| file.text[header.start..].contains(sign))
}

fn open<'a>(name: &'a str, bytes: &'a [u8]) -> Result<Works<'a>, ImportError> {
    let file = GlslFile::new(name, bytes);
    let header = header::find(&file.text).ok_or_else(|| {
        let problem =
            "it has no ISF header, which is JSON in a `/* */` comment; plain GLSL plays with no import";
        ImportError::Invalid(problem.into())
    })?;
    Ok(vec![Box::new(Isf { file, header })])
}

struct Isf<'a> {
    file: GlslFile<'a>,
    /// The bytes of the JSON.
    header: Range<usize>,
}

impl Work for Isf<'_> {
    fn convert(&self, options: Options<'_>) -> Result<Imported, ImportError> {
        let locate = |Mistake { at, problem }| self.file.error(at, problem);
        let json = header::parse(&self.file.text, self.header.clone()).map_err(locate)?;
        let mut header = Header::read(&json).map_err(locate)?;
        let mut builder = Builder::new(options, IMPORTER.noun);
        builder.warnings.append(&mut header.warnings);
        builder.credit_by_file_name(self.credit(&json));

        let folder = options.path.map(|path| path.trim_end_matches(|c| c != '/'));
        let vertex = self.read_vertex_shader(&builder)?;
        let vertex = vertex.as_ref().map(|(name, bytes)| (name, GlslFile::new(name, bytes)));
        let texts = [self.glsl()].into_iter().chain(vertex.as_ref().map(|(_, file)| &*file.text));
        let code = Code {
            fragment_path: self.file.place(options.path, "fs", &mut builder),
            vertex_path: vertex.as_ref().map(|(name, file)| {
                file.place(folder.map(|folder| format!("{folder}{name}")).as_deref(), "vs", &mut builder)
            }),
            uses: Uses::new(texts.flat_map(glsl_tokens::code)),
            folder,
        };
        document::build(&header, &code, &mut builder)?;
        builder.finish()
    }
}

impl Isf<'_> {
    /// The text after the header.
    fn glsl(&self) -> &str {
        self.file.text.get(self.header.end + "*/".len()..).unwrap_or_default()
    }

    /// The name and the bytes of the vertex shader, if one lies beside this file.
    fn read_vertex_shader(&self, builder: &Builder<'_>) -> Result<Option<(String, Vec<u8>)>, ImportError> {
        // Standard input has a name such as `<stdin>`, which Windows refuses in a path.
        if self.file.stem().contains('<') {
            return Ok(None);
        }
        for extension in ["vs", "vert"] {
            let name = format!("{}.{extension}", self.file.stem());
            if let Some(bytes) = builder.read(&name)? {
                return Ok(Some((name, bytes)));
            }
        }
        Ok(None)
    }

    fn credit(&self, json: &Json) -> Meta {
        let [credit, description] =
            ["CREDIT", "DESCRIPTION"].map(|key| json.text_of(key).unwrap_or_default().trim());
        let before = &self.file.text[..self.header.start];
        let license = match license::find(&[before, license::header(self.glsl()), credit, description]) {
            Finding::Stated(name) => name,
            Finding::Mentioned | Finding::Nothing => String::new(),
        };
        Meta {
            title: self.file.stem().into(),
            author: ["by ", "By "].iter().find_map(|word| credit.strip_prefix(word)).unwrap_or(credit).into(),
            url: String::new(),
            license: json.text_of("LICENSE").map_or(license, String::from),
            description: description.into(),
        }
    }
}
