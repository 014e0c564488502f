//! What the instructions become, and what they then draw.

use super::encoder::Operand::*;
use super::encoder::{CANVAS, Encoder, NONE, floats, png_with};
use super::pieces::*;
use super::{assert_has, convert, document, pixel, rendered};
use crate::support::Sandbox;

#[test]
fn forms_are_named_after_the_shader_and_state_no_defaults() {
    assert_has(
        &document(&teal()),
        &[
            "(data :name fill-color-data :float32 [0 0.4 0.6 1])",
            "(buffer :name fill-color :usage [storage] :data fill-color-data)",
            "(bind-group :name paint-group :layout paint-pipeline (entry :binding 0 :buffer fill-color))",
            "(draw :vertex-count 3))",
            "(frame :name main :perform [paint-pass])",
        ],
    );
}

#[test]
fn the_header_gives_the_alpha_mode_and_the_limits() {
    let mut file = teal();
    file.limit("maxTextureDimension2D", 16_384).flags |= 8;
    assert_has(
        &document(&file),
        &["(canvas :alpha-mode premultiplied)", "(limits :max-texture-dimension-2d 16384)"],
    );
}

#[test]
fn a_write_after_a_pass_lands_before_it() {
    let mut file = Encoder::default();
    file.buffer(0, 16, STORAGE | COPY_DST).paint_buffer("").frame(0, "main");
    file.op(0x20, &[V(0), V(0), Data(&floats(&[1.0, 0.0, 0.0, 1.0]))]).run(0);
    file.op(0x20, &[V(0), V(8), Data(&floats(&[1.0]))]).end_frame();
    assert_eq!(pixel(&file, 0.0), [255, 0, 255, 255]);
}

#[test]
fn a_copy_stays_where_it_stands() {
    let mut file = Encoder::default();
    file.buffer(0, 16, STORAGE | COPY_DST).buffer(1, 8, COPY_SRC | COPY_DST);
    file.op(0x20, &[V(1), V(0), Data(&floats(&[0.0, 1.0]))]).paint_buffer("");
    file.frame(0, "main").numbers(0x22, &[1, 4, 0, 0, 4]).run(0).numbers(0x22, &[1, 4, 0, 4, 4]).end_frame();
    assert_eq!(pixel(&file, 0.0), [255, 0, 0, 255]);
}

#[test]
fn an_indirect_dispatch_may_run_once() {
    let counting = "@group(0) @binding(0) var<storage, read_write> sum: vec4f;
        @compute @workgroup_size(1) fn add(@builtin(workgroup_id) id: vec3u) { sum[id.x] += 0.2; }";
    let mut file = Encoder::default();
    file.buffer(0, 16, STORAGE).buffer(1, 16, INDIRECT | COPY_DST);
    file.op(0x20, &[V(1), V(0), Data([9_u32, 2, 1, 1].map(u32::to_le_bytes).as_flattened())]);
    file.paint_buffer(counting).compute_pipeline(1, "add").group(1, 1, &[Bound::Buffer(0)]);
    file.compute_pass(1, 1).numbers(0x13, &[0, 1]).numbers(0x1E, &[1, 4]).end_pass();
    file.frame(0, "main").numbers(0x35, &[1]).run(0).end_frame();
    assert_has(&document(&file), &[":uint32 [9 2 1 1]"]);
    assert_eq!(pixel(&file, 3.0), [51, 51, 0, 255]);
}

#[test]
fn a_pool_of_textures_rotates() {
    let pooled =
        ["(texture :name trail :size canvas", ":pool 2)", "(entry :binding 0 :texture trail :ping-pong 1)"];
    assert_has(&document(&feedback()), &pooled);
    assert_eq!(pixel(&feedback(), 4.0), [50, 0, 0, 255]);
}

#[test]
fn a_fixed_attachment_stays_on_the_first_of_a_pool() {
    let mut file = feedback();
    file.render_pass(2, 0, [0.0, 1.0, 0.0, 1.0]).end_pass().frame(1, "reset").run(2).run(1).end_frame();
    file.timeline(None, 0, &[("reset", 0, 1000)]);
    assert_eq!([0.0, 1.0].map(|time| pixel(&file, time)), [[0, 255, 0, 255], [0, 0, 0, 255]]);
}

