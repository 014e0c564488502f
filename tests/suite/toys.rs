//! Pieces from compute.toys: the `compute-toy` form by what it draws, and the importer through the command.
//! `fixtures/language/toy.sjon` has the directives and the prelude, in both players.

use pngine::{Inputs, editor};

use crate::rig::{self, Rig};
use crate::support::{Sandbox, assert_near, repository};

const BYTES: &str = include_str!("../../fixtures/language/assets/toy-bytes.wgsl");

/// A shader that runs `body` for each pixel `id`. That gives `rgb` the three bytes to show.
fn shader(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}
@compute @workgroup_size(8, 8) fn show(@builtin(global_invocation_id) id: uint3) {{
  var rgb: float3;
  {body}
  textureStore(screen, id.xy, bytes(rgb));
}}
{BYTES}"
    )
}

fn rig(keys: &str, code: &str, [width, height]: [u32; 2]) -> Rig {
    let document = format!("(compute-toy :code-file \"a.wgsl\" {keys})");
    let program = rig::try_compile(&document, &[("a.wgsl", code.as_bytes())]);
    let mut rig = Rig::new(&program.unwrap_or_else(|errors| panic!("{errors}")));
    rig.retarget(width, height, pngine::CANVAS_FORMAT);
    rig
}

#[track_caller]
fn assert_shows(rig: &mut Rig, at: (u32, u32), [red, green, blue]: [u8; 3]) {
    assert_near(rig.draw(0.0)[at].0, [red, green, blue, 255], 0);
}

#[test]
fn the_size_is_the_real_one_through_constants_of_every_kind() {
    let declarations = "
#calcdefine HALF SCREEN_WIDTH / 2
#calcdefine QUARTER HALF * 0.5
const SIZE = vec2(SCREEN_WIDTH, SCREEN_HEIGHT);
const ASPECT: f32 = SIZE.x / SIZE.y;
var<private> corner = SIZE - 1;";
    for (body, expected) in [
        ("rgb = vec3(SCREEN_WIDTH, SCREEN_HEIGHT * 0.5, SCREEN_WIDTH / 7);", [24, 4, 3]),
        ("rgb = vec3(vec2f(SIZE * 1.5), ASPECT);", [36, 12, 3]),
        ("const twice = 2 * HALF; let n = id.x + twice; rgb = vec3(f32(n), QUARTER, twice);", [24, 6, 24]),
        ("rgb = vec3(SCREEN_WIDTH.0 / 48 * 10, HALF.5 * 2, SCREEN_HEIGHT.);", [5, 25, 8]),
        ("rgb = vec3(vec2f(corner), select(1, 2, SCREEN_WIDTH < 100));", [23, 7, 2]),
    ] {
        assert_shows(&mut rig("", &shader(declarations, body), [24, 8]), (0, 0), expected);
    }
}

#[test]
fn a_screen_that_sizes_an_array_stops_at_its_maximum_and_is_stretched() {
    let body = "if any(id.xy >= textureDimensions(screen)) { return; }
        cells[id.y][id.x] = f32(id.x / 4) * 100;
        rgb = vec3(SCREEN_WIDTH, f32(textureDimensions(screen).y), cells[id.y][id.x]);";
    let code = shader("#storage cells array<array<f32, SCREEN_WIDTH>, SCREEN_HEIGHT>", body);
    let mut capped = rig(":max-size [8 8]", &code, [32, 16]);
    assert_eq!(capped.words("__toy_storage0").len(), 64, "the buffer is only as large as its type");
    assert_shows(&mut capped, (0, 0), [8, 4, 0]);
    assert_shows(&mut capped, (31, 15), [8, 4, 100]);

    let code = shader("", "rgb.x = SCREEN_WIDTH;");
    assert_shows(&mut rig(":max-size [8 8]", &code, [32, 16]), (0, 0), [32, 0, 0]);
}

