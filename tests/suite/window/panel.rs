//! The panel of controls and the card of a broken save, in a window of 320 by 240.

use super::desktop::Desktop;
use super::play;
use crate::support::Sandbox;

/// Places on the panel, as xdotool's commands take them.
const SLIDER_START: &str = "66 96";
const SLIDER_END: &str = "294 96";
const TOGGLE: &str = "280 124";
const RESET: &str = "226 33";
pub const SAVE: &str = "276 33";

/// Red is a slider and green a toggle. Blue is `blue`, or full while the program sees a button down.
pub fn document(level: &str, blue: u8) -> String {
    format!(
        "; A comment, and CRLF.\r\n(uniform :name level  :value [{level}] :range [0 200])\r\n\
         (uniform :name lit :value [(- 1 1)] :widget toggle)\r\n\
         (pass-graph (pass :name main :code \"struct Look {{ level: f32, lit: f32 }} var<uniform> look: Look;
           @fragment fn fs() -> @location(0) vec4f {{
             return vec4f(look.level / 255, look.lit, {blue}.0 / 255 + pointer.buttons, 1);
           }}\"))"
    )
}

pub fn click(desktop: &Desktop, at: &str) {
    desktop.send(&format!("mousemove {at} click --window 0 1"));
}

pub fn is_card(pixel: &[u8; 3]) -> bool {
    pixel.iter().all(|channel| (10..45).contains(channel))
}

pub fn open_panel(desktop: &Desktop) {
    desktop.press("Tab");
    desktop.until("the panel", || desktop.pixel(60, 50), is_card);
}

#[test]
fn controls_move_reset_and_save_and_stay_out_of_screenshots() {
    let (sandbox, desktop) = play(&document("100", 0), "-s 320x240 --fps 10");
    desktop.shows(60, 50, [100, 0, 0]);
    open_panel(&desktop);
    desktop.send(&format!("mousemove {SLIDER_END} mousedown 1"));
    desktop.shows(0, 0, [200, 0, 0]);
    desktop.send("mouseup 1");
    click(&desktop, TOGGLE);
    desktop.shows(0, 0, [200, 255, 0]);
    desktop.press("s");
    desktop.says("a-001.png");
    assert!(sandbox.picture("a-001.png").pixels().all(|pixel| pixel.0 == [200, 255, 0, 255]));

    click(&desktop, RESET);
    desktop.shows(0, 0, [100, 0, 0]);
    desktop.press("p");
    desktop.is_titled("paused");
    click(&desktop, SLIDER_START);
    desktop.shows(0, 0, [0, 0, 0]);
    click(&desktop, SAVE);
    desktop.says("loaded a.sjon");
    assert_eq!(String::from_utf8(sandbox.read("a.sjon")).unwrap(), document("0", 0));
    desktop.press("Tab");
    desktop.shows(60, 50, [0, 0, 0]);
}

#[test]
fn a_slow_click_is_a_click() {
    let (_sandbox, desktop) = play(&document("100", 0), "-s 320x240 --fps 10");
    desktop.shows(60, 50, [100, 0, 0]);
    open_panel(&desktop);
    desktop.send(&format!("mousemove {TOGGLE} mousedown 1 sleep 1.2 mouseup 1"));
    desktop.shows(0, 0, [100, 255, 0]);
}

#[test]
fn a_moved_control_outlives_a_save_and_a_restart_unless_its_value_is_edited() {
    let (sandbox, desktop) = play(&document("100", 0), "-s 320x240 --fps 10");
    desktop.shows(0, 0, [100, 0, 0]);
    open_panel(&desktop);
    click(&desktop, SLIDER_END);
    click(&desktop, TOGGLE);
    desktop.shows(0, 0, [200, 255, 0]);
    sandbox.write("a.sjon", document("100", 50));
    desktop.shows(0, 0, [200, 255, 50]);
    desktop.press("p r");
    desktop.is_titled("paused at 0.000 s");
    desktop.shows(0, 0, [200, 255, 50]);
    sandbox.write("a.sjon", document("30", 50));
    desktop.shows(0, 0, [30, 255, 50]);
}

#[test]
fn a_broken_save_shows_a_card_over_the_last_good_picture_until_it_is_mended() {
    let (sandbox, desktop) = play(&document("100", 0), "-s 320x240 --fps 10");
    desktop.shows(16, 215, [100, 0, 0]);
    sandbox.write("a.sjon", document("300", 0));
    desktop.until("the error", || desktop.pixel(16, 215), is_card);
    assert_eq!(desktop.pixel(160, 100), [100, 0, 0]);
    sandbox.write("a.sjon", document("150", 0));
    desktop.shows(16, 215, [150, 0, 0]);
}

#[test]
fn an_isf_shader_counts_each_press_once_is_not_saved_into_and_follows_its_vertex_shader() {
    let isf = r#"/*{ "INPUTS": [{ "NAME": "level", "TYPE": "float", "DEFAULT": 0 }, { "NAME": "add", "TYPE": "event" }],
        "PASSES": [{ "TARGET": "count", "PERSISTENT": true }] }*/
        varying float blue;
        void main() { gl_FragColor = vec4(level, IMG_THIS_PIXEL(count).g + float(add) / 5., blue, 1); }"#;
    let vertex = |blue| format!("varying float blue; void main() {{ isf_vertShaderInit(); blue = {blue}; }}");
    let sandbox = Sandbox::new();
    sandbox.write("a.fs", isf).write("a.vs", vertex("0.4"));
    let desktop = Desktop::play(&sandbox, "a.fs -s 320x240 --fps 10");
    desktop.shows(0, 0, [0, 0, 102]);
    open_panel(&desktop);
    click(&desktop, TOGGLE);
    desktop.shows(0, 0, [0, 51, 102]);
    click(&desktop, SLIDER_END);
    sandbox.write("a.vs", vertex("1."));
    desktop.shows(0, 0, [255, 51, 255]);
    click(&desktop, SAVE);
    desktop.says("`pngine import`");
    assert_eq!(sandbox.read("a.fs"), isf.as_bytes());
}