#[test]
fn a_pass_may_bind_one_member_of_a_pool_of_groups() {
    // The pool's first texture is drawn to in even draws, and its second in odd ones.
    for (group, reds) in [(2, [10, 10, 30]), (3, [0, 20, 20])] {
        let mut file = feedback();
        file.render_pass(2, CANVAS, [0.0; 4]).numbers(0x12, &[1]).numbers(0x13, &[0, group]).cover();
        file.frame(1, "fixed").run(0).run(2).end_frame().timeline(None, 0, &[("fixed", 0, 1000)]);
        assert_eq!([0.0, 1.0, 2.0].map(|time| pixel(&file, time)[0]), reds);
    }
}

#[test]
fn what_an_auto_layout_lacks_is_not_bound() {
    let code = format!(
        "{COVER} @group(0) @binding(0) var<storage> tint: vec4f; @group(0) @binding(1) var earlier: texture_2d<f32>;
        @fragment fn plain() -> @location(0) vec4f {{ return vec4f(1, 0, 0, 1); }}
        @fragment fn tinted() -> @location(0) vec4f {{ return tint + vec4f(0, 1, 0, 1); }}"
    );
    let both = [Bound::Buffer(0), Bound::Texture(0)];
    for (entry, entries, wanted) in
        [("plain", &[][..], RED), ("plain", &both[..], RED), ("tinted", &both[..], GREEN)]
    {
        let mut file = Encoder::default();
        file.shader(0, &code)
            .buffer(0, 16, STORAGE)
            .texture(0)
            .render_pipeline(0, entry, "")
            .group(0, 0, entries);
        file.render_pass(0, CANVAS, [0.0; 4]).numbers(0x12, &[0]).numbers(0x13, &[0, 0]).cover();
        assert_eq!(pixel(file.frame(0, "main").run(0).end_frame(), 0.0), wanted);
    }
}

#[test]
fn a_pool_of_buffers_may_be_larger_than_its_pool_of_groups() {
    let mut file = Encoder::default();
    for id in 0..3 {
        file.buffer(id, 16, STORAGE | VERTEX);
    }
    file.paint_buffer("");
    // A pool of two that starts at the last buffer, and one group that has the second.
    for (id, buffer) in [(1, 2), (2, 0), (3, 1)] {
        file.group(id, 0, &[Bound::Buffer(buffer)]);
    }
    file.render_pass(1, CANVAS, [0.0; 4]).numbers(0x12, &[0]).numbers(0x42, &[0, 1, 2, 1]).cover();
    let wanted = [
        ":usage [vertex storage] :pool 3)",
        ":pool 2 (entry :binding 0 :buffer fill-color :ping-pong 2))",
        "paint-pipeline (entry :binding 0 :buffer fill-color :ping-pong 1))",
        ":bind-groups-pool-offsets [1]",
    ];
    assert_has(&document(&file), &wanted);
}

