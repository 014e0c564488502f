//! Deep and large output, and the formats for delivery, as other decoders see them.

use std::collections::HashSet;
use std::process::Command;

use pngine::capture::{Capture, StillFormat};
use pngine::{Gpu, Png, Size};

use crate::recording::{decode, probe, sandbox, tool};
use crate::stills::{pngcheck, premultiplied};
use crate::support::*;

const RAMP: &str = "return vec4f(at.x / pngine.width, 0.25, 0.5, 1);";
const HELD_RAMP: &str =
    "return max(textureLoad(prev_main, vec2u(at.xy), 0) / 2, vec4f(at.x / 4096, 0, 0, 1));";
const GLOW: &str = "return vec4f(2, -0.5, 0.5, 1);";
const DEEP: &str = "-s 4096x2 --depth 16";

fn words(sandbox: &Sandbox, name: &str) -> Vec<[u16; 4]> {
    let image = image::load_from_memory(&sandbox.read(name)).unwrap();
    image.into_rgba16().pixels().map(|pixel| pixel.0).collect()
}

#[track_caller]
fn assert_ramp(sandbox: &Sandbox, name: &str, what: &str) {
    for (x, pixel) in words(sandbox, name)[..4096].iter().enumerate() {
        assert!(usize::from(pixel[0]).abs_diff(x * 16 + 8) <= 2, "{pixel:?} at {x} of {what}");
    }
}

/// Checks the first pixel of an EXR, by ffmpeg's decoder.
#[track_caller]
fn assert_light(sandbox: &Sandbox, name: &str, format: &str, wanted: &[f32]) {
    let bytes = tool(sandbox, "ffmpeg", "", name, &format!("-f rawvideo -pix_fmt {format} -"));
    let planes = bytes.chunks(bytes.len() / wanted.len());
    let mut found: Vec<_> = planes.map(|plane| f32::from_le_bytes(plane.as_chunks().0[0])).collect();
    // The planes are green, blue and red.
    found[..3].rotate_right(1);
    assert!(found.iter().zip(wanted).all(|(a, b)| (a - b).abs() < 2e-3), "{found:?} in {name}");
}

fn pass(name: &str, keys: &str, body: &str) -> String {
    format!(
        "(pass :name {name} {keys} :code \"\"\"
        @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{ {body} }}\"\"\")"
    )
}

fn showing(name: &str) -> String {
    pass("main", "", &format!("return textureLoad({name}, vec2u(at.xy), 0);"))
}

/// A document that draws the ramp with that format and that many samples, through a bundle, and then does `rest`.
fn by_hand(format: &str, samples: u32, attachment: &str, rest: &str) -> String {
    format!(
        "(shader-module :name code :code \"\"\"
          @vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {{
            return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
          }}
          @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{ return vec4f(at.x / 4096, 0, 0, 1); }}\"\"\")
        (render-pipeline :name pipe :layout auto (vertex :module code)
          (fragment :module code (target :format {format})) (multisample :count {samples}))
        (render-bundle :name bundle :pipeline pipe :color-formats [{format}] :sample-count {samples} (draw :vertex-count 3))
        (render-pass :name draw :execute-bundles [bundle] (color-attachment {attachment} :load-op clear :store-op store))
        {rest}"
    )
}

/// Such a document that copies its texture to the canvas.
fn copied(format: &str, view: &str, more: &str) -> String {
    let rest = format!(
        "(texture :name t :size canvas :format preferred-canvas-format :usage [render-attachment copy-src])
        (texture-view :name v :texture t :format {format})
        (buffer :name bytes :size 256 :usage [copy-dst])
        (queue :name copy (copy-texture-to-texture (source :texture t) (destination :texture context-current-texture)) {more})
        (frame :name main :perform [draw copy])"
    );
    by_hand(format, 1, &format!(":view {view}"), &rest)
}

