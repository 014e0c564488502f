//! Generates `docs/reference.md` from the schema, with the same texts that hover shows.
//!
//! It fails on a form, a key or a function that has no text.

use super::describe;
use super::walk::{self, Key};
use crate::compile::surface::{Production, grammar};
use crate::compile::words::one_of;
use crate::compile::{function_doc, functions};
use crate::decompile::written_default;
use crate::program::inputs::{INPUTS, Input};
use crate::program::schema::{Choice, ChoiceType, Field, Member, Placement, Role, Spelling, Type};
use crate::program::{Kind, Source};

const INTRODUCTION: &str = "\
# Reference

<!-- Generated from the doc comments of the schema by `make bless`: do not edit. -->

Every form and key, then the [enums](#enums), the [inputs](#inputs) and the [functions](#functions) of expressions.
[The language](language.md) explains the notation. An [editor](editors.md) shows these texts on hover.

**Bold** keys and children are required. `[x]` is a vector of x, and a link to a form stands for the name of one. Most
forms mirror a WebGPU descriptor; where this page says no more, [WebGPU's rules](https://www.w3.org/TR/webgpu/) hold.
";

/// An enum with more members than this has a section of its own.
const LONGEST_INLINE_ENUM: usize = 4;

#[test]
fn the_reference_is_current() {
    crate::bless::expect_file("docs/reference.md", &reference());
}

fn reference() -> String {
    let mut top_level = Production::top_level();
    top_level.sort_by_key(|form| form.head);
    let index: Vec<_> = top_level.iter().map(|form| link(form.head, form.head)).collect();
    let nameless = top_level.iter().filter(|form| walk::key(form, "name").is_none()).map(|form| form.head);
    let names = format!(
        "Each has a **`:name`**, by which other forms refer to it, unless it is {}.",
        one_of(nameless)
    );
    let mut page = Page { sections: Vec::new(), enums: Vec::new() };
    top_level.into_iter().for_each(|form| page.add(form));

    let mut blocks =
        vec![INTRODUCTION.trim_end().into(), format!("Top-level forms: {}.", index.join(", ")), names];
    blocks.extend(page.sections.iter().flat_map(|section| page.form(section)));
    blocks.push("## Enums".into());
    page.enums.sort_by_key(|choice| choice.name);
    blocks.extend(page.enums.iter().flat_map(|choice| enumeration(choice)));
    blocks.push("## Inputs".into());
    blocks.push(
        "What a [write-buffer](#write-buffer) can write, besides data. The fields have no gaps.".into(),
    );
    blocks.extend(INPUTS.iter().flat_map(input));
    blocks.push("## Functions".into());
    blocks.push(
        "Arguments in italics can be given as keys instead, all or none: `(clamp :x N :lo 1 :hi 8)`.".into(),
    );
    blocks.push(table(&["Function", "Arguments", "Gives"], functions().map(function).collect()));
    describe::paragraphs(blocks) + "\n"
}

struct Page {
    /// Each form is followed by those of its children that have not come before.
    sections: Vec<Section>,
    /// The enums that are too long for a table's cell.
    enums: Vec<&'static ChoiceType>,
}

struct Section {
    heading: String,
    form: Production,
}

impl Page {
    fn add(&mut self, form: Production) {
        if self.section_of(&form).is_some() {
            return;
        }
        for choice in form.fields().filter_map(long_enum) {
            if self.enums.iter().all(|known| known.name != choice.name) {
                self.enums.push(choice);
            }
        }
        let is_taken = Production::top_level().iter().any(|other| other.head == form.head)
            || self.sections.iter().any(|section| section.heading == form.head);
        let heading = match form.parent {
            Some(_) if is_taken => {
                let uses = grammar().iter().filter(|other| is_same(other, &form));
                let mut parents: Vec<_> = uses.filter_map(|other| other.parent).collect();
                parents.dedup();
                format!("{} in {}", form.head, parents.join(" or "))
            }
            _ => form.head.into(),
        };
        let children = form.children();
        self.sections.push(Section { heading, form });
        children.into_iter().for_each(|child| self.add(child));
    }

    fn section_of(&self, form: &Production) -> Option<&Section> {
        self.sections.iter().find(|it| is_same(&it.form, form))
    }

    fn form(&self, Section { heading, form }: &Section) -> Vec<String> {
        let level = if form.parent.is_some() { "###" } else { "##" };
        let meaning = form.meaning().unwrap_or_else(|| panic!("`{heading}` needs a doc comment"));
        let first = self.sections.iter().find(|other| type_name(&other.form) == type_name(form)).unwrap();
        if first.heading != *heading {
            let keys = format!("Its keys are those of {}.", link(first.form.head, &first.heading));
            return vec![format!("{level} {heading}"), format!("{meaning} {keys}")];
        }
        let mut blocks = vec![format!("{level} {heading}"), meaning, keys(form)];
        blocks.extend(form.fields().filter(|field| field.like.is_none()).filter_map(members));
        blocks.extend(self.children(form));
        blocks
    }

    fn children(&self, form: &Production) -> Option<String> {
        let is_required = |head| {
            let is_single = |field: &Field| !matches!(field.ty, Type::List(_));
            form.fields().any(|it| it.placement == Placement::Child(head) && !it.has_default && is_single(it))
        };
        let entry = |child: &Production| {
            let link = link(child.head, &self.section_of(child).unwrap().heading);
            if is_required(child.head) { format!("**{link}**") } else { link }
        };
        let entries: Vec<_> = form.children().iter().map(entry).collect();
        (!entries.is_empty()).then(|| format!("Children: {}.", entries.join(", ")))
    }
}

/// Whether two productions are one form, in different parents.
fn is_same(first: &Production, second: &Production) -> bool {
    first.head == second.head && type_name(first) == type_name(second)
}

/// Whether it is a `:name` with no text of its own. The introduction covers those.
fn is_plain_name(field: &Field) -> bool {
    field.name == "name" && field.doc.summary().is_none()
}

fn type_name(form: &Production) -> &'static str {
    let Type::Form(ty) = form.types[0] else { panic!("`{}` is not a form", form.head) };
    ty.name
}

/// The table of a form's keys. Those whose text is another form's share one row.
fn keys(form: &Production) -> String {
    let mut fields: Vec<_> = form.fields().filter(|field| !is_plain_name(field)).collect();
    fields.sort_by_key(|field| !describe::is_required(field));
    let mut rows = Vec::new();
    for field in fields {
        for word in field.keys() {
            let key = walk::key(form, &word).unwrap();
            let meaning = describe::meaning(field);
            let meaning =
                meaning.unwrap_or_else(|| panic!("`:{word}` of `{}` needs a doc comment", form.head));
            let name =
                if describe::is_required(field) { format!("**`:{word}`**") } else { format!("`:{word}`") };
            let default = written_default(field).map(|default| format!("`{default}`")).unwrap_or_default();
            rows.push(match field.like {
                Some(head) => {
                    vec![name, String::new(), String::new(), format!("As in {}.", link(head, head))]
                }
                None if field.placement == Placement::OneKey => {
                    vec![name, takes(key), default, format!("{meaning} Give exactly one such key.")]
                }
                None => vec![name, takes(key), default, meaning],
            });
        }
    }
    table(&["Key", "Takes", "Default", "Meaning"], rows)
}

/// What a key takes, in a few words, with the rules for its numbers.
fn takes(Key { field, ty, .. }: Key<'_>) -> String {
    let mut parts = vec![values(field, ty)];
    // Beside other alternatives, a rule would seem to apply to the last one.
    if field.spelling != Spelling::TypeName && ty.members().is_empty() {
        parts.extend(describe::range(field).map(|range| range.replace("from ", "")));
        parts.extend((field.multiple_of > 1).then(|| format!("multiple of {}", field.multiple_of)));
    }
    parts.join(", ")
}

fn values(field: &Field, ty: Type) -> String {
    match ty {
        Type::Optional(inner) => values(field, *inner),
        Type::List(item) => format!("\\[{}\\]", values(field, *item)),
        Type::Array(item, length) => format!("\\[{length} {}s\\]", values(field, *item)),
        Type::Bytes => "\\[number\\]".into(),
        Type::Bool => "boolean".into(),
        Type::U32 | Type::I32 => match field.spelling {
            Spelling::TypeName => "string".into(),
            Spelling::Word(word, _) => format!("`{word}` or integer"),
            _ => "integer".into(),
        },
        Type::F32 | Type::F64 => "number".into(),
        Type::Text => match field.role {
            Role::Names(heads) => heads.iter().map(|head| link(head, head)).collect::<Vec<_>>().join(", "),
            Role::Includes => format!("{} or path", link("snippet", "snippet")),
            Role::Path | Role::WgslPath | Role::GlslPath => "path".into(),
            _ if field.spelling == Spelling::Quoted => "string".into(),
            _ => "name".into(),
        },
        Type::Id(Kind::Blob) => "path".into(),
        Type::Id(kind) => link(kind.head(), kind.head()),
        Type::Flags(choice) => format!("\\[{}\\]", alternatives(field, choice)),
        Type::Choice(choice) => alternatives(field, choice),
        Type::Form(form) => panic!("a key cannot take the form {}", form.name),
    }
}

fn alternatives(field: &Field, choice: &'static ChoiceType) -> String {
    let mut parts = Vec::new();
    if is_inputs(choice) {
        parts.push(link("input", "inputs"));
    } else if long_enum(field).is_some() {
        let title = title(choice);
        parts.push(link(&title.to_lowercase(), &title));
    } else if words(choice).count() > LONGEST_INLINE_ENUM {
        parts.push("see below".into());
    } else {
        parts.extend(words(choice).map(|member| format!("`{}`", member.word)));
    }
    let payloads = choice.members.iter().take(field.members).filter_map(|member| member.payload);
    parts.extend(payloads.map(|payload| values(field, payload)));
    parts.join(", ")
}

/// The members of a choice that are written as plain symbols.
fn words(choice: &ChoiceType) -> impl Iterator<Item = &'static Member> {
    choice.members.iter().filter(|member| member.payload.is_none())
}

