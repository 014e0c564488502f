//! The documents in `fixtures/language` use the whole language, and the whole of the bytecode.

use std::collections::BTreeSet;
use std::path::Path;

use super::messages::place::Place;
use super::surface::{self, Head};
use crate::program::schema::{Child, Schema, Type, Value};
use crate::program::{Forms, Program};
use crate::{Folder, Target, compile, sjon};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/language");

fn documents() -> impl Iterator<Item = String> {
    let paths = Path::new(FOLDER).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension() == Some("sjon".as_ref()));
    paths.map(|path| std::fs::read_to_string(path).unwrap())
}

/// Lists each field and member that a value of `ty` can hold.
fn list_schema(ty: Type, all: &mut BTreeSet<String>) {
    match ty.element() {
        Type::Form(form) => {
            for field in form.fields {
                all.insert(format!("{}.{}", form.name, field.name));
                list_schema(field.ty, all);
            }
        }
        Type::Choice(choice) | Type::Flags(choice) => {
            for member in choice.members {
                all.insert(format!("{} {}", choice.name, member.word));
                member.payload.into_iter().for_each(|payload| list_schema(payload, all));
            }
        }
        _ => {}
    }
}

/// Strikes off each field that `value` sets to other than its default, and each member that it holds.
fn strike_value(ty: Type, value: &Value, missing: &mut BTreeSet<String>) {
    match (ty.element(), value) {
        (_, Value::List(values)) => values.iter().for_each(|value| strike_value(ty, value, missing)),
        (Type::Form(form), Value::Form(values)) => {
            for (field, value) in form.fields.iter().zip(values).filter(|(_, value)| **value != Value::Absent)
            {
                missing.remove(&format!("{}.{}", form.name, field.name));
                strike_value(field.ty, value, missing);
            }
        }
        (Type::Choice(choice), Value::Choice(index, payload)) => {
            let member = &choice.members[*index as usize];
            missing.remove(&format!("{} {}", choice.name, member.word));
            member.payload.into_iter().for_each(|ty| strike_value(ty, payload, missing));
        }
        (Type::Flags(choice), Value::U32(bits)) => {
            for (_, member) in choice.members.iter().enumerate().filter(|(bit, _)| bits >> bit & 1 != 0) {
                missing.remove(&format!("{} {}", choice.name, member.word));
            }
        }
        _ => {}
    }
}

/// What the compiler puts in no bytecode: a blob's name, and members that are the
/// default wherever they can stand.
const NEVER_STORED: &[&str] = &[
    "Blob.name",
    "AddressMode clamp-to-edge",
    "AlphaMode opaque",
    "BlendOperation add",
    "BufferBindingType uniform",
    "Coding common",
    "CullMode none",
    "DepthView texture",
    "Element byte",
    "FilterMode nearest",
    "FrontFace ccw",
    "MipmapFilterMode nearest",
    "Numbers f32",
    "SampleType float",
    "SamplerBindingType filtering",
    "StencilOperation keep",
    "StepMode vertex",
    "StorageAccess write-only",
    "TextureAspect all",
    "TextureDimension 2d",
    "Topology triangle-list",
    "When always",
    "Widget slider",
];

#[test]
fn together_they_set_every_field_and_member_of_the_bytecode() {
    let mut missing = BTreeSet::new();
    list_schema(Forms::TYPE, &mut missing);
    for source in documents() {
        let compiled = compile("fixture", source.as_bytes(), &Folder::new(FOLDER), &Target::default());
        let program = compiled.unwrap_or_else(|report| panic!("{}", report.render(false))).program;
        // Blobs are laid out only as they are packed.
        let loaded = Program::from_chunk(&program.to_chunk().unwrap()).unwrap();
        strike_value(Forms::TYPE, &loaded.forms().to_value(), &mut missing);
    }
    missing.retain(|name| !NEVER_STORED.contains(&name.as_str()));
    assert!(missing.is_empty(), "no document in fixtures/language sets {missing:#?}");
}

/// A form's head and its keys. Those of one type are alike, whatever the head or the parent.
fn words(head: &str, types: &[Type], is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let mut words = vec![head.to_string()];
    for ty in types {
        let Type::Form(form) = ty else { continue };
        let keys = form.fields.iter().flat_map(|field| field.keys()).filter(|key| is_wanted(key));
        words.extend(keys.map(|key| format!("{} :{key}", form.name)));
    }
    words
}

fn strike_form(head: &str, types: &[Type], at: Place<'_>, missing: &mut BTreeSet<String>) {
    for word in words(head, types, |key| at.has(key)) {
        missing.remove(&word);
    }
    for Child { head, ty, .. } in types.iter().flat_map(|ty| ty.fields()).flat_map(|field| field.children()) {
        at.children(head).for_each(|child| strike_form(head, &[ty], child, missing));
    }
}

#[test]
fn together_they_write_every_form_and_key() {
    let grammar = surface::grammar();
    let mut missing: BTreeSet<_> =
        grammar.iter().flat_map(|form| words(form.head, &form.types, |_| true)).collect();
    for source in documents() {
        let nodes = sjon::parse(&format!("(document {source}\n)")).nodes;
        for head in Head::all() {
            for at in Place(&nodes[0]).children(head.word()) {
                strike_form(head.word(), &head.types(), at, &mut missing);
            }
        }
    }
    assert!(missing.is_empty(), "no document in fixtures/language writes {missing:#?}");
}
