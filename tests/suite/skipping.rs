//! `skip_to` leaves draws out only where no later picture can tell.

use pngine::{Inputs, Program};

use crate::rig::{Rig, compile_file, try_compile};
use crate::support::*;

const LAST: u64 = 5;

/// The picture of the last draw, and how many draws it took.
fn still(program: &Program, may_skip: bool) -> (RgbaImage, u64) {
    let (mut rig, mut draws) = (Rig::new(program), 0);
    while rig.engine.next_draw() <= LAST {
        if may_skip {
            rig.engine.skip_to(LAST);
        }
        rig.engine.draw(&rig.target, &Inputs::at(rig.engine.next_draw() as f64 / 5.0)).unwrap();
        draws += 1;
    }
    (rig.picture(), draws)
}

#[test]
fn no_fixture_looks_different_for_it() {
    for path in ["fixtures", "fixtures/language", "src/cli/templates"].map(|at| files(at, "sjon")).concat() {
        let program = compile_file(&path);
        let (picture, draws) = still(&program, true);
        assert!(draws == LAST + 1 || picture == still(&program, false).0, "{path:?}");
    }
}

#[test]
fn ordinary_programs_cost_one_draw_and_one_more_for_init() {
    let cases = [
        ("triangle", 1),
        ("lit-cube", 1),
        ("language/post", 1),
        ("language/pass-inputs", 1),
        ("language/canvas", 1),
        ("language/stencil", 1),
        ("language/multisample", 1),
        ("forest", 2),
        ("language/many-draws", 2),
    ];
    for (name, wanted) in cases {
        assert_eq!(
            still(&compile_file(&repository(&format!("fixtures/{name}.sjon"))), true).1,
            wanted,
            "{name}"
        );
    }
}

/// Steps to build frames from. `show` paints word 0 of `shown`, and the texels of `layer`.
const STEPS: &str = r#"
    (buffer :name shown :size 16 :usage [storage copy-dst query-resolve])
    (buffer :name clock :size 16 :usage [uniform copy-src copy-dst])
    (texture :name layer :size [1] :format bgra8unorm :usage [render-attachment texture-binding copy-dst] POOL)
    (shader-module :name shader :code """
      @group(0) @binding(0) var<storage> shown: u32;
      @group(0) @binding(1) var layer: texture_2d<f32>;
      @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
      }
      @fragment fn fs() -> @location(0) vec4f {
        return vec4f(f32(shown % 251) / 255, textureLoad(layer, vec2(0), 0).g, 0, 1);
      }
      @fragment fn tenth() -> @location(0) vec4f { return vec4f(0.1); }""")
    (render-pipeline :name showing :layout auto (vertex :module shader)
      (fragment :module shader :entry fs (target :format bgra8unorm)))
    (bind-group :name group :layout showing (entry :binding 0 :buffer shown) (entry :binding 1 :texture layer))
    (render-pass :name show :pipeline showing :bind-groups [group]
      (color-attachment :view context-current-texture :load-op clear :store-op store) (draw :vertex-count 3))

    (queue :name write (write-buffer :buffer shown :data pngine-inputs))
    (queue :name tick (write-buffer :buffer clock :data pngine-inputs))
    (queue :name copy (copy-buffer-to-buffer :source clock :destination shown :size 4))
    (queue :name copyElsewhere (copy-buffer-to-buffer :source clock :destination shown :destination-offset 4 :size 12))
    (queue :name keep (copy-texture-to-texture (source :texture context-current-texture) (destination :texture layer)))
    (wasm-call :name count :file "calls.wasm" :func count :returns "u32")
    (queue :name call (write-buffer :buffer shown :data count))
    (shader-module :name kernel :code """
      @group(0) @binding(0) var<storage, read_write> shown: u32;
      @compute @workgroup_size(1) fn main() { shown++; }""")
    (init :name increment :buffer shown :module kernel :workgroups [1])

    (render-pipeline :name adding :layout auto (vertex :module shader)
      (fragment :module shader :entry tenth (target :format bgra8unorm (blend (color :dst-factor one) (alpha)))))
    (render-pass :name add :pipeline adding
      (color-attachment :view layer :load-op load :store-op store) (draw :vertex-count 3))
    (render-pass :name wipe (color-attachment :view layer :load-op clear :clear-value [0 0.2 0 0] :store-op store))

    (query-set :name seen :type occlusion :count 1)
    (render-pass :name test :pipeline adding :occlusion-query-set seen
      (color-attachment :view context-current-texture :load-op clear :store-op store)
      (occlusion-query (draw :vertex-count 3)))
    (queue :name resolve (resolve-query-set :query-set seen :query-count 1 :destination shown))

    (texture :name stencil :size canvas :format stencil8 :usage [render-attachment])
    (render-pipeline :name fifth :layout auto (vertex :module shader)
      (fragment :module shader :entry tenth (target :format bgra8unorm))
      (depth-stencil :format stencil8 (stencil-front :compare equal :fail-op increment-clamp)))
    (render-pass :name climb :pipeline fifth :stencil-reference 5
      (color-attachment :view context-current-texture :load-op clear :store-op store)
      (depth-stencil-attachment :view stencil :stencil-load-op load :stencil-store-op store)
      (draw :vertex-count 3))"#;

fn frame(steps: &str, pool: u32) -> Program {
    let source =
        STEPS.replace("POOL", &format!(":pool {pool}")) + &format!("(frame :name main :perform [{steps}])");
    let module = std::fs::read(repository("fixtures/language/assets/calls.wasm")).unwrap();
    try_compile(&source, &[("calls.wasm", &module)]).unwrap_or_else(|errors| panic!("{errors}"))
}

#[test]
fn a_frame_that_sees_the_draw_before_is_never_skipped() {
    let cases = [
        ("show write", 1),
        ("copy tick show", 1),
        ("increment show", 1),
        ("tick copyElsewhere increment show", 1),
        ("call show", 1),
        ("add show", 1),
        ("show wipe", 1),
        ("wipe show", 2),
        ("resolve test show", 1),
        ("climb", 1),
        ("show test keep show", 1),
    ];
    for (steps, pool) in cases {
        assert_eq!(still(&frame(steps, pool), true).1, LAST + 1, "{steps}");
    }
}

#[test]
fn a_frame_that_replaces_what_it_reads_is_skipped() {
    for steps in ["write show", "tick copy show", "write increment show", "wipe add show", "test keep show"] {
        let program = frame(steps, 1);
        assert!(still(&program, true) == (still(&program, false).0, 1), "{steps}");
    }
}

#[test]
fn it_never_goes_back() {
    let mut rig = Rig::new(&frame("write show", 1));
    rig.engine.skip_to(9);
    rig.engine.skip_to(3);
    assert_eq!(rig.engine.next_draw(), 9);
}
