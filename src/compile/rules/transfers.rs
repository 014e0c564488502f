//! Rules for the actions of a queue that change a texture.

use super::Rules;
use crate::compile::messages::formats::{shown, texture_class};
use crate::compile::messages::place::Place;
use crate::compile::messages::words::count;
use crate::diagnostic::Diagnostic;
use crate::images;
use crate::program::{
    BufferEnd, CopyEnd, CopyTexture, GenerateMipmaps, Id, Size, Surface, SwapTexture, Texture,
    TextureDimension, TextureUsage, Upload, UploadDestination, WriteTexture, triple,
};
use crate::wgsl::Class;

const SHRINK: &str = "make `:size` smaller, or move `:origin`";

fn block([width, height, depth]: [u32; 3]) -> String {
    format!("a block of {width}x{height}x{depth} texels")
}

impl Rules<'_, '_> {
    pub fn copy_texture(&mut self, copy: &CopyTexture, at: Place<'_>) {
        let from = at.child("source").value("texture");
        let to = at.child("destination").value("texture");
        let size = self.forms.copied(copy, Size::DEFAULT).into();
        self.copy_end(&copy.source, size, at, "source");
        self.copy_end(&copy.destination, size, at, "destination");
        let [source, destination] =
            [&copy.source, &copy.destination].map(|end| self.forms.format(end.texture));
        if source.wgpu().remove_srgb_suffix() != destination.wgpu().remove_srgb_suffix() {
            let error =
                to.error(format!("a copy cannot convert {} to {}", shown(source), shown(destination)));
            let hint = "give both the same format; the canvas's is written `preferred-canvas-format`";
            self.report(error.label(from.span(), "the source").hint(hint));
        }
    }

    /// Checks the texture that `size` texels are copied from or to. `side` is the head of that child of
    /// `copy`.
    pub fn copy_end(&mut self, end: &CopyEnd, size: [u32; 3], copy: Place<'_>, side: &str) {
        let at = copy.child(side);
        if let Surface::View(view) = end.texture {
            let texture = &self.forms[self.forms[view].texture].name;
            let error = at.value("texture").error("a copy takes a texture, not a view of one");
            return self.report(
                error.hint(format!("write `{texture}`, and choose a part with `:mip-level` and `:origin`")),
            );
        }
        let (usage, purpose) = match side {
            "source" => (TextureUsage::CopySrc, "to be copied from"),
            _ => (TextureUsage::CopyDst, "to be copied to"),
        };
        self.surface_needs(end.texture, usage, at.value("texture"), purpose);
        if let Surface::Texture(texture) = end.texture {
            let region = Region { texture, mip_level: end.mip_level, origin: &end.origin, size };
            self.report_about(texture, self.region(&region, &block(size), SHRINK, at));
        }
    }

    /// Checks how texels are laid out in a buffer. `side` is the head of that child of `copy`.
    pub fn rows(&mut self, end: &BufferEnd, texture: &CopyEnd, size: &[u32], copy: Place<'_>, side: &str) {
        let [width, height, depth] = triple(size, 1);
        let at = copy.child(side);
        let row =
            u64::from(width) * u64::from(self.forms.format(texture.texture).aspect_size(texture.aspect));
        let write_row = format!(
            "write `:bytes-per-row {}`; rows start a multiple of 256 bytes apart",
            row.next_multiple_of(256)
        );
        let error = match (end.bytes_per_row, end.rows_per_image) {
            (None, _) if height > 1 || depth > 1 => {
                at.error("a copy of several rows needs `:bytes-per-row`").hint(write_row)
            }
            (Some(bytes), _) if u64::from(bytes) < row => at
                .value("bytes-per-row")
                .error(format!("a row of {width} texels takes {row} bytes"))
                .hint(write_row),
            (_, None) if depth > 1 => at
                .error("a copy of several layers needs `:rows-per-image`")
                .hint(format!("write `:rows-per-image {height}`")),
            _ => return,
        };
        self.report(error);
    }

