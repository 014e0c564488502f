//! Puts a canvas on the window's surface: opaque, and with the values that the shader wrote.

use wgpu::util::{TextureBlitter, TextureBlitterBuilder};
use wgpu::{CompositeAlphaMode, CurrentSurfaceTexture, TextureFormat, TextureUsages};

use super::error::DisplayError;
use super::link::Surface;
use super::overlay::{Layer, Painter};
use super::wayland::FrameCallbacks;
use crate::engine::{CANVAS_FORMAT, Gpu, begin_cleared, reason, scoped};
use crate::program::Size;

/// Why a picture was not shown.
pub enum PresentError {
    /// Nobody can see the window just now.
    Hidden,
    /// The surface must be configured again, for this reason.
    Outdated(String),
    /// The surface must be replaced.
    Lost,
}

/// A surface, which can only ever be used with one device.
pub struct Screen {
    surface: wgpu::Surface<'static>,
    pub callbacks: FrameCallbacks,
    pub gpu: Gpu,
    config: wgpu::SurfaceConfiguration,
    is_configured: bool,
    /// Built the first time that the canvas cannot simply be copied.
    blitter: Option<TextureBlitter>,
    /// Built when there is first an overlay to paint.
    painter: Option<Painter>,
}

impl Screen {
    pub fn new((surface, callbacks): Surface, gpu: &Gpu) -> Result<Self, DisplayError> {
        let config = configuration(&surface.get_capabilities(&gpu.adapter))
            .ok_or_else(|| DisplayError::Window("the GPU cannot draw to this display".into()))?;
        Ok(Self {
            surface,
            callbacks,
            gpu: gpu.clone(),
            config,
            is_configured: false,
            blitter: None,
            painter: None,
        })
    }

    /// Shows `canvas`, stretched if need be, in a window of that size, with `overlay` on top.
    pub fn show(
        &mut self,
        canvas: &wgpu::TextureView,
        overlay: Option<&Layer>,
        window: Size,
    ) -> Result<(), PresentError> {
        let device = self.gpu.device.clone();
        let shown = scoped(&device, || self.present(canvas, overlay, window));
        let shown = shown.unwrap_or_else(|error| Err(PresentError::Outdated(reason(&error))));
        if shown.is_err() {
            self.callbacks.stop_waiting();
        }
        if matches!(shown, Err(PresentError::Outdated(_))) {
            self.is_configured = false;
        }
        shown
    }

    fn present(
        &mut self,
        canvas: &wgpu::TextureView,
        overlay: Option<&Layer>,
        window: Size,
    ) -> Result<(), PresentError> {
        let side = self.gpu.device.limits().max_texture_dimension_2d;
        let size = Size::new(window.width.min(side), window.height.min(side));
        if !self.is_configured || size != Size::new(self.config.width, self.config.height) {
            self.config.width = size.width;
            self.config.height = size.height;
            let device = &self.gpu.device;
            scoped(device, || self.surface.configure(device, &self.config))
                .map_err(|error| PresentError::Outdated(reason(&error)))?;
            self.is_configured = true;
        }
        let frame = match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(frame) => frame,
            CurrentSurfaceTexture::Suboptimal(frame) => {
                // Configure it again, unless the device's limit keeps it smaller than its window.
                self.is_configured = size != window;
                frame
            }
            CurrentSurfaceTexture::Timeout | CurrentSurfaceTexture::Occluded => {
                return Err(PresentError::Hidden);
            }
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Validation => {
                return Err(PresentError::Outdated("its surface stays out of date".into()));
            }
            CurrentSurfaceTexture::Lost => return Err(PresentError::Lost),
        };
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        let (source, target) = (canvas.texture(), &frame.texture);
        if target.usage().contains(TextureUsages::COPY_DST) && source.size() == target.size() {
            encoder.copy_texture_to_texture(source.as_image_copy(), target.as_image_copy(), source.size());
        } else {
            self.blit(&mut encoder, canvas, &plain_view(target));
        }
        if let Some(layer) = overlay {
            let format = target.format().remove_srgb_suffix();
            let painter = self.painter.get_or_insert_with(|| Painter::new(&self.gpu, format));
            painter.paint(&mut encoder, &plain_view(target), layer);
        }
        self.gpu.queue.submit([encoder.finish()]);
        self.callbacks.ask();
        self.gpu.queue.present(frame);
        Ok(())
    }

    /// Clears `target` to opaque black, then draws the canvas's colour over it and leaves that alpha.
    fn blit(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &wgpu::TextureView,
        target: &wgpu::TextureView,
    ) {
        let (device, format) = (&self.gpu.device, target.texture().format().remove_srgb_suffix());
        drop(begin_cleared(encoder, target, wgpu::Color::BLACK));
        let blitter = self.blitter.get_or_insert_with(|| {
            let alpha = wgpu::BlendComponent {
                src_factor: wgpu::BlendFactor::Zero,
                dst_factor: wgpu::BlendFactor::One,
                operation: wgpu::BlendOperation::Add,
            };
            TextureBlitterBuilder::new(device, format)
                .sample_type(wgpu::FilterMode::Linear)
                .blend_state(wgpu::BlendState { color: wgpu::BlendComponent::REPLACE, alpha })
                .build()
        });
        blitter.copy(device, encoder, canvas, target);
    }
}

