//! The shaders of other hosts of GLSL, as bare files and imported; and channels that are bound by name.

use std::collections::HashMap;
use std::path::PathBuf;

use image::Rgba;
use pngine::Folder;

use crate::dice::Dice;
use crate::generated::properties::assert_glsl_is_judged;
use crate::support::{RgbaImage, Sandbox, assert_near, files, repository};

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

/// Each checks what its host gives it, and is green all over in draw 2 if that is right.
fn fixtures() -> Vec<PathBuf> {
    [files("fixtures/dialects", "glsl"), files("fixtures/dialects", "frag")].concat()
}

/// The picture at 8x8 pixels after draws 0 to 2, and what was printed.
fn render(sandbox: &Sandbox, arguments: &str) -> (RgbaImage, String) {
    let ran = sandbox.ok(&format!("render {arguments} -s 8x8 -t 0.5 --fps 4 -o out.png --force"));
    (sandbox.picture("out.png"), ran.stderr)
}

#[track_caller]
fn assert_green(sandbox: &Sandbox, arguments: &str) {
    let (picture, printed) = render(sandbox, arguments);
    assert_eq!(printed, "", "{arguments}");
    assert_eq!(picture.pixels().find(|pixel| pixel.0 != GREEN), None, "{arguments}");
}

fn text(sandbox: &Sandbox, name: &str) -> String {
    String::from_utf8(sandbox.read(name)).unwrap()
}

fn save_image(sandbox: &Sandbox, name: &str, color: impl Fn(u32) -> [u8; 4]) {
    RgbaImage::from_fn(2, 2, |_, y| Rgba(color(y))).save(sandbox.path(name)).unwrap();
}

#[test]
fn each_plays_as_a_bare_file() {
    let sandbox = Sandbox::new();
    for path in fixtures() {
        assert_green(&sandbox, path.to_str().unwrap());
    }
}

#[test]
fn each_imports_packs_and_unpacks_with_its_text_untouched() {
    for path in fixtures() {
        let sandbox = Sandbox::new();
        sandbox.ok(&format!("import {} -o a.sjon", path.display()));
        sandbox.ok("pack a.sjon --comments --poster none -o a.png");
        sandbox.ok("pack a.sjon --minify --poster none -o small.png");
        assert_green(&sandbox, "small.png");
        std::fs::create_dir(sandbox.path("back")).unwrap();
        sandbox.ok("unpack a.png -o back/a.sjon");
        // Paths are never stored.
        let written = std::fs::read_to_string(&path).unwrap().replace("file://parts/counter.glsl", "unused");
        let back = sandbox.path("back").read_dir().unwrap();
        let mut texts = back.map(|entry| std::fs::read_to_string(entry.unwrap().path()).unwrap());
        assert!(texts.any(|text| text == written), "{path:?}");
        sandbox.ok("validate --strict back/a.sjon");
    }
}

