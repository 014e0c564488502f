//! A document that is built from values, and printed for a person to edit.
//!
//! The values may come from anybody's file. Whatever they hold, the text parses, and has only the forms and keys that
//! were built.

use super::build::{Form, Spell};
use super::print::print_paragraphs;
use super::{Item, Kind, Layout, Node, is_symbol, parse};

/// The column at which lines are broken. A pass with its files, or a texture with its usages, fits on one.
const WIDTH: usize = 120;
/// What an infinite number becomes, since SJON cannot spell one. It also fits in 32 bits.
const LARGEST: f64 = 3e38;

/// Top-level forms and comments, in paragraphs.
#[derive(Default)]
pub struct Document(Vec<Node>);

impl Document {
    pub fn add(&mut self, form: Form) {
        let mut node = form.spell();
        make_printable(&mut node);
        self.0.push(node);
    }

    pub fn extend(&mut self, forms: impl IntoIterator<Item = Form>) {
        forms.into_iter().for_each(|form| self.add(form));
    }

    /// Adds a line of comment. A line break in `text` becomes a space.
    pub fn comment(&mut self, text: &str) {
        self.0.push(Layout::Comment(text.into()).spell());
    }

    /// Puts a blank line between what came before and what comes next, if there is anything on both sides.
    pub fn paragraph(&mut self) {
        self.0.push(Layout::NewLine.spell());
    }

    /// Adds all of `other`, as a new paragraph.
    pub fn append(&mut self, mut other: Self) {
        self.paragraph();
        self.0.append(&mut other.0);
    }

    pub fn print(&self) -> String {
        print_paragraphs(&self.0, WIDTH)
    }
}

/// Replaces each value in `node` that would not read back as one value.
fn make_printable(node: &mut Node) {
    match &mut node.kind {
        Kind::Symbol(text) if !is_word(text) => node.kind = Kind::String(std::mem::take(text)),
        // This also turns −0 into 0.
        Kind::Number(value) if value.is_nan() || *value == 0.0 => *value = 0.0,
        Kind::Number(value) if value.is_infinite() => *value = LARGEST.copysign(*value),
        Kind::Vector { items, .. } => items.iter_mut().for_each(make_printable),
        Kind::Form(form) => {
            for item in &mut form.items {
                match item {
                    Item::Child(child) => make_printable(child),
                    Item::Pair(pair) => make_printable(&mut pair.value),
                }
            }
        }
        _ => {}
    }
}

/// Whether `text` is a symbol, or an enum's member that starts with a digit, such as `2d-array`.
fn is_word(text: &str) -> bool {
    is_symbol(text)
        || matches!(&parse(text).nodes[..], [Node { kind: Kind::Quantity(..), span }] if span.range() == (0..text.len()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::sjon::build::{Hex, Rows, Text, form};

    #[test]
    fn comments_rows_and_line_breaks_are_printed_where_they_were_put() {
        let mut rows = Rows::default();
        rows.row([vec![0.1_f32, -0.0], vec![f32::NAN, f32::NEG_INFINITY]]);
        rows.comment("first");
        rows.row([[1, 2]]);
        let entry = |binding: u32| form("entry").key("binding", binding);

        let mut document = Document::default();
        document.paragraph();
        document.comment("A table.");
        document.add(form("data").key("float32", rows));
        document.add(form("data").key("uint32", [Hex(0xFF00)]));
        document.paragraph();
        document.paragraph();
        document.add(form("view").key("dimension", "2d-array").new_line().key("label", Text("a")));
        document.add(form("pair").child(entry(0)).beside(entry(1)));
        document.add(
            form("group").child(entry(0)).beside(entry(1)).comment("Why.").beside(entry(2)).comment("End."),
        );
        document.paragraph();
        let wanted = r#"; A table.
(data :float32 [
  0.1 0   0 -3e38  ; first
  1 2
])
(data :uint32 [0xFF00])

(view :dimension 2d-array
  :label "a")
(pair (entry :binding 0) (entry :binding 1))
(group
  (entry :binding 0) (entry :binding 1)
  ; Why.
  (entry :binding 2)
  ; End.
  )
"#;
        assert_eq!(document.print(), wanted);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn no_text_can_add_to_a_document(text in r#"([a-c0-9 :;#|()\[\]"\\\n\r\x00é-]|"""|nil){0,12}"#) {
            let mut rows = Rows::default();
            rows.row([[Text(&*text)]]);
            rows.comment(&text);
            let mut document = Document::default();
            document.comment(&text);
            document.add(form("a").key("word", &text).comment(&text).key("rows", rows).key("text", Text(&*text)));

            let parsed = parse(&document.print());
            prop_assert_eq!(parsed.diagnostics, []);
            prop_assert_eq!(parsed.nodes.len(), 1);
            let form = parsed.nodes[0].form().unwrap();
            prop_assert_eq!(form.items.len(), 3);
            prop_assert_eq!(form.value("rows").and_then(Node::vector).map(<[_]>::len), Some(1));
            prop_assert_eq!(form.value("text").and_then(Node::string), Some(&*text));
        }
    }
}
