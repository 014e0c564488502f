//! Rules for queues, and for their actions on buffers.

use super::Rules;
use crate::compile::messages::place::Place;
use crate::program::BufferUsage::{CopyDst, CopySrc, QueryResolve};
use crate::program::{Action, Buffer, CopyBuffer, Id, Queue, Size, Source, WriteBuffer, triple};

impl Rules<'_, '_> {
    pub fn queue(&mut self, queue: &Queue, at: Place<'_>) {
        for (action, at) in queue.actions.iter().zip(at.all_children()) {
            if action.data().is_some_and(|data| self.forms[data].wasm.is_some()) {
                let error = at.value("data").error(format!("`{}` cannot write `wasm-data`", at.head()));
                self.report(
                    error.hint("give it to a buffer as `:data`, or use a `wasm-call` to run on every draw"),
                );
            }
            match action {
                Action::Write(write) => self.write_buffer(write, at),
                Action::CopyBuffer(copy) => self.copy_buffer(copy, at),
                Action::Resolve(queries) => {
                    let at = at.value("destination");
                    self.buffer_needs(queries.destination, QueryResolve, at, "to take query results");
                }
                Action::CopyTexture(copy) => self.copy_texture(copy, at),
                Action::CopyBufferToTexture(copy) => {
                    self.buffer_needs(
                        copy.source.buffer,
                        CopySrc,
                        at.child("source").value("buffer"),
                        "to be copied from",
                    );
                    self.copy_end(&copy.destination, triple(&copy.size, 1), at, "destination");
                    self.rows(&copy.source, &copy.destination, &copy.size, at, "source");
                    let bytes = self.forms.bytes_spanned(&copy.source, &copy.destination, &copy.size);
                    self.within(copy.source.buffer, bytes.end, at.value("size"));
                }
                Action::CopyTextureToBuffer(copy) => {
                    let buffer_at = at.child("destination").value("buffer");
                    self.buffer_needs(copy.destination.buffer, CopyDst, buffer_at, "to be copied to");
                    self.copy_end(&copy.source, triple(&copy.size, 1), at, "source");
                    self.rows(&copy.destination, &copy.source, &copy.size, at, "destination");
                }
                Action::ClearBuffer(clear) => {
                    self.buffer_needs(clear.buffer, CopyDst, at.value("buffer"), "to be cleared")
                }
                Action::CopySamples(copy) => {
                    self.buffer_needs(copy.buffer, CopyDst, at.value("buffer"), "to be copied to");
                }
                Action::Upload(upload) => self.upload(upload, at),
                Action::SwapTexture(swap) => self.swap_texture(swap, at),
                Action::GenerateMipmaps(generate) => self.generate_mipmaps(generate, at),
                Action::WriteTexture(write) => self.write_texture(write, at),
            }
            if let Some((buffer, range)) = self.forms.buffer_written(action) {
                let length = ["data", "size", "query-count", "offset"].into_iter().find(|key| at.has(key));
                self.within(buffer, range.end, length.map_or(at, |key| at.value(key)));
            }
        }
    }

    fn write_buffer(&mut self, write: &WriteBuffer, at: Place<'_>) {
        self.buffer_needs(write.buffer, CopyDst, at.value("buffer"), "to be written to");
        let has_size = write.data.input().is_some_and(|input| input.offset("width").is_some());
        if !has_size && !matches!(write.data, Source::Call(_)) {
            self.log.extend(at.ignored(&["size-of"], "here: what this writes has no width or height"));
        }
    }

    fn copy_buffer(&mut self, copy: &CopyBuffer, at: Place<'_>) {
        self.buffer_needs(copy.source, CopySrc, at.value("source"), "to be copied from");
        self.buffer_needs(copy.destination, CopyDst, at.value("destination"), "to be copied to");
        self.within(copy.source, u64::from(copy.source_offset) + u64::from(copy.size), at.value("size"));
    }

    /// Reports a use of a buffer that goes past its end.
    pub fn within(&mut self, buffer: Id<Buffer>, end: u64, at: Place<'_>) {
        let size = self.forms[buffer].length(Size::DEFAULT);
        if end > size {
            let error = at.error(format!(
                "this reaches byte {end} of {}, which has {size}",
                self.forms.describe(buffer)
            ));
            let declared = self.declared(buffer, |at| at.value("size"));
            self.report(
                error.label(declared, "its size").hint(format!("give the buffer at least {end} bytes")),
            );
        }
    }
}
