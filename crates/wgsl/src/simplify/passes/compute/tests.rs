use crate::cover::Triangle;
use crate::simplify::tests::main_stage;
use crate::simplify::{Compute, Simplified, Stage, stage};
use crate::syntax::Tree;
use crate::tokens::tokenize;

const SHARED: &str = "
    struct Corner { @builtin(position) at: vec4f, @location(0) uv: vec2f, @location(1) @interpolate(flat) id: i32 }
    @vertex fn vs(@builtin(vertex_index) i: u32) -> Corner {
        let uv = vec2f(f32(i & 1), f32(i >> 1)) * 2;
        return Corner(vec4f(uv * 2 - 1, 0, 1), uv, i32(i) - 7);
    }
    @group(0) @binding(0) var s: sampler;
    @group(0) @binding(1) var flat: texture_2d<f32>;
    @group(0) @binding(2) var layers: texture_2d_array<f32>;
    @group(0) @binding(3) var cube: texture_cube<f32>;
    @group(0) @binding(4) var line: texture_1d<f32>;
    @group(0) @binding(5) var depth: texture_depth_2d;
    @group(0) @binding(6) var<storage, read_write> count: atomic<u32>;
    @group(0) @binding(7) var image: texture_storage_2d<r32float, write>;
    @group(0) @binding(8) var<storage, read_write> cells: array<vec4i>;
    fn bump(cell: ptr<storage, vec4i, read_write>) { cell.x++; }
    @group(1) @binding(0) var<uniform> high: f32;";

fn rewrite(code: &str, allows_quads: bool) -> Simplified {
    let code = format!("enable f16; {SHARED} {code}");
    let tree = Tree::parse(&code);
    let triangle = &Triangle::covering(&tree, tree.globals["vs"], &[], 0, 0).unwrap();
    let compute = Some(Compute { triangle, is_front_facing: true, group: 1, allows_quads });
    let result =
        stage(&tree, Stage { compute, unrolls_loops: true, rotates_loops: true, ..main_stage(&code) });
    assert_eq!(result.problems, []);
    result
}

fn with_body(body: &str) -> String {
    format!("@fragment fn main(in: Corner) -> @location(0) vec4f {{ var c = in.at; {body} return c; }}")
}

/// The stage of the only entry point of a module that naga accepts.
#[track_caller]
fn valid_stage(code: &str) -> naga::ShaderStage {
    let module = naga::front::wgsl::parse_str(code).unwrap_or_else(|e| panic!("{}", e.emit_to_string(code)));
    let mut validator = naga::valid::Validator::new(Default::default(), naga::valid::Capabilities::all());
    validator.subgroup_stages(naga::valid::ShaderStages::all());
    validator.subgroup_operations(naga::valid::SubgroupOperationSet::all());
    validator.validate(&module).unwrap_or_else(|error| panic!("{}", error.emit_to_string(code)));
    assert_eq!(module.entry_points.len(), 1);
    module.entry_points[0].stage
}

/// The compute stage with no white space, and the bytes of each of its pixels.
#[track_caller]
fn computed(code: &str) -> (String, u32) {
    let result = rewrite(code, true);
    let resolve = result.resolve.expect("it can be rewritten");
    assert_eq!(valid_stage(result.text.code()), naga::ShaderStage::Compute);
    assert_eq!(valid_stage(&resolve.code), naga::ShaderStage::Fragment);
    (tokenize(result.text.code()).iter().map(|token| token.text).collect(), resolve.pixel_bytes)
}

#[test]
fn inputs_are_what_the_rasterizer_would_give() {
    let (code, pixel_bytes) = computed(&with_body(""));
    assert!(code.contains("1.0f+0.0f*pn0_0share.x+-1.0f*pn0_0share.y)),-7i)"), "{code}");
    assert!(!code.contains("quadBroadcast"));
    assert_eq!(pixel_bytes, 16);
}

#[test]
fn each_colour_and_the_discard_flag_are_stored() {
    let code = "struct Out { @location(2) a: u32, @location(0) b: vec4h, @location(1) c: vec3f }
        @fragment fn main(@builtin(front_facing) front: bool) -> Out { if !front { discard; } return Out(); }";
    assert_eq!(computed(code).1, 64);
}

#[test]
fn a_discarded_invocation_leaves_every_loop() {
    let body = "while c.x > 0 { discard; } for (var i = 0; i < 2; i++) { c.y += 1; }";
    let (code, _) = computed(&with_body(body));
    assert!(code.contains("{ifpn0_0discarded{returnvec4f();}pn0_0discarded=true;}"), "{code}");
}

