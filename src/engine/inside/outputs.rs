//! Works out which pictures each pass of a frame writes.

use std::collections::{HashMap, HashSet};

use pngine_wgsl::check::{self, Binding};
use pngine_wgsl::syntax::Tree;
use pngine_wgsl::types::{TextureClass, Type};

use super::lens::Source;
use crate::engine::frame::Drawing;
use crate::engine::shaders::entry_point;
use crate::program::{
    ComputePass, ComputePipeline, Forms, Frame, Id, Layer, Programmable, RenderPass, Resource, ShaderStage,
    StoreOp, Surface, Task, Texture, TextureUsage,
};
use crate::workers;

/// A picture that a program holds.
#[derive(Clone, Copy)]
pub struct Output {
    surface: Surface,
    /// The layer whose canvas [`Surface::Canvas`] means.
    layer: Option<Id<Layer>>,
    rotation: Rotation,
}

/// Which instance of a pool is meant in draw *n*: (*n* + `offset`) mod `period` + `shift`.
#[derive(Clone, Copy)]
struct Rotation {
    offset: u32,
    period: u32,
    shift: u32,
}

impl Rotation {
    const NONE: Self = Self { offset: 0, period: 1, shift: 0 };
}

impl Output {
    pub const CANVAS: Self = Self { surface: Surface::Canvas, layer: None, rotation: Rotation::NONE };

    /// A texture, in the instance that a pass would draw to.
    pub fn texture(forms: &Forms, id: Id<Texture>) -> Self {
        let rotation = Rotation { period: forms[id].pool, ..Rotation::NONE };
        Self { surface: Surface::Texture(id), layer: None, rotation }
    }

    pub fn is_readable(self, forms: &Forms) -> bool {
        forms.texture_of(self.surface).is_none_or(|id| forms[id].usage.has(TextureUsage::TextureBinding))
    }

    /// The picture as it is straight after the pass that writes it.
    pub fn after_pass(self, drawing: &Drawing<'_>) -> Option<Source> {
        self.source(drawing, drawing.history.clock.next_draw)
    }

    /// The picture as it is at the end of a draw. A layer counts its own draws, and has counted this one by then.
    pub fn after_frame(self, drawing: &Drawing<'_>) -> Option<Source> {
        let (forms, history) = (drawing.forms, &drawing.history);
        let draw = match forms.texture_of(self.surface).and_then(|id| forms.layer_of(id)) {
            Some(layer) => history.layers[layer].clock.next_draw.saturating_sub(1),
            None => history.clock.next_draw,
        };
        self.source(drawing, draw)
    }

    fn source(self, drawing: &Drawing<'_>, draw: u64) -> Option<Source> {
        let (forms, resources) = (drawing.forms, &drawing.objects.resources);
        let Rotation { offset, period, shift } = self.rotation;
        let turn = draw.wrapping_add(offset.into()) % u64::from(period);
        let view = match forms.texture_of(self.surface) {
            Some(id) => resources.view_to_read(id, drawing.instance(id, turn + u64::from(shift))),
            None => self.layer.map_or(drawing.canvas, |layer| &resources.layer_canvases[layer]),
        };
        let part = if let Surface::View(view) = self.surface { Some(&forms[view]) } else { None };
        Source::new(view.texture(), part)
    }
}

/// A render or compute pass.
pub struct Pass {
    pub task: Task,
    pub name: String,
    /// The pictures that it leaves behind. The first stands for the pass.
    pub outputs: Vec<Output>,
}

/// The passes of a frame and of its layers, each once, in the order in which they first run.
pub fn passes(forms: &Forms, frame: Id<Frame>) -> Vec<Pass> {
    let mut tasks = Vec::new();
    list_tasks(forms, frame, &mut tasks);
    let mut seen = HashSet::new();
    tasks.retain(|task| seen.insert(*task));
    workers::deep(|| {
        let mut stored = HashMap::new();
        let pass = |task| {
            let outputs = match task {
                Task::Render(id) => attachments(forms, id),
                Task::Compute(id) => storage_textures(forms, &forms[id], &mut stored),
                Task::Queue(_) => return None,
            };
            Some(Pass { task, name: forms.full_name(task), outputs })
        };
        tasks.iter().copied().filter_map(pass).collect()
    })
}

