//! The pointer and the keys.

use super::*;

/// Four bands, 25 pixels each: position, click, buttons and keys, and the sums of all moves and scrolls.
const POINTER: &str = r#"(pass-graph
  (pass :name sums :feedback true :code """
    @fragment fn fs() -> @location(0) vec4f {
      return textureLoad(prev_sums, vec2i(), 0) + vec4f(pointer.dx, pointer.scrollX / 5, pointer.scrollY / 5, 0);
    }""")
  (pass :name main :code """
    @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
      var bands = array(
        vec3f(pointer.x, pointer.y, 1),
        vec3f(abs(pointer.clickX), abs(pointer.clickY), f32(pointer.clickX < 0)),
        vec3f(pointer.buttons / 25.5, pointer.modifiers / 25.5, pointer.pressure),
        textureLoad(sums, vec2i(), 0).rgb);
      return vec4f(bands[u32(at.x) / 25], 1);
    }"""))"#;

#[test]
fn the_pointer_reaches_the_program_on_a_double_density_display() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.write("a.sjon", POINTER).command("play a.sjon -s 100x100");
    let desktop = Desktop::start(command.env("WINIT_X11_SCALE_FACTOR", "2"));
    desktop.shows(0, 99, BLUE);
    desktop.send("windowfocus --sync %1 mousemove 20 40");
    desktop.shows(0, 0, [51, 102, 255]);

    desktop.send("keydown --window 0 shift+space mousedown 1 mousedown 3");
    desktop.shows(25, 0, [51, 102, 0]);
    desktop.shows(50, 0, [30, 170, 128]);
    // The drag goes on outside the window.
    desktop.send("keyup --window 0 shift+space mousemove 300 80");
    desktop.shows(0, 0, [255, 204, 255]);
    desktop.send("mouseup 1 mouseup 3");
    desktop.shows(25, 0, [51, 102, 255]);
    desktop.shows(50, 0, [0, 0, 0]);
}

#[test]
fn each_move_and_turn_of_the_wheel_is_seen_by_one_draw() {
    let (_sandbox, desktop) = play(POINTER, "-s 100x100");
    desktop.shows(0, 0, BLUE);
    desktop.send("windowfocus --sync %1 mousemove 20 40 mousemove 60 40");
    desktop.send("click --window 0 5 click --window 0 5 click --window 0 7");
    desktop.send("mousemove 60 0");
    desktop.shows(0, 0, [153, 0, 255]);
    desktop.shows(75, 0, [102, 51, 102]);
}

#[test]
fn a_tap_between_two_draws_is_seen_by_one() {
    let (_sandbox, desktop) = play(POINTER, "-s 100x100");
    desktop.is_titled("fps");
    desktop.press("p");
    desktop.is_titled("paused");
    desktop.send("mousemove 20 40 click --window 0 1");
    desktop.press("space period");
    desktop.shows(50, 0, [10, 160, 128]);
    desktop.press("period");
    desktop.shows(25, 0, [51, 102, 255]);
    desktop.shows(50, 0, [0, 0, 0]);
}

#[test]
fn leaving_on_one_side_and_entering_on_another_is_no_move() {
    let (_sandbox, desktop) = play(POINTER, "-s 100x100");
    desktop.shows(0, 0, BLUE);
    desktop.send("mousemove 20 40 mousemove 20 200 mousemove 200 40 mousemove 60 40 mousemove 80 40");
    desktop.shows(0, 0, [204, 102, 255]);
    desktop.shows(75, 0, [51, 0, 0]);
}

#[test]
fn the_shortcuts_work_on_a_russian_layout() {
    let (_sandbox, desktop) = play(&counter(), "-s 8x8");
    desktop.is_titled("fps");
    // The first key binds the fake keyboard, which would undo a layout that was set before it.
    desktop.press("shift");
    desktop.set_layout("ru");
    // These are X's key codes for the places of P and Q.
    desktop.press("33");
    desktop.is_titled("paused");
    desktop.press("24");
    desktop.exits(0);
}

/// A document that shows `color`, which may read the input `source` as `input`, and counts in `sum`.
fn reading(source: &str, ty: &str, sum: &str, color: &str) -> String {
    counting(color)
        .replace(":size 16", ":size 96")
        .replace("pngine-inputs", source)
        .replace("inputs: vec4f", &format!("input: {ty}"))
        .replace("count++", &format!("count += {sum}"))
        .replace(":buffer count))", ":buffer count) (entry :binding 1 :buffer inputs))")
}

