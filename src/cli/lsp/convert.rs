//! The editor library's values as the protocol's.

use std::ops;

use gen_lsp_types::{
    CompletionItem, CompletionItemKind, CompletionItemTextEdit, DocumentSymbol, Documentation,
    InsertTextFormat, Location, MarkupContent, MarkupKind, Position, Range, SemanticToken, SymbolKind,
    TextEdit, WorkspaceEdit,
};

use crate::editor::{self, Completion, Kind, Lines, Symbol};

/// The protocol's name for each kind of highlight. A token gives its position in this list.
pub const TOKEN_TYPES: [(Kind, &str); 14] = [
    (Kind::Form, "keyword"),
    (Kind::Key, "property"),
    (Kind::Member, "enumMember"),
    (Kind::Name, "variable"),
    (Kind::Constant, "macro"),
    (Kind::Function, "function"),
    (Kind::Variable, "variable"),
    (Kind::Field, "property"),
    (Kind::Type, "type"),
    (Kind::Keyword, "keyword"),
    (Kind::Attribute, "decorator"),
    (Kind::Number, "number"),
    (Kind::String, "string"),
    (Kind::Comment, "comment"),
];

pub fn offset(lines: &Lines<'_>, Position { line, character }: Position) -> usize {
    lines.offset(editor::Position { line, column: character })
}

pub fn bytes(lines: &Lines<'_>, range: Range) -> ops::Range<usize> {
    offset(lines, range.start)..offset(lines, range.end.max(range.start))
}

pub fn range(lines: &Lines<'_>, bytes: &ops::Range<usize>) -> Range {
    let [start, end] = [bytes.start, bytes.end].map(|offset| lines.position(offset));
    Range::new(Position::new(start.line, start.column), Position::new(end.line, end.column))
}

fn non_empty(text: String) -> Option<String> {
    if text.is_empty() { None } else { Some(text) }
}

pub fn markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

/// One edit that makes each replacement once.
pub fn edit(replacements: impl IntoIterator<Item = (Location, String)>) -> WorkspaceEdit {
    let mut replacements = Vec::from_iter(replacements);
    replacements.sort_by(|(a, _), (b, _)| order(a).cmp(&order(b)));
    replacements.dedup();
    let files = replacements.chunk_by(|(a, _), (b, _)| a.uri == b.uri);
    let edits = |file: &[(Location, String)]| {
        file.iter().map(|(at, text)| TextEdit::new(at.range, text.clone())).collect()
    };
    let changes = files.map(|file| (file[0].0.uri.clone(), edits(file))).collect();
    WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }
}

/// What locations are sorted by.
pub fn order(location: &Location) -> (&str, Position) {
    (location.uri.as_ref(), location.range.start)
}

/// `rank` is its place in the list, and `range` what it replaces.
pub fn completion(item: Completion, rank: usize, range: Range, takes_snippets: bool) -> CompletionItem {
    let snippet = if takes_snippets { item.snippet } else { None };
    CompletionItem {
        kind: Some(match item.kind {
            Kind::Form => CompletionItemKind::Class,
            Kind::Key => CompletionItemKind::Property,
            Kind::Member => CompletionItemKind::EnumMember,
            Kind::Name => CompletionItemKind::Reference,
            Kind::Constant => CompletionItemKind::Constant,
            Kind::Function => CompletionItemKind::Function,
            Kind::Variable => CompletionItemKind::Variable,
            Kind::Field => CompletionItemKind::Field,
            Kind::Type => CompletionItemKind::Struct,
            Kind::Keyword | Kind::Attribute => CompletionItemKind::Keyword,
            Kind::Number | Kind::String | Kind::Comment => CompletionItemKind::Text,
        }),
        detail: non_empty(item.detail),
        documentation: non_empty(item.documentation).map(markdown).map(Documentation::MarkupContent),
        sort_text: Some(format!("{rank:05}")),
        insert_text_format: snippet.is_some().then_some(InsertTextFormat::Snippet),
        text_edit: Some(CompletionItemTextEdit::TextEdit(TextEdit::new(
            range,
            snippet.unwrap_or_else(|| item.label.clone()),
        ))),
        label: item.label,
        ..CompletionItem::default()
    }
}

#[expect(deprecated, reason = "there is no way to leave out the deprecated field")]
pub fn symbol(lines: &Lines<'_>, entry: Symbol) -> DocumentSymbol {
    DocumentSymbol {
        kind: match entry.kind {
            Kind::Constant => SymbolKind::Constant,
            Kind::Function => SymbolKind::Function,
            Kind::Variable => SymbolKind::Variable,
            Kind::Field => SymbolKind::Field,
            Kind::Type => SymbolKind::Struct,
            _ => SymbolKind::Object,
        },
        name: entry.name,
        detail: non_empty(entry.detail),
        range: range(lines, &entry.bytes),
        selection_range: range(lines, &entry.name_bytes),
        children: Some(entry.children.into_iter().map(|child| symbol(lines, child)).collect()),
        tags: None,
        deprecated: None,
    }
}

/// A token may not pass the end of its line, and gives its position from the start of the one before.
pub fn semantic_tokens(text: &str, highlights: Vec<(ops::Range<usize>, Kind)>) -> Vec<SemanticToken> {
    let lines = Lines::new(text);
    let mut tokens = Vec::new();
    let mut previous = Position::default();
    for (bytes, kind) in highlights {
        let token_type = TOKEN_TYPES.iter().position(|(known, _)| *known == kind).unwrap_or_default() as u32;
        let mut next = bytes.start;
        for line in text[bytes].split(['\r', '\n']) {
            let Range { start, end } = range(&lines, &(next..next + line.len()));
            next += line.len() + 1;
            if !line.is_empty() {
                let delta_line = start.line - previous.line;
                let delta_start = start.character - if delta_line == 0 { previous.character } else { 0 };
                let length = end.character - start.character;
                tokens.push(SemanticToken {
                    delta_line,
                    delta_start,
                    length,
                    token_type,
                    token_modifiers_bitset: 0,
                });
                previous = start;
            }
        }
    }
    tokens
}
