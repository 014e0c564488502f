//! Writes the browser player's decoder table, limits and dictionary, in `web/src/`.
//!
//! The table is [`Forms::TYPE`] spelled with the readers of `web/src/wire.js`, and shaped so that most
//! decoded forms are WebGPU's own descriptors. The lists below hold all that the types do not say.

use std::collections::{HashMap, HashSet};

use super::VERSION;
use super::deflate::DICTIONARY;
use crate::limits;
use crate::program::schema::{Choice, ChoiceType, Field, FormType, Schema, Type};
use crate::program::*;

/// Fields and members that WebGPU knows by another name, and one that would share a name with WebGPU's.
const RENAMED: &[(&str, &str, &str)] = &[
    ("VertexStage", "entry", "entryPoint"),
    ("FragmentStage", "entry", "entryPoint"),
    ("ComputeStage", "entry", "entryPoint"),
    ("Forms", "buffers", "gpuBuffers"),
    ("Image", "width", "resizeWidth"),
    ("Image", "height", "resizeHeight"),
    ("TextureFormat", "preferred-canvas-format", "bgra8unorm"),
];

/// Members whose fields are the arguments of an encoder's method, in order.
const CALLS: &[(&str, &str, &str)] = &[
    ("AnyDraw", "draw", "draw"),
    ("AnyDraw", "draw-indexed", "drawIndexed"),
    ("AnyDraw", "draw-indirect", "drawIndirect"),
    ("AnyDraw", "draw-indexed-indirect", "drawIndexedIndirect"),
    ("ComputeCommand", "dispatch-indirect", "dispatchWorkgroupsIndirect"),
    ("Action", "copy-buffer-to-buffer", "copyBufferToBuffer"),
    ("Action", "resolve-query-set", "resolveQuerySet"),
];

/// The one choice that WebGPU takes as an object with a field for the chosen member. Any other decodes to
/// the member's payload, or to its word.
const TAGGED: &str = "BindingLayout";

/// Choices that decode to the member's index.
const NUMBERED: &[&str] = &["Element", "Numbers"];

/// The defaults that WebGPU lacks, as JavaScript. Any other absent field is `undefined` or an empty list.
fn defaults() -> HashMap<(&'static str, &'static str), String> {
    macro_rules! numbers {
        ($($form:ident: $($field:ident)*;)*) => {
            [$($(((stringify!($form), stringify!($field)), format!("{:?}", $form::blank().$field)),)*)*]
        };
    }
    let mut defaults = HashMap::from(numbers! {
        Blob: stride;
        Buffer: start;
        CopyBuffer: source_offset destination_offset;
        Dispatch: tile;
        Group: group;
        Indirect: offset;
        OcclusionQuery: query_index;
        RenderPass: stencil_reference blend_constant;
        ResolveQueries: first_query destination_offset;
        Shader: supplied;
        Texture: sample_count;
        TimestampWrites: beginning_of_pass_write_index end_of_pass_write_index;
        Uniform: offset width length stride;
        WriteBuffer: offset;
    });
    defaults.insert(("Buffer", "index_format"), format!("{:?}", Buffer::blank().index_format.word()));
    defaults.values_mut().for_each(|text| *text = text.replace(".0", ""));
    defaults
}

