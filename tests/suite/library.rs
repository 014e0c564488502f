//! The engine as a library: targets, resizing, the pointer, frames, and reading results back.

use pngine::engine::Pointer;
use pngine::wgpu::TextureFormat;
use pngine::{CANVAS_FORMAT, EngineError, Inputs};

use crate::language::wrong_pixels;
use crate::rig::{Rig, compile, compile_file};
use crate::support::*;

fn fixture(name: &str) -> Rig {
    Rig::new(&compile_file(&repository(&format!("fixtures/language/{name}.sjon"))))
}

#[test]
fn every_format_of_target_stores_what_the_shader_wrote() {
    use TextureFormat::*;
    let mut rig = Rig::new(&compile(&shader("return vec4f(0.5, 0.02, floor(at.x) / 255, 1);")));
    for format in [Bgra8Unorm, Bgra8UnormSrgb, Rgba8Unorm, Rgba8UnormSrgb, Rgba16Float] {
        rig.retarget(256, 3, format);
        for (x, _, pixel) in rig.draw(0.0).enumerate_pixels() {
            assert_near(pixel.0, [128, 5, x as u8, 255], 1);
        }
    }
}

#[test]
fn a_converted_copy_has_alpha_only_if_the_canvas_does() {
    for (mode, alpha) in [("opaque", 255), ("premultiplied", 102)] {
        let source = format!("(canvas :alpha-mode {mode}) {}", shader("return vec4f(0.4, 0, 0, 0.4);"));
        let mut rig = Rig::new(&compile(&source));
        rig.retarget(1, 1, TextureFormat::Rgba8Unorm);
        assert_eq!(rig.draw(0.0)[(0, 0)].0, [102, 0, 0, alpha]);
    }
}

/// The rig's targets lack `copy-dst`, which this document needs of its canvas.
#[test]
fn a_target_that_cannot_be_the_canvas_gets_the_same_picture() {
    let mut rig = fixture("canvas");
    for _ in 0..2 {
        let wrong = wrong_pixels(&repository("fixtures/language/canvas.sjon"), &rig.draw(0.0));
        assert!(wrong.is_empty(), "{wrong:#?}");
    }
}

/// Red counts the draws in a canvas-sized texture, green in a buffer, and blue in a texture of fixed size.
/// A bundle shows them, and so do the eight draws of a pass whose scissor starts at x = 40.
const COUNTERS: &str = r#"
    (buffer :name count :size 4 :usage [storage copy-src])
    (texture :name sized :size canvas :format r32uint :usage [storage-binding texture-binding])
    (texture :name fixed :size [1] :format r32uint :usage [storage-binding texture-binding])
    (texture-view :name view :texture sized)
    (shader-module :name kernels :code """
      @group(0) @binding(0) var<storage, read_write> count: u32;
      @group(0) @binding(1) var sized: texture_storage_2d<r32uint, read_write>;
      @group(0) @binding(2) var anchored: texture_storage_2d<r32uint, read_write>;
      @compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) {
        textureStore(sized, id.xy, textureLoad(sized, id.xy) + 1);
        if all(id == vec3(0)) { count++; textureStore(anchored, id.xy, textureLoad(anchored, id.xy) + 1); }
      }""")
    (compute-pipeline :name counting :layout auto (compute :module kernels))
    (bind-group :name counters :layout counting
      (entry :binding 0 :buffer count) (entry :binding 1 :texture sized) (entry :binding 2 :texture fixed))
    (compute-pass :name tick :pipeline counting :bind-groups [counters] (dispatch :workgroups canvas))
    (shader-module :name seeding :code """
      @group(0) @binding(0) var<storage, read_write> count: u32;
      @compute @workgroup_size(1) fn main() { count += 100; }""")
    (init :name seed :buffer count :module seeding :workgroups [1])
    (shader-module :name shader :code """
      @group(0) @binding(0) var<storage> count: u32;
      @group(0) @binding(1) var sized: texture_2d<u32>;
      @group(0) @binding(2) var anchored: texture_2d<u32>;
      @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
      }
      @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
        let red = textureLoad(sized, vec2u(at.xy), 0).r;
        return vec4f(vec4(red, count, textureLoad(anchored, vec2(0), 0).r, 255)) / 255;
      }""")
    (render-pipeline :name showing :layout auto (vertex :module shader)
      (fragment :module shader (target :format bgra8unorm)))
    (bind-group :name shown :layout showing
      (entry :binding 0 :buffer count) (entry :binding 1 :texture-view view) (entry :binding 2 :texture fixed))
    (render-bundle :name bundle :pipeline showing :color-formats [bgra8unorm] :bind-groups [shown]
      (draw :vertex-count 3))
    (render-pass :name left :execute-bundles [bundle] :scissor-rect [0 0 8 999]
      (color-attachment :view context-current-texture :load-op clear :store-op store))
    (render-pass :name right :pipeline showing :bind-groups [shown] :scissor-rect [40 0 50 999]
      (color-attachment :view context-current-texture :load-op load :store-op store)
      (draw :vertex-count 3) (draw :vertex-count 3) (draw :vertex-count 3) (draw :vertex-count 3)
      (draw :vertex-count 3) (draw :vertex-count 3) (draw :vertex-count 3) (draw :vertex-count 3))
    (frame :name main :init [seed] :perform [tick left right])"#;

