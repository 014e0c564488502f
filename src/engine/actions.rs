//! Carries out the actions of queues: writes, uploads and copies.

use super::frame::Drawing;
use crate::program::inputs::{FrameInputs, PngineInputs, SceneTimeInputs, TimelineInputs};
use crate::program::{
    Action, Argument, BufferEnd, ClearBuffer, CopyEnd, CopySamples, Extent, GenerateMipmaps, Id, Invalid,
    Size, Source, SwapTexture, Texture, Upload, WriteBuffer, sample_at, triple,
};

impl<'a> Drawing<'a> {
    pub fn action(&mut self, action: &Action) -> Result<(), Invalid> {
        let resources = &self.objects.resources;
        let buffer = |id| resources.buffers[id].first();
        match action {
            Action::Write(write) => self.write_buffer(write)?,
            Action::Upload(upload @ Upload { destination: to, .. }) => {
                if let Some(size) = self.forms.uploaded(upload) {
                    let texels = self.host.texels(self.forms, upload, size);
                    self.write_texels(to.texture, to.mip_level, &to.origin, size.into(), &texels);
                }
                self.history.has_mipmaps[to.texture] = false;
            }
            Action::WriteTexture(to) => {
                let texels = self.host.data[to.data].get(to.offset as usize..).unwrap_or_default();
                self.write_texels(to.texture, to.mip_level, &to.origin, to.extent(), texels);
                self.history.has_mipmaps[to.texture] = false;
            }
            Action::CopyBuffer(copy) => self.pending.encoder().copy_buffer_to_buffer(
                buffer(copy.source),
                copy.source_offset.into(),
                buffer(copy.destination),
                copy.destination_offset.into(),
                u64::from(copy.size),
            ),
            Action::CopyTexture(copy) => {
                let from = self.texture_end(&copy.source);
                let to = self.texture_end(&copy.destination);
                let size = self.forms.copied(copy, self.canvas_size());
                self.pending.encoder().copy_texture_to_texture(from, to, size.into());
            }
            Action::CopyBufferToTexture(copy) => {
                let from = self.buffer_end(&copy.source);
                let to = self.texture_end(&copy.destination);
                self.pending.encoder().copy_buffer_to_texture(
                    from,
                    to,
                    Extent::from(triple(&copy.size, 1)).into(),
                );
            }
            Action::CopyTextureToBuffer(copy) => {
                let from = self.texture_end(&copy.source);
                let to = self.buffer_end(&copy.destination);
                self.pending.encoder().copy_texture_to_buffer(
                    from,
                    to,
                    Extent::from(triple(&copy.size, 1)).into(),
                );
            }
            &Action::ClearBuffer(ClearBuffer { buffer: id, offset, size }) => {
                self.pending.encoder().clear_buffer(buffer(id), offset.into(), size.map(u64::from));
            }
            Action::CopySamples(copy) => {
                let voice = &mut self.host.voices[copy.track];
                let encoder = self.pending.encoder();
                let first = sample_at(self.inputs.time) - CopySamples::COUNT as i64;
                let filled = voice.fill(self.forms, &self.objects.queue, encoder, first, CopySamples::COUNT);
                filled.map_err(|problem| Invalid::new(self.forms, copy.track, problem))?;
                encoder.copy_buffer_to_buffer(&voice.buffer, 0, buffer(copy.buffer), 0, CopySamples::BYTES);
            }
            Action::Resolve(resolve) => self.pending.encoder().resolve_query_set(
                &resources.query_sets[resolve.query_set],
                resolve.first_query..resolve.first_query.saturating_add(resolve.query_count),
                buffer(resolve.destination),
                resolve.destination_offset.into(),
            ),
            &Action::SwapTexture(SwapTexture { texture }) => {
                self.history.swaps[texture] = !self.history.swaps[texture];
            }
            &Action::GenerateMipmaps(GenerateMipmaps { texture, .. }) => self.generate_mipmaps(texture),
        }
        Ok(())
    }

    /// Fills a texture's mip levels from the first, if it is one of those that have them generated.
    pub fn generate_mipmaps(&mut self, texture: Id<Texture>) {
        if let Some(chains) = &self.objects.bindings.chains[texture] {
            chains.at(self.instance(texture, 0)).encode(self.pending.encoder());
        }
        self.history.has_mipmaps[texture] = true;
    }

