//! What changes from draw to draw: inputs, steps that run once, and what a resize or a skip does to them.

use pngine::engine::{Date, Pointer};
use pngine::{CANVAS_FORMAT, Inputs};

use crate::rig::{Rig, compile, compile_file};
use crate::support::repository;

/// A program that only writes `source` into the buffer `seen`.
fn watching(source: &str, size: u32) -> Rig {
    Rig::new(&compile(&format!(
        "(buffer :name seen :size {size} :usage [copy-dst copy-src])
         (queue :name write (write-buffer :buffer seen :data {source}))
         (frame :name main :perform [write])"
    )))
}

fn seen(rig: &mut Rig, inputs: &Inputs) -> Vec<u32> {
    rig.engine.draw(&rig.target, inputs).unwrap();
    rig.words("seen")
}

fn floats(words: Vec<u32>) -> Vec<f32> {
    words.into_iter().map(f32::from_bits).collect()
}

#[test]
fn the_frame_counts_draws_and_resized_marks_the_first_at_each_size() {
    let mut rig = watching("frame-inputs", 32);
    let mut inputs = Inputs::at(2.0);
    inputs.delta = 0.25;
    let quarter = 0.25_f32.to_bits();
    assert_eq!(seen(&mut rig, &inputs)[4..], [0, 0, quarter, 1]);
    assert_eq!(seen(&mut rig, &inputs)[4..], [1, 0, quarter, 0]);
    rig.retarget(30, 20, CANVAS_FORMAT);
    let words = seen(&mut rig, &inputs);
    assert_eq!(words[4..], [2, 0, quarter, 1]);
    assert_eq!(floats(words)[..4], [2.0, 30.0, 20.0, 1.5]);
}

#[test]
fn a_draw_that_follows_skipped_ones_is_not_the_first() {
    let mut rig = watching("frame-inputs", 32);
    rig.engine.skip_to(7);
    let words = seen(&mut rig, &Inputs::default());
    assert_eq!([words[4], words[7]], [7, 0]);
}

#[test]
fn a_tap_shows_in_exactly_one_draw_and_a_held_key_does_not_repeat() {
    let (mut rig, mut inputs) = (watching("keyboard-inputs", 96), Inputs::default());
    // Key 65 is bit 1 of word 2, in each of the three sets.
    let mut draw = |inputs: &mut Inputs| {
        let words = seen(&mut rig, inputs);
        inputs.keyboard.end_draw();
        [words[2], words[10], words[18]]
    };
    inputs.keyboard.press(65);
    inputs.keyboard.release(65);
    assert_eq!([draw(&mut inputs), draw(&mut inputs)], [[2, 2, 2], [0, 0, 2]]);
    inputs.keyboard.press(65);
    assert_eq!(draw(&mut inputs), [2, 2, 0]);
    inputs.keyboard.press(65);
    assert_eq!(draw(&mut inputs), [2, 0, 0]);
    inputs.keyboard.release_all();
    assert_eq!(draw(&mut inputs), [0, 0, 0]);
}

#[test]
fn the_date_counts_months_from_0() {
    let mut inputs = Inputs::default();
    inputs.date = Date::new(2031, 12, 25, 3600.5);
    assert_eq!(floats(seen(&mut watching("date-inputs", 16), &inputs)), [2031.0, 11.0, 25.0, 3600.5]);
}

#[test]
fn a_drag_follows_the_pointer_only_while_the_button_is_down() {
    let mut rig = watching("drag-inputs", 16);
    let mut draw = |position, click, buttons| {
        let mut inputs = Inputs::default();
        inputs.pointer = Pointer { position, click, buttons, ..Pointer::default() };
        floats(seen(&mut rig, &inputs))
    };
    assert_eq!(draw([0.5, 0.5], [0.0, 0.0], 0), [0.0; 4]);
    assert_eq!(draw([0.25, 0.25], [0.25, 0.25], 1), [16.0, 48.0, 16.0, 48.0]);
    assert_eq!(draw([0.5, 0.75], [0.25, 0.25], 1), [32.0, 16.0, 16.0, -48.0]);
    assert_eq!(draw([1.0, 1.0], [-0.25, -0.25], 0), [32.0, 16.0, -16.0, -48.0]);
    assert_eq!(draw([0.5, 0.5], [0.5, 0.5], 1), [32.0; 4]);
    assert_eq!(
        draw([0.75, 0.5], [0.75, 0.5], 1),
        [48.0, 32.0, 48.0, 32.0],
        "a second press, with no draw between"
    );
}