#[test]
fn an_import_beside_the_shader_names_it_and_keeps_its_credit() {
    let sandbox = Sandbox::new();
    let header = "// Title: Ebb\r\n// Author: Ada\r\n// License: CC0\r\n";
    sandbox.write(
        "ebb.frag",
        format!("\u{FEFF}{header}uniform float time; void main() {{ gl_FragColor.g = time * 2.; }}"),
    );
    sandbox.ok("import ebb.frag");
    assert_eq!(sandbox.list(), ["ebb.frag", "ebb.sjon"]);
    let document = text(&sandbox, "ebb.sjon");
    for part in
        [r#":title "Ebb""#, r#":author "Ada""#, r#":license "CC0 1.0""#, r#""ebb.frag" :dialect sandbox"#]
    {
        assert!(document.contains(part), "{document}");
    }
    assert_green(&sandbox, "ebb.sjon");
}

#[test]
fn a_standard_shader_imports_with_an_input_for_each_picture() {
    let sandbox = Sandbox::new();
    save_image(&sandbox, "green.png", |_| GREEN);
    sandbox.write("crt.glsl", "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, vec2(.5)); }");
    sandbox.ok("import crt.glsl");
    assert_green(&sandbox, "crt.sjon --input green.png");
    let printed = sandbox.write("bad.glsl", "\n#iChannel0 self").fails(1, "import bad.glsl");
    assert!(printed.contains("line 2, column 12: expected `\"self\"` or a path in quotes"), "{printed}");
}

#[test]
fn a_shader_whose_author_feeds_its_uniforms_has_no_dialect() {
    let sandbox = Sandbox::new();
    let main = "void main() { gl_FragColor = vec4(0, time == 7., 0, 1); }";
    sandbox.write("valued.frag", format!("uniform float time = 7.; {main}"));
    sandbox.write("set.frag", format!("uniform float time; {main}"));
    sandbox.write(
        "set.sjon",
        r#"(uniform :name time :value [7]) (pass-graph (pass :name main :glsl-file "set.frag"))"#,
    );
    sandbox.write(
        "own.frag",
        "struct S { float a; } r; float a[2], t; void main() { gl_FragColor.g = 1. + r.a + t; }",
    );
    sandbox
        .write("list.frag", "void main() { float a[1] = {1.}, o = 0.; gl_FragColor = vec4(o, a[0], 0, 1); }");
    for arguments in ["valued.frag", "set.frag --set time=7", "set.sjon", "own.frag", "list.frag"] {
        assert_green(&sandbox, arguments);
    }
    // These are not fed: one shader has the standard inputs, and the other is stated to.
    sandbox.write(
        "mixed.frag",
        "uniform float u_time; uniform vec2 mouse; void main() { gl_FragColor.rg = mouse * u_time; }",
    );
    sandbox.write("stated.sjon", r#"(pass-graph (pass :name main :glsl-file "set.frag" :dialect standard))"#);
    for name in ["mixed.frag", "stated.sjon"] {
        assert!(
            sandbox.ok(&format!("validate {name}")).stderr.contains("nothing sets the uniform"),
            "{name}"
        );
    }
}

#[test]
fn a_documents_uniform_stays_settable_unless_its_pass_states_a_dialect() {
    let sandbox = Sandbox::new();
    sandbox.write("a.frag", "uniform float time; void main() { gl_FragColor = vec4(0, time * 2., 0, 1); }");
    sandbox.write("own.sjon", r#"(pass-graph (pass :name main :glsl-file "a.frag"))"#);
    let printed = sandbox.ok("pack own.sjon --poster none -o own.png").stderr;
    assert!(printed.contains("a `:dialect`, such as `sandbox`"), "{printed}");
    assert_eq!(render(&sandbox, "own.png").0.get_pixel(0, 0).0, [0, 0, 0, 255]);
    assert_green(&sandbox, "own.png --set time=1");
    sandbox.write("fed.sjon", r#"(pass-graph (pass :name main :glsl-file "a.frag" :dialect sandbox))"#);
    assert_green(&sandbox, "fed.sjon");
}

#[test]
fn a_member_of_a_block_of_uniforms_is_declared() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.glsl",
        "uniform Theme { float iFocus; vec3 iCursorColor; };
        void mainImage(out vec4 c, vec2 p) { c = vec4(iCursorColor * iFocus, 1); }",
    );
    sandbox.ok("import a.glsl");
    assert!(!text(&sandbox, "a.sjon").contains(":dialect"));
}

#[test]
fn self_may_be_written_as_a_file() {
    let sandbox = Sandbox::new();
    let main = "void main() { gl_FragColor.g = texture(iChannel0, vec2(.5)).g + .4; }";
    assert_green(sandbox.write("a.glsl", format!("#iChannel0 \"file://self\"\n{main}")), "a.glsl");
}

#[test]
fn a_mistake_is_reported_in_the_authors_file() {
    let sandbox = Sandbox::new();
    let image =
        "#version 430 core\nuniform float fGlobalTime;\nlayout(r32ui) uniform uimage2D[3] computeTex;\n";
    let cases = [
        ("o.g = t;\no.r = rr.x;".into(), "there is no variable `rr`", "a.glsl:2:7"),
        (
            "#iKeyboard\n#iUniform float a = vec2(1, 2)\n".into(),
            "this has 2 numbers, and needs 1",
            "a.glsl:2:21",
        ),
        ("#iChannel0::WrapMode \"Tile\"".into(), "a channel has no such setting", "a.glsl:1:13"),
        ("#iChannel16 \"self\"".into(), "`iChannel0` to `iChannel15`", "a.glsl:1:2"),
        ("#iKeyboard\n#iMouse\nvoid main() {}".into(), "there is no directive `#iMouse`", "a.glsl:2:2"),
        (
            format!(
                "{image}void put() {{ imageStore(computeTex[0], ivec2(fGlobalTime), uvec4(1)); }}\nvoid main() {{ put(); }}"
            ),
            "`imageStore` uses an image, and image loads and stores are not supported",
            "a.glsl:4:14",
        ),
    ];
    for (shader, message, place) in cases {
        let printed = sandbox.write("a.glsl", shader).fails(1, "validate a.glsl");
        assert!(printed.contains(message) && printed.contains(place), "{printed}");
    }
}

#[test]
fn the_spectra_follow_the_sound() {
    let sandbox = Sandbox::new();
    // A sine in the middle of bin 48, whose magnitude is twice its amplitude.
    let sine =
        "vec2 mainSound(int n, float t) { return vec2(.1 * sin(6.2831853 * float(n * 48 % 2048) / 2048.)); }";
    sandbox.write("tone.sjon", format!(r#"(audio :name a :duration 1 :glsl "{sine}") (pass-graph (pass :name main :glsl "void main() {{}}"))"#));
    sandbox.ok("render tone.sjon -o tone.wav");
    sandbox.write(
        "a.glsl",
        "uniform sampler1D texFFT, texFFTSmoothed, texFFTIntegrated;
        void main() {
          float at = gl_FragCoord.x < 1. ? 48.5 / 1024. : .2;
          gl_FragColor = vec4(texture(texFFT, at).r, texture(texFFTSmoothed, at).r, texture(texFFTIntegrated, at).r / 10., 1);
        }",
    );
    let (picture, _) = render(&sandbox, "a.glsl --audio tone.wav");
    // Two draws have heard it, each for 15 sixtieths of a second.
    assert_near(picture.get_pixel(0, 0).0, [51, 49, 153, 255], 3);
    assert_near(picture.get_pixel(4, 0).0, [0, 0, 0, 255], 1);
    sandbox.write("loud.glsl", "o.g = float(s > 0.);");
    assert_green(&sandbox, "loud.glsl --audio tone.wav");
}

#[test]
fn a_directive_names_a_picture_or_a_cube_and_an_address_becomes_an_input() {
    let sandbox = Sandbox::new();
    save_image(&sandbox, "flag.png", |y| if y == 0 { RED } else { GREEN });
    for face in ["px", "nx", "py", "ny", "pz", "nz"] {
        save_image(&sandbox, &format!("sky_{face}.png"), |_| if face == "ny" { GREEN } else { RED });
    }
    let shader = |directives: &str, color: &str| {
        format!("{directives}\nvoid mainImage(out vec4 c, vec2 p) {{ c = {color}; }}")
    };
    // It repeats by default, so this is the lower row.
    let lower = "texture(iChannel2, vec2(1.25))";
    sandbox.write("flag.glsl", shader("#iChannel2 \"file://./flag.png\"", lower));
    sandbox.write("saved.glsl", shader("#iChannel2 \"https://example.invalid/flag.png?v=2\"", lower));
    let cube = "#iChannel0 \"file://sky_{}.png\"\n#iChannel0::Type \"CubeMap\"";
    sandbox.write("cube.glsl", shader(cube, "texture(iChannel0, vec3(0, -1, 0))"));
    for name in ["flag.glsl", "saved.glsl", "cube.glsl"] {
        assert_green(&sandbox, name);
    }
    sandbox.write("web.glsl", shader("#iChannel2 \"https://example.invalid/wall.png\"", lower));
    let (picture, printed) = render(&sandbox, "web.glsl --input flag.png");
    assert!(printed.contains("it is never fetched"), "{printed}");
    assert_eq!(picture.get_pixel(0, 0).0, GREEN);
    sandbox.write("lost.glsl", shader("#iChannel2 \"file://lost.png\"", lower));
    assert!(sandbox.fails(1, "import lost.glsl").contains("lost.png"));
    assert!(!sandbox.path("lost.sjon").exists());
}

#[test]
fn a_long_chain_of_shaders_is_refused() {
    let shader = |next: usize| {
        format!("#iChannel0 \"file://{next}.glsl\"\nvoid main() {{ texture(iChannel0, vec2(0)); }}")
    };
    let files: HashMap<_, _> = (0..1000).map(|n| (format!("{n}.glsl"), shader(n + 1).into_bytes())).collect();
    let report =
        pngine::compile("a.glsl", shader(0).as_bytes(), &files, &pngine::Target::default()).unwrap_err();
    assert!(report.render(false).contains("the limit of 64 buffers and shaders"), "{report}");
}

#[test]
fn sixteen_channels_are_bound_by_name_whether_or_not_they_are_declared() {
    let sandbox = Sandbox::new();
    save_image(&sandbox, "dim.png", |_| [0, 15, 0, 255]);
    let document = |count: usize| {
        let sum: String = (1..count).map(|n| format!(" + texture(p{n}, vec2(.5))")).collect();
        let channels: String =
            (1..count).map(|n| format!("(channel :name p{n} :file \"dim.png\")")).collect();
        format!(
            r#"(pass-graph (pass :name main
              :glsl "uniform sampler2D p7, first; void main() {{ gl_FragColor = 2. * texture(first, vec2(.5)){sum}; }}"
              (channel :index 0 :file "dim.png") {channels}))"#
        )
    };
    assert_green(sandbox.write("a.sjon", document(16)), "a.sjon");
    assert!(
        sandbox
            .write("a.sjon", document(17))
            .fails(1, "validate a.sjon")
            .contains("the limit of 16 channels")
    );
    let mistakes = [
        ("(channel :from black)", "needs `:index` or `:name`"),
        ("(channel :index 0 :name a :from black)", "not both"),
        ("(channel :name a-b :from black)", "GLSL cannot call a sampler `a-b`"),
        ("(channel :name a :from black) (channel :name a :from black)", "two channels with the name `a`"),
        (
            "(channel :index 1 :from black) (channel :name iChannel1 :from black)",
            "two channels with the index 1",
        ),
    ];
    for (channels, message) in mistakes {
        sandbox.write(
            "a.sjon",
            format!(r#"(pass-graph (pass :name main :glsl "void main() {{}}" {channels}))"#),
        );
        assert!(sandbox.fails(1, "validate a.sjon").contains(message), "{channels}");
    }
}

#[test]
fn a_document_can_state_each_of_the_translators_dialects() {
    for dialect in pngine_glsl::Dialect::all() {
        let document = format!(r#"(pass-graph (pass :name main :dialect {} :glsl "@"))"#, dialect.name());
        let report =
            pngine::compile("a.sjon", document.as_bytes(), &HashMap::new(), &pngine::Target::default())
                .unwrap_err();
        assert!(report.render(false).contains("the character `@`"), "{report}");
    }
}

#[test]
fn a_fixture_with_a_part_cut_out_is_judged_without_a_fault() {
    let folder = Folder::new(repository("fixtures/dialects"));
    let mut dice = Dice(1);
    for path in fixtures() {
        let whole = std::fs::read(path).unwrap();
        for _ in 0..12 {
            let start = dice.below(whole.len());
            let end = whole.len().min(start + 1 + dice.below(12));
            assert_glsl_is_judged(&[&whole[..start], &whole[end..]].concat(), &folder);
        }
    }
}

#[test]
fn bare_glsl_reads_a_picture_that_it_is_given() {
    let sandbox = Sandbox::new();
    sandbox.write("a.glsl", "void mainImage(out vec4 c, vec2 p) { c = texture(iChannel0, p); }");
    image::RgbImage::from_pixel(2, 2, image::Rgb([0, 255, 0])).save(sandbox.path("in.png")).unwrap();
    for (verb, output) in [("render", "drawn.png"), ("pack", "packed.png")] {
        let messages = sandbox.ok(&format!("{verb} a.glsl --input in.png -s 2x2 -o {output}")).stderr;
        assert!(!messages.contains("reads as black"), "{messages}");
        assert_eq!(sandbox.picture(output)[(0, 0)].0, [0, 255, 0, 255]);
    }
    assert!(sandbox.ok("validate a.glsl").stderr.contains("reads as black"));
}
