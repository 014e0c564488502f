//! Files that the original pngine packed, written here by a small encoder.

mod encoder;
mod instructions;
mod pieces;
mod refusals;
mod verbs;

use std::collections::HashMap;

use pngine::import::{ImportError, Imported, Importer, Options};

use self::encoder::Encoder;
use crate::support::Sandbox;

fn convert(file: &[u8]) -> Result<Imported, ImportError> {
    let importer = Importer::find("old", file).ok_or_else(|| ImportError::Invalid("unrecognised".into()))?;
    importer.open("old", file)?[0].convert(Options::new("old", &HashMap::new()))
}

/// The document of `file`, with each run of white space as one space.
#[track_caller]
fn document(file: &Encoder) -> String {
    convert(&file.png()).unwrap().document.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_has(document: &str, parts: &[&str]) {
    for part in parts {
        assert!(document.contains(part), "wanted {part:?} in:\n{document}");
    }
}

/// The first pixel that `render` draws with these arguments.
#[track_caller]
fn rendered(sandbox: &Sandbox, arguments: &str) -> [u8; 4] {
    sandbox.ok(&format!("render {arguments} -s 8x4 -o still.png --force"));
    sandbox.picture("still.png").get_pixel(0, 0).0
}

/// The first pixel of `file` after `time` seconds, at one draw a second.
#[track_caller]
fn pixel(file: &Encoder, time: f64) -> [u8; 4] {
    rendered(Sandbox::new().write("old.png", file.png()), &format!("old.png -t {time} --fps 1"))
}
