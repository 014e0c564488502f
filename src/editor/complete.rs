//! What may be written at the cursor.

use std::collections::HashSet;
use std::ops::Range;

use super::document::{Document, Named};
use super::provided::{self, Provided};
use super::shader::{Code, Language, Shader};
use super::walk::{self, Binder, Key, Owner, Site};
use super::{Kind, describe};
use crate::compile::surface::{Head, Production};
use crate::diagnostic::Span;
use crate::program::schema::{Role, Spelling, Type};
use crate::sjon::{self, Form};
use crate::{compile, wgsl};

/// Put at the cursor before parsing, so that even an empty place is a word in the tree.
const MARKER: &str = "cursor";

/// Each sugar form whose name can be used in place of a core form's, with the heads of those core forms.
const STANDS_FOR: [(&str, &[&str]); 6] = [
    ("init", &["compute-pass"]),
    ("pass", &["texture", "render-pass"]),
    ("camera", &["buffer"]),
    ("audio", &["texture"]),
    ("input", &["texture"]),
    ("piece", &["texture"]),
];

/// The choices at one place, the likeliest first.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// What a choice replaces: the part of the word that is before the cursor.
    pub bytes: Range<usize>,
    /// No two have the same label.
    pub items: Vec<Completion>,
}

/// One thing that may be written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Completion {
    /// What the list shows, and what is typed to find it.
    pub label: String,
    /// What sort of thing it is.
    pub kind: Kind,
    /// What to write, if that is more than the label: with `${1}`, `${2}` and so on for places to fill in.
    pub snippet: Option<String>,
    /// A few words, or a declaration, to show beside the label. It may be empty.
    pub detail: String,
    /// An explanation in Markdown. It may be empty.
    pub documentation: String,
}

impl Completion {
    fn new(label: impl Into<String>, kind: Kind) -> Self {
        Self { label: label.into(), kind, snippet: None, detail: String::new(), documentation: String::new() }
    }
}

impl From<Provided> for Completion {
    fn from(Provided { name, kind, detail, meaning }: Provided) -> Self {
        Self { detail, documentation: meaning, ..Self::new(name, kind) }
    }
}

impl From<&Named> for Completion {
    fn from(form: &Named) -> Self {
        let kind = if form.head == "define" { Kind::Constant } else { Kind::Name };
        Self { detail: form.head.into(), ..Self::new(&form.name, kind) }
    }
}

pub fn complete(document: &Document, cursor: u32) -> Option<Completions> {
    let (start, mut items) = match document.shader_at(cursor) {
        Some(shader) => in_shader(document, shader, cursor)?,
        None => in_forms(document, cursor)?,
    };
    let mut seen = HashSet::new();
    items.retain(|item| seen.insert(item.label.clone()));
    Some(Completions { bytes: document.bytes(Span { start, end: cursor }), items })
}

/// Where the word at the cursor starts, and the choices for it.
fn in_forms(document: &Document, cursor: u32) -> Option<(u32, Vec<Completion>)> {
    let (before, after) = document.sources.0[0].text.split_at_checked(cursor as usize)?;
    let nodes = sjon::parse(&[before, MARKER, after].concat()).nodes;
    walk::at(&nodes, cursor + 1, |span, site| {
        let typed = before.get(span.range().start..)?;
        let items = match site {
            Site::UnknownHead { form, parent } => heads(parent, form),
            Site::Key { owner, .. } => keys(owner),
            Site::Stray(owner) => owner
                .map(keys)
                .into_iter()
                .flatten()
                .chain(whole_forms(owner.as_ref().and_then(Owner::holder).copied()))
                .collect(),
            Site::Value { key, .. } if typed.starts_with('"') => quoted(key),
            Site::Value { owner, key, vector, .. } => values(document, owner, key, vector),
            Site::Function(_) => compile::functions().map(function).collect(),
            Site::Operand { binders, .. } => operands(document, binders),
            Site::Head(_) => Vec::new(),
        };
        Some((span.start, items))
    })
}

/// The forms that may be written in `parent`, or at top level. Any form that has children may repeat them.
fn allowed_in(parent: Option<Owner<'_, '_>>) -> Vec<Production> {
    let mut forms = walk::forms_in(parent.map(|parent| parent.production));
    if parent.is_some() && !forms.is_empty() {
        forms.extend(walk::forms_in(None).into_iter().filter(|form| form.head == Head::Repeat.word()));
    }
    forms
}

