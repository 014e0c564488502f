//! Queues, and the frames that list what a draw does.

use super::declare::{choice, form};
use super::*;

form! {
    Queue {
        name: String = String::new(),
        actions: Vec<Action> [any_child],
    }

    WriteBuffer {
        buffer: Id<Buffer>,
        offset: u32 [multiple_of(4)] = 0,
        data: Source,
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
        texture: Surface,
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

    Frame {
        name: String = String::new(),
        init: Vec<Id<ComputePass>> = Vec::new(),
        before: Vec<Id<Queue>> = Vec::new(),
        perform: Vec<Step>,
        /// A draw may see what the one before it left. If not, a player may skip all but the first.
        stateful: bool [derived] = false,
    }
}

choice! {
    Action {
        Write(WriteBuffer) = "write-buffer",
        CopyBuffer(CopyBuffer) = "copy-buffer-to-buffer",
        CopyTexture(CopyTexture) = "copy-texture-to-texture",
        Upload(Upload) = "copy-external-image-to-texture",
        Resolve(ResolveQueries) = "resolve-query-set",
    }

    /// What a `write-buffer` writes.
    #[derive(Copy)]
    Source {
        Inputs = "pngine-inputs",
        SceneTime = "scene-time-inputs",
        Pointer = "pointer-inputs",
        Data(Id<Data>) = "data",
        Call(Id<WasmCall>) = "wasm-call",
    }

    #[derive(Copy)]
    Step {
        Render(Id<RenderPass>) = "render-pass",
        Compute(Id<ComputePass>) = "compute-pass",
        Queue(Id<Queue>) = "queue",
    }
}

impl Frame {
    /// What every draw does, in order.
    pub fn steps(&self) -> impl Iterator<Item = Step> + Clone {
        self.before.iter().copied().map(Step::Queue).chain(self.perform.iter().copied())
    }
}

impl Step {
    pub fn queue(self) -> Option<Id<Queue>> {
        if let Self::Queue(queue) = self { Some(queue) } else { None }
    }
}

impl Action {
    /// Whether it goes through the queue itself, rather than a command encoder.
    pub fn is_write(&self) -> bool {
        matches!(self, Self::Write(_) | Self::Upload(_))
    }
}

impl From<Step> for FormId {
    fn from(step: Step) -> Self {
        match step {
            Step::Render(pass) => pass.into(),
            Step::Compute(pass) => pass.into(),
            Step::Queue(queue) => queue.into(),
        }
    }
}

impl Forms {
    /// The bytes of a buffer that `action` replaces.
    pub fn buffer_written(&self, action: &Action) -> Option<(Id<Buffer>, std::ops::Range<u64>)> {
        let (buffer, offset, size) = match action {
            Action::Write(write) => (write.buffer, write.offset, self.source_size(write.data)),
            Action::CopyBuffer(copy) => (copy.destination, copy.destination_offset, copy.size.into()),
            Action::Resolve(queries) => {
                (queries.destination, queries.destination_offset, 8 * u64::from(queries.query_count))
            }
            Action::CopyTexture(_) | Action::Upload(_) => return None,
        };
        Some((buffer, offset.into()..u64::from(offset) + size))
    }

    /// The bytes that a `write-buffer` of `source` writes.
    pub fn source_size(&self, source: Source) -> u64 {
        match source {
            Source::Inputs => 16,
            Source::SceneTime => 12,
            Source::Pointer => 48,
            Source::Data(data) => self.padded_size(data),
            Source::Call(call) => self[call].returns.into(),
        }
    }
}
