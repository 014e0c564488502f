//! Pieces inside pieces.

use std::path::Path;

use pngine::engine::Soundtrack;
use pngine::{CANVAS_FORMAT, Program};

use crate::rig::{Rig, compile, try_compile};
use crate::support::*;

/// Paints the time in hundredths, the number of the draw, and ten times whether it is the first at its size.
fn clock() -> String {
    shader("return vec4f(pngine.time * 100, f32(pngine.frame), f32(pngine.resized) * 10, 255) / 255;")
}

/// A graph whose one pass shows each of these layers in a column of 8 pixels.
fn columns(names: &[&str]) -> String {
    let colors: Vec<_> = names.iter().map(|name| format!("textureLoad({name}, vec2u(), 0)")).collect();
    let body = format!("return array({})[min(u32(at.x) / 8, {})];", colors.join(", "), names.len() - 1);
    format!("(canvas :alpha-mode premultiplied) {}", shader(&body))
}

#[track_caller]
fn with_files(document: &str, files: &[(&str, &str)]) -> Program {
    let files: Vec<_> = files.iter().map(|(name, text)| (*name, text.as_bytes())).collect();
    try_compile(document, &files).unwrap_or_else(|errors| panic!("{errors}"))
}

/// Plays the packed piece alone, and as a layer of a layer at a quarter of the canvas's size.
fn assert_draws_as_it_does_alone(sandbox: &Sandbox, original: &Path) {
    let copy = |name| {
        shader(&format!("let c = textureLoad({name}, vec2u(at.xy), 0); return vec4f(c.rgb * c.a, c.a);"))
    };
    let around = |name, file| {
        format!(
            "(canvas :alpha-mode premultiplied) (piece :name {name} :file \"{file}\" :scale 0.5) {}",
            copy(name)
        )
    };
    sandbox
        .write("middle.sjon", around("inner", "piece.png"))
        .write("outer.sjon", around("middle", "middle.sjon"));
    sandbox.ok("render piece.png -s 64x64 -t 1 --fps 5 -o alone.png");
    sandbox.ok("render outer.sjon -s 256x256 -t 1 --fps 5 -o layered.png");
    let layered = sandbox.picture("layered.png");
    for (x, y, alone) in sandbox.picture("alone.png").enumerate_pixels() {
        assert_eq!(layered[(x, y)], *alone, "{original:?} at ({x}, {y})");
    }
}

#[test]
fn every_form_draws_in_a_layer_what_it_draws_alone() {
    for path in files("fixtures/language", "sjon") {
        let sandbox = Sandbox::new();
        finish(sandbox.command("pack --poster none -o piece.png").arg(&path), 0);
        assert_draws_as_it_does_alone(&sandbox, &path);
    }
}

#[test]
fn every_frozen_file_comes_out_of_a_layer_as_it_went_in() {
    for path in files("fixtures/v1", "png") {
        let file = std::fs::read(&path).unwrap();
        let files = std::collections::HashMap::from([("old.png".to_string(), file.clone())]);
        let document = b"(piece :name a :file \"old.png\") (piece :name b :file \"old.png\")";
        let compiled = pngine::compile("twice.sjon", document, &files, &Default::default());
        let compiled = compiled.unwrap_or_else(|report| panic!("{path:?}: {}", report.render(false)));
        let packed =
            compiled.program.with_source(&compiled.source, pngine::Comments::Omit).embed(&file).unwrap();

        let unpacked = Program::from_png(&packed).unwrap().unpack("twice");
        assert_eq!(unpacked.warnings, [], "{path:?}");
        let [(name, layer)] = &unpacked.assets[..] else { panic!("{path:?} is not one file") };
        assert_eq!(name, "twice-a.png");
        let [before, after] = [&file, layer].map(|file| Program::from_png(file).unwrap());
        assert_eq!((before.meta(), before.fps()), (after.meta(), after.fps()), "{path:?}");
        let text = |program: &Program| program.unpack_unchecked("x").map(|it| it.document);
        assert_eq!(text(&before), text(&after), "{path:?}");
    }
}

