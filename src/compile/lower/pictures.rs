//! Marks the texture of each `input`, and makes an empty layer for each piece that sugar has opened.

use std::collections::HashMap;

use crate::compile::assets::pieces::Piece;
use crate::compile::document::Origin;
use crate::compile::messages::place::Place;
use crate::compile::messages::words::one_of;
use crate::compile::read::Reader;
use crate::compile::read::names::Meaning;
use crate::compile::read::time::check_during;
use crate::compile::read::top::Top;
use crate::compile::surface::{Head, PieceForm};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::limits::LABEL_BYTES;
use crate::program::schema::{Schema, Spelling};
use crate::program::{Feed, FormId, Forms, Id, Kind, Layer, Texture};

/// Returns the piece of each layer, in order.
pub fn lower<'a>(
    written: &[Top<'a>],
    mut opened: HashMap<String, Piece>,
    forms: &mut Forms,
    origins: &mut HashMap<FormId, Origin<'a>>,
    reader: &mut Reader<'_>,
) -> Vec<Piece> {
    let mut pieces = Vec::new();
    reader.log.set_default_code(ErrorCode::InvalidValue);
    for &Top { head, at } in written.iter().filter(|top| matches!(top.head, Head::Input | Head::Piece)) {
        let Some(name) = at.value("name").0.symbol() else { continue };
        let before = reader.log.failures();
        let form =
            if head == Head::Piece { reader.typed(at, Spelling::Plain) } else { Some(PieceForm::blank()) };
        let mut references = std::mem::take(&mut reader.references);
        let Some((Meaning::Form(id @ FormId { kind: Kind::Texture, .. }), _)) = reader.names.get(name) else {
            continue;
        };
        if head == Head::Input {
            reader.log.extend(mark_input(&mut forms[id.typed::<Texture>()], at).err());
        }
        let Some((form, piece)) = form.zip(opened.remove(name)) else { continue };
        let layer = layer(name, id.typed(), form, &piece, at).map_err(|error| reader.log.push(error));
        references.push(id);
        let origin = Origin { at, references, is_valid: reader.log.failures() == before };
        origins.insert(forms.layers.add(layer.unwrap_or_else(|()| Layer::blank())).into(), origin);
        pieces.push(piece);
    }
    pieces
}

fn mark_input(texture: &mut Texture, at: Place<'_>) -> Result<(), Diagnostic> {
    let label = at.value("label");
    texture.input = true;
    texture.label = label.0.string().map(String::from);
    if texture.label.as_ref().is_some_and(|text| text.len() > LABEL_BYTES) {
        let error = label.error(format!("this text passes the limit of {LABEL_BYTES} bytes"));
        return Err(error.code(ErrorCode::Limit).hint("shorten it"));
    }
    Ok(())
}

fn layer(
    name: &str,
    picture: Id<Texture>,
    form: PieceForm,
    piece: &Piece,
    at: Place<'_>,
) -> Result<Layer, Diagnostic> {
    if name.contains('.') {
        let error = at.value("name").error("the name of a layer cannot hold a dot");
        return Err(error.hint("a dot joins it to the names of its uniforms; use `_` or `-`"));
    }
    if form.scale == 0.0 {
        let error = at.value("scale").error("`:scale` must be above 0");
        return Err(error.hint("`:scale 0.5` is half the canvas's width and height"));
    }
    check_during(form.during, at)?;
    let mut feeds: Vec<Feed> = Vec::new();
    for (feed, feed_at) in form.feeds.into_iter().zip(at.children("feed")) {
        let input = fed_input(&feed, piece, feed_at)?;
        if let Some(first) = feeds.iter().position(|other| other.input == input) {
            let error = feed_at.error(format!("the input `{}` is fed twice", input.escape_debug()));
            return Err(error
                .code(ErrorCode::Repeated)
                .label(at.nth("feed", first).span(), "it is also fed here"));
        }
        feeds.push(Feed { input, ..feed });
    }
    Ok(Layer { name: name.into(), picture, during: form.during, feeds, ..Layer::blank() })
}

/// The name of the input that a `feed` is for.
fn fed_input(feed: &Feed, piece: &Piece, at: Place<'_>) -> Result<String, Diagnostic> {
    let known: Vec<_> = piece.program.inputs().into_iter().map(|input| input.name).collect();
    let path = &piece.file.path;
    match known.iter().find(|name| !at.has("input") || **name == feed.input) {
        Some(name) => Ok(name.clone()),
        None if known.is_empty() => Err(at
            .error(format!("`{path}` has no input to feed"))
            .code(ErrorCode::UnknownName)
            .hint("remove this `feed`, or give that piece an `input`")),
        None => Err(at
            .value("input")
            .error(format!("`{path}` has no input called `{}`", feed.input))
            .code(ErrorCode::UnknownName)
            .hint(format!("it has {}", one_of(&known)))
            .suggest(&feed.input, &known)),
    }
}
