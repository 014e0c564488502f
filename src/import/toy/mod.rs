//! Makes a document of a piece from compute.toys: `ID.wgsl`, and `ID.json` if that lies beside it.

mod document;
mod record;

use std::borrow::Cow;

use self::record::Record;
use super::builder::Builder;
use super::importer::{Importer, Options, Work, file_name};
use super::result::{ImportError, Imported};
use crate::files::Files;
use crate::formats::Format;
use crate::limits::WGSL_BYTES;
use crate::{toy, workers};

const SITE: &str = "https://compute.toys";

pub const IMPORTER: Importer = Importer {
    noun: "shader",
    description: "a piece from compute.toys",
    hint: "`pngine import` writes a document of it",
    opens_directly: true,
    // Slang is taken so that the refusal can name it.
    extensions: &["wgsl", "slang"],
    recognizes,
    open: |name, bytes| Ok(vec![Box::new(Piece { name, bytes })]),
};

fn recognizes(name: &str, bytes: &[u8]) -> bool {
    let text = || lossy_text(bytes);
    match split_name(name) {
        _ if bytes.len() > WGSL_BYTES => false,
        Some((_, "wgsl")) => workers::deep(|| toy::is_in_dialect(&text())) || is_slang(&text()),
        Some((_, "json")) => Record::recognizes(&text()),
        _ => false,
    }
}

/// Whether a file is a compute shader with the site's record beside it. One that uses only `screen` is also a valid
/// pass, so nothing else shows that it is a toy.
pub fn has_record(name: &str, bytes: &[u8], neighbours: &dyn Files) -> bool {
    let Some((stem, "wgsl")) = split_name(file_name(name)) else { return false };
    bytes.len() <= WGSL_BYTES
        && lossy_text(bytes).contains("@compute")
        && neighbours.read(&format!("{stem}.json")).is_ok_and(|json| Record::recognizes(&lossy_text(&json)))
}

/// `path` without its extension, and that extension, if it is one of a piece's. Browsers may add `.txt` to either.
fn split_name(path: &str) -> Option<(&str, &'static str)> {
    let lower = path.to_ascii_lowercase();
    let (stem, extension) = lower.strip_suffix(".txt").unwrap_or(&lower).rsplit_once('.')?;
    Some((&path[..stem.len()], ["wgsl", "json", "slang"].into_iter().find(|known| *known == extension)?))
}

fn lossy_text(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(without_bom(bytes))
}

fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes)
}

/// Whether `text` declares an entry point as Slang does.
fn is_slang(text: &str) -> bool {
    let has_attribute =
        |line: &str| ["[shader(", "[numthreads("].iter().any(|it| line.trim_start().starts_with(it));
    text.lines().any(has_attribute) && !["@compute", "@fragment"].iter().any(|stage| text.contains(stage))
}

/// The text of the file called `name`.
fn decode<'b>(name: &str, bytes: &'b [u8]) -> Result<&'b str, ImportError> {
    let found = Format::of(bytes).map_or("perhaps Latin-1".into(), |format| format.to_string());
    let text = std::str::from_utf8(without_bom(bytes)).ok().filter(|_| Format::of(bytes).is_none());
    text.ok_or_else(|| {
        ImportError::Invalid(format!("{name} is not UTF-8 text, but {found}; save it as UTF-8"))
    })
}

/// Either file of a piece.
struct Piece<'a> {
    name: &'a str,
    bytes: &'a [u8],
}

impl Work for Piece<'_> {
    fn convert(&self, options: Options<'_>) -> Result<Imported, ImportError> {
        workers::deep(|| {
            let mut builder = Builder::new(options, IMPORTER.noun);
            let name = file_name(self.name);
            let (stem, extension) = split_name(name).unwrap_or((name, "wgsl"));
            let [code_name, record_name] = ["wgsl", "json"].map(|extension| format!("{stem}.{extension}"));
            let own = Some(self.bytes.to_vec());
            let (code, json) = match extension {
                "json" => (builder.read(&code_name)?, own),
                _ => (own, builder.read(&record_name)?),
            };
            let record = read_record(&record_name, json.as_deref())?;
            let Some(code) = code else {
                builder.report_missing(&code_name, &format!("{SITE}/view/{stem}/wgsl"));
                return builder.finish();
            };
            let text = decode(&code_name, &code)?;
            if record.body.language.as_deref() == Some("slang") || extension == "slang" || is_slang(text) {
                return Err(ImportError::Invalid(
                    "it is written in Slang, and only WGSL can be imported".into(),
                ));
            }
            let file = match options.path {
                Some(path) if extension == "wgsl" => path.into(),
                _ => builder.add_asset("shader", "wgsl", code.as_slice()),
            };
            document::build(text, &file, &record, builder)
        })
    }
}

fn read_record(name: &str, json: Option<&[u8]>) -> Result<Record, ImportError> {
    let Some(json) = json else { return Ok(Record::default()) };
    Record::parse(decode(name, json)?)
        .map_err(|error| ImportError::Invalid(format!("{name} is not a record of compute.toys: {error}")))
}
