//! Writes the browser player's decoder table and constants, in `web/src/format/`.
//!
//! The table is [`Forms::TYPE`] spelled with the readers of `web/src/format/wire.js`. It names no form or field
//! of its own accord, so a new one needs no change here. TypeScript infers each form's type from its reader.

use std::collections::HashSet;

use super::VERSION;
use super::deflate::DICTIONARY;
use crate::limits;
use crate::program::schema::{ChoiceType, FormType, Schema, Type, Value};
use crate::program::{Forms, Kind};

/// The JavaScript name of a field.
fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

/// The field of [`Forms`] that lists a kind.
fn list_of(kind: Kind) -> String {
    let form_name = |ty| if let Type::Form(form) = ty { Some(form.name) } else { None };
    let mut fields = Forms::TYPE.fields().iter();
    let list = fields.find(|field| form_name(field.ty.element()) == form_name(kind.ty()));
    camel_case(list.expect("each kind has a list").name)
}

/// Whether a choice decodes to a bare word, as WebGPU's enums do.
fn is_enum(choice: &ChoiceType) -> bool {
    choice.members.iter().all(|member| member.payload.is_none())
}

/// A value as the JavaScript that its reader would give.
fn literal(ty: Type, value: &Value) -> String {
    match (ty, value) {
        (_, Value::Absent) => "undefined".into(),
        (Type::Optional(inner), _) => literal(*inner, value),
        (_, Value::Bool(value)) => value.to_string(),
        (_, Value::U32(value) | Value::Id(_, value)) => value.to_string(),
        (_, Value::I32(value)) => value.to_string(),
        (_, Value::F32(value)) => f64::from(*value).to_string(),
        (_, Value::F64(value)) => value.to_string(),
        (_, Value::Text(text)) => format!("{text:?}"),
        (_, Value::Bytes(bytes)) => format!("new Uint8Array({bytes:?})"),
        (Type::List(item) | Type::Array(item, _), Value::List(items)) => {
            format!("[{}]", items.iter().map(|value| literal(*item, value)).collect::<Vec<_>>().join(", "))
        }
        (Type::Choice(choice), Value::Choice(index, payload)) => {
            let member = &choice.members[*index as usize];
            match member.payload {
                _ if is_enum(choice) => format!("{:?}", member.word),
                None => format!("{{ kind: {:?}, value: undefined }}", member.word),
                Some(ty) if member.word.is_empty() => literal(ty, payload),
                Some(ty) => format!("{{ kind: {:?}, value: {} }}", member.word, literal(ty, payload)),
            }
        }
        (Type::Form(form), Value::Form(values)) => {
            let fields = form.fields.iter().zip(values).filter_map(|(field, value)| {
                let value = if *value == Value::Absent { &(field.default)() } else { value };
                let is_present = *value != Value::Absent;
                is_present.then(|| format!("{}: {}", camel_case(field.name), literal(field.ty, value)))
            });
            format!("{{ {} }}", fields.collect::<Vec<_>>().join(", ")).replace("{  }", "{}")
        }
        _ => panic!("{value:?} is not of its type"),
    }
}

/// The module so far. Each form and choice is declared once, before its first use.
#[derive(Default)]
struct Table {
    declared: HashSet<&'static str>,
    text: String,
}

impl Table {
    /// An expression that reads a value of that type.
    fn reader(&mut self, ty: Type) -> String {
        match ty {
            Type::Bool => "wire.bool".into(),
            Type::U32 | Type::Flags(_) => "wire.u32".into(),
            Type::I32 => "wire.i32".into(),
            Type::F32 => "wire.f32".into(),
            Type::F64 => "wire.f64".into(),
            Type::Text => "wire.text".into(),
            Type::Bytes => "wire.bytes".into(),
            Type::Id(kind) => format!("wire.id({:?})", list_of(kind)),
            Type::Optional(inner) => self.reader(*inner),
            Type::List(item) => format!("wire.list({})", self.reader(*item)),
            Type::Array(item, length) => format!("wire.list({}, {length})", self.reader(*item)),
            Type::Choice(choice) => self.declare(choice.name, |table| table.choice(choice)),
            Type::Form(form) => self.declare(form.name, |table| table.form(form)),
        }
    }

    fn declare(&mut self, name: &'static str, write: impl FnOnce(&mut Self) -> String) -> String {
        if self.declared.insert(name) {
            let reader = write(self);
            self.text += &format!(
                "\n/** @typedef {{ReturnType<typeof read{name}>}} {name} */\nexport const read{name} = {reader};\n"
            );
        }
        format!("read{name}")
    }

    fn choice(&mut self, choice: &ChoiceType) -> String {
        let words: Vec<_> = choice.members.iter().map(|member| member.word).collect();
        if is_enum(choice) {
            return format!("wire.words({:?})", words.join(" "));
        }
        assert_eq!(words.iter().collect::<HashSet<_>>().len(), words.len(), "the words are an object's keys");
        let members = choice.members.iter().map(|member| {
            let payload = member.payload.map_or("wire.nothing".into(), |ty| self.reader(ty));
            format!("  {:?}: {payload},\n", member.word)
        });
        format!("wire.choice({{\n{}}})", members.collect::<String>())
    }

    fn form(&mut self, form: &FormType) -> String {
        let fields = form.fields.iter().map(|field| {
            let (name, reader) = (camel_case(field.name), self.reader(field.ty));
            match (field.default)() {
                _ if !field.has_default => format!("  {name}: {reader},\n"),
                Value::Absent => format!("  {name}: wire.optional({reader}),\n"),
                default => {
                    format!("  {name}: wire.withDefault({reader}, {}),\n", literal(field.ty, &default))
                }
            }
        });
        format!("wire.form({{\n{}}})", fields.collect::<String>())
    }
}

fn schema() -> String {
    let mut table = Table::default();
    table.reader(Forms::TYPE);
    format!("import * as wire from \"./wire.js\";\n{}", table.text)
}

/// The dictionary as a stored deflate block, one character for each byte.
fn primer() -> String {
    let length = u16::try_from(DICTIONARY.len()).expect("a stored block holds 64 KiB");
    let block = [&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes(), &DICTIONARY].concat();
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b'\n' => "\\n".into(),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\x{byte:02x}"),
    };
    block.iter().map(escape).collect()
}

fn constants() -> String {
    macro_rules! limits {
        ($($limit:ident)*) => {
            [$(format!("export const {} = {};\n", stringify!($limit), limits::$limit)),*].concat()
        };
    }
    let limits = limits! {
        PAYLOAD_BYTES PROGRAM_VALUES IMAGE_PIXELS CANVAS_SIDE POOL GPU_OBJECTS FRAME_COMMANDS GPU_MEMORY
        WASM_MEMORY WASM_INSTANCES WASM_LOAD_FUEL WASM_DRAW_FUEL
    };
    format!(
        "export const VERSION = {VERSION};\n\n// The limits, which src/limits.rs describes.\n{limits}\n\
         /** The preset dictionary as a stored deflate block, one character for each byte. */\n\
         export const PRIMER = \"{}\";\n",
        primer(),
    )
}

#[test]
fn the_browser_table_is_current() {
    for (name, purpose, body) in [
        ("constants.js", "The format's limits and dictionary", constants()),
        ("schema.js", "A reader and a type for each form and choice", schema()),
    ] {
        let path = format!("{}/web/src/format/{name}", env!("CARGO_MANIFEST_DIR"));
        let module = format!("// {purpose}. Generated by src/container/web_table.rs: do not edit.\n\n{body}");
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&path, &module).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == module,
            "web/src/format/{name} has drifted; run `make bless`"
        );
    }
}
