//! `pngine inspect`

use std::fmt::{self, Display};
use std::path::PathBuf;

use serde::Serialize;

use super::flags::{Reading, Running};
use super::input::{Input, Loaded};
use super::{looking, terminal};
use crate::container::{VERSION, encoded_size};
use crate::program::schema::{Choice, Schema};
use crate::program::{
    Control, Extent, FormId, Forms, Id, InputPicture, Kind, Layer, Meta, SAMPLE_RATE, Sequence, Settable,
    Size, Widget,
};
use crate::text::printable;
use crate::webgpu::feature_name;
use crate::{Png, Target};

/// Show what a packed PNG or a document holds: chunks, sizes, timeline, resources, steps, inputs, layers and controls
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  pngine inspect art.png
  pngine inspect art.png --json | jq -r '.uniforms[].name'
  pngine inspect art.png --run -t 5     each pass's time and values, and the first NaN")]
#[command(group = clap::ArgGroup::new("how").args(["size", "time", "fps", "timeout", "shading"]).multiple(true).requires("run"))]
pub struct Args {
    /// A document or a packed PNG
    input: PathBuf,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Run it instead, up to `-t` or its timeline's end, and list each pass's GPU time, its least and greatest values, and its first NaN
    #[arg(long)]
    run: bool,
    #[command(flatten)]
    running: Running,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Summary {
    file: String,
    bytes: usize,
    format_version: u8,
    #[serde(flatten)]
    credit: Credit,
    /// The canvas that the figures are for.
    width: u32,
    height: u32,
    fps: f64,
    duration: Option<f64>,
    #[serde(rename = "loop")]
    loops: bool,
    bpm: f64,
    /// Empty for a document. Neighbours of one type are added up.
    chunks: Vec<SizeRow>,
    /// The data of the `pnGp` chunk.
    program_bytes: usize,
    /// Of the bytecode, before it is deflated.
    parts: Vec<SizeRow>,
    gpu_bytes: u64,
    features: Vec<&'static str>,
    resources: Vec<Item>,
    frames: Vec<Steps>,
    uniforms: Vec<Settable>,
    controls: Vec<Control>,
    inputs: Vec<InputPicture>,
    layers: Vec<LayerRow>,
}

/// A layer, with its credit.
#[derive(Serialize)]
struct LayerRow {
    name: String,
    during: Option<[f64; 2]>,
    #[serde(flatten)]
    credit: Credit,
}

#[derive(Serialize)]
struct Credit {
    title: String,
    author: String,
    license: String,
    url: String,
    description: String,
}

#[derive(Serialize)]
struct SizeRow {
    name: String,
    count: usize,
    bytes: usize,
}

#[derive(Serialize)]
struct Item {
    kind: &'static str,
    name: String,
    detail: String,
}

#[derive(Serialize)]
struct Steps {
    name: String,
    stateful: bool,
    init: Vec<Item>,
    steps: Vec<Item>,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let input = Input::read(&args.input, args.reading.root.as_deref())?;
    if args.run {
        let loaded = input.load_to_draw(&args.reading, args.running.size)?;
        return looking::survey(&input.name, &loaded, &args.running, args.json);
    }
    let Loaded { program, target: Target { size, .. }, .. } = input.load(&args.reading, None, false)?;
    let forms = program.forms();
    let chunks = Png::parse(&input.bytes).map(|png| chunks(&png)).unwrap_or_default();
    let packed = chunks.iter().find(|chunk| chunk.name == "pnGp").map(|chunk| Ok(chunk.bytes));
    let item = |id| item(forms, id, size);
    let frames = forms.frames.entries().map(|(id, frame)| Steps {
        name: forms.full_name(id),
        stateful: frame.stateful,
        init: frame.init_steps().map(|step| item(step.into())).collect(),
        steps: frame.steps().map(|step| item(step.into())).collect(),
    });
    let is_resource = |id: &FormId| {
        !matches!(
            id.kind,
            Kind::Queue | Kind::RenderPass | Kind::ComputePass | Kind::Sequence | Kind::Frame | Kind::Layer
        )
    };
    let summary = Summary {
        bytes: input.bytes.len(),
        file: input.name,
        format_version: VERSION,
        credit: Credit::new(program.meta()),
        width: size.width,
        height: size.height,
        fps: program.fps(),
        duration: program.duration(),
        loops: program.loops(),
        bpm: forms.timeline.bpm,
        program_bytes: packed.unwrap_or_else(|| program.to_chunk().map(|data| data.len()))?,
        chunks,
        parts: parts(forms),
        gpu_bytes: forms.gpu_memory(size),
        features: program.required_features().iter().map(feature_name).collect(),
        resources: forms.ids().filter(is_resource).map(item).collect(),
        frames: frames.collect(),
        uniforms: program.uniforms(),
        controls: program.controls(),
        inputs: program.inputs(),
        layers: forms.layers.ids().map(|id| layer(forms, id)).collect(),
    };
    if args.json {
        terminal::print_json(&summary)
    } else {
        terminal::print(printable(&summary.to_string()).as_bytes())
    }
}

fn chunks(png: &Png<'_>) -> Vec<SizeRow> {
    let mut parts = Vec::<SizeRow>::new();
    for chunk in png.chunks() {
        let name = chunk.kind.escape_ascii().to_string();
        // An animation alternates two types for thousands of frames.
        match parts.iter_mut().rev().take(3).find(|part| part.name == name) {
            Some(part) => {
                part.count += 1;
                part.bytes += chunk.data.len();
            }
            None => parts.push(SizeRow { name, count: 1, bytes: chunk.data.len() }),
        }
    }
    parts
}

fn parts(forms: &Forms) -> Vec<SizeRow> {
    let part = |name: &str, count, bytes| SizeRow { name: name.into(), count, bytes };
    let mut parts = vec![
        part("shaders", forms.shaders.len(), forms.shaders.iter().map(|shader| shader.source().len()).sum()),
        part(
            "data and assets",
            forms.blobs.len(),
            forms.blobs.iter().map(|blob| blob.bytes.len() + blob.order.len()).sum(),
        ),
        part(
            "names",
            forms.ids().filter(|id| !forms.name(*id).is_empty()).count(),
            forms.ids().map(|id| forms.name(id).len()).sum(),
        ),
    ];
    let rest =
        encoded_size(Forms::TYPE, &forms.to_value()) - parts.iter().map(|part| part.bytes).sum::<usize>();
    parts.push(part("forms", forms.ids().count(), rest));
    parts
}

fn layer(forms: &Forms, id: Id<Layer>) -> LayerRow {
    LayerRow { name: forms.full_name(id), during: forms[id].during, credit: Credit::new(&forms[id].meta) }
}

impl Credit {
    fn new(meta: &Meta) -> Self {
        let Meta { title, author, license, url, description } = meta.clone();
        Self { title, author, license, url, description }
    }

