//! The protocol's URIs as the names by which the server knows files: absolute paths, or else the URIs
//! themselves.
//!
//! Editors disagree on what a URI escapes, and some leave `[`, a space or `é` bare. So a URI is read leniently, and
//! is given back as the editor wrote it.

use std::collections::HashMap;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};

use gen_lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn to_name(uri: &Uri) -> String {
    let Some(rest) = uri.0.strip_prefix("file:") else { return uri.0.clone() };
    let rest = rest.strip_prefix("//").unwrap_or(rest);
    let path = percent_decode_str(rest.strip_prefix("localhost").unwrap_or(rest)).decode_utf8_lossy();
    normal(Path::new(&match path.as_bytes() {
        // Editors differ in the case of a drive's letter.
        [b'/', drive, b':', ..] if cfg!(windows) => {
            format!("{}{}", char::from(drive.to_ascii_uppercase()), &path[2..])
        }
        [b'/', ..] => path.into_owned(),
        _ => format!("//{path}"),
    }))
}

/// How the editor spells each file that it has opened, and each folder above one.
#[derive(Default)]
pub struct Spellings(HashMap<PathBuf, Uri>);

impl Spellings {
    pub fn learn(&mut self, uri: &Uri) {
        self.0.insert(to_name(uri).into(), uri.clone());
        let mut folder = uri.0.as_str();
        while let Some((parent, _)) =
            folder.rsplit_once('/').filter(|(parent, _)| !parent.ends_with(['/', ':']))
        {
            self.0.insert(to_name(&parent.into()).into(), parent.into());
            folder = parent;
        }
    }

    /// The URI of the file called `name`. It is in the editor's spelling, as far as that is known.
    pub fn uri(&self, name: &str) -> Uri {
        let known = |start: &Path| {
            let uri = self.0.get(start)?;
            let rest = Path::new(name).strip_prefix(start).ok()?.to_str()?;
            Some(if rest.is_empty() { uri.clone() } else { format!("{uri}/{}", escaped(rest)).into() })
        };
        Path::new(name).ancestors().find_map(known).unwrap_or_else(|| from_name(name))
    }
}

fn from_name(name: &str) -> Uri {
    if !Path::new(name).is_absolute() {
        return name.into();
    }
    let path = escaped(name);
    match path.strip_prefix("//") {
        Some(host_and_path) => format!("file://{host_and_path}").into(),
        None => format!("file:///{}", path.trim_start_matches('/')).into(),
    }
}

fn escaped(path: &str) -> String {
    utf8_percent_encode(&path.replace(MAIN_SEPARATOR, "/"), ESCAPED).to_string()
}

/// `path` with no `.` or `..`. Links are not followed, since an editor does not follow them either.
pub fn normal(path: &Path) -> String {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(normal.pop()),
            other => normal.push(other),
        }
    }
    normal.display().to_string()
}
