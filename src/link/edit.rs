//! Adds and removes the layers of a finished program, and changes the default pictures of its inputs.

use super::Unlinked;
use crate::program::schema::Schema;
use crate::program::{
    FormId, Forms, Id, Invalid, Layer, LayerRun, Program, Texture, TextureFormat, TextureSize,
};

impl Program {
    /// This program with the test card as the default of the input `name`. A host that replaces the input saves the
    /// work of decoding the stored picture, and silences a stored piece.
    pub fn without_input_default(&self, name: &str) -> Result<Self, Invalid> {
        self.unlink()?.without_input_default(name)?.link()
    }

    /// This program with `piece` playing in the input `name`, at the size of the canvas and with its sound. The
    /// piece's uniforms are set as `name.uniform`.
    pub fn with_input_piece(&self, name: &str, piece: &Self) -> Result<Self, Invalid> {
        if !piece.has_frame() {
            return Err(Invalid::no_frame());
        }
        let mut parts = self.unlink()?.without_input_default(name)?;
        let mut forms = parts.own.forms().clone();
        let picture = forms.input(Some(name))?;
        forms[picture].size = TextureSize::Canvas;
        forms[picture].format = TextureFormat::Canvas;
        let layer = forms.layers.add(Layer { name: name.into(), picture, ..Layer::blank() });
        forms.frames.iter_mut().for_each(|frame| frame.layers.insert(0, LayerRun { layer, after: 0 }));
        parts.own = parts.own.with_forms(forms)?;
        parts.pieces.push(piece.clone());
        parts.link()
    }
}

impl Unlinked {
    fn without_input_default(self, name: &str) -> Result<Self, Invalid> {
        let mut forms = self.own.forms().clone();
        let input = forms.input(Some(name))?;
        forms[input].size = TextureSize::Extent(Texture::TEST_CARD.into());
        forms[input].format = TextureFormat::Rgba8Unorm;
        if let Some(layer) = forms.layers.ids().find(|id| forms[*id].picture == input) {
            return self.without_layer(forms, layer);
        }
        Ok(Self { own: self.own.with_forms(forms)?, ..self })
    }

    /// These parts without the layers that are neither seen nor heard.
    #[cfg(feature = "compiler")]
    pub fn without_unread_layers(self) -> Result<Self, Invalid> {
        use crate::program::Kind;

        let forms = self.own.forms();
        let mut references = forms.textures.map(|_| 0);
        for id in forms.ids() {
            forms.value(id).each_id(&mut |kind, &mut index| {
                if kind == Kind::Texture {
                    references[FormId { kind, index }.typed()] += 1;
                }
            });
        }
        let is_unread = |layer: &Id<Layer>| {
            let picture = forms[*layer].picture;
            // The layer itself refers to its picture.
            references[picture] == 1
                && !forms[picture].input
                && self.pieces[layer.index()].sound_duration().is_none()
        };
        let Some(layer) = forms.layers.ids().find(is_unread) else { return Ok(self) };
        let forms = forms.clone();
        self.without_layer(forms, layer)?.without_unread_layers()
    }

    /// These parts with `forms` as their own, less one layer.
    fn without_layer(mut self, mut forms: Forms, layer: Id<Layer>) -> Result<Self, Invalid> {
        self.overrides.retain(|it| forms.layer_of_uniform(&it.name).is_none_or(|(other, _)| other != layer));
        self.pieces.remove(layer.index());
        forms.frames.iter_mut().for_each(|frame| frame.layers.retain(|run| run.layer != layer));
        Ok(Self { own: self.own.with_forms(forms.retain(|id| id != FormId::from(layer)))?, ..self })
    }
}