#[test]
fn a_form_may_take_the_name_of_a_later_input() {
    let mut rig = Rig::new(&compile(
        "(data :name date-inputs :uint32 [1 2 3 4])
         (buffer :name seen :size 16 :usage [copy-dst copy-src])
         (queue :name write (write-buffer :buffer seen :data date-inputs))
         (frame :name main :perform [write])",
    ));
    assert_eq!(seen(&mut rig, &Inputs::default()), [1, 2, 3, 4]);
}

/// Each pass adds 1 to a word of `counts`, or of `pixels`.
const COUNTING: &str = r#"
    (buffer :name counts :size 16 :usage [storage copy-src])
    (buffer :name pixels :per-pixel 4 :usage [storage copy-src])
    (shader-module :name first :code """
      @group(0) @binding(0) var<storage, read_write> words: array<u32>;
      @compute @workgroup_size(1) fn main() { words[0]++; }""")
    (shader-module :name second :code """
      @group(0) @binding(0) var<storage, read_write> words: array<u32>;
      @compute @workgroup_size(1) fn main() { words[1]++; }""")
    (init :name countFirst :buffer counts :module first :workgroups [1])
    (init :name countSecond :buffer counts :module second :workgroups [1])
    (init :name countPixel :buffer pixels :module first :workgroups [1])
    (sequence :name atFirst :when once :perform [countFirst])
    (sequence :name atEachSize :when resized :perform [countSecond])
    (sequence :name always :perform [countPixel])"#;

fn counting(steps: &str) -> Rig {
    Rig::new(&compile(&format!("{COUNTING} (frame :name main :perform [{steps}])")))
}

#[test]
fn a_resize_zeroes_buffers_of_pixels_and_runs_the_sequences_that_wait_for_it() {
    let mut rig = counting("atFirst atEachSize always");
    (0..3).for_each(|_| drop(rig.draw(0.0)));
    assert_eq!((rig.words("counts"), rig.words("pixels")[0]), (vec![1, 1, 0, 0], 3));
    rig.retarget(3, 2, CANVAS_FORMAT);
    (0..2).for_each(|_| drop(rig.draw(0.0)));
    assert_eq!((rig.words("counts"), rig.words("pixels")), (vec![1, 2, 0, 0], vec![2, 0, 0, 0, 0, 0]));
}

#[test]
fn draws_are_skipped_only_while_no_sequence_is_waiting_to_run() {
    let mut rig = counting("atFirst atEachSize");
    let skip_to = |rig: &mut Rig, draw| {
        rig.engine.skip_to(draw);
        rig.engine.next_draw()
    };
    assert_eq!(skip_to(&mut rig, 5), 0);
    rig.draw(0.0);
    assert_eq!(skip_to(&mut rig, 5), 5);
    rig.engine.resize(pngine::Size::new(8, 8)).unwrap();
    assert_eq!(skip_to(&mut rig, 9), 5);
    assert!(counting("always").engine.is_stateful());
}

#[test]
fn levels_that_are_made_anew_in_each_draw_carry_no_state() {
    let program = compile_file(&repository("fixtures/language/mipmaps.sjon"));
    assert!(!Rig::new(&program).engine.is_stateful());
}

#[test]
fn a_texture_keeps_the_levels_that_its_views_show_on_the_smallest_canvas() {
    let mut rig = Rig::new(&compile_file(&repository("fixtures/language/mipmaps.sjon")));
    rig.retarget(1, 1, CANVAS_FORMAT);
    assert!(rig.draw(0.0)[(0, 0)][0].abs_diff(128) <= 1);
}
