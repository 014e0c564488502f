//! One test for each workaround in the README's table. Each shows that naga still has the fault, so it fails once
//! naga is mended, and the workaround can then go.

use std::panic::catch_unwind;

use naga::back::pipeline_constants::process_overrides;
use naga::back::spv;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use pngine_wgsl::simplify::{self, Stage};
use pngine_wgsl::syntax::Tree;

const OP_CONSTANT_COMPOSITE: u32 = 44;
const OP_STORE: u32 = 62;
const OP_LOOP_MERGE: u32 = 246;
const OP_BRANCH_CONDITIONAL: u32 = 250;

const MENDED: &str = "naga no longer has this fault; see the table of workarounds in README.md";

fn validate(code: &str) -> Result<(naga::Module, ModuleInfo), String> {
    let module = naga::front::wgsl::parse_str(code).map_err(|error| error.message().to_owned())?;
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::default());
    let info = validator.validate(&module).map_err(|error| format!("{error:?}"))?;
    Ok((module, info))
}

/// The SPIR-V that naga makes of `code`, or its error.
fn translate(code: &str) -> Result<Vec<u32>, String> {
    let translated = catch_unwind(|| {
        let (module, info) = validate(code)?;
        let (module, info) = process_overrides(&module, &info, None, &Default::default())
            .map_err(|error| format!("{error:?}"))?;
        spv::write_vec(&module, &info, &Default::default(), None).map_err(|error| error.to_string())
    });
    translated.unwrap_or_else(|_| Err("naga panicked".into()))
}

/// The length in words of each instruction with this opcode, in the SPIR-V for `code`.
fn instructions(code: &str, opcode: u32) -> Vec<usize> {
    let words = translate(code).unwrap();
    let mut lengths = Vec::new();
    // The header has five words.
    let mut at = 5;
    while let Some(first) = words.get(at) {
        let length = (first >> 16) as usize;
        if first & 0xffff == opcode {
            lengths.push(length);
        }
        at += length;
    }
    lengths
}

/// The stage of the entry point `main` with every rewrite, or the whole module if it has no `main`.
fn rewritten(code: &str) -> String {
    let tree = Tree::parse(code);
    let result = match tree.globals.get("main") {
        Some(&entry) => simplify::stage(
            &tree,
            Stage { has_private_tables: true, unrolls_loops: true, ..Stage::new(entry) },
        ),
        None => simplify::module(&tree),
    };
    assert_eq!(result.problems, []);
    result.text.code().into()
}

/// Asserts that naga fails on `code` with an error that contains `reason`, and translates it once it is rewritten.
#[track_caller]
fn assert_needs_rewrite(code: &str, reason: &str) {
    let error = translate(code).expect_err(MENDED);
    assert!(error.contains(reason), "{error}");
    translate(&rewritten(code)).unwrap();
}

/// Asserts that naga's SPIR-V for `code` has a constant `vec4f` of fewer than four numbers, until it is rewritten.
#[track_caller]
fn assert_loses_components(code: &str) {
    // The opcode, the type and the result come before the components.
    let has_four = |code: &str| instructions(code, OP_CONSTANT_COMPOSITE).contains(&(3 + 4));
    assert!(!has_four(code), "{MENDED}");
    assert!(has_four(&rewritten(code)));
}

#[test]
fn an_alias_is_a_type_of_its_own() {
    assert_needs_rewrite(
        "alias uint = u32; fn f(a: array<uint, 2>) -> array<u32, 2> { return a; }",
        "expected `array<u32, 2>`, found `array<u32, 2>`",
    );
}

#[test]
fn some_constant_calls_are_not_evaluated() {
    for call in ["mix(0.0, 1.0, 0.5)", "bitcast<u32>(1f)", "ldexp(1.0, 2)", "determinant(mat2x2f())"] {
        assert_needs_rewrite(&format!("const a = {call};"), "Not implemented");
    }
}

#[test]
fn some_assertions_are_not_evaluated() {
    assert_needs_rewrite("const_assert bitcast<u32>(0f) == 0;", "Not implemented");
}

#[test]
fn some_overrides_are_not_evaluated() {
    assert_needs_rewrite(
        "override a = 0.5; override b = mix(0.0, 1.0, a); @fragment fn main() -> @location(0) f32 { return b; }",
        "NotImplemented",
    );
}

