//! Controls, as the library and the commands describe and keep them. `window/panel.rs` moves them by hand.

use pngine::Program;
use pngine::uniforms::Widget;
use serde_json::json;

use crate::rig::{Rig, compile, compile_file, try_compile};
use crate::support::{Sandbox, repository};

const FIXTURE: &str = "fixtures/language/controls.sjon";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", std::fs::read(repository(FIXTURE)).unwrap());
    sandbox
}

#[test]
fn inspect_lists_them_in_the_authors_order_even_after_minifying() {
    let control = |name: &str, widget: &str, value: &[f64], range: [f64; 2], step: Option<f64>| {
        json!({
            "name": name, "label": name, "widget": widget, "value": value, "range": range, "step": step,
            "options": [], "values": [], "keyed": false,
        })
    };
    let mut wanted = json!([
        control("level", "slider", &[0.8], [0.5, 1.0], Some(0.05)),
        control("tint", "color", &[1.0, 0.4, 0.0], [0.0, 1.0], None),
        control("centre", "point", &[0.2, 0.6], [0.0, 1.0], None),
        control("glow", "toggle", &[1.0], [0.0, 1.0], Some(1.0)),
        control("shape", "choice", &[2.0], [0.0, 2.0], Some(1.0)),
        control("petals", "slider", &[3.0], [1.0, 12.0], Some(1.0)),
    ]);
    wanted[0]["label"] = json!("Level (both passes)");
    wanted[4]["options"] = json!(["Disc", "Square", "Star"]);
    wanted[4]["values"] = json!([0.0, 1.0, 2.0]);
    let sandbox = sandbox();
    sandbox.ok("pack a.sjon --poster none --minify");
    let found: serde_json::Value =
        serde_json::from_slice(&sandbox.ok("inspect a.png --json").stdout).unwrap();
    assert_eq!(found["controls"], wanted);
    let text = String::from_utf8(sandbox.ok("inspect a.png").stdout).unwrap();
    assert!(text.contains(r#"0.5 to 1 by 0.05, labelled "Level (both passes)""#), "{text}");
}

#[test]
fn one_name_is_listed_once_and_reaches_every_pass() {
    let program = compile_file(&repository(FIXTURE));
    assert_eq!(program.uniforms().iter().filter(|uniform| uniform.name == "level").count(), 1);
    let mut rig = Rig::new(&program);
    rig.engine.set_uniform("level", &[0.6]).unwrap();
    assert_eq!(rig.draw(0.0)[(28, 4)].0, [153, 153, 0, 255]);

    // That holds for a name that is no control, too.
    let source = std::fs::read_to_string(repository(FIXTURE)).unwrap();
    let plain = compile(&source.replace(r#":range [0.5 1] :step 0.05 :label "Level (both passes)""#, ""));
    assert_eq!(Rig::new(&plain).draw(0.0)[(28, 4)].0, [204, 204, 0, 255]);
}

#[test]
fn set_moves_a_control_inside_its_range_only() {
    let sandbox = sandbox();
    sandbox.ok("pack a.sjon --poster none --set tint=0.5");
    let tint = Program::from_png(&sandbox.read("a.png")).unwrap().controls().remove(1);
    assert_eq!((tint.widget, tint.value), (Widget::Color, vec![0.5, 0.4, 0.0]));
    let message = sandbox.fails(1, "validate a.sjon --set level=2");
    assert!(message.contains("`level` must be from 0.5 to 1, but it is 2"), "{message}");
}

#[test]
fn a_point_outside_the_unit_square_gets_a_range_that_holds_it() {
    let source = std::fs::read_to_string(repository(FIXTURE)).unwrap();
    assert_eq!(compile(&source.replace("[0.2 0.6]", "[-0.4 1.2]")).controls()[2].range, [-2.0, 2.0]);
}

#[test]
fn too_many_controls_and_long_labels_are_refused() {
    let source = std::fs::read_to_string(repository(FIXTURE)).unwrap();
    let many = source.clone() + &"(uniform :name more :value [0] :widget toggle)".repeat(251);
    assert!(try_compile(&many, &[]).unwrap_err().contains("limit of 256 controls"));
    let long = source.replace("Square", &"x".repeat(256));
    assert!(try_compile(&long, &[]).unwrap_err().contains("limit of 255 bytes"));
}
