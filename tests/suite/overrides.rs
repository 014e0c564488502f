//! Which value a stage takes for an override that it leaves out.

use pngine::{Program, Target};

use crate::rig::{Rig, compile, try_compile};
use crate::support::repository;

/// A document that draws with the first of two pipelines: red is `LEVEL` in its vertex stage, and green is `LEVEL`
/// in its fragment stage. `levels` are the values that the four stages state, in order.
fn document(default: &str, levels: [Option<u8>; 4]) -> String {
    let stated = |level| format!("(constant :name LEVEL :value {level})");
    let [vertex, fragment, other_vertex, other_fragment] =
        levels.map(|it| it.map(stated).unwrap_or_default());
    let target = "(target :format preferred-canvas-format)";
    format!(
        r#"(shader-module :name shader :code """
          @id(3) override LEVEL: f32 {default};
          struct Corner {{ @builtin(position) at: vec4f, @location(0) level: f32 }}
          @vertex fn vs(@builtin(vertex_index) i: u32) -> Corner {{
            return Corner(vec4f(f32(i / 2) * 4 - 1, f32(i % 2) * 4 - 1, 0, 1), LEVEL);
          }}
          @fragment fn fs(corner: Corner) -> @location(0) vec4f {{ return vec4f(corner.level, LEVEL, 0, 255) / 255; }}""")
        (render-pipeline :name shown :layout auto
          (vertex :module shader {vertex}) (fragment :module shader {fragment} {target}))
        (render-pipeline :name other :layout auto
          (vertex :module shader {other_vertex}) (fragment :module shader {other_fragment} {target}))
        (render-pass :name show :pipeline shown
          (color-attachment :view context-current-texture :load-op clear :store-op store) (draw :vertex-count 3))
        (frame :name main :perform [show])"#
    )
}

/// Checks the colour of `program` and of it minified, each also unpacked and compiled again.
#[track_caller]
fn assert_keeps_colour(program: Program, colour: [u8; 4]) {
    for program in [program.minify(&Target::default()).program, program] {
        let document = program.unpack_expanded("a").document;
        assert_eq!(Rig::new(&program).draw(0.0)[(0, 0)].0, colour, "{document}");
        assert_eq!(Rig::new(&compile(&document)).draw(0.0)[(0, 0)].0, colour, "compiled again: {document}");
    }
}

#[test]
fn a_stage_takes_its_own_pipeline_s_value_then_the_default_then_the_one_that_all_agree_on() {
    for (default, levels, [red, green]) in [
        ("= 5", [Some(10), Some(20), None, None], [10, 20]),
        ("= 5", [Some(10), None, Some(30), None], [10, 10]),
        ("= 5", [None, Some(20), None, Some(30)], [20, 20]),
        ("= 5", [None, None, Some(30), Some(30)], [5, 5]),
        ("", [Some(10), None, Some(30), None], [10, 10]),
        ("", [None, None, Some(30), None], [30, 30]),
    ] {
        assert_keeps_colour(compile(&document(default, levels)), [red, green, 0, 255]);
    }
    let errors = try_compile(&document("", [None, None, Some(30), Some(40)]), &[]).unwrap_err();
    assert!(errors.contains("has no default, and other stages disagree on it"), "{errors}");
}

#[test]
fn a_file_that_was_packed_under_the_old_rules_keeps_its_picture() {
    let file = std::fs::read(repository("fixtures/earlier/old-meanings.png")).unwrap();
    assert_keeps_colour(Program::from_png(&file).unwrap(), [10, 20, 4, 255]);
}
