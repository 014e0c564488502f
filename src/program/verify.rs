//! The one pass that makes an untrusted program safe to index and to allocate for.
//!
//! WebGPU's own rules are left to wgpu, which checks them as the engine builds the program.

use std::collections::BTreeMap;

use pngine_wgsl::depth;
use pngine_wgsl::syntax::Tree;

use super::schema::{Field, Schema, Type, Value};
use super::{Action, AnyDraw, BufferUsage, DrawRun, FormId, Forms, Kind, RenderCommand, Uniform, budget};
use crate::{limits, workers};

/// A program that breaks a rule of the format, or passes a limit.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Invalid {
    pub(crate) form: Option<FormId>,
    /// The key of the form, or of a child of it, that is at fault.
    pub(crate) key: Option<&'static str>,
    pub(crate) message: String,
    pub(crate) hint: Option<&'static str>,
    /// Whether the size that was asked for is at fault, rather than a part of the program.
    pub(crate) blames_canvas: bool,
    pub(crate) is_over_budget: bool,
}

impl Invalid {
    /// Whether the program would pass with a larger budget of GPU memory.
    pub fn is_over_budget(&self) -> bool {
        self.is_over_budget
    }

    /// What to do about it, if there is something to say.
    pub fn remedy(&self) -> Option<&'static str> {
        self.hint
    }

    pub(crate) fn new(forms: &Forms, form: impl Into<FormId>, problem: impl std::fmt::Display) -> Self {
        let form = form.into();
        Self { form: Some(form), ..Self::whole(format!("{}: {problem}", forms.describe(form))) }
    }

    pub(crate) fn whole(message: impl Into<String>) -> Self {
        Self {
            form: None,
            key: None,
            message: message.into(),
            hint: None,
            blames_canvas: false,
            is_over_budget: false,
        }
    }

    pub(crate) fn hint(self, hint: &'static str) -> Self {
        Self { hint: Some(hint), ..self }
    }

    /// Marks it as an error that a larger budget of GPU memory would fix.
    pub(crate) fn over_budget(self) -> Self {
        Self { is_over_budget: true, ..self.hint("raise the memory budget, if you trust the program") }
    }

    pub(crate) fn at(self, key: &'static str) -> Self {
        Self { key: Some(key), ..self }
    }

    pub(crate) fn canvas(message: String) -> Self {
        Self { blames_canvas: true, ..Self::whole(message) }
    }

    /// For a picture of that size, which takes `needed` bytes to draw.
    pub(crate) fn canvas_over_budget(size: super::Size, needed: u64, budget: u64) -> Self {
        let needed = needed.div_ceil(1 << 20);
        let budget = budget >> 20;
        let message =
            format!("drawing at {size} takes {needed} MiB, past the limit of {budget} MiB of GPU memory");
        Self::canvas(message).over_budget()
    }

    pub(crate) fn no_frame() -> Self {
        Self::whole("there is no frame, so there is nothing to draw")
            .hint("add `(frame :name main :perform […])`, listing the passes and queues to run")
    }

    pub(crate) fn too_many_values() -> Self {
        Self::whole(format!(
            "the program passes the limit of {} keys and list elements",
            limits::PROGRAM_VALUES
        ))
    }
}

/// Turns `value` into the forms of a program, if they are valid.
pub fn verify(value: Value) -> Result<Forms, Invalid> {
    let mut schema = SchemaCheck::default();
    let root = Field::new("program", Forms::TYPE);
    schema.check(&root, root.ty, &value).map_err(Invalid::whole)?;
    if schema.values > limits::PROGRAM_VALUES {
        return Err(Invalid::too_many_values());
    }
    let forms = Forms::from_value(value);
    if let Some((kind, index)) =
        schema.highest.into_iter().find(|(kind, index)| *index as usize >= forms.count(*kind))
    {
        return Err(Invalid::whole(format!(
            "the program refers to {} {index}, which does not exist",
            kind.head()
        )));
    }
    if let Some((key, rule)) = forms.limits.impossible() {
        return Err(Invalid::whole(format!("the limit `{key}` must be {rule}")));
    }
    forms.check_layers()?;
    budget::check(&forms)?;
    check_blobs(&forms)?;
    forms.check_tracks()?;
    workers::deep(|| check_shaders(&forms))?;
    check_forms(&forms)?;
    check_uniforms(&forms)?;
    Ok(forms)
}

impl Forms {
    /// How many keys and list elements it has, as [`limits::PROGRAM_VALUES`] counts them.
    #[cfg(feature = "compiler")]
    pub fn value_count(&self) -> usize {
        let mut schema = SchemaCheck::default();
        let root = Field::new("program", Self::TYPE);
        _ = schema.check(&root, root.ty, &self.to_value());
        schema.values
    }
}

