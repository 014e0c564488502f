//! What happens to a frame on the GPU between the program's canvas and the readback: averaging over space and
//! time, and conversion for video.

use wgpu::TextureFormat;

use super::pass::{self, Pass, Shader};
use crate::program::Size;

/// How frames are made from draws.
#[derive(Clone, Copy)]
pub struct Exposure {
    /// Of a frame. The canvas is `supersample` times as large each way.
    pub size: Size,
    pub supersample: u32,
    /// How many draws are averaged into one frame.
    pub moments: u32,
    pub is_opaque: bool,
    pub readout: Readout,
}

/// The form in which a frame leaves the GPU.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Readout {
    Canvas,
    /// H.264's planes. They have no alpha, so a premultiplied canvas is shown over black.
    Nv12,
}

pub struct Film {
    pub canvas: wgpu::TextureView,
    /// The textures that hold a finished frame, in the order in which they are read back.
    pub planes: Vec<wgpu::TextureView>,
    average: Option<Average>,
    /// The passes that fill `planes`, if they are not the picture itself.
    conversions: Vec<Pass>,
}

impl Film {
    pub fn new(device: &wgpu::Device, canvas: wgpu::TextureView, exposure: Exposure) -> Self {
        let average =
            (exposure.supersample > 1 || exposure.moments > 1).then(|| Average::new(device, exposure));
        let mut film = Self { canvas, planes: Vec::new(), average, conversions: Vec::new() };
        if exposure.readout == Readout::Nv12 {
            let shader = Shader::new(device, include_str!("nv12.wgsl"), &[]);
            let (texels, row_pairs) = (exposure.size.width.div_ceil(4), exposure.size.height.div_ceil(2));
            for (entry, rows) in [("luma", row_pairs * 2), ("chroma", row_pairs)] {
                film.conversions.push(shader.pass(entry));
                film.planes.push(pass::texture(device, Size::new(texels, rows), TextureFormat::Rgba8Unorm));
            }
        } else {
            film.planes.push(film.picture().clone());
        }
        film
    }

    /// Adds what the canvas holds to the frame, as a moment that is not its last.
    pub fn expose(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(average) = &mut self.average {
            average.add(encoder, &self.canvas);
        }
    }

    /// Adds the frame's last moment, and fills the planes.
    pub fn develop(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(average) = &mut self.average {
            average.finish(encoder, &self.canvas);
        }
        for (conversion, plane) in self.conversions.iter().zip(&self.planes) {
            conversion.run(encoder, &[self.picture()], plane);
        }
    }

    fn picture(&self) -> &wgpu::TextureView {
        self.average.as_ref().map_or(&self.canvas, |average| &average.mean)
    }
}

/// The mean of several pixels at several moments.
struct Average {
    finish: Pass,
    mean: wgpu::TextureView,
    /// Motion blur's pass, and the two sums that it writes in turn, since not every GPU can update such a texel in place.
    adding: Option<(Pass, [wgpu::TextureView; 2])>,
    zero: wgpu::TextureView,
    /// The sum of the frame's moments so far.
    earlier: wgpu::TextureView,
}

impl Average {
    fn new(device: &wgpu::Device, exposure: Exposure) -> Self {
        let Exposure { size, supersample, moments, is_opaque, readout } = exposure;
        let constants = [
            ("SIDE", supersample.into()),
            ("MOMENTS", moments.into()),
            ("OPAQUE", is_opaque.into()),
            ("BLUE_FIRST", (readout == Readout::Canvas).into()),
        ];
        let code = concat!(include_str!("average.wgsl"), include_str!("../wgsl/library/color.wgsl"));
        let shader = Shader::new(device, code, &constants);
        let sum = |size| pass::texture(device, size, TextureFormat::Rgba32Float);
        let zero = sum(Size::new(1, 1));
        Self {
            finish: shader.pass("finish"),
            mean: pass::texture(device, size, TextureFormat::Rgba8Unorm),
            adding: (moments > 1).then(|| (shader.pass("add"), [sum(size), sum(size)])),
            earlier: zero.clone(),
            zero,
        }
    }

    fn add(&mut self, encoder: &mut wgpu::CommandEncoder, canvas: &wgpu::TextureView) {
        if let Some((add, sums)) = &mut self.adding {
            sums.reverse();
            add.run(encoder, &[canvas, &self.earlier], &sums[0]);
            self.earlier = sums[0].clone();
        }
    }

    fn finish(&mut self, encoder: &mut wgpu::CommandEncoder, canvas: &wgpu::TextureView) {
        self.finish.run(encoder, &[canvas, &self.earlier], &self.mean);
        self.earlier = self.zero.clone();
    }
}
