//! The example documents and the starter templates.

use std::collections::HashSet;
use std::path::Path;

use crate::support::*;

#[test]
fn each_is_free_of_warnings_and_survives_a_round_trip() {
    for path in [files("fixtures", "sjon"), files("src/cli/templates", "sjon")].concat() {
        let sandbox = Sandbox::new();
        finish(sandbox.command("validate --strict").arg(&path), 0);
        finish(sandbox.command("pack --poster none -o first.png").arg(&path), 0);
        sandbox.ok("unpack first.png -o again.sjon");
        sandbox.ok("pack again.sjon --poster none");
        assert!(sandbox.read("first.png") == sandbox.read("again.png"), "{path:?}");
    }
}

fn render(path: &Path, flags: &str) -> RgbaImage {
    let sandbox = Sandbox::new();
    finish(sandbox.command(&format!("render -o still.png {flags}")).arg(path), 0);
    sandbox.picture("still.png")
}

fn still(name: &str, flags: &str) -> RgbaImage {
    render(&repository(&format!("fixtures/{name}.sjon")), flags)
}

/// The channel, of red, green and blue, that is strongest over a square of 8 pixels with that corner.
fn strongest(picture: &RgbaImage, x: u32, y: u32) -> &'static str {
    let square = image::imageops::crop_imm(picture, x, y, 8, 8).to_image();
    let total = |channel: &usize| square.pixels().map(|pixel| u32::from(pixel[*channel])).sum::<u32>();
    ["red", "green", "blue"][(0..3).max_by_key(total).unwrap()]
}

/// How many pixels have a channel brighter than a dark background's.
fn lit(picture: &RgbaImage) -> usize {
    picture.pixels().filter(|pixel| pixel.0[..3].iter().any(|channel| *channel > 64)).count()
}

#[test]
fn each_is_rich_in_colour_and_all_but_the_stills_move() {
    // The halftone and the effect to start from only repaint the test card, which does not move.
    let stills = ["triangle.sjon", "halftone.sjon", "effect.sjon"];
    for path in [files("fixtures", "sjon"), files("src/cli/templates", "sjon")].concat() {
        let [early, late] = [0.2, 0.5].map(|time| render(&path, &format!("-s 96x64 --fps 10 -t {time}")));
        assert!(late.pixels().collect::<HashSet<_>>().len() > 100, "{path:?}");
        assert_eq!(early == late, stills.iter().any(|name| path.ends_with(name)), "{path:?}");
    }
}

#[test]
fn the_triangle_has_a_colour_at_each_corner() {
    let picture = still("triangle", "-s 200x200");
    assert_near(picture[(0, 0)].0, [13, 13, 23, 255], 1);
    assert_eq!(
        [(96, 44), (36, 150), (156, 150)].map(|(x, y)| strongest(&picture, x, y)),
        ["red", "green", "blue"]
    );
    // The centroid holds a third of each corner's light, encoded with a gamma of 2.2.
    assert_near(picture[(100, 116)].0, [156, 156, 184, 255], 3);
}

#[test]
fn the_thousand_cubes_are_scattered_dense_and_of_many_hues() {
    for time in [1.0, 8.5, 20.0] {
        let picture = still("thousand-cubes", &format!("-s 512x512 --fps 2 -t {time}"));
        let is_clear = |pixel: [u8; 4]| pixel.iter().zip([5, 0, 10, 255]).all(|(a, b)| a.abs_diff(b) <= 1);
        assert!([(8, 8), (504, 8), (8, 504), (504, 504)].iter().all(|at| is_clear(picture[*at].0)));

        let grid = |count: u32, step: u32| {
            let points = (0..count * count).map(move |i| (56 + i % count * step, 56 + i / count * step));
            points.map(|at| picture[at].0)
        };
        let hits = grid(40, 10).filter(|pixel| !is_clear(*pixel)).count();
        assert!(hits >= 400, "only {hits} of 1600 points in the centre are on a cube at {time} s");
        assert!(grid(60, 6).any(|[red, green, blue, _]| red > 130 && green < 90 && blue < 110));
        assert!(grid(60, 6).any(|[red, green, blue, _]| blue > 130 && red < 110 && green < 130));
    }
}

#[test]
fn the_cube_shows_its_near_faces() {
    let picture = still("lit-cube", "-s 200x200");
    assert_near(picture[(0, 0)].0, [13, 14, 23, 255], 1);
    assert_eq!([strongest(&picture, 100, 56), strongest(&picture, 124, 116)], ["green", "blue"]);
}

#[test]
fn the_teapot_casts_a_shadow_on_a_warm_floor() {
    let picture = still("teapot", "-s 200x200");
    assert_eq!(strongest(&picture, 60, 170), "red");
    let [red, green, ..] = picture[(72, 108)].0;
    assert!(red < green / 2, "the pot is teal");
    assert!(picture[(148, 130)][0] < picture[(148, 160)][0] / 2, "the shadow falls to the right");
}

#[test]
fn the_landscapes_have_their_colours_in_place() {
    let forest = still("forest", "-s 200x200");
    assert_eq!([strongest(&forest, 0, 0), strongest(&forest, 150, 50)], ["blue", "red"]);
    assert_eq!(strongest(&forest, 66, 156), "green");
    assert!(forest[(185, 43)].0.iter().all(|channel| *channel > 240), "the sun");

    let aurora = still("aurora", "-s 200x200");
    assert_eq!([strongest(&aurora, 0, 0), strongest(&aurora, 44, 92)], ["blue", "green"]);
    assert_eq!(strongest(&aurora, 44, 190), "green", "the lake reflects it");
}

#[test]
fn the_simulations_advance_by_draws() {
    let [first, later] = ["-t 0", "-t 0.5"].map(|time| lit(&still("trails", &format!("-s 96x96 {time}"))));
    assert!(first > 0 && later > 3 * first, "trails grow from {first} pixels to {later}");

    let [few, many] = [2, 20].map(|fps| still("flock", &format!("-s 128x128 -t 0.5 --fps {fps}")));
    assert!(few != many && (500..8000).contains(&lit(&many)), "{} pixels hold a bird", lit(&many));
}
