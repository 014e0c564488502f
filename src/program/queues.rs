//! Queues and their actions: writes, uploads and copies.

use std::ops::Range;

use super::declare::{choice, form};
use super::inputs::{INPUTS, Input};
use super::schema::Choice;
use super::{
    Buffer, CopySamples, Data, Extent, Forms, Id, Image, Program, QuerySet, Size, Surface, Texture,
    TextureAspect, WasmCall, triple,
};

form! {
    /// A step that writes and copies buffers and textures.
    Queue {
        name: String = String::new(),
        actions: Vec<Action> [any_child],
    }

    /// Writes data, the result of a call or an input into a buffer.
    WriteBuffer {
        /// The buffer to write. It needs the usage `copy-dst`.
        buffer: Id<Buffer>,
        /// The byte to start at.
        offset: u32 [multiple_of(4)] = 0,
        /// What to write.
        data: Source,
        /// A texture whose size stands in for the canvas's, in an input.
        size_of: Option<Id<Texture>> = None,
    }

    /// Copies bytes on the GPU.
    CopyBuffer {
        /// The buffer to read. It needs the usage `copy-src`.
        source: Id<Buffer>,
        /// The first byte to read.
        source_offset: u32 [multiple_of(4)] = 0,
        /// The buffer to write.
        destination: Id<Buffer>,
        /// The first byte to write.
        destination_offset: u32 [multiple_of(4)] = 0,
        /// How many bytes to copy.
        size: u32 [multiple_of(4)],
    }

    /// Copies texels on the GPU.
    CopyTexture {
        source: CopyEnd [child("source")],
        destination: CopyEnd [child("destination")],
        /// The width, height and layers to copy. By default, as much of one layer as both ends have.
        size: Vec<u32> [count(1, 3)] = Vec::new(),
    }

    /// Copies texels from a buffer into a texture, on the GPU.
    CopyBufferToTexture {
        source: BufferEnd [child("source")],
        destination: CopyEnd [child("destination")],
        /// The width, height and layers to copy, in texels.
        size: Vec<u32> [count(1, 3)],
    }

    /// Copies texels from a texture into a buffer, on the GPU.
    CopyTextureToBuffer {
        source: CopyEnd [child("source")],
        destination: BufferEnd [child("destination")],
        size: Vec<u32> [count(1, 3), like("copy-buffer-to-texture")],
    }

    /// The buffer at one end of a copy.
    BufferEnd {
        /// The buffer that holds the texels.
        buffer: Id<Buffer>,
        /// The byte at which they start.
        offset: u32 = 0,
        /// Bytes from one row to the next. Needed for more than one row.
        bytes_per_row: Option<u32> [multiple_of(256)] = None,
        /// Rows from one layer to the next. Needed for more than one layer.
        rows_per_image: Option<u32> = None,
    }

    /// Fills a part of a buffer with zeros.
    ClearBuffer {
        /// The buffer to clear.
        buffer: Id<Buffer>,
        /// The byte to start at.
        offset: u32 [multiple_of(4)] = 0,
        /// How many bytes to clear. By default, all the rest.
        size: Option<u32> [multiple_of(4)] = None,
    }

    /// The texture at one end of a copy.
    CopyEnd {
        /// The texture, or the canvas.
        texture: Surface [first_members(2)],
        /// Which of its levels.
        mip_level: u32 = 0,
        /// The x, y and layer of the first texel; 0 if left out.
        origin: Vec<u32> [count(0, 3)] = Vec::new(),
        /// Which part of a depth and stencil texture.
        aspect: TextureAspect = TextureAspect::All,
    }

    /// Uploads an `image-bitmap` into a texture.
    Upload {
        source: UploadSource [child("source")],
        destination: UploadDestination [child("destination")],
        /// Nothing else writes those texels, so only the queue's first run needs to.
        once: bool [derived] = false,
        /// The width and height to copy. By default, the rest of the image.
        size: Option<[u32; 2]> [at_least(1)] = None,
    }

    /// The image to upload.
    UploadSource {
        /// The image.
        image: Id<Image>,
        /// The top left pixel of the part to copy, whether or not it is flipped.
        origin: [u32; 2] = [0; 2],
        /// Turns that part upside down.
        flip_y: bool = false,
    }

    /// The texture that receives the image.
    UploadDestination {
        /// A `2d` texture with the usages `copy-dst` and `render-attachment`. Its format is an 8-bit `unorm`,
        /// a 16- or 32-bit `float`, or `rgb10a2unorm`.
        texture: Id<Texture>,
        mip_level: u32 [like("write-texture")] = 0,
        origin: Vec<u32> [count(0, 3), like("write-texture")] = Vec::new(),
        /// Multiplies each colour by its alpha.
        premultiplied_alpha: bool = false,
    }

    /// Copies the results of queries into a buffer, 8 bytes each.
    ResolveQueries {
        /// The set that holds the results.
        query_set: Id<QuerySet>,
        /// The first result to copy.
        first_query: u32 = 0,
        /// How many to copy.
        query_count: u32,
        /// The buffer to write.
        destination: Id<Buffer>,
        /// The first byte to write.
        destination_offset: u32 [multiple_of(256)] = 0,
    }

    /// Exchanges the current and the previous picture of a texture.
    SwapTexture {
        /// A texture that has `:feedback`.
        texture: Id<Texture>,
    }

    /// Fills a texture's mip levels from the first. Each texel is the mean of the area that it covers in the
    /// level above, in linear light for an sRGB format.
    GenerateMipmaps {
        /// A texture of a `unorm` or `float` colour format. It gets the usages that this needs.
        texture: Id<Texture>,
        /// Only uploads and `write-texture` change the texture, so this need run only after one of those.
        once: bool [derived] = false,
    }

    /// Writes raw texels into a texture.
    WriteTexture {
        /// The texture to write.
        texture: Id<Texture>,
        /// Texels in the texture's format, with no gap between rows.
        data: Id<Data>,
        /// The width, height and layers to write. By default, the rest of the level.
        size: Vec<u32> [inferred, at_least(1), count(1, 3)],
        /// Which of the texture's levels.
        mip_level: u32 = 0,
        /// The x, y and layer of the first texel; 0 if left out.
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
        CopyBufferToTexture(CopyBufferToTexture) = "copy-buffer-to-texture",
        CopyTextureToBuffer(CopyTextureToBuffer) = "copy-texture-to-buffer",
        ClearBuffer(ClearBuffer) = "clear-buffer",
        CopySamples(CopySamples) = "copy-samples",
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
        Timeline = "timeline-inputs",
    }
}

