//! Finds the NaNs that 8 bits a channel cannot hold, with a version of the program in which such passes have doubles.
//!
//! A *double* runs just before its pass, with the same shaders and inputs, and draws to a float texture of its own. The
//! pass still draws what it did, so later passes read what they always do.

use std::collections::HashMap;

use crate::link::Unlinked;
use crate::program::schema::Schema;
use crate::program::{
    ColorAttachment, FormId, Forms, Id, Invalid, LoadOp, Program, RenderCommand, RenderPass, Sequence, Step,
    StoreOp, Surface, Target, Task, Texture, TextureFormat, TextureSize, TextureUsage,
};

/// A double's name is its pass's, and then this.
pub const ENDING: &str = "__double";

const FORMAT: TextureFormat = TextureFormat::Rgba16Float;

/// `program`, with a double for each pass of every draw that can have one, in its layers too.
pub fn with_doubles(program: &Program) -> Result<Program, Invalid> {
    let Unlinked { own, pieces, overrides } = program.unlink()?;
    let mut forms = own.forms().clone();
    let passes = forms.render_passes.ids();
    let doubles: HashMap<_, _> =
        passes.filter_map(|id| Some((Task::Render(id), Task::Render(add_double(&mut forms, id)?)))).collect();
    let with_double = |task: &Task| doubles.get(task).copied().into_iter().chain([*task]);
    for sequence in forms.sequences.iter_mut() {
        sequence.perform = sequence.perform.iter().flat_map(with_double).collect();
    }
    // The two become one step, since a frame places its layers by counting steps.
    for step in forms.frames.iter_mut().flat_map(|frame| &mut frame.perform) {
        if let Step::Render(pass) = *step {
            let perform = with_double(&Task::Render(pass)).collect();
            *step = Step::Sequence(forms.sequences.add(Sequence { perform, ..Sequence::blank() }));
        }
    }
    let pieces = pieces.iter().map(with_doubles).collect::<Result<_, _>>()?;
    Unlinked { own: own.with_forms(forms)?, pieces, overrides }.link()
}

/// Adds the double of a pass that only draws with one pipeline to one 8-bit picture, with no depth and no samples.
fn add_double(forms: &mut Forms, id: Id<RenderPass>) -> Option<Id<RenderPass>> {
    use TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Canvas, Rgba8Unorm, Rgba8UnormSrgb};

    let pass = forms[id].clone();
    let mut pipeline = forms[pass.pipeline?].clone();
    let [color] = &pass.color_attachments[..] else { return None };
    let is_plain = matches!(
        forms.format(color.view),
        Canvas | Rgba8Unorm | Rgba8UnormSrgb | Bgra8Unorm | Bgra8UnormSrgb
    ) && pipeline.multisample.count == 1
        && pass.depth_stencil_attachment.is_none()
        && pass.execute_bundles.is_empty()
        && pass.commands.iter().all(|command| matches!(command, RenderCommand::Draw(_)));
    if !is_plain {
        return None;
    }
    pipeline.fragment.as_mut()?.targets = vec![Target { format: FORMAT, write_mask: 15, blend: None }];
    let picture = match forms.texture_of(color.view) {
        Some(texture) => float_texture(forms[texture].size.clone(), forms[texture].scale),
        None => float_texture(TextureSize::Canvas, 1.0),
    };
    let attachment = ColorAttachment {
        view: Surface::Texture(forms.textures.add(picture)),
        load_op: LoadOp::Clear,
        store_op: StoreOp::Store,
        clear_value: [0.0; 4],
        resolve_target: None,
        depth_slice: None,
    };
    let name = if pass.name.is_empty() { FormId::from(id).made_up_name() } else { pass.name.clone() };
    Some(forms.render_passes.add(RenderPass {
        name: name + ENDING,
        pipeline: Some(forms.render_pipelines.add(pipeline)),
        color_attachments: vec![attachment],
        ..pass
    }))
}

/// A flat texture of that width and height, to draw to and to read.
fn float_texture(mut size: TextureSize, scale: f64) -> Texture {
    if let TextureSize::Extent(sides) = &mut size {
        sides.truncate(2);
    }
    let mut texture = Texture { size, scale, format: FORMAT, ..Texture::blank() };
    texture.usage.set(TextureUsage::RenderAttachment, true);
    texture.usage.set(TextureUsage::TextureBinding, true);
    texture
}
