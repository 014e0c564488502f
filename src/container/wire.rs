//! Values as postcard bytes.
//!
//! A form is a tuple: a mask with a bit for each field that has a default, then each field that has none
//! or whose bit is set. So a default costs nothing, and adding a field changes no existing file.

use std::cell::{Cell, RefCell};
use std::fmt;

use serde::de::{self, Deserialize, DeserializeSeed, Deserializer, SeqAccess};
use serde::ser::{Serialize, SerializeTuple, Serializer};

use super::LoadError;
use crate::limits;
use crate::program::Invalid;
use crate::program::schema::{ChoiceType, FormType, Type, Value};

const INFALLIBLE: &str = "postcard fails only on a full buffer or a list of unknown length";

pub fn encode(ty: Type, value: &Value) -> Vec<u8> {
    postcard::to_stdvec(&Typed(ty, value)).expect(INFALLIBLE)
}

pub fn size(ty: Type, value: &Value) -> usize {
    postcard::serialize_with_flavor(&Typed(ty, value), postcard::ser_flavors::Size::default())
        .expect(INFALLIBLE)
}

/// Where the field called `name` ends, in the encoding of a form.
pub fn end_of_field(ty: Type, form: &Value, name: &str) -> usize {
    let values = if let Value::Form(values) = form { &values[..] } else { &[] };
    let later = ty.fields().iter().zip(values).skip_while(|(field, _)| field.name != name).skip(1);
    size(ty, form) - later.map(|(field, value)| size(field.ty, value)).sum::<usize>()
}

struct Typed<'a>(Type, &'a Value);

impl Serialize for Typed<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match (self.0, self.1) {
            (Type::Optional(inner), value) => Typed(*inner, value).serialize(serializer),
            (_, Value::Bool(value)) => value.serialize(serializer),
            (_, Value::U32(value) | Value::Id(_, value)) => value.serialize(serializer),
            (_, Value::I32(value)) => value.serialize(serializer),
            (_, Value::F32(value)) => value.serialize(serializer),
            (_, Value::F64(value)) => value.serialize(serializer),
            (_, Value::Text(text)) => text.serialize(serializer),
            (_, Value::Bytes(bytes)) => serializer.serialize_bytes(bytes),
            (Type::List(item), Value::List(items)) => {
                serializer.collect_seq(items.iter().map(|v| Typed(*item, v)))
            }
            (Type::Array(item, length), Value::List(items)) => {
                let mut tuple = serializer.serialize_tuple(length)?;
                items.iter().try_for_each(|value| tuple.serialize_element(&Typed(*item, value)))?;
                tuple.end()
            }
            (Type::Choice(choice), Value::Choice(index, payload)) => {
                match choice.members[*index as usize].payload {
                    Some(ty) => (index, Typed(ty, payload)).serialize(serializer),
                    None => index.serialize(serializer),
                }
            }
            (Type::Form(form), Value::Form(values)) => {
                let fields = || form.fields.iter().zip(values);
                let stated = |value: &Value| !matches!(value, Value::Absent);
                let optional = fields().filter(|(field, _)| field.has_default).enumerate();
                let mask: u64 = optional.map(|(bit, (_, value))| u64::from(stated(value)) << bit).sum();
                let mut tuple = serializer.serialize_tuple(1 + values.len())?;
                tuple.serialize_element(&mask)?;
                for (field, value) in fields().filter(|(_, value)| stated(value)) {
                    tuple.serialize_element(&Typed(field.ty, value))?;
                }
                tuple.end()
            }
            _ => serializer.serialize_unit(),
        }
    }
}

pub fn decode(ty: Type, bytes: &[u8]) -> Result<Value, LoadError> {
    let state = State { budget: Cell::new(limits::PROGRAM_VALUES), refusal: RefCell::new(None) };
    let mut input = postcard::Deserializer::from_bytes(bytes);
    match (Seed(ty, &state).deserialize(&mut input), input.finalize()) {
        (Ok(value), Ok([])) => Ok(value),
        (Ok(_), _) => Err(LoadError::Damaged("bytes follow the end of the bytecode")),
        (Err(_), _) => Err(state.refusal.take().unwrap_or(LoadError::Damaged("the bytecode is malformed"))),
    }
}

