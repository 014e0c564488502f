//! Queues and their actions: writes, uploads and copies.

use std::ops::Range;

use super::declare::{choice, form};
use super::inputs::{INPUTS, Input};
use super::schema::Choice;
use super::{Buffer, Data, Extent, Forms, Id, Image, Program, QuerySet, Surface, Texture, WasmCall, triple};

form! {
    Queue {
        name: String = String::new(),
        actions: Vec<Action> [any_child],
    }

    WriteBuffer {
        buffer: Id<Buffer>,
        offset: u32 [multiple_of(4)] = 0,
        data: Source,
        /// The texture whose width and height an input gives, in place of the canvas's.
        size_of: Option<Id<Texture>> = None,
    }

    CopyBuffer {
        source: Id<Buffer>,
        source_offset: u32 [multiple_of(4)] = 0,
        destination: Id<Buffer>,
        destination_offset: u32 [multiple_of(4)] = 0,
        size: u32 [multiple_of(4)],
    }

    CopyTexture {
        source: CopyEnd [child("source")],
        destination: CopyEnd [child("destination")],
    }

    CopyEnd {
        texture: Surface [first_members(2)],
    }

    Upload {
        source: UploadSource [child("source")],
        destination: UploadDestination [child("destination")],
        /// Nothing else writes those texels, so only the queue's first run needs to.
        once: bool [derived] = false,
    }

    UploadSource {
        image: Id<Image>,
    }

    UploadDestination {
        texture: Id<Texture>,
        mip_level: u32 = 0,
        origin: Vec<u32> [count(0, 3)] = Vec::new(),
    }

    ResolveQueries {
        query_set: Id<QuerySet>,
        first_query: u32 = 0,
        query_count: u32,
        destination: Id<Buffer>,
        destination_offset: u32 [multiple_of(256)] = 0,
    }

    /// Exchanges the current and the previous picture of a texture that has `feedback`.
    SwapTexture {
        texture: Id<Texture>,
    }

    /// Fills each of a texture's mip levels from the one above it.
    GenerateMipmaps {
        texture: Id<Texture>,
        /// Only uploads and `write-texture` change the texture, so this need run only after one of those.
        once: bool [derived] = false,
    }

    /// Writes texels that are in the texture's own format, with no gap between rows.
    WriteTexture {
        texture: Id<Texture>,
        data: Id<Data>,
        /// The texels that it writes across, down and in depth. By default, all from the origin on.
        size: Vec<u32> [inferred, at_least(1), count(1, 3)],
        mip_level: u32 = 0,
        origin: Vec<u32> [count(0, 3)] = Vec::new(),
        /// The byte of the data at which the texels start.
        offset: u32 = 0,
        /// Nothing else writes those texels, so only the queue's first run needs to.
        once: bool [derived] = false,
    }
}

choice! {
    Action {
        Write(WriteBuffer) = "write-buffer",
        CopyBuffer(CopyBuffer) = "copy-buffer-to-buffer",
        CopyTexture(CopyTexture) = "copy-texture-to-texture",
        Upload(Upload) = "copy-external-image-to-texture",
        Resolve(ResolveQueries) = "resolve-query-set",
        SwapTexture(SwapTexture) = "swap-texture",
        GenerateMipmaps(GenerateMipmaps) = "generate-mipmaps",
        WriteTexture(WriteTexture) = "write-texture",
    }

    /// What a `write-buffer` writes.
    #[derive(Copy)]
    Source {
        Inputs = "pngine-inputs",
        SceneTime = "scene-time-inputs",
        Pointer = "pointer-inputs",
        Data(Id<Data>) = "data",
        Call(Id<WasmCall>) = "wasm-call",
        Frame = "frame-inputs",
        Keyboard = "keyboard-inputs",
        Date = "date-inputs",
        Drag = "drag-inputs",
    }
}

impl Action {
    /// Whether it goes through the queue itself, rather than a command encoder.
    pub fn is_write(&self) -> bool {
        matches!(self, Self::Write(_) | Self::Upload(_) | Self::WriteTexture(_))
    }

    /// The `data` form whose bytes it writes.
    pub fn data(&self) -> Option<Id<Data>> {
        match self {
            Self::Write(WriteBuffer { data: Source::Data(data), .. })
            | Self::WriteTexture(WriteTexture { data, .. }) => Some(*data),
            _ => None,
        }
    }
}

impl Source {
    /// Its layout, if it is a built-in input.
    pub fn input(self) -> Option<&'static Input> {
        INPUTS.iter().find(|input| input.word == self.word())
    }
}

impl WriteTexture {
    pub fn extent(&self) -> Extent {
        triple(&self.size, 1).into()
    }
}

impl Forms {
    /// The actions of every queue.
    pub fn actions(&self) -> impl Iterator<Item = &Action> {
        self.queues.iter().flat_map(|queue| &queue.actions)
    }

    /// The bytes of a buffer that `action` replaces.
    pub fn buffer_written(&self, action: &Action) -> Option<(Id<Buffer>, Range<u64>)> {
        let (buffer, offset, size) = match action {
            Action::Write(write) => (write.buffer, write.offset, self.source_size(write.data)),
            Action::CopyBuffer(copy) => (copy.destination, copy.destination_offset, copy.size.into()),
            Action::Resolve(queries) => {
                (queries.destination, queries.destination_offset, 8 * u64::from(queries.query_count))
            }
            Action::CopyTexture(_)
            | Action::Upload(_)
            | Action::SwapTexture(_)
            | Action::GenerateMipmaps(_)
            | Action::WriteTexture(_) => return None,
        };
        Some((buffer, offset.into()..u64::from(offset) + size))
    }

    /// The bytes that a `write-buffer` of `source` writes.
    pub fn source_size(&self, source: Source) -> u64 {
        match source {
            Source::Data(data) => self.padded_size(data),
            Source::Call(call) => self[call].returns.into(),
            input => input.input().map_or(0, |input| input.size().into()),
        }
    }

    /// The textures that some queue generates mipmaps for, each once.
    pub fn mipmapped_textures(&self) -> Vec<Id<Texture>> {
        let mut is_named = self.textures.map(|_| false);
        for action in self.actions() {
            if let Action::GenerateMipmaps(generate) = action {
                is_named[generate.texture] = true;
            }
        }
        self.textures.ids().filter(|texture| is_named[*texture]).collect()
    }

    /// Whether any queue writes `source` into a buffer.
    pub fn reads(&self, source: Source) -> bool {
        self.actions().any(|action| matches!(action, Action::Write(write) if write.data == source))
    }
}

impl Program {
    /// Whether it reads [`Inputs::keyboard`](crate::Inputs::keyboard). If so, a host leaves plain keys to it.
    pub fn reads_keyboard(&self) -> bool {
        self.forms().reads(Source::Keyboard)
    }

    /// Whether it reads [`Inputs::date`](crate::Inputs::date).
    pub fn reads_date(&self) -> bool {
        self.forms().reads(Source::Date)
    }
}
