//! Stills and posters: their pixels, their time, their size, and draws that never end.

use std::process::Command;

use pngine::Png;

use crate::support::*;

/// A program that carries state: its red is the number of draws so far, and its green is 100 times the time.
pub fn counter() -> String {
    counting("f32(count), inputs.x * 100, 0, 255")
}

/// Lets pngcheck judge a file, and returns its summary.
#[track_caller]
pub fn pngcheck(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(finish(Command::new("pngcheck").arg(sandbox.path(name)), 0).stdout).unwrap()
}

pub fn premultiplied(body: &str) -> String {
    shader(body) + "(canvas :alpha-mode premultiplied)"
}

fn still(document: &str, flags: &str) -> RgbaImage {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", document).ok(&format!("render a.sjon -o a.png {flags}"));
    pngcheck(&sandbox, "a.png");
    sandbox.picture("a.png")
}

#[test]
fn an_opaque_canvas_ignores_alpha_and_is_not_converted_to_srgb() {
    assert_near(still(&shader("return vec4f(1, 0.5, 0, 0);"), "-s 2x2")[(1, 1)].0, [255, 128, 0, 255], 1);
}

#[test]
fn a_premultiplied_canvas_gives_straight_alpha() {
    let picture = still(&premultiplied("return vec4f(0.4, 0.2, 0, 0.4) * floor(at.x);"), "-s 2x1");
    assert_eq!(picture[(0, 0)].0[3], 0);
    assert_near(picture[(1, 0)].0, [255, 128, 0, 102], 1);
}

#[test]
fn a_colour_that_is_brighter_than_its_alpha_keeps_its_hue() {
    for (color, wanted) in [("1, 0.5, 0, 0.1", [255, 128, 0, 255]), ("0.1, 0.2, 0.4, 0", [64, 128, 255, 102])]
    {
        for flags in ["-s 1x1", "-s 1x1 --supersample 2 --motion-blur 2"] {
            assert_near(
                still(&premultiplied(&format!("return vec4f({color});")), flags)[(0, 0)].0,
                wanted,
                2,
            );
        }
    }
}

#[test]
fn padded_rows_are_neither_sheared_nor_swapped() {
    for (width, height) in [(1, 1), (65, 3), (101, 75)] {
        let picture =
            still(&shader("return vec4f(floor(at.xy), 200, 255) / 255;"), &format!("-s {width}x{height}"));
        let wanted = RgbaImage::from_fn(width, height, |x, y| [x as u8, y as u8, 200, 255].into());
        assert!(picture == wanted, "{width}x{height}");
    }
}

#[test]
fn a_canvas_larger_than_a_buffer_is_read_back() {
    // WebGPU's largest buffer by default holds 8192x8192 pixels exactly.
    let document = shader("return vec4f(floor(at.xy / 64), floor(at.y) % 2, 255) / 255;")
        + "(limits :max-texture-dimension-2d 8200)";
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", document).ok("render a.sjon -s 8192x8200 --duration 1 --fps 1 -o a.apng");
    let picture = image::load_from_memory(&sandbox.read("a.apng")).unwrap().into_rgb8();
    for (x, y) in [(0, 0), (8191, 8191), (70, 8192), (8191, 8199)] {
        assert_eq!(picture[(x, y)].0, [x / 64, y / 64, y % 2].map(|value| value as u8));
    }
}

#[test]
fn a_simulation_has_run_every_draw_up_to_the_still() {
    assert_eq!(still(&counter(), "-s 1x1")[(0, 0)].0, [61, 100, 0, 255]);
    assert_eq!(still(&counter(), "-s 1x1 -t 0")[(0, 0)].0, [1, 0, 0, 255]);
    assert_eq!(still(&counter(), "-s 1x1 -t 1.27 --fps 10")[(0, 0)].0, [14, 130, 0, 255]);
}

#[test]
fn a_program_without_state_skips_to_its_time() {
    // Drawing all 600 million would not end.
    let picture = still(&shader("return vec4f(pngine.time / 5e7, 0, 0, 1);"), "-s 1x1 -t 1e7");
    assert_eq!(picture[(0, 0)].0, [51, 0, 0, 255]);
}

#[test]
fn a_poster_takes_the_least_form_that_holds_it() {
    let sandbox = Sandbox::new();
    let noise = "let n = fract(sin(at.xyx * at.yxx + at.xyy) * 4375.85);";
    for (document, form) in [
        (shader(&format!("{noise} return vec4f(n, 0.5);")), "24-bit RGB"),
        (shader(&format!("{noise} return vec4f(round(n), 1);")), "palette"),
        (shader("return vec4f(vec3f(at.x + at.y) / 255, 1);"), "grayscale"),
        (premultiplied(&format!("{noise} return vec4f(n, 1) * 0.5;")), "32-bit RGB+alpha"),
    ] {
        sandbox.write("a.sjon", &document).ok("pack a.sjon -s 128x128");
        let summary = pngcheck(&sandbox, "a.png");
        assert!(summary.contains(form), "{summary} is not {form}");
        assert!(sandbox.picture("a.png") == still(&document, "-s 128x128"));
    }
}