struct State {
    /// How many more values may be allocated.
    budget: Cell<usize>,
    /// Why this decoder refused the input. It is kept here because postcard's errors carry no text.
    refusal: RefCell<Option<LoadError>>,
}

impl State {
    fn refuse<E: de::Error>(&self, reason: LoadError) -> E {
        self.refusal.replace(Some(reason));
        E::custom("refused")
    }

    fn spend<E: de::Error>(&self, values: usize) -> Result<(), E> {
        let left = self.budget.get().checked_sub(values);
        self.budget.set(left.ok_or_else(|| self.refuse::<E>(Invalid::too_many_values().into()))?);
        Ok(())
    }
}

/// Reads one value of the type.
#[derive(Clone, Copy)]
struct Seed<'a>(Type, &'a State);

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<Value, D::Error> {
        match self.0 {
            Type::Bool => bool::deserialize(input).map(Value::Bool),
            Type::U32 | Type::Flags(_) => u32::deserialize(input).map(Value::U32),
            Type::I32 => i32::deserialize(input).map(Value::I32),
            Type::F32 => f32::deserialize(input).map(Value::F32),
            Type::F64 => f64::deserialize(input).map(Value::F64),
            Type::Text => String::deserialize(input).map(Value::Text),
            Type::Bytes => <&[u8]>::deserialize(input).map(|bytes| Value::Bytes(bytes.into())),
            Type::Id(kind) => u32::deserialize(input).map(|index| Value::Id(kind, index)),
            Type::Optional(inner) => Seed(*inner, self.1).deserialize(input),
            Type::List(_) => input.deserialize_seq(self),
            Type::Array(_, length) => input.deserialize_tuple(length, self),
            Type::Choice(_) => input.deserialize_tuple(2, self),
            Type::Form(form) => input.deserialize_tuple(1 + form.fields.len(), self),
        }
    }
}

impl<'de> de::Visitor<'de> for Seed<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("bytecode")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<Value, A::Error> {
        match self.0 {
            Type::Choice(choice) => self.choice(choice, parts),
            Type::Form(form) => self.form(form, parts),
            Type::List(item) | Type::Array(item, _) => {
                // The stated length is not trusted: the list grows as its items turn up.
                let mut items = Vec::new();
                while let Some(value) = parts.next_element_seed(Seed(*item, self.1))? {
                    self.1.spend(1)?;
                    items.push(value);
                }
                items.shrink_to_fit();
                Ok(Value::List(items))
            }
            _ => Err(de::Error::invalid_type(de::Unexpected::Seq, &self)),
        }
    }
}

impl Seed<'_> {
    fn choice<'de, A: SeqAccess<'de>>(self, choice: &ChoiceType, mut parts: A) -> Result<Value, A::Error> {
        let index: u32 = parts.next_element()?.unwrap_or_default();
        let unknown =
            || self.1.refuse(LoadError::Newer(format!("it has an unknown kind of {}", choice.name)));
        let payload = match choice.members.get(index as usize).ok_or_else(unknown)?.payload {
            Some(ty) => parts.next_element_seed(Seed(ty, self.1))?,
            None => None,
        };
        Ok(Value::Choice(index, Box::new(payload.unwrap_or_default())))
    }

    fn form<'de, A: SeqAccess<'de>>(self, form: &FormType, mut parts: A) -> Result<Value, A::Error> {
        self.1.spend(form.fields.len())?;
        let mut mask: u64 = parts.next_element()?.unwrap_or_default();
        if mask >> form.fields.iter().filter(|field| field.has_default).count() != 0 {
            return Err(self.1.refuse(LoadError::Newer(format!("it has an unknown key in a {}", form.name))));
        }
        let mut values = Vec::with_capacity(form.fields.len());
        for field in form.fields {
            let stated = !field.has_default || mask & 1 != 0;
            mask >>= u32::from(field.has_default);
            let value = if stated { parts.next_element_seed(Seed(field.ty, self.1))? } else { None };
            values.push(value.unwrap_or_default());
        }
        Ok(Value::Form(values))
    }
}
