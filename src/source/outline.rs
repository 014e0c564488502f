//! A program's forms as text, roughly as an author would write them, as a preset dictionary for deflating the source.
//!
//! Stored files depend on every byte of this, so it must never change for a program that exists. That is why it
//! is not the decompiler, which is free to print better documents.

use crate::program::schema::{Choice, Field, Placement, Schema, Type, Value};
use crate::program::{Data, Element, FormId, Forms, Kind, Setting};

/// This much, and the fixed dictionary after it, fit in deflate's 32 KiB window.
const LONGEST: usize = 24 << 10;
/// The most bytes of a `data` form's numbers that are written out.
const MOST_NUMBERS: usize = 1024;

pub fn outline(forms: &Forms) -> Vec<u8> {
    let mut outline = Outline { forms, text: String::new() };
    // `--set` changes values, and adds settings that are no controls, after the source has been stored.
    for setting in forms.settings.iter().filter(|setting| setting.is_control()) {
        let setting = Setting { value: Vec::new(), ..setting.clone() };
        outline.form("uniform", Setting::TYPE, setting.to_value(), 0);
        outline.text.push(')');
    }
    for &kind in Kind::ALL.iter().filter(|kind| **kind != Kind::Blob) {
        for index in 0..forms.count(kind) as u32 {
            let id = FormId { kind, index };
            if outline.is_full() {
                break;
            }
            outline.form(kind.head(), kind.ty(), forms.value(id), 0);
            if kind == Kind::Data {
                outline.numbers(&forms.data[id.typed()]);
            }
            outline.text.push(')');
        }
    }
    let mut bytes = outline.text.into_bytes();
    bytes.truncate(LONGEST);
    bytes
}

struct Outline<'a> {
    forms: &'a Forms,
    text: String,
}

impl Outline<'_> {
    fn is_full(&self) -> bool {
        self.text.len() >= LONGEST
    }

    /// A form with its keys and then its children, less its closing bracket.
    fn form(&mut self, head: &str, ty: Type, value: Value, depth: usize) {
        self.text += &format!("\n{}({head}", if depth == 0 { "\n".into() } else { "  ".repeat(depth) });
        let stated = ty.fields().iter().zip(value.into_parts()).filter(|(_, value)| *value != Value::Absent);
        let is_child = |field: &Field| matches!(field.placement, Placement::Child(_) | Placement::AnyChild);
        let (children, keys): (Vec<_>, Vec<_>) = stated.partition(|(field, _)| is_child(field));
        for (field, value) in keys {
            let key = match (field.placement, &value) {
                (Placement::Derived, _) => field.written_as.map(Into::into),
                (Placement::OneKey, Value::Choice(index, _)) => {
                    Some(field.ty.members()[*index as usize].word.into())
                }
                _ => Some(field.key()),
            };
            let Some(key) = key else { continue };
            self.text += &format!(" :{key} ");
            self.value(field.ty.element(), if key == "code" { Value::Absent } else { value });
        }
        for (field, value) in children {
            let head = if let Placement::Child(head) = field.placement { head } else { "" };
            let values = if let Value::List(values) = value { values } else { vec![value] };
            values.into_iter().for_each(|value| self.child(head, field.ty.element(), value, depth + 1));
        }
    }

    fn child(&mut self, head: &str, ty: Type, value: Value, depth: usize) {
        match value {
            _ if self.is_full() => {}
            Value::Choice(index, payload) => {
                let member = &ty.members()[index as usize];
                self.child(member.word, member.payload.unwrap_or(ty), *payload, depth);
            }
            form => {
                self.form(head, ty, form, depth);
                self.text.push(')');
            }
        }
    }

    fn value(&mut self, ty: Type, value: Value) {
        match (ty, value) {
            _ if self.is_full() => {}
            (Type::Flags(choice), Value::U32(bits)) => {
                let set = choice.members.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0);
                self.vector(ty, set.map(|(_, member)| Value::Text(member.word.into())));
            }
            (_, Value::List(items)) => self.vector(ty, items.into_iter()),
            (_, Value::Choice(index, payload)) => {
                let member = &ty.members()[index as usize];
                match member.payload {
                    Some(ty) => self.value(ty.element(), *payload),
                    None => self.text += member.word,
                }
            }
            (_, Value::Id(kind, index)) => self.text += self.forms.name(FormId { kind, index }),
            (_, Value::Text(text)) => self.text += &text,
            (_, Value::Bool(flag)) => self.text += &flag.to_string(),
            (_, Value::U32(number)) => self.text += &number.to_string(),
            (_, Value::I32(number)) => self.text += &number.to_string(),
            (_, Value::F32(number)) => self.text += &number.to_string(),
            (_, Value::F64(number)) => self.text += &number.to_string(),
            (_, Value::Absent | Value::Bytes(_) | Value::Form(_)) => {}
        }
    }

    fn vector(&mut self, ty: Type, items: impl Iterator<Item = Value>) {
        self.text.push('[');
        for (index, item) in items.enumerate() {
            self.text += if index == 0 { "" } else { " " };
            self.value(ty, item);
        }
        self.text.push(']');
    }

    fn numbers(&mut self, data: &Data) {
        let blob = data.file.map(|blob| &self.forms[blob]);
        let Some(blob) = blob.filter(|blob| data.element != Element::Byte && blob.size() <= MOST_NUMBERS)
        else {
            return;
        };
        let number = |bytes: &[u8]| {
            let word = bytes.iter().rev().fold(0, |word, byte| word << 8 | u32::from(*byte));
            match data.element {
                Element::Float32 => Value::F32(f32::from_bits(word)),
                Element::Int32 => Value::I32(word.cast_signed()),
                _ => Value::U32(word),
            }
        };
        self.text += &format!(" :{} ", data.element.word());
        self.vector(Type::U32, blob.unpacked().chunks(data.element.size() as usize).map(number));
    }
}
