//! Reads the `define` forms, which all other forms may use.

use super::names::{Meaning, Names};
use crate::compile::expr::{Constants, Define};
use crate::compile::messages::log::Log;
use crate::compile::messages::place::Place;
use crate::compile::surface::Head;
use crate::diagnostic::ErrorCode;
use crate::sjon;

pub fn defines_in(nodes: &[sjon::Node]) -> impl Iterator<Item = Place<'_>> {
    nodes.iter().map(Place).filter(|at| at.head() == Head::Define.word())
}

/// Declares and evaluates the `define` forms.
pub fn constants(nodes: &[sjon::Node], names: &mut Names, log: &mut Log) -> Constants {
    let mut defines = Vec::new();
    for at in defines_in(nodes) {
        let name = at.value("name");
        let meaning = if at.has("value") { Meaning::Constant } else { Meaning::Poisoned };
        if names.declare(at, meaning, log) && at.has("value") {
            let (name, name_span) = (name.0.symbol().unwrap_or_default(), name.span());
            defines.push(Define { name, name_span, value: at.value("value").0 });
        } else if let [sjon::Item::Child(first), sjon::Item::Child(value)] =
            at.0.form().map_or(&[][..], |form| &form.items)
            && let Some(name) = first.symbol().filter(|name| names.get(name).is_none())
        {
            // The reader refuses `(define N 4)`. Its meaning is clear, so evaluate it, and report no error at its uses.
            names.poison(name, first.span);
            defines.push(Define { name, name_span: first.span, value });
        }
    }
    let mut diagnostics = Vec::new();
    let constants = Constants::evaluate(&defines, &mut diagnostics);
    log.set_default_code(ErrorCode::Expression);
    log.extend(diagnostics);
    constants
}
