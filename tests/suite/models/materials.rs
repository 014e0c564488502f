//! What `import` makes of a glTF model's materials, size and place.

use super::*;

#[test]
fn an_import_shows_alpha_modes_sides_and_moved_textures() {
    let sandbox = Sandbox::new();
    let texels = |x, _| image::Rgb(if x < 8 { [200, 100, 50] } else { [20, 40, 60] });
    image::RgbImage::from_fn(16, 1, texels).save(sandbox.path("my map.png")).unwrap();
    let moved = |u: f32| json!({"index": 0, "extensions": {"KHR_texture_transform": {"offset": [u, 0], "scale": [0, 0]}}});
    let faint = json!({"baseColorFactor": [1, 1, 1, 0.4]});
    for (mut material, depth, wanted) in [
        (json!({"pbrMetallicRoughness": faint}), 1, [255; 4]),
        (json!({"pbrMetallicRoughness": faint, "alphaMode": "MASK"}), 1, BACKGROUND),
        (json!({"pbrMetallicRoughness": faint, "alphaMode": "MASK", "alphaCutoff": 0.3}), 1, [255; 4]),
        (
            json!({"pbrMetallicRoughness": faint, "alphaMode": "BLEND", "doubleSided": true}),
            1,
            [122, 124, 127, 255],
        ),
        (json!({}), -1, BACKGROUND),
        (json!({"doubleSided": true}), -1, [255; 4]),
        (json!({"pbrMetallicRoughness": {"baseColorTexture": moved(0.25)}}), 1, [200, 100, 50, 255]),
        (json!({"pbrMetallicRoughness": {"baseColorTexture": moved(0.75)}}), 1, [20, 40, 60, 255]),
    ] {
        let mut model = Builder::new();
        material["extensions"] = json!({"KHR_materials_unlit": {}});
        (model.json["materials"], model.primitive()["material"]) = (json!([{}, material]), 1.into());
        (model.json["textures"], model.json["images"]) =
            (json!([{"source": 0}]), json!([{"uri": "my%20map.png"}]));
        model.json["nodes"][0]["scale"] = json!([1, 1, depth]);
        sandbox.write("m.gltf", model.gltf(Some("m.bin"))).write("m.bin", &model.bytes);
        assert_near(imported(&sandbox, "m.gltf"), wanted, 2);
    }
}

#[test]
fn the_vase_is_what_import_writes_and_shows_its_glaze_and_gold() {
    let sandbox = Sandbox::new();
    let fixture = |name: &str| std::fs::read(repository(&format!("fixtures/{name}"))).unwrap();
    sandbox.write("models/vase.glb", fixture("models/vase.glb")).ok("import models/vase.glb -o vase.sjon");
    let spinning =
        String::from_utf8(sandbox.read("vase.sjon")).unwrap().replace(":orbit true", ":orbit true :spin 20");
    sandbox.write("vase.sjon", spinning);
    for name in ["vase.sjon", "vase-lighting.wgsl"] {
        assert!(sandbox.read(name) == fixture(name), "import the vase again, and add `:spin 20`");
    }
    sandbox.ok("pack vase.sjon -s 256x256");
    let picture = sandbox.picture("vase.png");
    let belly: Vec<_> =
        (100..156).flat_map(|x| (110..160).map(move |y| (x, y))).map(|at| picture[at].0).collect();
    let share = |is: fn(&&[u8; 4]) -> bool| belly.iter().filter(is).count() * 100 / belly.len();
    let (blue, gold) = (share(|[r, _, b, _]| *b / 2 > *r), share(|[r, _, b, _]| *r > *b));
    assert!(blue > 15 && gold > 15, "{blue}% is blue, and {gold}% gold");
    assert_eq!(sandbox.ok("unpack vase.png -o again.sjon").stderr, "");
}

#[test]
fn a_model_on_standard_input_gets_a_name_in_a_folder() {
    let sandbox = Sandbox::new();
    let vase = std::fs::File::open(repository("fixtures/models/vase.glb")).unwrap();
    crate::support::finish(sandbox.write("out/.keep", "").command("import - -o out").stdin(vase), 0);
    sandbox.ok("validate out/stdin.sjon");
}