#[test]
fn a_program_that_reads_the_keyboard_has_the_plain_keys_by_their_places() {
    // Q is code 81: bit 17 of word 2, in the sets of keys that are down, pressed and toggled.
    let bit = |set: u32| format!("((input[{}].z >> 17) & 1)", set * 2);
    let color = format!("vec4u(count * 10, {} * 255, {} * 255, 255)", bit(0), bit(2));
    let (_sandbox, desktop) = play(&reading("keyboard-inputs", "array<vec4u, 6>", &bit(1), &color), "-s 8x8");
    desktop.is_titled("fps");
    desktop.press("shift");
    // On a French keyboard, the place of Q types A.
    desktop.set_layout("fr");
    desktop.send("keydown --window 0 24");
    desktop.shows(0, 0, [10, 255, 255]);
    desktop.send("keyup --window 0 24");
    desktop.shows(0, 0, [10, 0, 255]);

    desktop.press("q ctrl+p");
    desktop.is_titled("paused");
    desktop.press("24 ctrl+Right ctrl+Right");
    desktop.shows(0, 0, [20, 0, 0]);
    desktop.press("Escape");
    desktop.exits(0);
}

#[test]
fn the_date_is_the_local_one() {
    let sandbox = Sandbox::new();
    let color = "input.x - 2000, floor(input.w / 3600), f32(min(count, 255)), 255";
    let document = reading("date-inputs", "vec4f", "u32(input.x)", color);
    let mut command = sandbox.write("a.sjon", document).command("play a.sjon -s 8x8");
    let desktop = Desktop::start(command.env("TZ", "XXX-11"));
    let zone = jiff::tz::TimeZone::fixed(jiff::tz::offset(11));
    desktop.until(
        "the year and the hour",
        || desktop.pixel(0, 0),
        |seen| {
            let now = zone.to_datetime(jiff::Timestamp::now());
            *seen == [(now.year() - 2000) as u8, now.hour() as u8, 255]
        },
    );
}

#[test]
fn a_paused_simulation_moves_only_when_it_is_told_to() {
    let (_sandbox, desktop) = play(&(counter() + "(timeline :fps 2)"), "-s 32x32 -t 2");
    desktop.is_titled("fps");
    desktop.press("p r");
    desktop.is_titled("paused at 2.000 s");
    desktop.shows(0, 0, [4, 16, 255]);

    desktop.send("windowsize %1 90 70");
    desktop.shows(89, 69, [4, 16, 255]);
    desktop.send("windowunmap --sync %1");
    desktop.shows(0, 0, [0; 3]);
    desktop.send("windowmap --sync %1");
    desktop.shows(89, 69, [4, 16, 255]);

    desktop.press("space period period");
    desktop.shows(0, 0, [12, 24, 255]);
    desktop.press("comma shift+Right Left");
    desktop.is_titled("paused at 11.500 s");
    desktop.shows(0, 0, [24, 92, 255]);
    desktop.press("p");
    desktop.until("time to run on", || desktop.pixel(0, 0), |[_, time, _]| *time > 96);
    desktop.press("Escape");
    desktop.exits(0);
}

#[test]
fn a_screenshot_is_the_picture_on_screen_and_replaces_nothing() {
    let (sandbox, desktop) = play(&counter(), "-s 33x7 --fps 2");
    sandbox.write("a-001.png", "mine");
    desktop.is_titled("fps");
    desktop.press("p r");
    desktop.is_titled("paused at 0.000 s");
    desktop.press("period period s");
    desktop.says("a-002.png");
    desktop.shows(0, 0, [12, 8, 255]);
    let picture = sandbox.picture("a-002.png");
    assert_eq!((picture.dimensions(), picture[(32, 6)].0), ((33, 7), [12, 8, 255, 255]));
    assert_eq!(sandbox.read("a-001.png"), b"mine");
}

#[test]
fn help_lists_the_keys() {
    let help = String::from_utf8(Sandbox::new().ok("play --help").stdout).unwrap();
    for action in ["pause", "step", "seek", "restart", "full screen", "screenshot", "quit"] {
        assert!(help.contains(action), "{action}\n{help}");
    }
}
