//! GLSL: the language, bare files, channels, and the limits on a stranger's shader.

use std::collections::HashMap;

use image::Rgba;
use pngine::Target;

use crate::support::{RgbaImage, Sandbox, assert_near, files};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

/// The picture of a shader or a document at 4x4 pixels, after draws 0 to 2.
fn draw(sandbox: &Sandbox, arguments: &str) -> RgbaImage {
    let ran = sandbox.ok(&format!("render {arguments} -s 4x4 -t 0.5 --fps 4 -o out.png --force"));
    assert_eq!(ran.stderr, "");
    sandbox.picture("out.png")
}

/// A `pass` whose `mainImage` has this body, in which `c` is the colour and `p` the pixel.
fn pass(name: &str, body: &str, rest: &str) -> String {
    format!("(pass :name {name} :glsl \"void mainImage(out vec4 c, vec2 p) {{ {body} }}\" {rest})")
}

/// Saves a picture that is red above and green below.
fn save_flag(sandbox: &Sandbox, name: &str) {
    RgbaImage::from_fn(4, 4, |_, y| Rgba(if y < 2 { RED } else { GREEN })).save(sandbox.path(name)).unwrap();
}

#[track_caller]
fn assert_red_above_green(picture: &RgbaImage) {
    assert_eq!([0, 1, 2, 3].map(|y| picture.get_pixel(1, y).0), [RED, RED, GREEN, GREEN]);
}

#[test]
fn each_shader_that_checks_itself_passes_plain_and_minified() {
    let sandbox = Sandbox::new();
    for path in files("fixtures/glsl", "frag") {
        sandbox.ok(&format!("pack {} --minify --poster none -o small.png --force", path.display()));
        for input in [path.to_str().unwrap(), "small.png"] {
            let [low, high, has_run, _] = draw(&sandbox, input).get_pixel(0, 0).0;
            let line = u16::from_le_bytes([low, high]);
            assert_eq!((line, has_run), (0, 255), "a check fails at that line of {path:?}, run as {input}");
        }
    }
}

#[test]
fn a_main_gets_the_inputs_of_other_viewers_in_each_version() {
    let sandbox = Sandbox::new();
    let inputs = "uniform vec2 u_resolution, u_mouse; uniform float u_time;";
    let color = "vec4(gl_FragCoord.y / u_resolution.y, u_time, u_mouse.y, 0.)";
    let old = format!(
        "#ifdef GL_ES\r\nprecision mediump float;\r\n#endif\r\n{inputs}
        void main() {{ gl_FragColor = {color}; }}"
    );
    let new = format!(
        "\u{FEFF}#version 300 es\n{inputs} layout(location = 0) out vec3 o;
        void main() {{ o = {color}.rgb; }}"
    );
    let data = format!("#version 100\nvoid main()\u{A0}{{ gl_FragData[0] = {color}; }}");
    for (name, text) in [("old.frag", old), ("new.FS", new), ("data.glsl", data)] {
        assert_near(draw(sandbox.write(name, text), name).get_pixel(0, 0).0, [223, 128, 0, 255], 1);
    }
}