#[test]
fn a_dispatch_count_follows_the_size() {
    let declarations = "#storage runs u32
#calcdefine STEPS firstLeadingBit(SCREEN_WIDTH) - 3
#dispatch_count count STEPS
#workgroup_count count 1 1 1
@compute @workgroup_size(1) fn count() { runs += 1; workgroupBarrier(); }";
    let mut rig = rig("", &shader(declarations, "rgb.x = f32(runs);"), [32, 8]);
    assert_shows(&mut rig, (0, 0), [2, 0, 0]);
    assert_shows(&mut rig, (0, 0), [4, 0, 0]);
    rig.retarget(8, 8, pngine::CANVAS_FORMAT);
    assert_shows(&mut rig, (0, 0), [1, 0, 0]);
    assert_shows(&mut rig, (0, 0), [1, 0, 0]);
}

#[test]
fn a_layer_takes_offsets_and_wraps_at_the_edge_of_a_screen_that_is_stretched() {
    let declarations = "#storage row array<f32, SCREEN_WIDTH>
@compute @workgroup_size(8, 8) fn fill(@builtin(global_invocation_id) id: uint3) {
  passStore(1, int2(id.xy), vec4f(f32(id.x * 10)));
}";
    let body = "let uv = vec2(2.5 / 8);
        rgb = vec3(textureSampleLevel(pass_in, nearest, uv, 1, 0, vec2(3, 0)).x,
          textureGather(0i, pass_in, nearest, vec2(0.25), 1, vec2(-1, 0)).y,
          textureSampleGrad(pass_in, nearest_repeat, uv + 1, 1, vec2f(), vec2f(), vec2(1)).x);";
    for side in [8, 16] {
        assert_shows(
            &mut rig(":max-size [8 8]", &shader(declarations, body), [side; 2]),
            (0, 0),
            [50, 10, 30],
        );
    }
}

#[test]
fn a_slider_that_only_unused_code_reads_sets_nothing_else() {
    let code = shader("fn unused() -> f32 { return custom.elapsed; }", "rgb.x = time.elapsed + 7;");
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", code).ok("pack a.wgsl --poster none --minify -o a.png");
    for file in ["a.wgsl", "a.png"] {
        sandbox.ok(&format!("render {file} -s 8x8 -t 2 -o still.png --force"));
        assert_eq!(sandbox.picture("still.png")[(0, 0)].0, [9, 0, 0, 255], "{file}");
    }
}

#[test]
fn a_resize_starts_it_again() {
    let declarations = "#storage starts u32
#dispatch_once start
#workgroup_count start 1 1 1
@compute @workgroup_size(1) fn start() { starts += 1; }";
    let body = "let sum = passLoad(0, int2(id.xy), 0) + 1;
        passStore(0, int2(id.xy), sum);
        rgb = vec3(f32(time.frame), f32(starts), sum.x);";
    let mut rig = rig("", &shader(declarations, body), [8, 8]);
    assert_shows(&mut rig, (0, 0), [0, 1, 1]);
    assert_shows(&mut rig, (0, 0), [1, 1, 2]);
    rig.retarget(16, 8, pngine::CANVAS_FORMAT);
    assert_shows(&mut rig, (0, 0), [0, 1, 1]);
}

#[test]
fn each_layer_wraps_and_clamps_at_its_own_edges() {
    let declarations = "@compute @workgroup_size(8, 8) fn fill(@builtin(global_invocation_id) id: uint3) {
  for (var layer = 0u; layer < 4; layer++) { textureStore(pass_out, id.xy, layer, vec4f(f32(layer * 50 + id.x * 2))); }
}
fn edge(t: texture_2d_array<f32>, s: sampler) -> f32 { return textureSampleLevel(t, s, vec2(1, 0.5), 2, 0).x; }";
    let body = "rgb = vec3(edge(pass_in, bilinear), edge(pass_in, bilinear_repeat),
        textureGather(1, pass_in, nearest, vec2(0.5), 3).y + f32(textureNumLayers(pass_in)));";
    // The workgroups reach past the screen, where a store must not land in the next layer.
    assert_shows(&mut rig("", &shader(declarations, body), [6, 6]), (0, 0), [110, 105, 160]);
}