/// A view through which values are stored as they are, even if the surface's format is sRGB.
fn plain_view(target: &wgpu::Texture) -> wgpu::TextureView {
    let format = Some(target.format().remove_srgb_suffix());
    target.create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() })
}

/// The best configuration that a surface offers, with no size yet. It has `COPY_DST` only if a canvas's bytes,
/// copied as they are, would look right.
fn configuration(offered: &wgpu::SurfaceCapabilities) -> Option<wgpu::SurfaceConfiguration> {
    // A float surface is read as linear light, and an sRGB one encodes what is drawn to it unless it is
    // viewed in the matching non-sRGB format.
    let rank = |format: &TextureFormat| {
        let plain = format.remove_srgb_suffix();
        (*format == TextureFormat::Rgba16Float, format.has_srgb_suffix(), plain != CANVAS_FORMAT)
    };
    let format = offered.formats.iter().copied().min_by_key(rank)?;
    let plain = format.remove_srgb_suffix();
    let is_opaque = offered.alpha_modes.contains(&CompositeAlphaMode::Opaque);
    let copy =
        if is_opaque && plain == CANVAS_FORMAT { TextureUsages::COPY_DST } else { TextureUsages::empty() };
    Some(wgpu::SurfaceConfiguration {
        usage: TextureUsages::RENDER_ATTACHMENT | copy & offered.usages,
        format,
        color_space: wgpu::SurfaceColorSpace::Auto,
        width: 0,
        height: 0,
        present_mode: wgpu::PresentMode::Fifo,
        desired_maximum_frame_latency: 2,
        alpha_mode: if is_opaque { CompositeAlphaMode::Opaque } else { CompositeAlphaMode::Auto },
        view_formats: if format == plain { vec![] } else { vec![plain] },
    })
}

#[cfg(test)]
mod tests {
    use TextureFormat::{Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float};

    use super::*;

    #[test]
    fn no_surface_converts_colours_or_shows_alpha() {
        let choose = |formats: &[TextureFormat], alpha| {
            let config = configuration(&wgpu::SurfaceCapabilities {
                formats: formats.into(),
                alpha_modes: vec![alpha],
                usages: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_DST,
                ..Default::default()
            })?;
            Some((config.format, config.view_formats, config.usage.contains(TextureUsages::COPY_DST)))
        };
        let (opaque, blended) = (CompositeAlphaMode::Opaque, CompositeAlphaMode::PreMultiplied);
        assert_eq!(
            choose(&[Bgra8UnormSrgb, Rgba8Unorm, Bgra8Unorm], opaque),
            Some((Bgra8Unorm, vec![], true))
        );
        assert_eq!(choose(&[Bgra8Unorm], blended), Some((Bgra8Unorm, vec![], false)));
        assert_eq!(
            choose(&[Rgba16Float, Rgba8UnormSrgb], opaque),
            Some((Rgba8UnormSrgb, vec![Rgba8Unorm], false))
        );
        assert_eq!(choose(&[], opaque), None);
    }
}