#[test]
fn a_shaders_own_uniforms_can_be_set() {
    let sandbox = Sandbox::new();
    let text = "struct Lamp { bool on; float power; }; uniform Lamp lamp; uniform float level = .2, target;
        void main() { gl_FragColor = vec4(level, lamp.on ? lamp.power : 0., target, 1); }";
    sandbox.write("a.frag", text);
    let zeros = "a.frag --set lamp.on=0 --set target_=0";
    assert_eq!(draw(&sandbox, zeros).get_pixel(0, 0).0, [51, 0, 0, 255]);
    let set = "a.frag --set level=1 --set lamp.on=1 --set lamp.power=0.4 --set target_=0.6";
    assert_eq!(draw(&sandbox, set).get_pixel(0, 0).0, [255, 102, 153, 255]);
    let document = "(uniform :name level :value [0.8] :range [0 1])
        (uniform :name lamp.on :value [0]) (uniform :name target_ :value [0])
        (pass-graph (pass :name main :glsl-file \"a.frag\"))";
    assert_eq!(draw(sandbox.write("a.sjon", document), "a.sjon").get_pixel(0, 0).0, [204, 0, 0, 255]);
}

#[test]
fn a_uniform_or_a_sampler_that_nothing_feeds_gets_a_warning() {
    let sandbox = Sandbox::new();
    let text = "uniform float time, unread; uniform Block { float first, second; };
        uniform sampler2D picture, spare; vec4 read(sampler2D from) { return texture(from, vec2(0)); }
        void main() { gl_FragColor = vec4(time, second, 0, 0) + read(picture) + read(iChannel3); }";
    let said = sandbox.write("a.frag", text).fails(1, "validate --strict a.frag");
    let remedies =
        ["(uniform :name time ", "(uniform :name second ", "(channel :index 0 ", "(channel :index 3 "];
    assert!(remedies.iter().all(|remedy| said.contains(remedy)), "{said}");
    assert!(!said.contains("`unread`") && !said.contains("`first`") && !said.contains("`spare`"), "{said}");

    let said = sandbox.ok("render a.frag -s 4x4 --set time=1 --set second=0.2 -o out.png").stderr;
    assert!(!said.contains("nothing sets") && said.contains("`picture` reads as black"), "{said}");
    assert_eq!(sandbox.picture("out.png").get_pixel(0, 0).0, [255, 51, 0, 255]);

    let document = "(uniform :name time :value [1]) (uniform :name second :value [0]) (pass-graph
        (pass :name main :glsl-file \"a.frag\" (channel :index 0 :from black) (channel :index 3 :from none)))";
    assert_eq!(draw(sandbox.write("a.sjon", document), "a.sjon").get_pixel(0, 0).0, RED);
}

#[test]
fn a_long_table_may_be_written_in_any_way() {
    let list = |count, each: &dyn Fn(usize) -> String| (0..count).map(each).collect::<Vec<_>>().join(",");
    let (numbers, points) = (list(2048, &|n| format!("{n}.")), list(2048, &|n| format!("vec2({n}, 1)")));
    let (packed, quarter) = (list(30_000, &|n| format!("{n}u")), list(512, &|n| format!("{}.", n + 1536)));
    // Each has its global declarations, and then statements that leave 2047 in `x`.
    let cases = [
        (format!("float t[] = {{{numbers}}};"), "x = t[n];".into()),
        (format!("const vec2 t[] = vec2[]({points});"), "x = t[n].x * t[n + 9].y;".into()),
        (
            format!("const uint t[] = uint[]({packed});"),
            "x = float(t[n * 99] - t[n + 25905] + t[-n]);".into(),
        ),
        (format!("const float t[] = float[](1. / 0., {numbers});"), "x = min(t[n - n], t[n + 1]);".into()),
        (
            format!(
                "struct Row {{ float v[512]; }}; Row r[] = Row[]({});",
                list(4, &|_| format!("Row(float[]({quarter}))"))
            ),
            "x = r[n].v[n = 511];".into(),
        ),
        (String::new(), format!("x = float[]({numbers})[n];")),
        (String::new(), format!("const float t[] = float[]({numbers}); x = t[n];")),
        (String::new(), format!("vec2 t[] = vec2[]({points}); x = t[n].x * (x = 1.);")),
        (
            format!("const uvec2 t[] = uvec2[]({});", list(15_000, &|n| format!("uvec2({n}, 0)"))),
            "x = float(t[n].x + uint(n = 0));".into(),
        ),
        // These stay arrays. Their indices are constant, since an old lavapipe takes minutes over any other.
        (format!("float t[] = {{{numbers}}};"), "t[64] = t[2047]; x = t[64] + t[63] - 63.;".into()),
        (format!("float[2048] all() {{ return float[]({numbers}); }}"), "x = all()[2047];".into()),
        (String::new(), format!("float t[] = float[](iTime, {numbers}); x = t[2048];")),
        (
            "float last(float list[2048]) { return list[2047]; }".into(),
            format!("float t[] = float[]({numbers}); x = last(t);"),
        ),
    ];
    let sandbox = Sandbox::new();
    for (globals, statements) in cases {
        let text = format!(
            "{globals} void mainImage(out vec4 c, vec2 p) {{
              int n = 2047 + min(iFrame, 0); float x; {statements} c = vec4(x != 2047., x == 2047., 0, 1); }}"
        );
        let picture = draw(sandbox.write("a.glsl", &text), "a.glsl");
        assert_eq!(picture.get_pixel(0, 0).0, GREEN, "{}", &text[..120]);
    }
}

#[test]
fn a_sound_keeps_its_uniforms_values_and_its_tables() {
    let table: Vec<_> = (0..2050).map(|n| format!("{n}.")).collect();
    let code = format!(
        "uniform float level = .25; float t[] = float[]({});
        vec2 mainSound(int at, float time) {{ return vec2(level, t[2048] / 4096.); }}",
        table.join(",")
    );
    let document = format!("(audio :name tune :glsl \"{code}\") (pass-graph {})", pass("main", "", ""));
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.write("a.sjon", document).ok("render a.sjon --duration 0.1 -o out.wav").stderr, "");
    let file = sandbox.read("out.wav");
    let samples = file.windows(4).position(|name| name == b"data").unwrap() + 8;
    assert_eq!(file[samples..][..4], [8192_i16, 16384].map(i16::to_le_bytes).concat());
}

