//! The scrub bar, keyed controls and the end of play, in a window that is 320 wide.

use super::panel::{click, is_card, open_panel};
use super::play;

/// Places on the panel, as xdotool's commands take them.
pub const BAR_START: &str = "66 55";
pub const BAR_MIDDLE: &str = "180 55";
const BAR_END: &str = "294 55";
const RESET: &str = "226 89";
const SAVE: &str = "276 89";
const LEVEL_END: &str = "294 152";
const BLUE_END: &str = "294 204";

/// Red is a keyed control, green is the time in hundredths of a second, and blue is a plain control.
fn document(timeline: &str, blue: u8) -> String {
    format!(
        "(timeline :fps 10 {timeline})
         (uniform :name level :value [0] :range [0 200] (key :time 2 :value [100]))
         (uniform :name blue :value [{blue}] :range [0 200])
         (pass-graph (pass :name main :code \"@fragment fn fs() -> @location(0) vec4f {{
           return vec4f(params.level, pngine.time * 100, params.blue, 255) / 255;
         }}\"))"
    )
}

#[test]
fn play_stops_at_the_last_frame_and_starts_again() {
    let (_sandbox, desktop) = play(&document(":duration 1.9", 0), "-s 320x240");
    desktop.is_titled("paused at 1.800 s");
    desktop.shows(0, 0, [90, 180, 0]);
    desktop.press("p");
    desktop.until("an earlier time", || desktop.pixel(0, 0)[1], |green| *green < 180);
    desktop.is_titled("paused at 1.800 s");
    desktop.press("comma");
    desktop.is_titled("paused at 1.700 s");
    desktop.press("shift+Right");
    desktop.is_titled("paused at 1.800 s");
    desktop.press("shift+Left");
    desktop.is_titled("paused at 0.000 s");
}

#[test]
fn a_count_of_frames_ends_with_the_timeline() {
    let (_sandbox, desktop) = play(&document(":duration 0.2", 0), "-s 8x8 --frames 1000");
    assert_eq!(desktop.exits(0), "");
}

#[test]
fn a_loop_shows_the_time_of_its_lap_and_keeps_that_through_an_edit() {
    let (sandbox, desktop) = play(&document(":duration 2 :loop true", 0), "-s 320x240 -t 4.4");
    desktop.until("a picture", || desktop.pixel(0, 0)[1], |green| *green > 0);
    desktop.press("p r");
    desktop.is_titled("paused at 0.400 s");
    sandbox.write("a.sjon", document(":duration 3", 50));
    desktop.says("loaded a.sjon");
    desktop.press("Right");
    desktop.shows(0, 0, [70, 140, 50]);
}

#[test]
fn the_bar_seeks_and_a_moved_control_overrides_its_keys_until_it_is_reset() {
    // In a lower window the panel scrolls, and its scroll bar covers the ends of the sliders.
    let (sandbox, desktop) = play(&document(":duration 2", 0), "-s 320x320 -t 5");
    desktop.shows(0, 0, [95, 190, 0]);
    desktop.press("comma");
    open_panel(&desktop);
    for (place, color) in [(BAR_START, [0; 3]), (BAR_END, [95, 190, 0]), (BAR_MIDDLE, [50, 100, 0])] {
        click(&desktop, place);
        desktop.shows(0, 0, color);
    }
    desktop.is_titled("paused at 1.000 s");
    click(&desktop, LEVEL_END);
    click(&desktop, BLUE_END);
    desktop.shows(0, 0, [200, 100, 200]);
    click(&desktop, SAVE);
    desktop.says("loaded a.sjon");
    assert_eq!(String::from_utf8(sandbox.read("a.sjon")).unwrap(), document(":duration 2", 200));
    desktop.press("period period");
    desktop.shows(0, 0, [200, 120, 200]);
    click(&desktop, RESET);
    desktop.shows(0, 0, [60, 120, 200]);
}

#[test]
fn the_passes_can_be_looked_at_once_play_has_ended_and_pointing_draws_nothing() {
    const PASSES: &str = "100 160";
    const FIRST_PASS: &str = "90 202";
    const NUMBERS_ROW: usize = 181;
    let document = "(timeline :fps 10 :duration 0.2)
        (pass-graph
          (pass :name under :code \"@fragment fn fs() -> @location(0) vec4f { return vec4f(0, 0, 1, 1); }\")
          (pass :name main :code \"@fragment fn fs() -> @location(0) vec4f {
            return vec4f(textureLoad(under, vec2u(), 0).b, f32(pngine.frame) / 255, 0, 1);
          }\"))";
    let (_sandbox, desktop) = play(document, "-s 320x240");
    desktop.is_titled("paused at 0.100 s");
    open_panel(&desktop);
    let row = |y| (66..200).map(|x| desktop.pixel(x, y)).collect::<Vec<_>>();
    click(&desktop, PASSES);
    // The card reaches the window's foot only once the list has unfolded and has been told of the passes.
    desktop.until("the whole list", || desktop.pixel(100, 227), is_card);
    click(&desktop, FIRST_PASS);
    desktop.shows(0, 0, [0, 0, 255]);
    click(&desktop, FIRST_PASS);
    desktop.until("the canvas", || desktop.pixel(0, 0)[0], |red| *red == 255);
    let point = |at: &str| {
        let before = row(NUMBERS_ROW);
        desktop.send(&format!("mousemove {at}"));
        desktop.until("other numbers", || row(NUMBERS_ROW), |now| *now != before);
        desktop.pixel(0, 0)
    };
    assert_eq!(point("5 5"), point("30 200"));
}