#[test]
fn an_unlit_material_leaves_the_others_lit() {
    let mut model = Builder::new();
    model.paint(
        json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveFactor": [0, 0.5, 0]}),
    );
    let sandbox = Sandbox::new();
    let alone = model.imported(&sandbox);
    assert_near(alone, [0, 188, 0, 255], 2);

    let mut masked = unlit([1.0, 0.0, 0.0, 1.0]);
    masked["alphaMode"] = "MASK".into();
    let material = model.push("materials", masked);
    model.push("meshes", json!({"primitives": [{"attributes": {"POSITION": 0}, "material": material}]}));
    model.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 1, "scale": [0.1, 0.1, 0.1]}]);
    assert_eq!(model.imported(&sandbox), alone);
}

/// Gives the model one texture, which is a row of those texels.
fn add_texture(model: &mut Builder, texels: &[[u8; 4]]) {
    let image = image::RgbaImage::from_raw(texels.len() as u32, 1, texels.concat()).unwrap();
    let view = model.view(&pngine::capture::encode(&image));
    model.json["images"] = json!([{"bufferView": view, "mimeType": "image/png"}]);
    model.json["textures"] = json!([{"source": 0}]);
}

/// Gives every vertex the same texture coordinates in that set.
fn add_uvs(model: &mut Builder, set: u32, u: f32) {
    let uvs = model.accessor(&floats(&[u, 0.5].repeat(4)), 5126, "VEC2", 4);
    model.primitive()["attributes"][format!("TEXCOORD_{set}")] = uvs.into();
}

fn unlit_texture(info: &Value) -> Value {
    json!({"pbrMetallicRoughness": {"baseColorTexture": info}, "extensions": {"KHR_materials_unlit": {}}})
}

#[test]
fn a_specular_colour_looks_as_a_metal_of_that_colour_does() {
    let (sandbox, mut model) = (Sandbox::new(), Builder::new());
    add_texture(&mut model, &[[188, 255, 0, 153]]);
    model.paint(
        json!({"pbrMetallicRoughness": {"baseColorFactor": [0.503, 1, 0, 1], "roughnessFactor": 0.7}}),
    );
    let metal = model.imported(&sandbox);
    assert!(metal[1] > metal[0] && metal[0] > 100 && metal[2] < 20, "{metal:?}");
    for glossy in [
        json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [0.503, 1, 0], "glossinessFactor": 0.3}),
        json!({"specularGlossinessTexture": {"index": 0}, "glossinessFactor": 0.5}),
    ] {
        let fallback = json!({"baseColorTexture": {"index": 0}, "metallicFactor": 0});
        model.paint(json!({"pbrMetallicRoughness": fallback, "extensions": {"KHR_materials_pbrSpecularGlossiness": glossy}}));
        assert_near(model.imported(&sandbox), metal, 1);
    }
}

#[test]
fn a_texture_is_read_at_its_own_set_of_coordinates() {
    let (sandbox, mut model) = (Sandbox::new(), Builder::new());
    let texels = [[10, 0, 0, 255], [0, 20, 0, 255], [0, 0, 30, 255], [40, 40, 0, 255]];
    add_texture(&mut model, &texels);
    (0..4).for_each(|set| add_uvs(&mut model, set, (set as f32 + 0.5) / 4.0));
    for (info, set) in [
        (json!({"index": 0, "texCoord": 2}), 2),
        (json!({"index": 0, "texCoord": 1, "extensions": {"KHR_texture_transform": {"texCoord": 3}}}), 3),
    ] {
        let mut material = unlit_texture(&info);
        material["occlusionTexture"] = json!({"index": 0, "texCoord": 1});
        model.paint(material);
        assert_near(model.imported(&sandbox), texels[set], 1);
    }
}

