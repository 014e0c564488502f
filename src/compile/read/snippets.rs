//! The document's shared source, and the references to it.

use std::collections::HashMap;

use crate::compile::assets::code::Code;
use crate::compile::assets::language::{Language, opens_as_wgsl};
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::limits;

/// One item of an `:include`.
#[derive(Clone)]
pub struct Include {
    pub target: Included,
    pub span: Span,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Included {
    Snippet(String),
    File(String),
}

/// The document's snippets, by name.
#[derive(Default)]
pub struct Snippets(pub HashMap<String, Snippet>);

pub struct Snippet {
    /// Of the name.
    pub span: Span,
    /// `None` if the form has an error.
    pub code: Option<Code>,
    /// The path of the file that holds its code.
    pub path: Option<String>,
    /// Why that file cannot be read. It is an error only once something includes the snippet, because `unpack` gives
    /// back an unused snippet without its file.
    pub unreadable: Option<Diagnostic>,
    pub includes: Vec<Include>,
    /// Whether it gives its text as `:glsl` or `:glsl-file`.
    pub is_glsl: bool,
    pub is_used: bool,
}

impl Snippets {
    /// Whether what `include` names is GLSL or WGSL, if its key or its extension says.
    pub fn is_glsl(&self, include: &Include) -> Option<bool> {
        match &include.target {
            Included::Snippet(name) => self.0.get(name)?.is_glsl.then_some(true),
            Included::File(path) => Some(Language::of_file(path)? == Language::Glsl),
        }
    }

    /// The path of each snippet that has a file, and that nothing includes.
    pub fn unused_files(&self) -> impl Iterator<Item = &str> {
        self.0.values().filter(|snippet| !snippet.is_used).filter_map(|snippet| snippet.path.as_deref())
    }

    /// A warning for each snippet that nothing includes.
    pub fn unused(&self) -> Vec<Diagnostic> {
        let mut unused: Vec<_> = self.0.iter().filter(|(_, snippet)| !snippet.is_used).collect();
        unused.sort_unstable_by_key(|(_, snippet)| snippet.span);
        let warn = |(name, snippet): (&String, &Snippet)| {
            Diagnostic::warning(snippet.span, format!("nothing includes the snippet `{name}`"))
                .code(ErrorCode::Unused)
                .hint(format!("add `:include [{name}]` to a `pass`, the `pass-graph` or a `shader-module`"))
        };
        unused.into_iter().take(limits::DIAGNOSTICS).map(warn).collect()
    }
}

/// Whether one of a graph's own includes applies to a pass, if the graph has both WGSL and GLSL passes. A snippet applies
/// unless its text is clearly in the other language.
pub fn suits(include: &Include, is_glsl: bool, snippets: &Snippets) -> bool {
    let Included::Snippet(name) = &include.target else { return true };
    let text = snippets.0.get(name).filter(|it| !it.is_glsl).and_then(|snippet| snippet.code.as_ref());
    text.and_then(|code| opens_as_wgsl(&code.text)).is_none_or(|is_wgsl| is_wgsl != is_glsl)
}
