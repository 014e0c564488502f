//! What the worker may ask. `playground/src/compiler.js` has the types of the answers.

use anyhow::Context;
use serde::Deserialize;
use serde_json::Value;

use crate::editing::{self, Cursor};
use crate::packing::{self, Answer, Dropped};
use crate::piece::Piece;

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase")]
enum Request {
    /// Changes the piece. There is a buffer for each file in `written`.
    Update {
        main: String,
        written: Vec<String>,
        removed: Vec<String>,
    },
    Compile,
    Diagnose,
    Complete(Cursor),
    Hover(Cursor),
    Definitions(Cursor),
    Highlights {
        file: String,
    },
    /// The buffer is the poster.
    Pack,
    /// The buffer is a packed PNG.
    Page {
        name: String,
    },
    /// The buffer is a packed PNG, or a page.
    Unpack {
        stem: String,
    },
    /// There is a buffer for each of `files`, of which `name` is the one to import.
    Import {
        name: String,
        files: Vec<String>,
    },
}

pub fn answer(piece: &mut Piece, buffers: Vec<Vec<u8>>) -> anyhow::Result<Answer> {
    let mut buffers = buffers.into_iter();
    let mut next = || buffers.next().context("the request lacks a buffer");
    let plain = |value| (value, Vec::new());
    Ok(match serde_json::from_slice(&next()?)? {
        Request::Update { main, written, removed } => {
            piece.main = main;
            piece.files.retain(|name, _| !removed.contains(name));
            piece.files.extend(written.into_iter().zip(buffers.map(Into::into)));
            plain(Value::Null)
        }
        Request::Compile => packing::compile(piece)?,
        Request::Diagnose => {
            plain(editing::diagnostics(piece, &piece.compile().map_or_else(|it| it, |it| it.warnings)))
        }
        Request::Complete(cursor) => plain(editing::complete(piece, &cursor)),
        Request::Hover(cursor) => plain(editing::hover(piece, &cursor)),
        Request::Definitions(cursor) => plain(editing::definitions(piece, &cursor)),
        Request::Highlights { file } => plain(editing::highlights(piece, &file)),
        Request::Pack => packing::pack(piece, &next()?)?,
        Request::Page { name } => plain(packing::page(&next()?, &name)?.into()),
        Request::Unpack { stem } => packing::unpack(&next()?, &stem)?,
        Request::Import { name, files } => {
            packing::import(&name, Dropped(files.into_iter().zip(buffers).collect()))?
        }
    })
}
