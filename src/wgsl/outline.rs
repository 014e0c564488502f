//! What can be told about WGSL from its tokens alone, before it is complete enough to compile.

use super::Stage;
use crate::diagnostic::Span;
use crate::scan::names::Source;
use crate::scan::tokens::{Kind, tokenize};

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
        if is_uniform && !source.attributes(item).any(|at| matches!(source.text(at), "group" | "binding")) {
            outline.unbound_uniforms.push((source.span(item.keyword), name.into()));
        }
    }
    outline
}
