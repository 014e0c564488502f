//! Finds what a `repeat` made of the forms inside it.

use crate::program::{FormId, Forms, Kind};
use crate::sjon::Node;

/// The forms that a `repeat` copies, through any repeats inside it.
pub fn copied(node: &Node) -> Vec<&Node> {
    match node.form() {
        Some(form) if form.head_in("pngine") == "repeat" => form.children().flat_map(copied).collect(),
        _ => vec![node],
    }
}

/// The kind of form in a program that `node` becomes, unless it expands to others.
pub fn kind(node: &Node) -> Option<Kind> {
    let head = node.form()?.head_in("pngine");
    Kind::ALL.iter().copied().find(|kind| kind.head() == head)
}

/// The forms of that kind whose names fit a pattern such as `face$i`.
pub fn copies(forms: &Forms, kind: Kind, pattern: &str) -> Vec<FormId> {
    let ids = (0..forms.count(kind) as u32).map(|index| FormId { kind, index });
    ids.filter(|id| fits(pattern, forms.name(*id))).collect()
}

fn fits(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('$') else { return pattern == name };
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let Some(name) = name.strip_prefix(start) else { return false };
    // Two variables may stand side by side, and then the first has one digit.
    let most = if rest.starts_with('$') { 1 } else { usize::MAX };
    let digits = name.bytes().take_while(u8::is_ascii_digit).take(most).count();
    digits > 0 && fits(rest, &name[digits..])
}
