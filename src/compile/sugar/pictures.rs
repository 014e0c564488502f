//! Expands `input` and `piece` into textures that have their names, and opens the pieces.
//!
//! A pass must know of these textures before the graph is expanded, but what each holds depends on what the graph
//! reads. So [`declare`] adds placeholders, and [`Declared::finish`] replaces them. The forms that it generates come
//! last, so they are numbered alike when `unpack` has written the graph's forms out beside an `input` or a `piece`.

use std::collections::HashSet;

use super::expansion::{Expansion, edit_vector};
use super::graph::{self, ImageTexture};
use super::names::{names_of, rename};
use crate::compile::assets::pieces::Piece;
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::read::top::Top;
use crate::compile::surface::{Head, InputForm};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::program::schema::{Choice, Spelling};
use crate::program::{AlphaMode, Kind, Texture, TextureFormat};
use crate::sjon::build::{Form, Spell, form};
use crate::sjon::{self, Node};

/// The `input` and `piece` forms whose textures are still placeholders.
pub struct Declared<'a>(Vec<(Top<'a>, &'a str)>);

pub fn declare<'a>(written: &[Top<'a>], reader: &mut Reader<'_>, out: &mut Expansion) -> Declared<'a> {
    let mut declared: Vec<(Top<'a>, &'a str)> = Vec::new();
    for &top in written.iter().filter(|top| matches!(top.head, Head::Input | Head::Piece)) {
        let at = top.at.value("name");
        let Some(name) = at.0.symbol() else {
            reader.form(top.at, &top.head.types(), Spelling::Plain);
            continue;
        };
        if let Some((first, _)) = declared.iter().find(|(_, other)| *other == name) {
            let error = at.error(format!("`{name}` is declared twice")).code(ErrorCode::NameTaken);
            reader.log.push(error.label(first.at.value("name").span(), "first declared here"));
        } else if !reader.log.is_full() {
            declared.push((top, name));
        }
    }
    for (top, name) in declared.iter().filter(|(top, _)| top.head == Head::Piece) {
        if let Some(piece) = open(top.at, reader) {
            connect_feeds(top.at, &piece, written, out);
            out.pieces.insert((*name).into(), piece);
        }
    }
    let graphs = written.iter().filter(|top| top.head == Head::PassGraph).map(|top| top.at);
    let channels = passes(written).chain(graphs).flat_map(|owner| owner.children("channel"));
    let filtered = channels.filter(|channel| channel.value("filter").0.symbol() == Some("mipmap"));
    out.mipmapped.extend(filtered.filter_map(|channel| channel.value("from").0.symbol()).map(String::from));
    for (top, name) in &declared {
        let placeholder = texture(top.at, name, TextureFormat::Rgba8Unorm, out);
        out.add(top.at.span(), placeholder);
    }
    Declared(declared)
}

/// The piece that the `:file` of a form names. If it has none, reading the form reports that.
fn open(at: Place<'_>, reader: &mut Reader<'_>) -> Option<Piece> {
    let file = at.value("file");
    let opened = reader.assets.piece(at.value("name").0.symbol()?, file.0.string()?, file.span());
    opened.map_err(|error| reader.log.push(error)).ok()
}

/// Asks for the mipmaps that a piece's inputs need, and gives a texture to each image that feeds one.
fn connect_feeds(at: Place<'_>, piece: &Piece, written: &[Top<'_>], out: &mut Expansion) {
    let images = names_of(written, &[Kind::Image]);
    let mut textures = Vec::new();
    for (index, feed) in at.children("feed").enumerate() {
        let from = feed.value("from");
        let input = feed.value("input").0;
        let mipmaps = piece.program.input(input.symbol().or(input.string())).is_ok_and(|input| input.mipmaps);
        match from.0.symbol() {
            Some(image) if images.contains(image) => {
                let name = format!("{}__feed{index}", at.value("name").0.symbol().unwrap_or_default());
                let texture = ImageTexture { name: name.clone(), origin: feed.span(), mipmaps };
                texture.of_image(from.spell(), TextureFormat::Rgba8Unorm, out);
                textures.push((from.span(), name));
            }
            Some(name) if mipmaps => _ = out.mipmapped.insert(name.into()),
            _ => {}
        }
    }
    if !textures.is_empty() {
        rename(out.amend(at), &textures.into_iter().collect());
    }
}

/// The texture of an `input` or a `piece`, with no size yet.
fn texture(at: Place<'_>, name: &str, format: TextureFormat, out: &Expansion) -> Form {
    let mipmaps = at.value("mipmaps").0.kind == sjon::Kind::Bool(true) || out.mipmapped.contains(name);
    let usage = ["copy-src", "copy-dst", "texture-binding", "render-attachment"];
    let texture = form("texture").key("name", at.value("name")).key("format", format.word());
    texture.key("usage", usage).key("mipmaps", mipmaps)
}