#[test]
fn the_mouse_follows_only_while_pressed_and_keys_are_read() {
    let body = "rgb = array(
        vec3(vec2f(mouse.pos), f32(mouse.click)),
        vec3(vec2f(mouse.start), f32(mouse.delta.x)),
        vec3(mouse.zoom * 100, f32(keyDown(65)), f32(keyDown(200))))[min(id.x, 2)];";
    let mut rig = rig("", &shader("", body), [20, 10]);
    let mut inputs = Inputs::at(0.0);
    let mut draw = |inputs: &Inputs| {
        rig.engine.draw(&rig.target, inputs).unwrap();
        let picture = rig.picture();
        [0, 1, 2].map(|x| <[u8; 3]>::try_from(&picture[(x, 0)].0[..3]).unwrap())
    };
    inputs.pointer.position = [0.25, 0.2];
    assert_eq!(draw(&inputs), [[10, 5, 0], [0, 0, 0], [100, 0, 0]]);
    inputs.pointer.click = [0.25, 0.2];
    inputs.pointer.buttons = 2;
    inputs.pointer.scroll = [0.0, -1.0];
    inputs.keyboard.press(200);
    assert_eq!(draw(&inputs), [[5, 2, 3], [5, 2, 0], [105, 0, 1]]);
    inputs.pointer.position = [0.75, 0.2];
    inputs.pointer.scroll = [0.0; 2];
    assert_eq!(draw(&inputs), [[15, 2, 3], [5, 2, 10], [105, 0, 1]]);
    inputs.pointer.position = [0.0; 2];
    inputs.pointer.buttons = 0;
    assert_eq!(draw(&inputs)[0], [15, 2, 0]);
}

#[test]
fn an_error_points_into_the_authors_text() {
    let sandbox = Sandbox::new();
    for (declarations, place, message) in [
        ("#define LONG_NAME 1\nconst a = LONG_NAME + missing;", "a.wgsl:2:23", "`missing`"),
        ("#define BAD missing\nconst a = 1 + BAD;", "a.wgsl:2:15", "`missing`"),
        ("#storage cells array<Cell, 4>", "a.wgsl:1:22", "`Cell`"),
        ("fn f() -> u32 { return SCREEN_WIDTH + tme.frame; }", "a.wgsl:1:39", "did you mean `time`"),
        ("\n#defin A 1", "a.wgsl:2:1", "`#defin` is not supported"),
    ] {
        let errors = sandbox.write("a.wgsl", shader(declarations, "")).fails(1, "validate a.wgsl");
        assert!(errors.contains(place) && errors.contains(message), "{errors}");
    }
}

const RECORD: &str = r#"{"id": 7, "name": "Tide \"pool\"", "description": "Ebbs.", "profile": {"username": "ada"},
  "body": {"uniforms": [{"name": "depth", "value": 40, "maxRange": 10}],
    "textures": [{"img": "/textures/slate.png"}, {"img": "https://example.invalid/unread.png"}]}}"#;

/// A piece with a slider, a texture and an include, saved with a byte-order mark and CRLF.
fn piece() -> (Sandbox, String) {
    let body = "rgb = vec3(custom.depth, f32(textureDimensions(channel0).x > 0), LEVEL + SCREEN_WIDTH);";
    let code = shader("#include \"ada/levels\"", body).replace('\n', "\r\n");
    let sandbox = Sandbox::new();
    sandbox.write("7.wgsl", format!("\u{FEFF}{code}")).write("7.json", RECORD);
    (sandbox, code)
}

fn supply(sandbox: &Sandbox) {
    let image = std::fs::read(repository("fixtures/language/assets/slate.png")).unwrap();
    sandbox.write("slate.png", image).write("levels.wgsl", "#define LEVEL 90");
}

#[test]
fn missing_files_are_listed_and_nothing_is_written() {
    let (sandbox, _) = piece();
    let errors = sandbox.fails(1, "import 7.wgsl");
    for address in ["compute.toys/textures/slate.png", "compute-toys.github.io/include/ada/levels.wgsl"] {
        assert!(errors.contains(address), "{errors}");
    }
    assert!(!errors.contains("unread.png"), "{errors}");
    assert_eq!(sandbox.list(), ["7.json", "7.wgsl"]);
}

