//! A glTF model of any size.

use serde_json::{Value, json};

/// A `.glb` of rolling ground with about that many triangles, and with normals and texture coordinates. `amend` may
/// change its JSON.
pub fn terrain(triangles: usize, amend: impl FnOnce(&mut Value)) -> Vec<u8> {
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
    amend(&mut json);
    let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    gltf::Glb { header, json: json.to_string().into_bytes().into(), bin: Some(views.concat().into()) }
        .to_vec()
        .unwrap()
}
