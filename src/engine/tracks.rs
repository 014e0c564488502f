//! Puts a track's samples in a buffer: a file's by decoding it, and a pipeline's by running it.

use super::EngineError;
use super::builder::Builder;
use crate::program::{Forms, Id, Track};

/// The samples that one workgroup of a track's pipeline computes.
const WORKGROUP: usize = 64;

/// Produces one track's samples, a block at a time.
pub struct Voice {
    track: Track,
    maker: Maker,
    /// Holds the samples that were asked for last.
    pub buffer: wgpu::Buffer,
}

enum Maker {
    File(Box<FileReader>),
    Pipeline {
        pipeline: wgpu::ComputePipeline,
        group: wgpu::BindGroup,
        first: wgpu::Buffer,
    },
    /// The host writes the samples before each draw.
    #[cfg_attr(not(feature = "window"), expect(dead_code, reason = "only the window has a microphone"))]
    Host,
}

impl Voice {
    /// For at most `capacity` samples at a time, which is a multiple of 64. `pipeline` is the track's, if it has one.
    pub fn new(
        builder: Builder<'_>,
        id: Id<Track>,
        pipeline: Option<&wgpu::ComputePipeline>,
        capacity: usize,
    ) -> Result<Self, EngineError> {
        use wgpu::BufferUsages as Usages;

        let Builder { device, forms, .. } = builder;
        let create = |size, usage| {
            let label = Some(forms[id].name.as_str());
            device.create_buffer(&wgpu::BufferDescriptor { label, size, usage, mapped_at_creation: false })
        };
        builder.one(id, || {
            let buffer = create(capacity as u64 * 8, Usages::STORAGE | Usages::COPY_SRC | Usages::COPY_DST);
            let maker = match pipeline {
                None => Maker::File(Box::default()),
                Some(pipeline) => {
                    let first = create(16, Usages::UNIFORM | Usages::COPY_DST);
                    let entry = |binding, buffer| wgpu::BindGroupEntry {
                        binding,
                        resource: wgpu::Buffer::as_entire_binding(buffer),
                    };
                    let group = device.create_bind_group(&wgpu::BindGroupDescriptor {
                        label: Some(&forms[id].name),
                        layout: &pipeline.get_bind_group_layout(0),
                        entries: &[entry(0, &buffer), entry(1, &first)],
                    });
                    Maker::Pipeline { pipeline: pipeline.clone(), group, first }
                }
            };
            Self { track: forms[id].clone(), maker, buffer }
        })
    }

    /// The reader of its file, if it has one.
    pub fn file(&mut self) -> Option<&mut FileReader> {
        if let Maker::File(file) = &mut self.maker { Some(file) } else { None }
    }

    pub fn is_fed_by_host(&self) -> bool {
        matches!(self.maker, Maker::Host)
    }

    /// Has [`Self::buffer`] hold `count` samples from the clock's sample `first` on, for the commands that follow
    /// in `encoder`. Between two submits, every call must ask for the same samples.
    pub fn fill(
        &mut self,
        forms: &Forms,
        queue: &wgpu::Queue,
        encoder: &mut wgpu::CommandEncoder,
        first: i64,
        count: usize,
    ) -> Result<(), String> {
        match &mut self.maker {
            Maker::File(file) => {
                let mut samples = vec![[0.0; 2]; count];
                file.read(forms, &self.track, first, &mut samples)?;
                write(queue, &self.buffer, &samples);
            }
            Maker::Pipeline { pipeline, group, first: first_buffer } => {
                queue.write_buffer(first_buffer, 0, &self.track.reduce(first).to_le_bytes());
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &*group, &[]);
                pass.dispatch_workgroups(count.div_ceil(WORKGROUP) as u32, 1, 1);
            }
            Maker::Host => {}
        }
        Ok(())
    }
}

fn write(queue: &wgpu::Queue, buffer: &wgpu::Buffer, samples: &[[f32; 2]]) {
    let bytes: Vec<_> = samples.as_flattened().iter().flat_map(|it| it.to_le_bytes()).collect();
    queue.write_buffer(buffer, 0, &bytes);
}

#[cfg(feature = "window")]
impl super::Engine {
    /// Has the draws read `samples` in place of the first `audio`'s own, which soundtracks then leave out.
    pub(crate) fn feed_audio(&mut self, samples: &[[f32; 2]; crate::program::CopySamples::COUNT]) {
        if let Some(track) = self.program.forms().first_audio() {
            let voice = &mut self.host.voices[track];
            voice.maker = Maker::Host;
            write(&self.objects.queue, &voice.buffer, samples);
        }
    }
}

/// Opens a track's file when a sample of it is first needed, which a draw at time 0 does not.
#[derive(Default)]
pub struct FileReader {
    #[cfg(feature = "sound")]
    opened: Option<crate::sound::FileTrack>,
}

impl FileReader {
    /// Fills `samples`, which are silent, from the clock's sample `first` on.
    #[cfg(feature = "sound")]
    pub fn read(
        &mut self,
        forms: &Forms,
        track: &Track,
        first: i64,
        samples: &mut [[f32; 2]],
    ) -> Result<(), String> {
        let Some(file) = track.file else { return Ok(()) };
        if first + samples.len() as i64 <= 0 {
            return Ok(());
        }
        let read = || {
            let opened = match &mut self.opened {
                Some(opened) => opened,
                none => none.insert(crate::sound::FileTrack::new(track, forms[file].shared())?),
            };
            opened.read(first, samples);
            Ok(())
        };
        crate::workers::survive(read).unwrap_or_else(|_| Err("its sound file is damaged".into()))
    }

    #[cfg(not(feature = "sound"))]
    pub fn read(&mut self, _: &Forms, _: &Track, _: i64, _: &mut [[f32; 2]]) -> Result<(), String> {
        Err("its samples are in a file, which needs the crate's feature `sound`".into())
    }
}