#[test]
fn a_nested_constant_vector_breaks_the_evaluator() {
    assert_needs_rewrite("const a = select(vec4f(vec3f(1, 2, 3), 4), vec4f(1), false);", "naga panicked");
}

#[test]
fn a_zero_vector_in_a_constant_vector_loses_components() {
    assert_loses_components("@fragment fn main() -> @location(0) vec4f { return vec4f(vec3f(), 1); }");
}

#[test]
fn a_needless_conversion_in_a_constant_vector_loses_components() {
    assert_loses_components(
        "@fragment fn main() -> @location(0) vec4f { let v = vec2f(1, 2); return vec4f(vec3f(vec2f(v), 3), 4); }",
    );
}

#[test]
fn a_statement_takes_no_diagnostic_filter() {
    assert_needs_rewrite(
        "fn f() { @diagnostic(off, derivative_uniformity) if true {} }",
        "not yet implemented",
    );
}

#[test]
fn a_let_is_checked_as_a_constant() {
    assert_needs_rewrite("fn f(x: i32) { let n = 0; _ = x / n; }", "DivideByZero");
    assert_needs_rewrite("fn f(x: i32) { let n = 32u; _ = x << n; }", "ShiftAmountTooLarge");
    assert_needs_rewrite("fn f(x: vec2i) { let n = 2; _ = x[n]; }", "IndexOutOfBounds");
}

#[test]
fn a_return_is_needed_after_an_endless_loop() {
    assert_needs_rewrite("fn f() -> i32 { loop { return 1; } }", "InvalidReturnType");
}

#[test]
fn two_minus_signs_are_a_decrement() {
    assert_needs_rewrite("fn f(a: i32) { _ = a--a; }", "found \"--\"");
}

#[test]
fn a_pointer_to_shared_memory_is_no_argument() {
    for space in ["workgroup", "uniform", "storage"] {
        assert_needs_rewrite(&format!("fn f(p: ptr<{space}, f32>) {{}}"), "InvalidArgumentPointerSpace");
    }
}

#[test]
fn a_pointer_to_a_member_is_no_argument() {
    assert_needs_rewrite(
        "struct S { a: f32 } fn g(p: ptr<function, f32>) { *p = 1; } @fragment fn main() { var s: S; g(&s.a); }",
        "naga panicked",
    );
}

#[test]
fn some_language_features_cannot_be_required() {
    assert_needs_rewrite("requires unrestricted_pointer_parameters;", "not yet supported");
    assert_needs_rewrite("requires swizzle_assignment;", "unknown language extension");
}

#[test]
fn a_swizzle_cannot_be_assigned() {
    assert_needs_rewrite("fn f(p: ptr<function, vec3f>) { p.xy = vec2f(1); }", "invalid left-hand side");
}

#[test]
fn a_constant_array_is_copied_each_time_that_it_is_indexed() {
    let code = "const T = array(1, 2, 3);
        @fragment fn main(@location(0) @interpolate(flat) i: i32) { _ = T[i] + T[i + 1]; }";
    assert_eq!(instructions(code, OP_STORE).len(), 2, "{MENDED}");
    assert_eq!(instructions(&rewritten(code), OP_STORE).len(), 0);
}

#[test]
fn a_counted_loop_gets_a_second_exit() {
    let code = "@fragment fn main() { for (var i = 0; i < 2; i++) {} }";
    assert_eq!(instructions(code, OP_LOOP_MERGE).len(), 1);
    assert_eq!(instructions(code, OP_BRANCH_CONDITIONAL).len(), 2, "{MENDED}");
}

#[test]
fn some_invalid_shaders_are_accepted() {
    for code in [
        "fn f(n: u32) { _ = n + 1u ^ n; }",
        "fn f() { loop {} }",
        "struct S { @location(0) a: f32, @location(0) b: f32 }",
        "var<workgroup> w: f32; @fragment fn main() { w = 1; }",
        "@fragment fn main(@location(0) x: f32) { if x > 0 { _ = dpdx(x); } }",
    ] {
        assert!(validate(code).is_ok(), "{code}: {MENDED}");
    }
}

#[test]
fn some_valid_shaders_are_refused() {
    let long_array = format!("const a = array({});", "1i,".repeat(2048));
    for code in [
        "@group(0) @binding(0) var<uniform> u: array<f32, 4>;",
        "@compute @workgroup_size(1) fn main(@builtin(global_invocation_index) i: u32) {}",
        &long_array,
    ] {
        assert!(validate(code).is_err(), "{code}: {MENDED}");
    }
}
