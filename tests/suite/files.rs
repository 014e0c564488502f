//! Files as people save, send and damage them, and the paths that a document may read.

use crate::support::*;

const DOCUMENT: &str = "; café 漢字\n(shader-module :name code :file \"señal 色.wgsl\")
(render-pipeline :name p :layout auto (vertex :module code)\n  (fragment :module code (target :format preferred-canvas-format)))
(render-pass :name r :pipeline p (color-attachment :view context-current-texture :load-op clear :store-op store)
  (draw :vertex-count 3))\n(frame :name f :perform [r])\n";
const WGSL: &str = "// ñ 色\n@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);\n}
@fragment fn fs() -> @location(0) vec4f { let 色 = 0.5; return vec4f(色, 1, 0, 1); }\n";

const SAVINGS: [fn(&str) -> String; 6] = [
    str::to_owned,
    |text| text.replace('\n', "\r"),
    |text| format!("\u{FEFF}{text}"),
    |text| text.replace('\n', "\r\n"),
    |text| text.replace("  ", "\t"),
    |text| text.trim_end().into(),
];

fn packed(sandbox: &Sandbox) -> Vec<u8> {
    sandbox.write("art.sjon", shader("return vec4f(0, 1, 0, 1);")).ok("pack art.sjon --poster none");
    sandbox.read("art.png")
}

#[test]
fn however_it_is_saved_a_document_gives_the_same_picture() {
    for save in SAVINGS {
        let sandbox = Sandbox::new();
        sandbox
            .write("a.sjon", save(DOCUMENT))
            .write("señal 色.wgsl", save(WGSL))
            .ok("render a.sjon -s 4x4 -o a.png");
        assert_near(sandbox.picture("a.png").get_pixel(1, 1).0, [128, 255, 0, 255], 1);
    }
}

#[test]
fn however_it_is_saved_errors_have_the_same_line_and_column() {
    for save in SAVINGS {
        let sandbox = Sandbox::new();
        sandbox.write(
            "a.sjon",
            save("#| é漢 |# (sampler :name s :filter 1)\n(shader-module :name m :file \"m.wgsl\")\n"),
        );
        sandbox.write("m.wgsl", save("// é\n/* 漢 */ const a = b;\n"));
        let messages = sandbox.fails(1, "validate a.sjon");
        assert!(messages.contains("a.sjon:1:27") && messages.contains("m.wgsl:2:19"), "{messages}");
    }
}

#[test]
fn other_encodings_and_typography_are_named() {
    let utf16: Vec<u8> = "\u{FEFF}(frame)".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cases: [(&[u8], &str); 6] = [
        (&utf16, "UTF-16"),
        (b"; caf\xE9\n", "Latin-1"),
        ("(data :name d :file “x”)".as_bytes(), "curly"),
        ("(data\u{A0}:name d)".as_bytes(), "non-breaking"),
        (b"(data :name d :float32 [.5])", "0.5"),
        (b"(data :name d :float32 [1, 2])", "comma"),
    ];
    for (text, cause) in cases {
        let messages = Sandbox::new().write("a.sjon", text).fails(1, "validate a.sjon");
        assert!(messages.contains(cause) && messages.contains("a.sjon:1:"), "{messages}");
    }
}

#[test]
fn what_chat_apps_do_to_a_png_is_told_apart() {
    let sandbox = Sandbox::new();
    let file = packed(&sandbox);
    for (format, name) in [(image::ImageFormat::Png, "stripped"), (image::ImageFormat::WebP, "webp")] {
        sandbox.picture("art.png").save_with_format(sandbox.path(&format!("{name}.png")), format).unwrap();
    }
    for verb in ["render -o out.png", "unpack -o out.sjon", "validate", "inspect"] {
        assert!(
            sandbox
                .fails(1, &format!("{verb} stripped.png"))
                .contains("probably re-encoded; ask for the original file")
        );
        assert!(sandbox.fails(1, &format!("{verb} webp.png")).contains("this is a WebP"));
    }
    sandbox
        .write("appended.png", [&file[..], b"tracking data"].concat())
        .ok("render appended.png -s 2x2 -o out.png");
    assert_eq!(sandbox.picture("out.png").get_pixel(0, 0).0, [0, 255, 0, 255]);
}

