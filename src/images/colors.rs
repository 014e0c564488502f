//! Converts a decoded image from its file's colour space to sRGB, as Chromium does.

use std::io::Cursor;

use image::RgbaImage;
use moxcms::{Chromaticity, ColorPrimaries, ColorProfile, DataColorSpace, Layout, ToneReprCurve};

/// How far a PNG's lone `gAMA` may be from 2.2, as a fraction, and still be taken to mean sRGB.
const GAMMA_TOLERANCE: f32 = 0.05;

/// The colour space of `file`; `None` if it is sRGB already, or its description cannot be used. `icc` is the file's
/// ICC profile.
pub fn profile(file: &[u8], icc: Option<&[u8]>, is_grey: bool) -> Option<ColorProfile> {
    let png = png::Decoder::new(Cursor::new(file)).read_info().ok();
    let chunks = png.as_ref().map(png::Reader::info);
    // PNG's order of precedence.
    chunks
        .and_then(from_cicp)
        .or_else(|| from_icc(icc?, is_grey))
        .or_else(|| from_gamma(chunks.filter(|chunks| chunks.srgb.is_none())?))
}

/// `image` in sRGB, if it can be converted from `source`.
pub fn to_srgb(image: &RgbaImage, source: &ColorProfile) -> Option<RgbaImage> {
    let srgb = ColorProfile::new_srgb();
    let transform = source.create_transform_8bit(Layout::Rgba, &srgb, Layout::Rgba, Default::default());
    let mut converted = image.clone();
    transform.ok()?.transform(image, &mut converted).ok()?;
    Some(converted)
}

#[cfg(any(feature = "compiler", feature = "footage"))]
type DeepImage = image::ImageBuffer<image::Rgba<u16>, Vec<u16>>;

/// As [`to_srgb`], for 16 bits a channel.
#[cfg(any(feature = "compiler", feature = "footage"))]
pub fn deep_to_srgb(image: &DeepImage, source: &ColorProfile) -> Option<DeepImage> {
    let srgb = ColorProfile::new_srgb();
    let transform = source.create_transform_16bit(Layout::Rgba, &srgb, Layout::Rgba, Default::default());
    let mut converted = image.clone();
    transform.ok()?.transform(image, &mut converted).ok()?;
    Some(converted)
}

fn from_cicp(chunks: &png::Info<'_>) -> Option<ColorProfile> {
    let points = chunks.coding_independent_code_points.filter(|points| points.is_video_full_range_image)?;
    let profile = ColorProfile::new_from_cicp(moxcms::CicpProfile {
        color_primaries: points.color_primaries.try_into().ok()?,
        transfer_characteristics: points.transfer_function.try_into().ok()?,
        matrix_coefficients: moxcms::MatrixCoefficients::Identity,
        full_range: true,
    });
    profile.red_trc.is_some().then_some(profile)
}

/// A CMYK profile is ignored, since the decoder has already converted the pixels to RGB.
fn from_icc(icc: &[u8], is_grey: bool) -> Option<ColorProfile> {
    let profile = ColorProfile::new_from_slice(icc).ok()?;
    match profile.color_space {
        DataColorSpace::Rgb => Some(profile),
        DataColorSpace::Gray if is_grey => profile.gray_trc.map(with_curve),
        _ => None,
    }
}

fn from_gamma(chunks: &png::Info<'_>) -> Option<ColorProfile> {
    let gamma = chunks.gama_chunk?.into_value();
    if gamma <= 0.0 {
        return None;
    }
    let mut profile = with_curve(ToneReprCurve::Parametric(vec![gamma.recip()]));
    let Some(png::SourceChromaticities { white, red, green, blue }) = chunks.chrm_chunk else {
        return ((gamma * 2.2 - 1.0).abs() > GAMMA_TOLERANCE).then_some(profile);
    };
    let points = [white, red, green, blue].map(|(x, y)| Chromaticity::new(x.into_value(), y.into_value()));
    let [white, red, green, blue] = points;
    profile.update_rgb_colorimetry(white.to_xyyb(), ColorPrimaries { red, green, blue });
    points.iter().all(|point| point.y > 0.0).then_some(profile)
}

/// sRGB's primaries, with another tone curve.
fn with_curve(curve: ToneReprCurve) -> ColorProfile {
    let mut profile = ColorProfile::new_srgb();
    profile.red_trc = Some(curve.clone());
    profile.green_trc = Some(curve.clone());
    profile.blue_trc = Some(curve);
    // The CICP values name sRGB's curve, and would take precedence.
    profile.cicp = None;
    profile
}
