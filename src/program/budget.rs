//! What a program would cost to build and to draw, against the limits. Sums saturate, since the numbers
//! may be a stranger's.

use std::collections::HashSet;

use super::*;
use crate::limits;

/// Adds up `costs`, and blames the form that takes the sum past `limit`.
fn within(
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
    within(forms, limits::PAYLOAD_BYTES as u64, &what, bytes(forms))?;

    let pixels = costs(&forms.images, |image| u64::from(image.width) * u64::from(image.height));
    within(forms, limits::IMAGE_PIXELS, &format!("{} pixels of images", limits::IMAGE_PIXELS), pixels)?;

    within(forms, limits::GPU_OBJECTS, &format!("{} GPU objects", limits::GPU_OBJECTS), objects(forms))?;

    let commands = commands(forms);
    let steps = forms.frames.entries().flat_map(|(id, frame)| {
        frame.init.iter().copied().map(Step::Compute).chain(frame.steps()).map(move |step| (id, step))
    });
    let what = format!("{} commands in its frames", limits::FRAME_COMMANDS);
    within(forms, limits::FRAME_COMMANDS, &what, steps.map(|(frame, step)| (frame.into(), commands(step))))
}

/// A blob counts each time that a player or `unpack` would make a copy of it, and at least once.
fn bytes(forms: &Forms) -> impl Iterator<Item = (FormId, u64)> {
    let mut instances = HashSet::new();
    let calls =
        forms.wasm_calls.entries().filter(move |(_, call)| instances.insert((call.file, call.instance)));
    let data = forms.data.entries().filter_map(|(id, data)| Some((id.into(), data.file?)));
    let mut counted = forms.blobs.map(|_| false);
    let uses: Vec<(FormId, _)> = data.chain(calls.map(|(id, call)| (id.into(), call.file))).collect();
    uses.iter().for_each(|(_, blob)| counted[*blob] = true);
    let others = forms.blobs.ids().filter(move |blob| !counted[*blob]).map(|blob| (blob.into(), blob));
    let blobs = uses.into_iter().chain(others).map(|(form, blob)| (form, forms[blob].size() as u64));
    costs(&forms.shaders, |shader| shader.code.len() as u64).chain(blobs)
}

fn objects(forms: &Forms) -> impl Iterator<Item = (FormId, u64)> {
    let group = |group: &Group| u64::from(group.pool) * (1 + group.entries.len() as u64);
    let built = forms.group_uses().collect::<HashSet<_>>().into_iter();
    let mut groups: Vec<_> = built.map(|(id, _)| (id.into(), group(&forms[id]))).collect();
    groups.sort_unstable();
    costs(&forms.buffers, |buffer| buffer.pool.into())
        .chain(costs(&forms.textures, |texture| texture.pool.into()))
        .chain(costs(&forms.query_sets, |set| set.count.into()))
        .chain(groups)
        .chain(forms.ids().map(|form| (form, 1)))
}

/// The number of commands that each step records.
fn commands(forms: &Forms) -> impl Fn(Step) -> u64 {
    let render = forms.render_passes.map(|pass| {
        pass.draws().count() + pass.execute_bundles.len() + pass.bind_groups.len() + pass.vertex_buffers.len()
    });
    move |step| {
        1 + match step {
            Step::Render(pass) => render[pass],
            Step::Compute(pass) => forms[pass].commands.len() + forms[pass].bind_groups.len(),
            Step::Queue(queue) => forms[queue].actions.len(),
        } as u64
    }
}

impl Forms {
    /// The most pixels along a side of the canvas.
    pub fn canvas_side(&self) -> u32 {
        self.limits.max_texture_dimension_2d.unwrap_or(0).max(limits::CANVAS_SIDE)
    }

    fn memory(&self, canvas: Size) -> impl Iterator<Item = (FormId, u64)> {
        let texture = move |texture: &Texture| {
            let extent = self.extent(texture, canvas);
            let one = wgpu::Extent3d::default();
            let texel = texture.format.wgpu().theoretical_memory_footprint(one);
            let factors = [extent.width, extent.height, extent.depth_or_array_layers, texture.sample_count];
            let base = factors.into_iter().fold(texel, |bytes, factor| bytes.saturating_mul(factor.into()));
            let levels = if texture.mip_level_count > 1 { base / 3 } else { 0 };
            base.saturating_add(levels).saturating_mul(texture.pool.into())
        };
        costs(&self.buffers, |buffer| u64::from(buffer.size) * u64::from(buffer.pool))
            .chain(costs(&self.textures, texture))
    }

    /// The bytes in all buffers and textures, on a canvas of that size.
    pub fn gpu_memory(&self, canvas: Size) -> u64 {
        self.memory(canvas).fold(0, |total, (_, bytes)| total.saturating_add(bytes))
    }

    /// Refuses a program whose buffers and textures, or whose writes in one draw, would pass `budget`.
    pub fn check_memory(&self, canvas: Size, budget: u64) -> Result<(), Invalid> {
        let what = format!("{} MiB of GPU memory", budget >> 20);
        within(self, budget, &what, self.memory(canvas))
            .map_err(|invalid| invalid.hint("`--gpu-memory` raises the limit, if you trust the program"))?;

        // wgpu stages each write in memory of its own until the draw is done.
        let staged = self.queues.map(|queue| {
            let sizes = queue.actions.iter().map(|action| match action {
                Action::Write(write) => self.source_size(write.data),
                Action::Upload(upload) => {
                    let (image, texture) = (&self[upload.source.image], &self[upload.destination.texture]);
                    texture
                        .format
                        .wgpu()
                        .theoretical_memory_footprint(Size::new(image.width, image.height).into())
                }
                _ => 0,
            });
            sizes.fold(0, u64::saturating_add)
        });
        within(self, budget, &what, staged.entries().map(|(id, bytes)| (id.into(), *bytes)))?;
        self.frames.entries().try_for_each(|(id, frame)| {
            let writes = frame.steps().filter_map(|step| match step {
                Step::Queue(queue) => Some((id.into(), staged[queue])),
                _ => None,
            });
            within(self, budget, &what, writes)
        })
    }
}
