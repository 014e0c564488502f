//! Fills in what one form implies about itself or about the textures that it names.

use crate::compile::messages::place::Place;
use crate::diagnostic::Diagnostic;
use crate::limits::CANVAS_SIDE;
use crate::program::{
    Action, DepthView, Forms, Id, Queue, RenderPass, Size, TextureFormat, TextureUsage, View, triple,
};

impl Forms {
    /// Gives a texture the formats and the mip levels that this view of it needs.
    pub(super) fn complete_view(&mut self, id: Id<View>) {
        let View { texture, format, base_mip_level, mip_level_count, .. } = self[id];
        let texture = &mut self[texture];
        // The format of one aspect of a depth texture need not be listed in `view_formats`.
        let differs = |format: &TextureFormat| {
            format.wgpu() != texture.format.wgpu() && format.wgpu().has_color_aspect()
        };
        let new = format.filter(|format| differs(format) && !texture.view_formats.contains(format));
        texture.view_formats.extend(new);

        // On a small canvas, the texture would otherwise lose the levels that the view shows.
        let levels = base_mip_level.saturating_add(mip_level_count.unwrap_or(1));
        if texture.mipmaps && texture.follows_canvas() && levels <= CANVAS_SIDE.ilog2() + 1 {
            texture.mip_level_count = texture.mip_level_count.max(levels);
        }
    }

    /// Gives textures the usages that generating their mipmaps takes, and each `write-texture` its size.
    pub(super) fn complete_queue(&mut self, id: Id<Queue>, at: Place<'_>) -> Result<(), Diagnostic> {
        for (index, at) in at.all_children().enumerate() {
            match &self[id].actions[index] {
                Action::GenerateMipmaps(generate) => {
                    let texture = generate.texture;
                    self[texture].usage.set(TextureUsage::TextureBinding, true);
                    self[texture].usage.set(TextureUsage::RenderAttachment, true);
                }
                Action::WriteTexture(write) if write.size.is_empty() => {
                    let mut write = write.clone();
                    let texture = &self[write.texture];
                    if texture.follows_canvas() {
                        let error = at.error("this texture follows the canvas, so the write needs a `:size`");
                        return Err(error.hint("give the data's size in texels, as in `:size [16 16]`"));
                    }
                    let room: [u32; 3] = self.level_extent(texture, write.mip_level, Size::DEFAULT).into();
                    let rest = room.into_iter().zip(triple(&write.origin, 0));
                    write.size = rest.map(|(room, start)| room.saturating_sub(start).max(1)).collect();
                    self[id].actions[index] = Action::WriteTexture(write);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Names the texture of a depth attachment, and keeps its `view` only if that says more.
    pub(super) fn complete_render_pass(&mut self, id: Id<RenderPass>) {
        let Forms { render_passes, views, .. } = self;
        let Some(depth) = &mut render_passes[id].depth_stencil_attachment else { return };
        match depth.view {
            Some(DepthView::Texture(texture)) => {
                depth.texture = texture;
                depth.view = None;
            }
            Some(DepthView::View(view)) => depth.texture = views[view].texture,
            None => {}
        }
    }
}
