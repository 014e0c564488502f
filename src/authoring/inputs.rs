//! Finds a document's first `input`, and gives an input another default picture.

use super::EditError;
use super::forms::{edited, is_called, parse};
use crate::compile::unroll;
use crate::sjon::{self, Node, quote};
use crate::source::write_out_repeats;
use crate::workers;

/// An `input`, as a document states it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeclaredInput {
    /// Its `:name`.
    pub name: String,
    /// Its `:file`.
    pub file: Option<String>,
}

/// The input that a picture goes to when none is named, whether or not `document` compiles.
pub fn first_input(document: &str) -> Option<DeclaredInput> {
    workers::deep(|| {
        let forms = unroll(&sjon::parse(document).nodes);
        let input = forms.iter().filter_map(Node::form).find(|form| form.head_in("pngine") == "input")?;
        let file = input.value("file").and_then(Node::string).map(String::from);
        Some(DeclaredInput { name: input.value("name")?.symbol()?.into(), file })
    })
}

/// `document` with `path` as the `:file` of the `input` called `name`. If a `repeat` makes that input, its copies are
/// written out first, so that the others keep their files.
pub fn with_input_file(document: &str, name: &str, path: &str) -> Result<String, EditError> {
    edited(document, |text| with_file(text, name, path))
}

fn with_file(text: &str, name: &str, path: &str) -> Result<String, EditError> {
    let mut text = write_out_repeats(text, |_, copy| is_called(copy, "input", name));
    let forms = parse(&text)?;
    let input = forms.iter().find(|node| is_called(node, "input", name)).and_then(|node| node.form());
    match input.map(|input| (input.value("file"), input.value("name"))) {
        Some((Some(file), _)) => text.replace_range(file.span.range(), &quote(path)),
        Some((None, Some(name))) => {
            text.insert_str(name.span.range().end, &format!(" :file {}", quote(path)))
        }
        _ => return Err(EditError::NoInput(name.into())),
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_is_set_or_added_and_nothing_else_changes() {
        let document = |first: &str, second: &str| {
            format!(
                "\u{FEFF}; café (input :name b)\r\n(input :file {first}\t:name a)\r\n\
                 (pngine/input :name b{second} ; a note\r\n :mipmaps true)"
            )
        };
        let before = document("\"old.png\"", "");
        assert_eq!(with_input_file(&before, "a", "new.jpg").unwrap(), document("\"new.jpg\"", ""));
        let added = document("\"old.png\"", r#" :file "a \") (b.png""#);
        assert_eq!(with_input_file(&before, "b", "a \") (b.png").unwrap(), added);
    }

    #[test]
    fn an_input_that_a_repeat_makes_gets_a_form_of_its_own() {
        let document = "; top\n(repeat :index i :count 2 (input :name in$i :file \"$i.png\"))";
        assert_eq!(
            first_input(document),
            Some(DeclaredInput { name: "in0".into(), file: Some("0.png".into()) })
        );
        let edited = with_input_file(document, "in1", "new.png").unwrap();
        assert_eq!(edited, "; top\n(input :name in0 :file \"0.png\")\n(input :name in1 :file \"new.png\")");
    }

    #[test]
    fn a_document_without_that_input_is_refused() {
        let refusal = |document| with_input_file(document, "a", "a.png").unwrap_err();
        assert_eq!(
            refusal("(input :name b) (piece :name a :file \"a.png\")"),
            EditError::NoInput("a".into())
        );
        assert_eq!(refusal("(input :name a"), EditError::Syntax);
    }
}