impl Declared<'_> {
    /// Gives each texture its size and contents, and shows the last piece if nothing else would.
    pub fn finish(self, written: &[Top<'_>], reader: &mut Reader<'_>, out: &mut Expansion) {
        let spans: HashSet<_> = self.0.iter().map(|(top, _)| top.at.span()).collect();
        out.nodes.retain(|node| !spans.contains(&node.span));
        self.show_last_piece(written, reader, out);
        let read = out.textures_named(written);
        // A graph that has an error generates nothing, so what it reads is not known.
        let knows_readers = reader.log.failures() == 0;
        for (Top { head, at }, name) in self.0 {
            let is_read = read.contains(name);
            let is_heard = || out.pieces.get(name).is_some_and(|it| it.program.sound_duration().is_some());
            if knows_readers && !is_read && !is_heard() {
                reader.log.push(unread(at, name, passes(written).next().is_some()));
            }
            let texture = if head == Head::Input {
                input(at, name, is_read, reader, out)
            } else {
                canvas_sized(at, name, out)
            };
            out.add(at.span(), texture);
        }
    }

    /// A document with no passes shows its last piece. So does a graph whose last piece is fed and never read, since
    /// that can only be an effect on the whole picture.
    fn show_last_piece(&self, written: &[Top<'_>], reader: &mut Reader<'_>, out: &mut Expansion) {
        let Some((top, name)) = self.0.iter().rfind(|(top, _)| top.head == Head::Piece) else { return };
        let has = |head| written.iter().any(|top| top.head == head);
        let is_effect =
            || top.at.children("feed").next().is_some() && !out.textures_named(written).contains(*name);
        if has(Head::Listed(Kind::Frame)) || has(Head::PassGraph) && !is_effect() {
            return;
        }
        reader.log.extend(self.hidden_pass(name, written));
        let has_alpha = |piece: &Piece| piece.program.forms().canvas.alpha_mode == AlphaMode::Premultiplied;
        if !has(Head::Canvas) && !has(Head::PassGraph) && out.pieces.get(*name).is_some_and(has_alpha) {
            out.add(top.at.span(), form("canvas").key("alpha-mode", AlphaMode::Premultiplied.word()));
        }
        let step = graph::show(name, top.at.span(), out);
        match out.nodes.iter_mut().find(|node| Place(node).head() == "frame") {
            Some(frame) => {
                let step = Node { span: frame.span, ..step.spell() };
                edit_vector(frame, "perform", |steps| steps.push(step));
            }
            // The graph has an error.
            None if has(Head::PassGraph) => {}
            None => out.add(top.at.span(), form("frame").key("name", "__show_frame").key("perform", [step])),
        }
    }

    /// A warning if the piece that is `shown` hides the last pass, which feeds no piece.
    fn hidden_pass(&self, shown: &str, written: &[Top<'_>]) -> Option<Diagnostic> {
        let at = passes(written).last()?.value("name");
        let name = at.0.symbol()?;
        let mut feeds = self.0.iter().flat_map(|(top, _)| top.at.children("feed"));
        let is_fed = feeds.any(|feed| feed.value("from").0.symbol() == Some(name));
        let warning = at.warning(format!("the canvas shows the piece `{shown}` in place of this pass"));
        let hint = format!("read `{shown}` in this pass, or give that piece `(feed :from {name})`");
        (!is_fed).then(|| warning.code(ErrorCode::Unused).hint(hint))
    }
}

fn passes<'a>(written: &[Top<'a>]) -> impl Iterator<Item = Place<'a>> {
    written.iter().filter(|top| top.head == Head::PassGraph).flat_map(|top| top.at.children("pass"))
}

fn canvas_sized(at: Place<'_>, name: &str, out: &Expansion) -> Form {
    let scale = at.has("scale").then(|| at.value("scale"));
    texture(at, name, TextureFormat::Canvas, out).key("size", "canvas").maybe("scale", scale)
}

/// The texture of an `input`. The file of one that nothing reads may be private, so it is left out.
fn input(at: Place<'_>, name: &str, is_read: bool, reader: &mut Reader<'_>, out: &mut Expansion) -> Form {
    let still = texture(at, name, TextureFormat::Rgba8Unorm, out);
    let path = reader.typed::<InputForm>(at, Spelling::Plain).and_then(|input| input.file);
    let file = at.value("file");
    let holds_piece = path.filter(|_| is_read).map(|path| reader.assets.holds_piece(&path, file.span()));
    match holds_piece {
        Some(Ok(true)) => {
            out.pieces.extend(open(at, reader).map(|piece| (name.into(), piece)));
            canvas_sized(at, name, out)
        }
        Some(Ok(false)) => {
            let [data, image] = ["file", "image"].map(|part| format!("{name}__{part}"));
            out.add(file.span(), form("data").key("name", &data).key("file", file));
            out.add(file.span(), form("image-bitmap").key("name", &image).key("data", data));
            still.key("size", image)
        }
        missing => {
            reader.log.extend(missing.and_then(Result::err));
            still.key("size", Texture::TEST_CARD)
        }
    }
}

fn unread(at: Place<'_>, name: &str, has_passes: bool) -> Diagnostic {
    let cost = if at.head() == "piece" { ", but it is still packed" } else { "" };
    let warning = at.value("name").warning(format!("nothing reads the {} `{name}`{cost}", at.head()));
    let hint = if has_passes {
        let variable = name.replace('-', "_");
        format!(
            "read it in a pass, as `textureSample({variable}, samp, uv)`, or in GLSL through `(channel :index 0 :from {name})`"
        )
    } else {
        format!("give it to a `piece`, with `(feed :from {name})`, or read it in a pass")
    };
    warning.code(ErrorCode::Unused).hint(hint)
}