    /// The instance of a texture that queues work on.
    fn texture(&self, id: Id<Texture>) -> &'a wgpu::Texture {
        self.objects.resources.textures[id].at(self.instance(id, 0)).texture()
    }

    fn write_buffer(&mut self, write: &WriteBuffer) -> Result<(), Invalid> {
        let size = match write.size_of {
            Some(texture) => self.objects.resources.extent(texture).size(),
            None => self.canvas_size(),
        };
        let objects = self.objects;
        let buffer = objects.resources.buffers[write.buffer].first();
        objects.queue.write_buffer(buffer, write.offset.into(), self.source(write.data, size)?);
        Ok(())
    }

    /// The bytes that `source` gives now, for a picture of that size.
    fn source(&mut self, source: Source, size: Size) -> Result<&[u8], Invalid> {
        let inputs = self.inputs;
        let history = &*self.history;
        let time = inputs.time as f32;
        let width = size.width as f32;
        let height = size.height as f32;
        let aspect = width / height;
        let bytes = &mut self.host.scratch;
        bytes.clear();
        match source {
            Source::Inputs => PngineInputs { time, width, height, aspect }.write(bytes),
            Source::SceneTime => SceneTimeInputs { time, width, height }.write(bytes),
            Source::Frame => {
                let frame = history.clock.next_draw as u32;
                let delta = inputs.delta as f32;
                let resized = history.clock.is_resized.into();
                FrameInputs { time, width, height, aspect, frame, iteration: 0, delta, resized }.write(bytes);
            }
            Source::Timeline => {
                let [progress, beat] =
                    [self.timeline.progress(inputs.time), self.timeline.beats(inputs.time)];
                TimelineInputs { progress: progress as f32, beat: beat as f32 }.write(bytes);
            }
            Source::Pointer => inputs.pointer.input().write(bytes),
            Source::Keyboard => inputs.keyboard.input().write(bytes),
            Source::Date => inputs.date.input().write(bytes),
            Source::Drag => history.drag.input(size).write(bytes),
            Source::Data(data) => return Ok(&self.host.data[data]),
            Source::Call(id) => {
                let arguments = self.forms[id].args.iter().map(|argument| match argument {
                    Argument::Number(number) => *number,
                    Argument::CanvasWidth => size.width.into(),
                    Argument::CanvasHeight => size.height.into(),
                    Argument::TimeTotal => inputs.time,
                    Argument::TimeDelta => {
                        history.clock.previous_time.map_or(0.0, |previous| inputs.time - previous)
                    }
                });
                return self
                    .host
                    .wasm
                    .call(id, arguments)
                    .map_err(|problem| Invalid::new(self.forms, id, problem));
            }
        }
        Ok(&self.host.scratch)
    }

    /// Writes texels that have no gap between their rows.
    pub fn write_texels(
        &self,
        texture: Id<Texture>,
        mip_level: u32,
        origin: &[u32],
        size: Extent,
        texels: &[u8],
    ) {
        let [x, y, z] = triple(origin, 0);
        let target = wgpu::TexelCopyTextureInfo {
            texture: self.texture(texture),
            mip_level,
            origin: wgpu::Origin3d { x, y, z },
            aspect: wgpu::TextureAspect::All,
        };
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(size.width.saturating_mul(self.forms[texture].format.texel_size())),
            rows_per_image: Some(size.height),
        };
        self.objects.queue.write_texture(target, texels, layout, size.into());
    }

    fn texture_end(&mut self, end: &CopyEnd) -> wgpu::TexelCopyTextureInfo<'a> {
        let texture = match self.forms.texture_of(end.texture) {
            Some(texture) => self.texture(texture),
            None => {
                self.define_canvas();
                self.canvas.texture()
            }
        };
        let [x, y, z] = triple(&end.origin, 0);
        let origin = wgpu::Origin3d { x, y, z };
        wgpu::TexelCopyTextureInfo { texture, mip_level: end.mip_level, origin, aspect: end.aspect.into() }
    }

    fn buffer_end(&self, end: &BufferEnd) -> wgpu::TexelCopyBufferInfo<'a> {
        let BufferEnd { buffer, offset, bytes_per_row, rows_per_image } = *end;
        wgpu::TexelCopyBufferInfo {
            buffer: self.objects.resources.buffers[buffer].first(),
            layout: wgpu::TexelCopyBufferLayout { offset: offset.into(), bytes_per_row, rows_per_image },
        }
    }
}
