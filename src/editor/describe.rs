//! Forms and keys in words, from the schema. Completion and hover both show these.

use super::walk::Key;
use crate::compile::surface::{Production, grammar};
use crate::compile::{FunctionDoc, expected, function_doc, words::one_of};
use crate::decompile::written_default;
use crate::program::inputs::INPUTS;
use crate::program::schema::{Field, Placement};

/// A form's meaning, keys and children, in Markdown.
pub fn form(production: &Production) -> String {
    let keys = |required: bool| {
        let fields = production.fields().filter(|field| is_required(field) == required);
        fields.flat_map(Field::keys).map(|key| format!("`:{key}`")).collect::<Vec<_>>()
    };
    let children = production.children().iter().map(|child| format!("`{}`", child.head)).collect();
    let lists = [("Needs", keys(true)), ("Takes", keys(false)), ("Holds", children)];
    let lists = lists.iter().filter(|(_, list)| !list.is_empty());
    let sentences = lists.map(|(verb, list)| format!("{verb} {}.", list.join(", ")));
    paragraphs(production.meaning().into_iter().chain(sentences))
}

/// A key's meaning, values and default, in Markdown.
pub fn key(Key { field, ty, .. }: Key<'_>) -> String {
    let mut takes = format!("Takes {}", expected(field, ty));
    if let Some(range) = range(field) {
        takes += &format!(", {range}");
    }
    let absent = match (written_default(field), field.placement) {
        (_, Placement::OneKey) => {
            format!(" The form needs one of {}.", one_of(field.keys().iter().map(|key| format!(":{key}"))))
        }
        (_, Placement::Inferred) => " The compiler works it out if it is left out.".into(),
        _ if is_required(field) => " Required.".into(),
        (Some(default), _) => format!(" Default: `{default}`."),
        (None, _) => " Optional.".into(),
    };
    paragraphs(meaning(field).into_iter().chain([format!("{takes}.{absent}")]))
}

/// What every `:name` means, unless its own doc comment says more.
const NAME: &str = "What other forms call it. Forms of every kind share one set of names.";

/// What the key or keys of a field mean.
pub fn meaning(field: &Field) -> Option<String> {
    if let Some(head) = field.like {
        let fields = grammar().iter().filter(|form| form.head == head).flat_map(Production::fields);
        return fields.filter(|other| other.name == field.name).find_map(|other| other.doc.summary());
    }
    field.doc.summary().or_else(|| (field.name == "name").then(|| NAME.into()))
}

/// The range that a field's numbers must be in, if it has one.
pub fn range(field: &Field) -> Option<String> {
    field.range.0.is_finite().then(|| field.range_in_words())
}

/// What `word` means as the value of `key`, if it has a text of its own.
pub fn member(key: Key<'_>, word: &str) -> Option<String> {
    let member = key.ty.element().members().iter().find(|member| member.word == word)?;
    let Some(input) = INPUTS.iter().find(|input| input.word == word) else { return member.doc.summary() };
    Some(paragraphs(input.doc.summary().into_iter().chain([quote("wgsl", &input.wgsl_struct())])))
}

/// The meaning and the arguments of a function of expressions.
pub fn function(name: &str) -> Option<String> {
    let FunctionDoc { arguments, meaning } = function_doc(name)?;
    Some(format!("{meaning}\n\nArguments: {arguments}"))
}

/// Whether a document must give this key.
pub fn is_required(field: &Field) -> bool {
    field.placement == Placement::Key && (!field.has_default || field.is_required || field.is_form_name())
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
