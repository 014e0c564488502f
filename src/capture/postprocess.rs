//! What happens to a frame on the GPU between the program's canvas and the readback: averaging over space and
//! time, and conversion for video.

use wgpu::TextureFormat;

use crate::compute::{self, Pass, Shader};
use crate::program::schema::Choice as _;
use crate::program::{self, Size};

/// How frames are made from draws.
#[derive(Clone, Copy)]
pub struct FrameSettings {
    /// Of a frame. The canvas is `supersample` times as large each way.
    pub size: Size,
    pub supersample: u32,
    /// How many draws are averaged into one frame.
    pub moments: u32,
    pub is_opaque: bool,
    /// Whether the canvas's colours were straight until they were stored, so that none is a glow.
    pub was_straight: bool,
    /// Whether a sample of chroma is the plain mean of its four pixels, which gives a video's own samples back.
    pub keeps_chroma: bool,
    pub format: PixelFormat,
    /// Whether the canvas holds linear light, rather than sRGB values.
    pub holds_light: bool,
    /// Whether each frame is copied to the host. If not, the last one stays in its texture.
    pub reads_back: bool,
}

impl FrameSettings {
    /// Whether a frame is a texture of its own, which is computed from the canvas.
    pub fn is_averaged(self) -> bool {
        self.supersample > 1 || self.moments > 1 || self.holds_light
    }

    /// The bytes in a frame.
    pub fn bytes(self) -> u64 {
        let pixels = u64::from(self.size.width) * u64::from(self.size.height);
        match self.format {
            PixelFormat::Nv12 => (pixels * 3).div_ceil(2),
            format => pixels * u64::from(format.texture_format().texel_size()),
        }
    }
}

/// The format in which a frame is read back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PixelFormat {
    /// Four bytes to a pixel, in the canvas's order.
    Canvas,
    /// H.264's planes. They have no alpha, so a premultiplied canvas is shown over black.
    Nv12,
    /// The texels of a deep canvas, which clamps or does not.
    Unorm16,
    Float32,
}

impl PixelFormat {
    pub fn is_deep(self) -> bool {
        matches!(self, Self::Unorm16 | Self::Float32)
    }

    /// The format of a storage texture that holds such a picture.
    pub fn texture_format(self) -> program::TextureFormat {
        match self {
            Self::Canvas | Self::Nv12 => program::TextureFormat::Rgba8Unorm,
            Self::Unorm16 => program::TextureFormat::Rgba16Unorm,
            Self::Float32 => program::TextureFormat::Rgba32Float,
        }
    }
}

pub struct PostProcessor {
    pub canvas: wgpu::TextureView,
    /// The textures that hold a finished frame, in the order in which they are read back.
    pub planes: Vec<wgpu::TextureView>,
    average: Option<Average>,
    /// The passes that fill `planes`, if they are not the picture itself.
    conversions: Vec<Pass>,
}

impl PostProcessor {
    pub fn new(device: &wgpu::Device, canvas: wgpu::TextureView, settings: FrameSettings) -> Self {
        let average = settings.is_averaged().then(|| Average::new(device, settings));
        let mut processor = Self { canvas, planes: Vec::new(), average, conversions: Vec::new() };
        if settings.format == PixelFormat::Nv12 {
            let constants = [("PLAIN_MEAN", settings.keeps_chroma.into())];
            let shader = Shader::new(device, include_str!("nv12.wgsl"), &constants);
            let (texels, row_pairs) = (settings.size.width.div_ceil(4), settings.size.height.div_ceil(2));
            for (entry, rows) in [("luma", row_pairs * 2), ("chroma", row_pairs)] {
                processor.conversions.push(shader.pass(entry));
                processor.planes.push(compute::texture(
                    device,
                    Size::new(texels, rows),
                    TextureFormat::Rgba8Unorm,
                ));
            }
        } else {
            processor.planes.push(processor.picture().clone());
        }
        processor
    }

    /// Adds what the canvas holds to the frame, as a moment that is not its last.
    pub fn add_moment(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(average) = &mut self.average {
            average.add(encoder, &self.canvas);
        }
    }

    /// Adds the frame's last moment, and fills the planes.
    pub fn finish_frame(&mut self, encoder: &mut wgpu::CommandEncoder) {
        if let Some(average) = &mut self.average {
            average.finish(encoder, &self.canvas);
        }
        for (conversion, plane) in self.conversions.iter().zip(&self.planes) {
            conversion.run(encoder, &[self.picture()], plane);
        }
    }

    pub fn picture(&self) -> &wgpu::TextureView {
        self.average.as_ref().map_or(&self.canvas, |average| &average.mean)
    }
}

/// The mean of several pixels at several moments.
struct Average {
    finish: Pass,
    mean: wgpu::TextureView,
    /// Motion blur's pass, and the two sums that it writes in turn. Not every GPU can both read and write an
    /// `rgba32float` storage texture.
    adding: Option<(Pass, [wgpu::TextureView; 2])>,
    zero: wgpu::TextureView,
    /// The sum of the frame's moments so far.
    earlier: wgpu::TextureView,
}

impl Average {
    fn new(device: &wgpu::Device, settings: FrameSettings) -> Self {
        let FrameSettings { size, supersample, moments, is_opaque, format, holds_light, .. } = settings;
        let constants = [
            ("SIDE", supersample.into()),
            ("MOMENTS", moments.into()),
            ("OPAQUE", is_opaque.into()),
            ("FLOATS", (format == PixelFormat::Float32).into()),
            ("KEEPS_ALPHA", (format == PixelFormat::Float32 && settings.was_straight).into()),
            ("HOLDS_LIGHT", holds_light.into()),
            ("BLUE_FIRST", (format == PixelFormat::Canvas).into()),
        ];
        let code = concat!(include_str!("average.wgsl"), include_str!("../wgsl/library/color.wgsl"));
        let mean = format.texture_format();
        let code = format!("alias Mean = texture_storage_2d<{}, write>;\n{code}", mean.word());
        let shader = Shader::new(device, &code, &constants);
        let sum = |size| compute::texture(device, size, TextureFormat::Rgba32Float);
        let zero = sum(Size::new(1, 1));
        Self {
            finish: shader.pass("finish"),
            mean: compute::texture(device, size, mean.wgpu()),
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
