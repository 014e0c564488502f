//! Input past a limit is refused by name, before the memory that it asks for is taken.

use crate::support::*;

/// Validates with too little address space for what the input asks, if the refusal came too late.
#[track_caller]
fn refusal(sandbox: &Sandbox, arguments: &str) -> String {
    if cfg!(not(target_os = "linux")) {
        return sandbox.fails(1, arguments);
    }
    let limits = "export MALLOC_ARENA_MAX=1; ulimit -v 800000; ulimit -t 30";
    finish(&mut sandbox.limited(limits, arguments), 1).stderr
}

#[test]
fn each_limit_is_named() {
    let numbered =
        |count, form: &str| (0..count).map(|index| form.replace('#', &index.to_string())).collect::<String>();
    let cases = [
        ("[".repeat(2000), "1024"),
        (format!("(define :name N :value {}1{})", "(+ ".repeat(300), ")".repeat(300)), "256"),
        (format!("(shader-module :name s :code \"const x = 1{};\")", "+1".repeat(100_000)), "512"),
        (format!("(shader-module :name s :code \"//{}\")", " ".repeat(4 << 20)), "4194304"),
        (format!("(sampler :name {})", "n".repeat(256)), "255 bytes"),
        (format!("(data :name d :file \"{}\")", "a/".repeat(400_000)), "4096 bytes"),
        (format!("(frame :name f :perform [{}])", "p ".repeat(4_000_001)), "keys and list elements"),
        ("(data :name d (sphere :segments 4096 :rings 4096))".into(), "65536"),
        (
            format!("(data :name d (sphere :segments 100 :rings 100 :format [{}]))", "color4 ".repeat(9000)),
            "128 MiB of data",
        ),
        (
            format!(
                "(bind-group-layout :name l {})",
                numbered(513, "(entry :binding # :visibility [] (sampler))")
            ),
            "at most 512",
        ),
        ("(buffer :name b :size 4 :usage [vertex] :pool 4000000000)".into(), "from 1 to 4096"),
        (numbered(200, "(buffer :name b# :size 4 :usage [vertex] :pool 4096)"), "500000 GPU objects"),
        (numbered(9, "(buffer :name b# :size 268435456 :usage [vertex])"), "2048 MiB of GPU memory"),
        (
            "(texture :name t :size [8192 8192 256] :format rgba32float :usage [copy-dst])".into(),
            "2048 MiB of GPU memory",
        ),
        (
            format!(
                "(buffer :name b :size 16 :usage [copy-dst]) (queue :name p {}) (frame :name f :perform [{}])",
                "(write-buffer :buffer b :data pngine-inputs)".repeat(2000),
                "p ".repeat(2000),
            ),
            "2000000 commands",
        ),
    ];
    for (text, limit) in cases {
        let message = refusal(Sandbox::new().write("a.sjon", text), "validate a.sjon");
        assert!(
            message.contains(limit) && message.contains("a.sjon:") && message.len() < 3000,
            "{limit}: {message:.900}"
        );
    }
}

#[test]
fn huge_files_images_and_canvases_are_refused_unread() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path("huge")).unwrap().set_len(1 << 33).unwrap();
    assert!(refusal(&sandbox, "validate huge").contains("limit of 128 MiB"));
    assert!(
        refusal(sandbox.write("a.sjon", "(data :name d :file \"huge\")"), "validate a.sjon")
            .contains("limit of 128 MiB")
    );

    let mut file = Vec::new();
    png::Encoder::new(&mut file, 60_000, 60_000)
        .write_header()
        .unwrap()
        .write_chunk(png::chunk::IDAT, &[0x78, 1])
        .unwrap();
    sandbox
        .write("wide.png", file)
        .write("a.sjon", "(data :name d :file \"wide.png\") (image-bitmap :name i :data d)");
    assert!(refusal(&sandbox, "validate a.sjon").contains("16384 pixels a side"));

    sandbox.write("a.sjon", shader("return vec4f(1);"));
    assert!(refusal(&sandbox, "pack a.sjon -s 9000x9000").contains("8192 pixels a side"));
}

#[test]
fn the_memory_budget_holds_for_a_png_and_can_be_raised() {
    let sandbox = Sandbox::new();
    let texture = "(texture :name t :size [8192 8192 9] :format rgba8unorm :usage [copy-dst])";
    sandbox
        .write("a.sjon", shader("return vec4f(1);") + texture)
        .ok("pack a.sjon --poster none --gpu-memory 4096");
    let message = refusal(&sandbox, "render a.png -o out.png");
    assert!(message.contains("texture `t`") && message.contains("--gpu-memory"), "{message}");
}