#[test]
fn a_failed_assertion_paints_its_pixel() {
    let text = "void mainImage(out vec4 c, vec2 p) {
        c = vec4(1); st_assert(p.y < 1. || p.y > 2.); st_assert(p.y < 2., int(p.y) * 2 - 3); }";
    let picture = draw(Sandbox::new().write("a.glsl", text), "a.glsl");
    assert_eq!([3, 2, 1, 0].map(|y| picture.get_pixel(0, y).0), [[255; 4], RED, GREEN, [255, 255, 0, 255]]);

    let own = "float st_assert(bool holds) { return 1.; }
        void mainImage(out vec4 c, vec2 p) { c.g = st_assert(false); }";
    assert_eq!(draw(Sandbox::new().write("a.glsl", own), "a.glsl").get_pixel(0, 0).0, GREEN);
}

#[test]
fn the_main_function_may_be_called_before_it_is_written() {
    let text = "void again(out vec4 c) { mainImage(c, vec2(0)); }
        void mainImage(out vec4 c, vec2 p) { c = vec4(0, 1, 0, 1); }";
    assert_eq!(draw(Sandbox::new().write("a.glsl", text), "a.glsl").get_pixel(0, 0).0, GREEN);
}

#[test]
fn a_shaders_own_function_is_called_though_glsl_4_has_one_of_that_name() {
    let text = "float ldexp(float a, float b) { return 1.; }
        void mainImage(out vec4 c, vec2 p) { c = vec4(0, ldexp(.01, 2), 0, 1); }";
    assert_eq!(draw(Sandbox::new().write("a.glsl", text), "a.glsl").get_pixel(0, 0).0, GREEN);
}

#[test]
fn includes_start_from_their_own_folder_and_errors_point_into_them() {
    let sandbox = Sandbox::new();
    let main =
        "#include \"lib/a.glsl\"\n#include \"./lib/../lib/b.glsl\"\nvoid main() { gl_FragColor = color; }";
    sandbox
        .write("art/main.frag", main)
        .write("art/lib/a.glsl", "#include \"b.glsl\"\nvec4 color = vec4(R, 0, 0, 1);");
    sandbox.write("art/lib/b.glsl", "#pragma once\nconst float R = 1.;");
    assert_eq!(draw(&sandbox, "art/main.frag").get_pixel(0, 0).0, RED);

    sandbox.write("art/lib/b.glsl", "#pragma once\n\n#define R bright");
    let message = sandbox.fails(1, "validate art/main.frag");
    assert!(message.contains("a.glsl:2:19") && message.contains("b.glsl:3:11"), "{message}");
    sandbox.write("art/lib/b.glsl", "#include \"a.glsl\"");
    assert!(sandbox.fails(1, "validate art/main.frag").contains("includes itself"));
    sandbox
        .write("art/lib/b.glsl", "#pragma once\n#include \"../../far.glsl\"")
        .write("far.glsl", "#define R 1");
    assert!(sandbox.fails(1, "validate art/main.frag").contains("outside"));
    sandbox.ok("validate art/main.frag --root .");
}

