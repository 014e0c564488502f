//! ISF shaders and transitions: what their documents draw, and what is refused.

use image::Rgba;

use crate::generated::properties::assert_import_is_judged;
use crate::support::{RgbaImage, Sandbox, assert_near, files, repository};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

/// Writes `a.fs`. `header` has the members of its JSON, and `body` is that of its `main`.
fn write(sandbox: &Sandbox, header: &str, body: &str) {
    sandbox.write("a.fs", format!("/*{{ \"ISFVSN\": \"2\", {header} }}*/\nvoid main() {{ {body} }}"));
}

/// The picture after draws 0 to 2. `arguments` has the file and the size.
fn draw(sandbox: &Sandbox, arguments: &str) -> RgbaImage {
    sandbox.ok(&format!("render {arguments} -t 0.5 --fps 4 -o out.png --force"));
    sandbox.picture("out.png")
}

/// The colour of a shader that is the same everywhere, at 10x6 pixels.
fn color(sandbox: &Sandbox, flags: &str) -> [u8; 4] {
    draw(sandbox, &format!("a.fs -s 10x6 {flags}"))[(3, 3)].0
}

/// Saves a picture that is `top` above and `bottom` below.
fn save_flag(sandbox: &Sandbox, name: &str, top: [u8; 4], bottom: [u8; 4]) {
    RgbaImage::from_fn(4, 4, |_, y| Rgba(if y < 2 { top } else { bottom })).save(sandbox.path(name)).unwrap();
}

fn text(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

#[test]
fn a_header_becomes_credit_inputs_and_controls() {
    let sandbox = Sandbox::new();
    let header = r#""CREDIT": "by Ada", "DESCRIPTION": "Public domain.", "INPUTS": [
        {"NAME": "inputImage", "TYPE": "image"},
        {"NAME": "gain", "TYPE": "float", "MIN": 2, "MAX": 4, "LABEL": "Gain"},
        {"NAME": "high", "TYPE": "float", "MAX": 9, "DEFAULT": 5},
        {"NAME": "on", "TYPE": "bool", "DEFAULT": "false"},
        {"NAME": "go", "TYPE": "event"},
        {"NAME": "mode", "TYPE": "long", "VALUES": [3, 7], "LABELS": ["A", "B"], "DEFAULT": 7},
        {"NAME": "tint", "TYPE": "color", "DEFAULT": [0.30000001192092896, .5, 1, 1],},
        {"NAME": "at", "TYPE": "point2D", "MIN": [-1, 0], "MAX": [1, 2]},
        {"NAME": "words", "TYPE": "text"},
    ],"#;
    write(&sandbox, header, "gl_FragColor = IMG_THIS_PIXEL(inputImage);");
    assert!(sandbox.ok("import a.fs").stderr.contains("`words` is left out"));
    let document = text(&sandbox, "a.sjon");
    let wanted = [
        r#":author "Ada""#,
        r#":license "Public domain""#,
        "(input :name inputImage)",
        r#"(uniform :name gain :value [3] :range [2 4] :label "Gain")"#,
        "(uniform :name high :value [1] :range [0 1])",
        "(uniform :name on :value [1] :widget toggle)",
        "(uniform :name go :value [0] :widget button)",
        r#"(uniform :name mode :value [7] :widget choice :options ["A" "B"] :values [3 7])"#,
        "(uniform :name tint :value [0.3 0.5 1 1] :widget color)",
        "(uniform :name at :value [0 0] :range [-1 2])",
        r#":glsl-file "a.fs""#,
    ];
    for form in wanted {
        assert!(document.contains(form), "{form} is not in\n{document}");
    }
    assert_eq!(sandbox.list(), ["a.fs", "a.sjon"]);
    assert_eq!(sandbox.ok("validate a.sjon").stderr, "");
}

