//! Reads a `pass-graph` form as a [`Graph`], and checks each pass's keys against each other.

use std::collections::HashMap;

use super::model::{GlslSource, Graph, Pass, Picture, Sampling, Script, Size};
use super::regions;
use super::schedule::Schedule;
use crate::compile::assets::code::Code;
use crate::compile::assets::language;
use crate::compile::messages::formats;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::read::Reader;
use crate::compile::read::snippets::{self, Include};
use crate::compile::read::time::check_during;
use crate::compile::surface;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::limits;
use crate::program::TextureFormat;
use crate::program::schema::{Choice, Schema, Spelling};
use crate::wgsl::{Class, Needs, Stage};

/// A pass that has an error is kept, so that the others can still be checked.
pub fn graph<'a>(at: Place<'a>, reader: &mut Reader<'_>) -> Option<Graph<'a>> {
    let whole = reader.typed::<surface::PassGraph>(at, Spelling::Plain);
    let forms: Vec<_> = match whole {
        Some(form) => form.passes.into_iter().map(Some).collect(),
        None => {
            // If the fault is in no pass, it is in a key or a child of the graph, which all of them may need.
            let forms: Vec<_> = at.children("pass").map(|at| reader.typed(at, Spelling::Plain)).collect();
            forms.iter().any(Option::is_none).then_some(forms)?
        }
    };
    let shared = reader.includes(at)?;
    let channels = at.children("channel").map(|at| Some((reader.typed(at, Spelling::Plain)?, at)));
    let channels: Vec<_> = channels.collect::<Option<_>>()?;
    if let Some((_, channel)) = channels.first().filter(|_| !at.children("pass").any(|pass| pass.has_glsl()))
    {
        reader.log.push(misplaced_channel(*channel).code(ErrorCode::Misplaced));
    }
    let has_both =
        [true, false].iter().all(|&is_glsl| at.children("pass").any(|it| it.has_glsl() == is_glsl));
    // What the graph includes may be in either language, and each pass takes all that is not clearly in the other.
    let [for_wgsl, for_glsl] = [false, true].map(|is_glsl| {
        let kept = shared.iter().filter(|it| reader.snippets.is_glsl(it) != Some(!is_glsl));
        Vec::from_iter(kept.filter(|it| !has_both || snippets::suits(it, is_glsl, &reader.snippets)).cloned())
    });
    let mut graph =
        Graph { at, passes: Vec::new(), positions: HashMap::new(), schedule: Schedule::default() };
    for (form, at) in forms.into_iter().zip(at.children("pass")) {
        let is_valid =
            form.is_some() && language::check_key(at).map_err(|error| reader.log.push(error)).is_ok();
        let form = match form {
            Some(form) => form,
            None => placeholder(at)?,
        };
        if let Some(&first) = graph.positions.get(&form.name) {
            let error = at.value("name").error(format!("two passes are called `{}`", form.name));
            let first = graph.passes[first].at.value("name").span();
            reader.log.push(error.code(ErrorCode::NameTaken).label(first, "the first is here"));
        } else if !reader.log.is_full() {
            graph.positions.insert(form.name.clone(), graph.passes.len());
            let shared = if at.has_glsl() { &for_glsl } else { &for_wgsl };
            graph.passes.push(pass(form, at, is_valid.then_some(shared), &channels, reader));
        }
    }
    Some(graph)
}

/// A placeholder for a pass that has an error. It has feedback, so that no use of it is reported too.
fn placeholder(at: Place<'_>) -> Option<surface::Pass> {
    Some(surface::Pass { name: at.value("name").0.symbol()?.into(), feedback: true, ..Schema::blank() })
}

