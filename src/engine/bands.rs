//! The buffer that holds colours between a [compute shader](super::shading) and its resolve, and the passes that fill and empty it.
//!
//! All passes share the one buffer. A target that is too large for it is drawn in bands of rows.

use std::ops::{Range, RangeInclusive};

use pngine_wgsl::simplify::Compute;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

use super::EngineError;
use super::builder::Builder;
use super::pipelines::Pipelines;
use super::shading::ComputeShader;
use super::stopwatch::Stamps;
use crate::program::{Id, RenderPass, Size, Table};

/// The size of the buffer, if a pass needs as much: what is left of the memory budget, within these bounds.
const BUFFER_BYTES: RangeInclusive<u64> = 4 << 20..=64 << 20;
/// The bytes from one band's uniform to the next. Every device can bind a buffer at a multiple of this.
const UNIFORM_STRIDE: usize = 256;

/// The bands of each pass that a compute shader shades.
pub struct Bands(Table<RenderPass, Option<Banded>>);

/// One pass, as bands.
pub struct Banded {
    shader: ComputeShader,
    resolver: wgpu::RenderPipeline,
    width: u32,
    bands: Vec<Band>,
}

struct Band {
    rows: Range<u32>,
    for_shader: wgpu::BindGroup,
    for_resolver: wgpu::BindGroup,
}

/// How the target of a pass is cut into bands.
struct Cut<'a> {
    pass: Id<RenderPass>,
    shader: &'a ComputeShader,
    resolver: &'a wgpu::RenderPipeline,
    size: Size,
    /// The rows of each band but the last.
    rows: u32,
}

impl Bands {
    /// The bands for a canvas of that size.
    pub fn new(
        builder: Builder<'_>,
        pipelines: &Pipelines,
        canvas: Size,
        memory_budget: u64,
    ) -> Result<Self, EngineError> {
        let Builder { device, forms, .. } = builder;
        let spare = memory_budget.saturating_sub(forms.gpu_memory(canvas));
        let capacity = spare.clamp(*BUFFER_BYTES.start(), *BUFFER_BYTES.end());
        let cut = |(pass, form): (Id<RenderPass>, &RenderPass)| {
            let shader = pipelines.compute_shader(form)?;
            let size = forms.surface_extent(form.surfaces().next()?, forms.canvas_of(pass, canvas)).size();
            let tiles = capacity / bytes(shader, size.width, Compute::TILE).max(1);
            let rows = (tiles.max(1) as u32 * Compute::TILE).min(size.height);
            Some(Cut { pass, shader, resolver: &pipelines.render[form.pipeline?], size, rows })
        };
        let cuts: Vec<_> = forms.render_passes.entries().filter_map(cut).collect();
        let mut passes = forms.render_passes.map(|_| None);
        if let Some(largest) = cuts.iter().max_by_key(|cut| cut.bytes()) {
            let descriptor = wgpu::BufferDescriptor {
                label: Some("colours"),
                size: largest.bytes(),
                usage: wgpu::BufferUsages::STORAGE,
                mapped_at_creation: false,
            };
            let colors = builder.one(largest.pass, || device.create_buffer(&descriptor))?;
            for cut in &cuts {
                passes[cut.pass] = Some(builder.one(cut.pass, || cut.bind(device, &colors))?);
            }
        }
        Ok(Self(passes))
    }

    /// `None` if the pass runs as it is written.
    pub fn of(&self, pass: Id<RenderPass>) -> Option<&Banded> {
        self.0[pass].as_ref()
    }
}

fn bytes(shader: &ComputeShader, width: u32, rows: u32) -> u64 {
    u64::from(shader.pixel_bytes) * u64::from(width) * u64::from(rows)
}

impl Cut<'_> {
    fn bytes(&self) -> u64 {
        bytes(self.shader, self.size.width, self.rows)
    }

    fn bind(&self, device: &wgpu::Device, colors: &wgpu::Buffer) -> Banded {
        let Self { shader, resolver, size: Size { width, height }, rows, .. } = *self;
        let tops = || (0..height).step_by(rows as usize);
        let mut contents = Vec::new();
        for top in tops() {
            contents.extend([width, height, top].map(u32::to_le_bytes).as_flattened());
            contents.resize(contents.len().next_multiple_of(UNIFORM_STRIDE), 0);
        }
        let usage = wgpu::BufferUsages::UNIFORM;
        let uniforms =
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents: &contents, usage });

        let layouts =
            [shader.pipeline.get_bind_group_layout(shader.band_slot), resolver.get_bind_group_layout(0)];
        let band = |(index, top): (usize, u32)| {
            let uniform = wgpu::BufferBinding {
                buffer: &uniforms,
                offset: (index * UNIFORM_STRIDE) as u64,
                size: wgpu::BufferSize::new(UNIFORM_STRIDE as u64),
            };
            let entries = &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::Buffer(uniform) },
                wgpu::BindGroupEntry { binding: 1, resource: colors.as_entire_binding() },
            ];
            let [for_shader, for_resolver] = layouts.each_ref().map(|layout| {
                device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
            });
            Band { rows: top..height.min(top + rows), for_shader, for_resolver }
        };
        let bands = tops().enumerate().map(band).collect();
        Banded { shader: shader.clone(), resolver: resolver.clone(), width, bands }
    }
}

impl Banded {
    /// Shades and resolves each band. `bind` sets the pass's own groups, and `prepare` its blend constant.
    pub fn encode(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        attachments: &[Option<wgpu::RenderPassColorAttachment<'_>>],
        stamps: Option<&Stamps>,
        bind: impl Fn(&mut wgpu::ComputePass<'_>),
        prepare: impl Fn(&mut wgpu::RenderPass<'_>),
    ) {
        for (index, band) in self.bands.iter().enumerate() {
            let (is_first, is_last) = (index == 0, index + 1 == self.bands.len());
            let rows = band.rows.end - band.rows.start;

            let begin = stamps.filter(|_| is_first).map(Stamps::for_compute_pass);
            let timestamp_writes =
                begin.map(|both| wgpu::ComputePassTimestampWrites { end_of_pass_write_index: None, ..both });
            let mut pass =
                encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            pass.set_pipeline(&self.shader.pipeline);
            bind(&mut pass);
            pass.set_bind_group(self.shader.band_slot, &band.for_shader, &[]);
            pass.dispatch_workgroups(self.width.div_ceil(Compute::TILE), rows.div_ceil(Compute::TILE), 1);
            drop(pass);

            // A load or a store applies to a whole attachment, so the pass's own go before the first band and
            // after the last.
            let mut attachments = attachments.to_vec();
            for wgpu::RenderPassColorAttachment { ops, .. } in attachments.iter_mut().flatten() {
                ops.load = if is_first { ops.load } else { wgpu::LoadOp::Load };
                ops.store = if is_last { ops.store } else { wgpu::StoreOp::Store };
            }
            let end = stamps.filter(|_| is_last).map(Stamps::for_render_pass);
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                color_attachments: &attachments,
                timestamp_writes: end.map(|both| wgpu::RenderPassTimestampWrites {
                    beginning_of_pass_write_index: None,
                    ..both
                }),
                ..Default::default()
            });
            pass.set_pipeline(&self.resolver);
            prepare(&mut pass);
            pass.set_bind_group(0, &band.for_resolver, &[]);
            pass.set_scissor_rect(0, band.rows.start, self.width, rows);
            pass.draw(0..3, 0..1);
        }
    }
}