impl Action {
    /// Whether it goes through the queue itself, rather than a command encoder.
    pub fn is_write(&self) -> bool {
        matches!(self, Self::Write(_) | Self::Upload(_) | Self::WriteTexture(_))
    }

    /// The texture that it copies from, and the one that it copies to.
    pub fn texture_ends(&self) -> (Option<&CopyEnd>, Option<&CopyEnd>) {
        match self {
            Self::CopyTexture(copy) => (Some(&copy.source), Some(&copy.destination)),
            Self::CopyBufferToTexture(copy) => (None, Some(&copy.destination)),
            Self::CopyTextureToBuffer(copy) => (Some(&copy.source), None),
            _ => (None, None),
        }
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
    /// The fields of those built-in inputs, one after the other.
    #[cfg(feature = "compiler")]
    pub fn fields(sources: &[Self]) -> impl Iterator<Item = &'static super::inputs::InputField> {
        sources.iter().filter_map(|source| source.input()).flat_map(|input| input.fields)
    }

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

    /// The size of the part of its image that an upload copies, unless that reaches outside the image.
    pub fn uploaded(&self, upload: &Upload) -> Option<Size> {
        let image = &self[upload.source.image];
        let [x, y] = upload.source.origin;
        let rest = [image.width.checked_sub(x)?, image.height.checked_sub(y)?];
        let [width, height] = upload.size.unwrap_or(rest);
        ((1..=rest[0]).contains(&width) && (1..=rest[1]).contains(&height))
            .then_some(Size::new(width, height))
    }

