//! Input pictures: the textures that whoever plays the piece may replace.

use super::{Forms, Id, Image, Invalid, Program, Texture, TextureSize};

/// A picture that a host may replace, with [`Engine::set_input`](crate::Engine::set_input).
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct InputPicture {
    /// The name of its `input` form.
    pub name: String,
    /// What a person reads. It is untrusted, so never show it as markup.
    pub label: String,
    /// Whether shaders read its mip levels.
    pub mipmaps: bool,
}

impl Texture {
    /// The size of an input that has no default picture, and so shows the test card.
    #[cfg(feature = "sound")]
    pub const TEST_CARD: [u32; 2] = [1280, 720];

    /// Its default picture, if it is an input and that is an image.
    pub fn default_image(&self) -> Option<Id<Image>> {
        match self.size {
            TextureSize::Image(image) if self.input => Some(image),
            _ => None,
        }
    }
}

impl Forms {
    /// The program's own inputs, in order. Those of its layers are not the host's to replace.
    pub fn inputs(&self) -> impl Iterator<Item = Id<Texture>> {
        self.textures.ids().filter(|id| self[*id].input && self.layer_of(*id).is_none())
    }

    /// The input of that name, or with no name the first.
    pub fn input(&self, name: Option<&str>) -> Result<Id<Texture>, Invalid> {
        self.inputs().find(|id| name.is_none_or(|name| self[*id].name == name)).ok_or_else(|| {
            let known: Vec<_> =
                self.inputs().map(|id| format!("`{}`", self[id].name.escape_debug())).collect();
            match name {
                Some(name) if !known.is_empty() => Invalid::whole(format!(
                    "no input is called `{}`; this piece has {}",
                    name.escape_debug(),
                    known.join(", ")
                )),
                _ => Invalid::whole("this piece has no input")
                    .hint("add `(input :name footage)` to its document, and read `footage` in a shader"),
            }
        })
    }

    /// The inputs that a player fills from an image or with the test card, its layers' included. One that no group
    /// binds is left blank.
    pub fn inputs_to_fill(&self) -> Vec<Id<Texture>> {
        let mut is_bound = self.textures.map(|_| false);
        let entries = self.groups.iter().flat_map(|group| &group.entries);
        entries.filter_map(|entry| self.bound_texture(entry.resource)).for_each(|id| is_bound[id] = true);
        self.textures
            .ids()
            .filter(|id| is_bound[*id] && self[*id].input && !self[*id].follows_canvas())
            .collect()
    }

    fn describe_input(&self, id: Id<Texture>) -> InputPicture {
        let Texture { name, label, mipmaps, .. } = &self[id];
        InputPicture { name: name.clone(), label: label.as_ref().unwrap_or(name).clone(), mipmaps: *mipmaps }
    }
}

impl Program {
    /// The pictures that a host may replace, in the order that the document gives them.
    pub fn inputs(&self) -> Vec<InputPicture> {
        self.forms().inputs().map(|id| self.forms().describe_input(id)).collect()
    }

    /// The input of that name, or with no name the first.
    pub fn input(&self, name: Option<&str>) -> Result<InputPicture, Invalid> {
        Ok(self.forms().describe_input(self.forms().input(name)?))
    }
}