fn heads(parent: Option<Owner<'_, '_>>, form: &Form) -> Vec<Completion> {
    let is_empty = form.items.iter().all(|item| item.node().kind == sjon::Kind::Error);
    let offer = |production: &Production| Completion {
        snippet: is_empty.then(|| skeleton(production)),
        documentation: describe::form(production),
        ..Completion::new(production.head, Kind::Form)
    };
    allowed_in(parent).iter().map(offer).collect()
}

/// The forms that may stand in `parent`, with their brackets.
fn whole_forms(parent: Option<Owner<'_, '_>>) -> Vec<Completion> {
    let offer = |production: &Production| Completion {
        snippet: Some(format!("({})", skeleton(production))),
        documentation: describe::form(production),
        ..Completion::new(format!("({})", production.head), Kind::Form)
    };
    allowed_in(parent).iter().map(offer).collect()
}

/// A form's head and required keys, as a snippet.
fn skeleton(production: &Production) -> String {
    let required = production.fields().filter(|field| describe::is_required(field));
    let pairs = (1..)
        .zip(required)
        .map(|(number, field)| format!(" {}", pair(Key { word: &field.key(), field, ty: field.ty }, number)));
    production.head.to_owned() + &pairs.collect::<String>()
}

/// A key, and the place for its value with any brackets or quotes that it needs, as a snippet.
fn pair(key: Key<'_>, number: usize) -> String {
    let is_path = matches!(key.ty.element(), Type::Id(crate::program::Kind::Blob));
    let (open, close) = match key.field.spelling {
        _ if key.takes_vector() => ("[", "]"),
        _ if matches!(key.field.role, Role::Wgsl | Role::Glsl) => ("\"\"\"", "\"\"\""),
        Spelling::Quoted | Spelling::TypeName => ("\"", "\""),
        _ if is_path => ("\"", "\""),
        _ => ("", ""),
    };
    format!(":{} {open}${{{number}}}{close}", key.word)
}

/// The keys that the form does not have yet, required ones first.
fn keys(owner: Owner<'_, '_>) -> Vec<Completion> {
    let mut fields: Vec<_> = owner.production.fields().collect();
    fields.retain(|field| field.keys().iter().all(|key| owner.form.pair(key).is_none()));
    fields.sort_by_key(|field| !describe::is_required(field));
    let has_value = owner.form.pairs().any(|pair| pair.key.contains(MARKER) && pair.value.form().is_none());
    let offer = |word: String| {
        let key = walk::key(owner.production, &word)?;
        Some(Completion {
            snippet: (!has_value).then(|| pair(key, 1)),
            detail: compile::expected(key.field, key.ty).replace('`', ""),
            documentation: describe::key(key),
            ..Completion::new(format!(":{word}"), Kind::Key)
        })
    };
    fields.into_iter().flat_map(|field| field.keys()).filter_map(offer).collect()
}

fn quoted(key: Key<'_>) -> Vec<Completion> {
    if key.field.spelling != Spelling::TypeName {
        return Vec::new();
    }
    let types = crate::program::TYPE_NAMES.iter();
    // The quote that opens the string is part of what is replaced.
    types.map(|(name, _)| Completion::new(format!("\"{name}"), Kind::Type)).collect()
}

fn values(document: &Document, owner: Owner<'_, '_>, key: Key<'_>, vector: &[sjon::Node]) -> Vec<Completion> {
    if key.field.spelling == Spelling::Foreign {
        return foreign(document, owner, key);
    }
    let is_flags = matches!(key.ty.element(), Type::Flags(_));
    let is_given = |word: &&str| is_flags && vector.iter().any(|item| item.symbol() == Some(word));
    let words = key.words().into_iter().filter(|word| !is_given(word)).map(|word| Completion {
        documentation: describe::member(key, word).unwrap_or_default(),
        ..Completion::new(word, Kind::Member)
    });
    let wanted = wanted_heads(key);
    let fits = |form: &&Named| {
        let stands_for =
            STANDS_FOR.iter().filter(|(sugar, _)| *sugar == form.head).flat_map(|(_, heads)| *heads);
        form.form != owner.node.span
            && [&form.head].into_iter().chain(stands_for).any(|head| wanted.contains(head))
    };
    let mut items: Vec<_> = document.named.iter().filter(fits).map(Completion::from).chain(words).collect();
    if key.takes_vector() && vector.is_empty() {
        items
            .iter_mut()
            .for_each(|item| item.snippet = Some(format!("[{}${{1}}]", item.label.replace('$', "\\$"))));
    }
    items
}

