//! Turns a program's images into the texels of the textures that they are uploaded to.

use image::DynamicImage;

use super::{decode_image, explain, image_size, open};
use crate::program::{Coding, Forms, Id, Image, Size, TextureFormat, Upload};

/// One channel of a decoded pixel.
trait Sample: Copy {
    /// From 0 to 1, or beyond 1 in a Radiance file.
    fn float(self) -> f32;

    fn byte(self) -> u8 {
        scaled(self, 255.0) as u8
    }
}

impl Sample for u8 {
    fn float(self) -> f32 {
        f32::from(self) / 255.0
    }

    fn byte(self) -> u8 {
        self
    }
}

impl Sample for f32 {
    fn float(self) -> f32 {
        self
    }
}

fn scaled(sample: impl Sample, most: f32) -> u32 {
    (sample.float().min(1.0) * most).round() as u32
}

/// `sample` as a half float. A sun too bright for that must not become an infinity, which would spread through every
/// filter.
pub fn half_bytes(sample: f32) -> [u8; 2] {
    half::f16::from_f32(sample.min(half::f16::MAX.into())).to_le_bytes()
}

type Converter<S> = fn([S; 4], &mut Vec<u8>);

/// How a pixel becomes a texel, for the formats that WebGPU can upload an image to, and that of a deep capture.
fn converter<S: Sample>(format: TextureFormat) -> Option<Converter<S>> {
    fn bytes<S: Sample, const CHANNELS: usize>(pixel: [S; 4], out: &mut Vec<u8>) {
        out.extend_from_slice(&pixel.map(S::byte)[..CHANNELS]);
    }
    fn halves<S: Sample, const CHANNELS: usize>(pixel: [S; 4], out: &mut Vec<u8>) {
        out.extend(pixel[..CHANNELS].iter().flat_map(|sample| half_bytes(sample.float())));
    }
    fn floats<S: Sample, const CHANNELS: usize>(pixel: [S; 4], out: &mut Vec<u8>) {
        out.extend(pixel[..CHANNELS].iter().flat_map(|sample| sample.float().to_le_bytes()));
    }

    Some(match format {
        TextureFormat::R8Unorm => bytes::<S, 1>,
        TextureFormat::Rg8Unorm => bytes::<S, 2>,
        TextureFormat::Rgba8Unorm | TextureFormat::Rgba8UnormSrgb => bytes::<S, 4>,
        TextureFormat::Canvas | TextureFormat::Bgra8Unorm | TextureFormat::Bgra8UnormSrgb => {
            |[r, g, b, a], out| bytes::<S, 4>([b, g, r, a], out)
        }
        TextureFormat::R16Float => halves::<S, 1>,
        TextureFormat::Rg16Float => halves::<S, 2>,
        TextureFormat::Rgba16Float => halves::<S, 4>,
        TextureFormat::R32Float => floats::<S, 1>,
        TextureFormat::Rg32Float => floats::<S, 2>,
        TextureFormat::Rgba32Float => floats::<S, 4>,
        TextureFormat::Rgba16Unorm => |pixel, out| {
            out.extend(pixel.into_iter().flat_map(|sample| (scaled(sample, 65535.0) as u16).to_le_bytes()));
        },
        TextureFormat::Rgb10a2Unorm => |[r, g, b, a], out| {
            let [r, g, b] = [r, g, b].map(|sample| scaled(sample, 1023.0));
            out.extend((r | g << 10 | b << 20 | scaled(a, 3.0) << 30).to_le_bytes());
        },
        _ => return None,
    })
}

/// Whether an image can be uploaded to a texture of this format.
#[cfg(feature = "compiler")]
pub fn takes_images(format: TextureFormat) -> bool {
    format != TextureFormat::Rgba16Unorm && converter::<u8>(format).is_some()
}

/// Whether an image can be uploaded to this format, and keeps more than 8 bits a channel there.
#[cfg(feature = "compiler")]
pub fn is_deep(format: TextureFormat) -> bool {
    let wgpu_format = format.wgpu();
    let is_wide = wgpu_format.block_copy_size(None) > Some(wgpu_format.components().into());
    takes_images(format) && is_wide || format == TextureFormat::Rgb10a2Unorm
}

/// The format and the kind of alpha that an upload converts its image to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Conversion {
    pub format: TextureFormat,
    pub is_premultiplied: bool,
}

impl Conversion {
    /// To that format, with straight alpha.
    pub fn straight(format: TextureFormat) -> Self {
        Self { format, is_premultiplied: false }
    }

    pub fn of(forms: &Forms, upload: &Upload) -> Self {
        let to = &upload.destination;
        Self { format: forms[to.texture].format, is_premultiplied: to.premultiplied_alpha }
    }
}

/// An image's texels in each of `conversions`, top row first.
pub fn texels(forms: &Forms, id: Id<Image>, conversions: &[Conversion]) -> Result<Vec<Vec<u8>>, String> {
    let form = &forms[id];
    let file = forms[form.data].file.map(|blob| forms[blob].unpacked()).unwrap_or_default();
    // The memory budget was checked against the stated size, so a larger image must not be decoded.
    if image_size(&file)? != Size::new(form.width, form.height) {
        return Err("the image is not of the size that the program states".into());
    }
    match form.coding {
        Coding::Common => convert(decode_image(&file)?.as_chunks().0.iter().copied(), conversions),
        Coding::Png16 => {
            let image = DynamicImage::from_decoder(open(&file)?.0).map_err(explain)?.into_rgba16();
            let unit = |sample: u16| f32::from(sample) / 65535.0;
            convert(image.as_chunks::<4>().0.iter().map(|pixel| pixel.map(unit)), conversions)
        }
        Coding::Rgbe => {
            let pixels = file.as_rchunks().1;
            let header = pixels.len().checked_sub(form.width as usize * form.height as usize);
            let pixels = &pixels[header.ok_or("the image is damaged: it is cut short")?..];
            convert(pixels.iter().map(radiance), conversions)
        }
    }
}

/// Decodes an RGBE pixel, whose three mantissas share an exponent.
fn radiance(&[red, green, blue, exponent]: &[u8; 4]) -> [f32; 4] {
    // An f64 holds 2^(exponent − 136) exactly, and its own exponent is biased by 1023.
    let scale = if exponent == 0 { 0.0 } else { f64::from_bits((u64::from(exponent) + 1023 - 136) << 52) };
    let [red, green, blue] = [red, green, blue].map(|mantissa| (f64::from(mantissa) * scale) as f32);
    [red, green, blue, 1.0]
}

fn convert<S: Sample>(
    pixels: impl ExactSizeIterator<Item = [S; 4]> + Clone,
    conversions: &[Conversion],
) -> Result<Vec<Vec<u8>>, String> {
    let premultiplied = |pixel: [S; 4]| {
        let [r, g, b, a] = pixel.map(S::float);
        [r * a, g * a, b * a, a]
    };
    let convert = |&Conversion { format, is_premultiplied }: &Conversion| {
        if is_premultiplied {
            encode(pixels.clone().map(premultiplied), format)
        } else {
            encode(pixels.clone(), format)
        }
    };
    conversions.iter().map(convert).collect()
}

fn encode<S: Sample>(
    pixels: impl ExactSizeIterator<Item = [S; 4]>,
    format: TextureFormat,
) -> Result<Vec<u8>, String> {
    let convert = converter(format).ok_or("it is uploaded to a texture whose format cannot take an image")?;
    let mut texels = Vec::with_capacity(pixels.len() * 4);
    pixels.for_each(|pixel| convert(pixel, &mut texels));
    Ok(texels)
}
