//! The command line as scripts rely on it: exit codes, pipes, JSON, and which files may be replaced.

use std::fs::File;
use std::process::Stdio;

use serde_json::{Value, json};

use crate::support::*;

const WITH_ASSET: &str =
    "(data :name table :file \"table.bin\") (buffer :name b :usage [storage] :data table)
(frame :name main :perform [])";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("art.sjon", shader("return vec4f(1);"))
        .write("asset.sjon", WITH_ASSET)
        .write("table.bin", "12345");
    sandbox
}

fn json_lines(bytes: &[u8]) -> Vec<Value> {
    std::str::from_utf8(bytes).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn wrong_usage_is_2_and_a_missing_input_is_1() {
    for arguments in [
        "",
        "frob",
        "pack",
        "pack art.sjon -s 0x5",
        "pack art.sjon --fps 0",
        "pack art.sjon -t -1",
        "pack art.sjon --set a",
    ] {
        sandbox().fails(2, arguments);
    }
    assert!(sandbox().fails(1, "pack absent.sjon").contains("cannot read absent.sjon"));
}

#[test]
fn a_slip_gets_one_error_and_a_way_out() {
    let sandbox = sandbox();
    sandbox.write("sky.wgsl", "fn f() {}").write("box.obj", "# a box\nv 0 0 0");
    for (code, arguments, way_out) in [
        (2, "art.sjon", "pngine play FILE"),
        (2, "compile art.sjon", "pngine pack FILE"),
        (2, "pack art.sjon out.png", "put `-o` before it"),
        (2, "pack art.sjon --width 64", "-s 1280x720"),
        (2, "pack art.sjon --set tint=1 0 0", "no spaces"),
        (1, "validate .", "it is a folder"),
        (1, "validate art", "add `.sjon`"),
        (1, "validate sky.wgsl", "@fragment fn fs"),
        (1, "validate box.obj", "(mesh :file"),
        (1, "new art", "--force"),
    ] {
        let message = sandbox.fails(code, arguments);
        assert!(message.contains(way_out) && message.matches("error").count() == 1, "{arguments}: {message}");
    }
    assert!(!sandbox.fails(1, "new art").contains("-o"));
}

#[test]
fn only_drawing_needs_a_gpu_and_its_absence_is_3() {
    let sandbox = sandbox();
    image::RgbImage::from_pixel(5, 3, image::Rgb([9, 9, 9])).save(sandbox.path("photo.jpg")).unwrap();
    let without_gpu =
        |arguments, code| finish(sandbox.command(arguments).env("WGPU_BACKEND", "gl"), code).stderr;
    assert!(without_gpu("pack art.sjon", 3).contains("install"));
    assert!(!sandbox.path("art.png").exists());
    for arguments in [
        "validate art.sjon",
        "pack art.sjon --poster none",
        "inspect art.png",
        "pack art.sjon --poster photo.jpg",
    ] {
        without_gpu(arguments, 0);
    }
    assert_eq!(sandbox.picture("art.png").dimensions(), (5, 3));
    assert!(
        finish(sandbox.command("pack art.sjon").env("WGPU_ADAPTER_NAME", "no such"), 3)
            .stderr
            .contains("WGPU_ADAPTER_NAME")
    );
}

#[test]
fn a_document_with_no_frame_validates_but_does_not_pack() {
    let sandbox = sandbox();
    let ran = sandbox.write("empty.sjon", "(sampler :name s)").ok("validate --strict empty.sjon");
    assert!(ran.stderr.contains("cannot be drawn"), "{}", ran.stderr);
    let message = sandbox.fails(1, "pack empty.sjon --poster none");
    assert!(message.contains("no frame") && message.contains("empty.sjon:1:1"), "{message}");
}

#[test]
fn pack_replaces_only_its_own_output_unless_told_to() {
    let sandbox = sandbox();
    sandbox.ok("pack art.sjon --poster none");
    sandbox.ok("pack art.sjon --poster none --minify");
    sandbox.write("art.png", "a photograph");
    assert!(sandbox.fails(1, "pack art.sjon --poster none").contains("--force"));
    assert_eq!(sandbox.read("art.png"), b"a photograph");
    sandbox.ok("pack art.sjon --poster none --force");
    sandbox.write("other.png", "").ok("pack art.sjon --poster none -o other.png");
    assert_eq!(sandbox.read("other.png"), sandbox.read("art.png"));
}

#[test]
fn no_flag_overwrites_an_input_or_an_asset() {
    let sandbox = sandbox();
    sandbox.ok("pack art.sjon --poster none");
    let before = ["asset.sjon", "table.bin", "art.png"].map(|name| sandbox.read(name));
    for arguments in [
        "pack asset.sjon --poster none --force -o ./asset.sjon",
        "pack asset.sjon --poster none --force -o table.bin",
        "pack art.sjon --poster art.png --force",
        "pack art.png --poster none --force",
        "render art.png -o art.png",
        "unpack art.png --force -o art.png",
        "diff art.png art.png -o art.png",
    ] {
        assert!(sandbox.fails(1, arguments).contains("one of this command's inputs"), "{arguments}");
    }
    assert_eq!(["asset.sjon", "table.bin", "art.png"].map(|name| sandbox.read(name)), before);
}

#[test]
fn unpack_keeps_documents_and_other_peoples_assets() {
    let sandbox = sandbox();
    sandbox.ok("pack asset.sjon --poster none");
    let before = sandbox.list();
    assert!(sandbox.fails(1, "unpack asset.png").contains("asset.sjon is in the way"));
    assert!(sandbox.fails(1, "unpack asset.png -o -").contains("has assets"));
    assert_eq!(sandbox.list(), before);

    sandbox.write("out/copy-table.bin", "mine");
    assert!(sandbox.fails(1, "unpack asset.png -o out/copy.sjon").contains("copy-table.bin is in the way"));
    assert!(!sandbox.path("out/copy.sjon").exists());
    sandbox.ok("unpack asset.png -o out/copy.sjon --force");
    sandbox.ok("unpack asset.png -o out/copy.sjon");
    assert_eq!(sandbox.read("out/copy-table.bin"), b"12345");
}

#[cfg(unix)]
#[test]
fn an_unpacked_asset_never_goes_through_a_link() {
    let sandbox = sandbox();
    sandbox.write("precious", "keep").ok("pack asset.sjon --poster none");
    std::os::unix::fs::symlink("precious", sandbox.path("copy-table.bin")).unwrap();
    sandbox.ok("unpack asset.png -o copy.sjon --force");
    assert_eq!([sandbox.read("precious"), sandbox.read("copy-table.bin")], [&b"keep"[..], b"12345"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
    let sandbox = sandbox();
    let noise: Vec<u8> = (0..200_000_u32)
        .map(|index| (index.wrapping_mul(index).wrapping_mul(2_654_435_761) >> 19) as u8)
        .collect();
    sandbox.write("table.bin", noise).write("out.png", "old");
    let before = sandbox.list();
    let limited = |prelude| {
        sandbox.limited(&format!("{prelude} ulimit -f 8"), "pack asset.sjon --poster none -o out.png --force")
    };
    assert!(finish(&mut limited("trap '' XFSZ;"), 1).stderr.contains("cannot write"));
    assert_eq!((sandbox.list(), sandbox.read("out.png")), (before, b"old".into()));
    // The signal would kill the process in the middle of its write, were it not caught.
    assert!(finish(&mut limited("ulimit -c 0;"), 1).stderr.contains("cannot write"));
    assert_eq!(sandbox.read("out.png"), b"old");
    assert!(sandbox.fails(1, "pack art.sjon --poster none -o absent/out.png").contains("cannot write"));
}

#[test]
fn commands_chain_through_pipes() {
    let sandbox = sandbox();
    let pipe = |arguments, from| {
        finish(sandbox.command(arguments).stdin(File::open(sandbox.path(from)).unwrap()), 0).stdout
    };
    sandbox.write("one", pipe("pack - --poster none -o -", "art.sjon"));
    sandbox.write("two", pipe("unpack -", "one"));
    assert!(pipe("pack - --poster none", "two") == sandbox.read("one"));

    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(finish(sandbox.command("unpack one -o -").stdout(Stdio::from(writer)), 0).stderr, "");
}

#[test]
fn validate_reports_each_input_and_strict_fails_on_warnings() {
    let sandbox = sandbox();
    sandbox.write("bad.sjon", "\n (bufer :name b)").ok("validate asset.sjon");
    assert!(sandbox.fails(1, "validate --strict asset.sjon").contains("warning"));
    let ran = finish(&mut sandbox.command("validate --json art.sjon bad.sjon absent.sjon"), 1);
    let lines = json_lines(&ran.stdout);
    assert_eq!(lines[0], json!({"file": "art.sjon", "ok": true, "diagnostics": []}));
    let expected = json!([{
        "severity": "error", "message": "there is no form called `bufer`", "file": "bad.sjon",
        "line": 2, "column": 3, "end_line": 2, "end_column": 8,
        "code": "unknown-form", "hint": "did you mean `buffer`?",
        "fix": {
            "title": "Replace `bufer` with `buffer`", "text": "buffer", "file": "bad.sjon",
            "line": 2, "column": 3, "end_line": 2, "end_column": 8,
        },
    }]);
    assert_eq!(
        (&lines[1]["ok"], &lines[1]["diagnostics"], &lines[2]["ok"]),
        (&json!(false), &expected, &json!(false))
    );
    for verb in ["pack", "render -o out.png"] {
        assert_eq!(sandbox.fails(1, &format!("{verb} bad.sjon")), sandbox.fails(1, "validate bad.sjon"));
    }
}

#[test]
fn inspect_lists_what_is_inside() {
    let sandbox = sandbox();
    let code = "struct P { tint: vec3f } var<uniform> p: P; @fragment fn fs() -> @location(0) vec4f { return vec4f(p.tint, pngine.time); }";
    sandbox.write("p.sjon", format!("(pass-graph (pass :name main :code \"{code}\"))"));
    assert!(sandbox.fails(1, "pack p.sjon --set tnit=1").contains("`tint`"));
    assert!(
        sandbox
            .ok("pack p.sjon --poster none --set tint=1,0.5,0 --set time=3")
            .stderr
            .contains("overwrites `time`")
    );
    let summary = &json_lines(&sandbox.ok("inspect p.png --json").stdout)[0];
    assert_eq!(
        (&summary["chunks"][1]["name"], &summary["chunks"][1]["bytes"]),
        (&json!("pnGp"), &summary["program_bytes"])
    );
    let tint = json!({"name": "tint", "type": "vec3<f32>", "numbers": 3, "value": [1.0, 0.5, 0.0], "overwritten": false, "keyed": false});
    assert!(summary["uniforms"].as_array().unwrap().contains(&tint));
    assert_eq!(summary["frames"][0]["steps"][1]["name"], "main");
    assert!(String::from_utf8(sandbox.ok("inspect p.sjon").stdout).unwrap().contains("render-pipeline"));
}

#[test]
fn diff_compares_within_a_tolerance() {
    let sandbox = sandbox();
    let mut picture = RgbaImage::from_pixel(4, 2, image::Rgba([40, 40, 40, 255]));
    picture.save(sandbox.path("a.png")).unwrap();
    picture.put_pixel(3, 1, image::Rgba([40, 46, 40, 255]));
    picture.save(sandbox.path("b.png")).unwrap();
    RgbaImage::new(2, 4).save(sandbox.path("c.png")).unwrap();
    sandbox.ok("diff a.png b.png --tolerance 6");
    assert!(sandbox.fails(1, "diff a.png b.png --tolerance 5 -o d.png").contains("12.50%"));
    let shown = sandbox.picture("d.png");
    assert_eq!([shown.get_pixel(0, 0).0, shown.get_pixel(3, 1).0], [[10, 10, 10, 255], [131, 0, 0, 255]]);
    assert!(sandbox.fails(1, "diff a.png c.png").contains("4x2 and 2x4"));
}

#[test]
fn new_writes_each_template_and_keeps_an_existing_document() {
    let sandbox = sandbox();
    for template in
        ["shader", "effect", "mesh", "simulation", "reaction", "particles", "fluid", "path-tracer", "game"]
    {
        sandbox.ok(&format!("new my.{template} --template {template}"));
        sandbox.ok(&format!("validate --strict my.{template}.sjon"));
    }
    assert!(sandbox.fails(1, "new art").contains("art.sjon is in the way"));
    sandbox.ok("new art.sjon --force");
    assert_eq!(sandbox.read("art.sjon"), sandbox.read("my.shader.sjon"));
}

#[test]
fn every_verb_has_examples_completions_and_a_place_in_the_manual() {
    let (sandbox, manual) = (sandbox(), std::fs::read_to_string(repository("docs/cli.md")).unwrap());
    let completions = String::from_utf8(sandbox.ok("completions bash").stdout).unwrap();
    for verb in "new play pack unpack render validate inspect diff html completions".split(' ') {
        let help = String::from_utf8(sandbox.ok(&format!("{verb} --help")).stdout).unwrap();
        assert!(help.contains(&format!("  pngine {verb} ")) && completions.contains(verb), "{verb}");
        let flags = help.lines().filter_map(|line| {
            line.trim().trim_start_matches(|c| c != '-').split(' ').take(2).find(|w| w.starts_with("--"))
        });
        for flag in flags.map(|flag| flag.trim_end_matches(|c: char| !c.is_alphanumeric())) {
            assert!(manual.contains(flag), "docs/cli.md lacks {verb}'s {flag}");
        }
    }
}

#[cfg(unix)]
#[test]
fn unpack_writes_more_assets_than_may_be_open_at_once() {
    let sandbox = Sandbox::new();
    let mut text = String::from("(frame :name main :perform [])");
    for index in 0..100 {
        sandbox.write(&format!("{index}.bin"), index.to_string());
        text += &format!("(data :name d{index} :file \"{index}.bin\")");
        text += &format!("(buffer :name b{index} :usage [storage] :data d{index})");
    }
    sandbox.write("a.sjon", text).write("out/keep", "").ok("pack a.sjon --poster none");
    finish(&mut sandbox.limited("ulimit -n 32", "unpack a.png -o out/b.sjon"), 0);
    assert_eq!(sandbox.read("out/b-d99.bin"), b"99");
}

#[test]
fn a_shader_may_have_txt_after_its_extension() {
    let glsl = "void mainImage(out vec4 color, vec2 at) { color = vec4(0, 1, 0, 1); }";
    let wgsl = "@fragment fn fs() -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }";
    for (name, code) in [("a.glsl.txt", glsl), ("a.FRAG.TXT", glsl), ("a.Wgsl.txt", wgsl)] {
        let sandbox = Sandbox::new();
        sandbox.write(name, code).ok(&format!("pack {name} -s 2x2"));
        assert_eq!(sandbox.picture("a.png")[(0, 0)].0, [0, 255, 0, 255], "{name}");
        assert!(String::from_utf8(sandbox.ok("unpack a.png -o -").stdout).unwrap().contains(code));
    }
    for (code, extension) in [(glsl, "`.glsl`"), (wgsl, "`.wgsl`")] {
        let message = Sandbox::new().write("a.txt", format!("// Green.\n{code}")).fails(1, "validate a.txt");
        assert!(message.contains(extension) && message.matches("error").count() == 1, "{message}");
    }
}
