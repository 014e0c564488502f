//! Follows a draw, and reads the pictures that a request asks about as they are made.

use std::collections::HashMap;

use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::lens::{Lens, Reading, Source};
use super::numbers::Channels;
use super::outputs::{Pass, passes};
use super::subjects::Subject;
use super::{Findings, PassFindings, Request};
use crate::engine::frame::{Drawing, Follower};
use crate::engine::present::create_canvas;
use crate::engine::stopwatch::Times;
use crate::engine::{Engine, EngineError};
use crate::program::{Forms, Frame, Id, Task};

/// The bytes from one of the shader's `Range`s to the next. Every device can bind a buffer at a multiple of this.
const RANGE_STRIDE: usize = 256;
/// Each pass has a range for its first picture, and one for all its others.
const PASS_STRIDE: usize = 2 * RANGE_STRIDE;
/// The word of a range that says whether there was a NaN. It is the last.
const NAN_WORD: usize = 8;
const OUTPUT_USAGE: BufferUsages = BufferUsages::STORAGE.union(BufferUsages::COPY_SRC);

pub struct Observer {
    passes: Vec<Pass>,
    /// Where each pass is in `passes`.
    positions: HashMap<Task, usize>,
    lens: Lens,
    request: Request,
    subject: Subject,
    /// Whether this draw has looked at the subject yet.
    has_looked: bool,
    picture: Option<wgpu::TextureView>,
    probed: Option<Result<Probed, EngineError>>,
    ranges: Option<wgpu::Buffer>,
    /// What the first picture holds, for each pass that this draw has measured.
    measured: HashMap<Task, Channels>,
}

/// A texel on its way from the GPU.
struct Probed {
    at: [u32; 2],
    channels: Channels,
    buffer: wgpu::Buffer,
}

impl Follower for Observer {
    fn after_pass(&mut self, pass: Task, drawing: &mut Drawing<'_>) {
        self.measure(pass, drawing);
        if self.subject.after == Some(pass) {
            self.look(self.subject.output.after_pass(drawing), drawing);
        }
    }

    fn after_frame(&mut self, drawing: &mut Drawing<'_>) {
        if !self.has_looked {
            self.look_at_end(drawing);
        }
        if let Some(picture) = self.picture.as_ref().filter(|_| self.request.covers_canvas) {
            let (from, to) = (picture.texture(), drawing.canvas.texture());
            drawing.pending.encoder().copy_texture_to_texture(
                from.as_image_copy(),
                to.as_image_copy(),
                to.size(),
            );
        }
    }
}

impl Observer {
    pub fn new(forms: &Forms, frame: Id<Frame>) -> Self {
        let passes = passes(forms, frame);
        Self {
            positions: passes.iter().enumerate().map(|(position, pass)| (pass.task, position)).collect(),
            passes,
            lens: Lens::default(),
            request: Request::default(),
            subject: Subject::CANVAS,
            has_looked: false,
            picture: None,
            probed: None,
            ranges: None,
            measured: HashMap::new(),
        }
    }

    pub fn ask(&mut self, forms: &Forms, request: &Request) -> Result<(), EngineError> {
        if request.shown != self.request.shown {
            let find = |name: &String| Subject::find(forms, &self.passes, name);
            self.subject = request.shown.as_ref().map_or(Ok(Subject::CANVAS), find)?;
            self.picture = None;
        }
        self.request.clone_from(request);
        Ok(())
    }

    pub fn picture(&self) -> Option<&wgpu::TextureView> {
        self.picture.as_ref()
    }

    pub fn begin_draw(&mut self, device: &wgpu::Device) {
        self.has_looked = false;
        self.measured.clear();
        let size = (self.passes.len() * PASS_STRIDE) as u64;
        let zeros =
            wgpu::BufferDescriptor { label: None, size, usage: OUTPUT_USAGE, mapped_at_creation: false };
        self.ranges = (self.request.ranges && size > 0).then(|| device.create_buffer(&zeros));
    }

