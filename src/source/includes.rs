//! Finds the paths in GLSL's `#include` lines.

use std::ops::Range;

/// The range of each path in `text`, without its quotes. They may be escaped, as in a document's plain string.
pub fn paths(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('#').filter_map(|(at, _)| {
        let rest = text[at + 1..].trim_start_matches([' ', '\t']).strip_prefix("include")?;
        let rest = rest.trim_start_matches([' ', '\t', '\\']).strip_prefix(['"', '<'])?;
        let start = text.len() - rest.len();
        let path = &rest[..rest.find(['"', '>', '\n'])?];
        Some(start..start + path.trim_end_matches('\\').len())
    })
}

/// `path`, written in the file `including`, as a path from the document with no `.` or `..` left in it.
pub fn resolve(including: &str, path: &str) -> String {
    let folder = including.rsplit_once(['/', '\\']).map_or("", |(folder, _)| folder);
    let mut parts = Vec::new();
    for part in folder.split(['/', '\\']).chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