#[test]
fn a_packed_ramp_keeps_every_value_on_each_way_to_the_canvas() {
    let computed = "(pass :name first :code \"\"\"@compute @workgroup_size(8, 8)
        fn main(@builtin(global_invocation_id) id: vec3u) {
          textureStore(screen, id.xy, vec4f((f32(id.x) + 0.5) / 4096, 0, 0, 1));
        }\"\"\")";
    let resolved = "(texture :name t :size canvas :format preferred-canvas-format :sample-count 4 :usage [render-attachment])
        (frame :name main :perform [draw])";
    let documents = [
        shader(RAMP),
        format!("(pass-graph {} {})", pass("first", "", RAMP), showing("first")),
        format!("(pass-graph {} {})", pass("first", ":format rgba16float", RAMP), showing("first")),
        format!("(pass-graph {computed})"),
        format!("(pass-graph {})", pass("main", ":feedback true", HELD_RAMP)),
        format!("(pass-graph {})", pass("main", ":feedback true :format rgba16float", HELD_RAMP)),
        format!("(piece :name inner :file \"ramp.sjon\") (pass-graph {})", showing("inner")),
        by_hand("preferred-canvas-format", 4, ":view t :resolve-target context-current-texture", resolved),
        copied("bgra8unorm", "t", ""),
    ];
    for document in documents {
        let sandbox = sandbox(&document);
        sandbox.write("ramp.sjon", shader(RAMP)).ok("pack a.sjon --poster none");
        assert_eq!(sandbox.ok(&format!("render a.png {DEEP} -o out.png")).stderr, "");
        assert_ramp(&sandbox, "out.png", &document);
    }
}

#[test]
fn depth_works_with_smoothing_frames_inputs_folders_and_show() {
    let sandbox = sandbox(&format!("(pass-graph {} {})", pass("first", "", RAMP), showing("first")));
    sandbox.ok(&format!("render a.sjon {DEEP} --supersample 2 --motion-blur 2 -o smooth.png"));
    sandbox.ok(&format!("render a.sjon {DEEP} --show first -o shown.png"));
    sandbox.ok(&format!("render a.sjon {DEEP} --duration 0.1 -o f%d.png"));
    assert!(pngcheck(&sandbox, "f2.png").contains("48-bit RGB"));
    sandbox.write("in/ramp.png", sandbox.read("f2.png"));
    sandbox.write("fx.sjon", format!("(input :name photo :mipmaps true) (pass-graph {})", showing("photo")));
    sandbox.ok("render fx.sjon --input in --depth 16 -o out/%s.png");
    sandbox
        .write("own.sjon", format!("(input :name photo :file \"f2.png\") (pass-graph {})", showing("photo")));
    sandbox.ok(&format!("render own.sjon {DEEP} -o own.png"));
    for name in ["smooth.png", "shown.png", "f2.png", "out/ramp.png", "own.png"] {
        assert_ramp(&sandbox, name, name);
    }
}

#[test]
fn a_deep_picture_is_the_one_that_a_window_shows() {
    let halved = pass("main", "", "return textureLoad(first, vec2u(at.xy), 0) / 2;");
    let fixtures = ["trails", "lit-cube", "language/blending", "language/multisample", "language/copies"];
    let sandbox = sandbox(&format!("(pass-graph {} {halved})", pass("first", "", GLOW)));
    sandbox.write("srgb.sjon", copied("bgra8unorm-srgb", "v", ""));
    sandbox.write("alpha.sjon", premultiplied("return vec4f(0.2, 0.6, 0.1, 0.4);"));
    let fixtures = fixtures.map(|name| repository(&format!("fixtures/{name}.sjon")));
    for path in fixtures.into_iter().chain(["a.sjon", "srgb.sjon", "alpha.sjon"].map(Into::into)) {
        finish(sandbox.command("render -s 64x48 -t 0.3 -o 8.png").arg(&path), 0);
        finish(sandbox.command("render -s 64x48 -t 0.3 --depth 16 -o 16.png").arg(&path), 0);
        let (shallow, deep) = (sandbox.picture("8.png"), sandbox.picture("16.png"));
        let most = shallow.iter().zip(deep.iter()).map(|(a, b)| a.abs_diff(*b)).max();
        assert!(most <= Some(2), "{most:?} in {}", path.display());
    }
}

