//! Finds the forms that an edit changes, and prints those that it adds.

use super::EditError;
use crate::sjon::{self, Document, Node, build};
use crate::workers;

/// The forms of a document that has no syntax error. Needs a deep stack.
pub fn parse(text: &str) -> Result<Vec<Node>, EditError> {
    let sjon::Parsed { nodes, diagnostics, .. } = sjon::parse(text);
    if diagnostics.iter().any(|diagnostic| diagnostic.is_error()) {
        Err(EditError::Syntax)
    } else {
        Ok(nodes)
    }
}

/// Whether `node` is a form with that head and that `:name`.
pub fn is_called(node: &Node, head: &str, name: &str) -> bool {
    let form = node.form().filter(|form| form.head_in("pngine") == head);
    form.and_then(|form| form.value("name")).is_some_and(|it| it.symbol().or(it.string()) == Some(name))
}

/// `document` with `edit` made to the text after its byte order mark, on a deep stack.
pub fn edited(
    document: &str,
    edit: impl FnOnce(&str) -> Result<String, EditError> + Send,
) -> Result<String, EditError> {
    let text = document.strip_prefix('\u{FEFF}').unwrap_or(document);
    Ok(document[..document.len() - text.len()].to_string() + &workers::deep(|| edit(text))?)
}

/// The forms, one under another, with no line break after the last.
pub fn printed(forms: Vec<build::Form>) -> String {
    let mut document = Document::default();
    document.extend(forms);
    document.print().trim_end().into()
}

/// `document` with the forms at its end, after a blank line.
pub fn appended(document: &str, forms: Vec<build::Form>) -> String {
    format!("{}\n\n{}\n", document.trim_end(), printed(forms))
}
