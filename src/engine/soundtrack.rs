//! All of a program's sound, mixed, for a host to play or to record.

use std::time::Duration;

use super::builder::Builder;
use super::error::scoped;
use super::tracks::Voice;
use super::{Engine, EngineError, gpu};
use crate::program::{Id, Program, SAMPLE_RATE, Table, Track};

/// The most samples that are made at a time.
const BLOCK: usize = 1 << 15;

/// A program's sound, which can be read at any place and on any thread. It depends on no draw.
pub struct Soundtrack {
    /// The longest that a sound shader may take over a part of a second. At first 100 s.
    pub timeout: Duration,
    program: Program,
    device: wgpu::Device,
    queue: wgpu::Queue,
    voices: Table<Track, Voice>,
    /// The tracks that are mixed.
    heard: Vec<Id<Track>>,
    readback: wgpu::Buffer,
}

impl Engine {
    /// The program's sound, or `None` if it has none.
    pub fn soundtrack(&self) -> Result<Option<Soundtrack>, EngineError> {
        let device = &self.objects.device;
        let queue = &self.objects.queue;
        let forms = self.program.forms();
        let heard: Vec<_> = forms.tracks.ids().filter(|id| !self.host.voices[*id].is_fed_by_host()).collect();
        if heard.is_empty() {
            return Ok(None);
        }
        let readback = wgpu::BufferDescriptor {
            label: Some("sound"),
            size: BLOCK as u64 * 8,
            usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
            mapped_at_creation: false,
        };
        Ok(Some(Soundtrack {
            timeout: Duration::from_secs(100),
            program: self.program.clone(),
            device: device.clone(),
            queue: queue.clone(),
            voices: self.objects.pipelines.voices(Builder { device, queue, forms }, BLOCK)?,
            heard,
            readback: scoped(device, || device.create_buffer(&readback))
                .map_err(|_| EngineError::OutOfMemory)?,
        }))
    }
}

impl Soundtrack {
    /// Samples a second. Sample `k` plays at `k / RATE` seconds on the program's clock.
    pub const RATE: u32 = SAMPLE_RATE;

    /// Fills `samples` from the sample `first` on, with left and right each from −1 to 1.
    ///
    /// A sound shader runs on the device, so this waits for it, and for the draws that were submitted before.
    pub fn read(&mut self, first: i64, samples: &mut [[f32; 2]]) -> Result<(), EngineError> {
        for (start, mixed) in (first..).step_by(BLOCK).zip(samples.chunks_mut(BLOCK)) {
            mixed.fill([0.0; 2]);
            for id in self.heard.clone() {
                self.add_track(id, start, mixed)?;
            }
            let limit = |sum: &mut f32| *sum = if sum.is_nan() { 0.0 } else { sum.clamp(-1.0, 1.0) };
            mixed.as_flattened_mut().iter_mut().for_each(limit);
        }
        Ok(())
    }

    /// Adds what one track plays from the clock's sample `played` on.
    fn add_track(
        &mut self,
        id: Id<Track>,
        mut played: i64,
        mut mixed: &mut [[f32; 2]],
    ) -> Result<(), EngineError> {
        let volume = self.program.forms()[id].volume;
        while !mixed.is_empty() {
            let stretch = self.program.forms().stretch(&self.program.forms()[id], played);
            let length = stretch.length.min(mixed.len() as i64);
            let (sums, rest) = mixed.split_at_mut(length as usize);
            mixed = rest;
            played += length;
            let Some(first) = stretch.first else { continue };
            let own = self.samples_of(id, first, sums.len())?;
            for (sum, sample) in sums.as_flattened_mut().iter_mut().zip(own.as_flattened()) {
                // A sound shader may write NaN or infinity.
                *sum += if sample.is_finite() { sample * volume } else { 0.0 };
            }
        }
        Ok(())
    }

    fn samples_of(&mut self, id: Id<Track>, first: i64, count: usize) -> Result<Vec<[f32; 2]>, EngineError> {
        let device = &self.device;
        let queue = &self.queue;
        let forms = self.program.forms();
        let builder = Builder { device, queue, forms };
        let voice = &mut self.voices[id];
        let mut samples = vec![[0.0; 2]; count];
        if let Some(file) = voice.file() {
            file.read(forms, &forms[id], first, &mut samples)
                .map_err(|problem| builder.refuse(id, problem))?;
            return Ok(samples);
        }
        let (sender, mapped) = std::sync::mpsc::channel();
        let submitted = builder.one(id, || {
            let mut encoder = device.create_command_encoder(&Default::default());
            voice.fill(forms, queue, &mut encoder, first, count)?;
            encoder.copy_buffer_to_buffer(&voice.buffer, 0, &self.readback, 0, count as u64 * 8);
            let submission = queue.submit([encoder.finish()]);
            self.readback.map_async(wgpu::MapMode::Read, .., move |result| _ = sender.send(result));
            Ok::<_, String>(submission)
        });
        let submission = submitted?.map_err(|problem| builder.refuse(id, problem))?;
        if let Err(error) = gpu::wait(device, submission, self.timeout, 0) {
            // Dropping the device would wait for the same work.
            std::mem::forget((device.clone(), queue.clone()));
            let is_late = matches!(error, EngineError::Timeout { .. });
            return Err(if is_late { EngineError::SoundTimeout(self.timeout) } else { error });
        }
        // The thread that draws may have seen the work end first, and be about to run the mapping callback.
        let lost = || EngineError::DeviceLost("it gave back no sound".into());
        mapped.recv_timeout(self.timeout).map_err(|_| lost())?.map_err(|_| lost())?;
        let bytes = self.readback.get_mapped_range(..).map_err(|_| lost())?;
        let numbers = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes);
        samples.as_flattened_mut().iter_mut().zip(numbers).for_each(|(sample, number)| *sample = number);
        drop(bytes);
        self.readback.unmap();
        Ok(samples)
    }
}
