//! Dialects: what each host of GLSL gives a shader, and how it calls one.
//!
//! A dialect is a row of [`DIALECTS`]. The rest of the translator reads a row's fields, and never asks which
//! row it has. To add one, write its row in a file of this folder, and list it here.

mod bonzomatic;
mod ghostty;
mod glslviewer;
mod isf;
mod locals;
mod sandbox;
pub mod setup;
mod survey;
mod transition;
mod twigl;
mod vscode;

use std::fmt;

use self::setup::{Feed, Sampler, Setup};
pub use self::survey::Survey;
use crate::channel::{CHANNELS, channel_names};
use crate::diagnostic::Diagnostic;
use crate::inputs::{Input, stage_inputs, standard_inputs};
use crate::options::Entry;
use crate::token::Token;

/// The dialects, in the order in which they are offered a shader. The last takes every shader.
static DIALECTS: &[&Dialect] = &[
    &vscode::VSCODE,
    &glslviewer::GLSLVIEWER,
    &ghostty::GHOSTTY,
    &bonzomatic::BONZOMATIC,
    &twigl::CLASSIC,
    &sandbox::SANDBOX,
    &twigl::GEEK,
    &isf::ISF,
    &transition::TRANSITION,
    &STANDARD,
];

/// Shadertoy's `mainImage`, or a `main` with the inputs of The Book of Shaders.
static STANDARD: Dialect =
    Dialect { name: "standard", recognizes: |_| true, setup: pictures, ..Dialect::BASE };

/// The conventions of one host of GLSL shaders, such as GLSL Sandbox.
pub struct Dialect {
    name: &'static str,
    /// Whether a shader is written for this host. It must be false for one that works as a standard shader.
    recognizes: fn(&Survey<'_>) -> bool,
    /// The variables that the host feeds. A shader need not declare them.
    pub(crate) inputs: &'static [Input],
    /// Whether the host also feeds `iTime`, `u_time` and the like. If not, those are names like any other.
    pub(crate) has_standard_inputs: bool,
    /// Directives, such as `#define`s, that are read before the shader.
    pub(crate) macros: &'static str,
    /// Reads a directive that GLSL lacks, from the word after its `#`. It gives the GLSL that the directive declares, or
    /// `None` if the host has no such directive either.
    pub(crate) directive: fn(&[Token]) -> Result<Option<String>, Diagnostic>,
    /// GLSL that goes before the shader, whose own declarations may shadow it. It is not preprocessed.
    pub(crate) preamble: fn(&Survey<'_>) -> String,
    /// The same, for a vertex shader.
    pub(crate) vertex_preamble: fn(&Survey<'_>) -> String,
    /// Whether each draw starts from zeros, which a discarded pixel then keeps.
    pub clears: bool,
    /// What the entry point calls, if not `main` or `mainImage`.
    pub(crate) main: Option<MainFunction>,
    /// Whether a text with no `main` is the body of one.
    pub(crate) takes_bare_body: bool,
    /// What the host binds to the shader's samplers, and whatever else it sets up around the shader.
    pub(crate) setup: fn(&Survey<'_>) -> Setup,
}

/// The function of a shader that its host calls.
#[derive(Clone, Copy)]
pub(crate) struct MainFunction {
    pub name: &'static str,
    /// Its prototype, for messages.
    pub declaration: &'static str,
    /// The statements that call it and set `gl_FragColor`.
    pub call: &'static str,
}

impl Dialect {
    /// What a row starts from: a standard shader's surroundings.
    const BASE: Self = Self {
        name: "",
        recognizes: |_| false,
        inputs: &[],
        has_standard_inputs: true,
        macros: "",
        directive: |_| Ok(None),
        preamble: |_| String::new(),
        vertex_preamble: |_| String::new(),
        clears: false,
        main: None,
        takes_bare_body: false,
        setup: |_| Setup::default(),
    };

    /// Every dialect.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        DIALECTS.iter().copied()
    }

    /// The dialect of Shadertoy and The Book of Shaders, which a shader has unless its text shows another.
    pub fn standard() -> &'static Self {
        &STANDARD
    }

    /// The dialect with this [name](Self::name).
    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|dialect| dialect.name == name)
    }

    /// A word in lower case, such as `sandbox`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The names of the variables that this host feeds, besides the standard ones.
    pub fn input_names(&self) -> impl Iterator<Item = &'static str> + use<> {
        self.inputs.iter().map(|input| input.name)
    }

    /// All the inputs that a shader of this kind has.
    pub(crate) fn all_inputs(&self, entry: Entry) -> impl Iterator<Item = &'static Input> + use<> {
        let standard = self.has_standard_inputs.then(|| standard_inputs(entry));
        stage_inputs(entry).chain(self.inputs).chain(standard.into_iter().flatten())
    }

    /// The dialect that a shader is written in.
    pub(crate) fn of(survey: &Survey<'_>) -> &'static Self {
        Self::all().find(|dialect| (dialect.recognizes)(survey)).unwrap_or(&STANDARD)
    }
}

/// The text does not say what its samplers read, so each is a picture that the user supplies.
fn pictures(survey: &Survey<'_>) -> Setup {
    let channels = (0..CHANNELS).map(channel_names).filter(|[name, _]| survey.uses_undeclared(name));
    let declared = survey.read_uniforms("sampler2D").map(String::from);
    let names = channels.map(|[name, _]| name).chain(declared);
    Setup { samplers: names.map(|name| Sampler::new(&name, Feed::Picture)).collect(), ..Setup::default() }
}

/// The pieces of a library of GLSL. Each follows a line of `//:` and the names that need it.
fn pieces(library: &str) -> impl Iterator<Item = (impl Iterator<Item = &str>, &str)> {
    let parts = library.split("//:").filter_map(|piece| piece.split_once('\n'));
    parts.map(|(names, code)| (names.split_whitespace(), code))
}

/// The declaration of a uniform that starts at `value`.
fn uniform(ty: &str, name: &str, value: &[f64]) -> String {
    let numbers: Vec<_> = value.iter().map(|number| format!("{number:?}")).collect();
    format!("uniform {ty} {name} = {ty}({});", numbers.join(", "))
}

impl PartialEq for Dialect {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Dialect {}

impl fmt::Debug for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Dialect").field(&self.name).finish()
    }
}
