//! Rules for queues and frames.

use std::collections::HashMap;

use super::Rules;
use super::formats::shown;
use crate::compile::place::Place;
use crate::images;
use crate::program::BufferUsage::{CopyDst, CopySrc, QueryResolve};
use crate::program::*;

impl Rules<'_, '_> {
    pub fn queue(&mut self, queue: &Queue, at: Place<'_>) {
        for (action, at) in queue.actions.iter().zip(at.all_children()) {
            let length_key = match action {
                Action::Write(write) => {
                    self.buffer_needs(write.buffer, CopyDst, at.value("buffer"), "to be written to");
                    if matches!(write.data, Source::Data(data) if self.forms[data].wasm.is_some()) {
                        let error = at.value("data").error("`write-buffer` cannot write `wasm-data`");
                        self.report(error.hint(
                            "give it to a buffer as `:data`, or use a `wasm-call` to run on every draw",
                        ));
                    }
                    "data"
                }
                Action::CopyBuffer(copy) => {
                    self.buffer_needs(copy.source, CopySrc, at.value("source"), "to be copied from");
                    self.buffer_needs(copy.destination, CopyDst, at.value("destination"), "to be copied to");
                    self.within(
                        copy.source,
                        u64::from(copy.source_offset) + u64::from(copy.size),
                        at.value("size"),
                    );
                    "size"
                }
                Action::Resolve(queries) => {
                    self.buffer_needs(
                        queries.destination,
                        QueryResolve,
                        at.value("destination"),
                        "to take query results",
                    );
                    "query-count"
                }
                Action::CopyTexture(copy) => {
                    self.copy_texture(copy, at);
                    continue;
                }
                Action::Upload(upload) => {
                    self.upload(upload, at.child("destination"));
                    continue;
                }
            };
            if let Some((buffer, range)) = self.forms.buffer_written(action) {
                self.within(buffer, range.end, at.value(length_key));
            }
        }
    }

    fn within(&mut self, buffer: Id<Buffer>, end: u64, at: Place<'_>) {
        let size = self.forms[buffer].size;
        if end > size.into() {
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

    fn copy_texture(&mut self, copy: &CopyTexture, at: Place<'_>) {
        let (from, to) = (at.child("source").value("texture"), at.child("destination").value("texture"));
        self.surface_needs(copy.source.texture, TextureUsage::CopySrc, from, "to be copied from");
        self.surface_needs(copy.destination.texture, TextureUsage::CopyDst, to, "to be copied to");
        let [source, destination] =
            [&copy.source, &copy.destination].map(|end| self.forms.format(end.texture));
        if source.wgpu().remove_srgb_suffix() != destination.wgpu().remove_srgb_suffix() {
            let error =
                to.error(format!("a copy cannot convert {} to {}", shown(source), shown(destination)));
            let hint = "give both the same format; the canvas's is written `preferred-canvas-format`";
            self.report(error.label(from.span(), "the source").hint(hint));
        }
    }

    fn upload(&mut self, upload: &Upload, at: Place<'_>) {
        let UploadDestination { texture: id, mip_level, ref origin } = upload.destination;
        let (texture, image) = (&self.forms[id], &self.forms[upload.source.image]);
        for usage in [TextureUsage::CopyDst, TextureUsage::RenderAttachment] {
            self.surface_needs(Surface::Texture(id), usage, at.value("texture"), "to take an image");
        }
        let name = self.forms.describe(id);
        let level = self
            .forms
            .extent(texture, Size::DEFAULT)
            .mip_level_size(mip_level.min(31), texture.dimension.into());
        let [x, y, z] = triple(origin, 0);
        let ends = [
            (x, image.width, level.width),
            (y, image.height, level.height),
            (z, 1, level.depth_or_array_layers),
        ];
        let outside = ends.iter().position(|(start, length, room)| start.saturating_add(*length) > *room);
        let error = if images::converter(texture.format).is_none()
            || texture.dimension != TextureDimension::D2
        {
            at.value("texture")
                .error(format!("WebGPU cannot upload an image to {name}"))
                .hint("use a `2d` texture of format `rgba8unorm`")
        } else if mip_level >= texture.mip_level_count {
            at.value("mip-level")
                .error(format!("{name} has no mip level {mip_level}"))
                .hint("levels count from 0, up to its `:mip-level-count`")
        } else if let (Some(axis), false) = (outside, texture.size == TextureSize::Canvas) {
            let (size, room) = (Size::new(image.width, image.height), Size::new(level.width, level.height));
            let layers = crate::compile::words::count(level.depth_or_array_layers as usize, "layer");
            at.value("origin").item(axis).error(format!("an image of {size} at [{x} {y} {z}] does not fit {name}, which is {room} with {layers} there"))
                .hint(format!("an image is never scaled; `:size {}` makes a texture of its size", image.name))
        } else {
            return;
        };
        self.report(error.label(self.declared(id, |at| at), "the texture"));
    }

    /// Warns of the one case in which steps leave their list order: on the first draw, the writes that lead
    /// a frame land before `:init`, and so before a copy that is listed ahead of them.
    fn overtaken_copies(&mut self, frame: &Frame, at: Place<'_>) {
        let leading = frame.steps().map_while(Step::queue).filter(|_| !frame.init.is_empty());
        // Real frames lead with a handful; the rest is not worth a quadratic search.
        let actions: Vec<_> = leading.flat_map(|queue| &self.forms[queue].actions).take(64).collect();
        for (index, write) in actions.iter().enumerate().filter(|(_, action)| action.is_write()) {
            let Some((buffer, written)) = self.forms.buffer_written(write) else { continue };
            let is_overtaken = |earlier: &&Action| {
                let Action::CopyBuffer(copy) = earlier else { return false };
                [(copy.source, copy.source_offset), (copy.destination, copy.destination_offset)].iter().any(
                    |&(end, offset)| {
                        end == buffer
                            && u64::from(offset) < written.end
                            && written.start < u64::from(offset) + u64::from(copy.size)
                    },
                )
            };
            if actions[..index].iter().any(is_overtaken) {
                let message = format!(
                    "on the first draw, the write to {} lands before the copy that is listed ahead of it",
                    self.forms.describe(buffer)
                );
                let hint = "leading writes land before `:init`, and copies after it; list the copy at the end of the frame instead";
                return self.report(at.value("init").warning(message).hint(hint));
            }
        }
    }

    pub fn frame(&mut self, frame: &Frame, at: Place<'_>) {
        self.overtaken_copies(frame, at);
        let mut initial = HashMap::new();
        for (index, pass) in frame.init.iter().enumerate() {
            let at = at.value("init").item(index);
            if let Some(first) = initial.insert(*pass, at.span()) {
                let error = at.error(format!("`{}` is in `:init` twice", self.forms[*pass].name));
                self.report(
                    error
                        .label(first, "first here")
                        .hint("a pass runs only once there; for more, give it more dispatches"),
                );
            }
        }
        for (index, step) in frame.perform.iter().enumerate() {
            if let Step::Compute(pass) = step
                && let Some(first) = initial.get(pass)
            {
                let message =
                    format!("`{}` runs on every draw, and twice on the first", self.forms[*pass].name);
                let warning =
                    at.value("perform").item(index).warning(message).label(*first, "it is in `:init` too");
                self.report(
                    warning.hint("keep it in `:init` to run it once, or in `:perform` to run it always"),
                );
            }
        }
    }
}