#[test]
fn files_of_the_first_release_play_as_layers() {
    for path in files("fixtures/v1", "png").into_iter().step_by(4) {
        let sandbox = Sandbox::new();
        sandbox.write("piece.png", std::fs::read(&path).unwrap());
        assert_draws_as_it_does_alone(&sandbox, &path);
    }
}

#[test]
fn two_copies_share_no_wasm_memory_and_store_their_files_once() {
    let sandbox = Sandbox::new();
    finish(
        sandbox.command("pack --poster none -o piece.png").arg(repository("fixtures/language/wasm.sjon")),
        0,
    );
    let second = shader("return textureLoad(b, vec2u(at.xy), 0) + 0 * textureLoad(a, vec2u(), 0);");
    sandbox.write(
        "twice.sjon",
        format!("(piece :name a :file \"piece.png\") (piece :name b :file \"piece.png\") {second}"),
    );
    sandbox.ok("render piece.png -s 64x64 -t 1 --fps 5 -o alone.png");
    sandbox.ok("render twice.sjon -s 64x64 -t 1 --fps 5 -o layered.png");
    assert!(sandbox.picture("alone.png") == sandbox.picture("layered.png"));

    let data = |name: &str| {
        let summary: serde_json::Value =
            serde_json::from_slice(&sandbox.ok(&format!("inspect --json {name}")).stdout).unwrap();
        summary["parts"][1]["count"].as_u64().unwrap()
    };
    assert_eq!(data("twice.sjon"), data("piece.png"));
}

#[test]
fn a_layer_runs_by_its_own_clock_during_its_span_and_is_blank_outside_it() {
    let document = format!("(piece :name a :file \"clock.sjon\" :during [0.1 0.3]) {}", columns(&["a"]));
    let mut rig = Rig::new(&with_files(&document, &[("clock.sjon", &clock())]));
    // The last two times go back, as a scrub does.
    let seen = [0.0, 0.1, 0.2, 0.1 + 0.2, 0.4, 0.25, 0.05].map(|time| rig.draw(time)[(0, 0)].0);
    assert_eq!(seen, [[0; 4], [0, 0, 10, 255], [10, 6, 0, 255], [0; 4], [0; 4], [15, 9, 0, 255], [0; 4]]);
}

