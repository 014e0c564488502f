//! Evaluates the default of a uniform: a constant GLSL expression, which may have prose after it.

use pngine_glsl::translate;

use super::uniforms::Uniform;
use crate::import::glsl_file::is_in_word;
use crate::sjon::widen;
use crate::text::one_line;

/// No default is longer, and its text may be the rest of the file.
const LONGEST: usize = 256;

/// The `count` numbers at which a uniform starts. There is a warning unless its whole default gives them.
pub fn value(uniform: &Uniform<'_>, count: usize, warnings: &mut Vec<String>) -> Vec<f64> {
    let Uniform { name, ty, default, .. } = *uniform;
    let text = default.unwrap_or_default();
    let text = text[..text.floor_char_boundary(LONGEST)].trim_start();
    let before = |rest: &str| &text[..text.len() - rest.len()];
    let Some(after_first) = skip_operand(text) else {
        warnings
            .push(format!("the uniform `{name}` has no default such as `// = 0.5`, so it starts at zero"));
        return vec![0.0; count];
    };
    let rest = std::iter::successors(Some(after_first), |rest| skip_operand(skip_operator(rest)?));
    let whole = before(rest.last().unwrap_or(after_first));
    if let Some(value) = evaluate(whole, ty, count) {
        return value;
    }
    // What seemed to be an operator may start the prose, as in `0.5 - the radius`.
    let first = before(after_first);
    let (value, start) = evaluate(first, ty, count)
        .map_or_else(|| (vec![0.0; count], "zero".into()), |value| (value, format!("`{}`", one_line(first))));
    warnings.push(format!(
        "the uniform `{name}` starts at {start}, since its default `{}` is not a constant `{ty}`",
        one_line(whole)
    ));
    value
}

/// What follows the number, the name, the call or the brackets with which `text` starts.
fn skip_operand(text: &str) -> Option<&str> {
    let text = text.trim_start_matches(|c: char| c.is_whitespace() || "+-!~".contains(c));
    let (word, rest) = text.split_at(text.find(|c| !is_in_word(c) && c != '.').unwrap_or(text.len()));
    let is_literal =
        word.starts_with(|c: char| c.is_ascii_digit() || c == '.') || matches!(word, "true" | "false");
    if is_literal || !rest.trim_start().starts_with('(') {
        return (!word.is_empty()).then_some(rest);
    }
    let mut depth = 0;
    let close = rest.find(|c| {
        depth += i32::from(c == '(') - i32::from(c == ')');
        c == ')' && depth == 0
    })?;
    Some(&rest[close + 1..])
}

/// What follows the operator with which `text` starts. A decimal comma counts as one, so that it is reported.
fn skip_operator(text: &str) -> Option<&str> {
    // A signed number after a space starts the prose, as in `0.5 -1 reverses it`.
    if matches!(text.as_bytes(), [b' ', b'+' | b'-', b'0'..=b'9' | b'.', ..]) {
        return None;
    }
    let decimals = text.strip_prefix(',').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    let text = text.trim_start();
    let is_comment = text.starts_with("//") || text.starts_with("/*");
    let rest = text.trim_start_matches(|c| "+-*/%<>=!&|^?:".contains(c));
    decimals.or((rest.len() < text.len() && !is_comment).then_some(rest))
}

/// The numbers of `expression`, as the translator folds them. It may be a scalar, or any vector of `count` numbers.
fn evaluate(expression: &str, ty: &str, count: usize) -> Option<Vec<f64>> {
    let floats = if count == 1 { "float".into() } else { format!("vec{count}") };
    let module = [ty, &floats, "float", "bool"].into_iter().find_map(|ty| {
        let shader = format!(
            "#version 330
            const {ty} stated = {expression};
            uniform {floats} numbers = {floats}(stated);
            out vec4 color;
            void main() {{ color = vec4(float(numbers)); }}"
        );
        translate(&shader, &pngine_glsl::Options::default()).ok()
    })?;
    let words = module.uniforms.as_bytes().as_chunks().0.get(..count)?;
    let numbers = words.iter().map(|word| f32::from_le_bytes(*word));
    numbers.map(|number| (number.abs() < 1e9).then(|| widen(number))).collect()
}
