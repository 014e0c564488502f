//! Turns a program's images into the texels of the textures that they are uploaded to.

use super::{decode_image, image_size};
use crate::program::{Forms, Id, Image, Size, TextureFormat};

type Converter = fn(&[u8; 4], &mut Vec<u8>);

/// How a pixel becomes a texel, for the formats that WebGPU can upload an image to.
pub fn converter(format: TextureFormat) -> Option<Converter> {
    fn bytes<const CHANNELS: usize>(pixel: &[u8; 4], out: &mut Vec<u8>) {
        out.extend_from_slice(&pixel[..CHANNELS]);
    }
    fn halves<const CHANNELS: usize>(pixel: &[u8; 4], out: &mut Vec<u8>) {
        out.extend(
            pixel[..CHANNELS].iter().flat_map(|value| half::f16::from_f32(unit(*value)).to_le_bytes()),
        );
    }
    fn floats<const CHANNELS: usize>(pixel: &[u8; 4], out: &mut Vec<u8>) {
        out.extend(pixel[..CHANNELS].iter().flat_map(|value| unit(*value).to_le_bytes()));
    }
    fn unit(value: u8) -> f32 {
        f32::from(value) / 255.0
    }

    use TextureFormat::*;
    Some(match format {
        R8Unorm => bytes::<1>,
        Rg8Unorm => bytes::<2>,
        Rgba8Unorm | Rgba8UnormSrgb => bytes::<4>,
        Canvas | Bgra8Unorm | Bgra8UnormSrgb => |&[r, g, b, a], out| out.extend([b, g, r, a]),
        R16Float => halves::<1>,
        Rg16Float => halves::<2>,
        Rgba16Float => halves::<4>,
        R32Float => floats::<1>,
        Rg32Float => floats::<2>,
        Rgba32Float => floats::<4>,
        Rgb10a2Unorm => |&[r, g, b, a], out| {
            let scale = |value, most: f32| (unit(value) * most).round() as u32;
            let texel =
                scale(r, 1023.0) | scale(g, 1023.0) << 10 | scale(b, 1023.0) << 20 | scale(a, 3.0) << 30;
            out.extend(texel.to_le_bytes());
        },
        _ => return None,
    })
}

/// An image's texels in each of `formats`.
pub fn texels(forms: &Forms, id: Id<Image>, formats: &[TextureFormat]) -> Result<Vec<Vec<u8>>, String> {
    let form = &forms[id];
    let file = forms[form.data].file.map(|blob| forms[blob].unpacked()).unwrap_or_default();
    // The stated size is what was budgeted for.
    if image_size(&file)? != Size::new(form.width, form.height) {
        return Err("the image is not of the size that the program states".into());
    }
    let image = decode_image(&file)?;
    let convert = |format: &TextureFormat| {
        let convert =
            converter(*format).ok_or("it is uploaded to a texture whose format cannot take an image")?;
        let mut texels = Vec::with_capacity(image.len());
        image.as_chunks().0.iter().for_each(|pixel| convert(pixel, &mut texels));
        Ok(texels)
    };
    formats.iter().map(convert).collect()
}
