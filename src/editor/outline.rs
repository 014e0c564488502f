//! The forms of a document and the declarations of its shaders, as a tree.

use std::collections::HashMap;
use std::ops::Range;

use super::Kind;
use super::document::Document;
use super::shader::{Code, Shader};
use crate::diagnostic::Span;
use crate::sjon::Node;

/// Forms nest no deeper than this in a valid document.
const MAX_DEPTH: usize = 8;

/// One entry of an outline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Symbol {
    /// Its name, or its head if it has none.
    pub name: String,
    /// The head of a form that has a name; otherwise empty.
    pub detail: String,
    /// What sort of thing it is.
    pub kind: Kind,
    /// The whole form or declaration.
    pub bytes: Range<usize>,
    /// Just its name.
    pub name_bytes: Range<usize>,
    /// The named forms inside it, the declarations of its shader, or the members of a struct.
    pub children: Vec<Symbol>,
}

pub fn outline(document: &Document, file: Span) -> Vec<Symbol> {
    if file.start > 0 || document.nodes.is_empty() {
        return document
            .shader_at(file.start)
            .map(|shader| declarations(document, shader, file))
            .unwrap_or_default();
    }
    let mut shaders = HashMap::<_, Vec<_>>::new();
    document.shaders.iter().for_each(|shader| shaders.entry(shader.form).or_default().push(shader));
    document.nodes.iter().filter_map(|node| form(document, &shaders, node, 0)).collect()
}

fn form(
    document: &Document,
    shaders: &HashMap<Span, Vec<&Shader>>,
    node: &Node,
    depth: usize,
) -> Option<Symbol> {
    if depth >= MAX_DEPTH {
        return None;
    }
    let written = node.form()?;
    let head = written.head_in("pngine");
    let name = written.value("name").and_then(|name| Some((name.symbol()?, name.span)));
    let inner = written.children().filter_map(|child| form(document, shaders, child, depth + 1));
    let code = shaders.get(&node.span).into_iter().flatten();
    let children: Vec<_> =
        code.flat_map(|shader| declarations(document, shader, node.span)).chain(inner).collect();
    (name.is_some() || depth == 0 || !children.is_empty()).then(|| Symbol {
        name: name.map_or(head, |(name, _)| name).into(),
        detail: name.map_or("", |_| head).into(),
        kind: if head == "define" { Kind::Constant } else { Kind::Form },
        bytes: document.bytes(node.span),
        name_bytes: document.bytes(name.map_or(written.head_span, |(_, span)| span)),
        children,
    })
}

/// The global declarations of `shader` that are written `within` a span.
fn declarations(document: &Document, shader: &Shader, within: Span) -> Vec<Symbol> {
    let text = shader.text(&document.sources);
    let code = Code::new(shader.language, &text);
    let symbol = |at: usize, children| {
        let name = shader.span(code.tokens[at].range());
        let declaration = &code.declarations[&at];
        // An unfinished declaration may start or end in another file or string. Then only its name is used.
        let mut whole = shader.span(code.offsets(&declaration.whole));
        if !whole.touches(name.start) || !whole.touches(name.end) {
            whole = name;
        }
        let symbol = Symbol {
            name: code.word(at).into(),
            detail: String::new(),
            kind: declaration.kind,
            bytes: document.bytes(whole),
            name_bytes: document.bytes(name),
            children,
        };
        within.touches(name.start).then_some(symbol)
    };
    let members = |at| code.members(at).filter_map(|member| symbol(member, Vec::new())).collect();
    code.globals().filter_map(|at| symbol(at, members(at))).collect()
}
