//! Nothing travels that the author did not mean to publish, and the credit that they did state always does.

use image::codecs::{jpeg::JpegEncoder, webp::WebPEncoder};
use image::{ExtendedColorType, ImageEncoder};
use pngine::packed::Unpacked;
use pngine::{Png, Program};

use crate::sound::{RATE, decoded, read, soundtrack};
use crate::support::*;

pub const SECRET: &[u8] = b"51.5N-0.1W-Jane-Private";
const PHOTO: &str = r#"(data :name file :file "photo") (image-bitmap :name photo :data file)
    (pass-graph (pass :name main :images [photo] :code """
      @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { return textureLoad(photo, vec2u(at.xy), 0); }"""))"#;

/// Orientation 6, and then the secret where a camera would put its other tags.
fn exif() -> Vec<u8> {
    [b"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0", SECRET].concat()
}

/// 16 by 8 pixels.
fn pixels() -> Vec<u8> {
    (0..16 * 8).flat_map(|index| if index % 16 < 8 { [200, 20, 20] } else { [20, 20, 200] }).collect()
}

fn encode(mut encoder: impl ImageEncoder) {
    encoder.set_exif_metadata(exif()).unwrap();
    encoder.write_image(&pixels(), 16, 8, ExtendedColorType::Rgb8).unwrap();
}

/// A photo in each format, with the secret in every place that the format has for one.
fn photos() -> [Vec<u8>; 3] {
    let mut jpeg = Vec::new();
    encode(JpegEncoder::new(&mut jpeg));
    let segment = |marker: u8| [&[0xFF, marker, 0, SECRET.len() as u8 + 2], SECRET].concat();
    let end = jpeg.len() - 2;
    jpeg.splice(end..end, segment(0xFE));
    jpeg.splice(2..2, [0xE0, 0xE1, 0xE2, 0xED, 0xFE].into_iter().flat_map(segment));

    let mut png = Vec::new();
    let mut encoder = png::Encoder::new(&mut png, 16, 8);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header().unwrap();
    writer.write_chunk(png::chunk::eXIf, &exif()).unwrap();
    writer.write_chunk(png::chunk::tEXt, &[b"Author\0", SECRET].concat()).unwrap();
    writer.write_image_data(&pixels()).unwrap();
    writer.write_chunk(png::chunk::ChunkType(*b"prVt"), SECRET).unwrap();
    writer.finish().unwrap();

    let mut webp = Vec::new();
    encode(WebPEncoder::new_lossless(&mut webp));
    [jpeg, png, webp].map(|file| [&file, SECRET].concat())
}

/// Whether a packed PNG, or any file in its program, holds the secret.
pub fn tells(packed: &[u8]) -> bool {
    let program = Program::from_png(packed).unwrap();
    let unpacked_tells = |unpacked: Unpacked| {
        holds_secret(unpacked.document.as_bytes())
            || unpacked
                .assets
                .iter()
                .any(|(name, bytes)| holds_secret(name.as_bytes()) || holds_secret(bytes))
    };
    holds_secret(packed)
        || unpacked_tells(program.unpack("a"))
        || unpacked_tells(program.unpack_expanded("a"))
}

pub fn holds_secret(file: &[u8]) -> bool {
    file.windows(SECRET.len()).any(|window| window == SECRET)
}

#[test]
fn a_photo_keeps_its_pixels_and_its_orientation_and_nothing_else() {
    for (photo, is_turned) in photos().into_iter().zip([true, true, false]) {
        let sandbox = Sandbox::new();
        sandbox.write("a.sjon", PHOTO).write("photo", photo).ok("pack a.sjon --poster photo");
        sandbox.ok("html a.png");
        assert!(
            !tells(&sandbox.read("a.png"))
                && !tells(&pngine::page::extract(&sandbox.read("a.html")).unwrap())
        );
        sandbox.ok("diff a.png photo");

        sandbox.ok("render a.html -s 16x16 -o drawn.png");
        let blue_at = if is_turned { (4, 12) } else { (12, 4) };
        assert_near(sandbox.picture("drawn.png")[blue_at].0, [20, 20, 200, 255], 8);

        sandbox.ok("unpack a.png -o again.sjon");
        sandbox.ok("pack again.sjon --poster photo");
        assert!(sandbox.read("again.png") == sandbox.read("a.png"));
    }
}

#[test]
fn a_file_that_nothing_uses_stays_behind() {
    let sandbox = Sandbox::new();
    let unused = r#"(data :name notes :file "notes.txt") (data :name file :file "photo") (image-bitmap :name i :data file)
        (shader-module :name draft :file "draft.wgsl")"#;
    sandbox.write("draft.wgsl", [b"fn draft() {} // ", SECRET].concat());
    sandbox.write("a.sjon", shader("return vec4f(1);") + unused).write("notes.txt", SECRET);
    assert!(
        sandbox.write("photo", &photos()[0]).ok("pack a.sjon --poster none").stderr.contains("nothing uses")
    );
    assert!(Program::from_png(&sandbox.read("a.png")).unwrap().unpack("a").assets.is_empty());
    assert!(!tells(&sandbox.read("a.png")));
}

