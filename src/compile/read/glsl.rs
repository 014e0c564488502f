//! Turns the GLSL of a form into WGSL, and maps each diagnostic back to the author's text.

use std::collections::HashMap;

use pngine_glsl::DiagnosticKind;
use pngine_glsl::host::{self, EmptyChannel, Environment, Options, Text, Uniform};

use super::Reader;
use super::snippets::Include;
use crate::compile::assets::Assets;
use crate::compile::assets::code::Code;
use crate::compile::messages::place::Place;
use crate::diagnostic::{Diagnostic, ErrorCode, Severity, Span};
use crate::limits::GLSL_DOCUMENT_WORK;

/// The variable through which translated GLSL reads `date-inputs`.
pub const DATE: &str = "glsl_date";
/// The variable through which translated GLSL reads `drag-inputs`.
pub const DRAG: &str = "glsl_drag";
/// The variable through which translated GLSL reads the canvas's size. It has the type of `pngine`.
pub const CANVAS: &str = "glsl_canvas";

/// Translated GLSL becomes the code of a pass, and reads its inputs as any such code does.
const ENVIRONMENT: Environment<'static> = Environment {
    width: "pngine.width",
    height: "pngine.height",
    time: "pngine.time",
    time_delta: "pngine.delta",
    frame: "pngine.frame",
    mouse: "vec4f(glsl_drag.x, glsl_drag.y, glsl_drag.startX, glsl_drag.startY)",
    // In pixels from the bottom left, and all zeros until the pointer has moved.
    pointer: "vec2f(pointer.x * pngine.width, \
              select(0.0, (1.0 - pointer.y) * pngine.height, pointer.x != 0.0 || pointer.y != 0.0))",
    date: "vec4f(glsl_date.year, glsl_date.month, glsl_date.day, glsl_date.seconds)",
    // A pass numbers its own bindings.
    uniform_attributes: "",
    prologue: None,
    reserved_names: &[
        "vs",
        "pngine",
        "pointer",
        "params",
        "PngineInputs",
        "PngineFace",
        "PointerInputs",
        "DateInputs",
        "DragInputs",
    ],
};

/// The WGSL that a form's GLSL compiles to.
pub struct Translated {
    pub code: Code,
    /// Each uniform and each empty channel comes with its place in the author's files.
    pub uniforms: Vec<(Uniform, Span)>,
    pub empty_channels: Vec<(EmptyChannel, Span)>,
    pub tables: Vec<u32>,
}

impl Reader<'_> {
    /// Compiles the `:glsl` or the `:glsl-file` of an `audio`, with what it includes before it. Nothing can
    /// feed the uniforms or the channels of a sound, so it warns of those that would need that.
    pub fn translate(
        &mut self,
        form: Place<'_>,
        includes: &[Include],
        options: &Options,
    ) -> Option<Translated> {
        let translated = self.translate_with_advice(form, includes, options, |_| None)?;
        let mut warn = |span: Span, message: String, hint: &str| {
            self.log.push(Diagnostic::warning(span, message).code(ErrorCode::Unset).hint(hint));
        };
        for (Uniform { name, is_read, initial, .. }, span) in &translated.uniforms {
            if *is_read && initial.is_empty() {
                let message = format!("nothing can set the uniform `{name}` of a sound, so it is zero");
                warn(*span, message, "give it a value with `= …` here");
            }
        }
        for (EmptyChannel { name, .. }, span) in &translated.empty_channels {
            let message = format!("a sound has no channels, so `{name}` reads as black");
            warn(*span, message, "work the value out, or keep it in a `const` array");
        }
        Some(translated)
    }

    /// Compiles the GLSL of any form. `advise` may have a hint for a variable that is not declared.
    pub fn translate_with_advice(
        &mut self,
        form: Place<'_>,
        includes: &[Include],
        options: &Options,
        advise: impl Fn(&str) -> Option<String>,
    ) -> Option<Translated> {
        if self.assets.glsl_work > GLSL_DOCUMENT_WORK {
            let message = "the GLSL before this has used up the limit on one document's macros and constants";
            self.log.push(form.error(message).code(ErrorCode::Limit));
            return None;
        }
        let own = self.code(form, "code-file");
        let parts = self.gather(includes);
        let path = form.value("vertex-file");
        let vertex = path.0.string().map(|file| self.assets.text_file(file, path.span())).transpose();
        let vertex = vertex.map_err(|error| self.log.push(error)).ok()?;
        let mut joined = JoinedTexts::new(&mut self.assets);
        let included: Vec<_> = parts?.into_iter().map(|code| joined.add(code)).collect();
        let mut after_included = |code: Code| [&included[..], &[joined.add(code)]].concat();
        let texts = after_included(own?);
        let options = Options {
            vertex: vertex.map(after_included).unwrap_or_default(),
            canvas_size: "vec2f(glsl_canvas.width, glsl_canvas.height)",
            ..options.clone()
        };
        let compiled = host::compile(&texts, &mut joined, &options, &ENVIRONMENT);
        joined.assets.glsl_work += compiled.work;
        for diagnostic in compiled.diagnostics {
            self.log.push(joined.convert(diagnostic, &advise).or_code(ErrorCode::Glsl));
        }
        let wgsl = compiled.wgsl?;
        let origins = wgsl.origins.into_iter().map(|(range, name)| (range, joined.locate(name)));
        let uniforms = wgsl.uniforms.iter().map(|uniform| (uniform.clone(), joined.locate(uniform.span)));
        let channels = wgsl.empty_channels.iter().map(|empty| (empty.clone(), joined.locate(empty.span)));
        Some(Translated {
            code: Code::translated(wgsl.text, origins, form.span()),
            uniforms: uniforms.collect(),
            empty_channels: channels.collect(),
            tables: wgsl.tables,
        })
    }
}

