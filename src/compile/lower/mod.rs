//! Turns each core form into the program's own type, and applies the keys that exist only in documents.

pub mod data;
mod document;
mod images;
mod implied;
mod meta;
mod models;
mod pictures;
mod settings;
pub mod tracks;
mod wasm_globals;

use std::collections::HashMap;

pub use self::document::lower;
use super::assets::geometry::{Indices, VertexShape};
use super::messages::place::Place;
use super::read::Reader;
use super::read::analysis::{Advice, Analysis};
use super::surface::{BufferExtras, ColorSpaceConversion, DataExtras, Head, SamplerExtras};
use crate::diagnostic::Diagnostic;
use crate::program::schema::{Choice, Schema, Spelling, Value};
use crate::program::*;

const OUTSIDE_A_PASS: &str = "only a `pass` provides that; here, declare a `var<uniform>`, bind a buffer to it, \
                              and fill that with `(write-buffer … :data pngine-inputs)` or `pointer-inputs`";

pub struct Lowering<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub forms: Forms,
    pub shaders: HashMap<Id<Shader>, Analysis>,
    pub shapes: HashMap<Id<Data>, VertexShape>,
    /// Shaders that sugar has generated and analysed, by name.
    generated: HashMap<String, Analysis>,
    /// For each indexed mesh, its indices, then the `data` form that was made of them.
    indices: HashMap<Id<Data>, (Indices, Option<Id<Data>>)>,
    /// The paths under which each WASM module has been called.
    instances: HashMap<Id<Blob>, HashMap<String, u32>>,
}

impl<'r, 'a> Lowering<'r, 'a> {
    pub fn new(reader: &'r mut Reader<'a>, generated: HashMap<String, Analysis>) -> Self {
        let (shaders, shapes, indices, instances) = Default::default();
        Self { reader, forms: Forms::blank(), shaders, shapes, generated, indices, instances }
    }

    /// Appends the form at `at`, even if it has errors. Lower each kind before those that refer to it.
    /// `is_valid` says whether the forms that it refers to had none.
    pub fn add(&mut self, kind: Kind, at: Place<'_>, is_valid: impl Fn(&[FormId]) -> bool) {
        let before = self.reader.log.failures();
        let mut values = self.reader.form(at, &Head::Listed(kind).types(), Spelling::Plain).into_iter();
        let id = self.forms.add(kind, values.next().unwrap_or_default());
        if self.reader.log.failures() > before || !is_valid(&self.reader.references) {
            return self.reader.log.fail_silently();
        }
        let applied = self.apply_extras(id, at, values.next().unwrap_or_default());
        self.reader.log.extend(applied.err());
    }

    fn apply_extras(&mut self, id: FormId, at: Place<'_>, extras: Value) -> Result<(), Diagnostic> {
        match id.kind {
            Kind::Shader => self.shader(id.typed(), at)?,
            Kind::Data => self.data(id.typed(), at, DataExtras::from_value(extras))?,
            Kind::Image => {
                self.reader.log.extend(images::packed_warning(
                    &self.forms,
                    id.typed(),
                    at,
                    &self.reader.assets,
                ));
                images::lower(&mut self.forms, id.typed(), at, &mut self.reader.assets)?;
            }
            Kind::Track => {
                let warning = tracks::lower(&mut self.forms, id.typed(), at, &mut self.reader.assets)?;
                self.reader.log.extend(warning);
            }
            Kind::Buffer => self.buffer(id.typed(), at, &BufferExtras::from_value(extras))?,
            Kind::WasmCall => self.wasm_call(id.typed(), at),
            Kind::Sampler => self.sampler(id.typed(), at, &SamplerExtras::from_value(extras)),
            Kind::View => self.forms.complete_view(id.typed()),
            Kind::Queue => self.forms.complete_queue(id.typed(), at)?,
            Kind::RenderPass => self.forms.complete_render_pass(id.typed()),
            Kind::Frame => self.forms.frames[id.typed()].compact(),
            _ => {}
        }
        Ok(())
    }

    fn shader(&mut self, id: Id<Shader>, at: Place<'_>) -> Result<(), Diagnostic> {
        let is_written = at.has("code") || at.has("file");
        let generated = if is_written { None } else { self.generated.remove(&self.forms[id].name) };
        let analysis = match generated {
            Some(analysis) => Some(analysis),
            None => {
                let Some(code) = self.reader.module_code(at) else { return Ok(()) };
                if code.text.trim().is_empty() {
                    return Err(at.value("code").error("this shader is empty"));
                }
                self.reader.analyze(code, |word| {
                    matches!(word, "pngine" | "pointer").then(|| Advice::Hint(OUTSIDE_A_PASS.into()))
                })
            }
        };
        if let Some(analysis) = analysis {
            self.forms[id].code.clone_from(&analysis.code.text);
            self.forms[id].clamps.clone_from(&analysis.module.clamps);
            match &analysis.module.rewritten {
                Some(code) => self.forms[id].code.clone_from(code),
                None => self.forms[id].supplied.clone_from(&analysis.module.supplied),
            }
            self.shaders.insert(id, analysis);
        }
        Ok(())
    }