#[test]
fn a_shader_gets_isfs_variables_and_may_declare_shadertoys() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.fs",
        r#"/*{"INPUTS": [{"NAME": "iMouse", "TYPE": "point2D", "DEFAULT": [2, 0]}]}*/
        #if defined(GL_ES) || __VERSION__ != 400
        #error not desktop GLSL
        #endif
        float iTime = TIME * iMouse.x;
        void main() {
            bool holds = iTime == 1. && TIMEDELTA == .25 && FRAMEINDEX == 2 && PASSINDEX == 0 && DATE.y == 1.;
            gl_FragColor = vec4(vv_FragNormCoord, holds && RENDERSIZE == vec2(4, 2), 1);
        }"#,
    );
    assert_near(draw(&sandbox, "a.fs -s 4x2")[(0, 0)].0, [32, 191, 255, 255], 1);
}

#[test]
fn a_control_keeps_a_name_that_wgsl_reserves() {
    let sandbox = Sandbox::new();
    write(
        &sandbox,
        r#""INPUTS": [{"NAME": "type", "TYPE": "float"}]"#,
        "gl_FragColor = vec4(type, 0, 0, 1);",
    );
    assert_eq!(sandbox.ok("pack a.fs --minify --poster none -o small.png").stderr, "");
    sandbox.ok("unpack small.png");
    for file in ["a.fs", "small.png", "small.sjon"] {
        assert_eq!(draw(&sandbox, &format!("{file} -s 2x2 --set type=1"))[(0, 0)].0, RED);
    }
}

