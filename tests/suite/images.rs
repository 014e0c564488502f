//! Whatever kind of file an image is, a texture gets upright RGBA in sRGB, with straight alpha.

use image::codecs::{jpeg::JpegEncoder, png::PngEncoder, webp::WebPEncoder};
use image::{ExtendedColorType, ImageEncoder};
use png::{BitDepth, ColorType};

use crate::rig::{Rig, try_compile};
use crate::support::*;

/// The file's name and its `:mime` say PNG, whatever it is. Alpha reaches the target as it is stored.
const DOCUMENT: &str = r#"(canvas :alpha-mode premultiplied)
    (data :name file :file "a.png" :mime "image/png") (image-bitmap :name photo :data file)
    (pass-graph (pass :name main :images [photo] :code """
      @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
        if any(vec2u(at.xy) >= textureDimensions(photo)) { return vec4f(1, 0, 1, 0); }
        return textureLoad(photo, vec2u(at.xy), 0);
      }"""))"#;
const OUTSIDE: [u8; 4] = [255, 0, 255, 0];

#[track_caller]
fn texels(file: &[u8]) -> RgbaImage {
    let program = try_compile(DOCUMENT, &[("a.png", file)]).unwrap_or_else(|errors| panic!("{errors}"));
    Rig::new(&program).draw(0.0)
}

/// A PNG of two pixels, side by side.
fn pair(color: ColorType, depth: BitDepth, row: &[u8], palette: &[u8], transparency: &[u8]) -> Vec<u8> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 2, 1);
    encoder.set_color(color);
    encoder.set_depth(depth);
    if !palette.is_empty() {
        encoder.set_palette(palette);
    }
    if !transparency.is_empty() {
        encoder.set_trns(transparency);
    }
    encoder.write_header().unwrap().write_image_data(row).unwrap();
    file
}

#[test]
fn every_kind_of_png_gives_rgba() {
    use {BitDepth::*, ColorType::*};
    let deep = [0xFF, 0xFF, 0x80, 0x80, 0, 0, 0x40, 0x40, 0x0A, 0x0A, 0, 0, 0, 0, 0xFF, 0xFF];
    let cases = [
        (
            pair(Rgba, Eight, &[200, 100, 50, 25, 1, 2, 3, 255], &[], &[]),
            [[200, 100, 50, 25], [1, 2, 3, 255]],
        ),
        (pair(Rgba, Sixteen, &deep, &[], &[]), [[255, 128, 0, 64], [10, 0, 0, 255]]),
        (pair(Rgb, Eight, &[1, 2, 3, 4, 5, 6], &[], &[0, 4, 0, 5, 0, 6]), [[1, 2, 3, 255], [4, 5, 6, 0]]),
        (pair(Grayscale, One, &[0b1000_0000], &[], &[]), [[255; 4], [0, 0, 0, 255]]),
        (pair(Grayscale, Four, &[0x5A], &[], &[0, 10]), [[85, 85, 85, 255], [170, 170, 170, 0]]),
        (pair(Grayscale, Sixteen, &[9, 9, 9, 10], &[], &[9, 10]), [[9, 9, 9, 255], [9, 9, 9, 0]]),
        (pair(GrayscaleAlpha, Eight, &[7, 8, 9, 10], &[], &[]), [[7, 7, 7, 8], [9, 9, 9, 10]]),
        (pair(Indexed, Two, &[0b0100_0000], &[1, 2, 3, 4, 5, 6], &[77]), [[4, 5, 6, 255], [1, 2, 3, 77]]),
    ];
    for (file, [left, right]) in cases {
        let picture = texels(&file);
        assert_eq!([0, 1, 2].map(|x| picture[(x, 0)].0), [left, right, OUTSIDE]);
    }
}

