//! Passes that cover their target draw the same whether a fragment shader or a compute shader shades them.

use pngine::engine::inside::Request;
use pngine::{Engine, EngineOptions, Gpu, Inputs, Program, Shading, Size};

use crate::rig::{compile, compile_file, read_picture};
use crate::support::*;

/// Both sides are odd, so the quads at the edges have helper invocations.
const ODD: Size = Size::new(37, 21);

struct Player {
    gpu: Gpu,
    engine: Engine,
}

impl Player {
    fn new(program: &Program, shading: Shading, memory_budget: u64) -> Self {
        let gpu = Gpu::new(program).unwrap();
        let mut options = EngineOptions::default();
        options.shading = shading;
        options.memory_budget = memory_budget;
        Self { engine: Engine::with_options(&gpu.device, &gpu.queue, program, ODD, options).unwrap(), gpu }
    }

    fn both(program: &Program) -> [Self; 2] {
        [Shading::Fragment, Shading::Compute].map(|shading| Self::new(program, shading, 64 << 20))
    }

    fn draw(&mut self, size: Size) -> RgbaImage {
        self.engine.resize(size).unwrap();
        let canvas = self.engine.create_canvas().unwrap();
        self.engine.draw(&canvas, &Inputs::at(0.5)).unwrap();
        read_picture(&self.gpu.device, &self.gpu.queue, canvas.texture())
    }

    /// The names of the passes that compute shaders shade. This makes a draw.
    fn computed(&mut self) -> Vec<String> {
        self.engine.look_inside(Some(&Request::default())).unwrap();
        self.draw(ODD);
        let passes = self.engine.findings().unwrap().passes.into_iter();
        passes.filter(|pass| pass.is_shaded_by_compute).map(|pass| pass.name).collect()
    }
}

#[track_caller]
fn assert_same(players: &mut [Player; 2], size: Size, tolerance: u8, what: &str) -> RgbaImage {
    let [fragment, compute] = players.each_mut().map(|player| player.draw(size));
    for ((x, y, a), b) in fragment.enumerate_pixels().zip(compute.pixels()) {
        let is_near = a.0.iter().zip(b.0).all(|(a, b)| a.abs_diff(b) <= tolerance);
        assert!(is_near, "at {x},{y} the fragment shader gives {a:?}, and the compute shader {b:?}: {what}");
    }
    fragment
}

/// Asserts that both ways draw the same picture, which is not flat, and that those passes are shaded by compute.
#[track_caller]
fn assert_computed(document: &str, passes: &[&str], tolerance: u8) {
    let mut players = Player::both(&compile(document));
    let picture = assert_same(&mut players, ODD, tolerance, document);
    assert!(picture.pixels().any(|pixel| *pixel != picture[(0, 0)]), "the picture is flat: {document}");
    let [of_fragment, of_compute] = players.each_mut().map(Player::computed);
    assert_eq!(of_fragment, [""; 0]);
    assert_eq!(of_compute, passes, "{document}");
}

/// A document with one pass, `paint`, written out in core forms. Each `change` replaces some of its text.
fn by_hand(changes: &[(&str, &str)]) -> String {
    let document = r#"
(shader-module :name code :code """
struct Corner { @builtin(position) at: vec4f, @location(0) uv: vec2f, @location(1) @interpolate(flat) id: u32 }
@vertex fn vs(@builtin(vertex_index) i: u32) -> Corner {
  var out: Corner;
  out.uv = vec2f(f32(i & 1), f32((i >> 1) & 1)) * 2;
  out.at = vec4f(out.uv * 2 - 1, out.uv.x / 2, 1);
  out.id = i + 7;
  return out;
}
@fragment fn fs(in: Corner, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
  return vec4f(in.uv, in.at.z * in.at.w + f32(in.id) / 32, select(0.25, 0.75, is_front));
}""")
(render-pipeline :name drawing :layout auto
  (vertex :module code) (fragment :module code (target :format preferred-canvas-format)))
(render-pass :name paint :pipeline drawing
  (color-attachment :view context-current-texture :load-op clear :clear-value [0.2 0.4 0.6 1] :store-op store)
  (draw :vertex-count 3))
(frame :name main :perform [paint])"#;
    changes.iter().fold(document.to_owned(), |document, (old, new)| {
        assert!(document.contains(old), "{old}");
        document.replace(old, new)
    })
}

