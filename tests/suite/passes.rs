//! What `fixtures/language` cannot show of pass graphs: bare shaders, included files, resizes and keys.

use crate::rig::{Rig, compile};
use crate::support::*;

const FS: &str = "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f";

/// The picture of `input` after three draws, at 4 by 4 pixels.
fn third_draw(sandbox: &Sandbox, input: &str) -> RgbaImage {
    sandbox.ok(&format!("render {input} -s 4x4 -t 1 --fps 2 -o still.png"));
    sandbox.picture("still.png")
}

fn graph(passes: &str) -> RgbaImage {
    let sandbox = Sandbox::new();
    sandbox.write("art.sjon", format!("(pass-graph {passes})"));
    third_draw(&sandbox, "art.sjon")
}

#[test]
fn every_verb_takes_a_bare_shader() {
    let sandbox = Sandbox::new();
    let code = format!("{FS} {{ return textureLoad(prev_main, vec2u(at.xy), 0) + vec4f(0.2, 0, 0, 1); }}");
    sandbox.write("art.wgsl", code);
    for verb in ["validate --strict", "inspect", "pack -s 4x4", "html"] {
        sandbox.ok(&format!("{verb} art.wgsl"));
    }
    sandbox.ok("unpack art.png -o again.sjon");
    for input in ["art.wgsl", "art.png", "again.sjon"] {
        assert_eq!(third_draw(&sandbox, input)[(1, 1)].0, [153, 0, 0, 255], "{input}");
    }
}

#[test]
fn an_error_in_a_bare_shader_points_into_it() {
    let sandbox = Sandbox::new();
    sandbox.write("art.wgsl", format!("{FS} {{\n  return vec4f(time);\n}}"));
    let messages = finish(&mut sandbox.command("validate art.wgsl"), 1).stderr;
    assert!(messages.contains("art.wgsl:2:16") && messages.contains("`pngine.time`"), "{messages}");
}

#[test]
fn an_included_file_has_its_error_once_and_ships_only_what_is_used() {
    let sandbox = Sandbox::new();
    let pass = |name| format!("(pass :name {name} :code \"{FS} {{ return shade(); }}\")");
    sandbox.write("art.sjon", format!("(pass-graph :include [\"common.wgsl\"] {} {})", pass("a"), pass("b")));
    sandbox.write("common.wgsl", "fn spare() {}\nfn shade() -> vec4f { return 1.0; }");
    let messages = finish(&mut sandbox.command("validate art.sjon"), 1).stderr;
    assert_eq!(messages.matches("common.wgsl:2:").count(), 1, "{messages}");

    sandbox.write("common.wgsl", "fn spare() {}\nfn shade() -> vec4f { return vec4f(1); }");
    let folder = pngine::Folder::new(sandbox.path(""));
    let compiled = pngine::compile("art.sjon", &sandbox.read("art.sjon"), &folder, &Default::default());
    // These are the files that `play` watches.
    assert_eq!(folder.paths(), [sandbox.path("common.wgsl")]);
    let loaded = pngine::Program::from_chunk(&compiled.unwrap().program.to_chunk().unwrap()).unwrap();
    let shipped = loaded.unpack("art").document;
    assert!(shipped.contains("fn shade") && !shipped.contains("fn spare"), "{shipped}");
}

#[test]
fn a_small_picture_is_stretched_smoothly_over_the_canvas() {
    let picture = graph(&format!("(pass :name main :size [2 2] :code \"{FS} {{ return floor(at); }}\")"));
    let reds = [0, 1, 2, 3].map(|x| picture[(x, 0)].0[0]);
    let greens = [0, 1, 2, 3].map(|y| picture[(0, y)].0[1]);
    let is_ramp =
        |found: [u8; 4]| found.iter().zip([0, 64, 191, 255]).all(|(found, it)| found.abs_diff(it) <= 1);
    assert!(is_ramp(reds) && is_ramp(greens), "{reds:?} {greens:?}");
}

