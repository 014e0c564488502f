//! What a program would cost to build and to draw, against the limits. Sums saturate, since the numbers
//! are untrusted.

use std::collections::HashSet;

use super::{
    Action, DrawRun, Extent, FormId, Forms, Id, Invalid, Listed, Shader, Size, Step, Table, Task, Texture,
    TextureFormat,
};
use crate::limits;

/// Adds up `costs`, and blames the form that takes the sum past `limit`.
fn check_total(
    forms: &Forms,
    limit: u64,
    what: &str,
    costs: impl Iterator<Item = (FormId, u64)>,
) -> Result<(), Invalid> {
    let mut total = 0_u64;
    for (form, cost) in costs {
        total = total.saturating_add(cost);
        if total > limit {
            return Err(Invalid::new(forms, form, format!("it takes the program past the limit of {what}")));
        }
    }
    Ok(())
}

fn costs<'a, T: Listed>(
    table: &'a Table<T>,
    cost: impl Fn(&T) -> u64 + 'a,
) -> impl Iterator<Item = (FormId, u64)> {
    table.entries().map(move |(id, form)| (id.into(), cost(form)))
}

pub fn check(forms: &Forms) -> Result<(), Invalid> {
    if let Some(form) = forms.ids().find(|form| forms.name(*form).len() > limits::NAME_BYTES) {
        let message =
            format!("the name of a `{}` passes the limit of {} bytes", form.kind.head(), limits::NAME_BYTES);
        return Err(Invalid { form: Some(form), ..Invalid::whole(message) }.at("name"));
    }

    let what = format!("{} MiB of data and code", limits::PAYLOAD_BYTES >> 20);
    check_total(forms, limits::PAYLOAD_BYTES as u64, &what, bytes(forms))?;

    let pixels = costs(&forms.images, |image| u64::from(image.width) * u64::from(image.height));
    check_total(forms, limits::IMAGE_PIXELS, &format!("{} pixels of images", limits::IMAGE_PIXELS), pixels)?;

    check_total(forms, limits::GPU_OBJECTS, &format!("{} GPU objects", limits::GPU_OBJECTS), objects(forms))?;

    // A player records each pass as it loads, whether or not a frame lists it.
    let commands = forms.step_costs(commands(forms));
    let passes = forms.render_passes.ids().map(|pass| (pass.into(), commands(Step::Render(pass))));
    check_total(
        forms,
        limits::FRAME_COMMANDS,
        &format!("{} commands in its passes", limits::FRAME_COMMANDS),
        passes,
    )?;

    let steps = forms.frames.entries().flat_map(|(id, frame)| frame.all_steps().map(move |step| (id, step)));
    let what = format!("{} commands in its frames", limits::FRAME_COMMANDS);
    check_total(
        forms,
        limits::FRAME_COMMANDS,
        &what,
        steps.map(|(frame, step)| (frame.into(), commands(step))),
    )
}

/// The bytes of code and data in each form. A blob counts once for each copy that a player or `unpack` would
/// make of it, and at least once.
pub fn bytes(forms: &Forms) -> impl Iterator<Item = (FormId, u64)> {
    let mut instances = HashSet::new();
    let calls =
        forms.wasm_calls.entries().filter(move |(_, call)| instances.insert((call.file, call.instance)));
    let data = forms.data.entries().filter_map(|(id, data)| Some((id.into(), data.file?)));
    let mut counted = forms.blobs.map(|_| false);
    let uses: Vec<(FormId, _)> = data.chain(calls.map(|(id, call)| (id.into(), call.file))).collect();
    uses.iter().for_each(|(_, blob)| counted[*blob] = true);
    let others = forms.blobs.ids().filter(move |blob| !counted[*blob]).map(|blob| (blob.into(), blob));
    let blobs = uses.into_iter().chain(others).map(|(form, blob)| (form, forms[blob].size() as u64));
    let text = |shader: &Shader| {
        (shader.code.len() + shader.clamps.iter().map(|clamp| clamp.text.len()).sum::<usize>()) as u64
    };
    costs(&forms.shaders, text).chain(blobs)
}

/// The number of GPU objects that each form needs.
fn objects(forms: &Forms) -> impl Iterator<Item = (FormId, u64)> {
    // Each feedback texture is either swapped or not, and a group is built for every combination.
    let group_costs = forms.groups.map(|group| {
        let combinations = 2_u64.saturating_pow(forms.feedback_textures(group).len() as u32);
        combinations.saturating_mul(u64::from(group.pool) * (1 + group.entries.len() as u64))
    });
    // Each mip level that is generated has two views and a group.
    let mipmapped = forms.mipmapped_textures().into_iter();
    let levels = mipmapped.map(|id| (id.into(), mipmap_passes(forms, id).saturating_mul(6)));
    let built = forms.group_uses().collect::<HashSet<_>>().into_iter();
    let mut groups: Vec<_> = built.map(|(id, _)| (id.into(), group_costs[id])).collect();
    groups.sort_unstable();
    costs(&forms.buffers, |buffer| buffer.pool.into())
        .chain(costs(&forms.textures, |texture| texture.instances().into()))
        .chain(costs(&forms.query_sets, |set| set.count.into()))
        .chain(groups)
        .chain(levels)
        .chain(forms.ids().map(|form| (form, 1)))
}

