//! Makes a document of a bare shader that was written for another host, such as GLSL Sandbox or Bonzomatic.
//!
//! The GLSL translator tells the dialect, and says what that host sets up around the shader. This builds the same from
//! forms, and knows no dialect by name.

mod files;
mod graph;
mod stand_ins;

use pngine_glsl::{Dialect, describe};

pub use self::files::is_shader;
use self::graph::Graph;
use super::builder::Builder;
use super::glsl_file::GlslFile;
use super::importer::{Importer, Options, Work, file_name};
use super::license::{self, Finding};
use super::result::{ImportError, Imported};
use crate::formats::Format;
use crate::program::Meta;

pub const IMPORTER: Importer = Importer {
    noun: "shader",
    description: "a GLSL shader",
    hint: "`pngine import` writes a document of it",
    opens_directly: true,
    extensions: &[],
    recognizes,
    open: |name, bytes| Ok(vec![Box::new(Shader { name, bytes })]),
};

struct Shader<'a> {
    /// It may have folders before it.
    name: &'a str,
    bytes: &'a [u8],
}

/// Only the file itself is seen here, so what it includes counts as empty.
fn recognizes(name: &str, bytes: &[u8]) -> bool {
    if !is_shader(name) || Format::of(bytes).is_some_and(|format| !format.is_text()) {
        return false;
    }
    let options = pngine_glsl::Options { read_file: Some(&|_| Ok(String::new())), ..Default::default() };
    describe(&GlslFile::new(name, bytes).text, None, &options)
        .is_ok_and(|(dialect, _)| dialect != Dialect::standard())
}

impl Work for Shader<'_> {
    fn convert(&self, options: Options<'_>) -> Result<Imported, ImportError> {
        let mut builder = Builder::new(options, IMPORTER.noun);
        let file = GlslFile::new(self.name, self.bytes);
        let credit = credit(&file.text);
        if credit != Meta::default() {
            builder.credit(credit);
        }
        Graph::new(options, &mut builder).build(&file, file_name(self.name))?;
        builder.finish()
    }
}

/// What the comments at the top of a shader say of it, in lines such as `// Author: Ada`.
fn credit(text: &str) -> Meta {
    let header = license::header(text);
    let stated = |key: &str| {
        let lines = header.lines().map(|line| line.trim_matches(['/', '*', ' ', '\t']));
        let mut pairs = lines.filter_map(|line| line.split_once(':'));
        pairs
            .find(|(word, _)| word.eq_ignore_ascii_case(key))
            .map_or("", |(_, value)| value.trim())
            .to_owned()
    };
    let mut credit = Meta { title: stated("title"), author: stated("author"), ..Meta::default() };
    if let Finding::Stated(name) = license::find(&[header]) {
        credit.license = name;
    }
    credit
}
