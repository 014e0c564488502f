//! [`translate`], which is a small [host](crate::host): it completes the compiler's output to a whole module.

mod bindings;
mod files;
mod inputs;
mod report;

use std::{fmt, io, panic, thread};

pub use self::bindings::{Binding, Resource};
use self::files::Files;
pub use self::inputs::Inputs;
pub use self::report::{Location, Report};
use crate::channel::{CHANNELS, Channel};
use crate::dialect::Dialect;
use crate::dialect::setup::Setup;
use crate::host::{self, Entry, Environment};
use crate::preprocess::Preprocessor;
use crate::read::Preprocessed;
use crate::uniforms::Uniforms;

/// The stack of the thread that compiles. It is only address space until it is used.
const STACK_BYTES: usize = 32 << 20;

/// One triangle that covers the viewport.
const VERTEX_STAGE: &str = "
@vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}
";

/// Reads the file at a path.
pub type ReadFile<'a> = dyn Fn(&str) -> io::Result<String> + Sync + 'a;

/// The settings of [`translate`].
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The path of the shader, with `/` between its components. Diagnostics show it, and each `#include` in
    /// the shader is relative to its folder. The default is `shader.glsl`.
    pub path: &'a str,
    /// GLSL that goes before the shader, as Shadertoy's Common tab does. Diagnostics call it `<common>`. It is in no
    /// folder, so the path of an `#include` in it is not made relative to [`path`](Self::path).
    pub common: &'a str,
    /// Reads an included file, and is called once for each. Without it, `#include` is an error.
    ///
    /// The path is whatever the shader asks for, and may be absolute or start with `..`. Check it if the
    /// shader is not trusted.
    pub read_file: Option<&'a ReadFile<'a>>,
    /// What you will bind to each channel. If the shader reads one that is `None`, it gets [`Channel::new`]
    /// with the dimension of its sampler.
    pub channels: [Option<Channel>; CHANNELS],
    /// Whether to draw the bottom row first, as OpenGL does. By default the image is upright on a WebGPU
    /// canvas.
    pub bottom_up: bool,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self {
            path: "shader.glsl",
            common: "",
            read_file: None,
            channels: [None; CHANNELS],
            bottom_up: false,
        }
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("path", &self.path)
            .field("common", &self.common)
            .field("channels", &self.channels)
            .field("bottom_up", &self.bottom_up)
            .finish_non_exhaustive()
    }
}

/// A whole WGSL module, and what you need to bind it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Module {
    /// The source code. Draw three vertices with its entry points `vs` and `fs`, and no vertex buffers.
    pub wgsl: String,
    /// The entries of bind group 0, in order. `fs` uses them all, so they match an automatic layout too.
    pub bindings: Vec<Binding>,
    /// The contents of [`Resource::Uniforms`].
    pub uniforms: Uniforms,
    /// The contents of [`Resource::Tables`].
    pub tables: Vec<u8>,
    /// What is allowed, but is probably a mistake.
    pub warnings: Report,
    /// The dialect that the shader was read in.
    pub dialect: &'static Dialect,
}

/// Translates a fragment shader that defines `mainImage` or `main`.
///
/// The compiler recurses, so it runs on a thread with a large stack. Where there are no threads, as on
/// `wasm32-unknown-unknown`, it uses the caller's stack.
///
/// # Errors
///
/// The [`Report`] has at least one error if the shader is not valid GLSL, uses something that is not
/// supported, or passes one of the [`limits`](crate::limits).
pub fn translate(source: &str, options: &Options<'_>) -> Result<Module, Report> {
    translate_dialect(source, Some(Dialect::standard()), options)
}

/// As [`translate`], for a shader that was written for another host, such as GLSL Sandbox. With no `dialect`, that is
/// told from the text.
///
/// The dialect's own inputs, such as `time`, get their values from [`Inputs`], and are not in [`Module::uniforms`].
///
/// # Errors
///
/// As for [`translate`].
pub fn translate_dialect(
    source: &str,
    dialect: Option<&'static Dialect>,
    options: &Options<'_>,
) -> Result<Module, Report> {
    on_deep_stack(|| translate_on_this_thread(source, dialect, options))
}

/// The dialect of a shader, and what that host would set up around it. With no `dialect`, that is told from the text.
///
/// It only preprocesses the shader, so it is quicker than translating it, and finds few of its mistakes. Spans in the
/// [`Setup`] that lie in `source` are offsets into it.
///
/// # Errors
///
/// The shader cannot be preprocessed.
pub fn describe(
    source: &str,
    dialect: Option<&'static Dialect>,
    options: &Options<'_>,
) -> Result<(&'static Dialect, Setup), Report> {
    on_deep_stack(|| {
        let mut files = Files::new(options.read_file);
        let (texts, settings) = prepare(source, dialect, options, &mut files);
        let shader = Preprocessed::new(&texts, &mut Preprocessor::new(&mut files), &settings)
            .map_err(|error| files.into_report(vec![error]))?;
        Ok((shader.dialect, (shader.dialect.setup)(&shader.survey(&texts, &settings))))
    })
}

/// The texts of a shader, which are added to `files`, and the compiler's settings for it.
fn prepare(
    source: &str,
    dialect: Option<&Dialect>,
    options: &Options<'_>,
    files: &mut Files<'_>,
) -> ([host::Text; 2], host::Options) {
    let main = files.add(options.path, source);
    let entry = if options.bottom_up { Entry::BottomUpImage } else { Entry::Image };
    let dialect = dialect.map(Dialect::name);
    let settings = host::Options { entry, channels: options.channels, dialect, ..host::Options::default() };
    ([files.add("<common>", options.common), main], settings)
}

fn on_deep_stack<T: Send>(work: impl Fn() -> T + Send + Copy) -> T {
    thread::scope(|scope| match thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work) {
        Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(_) => work(),
    })
}

fn translate_on_this_thread(
    source: &str,
    dialect: Option<&'static Dialect>,
    options: &Options<'_>,
) -> Result<Module, Report> {
    let mut files = Files::new(options.read_file);
    let (texts, mut settings) = prepare(source, dialect, options, &mut files);
    let environment = Environment {
        uniform_attributes: &bindings::attributes(Resource::Uniforms),
        prologue: Some(bindings::USE_ALL),
        reserved_names: &["vs"],
        ..inputs::ENVIRONMENT
    };
    let mut compiled = host::compile(&texts, &mut files, &settings, &environment);

    // Only compiling shows which channels are read, and the code that reads one depends on what is bound to
    // it.
    if let Some(wgsl) = &compiled.wgsl
        && !wgsl.empty_channels.is_empty()
    {
        for empty in &wgsl.empty_channels {
            if let Some(channel) = settings.channels.get_mut(empty.index) {
                *channel = Some(Channel::new(empty.dimension));
            }
        }
        compiled = host::compile(&texts, &mut files, &settings, &environment);
    }

    let report = files.into_report(compiled.diagnostics);
    let Some(wgsl) = compiled.wgsl else { return Err(report) };
    let bindings = bindings::list(&wgsl, &settings.channels);
    Ok(Module {
        wgsl: [&wgsl.text, VERTEX_STAGE, inputs::STRUCT, &bindings::declarations(&bindings)].concat(),
        bindings,
        uniforms: wgsl.uniform_buffer,
        tables: wgsl.tables.into_iter().flat_map(u32::to_le_bytes).collect(),
        warnings: report,
        dialect: compiled.dialect.unwrap_or(Dialect::standard()),
    })
}
