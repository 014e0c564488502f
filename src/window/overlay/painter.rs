//! Draws egui's triangles with wgpu. The egui-wgpu crate would, but it is for an older wgpu.

use std::sync::Arc;

use egui::epaint::{ClippedPrimitive, Primitive};
use egui::{ColorImage, Rect, Vec2};
use wgpu::util::{BufferInitDescriptor, DeviceExt, TextureDataOrder};

use crate::engine::Gpu;

const ATTRIBUTES: [wgpu::VertexAttribute; 3] =
    wgpu::vertex_attr_array![0 => Float32x2, 1 => Float32x2, 2 => Unorm8x4];
const VERTEX_BYTES: u64 = 20;

/// One layout of the overlay, with all that is needed to paint it on any device.
pub struct Layer {
    pub(super) primitives: Vec<ClippedPrimitive>,
    pub(super) atlas: Arc<ColorImage>,
    pub(super) pixels_per_point: f32,
}

pub struct Painter {
    gpu: Gpu,
    pipeline: wgpu::RenderPipeline,
    /// The atlas that was last uploaded, and the group that binds it.
    atlas: Option<(Arc<ColorImage>, wgpu::BindGroup)>,
}

/// A layer's meshes, joined.
#[derive(Default)]
struct Geometry {
    vertices: Vec<u8>,
    indices: Vec<u8>,
    /// Each mesh's indices, and the pixels that it is clipped to.
    draws: Vec<(std::ops::Range<u32>, Rect)>,
}

impl Painter {
    /// `format` is that of the views that it will paint on.
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let module = gpu.device.create_shader_module(wgpu::include_wgsl!("painter.wgsl"));
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("overlay"),
            layout: None,
            vertex: wgpu::VertexState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[Some(wgpu::VertexBufferLayout {
                    array_stride: VERTEX_BYTES,
                    step_mode: wgpu::VertexStepMode::Vertex,
                    attributes: &ATTRIBUTES,
                })],
            },
            fragment: Some(wgpu::FragmentState {
                module: &module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format,
                    blend: Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING),
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        Self { gpu: gpu.clone(), pipeline, atlas: None }
    }

    /// Paints `layer` over what `target` holds.
    pub fn paint(&mut self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::TextureView, layer: &Layer) {
        let size = Vec2::new(target.texture().width() as f32, target.texture().height() as f32);
        let geometry = Geometry::new(layer, size);
        if geometry.draws.is_empty() {
            return;
        }
        let atlas = self.atlas.take().filter(|(image, _)| Arc::ptr_eq(image, &layer.atlas));
        let atlas = atlas.unwrap_or_else(|| (Arc::clone(&layer.atlas), self.upload(&layer.atlas)));
        let buffer = |contents, usage| {
            self.gpu.device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let vertices = buffer(&geometry.vertices, wgpu::BufferUsages::VERTEX);
        let indices = buffer(&geometry.indices, wgpu::BufferUsages::INDEX);

        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target,
                depth_slice: None,
                resolve_target: None,
                ops: wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store },
            })],
            ..Default::default()
        });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &atlas.1, &[]);
        pass.set_vertex_buffer(0, vertices.slice(..));
        pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
        for (range, clip) in geometry.draws {
            pass.set_scissor_rect(
                clip.min.x as u32,
                clip.min.y as u32,
                clip.width() as u32,
                clip.height() as u32,
            );
            pass.draw_indexed(range, 0, 0..1);
        }
        self.atlas = Some(atlas);
    }

    fn upload(&self, atlas: &ColorImage) -> wgpu::BindGroup {
        let Gpu { device, queue, .. } = &self.gpu;
        let [width, height] = atlas.size.map(|side| side as u32);
        let descriptor = wgpu::TextureDescriptor {
            label: Some("overlay"),
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: wgpu::TextureUsages::TEXTURE_BINDING,
            view_formats: &[],
            texture_binding_view_dimension: None,
        };
        let texels: Vec<_> = atlas.pixels.iter().flat_map(egui::Color32::to_array).collect();
        let texture =
            device.create_texture_with_data(queue, &descriptor, TextureDataOrder::default(), &texels);
        let view = texture.create_view(&Default::default());
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: Some("overlay"),
            layout: &self.pipeline.get_bind_group_layout(0),
            entries: &[
                wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) },
                wgpu::BindGroupEntry { binding: 1, resource: wgpu::BindingResource::Sampler(&sampler) },
            ],
        })
    }
}

impl Geometry {
    /// For a target of `size` pixels.
    fn new(layer: &Layer, size: Vec2) -> Self {
        let mut all = Self::default();
        let target = Rect::from_min_size(egui::Pos2::ZERO, size);
        for ClippedPrimitive { clip_rect, primitive } in &layer.primitives {
            let Primitive::Mesh(mesh) = primitive else { continue };
            let clip = *clip_rect * layer.pixels_per_point;
            let clip = Rect::from_min_max(clip.min.round(), clip.max.round()).intersect(target);
            if !clip.is_positive() || mesh.indices.is_empty() {
                continue;
            }
            let first_vertex = (all.vertices.len() as u64 / VERTEX_BYTES) as u32;
            for vertex in &mesh.vertices {
                let fraction = vertex.pos.to_vec2() * layer.pixels_per_point / size;
                let floats = [fraction.x * 2.0 - 1.0, 1.0 - fraction.y * 2.0, vertex.uv.x, vertex.uv.y];
                all.vertices
                    .extend(floats.into_iter().flat_map(f32::to_le_bytes).chain(vertex.color.to_array()));
            }
            let first = all.draws.last().map_or(0, |(indices, _)| indices.end);
            all.indices.extend(mesh.indices.iter().flat_map(|index| (first_vertex + index).to_le_bytes()));
            all.draws.push((first..first + mesh.indices.len() as u32, clip));
        }
        all
    }
}
