//! The protocol's URIs as the names by which the server knows files: absolute paths, or else the URIs
//! themselves.

use std::path::{Component, Path, PathBuf};

use lsp_types::Uri;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub fn to_name(uri: &Uri) -> String {
    let Some(rest) = uri.as_str().strip_prefix("file://") else { return uri.as_str().into() };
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

pub fn from_name(name: &str) -> Option<Uri> {
    if !Path::new(name).is_absolute() {
        return name.parse().ok();
    }
    let path = name.replace(std::path::MAIN_SEPARATOR, "/");
    let host_and_path =
        path.strip_prefix("//").map_or_else(|| format!("/{}", path.trim_start_matches('/')), String::from);
    format!("file://{}", utf8_percent_encode(&host_and_path, ESCAPED)).parse().ok()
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
