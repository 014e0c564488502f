//! The pieces in `fixtures` that are made of passes alone show what they say, and answer their inputs.

use std::ops::Range;

use pngine::Inputs;

use crate::rig::{Rig, compile_file};
use crate::support::*;

/// A piece that is playing at 64 by 64 pixels, and what it will be given next.
struct Playing {
    rig: Rig,
    inputs: Inputs,
}

impl Playing {
    fn new(name: &str, fps: f64) -> Self {
        let mut inputs = Inputs::at(0.0);
        inputs.delta = 1.0 / fps;
        Self { rig: Rig::new(&compile_file(&repository(&format!("fixtures/{name}.sjon")))), inputs }
    }

    /// The picture after that many more draws.
    fn after(&mut self, draws: u32) -> RgbaImage {
        for _ in 0..draws {
            self.rig.engine.draw(&self.rig.target, &self.inputs).unwrap();
            self.inputs.time += self.inputs.delta;
            self.inputs.keyboard.end_draw();
        }
        self.rig.picture()
    }

    fn press_at(&mut self, position: [f32; 2]) {
        (self.inputs.pointer.position, self.inputs.pointer.buttons) = (position, 1);
    }
}

/// How many pixels of a rectangle have a red, green and blue that pass the test.
fn count(
    picture: &RgbaImage,
    (across, down): (Range<u32>, Range<u32>),
    test: impl Fn([u8; 3]) -> bool,
) -> usize {
    let inside = picture.enumerate_pixels().filter(|(x, y, _)| across.contains(x) && down.contains(y));
    inside.filter(|(.., pixel)| test([pixel[0], pixel[1], pixel[2]])).count()
}

const WHOLE: (Range<u32>, Range<u32>) = (0..64, 0..64);

#[test]
fn each_is_short_and_writes_no_binding() {
    for name in ["coral", "silk", "ink", "lanterns", "bricks"] {
        let text = std::fs::read_to_string(repository(&format!("fixtures/{name}.sjon"))).unwrap();
        assert!(text.lines().count() < 80 && !text.contains("@binding"), "{name}");
    }
}

#[test]
fn coral_grows_in_water_and_the_brush_carves_it() {
    let is_coral = |[red, _, blue]: [u8; 3]| red > 90 && red > blue;
    let mut coral = Playing::new("coral", 60.0);
    let grown = coral.after(30);
    assert!((400..3000).contains(&count(&grown, WHOLE, is_coral)), "{}", count(&grown, WHOLE, is_coral));
    assert!(count(&grown, (24..40, 24..40), is_coral) > 0);

    coral.rig.engine.set_uniform("brush", &[0.2]).unwrap();
    coral.press_at([0.5, 0.5]);
    assert_eq!(count(&coral.after(1), (26..38, 26..38), is_coral), 0);
}

#[test]
fn silk_turns_from_its_young_colour_to_its_old() {
    let mut silk = Playing::new("silk", 60.0);
    let is_warm = |[red, _, blue]: [u8; 3]| red > 120 && red > blue;
    let picture = silk.after(2);
    let cool = count(&picture, WHOLE, |[red, _, blue]| blue > 100 && red < blue / 2);
    assert!(
        count(&picture, WHOLE, is_warm) > 100 && cool > 100,
        "{} and {cool}",
        count(&picture, WHOLE, is_warm)
    );
    assert_near(picture[(0, 63)].0, [3, 4, 16, 255], 8);

    silk.rig.engine.set_uniform("young", &[0.0, 0.0, 1.0]).unwrap();
    assert_eq!(count(&silk.after(5), WHOLE, is_warm), 0);
}

#[test]
fn the_inks_keep_apart_and_a_drag_stirs_them() {
    let [still, stirred] = [0.0, 0.05].map(|speed| {
        let mut ink = Playing::new("ink", 60.0);
        ink.press_at([0.5, 0.5]);
        ink.inputs.pointer.delta = [speed, 0.0];
        ink.after(12)
    });
    let orange = count(&still, WHOLE, |[red, _, blue]| red > 200 && blue < 120);
    let teal = count(&still, WHOLE, |[red, green, _]| red < 100 && green > 130);
    let indigo = count(&still, WHOLE, |[_, green, blue]| green < 90 && blue > green);
    assert!(orange > 100 && teal > 100 && indigo > 100, "{orange}, {teal} and {indigo}");
    let moved = still.pixels().zip(stirred.pixels()).filter(|(a, b)| a[0].abs_diff(b[0]) > 30).count();
    assert!(moved > 200, "{moved}");
}

#[test]
fn the_lanterns_glow_and_the_picture_settles_until_the_camera_moves() {
    let mut lanterns = Playing::new("lanterns", 60.0);
    let change = |lanterns: &mut Playing| {
        let (before, after) = (lanterns.after(1), lanterns.after(1));
        before.iter().zip(after.iter()).map(|(a, b)| u32::from(a.abs_diff(*b))).sum::<u32>()
    };
    let early = change(&mut lanterns);
    let picture = lanterns.after(30);
    assert!(change(&mut lanterns) < early / 4);
    assert!(
        count(&picture, (0..32, 32..64), |[red, _, blue]| red > 200 && blue < 150) > 10,
        "the amber glow"
    );
    assert!(
        count(&picture, (32..64, 32..64), |[red, _, blue]| blue > 200 && red < 150) > 10,
        "the blue glow"
    );

    lanterns.press_at([0.5, 0.5]);
    lanterns.inputs.pointer.delta = [0.001, 0.0];
    assert!(change(&mut lanterns) > early / 2);
}

#[test]
fn the_bricks_break_for_a_score_and_the_arrows_move_the_bat() {
    const KEY_RIGHT: u8 = 39;
    // It follows the ball, its speed and the bat in the game's struct.
    let score = |bricks: &Playing| bricks.rig.words("game__buf")[5];
    let is_bat = |[_, green, blue]: [u8; 3]| green > 150 && blue > 150;
    let mut bricks = Playing::new("bricks", 10.0);
    let picture = bricks.after(10);
    assert_eq!(score(&bricks), 10);
    assert!(count(&picture, (0..64, 11..14), |[red, green, _]| red > 120 && green < 90) > 100, "the top row");

    bricks.inputs.keyboard.press(KEY_RIGHT);
    let picture = bricks.after(5);
    assert_eq!(score(&bricks), 0, "the first key starts a new game");
    assert!(count(&picture, (54..64, 57..61), is_bat) > 5 && count(&picture, (0..50, 57..61), is_bat) == 0);
}