#[test]
fn glsl_and_wgsl_see_each_picture_the_right_way_up() {
    let sandbox = Sandbox::new();
    save_flag(&sandbox, "flag.png");
    let wgsl = |name: &str, from: &str| {
        let code = format!(
            "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
              return textureLoad({from}, vec2u(at.xy), 0); }}"
        );
        format!("(pass :name {name} :code \"{code}\")")
    };
    let (sample, fetch) = ("c = texture(iChannel0, p / 4.);", "c = texelFetch(iChannel0, ivec2(p), 0);");
    let passes = [
        pass("a", sample, "(channel :index 0 :file \"flag.png\")"),
        pass("b", fetch, "(channel :index 0 :from a)"),
        wgsl("c", "b"),
        // The corner of a pixel lies on the edge between two texels, and belongs to the upper one.
        pass("d", "c = texture(iChannel0, floor(p) / 4.);", "(channel :index 0 :from c :filter nearest)"),
        pass("e", sample, "(channel :index 0 :from d :flip true)"),
        pass("f", "c = texelFetch(iChannel0, ivec2(p.x, 4. - p.y), 0);", "(channel :index 0 :from e)"),
    ];
    for count in [1, 2, 3, 4, 6] {
        sandbox.write("a.sjon", format!("(pass-graph {})", passes[..count].concat()));
        assert_red_above_green(&draw(&sandbox, "a.sjon"));
    }
}

#[test]
fn a_channel_reads_the_latest_finished_picture() {
    let read = |index| format!("texelFetch(iChannel{index}, ivec2(0), 0).r");
    let passes = [
        pass("early", &format!("c.r = {};", read(0)), ":format rgba32float (channel :index 0 :from count)"),
        pass(
            "count",
            &format!("c.r = {} + 1.;", read(0)),
            ":format rgba32float (channel :index 0 :from count)",
        ),
        pass(
            "main",
            &format!("c = vec4({}, {}, {}, 0) * 10. / 255.;", read(0), read(1), read(2)),
            "(channel :index 0 :from early) (channel :index 1 :from count)
             (channel :index 2 :from prev_early)",
        ),
    ];
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", format!("(pass-graph {})", passes.concat()));
    assert_eq!(draw(&sandbox, "a.sjon").get_pixel(0, 0).0, [20, 30, 10, 255]);
}

#[test]
fn a_pixel_that_a_buffer_discards_keeps_its_value() {
    let once = pass("once", "if (iFrame > 0) discard; c.g = 1.;", "");
    let main =
        pass("main", "c = texture(iChannel0, p); if (p.y > 2.) discard;", "(channel :index 0 :from once)");
    let picture = draw(Sandbox::new().write("a.sjon", format!("(pass-graph {once} {main})")), "a.sjon");
    assert_eq!([0, 3].map(|y| picture.get_pixel(0, y).0), [[0, 0, 0, 255], GREEN]);
}

#[test]
fn many_passes_cannot_multiply_a_costly_macro() {
    let doubling: String = (0..18).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
    let passes: String =
        (0..1000).map(|n| format!("(pass :name p{n} :glsl \"M0 void main() {{}}\")")).collect();
    let text = format!(
        "(snippet :name m :glsl \"\"\"{doubling}#define M18\"\"\") (pass-graph :include [m] {passes})"
    );
    let report = pngine::compile("a.sjon", text.as_bytes(), &HashMap::new(), &Target::default()).unwrap_err();
    assert!(report.messages()[0].text.contains("limit on one document"));
}

#[test]
fn each_texture_function_and_kind_of_channel_gives_its_texels() {
    let sandbox = Sandbox::new();
    save_flag(&sandbox, "flag.png");
    RgbaImage::from_pixel(4, 4, Rgba([0, 0, 255, 255])).save(sandbox.path("blue.png")).unwrap();
    let header = [b"BIN\n", &[1, 0, 0, 0], &[1, 0, 0, 0], &[2, 0, 0, 0], &[1, 0, 0, 0]].map(|word| *word);
    sandbox.write("two.bin", [header.as_flattened(), &[51, 255]].concat());
    sandbox.write("check.glsl", include_str!("../../fixtures/glsl/check.glsl"));
    sandbox.write("a.glsl", include_str!("../../fixtures/glsl/channels.glsl"));
    let document = r#"(pass-graph
      (pass :name sky :cube true :size [8 8] :format rgba16float
        :glsl "void mainCubemap(out vec4 c, vec2 p, vec3 origin, vec3 ray) { c = vec4(ray, iResolution.x); }")
      (pass :name main :glsl-file "a.glsl"
        (channel :index 0 :file "flag.png" :filter mipmap :wrap repeat)
        (channel :index 1 :faces ["flag.png" "blue.png" "blue.png" "flag.png" "flag.png" "flag.png"]
          :flip true)
        (channel :index 2 :volume "two.bin" :filter mipmap)
        (channel :index 3 :from none)
        (channel :index 4 :from sky)
        (channel :index 5 :from silence)
        (channel :index 6 :file "flag.png" :format r8unorm :flip true)
        (channel :index 7 :from keyboard)))"#;
    assert_eq!(draw(sandbox.write("a.sjon", document), "a.sjon").get_pixel(0, 0).0, [0, 0, 255, 255]);
}