    fn measure(&mut self, pass: Task, drawing: &mut Drawing<'_>) {
        let Some((buffer, &position)) = self.ranges.as_ref().zip(self.positions.get(&pass)) else { return };
        let device = &drawing.objects.device;
        for (index, output) in self.passes[position].outputs.iter().enumerate() {
            let Some(source) = output.after_pass(drawing) else { continue };
            let offset = (position * PASS_STRIDE + index.min(1) * RANGE_STRIDE) as u64;
            let range =
                wgpu::BufferBinding { buffer, offset, size: wgpu::BufferSize::new(RANGE_STRIDE as u64) };
            self.lens.read(device, drawing.pending.encoder(), &source, Reading::Measure, range);
            if index == 0 {
                self.measured.insert(pass, source.channels());
            }
        }
    }

    /// Shows and probes the subject, as a whole draw has left it.
    pub fn look_at_end(&mut self, drawing: &mut Drawing<'_>) {
        self.look(self.subject.output.after_frame(drawing), drawing);
    }

    fn look(&mut self, source: Option<Source>, drawing: &mut Drawing<'_>) {
        self.has_looked = true;
        self.probed = None;
        let Some(source) = source else { return };
        if self.request.shown.is_some() {
            self.show(&source, drawing);
        }
        self.probed =
            self.request.probe.map(|place| Ok(self.probe(&source, place.within(source.size)?, drawing)));
    }

    fn show(&mut self, source: &Source, drawing: &mut Drawing<'_>) {
        let (device, size) = (&drawing.objects.device, drawing.outer_size);
        self.picture.take_if(|picture| picture.texture().size() != size.into());
        let picture = self.picture.get_or_insert_with(|| create_canvas(device, size, drawing.outer_format));
        self.lens.show(device, drawing.pending.encoder(), source, picture);
    }

    fn probe(&mut self, source: &Source, at: [u32; 2], drawing: &mut Drawing<'_>) -> Probed {
        let device = &drawing.objects.device;
        let position = [at[0], at[1], 0, 0].map(u32::to_le_bytes);
        let descriptor =
            BufferInitDescriptor { label: None, contents: position.as_flattened(), usage: OUTPUT_USAGE };
        let buffer = device.create_buffer_init(&descriptor);
        self.lens.read(
            device,
            drawing.pending.encoder(),
            source,
            Reading::Probe,
            buffer.as_entire_buffer_binding(),
        );
        Probed { at, channels: source.channels(), buffer }
    }

    /// Waits for the last draw of `engine`.
    pub fn read(&self, engine: &Engine, times: &Times) -> Result<Findings, EngineError> {
        let words = |buffer: &wgpu::Buffer| -> Result<Vec<u32>, EngineError> {
            Ok(engine.read(buffer)?.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
        };
        let texel = match &self.probed {
            Some(Ok(Probed { at, channels, buffer })) => Some(channels.texel(*at, &words(buffer)?)),
            Some(Err(error)) => return Err(error.clone()),
            None => None,
        };
        let ranges = self.ranges.as_ref().map(words).transpose()?.unwrap_or_default();
        let mut ranges = ranges.chunks(PASS_STRIDE / 4);
        let passes = self.passes.iter().map(|Pass { task, name, outputs }| {
            let words = ranges.next().unwrap_or_default();
            PassFindings {
                name: name.clone(),
                can_be_shown: outputs
                    .first()
                    .is_some_and(|output| output.is_readable(engine.program.forms())),
                is_shaded_by_compute: matches!(*task, Task::Render(id) if engine.objects.bands.of(id).is_some()),
                milliseconds: times.passes.get(task).copied(),
                range: self.measured.get(task).map(|channels| channels.range(words)),
                has_nan: words.chunks(RANGE_STRIDE / 4).any(|range| range[NAN_WORD] != 0),
            }
        });
        Ok(Findings { passes: passes.collect(), milliseconds: times.whole, texel })
    }
}
