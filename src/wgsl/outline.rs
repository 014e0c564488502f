//! What can be told about WGSL from its tokens alone, before it is complete enough to compile.

use super::Stage;
use crate::diagnostic::Span;
use crate::program::wgsl_names::{Item, Source};
use crate::program::wgsl_tokens::{Kind, tokenize};

/// The module-scope declarations of a shader, in source order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    pub declared: Vec<(Span, String)>,
    pub entry_points: Vec<(Stage, Span, String)>,
    /// Each `var<uniform>` with neither `@group` nor `@binding`, and the span of its `var`.
    pub unbound_uniforms: Vec<(Span, String)>,
}

/// The identifiers and keywords outside comments that do not follow a `.`.
pub fn identifiers(code: &str) -> impl Iterator<Item = (Span, &str)> {
    let mut previous = "";
    tokenize(code).into_iter().filter_map(move |token| {
        let selected = std::mem::replace(&mut previous, token.text) == ".";
        (token.kind == Kind::Word && !selected).then(|| (token.range().into(), token.text))
    })
}

/// Lists the declarations of `code`, which may use names that it does not declare.
pub fn outline(code: &str) -> Outline {
    let source = Source::new(code);
    let mut outline = Outline::default();
    for item in &source.items {
        let Some(at) = item.name else { continue };
        let (span, name) = (source.span(at), source.text(at));
        outline.declared.push((span, name.into()));
        if let Some(stage) = source.stage(item) {
            outline.entry_points.push((stage, span, name.into()));
        }
        let is_uniform = source.reads(item.keyword, &["var", "<", "uniform"]);
        if is_uniform && !source.attributes(item).any(|name| matches!(name, "group" | "binding")) {
            outline.unbound_uniforms.push((source.span(item.keyword), name.into()));
        }
    }
    outline
}

impl<'a> Source<'a> {
    /// The span of a token; the last one's if `at` is past the end.
    pub(super) fn span(&self, at: usize) -> Span {
        self.tokens.get(at).or(self.tokens.last()).map_or_else(Span::default, |token| token.range().into())
    }

    /// The index of the first token that ends after the byte `offset`.
    pub(super) fn token_at(&self, offset: u32) -> usize {
        self.tokens.partition_point(|token| token.range().end <= offset as usize)
    }

    /// Whether the tokens from `at` on are `texts`.
    pub(super) fn reads(&self, at: usize, texts: &[&str]) -> bool {
        texts.iter().enumerate().all(|(offset, text)| self.text(at.wrapping_add(offset)) == *text)
    }

    /// The declaration of a module-scope name.
    pub(super) fn item(&self, name: &str) -> Option<&Item> {
        self.globals.get(name).map(|&item| &self.items[item])
    }

    /// Where a module-scope name is declared.
    pub(super) fn name_span(&self, name: &str) -> Span {
        self.item(name).and_then(|item| item.name).map_or_else(Span::default, |at| self.span(at))
    }

    /// The stage of an item that is an entry point.
    pub(super) fn stage(&self, item: &Item) -> Option<Stage> {
        let stage = self.attributes(item).find_map(|name| match name {
            "vertex" => Some(Stage::Vertex),
            "fragment" => Some(Stage::Fragment),
            "compute" => Some(Stage::Compute),
            _ => None,
        });
        stage.filter(|_| self.text(item.keyword) == "fn")
    }

    /// The items that `roots` mention, directly or not, and the roots themselves, in source order.
    pub(super) fn reach(&self, roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut reached = std::collections::BTreeSet::new();
        let mut queue = Vec::from_iter(roots);
        while let Some(item) = queue.pop() {
            if reached.insert(item) {
                queue.extend(self.mentions(item));
            }
        }
        reached.into_iter().collect()
    }

    fn attributes(&self, item: &Item) -> impl Iterator<Item = &'a str> {
        (item.tokens.start..item.keyword).filter(|&at| self.before(at) == "@").map(|at| self.text(at))
    }
}
