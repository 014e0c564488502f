//! Supersampling and motion blur.

use crate::stills::{counter, premultiplied};
use crate::support::{Sandbox, assert_near, shader};

fn pixel(document: &str, flags: &str) -> [u8; 4] {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", document).ok(&format!("render a.sjon -s 3x2 -o a.png {flags}"));
    assert_eq!(sandbox.picture("a.png").dimensions(), (3, 2));
    sandbox.picture("a.png")[(2, 1)].0
}

#[test]
fn supersampling_averages_linear_light() {
    let stripes = shader("return vec4f(floor(at.x) % 2, 0.5, pngine.width / 255, 0);");
    assert_near(pixel(&stripes, "--supersample 4"), [188, 128, 12, 255], 1);
}

#[test]
fn supersampling_weighs_colours_by_their_alpha() {
    let stripes = premultiplied("return select(vec4f(0, 0, 0.2, 0.2), vec4f(0.6, 0, 0, 0.6), at.x % 2 < 1);");
    assert_near(pixel(&stripes, "--supersample 2"), [225, 0, 137, 102], 2);
}

#[test]
fn motion_blur_covers_the_half_frame_that_starts_at_its_time() {
    let flashes = shader("let t = pngine.time; return vec4f(vec3f(vec3(t < 1, t < 1.024, t < 1.05)), 1);");
    assert_near(pixel(&flashes, "--motion-blur 4 --fps 10"), [0, 188, 255, 255], 1);
}

#[test]
fn motion_blur_does_not_speed_up_a_simulation() {
    assert_near(pixel(&counter(), "--motion-blur 5 --fps 10"), [11, 102, 0, 255], 0);
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", counter());
    sandbox.ok("render a.sjon -s 1x1 --duration 0.1 --motion-blur 3 --supersample 2 -o f%d.png");
    assert_eq!(["f0.png", "f1.png", "f2.png"].map(|name| sandbox.picture(name)[(0, 0)][0]), [1, 3, 5]);
}

#[test]
fn motion_blur_takes_back_what_a_pass_adds_to_a_texture_that_only_passes_load() {
    let trail = r#"(texture :name trail :size canvas :format preferred-canvas-format :sample-count 4 :usage [render-attachment])
        (shader-module :name code :code """
          @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
            return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
          }
          @fragment fn fs() -> @location(0) vec4f { return vec4f(10, 0, 0, 255) / 255; }""")
        (render-pipeline :name adding :layout auto (vertex :module code) (multisample :count 4)
          (fragment :module code (target :format preferred-canvas-format
            (blend (color :src-factor one :dst-factor one) (alpha :src-factor one :dst-factor one)))))
        (render-pass :name add :pipeline adding
          (color-attachment :view trail :resolve-target context-current-texture :load-op load :store-op store)
          (draw :vertex-count 3))
        (frame :name main :perform [add])"#;
    assert_near(pixel(trail, "--motion-blur 3 --fps 10"), [110, 0, 0, 255], 1);
}

#[test]
fn a_canvas_that_supersampling_makes_too_large_is_refused() {
    let sandbox = Sandbox::new();
    let said =
        sandbox.write("a.sjon", counter()).fails(2, "render a.sjon -s 40000x8 --supersample 3 -o a.png");
    assert!(said.contains("120000x24") && said.contains("supersampl"), "{said}");
}
