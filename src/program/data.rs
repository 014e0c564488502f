//! Forms that hold bytes and code.

use std::borrow::Cow;
#[cfg(feature = "sound")]
use std::collections::HashMap;

use super::declare::{choice, form};
use super::schema::{Bytes, Role, Spelling};
use super::{Forms, Id, Table};

form! {
    /// WGSL code, with any number of entry points. It needs `:code` or `:file`.
    Shader {
        name: String = String::new(),
        /// Its WGSL.
        code: String [inferred, holds(Role::Wgsl)],
        /// Declarations of the `PI`, `TAU` and `E` that the code assumes; a player appends them.
        supplied: String [derived] = String::new(),
        /// Text to insert, which clamps indices into buffers and textures. It is for a player that cannot parse WGSL.
        clamps: Vec<Insertion> [derived] = Vec::new(),
    }

    /// Text to insert in a shader.
    Insertion {
        /// How many bytes of the shader lie between the insertion before it, or the start, and this one.
        after: u32 = 0,
        text: String,
    }

    /// Bytes that are fixed at compile time. It takes one vector of numbers, a `:file` or one child.
    ///
    /// In a program it has either `file` or `wasm`.
    Data {
        name: String = String::new(),
        /// Raw contents for a buffer, or a picture for an `image-bitmap`.
        file: Option<Id<Blob>> = None,
        /// What the bytes are, for `unpack`. Players ignore it.
        element: Element [derived] = Element::Byte,
        wasm: Option<WasmData> [child("wasm-data")] = None,
    }

    /// The bytes that a WebAssembly function computes at load.
    WasmData {
        file: Id<Blob> [like("wasm-call")],
        func: String [spelled(Spelling::Foreign), like("wasm-call")],
        /// A type that `wasm-call` takes, or an array of one, such as `"array<vec4, 100>"`.
        returns: u32 [spelled(Spelling::TypeName), multiple_of(4), at_least(4)],
    }

    /// A PNG, JPEG, WebP or Radiance file, decoded and ready to be copied into a texture.
    Image {
        name: String = String::new(),
        /// The `data` whose `:file` is the picture.
        data: Id<Data> [compressed],
        /// The size once upright, so that a player can budget for it before decoding.
        width: u32 [derived, range(1, crate::limits::IMAGE_SIDE)],
        height: u32 [derived, range(1, crate::limits::IMAGE_SIDE)],
        coding: Coding [derived] = Coding::Common,
    }

    /// A call to a WebAssembly function, made whenever a `write-buffer` names it. The module keeps its state.
    WasmCall {
        name: String = String::new(),
        /// The WebAssembly module.
        file: Id<Blob>,
        /// The exported function to call. It returns the address of its result.
        func: String [spelled(Spelling::Foreign)],
        /// How much to copy from there: `"f32"`, `"i32"` or `"u32"` (4 bytes), `"vec2"` (8), `"vec3"` (12),
        /// `"vec4"` (16), `"mat3x3"` (36, unpadded) or `"mat4x4"` (64).
        returns: u32 [spelled(Spelling::TypeName), multiple_of(4), range(4, 64)],
        /// Its arguments. The times are in seconds, and `time-delta` is 0 in the first draw.
        args: Vec<Argument> = Vec::new(),
        /// Calls with the same `file` and `instance` share their module's memory.
        instance: u32 [derived] = 0,
    }

    /// Bytes, perhaps rearranged so that they deflate well.
    Blob {
        /// Always empty: a program holds no file names.
        name: String = String::new(),
        /// A table with `stride` bytes to a row, stored column by column.
        stride: u32 [range(1, 256)] = 1,
        /// If not empty, one byte for each row of the result. 0 takes the next unused row of the table. Any
        /// other `k` is a back-reference, to the row that is `k` before the next unused one.
        order: Bytes = Bytes::default(),
        bytes: Bytes,
    }
}

choice! {
    #[derive(Copy, Eq)]
    Element { Byte = "byte", Float32 = "float32", Uint16 = "uint16", Uint32 = "uint32", Int32 = "int32", }

    /// How a player decodes an image's file.
    #[derive(Copy, Eq)]
    Coding {
        /// A PNG, JPEG or WebP, to 8 bits a channel, as a browser decodes it.
        Common = "common",
        /// A plain PNG of 16 bits a sample, with every bit kept.
        Png16 = "png16",
        /// A Radiance file with no run-length coding.
        Rgbe = "rgbe",
    }

    #[derive(Copy)]
    Argument {
        Number(f64) = "number",
        CanvasWidth = "canvas-width",
        CanvasHeight = "canvas-height",
        TimeTotal = "time-total",
        TimeDelta = "time-delta",
    }
}

impl Data {
    /// `unpack` writes more bytes than this to a file, rather than as numbers in the document.
    #[cfg(feature = "compiler")]
    pub const MOST_INLINE: usize = 16 << 10;
}

