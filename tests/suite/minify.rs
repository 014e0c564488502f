//! What `--minify` must keep, though it looks as if nothing needs it.

use crate::support::*;

const SCREEN: &str = "(shader-module :name code :code \"
  override level: f32 = 0; @group(0) @binding(0) var<uniform> tint: vec4f;
  @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
    return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
  }
  @fragment fn fs() -> @location(0) vec4f { return tint + vec4f(0, level, 0, 0); }\")
(render-pipeline :name plain :layout auto (vertex :module code) (fragment :module code (target :format bgra8unorm)))
(buffer :name look :size 16 :usage [uniform copy-dst]) (uniform :name tint :value [1 0 0 1])
(bind-group :name group :layout plain (entry :binding 0 :buffer look))
(render-pass :name paint :pipeline plain :bind-groups [group] (draw :vertex-count 3)
  (color-attachment :view context-current-texture :load-op clear :store-op store))";

#[track_caller]
fn assert_red_throughout(rest: &str) {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", format!("{SCREEN}{rest}")).ok("pack a.sjon --minify -s 2x2 -t 0");
    sandbox.ok("unpack a.png -o b.sjon");
    sandbox.ok("pack b.sjon -s 2x2 -t 0");
    assert_eq!(["a.png", "b.png"].map(|name| sandbox.picture(name)[(0, 0)].0), [[255, 0, 0, 255]; 2]);
}

#[test]
fn a_starting_value_that_a_pass_sees_before_it_is_overwritten() {
    assert_red_throughout(
        "(queue :name late (write-buffer :buffer look :data pngine-inputs)) (frame :name f :perform [paint late])",
    );
}

#[test]
fn an_unused_pipeline_whose_dissent_leaves_an_override_at_its_default() {
    let pipeline = |name, level| {
        format!(
            "(render-pipeline :name {name} :layout auto (vertex :module code)
               (fragment :module code (constant :name level :value {level}) (target :format bgra8unorm)))"
        )
    };
    let under = "(render-pass :name under :pipeline used :bind-groups [group] (draw :vertex-count 3)
        (color-attachment :view context-current-texture :load-op clear :store-op store))
        (frame :name f :perform [under paint])";
    assert_red_throughout(&(pipeline("used", 1.0) + &pipeline("unused", 0.5) + under));
}
