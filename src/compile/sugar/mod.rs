//! Expands `init` and `pass-graph` into ordinary forms.

mod graph;
mod prelude;

use std::collections::HashMap;

use super::lower::Analysis;
use super::place::Place;
use super::read::Reader;
use super::surface::{Head, Init};
use super::top::Top;
use crate::diagnostic::Span;
use crate::program::schema::Spelling;
use crate::sjon::{self, Item, Kind, Node};

#[derive(Default)]
pub struct Expansion {
    pub nodes: Vec<Node>,
    /// The analysis of each generated shader module, by name.
    pub shaders: HashMap<String, Analysis>,
}

pub fn expand(forms: &[Top<'_>], reader: &mut Reader<'_>) -> Expansion {
    let mut expansion = Expansion::default();
    for &Top { head, at } in forms {
        match head {
            Head::Init => expansion.init(at, reader),
            Head::PassGraph => graph::expand(at, reader, &mut expansion),
            _ => {}
        }
    }
    expansion
}

impl Expansion {
    /// Adds the forms of `template`, as if they were written at `origin`. The symbol `$0` stands for the
    /// first of `spliced`, and so on; those keep their own places, so their errors point at the author's text.
    fn emit(&mut self, origin: Span, template: &str, spliced: &[Place<'_>]) {
        let (mut nodes, errors) = sjon::parse(template);
        debug_assert!(errors.is_empty(), "{errors:?} in {template}");
        nodes.iter_mut().for_each(|node| settle(node, origin, spliced));
        self.nodes.append(&mut nodes);
    }

    fn init(&mut self, at: Place<'_>, reader: &mut Reader<'_>) {
        let Some(Init { name, .. }) = reader.typed(at, Spelling::Plain) else {
            at.value("name").0.symbol().inspect(|name| reader.names.spoil(name, at.span()));
            return;
        };
        let template = format!(
            "(compute-pipeline :name {name}-init-pipe :layout auto (compute :module $0))
             (bind-group :name {name}-init-bg :layout {name}-init-pipe (entry :binding 0 :buffer $1))
             (compute-pass :name $2 :pipeline {name}-init-pipe :bind-groups [{name}-init-bg]
               (dispatch :workgroups $3))"
        );
        self.emit(at.span(), &template, &["module", "buffer", "name", "workgroups"].map(|key| at.value(key)));
    }
}

fn settle(node: &mut Node, origin: Span, spliced: &[Place<'_>]) {
    if let Some(place) =
        node.symbol().and_then(|symbol| spliced.get(symbol.strip_prefix('$')?.parse::<usize>().ok()?))
    {
        return node.clone_from(place.0);
    }
    node.span = origin;
    match &mut node.kind {
        Kind::Vector { items, .. } => items.iter_mut().for_each(|item| settle(item, origin, spliced)),
        Kind::Form(form) => {
            form.head_span = origin;
            for item in &mut form.items {
                let value = match item {
                    Item::Child(child) => child,
                    Item::Pair(pair) => {
                        pair.key_span = origin;
                        &mut pair.value
                    }
                };
                settle(value, origin, spliced);
            }
        }
        _ => {}
    }
}