#[test]
fn a_simulation_takes_the_course_that_it_does_in_a_window() {
    // The logistic map is chaotic, so any other rounding would soon give another picture.
    let next = "let x = textureSampleLevel(prev_main, samp, (at.xy + 0.3) / 64, 0).r;
        let next = vec4f(select(3.9 * x * (1 - x), at.x / 65, x == 0), 0, 0, 1);";
    let drawn = format!("{next} return next;");
    let computed = format!(
        "(pass :name main :feedback true :code \"\"\"@compute @workgroup_size(8, 8)
        fn step(@builtin(global_invocation_id) id: vec3u) {{
          let at = vec2f(id.xy) + 0.5; {next} textureStore(screen, id.xy, next);
        }}\"\"\")"
    );
    let keys = [":feedback true", ":feedback true :repeat 3"];
    for pass in keys.map(|keys| pass("main", keys, &drawn)).into_iter().chain([computed]) {
        let sandbox = sandbox(&format!("(pass-graph {pass})"));
        sandbox.ok("render a.sjon -s 64x1 -t 0.5 -o 8.png");
        assert_eq!(sandbox.ok("render a.sjon -s 64x1 -t 0.5 --depth 16 -o 16.png").stderr, "");
        assert!(sandbox.picture("8.png") == sandbox.picture("16.png"), "{pass}");
        assert!(words(&sandbox, "16.png").iter().any(|pixel| pixel[0] % 257 != 0), "{pass}");
    }
    // This smoke is filtered in each draw, so it would drift if it were read in another format.
    let sandbox = Sandbox::new();
    for depth in [8, 16] {
        let job = format!("render -s 64x48 -t 1 --show smoke --depth {depth} -o {depth}.png");
        finish(sandbox.command(&job).arg(repository("fixtures/trails.sjon")), 0);
    }
    let (shallow, deep) = (sandbox.picture("8.png"), sandbox.picture("16.png"));
    assert!(shallow.iter().zip(deep.iter()).all(|(a, b)| a.abs_diff(*b) <= 1));
}

#[test]
fn what_cannot_be_deep_is_named() {
    let sum = pass(
        "main",
        ":feedback true :mipmaps true",
        "return textureLoad(prev_main, vec2u(at.xy), 0) + 0.001;",
    );
    let sandbox = sandbox(&format!("(pass-graph {sum})"));
    let said = sandbox.ok("render a.sjon -s 2x2 --depth 16 -o a.png").stderr;
    assert!(said.contains("`main") && said.contains("8 bits"), "{said}");
    assert_eq!(words(&sandbox, "a.png")[0], [0, 0, 0, 65535]);

    let to_buffer = "(copy-texture-to-buffer :size [1 1] (source :texture t) (destination :buffer bytes))";
    sandbox.write("a.sjon", copied("bgra8unorm", "t", to_buffer));
    assert!(sandbox.fails(1, "render a.sjon -s 2x2 -o a.exr").contains("8 bits"));
    let said = sandbox.ok("render a.sjon -s 16x16 --duration 0.1 -o a.mov").stderr;
    assert!(said.contains("the canvas keeps its 8 bits"), "{said}");
    assert_eq!(sandbox.list(), ["a.mov", "a.png", "a.sjon"]);
}

#[test]
fn an_exr_holds_all_the_light_of_a_compute_toy() {
    let code = "@compute @workgroup_size(8, 8) fn main_image(@builtin(global_invocation_id) id: vec3u) {
        textureStore(screen, id.xy, vec4f(2, 0.5, 0, 1));
    }";
    let sandbox = sandbox("(compute-toy :code-file \"a.wgsl\")");
    sandbox.write("a.wgsl", code).ok("render a.sjon -s 8x8 -o a.exr");
    assert_light(&sandbox, "a.exr", "gbrpf32le", &[2.0, 0.5, 0.0]);
}

