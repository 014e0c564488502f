//! Pass graphs among written forms, and with both languages in them.

use crate::rig::{Rig, compile};
use crate::support::Sandbox;

/// A fragment pass whose colour, from 0 to 255, is that expression.
fn pass(name: &str, keys: &str, colour: &str) -> String {
    let code = format!("@fragment fn fs() -> @location(0) vec4f {{ return vec4f({colour}) / 255; }}");
    format!("(pass :name {name} {keys} :code \"{code}\")")
}

/// The red of a texture's first texel, from 0 to 255.
fn red(texture: &str) -> String {
    format!("textureLoad({texture}, vec2u(), 0).r * 255")
}

/// A pass called `count` that holds how many times it has run.
fn counter(keys: &str) -> String {
    pass("count", &format!(":feedback true {keys}"), &format!("{} + 1", red("prev_count")))
}

/// The red, green and blue of the first pixel in the third draw.
fn third_draw(document: &str) -> [u8; 3] {
    let mut rig = Rig::new(&compile(document));
    let [_, _, [red, green, blue, _]] = [0.0, 1.0, 2.0].map(|time| rig.draw(time)[(0, 0)].0);
    [red, green, blue]
}

#[test]
fn a_last_picture_is_the_last_draws_in_whatever_order_a_frame_lists_the_passes() {
    let (count, reader) = (counter(""), pass("reader", "", &red("prev_count")));
    let main = pass("main", "", &format!("{}, {}, 0, 255", red("reader"), red("count")));
    for passes in [format!("{count} {reader}"), format!("{reader} {count}")] {
        for steps in ["count reader", "reader count"] {
            let document = format!("(pass-graph {passes} {main}) (frame :name draw :perform [{steps} main])");
            assert_eq!(third_draw(&document), [2, 3, 0], "{document}");
        }
    }
}

#[test]
fn a_pass_reads_one_that_the_frame_runs_before_it() {
    let (main, count) = (pass("main", "", &red("count")), counter(""));
    let steps = "(sequence :name twice :repeat 2 :perform [count]) (frame :name draw :perform [twice main])";
    assert_eq!(third_draw(&format!("(pass-graph {main} {count}) {steps}")), [6; 3]);
}

#[test]
fn a_frame_that_leaves_out_the_last_pass_shows_the_last_that_it_lists() {
    let graph = format!("(pass-graph {} {})", pass("day", "", "200"), pass("night", "", "20"));
    let frames = "(frame :name one :perform [day]) (frame :name two :perform [night])";
    assert_eq!(third_draw(&format!("{graph} {frames}")), [200; 3]);
}

#[test]
fn written_forms_name_the_last_picture_of_a_pass() {
    let main = pass("main", "", &format!("{}, {}, 0, 255", red("before"), red("count")));
    for (keys, wanted) in [("", [2, 3, 0]), (":repeat 2", [4, 6, 0])] {
        let graph = format!("(pass-graph {} {main})", counter(keys));
        assert_eq!(third_draw(&format!("{graph} (texture-view :name before :texture prev_count)")), wanted);
    }
}

#[test]
fn a_view_of_a_pass_has_the_type_of_its_picture() {
    let ids =
        "(pass :name ids :format r32uint :code \"@fragment fn fs() -> @location(0) u32 { return 7; }\")";
    let main = pass("main", "", "f32(textureLoad(view, vec2u(), 0).r)");
    assert_eq!(
        third_draw(&format!("(pass-graph {ids} {main}) (texture-view :name view :texture ids)")),
        [7; 3]
    );
}

#[test]
fn what_sugar_binds_draws_no_warning() {
    let document = "(camera :name eye)
        (pass-graph (pass :name main :scale 0.5 :code \"
          @fragment fn fs() -> @location(0) vec4f { return vec4f(pngine.width); }
          @fragment fn post() -> @location(0) vec4f { return textureLoad(postTex, vec2u(), 0) / pngine.width; }\"))
        (shader-module :name code :code \"struct Eye { view: mat4x4f } @group(0) @binding(0) var<uniform> eye: Eye;
          @compute @workgroup_size(1) fn cs() { _ = eye.view; }\")
        (compute-pipeline :name pipeline :layout auto (compute :module code))
        (bind-group :name group :layout pipeline (entry :binding 0 :buffer eye))
        (compute-pass :name look :pipeline pipeline :bind-groups [group] (dispatch :workgroups [1]))
        (frame :name draw :init [look] :perform [main])";
    let sandbox = Sandbox::new();
    sandbox.write("art.sjon", document);
    sandbox.ok("validate --strict art.sjon");
}

#[test]
fn each_language_takes_its_own_snippets_from_the_graph() {
    let main = pass("main", "", &format!("{}, level(), 0, 255", red("old")));
    let document = format!(
        "(snippet :name for-glsl :code \"const float LEVEL = 0.2;\")
         (snippet :name for-wgsl :code \"const LEVEL = 9; fn level() -> f32 {{ return LEVEL; }}\")
         (pass-graph :include [for-glsl for-wgsl]
           (pass :name old :glsl \"void mainImage(out vec4 color, vec2 pixel) {{ color = vec4(LEVEL); }}\")
           {main})"
    );
    assert_eq!(third_draw(&document), [51, 9, 0]);
}
