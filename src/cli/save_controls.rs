//! Writes the values of moved controls into their document, and changes no other byte of it.

use std::path::Path;

use anyhow::{Context, bail, ensure};

use super::input::Input;
use super::output::Output;
use super::replace::{Product, Purpose, is_write_protected};
use crate::compile::unroll;
use crate::sjon::{self, Node};
use crate::window::Moved;
use crate::workers;

/// Reads the document afresh, since it may have been edited since it was compiled.
pub fn save(path: &Path, moved: &[Moved]) -> anyhow::Result<()> {
    let input = Input::read(path, None)?;
    let edit = || {
        ensure!(!is_write_protected(path), "it is read-only");
        let text = std::str::from_utf8(&input.bytes).ok().context("it is not UTF-8 text")?;
        workers::deep(|| with_values(text, moved))
    };
    let edited = edit().with_context(|| format!("cannot save the controls into {}", input.name))?;
    let product = Product::Editable(edited.as_bytes());
    Output::named(path, Purpose { product, inputs: &[], force: true })?.write(edited.as_bytes())
}

/// `document` with the token or expression of each moved number replaced by that number.
fn with_values(document: &str, moved: &[Moved]) -> anyhow::Result<String> {
    let text = document.strip_prefix('\u{FEFF}').unwrap_or(document);
    let sjon::Parsed { nodes: forms, diagnostics, .. } = sjon::parse(text);
    ensure!(!diagnostics.iter().any(|diagnostic| diagnostic.is_error()), "it has a syntax error");
    let mut edits = Vec::new();
    for Moved { name, numbers } in moved {
        let Some(items) = value_of(&forms, name).filter(|items| items.len() == numbers.len()) else {
            if value_of(&unroll(&forms), name).is_some_and(|items| items.len() == numbers.len()) {
                bail!(
                    "a `repeat` makes the value of `{name}`; give that control a `uniform` form of its own"
                );
            }
            bail!("it no longer has the control `{name}` as it is playing");
        };
        edits.extend(items.iter().zip(numbers).filter_map(|(item, number)| Some((item.span, (*number)?))));
    }
    edits.sort_by_key(|(span, _)| *span);
    let mut edited = text.to_string();
    for (span, number) in edits.into_iter().rev() {
        // An expression needs no space beside it, as in `[1(/ 1 3)]`, but a number does.
        let gap = |next: Option<char>| match next {
            Some(c) if !c.is_whitespace() && !"[];".contains(c) => " ",
            _ => "",
        };
        let range = span.range();
        let (before, after) = (edited[..range.start].chars().next_back(), edited[range.end..].chars().next());
        edited.replace_range(range, &format!("{}{number}{}", gap(before), gap(after)));
    }
    Ok(document[..document.len() - text.len()].to_string() + &edited)
}

/// The items of the `:value` of the `uniform` called `name`.
fn value_of<'a>(forms: &'a [Node], name: &str) -> Option<&'a [Node]> {
    let mut uniforms = forms.iter().filter_map(Node::form).filter(|form| form.head_in("pngine") == "uniform");
    let is_name = |node: &Node| node.symbol().or(node.string()) == Some(name);
    uniforms.find(|form| form.value("name").is_some_and(is_name))?.value("value")?.vector()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn moved(name: &str, numbers: &[Option<f64>]) -> Moved {
        Moved { name: name.into(), numbers: numbers.into() }
    }

    #[test]
    fn only_the_moved_numbers_change() {
        let document = |tint: &str, size: &str| {
            format!(
                "\u{FEFF}; café (uniform :name tint :value [9 9 9])\r\n(uniform :value [{size}]\t:name size)\r\n\
                 (pngine/uniform :name tint :widget color :value [{tint}])"
            )
        };
        let changes =
            [moved("tint", &[Some(0.25), None, Some(-0.000_000_1)]), moved("size", &[None, Some(12.0)])];
        let edited = with_values(&document("1.00  (/ 1 3) ; blue\r\n HALF", "1(* 2 2)"), &changes).unwrap();
        assert_eq!(edited, document("0.25  (/ 1 3) ; blue\r\n -0.0000001", "1 12"));
    }

    #[test]
    fn a_control_whose_text_is_shared_with_others_is_refused_for_that_reason() {
        let documents = [
            "(repeat :index i :count 2 (uniform :name u$i :value [1 1]))",
            "(uniform :name u1 :value [(repeat :index i :count 2 $i)])",
        ];
        for document in documents {
            let error = with_values(document, &[moved("u1", &[Some(2.0), None])]).unwrap_err();
            assert!(error.to_string().starts_with("a `repeat` makes the value of `u1`"), "{error}");
        }
    }

    #[test]
    fn a_document_that_has_changed_is_refused() {
        for document in
            ["(uniform :name a :value [1]", "(uniform :name b :value [1])", "(uniform :name a :value [1 2])"]
        {
            assert!(with_values(document, &[moved("a", &[Some(2.0)])]).is_err(), "{document}");
        }
    }
}