#[test]
fn a_frame_calls_wasm_with_its_arguments() {
    let mut file = Encoder::default();
    file.op(0x26, &[V(0), Data(&wasm())]).buffer(0, 16, STORAGE | COPY_DST).paint_buffer("").frame(0, "main");
    let arguments = [Raw(&[3, 1, 0]), Floats(&[20.0]), Raw(&[5, 30, 0, 0, 0])];
    file.op(0x27, &[&[V(7), V(0), Name("color")], &arguments[..]].concat()).numbers(0x28, &[7, 0, 0, 12]);
    file.run(0).end_frame();
    assert_has(&document(&file), &[r#":func color :returns "vec3" :args [canvas-width 20 30]"#]);
    assert_eq!(pixel(&file, 0.0), [8, 20, 30, 255]);
}

#[test]
fn wasm_fills_buffers_in_both_ways() {
    for (first, wanted) in [(0, [0, 70, 0, 255]), (1, [0, 0, 90, 255])] {
        let mut file = Encoder::default();
        file.op(0x26, &[V(0), Data(&wasm())]);
        for id in 0..2 {
            file.buffer(id, 16, STORAGE | COPY_DST);
            if id == first {
                file.op(0x27, &[V(0), V(0), Name("fixed"), Raw(&[0])]).numbers(0x28, &[0, id, 0, 16]);
            } else {
                file.op(0x26, &[V(1), Data(&wasm())]).op(0x27, &[V(0), V(1), Name("gen"), Raw(&[0])]);
                file.numbers(0x28, &[1, id, 64, 16]);
            }
        }
        file.paint_buffer("").frame(0, "main").run(0).end_frame();
        assert_eq!(pixel(&file, 0.0), wanted);
    }
}

#[test]
fn an_image_is_a_file_beside_the_document() {
    let code = format!(
        "{COVER} @group(0) @binding(0) var photo: texture_2d<f32>;
        @fragment fn fs() -> @location(0) vec4f {{ return textureLoad(photo, vec2(2, 1), 0); }}"
    );
    let image = png_with([3, 2], &[]);
    let mut file = Encoder::default();
    file.op(0x0B, &[V(0), Data(&[b"\x0aimage/jpeg", &image[..]].concat())]);
    file.op(0x02, &[V(0), Data(&[1, 3, 10, 6, 0, 0, 7, 7, 0, 8, 7, 2 | 4 | 16])]);
    file.shader(0, &code).render_pipeline(0, "fs", "").group(0, 0, &[Bound::Texture(0)]);
    file.render_pass(0, CANVAS, [0.0; 4]).numbers(0x12, &[0]).numbers(0x13, &[0, 0]).cover();
    file.frame(0, "main").run(0).numbers(0x25, &[0; 6]).end_frame();
    assert_eq!(convert(&file.png()).unwrap().assets, [("old-photo-image-file.png".into(), image)]);

    let sandbox = Sandbox::new();
    sandbox.write("old.png", file.png()).ok("unpack old.png");
    assert_eq!(rendered(&sandbox, "old.sjon"), [128, 128, 128, 255]);
}

#[test]
fn a_depth_attachment_states_only_what_its_format_has() {
    for (format, wanted) in [
        (0x12, "attachment :depth-load-op load :depth-store-op discard :view depth)"),
        (
            0x13,
            "attachment :stencil-load-op clear :stencil-store-op store :stencil-clear-value 7 :view depth)",
        ),
    ] {
        let mut file = Encoder::default();
        file.op(0x02, &[V(0), Data(&[1, 2, 7, 7, format, 8, 7, 16])]).define_pass(0);
        file.op(0x50, &[Raw(&[0, 1, 1, 0])]).op(0x52, &[Floats(&[0.5]), Raw(&[7, 0, 0, 0])]);
        file.op(0x10, &[V(NONE), Raw(&[1, 0]), V(0), Floats(&[0.0; 4]), V(NONE)]).end_pass();
        assert_has(&document(&file), &[wanted]);
    }
}

const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

#[test]
fn the_first_scene_that_holds_the_time_runs() {
    let scenes = [("green", 1000, 3000), ("blue", 2000, 4000)];
    let at = |period, ending, time| pixel(three_frames().timeline(period, ending, &scenes), time);
    assert_eq!([0.0, 2.0, 3.0, 70.0].map(|time| at(None, 1, time)), [RED, GREEN, BLUE, RED]);
    assert_eq!([0.0, 70.0].map(|time| at(None, 0, time)), [BLUE, BLUE]);
    assert_eq!(at(Some(5000), 1, 6.0), GREEN);
}

#[test]
fn a_scene_runs_its_first_passes_once_and_after_its_writes() {
    let adding = "@group(0) @binding(0) var<storage, read_write> sum: vec4f;
        @compute @workgroup_size(1) fn add() { sum.g += sum.r; }";
    let mut file = Encoder::default();
    file.buffer(0, 16, STORAGE | COPY_DST).paint_buffer(adding);
    file.compute_pipeline(1, "add").group(1, 1, &[Bound::Buffer(0)]);
    file.compute_pass(1, 1).numbers(0x13, &[0, 1]).numbers(0x18, &[1, 1, 1]).end_pass();
    file.frame(0, "dark").run(0).end_frame();
    file.frame(1, "lit")
        .numbers(0x35, &[1])
        .op(0x20, &[V(0), V(0), Data(&floats(&[0.2]))])
        .run(0)
        .end_frame();
    file.timeline(None, 1, &[("lit", 1000, 2000), ("lit", 3000, 9000)]);
    assert_eq!([0.0, 5.0].map(|time| pixel(&file, time)), [[0, 0, 0, 255], [51, 51, 0, 255]]);
}
