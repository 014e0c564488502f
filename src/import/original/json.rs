//! Reads the descriptors that are JSON: render pipelines and layouts.
//!
//! Their members are WebGPU's, as the fields of the forms are. So they are read by the forms' own schema.

use serde_json::Value as Json;

use super::descriptors::require;
use super::payload::same_word;
use super::refusal::{Refusal, Result, malformed};
use crate::program::Forms;
use crate::program::schema::{Field, Placement, Schema, Type, Value};

/// The members that are not named as their fields are.
const RENAMED: [(&str, &str); 3] = [("shader", "module"), ("entryPoint", "entry"), ("layoutId", "layout")];

/// The form that `bytes` describe. It may refer to any of `forms`.
pub fn read<T: Schema>(bytes: &[u8], forms: &Forms) -> Result<T> {
    let json = serde_json::from_slice(bytes)
        .map_err(|error| malformed(format!("a descriptor is not JSON: {error}")))?;
    Ok(T::from_value(value(T::TYPE, "descriptor", &json, forms)?))
}

/// `key` is the member that holds `json`.
fn value(ty: Type, key: &str, json: &Json, forms: &Forms) -> Result<Value> {
    let wrong = || malformed(format!("a descriptor's `{key}` is {:.64}", json.to_string()));
    let unsigned = || json.as_u64().and_then(|number| u32::try_from(number).ok()).ok_or_else(wrong);
    let signed = || json.as_i64().and_then(|number| i32::try_from(number).ok()).ok_or_else(wrong);
    Ok(match (ty, json) {
        (Type::Optional(inner), _) => value(*inner, key, json, forms)?,
        (Type::Bool, Json::Bool(flag)) => Value::Bool(*flag),
        (Type::U32 | Type::Flags(_), _) => Value::U32(unsigned()?),
        (Type::I32, _) => Value::I32(signed()?),
        (Type::F32, _) => Value::F32(json.as_f64().ok_or_else(wrong)? as f32),
        (Type::Text, Json::String(text)) => Value::Text(text.clone()),
        (Type::Id(kind), _) => Value::Id(kind, require(forms, kind, unsigned()?)?),
        (Type::List(item), Json::Array(items)) => {
            Value::List(items.iter().map(|json| value(*item, key, json, forms)).collect::<Result<_>>()?)
        }
        (Type::Choice(_), Json::String(word)) => choice(ty, word, None, forms)?.ok_or_else(wrong)?,
        // The only choice that is not a word is a pipeline's layout.
        (Type::Choice(_), _) => choice(ty, "pipeline-layout", Some(json), forms)?.ok_or_else(wrong)?,
        (Type::Form(form), Json::Object(members)) => {
            let mut values = vec![Value::Absent; form.fields.len()];
            for (key, json) in members {
                let (position, value) = member(form.fields, key, json, forms)?;
                values[position] = value;
            }
            Value::Form(values)
        }
        _ => return Err(wrong()),
    })
}

/// The position of the field that the member `key` gives, and its value.
fn member(fields: &[Field], key: &str, json: &Json, forms: &Forms) -> Result<(usize, Value)> {
    let name = RENAMED.iter().find(|(member, _)| *member == key).map_or(key, |(_, field)| field);
    for (position, field) in fields.iter().enumerate() {
        if field.placement == Placement::AnyChild {
            // In a layout's entry, the key says which kind of binding it is.
            if let Some(chosen) = choice(field.ty, key, Some(json), forms)? {
                return Ok((position, chosen));
            }
        } else if same_word(field.name, name) {
            return Ok((position, value(field.ty, key, json, forms)?));
        }
    }
    Err(match key {
        // This stood for a fragment stage's `targets`.
        "targetFormat" => Refusal::Earlier,
        _ => malformed(format!("a descriptor has the unknown member `{key:.64}`")),
    })
}

/// The member of a choice that is called `word`, if there is one, and it takes a payload just when there is `json`.
fn choice(ty: Type, word: &str, json: Option<&Json>, forms: &Forms) -> Result<Option<Value>> {
    let Some((index, member)) = (0..).zip(ty.members()).find(|(_, member)| same_word(member.word, word))
    else {
        return Ok(None);
    };
    let payload = match (member.payload, json) {
        (None, None) => Value::Absent,
        (Some(ty), Some(json)) => value(ty, member.word, json, forms)?,
        _ => return Ok(None),
    };
    Ok(Some(Value::Choice(index, payload.into())))
}