/// `shared` is what the graph includes for it, or `None` if the pass's code is not to be read.
fn pass<'a>(
    form: surface::Pass,
    at: Place<'a>,
    shared: Option<&[Include]>,
    shared_channels: &[(surface::ChannelForm, Place<'a>)],
    reader: &mut Reader<'_>,
) -> Pass<'a> {
    let is_glsl = at.has_glsl();
    let includes = shared.and_then(|shared| Some([shared, &reader.includes(at)?].concat()));
    let dialect = form.dialect.as_ref().map(Choice::word);
    let (glsl, includes) = if is_glsl {
        let is_replaced = |shared: &surface::ChannelForm| {
            form.channels.iter().any(|own| own.name == shared.name && own.index == shared.index)
        };
        let own = form.channels.iter().cloned().zip(at.children("channel"));
        let shared = shared_channels.iter().filter(|(shared, _)| !is_replaced(shared)).cloned();
        // One more than the limit is enough for that error.
        let (channels, channel_places) = own.chain(shared.take(pngine_glsl::CHANNELS + 1)).unzip();
        let source = |includes| GlslSource {
            includes,
            channels,
            channel_places,
            pass_index: form.pass_index,
            dialect,
            output: form.output.map(|number| number as usize),
        };
        (includes.map(source), None)
    } else {
        (None, includes.as_deref())
    };
    let init = form.init.map(|text| Code::of_token(text, at.value("init").span(), at.span()));
    let covers = !at.has("workgroups") || at.value("workgroups").0.symbol() == Some("canvas");
    let mut pass = Pass {
        at,
        name: form.name,
        script: includes.and_then(|includes| script(reader.code(at, "code-file")?, includes, reader)),
        glsl,
        channels: None,
        tables: Vec::new(),
        init: init.and_then(|code| script(code, includes?, reader)),
        picture: Picture { format: form.format, mipmaps: form.mipmaps, is_cube: form.cube },
        size: form.size.map_or(Size::Scaled(form.scale), Size::Fixed),
        region: regions::read(at).unwrap_or_else(|error| {
            reader.log.push(error);
            None
        }),
        clears: is_glsl
            && dialect.and_then(pngine_glsl::Dialect::named).is_some_and(|dialect| dialect.clears),
        premultiplies: form.premultiply,
        sampling: Sampling { filter: form.filter, wrap: form.wrap, blends_levels: false },
        feedback: form.feedback,
        once: form.once,
        repeat: form.repeat,
        during: form.during,
        workgroups: (!covers).then(|| at.value("workgroups")),
        images: form.images,
        files: form.file.len(),
    };
    if pass.script.is_some() || pass.glsl.is_some() {
        let checks = [check_language, check_counts, check_stages, check_size, check_format, check_span];
        match checks.iter().try_for_each(|check| check(&pass)) {
            Ok(()) => warn_of_unused_keys(&pass, &mut reader.log),
            Err(error) => {
                reader.log.push(error);
                pass.script = None;
                pass.glsl = None;
            }
        }
    }
    pass
}

fn script(code: Code, includes: &[Include], reader: &mut Reader<'_>) -> Option<Script> {
    // Shared source may hold entry points for other shaders, so a pass takes them only if it has none.
    let lacks_entry = !includes.is_empty() && Needs::of(&code.text).stages.is_empty();
    reader.link(code, includes, |stage| lacks_entry && stage != Stage::Vertex).map(Script::new)
}

/// Refuses what only a pass in the other language can have.
fn check_language(pass: &Pass<'_>) -> Result<(), Diagnostic> {
    let error = if pass.glsl.is_some() {
        let key = ["images", "file", "init"].into_iter().find(|key| pass.at.has(key));
        key.map(|key| {
            Diagnostic::error(pass.at.key(key), format!("a GLSL pass cannot have `:{key}`"))
                .hint("GLSL reads its inputs through children such as `(channel :index 0 :from NAME)`")
        })
    } else {
        let key = ["vertex-file", "pass-index", "width", "height"].into_iter().find(|key| pass.at.has(key));
        let misplaced_key =
            key.map(|key| Diagnostic::error(pass.at.key(key), format!("only a GLSL pass can have `:{key}`")));
        pass.at.children("channel").next().map(misplaced_channel).or(misplaced_key)
    };
    error.map_or(Ok(()), |error| Err(error.code(ErrorCode::Misplaced)))
}

fn misplaced_channel(channel: Place<'_>) -> Diagnostic {
    channel.error("only a GLSL pass has channels").hint("WGSL reads a pass or a texture by its name")
}

fn check_span(pass: &Pass<'_>) -> Result<(), Diagnostic> {
    check_during(pass.during, pass.at)
}

fn check_counts(pass: &Pass<'_>) -> Result<(), Diagnostic> {
    let counts = [("images", pass.images.len()), ("file", pass.files)];
    counts.into_iter().find(|(_, count)| *count > limits::BINDINGS).map_or(Ok(()), |(key, _)| {
        let message = format!("`:{key}` passes the limit of {} bindings", limits::BINDINGS);
        Err(pass.at.value(key).error(message).code(ErrorCode::Limit))
    })
}

fn check_stages(pass: &Pass<'_>) -> Result<(), Diagnostic> {
    let has = |script: &Script, stage| script.needs.stages.contains(&stage);
    if pass.is_compute() && pass.script.iter().any(|script| has(script, Stage::Fragment)) {
        let error = pass.at.error("this `pass` has both fragment and compute entry points");
        return Err(error.hint("split it into two passes; the second can read the first by its name"));
    }
    if pass.init.iter().any(|init| init.needs.stages.len() != 1 || !has(init, Stage::Compute)) {
        return Err(pass
            .at
            .value("init")
            .error("`:init` holds WGSL with compute entry points, and no others"));
    }
    Ok(())
}

