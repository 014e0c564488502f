//! The `camera` form, by what a shader reads from it.

use pngine::Inputs;

use crate::rig::{self, Rig};
use crate::support::{assert_near, shader};

/// Paints the camera's position, with 0 as 128 and 10 to a unit.
const POSITION: &str = "return vec4f((eye.position * 10 + 128) / 255, 1);";

fn rig(keys: &str, body: &str) -> Rig {
    Rig::new(&rig::compile(&format!("(camera :name eye {keys}) {}", shader(body))))
}

fn draw(rig: &mut Rig, change: impl FnOnce(&mut Inputs)) -> [u8; 4] {
    let mut inputs = Inputs::at(0.0);
    change(&mut inputs);
    rig.engine.draw(&rig.target, &inputs).unwrap();
    rig.picture()[(0, 0)].0
}

#[test]
fn its_matrices_are_those_of_the_built_in_functions_at_the_canvas_aspect() {
    let body = "let view = look_at(vec3f(1, 2, 5), vec3f(-1, 0, 1), vec3f(0, 1, 0));
        let lens = perspective(radians(60.0), 2, 1, 9);
        let p = vec4f(1, 2, 3, 1);
        return vec4f(distance(eye.view * p, view * p), distance(eye.projection * p, lens * p),
          distance(eye.view_projection * p, lens * view * p), 1);";
    let mut rig = rig(":position [1 2 5] :target [-1 0 1] :fov 60 :near 1 :far 9", body);
    rig.retarget(8, 4, pngine::CANVAS_FORMAT);
    assert_near(rig.draw(0.0)[(0, 0)].0, [0, 0, 0, 255], 1);
}

#[test]
fn a_narrow_canvas_keeps_the_sides_of_what_an_orbit_camera_sees() {
    // A field of 90 degrees has a focal length of 1. Red is the one across, and green the one upwards.
    let body = "return vec4f(eye.projection[0].x * 50, eye.projection[1].y * 50, 0, 255) / 255;";
    for (keys, [width, height], [across, upwards]) in [
        (":orbit true", [8, 4], [25, 50]),
        (":orbit true", [4, 8], [50, 25]),
        (":orbit true :min-aspect 0", [4, 8], [100, 50]),
        ("", [4, 8], [100, 50]),
        (":min-aspect 2", [4, 4], [25, 25]),
    ] {
        let mut rig = rig(&format!(":fov 90 {keys}"), body);
        rig.retarget(width, height, pngine::CANVAS_FORMAT);
        assert_near(rig.draw(0.0)[(0, 0)].0, [across, upwards, 0, 255], 1);
    }
}

#[test]
fn it_is_in_place_for_init_and_has_still_moved_in_the_first_draw() {
    let mut rig = Rig::new(&rig::compile(
        "(camera :name eye)
         (pass-graph (pass :name main
           :init \"var<storage, read_write> z: f32; @compute @workgroup_size(1) fn cs() { z = eye.position.z; }\"
           :code \"var<storage> z: f32;
             @fragment fn fs() -> @location(0) vec4f { return vec4f(z / 255, f32(eye.moved), 0, 1); }\"))",
    ));
    assert_eq!([0.0, 1.0].map(|time| rig.draw(time)[(0, 0)].0), [[5, 255, 0, 255], [5, 0, 0, 255]]);
}

#[test]
fn it_spins_with_the_clock() {
    assert_near(rig(":position [0 2 5] :spin 45", POSITION).draw(2.0)[(0, 0)].0, [178, 148, 128, 255], 1);
}

#[test]
fn a_drag_turns_it_and_the_wheel_moves_it() {
    let mut rig = rig(":orbit true", POSITION);
    assert_near(draw(&mut rig, |inputs| inputs.pointer.delta = [0.5, 0.0]), [128, 128, 178, 255], 1);
    let drag = |delta| move |inputs: &mut Inputs| (inputs.pointer.delta, inputs.pointer.buttons) = (delta, 1);
    assert_near(draw(&mut rig, drag([0.5, 0.0])), [78, 128, 128, 255], 1);
    assert_near(draw(&mut rig, |inputs| inputs.pointer.scroll = [0.0, 5.0]), [28, 128, 128, 255], 1);
    assert_near(draw(&mut rig, drag([0.0, 0.9])), [128, 228, 128, 255], 1);
}

#[test]
fn it_has_moved_only_when_the_view_is_new() {
    let mut rig = rig(":orbit true", "return vec4f(f32(eye.moved));");
    let scrolls = [0.0, 0.0, 1.0, 0.0];
    assert_eq!(
        scrolls.map(|down| draw(&mut rig, |inputs| inputs.pointer.scroll[1] = down)[0]),
        [255, 0, 255, 0]
    );
}

#[test]
fn senseless_cameras_are_refused() {
    for (keys, words) in [
        (":position [0 0 0]", "at its `:target`"),
        (":fov 180", "degrees"),
        (":near 0", "0 <"),
        (":min-aspect -1", "from 0 to 100"),
    ] {
        let document = format!("(camera :name eye {keys}) {}", shader(POSITION));
        let said = rig::try_compile(&document, &[]).unwrap_err();
        assert!(said.contains(words) && said.matches("error").count() == 1, "{said}");
    }
}
