//! Renames a name everywhere, or says why that would change the program.

use std::collections::{BTreeSet, HashMap};
use std::io;

use super::diagnose::diagnose;
use super::document::{Document, Named};
use super::index::{Family, Index};
use super::shader::{Code, Shader};
use super::walk::{self, Site};
use super::{Kind, provided};
use crate::diagnostic::Span;
use crate::program::RESERVED;
use crate::scan::names::Role;
use crate::scan::tokens::{self, tokenize};
use crate::{Compiler, Files, Severity, sjon};

/// Why a name was not changed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum CannotRename {
    /// The cursor is not on a name that the document or its shaders declare.
    #[error("there is no name here that the document or its shaders declare")]
    NotAName,
    /// The new name is not spelled as names are, or is reserved.
    #[error("`{0}` cannot be a name here")]
    Invalid(String),
    /// The new name already means something where the old one is used.
    #[error("`{0}` is already in use")]
    Taken(String),
    /// The document would have this error afterwards.
    #[error("that would cause an error: {0}")]
    WouldBreak(String),
}

pub fn rename(
    document: &Document,
    files: &dyn Files,
    cursor: u32,
    name: &str,
) -> Result<Vec<(Span, String)>, CannotRename> {
    let family = Index::new(document).family(cursor);
    if family.mentions.is_empty() {
        return Err(CannotRename::NotAName);
    }
    if family.mentions.iter().all(|span| document.sources.text(*span) == name) {
        return Ok(Vec::new());
    }
    let (in_code, in_forms): (BTreeSet<_>, BTreeSet<_>) =
        family.mentions.iter().partition(|span| document.shader_at(span.start).is_some());
    // A form's name may have hyphens, which are underscores in a shader. A shader's name is the same
    // everywhere.
    let is_forms = family.declarations.iter().any(|span| in_forms.contains(span));
    let spelling = if is_forms { provided::in_wgsl(name) } else { name.into() };
    if !in_forms.is_empty() {
        check_forms(document, &family, name)?;
    }
    document.shaders.iter().try_for_each(|shader| check_shader(document, shader, &in_code, &spelling))?;

    let replacement =
        |span: &Span| (*span, if in_code.contains(span) { spelling.clone() } else { name.into() });
    let edits: Vec<_> = family.mentions.iter().map(replacement).collect();
    check_result(document, files, &edits)?;
    Ok(edits)
}

fn check_forms(document: &Document, family: &Family, name: &str) -> Result<(), CannotRename> {
    if !sjon::is_symbol(name) || RESERVED.contains(&name) {
        return Err(CannotRename::Invalid(name.into()));
    }
    let is_among = |forms: &[Named]| {
        forms.iter().any(|form| family.mentions.contains(&form.span))
            && forms.iter().any(|form| form.name == name)
    };
    let mut is_taken = is_among(&document.named) || is_among(&document.settings);
    walk::walk(&document.nodes, &mut |span, site| {
        let is_renamed = family.mentions.contains(&span);
        is_taken |= match site {
            Site::Value { key, .. } => is_renamed && key.words().contains(&name),
            // A binder would capture the new name, or the new binder would capture another's use.
            Site::Operand { word, binders } if is_renamed => {
                word != name && binders.iter().any(|(it, _)| *it == name)
            }
            Site::Operand { word, binders } => {
                word == name && binders.iter().any(|(_, it)| family.mentions.contains(it))
            }
            _ => false,
        };
    });
    if is_taken { Err(CannotRename::Taken(name.into())) } else { Ok(()) }
}

fn check_shader(
    document: &Document,
    shader: &Shader,
    renamed: &BTreeSet<Span>,
    name: &str,
) -> Result<(), CannotRename> {
    let parts = shader.parts().map(|part| Span::at(part.span.start)..Span::at(part.span.end));
    let offsets: Vec<_> =
        parts.flat_map(|part| renamed.range(part)).filter_map(|span| shader.offset(span.start)).collect();
    if offsets.is_empty() {
        return Ok(());
    }
    let is_word =
        matches!(tokenize(name)[..], [token] if token.kind == tokens::Kind::Word && token.text == name);
    let is_keyword =
        provided::language(shader.language).iter().any(|it| it.name == name && it.kind == Kind::Keyword);
    if !is_word || is_keyword {
        return Err(CannotRename::Invalid(name.into()));
    }
    let text = shader.text(&document.sources);
    let code = Code::new(shader.language, &text);
    let rivals: Vec<_> =
        (0..code.tokens.len()).filter(|at| code.word(*at) == name && code.roles[*at] != Role::None).collect();
    let clashes = |at: usize| {
        let declaration = code.declaration(at);
        // A member competes with those of its struct, a local with the words of its function, and the rest
        // with all.
        let scope =
            declaration.filter(|it| code.roles[*it] != Role::Global).and_then(|it| code.global_around(it));
        let is_member = |at: usize| code.roles[at] == Role::Member;
        let is_near = |rival: &usize| scope.as_ref().map_or(!is_member(at), |scope| scope.contains(rival));
        rivals.iter().any(|rival| is_member(*rival) == is_member(at) && is_near(rival))
    };
    let is_taken = offsets.into_iter().filter_map(|offset| code.word_at(offset)).any(clashes);
    if is_taken { Err(CannotRename::Taken(name.into())) } else { Ok(()) }
}

/// The compiler has the last word. It knows the names with a fixed meaning, such as `fs`, and the types of
/// expressions that tokens alone do not show.
fn check_result(
    document: &Document,
    files: &dyn Files,
    edits: &[(Span, String)],
) -> Result<(), CannotRename> {
    let mut compiler = Compiler::new();
    let mut errors = |edits: &[(Span, String)]| {
        let edited = Edited::new(document, files, edits);
        let name = &document.sources.0[0].name;
        let mut messages = diagnose(&mut compiler, name, &edited.texts[name.as_str()], &edited);
        messages.retain(|message| message.severity == Severity::Error);
        messages
    };
    let after = errors(edits);
    let before = if after.is_empty() { Vec::new() } else { errors(&[]) };
    let is_more = after.len() > before.len();
    let new = after.into_iter().find(|error| is_more && before.iter().all(|old| old.text != error.text));
    new.map_or(Ok(()), |error| Err(CannotRename::WouldBreak(error.text)))
}

/// The files of a document, as they would be after some edits.
struct Edited<'a> {
    texts: HashMap<&'a str, String>,
    others: &'a dyn Files,
}

impl<'a> Edited<'a> {
    /// `edits` are in order.
    fn new(document: &'a Document, others: &'a dyn Files, edits: &[(Span, String)]) -> Self {
        let mut edits = edits.iter().peekable();
        let texts = document.sources.0.iter().map(|file| {
            let (mut text, mut copied) = (String::new(), 0);
            while let Some((span, new)) =
                edits.next_if(|(span, _)| span.range().start <= file.base + file.text.len())
            {
                let bytes = document.bytes(*span);
                text.extend([&file.text[copied..bytes.start], new]);
                copied = bytes.end;
            }
            (file.name.as_str(), text + &file.text[copied..])
        });
        Self { texts: texts.collect(), others }
    }
}

impl Files for Edited<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let edited = self.texts.get(self.label(path).as_str());
        edited.map_or_else(|| self.others.read(path), |text| Ok(text.clone().into()))
    }

    fn label(&self, path: &str) -> String {
        self.others.label(path)
    }
}