/// Checks the ranges and counts that the schema states, and tallies what later checks need.
#[derive(Default)]
struct SchemaCheck {
    /// How many keys and list elements there are.
    values: usize,
    /// The highest id of each kind.
    highest: BTreeMap<Kind, u32>,
}

impl SchemaCheck {
    fn check(&mut self, field: &Field, ty: Type, value: &Value) -> Result<(), String> {
        let key = || field.key();
        let number =
            |number| field.check_number(number).map_err(|rule| format!("`:{}` must be {rule}", key()));
        let count =
            |count| field.check_count(count).map_err(|rule| format!("`:{}` needs {rule} items", key()));
        match (ty, value) {
            (Type::Optional(inner), _) => self.check(field, *inner, value),
            (Type::Flags(choice), Value::U32(bits)) if bits >> choice.members.len() != 0 => {
                Err(format!("`:{}` has an unknown flag", key()))
            }
            (Type::Flags(_), Value::U32(bits)) => count(bits.count_ones() as usize),
            (_, Value::U32(value)) => number((*value).into()),
            (_, Value::F32(value)) => number((*value).into()),
            (_, Value::F64(value)) => number(*value),
            (_, Value::Id(kind, index)) => {
                let highest = self.highest.entry(*kind).or_default();
                *highest = (*index).max(*highest);
                Ok(())
            }
            (Type::List(item) | Type::Array(item, _), Value::List(items)) => {
                self.values += items.len();
                count(items.len())?;
                items.iter().try_for_each(|value| self.check(field, *item, value))
            }
            (_, Value::Choice(index, _)) if *index as usize >= field.members => {
                Err(format!("`:{}` cannot be of that kind", key()))
            }
            (Type::Choice(choice), Value::Choice(index, payload)) => {
                choice.members[*index as usize].payload.map_or(Ok(()), |ty| self.check(field, ty, payload))
            }
            (Type::Form(form), Value::Form(values)) => {
                self.values += values.len();
                form.fields
                    .iter()
                    .zip(values)
                    .try_for_each(|(field, value)| self.check(field, field.ty, value))
            }
            _ => Ok(()),
        }
    }
}

fn check_blobs(forms: &Forms) -> Result<(), Invalid> {
    for (id, blob) in forms.blobs.entries() {
        if !blob.bytes.len().is_multiple_of(blob.stride as usize)
            || blob.row_indices().any(|row| row.is_none())
        {
            return Err(Invalid::new(forms, id, "its rows do not add up"));
        }
    }
    Ok(())
}

/// Needs a deep stack.
fn check_shaders(forms: &Forms) -> Result<(), Invalid> {
    for (id, shader) in forms.shaders.entries() {
        if shader.code.len() > limits::WGSL_BYTES || shader.supplied.len() > limits::WGSL_BYTES {
            let problem = format!("it passes the limit of {} MiB of WGSL", limits::WGSL_BYTES >> 20);
            return Err(Invalid::new(forms, id, problem));
        }
        let source = shader.source();
        depth::check(&Tree::parse(&source)).map_err(|error| Invalid::new(forms, id, error))?;
        let mut offset = 0_usize;
        for clamp in &shader.clamps {
            offset = offset.saturating_add(clamp.after as usize);
            if !source.is_char_boundary(offset) {
                return Err(Invalid::new(forms, id, "a clamp has no place in its text"));
            }
        }
    }
    Ok(())
}

