//! Dialects: what each host of GLSL gives a shader, and how it calls one.
//!
//! A dialect is a row of [`DIALECTS`]. The rest of the translator reads a row's fields, and never asks which
//! row it has. To add one, write its row in a file of this folder, and list it here.

mod sandbox;
mod survey;

use std::fmt;

pub use self::survey::Survey;
use crate::inputs::Input;

/// The dialects, in the order in which they are offered a shader. The last takes every shader.
static DIALECTS: &[&Dialect] = &[&sandbox::SANDBOX, &STANDARD];

/// Shadertoy's `mainImage`, or a `main` with the inputs of The Book of Shaders.
static STANDARD: Dialect = Dialect { name: "standard", recognizes: |_| true, ..Dialect::BASE };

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
    /// GLSL that goes before the shader, whose own declarations may shadow it. It is not preprocessed.
    pub(crate) preamble: fn(&Survey<'_>) -> String,
    /// What the entry point calls, if not `main` or `mainImage`.
    pub(crate) main: Option<MainFunction>,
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
        preamble: |_| String::new(),
        main: None,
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

    /// The dialect that a shader is written in.
    pub(crate) fn of(survey: &Survey<'_>) -> &'static Self {
        Self::all().find(|dialect| (dialect.recognizes)(survey)).unwrap_or(&STANDARD)
    }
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