#[test]
fn the_canvas_gets_the_last_pass_that_has_a_picture() {
    let picture = graph(&format!(
        "(pass :name main :code \"{FS} {{ return vec4f(0.2); }}\")
         (pass :name grade :once true :code \"{FS} {{ return textureLoad(main, vec2u(), 0) * 2; }}\")
         (pass :name count :code \"@compute @workgroup_size(1) fn step() {{}}\")"
    ));
    assert_eq!(picture[(1, 1)].0, [102, 102, 102, 255]);
}

#[test]
fn a_pass_may_have_the_name_of_a_function_that_its_reader_calls() {
    let picture = graph(&format!(
        "(pass :name step :code \"{FS} {{ return vec4f(0.2); }}\")
         (pass :name main :code \"{FS} {{ return textureLoad(step, vec2u(), 0) * step(0, at.x); }}\")"
    ));
    assert_eq!(picture[(1, 1)].0, [51, 51, 51, 255]);
}

#[test]
fn a_name_that_authors_often_take_does_not_break_the_built_ins() {
    let picture = graph(&format!(
        "(pass :name mix :code \"{FS} {{ return vec4f(0.2); }}\")
         (pass :name main :code \"fn saturate(x: f32) -> f32 {{ return x; }} {FS} {{
           return textureLoad(mix, vec2u(), 0) * vec4f(hsv_to_rgb(vec3f(noise2(vec2f()), 1, saturate(1))), 1); }}\")"
    ));
    assert_eq!(picture[(1, 1)].0, [51, 0, 0, 255]);
}

#[test]
fn a_discarded_pixel_is_opaque_black() {
    let picture = graph(&format!(
        "(pass :name holed :code \"{FS} {{ discard; return vec4f(); }}\")
         (pass :name main :code \"{FS} {{ return textureLoad(holed, vec2u(), 0).argb; }}\")"
    ));
    assert_eq!(picture[(1, 1)].0, [255, 0, 0, 255]);
}

#[test]
fn a_resize_runs_again_only_the_once_passes_that_follow_the_canvas() {
    let counter = |name: &str, keys: &str| {
        let code = format!("{FS} {{ return textureLoad(prev_{name}, vec2u(), 0) + 1.0 / 255; }}");
        format!("(pass :name {name} :once true :feedback true {keys} :code \"{code}\")")
    };
    let mut rig = Rig::new(&compile(&format!(
        "(pass-graph {} {}
           (pass :name fill :once true :workgroups [1] :code \"var<storage, read_write> cells: array<u32>;
             @compute @workgroup_size(1) fn main() {{ cells[0] += arrayLength(&cells) / 64; }}\")
           (pass :name main :code \"var<storage> cells: array<u32>; {FS} {{
             let runs = vec2f(textureLoad(scaled, vec2u(), 0).x, textureLoad(fixed, vec2u(), 0).x);
             return vec4f(runs, f32(cells[0] + pngine.resized) / 255, 1); }}\"))",
        counter("scaled", ":scale 0.5"),
        counter("fixed", ":size [2 2]"),
    )));
    assert_eq!([0.0, 1.0].map(|time| rig.draw(time)[(0, 0)].0), [[1, 1, 65, 255], [1, 1, 64, 255]]);
    rig.retarget(64, 8, pngine::CANVAS_FORMAT);
    rig.engine.resize(pngine::Size::new(64, 8)).unwrap();
    assert_eq!([2.0, 3.0].map(|time| rig.draw(time)[(0, 0)].0), [[2, 1, 9, 255], [2, 1, 8, 255]]);
}

#[test]
fn the_key_functions_tell_a_hold_from_a_press_and_a_toggle() {
    let keys = "vec3(key_down(KEY_QUOTE), key_pressed(KEY_QUOTE), key_toggled(KEY_QUOTE))";
    let code = format!("{FS} {{ return vec4f(vec3f({keys}), 1); }}");
    let mut rig = Rig::new(&compile(&format!("(pass-graph (pass :name main :code \"{code}\"))")));
    let mut inputs = pngine::Inputs::at(0.0);
    let mut draw = |act: fn(&mut pngine::engine::Keyboard)| {
        act(&mut inputs.keyboard);
        rig.engine.draw(&rig.target, &inputs).unwrap();
        inputs.keyboard.end_draw();
        let [down, pressed, toggled, _] = rig.picture()[(0, 0)].0;
        [down, pressed, toggled].map(|channel| channel / 255)
    };
    assert_eq!(draw(|keys| keys.press(222)), [1, 1, 1]);
    assert_eq!(draw(|_| {}), [1, 0, 1]);
    assert_eq!(draw(|keys| keys.release(222)), [0, 0, 1]);
    assert_eq!(draw(|keys| keys.press(222)), [1, 1, 0]);
}