#[test]
fn skipped_draws_count_for_a_layer_only_from_its_start() {
    let inner = "(piece :name clock :file \"clock.sjon\" :during [0.25 9])";
    let document = format!(
        "(piece :name a :file \"clock.sjon\") (piece :name b :file \"clock.sjon\" :during [0.5 9])
         (piece :name c :file \"inner.sjon\" :during [0.5 9]) {}",
        columns(&["a", "b", "c"])
    );
    let program = with_files(&document, &[("clock.sjon", &clock()), ("inner.sjon", inner)]);
    let (mut drawn, mut skipped) = (Rig::new(&program), Rig::new(&program));
    (0..60).for_each(|draw| _ = drawn.draw(f64::from(draw) / 60.0));
    skipped.engine.skip_to(60);
    assert_eq!(skipped.engine.next_draw(), 60);
    let picture = skipped.draw(1.0);
    assert_eq!(
        [0, 8, 16].map(|x| picture[(x, 0)].0),
        [[100, 60, 0, 255], [50, 30, 0, 255], [25, 15, 0, 255]]
    );
    assert!(picture == drawn.draw(1.0));
}

#[test]
fn a_layer_that_carries_state_stops_skipping_and_follows_a_resize_and_a_reload() {
    let counter = counting("f32(count), inputs.y, inputs.z, 255");
    let document = format!("(piece :name a :file \"count.sjon\" :scale 0.5) {}", columns(&["a"]));
    let mut rig = Rig::new(&with_files(&document, &[("count.sjon", &counter)]));
    assert!(rig.engine.is_stateful());
    assert_eq!(rig.draw(0.0)[(0, 0)].0, [1, 32, 32, 255]);
    rig.retarget(50, 21, CANVAS_FORMAT);
    assert_eq!(rig.draw(0.0)[(0, 0)].0, [2, 25, 11, 255]);
    let edited = counting("f32(count), inputs.x * 0, 0, 255");
    assert!(rig.engine.reload(&with_files(&document, &[("count.sjon", &edited)])).unwrap());
    assert_eq!(rig.draw(0.0)[(0, 0)].0, [3, 0, 0, 255]);
}

#[test]
fn motion_blur_steps_a_layer_once_for_each_frame() {
    let sandbox = Sandbox::new();
    sandbox.write("count.sjon", counting("f32(count), inputs.x * 0, 0, 255"));
    sandbox.write("outer.sjon", "(timeline :fps 10) (piece :name a :file \"count.sjon\")");
    sandbox.ok("render outer.sjon -s 8x8 -t 0.5 --motion-blur 4 -o blurred.png");
    assert_near(sandbox.picture("blurred.png")[(0, 0)].0, [6, 0, 0, 255], 0);
}

#[test]
fn a_layers_sound_plays_from_its_start_to_its_end() {
    let ramp = format!(
        "(audio :name ramp :duration 4 :code \"fn sound(sample: u32, time: f32) -> vec2f {{ return vec2f(0.1 + time / 10); }}\") {}",
        clock()
    );
    let inner = "(piece :name ramp :file \"ramp.sjon\" :during [0.5 9])";
    let program = with_files(
        "(piece :name a :file \"inner.sjon\" :during [1 2])",
        &[("ramp.sjon", &ramp), ("inner.sjon", inner)],
    );
    assert_eq!(program.sound_duration(), Some(2.0));
    let mut samples = vec![[0.0; 2]; 3 * Soundtrack::RATE as usize];
    Rig::new(&program).engine.soundtrack().unwrap().unwrap().read(0, &mut samples).unwrap();
    let heard = [66_149, 66_150, 88_199, 88_200].map(|sample| (samples[sample][0] * 1000.0).round());
    assert_eq!(heard, [0.0, 100.0, 150.0, 0.0]);
}

const TINT: &str = r#"(meta :title "Tint" :author "Ada" :license "CC-BY-4.0")
(input :name footage)
(uniform :name red :value [0.2] :range [0 1] :label "Red")
(uniform :name blue :value [0.4])
; A note of the author's.
(pass-graph (pass :name main :code """
  @fragment fn fs() -> @location(0) vec4f { return vec4f(params.red, textureLoad(footage, vec2u(), 0).g, params.blue, 1); }"""))
"#;

#[test]
fn a_layers_uniforms_are_the_outer_pieces_under_its_name() {
    let document = format!(
        "(piece :name a :file \"tint.sjon\") (piece :name b :file \"tint.sjon\")
         (uniform :name b.red :value [1]) (uniform :name b.blue :value [0.6] :range [0.5 1]) {}",
        columns(&["a", "b"])
    );
    let program = with_files(&document, &[("tint.sjon", TINT)]);
    let controls: Vec<_> =
        program.controls().into_iter().map(|it| (it.name, it.label, it.value[0], it.range)).collect();
    let wanted = [
        ("a.red", "a: Red", 0.2, [0.0, 1.0]),
        ("b.red", "b: Red", 1.0, [0.0, 1.0]),
        ("b.blue", "b.blue", 0.6, [0.5, 1.0]),
    ];
    assert_eq!(controls, wanted.map(|(name, label, value, range)| (name.into(), label.into(), value, range)));
    assert_eq!(program.inputs(), []);

    let mut rig = Rig::new(&program);
    rig.engine.set_uniform("a.blue", &[1.0]).unwrap();
    let picture = rig.draw(0.0);
    assert_eq!([0, 8].map(|x| picture[(x, 0)].0), [[51, 204, 255, 255], [255, 204, 153, 255]]);
}

#[test]
fn a_fed_piece_that_nothing_reads_is_shown_after_the_graph() {
    let graph = shader("return vec4f(0, 0.6, 0, 1);");
    let document = format!("{graph} (piece :name look :file \"tint.sjon\" (feed :from main))");
    assert_eq!(
        Rig::new(&with_files(&document, &[("tint.sjon", TINT)])).draw(0.0)[(9, 9)].0,
        [51, 153, 102, 255]
    );
}

#[test]
fn a_layer_fed_by_the_last_draw_makes_a_loop() {
    let main = shader("return textureLoad(look, vec2u(), 0) + vec4f(0, 10, 0, 0) / 255;")
        .replace(":name main", ":name main :feedback true");
    let document = format!("(piece :name look :file \"tint.sjon\" (feed :from prev_main)) {main}");
    let mut rig = Rig::new(&with_files(&document, &[("tint.sjon", TINT)]));
    assert!(rig.engine.is_stateful());
    assert_eq!([0.0; 3].map(|time| rig.draw(time)[(0, 0)][1]), [10, 20, 30]);
}

#[test]
fn unpack_gives_each_layer_back_as_the_kind_of_file_that_it_was() {
    let sandbox = Sandbox::new();
    let document = format!(
        "(piece :name a :file \"lib/tint.sjon\")\n(piece :name b :file \"lib/tint.png\" (feed :from a))\n{}",
        columns(&["b"])
    );
    sandbox
        .write("lib/tint.sjon", TINT)
        .write("art.sjon", &document)
        .ok("pack lib/tint.sjon --comments --poster none");
    sandbox.ok("pack art.sjon --poster none --set a.red=0.5 --set b.blue=1");
    assert_eq!(sandbox.write("out/.keep", "").ok("unpack art.png -o out/again.sjon").stderr, "");

    let text = |name| String::from_utf8(sandbox.read(name)).unwrap();
    let renamed = document.replace("lib/tint.sjon", "again-a.sjon").replace("lib/tint.png", "again-b.png");
    let set = "\n(uniform :name a.red :value [0.5])\n\n(uniform :name b.blue :value [1])\n";
    assert_eq!(text("out/again.sjon"), renamed + set);
    assert_eq!(text("out/again-a.sjon"), TINT.replace("; A note of the author's.\n", ""));
    assert!(sandbox.read("out/again-b.png") == sandbox.read("lib/tint.png"));
}

#[test]
fn a_layers_credit_travels_even_when_minified_and_its_text_does_not() {
    let sandbox = Sandbox::new();
    sandbox.write("tint.sjon", TINT).ok("pack tint.sjon --poster none");
    sandbox.write("inner.sjon", "(piece :name tint :file \"tint.png\")");
    sandbox
        .write("art.sjon", "(piece :name look :file \"inner.sjon\" :during [0 2])")
        .ok("pack art.sjon --minify --poster none");
    let listing = String::from_utf8(sandbox.ok("inspect art.png").stdout).unwrap();
    let layers = "layers\n  look               from 0 to 2 s\n  look.tint          \"Tint\", by \"Ada\", licence \"CC-BY-4.0\"\n";
    assert!(listing.ends_with(layers) && !listing.contains("pnGl"), "{listing}");

    sandbox.ok("unpack art.png -o again.sjon");
    sandbox.ok("unpack again-look.png");
    let tint = Program::from_png(&sandbox.read("again-look-tint.png")).unwrap();
    assert_eq!((&*tint.meta().author, &*tint.inputs()[0].name), ("Ada", "footage"));
}

#[test]
fn a_piece_plays_in_an_input_until_that_default_is_dropped() {
    let green = compile(&shader("return vec4f(0, pngine.time, 0, 1);"));
    let layered = compile(TINT).with_input_piece("footage", &green).unwrap();
    assert_eq!(Rig::new(&layered).draw(0.4)[(0, 0)].0, [51, 102, 102, 255]);
    assert!(layered.without_input_default("footage").unwrap() == compile(TINT));
}

#[test]
fn an_error_in_a_layers_document_is_reported_once_with_its_place() {
    let sandbox = Sandbox::new();
    sandbox.write("lib/inner.sjon", "\n(sampler :name soft :filter linear)");
    sandbox.write("lib/middle.sjon", "(piece :name a :file \"inner.sjon\")");
    let messages =
        sandbox.write("art.sjon", "(piece :name a :file \"lib/middle.sjon\")").fails(1, "validate art.sjon");
    let first = "error: this piece has an error, at lib/inner.sjon:2:21: a `sampler` has no key `:filter`\n";
    assert!(messages.starts_with(first), "{messages}");
}

#[test]
fn endless_and_doubling_layers_are_refused_quickly() {
    let sandbox = Sandbox::new();
    let layer = |name: &str, file: String| format!("(piece :name {name} :file \"{file}\")");
    sandbox.write("self.sjon", layer("me", "./self.sjon".into()));
    sandbox
        .write("ping.sjon", layer("a", "sub/pong.sjon".into()))
        .write("sub/pong.sjon", layer("a", "../ping.sjon".into()));
    for level in 0..40 {
        let next = |family| format!("{family}{}.sjon", level + 1);
        sandbox.write(&format!("deep{level}.sjon"), layer("a", next("deep")));
        sandbox
            .write(&format!("double{level}.sjon"), layer("a", next("double")) + &layer("b", next("double")));
    }
    sandbox.write("deep40.sjon", clock()).write("double40.sjon", clock());
    sandbox.ok("validate deep32.sjon");
    sandbox.ok("validate double35.sjon");
    for (name, message) in [
        ("self", "self.sjon` includes itself"),
        ("ping", "pong.sjon` includes itself"),
        ("deep31", "limit of 8 levels"),
        ("double0", "limit of 8 levels"),
        ("double33", "limit of 64 layers"),
    ] {
        let limits = "export MALLOC_ARENA_MAX=1; ulimit -v 800000; ulimit -t 30";
        let messages = finish(&mut sandbox.limited(limits, &format!("validate {name}.sjon")), 1).stderr;
        assert!(messages.contains(message), "{name}: {messages}");
    }
}

const COPY: &str = r#"(input :name footage)
(pass-graph (pass :name main :code "@fragment fn fs() -> @location(0) vec4f { return textureLoad(footage, vec2u(), 0); }"))"#;

fn with_sound(level: f32) -> String {
    format!(
        "(audio :name hum :duration 4 :code \"fn sound(sample: u32, time: f32) -> vec2f {{ return vec2f({level}); }}\")
         (uniform :name red :value [1] :range [0 1]) {}",
        shader("return vec4f(params.red, 0, 0, 1);")
    )
}

#[test]
fn a_layer_that_an_init_step_feeds_runs_after_it() {
    let document = r#"(piece :name copy :file "copy.sjon" (feed :from seed))
        (pass-graph
          (pass :name seed :code "@fragment fn fs() -> @location(0) vec4f { return vec4f(0.2, 0.4, 0.6, 1); }")
          (pass :name main :code "@fragment fn fs() -> @location(0) vec4f { return textureLoad(copy, vec2u(), 0); }"))
        (frame :name first :init [seed] :perform [main])"#;
    let mut rig = Rig::new(&with_files(document, &[("copy.sjon", COPY)]));
    assert_eq!([0.0, 1.0].map(|time| rig.draw(time)[(0, 0)].0), [[51, 102, 153, 255]; 2]);
}

#[test]
fn motion_blur_runs_the_once_pass_of_a_late_layer_once() {
    let sandbox = Sandbox::new();
    let once = r#"(buffer :name total :size 4 :usage [storage])
        (pass-graph
          (pass :name add :once true :workgroups [1] :code """
            var<storage, read_write> total: u32;
            @compute @workgroup_size(1) fn add() { total += 10; }""")
          (pass :name main :code """
            var<storage> total: u32;
            @fragment fn fs() -> @location(0) vec4f { return vec4f(f32(total) / 255, 0, 0, 1); }"""))"#;
    sandbox.write("once.sjon", once);
    sandbox.write("outer.sjon", "(timeline :fps 10) (piece :name a :file \"once.sjon\" :during [0.2 9])");
    sandbox.ok("render outer.sjon -s 8x8 --duration 0.5 --motion-blur 4 -o m%d.png");
    assert_eq!(sandbox.picture("m4.png")[(0, 0)].0, [10, 0, 0, 255]);
}

#[test]
fn the_default_of_a_fed_input_is_silent_and_has_no_controls_but_comes_back_from_unpack() {
    let sandbox = Sandbox::new();
    sandbox
        .write("hum.sjon", with_sound(0.5))
        .write("copy.sjon", COPY.replace("footage)", "footage :file \"hum.sjon\")"));
    sandbox.write("art.sjon", "(input :name clip) (piece :name a :file \"copy.sjon\" (feed :from clip))");
    sandbox.ok("pack art.sjon --poster none");
    let program = Program::from_png(&sandbox.read("art.png")).unwrap();
    assert_eq!((program.sound_duration(), program.controls()), (None, vec![]));

    assert_eq!(sandbox.ok("unpack art.png -o again.sjon").stderr, "");
    sandbox.ok("pack again-a.sjon --poster none");
    let alone = Program::from_png(&sandbox.read("again-a.png")).unwrap();
    assert_eq!((alone.sound_duration(), &*alone.controls()[0].name), (Some(4.0), "footage.red"));
}

#[test]
fn a_song_plays_from_the_start_beside_a_layer_that_is_heard_for_a_while() {
    let sandbox = Sandbox::new();
    sandbox
        .write("hum.sjon", with_sound(0.5))
        .write("song.sjon", with_sound(0.25))
        .ok("render song.sjon -o song.wav");
    let program =
        with_files("(piece :name a :file \"hum.sjon\" :during [1 2])", &[("hum.sjon", &with_sound(0.5))]);
    let program = program.with_audio(&sandbox.read("song.wav")).unwrap();
    let mut samples = vec![[0.0; 2]; 3 * Soundtrack::RATE as usize];
    Rig::new(&program).engine.soundtrack().unwrap().unwrap().read(0, &mut samples).unwrap();
    assert_eq!([100, 50_000, 100_000].map(|sample| (samples[sample][0] * 100.0).round()), [25.0, 75.0, 25.0]);
}

#[test]
fn a_reload_that_removes_a_layer_leaves_its_twin_with_its_own_state() {
    let files = [("count.sjon", &*counting("f32(count), inputs.x * 0, 0, 255"))];
    let late = format!("(piece :name b :file \"count.sjon\" :during [1 9]) {}", columns(&["b"]));
    let mut rig = Rig::new(&with_files(&format!("(piece :name a :file \"count.sjon\") {late}"), &files));
    assert_eq!([0.0, 0.5, 1.0].map(|time| rig.draw(time)[(0, 0)][0]), [0, 0, 1]);
    assert!(rig.engine.reload(&with_files(&late, &files)).unwrap());
    assert_eq!(rig.draw(1.5)[(0, 0)][0], 2);
}

#[test]
fn minifying_drops_the_pieces_that_are_neither_read_nor_heard() {
    let document = format!(
        "(piece :name first :file \"clock.sjon\") (piece :name second :file \"copy.sjon\" (feed :from first))
         (piece :name heard :file \"hum.sjon\") (piece :name seen :file \"clock.sjon\") {}",
        columns(&["seen"])
    );
    let program = with_files(
        &document,
        &[("clock.sjon", &clock()), ("copy.sjon", COPY), ("hum.sjon", &with_sound(0.5))],
    );
    let unpacked = program.minify(&Default::default()).program.unpack("a");
    let names: Vec<_> = unpacked.assets.iter().map(|(name, _)| name).collect();
    assert_eq!(names, ["a-heard.png", "a-seen.png"]);
}

#[test]
fn a_document_of_pieces_alone_keeps_the_transparency_of_the_last() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "glass.sjon",
        format!("(canvas :alpha-mode premultiplied) {}", shader("return vec4f(0.2, 0, 0, 0.2);")),
    );
    sandbox.write("art.sjon", "(piece :name a :file \"glass.sjon\")").ok("pack art.sjon -s 8x8");
    assert_eq!(sandbox.picture("art.png")[(0, 0)].0, [255, 0, 0, 51]);
    assert_eq!(sandbox.ok("unpack art.png -o again.sjon").stderr, "");
}
