//! Spells values and repeated forms for a model's document.

use std::collections::BTreeSet;

use crate::decompile::print_value;
use crate::sjon::Kind;

pub fn join<T: ToString>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(separator)
}

pub fn quoted(text: &str) -> String {
    print_value(Kind::String(text.into()))
}

/// The numbers, exactly, with spaces between them.
pub fn numbers(values: impl IntoIterator<Item = f64>) -> String {
    // Adding zero turns −0 into 0.
    join(values.into_iter().map(|value| print_value(Kind::Number(value + 0.0))), " ")
}

/// Each number in the fewest digits that give the same 32 bits. One that overflowed is the greatest there is.
pub fn floats(values: &[f32]) -> String {
    let finite = values.iter().map(|value| if value.is_nan() { 0.0 } else { value.clamp(-3e38, 3e38) });
    numbers(finite.map(|value| value.to_string().parse().unwrap_or_default()))
}

/// Each number rounded to a multiple of a power of ten near `step`.
pub fn rounded(values: &[f64], step: f64) -> String {
    let decimals = (-libm::log10(step)).round().max(0.0) as usize;
    numbers(values.iter().map(|value| format!("{value:.decimals$}").parse().unwrap_or_default()))
}

/// `forms` once for each of `values`, which they call `$n`, on lines that start with `indent`.
pub fn repeat(values: &BTreeSet<usize>, indent: &str, forms: &[&str]) -> String {
    let lines = |indent: &str| join(forms.iter().map(|form| format!("\n{indent}{form}")), "");
    let count = values.len();
    let header = match (values.first(), values.last()) {
        (Some(only), _) if count == 1 => return lines(indent).replace("$n", &only.to_string()),
        (Some(0), Some(last)) if last + 1 == count => format!(":index n :count {count}"),
        (Some(_), _) => format!(":index i :count {count} :let [n (nth [{}] $i)]", join(values, " ")),
        (None, _) => return String::new(),
    };
    format!("\n{indent}(repeat {header}{})", lines(&format!("{indent}  ")))
}
