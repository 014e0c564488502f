//! Says what each token of a file is, for an editor to colour it.

use std::collections::{HashMap, HashSet};

use pngine_wgsl::syntax::Role;
use pngine_wgsl::tokens;

use super::document::Document;
use super::shader::{Code, Language, Shader};
use super::walk::{self, Site};
use super::{Kind, provided};
use crate::diagnostic::Span;
use crate::sjon::{self, Node};

pub fn highlight(document: &Document, file: Span) -> Vec<(Span, Kind)> {
    let mut spans = Vec::new();
    let words = [Language::Wgsl, Language::Glsl].map(|language| {
        provided::language(language).into_iter().map(|word| (word.name, word.kind)).collect::<HashMap<_, _>>()
    });
    // Shared source is coloured once, in the context of the first shader that includes it.
    let mut parts = HashSet::new();
    for shader in &document.shaders {
        let new = shader
            .parts()
            .map(|part| part.span)
            .filter(|span| file.touches(span.start) && parts.insert(*span));
        let new: Vec<_> = new.collect();
        if !new.is_empty() {
            let all = code(document, shader, &words[shader.language as usize]);
            spans.extend(all.into_iter().filter(|(span, _)| new.iter().any(|part| part.touches(span.start))));
        }
    }
    if file.start == 0 && !parts.contains(&file) {
        forms(document, &parts.iter().map(|part| part.start).collect(), file, &mut spans);
    }
    spans.retain(|(span, _)| span.start < span.end);
    spans.sort_unstable_by_key(|(span, _)| *span);
    spans
}

/// Colours the document's own tokens. It skips the strings whose text starts at one of the offsets in `shaders`.
fn forms(document: &Document, shaders: &HashSet<u32>, file: Span, spans: &mut Vec<(Span, Kind)>) {
    let mut symbols = HashMap::new();
    walk::walk(&document.nodes, &mut |span, site| {
        let kind = match site {
            Site::Function(_) => Kind::Function,
            Site::Operand { .. } => Kind::Constant,
            Site::Value { key, .. } if key.words().contains(&document.sources.text(span)) => Kind::Member,
            Site::Value { node, .. } => match node.symbol().and_then(|name| document.find(name)) {
                Some(form) if form.head == "define" => Kind::Constant,
                _ => Kind::Name,
            },
            _ => return,
        };
        symbols.insert(span, kind);
    });

    let mut tokens = Vec::new();
    for Node { span, kind } in document.nodes.iter().flat_map(Node::descendants) {
        let known = |span: &Span, otherwise| Some(symbols.get(span).copied().unwrap_or(otherwise));
        // A string opens with one quote or three.
        let is_shader = || [1, 3].iter().any(|quotes| shaders.contains(&(span.start + quotes)));
        match kind {
            sjon::Kind::Form(form) => {
                tokens.push((form.head_span, known(&form.head_span, Kind::Form)));
                tokens.extend(form.pairs().map(|pair| (pair.key_span, Some(Kind::Key))));
            }
            sjon::Kind::Vector { .. } | sjon::Kind::Layout(_) => {}
            sjon::Kind::Symbol(_) => tokens.push((*span, known(span, Kind::Name))),
            sjon::Kind::Quantity(..) => tokens.push((*span, known(span, Kind::Number))),
            sjon::Kind::Number(_) | sjon::Kind::Date(_) => tokens.push((*span, Some(Kind::Number))),
            sjon::Kind::Nil | sjon::Kind::Bool(_) => tokens.push((*span, Some(Kind::Keyword))),
            sjon::Kind::Keyword(_) => tokens.push((*span, Some(Kind::Key))),
            sjon::Kind::String(_) if is_shader() => tokens.push((*span, None)),
            sjon::Kind::String(_) => tokens.push((*span, Some(Kind::String))),
            sjon::Kind::Error => tokens.push((*span, None)),
        }
    }
    tokens.sort_unstable_by_key(|(span, _)| *span);
    let mut end = file.start;
    for (span, kind) in
        tokens.into_iter().filter(|(span, _)| span.start < span.end).chain([(Span::at(file.end), None)])
    {
        comments(document, Span { start: end, end: span.start }, spans);
        spans.extend(kind.map(|kind| (span, kind)));
        end = span.end;
    }
}

/// Colours the comments in a gap between the tokens of a document.
fn comments(document: &Document, gap: Span, spans: &mut Vec<(Span, Kind)>) {
    let text = document.sources.text(gap);
    let mut end = 0;
    while let Some(start) = text[end..].find([';', '#']).map(|found| end + found) {
        let length = match text[start..].strip_prefix("#|") {
            Some(inside) => inside.find("|#").map(|length| length + 4),
            None => text[start..].find(['\r', '\n']),
        };
        end = length.map_or(text.len(), |length| start + length);
        spans.push((Span { start: gap.start + start as u32, end: gap.start + end as u32 }, Kind::Comment));
    }
}

fn code(document: &Document, shader: &Shader, words: &HashMap<String, Kind>) -> Vec<(Span, Kind)> {
    let text = shader.text(&document.sources);
    let code = Code::new(shader.language, &text);
    let mut spans = Vec::new();
    let mut end = 0;
    for at in 0..=code.tokens.len() {
        // All that lies between tokens, other than white space, is a comment.
        let next = code.tokens.get(at).map_or(text.len()..text.len(), tokens::Token::range);
        for line in text[end..next.start].split_inclusive('\n') {
            let start = end + line.len() - line.trim_start().len();
            spans.push((shader.span(start..start + line.trim().len()), Kind::Comment));
            end += line.len();
        }
        spans.extend(token(&code, at, words).map(|kind| (shader.span(next.clone()), kind)));
        end = next.end;
    }
    spans
}

fn token(code: &Code<'_>, at: usize, words: &HashMap<String, Kind>) -> Option<Kind> {
    let is_mark = |at: usize| matches!(code.word(at), "@" | "#");
    Some(match (code.tokens.get(at)?.kind, code.declaration(at), code.roles[at]) {
        (tokens::Kind::Number, ..) => Kind::Number,
        _ if is_mark(at) => Kind::Attribute,
        (tokens::Kind::Word, Some(name), _) => code.declarations[&name].kind,
        (tokens::Kind::Word, None, _) if is_mark(at.wrapping_sub(1)) => Kind::Attribute,
        (tokens::Kind::Word, None, Role::Member) => Kind::Field,
        (tokens::Kind::Word, None, Role::None) => Kind::Member,
        (tokens::Kind::Word, None, _) => {
            let otherwise = if code.word(at + 1) == "(" { Kind::Function } else { Kind::Variable };
            words.get(code.word(at)).copied().unwrap_or(otherwise)
        }
        _ => return None,
    })
}