    pub fn upload(&mut self, upload: &Upload, at: Place<'_>) {
        let UploadDestination { texture: id, mip_level, ref origin, .. } = upload.destination;
        let texture = &self.forms[id];
        let image = &self.forms[upload.source.image];
        let Some(size) = self.forms.uploaded(upload) else {
            let name = self.forms.describe(upload.source.image);
            let size = Size::new(image.width, image.height);
            let at = if at.has("size") { at.value("size") } else { at.child("source").value("origin") };
            return self
                .report(at.error(format!("this part reaches outside {name}, which is {size}")).hint(SHRINK));
        };
        let at = at.child("destination");
        for usage in [TextureUsage::CopyDst, TextureUsage::RenderAttachment] {
            self.surface_needs(Surface::Texture(id), usage, at.value("texture"), "to take an image");
        }
        let checked = if !images::takes_images(texture.format) || texture.dimension != TextureDimension::D2 {
            Err(at
                .value("texture")
                .error(format!("WebGPU cannot upload an image to {}", self.forms.describe(id)))
                .hint("use a `2d` texture of format `rgba8unorm`"))
        } else {
            let region = Region { texture: id, mip_level, origin, size: [size.width, size.height, 1] };
            let hint =
                format!("an image is never scaled; `:size {}` makes a texture of its size", image.name);
            self.region(&region, &format!("an image of {size}"), &hint, at)
        };
        self.report_about(id, checked);
    }

    pub fn write_texture(&mut self, write: &WriteTexture, at: Place<'_>) {
        let WriteTexture { texture: id, mip_level, ref origin, .. } = *write;
        self.surface_needs(
            Surface::Texture(id),
            TextureUsage::CopyDst,
            at.value("texture"),
            "to be written to",
        );
        let format = self.forms[id].format;
        let region = Region { texture: id, mip_level, origin, size: write.extent().into() };
        let what = block(region.size);
        let checked = self.region(&region, &what, SHRINK, at).and_then(|()| {
            let texels = write.extent().texels().saturating_mul(format.texel_size().into());
            let needed = texels.saturating_add(write.offset.into());
            let held = self.forms.data_size(write.data);
            if needed <= held {
                return Ok(());
            }
            let data = self.forms.describe(write.data);
            let message = format!("{what} of {} ends at byte {needed}, but {data} has {held}", shown(format));
            Err(at.value("data").error(message).hint("to write a part of the texture, give its `:size`"))
        });
        self.report_about(id, checked);
    }

    pub fn swap_texture(&mut self, swap: &SwapTexture, at: Place<'_>) {
        if !self.forms[swap.texture].feedback {
            let message =
                format!("{} has no previous picture to swap with", self.forms.describe(swap.texture));
            let error = at.value("texture").error(message).hint("give it `:feedback true`");
            self.report_about(swap.texture, Err(error));
        }
    }

    pub fn generate_mipmaps(&mut self, generate: &GenerateMipmaps, at: Place<'_>) {
        let texture = &self.forms[generate.texture];
        let name = self.forms.describe(generate.texture);
        let at = at.value("texture");
        let error = if !texture.has_levels() {
            at.error(format!("{name} has only one mip level")).hint("give it `:mipmaps true`")
        } else if texture_class(texture.format) != Some(Class::Float) {
            at.error(format!("the texels of {} cannot be averaged", shown(texture.format)))
                .hint("use a `unorm` or `float` colour format")
        } else {
            return;
        };
        self.report_about(generate.texture, Err(error));
    }

    /// Checks that a region exists. One of a texture that follows the canvas is checked when the size is
    /// known.
    fn region(&self, region: &Region<'_>, what: &str, hint: &str, at: Place<'_>) -> Result<(), Diagnostic> {
        let texture = &self.forms[region.texture];
        let name = self.forms.describe(region.texture);
        if region.mip_level >= self.forms.level_count(texture, Size::DEFAULT) {
            let error = at.value("mip-level").error(format!("{name} has no mip level {}", region.mip_level));
            return Err(error.hint("levels count from 0, up to its `:mip-level-count`"));
        }
        let level = self.forms.level_extent(texture, region.mip_level, Size::DEFAULT);
        let (origin @ [x, y, z], room) = (triple(region.origin, 0), <[u32; 3]>::from(level));
        let outside = (0..3).find(|&axis| origin[axis].saturating_add(region.size[axis]) > room[axis]);
        let Some(axis) = outside else { return Ok(()) };
        if texture.follows_canvas() {
            return Ok(());
        }
        let size = level.size();
        let layers = count(level.depth as usize, "layer");
        let message =
            format!("{what} at [{x} {y} {z}] does not fit {name}, which is {size} with {layers} there");
        Err(at.value("origin").item(axis).error(message).hint(hint))
    }

    /// Reports an error, if there is one, with a label on the texture that it is about.
    fn report_about(&mut self, texture: Id<Texture>, checked: Result<(), Diagnostic>) {
        if let Err(error) = checked {
            self.report(error.label(self.declared(texture, |at| at), "the texture"));
        }
    }
}

/// A box of texels in one mip level of a texture.
struct Region<'a> {
    texture: Id<Texture>,
    mip_level: u32,
    origin: &'a [u32],
    size: [u32; 3],
}
