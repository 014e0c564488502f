//! Runs the stages of the compiler.
//!
//! ```text
//! texts --token--> tokens --preprocess--> tokens --parse, check--> Shader --write--> WGSL
//! ```
//!
//! # Why not a library
//!
//! naga's GLSL front end refuses about one real shader in seven. glsl-lang parses them, but it has no
//! bounds on macro expansion or nesting, and its generated parser reports a mistake as a list of every token
//! that could have come next. Since GLSL can be typed as it is read, parsing adds little to the checks that
//! must be written anyway, and no second tree is built.
//!
//! # Leniency
//!
//! A feature of GLSL ES 1.00, GLSL ES 3.00 or desktop GLSL 3.30 is accepted under any `#version`, if that
//! cannot change the meaning of a valid shader. The exception is that `#version 100` and `#version 300 es`
//! turn implicit conversions off.

use crate::channel::{CHANNELS, channel_names};
use crate::check::Rules;
use crate::diagnostic::Diagnostic;
use crate::dialect::{Dialect, MainFunction};
use crate::limits::GLSL_OUTPUT_BYTES;
use crate::number::Number;
use crate::options::{Entry, Environment, Includes, Options, Text};
use crate::parse::{Parser, channel_struct};
use crate::preamble::Preamble;
use crate::preprocess::Preprocessor;
use crate::read::{Preprocessed, generated_tokens, top_of};
use crate::token::{Origin, Token};
use crate::types::Type;
use crate::write::{self, Wgsl};

/// The result of [`compile`].
#[derive(Debug, Default)]
pub struct Compiled {
    /// `None` if one of the diagnostics is an error.
    pub wgsl: Option<Wgsl>,
    /// The errors and the warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// Roughly how many bytes were processed, so that a host with many shaders can limit their total.
    pub work: usize,
    /// The dialect that the shader was read in. `None` if it has an error that comes before that is known.
    pub dialect: Option<&'static Dialect>,
}

/// Compiles `texts` as if they were concatenated. The last is the shader's main file.
pub fn compile(
    texts: &[Text],
    includes: &mut dyn Includes,
    options: &Options,
    environment: &Environment<'_>,
) -> Compiled {
    let mut compiled = Compiled::default();
    let mut preprocessor = Preprocessor::new(includes);
    if let Err(error) = run_stages(texts, &mut preprocessor, options, environment, &mut compiled) {
        compiled.diagnostics.push(error);
    }
    compiled.work += preprocessor.steps * size_of::<Token>();
    compiled
}

/// The channels whose built-in names are in `texts` once their macros are expanded, in order. There are none
/// if the preprocessor finds an error.
pub fn named_channels(texts: &[Text], includes: &mut dyn Includes) -> Vec<usize> {
    let tokens = Preprocessor::new(includes).run(texts).unwrap_or_default();
    let is_named = |index: &usize| {
        let [name, _] = channel_names(*index);
        tokens.iter().any(|token| token.is(&name) || channel_struct(&token.text) == Some(*index))
    };
    (0..CHANNELS).filter(is_named).collect()
}

/// Adds its results to `compiled`. An error that it returns is fatal, and is not yet among the diagnostics.
fn run_stages(
    texts: &[Text],
    preprocessor: &mut Preprocessor<'_>,
    options: &Options,
    environment: &Environment<'_>,
    compiled: &mut Compiled,
) -> Result<(), Diagnostic> {
    let top = top_of(texts);
    let shader = Preprocessed::new(texts, preprocessor, options)?;
    let of_dialect = (shader.dialect.preamble)(&shader.survey(texts, options));
    let Preprocessed { dialect, tokens, .. } = shader;
    compiled.dialect = Some(dialect);
    let mut parser = Parser::new(options, dialect, Rules { is_strict: preprocessor.is_strict });
    if !options.vertex.is_empty() {
        let read = parser.vertex_shader(|parser| read_vertex(parser, preprocessor, dialect, options));
        compiled.diagnostics.append(&mut parser.diagnostics);
        // The first error may have hidden its `main`, or the varyings that the fragment shader looks for.
        if compiled.diagnostics.iter().any(Diagnostic::is_error) {
            return Ok(());
        }
        read?;
    }
    let end = tokens.last().map_or(top, |last| last.at);
    let preamble = Preamble::new(&tokens, options.entry);
    parser.built_in_declarations(generated_tokens(&preamble.built_in, top)?, top);
    parser.built_in_declarations(generated_tokens(&of_dialect, top)?, top);
    parser.declarations(generated_tokens(&preamble.prototype, top)?, top);
    parser.declarations(tokens, end);
    compiled.work += parser.folded.get() * size_of::<Number>();
    compiled.diagnostics.append(&mut parser.diagnostics);
    if compiled.diagnostics.iter().any(Diagnostic::is_error) {
        return Ok(());
    }
    if let Some(number) = options.output.filter(|number| *number > 0 && parser.output().is_none()) {
        return Err(top.error(format!("this shader has no `out` number {number}")).hint("they count from 0"));
    }
    let main = match dialect.main {
        Some(function) => call_function(&mut parser, function, top)?,
        None => call_main(&mut parser, preprocessor, options.entry, top)?,
    };
    parser.entry_statements(generated_tokens(preamble.epilogue, main)?, main)?;
    let written = write::write(&parser.finish()?, options, environment, main.span);
    // A word of a table costs the host about as much as a token costs the compiler.
    let size = |wgsl: &Wgsl| wgsl.text.len() + wgsl.tables.len() * size_of::<Token>();
    compiled.work += written.as_ref().map_or(GLSL_OUTPUT_BYTES, size);
    compiled.wgsl = Some(written?);
    Ok(())
}