#[test]
fn derivatives_and_implicit_levels_come_from_quads() {
    for value in [
        "dpdx(c) + dpdyCoarse(c.x) + fwidthFine(dpdx(c.xy)).xyxy + dpdy(1.0)",
        "textureSample(flat, s, textureSample(flat, s, in.uv, vec2(1, -2)).xy)",
        "textureSampleBias(layers, s, in.uv, in.id, 1, vec2i(3)) + textureSample(layers, s, in.uv, 0u)",
        "textureSampleBias(cube, s, c.xyz, c.w)",
    ] {
        let code = with_body(&format!("c = {value};"));
        assert!(computed(&code).0.contains("quadBroadcast"));
        assert!(rewrite(&code, false).resolve.is_none());
    }
}

#[test]
fn a_quad_operation_needs_control_flow_that_is_provably_uniform() {
    let is_rewritten = |body: &str| {
        let helpers = "var<private> mode: f32;
            fn slope(x: f32) -> f32 { return dpdx(x); } fn put(p: ptr<function, i32>, x: f32) { *p = i32(x); }
            fn sign_of(x: f32) -> f32 { if x < 0 { return -1; } return 1; }";
        rewrite(&format!("{helpers} {}", with_body(body)), true).resolve.is_some()
    };
    for body in [
        "if c.x > 1 { c.y = 0; } c.x = slope(sign_of(c.y));",
        "for (var i = 0; i < 9; i++) { if c.x > 1 { break; } } c = dpdx(c);",
        "for (var i = 0; i < cells[0].x; i++) { if i == 3 { continue; } c.x += slope(c.y); }",
        "mode = f32(cells[0].x); if mode > 1 { return dpdx(c); } if c.x > 1 { return c; }",
        "switch in.id { case 1 { break; } default {} } c = dpdx(c);",
    ] {
        assert!(is_rewritten(body), "{body}");
    }
    for body in [
        "if c.x > 1 { c.y = slope(c.x); }",
        "if c.x > 1 {} else if slope(c.x) > 1 {}",
        "if c.x > 1 { return c; } c = dpdx(c);",
        "if c.x > 1 && dpdx(c.y) > 1 {}",
        "for (var i = 0; i < 9; i++) { c = dpdx(c); if c.x > 1 { break; } }",
        "for (var i = 0; i < 9; i++) { if c.x > 1 { return c; } } c = dpdx(c);",
        "var n = 0; loop { if n > 1 { c = dpdx(c); } if c.x > 1 { n++; } continuing { break if mode > 0; } }",
        "if c.x > 1 { mode = 1; } if mode > 0 { c = dpdx(c); }",
        "var n = 0; put(&n, c.x); while n > 0 { c = dpdx(c); }",
        "var v = vec3f(); v.xy = c.xy; if v.x > 0 { c = dpdx(c); }",
        "switch in.id { case 1 { return c; } default {} } c = dpdx(c);",
        "for (var i = 0; i < 9; i++) { if c.x > 1 { continue; } c = dpdx(c); }",
        "var i = 0; for (; i < 9; i++) { if c.x > 1 { break; } } if i > 1 { c = dpdx(c); }",
        "if sign_of(c.x) > 0 { c = textureSample(flat, s, c.xy); }",
    ] {
        assert!(!is_rewritten(body), "{body}");
    }
}

#[test]
fn the_authors_names_hide_nothing_that_the_new_code_needs() {
    let code = "fn select(p0: f32) -> f32 { return fwidth(p0); } struct all { min: f32 } const storage = 1.0;
        @fragment fn main(in: Corner) -> @location(0) f32 { return select(all(storage).min); }";
    computed(code);
}

#[test]
fn a_buffer_that_could_be_written_may_be_read() {
    computed(&with_body("c = vec4f(cells[atomicLoad(&count)]);"));
}

#[test]
fn a_stage_that_could_tell_the_difference_stays_as_it_is() {
    let bodies = [
        "atomicAdd(&count, 1u);",
        "cells[0].xy = vec2(1);",
        "let cell = &cells[1]; (*cell) += 1;",
        "bump(&cells[0]);",
        "textureStore(image, vec2u(), c);",
        "c = textureSample(line, s, c.x);",
        "c.x = textureSample(depth, s, c.xy);",
        "c.x = high;",
        "c = dpdx(c); while c.x > 0 { discard; }",
    ];
    let signatures = [
        "@fragment fn main() {}",
        "@fragment fn main() -> @builtin(frag_depth) f32 { return 0; }",
        "@fragment fn main(@builtin(sample_index) i: u32) -> @location(0) u32 { return i; }",
        "@fragment fn main(@location(5) unfed: f32) -> @location(0) f32 { return unfed; }",
    ];
    for code in bodies.map(with_body).into_iter().chain(signatures.map(String::from)) {
        let result = rewrite(&code, true);
        assert!(result.resolve.is_none(), "{code}");
        assert_eq!(valid_stage(result.text.code()), naga::ShaderStage::Fragment);
    }
}