#[test]
fn a_straight_colour_above_1_has_the_same_light_at_any_alpha() {
    let sandbox = Sandbox::new();
    sandbox.write("a.fs", r#"/*{"ISFVSN": "2"}*/ void main() { gl_FragColor = vec4(2.0, 1.0, 0.5, 0.25); }"#);
    for flags in ["", " --supersample 2 --motion-blur 2"] {
        sandbox.ok(&format!("render a.fs -s 3x3{flags} -o a.exr"));
        assert_light(&sandbox, "a.exr", "gbrapf32le", &[4.9538, 1.0, 0.214, 1.0].map(|it| it * 0.25));
    }
}

#[test]
fn an_exr_holds_linear_light_that_is_not_clamped() {
    let sandbox = sandbox(&shader(GLOW));
    sandbox.write("layer.sjon", "(piece :name inner :file \"a.sjon\")");
    for flags in ["a.sjon -s 40x37", "a.sjon -s 1x1 --supersample 2 --motion-blur 2", "layer.sjon -s 3x3"] {
        sandbox.ok(&format!("render {flags} -o a.exr"));
        assert_light(&sandbox, "a.exr", "gbrpf32le", &[4.9538, -0.0387, 0.214]);
    }
    sandbox.write("a.sjon", premultiplied("return vec4f(0.5, 0.25, 0, 0.5);"));
    sandbox.ok("render a.sjon -s 9x9 --duration 0.1 -o f%d.exr");
    assert_light(&sandbox, "f2.exr", "gbrapf32le", &[0.5, 0.107, 0.0, 0.5]);
    // A glow is brighter than its alpha, and hides no more of what lies behind it for that.
    sandbox.write("a.sjon", premultiplied("return vec4f(0.5, 0.25, 0, 0.125);"));
    for flags in ["", " --supersample 2 --motion-blur 2"] {
        sandbox.ok(&format!("render a.sjon -s 3x3{flags} -o a.exr"));
        assert_light(&sandbox, "a.exr", "gbrapf32le", &[0.5, 0.107, 0.0, 0.125]);
    }
}

#[test]
fn webp_has_a_quality_and_alpha_and_a_print_has_its_resolution() {
    let sandbox =
        sandbox(&premultiplied("return vec4f(rand3(vec2u(at.xy)), 1) * select(1.0, 0.5, at.x < 8);"));
    sandbox.ok("render a.sjon -s 64x48 --dpi 300 -o a.png");
    let sizes = [20, 90, 100].map(|quality| {
        sandbox.ok(&format!("render a.sjon -s 64x48 --quality {quality} -o a.webp"));
        assert_eq!(sandbox.picture("a.webp")[(0, 0)][3], sandbox.picture("a.png")[(0, 0)][3]);
        sandbox.read("a.webp").len()
    });
    assert!(sizes.is_sorted_by(|a, b| a < b) && sandbox.picture("a.webp") == sandbox.picture("a.png"));

    let file = sandbox.read("a.png");
    let density =
        png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap().info().pixel_dims.unwrap();
    assert_eq!((density.xppu, density.yppu, density.unit), (11_811, 11_811, png::Unit::Meter));
    sandbox.ok("render a.sjon -s 8x8 --dpi 300 -o a.jpg");
    assert_eq!(sandbox.read("a.jpg")[13..18], [1, 1, 44, 1, 44]);
}

#[test]
fn a_mov_is_prores_4444_with_alpha_and_sound_at_the_exact_rate() {
    let sandbox = sandbox(&premultiplied("return vec4f(0, 200, 0, 255) / 510;"));
    let song = "-v error -f lavfi -i sine=d=1 -metadata artist=somebody song.wav";
    finish(Command::new("ffmpeg").current_dir(sandbox.path("")).args(song.split(' ')), 0);
    sandbox.ok("render a.sjon -s 33x17 --duration 0.2 --fps 29.97002997 --audio song.wav -o a.mov");
    let streams = probe(&sandbox, "a.mov", "codec_name,profile,color_space,avg_frame_rate");
    assert_eq!(streams, "prores,4444,bt709,30000/1001\npcm_s24le,unknown,0/0");
    assert_near(decode(&sandbox, "a.mov").as_chunks().0[0], [0, 200, 0, 128], 2);
    assert!(!sandbox.read("a.mov").windows(8).any(|word| word == b"somebody"));
}

#[test]
fn a_deep_video_has_more_levels_than_8_bits_and_keeps_them_as_an_input() {
    let sandbox = sandbox(&shader("return vec4f(vec3f(at.x / 1024), 1);"));
    sandbox.write("fx.sjon", format!("(input :name clip) (pass-graph {})", showing("clip")));
    let ramp = "a.sjon -s 1024x16 --duration 0.1 --depth 16";
    let jobs = [
        (format!("{ramp} --crf 0 -o a.mp4"), "yuv420p10le"),
        (format!("{ramp} --crf 0 -o a.webm"), "yuv420p12le"),
        ("fx.sjon --input a.mp4 -o a.mov".into(), "yuva444p12le"),
    ];
    for (job, format) in jobs {
        sandbox.ok(&format!("render {job}"));
        let name = job.rsplit(' ').next().unwrap();
        assert_eq!(probe(&sandbox, name, "pix_fmt"), format);
        let luma = tool(&sandbox, "ffmpeg", "", name, "-f rawvideo -pix_fmt yuv444p10le -");
        let row: Vec<_> = luma.as_chunks().0[..1024].iter().copied().map(u16::from_le_bytes).collect();
        let levels = row.iter().collect::<HashSet<_>>().len();
        assert!(
            levels > 600 && row[0].abs_diff(64) <= 2 && row[1023].abs_diff(940) <= 2,
            "{levels} in {name}"
        );
    }
}

#[test]
fn a_higher_crf_gives_a_smaller_video() {
    let sandbox = sandbox(&shader("return vec4f(rand3(vec2u(at.xy)), 1);"));
    for name in ["a.mp4", "a.webm"] {
        let [fine, coarse] = [10, 45].map(|crf| {
            sandbox.ok(&format!("render a.sjon -s 64x48 --duration 0.1 --crf {crf} -o {name}"));
            sandbox.read(name).len()
        });
        assert!(coarse < fine, "{name}");
    }
}

#[test]
fn a_flag_that_does_not_suit_the_output_is_refused() {
    let sandbox = sandbox(&shader(RAMP));
    for (flag, names) in [
        ("--depth 16", "a.jpg a.webp a.gif a.exr a.wav"),
        ("--depth 12", "a.png"),
        ("--quality 50", "a.exr a.mp4"),
        ("--crf 20", "a.png a.mov a.gif"),
        ("--crf 52", "a.mp4"),
        ("--dpi 300", "a.webp a.mp4 a.apng"),
        ("--fit 1MB", "a.png a.mp4 f%d.png"),
    ] {
        for name in names.split(' ') {
            let said = sandbox.fails(2, &format!("render a.sjon {flag} -o {name}"));
            assert!(said.contains(&flag[..5]), "{said}");
        }
    }
    assert_eq!(sandbox.list(), ["a.sjon"]);
}

#[test]
fn a_print_may_be_as_wide_as_the_adapter_allows() {
    // The first has too many colours for a palette, and each has several strips.
    for green in ["at.y / 512", "0"] {
        let sandbox = sandbox(&shader(&format!("return vec4f(at.x / 9000, {green}, 0, 1);")));
        sandbox.ok("render a.sjon -s 9000x512 -o a.png");
        assert_eq!(pngcheck(&sandbox, "a.png").contains("palette"), green == "0");
        let picture = sandbox.picture("a.png");
        assert_near(picture[(8999, 511)].0, [255, if green == "0" { 0 } else { 255 }, 0, 255], 0);
        assert_near(picture[(1800, 0)].0, [51, 0, 0, 255], 0);
    }
    assert!(
        sandbox(&shader(RAMP)).fails(2, "render a.sjon -s 900000x1 -o a.png").contains("this GPU's limit")
    );
}

#[test]
fn the_library_takes_deep_stills() {
    let sandbox = sandbox(&shader(RAMP));
    sandbox.ok("pack a.sjon --poster none");
    let program = Png::parse(&sandbox.read("a.png")).unwrap().program().unwrap();
    let gpu = Gpu::new(&program).unwrap();
    let capture = Capture::new(&gpu, &program, Size::new(10_000, 1));
    let reds: HashSet<_> = capture.deep_still(0.0, 60.0).unwrap().pixels().map(|pixel| pixel[0]).collect();
    assert_eq!(reds.len(), 10_000);
    assert!((capture.linear_still(0.0, 60.0).unwrap()[(0, 0)][2] - 0.214).abs() < 1e-3);
    let mut file = Vec::new();
    capture.write_still(0.0, 60.0, StillFormat::WebP { quality: 80 }, &mut file).unwrap();
    assert_eq!(image::load_from_memory(&file).unwrap().width(), 10_000);
}
