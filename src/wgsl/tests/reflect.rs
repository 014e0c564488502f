//! What `outline` and `analyze` tell the compiler about a shader.

use crate::wgsl::{Class, Element, Needs, Resource, Stage, Tail, analyze, outline};

#[test]
fn an_outline_needs_no_declarations() {
    let code = "var<uniform> knobs: Knobs; @binding(0) @group(0) var<uniform> bound: f32; // fn hidden() {}
                @workgroup_size(f(8)) @compute fn step() { let local = screen.size; } @fragment fn fs() {}";
    let (outline, needs) = (outline(code), Needs::of(code));
    let declared: Vec<_> = needs.declared.iter().map(|(_, span)| &code[span.range()]).collect();
    assert_eq!(declared, ["knobs", "bound", "step", "fs"]);
    let stages: Vec<_> =
        outline.entry_points.iter().map(|(stage, _, name)| (*stage, name.as_str())).collect();
    assert_eq!(stages, [(Stage::Compute, "step"), (Stage::Fragment, "fs")]);
    assert_eq!(Vec::from_iter(needs.unbound.iter().map(|variable| &variable.name)), ["knobs"]);
    assert_eq!(needs.values, ["screen"]);
    assert!(needs.reads("screen", "size"));
}

#[test]
fn constants_are_supplied_only_where_they_are_missing() {
    let supplied = |code| analyze(code).unwrap().supplied;
    assert_eq!(supplied("const a = PI;"), "\nconst PI=3.141592653589793;");
    assert_eq!(supplied("const a = PI; const PI = 3; // TAU"), "");
    assert_eq!(supplied("struct S { E: f32 } fn f(s: S, TAU: f32) { _ = s.E * TAU; }"), "");
}

#[test]
fn static_use_follows_calls_and_scopes() {
    let module = analyze(
        "@group(0) @binding(0) var<uniform> dead_branch: f32; @group(0) @binding(1) var<uniform> shadowed: f32;
         @group(1) @binding(0) var phony: sampler; override base = 2u; @id(7) override size = base * 2; override idle: bool;
         fn helper(shadowed: f32) { if false { _ = dead_branch + shadowed; } }
         @compute @workgroup_size(size, 3) fn cs() { helper(1); _ = phony; }",
    )
    .unwrap();
    assert_eq!(module.entry_points[0].variables, [0, 2]);
    assert_eq!(module.entry_points[0].overrides, [0, 1]);
    let overrides: Vec<_> = module.overrides.iter().map(|it| (it.id, it.scalar, it.has_default)).collect();
    assert_eq!(
        overrides,
        [(None, Some(Class::Uint), true), (Some(7), Some(Class::Uint), true), (None, None, false)]
    );
    assert_eq!(module.workgroup_size(0, &[]), Ok([4, 3, 1]));
    assert_eq!(module.workgroup_size(0, &[("base", 5.0)]), Ok([10, 3, 1]));
    assert_eq!(module.workgroup_size(0, &[("size", 7.0)]), Ok([7, 3, 1]));
    assert!(module.workgroup_size(0, &[("size", 0.0)]).is_err());
}

#[test]
fn locations_point_at_their_names() {
    let code = "struct Out { @builtin(position) p: vec4f, @location(3) @interpolate(flat) id: u32 }
                @vertex fn vs(@location(1) offset: vec2i) -> Out { return Out(); }";
    let entry = &analyze(code).unwrap().entry_points[0];
    let all = entry.inputs.iter().chain(&entry.outputs);
    let all: Vec<_> = all.map(|it| (&code[it.span.range()], it.location, it.class, it.components)).collect();
    assert_eq!(all, [("offset", 1, Class::Sint, 2), ("id", 3, Class::Uint, 1)]);
}

#[test]
fn leaves_follow_the_layout_rules() {
    let module = analyze(
        "struct Light { color: vec3f, on: u32 }
         struct Scene { time: f32, light: Light, turn: mat3x3f, skew: mat2x2f, ids: array<vec2i, 3>, rest: array<Light> }
         @group(0) @binding(0) var<storage, read_write> scene: Scene;",
    )
    .unwrap();
    let Resource::Buffer { storage, writable, min_size, element_stride, tail, ref leaves } =
        module.variables[0].resource
    else {
        panic!("not a buffer");
    };
    assert_eq!((storage, writable, min_size, element_stride), (true, true, 144, Some(16)));
    assert_eq!(tail, Some(Tail { offset: 128, stride: 16 }));
    let leaves: Vec<_> =
        leaves.iter().map(|it| (it.name.as_str(), it.offset, it.element, it.array)).collect();
    let expected = [
        ("time", 0, Element::Numbers(Class::Float, 1), None),
        ("light.color", 16, Element::Numbers(Class::Float, 3), None),
        ("light.on", 28, Element::Numbers(Class::Uint, 1), None),
        ("turn", 32, Element::Mat3, None),
        ("skew", 80, Element::Numbers(Class::Float, 4), None),
        ("ids", 96, Element::Numbers(Class::Sint, 2), Some((3, 8))),
    ];
    assert_eq!(leaves, expected);
}