#[test]
fn an_interlaced_png_is_put_in_order() {
    let mut info = png::Info::with_size(2, 2);
    (info.interlaced, info.color_type) = (true, ColorType::Grayscale);
    let mut file = Vec::new();
    let mut writer = png::Encoder::with_info(&mut file, info).unwrap().write_header().unwrap();
    // Adam7 sends a picture this small in passes 1, 6 and 7; each row starts with its filter.
    let rows = miniz_oxide::deflate::compress_to_vec_zlib(&[0, 10, 0, 20, 0, 30, 40], 1);
    writer.write_chunk(png::chunk::IDAT, &rows).unwrap();
    drop(writer);
    let picture = texels(&file);
    assert_eq!([(0, 0), (1, 0), (0, 1), (1, 1)].map(|at| picture[at].0[1]), [10, 20, 30, 40]);
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Png,
    Jpeg,
    WebP,
}

/// Empty metadata is left out.
fn encode(format: Format, image: &image::DynamicImage, exif: &[u8], profile: &[u8]) -> Vec<u8> {
    fn write(mut encoder: impl ImageEncoder, image: &image::DynamicImage, exif: &[u8], profile: &[u8]) {
        encoder.set_exif_metadata(exif.into()).unwrap();
        encoder.set_icc_profile(profile.into()).unwrap();
        let color = ExtendedColorType::from(image.color());
        encoder.write_image(image.as_bytes(), image.width(), image.height(), color).unwrap();
    }
    let mut file = Vec::new();
    match format {
        Format::Png => write(PngEncoder::new(&mut file), image, exif, profile),
        Format::Jpeg => write(JpegEncoder::new_with_quality(&mut file, 100), image, exif, profile),
        Format::WebP => write(WebPEncoder::new_lossless(&mut file), image, exif, profile),
    }
    file
}

const RED: [u8; 3] = [200, 20, 20];
const BLUE: [u8; 3] = [20, 20, 200];

/// 32 by 16 and blue, but for a red square of 8 at the top left.
fn flag() -> image::DynamicImage {
    image::RgbImage::from_fn(32, 16, |x, y| image::Rgb(if x < 8 && y < 8 { RED } else { BLUE })).into()
}

fn opaque([red, green, blue]: [u8; 3]) -> [u8; 4] {
    [red, green, blue, 255]
}

fn exif(orientation: u8) -> Vec<u8> {
    [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[orientation, 0, 0, 0, 0, 0, 0, 0][..]].concat()
}

#[test]
fn the_format_is_told_by_the_bytes() {
    for format in [Format::Png, Format::Jpeg, Format::WebP] {
        let picture = texels(&encode(format, &flag(), &[], &[]));
        assert_near(picture[(3, 3)].0, opaque(RED), 3);
        assert_near(picture[(31, 15)].0, opaque(BLUE), 3);
    }
}

#[test]
fn a_jpeg_is_turned_upright() {
    let red_corners = [(0, 0), (31, 0), (31, 15), (0, 15), (0, 0), (15, 0), (15, 31), (0, 31)];
    for (orientation, corner) in (1..).zip(red_corners) {
        let picture = texels(&encode(Format::Jpeg, &flag(), &exif(orientation), &[]));
        assert_near(picture[corner].0, opaque(RED), 3);
        assert_eq!(picture[if orientation < 5 { (0, 16) } else { (16, 0) }].0, OUTSIDE, "{orientation}");
    }
}

#[test]
fn a_png_is_turned_too_but_a_webp_is_not() {
    assert_eq!(texels(&encode(Format::Png, &flag(), &exif(6), &[]))[(15, 0)].0, opaque(RED));
    assert_eq!(texels(&encode(Format::WebP, &flag(), &exif(6), &[]))[(0, 0)].0, opaque(RED));
}

