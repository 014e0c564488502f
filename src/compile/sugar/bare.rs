//! A file that is only a shader, as the document of one pass that it stands for.

use crate::compile::assets::language::Language;
use crate::diagnostic::Span;
use crate::sjon::Node;
use crate::sjon::build::{Text, form};

/// The document for the file called `name`, if that is a bare shader. It names the file by that same name.
pub fn document(name: &str) -> Option<Node> {
    let key = Language::of_file(name)?.file_key();
    // Feedback costs nothing unless the shader reads `prev_main`.
    let pass = form("pass").key("name", "main").key("feedback", true).key(key, Text(name));
    Some(form("pass-graph").child(pass).at(Span::default()))
}