#[test]
fn the_output_keeps_its_alpha_and_a_target_is_not_premultiplied() {
    let sandbox = Sandbox::new();
    let body =
        "if (isf_FragNormCoord.x > .5) discard; gl_FragColor = vec4(1, IMG_THIS_PIXEL(kept).r, 0, .2);";
    write(&sandbox, r#""PASSES": [{"TARGET": "kept", "PERSISTENT": true}]"#, body);
    let picture = draw(&sandbox, "a.fs -s 2x2");
    assert_eq!([picture[(0, 0)].0, picture[(1, 0)].0], [[255, 255, 0, 51], [0; 4]]);
}

#[test]
fn passes_read_this_draws_targets_and_the_last_draws() {
    let sandbox = Sandbox::new();
    // Both of the first two passes draw `sum`, which passes 1 in the first draw.
    let body = "float sum = IMG_THIS_PIXEL(total).r;
        gl_FragColor = PASSINDEX == 0 ? vec4(sum + 1.) : PASSINDEX == 1 ? vec4(sum * 2.) : vec4(sum / 255., 0, 0, 1);";
    let passes = r#"{"TARGET": "total"}, {"TARGET": "total"}, {}"#;
    let second_version = passes.replacen('}', r#", "FLOAT": "true", "PERSISTENT": 1}"#, 1);
    let first_version = r#""PERSISTENT_BUFFERS": {"total": {"FLOAT": true, "WIDTH": 1, "HEIGHT": 1}}"#;
    for header in
        [format!(r#""PASSES": [{second_version}]"#), format!(r#"{first_version}, "PASSES": [{passes}]"#)]
    {
        write(&sandbox, &header, body);
        assert_eq!(color(&sandbox, ""), [14, 0, 0, 255], "{header}");
    }
}

#[test]
fn a_pass_binds_only_what_its_own_branch_reads() {
    let sandbox = Sandbox::new();
    let body = "if (PASSINDEX == 0) gl_FragColor = vec4(1); else gl_FragColor = IMG_THIS_PIXEL(first);";
    write(&sandbox, r#""PASSES": [{"TARGET": "first"}, {}]"#, body);
    sandbox.ok("pack a.fs --poster none -o a.png");
    let expanded = String::from_utf8(sandbox.ok("unpack a.png --expanded -o -").stdout).unwrap();
    assert!(expanded.contains("first__tex") && !expanded.contains("swap-texture"), "{expanded}");
}

#[test]
fn a_target_has_the_size_of_its_formulas() {
    let sandbox = Sandbox::new();
    // Blue is the last column's centre, which must be where the target's edge is clamped.
    let body = "if (PASSINDEX == 0) gl_FragColor = vec4(gl_FragCoord.x / 255., RENDERSIZE.x / 255., 0, 1);
        else gl_FragColor = vec4(vec3(IMG_SIZE(small), IMG_NORM_PIXEL(small, vec2(2)).r * 510.) / 255., 1);";
    let cases = [
        (r#""WIDTH": "$WIDTH/4", "HEIGHT": "floor($HEIGHT/4.0)""#, "", [2, 1]),
        (r#""HEIGHT": 20"#, "", [10, 20]),
        (r#""WIDTH": 3, "HEIGHT": "5""#, "", [3, 5]),
        (r#""WIDTH": "$count", "HEIGHT": "1""#, "--set count=7.9", [7, 1]),
        (r#""WIDTH": "max(3, $WIDTH * $count / 10)""#, "--set count=15", [15, 6]),
        (r#""WIDTH": "max(3, $WIDTH * $count / 10)""#, "--set count=1", [3, 6]),
    ];
    for (size, flags, [width, height]) in cases {
        let inputs = r#""INPUTS": [{"NAME": "count", "TYPE": "float", "MIN": 1, "MAX": 20}]"#;
        write(
            &sandbox,
            &format!(r#"{inputs}, "PASSES": [{{"TARGET": "small", "FLOAT": true, {size}}}, {{}}]"#),
            body,
        );
        assert_eq!(color(&sandbox, flags), [width, height, 2 * width - 1, 255], "{size} {flags}");
    }
    write(
        &sandbox,
        r#""PASSES": [{"TARGET": "last", "WIDTH": "$WIDTH/4"}]"#,
        "gl_FragColor = vec4(RENDERSIZE / 255., 0, 1);",
    );
    assert_eq!(color(&sandbox, ""), [2, 6, 0, 255]);
}

#[test]
fn a_vertex_shader_writes_varyings_and_moves_the_corners() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.vs",
        "varying vec2 taps[2]; out mat2 turn;
        float half_of(float x) { return x / 2.; }
        void main() {
            isf_vertShaderInit();
            taps[1] = isf_FragNormCoord;
            turn = mat2(0, level, 0, 0);
            if (PASSINDEX == 0) gl_Position.y = half_of(gl_Position.y + 1.);
        }",
    );
    sandbox.write(
        "a.fs",
        r#"/*{"INPUTS": [{"NAME": "level", "TYPE": "float", "DEFAULT": 0.2}],
           "PASSES": [{"TARGET": "top", "WIDTH": "$WIDTH * $level * 5", "HEIGHT": "$HEIGHT * $level * 5"}, {}]}*/
        in mat2 turn; varying vec2 taps[2];
        float half_of = 0.;
        void main() { gl_FragColor = PASSINDEX == 0 ? vec4(taps[1], turn[0][1], 1) : IMG_THIS_PIXEL(top); }"#,
    );
    let picture = draw(&sandbox, "a.fs -s 4x4");
    assert_near(picture[(0, 0)].0, [32, 191, 51, 255], 1);
    assert_near(picture[(3, 1)].0, [223, 64, 51, 255], 1);
    assert_eq!(picture[(0, 2)].0, [0; 4]);
}

#[test]
fn a_flat_varying_has_the_value_of_each_triangles_last_vertex() {
    let sandbox = Sandbox::new();
    let varyings = "flat out ivec2 corner; out float across; flat out float share;";
    let main = "void main() {
        isf_vertShaderInit();
        corner = ivec2(gl_VertexID, -1); across = isf_FragNormCoord.x; share = float(gl_VertexID) / 5.;
    }";
    sandbox.write("a.vs", format!("{varyings} {main}"));
    let main = "void main() { gl_FragColor = vec4(float(corner.x) / 255., share, across, -corner.y); }";
    sandbox.write("a.fs", format!("/*{{\"INPUTS\": []}}*/\n{} {main}", varyings.replace("out", "in")));
    let picture = draw(&sandbox, "a.fs -s 4x4");
    assert_near(picture[(0, 3)].0, [2, 102, 32, 255], 1);
    assert_near(picture[(3, 0)].0, [3, 153, 223, 255], 1);
    assert_eq!([picture[(0, 3)][0], picture[(3, 0)][0]], [2, 3]);
}

#[test]
fn a_filter_that_counts_pixels_covers_an_output_of_any_size() {
    let sandbox = Sandbox::new();
    save_flag(&sandbox, "flag.png", RED, GREEN);
    let inputs = r#""INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]"#;
    let body = "/* not IMG_SIZE(inputImage) */ gl_FragColor = IMG_PIXEL (inputImage, gl_FragCoord.xy);";
    write(&sandbox, inputs, body);
    for side in [2, 4, 16] {
        let picture = draw(&sandbox, &format!("a.fs --input flag.png -s {side}x{side}"));
        let rows = [0, side / 4, side * 2 / 3, side - 1];
        assert_eq!(rows.map(|y| picture[(0, y)].0), [RED, RED, GREEN, GREEN], "{side}");
    }
    // One that asks for the size gets the picture as it is.
    write(&sandbox, inputs, "gl_FragColor = IMG_PIXEL(inputImage, vec2(0)) + IMG_SIZE(inputImage).x / 255.;");
    assert_eq!(color(&sandbox, "--input flag.png"), [4, 255, 4, 255]);
}

#[test]
fn a_guessed_range_refuses_no_value() {
    let sandbox = Sandbox::new();
    let inputs = r#""INPUTS": [{"NAME": "at", "TYPE": "point2D"}, {"NAME": "count", "TYPE": "long"},
        {"NAME": "few", "TYPE": "long", "MIN": 0, "MAX": 3}]"#;
    write(&sandbox, inputs, "gl_FragColor = vec4(vec3(-at.x, count, few) / 255., 1);");
    assert_eq!(color(&sandbox, "--set at=-7,0 --set count=200"), [7, 200, 0, 255]);
    assert!(sandbox.fails(1, "render a.fs --set few=4 -o no.png").contains("must be from 0 to 3"));

    let transition =
        "uniform float gain; // = 0.1\nvec4 transition(vec2 uv) { return vec4(-gain / 255., 0, 0, 1); }";
    sandbox.write("b.glsl", transition).ok("pack b.glsl --poster none -o b.png");
    sandbox.ok("pack b.png --set gain=-9 --poster none -o c.png");
    let controls = String::from_utf8(sandbox.ok("inspect c.png").stdout).unwrap();
    assert!(controls.contains("-9 to 1"), "{controls}");
    sandbox.ok("unpack c.png");
    for arguments in ["b.png --set gain=-9", "c.png", "c.sjon"] {
        assert_eq!(draw(&sandbox, &format!("{arguments} -s 2x2"))[(0, 0)].0, [9, 0, 0, 255], "{arguments}");
    }
}

#[test]
fn imported_images_and_cubes_are_named_in_place_or_copied() {
    let sandbox = Sandbox::new();
    save_flag(&sandbox, "flag.png", RED, GREEN);
    save_flag(&sandbox, "sky.png", BLUE, BLUE);
    let flags: String = (0..10).map(|index| format!(r#""flag{index}": {{"PATH": "flag.png"}}, "#)).collect();
    let cube = r#""sky": {"TYPE": "cube", "PATH": ["flag.png", "flag.png", "sky.png", "flag.png", "flag.png", "flag.png"]}"#;
    let sum: String = (0..10).map(|index| format!("+ IMG_PIXEL(flag{index}, gl_FragCoord.xy)")).collect();
    let body = format!(
        "gl_FragColor = gl_FragCoord.x < _flag0_imgSize.x / 2. ? ({sum}) / 10. : textureCube(sky, vec3(0, 1, 0));"
    );
    write(&sandbox, &format!(r#""IMPORTED": {{{flags} {cube}}}"#), &body);
    std::fs::create_dir(sandbox.path("copy")).unwrap();
    sandbox.ok("import a.fs -o copy/b.sjon");
    assert_eq!(sandbox.read("copy/b-shader.fs"), sandbox.read("a.fs"));
    assert_eq!(std::fs::read_dir(sandbox.path("copy")).unwrap().count(), 4);
    for file in ["a.fs", "copy/b.sjon"] {
        let picture = draw(&sandbox, &format!("{file} -s 4x4"));
        assert_eq!([(0, 0), (0, 3), (3, 0)].map(|at| picture[at].0), [RED, GREEN, BLUE]);
    }
}

#[test]
fn audio_inputs_show_the_wave_and_the_spectrum() {
    let sandbox = Sandbox::new();
    let inputs =
        r#""INPUTS": [{"NAME": "wave", "TYPE": "audio"}, {"NAME": "fft", "TYPE": "audioFFT", "MAX": 2}]"#;
    let body = "float low = IMG_PIXEL(fft, vec2(.5)).b, high = IMG_PIXEL(fft, vec2(1.5, .5)).b;
        gl_FragColor = vec4(IMG_THIS_PIXEL(wave).g, low > .005 && high < .001, IMG_SIZE(fft).x / 255., 1);";
    write(&sandbox, inputs, body);
    assert_near(color(&sandbox, ""), [128, 0, 2, 255], 1);
    let tone =
        "fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0.5 + 0.1 * sin(TAU * 1000 * time)); }";
    sandbox
        .write("tone.sjon", format!("(audio :name tone :duration 1 :code \"{tone}\")"))
        .ok("render tone.sjon -o tone.wav");
    let [wave, is_low, ..] = color(&sandbox, "--audio tone.wav");
    assert!((178..=204).contains(&wave) && is_low == 255, "{wave} {is_low}");
}

#[test]
fn a_packed_filter_is_fed_by_a_packed_generator() {
    let sandbox = Sandbox::new();
    write(&sandbox, r#""INPUTS": []"#, "gl_FragColor = vec4(isf_FragNormCoord.y > .5, 0, 0, 1);");
    sandbox.ok("pack a.fs --poster none -o source.png");
    let body = "gl_FragColor = IMG_THIS_PIXEL(inputImage).grba;";
    write(&sandbox, r#""INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]"#, body);
    sandbox.ok("pack a.fs --poster none -o filter.png");
    let chain = r#"(piece :name a :file "source.png") (piece :name b :file "filter.png" (feed :from a))"#;
    let picture = draw(sandbox.write("chain.sjon", chain), "chain.sjon -s 4x4");
    assert_eq!([picture[(0, 0)].0, picture[(0, 3)].0], [GREEN, [0, 0, 0, 255]]);
}

#[test]
fn a_file_imports_however_it_was_saved() {
    let shader = "/*{\r\n\"CREDIT\": \"Zoë\"\r\n}*/\r\nvoid main() { gl_FragColor = vec4(1, 0, 0, 1); }";
    let utf16 = "\u{feff}".encode_utf16().chain(shader.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    for bytes in [format!("\u{feff}{shader}").into_bytes(), shader.chars().map(|c| c as u8).collect(), utf16]
    {
        let sandbox = Sandbox::new();
        sandbox.write("a.fs", bytes).ok("import a.fs");
        assert!(text(&sandbox, "a.sjon").contains(":author \"Zoë\""));
        sandbox.ok("validate a.sjon");
        sandbox.ok("validate a.fs");
    }
}

#[test]
fn what_cannot_be_imported_is_named_and_nothing_is_written() {
    let inputs = |count: usize, ty: &str| {
        let each = (0..count).map(|index| format!(r#"{{"NAME": "p{index}", "TYPE": "{ty}"}},"#));
        format!(r#""INPUTS": [{}]"#, each.collect::<String>())
    };
    let cases = [
        (
            "\n\n\"A\": 1 \"B\": 2".into(),
            "line 3, column 8: the header's JSON has `\"` where it needs `,` or `}`",
        ),
        (
            "\n\"INPUTS\": [{\"NAME\": \"a b\", \"TYPE\": \"bool\"}]".into(),
            "line 2, column 12: GLSL does not allow `a b`",
        ),
        (r#""PASSES": [{"TARGET": "t", "WIDTH": "$size"}]"#.into(), "no input called `size`"),
        (r#""PASSES": [{"TARGET": "t", "WIDTH": "2 +"}]"#.into(), "it ends where it needs a number"),
        (r#""IMPORTED": {"p0": {"PATH": "gone.png"}}"#.into(), "missing:\n  gone.png"),
        (r#""IMPORTED": {"p0": {"PATH": "a.fs"}}"#.into(), "cannot use its image `a.fs`"),
        (format!("\"A\": {}", "[".repeat(100_000)), "limit of 32 levels"),
        (format!("\"A\": \"{}\"", "a".repeat(1 << 20)), "limit of 1048576 bytes"),
        (format!("\"PASSES\": [{}]", "{},".repeat(257)), "limit of 256 passes"),
        (inputs(257, "float"), "limit of 256 controls"),
        (inputs(17, "image"), "it reads 17 pictures, and the limit is 16"),
    ];
    let sandbox = Sandbox::new();
    let body: String = (0..17).map(|index| format!("p{index};")).collect();
    for (header, problem) in cases {
        write(&sandbox, &header, &body);
        let message = sandbox.fails(1, "import a.fs");
        assert!(message.contains(problem), "{message}");
        assert_eq!(sandbox.list(), ["a.fs"]);
    }
}

#[test]
fn an_error_points_into_the_authors_file() {
    let sandbox = Sandbox::new();
    write(&sandbox, "\n\"INPUTS\": []", "gl_FragColor = missing;");
    assert!(sandbox.fails(1, "validate a.fs").contains("a.fs:3:30"));
    sandbox.write("a.fs", "/*{\"INPUTS\": []}*/\nin vec4 wide[15];\nvoid main() {}");
    let cases = [
        ("\nvoid main() { oops(); }", "a.vs:2:15"),
        ("out vec3 wide[15]; void main() {}", "`wide` is a `vec3[15]`, not a `vec4[15]`"),
        ("out vec4 wide[15]; void main() {}", "limit of 60 numbers"),
        ("out bool is_on; void main() {}", "must be made of floats or integers"),
        ("in vec4 corner; void main() {}", "is given no attributes"),
    ];
    for (vertex, problem) in cases {
        let message = sandbox.write("a.vs", vertex).fails(1, "validate a.fs");
        assert!(message.contains(problem), "{message}");
    }
}

#[test]
fn a_shader_without_an_isf_header_stays_bare() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.fs",
        "/*{ \"pixelRatio\": 1 }*/ void main() { gl_FragColor = vec4(0, 0, iResolution.z, 0); }",
    );
    assert_eq!(color(&sandbox, ""), BLUE);
    sandbox.write("a.fs", "vec4 transition(vec2 uv) { return vec4(1, 0, 0, 0); } void main() { gl_FragColor = transition(vec2(0)); }");
    assert_eq!(color(&sandbox, ""), RED);
    assert!(sandbox.fails(1, "import a.fs").contains("it has no ISF header"));
}

#[test]
fn a_transition_has_its_defaults_its_credit_and_a_progress_that_can_be_keyed() {
    let sandbox = Sandbox::new();
    std::fs::copy(repository("fixtures/isf/slats.glsl"), sandbox.path("slats.glsl")).unwrap();
    assert_eq!(sandbox.ok("import slats.glsl").stderr, "");
    let document = text(&sandbox, "slats.sjon");
    let progress = "(uniform :name progress :value [0.5] :range [0 1]";
    let wanted = [
        r#":author "The pngine authors""#,
        r#":license "MIT OR Apache-2.0""#,
        progress,
        "(uniform :name softness :value [0.01] :range [0 1] :soft true)",
        "(uniform :name slats :value [1 2] :range [-10 10] :soft true)",
        "(uniform :name shift :value [0 0]",
        "(uniform :name across :value [1] :widget toggle)",
        "(uniform :name down :value [1] :widget toggle)",
    ];
    for form in wanted {
        assert!(document.contains(form), "{form} is not in\n{document}");
    }
    assert!(!document.contains("unused"));

    save_flag(&sandbox, "a.png", RED, GREEN);
    // The top and the bottom of this picture are cropped.
    let tall = RgbaImage::from_fn(4, 12, |_, y| Rgba(if (3..9).contains(&y) { BLUE } else { RED }));
    tall.save(sandbox.path("b.png")).unwrap();
    let corners = |arguments: &str| {
        let picture = draw(&sandbox, &format!("{arguments} --input from=a.png --input to=b.png -s 4x4"));
        [picture[(0, 0)].0, picture[(0, 3)].0]
    };
    assert_eq!(corners("slats.glsl --set progress=0"), [RED, GREEN]);
    sandbox
        .write("keyed.sjon", document.replace(progress, &format!("{progress} (key :time 0.5 :value [1])")));
    assert_eq!(corners("keyed.sjon"), [BLUE, BLUE]);
    sandbox.write("far.sjon", document.replace("1] :soft true", "1] :soft true (key :time 1 :value [2])"));
    sandbox.ok("validate far.sjon --strict");
}

#[test]
fn any_part_of_a_fixture_is_imported_or_refused() {
    for path in ["fs", "glsl"].into_iter().flat_map(|extension| files("fixtures/isf", extension)) {
        let (name, bytes) = (path.file_name().unwrap().to_str().unwrap(), std::fs::read(&path).unwrap());
        assert!(assert_import_is_judged(name, &bytes), "{path:?}");
        for cut in (0..bytes.len() - 3).step_by(13) {
            assert_import_is_judged(name, &[&bytes[..cut], &bytes[cut + 3..]].concat());
        }
    }
}

#[test]
fn the_default_of_a_transition_is_a_constant_expression() {
    let cases = [
        ("float", "1.0/8.0", "[0.125]", ""),
        ("float", "-(1 + 2) * 1e-1; // a remark", "[-0.3]", ""),
        ("float", "max(0.25, sqrt(4.0)) is the radius", "[2]", ""),
        ("float", "0.3 (or less)", "[0.3]", ""),
        ("float", "0.5 -1 reverses it", "[0.5]", ""),
        ("float", "0.5 - 1", "[-0.5]", ""),
        ("vec2", "vec2(1.0/4.0, 0.5)", "[0.25 0.5]", ""),
        ("vec3", "vec3(255.0, 51.0, 0.0)/255.0", "[1 0.2 0]", ""),
        ("ivec2", "4.0", "[4 4]", ""),
        ("bool", "1", "[1]", ""),
        ("float", "0.5 - the radius", "[0.5]", "starts at `0.5`"),
        ("float", "0,5", "[0]", "`0,5` is not a constant `float`"),
        ("vec2", "vec3(1.0, 2.0, 3.0)", "[0 0]", "is not a constant `vec2`"),
    ];
    for (ty, default, value, warning) in cases {
        let sandbox = Sandbox::new();
        let function = "vec4 transition(vec2 uv) { return getFromColor(uv); }";
        sandbox.write("a.glsl", format!("uniform {ty} a; // = {default}\n{function}"));
        let (messages, document) = (sandbox.ok("import a.glsl").stderr, text(&sandbox, "a.sjon"));
        assert!(document.contains(&format!(":name a :value {value}")), "{default}: {document}");
        assert!(
            messages.contains(warning) && messages.is_empty() == warning.is_empty(),
            "{default}: {messages}"
        );
    }
}

#[test]
fn likely_mistakes_in_a_header_are_warned_of() {
    let sandbox = Sandbox::new();
    let header = r#""CREDITS": "Ada", "PASSES": [{"WITDH": 4}], "INPUTS": [
        {"NAME": "a", "TYPE": "float", "MIN": 0, "MAX": 2, "DEFAULT": 8},
        {"NAME": "b", "TYPE": "float", "DEFAULT": 8},
        {"NAME": "c", "TYPE": "long", "VALUES": [0, 2], "DEFAULT": 1},
        {"NAME": "d", "TYPE": "point2D", "MIN": [0, 0], "MAX": [4, 1], "DEFAULT": [2, 2]},
        {"NAME": "e", "TYPE": "float", "DEFUALT": 1},
        {"NAME": "f", "TYPE": "float", "MIN": 0, "MAX": 0.3, "DEFAULT": 0.30000001192092896, "GROUP": "x"}]"#;
    write(&sandbox, header, "gl_FragColor = vec4(a, b, c, e) + d.x + f;");
    let messages = sandbox.ok("validate a.fs").stderr;
    let wanted = [
        "did you mean `CREDIT`",
        "did you mean `WIDTH`",
        "`a` is not between its `MIN` and `MAX`; it starts at 2",
        "`b` is not between 0 and 1",
        "`c` is not among its `VALUES`; it starts at 1",
        "`d` is not between its `MIN` and `MAX`; it starts at 2, 2",
        "did you mean `DEFAULT`",
    ];
    assert!(wanted.iter().all(|warning| messages.contains(warning)), "{messages}");
    assert_eq!(messages.matches("warning:").count(), wanted.len(), "{messages}");
}

#[test]
fn a_message_names_a_misspelt_transition_and_no_declaration_of_a_built_in() {
    let sandbox = Sandbox::new();
    sandbox.write("a.glsl", "vec4 transtion(vec2 uv) { return getFromColor(uv) * progress; }");
    let messages = sandbox.fails(1, "validate a.glsl");
    assert!(messages.contains("`transition`"), "{messages}");
    write(&sandbox, r#""INPUTS": []"#, "gl_FragColor = IMG_PIXEL(1.0);");
    let messages = sandbox.fails(1, "validate a.fs");
    assert!(messages.contains("cannot take") && !messages.contains("declared here"), "{messages}");
}

#[test]
fn inspect_shows_the_title_that_an_import_gave() {
    let sandbox = Sandbox::new();
    write(&sandbox, r#""CREDIT": "Ada""#, "gl_FragColor = vec4(1.0);");
    sandbox.ok("import a.fs");
    let listing = String::from_utf8(sandbox.ok("inspect a.sjon").stdout).unwrap();
    assert!(listing.contains(r#"credit: "a", by "Ada""#), "{listing}");
    let json: serde_json::Value =
        serde_json::from_slice(&sandbox.ok("inspect a.sjon --json").stdout).unwrap();
    assert_eq!([&json["title"], &json["author"]], ["a", "Ada"]);
}

#[test]
fn a_filter_that_counts_pixels_draws_the_whole_picture_when_supersampled() {
    let sandbox = Sandbox::new();
    let header = r#""INPUTS": [{"NAME": "inputImage", "TYPE": "image"}]"#;
    write(&sandbox, header, "gl_FragColor = IMG_PIXEL(inputImage, gl_FragCoord.xy);");
    save_flag(&sandbox, "a.png", RED, GREEN);
    let picture = draw(&sandbox, "a.fs --input a.png -s 8x8 --supersample 2");
    assert_eq!([picture[(7, 1)].0, picture[(7, 5)].0], [RED, GREEN]);
}
