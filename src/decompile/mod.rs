//! Turns a program back into a document. It keeps the author's names and shaders, leaves out defaults, and writes
//! assets as files.

mod assets;
mod earlier;
mod excerpts;
mod names;
mod pictures;
mod print;
mod warnings;

use self::assets::Assets;
pub use self::assets::Unpacked;
pub use self::excerpts::{Excerpts, excerpt, print as print_value};
pub use self::print::written_default;
use self::print::{Printer, pair};
pub use self::warnings::{SourceError, UnpackWarning};
use crate::link::Unlinked;
use crate::program::schema::{Choice, Schema};
use crate::program::*;
use crate::sjon::build::{Spell, form};
use crate::sjon::{self, Form, Item, Node};
use crate::{wgsl, workers};

impl Program {
    /// The forms that the program is made of, with constants worked out and no graph, snippet or GLSL left.
    pub fn unpack_expanded(&self, stem: &str) -> Unpacked {
        workers::deep(|| {
            // The layers of a crafted file may not come apart. Their forms are then printed among the program's own.
            let whole = || Unlinked { own: self.clone(), pieces: Vec::new(), overrides: Vec::new() };
            let Unlinked { own, pieces, overrides } = self.unlink().unwrap_or_else(|_| whole());
            let mut forms = own.forms().clone();
            for shader in forms.shaders.iter_mut().filter(|shader| shader.name.is_empty()) {
                shader.code = format!("\n{}", wgsl::format(&shader.source()));
            }
            earlier::upgrade(&mut forms);
            names::repair(&mut forms);
            forms.settings.extend(overrides);
            let mut printer =
                Printer { forms: &forms, assets: Assets::new(&forms, stem), owner: "", instance: 0 };
            let document = sjon::print(&printer.document(self.meta(), &pieces));
            Unpacked { document, assets: printer.assets.files, warnings: Vec::new() }
        })
    }
}

impl Printer<'_> {
    fn document(&mut self, meta: &Meta, pieces: &[Program]) -> Vec<Node> {
        let forms = self.forms;
        let mut all = Vec::new();
        for (head, ty, value) in [
            ("meta", Meta::TYPE, meta.to_value()),
            ("canvas", Canvas::TYPE, forms.canvas.to_value()),
            ("timeline", Timeline::TYPE, forms.timeline.to_value()),
            ("limits", Limits::TYPE, forms.limits.to_value()),
        ] {
            let form = self.form(head, ty, value);
            if !form.items.is_empty() {
                all.push(form);
            }
        }
        all.extend(forms.settings.iter().map(|setting| self.setting(setting)));
        let node = |form| Node::from(sjon::Kind::Form(Box::new(form)));
        let mut nodes: Vec<_> = all.into_iter().map(node).collect();
        nodes.extend(forms.textures.ids().filter_map(|id| self.picture(id, pieces)));
        let rows = forms.row_sizes();
        let implied = forms.implied_by_pictures();
        nodes.extend(forms.ids().filter(|id| !implied.contains(id)).map(|id| node(self.listed(id, &rows))));
        nodes
    }

    /// One of the program's forms. `rows` is its [`Forms::row_sizes`].
    fn listed(&mut self, id: FormId, rows: &Table<Data, u32>) -> Form {
        let forms = self.forms;
        self.owner = forms.name(id);
        self.instance = if id.kind == Kind::WasmCall { forms.wasm_calls[id.typed()].instance } else { 0 };
        match id.kind {
            Kind::Data => self.data(&forms.data[id.typed()], rows[id.typed()]),
            Kind::Buffer => self.buffer(&forms.buffers[id.typed()]),
            Kind::Sampler => self.sampler(&forms.samplers[id.typed()]),
            kind => self.form(kind.head(), kind.ty(), forms.value(id)),
        }
    }

    /// A `uniform`, with a `key` for each of its stops.
    fn setting(&mut self, setting: &Setting) -> Form {
        let mut uniform = self.form("uniform", Setting::TYPE, setting.to_value());
        for Stop { time, value, easing } in &setting.stops {
            let ease = Ease::of_polynomial(easing).filter(|ease| *ease != Ease::Linear);
            let key = form("key").key("time", *time).key("value", value.clone());
            uniform.items.push(Item::Child(key.maybe("ease", ease.map(|ease| ease.word())).spell()));
        }
        uniform
    }

    /// Numbers are written out, `row_size` bytes to a line; other bytes go to a file.
    fn data(&mut self, data: &Data, row_size: u32) -> Form {
        let items = data.file.and_then(|blob| numbers(&self.forms[blob], data.element));
        let rest = Data { file: if items.is_some() { None } else { data.file }, ..data.clone() };
        let mut form = self.form(Kind::Data.head(), Data::TYPE, rest.to_value());
        // Integers with no known row are probably indices, so they go four triangles to a line.
        let row = match row_size / data.element.size() {
            0 | 1 if data.element != Element::Float32 => 12,
            0 | 1 => 0,
            row => row,
        };
        form.items
            .extend(items.map(|items| pair(data.element.word(), sjon::Kind::Vector { items, row }.into())));
        form
    }

    /// Leaves out the size and the usage that its contents imply.
    fn buffer(&mut self, buffer: &Buffer) -> Form {
        let mut written = buffer.clone();
        if (buffer.data.is_some() || buffer.file.is_some()) && buffer.usage.bits.count_ones() > 1 {
            written.usage.set(BufferUsage::CopyDst, false);
        }
        let mut form = self.form(Kind::Buffer.head(), Buffer::TYPE, written.to_value());
        if buffer.file.is_some()
            || (buffer.follows_canvas() && buffer.size == 0)
            || buffer.data.is_some_and(|data| self.forms.padded_size(data) == u64::from(buffer.size))
        {
            form.items.retain(|item| !matches!(item, Item::Pair(pair) if &*pair.key == "size"));
        }
        form
    }

    /// States one address mode where all three agree.
    fn sampler(&mut self, sampler: &Sampler) -> Form {
        let mut form = self.form(Kind::Sampler.head(), Sampler::TYPE, sampler.to_value());
        let mode = sampler.address_mode_u;
        if [sampler.address_mode_v, sampler.address_mode_w] == [mode; 2]
            && form.pair("address-mode-u").is_some()
        {
            form.items
                .retain(|item| !matches!(item, Item::Pair(pair) if pair.key.starts_with("address-mode")));
            form.items.push(pair("address-mode", Node::name(mode.word())));
        }
        form
    }
}

/// The numbers in a blob, if it holds numbers, is small enough to write out, and has no infinity or NaN.
fn numbers(blob: &Blob, element: Element) -> Option<Box<[Node]>> {
    if element == Element::Byte || blob.size() > Data::MOST_INLINE {
        return None;
    }
    let number = |bytes: &[u8]| -> Option<f64> {
        match element {
            Element::Uint16 => Some(u16::from_le_bytes(bytes.try_into().ok()?).into()),
            Element::Uint32 => Some(u32::from_le_bytes(bytes.try_into().ok()?).into()),
            Element::Int32 => Some(i32::from_le_bytes(bytes.try_into().ok()?).into()),
            _ => Some(f32::from_le_bytes(bytes.try_into().ok()?))
                .filter(|number| number.is_finite())
                .map(sjon::widen),
        }
    };
    blob.unpacked()
        .chunks(element.size() as usize)
        .map(|bytes| Some(sjon::Kind::Number(number(bytes)?).into()))
        .collect()
}
