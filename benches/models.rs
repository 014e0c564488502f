//! Importing and packing a large glTF model, against reading it with the gltf crate and deflating its buffer.

mod common;
#[path = "common/terrain.rs"]
mod terrain;

use std::collections::HashMap;

use pngine::import::Model;
use pngine::{Comments, Target};

use self::common::{child, child_arguments, compare, seconds};
use self::terrain::terrain;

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
        import_and_pack(&terrain(arguments[0].parse().unwrap(), |_| ()));
        return print!("{}", std::fs::read_to_string("/proc/self/status").unwrap_or_default());
    }
    let [small, large] = [100_000, 1_000_000].map(|triangles| {
        let glb = terrain(triangles, |_| ());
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
