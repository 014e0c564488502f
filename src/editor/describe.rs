//! Forms and keys in words, from the schema and the manual. Completion and hover both show these.

use super::manual;
use super::walk::{self, Key};
use crate::compile::surface::Production;
use crate::compile::{expected, words::one_of};
use crate::decompile::written_default;
use crate::program::schema::{Field, Role};

/// A form's meaning, keys and children, in Markdown.
pub fn form(production: &Production) -> String {
    let keys = |required: bool| {
        let fields = walk::fields(production).filter(|field| is_required(field) == required);
        fields.flat_map(Field::keys).map(|key| format!("`:{key}`")).collect::<Vec<_>>()
    };
    let children = walk::forms_in(Some(production)).iter().map(|child| format!("`{}`", child.head)).collect();
    let lists = [("Needs", keys(true)), ("Takes", keys(false)), ("Holds", children)];
    let lists = lists.iter().filter(|(_, list)| !list.is_empty());
    let meaning = manual::form(production).map(String::from);
    paragraphs(meaning.into_iter().chain(lists.map(|(verb, list)| format!("{verb} {}.", list.join(", ")))))
}

/// A key's meaning, values and default, in Markdown.
pub fn key(form: &Production, key: Key<'_>) -> String {
    let Key { word, field, ty } = key;
    let mut takes = format!("Takes {}", expected(field, ty));
    // The rule that no number at all keeps is the whole range.
    if let Err(range) = field.check_number(f64::MIN) {
        takes += &format!(", {range}");
    }
    let absent = match (written_default(field), field.role) {
        (_, Role::OneKey) => {
            format!(" The form needs one of {}.", one_of(field.keys().iter().map(|key| format!(":{key}"))))
        }
        (_, Role::Inferred) => " The compiler works it out if it is left out.".into(),
        _ if is_required(field) => " Required.".into(),
        (Some(default), _) => format!(" Default: `{default}`."),
        (None, _) => " Optional.".into(),
    };
    paragraphs(manual::key(form, word).map(String::from).into_iter().chain([format!("{takes}.{absent}")]))
}

/// Whether a document must give this key. A name is optional only in the bytecode.
pub fn is_required(field: &Field) -> bool {
    field.role == Role::Key && (!field.has_default || field.name == "name")
}

pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n")
}

/// The author's text as a Markdown code block that nothing in it can end. A long text is cut short.
pub fn quote(language: &str, text: &str) -> String {
    const MOST_LINES: usize = 16;
    const MOST_BYTES: usize = 1200;
    let lines: Vec<_> = text[..text.floor_char_boundary(MOST_BYTES)].lines().take(MOST_LINES).collect();
    let is_cut = text.len() > MOST_BYTES || text.lines().nth(MOST_LINES).is_some();
    let shown = lines.join("\n") + if is_cut { " …" } else { "" };
    let longest_run = shown.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}{language}\n{shown}\n{fence}")
}

/// The author's text as Markdown that shows just that text.
pub fn literal(text: &str) -> String {
    let escape = |c: char| c.is_ascii_punctuation().then_some('\\').into_iter().chain([c]);
    text.chars().flat_map(escape).collect()
}
