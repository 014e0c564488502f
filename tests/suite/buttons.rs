//! Buttons, and choices with values of their own. `web/test/controls.js` holds the browser to the same rules.

use pngine::Program;

use crate::rig::{Rig, compile, compile_file};
use crate::support::{Sandbox, repository};

const FIXTURE: &str = "fixtures/language/buttons.sjon";

/// Its red channel counts the draws that have seen `add` pressed, 10 for each.
const COUNTER: &str = r#"(uniform :name add :widget button)
(pass-graph (pass :name main :feedback true :code """
  @fragment fn fs() -> @location(0) vec4f {
    return vec4f(textureLoad(prev_main, vec2u(0), 0).r + params.add * 10 / 255, 0, 0, 1);
  }"""))"#;

#[test]
fn a_press_is_seen_by_the_next_draw_alone() {
    let mut rig = Rig::new(&compile(COUNTER));
    let mut count_after = |values: &[f64]| {
        values.iter().for_each(|value| rig.engine.set_uniform("add", &[*value]).unwrap());
        rig.draw(0.0)[(0, 0)][0]
    };
    let sent: [&[f64]; 6] = [&[], &[1.0], &[], &[127.0, 0.0], &[0.0], &[1.0, 1.0]];
    assert_eq!(sent.map(&mut count_after), [0, 10, 10, 20, 20, 30]);
}

#[test]
fn a_key_presses_once_however_the_draws_fall() {
    let program = compile_file(&repository(FIXTURE));
    let pressed_at = |times: &[f64]| {
        let mut rig = Rig::new(&program);
        Vec::from_iter(times.iter().copied().filter(|time| rig.draw(*time)[(0, 0)][1] == 255))
    };
    assert_eq!(pressed_at(&[0.99, 1.0, 1.005, 1.02]), [1.0]);
    assert_eq!(pressed_at(&[0.9, 1.2, 1.3]), [1.2], "a late draw");
    assert_eq!(pressed_at(&[0.0, 1.5, 2.0]), [2.0], "a seek");
}

#[test]
fn set_presses_a_button_for_the_first_draw_of_a_render() {
    let sandbox = Sandbox::new();
    sandbox.write("counter.sjon", COUNTER).write("a.sjon", std::fs::read(repository(FIXTURE)).unwrap());
    let red = |arguments: &str| {
        sandbox.ok(&format!("render {arguments} -s 8x8 -o out.png --force"));
        sandbox.picture("out.png")[(0, 0)][0]
    };
    assert_eq!(red("counter.sjon --set add=1 -t 0.1"), 10);
    assert_eq!([red("a.sjon -t 0"), red("a.sjon -t 0.1"), red("a.sjon -t 0 --set first=0")], [255, 0, 0]);
    sandbox.write("keyed.sjon", COUNTER.replace("button", "button (key :time 0.05)"));
    sandbox.ok("pack keyed.sjon --set add=1 -s 8x8");
    sandbox.ok("unpack keyed.png -o again.sjon");
    assert_eq!([red("keyed.png -t 0.1"), red("again.sjon -t 0.1")], [20, 20], "the key presses it too");
}

#[test]
fn a_layer_keeps_its_buttons_and_its_values() {
    let sandbox = Sandbox::new();
    sandbox.write("inner.sjon", std::fs::read(repository(FIXTURE)).unwrap());
    sandbox.write(
        "a.sjon",
        r#"(piece :name it :file "inner.sjon" :during [3 9]) (uniform :name it.sides :value [3])"#,
    );
    sandbox.ok("pack a.sjon --poster none --minify");
    let mut rig = Rig::new(&Program::from_png(&sandbox.read("a.png")).unwrap());
    assert_eq!(rig.draw(4.0)[(0, 0)].0[1..3], [255, 31], "its keys follow its own clock");
    rig.engine.set_uniform("it.first", &[1.0]).unwrap();
    assert_eq!([4.1, 4.2].map(|time| rig.draw(time)[(0, 0)][0]), [255, 0]);
}

#[test]
fn a_layer_that_starts_later_sees_its_button_s_starting_value() {
    let sandbox = Sandbox::new();
    sandbox
        .write("inner.sjon", COUNTER)
        .write("a.sjon", r#"(piece :name it :file "inner.sjon" :during [3 9])"#);
    sandbox.ok("pack a.sjon --poster none --set it.add=1");
    let mut rig = Rig::new(&Program::from_png(&sandbox.read("a.png")).unwrap());
    assert_eq!([0.0, 3.0, 3.1].map(|time| rig.draw(time)[(0, 0)][0]), [0, 10, 10]);
}

#[test]
fn a_button_and_its_keys_need_no_value_and_one_that_is_set_joins_the_author_s_text() {
    let text = COUNTER.replace("button", "button\n  (key :time 1)");
    let mut rig = Rig::new(&compile(&text));
    assert_eq!([0.0, 1.0, 1.1].map(|time| rig.draw(time)[(0, 0)][0]), [0, 10, 10]);

    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", &text).ok("pack a.sjon --poster none --set add=1");
    let unpacked = Program::from_png(&sandbox.read("a.png")).unwrap().unpack("b");
    assert_eq!(unpacked.document, text.replace("add :", "add :value [1] :"));
}

#[test]
fn a_choice_is_set_and_listed_by_its_values() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", std::fs::read(repository(FIXTURE)).unwrap());
    let message = sandbox.fails(1, "validate a.sjon --set sides=1");
    assert!(message.contains("`sides` must be one of 3, 5, -1, but it is 1"), "{message}");
    sandbox.ok("pack a.sjon --poster none --set sides=-1");
    let sides = Program::from_png(&sandbox.read("a.png")).unwrap().controls().remove(2);
    assert_eq!((sides.option_nearest(sides.value[0]), sides.range, sides.step), (2, [-1.0, 5.0], None));
    let text = String::from_utf8(sandbox.ok("inspect a.png").stdout).unwrap();
    assert!(text.contains(r#"["Triangle" = 3, "Pentagon" = 5, "Disc" = -1]"#), "{text}");
}
