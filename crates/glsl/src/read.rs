//! Finds a shader's dialect, and preprocesses the shader as that dialect has it.

use crate::diagnostic::{Diagnostic, Span};
use crate::dialect::{Dialect, Survey};
use crate::options::{Entry, Options, Text};
use crate::preprocess::{Preprocessor, unknown_directive};
use crate::token::{self, Origin, Token};

/// A shader that is ready to be parsed.
pub struct Preprocessed {
    pub dialect: &'static Dialect,
    pub tokens: Vec<Token>,
    /// The dialect's own directives.
    directives: Vec<Vec<Token>>,
}

impl Preprocessed {
    pub fn new(
        texts: &[Text],
        preprocessor: &mut Preprocessor<'_>,
        options: &Options,
    ) -> Result<Self, Diagnostic> {
        let (dialect, tokens) = preprocess_in_dialect(texts, preprocessor, options)?;
        let directives = std::mem::take(&mut preprocessor.unknown_directives);
        // The preprocessor met these before any error of its own.
        let mut declared = Vec::new();
        for line in &directives {
            let code = (dialect.directive)(line)?.ok_or_else(|| unknown_directive(&line[0]))?;
            declared.append(&mut generated_tokens(&code, line[0].at.to(line[line.len() - 1].at))?);
        }
        let mut shader = Self { dialect, tokens: tokens?, directives };
        shader.tokens.splice(..0, declared);
        if dialect.takes_bare_body && !shader.survey(texts, options).defines("main") {
            let top = top_of(texts);
            let end = shader.tokens.last().map_or(top, |last| last.at);
            shader.tokens.splice(..0, generated_tokens("void main() {", top)?);
            shader.tokens.append(&mut generated_tokens("}", end)?);
        }
        Ok(shader)
    }

    pub fn survey<'a>(&'a self, texts: &'a [Text], options: &'a Options) -> Survey<'a> {
        Survey::new(texts, &self.tokens, &self.directives, options)
    }
}

/// What the preprocessor gives.
type Tokens = Result<Vec<Token>, Diagnostic>;

/// The shader's dialect, and its tokens with that dialect's macros.
fn preprocess_in_dialect(
    texts: &[Text],
    preprocessor: &mut Preprocessor<'_>,
    options: &Options,
) -> Result<(&'static Dialect, Tokens), Diagnostic> {
    if let Some(name) = options.dialect {
        let unknown = || top_of(texts).error(format!("there is no dialect `{name}`"));
        let dialect = Dialect::named(name).ok_or_else(unknown)?;
        return Ok((dialect, preprocess(texts, preprocessor, options, dialect)));
    }
    let tokens = preprocess(texts, preprocessor, options, Dialect::standard());
    if !matches!(options.entry, Entry::Image | Entry::BottomUpImage) {
        return Ok((Dialect::standard(), tokens));
    }
    // A dialect that is told by a comment is found even if the shader cannot be preprocessed without it.
    let readable = tokens.as_deref().unwrap_or_default();
    let dialect = Dialect::of(&Survey::new(texts, readable, &preprocessor.unknown_directives, options));
    Ok((
        dialect,
        if dialect.macros.is_empty() { tokens } else { preprocess(texts, preprocessor, options, dialect) },
    ))
}

fn preprocess(
    texts: &[Text],
    preprocessor: &mut Preprocessor<'_>,
    options: &Options,
    dialect: &Dialect,
) -> Tokens {
    preprocessor.restart(dialect.macros, top_of(texts))?;
    // Derivatives are an extension of GLSL ES 1.00, which shaders with a `main` test for and Shadertoy lacks.
    if !texts.iter().any(|text| text.text.contains(options.entry.main_function().0)) {
        preprocessor.predefine("GL_OES_standard_derivatives", "1");
    }
    preprocessor.run(texts)
}

/// The start of the main file, which is the place of whatever the compiler adds.
pub fn top_of(texts: &[Text]) -> Origin {
    let start = texts.last().map_or(0, |text| text.start);
    Origin { span: Span::from(start..start), in_macro: None }
}

/// The tokens of GLSL that the compiler adds, as if they were written at `at`.
pub fn generated_tokens(text: &str, at: Origin) -> Result<Vec<Token>, Diagnostic> {
    Ok(token::tokenize(text, 0, usize::MAX)?.into_iter().map(|token| Token { at, ..token }).collect())
}
