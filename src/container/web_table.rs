//! Writes the browser player's decoder table, its types and its constants, in `web/src/format/`.
//!
//! The table is [`Forms::TYPE`] spelled with the readers of `web/src/format/wire.js`. A new form, field or
//! member needs no change here.

use std::collections::{HashMap, HashSet};

use super::deflate::DICTIONARY;
use super::{VERSION, wire};
use crate::limits;
use crate::program::Forms;
use crate::program::inputs::INPUTS;
use crate::program::schema::{ChoiceType, Field, Schema, Type, Value};

/// The JavaScript name of a field.
fn camel_case(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}

/// Whether a choice decodes to a bare word, as WebGPU's enums do.
fn is_enum(choice: &ChoiceType) -> bool {
    choice.members.iter().all(|member| member.payload.is_none())
}

/// The forms and choices inside a type.
#[derive(Default)]
struct NamedTypes {
    /// Each comes after the types that it contains.
    in_order: Vec<(&'static str, Type)>,
    uses: HashMap<&'static str, usize>,
}

impl NamedTypes {
    fn collect(&mut self, ty: Type) {
        let (name, parts): (_, Vec<_>) = match ty.element() {
            Type::Form(form) => (form.name, form.fields.iter().map(|field| field.ty).collect()),
            Type::Choice(choice) => (choice.name, choice.members.iter().filter_map(|m| m.payload).collect()),
            _ => return,
        };
        let uses = self.uses.entry(name).or_default();
        *uses += 1;
        if *uses == 1 {
            parts.into_iter().for_each(|part| self.collect(part));
            self.in_order.push((name, ty.element()));
        }
    }

    /// An expression that reads a value. A form or a choice that is used only once is written in place.
    fn reader(&self, ty: Type) -> String {
        match ty {
            Type::Bool => "bool".into(),
            Type::U32 | Type::Flags(_) => "u32".into(),
            Type::Id(kind) => format!("id({:?})", camel_case(kind.list())),
            Type::I32 => "i32".into(),
            Type::F32 => "f32".into(),
            Type::F64 => "f64".into(),
            Type::Text => "text".into(),
            Type::Bytes => "bytes".into(),
            Type::Optional(inner) => self.reader(*inner),
            Type::List(item) => format!("list({})", self.reader(*item)),
            Type::Array(item, length) => format!("list({}, {length})", self.reader(*item)),
            Type::Form(form) if self.uses[form.name] > 1 => format!("read{}", form.name),
            Type::Choice(choice) if self.uses[choice.name] > 1 => format!("read{}", choice.name),
            Type::Form(_) | Type::Choice(_) => self.definition(ty),
        }
    }

    /// The reader of a form or a choice, written out.
    fn definition(&self, ty: Type) -> String {
        let (function, names, mut parts): (_, Vec<String>, Vec<_>) = match ty {
            Type::Choice(choice) => {
                let payloads = choice.members.iter().map(|member| member.payload.map(|ty| self.reader(ty)));
                (
                    "choice",
                    choice.members.iter().map(|member| member.word.into()).collect(),
                    payloads.collect(),
                )
            }
            _ => {
                let fields = ty.fields().iter().map(|field| Some(self.field(field)));
                ("form", ty.fields().iter().map(|field| camel_case(field.name)).collect(), fields.collect())
            }
        };
        let names = names.join(" ");
        while parts.pop_if(|part| part.is_none()).is_some() {}
        let arguments = parts.iter().map(|part| part.as_deref().unwrap_or("undefined").replace('\n', "\n  "));
        let lines: String = arguments.map(|argument| format!(",\n  {argument}")).collect();
        format!("{function}({names:?}{lines})")
    }