    fn data(&mut self, id: Id<Data>, at: Place<'_>, extras: DataExtras) -> Result<(), Diagnostic> {
        if !at.has("file") {
            self.reader.log.extend(at.ignored(&["mime", "color-space-conversion"], "without `:file`"));
        }
        data::require_one_source(at)?;
        if let Some(file) = self.forms[id].file
            && extras.color_space_conversion == ColorSpaceConversion::None
        {
            let unconverted = images::unconverted(file, at.value("file"), &mut self.reader.assets)?;
            self.forms[id].file = Some(unconverted);
        }
        if let Some(contents) = data::contents(at, extras, &mut self.reader.assets, &mut self.reader.log)? {
            self.forms[id].file = Some(self.reader.assets.intern(contents.bytes));
            self.forms[id].element = contents.element;
            self.shapes.extend(contents.shape.map(|shape| (id, shape)));
            self.indices.extend(contents.indices.map(|indices| (id, (indices, None))));
        }
        Ok(())
    }

    fn wasm_call(&mut self, id: Id<WasmCall>, at: Place<'_>) {
        let call = &mut self.forms[id];
        let paths = self.instances.entry(call.file).or_default();
        let next = paths.len() as u32;
        call.instance = *paths.entry(at.value("file").0.string().unwrap_or_default().into()).or_insert(next);
        for argument in &mut call.args {
            if let Argument::Number(number) = argument
                && f64::from(*number as u32) != *number
            {
                *number = f64::from(number.clamp(f32::MIN.into(), f32::MAX.into()) as f32);
            }
        }
    }

    fn buffer(&mut self, id: Id<Buffer>, at: Place<'_>, extras: &BufferExtras) -> Result<(), Diagnostic> {
        let mut buffer = self.forms[id].clone();
        if buffer.follows_canvas() {
            if let Some(key) = ["data", "index-of", "file"].into_iter().find(|key| at.has(key)) {
                let message = format!("a resize zeroes a `:per-pixel` buffer, so it cannot have `:{key}`");
                let hint = "fill it with a compute pass, in a `(sequence … :when resized)`";
                return Err(Diagnostic::error(at.key(key), message).hint(hint));
            }
        } else if let Some(module) = buffer.file {
            let ignored = ["size", "data", "index-of", "index-format", "pool"];
            self.reader.log.extend(at.ignored(&ignored, "beside `:file`"));
            let range = wasm_globals::contents(&self.reader.assets.blobs[module].bytes);
            let (start, size) = range.map_err(|problem| at.value("file").error(problem.0).hint(problem.1))?;
            buffer = Buffer {
                name: buffer.name,
                usage: buffer.usage,
                file: buffer.file,
                start,
                size,
                ..Buffer::blank()
            };
        } else if let Some(mesh) = extras.index_of {
            self.reader.log.extend(at.ignored(&["size", "data"], "beside `:index-of`"));
            buffer.data = Some(self.index_data(mesh, at.value("index-of"))?);
        } else if buffer.data.is_none() && !at.has("size") {
            let error = at.error("this `buffer` has no size");
            return Err(
                error.hint("add `:size` in bytes, or take its contents from `:data`, `:index-of` or `:file`")
            );
        }
        if let Some(data) = buffer.data {
            if extras.index_of.is_some() || !at.has("size") {
                let blob = self.forms[data].file.map(|blob| self.reader.assets.blobs[blob].size() as u32);
                buffer.size = blob.unwrap_or_else(|| self.forms.data_size(data) as u32).next_multiple_of(4);
            }
            let implied = match self.forms[data].element {
                Element::Uint16 => Some(IndexFormat::Uint16),
                Element::Uint32 | Element::Int32 => Some(IndexFormat::Uint32),
                Element::Byte | Element::Float32 => None,
            };
            if let Some(format) = implied
                .filter(|format| *format != buffer.index_format && buffer.usage.has(BufferUsage::Index))
            {
                self.reader.log.extend(
                    at.ignored(&["index-format"], &format!("here: the indices are `{}`", format.word())),
                );
                buffer.index_format = format;
            }
        }
        if buffer.data.is_some() || buffer.file.is_some() {
            buffer.usage.set(BufferUsage::CopyDst, true);
        }
        self.forms[id] = buffer;
        Ok(())
    }

    /// The `data` form that holds the indices of `mesh`, which is made on first use.
    fn index_data(&mut self, mesh: Id<Data>, at: Place<'_>) -> Result<Id<Data>, Diagnostic> {
        let mut name = self.forms[mesh].name.clone();
        let Some((indices, made)) = self.indices.get_mut(&mesh) else {
            return Err(at.error(format!("`{name}` has no indices")).hint(
                "only `teapot`, `dragon` and `mesh` are indexed; draw other shapes with `(draw)`, \
                 or give your own indices as `:data` from `(data :uint16 […])`",
            ));
        };
        Ok(*made.get_or_insert_with(|| {
            name += "-indices";
            while self.reader.names.get(&name).is_some() {
                name += "_";
            }
            let file = Some(self.reader.assets.intern(indices.bytes.clone()));
            self.forms.data.add(Data { name, file, element: indices.element, wasm: None })
        }))
    }

    fn sampler(&mut self, id: Id<Sampler>, at: Place<'_>, extras: &SamplerExtras) {
        let Sampler { address_mode_u: u, address_mode_v: v, address_mode_w: w, .. } = &mut self.forms[id];
        for (mode, key) in [(u, "address-mode-u"), (v, "address-mode-v"), (w, "address-mode-w")] {
            if let Some(shared) = extras.address_mode
                && !at.has(key)
            {
                *mode = shared;
            }
        }
    }
}
