//! Generates `format-spec/types.md`, so that it cannot disagree with the types.

use std::fmt::Write;

use crate::program::schema::{ChoiceType, Field, FormType, Schema, Type, Value};
use crate::program::{Forms, Kind};

const INTRODUCTION: &str = "\
# Types

Generated from the source by `make bless`. [README.md](README.md) says how each kind of type is encoded, and
[playing.md](playing.md) what it means. The bytecode is one [Forms](#forms).

A field with a bit is present only if that bit of its form's mask is set, and otherwise has its default.
";

#[test]
fn the_specification_lists_every_type() {
    let mut types = vec![Forms::TYPE];
    let mut text = String::from(INTRODUCTION);
    let mut next = 0;
    while let Some(ty) = types.get(next).copied() {
        let inner: Vec<_> = match ty {
            Type::Form(form) => {
                describe_form(form, &mut text);
                form.fields.iter().map(|field| field.ty).collect()
            }
            Type::Choice(choice) | Type::Flags(choice) => {
                describe_choice(choice, &mut text);
                choice.members.iter().filter_map(|member| member.payload).collect()
            }
            _ => Vec::new(),
        };
        for ty in inner.into_iter().map(Type::element).filter(|ty| title(*ty).is_some()) {
            if types.iter().all(|known| title(*known) != title(ty)) {
                types.push(ty);
            }
        }
        next += 1;
    }
    crate::bless::expect_file("format-spec/types.md", &text);
}

#[test]
fn each_form_refers_only_to_kinds_built_before_it_and_its_mask_fits() {
    fn check(ty: Type, owner: Kind) {
        match ty.element() {
            Type::Id(kind) => assert!(kind < owner, "{owner:?} refers to {kind:?}"),
            Type::Form(form) => {
                // JavaScript's integers end at 2⁵³.
                assert!(form.fields.len() <= 53);
                for field in form.fields {
                    assert!(field.has_default || !matches!(field.ty, Type::Optional(_)), "{}", field.name);
                    check(field.ty, owner);
                }
            }
            other => {
                other.members().iter().filter_map(|member| member.payload).for_each(|ty| check(ty, owner))
            }
        }
    }
    Kind::ALL.iter().for_each(|kind| check(kind.ty(), *kind));
}

fn title(ty: Type) -> Option<&'static str> {
    match ty {
        Type::Form(form) => Some(form.name),
        Type::Choice(choice) | Type::Flags(choice) => Some(choice.name),
        _ => None,
    }
}

fn name(ty: Type) -> String {
    let link = |ty| title(ty).map(|title| format!("[{title}](#{})", title.to_lowercase())).unwrap();
    match ty {
        Type::Form(_) | Type::Choice(_) => link(ty),
        Type::Flags(_) => format!("flags of {}", link(ty)),
        Type::Id(kind) => format!("id of {}", link(kind.ty())),
        Type::Optional(inner) => name(*inner),
        Type::List(item) => format!("list of {}", name(*item)),
        Type::Array(item, length) => format!("{length} × {}", name(*item)),
        scalar => format!("{scalar:?}").to_lowercase(),
    }
}

fn shown(ty: Type, value: &Value) -> String {
    match value {
        Value::Absent => "none".into(),
        Value::Bool(flag) => flag.to_string(),
        Value::U32(number) => number.to_string(),
        Value::I32(number) => number.to_string(),
        Value::F32(number) => number.to_string(),
        Value::F64(number) => number.to_string(),
        Value::List(items) if !items.is_empty() => {
            items.iter().map(|item| shown(ty, item)).collect::<Vec<_>>().join(" ")
        }
        Value::List(_) | Value::Text(_) | Value::Bytes(_) => "empty".into(),
        Value::Choice(index, _) => format!("`{}`", ty.members()[*index as usize].word),
        Value::Form(_) => "its defaults".into(),
        Value::Id(..) => unreachable!("no such field has a default"),
    }
}

fn rules(field: &Field) -> String {
    let range = match field.range {
        (least, _) if least.is_infinite() => None,
        (least, greatest) if greatest.is_infinite() => Some(format!("at least {least}")),
        (least, greatest) => Some(format!("{least} to {greatest}")),
    };
    let count =
        field.check_count(0).and(field.check_count(usize::MAX)).err().map(|rule| format!("items: {rule}"));
    let multiple = (field.multiple_of > 1).then(|| format!("a multiple of {}", field.multiple_of));
    let members = (field.members < usize::MAX).then(|| format!("one of the first {}", field.members));
    [range, multiple, count, members].into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn describe_form(form: &FormType, text: &mut String) {
    writeln!(text, "\n## {}\n\n| Field | Type | Bit | Default | Must be |\n|---|---|---|---|---|", form.name)
        .unwrap();
    let mut bits = 0..;
    for field in form.fields {
        let (bit, default) = match field.has_default {
            true => (bits.next().unwrap().to_string(), shown(field.ty, &(field.default)())),
            false => Default::default(),
        };
        writeln!(text, "| `{}` | {} | {bit} | {default} | {} |", field.name, name(field.ty), rules(field))
            .unwrap();
    }
}

fn describe_choice(choice: &ChoiceType, text: &mut String) {
    writeln!(text, "\n## {}\n", choice.name).unwrap();
    if choice.members.iter().all(|member| member.payload.is_none()) {
        let members: Vec<_> =
            choice.members.iter().enumerate().map(|(index, m)| format!("{index} `{}`", m.word)).collect();
        return writeln!(text, "{}", members.join(", ")).unwrap();
    }
    writeln!(text, "| Index | Member | Payload |\n|---|---|---|").unwrap();
    for (index, member) in choice.members.iter().enumerate() {
        let word = if member.word.is_empty() { "any draw".into() } else { format!("`{}`", member.word) };
        writeln!(text, "| {index} | {word} | {} |", member.payload.map(name).unwrap_or_default()).unwrap();
    }
}