#[test]
fn an_imported_piece_packs_unpacks_minifies_and_is_a_layer() {
    let (sandbox, code) = piece();
    supply(&sandbox);
    sandbox.ok("import 7.wgsl");
    let document = String::from_utf8(sandbox.read("7.sjon")).unwrap();
    for part in
        [":author \"ada\"", "compute.toys/view/7", ":value [40] :range [0 40]", ":code-file \"7.wgsl\""]
    {
        assert!(document.contains(part), "{document}");
    }
    sandbox.ok("import 7.json -o other.sjon");
    sandbox.ok("pack 7.sjon --poster none -o plain.png");
    sandbox.ok("pack 7.sjon --poster none --minify -o small.png");
    sandbox.write("outer.sjon", "(piece :name inner :file \"7.wgsl\")");
    for file in ["7.wgsl", "other.sjon", "plain.png", "small.png", "outer.sjon"] {
        sandbox.ok(&format!("render {file} -s 8x8 -o still.png --force"));
        assert_eq!(sandbox.picture("still.png")[(0, 0)].0, [40, 1, 98, 255], "{file}");
    }
    assert_eq!(sandbox.ok("unpack plain.png -o again.sjon").stderr, "");
    assert!(
        sandbox.list().iter().any(|name| name.starts_with("again") && sandbox.read(name) == code.as_bytes())
    );
}

#[test]
fn a_shader_alone_gets_its_sliders_and_a_maximum_that_fits() {
    let sandbox = Sandbox::new();
    let declarations = "#storage cells array<array<vec4f, 8>, SCREEN_WIDTH * SCREEN_HEIGHT>";
    sandbox.write("a.wgsl", shader(declarations, "rgb = cells[0][0].xyz + custom.gain;"));
    assert!(sandbox.ok("import a.wgsl").stderr.contains("`gain`"));
    let document = String::from_utf8(sandbox.read("a.sjon")).unwrap();
    assert!(
        document.contains("(uniform :name gain") && document.contains(":max-size [1280 720]"),
        "{document}"
    );
    sandbox.write("a.sjon", document.replace("1280 720", "1920 1080"));
    assert!(sandbox.fails(1, "validate a.sjon").contains("lower `:max-size`"));
}

#[test]
fn what_cannot_be_imported_is_named() {
    let plain = shader("", "");
    for (code, json, cause) in [
        (&*plain, r#"{"body": {"language": "slang"}}"#, "Slang"),
        ("[shader(\"compute\")]\nvoid main() {}", r#"{"body": {}}"#, "Slang"),
        (&shader("enable subgroups;", ""), r#"{"body": {}}"#, "`subgroups`"),
        (&shader("#data a u32 1", ""), r#"{"body": {}}"#, "`#data`"),
        (&plain, "{", "a.json is not a record"),
    ] {
        let sandbox = Sandbox::new();
        let errors = sandbox.write("a.wgsl", code).write("a.json", json).fails(1, "import a.wgsl");
        assert!(errors.contains(cause), "{errors}");
        assert_eq!(sandbox.list(), ["a.json", "a.wgsl"]);
    }
}

#[test]
fn a_bare_compute_shader_that_needs_nothing_of_the_site_is_a_pass_unless_its_record_is_beside_it() {
    let sandbox = Sandbox::new();
    let code = "// #define, time.elapsed
        @compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: vec3u) {
          let time = 0.2001;
          textureStore(screen, id.xy, vec4f(time, 0, 0, 1));
        }";
    let red = || {
        sandbox.ok("render a.wgsl -s 8x8 -o still.png --force");
        sandbox.picture("still.png")[(0, 0)].0[0]
    };
    sandbox.write("a.wgsl", code);
    assert_eq!(red(), 51, "no sRGB curve is applied");
    sandbox.write("a.json", r#"{"body": "something else"}"#);
    assert_eq!(red(), 51);
    sandbox.write("a.json", RECORD);
    assert_eq!(red(), 124);
}

#[test]
fn the_editor_knows_the_prelude_and_finds_no_fault_in_directives() {
    let files = std::collections::HashMap::new();
    let code = shader("#define N 4\n#storage cells array<f32, N>", "rgb.x = mouse.zoom + cells[0];");
    assert_eq!(editor::diagnose(&mut pngine::Compiler::default(), "a.wgsl", &code, &files), []);
    let project = editor::Project::new("a.wgsl", &code, &files);
    let offers = |before: &str, label: &str| {
        project.complete("a.wgsl", code.find(before).unwrap()).items.iter().any(|item| item.label == label)
    };
    assert!(offers("mouse.", "passLoad") && offers("zoom", "click") && !offers("mouse.", "pngine"));
}
