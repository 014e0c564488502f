//! The editor's features as JSON, with places in UTF-16 code units, as JavaScript counts them.

use std::ops::Range;

use pngine::Report;
use pngine::compiler::{Message, Severity};
use pngine::editor::{Kind, Lines};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::piece::Piece;

#[derive(Deserialize)]
pub struct Cursor {
    file: String,
    offset: usize,
}

impl Cursor {
    fn bytes(&self, piece: &Piece) -> usize {
        Lines::new(&piece.text(&self.file)).bytes(self.offset)
    }
}

/// `{file, from, to}`, with the members of `rest`.
fn placed(piece: &Piece, file: &str, bytes: &Range<usize>, mut rest: Value) -> Value {
    let text = piece.text(file);
    let units = |offset| text[..text.floor_char_boundary(offset)].encode_utf16().count();
    (rest["file"], rest["from"], rest["to"]) =
        (file.into(), units(bytes.start).into(), units(bytes.end).into());
    rest
}

fn word(kind: Kind) -> String {
    format!("{kind:?}").to_lowercase()
}

pub fn diagnostics(piece: &Piece, report: &Report) -> Value {
    let diagnostic = |message: Message| {
        let fix = message.fix.map(|fix| {
            placed(piece, &fix.at.file, &fix.at.bytes, json!({"title": fix.title, "text": fix.text}))
        });
        let related = message
            .related
            .iter()
            .map(|(at, text)| placed(piece, &at.file, &at.bytes, json!({"message": text})));
        let rest = json!({
            "severity": if message.severity == Severity::Error { "error" } else { "warning" },
            "code": message.code,
            "message": message.text,
            "line": message.line,
            "column": message.column,
            "hint": message.hint,
            "fix": fix,
            "related": Vec::from_iter(related),
        });
        placed(piece, &message.file, &message.bytes, rest)
    };
    report.messages().into_iter().map(diagnostic).collect()
}

pub fn complete(piece: &Piece, cursor: &Cursor) -> Value {
    let completions = piece.ask(&cursor.file, |project| project.complete(&cursor.file, cursor.bytes(piece)));
    let items = completions.items.into_iter().map(|item| {
        json!({
            "label": item.label,
            "kind": word(item.kind),
            "snippet": item.snippet,
            "detail": item.detail,
            "documentation": item.documentation,
        })
    });
    placed(piece, &cursor.file, &completions.bytes, json!({"items": Vec::from_iter(items)}))
}

pub fn hover(piece: &Piece, cursor: &Cursor) -> Value {
    let hover = piece.ask(&cursor.file, |project| project.hover(&cursor.file, cursor.bytes(piece)));
    hover.map(|hover| placed(piece, &cursor.file, &hover.bytes, json!({"markdown": hover.markdown}))).into()
}

pub fn definitions(piece: &Piece, cursor: &Cursor) -> Value {
    let definitions =
        piece.ask(&cursor.file, |project| project.definitions(&cursor.file, cursor.bytes(piece)));
    definitions.iter().map(|it| placed(piece, &it.file, &it.bytes, json!({}))).collect()
}

pub fn highlights(piece: &Piece, file: &str) -> Value {
    let text = piece.text(file);
    let lines = Lines::new(&text);
    let highlight = |(bytes, kind): (Range<usize>, Kind)| {
        json!([lines.units(bytes.start), lines.units(bytes.end), word(kind)])
    };
    piece.ask(file, |project| project.highlights(file)).into_iter().map(highlight).collect()
}
