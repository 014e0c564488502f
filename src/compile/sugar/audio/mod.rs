//! Expands an `audio`: a track, and, if a shader reads it, a pass that makes its texture at the start of every draw.
//!
//! A sound shader becomes the track's pipeline. The analysis sees only samples, wherever they come from.

use pngine_glsl::host::{Entry, Options};
use pngine_wgsl::syntax::{Item, ItemKind, Tree};

use super::expansion::{Expansion, uncommented};
use super::graph;
use crate::compile::assets::code::Code;
use crate::compile::lower::tracks;
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::read::analysis::{Advice, Analysis};
use crate::compile::read::glsl;
use crate::compile::read::top::Top;
use crate::compile::surface::{Audio, source_keys};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::limits::{TRACK_SAMPLES, TRACKS};
use crate::program::schema::{Schema, Spelling};
use crate::program::{CopySamples, SAMPLE_RATE, Source, sample_at};
use crate::sjon::build::{Form, Text, form};

const SIGNATURE: &str = "fn sound(sample: u32, time: f32) -> vec2f";
/// The width of its texture.
const BINS: u32 = 512;

/// An `audio` whose texture may yet prove to be unused.
pub struct Pending<'a> {
    at: Place<'a>,
    audio: Audio,
}

/// Adds the track and the texture.
pub fn expand<'a>(at: Place<'a>, reader: &mut Reader<'_>, out: &mut Expansion) -> Option<Pending<'a>> {
    let name = at.value("name");
    let mut names = out.nodes.iter().map(|node| Place(node).value("name"));
    if let Some(symbol) = name.0.symbol()
        && let Some(first) = names.find(|other| other.0.symbol() == Some(symbol))
    {
        let error = name.error(format!("`{symbol}` is declared twice"));
        reader.log.push(error.label(first.span(), "first declared here"));
        return None;
    }
    let audio = reader.typed::<Audio>(at, Spelling::Plain);
    // Even after an error there is a texture, so that the passes which read it report no further errors.
    add_texture(at, audio.as_ref().is_some_and(|audio| audio.smoothing == 0.0), out);
    let audio = audio?;
    check(&audio, at).map_err(|error| reader.log.push(error)).ok()?;
    let track = form("track")
        .key("name", part(&audio, "track"))
        .key("loop", audio.repeats)
        .key("volume", audio.volume);
    let track = if audio.file.is_some() {
        reader.log.extend(at.ignored(&["duration", "include"], "beside `:file`"));
        track.key("file", at.value("file"))
    } else {
        let samples = sample_at(audio.duration).max(1) as u32;
        let [module, pipeline] = ["synth", "synth_pipe"].map(|name| part(&audio, name));
        out.shaders.insert(module.clone(), synthesiser(at, samples, audio.repeats, reader)?);
        out.add(at.span(), form("shader-module").key("name", &module));
        out.add(at.span(), compute_pipeline(&pipeline, &module));
        track.key("pipeline", pipeline).key("samples", samples)
    };
    out.add(at.span(), track);
    Some(Pending { at, audio })
}

/// Stands in for an `audio` that is past the limit, with no shader compiled and no file read. Only the first such one,
/// whose `index` is the limit, is reported.
pub fn refuse(at: Place<'_>, index: usize, reader: &mut Reader<'_>, out: &mut Expansion) {
    if index == TRACKS {
        reader.log.push(tracks::past_the_limit(at));
    }
    add_texture(at, false, out);
}

fn add_texture(at: Place<'_>, is_cleared: bool, out: &mut Expansion) {
    let name = at.value("name");
    let mut usage = vec!["texture-binding", "storage-binding", "copy-src"];
    if is_cleared {
        usage.push("render-attachment");
    }
    if name.0.symbol().is_some() {
        let texture = form("texture").key("name", name).key("size", [BINS, 2]).key("format", "rgba16float");
        out.add(at.span(), texture.key("usage", usage));
    }
}

fn part(audio: &Audio, name: &str) -> String {
    format!("{}__{name}", audio.name)
}

fn compute_pipeline(name: &str, module: &str) -> Form {
    form("compute-pipeline")
        .key("name", name)
        .key("layout", "auto")
        .child(form("compute").key("module", module))
}

fn check(audio: &Audio, at: Place<'_>) -> Result<(), Diagnostic> {
    let sources = source_keys(Audio::TYPE);
    match sources.iter().filter(|key| at.has(key)).collect::<Vec<_>>()[..] {
        [] => {
            let error = at.error("this `audio` has no sound").code(ErrorCode::Missing);
            return Err(error.hint(format!("add `:file \"song.mp3\"`, or `:code` with `{SIGNATURE}`")));
        }
        [first, second, ..] => {
            let error =
                Diagnostic::error(at.key(second), format!("give `:{first}` or `:{second}`, not both"));
            return Err(error.code(ErrorCode::Repeated));
        }
        [_] => {}
    }
    let longest = TRACK_SAMPLES / SAMPLE_RATE;
    if audio.duration <= 0.0 || audio.duration > longest.into() {
        let message = format!("`:duration` is in seconds, above 0 and at most {longest}");
        return Err(at.value("duration").error(message).code(ErrorCode::Limit));
    }
    Ok(())
}

