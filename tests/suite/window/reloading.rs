//! Saves, as editors make them.

use std::fs;
use std::os::unix::fs::symlink;

use super::*;

/// The player never sees such a save half done, however long the test is kept waiting in the middle of it.
pub fn save_by_rename(sandbox: &Sandbox, name: &str, contents: impl AsRef<[u8]>) {
    fs::rename(sandbox.write("new.tmp", contents).path("new.tmp"), sandbox.path(name)).unwrap();
}

/// Lets at least half a second of the player's own time pass, in which a needless rebuild would show.
fn let_time_pass(desktop: &Desktop) {
    desktop.press("p");
    desktop.is_titled("paused");
    desktop.press("p");
    desktop.is_titled("fps");
}

#[test]
fn each_save_by_rename_gives_one_rebuild() {
    let (sandbox, desktop) = play(&flat(RED), "-s 8x8");
    desktop.shows(0, 0, RED);
    let_time_pass(&desktop);
    for colour in [GREEN, BLUE] {
        save_by_rename(&sandbox, "a.sjon", flat(colour));
        desktop.shows(0, 0, colour);
    }
    sandbox.write("unrelated.txt", "").read("a.sjon");
    let_time_pass(&desktop);
    assert_eq!(desktop.messages(), "loaded a.sjon\n".repeat(2));
}

#[test]
fn the_last_good_program_outlives_a_broken_empty_or_missing_file() {
    let (sandbox, desktop) = play(&counter(), "-s 8x8");
    desktop.is_titled("fps");
    sandbox.write("a.sjon", "\n(frame :name");
    desktop.says("a.sjon:2:");
    desktop.is_titled("error");
    sandbox.write("a.sjon", "");
    desktop.says("frame");
    fs::remove_file(sandbox.path("a.sjon")).unwrap();
    desktop.says("cannot read a.sjon");
    let before = desktop.pixel(0, 0);
    desktop.until("the next draw", || desktop.pixel(0, 0), |now| *now != before && now[2] == 255);

    sandbox.write("a.sjon", flat(GREEN));
    desktop.shows(0, 0, GREEN);
    desktop.until("no error", || desktop.title(), |title| title.contains("fps") && !title.contains("error"));
}

#[test]
fn a_reload_keeps_the_time_and_the_settings_and_may_raise_the_limits() {
    let document = |colour: &str| {
        let code = "var<uniform> level: f32; @fragment fn fs() -> @location(0) vec4f";
        format!("(pass-graph (pass :name main :code \"{code} {{ return vec4f({colour}, 255) / 255; }}\"))")
    };
    let (sandbox, desktop) = play(&document("level, 0, 0"), "-s 8x8 -t 30 --set level=77");
    desktop.shows(0, 0, [77, 0, 0]);
    desktop.press("p r");
    desktop.is_titled("paused at 30.000 s");
    desktop.press("shift+Right");
    desktop.is_titled("paused at 40.000 s");
    sandbox.write("a.sjon", document("0, level, pngine.time"));
    desktop.shows(0, 0, [0, 77, 40]);
    sandbox.write("a.sjon", document("pngine.time, 0, level") + "(limits :max-bind-groups 5)");
    desktop.shows(0, 0, [40, 0, 77]);
}