/// The wanted colours are what Chromium 156 decodes from the same chunks.
#[test]
fn a_png_may_describe_its_colours_in_chunks() {
    use png::chunk::{cHRM, cICP, gAMA, sRGB};
    let numbers =
        |kind, values: &[u32]| (kind, values.iter().flat_map(|value| value.to_be_bytes()).collect());
    let gamma = |value| numbers(gAMA, &[value]);
    let rec709 = numbers(cHRM, &[31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000]);
    let p3 = numbers(cHRM, &[31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000]);
    let stored = [[200, 100, 50], [20, 10, 128]];
    let cases: [(Vec<(_, Vec<u8>)>, _); _] = [
        (vec![gamma(100_000)], [[229, 168, 122], [79, 56, 188]]),
        (vec![gamma(55_556)], [[210, 119, 65], [26, 10, 146]]),
        (vec![gamma(47_000)], stored),
        (vec![gamma(45_455), rec709], [[201, 100, 46], [12, 3, 129]]),
        (vec![gamma(45_455), p3.clone()], [[216, 93, 24], [14, 2, 135]]),
        (vec![p3], stored),
        (vec![(sRGB, vec![0]), gamma(100_000)], stored),
        (vec![(cICP, vec![12, 13, 0, 1])], [[215, 93, 31], [22, 9, 134]]),
    ];
    for (chunks, wanted) in cases {
        let mut file = Vec::new();
        let mut encoder = png::Encoder::new(&mut file, 2, 1);
        encoder.set_color(ColorType::Rgb);
        let mut writer = encoder.write_header().unwrap();
        chunks.iter().for_each(|(kind, data)| writer.write_chunk(*kind, data).unwrap());
        writer.write_image_data(stored.as_flattened()).unwrap();
        drop(writer);
        let picture = texels(&file);
        (0..).zip(wanted).for_each(|(x, wanted)| assert_near(picture[(x, 0)].0, opaque(wanted), 1));
    }
}

#[test]
fn a_colour_profile_is_converted_to_srgb() {
    let profile = moxcms::ColorProfile::new_display_p3().encode().unwrap();
    let image = image::RgbImage::from_pixel(8, 8, image::Rgb([200, 100, 50])).into();
    for format in [Format::Png, Format::Jpeg, Format::WebP] {
        // By CSS Color 4's matrices.
        assert_near(texels(&encode(format, &image, &[], &profile))[(0, 0)].0, [215, 93, 31, 255], 3);
    }
}

#[test]
fn a_shadertoy_texture_loses_its_profile_and_keeps_its_orientation() {
    let record =
        br#"{"renderpass": [{"code": "", "inputs": [{"channel": 0, "ctype": "texture", "src": "/a.img"}]}]}"#;
    let profile = moxcms::ColorProfile::new_display_p3().encode().unwrap();
    for format in [Format::Png, Format::Jpeg] {
        let media =
            std::collections::HashMap::from([("a.img".into(), encode(format, &flag(), &exif(6), &profile))]);
        let imported = pngine::import::Shadertoy::parse(record).unwrap()[0].import("toy", &media).unwrap();
        assert_near(texels(&imported.assets[1].1)[(15, 0)].0, opaque(RED), 3);
    }
}

#[test]
fn an_image_that_is_data_is_turned_upright_but_not_converted() {
    let profile = moxcms::ColorProfile::new_display_p3().encode().unwrap();
    let document = DOCUMENT.replace(":mime \"image/png\"", ":color-space-conversion none");
    for (format, corner) in [(Format::Png, 15), (Format::Jpeg, 15), (Format::WebP, 0)] {
        let sandbox = Sandbox::new();
        sandbox.write("a.sjon", &document).write("a.png", encode(format, &flag(), &exif(6), &profile));
        sandbox.ok("pack a.sjon -s 32x32 -o packed.png");
        assert_near(sandbox.picture("packed.png")[(corner, 0)].0, opaque(RED), 3);

        assert_eq!(sandbox.ok("unpack packed.png -o again.sjon").stderr, "");
        assert!(
            String::from_utf8(sandbox.read("again.sjon")).unwrap().contains(":color-space-conversion none")
        );
        sandbox.ok("pack again.sjon -s 32x32");
        assert!(sandbox.picture("again.png") == sandbox.picture("packed.png"));
    }
}

#[test]
fn a_texture_past_the_limit_is_told_how_to_raise_it() {
    let texture =
        "(texture :name t :size [9000 1] :format r8unorm :usage [copy-dst]) (frame :name f :perform [])";
    let message = try_compile(texture, &[]).map(drop).unwrap_err();
    assert!(message.contains("(limits :max-texture-dimension-2d 9000)"), "{message}");
    try_compile(&format!("(limits :max-texture-dimension-2d 9000) {texture}"), &[]).unwrap();
}