/// The texts of one shader, laid end to end as the GLSL compiler sees them.
struct JoinedTexts<'l, 'a> {
    assets: &'l mut Assets<'a>,
    /// In the order of their starts.
    parts: Vec<(Text, Code)>,
    /// The index of each part, by its place in the author's files.
    positions: HashMap<Span, usize>,
    /// The full error for an `#include` that failed. The GLSL compiler passes on only its message.
    include_error: Option<Diagnostic>,
}

impl<'l, 'a> JoinedTexts<'l, 'a> {
    fn new(assets: &'l mut Assets<'a>) -> Self {
        Self { assets, parts: Vec::new(), positions: HashMap::new(), include_error: None }
    }

    fn add(&mut self, code: Code) -> Text {
        let origin = code.locate(&self.assets.sources, (0..code.text.len()).into());
        let position = *self.positions.entry(origin).or_insert(self.parts.len());
        if position == self.parts.len() {
            // Offset 0 is left to the default span, which stands for no place.
            let start = self.parts.last().map_or(0, |(last, _)| last.start + last.text.len()) + 1;
            self.parts.push((Text { text: code.text.as_str().into(), start }, code));
        }
        self.parts[position].0.clone()
    }

    /// Where a span of the texts is in the author's files.
    fn locate(&self, span: pngine_glsl::Span) -> Span {
        let position = self.parts.partition_point(|(text, _)| text.start <= span.start as usize);
        let (text, code) = &self.parts[position.saturating_sub(1)];
        let inside = |offset: u32| (offset as usize).saturating_sub(text.start).min(text.text.len());
        code.locate(&self.assets.sources, (inside(span.start)..inside(span.end)).into())
    }

    /// A diagnostic of the GLSL compiler as one of the document. `advise` may have a hint for an undeclared
    /// variable.
    fn convert(
        &mut self,
        reported: pngine_glsl::Diagnostic,
        advise: impl Fn(&str) -> Option<String>,
    ) -> Diagnostic {
        let span = self.locate(reported.span);
        let mut diagnostic = Diagnostic::error(span, reported.message);
        if reported.severity == pngine_glsl::Severity::Warning {
            diagnostic.severity = Severity::Warning;
        }
        diagnostic.labels =
            reported.labels.into_iter().map(|(span, text)| (self.locate(span), text)).collect();
        diagnostic.hint = reported.hint;
        if let Some(misspelling) = reported.misspelling {
            diagnostic = diagnostic.respell(&misspelling.written, misspelling.meant);
        }
        match reported.kind {
            DiagnosticKind::UndeclaredVariable(name) => match advise(&name) {
                Some(hint) => diagnostic.hint(hint),
                None => diagnostic,
            },
            DiagnosticKind::SharedChannel => diagnostic.code(ErrorCode::Unset),
            DiagnosticKind::Include => Diagnostic { span, ..self.include_error.take().unwrap_or(diagnostic) },
            _ => diagnostic,
        }
    }
}

impl host::Includes for JoinedTexts<'_, '_> {
    fn include(&mut self, path: &str, at: pngine_glsl::Span) -> Result<Text, String> {
        let written = self.locate(at);
        let path = host::resolve_path(self.assets.path_of(written), path);
        let mut error = match self.assets.text_file(&path, written) {
            Ok(code) => return Ok(self.add(code)),
            Err(error) => error,
        };
        if error.code == Some(ErrorCode::Encoding) {
            error.message = format!("`{path}` is not UTF-8 text");
        } else if error.code == Some(ErrorCode::File) && error.hint.is_some() {
            error = error.hint("the path starts from the folder of the file that has this line");
        }
        Err(self.include_error.insert(error).message.clone())
    }
}
