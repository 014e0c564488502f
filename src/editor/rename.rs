//! Renames a name everywhere, or says why that would change the program.

use std::collections::{BTreeSet, HashMap};
use std::io;

use pngine_wgsl::syntax::Role;
use pngine_wgsl::tokens::{self, tokenize};

use super::document::{Document, Named};
use super::equivalence::differ_only_in_names;
use super::index::{Index, LinkedNames};
use super::shader::{Code, Shader};
use super::walk::{self, Site};
use super::{Excerpt, Kind, Project, provided};
use crate::diagnostic::{Severity, Span};
use crate::program::RESERVED;
use crate::{Compiler, Files, Report, Target, sjon};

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
    /// The program would still compile, but to something else. A macro may build the name, or the player may give
    /// the old name or the new one a meaning.
    #[error("that would change what {0} does, and not only a name")]
    WouldChange(String),
}

pub fn rename(
    projects: &[Project<'_>],
    file: &str,
    offset: usize,
    name: &str,
) -> Result<Vec<(Excerpt, String)>, CannotRename> {
    let by_project = linked_names(projects, file, offset);
    let each = || projects.iter().map(|project| &project.document).zip(&by_project);
    if by_project.iter().all(|linked| linked.mentions.is_empty()) {
        return Err(CannotRename::NotAName);
    }
    if each()
        .all(|(document, linked)| linked.mentions.iter().all(|span| document.sources.text(*span) == name))
    {
        return Ok(Vec::new());
    }
    // A form's name may have hyphens, which are underscores in a shader. A shader's name is the same
    // everywhere.
    let is_in_code = |document: &Document, span: &Span| document.shader_at(span.start).is_some();
    let names_a_form =
        each().any(|(document, linked)| linked.declarations.iter().any(|span| !is_in_code(document, span)));
    let spelling = if names_a_form { provided::in_wgsl(name) } else { name.into() };

    let mut edits = Vec::new();
    for (document, linked) in each() {
        let in_code: BTreeSet<_> =
            linked.mentions.iter().copied().filter(|span| is_in_code(document, span)).collect();
        if in_code.len() < linked.mentions.len() {
            check_forms(document, linked, name)?;
        }
        document.shaders.iter().try_for_each(|shader| check_shader(document, shader, &in_code, &spelling))?;
        // Another tool provides such a name, as ISF does `TIME`.
        if !linked.mentions.is_empty() && document.as_written(linked.declarations.iter().copied()).is_empty()
        {
            return Err(CannotRename::NotAName);
        }
        for span in document.as_written(linked.mentions.iter().copied()) {
            edits.push((
                document.excerpt(span),
                if is_in_code(document, &span) { spelling.clone() } else { name.into() },
            ));
        }
    }
    edits.sort_by(|(a, _), (b, _)| (&a.file, a.bytes.start).cmp(&(&b.file, b.bytes.start)));
    edits.dedup();
    projects.iter().try_for_each(|project| check_result(project, &edits))?;
    Ok(edits)
}

/// The names in each project that are linked to the one at `offset`, directly or through a shared file.
fn linked_names(projects: &[Project<'_>], file: &str, offset: usize) -> Vec<LinkedNames> {
    let indices: Vec<_> =
        projects.iter().map(|project| (&project.document, Index::new(&project.document))).collect();
    let at_cursor = |(document, index): &(&Document, Index<'_>)| {
        document.cursor(file, offset).map(|cursor| index.linked_at(cursor)).unwrap_or_default()
    };
    let mut by_project: Vec<_> = indices.iter().map(at_cursor).collect();
    let size =
        |by_project: &[LinkedNames]| by_project.iter().map(|linked| linked.mentions.len()).sum::<usize>();
    loop {
        let mut found = Vec::new();
        for ((document, _), linked) in indices.iter().zip(&by_project) {
            found.extend(linked.mentions.iter().map(|span| document.excerpt(*span)));
        }
        let grow = |(document, index): &(&Document, Index<'_>)| {
            index.linked_to_any(found.iter().filter_map(|excerpt| document.span(excerpt)))
        };
        let grown: Vec<_> = indices.iter().map(grow).collect();
        if size(&grown) <= size(&by_project) {
            return by_project;
        }
        by_project = grown;
    }
}

fn check_forms(document: &Document, linked: &LinkedNames, name: &str) -> Result<(), CannotRename> {
    if !sjon::is_symbol(name) || RESERVED.contains(&name) {
        return Err(CannotRename::Invalid(name.into()));
    }
    let is_among = |forms: &[Named]| {
        forms.iter().any(|form| linked.mentions.contains(&form.span))
            && forms.iter().any(|form| form.name == name)
    };
    let mut is_taken = is_among(&document.named) || is_among(&document.settings);
    walk::walk(&document.nodes, &mut |span, site| {
        let is_renamed = linked.mentions.contains(&span);
        is_taken |= match site {
            Site::Value { key, .. } => is_renamed && key.words().contains(&name),
            // A local of the new name would shadow this use, or the renamed local would shadow another name.
            Site::Operand { word, binders } if is_renamed => {
                word != name && binders.iter().any(|(it, _)| *it == name)
            }
            Site::Operand { word, binders } => {
                word == name && binders.iter().any(|(_, it)| linked.mentions.contains(it))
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
    let same_named: Vec<_> =
        (0..code.tokens.len()).filter(|at| code.word(*at) == name && code.roles[*at] != Role::None).collect();
    let clashes = |at: usize| {
        let declaration = code.declaration(at);
        // A member can clash with the members of its struct, a local with the names in its function, and a
        // global with any name.
        let scope =
            declaration.filter(|it| code.roles[*it] != Role::Global).and_then(|it| code.global_around(it));
        let is_member = |at: usize| code.roles[at] == Role::Member;
        let is_near = |other: &usize| scope.as_ref().map_or(!is_member(at), |scope| scope.contains(other));
        same_named.iter().any(|other| is_member(*other) == is_member(at) && is_near(other))
    };
    let is_taken = offsets.into_iter().filter_map(|offset| code.word_at(offset)).any(clashes);
    if is_taken { Err(CannotRename::Taken(name.into())) } else { Ok(()) }
}

/// Compiles the project before and after the edits, and compares the results.
///
/// Only the compiler expands macros and repeats, and knows the names with a fixed meaning, such
/// as `fs`, and the types of expressions that tokens alone do not show.
fn check_result(
    Project { document, files }: &Project<'_>,
    edits: &[(Excerpt, String)],
) -> Result<(), CannotRename> {
    let mut edits: Vec<_> =
        edits.iter().filter_map(|(at, text)| Some((document.span(at)?, text.clone()))).collect();
    if edits.is_empty() {
        return Ok(());
    }
    edits.sort();
    let name = &document.root;
    let mut compiler = Compiler::new();
    let mut compile = |edits: &[(Span, String)]| {
        let edited = Edited::new(document, *files, edits);
        compiler.compile(
            name,
            edited.texts[name.as_str()].as_bytes(),
            &edited,
            &Target::default().without_frame(),
        )
    };
    match (compile(&[]), compile(&edits)) {
        (Ok(before), Ok(after)) if !differ_only_in_names(&before.program, &after.program) => {
            Err(CannotRename::WouldChange(name.clone()))
        }
        (_, Ok(_)) => Ok(()),
        (before, Err(after)) => {
            let before = before.err().as_ref().map(errors).unwrap_or_default();
            let after = errors(&after);
            // An old error that quotes the name now reads differently, so only a longer list shows a new one.
            if after.len() <= before.len() {
                return Ok(());
            }
            let new = after.into_iter().find(|error| !before.contains(error));
            new.map_or(Ok(()), |error| Err(CannotRename::WouldBreak(error)))
        }
    }
}

fn errors(report: &Report) -> Vec<String> {
    let messages = report.messages().into_iter();
    messages.filter(|message| message.severity == Severity::Error).map(|error| error.text).collect()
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
            let mut text = String::new();
            let mut copied = 0;
            while let Some((span, new)) =
                edits.next_if(|(span, _)| span.range().start <= file.base + file.text.len())
            {
                let bytes = document.bytes(*span);
                text.extend([file.text.get(copied..bytes.start).unwrap_or_default(), new]);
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
