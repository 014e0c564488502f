//! Rules for inputs, and for the textures that feed layers.

use super::Rules;
use crate::compile::messages::formats::texture_class;
use crate::compile::messages::place::Place;
use crate::program::schema::Schema;
use crate::program::{Action, FormId, Id, Kind, Layer, Size, Texture, TextureDimension, TextureUsage};
use crate::wgsl::Class;

impl Rules<'_, '_> {
    pub fn layer(&mut self, layer: &Layer, at: Place<'_>) {
        for (feed, at) in layer.feeds.iter().zip(at.children("feed")) {
            let at = at.value("from");
            let texture = &self.forms[feed.from];
            let is_flat = texture.dimension == TextureDimension::D2
                && self.forms.extent(texture, Size::DEFAULT).depth == 1;
            if !is_flat || texture.sample_count > 1 || texture_class(texture.format) != Some(Class::Float) {
                let hint = "it takes one flat picture, in a `unorm` or `float` format and with one sample";
                self.report(at.error("an input cannot be fed from this").hint(hint));
            }
            self.needs(
                feed.from.into(),
                texture.usage,
                TextureUsage::TextureBinding,
                at.span(),
                "to feed a piece",
            );
        }
    }

    /// Refuses a form that does more with an input than bind it or take its size. The host's texture may allow no more.
    pub fn inputs_are_only_read(&mut self, id: FormId, at: Place<'_>) -> bool {
        let forms = self.forms;
        let mut used: Vec<Id<Texture>> = Vec::new();
        match id.kind {
            Kind::View => used.push(forms.views[id.typed()].texture),
            Kind::RenderPass => {
                used.extend(forms.render_passes[id.typed()].surfaces().filter_map(|it| forms.texture_of(it)));
            }
            Kind::Queue => {
                for action in
                    forms.queues[id.typed()].actions.iter().filter(|it| !matches!(it, Action::Write(_)))
                {
                    action.to_value().each_id(&mut |kind, index| {
                        used.extend((kind == Kind::Texture).then(|| Id::new(*index as usize)));
                    });
                }
            }
            _ => {}
        }
        let Some(input) = used.into_iter().find(|texture| forms[*texture].input) else { return true };
        let error = at.error(format!("this `{}` cannot use the input `{}`", at.head(), forms[input].name));
        self.report(error.hint(
            "an input can be bound with `(entry :texture …)`, and can give its size to a `dispatch` or a \
             `write-buffer`; for anything else, draw it into a texture first",
        ));
        false
    }
}
