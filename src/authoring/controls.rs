//! Writes the values of moved controls into their document.

use super::EditError;
use super::forms::{appended, edited, is_called, parse};
use crate::compile::unroll;
use crate::program::{Control, Moved};
use crate::sjon::build::{self, form};
use crate::sjon::{self, Node};
use crate::source::write_out_repeats;
use crate::workers;

/// `document` with the token or expression of each moved number replaced by that number.
///
/// A layer's control, such as `coral.feed`, gets a `uniform` form if it has none. That form must state all its numbers,
/// so where only some may have moved, use [`with_controls_from`].
pub fn with_controls(document: &str, moved: &[Moved]) -> Result<String, EditError> {
    with_controls_from(document, moved, &[])
}

/// As [`with_controls`]. `controls` are those that `document` compiles to, and give a new form its unmoved numbers.
pub fn with_controls_from(
    document: &str,
    moved: &[Moved],
    controls: &[Control],
) -> Result<String, EditError> {
    edited(document, |text| with_values(text, moved, controls))
}

/// `document` with the copies written out of any `repeat` that makes the control `name` or its value. It compiles to
/// the same program, and [`with_controls`] can then change that control alone.
pub fn with_own_form(document: &str, name: &str) -> String {
    workers::deep(|| write_out_repeats(document, |_, copy| is_called(copy, "uniform", name)))
}

fn with_values(text: &str, moved: &[Moved], controls: &[Control]) -> Result<String, EditError> {
    let forms = parse(text)?;
    let mut edits = Vec::new();
    let mut added = Vec::new();
    for control @ Moved { name, numbers } in moved {
        let fits = |items: &&[Node]| items.len() == numbers.len();
        if let Some(items) = value_of(&forms, name).filter(fits) {
            edits
                .extend(items.iter().zip(numbers).filter_map(|(item, number)| Some((item.span, (*number)?))));
            continue;
        }
        let copies = unroll(&forms);
        if value_of(&copies, name).filter(fits).is_some() {
            return Err(EditError::Repeated(name.clone()));
        }
        let uniform = layer_form(&copies, control, controls);
        added.push(uniform.ok_or_else(|| EditError::NoControl(name.clone()))?);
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
        let before = edited[..range.start].chars().next_back();
        let after = edited[range.end..].chars().next();
        edited.replace_range(range, &format!("{}{number}{}", gap(before), gap(after)));
    }
    Ok(if added.is_empty() { edited } else { appended(&edited, added) })
}

/// A form that sets a control of one of the layers among `forms`, and leaves it the piece's range and widget.
fn layer_form(forms: &[Node], Moved { name, numbers }: &Moved, controls: &[Control]) -> Option<build::Form> {
    let (layer, _) = name.split_once('.').filter(|_| sjon::is_symbol(name))?;
    forms.iter().find(|node| is_called(node, "piece", layer) || is_called(node, "input", layer))?;
    let start =
        |index: usize| controls.iter().find(|control| control.name == *name)?.value.get(index).copied();
    let value: Option<Vec<_>> =
        numbers.iter().enumerate().map(|(index, it)| it.or_else(|| start(index))).collect();
    Some(form("uniform").key("name", name).key("value", value?))
}

/// The items of the `:value` of the last `uniform` called `name`, which is the one that counts.
fn value_of<'a>(forms: &'a [Node], name: &str) -> Option<&'a [Node]> {
    forms.iter().rfind(|node| is_called(node, "uniform", name))?.form()?.value("value")?.vector()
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
        let edited = with_controls(&document("1.00  (/ 1 3) ; blue\r\n HALF", "1(* 2 2)"), &changes).unwrap();
        assert_eq!(edited, document("0.25  (/ 1 3) ; blue\r\n -0.0000001", "1 12"));
    }

    #[test]
    fn a_control_whose_text_is_shared_with_others_is_refused_for_that_reason() {
        let documents = [
            "(repeat :index i :count 2 (uniform :name u$i :value [1 1]))",
            "(uniform :name u1 :value [(repeat :index i :count 2 $i)])",
        ];
        for document in documents {
            let error = with_controls(document, &[moved("u1", &[Some(2.0), None])]).unwrap_err();
            assert!(error.to_string().starts_with("a `repeat` makes the value of `u1`"), "{error}");
        }
    }

    #[test]
    fn a_layer_s_control_gets_a_form_and_stays_the_piece_s_control() {
        let inner = r#"(uniform :name tint :value [1 0.1 0] :widget color) (uniform :name size :value [2] :range [0 8])
            (pass-graph (pass :name main :code
              "@fragment fn fs() -> @location(0) vec4f { return vec4f(params.tint, params.size); }"))"#;
        let files = std::collections::HashMap::from([("a.sjon".into(), inner.into())]);
        let controls_of = |document: &str| {
            crate::compile("b.sjon", document.as_bytes(), &files, &Default::default())
                .unwrap()
                .program
                .controls()
        };
        let document = "(piece :name coral :file \"a.sjon\") ; the reef";
        let mut controls = controls_of(document);
        let tint = [moved("coral.tint", &[None, None, Some(0.5)])];
        assert_eq!(with_controls(document, &tint), Err(EditError::NoControl("coral.tint".into())));
        assert!(with_controls(document, &[moved("other.size", &[Some(1.0)])]).is_err());

        let edited = with_controls_from(document, &tint, &controls).unwrap();
        let edited = with_controls(&edited, &[moved("coral.size", &[Some(3.0)])]).unwrap();
        let edited = with_controls(&edited, &[moved("coral.tint", &[Some(0.25), None, None])]).unwrap();
        let added =
            "(uniform :name coral.tint :value [0.25 0.1 0.5])\n\n(uniform :name coral.size :value [3])";
        assert_eq!(edited, format!("{document}\n\n{added}\n"));
        (controls[0].value, controls[1].value) = (vec![0.25, 0.1, 0.5], vec![3.0]);
        assert_eq!(controls_of(&edited), controls);
    }

    #[test]
    fn a_document_that_has_changed_is_refused() {
        for document in
            ["(uniform :name a :value [1]", "(uniform :name b :value [1])", "(uniform :name a :value [1 2])"]
        {
            assert!(with_controls(document, &[moved("a", &[Some(2.0)])]).is_err(), "{document}");
        }
    }

    #[test]
    fn a_control_that_a_repeat_makes_can_be_given_its_own_form_and_then_saved() {
        let document =
            with_own_form("; top\n(repeat :index i :count 2 (uniform :name u$i :value [$i 1]))", "u1");
        let edited = with_controls(&document, &[moved("u1", &[None, Some(0.5)])]).unwrap();
        assert_eq!(edited, "; top\n(uniform :name u0 :value [0 1])\n(uniform :name u1 :value [1 0.5])");
    }
}
