//! What the worker may ask. `playground/src/compiler.js` has the types of the answers.

use anyhow::Context;
use pngine::Comments;
use pngine::uniforms::{Moved, Widget};
use serde::Deserialize;
use serde_json::Value;

use crate::changes::Change;
use crate::dropped::Dropped;
use crate::editing::{self, Cursor};
use crate::opening;
use crate::packing::{self, Answer};
use crate::piece::Piece;

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "camelCase", rename_all_fields = "camelCase")]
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
    /// The buffer is a premultiplied canvas's pixels.
    Poster {
        width: u32,
        height: u32,
    },
    /// The buffer is the poster.
    Pack {
        keeps_comments: bool,
    },
    /// The buffer is a packed PNG.
    Page {
        name: String,
    },
    /// There is a buffer for each of `files`, which may be another piece or belong to this one.
    Open {
        files: Vec<String>,
    },
    /// There is a buffer for each of `files`, of which `name` is the one to import.
    Import {
        name: String,
        files: Vec<String>,
        goes_without: bool,
    },
    /// There is a buffer for each of `files`, which belong to this piece.
    AddFiles {
        files: Vec<String>,
    },
    /// `name` is that of a dropped video, whose bytes stay with the page.
    InputForVideo {
        name: String,
    },
    AddText {
        name: String,
    },
    AddControl {
        name: String,
        is_color: bool,
    },
    /// Each control's name, and each of its numbers that has moved.
    MoveControls {
        moved: Vec<(String, Vec<Option<f64>>)>,
    },
    Strip,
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
        Request::Poster { width, height } => (Value::Null, vec![packing::poster(width, height, &next()?)?]),
        Request::Pack { keeps_comments } => {
            packing::pack(piece, &next()?, if keeps_comments { Comments::Keep } else { Comments::Omit })?
        }
        Request::Page { name } => plain(packing::page(&next()?, &name)?.into()),
        Request::Open { files } => opening::open(piece, dropped(files, buffers))?,
        Request::Import { name, files, goes_without } => {
            opening::import(&name, dropped(files, buffers), goes_without)?
        }
        Request::AddFiles { files } => changed(piece, |change| change.add_files(dropped(files, buffers)))?,
        Request::InputForVideo { name } => plain(opening::input_for_video(piece, &name).into()),
        Request::AddText { name } => changed(piece, |change| change.add_text(&name))?,
        Request::AddControl { name, is_color } => {
            let widget = if is_color { Widget::Color } else { Widget::Slider };
            changed(piece, |change| change.add_control(&name, widget))?
        }
        Request::MoveControls { moved } => {
            let moved: Vec<_> = moved.into_iter().map(|(name, numbers)| Moved { name, numbers }).collect();
            changed(piece, |change| change.move_controls(&moved))?
        }
        Request::Strip => changed(piece, Change::strip)?,
    })
}

fn dropped(names: Vec<String>, buffers: impl Iterator<Item = Vec<u8>>) -> Dropped {
    Dropped(names.into_iter().zip(buffers.map(Into::into)).collect())
}

fn changed(piece: &Piece, make: impl FnOnce(&mut Change) -> anyhow::Result<()>) -> anyhow::Result<Answer> {
    let mut change = Change::of(piece);
    make(&mut change)?;
    Ok(change.answer())
}