#[test]
fn inputs_blending_and_discarded_pixels_are_as_the_rasterizer_has_them() {
    let blend = "preferred-canvas-format :write-mask 11
        (blend (color :src-factor constant :dst-factor one-minus-src-alpha) (alpha))";
    for changes in [
        &[][..],
        &[
            ("out.uv * 2 - 1", "out.uv.yx * 3 - 1.5"),
            ("(vertex :m", "(primitive :cull-mode front) (vertex :m"),
        ],
        &[(":vertex-count 3", ":vertex-count 3 :first-vertex 4")],
        &[
            ("preferred-canvas-format", blend),
            (":pipeline drawing", ":pipeline drawing :blend-constant [1 0.5 0 1]"),
        ],
        &[(
            "  return vec4f(in.uv",
            "for (var x = in.at.x; x != 9.5; x -= 2) { if x < 0 { discard; } } return vec4f(in.uv",
        )],
        &[
            ("(draw", "(timestamp-writes :query-set clock) (draw"),
            ("(frame", "(query-set :name clock :type timestamp :count 2) (frame"),
        ],
    ] {
        assert_computed(&by_hand(changes), &["paint"], 1);
    }
}

#[test]
fn a_pass_that_does_not_just_cover_its_target_stays_as_it_is() {
    let depth = [
        (
            "(vertex :m",
            "(depth-stencil :format depth16unorm :depth-write-enabled true :depth-compare less) (vertex :m",
        ),
        (
            "(draw",
            "(depth-stencil-attachment :view z :depth-load-op clear :depth-clear-value 0.3 :depth-store-op store) (draw",
        ),
        ("(frame", "(texture :name z :size canvas :format depth16unorm :usage [render-attachment]) (frame"),
    ];
    let shared = [
        ("[paint]", "[paint again]"),
        (
            "(frame",
            "(render-pass :name again :pipeline drawing :viewport [0 0 9 9]
              (color-attachment :view context-current-texture :load-op load :store-op store) (draw :vertex-count 3))
            (frame",
        ),
    ];
    for changes in [
        &[("out.uv * 2 - 1", "out.uv * 1.9 - 1")][..],
        &[("out.uv.x / 2, 1", "out.uv.x * 2, 1")],
        &[(":pipeline drawing", ":pipeline drawing :scissor-rect [1 2 9 9]")],
        &[("(vertex :m", "(primitive :topology line-strip) (vertex :m")],
        &depth,
        &shared,
    ] {
        assert_computed(&by_hand(changes), &[], 0);
    }
    let culled = by_hand(&[("(vertex :m", "(primitive :cull-mode front) (vertex :m")]);
    assert_eq!(Player::new(&compile(&culled), Shading::Compute, 1 << 20).computed(), [""; 0]);
}