impl Blob {
    pub fn plain(bytes: Bytes) -> Self {
        Self { name: String::new(), stride: 1, order: Bytes::default(), bytes }
    }

    /// The length of [`Self::unpacked`].
    pub fn size(&self) -> usize {
        if self.order.is_empty() { self.bytes.len() } else { self.order.len() * self.stride as usize }
    }

    /// The row of the table for each entry of `order`; `None` where there is no such row.
    pub fn row_indices(&self) -> impl Iterator<Item = Option<usize>> {
        let rows = self.bytes.len() / self.stride as usize;
        self.order.iter().scan(0_usize, move |next, &back| {
            let row = next.checked_sub(back.into()).filter(|row| *row < rows);
            *next += usize::from(back == 0);
            Some(row)
        })
    }

    /// As [`Self::unpacked`], but owned. It copies nothing if the bytes are stored plainly.
    #[cfg(feature = "sound")]
    pub fn shared(&self) -> Bytes {
        match self.unpacked() {
            Cow::Borrowed(_) => self.bytes.clone(),
            Cow::Owned(bytes) => bytes.into(),
        }
    }

    pub fn unpacked(&self) -> Cow<'_, [u8]> {
        let stride = self.stride as usize;
        if stride == 1 && self.order.is_empty() {
            return Cow::Borrowed(&self.bytes);
        }
        let rows = self.bytes.len() / stride;
        let row = |row: usize| (0..stride).map(move |column| self.bytes[column * rows + row]);
        let mut bytes = Vec::with_capacity(self.size());
        if self.order.is_empty() {
            (0..rows).for_each(|index| bytes.extend(row(index)));
        } else {
            self.row_indices().flatten().for_each(|index| bytes.extend(row(index)));
        }
        Cow::Owned(bytes)
    }
}

impl Forms {
    /// The bytes in a `data` form, before padding.
    pub fn data_size(&self, data: Id<Data>) -> u64 {
        match &self[data] {
            Data { file: Some(blob), .. } => self[*blob].size() as u64,
            Data { wasm, .. } => wasm.as_ref().map_or(0, |wasm| wasm.returns.into()),
        }
    }

    /// Numbers the instances of each WASM module from 0, in order of first use, as the compiler does.
    #[cfg(feature = "sound")]
    pub fn number_wasm_instances(&mut self) {
        let mut numbers = HashMap::<_, HashMap<u32, u32>>::new();
        for call in self.wasm_calls.iter_mut() {
            let known = numbers.entry(call.file).or_default();
            let next = known.len() as u32;
            call.instance = *known.entry(call.instance).or_insert(next);
        }
    }

    /// The bytes in a row of each `data` form: a vertex or an index if it is drawn as such, else a word.
    pub fn row_sizes(&self) -> Table<Data, u32> {
        let mut sizes = self.data.map(|data| if data.element == Element::Uint16 { 2 } else { 4 });
        for state in self.draw_states() {
            let layouts = self[state.pipeline].vertex.buffers.iter().map(|layout| layout.array_stride);
            let indices = state.index_buffer.map(|buffer| (buffer, self[buffer].index_format.size()));
            for (buffer, stride) in state.vertex_buffers.iter().copied().zip(layouts).chain(indices) {
                if let (Some(data), 1..) = (self[buffer].data, stride) {
                    sizes[data] = stride;
                }
            }
        }
        sizes
    }

    /// The bytes that a `data` form takes in a buffer.
    pub fn padded_size(&self, data: Id<Data>) -> u64 {
        self.data_size(data).next_multiple_of(4)
    }
}

#[cfg(feature = "compiler")]
impl Insertion {
    /// The insertions of texts at byte offsets, which are in order.
    pub fn at_offsets(texts: Vec<(usize, String)>) -> Vec<Self> {
        let mut previous = 0;
        let insertion = |(offset, text)| {
            let after = (offset - previous) as u32;
            previous = offset;
            Self { after, text }
        };
        texts.into_iter().map(insertion).collect()
    }
}

impl Shader {
    /// The text that a device compiles.
    pub fn source(&self) -> Cow<'_, str> {
        match self.supplied.as_str() {
            "" => Cow::Borrowed(&self.code),
            supplied => Cow::Owned([&self.code, supplied].concat()),
        }
    }
}

impl Element {
    /// The bytes in one.
    #[cfg(feature = "compiler")]
    pub fn size(self) -> u32 {
        match self {
            Self::Byte => 1,
            Self::Uint16 => 2,
            Self::Float32 | Self::Uint32 | Self::Int32 => 4,
        }
    }
}

/// The types that a WASM function may return, and their sizes. Of equal sizes, `unpack` writes the first.
#[cfg(feature = "compiler")]
pub const TYPE_NAMES: [(&str, u32); 8] = [
    ("f32", 4),
    ("i32", 4),
    ("u32", 4),
    ("vec2", 8),
    ("vec3", 12),
    ("vec4", 16),
    ("mat3x3", 36),
    ("mat4x4", 64),
];
