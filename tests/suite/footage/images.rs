//! Images and pieces as inputs, the naming of inputs, and JPEG as an output.

use image::{ImageBuffer, ImageEncoder, Rgb, Rgba};

use super::*;

#[test]
fn an_image_comes_back_exactly_at_its_own_size_with_no_ffmpeg() {
    let sandbox = studio();
    let image = RgbaImage::from_fn(67, 35, |x, y| Rgba([x as u8 * 3, y as u8 * 7, (x * y) as u8, 255]));
    image.save(sandbox.path("in.png")).unwrap();
    finish(sandbox.command("render same.sjon --input in.png -o out.png").env("PATH", sandbox.path("")), 0);
    assert!(sandbox.picture("out.png") == image);
    assert!(sandbox.fails(2, "render same.sjon --input in.png -o out.mp4").contains("--duration"));
}

#[test]
fn a_photo_is_turned_upright() {
    const TURNED_CLOCKWISE: &[u8] = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";

    let sandbox = studio();
    let photo = image::RgbImage::from_fn(32, 16, |x, _| Rgb([if x < 16 { 255 } else { 0 }; 3]));
    let mut file = Vec::new();
    let mut encoder = image::codecs::jpeg::JpegEncoder::new(&mut file);
    encoder.set_exif_metadata(TURNED_CLOCKWISE.into()).unwrap();
    photo.write_with_encoder(encoder).unwrap();
    sandbox.write("in.jpg", file).ok("render same.sjon --input in.jpg -o out.png");
    let still = sandbox.picture("out.png");
    assert_eq!((still.dimensions(), still[(8, 2)][0], still[(8, 29)][0]), ((16, 32), 255, 0));
}

#[test]
fn deep_images_keep_all_their_bits() {
    let sandbox = studio();
    ImageBuffer::from_pixel(2, 2, Rgb([0xF012_u16, 0xF034, 0x0056])).save(sandbox.path("deep.png")).unwrap();
    sandbox.write("low.sjon", effect("return vec4f(round(c.rgb * 65535) % 256 / 255, 1);"));
    sandbox.ok("render low.sjon --input deep.png -o out.png");
    assert_eq!(sandbox.picture("out.png")[(0, 0)].0, [0x12, 0x34, 0x56, 255]);

    ImageBuffer::from_pixel(2, 2, Rgb([200.0_f32, 100.0, 7.0])).save(sandbox.path("sun.hdr")).unwrap();
    sandbox.write("dim.sjon", effect("return c / 255;")).ok("render dim.sjon --input sun.hdr -o out.png");
    assert_eq!(sandbox.picture("out.png")[(0, 0)].0, [200, 100, 7, 255]);
}

#[test]
fn inputs_are_named_and_a_files_name_may_hold_an_equals_sign() {
    let sandbox = Sandbox::new();
    let both = "return vec4f(textureLoad(a, vec2i(0), 0).r, textureLoad(b, vec2i(0), 0).r, 0, 1);";
    sandbox.write("two.sjon", format!("(input :name a) (input :name b) {}", shader(both)));
    for (name, side) in [("one.png", 1), ("q=2.png", 2), ("b=3.png", 3), ("-4.png", 4)] {
        flat(side, side, [side as u8; 3]).save(sandbox.path(name)).unwrap();
    }
    for (flags, side, color) in [
        ("--input one.png --input b=q=2.png", 1, [1, 2]),
        ("--input b=b=3.png --input q=2.png", 3, [2, 3]),
        ("--input b=3.png --input b=one.png", 3, [3, 1]),
        ("--input -4.png --input b=one.png -s 9x9", 9, [4, 1]),
    ] {
        sandbox.ok(&format!("render two.sjon {flags} -o out.png"));
        let still = sandbox.picture("out.png");
        assert_eq!((still.width(), &still[(0, 0)].0[..2]), (side, &color[..]), "{flags}");
    }
    assert!(sandbox.fails(1, "render two.sjon --input c=one.png -o out.png").contains("`a`"));
    assert!(
        sandbox.fails(2, "render two.sjon --input one.png --input a=one.png -o out.png").contains("twice")
    );
}

#[test]
fn a_piece_plays_in_an_input() {
    let sandbox = Sandbox::new();
    sandbox.write("invert.sjon", effect("return 1 - c;"));
    sandbox
        .write("clock.sjon", shader("return vec4f(pngine.time * 50 / 255, 0, 1, 1);"))
        .ok("pack clock.sjon -s 12x6");
    for (piece, size) in [("clock.png", (12, 6)), ("clock.sjon", (512, 512))] {
        sandbox.ok(&format!("render invert.sjon --input {piece} -t 2 -o out.png"));
        let still = sandbox.picture("out.png");
        assert_eq!((still.dimensions(), still[(3, 3)].0), (size, [155, 255, 0, 255]));
    }
    assert!(sandbox.fails(1, "render invert.sjon --input clock.png -o clock.png --force").contains("inputs"));
}

#[test]
fn a_jpeg_has_the_quality_asked_for_and_is_shown_over_black() {
    let sandbox = Sandbox::new();
    let veil = shader("return vec4f(0.4, 0.2, fract(at.x * at.y * 0.37) * step(16, at.x) / 2, 0.5);");
    sandbox
        .write("a.sjon", veil + "(canvas :alpha-mode premultiplied)")
        .ok("render a.sjon -s 65x33 -o a.jpg");
    assert_near(sandbox.picture("a.jpg")[(2, 2)].0, [102, 51, 0, 255], 2);
    let length = sandbox.read("a.jpg").len();
    // It replaces the first, which it knows by its stamp.
    sandbox.ok("render a.sjon -s 65x33 --quality 20 -o a.jpg");
    assert!(sandbox.read("a.jpg").len() < length / 2 && sandbox.picture("a.jpg").dimensions() == (65, 33));
    assert!(sandbox.fails(2, "render a.sjon --quality 20 -o a.png").contains(".jpg"));
    assert!(sandbox.fails(2, "render a.sjon --duration 1 -o a.jpeg").contains("one still"));
}

#[test]
fn a_setting_reaches_a_given_piece_and_the_effect() {
    let sandbox = Sandbox::new();
    sandbox.write("fx.sjon", effect("return c + params.lift / 255;") + "(uniform :name lift :value [0])");
    sandbox.write(
        "red.sjon",
        shader("return vec4f(params.red / 255, 0, 0, 1);") + "(uniform :name red :value [9])",
    );
    sandbox.ok("render fx.sjon --input red.sjon --set footage.red=70 --set lift=5 -s 2x2 -o out.png");
    assert_eq!(sandbox.picture("out.png")[(0, 0)].0, [75, 5, 5, 255]);
    let said = sandbox.fails(1, "render fx.sjon --input red.sjon --set footage.blue=1 -o out.png");
    assert!(said.contains("blue"), "{said}");
}
