//! Prints the textures that stand for an `input` or a `piece` as those forms again.

use std::collections::HashSet;

use super::print::Printer;
use crate::program::{FormId, Forms, Id, Program, Texture};
use crate::sjon::Node;
use crate::sjon::build::{Spell, Text, form};

impl Forms {
    /// The forms that compiling an `input` or a `piece` generates.
    pub(super) fn implied_by_pictures(&self) -> HashSet<FormId> {
        let mut implied = HashSet::new();
        for (id, layer) in self.layers.entries() {
            implied.extend([id.into(), FormId::from(layer.picture)]);
        }
        for id in self.inputs() {
            implied.insert(id.into());
            let image = self[id].default_image();
            implied
                .extend(image.into_iter().flat_map(|image| [image.into(), FormId::from(self[image].data)]));
        }
        implied
    }
}

impl Printer<'_> {
    /// The `input` or the `piece` that a texture stands for, if it does. `pieces` are those of the layers.
    pub(super) fn picture(&mut self, id: Id<Texture>, pieces: &[Program]) -> Option<Node> {
        let forms = self.forms;
        let texture = &forms[id];
        let layer = forms.layers.iter().zip(pieces).find(|(layer, _)| layer.picture == id);
        let blob = texture.default_image().and_then(|image| forms[forms[image].data].file);
        let path = match layer {
            Some((_, piece)) => Some(self.assets.piece_path(piece, &texture.name)),
            None => blob.map(|blob| self.assets.path(blob, 0, &texture.name).to_owned()),
        };
        let head = if texture.input { "input" } else { layer.and(Some("piece"))? };
        let own = form(head).key("name", &texture.name).maybe("file", path.map(Text));
        let own = own
            .maybe("label", texture.label.as_deref().map(Text))
            .maybe("mipmaps", texture.mipmaps.then_some(true));
        let Some((layer, _)) = layer.filter(|_| !texture.input) else { return Some(own.spell()) };
        let feeds = layer.feeds.iter().map(|feed| {
            form("feed").key("input", Node::name(&feed.input)).key("from", &forms[feed.from].name)
        });
        let own = own.maybe("scale", (texture.scale != 1.0).then_some(texture.scale));
        Some(own.maybe("during", layer.during).children(feeds).spell())
    }
}
