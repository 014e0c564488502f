//! glTF as exporters write it. The modules test what `import` makes of models.

mod blending;
mod materials;
mod obj;

use std::collections::HashMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use pngine::{Compiler, Target};
use serde_json::{Value, json};

use crate::rig::{Rig, try_compile};
use crate::support::*;

/// Builds a model with one buffer, which starts as a unit square in the xy plane, facing +z.
struct Builder {
    json: Value,
    bytes: Vec<u8>,
}

const SQUARE: [f32; 12] = [0., 0., 0., 1., 0., 0., 1., 1., 0., 0., 1., 0.];

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

impl Builder {
    fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scene": 1, "scenes": [{}, {"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
            "accessors": [], "bufferViews": [],
        });
        let mut builder = Self { json, bytes: Vec::new() };
        builder.accessor(&floats(&SQUARE), 5126, "VEC3", 4);
        builder.accessor(&[0, 1, 2, 0, 2, 3], 5121, "SCALAR", 6);
        builder
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len()});
        self.bytes.extend(bytes);
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, ty: &str, count: usize) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "type": ty, "count": count}),
        )
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives the first primitive this material.
    fn paint(&mut self, material: Value) {
        self.json["materials"] = json!([material]);
        self.primitive()["material"] = 0.into();
    }

    /// The middle pixel of its picture, once it has been imported.
    #[track_caller]
    fn imported(&self, sandbox: &Sandbox) -> [u8; 4] {
        imported(sandbox.write("m.gltf", self.gltf(None)), "m.gltf")
    }

    fn gltf(&self, uri: Option<&str>) -> Vec<u8> {
        let embedded =
            format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&self.bytes));
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.bytes.len(), "uri": uri.unwrap_or(&embedded)}]);
        json.to_string().into()
    }

    /// Each corner of each triangle: a position, a normal and a colour.
    fn corners(&self) -> Result<Vec<[f32; 10]>, String> {
        let document = r#"(data :name d (mesh :file "m" :format [position3 normal3 color4]))
            (buffer :name v :usage [copy-src] :data d) (buffer :name i :usage [copy-src] :index-of d) (frame :name f :perform [])"#;
        let rig = Rig::new(&try_compile(document, &[("m", &self.gltf(None))])?);
        let vertices: Vec<_> = rig.words("v").into_iter().map(f32::from_bits).collect();
        let mut indices: Vec<_> =
            rig.words("i").into_iter().flat_map(|word| [word & 0xFFFF, word >> 16]).collect();
        indices.truncate(indices.len() / 3 * 3);
        Ok(indices.into_iter().map(|index| vertices.as_chunks().0[index as usize]).collect())
    }

    /// Checks the box around the mesh, its area, and that each triangle's winding and normals face `normal`.
    #[track_caller]
    fn assert_is(&self, [least, greatest]: [[f32; 3]; 2], area: f32, normal: [f32; 3]) {
        let corners = self.corners().unwrap();
        let is_near = |a: &[f32], b: &[f32]| a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-4);
        let extreme = |pick: fn(f32, f32) -> f32| {
            [0, 1, 2].map(|axis| corners.iter().map(|it| it[axis]).reduce(pick).unwrap())
        };
        assert!(is_near(&extreme(f32::min), &least) && is_near(&extreme(f32::max), &greatest), "{corners:?}");
        assert!(corners.iter().all(|corner| is_near(&corner[3..6], &normal)), "{corners:?}");
        let facing_area = |[a, b, c]: &[[f32; 10]; 3]| {
            let cross = |i: usize, j: usize| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]);
            (cross(1, 2) * normal[0] + cross(2, 0) * normal[1] + cross(0, 1) * normal[2]) / 2.0
        };
        assert!(is_near(&[corners.as_chunks().0.iter().map(facing_area).sum()], &[area]), "{corners:?}");
    }
}

const BACKGROUND: [u8; 4] = [33, 36, 41, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

/// The middle pixel of an imported model's picture.
#[track_caller]
fn imported(sandbox: &Sandbox, name: &str) -> [u8; 4] {
    sandbox.write("out/.keep", "").ok(&format!("import {name} -o out/a.sjon --force"));
    assert_eq!(sandbox.ok("render out/a.sjon -s 33x33 -o a.png").stderr, "");
    sandbox.picture("a.png")[(16, 16)].0
}

/// A material that shows this linear colour under any light.
fn unlit(color: [f32; 4]) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorFactor": color}, "extensions": {"KHR_materials_unlit": {}}})
}