    fn field(&self, field: &Field) -> String {
        let reader = self.reader(field.ty);
        match (field.default)() {
            _ if !field.has_default => reader,
            Value::Absent => format!("optional({reader})"),
            default => {
                let mut encoded = wire::encode(field.ty, &default);
                assert!(encoded.len() <= 64, "`withDefault` pads to 64 bytes");
                while encoded.pop_if(|byte| *byte == 0).is_some() {}
                let bytes: String = encoded.iter().map(|byte| format!(", {byte}")).collect();
                format!("withDefault({reader}{bytes})")
            }
        }
    }
}

fn named_types() -> NamedTypes {
    let mut named = NamedTypes::default();
    named.collect(Forms::TYPE);
    named
}

fn table() -> String {
    let named = named_types();
    let mut text = String::from(
        "import { bool, bytes, choice, f32, f64, form, i32, id, list, optional, text, u32, withDefault } \
         from \"./wire.js\";\n\n",
    );
    for (name, ty) in named.in_order.iter().filter(|(name, _)| named.uses[name] > 1) {
        text += &format!("const read{name} = {};\n\n", named.definition(*ty));
    }
    text + &format!("export const readForms = {};\n", named.reader(Forms::TYPE))
}

/// A module of its own, so that an optional part can import it without the decoder.
fn input_layouts() -> String {
    let mut text = String::from(
        "/** @type {Record<keyof import(\"./schema.js\").Inputs, Record<string, \"f32\" | \"u32\">>} */\n\
         export const INPUT_LAYOUTS = {\n",
    );
    for input in INPUTS {
        let word_type = |ty| if ty == "f32" { "f32" } else { "u32" };
        let fields = input.fields.iter().map(|field| format!("{}: {:?}", field.name, word_type(field.ty)));
        text += &format!("  {:?}: {{ {} }},\n", input.word, fields.collect::<Vec<_>>().join(", "));
    }
    text + "};\n"
}

/// The TypeScript type of a decoded value.
fn type_name(ty: Type) -> String {
    match ty {
        Type::Bool => "boolean".into(),
        Type::U32 | Type::I32 | Type::F32 | Type::F64 | Type::Flags(_) => "number".into(),
        Type::Text => "string".into(),
        Type::Bytes => "Bytes".into(),
        Type::Id(kind) => format!("Id<{:?}>", camel_case(kind.list())),
        Type::Optional(inner) => format!("{} | undefined", type_name(*inner)),
        Type::List(item) | Type::Array(item, _) => format!("{}[]", type_name(*item)),
        Type::Choice(choice) => choice.name.into(),
        Type::Form(form) => form.name.into(),
    }
}

/// A TypeScript interface with those names and types.
fn interface(name: &str, members: impl Iterator<Item = (String, String)>) -> String {
    let lines: String = members.map(|(name, ty)| format!("  {name}: {ty};\n")).collect();
    format!("\nexport interface {name} {{\n{lines}}}\n")
}

/// A choice as a TypeScript union: of words if it is an enum, and else of tagged objects.
fn union(choice: &ChoiceType) -> String {
    let words: HashSet<_> = choice.members.iter().map(|member| member.word).collect();
    assert_eq!(words.len(), choice.members.len(), "the words of {} are its tags", choice.name);
    let members = choice.members.iter().map(|member| match member.payload {
        _ if is_enum(choice) => format!("{:?}", member.word),
        Some(ty) if member.word.is_empty() => type_name(ty),
        ty => format!("{{ kind: {:?}; value: {} }}", member.word, ty.map_or("undefined".into(), type_name)),
    });
    let lines: String = members.map(|member| format!("\n  | {member}")).collect();
    format!("\nexport type {} ={lines};\n", choice.name)
}

fn types() -> String {
    let mut text = String::from(
        "import type { Reader } from \"./wire.js\";\n\n\
         export const readForms: Reader<Forms>;\n\n\
         export type Bytes = Uint8Array<ArrayBuffer>;\n\n\
         /** A position in that list of the Forms. */\n\
         export type Id<_List extends keyof Forms> = number;\n",
    );
    for (name, ty) in named_types().in_order {
        text += &match ty {
            Type::Choice(choice) => union(choice),
            _ => {
                interface(name, ty.fields().iter().map(|field| (camel_case(field.name), type_name(field.ty))))
            }
        };
    }
    for input in INPUTS {
        let type_of = |size| if size == 4 { "number" } else { "number[]" };
        let fields = input.fields.iter().map(|field| (field.name.into(), type_of(field.size).into()));
        text += &interface(input.wgsl_name, fields);
    }
    text + &interface(
        "Inputs",
        INPUTS.iter().map(|input| (format!("{:?}", input.word), input.wgsl_name.into())),
    )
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
        PAYLOAD_BYTES PROGRAM_VALUES IMAGE_PIXELS CANVAS_SIDE POOL GPU_OBJECTS FRAME_COMMANDS GPU_MEMORY TRACKS
        WASM_MEMORY LAYERS LAYER_DEPTH
    };
    let (least_fps, most_fps) = limits::FPS.into_inner();
    format!(
        "export const VERSION = {VERSION};\n\n\
         // The limits, which src/limits.rs describes.\n{limits}\
         export const LEAST_FPS = {least_fps};\nexport const MOST_FPS = {most_fps};\n\n\
         /** The preset dictionary as a stored deflate block, one character for each byte. */\n\
         export const PRIMER = \"{}\";\n",
        primer(),
    )
}

/// Checks that `web/src/NAME` is `body` under a line that says what it is. With `BLESS` set, writes it first.
pub(crate) fn assert_generated(name: &str, purpose: &str, generator: &str, body: &str) {
    let path = format!("{}/web/src/{name}", env!("CARGO_MANIFEST_DIR"));
    let module = format!("// {purpose}. Generated by {generator}: do not edit.\n\n{body}");
    if std::env::var_os("BLESS").is_some() {
        std::fs::write(&path, &module).unwrap();
    }
    assert!(
        std::fs::read_to_string(&path).unwrap() == module,
        "web/src/{name} has drifted; run `make bless`"
    );
}

#[test]
fn the_browser_table_is_current() {
    for (name, purpose, body) in [
        ("constants.js", "The format's limits and dictionary", constants()),
        ("layouts.js", "The fields of each input, in order; a list is that many words", input_layouts()),
        ("schema.js", "The decoder table", table()),
        ("schema.d.ts", "The types of what the decoder gives", types()),
    ] {
        assert_generated(&format!("format/{name}"), purpose, "src/container/web_table.rs", &body);
    }
}