fn check_forms(forms: &Forms) -> Result<(), Invalid> {
    let require = |holds: bool, form: FormId, problem: &str| {
        if holds { Ok(()) } else { Err(Invalid::new(forms, form, problem)) }
    };
    for (id, data) in forms.data.entries() {
        require(data.file.is_some() != data.wasm.is_some(), id.into(), "it needs exactly one source")?;
    }
    for (id, image) in forms.images.entries() {
        require(forms[image.data].file.is_some(), id.into(), "its data is no file")?;
    }
    for (id, buffer) in forms.buffers.entries() {
        let fits = buffer.data.is_none_or(|data| forms.padded_size(data) <= buffer.size.into());
        require(fits, id.into(), "it is smaller than its data")?;
        let has_contents = buffer.data.is_some() || buffer.file.is_some();
        require(
            !has_contents || !buffer.follows_canvas(),
            id.into(),
            "it has contents, which a resize would lose",
        )?;
    }
    for (id, queue) in forms.queues.entries() {
        for action in &queue.actions {
            require(
                action.data().is_none_or(|data| forms[data].file.is_some()),
                id.into(),
                "it writes `wasm-data`",
            )?;
            if let Action::Upload(upload) = action {
                require(
                    forms.uploaded(upload).is_some(),
                    id.into(),
                    "it uploads a part that its image lacks",
                )?;
            }
            if let Action::SwapTexture(swap) = action {
                require(forms[swap.texture].feedback, id.into(), "it swaps a texture that has no feedback")?;
            }
        }
    }
    for (id, frame) in forms.frames.entries() {
        require(
            frame.init.is_empty() || frame.init_passes.is_empty(),
            id.into(),
            "it has two `:init` lists",
        )?;
    }
    for (id, texture) in forms.textures.entries() {
        require(!texture.feedback || texture.pool == 1, id.into(), "it has both feedback and a pool")?;
        let is_short = texture.label.as_ref().is_none_or(|label| label.len() <= limits::LABEL_BYTES);
        require(is_short, id.into(), "its label is too long")?;
    }
    for (id, pass) in forms.render_passes.entries() {
        check_viewports([&pass.viewport, &pass.viewport_share])
            .map_err(|problem| Invalid::new(forms, id, problem))?;
        pass.runs().try_for_each(check_run).map_err(|problem| Invalid::new(forms, id, problem))?;
    }
    let has_feedback = forms.groups.map(|group| !forms.feedback_textures(group).is_empty());
    for (id, bundle) in forms.bundles.entries() {
        bundle.runs().try_for_each(check_run).map_err(|problem| Invalid::new(forms, id, problem))?;
        let is_for_passes = |command: &RenderCommand| match command {
            RenderCommand::Draw(_) => false,
            RenderCommand::Occlusion(_) => true,
            RenderCommand::Set(set) => set.changes_the_pass(),
        };
        require(
            !bundle.commands.iter().any(is_for_passes),
            id.into(),
            "it has a command that only a pass can",
        )?;
        let mut groups = bundle.runs().filter_map(|run| run.state).flat_map(|state| state.bound.groups);
        require(
            !groups.any(|group| has_feedback[*group]),
            id.into(),
            "it binds a texture that has feedback",
        )?;
    }
    Ok(())
}

fn check_viewports(viewports: [&Option<Vec<f32>>; 2]) -> Result<(), &'static str> {
    let has_five = viewports.into_iter().flatten().any(|viewport| viewport.len() == 5);
    if has_five { Err("a viewport has 5 numbers") } else { Ok(()) }
}

fn check_run(run: DrawRun<'_>) -> Result<(), &'static str> {
    if let Some(set) = run.set {
        check_viewports([&set.viewport, &set.viewport_share])?;
        if set.pipeline.is_none() && run.draws().next().is_some() {
            return Err("a draw follows a `set` that has no pipeline");
        }
    }
    if run.draws().all(ends_within_u32) {
        Ok(())
    } else {
        Err("a draw's first and count add up to more than 32 bits")
    }
}

fn ends_within_u32(draw: &AnyDraw) -> bool {
    let ranges = match draw {
        AnyDraw::Direct(d) => [(d.first_vertex, d.vertex_count), (d.first_instance, d.instance_count)],
        AnyDraw::Indexed(d) => [(d.first_index, d.index_count), (d.first_instance, d.instance_count)],
        AnyDraw::Indirect(_) | AnyDraw::IndexedIndirect(_) => return true,
    };
    ranges.iter().all(|(first, count)| first.checked_add(*count).is_some())
}

fn check_uniforms(forms: &Forms) -> Result<(), Invalid> {
    let is_in_order = |a: &Uniform, b: &Uniform| if b.repeats { a.name == b.name } else { a.name < b.name };
    if !forms.uniforms.is_sorted_by(is_in_order) || forms.uniforms.first().is_some_and(|first| first.repeats)
    {
        return Err(Invalid::whole("the uniforms are not in order of name"));
    }
    for uniform in &forms.uniforms {
        let buffer = &forms[uniform.buffer];
        if uniform.range().end > buffer.size.into() || !buffer.usage.has(BufferUsage::CopyDst) {
            let problem = format!("it cannot take the uniform `{}`", uniform.name.escape_debug());
            return Err(Invalid::new(forms, uniform.buffer, problem));
        }
    }
    // Each setting is written to every place that has its name. A minimum cost for each extra place keeps a
    // small file from asking for millions of writes.
    const MIN_BYTES_PER_EXTRA_PLACE: u64 = 1024;
    let mut written = 0;
    for setting in &forms.settings {
        forms.uniform(&setting.name).map_err(|error| Invalid::whole(error.to_string()))?;
        for place in forms.places_of(&setting.name) {
            let bytes = place.range().end - place.range().start;
            written += if place.repeats { bytes.max(MIN_BYTES_PER_EXTRA_PLACE) } else { bytes };
        }
        if written > limits::PAYLOAD_BYTES as u64 {
            let limit = limits::PAYLOAD_BYTES >> 20;
            return Err(Invalid::whole(format!(
                "the uniforms' starting values pass the limit of {limit} MiB"
            )));
        }
    }
    forms.check_curves()?;
    forms.check_controls()
}