fn list_tasks(forms: &Forms, id: Id<Frame>, tasks: &mut Vec<Task>) {
    let frame = &forms[id];
    let layers_after = |steps: usize, tasks: &mut Vec<Task>| {
        let layers =
            frame.layers.iter().filter(|run| run.after as usize == steps).map(|run| &forms[run.layer]);
        let frames = layers.filter(|layer| !layer.is_idle()).filter_map(Layer::frame);
        frames.for_each(|frame| list_tasks(forms, frame, tasks));
    };
    layers_after(0, tasks);
    tasks.extend(frame.init_steps().flat_map(|step| forms.tasks(step)));
    layers_after(1, tasks);
    for (index, step) in frame.steps().enumerate() {
        tasks.extend(forms.tasks(step));
        layers_after(index + 2, tasks);
    }
}

/// The attachments that a pass keeps: its colours, with each resolved one in place of its samples, and then its depth.
fn attachments(forms: &Forms, id: Id<RenderPass>) -> Vec<Output> {
    let first_of = |surface| Output { surface, layer: forms.layer_of(id), rotation: Rotation::NONE };
    let colors =
        forms[id].color_attachments.iter().filter_map(|color| match (color.resolve_target, color.view) {
            (Some(resolved), _) => Some(first_of(resolved)),
            _ if color.store_op == StoreOp::Discard => None,
            (None, Surface::Texture(texture)) => Some(Output::texture(forms, texture)),
            (None, surface) => Some(first_of(surface)),
        });
    let depth = forms[id].depth_stencil_attachment.iter();
    let kept = depth.filter(|depth| depth.depth_store_op.or(depth.stencil_store_op) == Some(StoreOp::Store));
    colors.chain(kept.map(|depth| first_of(depth.surface()))).collect()
}

/// The textures that a pass's shaders may store into. `stored` remembers [`stored_bindings`].
fn storage_textures(
    forms: &Forms,
    pass: &ComputePass,
    stored: &mut HashMap<Id<ComputePipeline>, Vec<Binding>>,
) -> Vec<Output> {
    let mut outputs = Vec::<Output>::new();
    for run in pass.runs() {
        let bindings = stored.entry(run.pipeline).or_insert_with(|| stored_bindings(forms, run.pipeline));
        for &(slot, binding) in bindings.iter() {
            let Some(group) = run.bound.groups.get(slot as usize).map(|group| &forms[*group]) else {
                continue;
            };
            let Some(entry) = group.entries.iter().find(|entry| entry.binding == binding) else { continue };
            let offset = run.bound.pool_offsets.get(slot as usize).copied().unwrap_or(0);
            let rotation = entry.ping_pong.map_or(Rotation::NONE, |shift| Rotation {
                offset,
                period: group.pool,
                shift,
            });
            let output = match entry.resource {
                Resource::Texture(id) => Output { surface: Surface::Texture(id), layer: None, rotation },
                Resource::View(id) => Output { surface: Surface::View(id), ..Output::CANVAS },
                Resource::Buffer(_) | Resource::Sampler(_) => continue,
            };
            if outputs.iter().all(|known| known.surface != output.surface) {
                outputs.push(output);
            }
        }
    }
    outputs
}

/// Where a pipeline's entry point has a storage texture that it may write. Only the WGSL says so, if the layout is `auto`.
fn stored_bindings(forms: &Forms, pipeline: Id<ComputePipeline>) -> Vec<Binding> {
    let (shader, entry, constants) = forms[pipeline].compute.parts();
    let code = forms[shader].source();
    let tree = Tree::parse(&code);
    let Ok(entry) = entry_point(&tree, ShaderStage::Compute, entry) else { return Vec::new() };
    let overrides: Vec<_> = constants.iter().map(|it| (it.name.as_str(), it.value)).collect();
    let checked = check::entry_point(&tree, entry, &overrides);
    let stored = tree.items.iter().filter_map(|item| {
        let variable = checked.named_value(item.name?)?;
        let Type::Texture(texture) = &variable.ty else { return None };
        variable.binding.filter(|_| matches!(texture.class, TextureClass::Storage { is_writable: true, .. }))
    });
    stored.collect()
}
