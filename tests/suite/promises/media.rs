//! Images, sounds and models, each with the author's secret in its metadata.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use super::piece::secret;
use crate::dice::Dice;
use crate::support::repository;

/// A PNG of 8 by 4 random pixels, which may be in linear light.
pub fn image(dice: &mut Dice) -> Vec<u8> {
    let pixels: Vec<_> = (0..8 * 4 * 3).map(|_| dice.below(256) as u8).collect();
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 8, 4);
    encoder.set_color(png::ColorType::Rgb);
    if dice.one_in(3) {
        encoder.set_source_gamma(png::ScaledFloat::new(1.0));
    }
    encoder.add_text_chunk("Author".into(), secret().into()).unwrap();
    encoder.write_header().unwrap().write_image_data(&pixels).unwrap();
    file
}

/// A short tone, and its file's extension.
pub fn sound(dice: &mut Dice) -> (Vec<u8>, &'static str) {
    if dice.one_in(3) { (mp3(), "mp3") } else { (wav(dice), "wav") }
}

fn mp3() -> Vec<u8> {
    let length = secret().len() as u8;
    let artist = [b"TPE1\0\0\0", &[length + 1, 0, 0, 0][..], secret().as_bytes()].concat();
    let tag = [b"ID3\x03\0\0\0\0\0", &[artist.len() as u8][..], &artist].concat();
    [tag, std::fs::read(repository("fixtures/language/assets/tone.mp3")).unwrap()].concat()
}

fn wav(dice: &mut Dice) -> Vec<u8> {
    let chunk = |name: &[u8], body: &[u8]| {
        [name, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
    };
    let (rate, pitch) = (dice.pick(&[22_050_u32, 44_100, 48_000]), dice.between(1, 4) as f32 * 100.0);
    let sample = |index: u32| (std::f32::consts::TAU * pitch * index as f32 / rate as f32).sin() * 12_000.0;
    let samples: Vec<_> = (0..rate * 3).flat_map(|index| (sample(index) as i16).to_le_bytes()).collect();
    // One channel of 16-bit integers.
    let format = [[1, 0, 1, 0], rate.to_le_bytes(), (rate * 2).to_le_bytes(), [2, 0, 16, 0]].concat();
    let tags = [b"INFO".into(), chunk(b"IART", secret().as_bytes())].concat();
    chunk(
        b"RIFF",
        &[b"WAVE".into(), chunk(b"fmt ", &format), chunk(b"LIST", &tags), chunk(b"data", &samples)].concat(),
    )
}

/// A tetrahedron, and its file's extension.
pub fn model(dice: &mut Dice) -> (Vec<u8>, &'static str) {
    let corners = [[1.0_f32, 1.0, 1.0], [1.0, -1.0, -1.0], [-1.0, 1.0, -1.0], [-1.0, -1.0, 1.0]];
    let faces = [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]];
    if dice.one_in(2) {
        let vertices = corners.map(|[x, y, z]| format!("v {x} {y} {z}\n")).concat();
        let faces = faces.map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1)).concat();
        return (format!("# {0}\no {0}\n{vertices}{faces}", secret()).into(), "obj");
    }
    let positions: Vec<_> =
        faces.iter().flatten().flat_map(|corner| corners[*corner]).flat_map(f32::to_le_bytes).collect();
    let uri = format!("data:application/octet-stream;base64,{}", STANDARD.encode(&positions));
    let gltf = json!({
        "asset": {"version": "2.0", "generator": secret()},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"name": secret(), "mesh": 0, "scale": [dice.pick(&[1, -1]), 1, 1]}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": 12, "type": "VEC3", "min": [-1, -1, -1], "max": [1, 1, 1],
        }],
        "bufferViews": [{"buffer": 0, "byteLength": positions.len()}],
        "buffers": [{"byteLength": positions.len(), "uri": uri}],
    });
    (gltf.to_string().into(), "gltf")
}
