//! `pngine play`, in a real window with real input events.

mod desktop;
mod footage;
mod input;
mod live;
mod panel;
mod reloading;
mod sound;
mod timeline;

use self::desktop::{Desktop, on_display};
use crate::support::*;

const RED: [u8; 3] = [255, 0, 0];
const GREEN: [u8; 3] = [0, 255, 0];
const BLUE: [u8; 3] = [0, 0, 255];

/// Red counts its draws, in steps of 4; green is the time in eighths of a second; blue is full.
fn counter() -> String {
    counting("f32(count * 4 % 256), inputs.x * 8, 255, 255")
}

fn flat([red, green, blue]: [u8; 3]) -> String {
    shader(&format!("return vec4f({red}, {green}, {blue}, 255) / 255;"))
}

/// Plays `document`, as `a.sjon`.
fn play(document: &str, flags: &str) -> (Sandbox, Desktop) {
    let sandbox = Sandbox::new();
    let desktop = Desktop::play(sandbox.write("a.sjon", document), &format!("a.sjon {flags}"));
    (sandbox, desktop)
}

#[test]
fn a_packed_picture_plays_opaque_and_unconverted_at_its_own_size() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", shader("return vec4f(0.5, 1, 0.25, 0);")).ok("pack a.sjon -s 65x33");
    std::fs::remove_file(sandbox.path("a.sjon")).unwrap();
    let desktop = Desktop::play(&sandbox, "a.png");
    desktop.shows(64, 32, [128, 255, 64]);
    assert_eq!([desktop.pixel(65, 32), desktop.pixel(64, 33)], [[0; 3]; 2]);
    assert!(desktop.is_titled(" fps").starts_with("a.png"));

    // A paused picture is stretched, which takes another path to the screen.
    desktop.press("p");
    desktop.is_titled("paused");
    desktop.send("windowsize %1 200 100");
    desktop.shows(199, 99, [128, 255, 64]);
    desktop.press("q");
    assert_eq!(desktop.exits(0), "");
}

#[test]
fn the_canvas_follows_the_window_within_the_limits() {
    let (_sandbox, desktop) =
        play(&shader("return vec4f(pngine.width, pngine.height, 255, 255) / 255;"), "-s 64x48");
    desktop.shows(0, 0, [64, 48, 255]);
    desktop.send("windowsize %1 9000 16");
    desktop.says("drawing at 7875x14");
    desktop.send("windowsize %1 1 1");
    desktop.shows(0, 0, [1, 1, 255]);
    desktop.send("windowsize %1 201 75");
    desktop.shows(200, 74, [201, 75, 255]);
}

#[test]
fn a_size_that_the_program_cannot_take_is_stretched() {
    let texture = "(texture :name big :size canvas :format rgba32float :usage [render-attachment] :pool 4)";
    let (_sandbox, desktop) = play(&(flat(GREEN) + texture), "-s 32x32 --gpu-memory 1");
    desktop.shows(0, 0, GREEN);
    desktop.send("windowsize %1 320 240");
    desktop.says("stretched");
    desktop.shows(319, 239, GREEN);

    let far_texel = "(texture :name wide :size canvas :format rgba8unorm :usage [copy-dst])
        (data :name texel :uint32 [1])
        (queue :name far (write-texture :texture wide :data texel :origin [40 40] :size [1 1]))";
    let (_sandbox, desktop) = play(&(counter().replace("[tick", "[far tick") + far_texel), "-s 64x64");
    desktop.is_titled("fps");
    desktop.send("windowsize %1 20 20");
    desktop.says("drawing at 64x64");
    desktop.press("p r");
    desktop.shows(19, 19, [4, 0, 255]);
}

#[test]
fn it_closes_after_the_frames_asked_for_and_reads_standard_input() {
    let sandbox = Sandbox::new();
    let document = std::fs::File::open(sandbox.write("a.sjon", flat(RED)).path("a.sjon")).unwrap();
    let desktop = Desktop::start(sandbox.command("play - -s 8x8 --frames 500 --fps 5000").stdin(document));
    assert_eq!(desktop.exits(0), "");
}

#[test]
fn it_ends_quietly_when_its_window_is_destroyed() {
    let (_sandbox, desktop) = play(&flat(RED), "-s 8x8 --fps 0.001");
    desktop.shows(0, 0, RED);
    desktop.send("windowclose %1");
    desktop.exits(0);
}

#[test]
fn losing_the_display_is_the_machines_fault() {
    let (_sandbox, mut desktop) = play(&flat(RED), "-s 8x8 --fps 0.001");
    desktop.shows(0, 0, RED);
    desktop.stop_server();
    let said = desktop.exits(3);
    assert!(said.contains("cannot show the window"), "{said}");
}

#[test]
fn a_default_size_grows_on_a_dense_display() {
    let sandbox = Sandbox::new();
    let size = shader("return vec4f(pngine.width, pngine.height, 255, 255) / 255;");
    sandbox.write("a.sjon", size).ok("pack a.sjon -s 60x40");
    let desktop = Desktop::start(sandbox.command("play a.png").env("WINIT_X11_SCALE_FACTOR", "2"));
    desktop.shows(119, 79, [120, 80, 255]);
}

#[test]
fn no_display_is_the_machines_fault_but_a_documents_errors_come_first() {
    let sandbox = Sandbox::new();
    sandbox.write("good.sjon", flat(RED)).write("bad.sjon", "(frame");
    let said = finish(on_display(&mut sandbox.command("play good.sjon"), ""), 3).stderr;
    assert!(said.contains("no display") && said.contains("pngine render") && !said.contains(".rs"), "{said}");
    let said = finish(on_display(&mut sandbox.command("play bad.sjon"), ""), 1).stderr;
    assert!(said.contains("bad.sjon:1:"), "{said}");
}

#[test]
fn a_frame_that_never_ends_times_out() {
    let endless = counter().replace("[1]))", "[65535 65535 1000]))");
    let sandbox = Sandbox::new();
    let mut command = sandbox.write("a.sjon", endless).command("play a.sjon -s 8x8 --timeout 0.5");
    // On a real GPU, this would freeze the desktop.
    let said = Desktop::start(command.env("WGPU_ADAPTER_NAME", "llvmpipe")).exits(3);
    assert!(said.contains("frame 0 did not finish") && said.contains("--timeout"), "{said}");
}

#[test]
fn so_does_one_that_submits_again_behind_the_endless_pass() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.sjon",
        "(buffer :name cell :size 16 :usage [storage copy-dst])
         (shader-module :name code :code \"@group(0) @binding(0) var<storage, read_write> cell: u32;
           @compute @workgroup_size(64) fn toil() { for (var i = 0; i < 10000; i++) { cell = max(cell, 1); } }\")
         (init :name toil :buffer cell :module code :workgroups [65535 65535])
         (queue :name tick (write-buffer :buffer cell :data pngine-inputs))
         (frame :name main :perform [toil tick toil tick toil tick toil])",
    );
    let mut command = sandbox.command("play a.sjon --timeout 0.5");
    let said = Desktop::start(command.env("WGPU_ADAPTER_NAME", "llvmpipe")).exits(3);
    assert!(said.contains("frame 0 did not finish"), "{said}");
}
