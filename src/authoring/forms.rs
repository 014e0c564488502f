//! Finds the forms that an edit changes.

use super::EditError;
use crate::sjon::{self, Node};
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