#[test]
fn a_compiler_that_remembers_sees_each_change_to_a_file() {
    let document = r#"(data :name mesh (mesh :file "m.gltf" :format [FORMAT])) (buffer :name v :usage [vertex] :data mesh)
        (data :name skin (mesh-image :file "m.gltf" :image 0)) (image-bitmap :name skin-image :data skin)
        (data :name photo :file "photo.png") (image-bitmap :name photo-image :data photo)
        (track :name tune :file "tune.wav")"#;
    let png = |grey| pngine::capture::encode(&image::RgbaImage::from_pixel(1, 1, image::Rgba([grey; 4])));
    let wav = |sample: u8| {
        [&b"RIFF\x28\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x44\xAC\0\0\x88\x58\x01\0\x02\0\x10\0data\x04\0\0\0"[..], &[sample; 4]].concat()
    };
    let mut model = Builder::new();
    model.json["images"] = json!([{"uri": "skin.png"}]);
    let first = model.gltf(Some("m.bin"));
    model.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    let moved = [floats(&[0.5]), model.bytes[4..].to_vec()].concat();
    let start = [
        ("m.gltf", first),
        ("m.bin", model.bytes.clone()),
        ("skin.png", png(1)),
        ("photo.png", png(2)),
        ("tune.wav", wav(1)),
    ];
    let edits = [
        ("m.gltf", model.gltf(Some("m.bin"))),
        ("m.bin", moved),
        ("skin.png", png(3)),
        ("photo.png", png(4)),
        ("tune.wav", wav(2)),
    ];

    let (mut compiler, target) = (Compiler::new(), Target::default().without_frame());
    let mut compile = |files: &HashMap<String, Vec<u8>>, format: &str| {
        let source = document.replace("FORMAT", format);
        let [remembered, fresh] = [&mut compiler, &mut Compiler::new()].map(|compiler| {
            compiler
                .compile("a", source.as_bytes(), files, &target)
                .map(|it| it.program)
                .map_err(|report| report.messages())
        });
        assert!(remembered == fresh);
        fresh
    };
    let mut files = HashMap::from(start.map(|(path, bytes)| (path.to_string(), bytes)));
    let mut before = compile(&files, "position3").unwrap();
    assert!(
        compile(&files, "position3").unwrap() == before && compile(&files, "position4").unwrap() != before
    );
    for (path, bytes) in edits {
        compile(&files, "position3").unwrap();
        files.insert(path.into(), bytes.clone());
        let after = compile(&files, "position3").unwrap();
        assert!(std::mem::replace(&mut before, after) != before, "{path}");
        files.remove(path);
        assert!(compile(&files, "position3").is_err(), "{path}");
        files.insert(path.into(), bytes);
    }
}

const UNIT: [[f32; 3]; 2] = [[0.0; 3], [1.0, 1.0, 0.0]];
const FRONT: [f32; 3] = [0.0, 0.0, 1.0];

#[test]
fn node_transforms_are_applied_and_a_mirror_keeps_the_outside_out() {
    let mut model = Builder::new();
    model.primitive()["attributes"]["NORMAL"] =
        model.accessor(&floats(&FRONT.repeat(4)), 5126, "VEC3", 4).into();
    let quarter_turn_about_y = [0.0, 0.5_f32.sqrt(), 0.0, 0.5_f32.sqrt()];
    model.json["nodes"] = json!([
        {"children": [1], "translation": [10, 0, 0], "rotation": quarter_turn_about_y},
        {"mesh": 0, "scale": [2, 3, -1]},
        {"mesh": 0, "translation": [99, 0, 0]},
    ]);
    model.assert_is([[10.0, 0.0, -2.0], [10.0, 3.0, 0.0]], 6.0, [-1.0, 0.0, 0.0]);
    // A shear tilts the surface one way, and a direction along its normal not at all.
    model.json["nodes"] = json!([{"mesh": 0, "matrix": [1, 0, 0.75, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}]);
    model.assert_is([[0.0; 3], [1.0, 1.0, 0.75]], 1.25, [-0.6, 0.0, 0.8]);
}

#[test]
fn strips_and_fans_keep_their_winding() {
    for (mode, indices) in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])] {
        let mut model = Builder::new();
        model.primitive()["indices"] = model.accessor(&indices, 5121, "SCALAR", 4).into();
        model.primitive()["mode"] = mode.into();
        model.assert_is(UNIT, 1.0, FRONT);
    }
}