#[test]
fn the_main_function_may_be_a_macro_or_be_wrapped_by_one() {
    let sandbox = Sandbox::new();
    let wrapped = "#define mainImage inner(out vec4, vec2); \
        void mainImage(out vec4 c, vec2 p) { inner(c, p); c = c.grba; } void inner
        void mainImage(out vec4 c, vec2 p) { c = p.y > 2. ? vec4(0, 1, 0, 1) : vec4(1, 0, 0, 1); }";
    for text in ["#define mainImage(c, p) c[int(p.y < 2.)]++", wrapped] {
        assert_red_above_green(&draw(sandbox.write("a.glsl", text), "a.glsl"));
    }
}

#[test]
fn a_shader_that_would_stall_the_compiler_is_refused() {
    let levels = |line: &dyn Fn(usize) -> String, count| (0..count).map(line).collect::<String>();
    let main = |body: String| format!("void main() {{ {body} }}");
    let doubling = levels(&|n| format!("#define M{n} M{0} M{0}\n", n + 1), 60);
    let samplers = levels(&|n| format!("sampler2D s{n}, "), 14);
    let calls = |last: &str| {
        format!("{}(s1, s2, s3, s4, s5, s6, s7, s8, s9, s10, s11, s12, s13, {last}, 0);", "NEXT")
    };
    let spread = |n: usize| {
        let body =
            levels(&|channel| calls(&format!("iChannel{channel}")), 4).replace("NEXT", &format!("f{n}"));
        format!("void f{}({samplers}int k) {{ {body} }}\n", n + 1)
    };
    let cases = [
        format!("{doubling}#define M60\nM0"),
        format!("#define F(x) x x\n{}1{}", "F(".repeat(60), ")".repeat(60)),
        format!("#define F(x) x\n{}1{}", "F(".repeat(50_000), ")".repeat(50_000)),
        format!("#define P(x) x ## x\n#define Q(x) P(x)\n{}a{}", "Q(".repeat(60), ")".repeat(60)),
        format!("#if {}1\n#endif", "(".repeat(50_000)),
        main(format!("{}1;", "(".repeat(50_000))),
        main("{".repeat(50_000)),
        main(format!("{}1.;", "- ".repeat(50_000))),
        main(format!("{}1.;", "iTime + ".repeat(50_000))),
        main(format!("{}discard;", "if (iTime > 0.) ".repeat(100))),
        main("float a[100000000];".into()),
        format!(
            "struct S0 {{ float a; }};{}",
            levels(&|n| format!("struct S{} {{ S{n} a, b, c, d; }};", n + 1), 40)
        ),
        format!(
            "void f0({samplers}int k) {{ discard; }}{}{}",
            levels(&spread, 14),
            main(format!("f14({}0);", "iChannel0, ".repeat(14)))
        ),
    ];
    for text in cases {
        let report =
            pngine::compile("a.frag", text.as_bytes(), &HashMap::new(), &Target::default()).unwrap_err();
        let first = &report.messages()[0];
        assert!(first.text.contains("limit"), "{}: {}", &text[..40], first.text);
    }
}

#[test]
fn a_file_in_another_language_than_its_name_says_is_told_so() {
    let sandbox = Sandbox::new();
    sandbox.write("a.wgsl", "void mainImage(out vec4 color, vec2 at) { color = vec4(1); }");
    sandbox
        .write("a.glsl", "@fragment fn fs() -> @location(0) vec4f { return vec4f(); }")
        .write("a.json", "{}");
    sandbox.write("a.txt", r#"{"asset": {"version": "2.0"}}"#);
    for (name, way_out) in
        [("a.wgsl", "`.glsl`"), ("a.glsl", "`.wgsl`"), ("a.json", "`pngine import`"), ("a.txt", "is a model")]
    {
        let said = sandbox.fails(1, &format!("validate {name}"));
        assert!(said.contains(way_out) && said.matches("error").count() == 1, "{said}");
    }
}