#[test]
fn a_simulation_runs_on_through_a_save_of_an_included_file_until_it_is_restarted() {
    let document = r#"(pass-graph :include ["step.wgsl"] (pass :name main :feedback true :code """
        @fragment fn fs() -> @location(0) vec4f { return textureLoad(prev_main, vec2u(), 0) + STEP / 255; }"""))"#;
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", document).write("step.wgsl", "const STEP = vec4f(10, 0, 0, 255);");
    let desktop = Desktop::play(&sandbox, "a.sjon -s 8x8");
    desktop.is_titled("fps");
    desktop.press("p r");
    desktop.shows(0, 0, [10, 0, 0]);
    // The window no longer has the size that a reload builds for.
    desktop.send("windowsize %1 40 30");
    desktop.shows(39, 29, [10, 0, 0]);
    desktop.press("period");
    desktop.shows(0, 0, [20, 0, 0]);
    sandbox.write("step.wgsl", "const STEP = vec4f(0, 30, 0, 255);");
    desktop.shows(39, 29, [20, 30, 0]);
    desktop.press("r");
    desktop.shows(0, 0, [0, 30, 0]);
}

#[test]
fn a_file_is_watched_before_it_exists_and_through_a_link() {
    let code = |colour: &str| {
        "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
           return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
         }
         @fragment fn fs() -> @location(0) vec4f { return vec4f(COLOUR, 1); }"
            .replace("COLOUR", colour)
    };
    let document = r#"(shader-module :name code :file "later/on/link.wgsl")
        (render-pipeline :name drawing :layout auto
          (vertex :module code) (fragment :module code (target :format preferred-canvas-format)))
        (render-pass :name paint :pipeline drawing
          (color-attachment :view context-current-texture :load-op clear :store-op store) (draw :vertex-count 3))
        (frame :name main :perform [paint])"#;
    let (sandbox, desktop) = play(&flat(RED), "-s 8x8");
    desktop.shows(0, 0, RED);
    sandbox.write("a.sjon", document);
    desktop.says("link.wgsl");
    sandbox.write("real/code.wgsl", code("0, 1, 0"));
    fs::create_dir_all(sandbox.path("later/on")).unwrap();
    symlink("../../real/code.wgsl", sandbox.path("later/on/link.wgsl")).unwrap();
    desktop.shows(0, 0, GREEN);
    save_by_rename(&sandbox, "real/code.wgsl", code("0, 0, 1"));
    desktop.shows(0, 0, BLUE);

    // A folder of the same name is another folder.
    fs::remove_dir_all(sandbox.path("real")).unwrap();
    sandbox.write("real/code.wgsl", code("1, 0, 0"));
    desktop.shows(0, 0, RED);
    sandbox.write("real/code.wgsl", code("0, 1, 0"));
    desktop.shows(0, 0, GREEN);
}

#[test]
fn a_picture_reloads_when_it_is_packed_again() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", flat(RED)).ok("pack a.sjon --poster none");
    let desktop = Desktop::play(&sandbox, "a.png -s 8x8");
    desktop.shows(0, 0, RED);
    sandbox.write("a.sjon", flat(BLUE)).ok("pack a.sjon --poster none");
    desktop.shows(0, 0, BLUE);
}

#[test]
fn a_program_that_fails_when_it_is_drawn_does_not_end_the_player() {
    let traps_after = |seconds: u32| {
        let body =
            format!("(if (f32.gt (local.get 0) (f32.const {seconds})) (then unreachable)) i32.const 0");
        let function = format!(r#"(func (export "f") (param f32) (result i32) {body})"#);
        wat::parse_str(format!(r#"(module (memory (export "memory") 1) {function})"#)).unwrap()
    };
    let call = r#"(wasm-call :name call :file "m.wasm" :func f :returns "f32" :args [time-total])
        (queue :name ask (write-buffer :buffer inputs :data call))"#;
    let (sandbox, desktop) = play(&flat(RED), "-s 8x8 -t 5000 --fps 2");
    desktop.shows(0, 0, RED);
    sandbox.write("m.wasm", traps_after(1)).write("a.sjon", counter().replace("[tick", "[ask tick") + call);
    desktop.is_titled("error");
    let_time_pass(&desktop);
    assert_eq!(desktop.pixel(0, 0), RED);

    desktop.press("p r");
    desktop.is_titled("paused at 5000.000 s");
    sandbox.write("m.wasm", traps_after(5000));
    desktop.shows(0, 0, [4, 255, 255]);
    desktop.press("p");
    desktop.is_titled("error, see the terminal - paused at 5000.500 s");
}