    /// A phrase for each part that is stated, other than the description.
    fn phrases(&self) -> impl Iterator<Item = String> {
        let parts =
            [("", &self.title), ("by ", &self.author), ("licence ", &self.license), ("from ", &self.url)];
        parts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(lead, text)| format!("{lead}{text:?}"))
    }
}

fn item(forms: &Forms, id: FormId, canvas: Size) -> Item {
    let canvas = forms.canvas_of(id, canvas);
    let pool = |pool| if pool > 1 { format!(", pool of {pool}") } else { String::new() };
    let detail = match id.kind {
        Kind::Shader => format!("{} bytes", forms.shaders[id.typed()].code.len()),
        Kind::Data => format!("{} bytes", forms.data_size(id.typed())),
        Kind::Image => Size::new(forms.images[id.typed()].width, forms.images[id.typed()].height).to_string(),
        Kind::Buffer => {
            let buffer = &forms.buffers[id.typed()];
            format!(
                "{} bytes{}, {}",
                buffer.length(canvas),
                pool(buffer.pool),
                buffer.usage.words().collect::<Vec<_>>().join(" ")
            )
        }
        Kind::Texture => {
            let texture = &forms.textures[id.typed()];
            let Extent { width, height, depth } = forms.extent(texture, canvas);
            let size = match texture.scale {
                _ if !texture.follows_canvas() => format!("{width}x{height}x{depth}"),
                1.0 => "canvas".into(),
                scale => format!("{scale} of the canvas"),
            };
            format!("{size} {}{}", texture.format.word(), pool(texture.pool))
        }
        Kind::Sequence => {
            let Sequence { perform, when, repeat, during, .. } = &forms.sequences[id.typed()];
            let during = during.map(|during| format!(", {}", span(during))).unwrap_or_default();
            format!("steps: {}, runs: {repeat}, when: {}{during}", perform.len(), when.word())
        }
        Kind::Track => {
            let track = &forms.tracks[id.typed()];
            let looped = if track.repeats { ", looped" } else { "" };
            format!("{:.1} s{looped}", f64::from(track.samples) / f64::from(SAMPLE_RATE))
        }
        Kind::Queue => format!("actions: {}", forms.queues[id.typed()].actions.len()),
        Kind::ComputePass => format!("dispatches: {}", forms.compute_passes[id.typed()].commands.len()),
        Kind::RenderPass => {
            let pass = &forms.render_passes[id.typed()];
            format!("commands: {}", pass.commands.len() + pass.execute_bundles.len())
        }
        _ => String::new(),
    };
    Item { kind: id.kind.head(), name: forms.full_name(id), detail }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, bytes, format_version, width, height, program_bytes, gpu_bytes, .. } = self;
        writeln!(f, "{file}: {bytes} bytes, with a program of {program_bytes} (format {format_version})")?;
        let credit = Vec::from_iter(self.credit.phrases()).join(", ");
        if !credit.is_empty() {
            writeln!(f, "credit: {credit}")?;
        }
        if !self.credit.description.is_empty() {
            writeln!(f, "description: {:?}", self.credit.description)?;
        }
        writeln!(f, "GPU memory at {width}x{height}: {gpu_bytes} bytes")?;
        writeln!(f, "draws a second: {}", self.fps)?;
        if let Some(duration) = self.duration {
            let looped = if self.loops { ", looped" } else { "" };
            writeln!(f, "timeline: {duration} s{looped}, at {} beats a minute", self.bpm)?;
        }
        if !self.features.is_empty() {
            writeln!(f, "optional features: {}", self.features.join(", "))?;
        }
        section(f, "chunks", &self.chunks)?;
        section(f, "bytecode, before deflating", &self.parts)?;
        section(f, "resources", &self.resources)?;
        for frame in &self.frames {
            section(f, &format!("frame {}, once", frame.name), &frame.init)?;
            let state = if frame.stateful { " (carries state)" } else { "" };
            section(f, &format!("frame {}, every draw{state}", frame.name), &frame.steps)?;
        }
        let (written, lasting): (Vec<_>, Vec<_>) =
            self.uniforms.iter().partition(|uniform| uniform.overwritten);
        section(f, "uniforms", &lasting)?;
        let written: Vec<_> = written.iter().map(|uniform| uniform.name.escape_debug().to_string()).collect();
        section(
            f,
            "uniforms that the frame writes",
            &Vec::from_iter(written.chunks(6).map(|row| row.join(" "))),
        )?;
        section(f, "controls", &self.controls)?;
        section(f, "inputs", &self.inputs)?;
        section(f, "layers", &self.layers)
    }
}

