//! Importing and packing a large glTF model, against reading it with the gltf crate and deflating its buffer.

mod common;

use std::collections::HashMap;

use pngine::import::Model;
use pngine::{Comments, Target};
use serde_json::json;

use self::common::{child, child_arguments, compare, seconds};

/// A `.glb` of rolling ground with about that many triangles, and with normals and texture coordinates.
fn terrain(triangles: usize) -> Vec<u8> {
    let side = (triangles / 2).isqrt() as u32 + 1;
    let grid = || (0..side * side).map(|at| [at % side, at / side].map(|step| step as f32 / side as f32));
    let height = |[u, v]: [f32; 2]| 0.05 * (31.0 * u + 7.0 * v).sin() * (23.0 * v).cos();
    let normal = |[u, v]: [f32; 2]| {
        let slope = [height([u, v]) - height([u + 1e-3, v]), 1e-3, height([u, v]) - height([u, v + 1e-3])];
        slope.map(|part| part / slope.iter().map(|part| part * part).sum::<f32>().sqrt())
    };
    let cells = (0..side * (side - 1)).filter(|at| at % side != side - 1);
    let views: [Vec<u8>; 4] = [
        grid().flat_map(|[u, v]| [u, height([u, v]), v]).flat_map(f32::to_le_bytes).collect(),
        grid().flat_map(normal).flat_map(f32::to_le_bytes).collect(),
        grid().flatten().flat_map(f32::to_le_bytes).collect(),
        cells
            .flat_map(|at| [at, at + side, at + 1, at + 1, at + side, at + side + 1])
            .flat_map(u32::to_le_bytes)
            .collect(),
    ];
    let offset = |index: usize| views[..index].iter().map(Vec::len).sum::<usize>();
    let vertices = |view: usize, ty: &str| json!({"bufferView": view, "componentType": 5126, "type": ty, "count": side * side});
    let mut json = json!({
        "asset": {"version": "2.0"}, "nodes": [{"mesh": 0}], "scenes": [{"nodes": [0]}], "buffers": [{"byteLength": offset(4)}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3}]}],
        "bufferViews": Vec::from_iter((0..4).map(|at| json!({"buffer": 0, "byteOffset": offset(at), "byteLength": views[at].len()}))),
        "accessors": [vertices(0, "VEC3"), vertices(1, "VEC3"), vertices(2, "VEC2"),
            {"bufferView": 3, "componentType": 5125, "type": "SCALAR", "count": views[3].len() / 4}],
    });
    (json["accessors"][0]["min"], json["accessors"][0]["max"]) = (json!([0, -0.05, 0]), json!([1, 0.05, 1]));
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: json.to_string().into_bytes().into(), bin: Some(views.concat().into()) }
        .to_vec()
        .unwrap()
}

/// What `pngine import` and then `pngine pack --poster none` do, less the disk.
fn import_and_pack(glb: &[u8]) -> Vec<u8> {
    let imported = Model::new("terrain.glb", glb).unwrap().import("terrain", &HashMap::new()).unwrap();
    let files: HashMap<_, _> = imported.assets.into_iter().collect();
    let compiled =
        pngine::compile("terrain.sjon", imported.document.as_bytes(), &files, &Target::default()).unwrap();
    compiled.program.with_source(&compiled.source, Comments::Omit).embed(&pngine::capture::blank()).unwrap()
}

fn read_and_deflate(glb: &[u8]) -> Vec<u8> {
    miniz_oxide::deflate::compress_to_vec(&gltf::Gltf::from_slice(glb).unwrap().blob.unwrap(), 6)
}

/// The most memory, in KiB, of a fresh process that imports and packs so many triangles. Only Linux tells it.
fn peak_memory(triangles: usize) -> f64 {
    let status = String::from_utf8(child(&[&triangles.to_string()]).output().unwrap().stdout).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
    line.and_then(|line| line.split_whitespace().next()?.parse().ok()).unwrap_or(f64::NAN)
}

fn main() {
    if let Some(arguments) = child_arguments() {
        import_and_pack(&terrain(arguments[0].parse().unwrap()));
        return print!("{}", std::fs::read_to_string("/proc/self/status").unwrap_or_default());
    }
    let [small, large] = [100_000, 1_000_000].map(|triangles| {
        let glb = terrain(triangles);
        let (ours, floor) =
            compare(3, || seconds(|| import_and_pack(&glb)), || seconds(|| read_and_deflate(&glb)));
        let memory = peak_memory(triangles) / 1024.0;
        println!(
            "{triangles} triangles: {ours:.2} s and {memory:.0} MiB; gltf and deflate {floor:.2} s; {:.2}x",
            ours / floor
        );
        (ours, memory)
    });
    println!(
        "ten times the triangles: {:.1}x the time, {:.1}x the memory",
        large.0 / small.0,
        large.1 / small.1
    );
}
