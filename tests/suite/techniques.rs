//! The fixtures that each show one technique of WebGPU, checked where that technique leaves its mark.

use pngine::CANVAS_FORMAT;

use crate::rig::{Rig, compile_file};
use crate::support::{RgbaImage, assert_near, repository};

/// The fixture on a canvas of 200 by 200 pixels.
fn rig(name: &str) -> Rig {
    let mut rig = Rig::new(&compile_file(&repository(&format!("fixtures/{name}.sjon"))));
    rig.retarget(200, 200, CANVAS_FORMAT);
    rig
}

/// Red, green and blue in order of strength, as their initials.
fn ranking(picture: &RgbaImage, x: u32, y: u32) -> String {
    let mut channels: Vec<_> = picture[(x, y)].0.into_iter().zip("rgb".chars()).collect();
    channels.sort_unstable();
    channels.iter().rev().map(|(_, initial)| initial).collect()
}

#[test]
fn each_object_has_its_own_colour_and_casts_a_shadow() {
    let picture = rig("shadows").draw(1.0);
    assert_eq!([(95, 75), (133, 45), (158, 88)].map(|(x, y)| ranking(&picture, x, y)), ["rgb", "gbr", "bgr"]);
    let (lit, shaded) = ([222, 209, 194, 255], [77, 88, 108, 255]);
    assert_near(picture[(100, 165)].0, lit, 3);
    assert_near(picture[(132, 92)].0, shaded, 3);
    assert_near(picture[(110, 128)].0, shaded, 3);
}

#[test]
fn many_lamps_light_only_what_faces_them() {
    let picture = rig("deferred").draw(1.0);
    assert_eq!([(35, 45), (170, 60)].map(|(x, y)| ranking(&picture, x, y)), ["gbr", "grb"]);
    assert!(picture[(140, 160)][0] > 150 && picture[(140, 160)][1] < 130, "the floor is lit pink");
    assert!(picture[(152, 176)].0[..3].iter().all(|channel| *channel < 40), "this top is above every lamp");
}

#[test]
fn the_ball_mirrors_each_face_the_right_way_round() {
    let picture = rig("mirror-ball").draw(1.0);
    assert_eq!(ranking(&picture, 100, 62), "bgr", "the sky overhead");
    let [red, green, blue, _] = picture[(94, 102)].0;
    assert!(blue > 2 * red.max(green), "the blue block is on the left, as its reflection is");
    let [red, green, blue, _] = picture[(134, 110)].0;
    assert!(red > blue && blue > 2 * green, "and the pink one on the right");
}

#[test]
fn the_glow_reaches_as_far_as_the_smallest_level_and_fades() {
    let mut rig = rig("neon");
    let picture = rig.draw(1.0);
    // Outwards from the lower left side of the orange pentagon.
    let glow = [(75, 164), (73, 170), (70, 180), (66, 195)].map(|at| picture[at][0]);
    assert!(glow.is_sorted_by(|near, far| near > far) && glow[0] > 150 && glow[3] > 10, "{glow:?}");
    assert!(!rig.engine.is_stateful(), "each level is drawn before it is read");
    rig.retarget(7, 5, CANVAS_FORMAT);
    rig.draw(1.0);
}

#[test]
fn the_sort_gives_the_same_keys_in_order() {
    let mut rig = rig("bitonic-sort");
    rig.draw(1.0);
    // Positive floats sort as their bits do.
    let mut given = rig.words("given");
    assert!(given.len() == 1024 && !given.is_sorted());
    given.sort_unstable();
    assert!(rig.words("sorted") == given);
}

#[test]
fn the_cloud_is_bright_on_its_sunny_side() {
    let picture = rig("cloud").draw(1.0);
    assert!(picture[(115, 65)].0.iter().all(|channel| *channel > 240));
    assert!((100..180).contains(&picture[(85, 142)][0]), "its underside is in its own shade");
    assert_near(picture[(0, 0)].0, [48, 97, 173, 255], 3);
}

#[test]
fn the_four_views_meet_in_the_middle_after_a_resize() {
    let mut rig = rig("split-screen");
    for (width, height) in [(200, 200), (91, 45)] {
        rig.retarget(width, height, CANVAS_FORMAT);
        let (picture, x, y) = (rig.draw(1.0), width.div_ceil(2), height.div_ceil(2));
        let strongest = |(x, y)| ranking(&picture, x, y)[..1].to_owned();
        assert_eq!([(x - 1, y - 1), (x, y - 1), (x - 1, y), (x, y)].map(strongest), ["r", "g", "g", "b"]);
        assert!(picture[(x - 1, y)][2] > picture[(x, y - 1)][2], "the two greens differ in their blue");
        assert!(picture[(x / 2, y / 2)][0] > 150, "the first teapot is in the middle of its quarter");
    }
}