fn lookup(list: &[(&str, &str, &'static str)], owner: &str, name: &str) -> Option<&'static str> {
    list.iter().find(|entry| (entry.0, entry.1) == (owner, name)).map(|entry| entry.2)
}

/// The JavaScript name of a field or a member.
fn property(owner: &str, name: &str) -> String {
    let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
    lookup(RENAMED, owner, name).map(String::from).unwrap_or_else(|| {
        let mut words = name.split(['_', '-']);
        words.next().map(String::from).into_iter().chain(words.map(capital)).collect()
    })
}

/// A string that the minifier shortens along with the property of that name.
fn key(name: &str) -> String {
    format!("/* @__KEY__ */ \"{name}\"")
}

fn block(open: &str, lines: impl Iterator<Item = String>, close: &str) -> String {
    let body: String = lines.map(|line| format!("  {},\n", line.replace('\n', "\n  "))).collect();
    format!("{open}\n{body}{close}")
}

/// The field of [`Forms`] that lists a kind.
fn list_of(kind: Kind) -> String {
    let fields = Forms::TYPE.fields();
    property("Forms", fields[fields.len() - Kind::ALL.len() + kind as usize].name)
}

struct Writer {
    defaults: HashMap<(&'static str, &'static str), String>,
    /// How often each named reader is used. One that is used once is written in place.
    uses: HashMap<String, usize>,
    declared: HashSet<String>,
    declarations: String,
}

impl Writer {
    /// The reader of a value in a form of the kind `within`, which is `None` before the lists.
    fn reader(&mut self, ty: Type, within: Option<Kind>) -> String {
        match ty {
            Type::Bool => "bool".into(),
            Type::U32 | Type::Flags(_) => "uint".into(),
            Type::I32 => "int".into(),
            Type::F32 => "f32".into(),
            Type::F64 => "f64".into(),
            Type::Text => "text".into(),
            Type::Bytes => "bytes".into(),
            Type::Id(kind) if within.is_some_and(|within| kind < within) => {
                format!("id({})", key(&list_of(kind)))
            }
            // Its list is yet to be read, so it stays an index.
            Type::Id(_) => "uint".into(),
            Type::Optional(inner) => self.reader(*inner, within),
            Type::List(item) => format!("list({})", self.reader(*item, within)),
            Type::Array(item, length) => format!("list({}, {length})", self.reader(*item, within)),
            Type::Choice(choice) if NUMBERED.contains(&choice.name) => "uint".into(),
            Type::Choice(choice) => self.named(choice.name.into(), |writer| writer.choice(choice, within)),
            Type::Form(form) => {
                self.named(form.name.into(), |writer| writer.form("form({", form, form.fields, within))
            }
        }
    }

    fn named(&mut self, name: String, write: impl FnOnce(&mut Self) -> String) -> String {
        let uses = self.uses.entry(name.clone()).or_default();
        *uses += 1;
        if self.declared.insert(name.clone()) {
            let is_shared = *uses > 2;
            let reader = write(self);
            if !is_shared {
                return reader;
            }
            self.declarations += &format!("const {name} = {reader};\n\n");
        }
        name
    }

    fn choice(&mut self, choice: &ChoiceType, within: Option<Kind>) -> String {
        let (owner, members) = (choice.name, choice.members);
        if members.iter().all(|member| member.payload.is_none()) {
            let words =
                members.iter().map(|member| lookup(RENAMED, owner, member.word).unwrap_or(member.word));
            return format!("words(\"{}\")", words.collect::<Vec<_>>().join(" "));
        }
        let lines = members.iter().map(|member| {
            let name = || property(owner, member.word);
            match (member.payload, lookup(CALLS, owner, member.word)) {
                (Some(Type::Form(form)), Some(method)) => {
                    let arguments = form.fields.iter().map(|field| self.field(form, field, within));
                    format!("call(\"{method}\", [{}])", arguments.collect::<Vec<_>>().join(", "))
                }
                (Some(payload), _) if owner == TAGGED => {
                    format!("{}: {}", name(), self.reader(payload, within))
                }
                (Some(payload), _) => self.reader(payload, within),
                // Of the words that stand beside payloads, only `auto` reaches WebGPU.
                (None, _) if owner == "Layout" => format!("{:?}", member.word),
                (None, _) => key(&name()),
            }
        });
        if owner == TAGGED { block("tagged({", lines, "})") } else { block("choice([", lines, "])") }
    }

    fn form(&mut self, open: &str, form: &FormType, fields: &[Field], within: Option<Kind>) -> String {
        let line = |field: &Field| {
            format!("{}: {}", property(form.name, field.name), self.field(form, field, within))
        };
        block(open, fields.iter().map(line), "})")
    }

    fn field(&mut self, form: &FormType, field: &Field, within: Option<Kind>) -> String {
        let listed = Kind::ALL
            .iter()
            .find(|kind| form.name == "Forms" && list_of(**kind) == property(form.name, field.name));
        match (field.ty, listed) {
            (_, Some(&kind)) => {
                let Type::Form(listed) = kind.ty() else { panic!("each kind is a form") };
                assert_eq!(listed.fields[0].name, "name", "`table` reads the name");
                self.form("table({", listed, &listed.fields[1..], Some(kind))
            }
            (Type::Form(limits), _) if limits.name == "Limits" => {
                assert!(limits.fields.iter().all(|limit| matches!(limit.ty, Type::Optional(Type::U32))));
                format!("form(Array({}).fill(uint))", limits.fields.len())
            }
            (Type::List(item), _) if field.name == "constants" => {
                let write = |writer: &mut Self| format!("overrides({})", writer.reader(*item, within));
                self.named("Constants".into(), write)
            }
            (Type::List(item), _) if field.has_default => format!("many({})", self.reader(*item, within)),
            (ty, _) => {
                let reader = self.reader(ty, within);
                match self.defaults.get(&(form.name, field.name)) {
                    Some(default) => format!("[{reader}, {default}]"),
                    None if field.has_default => reader,
                    None => format!("[{reader}]"),
                }
            }
        }
    }
}

fn table() -> String {
    let mut writer = Writer {
        defaults: defaults(),
        uses: HashMap::new(),
        declared: HashSet::new(),
        declarations: String::new(),
    };
    // The first walk only counts, so a reader's count is past 2 on the second only if it is shared.
    writer.reader(Forms::TYPE, None);
    writer.declared.clear();
    let root = writer.reader(Forms::TYPE, None);
    let readers = "bool, bytes, call, choice, f32, f64, form, id, int, list, many, overrides, table, tagged, text, \
                   uint, words";
    format!(
        "import {{\n  {readers},\n}} from \"./wire.js\";\n\n{}export const Forms = {root};\n",
        writer.declarations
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
        PAYLOAD_BYTES PROGRAM_VALUES IMAGE_PIXELS CANVAS_SIDE POOL GPU_OBJECTS FRAME_COMMANDS GPU_MEMORY
        WASM_MEMORY
    };
    let layout =
        |layout: Numbers| format!("export const {} = {};\n", layout.word().to_uppercase(), layout.index());
    format!(
        "export const VERSION = {VERSION};\n\n{limits}\n// The layouts of a uniform.\n{}\n\
         /** The preset dictionary as a stored deflate block, one character for each byte. */\n\
         export const PRIMER = \"{}\";\n",
        Numbers::all().map(layout).collect::<String>(),
        primer(),
    )
}

#[test]
fn the_browser_table_is_current() {
    for (name, purpose, body) in [
        ("constants.js", "The format's limits and dictionary", constants()),
        ("schema.js", "The decoder table", table()),
    ] {
        let path = format!("{}/web/src/{name}", env!("CARGO_MANIFEST_DIR"));
        let module = format!("// {purpose}. Generated by src/container/web_table.rs: do not edit.\n\n{body}");
        if std::env::var_os("BLESS").is_some() {
            std::fs::write(&path, &module).unwrap();
        }
        assert!(
            std::fs::read_to_string(&path).unwrap() == module,
            "web/src/{name} has drifted; run this test with BLESS=1, then `npm run build` in web/"
        );
    }
}