#[test]
fn quantised_coordinates_keep_their_scale_in_a_texture_wider_than_the_default_limit() {
    let (sandbox, mut model) = (Sandbox::new(), Builder::new());
    let mut texels = vec![[255, 0, 0, 255]; 9000];
    texels[8000..8010].fill(GREEN);
    add_texture(&mut model, &texels);
    add_uvs(&mut model, 0, 8005.0 / 9000.0 * 65535.0);
    let transform = json!({"KHR_texture_transform": {"scale": [1.0 / 65535.0, 1]}});
    model.paint(unlit_texture(&json!({"index": 0, "extensions": transform})));
    assert_eq!(model.imported(&sandbox), GREEN);

    add_texture(&mut model, &vec![GREEN; 16_385]);
    let warning = sandbox.write("m.gltf", model.gltf(None)).ok("import m.gltf").stderr;
    assert!(warning.contains("image 0 is left out") && warning.contains("16384"), "{warning}");
}

#[test]
fn a_sampler_that_asks_for_no_mipmaps_gets_none() {
    let (sandbox, mut model) = (Sandbox::new(), Builder::new());
    add_texture(&mut model, &[[255; 4], [0, 0, 0, 255]].repeat(256));
    model.json["textures"][0]["sampler"] = 0.into();
    model.paint(unlit_texture(&json!({"index": 0})));
    model.json["samplers"] = json!([{"minFilter": 9728}]);
    assert!(matches!(model.imported(&sandbox)[0], 0 | 255));
    model.json["samplers"] = json!([{"minFilter": 9987}]);
    assert_near(model.imported(&sandbox), [188, 188, 188, 255], 1);
}

#[test]
fn a_model_of_any_size_and_at_any_distance_gives_one_picture() {
    let (sandbox, mut model) = (Sandbox::new(), Builder::new());
    let mut glowing =
        json!({"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 1]}, "emissiveFactor": [0, 1, 0]});
    glowing["extensions"] = json!({"KHR_materials_emissive_strength": {"emissiveStrength": 1e20}});
    model.paint(glowing);
    let area = || sandbox.picture("a.png").pixels().filter(|pixel| pixel[1] > 128).count();
    assert_near(model.imported(&sandbox), GREEN, 1);
    let wanted = area();
    for (place, size) in [(4.2e6, 0.1), (1e12, 1.0), (0.0, 1e20), (-3e45, 1e40), (0.0, 1e-25)] {
        model.json["nodes"][0] =
            json!({"mesh": 0, "translation": [place, 0, place], "scale": [size, size, size]});
        assert_near(model.imported(&sandbox), GREEN, 1);
        assert!(area().abs_diff(wanted) <= 4, "{size} at {place} covers {} pixels, not {wanted}", area());
    }
}

#[test]
fn every_kind_of_material_can_be_in_one_model() {
    let (sandbox, mut model) = (Sandbox::new(), Builder::new());
    add_texture(&mut model, &[[128, 128, 255, 255]]);
    (0..10).for_each(|set| add_uvs(&mut model, set, 0.5));
    model.primitive()["attributes"]["COLOR_0"] = model.accessor(&floats(&[1.0; 12]), 5126, "VEC3", 4).into();
    let primitive = model.primitive().clone();
    model.paint(unlit([0.0, 1.0, 0.0, 1.0]));
    model.push("meshes", json!({"primitives": []}));
    for kind in 0..12 {
        let map = |offset: usize| json!({"index": 0, "texCoord": (kind + offset) % 10});
        let extension = ["KHR_materials_unlit", "KHR_materials_pbrSpecularGlossiness"][kind % 2];
        let mut material = json!({
            "alphaMode": (["OPAQUE", "MASK", "BLEND"][kind % 3]), "doubleSided": kind < 6,
            "pbrMetallicRoughness": {"baseColorTexture": map(0), "metallicRoughnessTexture": map(1)},
            "normalTexture": map(2), "occlusionTexture": map(3), "emissiveTexture": map(4),
        });
        material["extensions"][extension] = json!({"specularGlossinessTexture": map(5)});
        let mut primitive = primitive.clone();
        primitive["material"] = model.push("materials", material).into();
        model.json["meshes"][1]["primitives"].as_array_mut().unwrap().push(primitive);
    }
    model.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 1, "translation": [0, 0, -0.1]}]);
    assert_eq!(model.imported(&sandbox), GREEN);
}