    /// The size of the region from the origin of `end` to the far corner of its mip level.
    pub fn available_extent(&self, end: &CopyEnd, canvas: Size) -> [u32; 3] {
        let level =
            self.texture_of(end.texture).map(|id| self.level_extent(&self[id], end.mip_level, canvas));
        let level = <[u32; 3]>::from(level.unwrap_or(canvas.into()));
        let origin = triple(&end.origin, 0);
        std::array::from_fn(|axis| level[axis].saturating_sub(origin[axis]))
    }

    /// The texels that a copy between textures moves, on a canvas of that size.
    pub fn copied(&self, copy: &CopyTexture, canvas: Size) -> Extent {
        if !copy.size.is_empty() {
            return triple(&copy.size, 1).into();
        }
        let [from_x, from_y, _] = self.available_extent(&copy.source, canvas);
        let [to_x, to_y, _] = self.available_extent(&copy.destination, canvas);
        [from_x.min(to_x), from_y.min(to_y), 1].into()
    }

    /// The bytes of its buffer that a copy of `size` texels to or from `texture` spans.
    pub fn bytes_spanned(&self, end: &BufferEnd, texture: &CopyEnd, size: &[u32]) -> Range<u64> {
        let [width, height, depth] = triple(size, 1).map(u64::from);
        let row = width * u64::from(self.format(texture.texture).aspect_size(texture.aspect));
        let rows = depth.saturating_sub(1) * end.rows_per_image.map_or(height, u64::from);
        let before_last = rows
            .saturating_add(height.saturating_sub(1))
            .saturating_mul(end.bytes_per_row.map_or(row, u64::from));
        end.offset.into()..before_last.saturating_add(row).saturating_add(end.offset.into())
    }

    /// The bytes of a buffer that `action` writes to.
    pub fn buffer_written(&self, action: &Action) -> Option<(Id<Buffer>, Range<u64>)> {
        let (buffer, offset, size) = match action {
            Action::Write(write) => (write.buffer, write.offset, self.source_size(write.data)),
            Action::CopyBuffer(copy) => (copy.destination, copy.destination_offset, copy.size.into()),
            Action::CopySamples(copy) => (copy.buffer, 0, CopySamples::BYTES),
            Action::Resolve(queries) => {
                (queries.destination, queries.destination_offset, 8 * u64::from(queries.query_count))
            }
            Action::CopyTextureToBuffer(CopyTextureToBuffer { source, destination, size }) => {
                return Some((destination.buffer, self.bytes_spanned(destination, source, size)));
            }
            &Action::ClearBuffer(ClearBuffer { buffer, offset, size }) => {
                let rest = self[buffer].length(Size::DEFAULT).saturating_sub(offset.into());
                (buffer, offset, size.map_or(rest, u64::from))
            }
            Action::CopyTexture(_)
            | Action::CopyBufferToTexture(_)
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

    /// The textures that have their mipmaps generated, by a queue or by the player itself, each once.
    pub fn mipmapped_textures(&self) -> Vec<Id<Texture>> {
        let mut is_named = self.textures.map(|texture| texture.input && texture.mipmaps);
        for layer in self.layers.iter() {
            is_named[layer.picture] = self[layer.picture].mipmaps;
        }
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
    /// Whether it reads [`Inputs::keyboard`](crate::Inputs::keyboard). If so, a host should not use unmodified keys as shortcuts.
    pub fn reads_keyboard(&self) -> bool {
        self.forms().reads(Source::Keyboard)
    }

    /// Whether it reads [`Inputs::date`](crate::Inputs::date).
    pub fn reads_date(&self) -> bool {
        self.forms().reads(Source::Date)
    }
}