#[test]
fn a_file_of_another_kind_is_named_and_never_quoted() {
    let cases: [(&[u8], &str); 6] = [
        (b"<!DOCTYPE html>\n<html><body>Sign in</body></html>", "this is a web page, not a PNG"),
        (b"BM\x46\0\0\0\0\0\0\0\x36\0", "a BMP"),
        (b"PK\x03\x04\x14\0\x9A", "a zip archive"),
        (b"\x01\x9A\xF3\x02", "a binary file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "a Git LFS pointer"),
        (b"Not Found", "not a PNG"),
    ];
    for (bytes, name) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("art.png", bytes);
        for verb in ["validate", "inspect", "pack -o out.png", "unpack", "html", "render -o out.png", "play"]
        {
            let message = sandbox.fails(1, &format!("{verb} art.png"));
            assert!(message.contains(name) && message.lines().count() == 1, "{verb}: {message}");
        }
    }
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", "(shader-module :name m :file \"m.wgsl\")").write("m.wgsl", cases[2].0);
    let message = sandbox.fails(1, "validate a.sjon");
    assert!(message.contains("a zip archive") && !message.contains("PK"), "{message}");
}

#[test]
fn an_exported_page_is_taken_wherever_a_png_is() {
    let sandbox = Sandbox::new();
    packed(&sandbox);
    sandbox.ok("html art.png");
    let page = String::from_utf8(sandbox.read("art.html")).unwrap();
    sandbox
        .write("saved.htm", format!("\u{FEFF}{}", page.replace('\n', "\r\n").replace(" src=", "\r\n  src=")));
    for verb in
        ["validate", "inspect", "unpack", "html -o b.html", "render -s 2x2 -o out.png", "diff art.png"]
    {
        sandbox.ok(&format!("{verb} saved.htm"));
    }
    sandbox.ok("pack saved.htm --poster none");
    assert!(sandbox.read("saved.png") == sandbox.read("art.png"));
    sandbox.write("cut.html", &page[..page.find("base64,").unwrap() + 40]);
    assert!(sandbox.fails(1, "validate cut.html").contains("cut short"));
}

#[test]
fn an_input_is_told_by_its_bytes_and_its_chunk_by_nothing_else() {
    let (here, there) = (Sandbox::new(), Sandbox::new());
    let file = packed(&here);
    there
        .write("deep/er/other.png", here.read("art.sjon"))
        .ok("pack deep/er/other.png --poster none -o program.sjon");
    assert!(there.read("program.sjon") == file);
    there.ok("unpack program.sjon -o -");
}

#[cfg(unix)]
#[test]
fn a_document_reads_only_regular_files_inside_its_root() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.bin", "hush").write("art/inner/fine.bin", "fine");
    std::os::unix::fs::symlink("../secret.bin", sandbox.path("art/link.bin")).unwrap();
    std::os::unix::fs::symlink("..", sandbox.path("art/up")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(sandbox.path("art/pipe")).status().unwrap().success());
    let reading = |path: &str| sandbox.write("art/a.sjon", format!("(data :name d :file {path:?})"));

    let absolute = sandbox.path("secret.bin");
    for path in
        ["../secret.bin", "inner/../../secret.bin", absolute.to_str().unwrap(), "link.bin", "up/secret.bin"]
    {
        assert!(reading(path).fails(1, "validate art/a.sjon").contains("outside the folder"), "{path}");
        reading(path).ok("validate art/a.sjon --root .");
    }
    assert!(reading("../absent.bin").fails(1, "validate art/a.sjon").contains("outside the folder"));
    for path in ["pipe", "inner"] {
        assert!(reading(path).fails(1, "validate art/a.sjon").contains("not a regular file"), "{path}");
    }
    reading("inner/../inner/fine.bin").ok("validate art/a.sjon");
}

#[cfg(unix)]
#[test]
fn control_characters_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    let name = "\u{1b}]0;owned\u{7}.sjon";
    sandbox.write(name, "(data :name d :file \"\\u{1b}[2J\\u{9b}\") ; \u{1b}[31m \u{202E} \u{7}\r!");
    for verb in ["validate", "validate --json", "pack", "unpack", "inspect", "diff missing.png"] {
        let Ran { stdout, stderr } = finish(sandbox.command(verb).arg(name).env_remove("NO_COLOR"), 1);
        let all = stderr + &String::from_utf8(stdout).unwrap();
        assert!(all.chars().all(|c| c == '\n' || !(c.is_control() || c == '\u{202E}')), "{verb}: {all:?}");
    }
}

#[test]
fn constant_vectors_that_naga_would_mistranslate_draw_right() {
    let sandbox = Sandbox::new();
    let body =
        "let tint = TINT; let both = vec4f(vec3f(vec2f(), 0.25), 1); return both + BLACK + vec4f(tint, 0);";
    let declarations = "const TINT = vec3f(1, 0.5, 0); const BLACK = vec4f(vec3f(), 0); @fragment";
    sandbox.write("a.sjon", shader(body).replace("@fragment", declarations));
    for flags in ["", "--minify"] {
        assert_eq!(sandbox.ok(&format!("pack a.sjon -s 2x2 {flags}")).stderr, "");
        assert_near(sandbox.picture("a.png").get_pixel(0, 0).0, [255, 128, 64, 255], 1);
    }
}
