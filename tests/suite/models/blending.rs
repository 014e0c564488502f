//! An imported model's blended surfaces are in order from every side.

use super::*;

/// Unlit squares that face both ways, each with a depth and a colour. They share one material if `is_shared`.
fn panes(panes: &[(f32, [f32; 4])], is_shared: bool) -> Builder {
    let mut model = Builder::new();
    for list in ["materials", "meshes", "nodes"] {
        model.json[list] = json!([]);
    }
    for (index, (depth, color)) in panes.iter().enumerate() {
        let mut material = unlit(if is_shared { [1.0; 4] } else { *color });
        material["doubleSided"] = true.into();
        material["alphaMode"] = "BLEND".into();
        model.push("materials", material);
        let mut primitive = json!({"attributes": {"POSITION": 0}, "indices": 1, "material": index});
        if is_shared {
            primitive["material"] = 0.into();
            primitive["attributes"]["COLOR_0"] =
                model.accessor(&floats(&color.repeat(4)), 5126, "VEC4", 4).into();
        }
        model.push("meshes", json!({"primitives": [primitive]}));
        model.push("nodes", json!({"mesh": index, "translation": [0, 0, depth]}));
    }
    model.json["scenes"][1]["nodes"] = (0..panes.len()).collect();
    model
}

/// The middle pixel as the camera starts, and after half a turn.
fn front_and_back(model: &Builder) -> [[u8; 4]; 2] {
    let sandbox = Sandbox::new();
    let front = model.imported(&sandbox);
    let document = String::from_utf8(sandbox.read("out/a.sjon")).unwrap();
    sandbox.write("out/a.sjon", document.replace(":orbit true", ":spin 180"));
    sandbox.ok("render out/a.sjon -s 33x33 -t 1 -o back.png");
    [front, sandbox.picture("back.png")[(16, 16)].0]
}

/// The colours, whose channels are 0 or 1, laid over the background in turn.
fn over(colors: impl Iterator<Item = [f32; 4]>) -> [u8; 4] {
    let lay = |below: [f32; 4], [red, green, blue, alpha]: [f32; 4]| {
        std::array::from_fn(|at| below[at] * (1.0 - alpha) + 255.0 * alpha * [red, green, blue, 1.0][at])
    };
    colors.fold(BACKGROUND.map(f32::from), lay).map(|channel| channel.round() as u8)
}

#[test]
fn blended_surfaces_are_far_to_near_from_either_side() {
    let mut layers = vec![
        (0.02, [1.0, 0.0, 0.0, 0.5]),
        (-0.1, [0.0, 1.0, 0.0, 0.7]),
        (0.1, [0.0, 0.0, 1.0, 0.3]),
        (0.0, [1.0, 1.0, 0.0, 0.4]),
        (0.07, [1.0, 1.0, 1.0, 0.0]),
        (-0.05, [0.0, 1.0, 1.0, 0.2]),
        (0.05, [1.0, 0.0, 1.0, 0.2]),
        (-0.02, [0.0, 0.0, 0.0, 0.3]),
    ];
    let found = [false, true].map(|is_shared| front_and_back(&panes(&layers, is_shared)));
    layers.sort_by(|a, b| a.0.total_cmp(&b.0));
    let colors = layers.iter().map(|(_, color)| *color);
    for [front, back] in found {
        assert_near(front, over(colors.clone()), 3);
        assert_near(back, over(colors.clone().rev()), 3);
    }
}

#[test]
fn no_layer_is_lost_however_many_there_are() {
    let layers: Vec<_> = (0..12).map(|layer| (layer as f32 / 100.0, [0.0, 1.0, 0.0, 0.1])).collect();
    assert_near(panes(&layers, true).imported(&Sandbox::new()), over(layers.iter().map(|it| it.1)), 4);
}

#[test]
fn a_solid_surface_hides_what_is_behind_it_but_not_what_lies_on_it() {
    let [solid, decal, glass] = [[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.5], [0.0, 0.0, 1.0, 0.5]];
    let mut model = panes(&[(0.0, solid), (0.0, decal), (-0.1, glass)], false);
    model.json["materials"][0]["alphaMode"] = "OPAQUE".into();
    let [front, back] = front_and_back(&model);
    assert_near(front, over([solid, decal].into_iter()), 2);
    assert_near(back, over([solid, decal, glass].into_iter()), 2);
}
