//! A file that is only a shader, as the document of one pass that it stands for.

use std::path::Path;

use super::sugar::build::{Text, form};
use crate::diagnostic::Span;
use crate::sjon::Node;

/// Each extension of a bare shader, and the key with which a `pass` names such a file.
const EXTENSIONS: [(&str, &str); 1] = [("wgsl", "code-file")];

/// The document for the file called `name`, if that is a bare shader. It names the file by that same name.
pub fn document(name: &str) -> Option<Node> {
    let extension = Path::new(name).extension()?;
    let (_, key) = EXTENSIONS.iter().find(|(known, _)| extension.eq_ignore_ascii_case(known))?;
    // Feedback costs nothing unless the shader reads `prev_main`.
    let pass = form("pass").key("name", "main").key("feedback", true).key(key, Text(name));
    Some(form("pass-graph").child(pass).at(Span::default()))
}