#[test]
fn a_resize_keeps_the_texels_that_still_fit_and_all_else() {
    let mut rig = Rig::new(&compile(COUNTERS));
    rig.draw(0.0);
    rig.retarget(64, 64, CANVAS_FORMAT);
    assert_eq!(rig.draw(0.0)[(63, 63)].0, [2, 102, 2, 255], "the same size changes nothing");

    rig.retarget(101, 75, CANVAS_FORMAT);
    let grown = rig.draw(0.0);
    assert_eq!([grown[(0, 74)].0, grown[(89, 74)].0], [[1, 103, 3, 255]; 2]);
    assert_eq!([grown[(63, 63)][0], grown[(64, 63)][0], grown[(63, 64)][0]], [3, 1, 1]);
    assert_eq!([grown[(8, 0)].0, grown[(90, 0)].0], [[0; 4]; 2], "scissors are not scaled");

    // The second scissor now lies wholly outside.
    rig.retarget(5, 1, CANVAS_FORMAT);
    assert_eq!(rig.draw(0.0)[(4, 0)].0, [4, 104, 4, 255]);
    assert_eq!((rig.engine.next_draw(), rig.words("count")), (4, vec![104]));
}

#[test]
fn a_refused_resize_changes_nothing() {
    let mut rig = Rig::new(&compile(COUNTERS));
    rig.draw(0.0);
    for (width, height) in [(0, 64), (64, 100_000)] {
        let error = rig.engine.resize(pngine::Size::new(width, height)).unwrap_err();
        assert!(error.to_string().contains("outside the limit"), "{error}");
    }
    assert_eq!(rig.draw(0.0)[(0, 0)].0, [2, 102, 2, 255]);
}

#[test]
fn feedback_carries_on_after_a_resize_and_its_init_does_not_run_again() {
    let mut rig = fixture("feedback");
    assert_eq!(rig.draw(0.0)[(12, 4)].0, [105, 200, 0, 255]);
    rig.retarget(32, 32, CANVAS_FORMAT);
    assert_eq!(rig.draw(0.0)[(12, 4)].0, [110, 200, 0, 255]);
}