/// Reads the vertex shader, and returns the origin of its `main`.
fn read_vertex(
    parser: &mut Parser<'_>,
    preprocessor: &mut Preprocessor<'_>,
    dialect: &Dialect,
    options: &Options,
) -> Result<Origin, Diagnostic> {
    let (texts, top) = (&options.vertex, top_of(&options.vertex));
    let options = Options { dialect: Some(dialect.name()), ..options.clone() };
    let shader = preprocessor.apart(|preprocessor| Preprocessed::new(texts, preprocessor, &options))?;
    let fragment_rules = std::mem::replace(&mut parser.rules, Rules { is_strict: preprocessor.is_strict });
    let preamble = (dialect.vertex_preamble)(&shader.survey(texts, &options));
    parser.built_in_declarations(generated_tokens(&preamble, top)?, top);
    let end = shader.tokens.last().map_or(top, |last| last.at);
    parser.declarations(shader.tokens, end);
    parser.rules = fragment_rules;
    call_function(parser, MainFunction { name: "main", declaration: "void main()", call: "main();" }, top)
}

/// Makes the entry point call the function that a dialect names, and returns the origin of that function's name.
fn call_function(parser: &mut Parser<'_>, function: MainFunction, top: Origin) -> Result<Origin, Diagnostic> {
    let MainFunction { name, declaration, call } = function;
    let Some((at, _)) = parser.defined(name) else {
        return Err(top.error(format!("this shader has no `{name}`")).hint(format!("add `{declaration}`")));
    };
    parser
        .entry_statements(generated_tokens(call, at)?, at)
        .map_err(|_| at.error(format!("declare this as `{declaration}`")))?;
    Ok(at)
}

/// Makes the entry point call the shader's main function, and returns the origin of that function's name.
fn call_main(
    parser: &mut Parser<'_>,
    preprocessor: &mut Preprocessor<'_>,
    entry: Entry,
    top: Origin,
) -> Result<Origin, Diagnostic> {
    let (name, declaration) = entry.main_function();
    let is_image = matches!(entry, Entry::Image | Entry::BottomUpImage);
    if is_image && let Some((at, _)) = parser.defined("main") {
        let copy = parser.output().map_or_else(String::new, |output| match output.ty {
            Type::Vector(_, size) => {
                format!("gl_FragColor.a = 1.; gl_FragColor.{} = {};", &"rgba"[..size], output.name)
            }
            _ => format!("gl_FragColor = {}[0];", output.name),
        });
        let tokens = generated_tokens(&format!("main(); {copy}"), at)?;
        parser.entry_statements(tokens, at).map_err(|_| at.error("declare this as `void main()`"))?;
        return Ok(at);
    }
    let defined = parser.defined(name);
    let call = match entry {
        Entry::Image | Entry::BottomUpImage => "mainImage(gl_FragColor, gl_FragCoord.xy);",
        Entry::Cubemap => "mainCubemap(gl_FragColor, gl_FragCoord.xy, vec3(0), gl_Direction);",
        // Shadertoy's first sound shaders had no parameter for the sample.
        Entry::Sound if defined.is_some_and(|(_, types)| types.len() == 1) => {
            "gl_FragColor.xy = mainSound(gl_Time);"
        }
        Entry::Sound => "gl_FragColor.xy = mainSound(gl_Sample, gl_Time);",
    };
    match defined {
        Some(_) => call_function(parser, MainFunction { name, declaration, call }, top),
        // Code golfers define the main function as a macro.
        None if preprocessor.is_defined(name) => {
            let tokens =
                preprocessor.expand_tokens(generated_tokens(&format!("void main() {{ {call} }}"), top)?)?;
            parser.declarations(tokens, top);
            if let Some(error) = parser.diagnostics.pop() {
                return Err(error);
            }
            parser.entry_statements(generated_tokens("main();", top)?, top)?;
            Ok(top)
        }
        None => {
            let other = if is_image { ", or `void main()`" } else { "" };
            Err(top.error(format!("this shader has no `{name}`")).hint(format!("add `{declaration}`{other}")))
        }
    }
}