impl Display for InputPicture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<18} ", self.name.escape_debug().to_string())?;
        if self.label != self.name {
            write!(f, "labelled {:?}", self.label)?;
        }
        Ok(())
    }
}

impl Display for LayerRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let during = self.during.map(span);
        write!(f, "{:<18} {}", self.name, Vec::from_iter(self.credit.phrases().chain(during)).join(", "))
    }
}

fn span([start, end]: [f64; 2]) -> String {
    format!("from {start} to {end} s")
}

fn section(f: &mut fmt::Formatter<'_>, title: &str, rows: &[impl Display]) -> fmt::Result {
    if !rows.is_empty() {
        writeln!(f, "\n{title}")?;
    }
    rows.iter().try_for_each(|row| writeln!(f, "  {}", row.to_string().trim_end()))
}

impl Display for SizeRow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<18} {:>10} bytes in {}", self.name, self.bytes, self.count)
    }
}

impl Display for Item {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<18} {:<24} {}", self.kind, self.name, self.detail)
    }
}

impl Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = self.name.escape_debug().to_string();
        let [low, high] = self.range;
        write!(f, "{name:<18} {:<24} ", self.widget.word())?;
        match (self.widget, self.step) {
            // Only a choice whose values are its positions has a step.
            (Widget::Choice, Some(_)) => write!(f, "{:?}", self.options)?,
            (Widget::Choice, None) => {
                let options = self.options.iter().zip(&self.values);
                let options: Vec<_> = options.map(|(text, value)| format!("{text:?} = {value}")).collect();
                write!(f, "[{}]", options.join(", "))?;
            }
            (Widget::Button, _) => f.write_str("1 for one draw")?,
            (Widget::Toggle, _) => f.write_str("0 or 1")?,
            (_, Some(step)) => write!(f, "{low} to {high} by {step}")?,
            (_, None) => write!(f, "{low} to {high}")?,
        }
        if self.label != self.name {
            write!(f, ", labelled {:?}", self.label)?;
        }
        Ok(())
    }
}

impl Display for Settable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:<18} {:<24} ", self.name.escape_debug().to_string(), self.ty)?;
        let Some(value) = &self.value else { return f.write_str(if self.keyed { "keyed" } else { "" }) };
        write!(f, "= {}", value.iter().map(f64::to_string).collect::<Vec<_>>().join(","))?;
        f.write_str(if self.keyed { ", then keyed" } else { "" })
    }
}
