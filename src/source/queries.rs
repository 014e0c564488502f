//! Questions about a document's forms: their heads, their names, and the files that they read.

use crate::compile::surface::{Head, takes_paths};
use crate::sjon::{Form, Node};

/// The head of a form. It is empty for any other node.
pub fn head(node: &Node) -> &str {
    node.form().map_or("", |form| form.head_in("pngine"))
}

/// The `:name` of a form. It is empty if there is none.
pub fn name(node: &Node) -> &str {
    let name = node.form().and_then(|form| form.value("name"));
    name.and_then(|name| name.symbol().or(name.string())).unwrap_or_default()
}

/// The forms that a `repeat` copies, through any repeats inside it. Any other node is returned as it is.
pub fn copied(node: &Node) -> Vec<&Node> {
    match node.form() {
        Some(form) if is_repeat(node) => form.children().flat_map(copied).collect(),
        _ => vec![node],
    }
}

pub fn is_repeat(node: &Node) -> bool {
    head(node) == Head::Repeat.word()
}

/// Whether `form` is a `data` whose bytes are taken out of a model's file.
pub fn reads_model(form: &Form) -> bool {
    let is_reader = |child: &Form| match child.head_in("pngine") {
        "wasm-data" => false,
        head => head == "dragon" || child.pair("file").is_some(),
    };
    form.head_in("pngine") == "data" && form.children().filter_map(Node::form).any(is_reader)
}

/// The strings in `form` itself that are paths.
pub fn path_tokens(form: &Form) -> Vec<&Node> {
    fn strings(node: &Node) -> Vec<&Node> {
        match node.vector() {
            Some(items) => items.iter().flat_map(copied).flat_map(strings).collect(),
            None => node.string().map(|_| node).into_iter().collect(),
        }
    }
    let pairs = form.pairs().filter(|pair| takes_paths(&pair.key));
    pairs.flat_map(|pair| strings(&pair.value)).collect()
}

/// The strings that are paths in `node` and in all the forms inside it.
pub fn paths_in(node: &Node) -> impl Iterator<Item = &Node> {
    node.descendants().filter_map(Node::form).flat_map(path_tokens)
}