#[test]
fn a_picture_of_many_bands_is_whole_and_tagged_as_srgb() {
    let document = shader("return vec4f(floor(at.xy) % 256, floor(at.x + at.y) % 251, 255) / 255;");
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", document).ok("render a.sjon -s 700x400 -o a.png");
    pngcheck(&sandbox, "a.png");
    let wanted =
        RgbaImage::from_fn(700, 400, |x, y| [x as u8, y as u8, ((x + y + 1) % 251) as u8, 255].into());
    assert!(sandbox.picture("a.png") == wanted);
    assert!(Png::parse(&sandbox.read("a.png")).unwrap().chunks().any(|chunk| chunk.kind == *b"sRGB"));
}

#[test]
fn no_poster_is_the_smallest_png() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", counter()).ok("pack a.sjon --poster none");
    pngcheck(&sandbox, "a.png");
    assert_eq!(sandbox.picture("a.png").dimensions(), (1, 1));
    let file = sandbox.read("a.png");
    // The program and its source are in private chunks, whose names have a small second letter.
    let ours = Png::parse(&file).unwrap().chunks().filter(|chunk| chunk.kind[1].is_ascii_lowercase());
    assert_eq!(file.len() - ours.map(|chunk| chunk.data.len() + 12).sum::<usize>(), 67);
}

/// From its fourth draw on, this has work for years. Some releases of lavapipe would cut an endless loop short.
/// The write after the passes makes a second submit within the draw.
const ENDLESS: &str = r#"
(buffer :name count :size 4 :usage [storage])
(buffer :name work :size 12 :usage [storage indirect])
(buffer :name inputs :size 16 :usage [uniform copy-dst])
(queue :name tick (write-buffer :buffer inputs :data pngine-inputs))
(shader-module :name shader :code """
@group(0) @binding(0) var<storage, read_write> count: u32;
@group(0) @binding(1) var<storage, read_write> work: array<u32, 3>;
@compute @workgroup_size(1) fn plan() {
  count += 1;
  let side = select(1u, 65535u, count > 3);
  work = array(side, side, 1);
}
@compute @workgroup_size(64) fn toil() { for (var i = 0; i < 10000; i++) { count = max(count, 1); } }
""")
(compute-pipeline :name planner :layout auto (compute :module shader :entry plan))
(compute-pipeline :name toiler :layout auto (compute :module shader :entry toil))
(bind-group :name planned :layout planner (entry :binding 0 :buffer count) (entry :binding 1 :buffer work))
(bind-group :name toiled :layout toiler (entry :binding 0 :buffer count))
(compute-pass :name plan :pipeline planner :bind-groups [planned] (dispatch :workgroups [1]))
(compute-pass :name toil :pipeline toiler :bind-groups [toiled] (dispatch-indirect :buffer work))
(frame :name main :perform [plan toil tick])"#;

#[test]
fn a_draw_that_never_ends_is_named_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", ENDLESS);
    for verb in ["pack a.sjon", "render a.sjon --duration 1 -o a.apng", "render a.sjon --duration 1 -o a.mp4"]
    {
        // A real GPU could take the desktop down with it.
        let mut command = sandbox.command(&format!("{verb} -s 8x8 --timeout 3"));
        let said = finish(command.env("WGPU_ADAPTER_NAME", "llvmpipe"), 3).stderr;
        assert!(said.contains("frame 3 did not finish") && said.contains("--timeout"), "{said}");
        assert_eq!(sandbox.list(), ["a.sjon"]);
    }
}

#[test]
fn a_packed_piece_plays_at_the_rate_that_its_poster_was_drawn_at() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", counting("f32(count), inputs.x, 0, 255")).ok("pack a.sjon -s 2x2 --fps 25");
    assert_eq!(sandbox.picture("a.png")[(0, 0)][0], 26);
    for (arguments, draws) in [("", 26), ("--fps 10", 11)] {
        sandbox.ok(&format!("render a.png {arguments} -o still.png"));
        assert_eq!(sandbox.picture("still.png")[(0, 0)][0], draws);
    }
    // Each draw is a frame.
    sandbox.ok("render a.png --duration 0.2 -o frame%d.png");
    assert_eq!(sandbox.list().iter().filter(|name| name.starts_with("frame")).count(), 5);
    assert!(sandbox.fails(1, "pack a.sjon --fps 5000").contains("1000"));
}
