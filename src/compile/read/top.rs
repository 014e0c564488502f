//! Sorts a document's top-level forms by what they are.

use super::names::Names;
use crate::compile::expr;
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::messages::words::{a, one_of};
use crate::compile::surface::{Head, grammar};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::sjon::Node;

#[derive(Clone, Copy)]
pub struct Top<'a> {
    pub head: Head,
    pub at: Place<'a>,
}

/// The forms among `nodes` that may stand at top level.
pub fn classify<'a>(nodes: &'a [Node], names: &mut Names, log: &mut Log) -> Vec<Top<'a>> {
    let mut forms = Vec::new();
    let mut singles = Vec::<Top>::new();
    for at in nodes.iter().map(Place) {
        if at.0.form().is_none() {
            let message = format!("{} outside any form has no effect", at.0.describe());
            log.push(
                at.warning(message).code(ErrorCode::NoEffect).hint("remove it, or start a comment with `;`"),
            );
            continue;
        }
        let Some(head) = Head::all().find(|head| head.word() == at.head()) else {
            if !log.is_full() {
                log.push(unknown(at).or_code(ErrorCode::Misplaced));
            }
            at.value("name").0.symbol().inspect(|name| names.poison(name, at.span()));
            continue;
        };
        if matches!(
            head,
            Head::Canvas | Head::Timeline | Head::Limits | Head::Meta | Head::PassGraph | Head::ComputeToy
        ) {
            if let Some(first) = singles.iter().find(|first| first.head == head) {
                let error = at.error(format!("a document may have only one `{}`", head.word()));
                log.push(
                    error
                        .code(ErrorCode::Repeated)
                        .label(first.at.span(), "the first is here")
                        .hint("merge them"),
                );
                continue;
            }
            singles.push(Top { head, at });
        }
        forms.push(Top { head, at });
    }
    forms
}

fn unknown(at: Place<'_>) -> Diagnostic {
    let head = at.head();
    let parents = parents_of(head);
    if !parents.is_empty() {
        at.error(format!("{} cannot stand at top level", a(head)))
            .hint(format!("put it inside {}; a `)` above may have closed that too early", one_of(parents)))
    } else if expr::functions().any(|function| function == head) {
        at.error("an expression cannot stand at top level")
            .hint("give it a name: `(define :name N :value …)`")
    } else {
        let heads = || Head::all().map(Head::word);
        let longer: Vec<_> = heads().filter(|known| known.split('-').any(|part| part == head)).collect();
        let error = at.error(format!("there is no form called `{head}`")).code(ErrorCode::UnknownForm);
        match longer[..] {
            [] if head == "layer" => error.meant(head, "piece"),
            [] => {
                error.hint(format!("a top-level form is one of {}", one_of(heads()))).suggest(head, heads())
            }
            [only] => error.meant(head, only),
            _ => error.hint(format!("did you mean {}?", one_of(longer))),
        }
    }
}

/// The heads of the forms that take `head` as a child.
pub fn parents_of(head: &str) -> Vec<&'static str> {
    let mut parents: Vec<_> =
        grammar().iter().filter(|form| form.head == head).filter_map(|form| form.parent).collect();
    parents.sort_unstable();
    parents.dedup();
    parents
}
