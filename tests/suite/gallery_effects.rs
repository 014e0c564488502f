//! The effects in `fixtures` keep the tones of their footage, at any size, and `television` layers them.

use pngine::{CANVAS_FORMAT, Inputs};

use crate::rig::{Rig, compile_file, try_compile};
use crate::support::*;

const EFFECTS: [&str; 4] = ["grain", "halftone", "crt", "echo"];
/// The light of the sRGB value 0.5, which is `GREY`.
const GREY_LIGHT: f64 = 0.214;
const GREY: &str = "vec4f(0.5, 0.5, 0.5, 1)";
/// These make the halftone's darkest ink black and its paper white.
const PURE_INK: [(&str, &[f64]); 2] = [("ink", &[0.0; 3]), ("paper", &[1.0; 3])];

/// An effect that plays on footage of 64 by 64 texels.
struct Effect(Rig);

impl Effect {
    /// `color` is the footage, in WGSL. It may read `uv`, which runs from 0 to 1, and `pngine`.
    fn new(name: &str, color: &str, [width, height]: [u32; 2]) -> Self {
        let document = format!(
            r#"(canvas :alpha-mode premultiplied)
            (piece :name effect :file "{name}.sjon" (feed :from source))
            (pass-graph
              (pass :name source :size [64 64] :format rgba16float :code """
                @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
                  let uv = at.xy / 64;
                  return {color};
                }}""")
              (pass :name main :code """
                @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
                  let color = textureLoad(effect, vec2u(at.xy), 0);
                  return vec4f(color.rgb * color.a, color.a);
                }}"""))"#
        );
        let names = [&format!("{name}.sjon"), "footage.wgsl", "forest.sjon", "neon.sjon"];
        let contents = names.map(|name| std::fs::read(repository("fixtures").join(name)).unwrap());
        let files: Vec<_> = names.into_iter().zip(contents.iter().map(Vec::as_slice)).collect();
        let mut rig = Rig::new(&try_compile(&document, &files).unwrap_or_else(|errors| panic!("{errors}")));
        rig.retarget(width, height, CANVAS_FORMAT);
        Self(rig)
    }

    fn with(self, controls: &[(&str, &[f64])]) -> Self {
        for (name, value) in controls {
            self.0.engine.set_uniform(&format!("effect.{name}"), value).unwrap();
        }
        self
    }

    /// The picture at that time, after every draw up to it.
    fn at(&mut self, time: f64, fps: f64) -> RgbaImage {
        while self.0.engine.next_draw() as f64 <= (time * fps).round() {
            let mut inputs = Inputs::at(self.0.engine.next_draw() as f64 / fps);
            inputs.delta = 1.0 / fps;
            self.0.engine.draw(&self.0.target, &inputs).unwrap();
        }
        self.0.picture()
    }

    fn still(&mut self) -> RgbaImage {
        self.at(0.0, 60.0)
    }
}

fn light(value: u8) -> f64 {
    let value = f64::from(value) / 255.0;
    if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) }
}