#[test]
fn a_compute_pass_covers_a_canvas_of_any_size() {
    let mut rig = Rig::new(&compile(
        r#"(pass-graph (pass :name main :code """
          @compute @workgroup_size(16, 8) fn paint(@builtin(global_invocation_id) id: vec3u) {
            textureStore(screen, id.xy, vec4f(vec4(id.xy % 256, 7, 255)) / 255);
          }"""))"#,
    ));
    for (width, height) in [(601, 530), (1, 1)] {
        rig.retarget(width, height, CANVAS_FORMAT);
        assert!(rig.draw(0.0).enumerate_pixels().all(|(x, y, pixel)| pixel.0 == [x as u8, y as u8, 7, 255]));
    }
}

#[test]
fn the_inputs_are_laid_out_as_documented() {
    let mut rig = Rig::new(&compile(
        "(buffer :name seen :size 64 :usage [copy-dst copy-src])
         (queue :name write (write-buffer :buffer seen :data pngine-inputs)
           (write-buffer :buffer seen :offset 16 :data pointer-inputs))
         (frame :name main :perform [write])",
    ));
    rig.retarget(30, 20, CANVAS_FORMAT);
    let pointer = Pointer {
        position: [0.1, 0.2],
        click: [-0.3, -0.4],
        delta: [0.5, 0.6],
        buttons: 5,
        pressure: 0.7,
        modifiers: 17,
        scroll: [-1.0, 2.0],
    };
    let mut inputs = Inputs::at(2.5);
    inputs.pointer = pointer;
    rig.engine.draw(&rig.target, &inputs).unwrap();
    let seen: Vec<_> = rig.words("seen").into_iter().map(f32::from_bits).collect();
    assert_eq!(seen, [2.5, 30.0, 20.0, 1.5, 0.1, 0.2, -0.3, -0.4, 0.5, 0.6, 5.0, 0.7, 17.0, -1.0, 2.0, 0.0]);
}

#[test]
fn a_selected_frame_runs_only_the_init_passes_that_have_not_run() {
    let mut rig = fixture("order");
    rig.engine.select_frame("other").unwrap();
    assert_eq!(rig.draw(0.0)[(4, 4)].0, [0, 255, 0, 255]);
    assert_eq!(rig.words("state")[..3], [40, 41, 0]);
    rig.engine.select_frame("main").unwrap();
    assert_eq!(rig.draw(0.0)[(4, 4)].0, [255, 0, 0, 255]);
    assert_eq!(rig.words("state")[..3], [40, 41, 42]);

    let error = rig.engine.select_frame("look").unwrap_err();
    assert_eq!(error.to_string(), "the program has no frame called `look`");
    assert_eq!(rig.draw(0.0)[(4, 4)].0, [255, 0, 0, 255]);
}

#[test]
fn a_pass_graph_runs_ahead_of_a_written_frame() {
    let mut rig = Rig::new(&compile(&format!(
        "(render-pass :name blue (color-attachment :view context-current-texture :load-op clear
           :clear-value [0 0 1 1] :store-op store))
         (frame :name written :perform [blue]) {}",
        shader("return vec4f(1, 0, 0, 1);")
    )));
    assert_eq!(rig.draw(0.0)[(0, 0)].0, [255, 0, 0, 255]);
    rig.engine.select_frame("written").unwrap();
    assert_eq!(rig.draw(0.0)[(0, 0)].0, [0, 0, 255, 255]);
}

#[test]
fn buffers_are_read_whole_between_draws() {
    let mut rig = Rig::new(&compile(
        "(data :name numbers :uint32 [1 2])
         (buffer :name source :data numbers :usage [copy-src])
         (buffer :name mapped :size 12 :usage [map-read copy-dst])
         (buffer :name odd :size 6 :usage [copy-src])
         (buffer :name empty :size 0 :usage [copy-src])
         (buffer :name closed :size 4 :usage [storage])
         (queue :name copy (copy-buffer-to-buffer :source source :destination mapped :destination-offset 4 :size 8))
         (frame :name main :perform [copy])",
    ));
    assert_eq!((rig.words("source"), rig.words("mapped")), (vec![1, 2], vec![0; 3]));
    for _ in 0..2 {
        rig.draw(0.0);
        assert_eq!(rig.words("mapped"), [0, 1, 2]);
    }
    assert_eq!((rig.words("odd"), rig.words("empty")), (vec![0], vec![]));
    for (name, wanted) in [("closed", "`map-read` or `copy-src`"), ("copy", "no buffer called `copy`")] {
        let error = rig.engine.read_buffer(name).unwrap_err();
        assert!(matches!(&error, EngineError::Request(text) if text.contains(wanted)), "{error}");
    }
}

#[test]
fn queries_that_nothing_has_written_read_as_zero() {
    let mut rig = fixture("occlusion");
    assert_eq!(rig.engine.read_queries("seen").unwrap(), [0; 4]);
    rig.draw(0.0);
    let seen: Vec<_> = rig.engine.read_queries("seen").unwrap().iter().map(|count| *count > 0).collect();
    assert_eq!(seen, [true, true, false, false]);
}

#[test]
fn timestamps_reach_the_host_directly_and_through_a_buffer() {
    let mut rig = fixture("timestamps");
    rig.draw(0.0);
    let ticks = rig.engine.read_queries("clock").unwrap();
    assert!(matches!(ticks[..], [0, 0, start, end] if 0 < start && start <= end), "{ticks:?}");
    assert_eq!(rig.engine.read_buffer("ticks").unwrap(), [ticks[2], ticks[3]].map(u64::to_le_bytes).concat());
}

/// It is enough that these compile: they are all that version 0.2 had at the root.
#[expect(unused_imports)]
use pngine::{
    CANVAS_FORMAT as _, Chunk as _, Comments as _, Compiled as _, Compiler as _, Control as _, Date as _,
    Engine as _, EngineError as _, Files as _, Fix as _, Folder as _, Gpu as _, Inputs as _, Invalid as _,
    Keyboard as _, LoadError as _, Location as _, Message as _, Meta as _, Minified as _, Png as _,
    Pointer as _, Program as _, Report as _, Settable as _, Severity as _, Size as _, Soundtrack as _,
    Source as _, SourceError as _, Target as _, UnknownUniform as _, Unpacked as _, Widget as _,
    compile as _,
};

#[test]
fn a_deeply_nested_shader_needs_no_large_stack_of_its_caller() {
    let nested = |depth: usize| {
        format!(
            "fn f() {{ {} _ = {}1{}; {} }}",
            "{".repeat(100),
            "abs(".repeat(depth),
            ")".repeat(depth),
            "}".repeat(100)
        )
    };
    let limits = "(limits :max-storage-buffers-per-shader-stage 20)";
    let code = format!("// No f16 is enabled.\n{}", nested(100));
    let code = format!("{code} @fragment fn fs() -> @location(0) vec4f {{ f(); return vec4f(1); }}");
    let png = compile(&format!("{limits} (pass-graph (pass :name a :code \"\"\"{code}\"\"\"))"))
        .to_chunk()
        .unwrap();
    let work = move || {
        let program = pngine::Program::from_chunk(&png).unwrap();
        assert_eq!(program.required_limits().max_storage_buffers_per_shader_stage, 20);
        assert!(program.required_features().is_empty());

        let files = std::collections::HashMap::new();
        let project = pngine::editor::Project::new("a.wgsl", &nested(2000), &files);
        assert_eq!(project.outline("a.wgsl")[0].name, "f");
        assert_eq!(project.references("a.wgsl", 3, true).len(), 1);
        assert!(!project.highlights("a.wgsl").is_empty());
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}