#[test]
fn accessors_may_be_interleaved_quantised_and_sparse() {
    let mut model = Builder::new();
    // Each vertex is three normalised shorts and two bytes of padding, then four bytes of colour.
    let vertex = |xyz: &[f32; 3]| {
        [&xyz.map(|x| (x as i16 * i16::MAX).to_le_bytes()).concat()[..], &[9, 9, 255, 51, 0, 102]].concat()
    };
    let view = model.view(&SQUARE.as_chunks().0.iter().flat_map(vertex).collect::<Vec<_>>());
    model.json["bufferViews"][view]["byteStride"] = 12.into();
    model.json["accessors"][0] =
        json!({"bufferView": view, "componentType": 5122, "normalized": true, "type": "VEC3", "count": 4});
    let colors = json!({"bufferView": view, "byteOffset": 8, "componentType": 5121, "normalized": true, "type": "VEC4", "count": 4});
    model.primitive()["attributes"]["COLOR_0"] = model.push("accessors", colors).into();
    model.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    model.assert_is(UNIT, 1.0, FRONT);
    assert_eq!(model.corners().unwrap()[0][6..], [1.0, 0.2, 0.0, 0.4]);

    let (indices, values) = (model.view(&[1, 2, 3]), model.view(&floats(&SQUARE[3..])));
    let sparse = json!({"count": 3, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    model.json["accessors"][0] = json!({"componentType": 5126, "type": "VEC3", "count": 4, "sparse": sparse});
    model.assert_is(UNIT, 1.0, FRONT);
}

#[test]
fn skins_and_morphs_are_at_rest_and_instances_are_placed() {
    let mut model = Builder::new();
    let offsets = model.accessor(&floats(&FRONT.repeat(4)), 5126, "VEC3", 4);
    model.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": offsets}}});
    model.assert_is([[0.0, 0.0, 1.0], [1.0; 3]], 4.0, FRONT);

    model.primitive()["targets"] = json!([{"POSITION": offsets}]);
    model.primitive()["attributes"]["JOINTS_0"] = model.accessor(&[0; 16], 5121, "VEC4", 4).into();
    model.primitive()["attributes"]["WEIGHTS_0"] =
        model.accessor(&floats(&[1., 0., 0., 0.].repeat(4)), 5126, "VEC4", 4).into();
    model.json["nodes"] =
        json!([{"mesh": 0, "skin": 0, "weights": [0.5], "scale": [9, 9, 9]}, {"translation": [2, 0, 0]}]);
    model.json["skins"] = json!([{"joints": [1]}]);
    model.assert_is([[2.0, 0.0, 0.5], [3.0, 1.0, 0.5]], 1.0, FRONT);
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", "(data :name d (mesh :file \"m\"))").write("m", model.gltf(None));
    assert!(sandbox.ok("validate a.sjon").stderr.contains("skins are left at rest"));
}

#[test]
fn a_model_that_cannot_be_read_is_told_why() {
    let cases = [
        ("/extensionsRequired", json!(["KHR_draco_mesh_compression"]), "without Draco"),
        ("/asset/version", json!("1.0"), "glTF 2.0"),
        ("/meshes/0/primitives/0/mode", json!(1), "only points and lines"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "accessor 7 does not exist"),
        ("/accessors/0/count", json!(3), "uses vertex 3, of 3"),
        ("/accessors/0/count", json!(u64::MAX), "past the end"),
        ("/accessors/1", json!({"componentType": 5125, "type": "SCALAR", "count": 1_u64 << 40}), "limit"),
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "loop"),
        ("/nodes/0", json!({"mesh": 0, "scale": [1e38, 1, 1], "translation": [3e38, 0, 0]}), "not finite"),
    ];
    for (pointer, value, wanted) in cases {
        let mut model = Builder::new();
        model.json["extensionsRequired"] = json!([]);
        model.primitive()["mode"] = 4.into();
        *model.json.pointer_mut(pointer).unwrap() = value;
        let message = model.corners().unwrap_err();
        assert!(message.contains(wanted) && message.contains("test.sjon:1:"), "{pointer}: {message}");
    }
    let (sandbox, model) = (Sandbox::new(), Builder::new());
    sandbox.write("art/a.sjon", "(data :name d (mesh :file \"in/m.gltf\"))");
    sandbox.write("art/in/my data.bin", &model.bytes).write("outside.bin", &model.bytes);
    sandbox.write("art/in/m.gltf", model.gltf(Some("my%20data.bin"))).ok("validate art/a.sjon");
    sandbox.write("art/in/m.gltf", model.gltf(Some("../../outside.bin")));
    assert!(sandbox.fails(1, "validate art/a.sjon").contains("outside the folder"));
    sandbox.write("art/in/m.gltf", &std::fs::read(repository("fixtures/models/vase.glb")).unwrap()[..5000]);
    assert!(sandbox.fails(1, "validate art/a.sjon").contains("cut short"));
    sandbox.write("m.gltf", json!({"asset": {"version": "2.0"}, "buffers": [[36, null, null]]}).to_string());
    assert!(sandbox.fails(1, "import m.gltf").contains("one of its `buffers` is not an object"));
}

#[test]
fn what_the_specification_allows_is_read() {
    let cases = [
        json!({"animations": [{"channels": [{"sampler": 0, "target": {"path": "rotation"}}], "samplers": []}]}),
        json!({"scene": 1.0, "nodes": [{"mesh": 0e0, "extras": [1, "any type"]}]}),
        json!({"scene": null}),
        json!({"scene": null, "scenes": null, "nodes": null}),
        json!({"cameras": [{"type": "EXT_fisheye"}], "textures": [{}], "samplers": [{}]}),
        json!({"extensionsRequired": ["KHR_node_visibility"], "nodes": [
            {"mesh": 0, "children": [1]},
            {"children": [2], "extensions": {"KHR_node_visibility": {"visible": false}}},
            {"mesh": 0, "translation": [9, 0, 0]},
        ]}),
    ];
    for changes in cases {
        let mut model = Builder::new();
        let members = model.json.as_object_mut().unwrap();
        members.extend(changes.as_object().unwrap().clone());
        members.retain(|_, value| !value.is_null());
        model.json["accessors"][0]["count"] = json!(4.0);
        model.primitive()["attributes"]["_TEMPERATURE"] = 0.into();
        model.assert_is(UNIT, 1.0, FRONT);
    }
}

#[test]
fn a_buffer_may_be_held_or_named_in_any_way_that_a_uri_allows() {
    let model = Builder::new();
    let compile = |file: &[u8]| {
        let document = r#"(data :name d (mesh :file "m")) (buffer :name v :usage [vertex] :data d) (frame :name f :perform [])"#;
        try_compile(document, &[("m", file), ("a#1 100%.bin", &model.bytes), ("é.bin", &model.bytes)])
            .unwrap()
    };
    let wanted = compile(&model.gltf(None));
    let escaped: String = model.bytes.iter().map(|byte| format!("%{byte:02x}")).collect();
    for uri in [&format!("data:application/gltf-buffer,{escaped}"), "a#1 100%.bin", "%C3%A9.bin?v=2", "é.bin"]
    {
        assert!(compile(&model.gltf(Some(uri))) == wanted, "{uri}");
    }

    let mut json = model.json.clone();
    json["buffers"] = json!([{"byteLength": model.bytes.len()}]);
    let chunk = |kind: &[u8], data: &[u8]| [&(data.len() as u32).to_le_bytes(), kind, data].concat();
    let text = format!("{:4096}", json.to_string());
    for chunks in [
        [chunk(b"JSON", text.as_bytes()), chunk(b"BIN\0", &model.bytes), chunk(b"MORE", &[0; 4])].concat(),
        [chunk(b"JSON", text.as_bytes()), chunk(b"BIN\0", &model.bytes)].concat(),
    ] {
        let glb = [&b"glTF\x02\0\0\0"[..], &(12 + chunks.len() as u32).to_le_bytes(), &chunks].concat();
        assert!(compile(&glb) == wanted);
    }
}

#[test]
fn a_path_to_another_machine_is_refused_wherever_it_is_written() {
    // The Windows namespace of devices takes the same test as a host does, and names nothing outside this machine.
    const PATH: &str = "//./nothing/x.png";
    const REASON: &str = "network share or a device";
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", format!("(data :name d :file \"{PATH}\")"));
    assert!(sandbox.fails(1, "validate a.sjon").contains(REASON));
    sandbox.write("a.sjon", "(data :name d (mesh :file \"in/m.gltf\"))");
    for uri in [PATH, &PATH.replace('/', "\\"), &PATH.replace('/', "%2F")] {
        sandbox.write("in/m.gltf", Builder::new().gltf(Some(uri)));
        assert!(sandbox.fails(1, "validate a.sjon").contains(REASON), "{uri}");
        assert!(sandbox.fails(1, "import in/m.gltf").contains(REASON), "{uri}");
    }
    sandbox.write("m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3");
    assert!(
        sandbox.write("m.mtl", format!("newmtl a\nmap_Kd {PATH}")).ok("import m.obj").stderr.contains(REASON)
    );
}
