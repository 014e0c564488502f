//! Versions of a program that draw the same, and whose textures can all be looked at.

use std::collections::HashSet;

use crate::program::{Forms, Id, Invalid, Program, RenderPass, StoreOp, Texture, TextureUsage};

impl Program {
    /// The same program, with the usage `texture-binding` for every texture, so that
    /// [`Engine::look_inside`](crate::Engine::look_inside) can read them all.
    pub fn inspectable(&self) -> Result<Self, Invalid> {
        let mut forms = self.forms().clone();
        forms.textures.iter_mut().for_each(|texture| texture.usage.set(TextureUsage::TextureBinding, true));
        self.with_forms(forms)
    }

    /// As [`Self::inspectable`], and its passes store the attachments that they would discard, unless the program could
    /// tell. That makes a depth buffer worth showing, but may make a pass slower.
    pub fn showable(&self) -> Result<Self, Invalid> {
        let own = self.forms();
        let hidden = never_read(own);
        let is_hidden = |surface| own.texture_of(surface).is_some_and(|id| hidden.contains(&id));
        let mut forms = own.clone();
        for pass in forms.render_passes.iter_mut() {
            for color in pass.color_attachments.iter_mut().filter(|color| is_hidden(color.view)) {
                color.store_op = StoreOp::Store;
            }
            for depth in pass.depth_stencil_attachment.iter_mut().filter(|depth| is_hidden(depth.surface())) {
                depth.depth_store_op = depth.depth_store_op.and(Some(StoreOp::Store));
                depth.stencil_store_op = depth.stencil_store_op.and(Some(StoreOp::Store));
            }
        }
        self.with_forms(forms)?.inspectable()
    }
}

/// The textures that no shader and no copy can read, and that no pass loads.
fn never_read(forms: &Forms) -> HashSet<Id<Texture>> {
    let loaded = forms.render_passes.iter().flat_map(RenderPass::loaded_surfaces);
    let loaded: HashSet<_> = loaded.filter_map(|surface| forms.texture_of(surface)).collect();
    let readings = [TextureUsage::TextureBinding, TextureUsage::StorageBinding, TextureUsage::CopySrc];
    let is_read =
        |id| loaded.contains(&id) || readings.iter().any(|usage| forms.textures[id].usage.has(*usage));
    forms.textures.ids().filter(|id| !is_read(*id)).collect()
}