/// The light of one channel of each pixel.
fn lights(picture: &RgbaImage, channel: usize) -> Vec<f64> {
    picture.pixels().map(|pixel| light(pixel[channel])).collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn deviation(values: &[f64]) -> f64 {
    let middle = mean(values);
    mean(&values.iter().map(|value| (value - middle).powi(2)).collect::<Vec<_>>()).sqrt()
}

/// The mean green light of each square of `side` pixels.
fn blocks(picture: &RgbaImage, side: u32) -> Vec<f64> {
    let (across, down) = (picture.width() / side, picture.height() / side);
    let block = |i| image::imageops::crop_imm(picture, i % across * side, i / across * side, side, side);
    (0..across * down).map(|i| mean(&lights(&block(i).to_image(), 1))).collect()
}

#[track_caller]
fn assert_close(found: f64, wanted: f64, tolerance: f64) {
    assert!((found - wanted).abs() <= tolerance, "found {found}, wanted {wanted} within {tolerance}");
}

#[test]
fn grain_keeps_the_mean_and_is_new_in_each_draw() {
    let mut grain = Effect::new("grain", GREY, [256, 256]).with(&[("amount", &[1.0]), ("size", &[6.0])]);
    let [first, second] = [0.0, 1.0].map(|time| lights(&grain.at(time, 1.0), 1));
    assert_close(mean(&first), GREY_LIGHT, 0.003);
    assert_close(deviation(&first), 0.055, 0.01);
    // The variances of independent noises add.
    let change: Vec<_> = first.iter().zip(second).map(|(first, second)| first - second).collect();
    assert_close(deviation(&change) / deviation(&first), 2f64.sqrt(), 0.05);
}

#[test]
fn grain_is_as_strong_from_a_distance_at_any_size() {
    let [small, large] = [1, 4].map(|scale| {
        let mut grain = Effect::new("grain", GREY, [192 * scale; 2]).with(&[("amount", &[1.0])]);
        deviation(&blocks(&grain.still(), 8 * scale))
    });
    assert_close(small / large, 1.0, 0.2);
}

#[test]
fn a_highlight_has_a_red_halo_that_ends() {
    let edge = "vec4f(vec3f(step(uv.x, 0.5)), 1)";
    let picture = Effect::new("grain", edge, [256, 256]).with(&[("amount", &[0.0])]).still();
    let [red, green, ..] = picture[(130, 128)].0;
    assert!(red > 60 && green < red / 2, "{red} and {green}");
    assert_eq!([picture[(120, 128)].0, picture[(150, 128)].0], [[255; 4], [0, 0, 0, 255]]);
}

#[test]
fn halftone_keeps_the_tone_of_a_flat_grey_with_dots_of_any_size() {
    for (inks, value) in [(0.0, 128), (0.0, 220), (1.0, 60), (1.0, 128), (1.0, 220)] {
        let grey = format!("vec4f(vec3f({value}) / 255, 1)");
        let mut halftone =
            Effect::new("halftone", &grey, [240, 240]).with(&PURE_INK).with(&[("inks", &[inks])]);
        // Dots of 16 pixels, of 5, and of 1, which cannot be drawn.
        for (draw, (dots, has_dots)) in (0..).zip([(15.0, true), (48.0, true), (240.0, false)]) {
            halftone = halftone.with(&[("dots", &[dots])]);
            let picture = halftone.at(draw.into(), 1.0);
            for channel in (0..3).map(|channel| lights(&picture, channel)) {
                assert_close(mean(&channel), light(value), 0.008);
                assert_eq!(deviation(&channel) > 0.05, has_dots, "{value} with {dots} dots");
            }
        }
    }
}

#[test]
fn halftone_leaves_white_as_paper_and_black_as_ink() {
    let picture = Effect::new("halftone", "vec4f(vec3f(step(uv.x, 0.5)), 1)", [400, 400]).still();
    for y in 0..400 {
        assert_near(picture[(100, y)].0, [255, 250, 237, 255], 1);
        assert_near(picture[(300, y)].0, [23, 20, 33, 255], 1);
    }
}

#[test]
fn the_crt_has_its_lines_and_the_same_brightness_at_any_size() {
    for (height, wanted) in [(60, 0), (240, 60), (600, 60)] {
        let flat = [("lines", &[60.0][..]), ("curve", &[0.0]), ("wear", &[0.0]), ("glow", &[0.0])];
        let picture = Effect::new("crt", GREY, [height; 2]).with(&flat).still();
        assert_close(mean(&lights(&picture, 1)), 0.92 * GREY_LIGHT, 0.004);
        let column: Vec<_> = (0..height).map(|y| light(picture[(height / 2, y)][1])).collect();
        let bright = 1.1 * mean(&column);
        let lines = column.windows(2).filter(|pair| pair[0] < bright && pair[1] >= bright).count();
        assert_eq!(lines, wanted, "at {height} pixels");
    }
}

#[test]
fn the_crt_is_curved_so_its_corners_are_black() {
    let picture = Effect::new("crt", "vec4f(1)", [160, 90]).still();
    assert_eq!([(2, 2), (157, 87)].map(|at| picture[at].0), [[0, 0, 0, 255]; 2]);
    assert!([(80, 3), (3, 45)].iter().all(|at| picture[*at][1] > 180));
}

#[test]
fn an_echo_fades_by_half_in_its_time_at_any_frame_rate() {
    for fps in [20.0, 60.0] {
        let flash = "vec4f(vec3f(f32(pngine.frame == 0)), 1)";
        let mut echo = Effect::new("echo", flash, [16, 16]).with(&[("fade", &[0.25]), ("zoom", &[0.0])]);
        for (time, wanted) in [(0.0, 1.0), (0.25, 0.5), (0.5, 0.25), (1.0, 0.0625), (4.0, 0.0)] {
            assert_close(light(echo.at(time, fps)[(8, 8)][1]), wanted, 0.02 * wanted);
        }
    }
}

#[test]
fn an_echo_fades_evenly_when_frames_differ_in_length() {
    let flash = "vec4f(vec3f(f32(pngine.frame == 0)), 1)";
    let Effect(mut rig) = Effect::new("echo", flash, [16, 16]).with(&[("fade", &[0.25]), ("zoom", &[0.0])]);
    let mut time = 0.0;
    for delta in [0.032, 0.035, 0.035].into_iter().cycle().take(15) {
        time += if rig.engine.next_draw() == 0 { 0.0 } else { delta };
        let mut inputs = Inputs::at(time);
        inputs.delta = delta;
        rig.engine.draw(&rig.target, &inputs).unwrap();
        let wanted = (-time / 0.25).exp2();
        assert_close(light(rig.picture()[(8, 8)][1]), wanted, 0.02 * wanted);
    }
}

#[test]
fn echoes_stand_apart_by_the_delay_and_can_keep_behind_a_cut_out() {
    // A red bar, 4 texels wide, that moves by 4 in each draw.
    let bar = "vec4f(1, 0, 0, f32(u32(at.x) / 4 == pngine.frame))";
    let controls =
        [("blend", &[2.0][..]), ("delay", &[0.4]), ("fade", &[0.4]), ("zoom", &[0.0]), ("hue", &[0.0])];
    let picture = Effect::new("echo", bar, [64, 64]).with(&controls).at(0.8, 10.0);
    for (x, alpha) in [(2, 64), (10, 0), (18, 128), (26, 0), (34, 255)] {
        assert_near(picture[(x, 32)].0, [alpha, 0, 0, alpha], 1);
    }
}

#[test]
fn transparent_footage_stays_so_except_on_the_crt() {
    for name in EFFECTS {
        let picture = Effect::new(name, "vec4f(1, 1, 1, 0.6 * step(uv.x, 0.5))", [64, 64]).still();
        let (covered, clear) = if name == "crt" { (255, 255) } else { (153, 0) };
        assert_eq!(picture[(16, 32)][3], covered, "{name}");
        assert_eq!(picture[(52, 32)].0, [0, 0, 0, clear], "{name}");
    }
}

#[test]
fn footage_of_another_aspect_is_cropped_and_not_stretched() {
    let disc = "vec4f(vec3f(step(distance(uv, vec2f(0.5)), 0.125)), 1)";
    for (name, [width, height]) in EFFECTS.into_iter().zip([[128, 64], [64, 128]].into_iter().cycle()) {
        let picture = Effect::new(name, disc, [width, height]).still();
        let is_lit = |x, y| picture[(x, y)][1] > 160;
        let across = (0..width).filter(|x| is_lit(*x, height / 2)).count();
        let down = (0..height).filter(|y| is_lit(width / 2, *y)).count();
        assert!(across.abs_diff(32) <= 2 && down.abs_diff(32) <= 2, "{name}: {across} by {down}");
    }
}

#[test]
fn the_television_shows_its_layers_and_passes_their_controls_on() {
    let mut rig = Rig::new(&compile_file(&repository("fixtures/television.sjon")));
    rig.retarget(160, 90, CANVAS_FORMAT);
    rig.engine.set_uniform("film.amount", &[0.0]).unwrap();
    let picture = rig.draw(0.0);
    let screen = image::imageops::crop_imm(&picture, 44, 32, 60, 38).to_image();
    assert!(screen.pixels().any(|pixel| pixel[2] > 150 && pixel[0] < 120), "the blue neon is on the screen");
    let [red, green, ..] = picture[(4, 68)].0;
    assert!(green > red, "the trees are printed in teal");

    rig.engine.set_uniform("wallpaper.ink", &[0.6, 0.0, 0.0]).unwrap();
    let [red, green, ..] = rig.draw(0.0)[(4, 68)].0;
    assert!(red > green, "and now in red");
}