fn choice_of(field: &Field) -> Option<&'static ChoiceType> {
    match field.ty.element() {
        Type::Choice(choice) | Type::Flags(choice) if !field.keys().is_empty() => Some(choice),
        _ => None,
    }
}

fn is_inputs(choice: &ChoiceType) -> bool {
    choice.name == Source::CHOICE.name
}

/// The enum of a key, if it is listed under "Enums".
fn long_enum(field: &Field) -> Option<&'static ChoiceType> {
    let choice = choice_of(field)?;
    let is_long = words(choice).count() > LONGEST_INLINE_ENUM;
    (is_long && !is_inputs(choice) && members(field).is_none()).then_some(choice)
}

/// The table of a key's values, if it has some and each has a text.
fn members(field: &Field) -> Option<String> {
    let row = |member: &Member| Some(vec![format!("`{}`", member.word), member.doc.summary()?]);
    let rows: Vec<_> = words(choice_of(field)?).map(row).collect::<Option<_>>()?;
    (!rows.is_empty()).then(|| table(&[&format!("`:{}`", field.key()), "Meaning"], rows))
}

fn enumeration(choice: &ChoiceType) -> [String; 3] {
    let list: Vec<_> = words(choice).map(|member| format!("`{}`", member.word)).collect();
    let notes = words(choice).filter_map(|it| Some(format!("`{}`: {}", it.word, it.doc.summary()?)));
    let notes: Vec<_> = notes.chain(choice.doc.summary()).collect();
    [format!("### {}", title(choice)), list.join(", "), notes.join(" ")]
}

