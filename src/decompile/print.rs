//! Turns any [`Value`] into a tree, as its [`Type`] directs.

use super::assets::Assets;
use crate::diagnostic::Span;
use crate::program::schema::{Field, Placement, Schema, Spelling, Type, Value};
use crate::program::{self, FormId, Forms, TYPE_NAMES};
use crate::sjon::{Form, Item, Kind, Node, Pair, widen};

pub struct Printer<'a> {
    pub forms: &'a Forms,
    pub assets: Assets<'a>,
    /// The name of the top-level form that is being printed.
    pub owner: &'a str,
    /// The WASM instance that it calls.
    pub instance: u32,
}

pub fn pair(key: &str, value: Node) -> Item {
    Item::Pair(Pair { key: key.into(), key_span: Span::default(), value })
}

/// A key's default as a document would write it, unless that is nothing or empty.
pub fn written_default(field: &Field) -> Option<String> {
    let forms = Forms::blank();
    let mut printer = Printer { forms: &forms, assets: Assets::new(&forms, ""), owner: "", instance: 0 };
    let default = Some((field.default)()).filter(|default| *default != Value::Absent)?;
    let written = crate::sjon::print(&[printer.value(field, field.ty, default)]).trim_end().to_owned();
    (!matches!(written.as_str(), "[]" | "\"\"" | "nil")).then_some(written)
}

impl Printer<'_> {
    /// A form with its keys first, then its children.
    pub fn form(&mut self, head: &str, ty: Type, value: Value) -> Form {
        let mut items = Vec::new();
        let mut children = Vec::new();
        let values = value.into_parts();
        let stated = ty.fields().iter().zip(values.as_slice()).filter(|(_, value)| **value != Value::Absent);
        let stated: Vec<_> = stated.map(|(field, _)| field.name).collect();
        for (field, value) in ty.fields().iter().zip(values) {
            // A field that a newer one has replaced is printed under the newer key, unless that is stated too.
            let later = field.written_as.filter(|name| !stated.contains(name));
            let shown = ty.fields().iter().find(|other| Some(other.name) == later).unwrap_or(field);
            match (shown.placement, value) {
                (Placement::Derived, _) | (_, Value::Absent) => {}
                (Placement::OneKey, Value::Choice(index, payload)) => {
                    let member = &field.ty.members()[index as usize];
                    items.extend(member.payload.map(|ty| pair(member.word, self.value(field, ty, *payload))));
                }
                (Placement::Key | Placement::Inferred | Placement::OneKey, value) => {
                    items.push(pair(&shown.key(), self.value(field, field.ty, value)));
                }
                (placement, value) => {
                    let head = if let Placement::Child(head) = placement { head } else { "" };
                    let values = if let Value::List(values) = value { values } else { vec![value] };
                    children
                        .extend(values.into_iter().map(|value| self.child(head, field.ty.element(), value)));
                }
            }
        }
        items.append(&mut children);
        Form { head: head.into(), head_span: Span::default(), items }
    }

    fn child(&mut self, head: &str, ty: Type, value: Value) -> Item {
        match value {
            Value::Choice(index, payload) => {
                let member = &ty.members()[index as usize];
                self.child(member.word, member.payload.unwrap_or(ty), *payload)
            }
            form => Item::Child(Kind::Form(Box::new(self.form(head, ty, form))).into()),
        }
    }

    fn value(&mut self, field: &Field, ty: Type, value: Value) -> Node {
        let vector = |items| Kind::Vector { items, row: 0 };
        let kind =
            match (ty, value) {
                (Type::Optional(inner), value) => return self.value(field, *inner, value),
                (Type::Flags(choice), Value::U32(bits)) => {
                    let set = choice.members.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0);
                    vector(set.map(|(_, member)| Node::name(member.word)).collect())
                }
                (_, Value::U32(size)) if field.spelling == Spelling::TypeName => {
                    let known = TYPE_NAMES.iter().find(|(_, known)| *known == size);
                    Kind::String(known.map_or_else(
                        || format!("array<f32, {}>", size / 4).into(),
                        |(name, _)| (*name).into(),
                    ))
                }
                (_, Value::Bool(flag)) => Kind::Bool(flag),
                (_, Value::U32(number)) => Kind::Number(number.into()),
                (_, Value::I32(number)) => Kind::Number(number.into()),
                (_, Value::F32(number)) => Kind::Number(widen(number)),
                (_, Value::F64(number)) => Kind::Number(number),
                (_, Value::Text(text)) if field.spelling == Spelling::Quoted => Kind::String(text.into()),
                (_, Value::Text(text)) => return Node::name(&text),
                (_, Value::Id(kind @ program::Kind::Blob, index)) => Kind::String(
                    self.assets.path(FormId { kind, index }.typed(), self.instance, self.owner).into(),
                ),
                (_, Value::Id(kind, index)) => return Node::name(self.forms.name(FormId { kind, index })),
                (_, Value::List(items)) => {
                    vector(items.into_iter().map(|item| self.value(field, ty.element(), item)).collect())
                }
                (_, Value::Choice(index, payload)) => {
                    let member = &ty.members()[index as usize];
                    match member.payload {
                        Some(ty) => return self.value(field, ty, *payload),
                        // A member such as `2d` is not a valid symbol, but it reads back correctly without quotes.
                        None => Kind::Symbol(member.word.into()),
                    }
                }
                // No key of a program's form has one of these.
                (_, Value::Absent | Value::Bytes(_) | Value::Form(_)) => Kind::Nil,
            };
        kind.into()
    }
}