#[test]
fn explicit_layouts_keep_their_offsets_and_one_with_no_room_for_another_group_stays() {
    let document = |groups: usize| {
        let list = |name: &str| format!("{name} ").repeat(groups);
        let forms = format!(
            "(buffer :name tints :size 512 :usage [uniform copy-dst])
            (data :name tint :float32 [0.5 0.25 1 1])
            (queue :name fill (write-buffer :buffer tints :offset 256 :data tint))
            (bind-group-layout :name one (entry :binding 0 :visibility [fragment] (buffer :has-dynamic-offset true)))
            (pipeline-layout :name every :bind-group-layouts [{}])
            (bind-group :name tinted :layout one (entry :binding 0 :buffer tints :size 16))
            (frame",
            list("one")
        );
        let bound = format!(
            ":pipeline drawing :bind-groups [{}] :dynamic-offsets [{}]",
            list("tinted"),
            list("[256]")
        );
        by_hand(&[
            (":layout auto", ":layout every"),
            (":pipeline drawing", &bound),
            ("(frame", &forms),
            ("[paint]", "[fill paint]"),
            ("@fragment", "@group(1) @binding(0) var<uniform> tint: vec4f; @fragment"),
            ("return vec4f(in.uv", "return tint * vec4f(in.uv"),
        ])
    };
    assert_computed(&document(2), &["paint"], 1);
    assert_computed(&document(4), &[], 0);
}

#[test]
fn derivatives_come_from_the_same_quads_up_to_the_odd_edges() {
    for color in [
        "vec4f(dpdxFine(v), dpdyFine(v), fwidthFine(v) / 2, 1)",
        // A GPU may take a coarse derivative from either row, so this one is the same in both.
        "vec4f(dpdxCoarse(at.xy * at.xy).x, dpdy(at.yyy * at.y).z, fwidth(at.x * at.x), 80) / 80",
    ] {
        assert_computed(
            &shader(&format!("let v = at.x * at.x * at.y * at.y / 6e4; return {color};")),
            &["main"],
            1,
        );
    }
    let branching = "if at.x > 8 { return vec4f(dpdxFine(at.x * at.x) / 80); } return vec4f(0);";
    let unchecked =
        shader(branching).replace("@fragment", "@diagnostic(off, derivative_uniformity) @fragment");
    assert_computed(&unchecked, &[], 0);
    let discarding = "let slope = dpdxFine(at.x * at.x); if at.x < 5 { discard; } return vec4f(slope / 80);";
    assert_computed(&shader(discarding), &["main"], 1);
}

#[test]
fn implicit_mip_levels_are_the_same() {
    // Each level has a flat colour of its own, so the picture shows which is chosen.
    let levels: String = (0..6)
        .map(|level| {
            format!(
                "(texture-view :name level{level} :texture levels :base-mip-level {level} :mip-level-count 1)
                (render-pass :name fill{level}
                  (color-attachment :view level{level} :load-op clear :clear-value [0.{level} 0 0 1] :store-op store))"
            )
        })
        .collect();
    let forms = format!(
        "(texture :name levels :size [32 32] :mip-level-count 6 :format rgba8unorm :usage [render-attachment texture-binding])
        (sampler :name smooth :min-filter linear :mag-filter linear :mipmap-filter linear)
        (bind-group :name sampled :layout drawing (entry :binding 0 :texture levels) (entry :binding 1 :sampler smooth))
        {levels} (frame"
    );
    let color = "let uv = in.at.xy * in.at.xy / 200;
        return vec4f(textureSample(t, s, uv).r, textureSampleBias(t, s, uv, -1, vec2(1, 1)).r, 0, 1) + 0 * vec4f(in.uv";
    let document = by_hand(&[
        ("(frame", &forms),
        ("[paint]", "[fill0 fill1 fill2 fill3 fill4 fill5 paint]"),
        (":pipeline drawing", ":pipeline drawing :bind-groups [sampled]"),
        (
            "@fragment",
            "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler; @fragment",
        ),
        ("return vec4f(in.uv", color),
    ]);
    // That is a sixth of a level, since GPUs approximate the logarithm.
    assert_computed(&document, &["paint"], 4);
}

/// On Vulkan, the engine moves the test of a `for` to the loop's end. It leaves a `while` as it is.
#[test]
fn a_counted_loop_does_what_the_same_while_loop_does() {
    let counted = "for (var i = x; i < n; i++) {
            var fresh: i32;
            fresh += i;
            if i % 3 == 0 { continue; }
            if i == 30 { break; }
            for (var i = i; i > select(y, 9, n > 20 && y > 9); i -= 2) { sum += i; }
            n -= i32(i == 10);
            let n = 1;
            let i = fresh + n;
            sum += i;
        }";
    let plain = "var i = x - 1;
        while i + 1 < n {
            i++;
            if i % 3 == 0 { continue; }
            if i == 30 { break; }
            var k = i;
            while k > select(y, 9, n > 20 && y > 9) { sum += k; k -= 2; }
            n -= i32(i == 10);
            sum += i + 1;
        }";
    let [counted, plain] = [counted, plain].map(|looping| {
        let program = compile(&shader(&format!(
            "let x = i32(at.x); let y = i32(at.y); var n = 2 * y; var sum = 0;
            {looping}
            return vec4f(vec3f(vec3(sum % 256, sum / 256, n)) / 255, 1);"
        )));
        assert_same(&mut Player::both(&program), ODD, 0, looping)
    });
    assert!(plain.pixels().any(|pixel| pixel[1] > 0));
    assert_eq!(counted, plain);
}

#[test]
fn a_target_that_outgrows_the_memory_budget_is_drawn_in_bands() {
    let program = compile(&shader(
        "if at.x < at.y / 4 { discard; } return vec4f(fract(at.xy / 200), dpdyFine(at.y * at.y) / 1300, 1);",
    ));
    // The colours take 14 MiB, and the canvas leaves them little of the budget.
    let mut players =
        [Shading::Fragment, Shading::Compute].map(|shading| Player::new(&program, shading, 4 << 20));
    for size in [Size::new(701, 643), Size::new(1, 1), ODD] {
        assert_same(&mut players, size, 1, "bands");
    }
    assert_eq!(players[1].computed(), ["main"]);
}

#[test]
fn a_reload_changes_the_way_when_the_pass_changes_and_its_pipeline_does_not() {
    let whole = compile(&by_hand(&[]));
    let part = compile(&by_hand(&[(":pipeline drawing", ":pipeline drawing :viewport [0 0 9 9]")]));
    let mut players = Player::both(&whole);
    for (program, count) in [(&whole, 1), (&part, 0), (&whole, 1)] {
        players.iter_mut().for_each(|player| _ = player.engine.reload(program).unwrap());
        assert_same(&mut players, Size::new(50, 31), 1, "reload");
        assert_eq!(players[1].computed().len(), count);
    }
}

#[test]
fn formats_views_pools_feedback_and_layers_are_drawn_the_same() {
    let names = [
        "feedback",
        "glsl",
        "half-floats",
        "layers",
        "optional-formats",
        "pass-pictures",
        "pooled-textures",
        "signed-formats",
        "unsigned-formats",
        "views",
    ];
    for name in names {
        let mut players = Player::both(&compile_file(&repository(&format!("fixtures/language/{name}.sjon"))));
        for _ in 0..3 {
            assert_same(&mut players, Size::new(64, 64), 1, name);
        }
        assert!(!players[1].computed().is_empty(), "{name}");
    }
}

#[test]
fn the_flag_chooses_the_way_for_a_minified_file_and_inspect_says_so() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", shader("return vec4f(at.xy / 40, fract(pngine.time * 3), 1);"));
    sandbox.ok("pack a.sjon --minify --poster none");
    let [fragment, compute] = ["fragment", "compute"].map(|way| {
        let said = sandbox.ok(&format!("inspect a.png --run -t 0 -s 8x8 --shading {way}")).stdout;
        assert_eq!(String::from_utf8_lossy(&said).contains("Compute shaders stand in"), way == "compute");
        sandbox.ok(&format!(
            "render a.png -s 19x9 --supersample 2 --motion-blur 3 --shading {way} -o {way}.png"
        ));
        sandbox.picture(&format!("{way}.png"))
    });
    fragment.pixels().zip(compute.pixels()).for_each(|(a, b)| assert_near(a.0, b.0, 1));
}

#[test]
fn a_deep_canvas_keeps_all_its_values() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", shader("return vec4f(vec3f(at.x / 1024), 1);"));
    let [fragment, compute] = ["fragment", "compute"].map(|way| {
        sandbox.ok(&format!("render a.sjon -s 1024x3 --depth 16 --shading {way} -o {way}.png"));
        image::load_from_memory(&sandbox.read(&format!("{way}.png"))).unwrap().into_luma16()
    });
    assert_eq!(fragment, compute);
    assert!(compute.as_raw()[..1024].is_sorted_by(|a, b| a < b));
}

#[test]
fn a_compute_shader_that_takes_too_long_times_out() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.sjon",
        shader("var x = at.x; for (var i = 0; i < 60000; i++) { x = sin(x); } return vec4f(x);"),
    );
    let mut command = sandbox.command("render a.sjon -o a.png -s 4096x4096 --shading compute --timeout 2");
    // A real GPU could take the desktop down with it.
    let said = finish(command.env("WGPU_ADAPTER_NAME", "llvmpipe"), 3).stderr;
    assert!(said.contains("--timeout"), "{said}");
}
