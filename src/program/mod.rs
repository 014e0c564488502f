//! The resolved document: plain data that mirrors WebGPU's descriptors, and its verifier.

mod bindings;
pub mod budget;
mod contents;
mod controls;
mod curves;
mod data;
pub mod declare;
pub mod doc;
#[cfg(feature = "compiler")]
mod ease;
mod enums;
mod forms;
mod id;
pub mod inputs;
mod layers;
mod matching;
mod meta;
mod names;
mod passes;
mod pictures;
mod pipelines;
mod queues;
mod requirements;
mod resources;
mod runs;
pub mod schema;
mod size;
mod steps;
mod textures;
mod timeline;
mod tracks;
mod uniforms;
mod verify;
#[cfg(feature = "compiler")]
mod waste;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use self::contents::ByContents;
pub use self::controls::{Control, Moved};
pub use self::curves::Stop;
#[cfg(feature = "compiler")]
pub use self::ease::Ease;
#[cfg(feature = "compiler")]
pub use self::layers::Feed;
pub use self::layers::{Layer, LayerRun};
pub use self::matching::Matching;
pub use self::meta::Meta;
pub use self::pictures::InputPicture;
pub use self::queues::{
    Action, BufferEnd, ClearBuffer, CopyEnd, GenerateMipmaps, Queue, Source, SwapTexture, Upload, WriteBuffer,
};
#[cfg(feature = "compiler")]
pub use self::queues::{CopyBuffer, CopyTexture, ResolveQueries, UploadDestination, WriteTexture};
pub use self::requirements::Limits;
pub(crate) use self::requirements::each_limit;
pub use self::runs::{Bound, DrawRun, DrawState, offset_at};
use self::schema::{Schema, Value};
pub use self::textures::{Surface, Texture, TextureSize, View, triple};
pub use self::timeline::{TOLERANCE, Timeline, is_during};
#[cfg(feature = "sound")]
pub use self::tracks::TrackClock;
pub use self::tracks::{CopySamples, SAMPLE_RATE, Track, sample_at};
pub use self::verify::Invalid;
pub use self::{
    bindings::*, data::*, enums::*, forms::*, id::*, passes::*, pipelines::*, resources::*, size::*,
    steps::*, uniforms::*,
};

/// A verified program, ready to run. Cloning it is cheap.
///
/// Two are equal if their bytecode and their rate are. Credit and source are not compared.
#[derive(Clone, Debug)]
pub struct Program {
    forms: Arc<Forms>,
    meta: Arc<Meta>,
    sources: SourceChunks,
}

/// What the authors wrote, as the data of the chunks that only `unpack` reads.
#[derive(Clone, Debug, Default)]
pub struct SourceChunks {
    pub own: Option<Arc<[u8]>>,
    /// By the position of the layer in the program's list.
    pub layers: BTreeMap<u32, Arc<[u8]>>,
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.forms == other.forms
    }
}

impl Program {
    /// The only way to make one, so verification cannot be skipped.
    pub(crate) fn from_value(value: Value) -> Result<Self, Invalid> {
        Ok(Self {
            forms: Arc::new(verify::verify(value)?),
            meta: Arc::default(),
            sources: SourceChunks::default(),
        })
    }

    pub(crate) fn verify(forms: Forms) -> Result<Self, Invalid> {
        Self::from_value(forms.to_value())
    }

    /// Another version of this program, with the same credit. The source would no longer match, so it is dropped.
    pub(crate) fn with_forms(&self, forms: Forms) -> Result<Self, Invalid> {
        Ok(Self { meta: self.meta.clone(), ..Self::verify(forms)? })
    }

    pub(crate) fn with_meta(self, meta: Meta) -> Self {
        Self { meta: Arc::new(meta), ..self }
    }

    pub(crate) fn with_sources(self, sources: SourceChunks) -> Self {
        Self { sources, ..self }
    }

    pub(crate) fn sources(&self) -> &SourceChunks {
        &self.sources
    }

    /// This program with another source of its own, and those of its layers as they were.
    #[cfg(feature = "compiler")]
    pub(crate) fn with_source_chunk(mut self, source: Arc<[u8]>) -> Self {
        self.sources.own = Some(source);
        self
    }

    #[cfg(feature = "compiler")]
    pub(crate) fn without_source(self) -> Self {
        self.with_sources(SourceChunks::default())
    }

    pub(crate) fn source_chunk(&self) -> Option<&[u8]> {
        self.sources.own.as_deref()
    }

    /// Its title, author and licence, as far as its document states them.
    pub fn meta(&self) -> &Meta {
        &self.meta
    }

    pub(crate) fn forms(&self) -> &Forms {
        &self.forms
    }

    /// Whether the canvas holds premultiplied alpha. If not it is opaque, whatever alpha it holds.
    pub fn is_premultiplied(&self) -> bool {
        self.forms.canvas.alpha_mode == AlphaMode::Premultiplied
    }

    /// Whether it has a frame to draw.
    pub fn has_frame(&self) -> bool {
        !self.forms.frames.is_empty()
    }

    /// Refuses a canvas that is too large, or which with the buffers and textures would take more than
    /// `memory_budget` bytes. Needs no device.
    pub fn check_size(&self, canvas: Size, memory_budget: u64) -> Result<(), Invalid> {
        let side = self.forms.canvas_side();
        if ![canvas.width, canvas.height].iter().all(|length| (1..=side).contains(length)) {
            let message = format!("a canvas of {canvas} is outside the limit of 1 to {side} pixels a side");
            let hint = "choose another size, or raise the limit in the document, as in `(limits :max-texture-dimension-2d 16384)`";
            return Err(Invalid::canvas(message).hint(hint));
        }
        self.forms.check_memory(canvas, memory_budget)
    }

    /// This program with another starting value for a uniform, and none of its keys. A control's value must be
    /// inside its range.
    pub fn with_uniform(&self, name: &str, value: &[f64]) -> Result<Self, Invalid> {
        self.with_uniforms([(name, value)])
    }

    /// As [`Self::with_uniform`] for each value in turn, verifying the program only once.
    pub fn with_uniforms<'a>(
        &self,
        values: impl IntoIterator<Item = (&'a str, &'a [f64])>,
    ) -> Result<Self, Invalid> {
        let mut forms = self.forms().clone();
        values.into_iter().for_each(|(name, value)| forms.set_starting_value(name, value));
        forms.group_settings_by_layer();
        // `unpack` writes the new value into the source.
        Ok(self.with_forms(forms)?.with_sources(self.sources.clone()))
    }
}
