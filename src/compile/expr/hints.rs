//! Errors for what is not a number, a constant or a function, with a guess at what was meant.

use super::names::ConstantNames;
use super::{functions, library};
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::sjon::{Form, Kind, Node};

const OPERATORS: [&str; 4] = ["+", "-", "*", "/"];

pub(super) fn not_a_number(node: &Node) -> Diagnostic {
    let error = Diagnostic::error(node.span, format!("expected a number, found {}", node.describe()));
    let error = error.code(ErrorCode::WrongType);
    match &node.kind {
        Kind::Quantity(value, unit) => {
            let (reason, meant, remark) = match unit.to_ascii_lowercase().as_str() {
                "k" | "kb" | "kib" => ("sizes are in bytes: ", format!("(* {value} 1024)"), String::new()),
                "m" | "mb" | "mib" => {
                    ("sizes are in bytes: ", format!("(* {value} 1024 1024)"), String::new())
                }
                "deg" => return error.rewrite(format!("(radians {value})")),
                "%" => return error.rewrite((value / 100.0).to_string()),
                _ => ("", value.to_string(), format!(", without `{unit}`")),
            };
            error.hint(format!("{reason}write `{meant}`{remark}")).replace(node.span, meant)
        }
        Kind::String(text) if text.parse::<f64>().is_ok() => {
            error.hint("remove the quotes").replace(node.span, &**text)
        }
        Kind::Vector { items, .. } if items.len() == 1 => error.hint("remove the square brackets"),
        _ => error,
    }
}

pub(super) fn unknown_name<'a>(
    name: &str,
    span: Span,
    binders: impl Iterator<Item = &'a str>,
    constants: &'a ConstantNames,
) -> Diagnostic {
    let error =
        Diagnostic::error(span, format!("there is no constant named `{name}`")).code(ErrorCode::UnknownName);
    let unsigned = name.trim_start_matches(['+', '-']);
    let hint = match name {
        _ if unsigned.starts_with(|c: char| c == '.' || c.is_ascii_digit())
            && name.parse::<f64>().is_ok() =>
        {
            let sign = if name.starts_with('-') { "-" } else { "" };
            let zero = if unsigned.starts_with('.') { "0" } else { "" };
            let meant = format!("{sign}{zero}{unsigned}");
            let hint = format!("a number starts with a digit, or `-` and a digit: write `{meant}`");
            return error.hint(hint).replace(span, meant);
        }
        _ if name.parse::<f64>().is_ok() => "infinity and NaN cannot be written".into(),
        "PI" | "pi" | "TAU" | "tau" => return error.rewrite(format!("({})", name.to_lowercase())),
        "canvas-width" | "canvas-height" | "time-total" | "time-delta" => {
            "numbers are fixed when the document is compiled; a shader gets the time and the canvas size \
             from `pngine-inputs`"
                .into()
        }
        _ if library::find(name).is_some() => {
            format!("a function comes first, inside brackets: `({name} …)`")
        }
        _ if name.starts_with('-') && constants.has(unsigned) => {
            return error.rewrite(format!("(- {unsigned})"));
        }
        _ if name.contains(['+', '*', '/']) => {
            "arithmetic goes in brackets, operator first: `(* N 4)`".into()
        }
        _ => {
            let error = error.hint(format!("declare it with `(define :name {name} :value …)`"));
            return error.suggest(name, constants.candidates(name, binders));
        }
    };
    error.hint(hint)
}

pub(super) fn unknown_function(form: &Form, constants: &ConstantNames) -> Diagnostic {
    let head = &*form.head;
    let error = Diagnostic::error(form.head_span, format!("there is no function named `{head}`"));
    let operator = form.children().next().and_then(Node::symbol).filter(|name| OPERATORS.contains(name));
    let known_as = match head {
        "%" | "rem" => Some("mod"),
        "^" | "**" => Some("pow"),
        "==" => Some("="),
        "!" => Some("not"),
        "&&" => Some("and"),
        "||" => Some("or"),
        "mix" => Some("lerp"),
        "rand" | "random" => Some("rand01"),
        _ => None,
    };
    match (operator, known_as) {
        (Some(operator), _) => error.hint(format!("the operator comes first: `({operator} {head} …)`")),
        (_, Some(name)) => error.meant(head, name),
        _ if constants.has(head) => error.hint(format!("a constant needs no brackets: write `{head}`")),
        _ => error.hint("a number goes here, or an expression such as `(* 4 16)`").suggest(head, functions()),
    }
}