#[test]
fn a_file_for_a_buffer_is_never_changed() {
    let (sandbox, [jpeg, ..]) = (Sandbox::new(), photos());
    let document =
        r#"(data :name d :file "raw") (buffer :name b :usage [storage] :data d) (frame :name f :perform [])"#;
    sandbox.write("a.sjon", document).write("raw", &jpeg).ok("pack a.sjon --poster none");
    assert_eq!(Program::from_png(&sandbox.read("a.png")).unwrap().unpack("a").assets[0].1, jpeg);
}

#[test]
fn credit_is_the_pngs_own_text_and_survives_everything() {
    let sandbox = Sandbox::new();
    let meta = "(meta :title \"Tide <b>&</b> pool\" :author \"Zoë 李\" :license \"CC0\" :url \"https://example.com\"\r\n\
                :description \"\"\"Two\r\nlines\"\"\")";
    sandbox.write("a.sjon", shader("return vec4f(1);") + meta);
    for arguments in [
        "pack a.sjon -s 2x2 --duration 0.1 --minify",
        "html a.png",
        "unpack a.html -o b.sjon",
        "pack b.sjon --poster none",
        "pack b.png --poster a.png -o c.png",
    ] {
        sandbox.ok(arguments);
    }
    for name in ["a.png", "c.png"] {
        let file = sandbox.read(name);
        let mut reader = png::Decoder::new(std::io::Cursor::new(&file)).read_info().unwrap();
        // An animation has its text after its frames.
        reader.finish().unwrap();
        let latin1 =
            reader.info().uncompressed_latin1_text.iter().map(|it| format!("{}={}", it.keyword, it.text));
        let utf8 =
            reader.info().utf8_text.iter().map(|it| format!("{}={}", it.keyword, it.get_text().unwrap()));
        assert_eq!(
            latin1.chain(utf8).collect::<Vec<_>>().join(";"),
            "Title=Tide <b>&</b> pool;Copyright=CC0;Source=https://example.com;Description=Two\nlines;Author=Zoë 李"
        );
        assert_eq!(Png::parse(&file).unwrap().chunks().nth(1).unwrap().kind, *b"acTL", "{name}");
    }
    let page = String::from_utf8(sandbox.read("a.html")).unwrap();
    assert!(page.contains("<title>Tide &#60;b&#62;&#38;&#60;/b&#62; pool</title>"));
    assert!(
        sandbox
            .write("bell.sjon", "(meta :title \"\\u{7}\")")
            .fails(1, "validate bell.sjon")
            .contains("U+0007")
    );
}

#[test]
fn a_file_from_an_earlier_release_loses_its_trimmed_off_sound_when_it_is_packed_again() {
    let sandbox = Sandbox::new();
    sandbox.write("old.png", std::fs::read(repository("fixtures/source/trimmed-sound.png")).unwrap());
    sandbox.ok("pack old.png --poster none -o new.png");
    let [old, new] = ["old.png", "new.png"].map(|name| Program::from_png(&sandbox.read(name)).unwrap());
    let seconds_that_travel = |program: &Program| {
        let [(_, sound)] = &program.unpack("piece").assets[..] else { panic!("it has not one asset") };
        decoded(sandbox.write("sound", sound), "sound").len() as f64 / RATE as f64
    };
    assert!(seconds_that_travel(&old) > 2.0 && seconds_that_travel(&new) < 0.5);
    let [before, after] = [old, new].map(|program| read(&mut soundtrack(&program), 0, RATE / 2));
    let pairs = before.as_flattened().iter().zip(after.as_flattened());
    assert!(pairs.map(|(before, after)| (before - after).abs()).all(|error| error < 0.01));
    assert_eq!(sandbox.ok("unpack new.png").stderr, "");
}

#[test]
fn a_file_from_an_earlier_release_loses_its_secrets_when_it_is_packed_again() {
    let sandbox = Sandbox::new();
    sandbox.write("old.png", std::fs::read(repository("fixtures/source/leaky.png")).unwrap());
    assert!(tells(&sandbox.read("old.png")));
    sandbox.ok("pack old.png --poster none -o new.png");
    sandbox.ok("html old.png");
    assert!(
        !tells(&sandbox.read("new.png"))
            && !tells(&pngine::page::extract(&sandbox.read("old.html")).unwrap())
    );
}

#[test]
fn a_page_is_not_named_after_its_input() {
    let sandbox = Sandbox::new();
    sandbox.write("for-acme.sjon", shader("return vec4f(1);")).ok("html for-acme.sjon -o waves.html");
    let page = String::from_utf8(sandbox.read("waves.html")).unwrap();
    assert!(page.contains("<title>waves</title>") && !page.contains("acme"));
}