/// "Blend factor", for `BlendFactor`.
fn title(choice: &ChoiceType) -> String {
    let mut title = String::new();
    for letter in choice.name.chars() {
        if letter.is_ascii_uppercase() && !title.is_empty() {
            title.extend([' ', letter.to_ascii_lowercase()]);
        } else {
            title.push(letter);
        }
    }
    title
}

fn input(input: &Input) -> [String; 3] {
    let meaning = input.doc.summary().unwrap_or_else(|| panic!("`{}` needs a doc comment", input.word));
    let fields = input.fields.iter().map(|field| {
        vec![format!("`{}`", field.name), format!("`{}`", field.ty), field.doc.summary().unwrap_or_default()]
    });
    let fields = table(&["Field", "Type", "Meaning"], fields.collect());
    [format!("### {}", input.word), format!("{meaning} It has {} bytes.", input.size()), fields]
}

fn function(name: &str) -> Vec<String> {
    let doc = function_doc(name).unwrap();
    assert!(!doc.meaning.is_empty(), "the function `{name}` needs a meaning");
    vec![format!("`{name}`"), doc.arguments, doc.meaning.into()]
}

fn link(label: &str, heading: &str) -> String {
    format!("[{label}](#{})", heading.to_lowercase().replace(' ', "-"))
}

/// A Markdown table, or nothing if there are no rows. Rows that differ only in their first cell are merged.
fn table(header: &[&str], rows: Vec<Vec<String>>) -> String {
    let mut merged: Vec<Vec<String>> = Vec::new();
    for row in rows {
        match merged.iter_mut().find(|earlier| earlier[1..] == row[1..]) {
            Some(earlier) => earlier[0] += &format!(", {}", row[0]),
            None => merged.push(row),
        }
    }
    if merged.is_empty() {
        return String::new();
    }
    let mut lines = vec![format!("| {} |", header.join(" | ")), "|---".repeat(header.len()) + "|"];
    lines.extend(merged.iter().map(|row| format!("| {} |", row.join(" | ")).replace("  ", " ")));
    lines.join("\n")
}
