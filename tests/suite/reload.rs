//! What `Engine::reload` keeps of a running program, and that a `Compiler` gives what `compile` does.

use std::collections::HashMap;

use pngine::{CANVAS_FORMAT, Compiler, Target};

use crate::rig::{Rig, compile, try_compile};
use crate::support::{counting, files};

/// Red counts draws in a feedback texture, green in a storage buffer, and blue is how often `seed` has run, plus
/// the control `level`.
const GRAPH: &str = r#"
    (uniform :name level :value [0] :range [0 100])
    (pass-graph
      (pass :name seed :once true :workgroups [1] :code """
        var<storage, read_write> seeds: u32;
        @compute @workgroup_size(1) fn main() { seeds += 1; }""")
      (pass :name count :workgroups [1] :code """
        var<storage, read_write> steps: array<u32, 1>;
        @compute @workgroup_size(1) fn main() { steps[0] += 1; }""")
      (pass :name trail :feedback true :code """
        @fragment fn fs() -> @location(0) vec4f { return textureLoad(prev_trail, vec2u(), 0) + 1.0 / 255; }""")
      (pass :name main :code """
        var<storage, read_write> seeds: u32;
        var<storage, read_write> steps: array<u32, 1>;
        @fragment fn fs() -> @location(0) vec4f {
          let counts = vec2f(f32(steps[0]), f32(seeds) + params.level);
          return vec4f(textureLoad(trail, vec2u(), 0).r, counts / 255, 1);
        }"""))"#;

fn next(rig: &mut Rig) -> [u8; 3] {
    let [red, green, blue, _] = rig.draw(0.0)[(0, 0)].0;
    [red, green, blue]
}

/// Draws `before` three times, then `after` once. Returns whether the state was kept, and the colour.
fn across(before: &str, after: &str) -> (bool, [u8; 3]) {
    let mut rig = Rig::new(&compile(before));
    rig.retarget(20, 10, CANVAS_FORMAT);
    (0..3).for_each(|_| _ = next(&mut rig));
    assert_ne!(before, after);
    (rig.engine.reload(&compile(after)).unwrap(), next(&mut rig))
}

#[test]
fn an_edit_of_shader_text_or_of_a_value_keeps_the_state() {
    let edits = [
        ("steps[0] += 1;", "steps[0] += 10;", [4, 13, 1]),
        ("+ 1.0 / 255", "+ 5.0 / 255", [8, 4, 1]),
        ("seeds += 1;", "seeds += 50;", [4, 4, 1]),
        (":value [0]", ":value [20]", [4, 4, 21]),
        // These change the forms that the graph expands to.
        ("params.level", "f32(pngine.frame) + pointer.x + f32(pngine.resized)", [4, 4, 4]),
        ("params.level", "textureLoad(prev_trail, vec2u(), 0).r * 255", [4, 4, 4]),
        ("steps[0] += 1; }", "steps[0] += 1 + more; } var<storage, read_write> more: u32;", [4, 4, 1]),
    ];
    for (old, new, wanted) in edits {
        assert_eq!(across(GRAPH, &GRAPH.replace(old, new)), (true, wanted), "{new}");
    }
}

#[test]
fn reshaping_a_buffer_or_a_texture_starts_afresh() {
    for (old, new) in
        [("array<u32, 1>", "array<u32, 2>"), (":feedback true", ":feedback true :format rgba16float")]
    {
        assert_eq!(across(GRAPH, &GRAPH.replace(old, new)), (false, [1, 1, 1]), "{new}");
    }
}

#[test]
fn written_forms_keep_their_state_though_others_are_put_before_them() {
    let before = counting("f32(count), inputs.x, 0, 255");
    let after = "(buffer :name spare :size 4 :usage [storage])".to_string()
        + &before.replace("count++", "count += 2");
    assert_eq!(across(&before, &after), (true, [5, 0, 0]));
}

#[test]
fn a_still_that_is_drawn_once_is_drawn_again_only_when_its_own_pass_changes() {
    let before = r#"(pass-graph
      (pass :name still :once true :code "@fragment fn fs() -> @location(0) vec4f {
        return vec4f(f32(pngine.frame), 10, 0, 255) / 255; }")
      (pass :name main :code "@fragment fn fs() -> @location(0) vec4f { return textureLoad(still, vec2u(), 0); }"))"#;
    assert_eq!(across(before, &before.replace("10, 0", "20, 0")), (false, [0, 20, 0]));
    assert_eq!(across(before, &before.replace("(), 0);", "(), 0).grba;")), (true, [10, 0, 0]));
}

#[test]
fn an_image_outlives_an_edit_of_the_shader_but_not_of_its_file() {
    let program = |swizzle: &str, color: [u8; 4]| {
        let mut png = std::io::Cursor::new(Vec::new());
        image::RgbaImage::from_pixel(1, 1, color.into()).write_to(&mut png, image::ImageFormat::Png).unwrap();
        let document = format!(
            r#"(data :name file :file "a.png") (image-bitmap :name photo :data file)
            (pass-graph (pass :name main :code "@fragment fn fs() -> @location(0) vec4f {{
              return textureLoad(photo, vec2u(), 0).{swizzle}; }}"))"#
        );
        try_compile(&document, &[("a.png", png.get_ref())]).unwrap()
    };
    let mut rig = Rig::new(&program("rgba", [1, 2, 3, 255]));
    assert_eq!(next(&mut rig), [1, 2, 3]);
    assert_eq!(
        (rig.engine.reload(&program("bgra", [1, 2, 3, 255])).unwrap(), next(&mut rig)),
        (true, [3, 2, 1])
    );
    assert_eq!(
        (rig.engine.reload(&program("bgra", [7, 8, 9, 255])).unwrap(), next(&mut rig)),
        (false, [9, 8, 7])
    );
}

#[test]
fn reloading_any_fixture_in_the_middle_changes_no_picture() {
    for path in files("fixtures/language", "sjon") {
        let program = crate::rig::compile_file(&path);
        let (mut plain, mut reloaded) = (Rig::new(&program), Rig::new(&program));
        for draw in 0..3 {
            assert!(plain.draw(draw.into()) == reloaded.draw(draw.into()), "{path:?}, draw {draw}");
            assert!(reloaded.engine.reload(&program).unwrap(), "{path:?}");
        }
    }
}

#[test]
fn a_compiler_that_remembers_says_what_a_fresh_one_does() {
    let (mut compiler, files, target) = (Compiler::new(), HashMap::new(), Target::default());
    let looped =
        GRAPH.replace("seeds += 1;", "for (var i = 0; i < 2; i++) { var zero: u32; seeds += zero; }");
    let broken = GRAPH.replace("seeds += 1;", "seeds += 1.5;");
    let raised = format!("\n\n(limits :max-bind-groups 5){looped}");
    for source in [GRAPH, &looped, &broken, &raised, &looped, GRAPH] {
        let [remembered, fresh] = [
            compiler.compile("a.sjon", source.as_bytes(), &files, &target),
            pngine::compile("a.sjon", source.as_bytes(), &files, &target),
        ]
        .map(|result| {
            result.map(|it| (it.program, it.warnings.messages())).map_err(|report| report.messages())
        });
        assert!(remembered == fresh, "{source}");
    }
}
