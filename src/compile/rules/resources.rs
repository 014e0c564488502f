//! Rules for buffers, textures and samplers.

use super::Rules;
use crate::compile::messages::formats::{
    PORTABLE, attaches_only_in_tier1, lacks_tier1, stores_only_in_tier1,
};
use crate::compile::messages::place::Place;
use crate::diagnostic::Diagnostic;
use crate::program::schema::Choice;
use crate::program::{
    BindingLayout, Buffer, BufferUsage, Extent, GroupLayout, Sampler, Size, StorageTextureLayout, Texture,
    TextureDimension, TextureSize, TextureUsage,
};

impl Rules<'_, '_> {
    pub fn buffer(&mut self, buffer: &Buffer, at: Place<'_>) {
        let size = buffer.size;
        let needed = buffer.data.map_or(0, |data| self.forms.padded_size(data));
        if needed > size.into() {
            let error =
                at.value("size").error(format!("this buffer has {size} bytes, but its data has {needed}"));
            let data = at.value("data").span();
            self.report(
                error.label(data, "the data").hint("leave `:size` out, and the buffer fits its data"),
            );
        }
        if buffer.usage.has(BufferUsage::Uniform) && (1..16).contains(&size) && buffer.file.is_none() {
            let error = at
                .value("size")
                .error(format!("a uniform buffer needs at least 16 bytes, and this has {size}"));
            self.report(error.hint("write `:size 16`; the shader need not use it all"));
        }
        if !buffer.usage.has(BufferUsage::Index) && buffer.file.is_none() {
            self.log.extend(at.ignored(&["index-format"], "without the usage `index`"));
        }
        use BufferUsage::{CopyDst, CopySrc, MapRead, MapWrite};
        for (mapping, partner) in [(MapRead, CopyDst), (MapWrite, CopySrc)] {
            let mut others = buffer.usage;
            others.set(mapping, false);
            others.set(partner, false);
            if buffer.usage.has(mapping)
                && let Some(extra) = others.words().next()
            {
                let mapping = mapping.word();
                let partner = partner.word();
                let message =
                    format!("a `{mapping}` buffer can have only `{partner}` besides, not `{extra}`");
                let hint = match extra {
                    "copy-dst" if needed > 0 => {
                        "a buffer with contents gains `copy-dst`, so this one cannot have any"
                    }
                    _ => "use a second buffer for that, and `copy-buffer-to-buffer` between them",
                };
                return self.report(at.value("usage").word(extra).error(message).hint(hint));
            }
        }
    }

    pub fn texture(&mut self, texture: &Texture, at: Place<'_>) {
        use TextureUsage::{RenderAttachment, StorageBinding};
        let samples = at.value("sample-count");
        let usage = at.value("usage");
        let multisampling = [
            (texture.dimension != TextureDimension::D2, "must be `2d`"),
            (texture.has_levels(), "can have only one mip level"),
            (self.forms.extent(texture, Size::DEFAULT).depth > 1, "can have only one layer"),
            (texture.usage.has(StorageBinding), "cannot have the usage `storage-binding`"),
            (!texture.usage.has(RenderAttachment), "needs the usage `render-attachment`"),
        ];
        if !matches!(texture.sample_count, 1 | 4) {
            self.report(
                samples.error(format!("`:sample-count` must be 1 or 4, but it is {}", texture.sample_count)),
            );
        } else if texture.sample_count == 4
            && let Some((_, rule)) = multisampling.iter().find(|(broken, _)| *broken)
        {
            self.report(samples.error(format!("a multisampled texture {rule}")));
        }
        if at.has("scale") && !texture.follows_canvas() {
            let error = Diagnostic::error(
                at.key("scale"),
                "`:scale` is a share of the canvas, but this size is fixed",
            );
            self.report(error.hint("write `:size canvas`, or remove `:scale`"));
        } else if texture.scale == 0.0 {
            self.report(
                at.value("scale").error("`:scale` must be above 0").hint("half the size is `:scale 0.5`"),
            );
        }
        let Extent { width, height, .. } = self.forms.extent(texture, Size::DEFAULT);
        let side = width.max(height);
        let limit = self.forms.limits.required().max_texture_dimension_2d;
        let is_stated = matches!(texture.size, TextureSize::Extent(_));
        if is_stated && texture.dimension == TextureDimension::D2 && side > limit {
            let message = format!("this texture has a side of {side} texels, and the limit is {limit}");
            let hint = format!(
                "make it smaller, or add `(limits :max-texture-dimension-2d {side})`; most GPUs allow 16384"
            );
            self.report(at.value("size").error(message).hint(hint));
        }
        if texture.feedback && texture.pool > 1 {
            let error = at.value("pool").error("a texture cannot have both `:feedback` and a `:pool`");
            self.report(error.hint("remove `:pool`: feedback already gives it a second picture"));
        }
        if texture.usage.has(RenderAttachment) {
            let at = usage.word("render-attachment");
            if texture.dimension == TextureDimension::D1 {
                self.report(
                    at.error("a `1d` texture cannot be a render attachment")
                        .hint("use a `2d` texture of height 1"),
                );
            } else if attaches_only_in_tier1(texture.format) {
                self.report(at.error(lacks_tier1(texture.format, "an attachment")).hint(PORTABLE));
            }
        }
        if texture.usage.has(StorageBinding) && stores_only_in_tier1(texture.format) {
            let error = usage.word("storage-binding").error(lacks_tier1(texture.format, "a storage texture"));
            self.report(error.hint(PORTABLE));
        }
    }

    pub fn sampler(&mut self, sampler: &Sampler, at: Place<'_>) {
        let filters = [sampler.mag_filter.word(), sampler.min_filter.word(), sampler.mipmap_filter.word()];
        if sampler.max_anisotropy > 1 && filters != ["linear"; 3] {
            let error = at
                .value("max-anisotropy")
                .error("`:max-anisotropy` above 1 needs all three filters to be `linear`");
            self.report(error.hint("add `:mag-filter linear :min-filter linear :mipmap-filter linear`"));
        }
    }

    pub fn group_layout(&mut self, layout: &GroupLayout, at: Place<'_>) {
        for (entry, at) in layout.entries.iter().zip(at.children("entry")) {
            if let BindingLayout::StorageTexture(StorageTextureLayout { format, .. }) = entry.layout
                && stores_only_in_tier1(format)
            {
                let span = at.child("storage-texture").value("format").span();
                self.report(Diagnostic::error(span, lacks_tier1(format, "a storage texture")).hint(PORTABLE));
            }
        }
    }
}