fn check_size(pass: &Pass<'_>) -> Result<(), Diagnostic> {
    let at = pass.at;
    if at.has("size") && at.has("scale") {
        let error = Diagnostic::error(at.key("scale"), "give `:scale` or `:size`, not both");
        return Err(error
            .code(ErrorCode::Repeated)
            .hint("`:scale` follows the canvas, and `:size` is fixed"));
    }
    if pass.size == Size::Scaled(0.0) {
        let error = at.value("scale").error("`:scale` must be above 0").code(ErrorCode::InvalidValue);
        return Err(error.hint("`:scale 0.5` is half the canvas's width and height"));
    }
    if !pass.picture.is_cube {
        return Ok(());
    }
    if let Some(key) = ["vertex-file", "width"].into_iter().find(|key| at.has(key)) {
        return Err(
            Diagnostic::error(at.key(key), format!("a cube cannot have `:{key}`")).code(ErrorCode::Misplaced)
        );
    }
    if !matches!(pass.size, Size::Fixed([width, height]) if width == height) {
        let error = at.value(if at.has("size") { "size" } else { "cube" }).error("a cube's faces are square");
        return Err(error.hint("give the pass a size such as `:size [512 512]`"));
    }
    if pass.is_compute() || paints_first(pass) {
        let error = at.value("cube").error("only a fragment entry point can draw a cube");
        return Err(
            error.hint("write `@fragment fn fs(@location(0) direction: vec3f) -> @location(0) vec4f`")
        );
    }
    Ok(())
}

/// Whether its `:init` paints its first picture.
fn paints_first(pass: &Pass<'_>) -> bool {
    pass.init.iter().any(|init| init.needs.mentions("screen"))
}

fn check_format(pass: &Pass<'_>) -> Result<(), Diagnostic> {
    let Picture { format, mipmaps, .. } = pass.picture;
    let at = pass.at.value("format");
    let word = format.word();
    let stores = pass.is_compute() || paints_first(pass);
    let draws = !pass.is_compute() || mipmaps || pass.during.is_some();
    let fits = |format: TextureFormat| {
        (!stores || formats::can_store(format)) && (!draws || formats::can_draw_colour(format))
    };
    if !pass.has_picture() {
        Ok(())
    } else if !fits(format) {
        let writer = match (pass.is_compute(), stores && !formats::can_store(format)) {
            (true, true) => "a compute pass",
            (false, true) => "the compute code of `:init`",
            (true, false) if mipmaps => "a pass with `:mipmaps`",
            (true, false) => "a pass with `:during`",
            (false, false) => "a fragment pass",
        };
        let instead = match formats::texture_class(format) {
            Some(Class::Uint) => "`r32uint`, `rgba8uint` or `rgba32uint`",
            Some(Class::Sint) => "`r32sint`, `rgba8sint` or `rgba32sint`",
            _ => "`rgba8unorm`, `rgba16float`, `r32float` or `rgba32float`",
        };
        let error = at.error(format!("{writer} cannot write the format `{word}`"));
        Err(error.code(ErrorCode::InvalidValue).hint(format!("write {instead}")))
    } else if mipmaps && formats::texture_class(format) != Some(Class::Float) {
        let error = pass
            .at
            .value("mipmaps")
            .error(format!("the integers of `{word}` cannot be averaged into mipmaps"));
        Err(error.hint("remove `:mipmaps`, or use a format such as `rgba16float`"))
    } else {
        Ok(())
    }
}

fn warn_of_unused_keys(pass: &Pass<'_>, log: &mut Log) {
    let at = pass.at;
    if pass.glsl.is_none() {
        log.extend(at.ignored(&["dialect", "output"], "on a WGSL pass"));
    }
    if !pass.is_compute() {
        log.extend(at.ignored(&["workgroups"], "on a fragment pass"));
        if paints_first(pass) && !pass.feedback {
            log.extend(at.ignored(&["init"], "without `:feedback true`: the pass starts each draw afresh"));
        }
    }
    // A bare shader has keys that nobody wrote.
    if !pass.has_picture() && !at.is_generated() {
        log.extend(
            at.ignored(&["format", "mipmaps", "feedback"], "on a compute pass that never names `screen`"),
        );
    }
    let images =
        pass.images.iter().enumerate().map(|(index, name)| ("images", index, name.replace('-', "_")));
    let files = (0..pass.files).map(|index| ("file", index, format!("D{index}")));
    for (key, index, variable) in images.chain(files) {
        if log.wants_warnings() && !pass.scripts().any(|script| script.needs.mentions(&variable)) {
            let message = format!("this pass never mentions `{variable}`, so this has no effect");
            log.push(at.value(key).item(index).warning(message).code(ErrorCode::NoEffect));
        }
    }
}