#[test]
fn a_grey_profile_applies_to_grey_images_alone() {
    let profile = moxcms::ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    let image = image::GrayImage::from_pixel(8, 8, image::Luma([128])).into();
    assert_near(texels(&encode(Format::Png, &image, &[], &profile))[(0, 0)].0, [188, 188, 188, 255], 1);
    assert_eq!(texels(&encode(Format::Png, &flag(), &[], &profile))[(0, 0)].0, opaque(RED));
}

#[test]
fn a_profile_that_cannot_be_read_is_ignored() {
    assert_eq!(texels(&encode(Format::Png, &flag(), &[], b"no profile"))[(0, 0)].0, opaque(RED));
}

#[test]
fn an_animated_png_is_stored_as_its_still_picture() {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 1, 1);
    encoder.set_animated(1, 0).and_then(|()| encoder.set_sep_def_img(true)).unwrap();
    let mut writer = encoder.write_header().unwrap();
    writer.write_image_data(&[10]).and_then(|()| writer.write_image_data(&[200])).unwrap();
    writer.finish().unwrap();
    assert_eq!(texels(&file)[(0, 0)].0, [10, 10, 10, 255]);
    let stored = &try_compile(DOCUMENT, &[("a.png", &file)]).unwrap().unpack("a").assets[0].1;
    let kinds: Vec<_> = pngine::Png::parse(stored).unwrap().chunks().map(|chunk| chunk.kind).collect();
    assert_eq!(kinds, [*b"IHDR", *b"IDAT", *b"IEND"]);
}

#[test]
fn a_deep_png_that_is_turned_or_tagged_is_converted_with_its_low_bits() {
    let pixels =
        image::ImageBuffer::from_fn(2, 1, |x, _| image::Luma([if x == 0 { 100_u16 } else { 20_000 }]));
    let linear = moxcms::ColorProfile::new_gray_with_gamma(1.0).encode().unwrap();
    // In sRGB, 100/65535 of linear light is 12.92 times that, which is 5/255. Its high byte alone would give 0.
    let picture = texels(&encode(Format::Png, &pixels.into(), &exif(6), &linear));
    assert_near(picture[(0, 0)].0, [5, 5, 5, 255], 0);
    assert_near(picture[(0, 1)].0, [150, 150, 150, 255], 1);
}

#[test]
fn what_is_no_image_is_refused_at_its_name() {
    let whole = encode(Format::Png, &flag(), &[], &[]);
    let wide = encode(Format::Png, &image::GrayImage::new(20_000, 1).into(), &[], &[]);
    let (jpeg, webp) = (encode(Format::Jpeg, &flag(), &[], &[]), encode(Format::WebP, &flag(), &[], &[]));
    let mut arithmetic = jpeg.clone();
    arithmetic[jpeg.windows(2).position(|marker| marker == [0xFF, 0xC0]).unwrap() + 1] = 0xC9;
    let cases = [
        (&b"GIF89a\x01\0\x01\0\0\0\0;"[..], "this is a GIF"),
        (b"BM\x46\0\0\0\0\0\0\0\x36\0", "this is a BMP"),
        (b"II*\0\x08\0\0\0", "this is a TIFF"),
        (b"\0\0\0\x1CftypavifX", "this is an AVIF"),
        (b"\0\0\0\x18ftypheicX", "this is a HEIC"),
        (b"PK\x03\x04\x14\0", "this is a zip archive"),
        (b"", "empty"),
        (&jpeg[..jpeg.len() - 20], "cut short"),
        (&webp[..webp.len() - 4], "cut short"),
        (&arithmetic, "arithmetic coding"),
        (b"#?RADIANCE\n\n-Y 2 +X 2\n\x80\x80\x80\x80", "damaged"),
        (b"#?RADIANCE\n\n-Y 16000 +X 16000\n", "limit"),
        (&whole[..whole.len() - 30], "damaged"),
        (&wide, "16384 pixels a side"),
    ];
    for (file, wanted) in cases {
        let message = try_compile(DOCUMENT, &[("a.png", file)]).unwrap_err();
        assert!(message.contains(wanted) && message.contains("test.sjon:2:"), "{message}");
    }
}
