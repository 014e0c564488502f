//! Draws the pictures that a player makes itself, with the shader that the format specifies.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use super::cover;
use super::present::begin_cleared;

const SHADER: &str = include_str!("../../format-spec/pictures.wgsl");

/// What a [`Painting`] draws.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subject {
    TestCard,
    /// A host's picture, into a texture that has mip levels.
    Copy,
    /// A layer's canvas, with an alpha of 1.
    Opaque,
    /// A layer's premultiplied canvas, with straight alpha.
    Straightened,
}

impl Subject {
    fn entry_point(self) -> &'static str {
        match self {
            Self::TestCard => "test_card",
            Self::Copy => "copy",
            Self::Opaque => "opaque",
            Self::Straightened => "straighten",
        }
    }
}

/// Makes the pipeline for each subject and format on first use, so that a program with no input and no layer pays nothing.
#[derive(Clone, Default)]
pub struct Painter {
    module: Arc<OnceLock<wgpu::ShaderModule>>,
    pipelines: Arc<Mutex<HashMap<(Subject, wgpu::TextureFormat), wgpu::RenderPipeline>>>,
}

/// A pass that covers the first mip level of one texture.
pub struct Painting {
    pipeline: wgpu::RenderPipeline,
    source: Option<wgpu::BindGroup>,
    target: wgpu::TextureView,
}

impl Painter {
    /// Every subject but the test card needs a `source`, of the target's size.
    pub fn painting(
        &self,
        device: &wgpu::Device,
        subject: Subject,
        source: Option<&wgpu::TextureView>,
        target: &wgpu::Texture,
    ) -> Painting {
        let module = self.module.get_or_init(|| {
            let source = wgpu::ShaderSource::Wgsl(SHADER.into());
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: Some("pictures"), source })
        });
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let build = || cover::pipeline(device, module, subject.entry_point(), &[], target.format());
        let pipeline = &*pipelines.entry((subject, target.format())).or_insert_with(build);
        let bind = |view| {
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &pipeline.get_bind_group_layout(0),
                entries: &[wgpu::BindGroupEntry {
                    binding: 0,
                    resource: wgpu::BindingResource::TextureView(view),
                }],
            })
        };
        let first_level = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
        Painting {
            pipeline: pipeline.clone(),
            source: source.map(bind),
            target: target.create_view(&first_level),
        }
    }
}

impl Painting {
    pub fn encode(&self, encoder: &mut wgpu::CommandEncoder) {
        let mut pass = self.begin(encoder);
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, self.source.as_ref(), &[]);
        pass.draw(0..3, 0..1);
    }

    /// Fills the target with zeros instead.
    pub fn erase(&self, encoder: &mut wgpu::CommandEncoder) {
        self.begin(encoder);
    }

    fn begin<'a>(&self, encoder: &'a mut wgpu::CommandEncoder) -> wgpu::RenderPass<'a> {
        begin_cleared(encoder, &self.target, wgpu::Color::TRANSPARENT)
    }
}