/// The heads of the forms that `key` can name.
fn wanted_heads(key: Key<'_>) -> Vec<&'static str> {
    match key.field.role {
        Role::Names(heads) => heads.to_vec(),
        Role::Includes => vec![Head::Snippet.word()],
        _ => {
            let kinds = key.alternatives().into_iter().filter_map(|ty| match ty {
                Type::Id(kind) => Some(kind.head()),
                _ => None,
            });
            kinds.chain(key.takes_numbers().then_some(Head::Define.word())).collect()
        }
    }
}

/// The entry points or the overrides of the module that `owner` runs.
fn foreign(document: &Document, owner: Owner<'_, '_>, key: Key<'_>) -> Vec<Completion> {
    let module = document.module_of(owner);
    let Some(shader) = document.shaders.iter().find(|shader| Some(shader.form) == module) else {
        return Vec::new();
    };
    let text = shader.text(&document.sources);
    let code = Code::new(shader.language, &text);
    // A stage's form has the name of the attribute that marks its entry points.
    let mark = if key.word == "entry" { owner.production.head } else { "override" };
    code.globals().filter(|name| code.is_marked(*name, mark)).map(|name| declared(&code, name)).collect()
}

fn function(name: &str) -> Completion {
    Completion {
        documentation: describe::function(name).unwrap_or_default(),
        ..Completion::new(name, Kind::Function)
    }
}

fn operands(document: &Document, binders: &[Binder<'_>]) -> Vec<Completion> {
    let locals = binders.iter().rev().filter(|(name, _)| !name.contains(MARKER));
    let constants = document.named.iter().filter(|form| form.head == "define").map(Completion::from);
    locals.map(|(name, _)| Completion::new(*name, Kind::Variable)).chain(constants).collect()
}

fn declared(code: &Code<'_>, name: usize) -> Completion {
    let header = code.header(name);
    Completion {
        detail: crate::text::one_line(&header[..header.floor_char_boundary(200)]),
        documentation: describe::literal(&code.comment(name)),
        ..Completion::new(code.word(name), code.declarations[&name].kind)
    }
}

fn in_shader(document: &Document, shader: &Shader, cursor: u32) -> Option<(u32, Vec<Completion>)> {
    let mut text = shader.text(&document.sources);
    let offset = shader.offset(cursor)?;
    text.insert_str(offset, MARKER);
    let code = Code::new(shader.language, &text);
    // In a comment or a number the marker is not a word, and nothing is offered.
    let at = code.word_at(offset + 1)?;
    let start = cursor - offset.checked_sub(code.tokens[at].start)? as u32;
    let before = |count: usize| code.word(at.wrapping_sub(count));
    let words = |list: &str, kind| list.split_whitespace().map(|word| Completion::new(word, kind)).collect();
    let items = match (shader.language, before(2), before(1)) {
        (_, variable, ".") => match code.struct_of(at.checked_sub(2)?) {
            Some(owner) => code.members(owner).map(|member| declared(&code, member)).collect(),
            None if code.declaration(at - 2).is_some() || !provided::sees_forms(shader) => Vec::new(),
            None => provided::members(document, variable).into_iter().map(Completion::from).collect(),
        },
        (Language::Wgsl, _, "@") => words(wgsl::ATTRIBUTES, Kind::Attribute),
        (Language::Wgsl, "builtin", "(") => words(wgsl::BUILTIN_VALUES, Kind::Member),
        (Language::Wgsl, ..) if code.declarations.contains_key(&at) => Vec::new(),
        _ => {
            let own = code.locals_after(at).into_iter().chain(code.globals()).filter(|name| *name != at);
            let provided =
                provided::in_pass(document, shader).into_iter().chain(provided::language(shader.language));
            own.map(|name| declared(&code, name)).chain(provided.map(Completion::from)).collect()
        }
    };
    Some((start, items))
}
