//! Turns the GLSL of a form into WGSL, with the way back to the author's text for every error.

use std::collections::HashMap;

use super::assets::Assets;
use super::code::Code;
use super::place::Place;
use super::read::Reader;
use super::snippets::Include;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::glsl::{self, EmptyChannel, Options, Text, Uniform};
use crate::limits::GLSL_DOCUMENT_WORK;

/// The WGSL that a form's GLSL compiles to.
pub struct Translated {
    pub code: Code,
    pub uniforms: Vec<Uniform>,
    pub empty_channels: Vec<EmptyChannel>,
    pub tables: Vec<u32>,
}

impl Reader<'_> {
    /// Compiles the `:glsl` or the `:glsl-file` of an `audio`, with what it includes before it. Nothing can feed
    /// the uniforms or the channels of a sound, so it warns of those that would need that.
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
        for Uniform { name, span, is_read, initial } in &translated.uniforms {
            if *is_read && initial.is_empty() {
                let message = format!("nothing can set the uniform `{name}` of a sound, so it is zero");
                warn(*span, message, "give it a value with `= …` here");
            }
        }
        for EmptyChannel { name, span, .. } in &translated.empty_channels {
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
        let (own, parts) = (self.code(form, "code-file"), self.gather(includes));
        let mut layout = Layout { assets: &mut self.assets, parts: Vec::new(), positions: HashMap::new() };
        let texts: Vec<_> = parts?.into_iter().chain([own?]).map(|code| layout.add(code)).collect();
        let glsl::Compiled { wgsl, diagnostics, work } = glsl::compile(&texts, &mut layout, options);
        layout.assets.glsl_work += work;
        for mut diagnostic in diagnostics {
            let unknown = diagnostic.message.strip_prefix("there is no variable `");
            if let Some(hint) = unknown.and_then(|rest| advise(rest.trim_end_matches('`'))) {
                diagnostic = diagnostic.hint(hint);
            }
            diagnostic.span = layout.locate(diagnostic.span);
            diagnostic.labels.iter_mut().for_each(|(span, _)| *span = layout.locate(*span));
            self.log.push(diagnostic.or_code(ErrorCode::Glsl));
        }
        let glsl::Wgsl { text, mut uniforms, mut empty_channels, tables, origins } = wgsl?;
        uniforms.iter_mut().for_each(|uniform| uniform.span = layout.locate(uniform.span));
        empty_channels.iter_mut().for_each(|channel| channel.span = layout.locate(channel.span));
        let origins = origins.into_iter().map(|(range, name)| (range, layout.locate(name)));
        let code = Code::translated(text, origins, form.span());
        Some(Translated { code, uniforms, empty_channels, tables })
    }
}

/// The texts of one shader, laid end to end as the GLSL compiler sees them.
struct Layout<'l, 'a> {
    assets: &'l mut Assets<'a>,
    /// In the order of their starts.
    parts: Vec<(Text, Code)>,
    /// The position of each among those, by where it is written.
    positions: HashMap<Span, usize>,
}

impl Layout<'_, '_> {
    fn add(&mut self, code: Code) -> Text {
        let home = code.locate(&self.assets.sources, (0..code.text.len()).into());
        let position = *self.positions.entry(home).or_insert(self.parts.len());
        if position == self.parts.len() {
            // Offset 0 is left to the default span, which stands for no place.
            let start = self.parts.last().map_or(0, |(last, _)| last.start + last.text.len()) + 1;
            self.parts.push((Text { text: code.text.as_str().into(), start }, code));
        }
        self.parts[position].0.clone()
    }

    /// Where a span of the texts is in the author's files.
    fn locate(&self, span: Span) -> Span {
        let position = self.parts.partition_point(|(text, _)| text.start <= span.start as usize);
        let (text, code) = &self.parts[position.saturating_sub(1)];
        let inside = |offset: u32| (offset as usize).saturating_sub(text.start).min(text.text.len());
        code.locate(&self.assets.sources, (inside(span.start)..inside(span.end)).into())
    }
}

impl glsl::Includes for Layout<'_, '_> {
    fn include(&mut self, path: &str, at: Span) -> Result<Text, Diagnostic> {
        let written = self.locate(at);
        let path = beside(self.assets.path_of(written), path);
        // The error goes back through the GLSL compiler, so it must have a span of that compiler's.
        let code = self.assets.text_file(&path, written).map_err(|error| match error.code {
            Some(ErrorCode::Encoding) => {
                Diagnostic { span: at, message: format!("`{path}` is not UTF-8 text"), ..error }
            }
            Some(ErrorCode::File) if error.hint.is_some() => Diagnostic {
                span: at,
                ..error.hint("the path starts from the folder of the file that has this line")
            },
            _ => Diagnostic { span: at, ..error },
        })?;
        Ok(self.add(code))
    }
}

/// The path of what the file at `includer` calls `path`. It has no detours, so that one file has one path.
pub fn beside(includer: &str, path: &str) -> String {
    let folder = includer.rsplit_once('/').filter(|_| !path.starts_with('/')).map(|(folder, _)| folder);
    let mut steps: Vec<&str> = Vec::new();
    for step in folder.into_iter().chain([path]).flat_map(|part| part.split(['/', '\\'])) {
        match (step, steps.last()) {
            (".", _) | ("", Some(_)) => {}
            ("..", Some(&last)) if last != ".." && !last.is_empty() => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}
