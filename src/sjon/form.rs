//! Makes a form of the values between round brackets: finds its head, and pairs its keys with their values.

use std::collections::HashMap;

use super::{Form, Item, Kind, Node, Pair};
use crate::diagnostic::{Diagnostic, ErrorCode, Span};

/// The form that `nodes` make, or an error node if they have no head.
pub(super) fn assemble(opener: Span, nodes: Vec<Node>, report: &mut impl FnMut(Diagnostic)) -> Kind {
    let mut nodes = nodes.into_iter().peekable();
    let (head, head_span) = match nodes.next() {
        Some(Node { kind: Kind::Symbol(head), span }) => (head, span),
        Some(Node { kind: Kind::Error, .. }) => return Kind::Error,
        first => {
            report(headless(opener, first.as_ref(), nodes.peek()).code(ErrorCode::MissingHead));
            return Kind::Error;
        }
    };
    let mut items = Vec::new();
    while let Some(node) = nodes.next() {
        let value = nodes.next_if(|next| is_keyword(&node) && !is_keyword(next));
        items.push(match (node, value) {
            (Node { kind: Kind::Keyword(key), span }, Some(value)) => {
                Item::Pair(Pair { key, key_span: span, value })
            }
            (child, _) => Item::Child(child),
        });
    }
    let form = Form { head, head_span, items };
    refuse_repeated_keys(&form, report);
    Kind::Form(form.into())
}

pub(super) fn is_keyword(node: &Node) -> bool {
    matches!(node.kind, Kind::Keyword(_))
}

fn refuse_repeated_keys(form: &Form, report: &mut impl FnMut(Diagnostic)) {
    let mut seen = HashMap::new();
    for Pair { key, key_span, .. } in form.pairs() {
        let first = *seen.entry(key).or_insert(*key_span);
        if first != *key_span {
            let error = Diagnostic::error(*key_span, format!("`:{key}` is given twice"));
            report(error.code(ErrorCode::Repeated).label(first, "first given here").hint("keep one of them"));
        }
    }
}

fn headless(opener: Span, first: Option<&Node>, second: Option<&Node>) -> Diagnostic {
    let Some(first) = first else {
        return Diagnostic::error(opener, "this form is empty").hint("an empty vector is `[]`");
    };
    let hint = match (&first.kind, second.and_then(Node::symbol)) {
        (_, Some(operator @ ("+" | "-" | "*" | "/"))) => {
            format!("the operator comes first: `({operator} a b)`")
        }
        (Kind::Keyword(_), _) => "say what the form is before its keys, like `(buffer :name …)`".into(),
        (Kind::Form(_), _) => "remove the outer pair of brackets".into(),
        _ => "a list of values goes in square brackets: `[1 2 3]`".into(),
    };
    Diagnostic::error(opener, format!("a form starts with a symbol, not {}", first.describe())).hint(hint)
}