#[test]
fn a_canvas_that_is_too_wide_is_blamed_on_no_line_and_has_a_remedy() {
    let sandbox = Sandbox::new();
    sandbox.write("a.sjon", shader("return vec4f(1);")).ok("pack a.sjon --poster none");
    let message = refusal(&sandbox, "pack a.sjon -s 12000x4 -o out.png");
    let remedy = "(limits :max-texture-dimension-2d 16384)";
    assert!(
        message.contains("12000x4") && message.contains(remedy) && !message.contains(":1:1"),
        "{message}"
    );
    assert!(refusal(&sandbox, "pack a.png -s 12000x4 -o out.png").contains(remedy));
    sandbox.write("a.sjon", shader("return vec4f(1);") + remedy).ok("pack a.sjon -s 12000x4 -o out.png");
}

#[test]
fn the_memory_budget_counts_the_canvas_and_what_a_recording_adds() {
    let sandbox = Sandbox::new();
    let state = "(buffer :name b :size 4194304 :usage [copy-dst]) (queue :name q (clear-buffer :buffer b))";
    sandbox.write("state.sjon", counting("0, 0, f32(count), inputs.x").replace("[tick", "[q tick") + state);
    // A frame of 512x512 takes 1 MiB. The program's own few bytes take each sum to the next whole number.
    for (arguments, mebibytes) in [
        ("pack state.sjon --poster none -s 1024x1024", 9),
        ("render state.sjon -t 0 -o a.png", 7),
        ("render state.sjon -t 0 --supersample 2 -o a.png", 11),
        ("render state.sjon -t 0 --motion-blur 2 -o a.png", 20),
        ("render state.sjon --duration 0.2 -o a.apng", 7),
        ("render state.sjon --duration 0.2 -s 1024x1024 -o a.mp4", 12),
    ] {
        let message = sandbox.fails(1, &format!("{arguments} --gpu-memory {}", mebibytes - 1));
        assert!(message.contains(&format!("takes {mebibytes} MiB")), "{arguments}: {message}");
        assert!(message.contains("`--gpu-memory`") && !message.contains(":1:1"), "{message}");
        sandbox.ok(&format!("{arguments} --gpu-memory {mebibytes}"));
    }
}

#[test]
fn the_manual_lists_every_limit() {
    let manual = std::fs::read_to_string(repository("docs/limits.md")).unwrap();
    let files = ["src/limits.rs", "crates/glsl/src/limits.rs", "crates/wgsl/src/limits.rs"];
    let source = files.map(|path| std::fs::read_to_string(repository(path)).unwrap()).concat();
    let names: Vec<_> =
        source.lines().filter_map(|line| line.strip_prefix("pub const ")?.split(':').next()).collect();
    assert!(names.len() > 10);
    for name in names {
        assert!(manual.contains(&format!("`{name}`")), "docs/limits.md lacks {name}");
    }
}

#[test]
fn the_deepest_input_within_the_limits_does_not_overflow_the_stack() {
    let chain = format!("x{}", " + x".repeat(380));
    let branches = format!("if x > 0 {{}}{} else {{ y = {chain}; }}", " else if x > 1 {}".repeat(120));
    let calls: String =
        (1..400).map(|n| format!("fn g{n}(x: f32) -> f32 {{ return g{}(x); }}", n - 1)).collect();
    let code =
        format!("fn g0(x: f32) -> f32 {{ var y = x{}; {branches} return y; }} {calls}", " + x".repeat(500));
    let define = format!("(define :name N :value {}1{})", "(+ ".repeat(250), ")".repeat(250));
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.sjon",
        shader("return vec4f(g399(at.x));").replace("@fragment", &(code + "@fragment")) + &define,
    );
    sandbox.ok("pack a.sjon --poster none --minify");
    sandbox.ok("unpack a.png -o -");
    let nested = format!("(data :name d :float32 {}{})", "[".repeat(1020), "]".repeat(1020));
    assert!(sandbox.write("a.sjon", nested).fails(1, "validate a.sjon").contains("takes a number"));
}

#[test]
fn a_raised_buffer_limit_passes_metals_sum_only_if_the_buffers_do() {
    let sum = |count: u32| {
        let entry =
            |binding| format!("(entry :binding {binding} :visibility [compute] (buffer :type storage))");
        let entries: String = (0..count).map(entry).collect();
        let program = crate::rig::compile(&format!(
            "(limits :max-storage-buffers-per-shader-stage 40) (bind-group-layout :name many {entries}) {}",
            shader("return vec4f();")
        ));
        program.required_limits().max_buffers_and_acceleration_structures_per_shader_stage
    };
    assert_eq!([sum(10), sum(35)], [28, 35]);
}