/// The author's `sound`, and an entry point that calls it for each sample.
fn synthesiser(at: Place<'_>, samples: u32, repeats: bool, reader: &mut Reader<'_>) -> Option<Analysis> {
    let includes = reader.includes(at)?;
    if !at.has_glsl() {
        // The entry point comes before the linking, which keeps only what is used.
        let mut own = reader.code(at, "code-file")?;
        own.text += &entry_point(samples, repeats);
        let code = reader.link(own, &includes, |_| false)?;
        return if require_sound(&code, at, reader) { analyze(code, reader) } else { None };
    }
    let options = Options { entry: Entry::Sound, ..Options::default() };
    let mut code = reader.translate(at, &includes, &options)?.code;
    // Sound depends on the clock alone, so its date is the one that a render starts from.
    if code.text.contains(glsl::DATE)
        && let Some(date) = Source::Date.input()
    {
        code.text +=
            &format!("\n{}\nconst {} = {}(2000, 0, 1, 0);", date.wgsl_struct(), glsl::DATE, date.wgsl_name);
    }
    code.text += &entry_point(samples, repeats);
    analyze(code, reader)
}

fn entry_point(samples: u32, repeats: bool) -> String {
    let bound = if repeats { String::new() } else { format!(" && at < {samples}") };
    let text = uncommented(include_str!("synthesiser.wgsl"));
    text.replace("/*BOUND*/", &bound).replace("LENGTH", &samples.to_string())
}

/// Whether the code declares a `sound` with two parameters and a result. If not, that is reported.
fn require_sound(code: &Code, at: Place<'_>, reader: &mut Reader<'_>) -> bool {
    let tree = Tree::parse(&code.text);
    // If something else has the name too, that is reported when the shader is analysed.
    let named = tree.items.iter().filter(|item| item.name.is_some_and(|name| tree.text(name) == "sound"));
    let mut functions = named.filter(|item| matches!(item.kind, ItemKind::Function(_)));
    let Some(item @ Item { kind: ItemKind::Function(function), .. }) = functions.next() else {
        let error = at.error("this sound shader has no function `sound`").code(ErrorCode::Missing);
        reader.log.push(error.hint(format!("write `{SIGNATURE}`, which gives left and right from -1 to 1")));
        return false;
    };
    let gives_pair = function.result.is_some_and(|ty| tree.name_of(ty) != Some("f32"));
    // A syntax error is reported when the shader is analysed.
    let fits = item.is_broken || function.parameters.len() == 2 && gives_pair;
    if !fits {
        let name = tree.bytes(item.keyword + 1..item.keyword + 2);
        let error = Diagnostic::error(name.into(), "`sound` has the wrong parameters or result");
        let error = error.code(ErrorCode::Wgsl).hint(format!("write `{SIGNATURE}`"));
        reader.log.push(code.relocate(&reader.assets.sources, error));
    }
    fits
}

fn analyze(code: Code, reader: &mut Reader<'_>) -> Option<Analysis> {
    const ALONE: &str =
        "a sound depends on `sample` and `time` alone, so that it can be made ahead of the picture";
    let analysis = reader.analyze(code, |word| {
        matches!(word, "pngine" | "pointer" | "params").then(|| Advice::Hint(ALONE.into()))
    })?;
    let module = &analysis.module;
    let foreign = module.variables.iter().find(|variable| !variable.name.starts_with("pngine_"));
    if let Some(variable) = foreign {
        let error =
            Diagnostic::error(variable.span, format!("a sound shader cannot read `{}`", variable.name));
        let error = error.code(ErrorCode::Wgsl).hint(ALONE);
        reader.log.push(analysis.code.relocate(&reader.assets.sources, error));
        return None;
    }
    Some(analysis)
}

impl Pending<'_> {
    /// Adds the pass that fills the texture if anything reads that, and otherwise takes the texture away.
    pub fn finish(self, written: &[Top<'_>], out: &mut Expansion) {
        let Self { at, audio } = self;
        let name = &audio.name;
        if !out.textures_named(written).contains(name) {
            let is_texture =
                |at: Place<'_>| at.head() == "texture" && at.value("name").0.symbol() == Some(name);
            out.nodes.retain(|node| !is_texture(Place(node)));
            return;
        }
        let [track, samples, history, queue, module, pipeline, group, pass] =
            ["track", "samples", "history", "hear", "shader", "pipe", "bg", "analyse"]
                .map(|it| part(&audio, it));
        let buffer = |name, size: u32| form("buffer").key("name", name).key("size", size);
        let entry = |binding: u32, key, name| form("entry").key("binding", binding).key(key, name);
        let mut entries = vec![entry(0, "buffer", &samples), entry(2, "texture", name)];
        let mut code = format!("\n{}\n", uncommented(include_str!("analysis.wgsl")));
        if audio.smoothing > 0.0 {
            code += &format!("const SMOOTHING = {:?};\n", audio.smoothing);
            code += &uncommented(include_str!("smoothing.wgsl"));
            entries.insert(1, entry(1, "buffer", &history));
            out.add(at.span(), buffer(&history, BINS * 4).key("usage", ["storage"]));
        } else {
            code += "fn smoothed(bin: u32, magnitude: f32) -> f32 { return magnitude; }\n";
            // No draw now depends on the one before it, so players may skip draws. The compiler cannot tell that a
            // shader stores every texel, and proves this only if the texture is cleared first.
            let clear = part(&audio, "clear");
            out.add(at.span(), graph::clear(&clear, name));
            out.before_each_frame(clear);
        }
        let forms = [
            buffer(&samples, CopySamples::BYTES as u32).key("usage", ["storage", "copy-dst"]),
            form("queue")
                .key("name", &queue)
                .child(form("copy-samples").key("track", track).key("buffer", &samples)),
            form("shader-module").key("name", &module).key("code", Text(code)),
            compute_pipeline(&pipeline, &module),
            form("bind-group").key("name", &group).key("layout", &pipeline).children(entries),
            form("compute-pass")
                .key("name", &pass)
                .key("pipeline", &pipeline)
                .key("bind-groups", [&group])
                .child(form("dispatch").key("workgroups", [1])),
        ];
        forms.into_iter().for_each(|form| out.add(at.span(), form));
        out.before_each_frame(queue);
        out.before_each_frame(pass);
    }
}