/// The most passes that it can take to generate a texture's mipmaps, on any canvas.
fn mipmap_passes(forms: &Forms, texture: Id<Texture>) -> u64 {
    let largest = Size::new(forms.canvas_side(), forms.canvas_side());
    let levels = forms.level_count(&forms[texture], largest);
    let extent = forms.extent(&forms[texture], largest);
    u64::from(levels - 1) * u64::from(extent.depth)
}

/// The number of commands that each pass and queue records.
fn commands(forms: &Forms) -> impl Fn(Task) -> u64 {
    let run = |run: DrawRun<'_>| {
        let slots = run.state.map_or(0, |state| state.bound.groups.len() + state.vertex_buffers.len());
        (usize::from(run.set.is_some()) + slots + run.draws().count()) as u64
    };
    let bundles =
        forms.bundles.map(|bundle| if bundle.commands.is_empty() { 1 } else { bundle.runs().map(run).sum() });
    let render = forms.render_passes.map(|pass| {
        pass.runs().map(run).chain(pass.execute_bundles.iter().map(|bundle| bundles[*bundle])).sum::<u64>()
    });
    let compute = forms.compute_passes.map(|pass| {
        (pass.commands.len() + pass.runs().map(|run| run.bound.groups.len()).sum::<usize>()) as u64
    });
    let action = |action: &Action| match action {
        Action::GenerateMipmaps(generate) => mipmap_passes(forms, generate.texture).max(1),
        _ => 1,
    };
    let queues = forms.queues.map(|queue| queue.actions.iter().map(action).fold(1, u64::saturating_add));
    move |task| match task {
        Task::Render(pass) => 1 + render[pass],
        Task::Compute(pass) => 1 + compute[pass],
        Task::Queue(queue) => queues[queue],
    }
}

fn canvas_bytes(canvas: Size, format: TextureFormat) -> u64 {
    (u64::from(canvas.width) * u64::from(canvas.height)).saturating_mul(format.texel_size().into())
}

impl Forms {
    /// The most pixels along a side of the canvas.
    pub fn canvas_side(&self) -> u32 {
        self.limits.max_texture_dimension_2d.unwrap_or(0).max(limits::CANVAS_SIDE)
    }

    /// The bytes in each buffer, texture and layer's canvas, on a canvas of that size.
    pub fn memory(&self, canvas: Size) -> impl Iterator<Item = (FormId, u64)> {
        let buffers = self.buffers.entries().map(move |(id, buffer)| {
            (id.into(), buffer.length(self.canvas_of(id, canvas)).saturating_mul(buffer.pool.into()))
        });
        let textures = self.textures.entries().map(move |(id, texture)| {
            let texel = u64::from(texture.format.texel_size()) * u64::from(texture.sample_count);
            let base = self.extent(texture, self.canvas_of(id, canvas)).texels().saturating_mul(texel);
            let levels = if texture.has_levels() { base / 3 } else { 0 };
            (id.into(), base.saturating_add(levels).saturating_mul(texture.instances().into()))
        });
        let layers = self.layers.entries().map(move |(id, layer)| {
            (id.into(), canvas_bytes(self.layer_size(id, canvas), self[layer.picture].format))
        });
        buffers.chain(textures).chain(layers)
    }

    /// The bytes in a canvas of that size, and in all buffers and textures.
    pub fn gpu_memory(&self, canvas: Size) -> u64 {
        self.memory(canvas).fold(canvas_bytes(canvas, TextureFormat::Canvas), |total, (_, bytes)| {
            total.saturating_add(bytes)
        })
    }

    /// Refuses a program whose canvas, buffers and textures, or whose writes in one draw, would pass `budget`.
    pub fn check_memory(&self, canvas: Size, budget: u64) -> Result<(), Invalid> {
        let what = format!("{} MiB of GPU memory", budget >> 20);
        check_total(self, budget, &what, self.memory(canvas)).map_err(Invalid::over_budget)?;
        let needed = self.gpu_memory(canvas);
        if needed > budget {
            return Err(Invalid::canvas_over_budget(canvas, needed, budget));
        }

        // wgpu stages each write in memory of its own until the draw is done.
        let staged = self.queues.map(|queue| {
            let sizes = queue.actions.iter().map(|action| match action {
                Action::Write(write) => self.source_size(write.data),
                Action::CopySamples(_) => super::CopySamples::BYTES,
                Action::Upload(upload) => {
                    let image = &self[upload.source.image];
                    let texture = &self[upload.destination.texture];
                    u64::from(image.width) * u64::from(image.height) * u64::from(texture.format.texel_size())
                }
                Action::WriteTexture(write) => {
                    // wgpu pads each row.
                    let Extent { width, height, depth } = write.extent();
                    let row = u64::from(width) * u64::from(self[write.texture].format.texel_size());
                    row.next_multiple_of(256).saturating_mul(u64::from(height) * u64::from(depth))
                }
                _ => 0,
            });
            sizes.fold(0, u64::saturating_add)
        });
        check_total(self, budget, &what, staged.entries().map(|(id, bytes)| (id.into(), *bytes)))?;
        let staged = self.step_costs(|task| Step::from(task).queue().map_or(0, |queue| staged[queue]));
        self.frames.entries().try_for_each(|(id, frame)| {
            let writes = frame.all_steps().map(|step| (id.into(), staged(step)));
            check_total(self, budget, &what, writes)
        })
    }
}
