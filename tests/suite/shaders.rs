//! What the native player does with shaders that naga cannot take as they are, and with those past a limit.

use miniz_oxide::deflate::compress_to_vec;
use miniz_oxide::inflate::decompress_to_vec;
use pngine::limits::{WGSL_INLINED_TERMS, WGSL_VALUE_BYTES, WGSL_VARIABLE_BYTES};
use pngine::{Program, Target};

use crate::rig::{Rig, compile, try_compile};
use crate::support::{Sandbox, repository, shader};

/// A document whose one pass has these declarations, and returns `colour`.
fn pass(declarations: &str, colour: &str) -> String {
    format!(
        "(pass-graph (pass :name main :code \"\"\"{declarations}
         @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{ return vec4f({colour}); }}\"\"\"))"
    )
}

/// The red of a pass that returns `red` 255ths, as it is and minified.
#[track_caller]
fn reds(declarations: &str, red: &str) -> [u8; 2] {
    let program = compile(&pass(declarations, &format!("f32({red}) / 255")));
    [program.minify(&Target::default()).program, program].map(|it| Rig::new(&it).draw(0.0)[(0, 0)][0])
}

/// Functions `f0` to `f{count}`, each of which calls the one before it twice.
fn doubling(count: usize) -> String {
    let rung = |n: usize| format!("fn f{n}(x: f32) -> f32 {{ return f{0}(x) + f{0}(x + 1); }}\n", n - 1);
    format!("fn f0(x: f32) -> f32 {{ return sin(x); }}\n{}", (1..=count).map(rung).collect::<String>())
}

#[test]
fn a_pointer_keeps_the_variable_and_the_index_that_it_was_made_from() {
    let declarations = "
        struct Cell { pad: f32, n: array<i32, 3> }
        var<private> cells: array<Cell, 2>;
        fn add(cells: i32, n: ptr<private, i32>) { *n += cells; }
        fn add_last(row: ptr<private, array<i32, 3>>) { add(20, &row[2]); }
        fn bump(n: ptr<function, i32>) { *n += 100; }
        fn run() -> i32 {
          var i = 1;
          var own = array(0, 0);
          let far = &cells[i].n;
          let near = &own[i];
          i = 0;
          { let own = 7; add_last(far); add(3, &far[i]); bump(near); }
          return cells[1].n[2] + cells[1].n[0] + own[1] + cells[0].n[2] + own[0];
        }";
    assert_eq!(reds(declarations, "run()"), [123; 2]);
}

#[test]
fn names_that_hide_types_do_not_change_constants() {
    let declarations = "
        alias vec3 = vec2i;
        struct Pair { a: i32, b: i32 }
        const PAIR = Pair(40, 2);
        const HALVES = vec2f(0.5);
        fn run() -> i32 {
          let Pair = 1; let vec2f = 2; let pn0_1 = vec3(3).x;
          var pair = PAIR; var halves = HALVES;
          halves.yx += HALVES;
          return pair.a + pair.b + Pair + vec2f + pn0_1 + i32(halves.x);
        }";
    assert_eq!(reds(declarations, "run()"), [49; 2]);
}

#[test]
fn an_alias_is_the_type_that_it_stands_for() {
    for (declarations, red) in [
        ("alias uint = u32; fn f(a: array<uint, 2>) -> u32 { return a[1]; }", "f(array<uint, 2>(0, 7))"),
        ("alias uint = u32; fn f(a: array<uint, 2>) -> u32 { return a[1]; }", "f(array(u32(at.x), 7))"),
        ("alias V = vec2i; alias W = V; fn f(a: array<V, 1>) -> i32 { return a[0].y; }", "f(array(W(7)))"),
        (
            "alias N = i32; alias Row = array<N, 2>; struct S { rows: array<Row, 1> } alias T = S;
             fn f(p: ptr<function, array<T, 1>>) -> N { return p[0].rows[0][1]; }
             fn g() -> N { let S = 7; var a = array(T(array(Row(0, S)))); return f(&a); }",
            "g()",
        ),
        ("alias M = mat2x2f; var<private> a: array<M, 1> = array(mat2x2f(0, 7, 0, 0));", "a[0][0][1]"),
    ] {
        assert_eq!(reds(declarations, red), [7; 2], "{declarations}");
    }
}

#[test]
fn built_in_functions_work_on_overrides() {
    assert_eq!(reds("override k = 0.5; override j = mix(k, 1.0, 0.5);", "j * 100"), [75; 2]);
}

#[test]
fn a_shader_ships_as_it_is_written_unless_a_browser_needs_it_rewritten() {
    let ships = |declarations: &str| {
        let document = compile(&pass(&format!("{declarations} // as written"), "1")).unpack("a").document;
        assert_eq!(compile(&document).unpack("a").document, document);
        document.contains("// as written")
    };
    assert!(ships(
        "const A = vec4f(vec3f(1), 1); fn f(p: ptr<function, f32>) { var a = sqrt(2.0); _ = *p * A; }"
    ));
    for declarations in [
        "const A = mix(0.0, 1.0, 0.5);",
        "const A = select(vec4f(vec3f(1), 1), vec4f(1), false);",
        "fn f() -> vec4f { return vec4f(vec3f(), 1); }",
        "fn f() { var v: vec3f; v.xy = vec2f(1); }",
        "fn f(t: texture_2d<f32>) { let u = t; { let t = 1; _ = textureDimensions(u, t); } }",
        "fn f(p: ptr<function, f32>) {} fn g() { var a = array(1.0); f(&a[0]); }",
    ] {
        assert!(!ships(declarations), "{declarations}");
    }
}

#[test]
fn an_override_is_checked_with_the_value_that_its_stage_gives() {
    let blurred =
        |default| pass(&format!("override blur = {default};"), "smoothstep(0.5 - blur, 0.5 + blur, at.x)");
    assert!(try_compile(&blurred("0.1"), &[]).is_ok());
    let errors = try_compile(&blurred("0.0"), &[]).unwrap_err();
    assert!(
        errors.contains("both edges of `smoothstep` are 0.5") && errors.contains("test.sjon:2:"),
        "{errors}"
    );
    let errors = try_compile(&pass("override a = 0.0; override b = log(a);", "b"), &[]).unwrap_err();
    assert!(errors.contains("`log` has no finite result"), "{errors}");
}

#[test]
fn an_entry_point_is_limited_as_it_is_once_calls_are_inlined() {
    let refusal =
        |declarations: &str, colour: &str| try_compile(&pass(declarations, colour), &[]).unwrap_err();
    assert!(refusal(&doubling(26), "f26(at.x)").contains(&format!("limit of {WGSL_INLINED_TERMS} terms")));
    assert!(try_compile(&pass(&doubling(26), "f4(at.x)"), &[]).is_ok());

    let (one, all) = (format!("limit is {WGSL_VALUE_BYTES}"), format!("limit is {WGSL_VARIABLE_BYTES}"));
    // A `vec3f` takes 16 bytes in an array.
    let count = WGSL_VALUE_BYTES / 16;
    let private = |count| format!("var<private> a: array<vec3f, {count}>;");
    assert!(try_compile(&pass(&private(count), "a[i32(at.x)].x"), &[]).is_ok());
    assert!(refusal(&private(count + 1), "a[i32(at.x)].x").contains(&one));
    assert!(refusal("", "array<vec4f, 60000>()[i32(at.x)]").contains(&one));
    let local = format!("fn f(i: f32) -> f32 {{ var a: array<vec4f, {count}>; return a[i32(i)].x; }}");
    assert!(refusal(&local, &["f(at.x)"; 9].join("+")).contains(&all));
}

#[test]
fn a_table_counts_once_and_what_multiplies_tables_is_refused() {
    let table =
        format!("struct T {{ a: array<vec4f, 2000> }} const A = T(array({}));", "vec4f(0.5),".repeat(2000));
    assert!(try_compile(&pass(&table, &["A.a[i32(at.x)]"; 20].join("+")), &[]).is_ok());
    let multiplied = format!("{table} fn unused() {{ let b = array({}); }}", "A,".repeat(200));
    assert!(try_compile(&pass(&multiplied, "1"), &[]).unwrap_err().contains("constants pass the limit"));
}

/// The packed program of `document`, with `from` in its bytecode changed to `to`, which is as long.
fn tampered(document: &str, from: &str, to: &str) -> Vec<u8> {
    let dictionary =
        ["bin", "wgsl"].map(|kind| std::fs::read(repository(&format!("format-spec/dictionary.{kind}"))));
    let dictionary = dictionary.map(Result::unwrap).concat();
    let chunk = compile(document).to_chunk().unwrap();
    // A stored block that holds the dictionary lets the stream refer back to it.
    let length = dictionary.len() as u16;
    let primed =
        [&[0][..], &length.to_le_bytes(), &(!length).to_le_bytes(), &dictionary, &chunk[1..]].concat();
    let mut bytecode = decompress_to_vec(&primed).unwrap().split_off(dictionary.len());
    let at = bytecode.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    bytecode[at..at + to.len()].copy_from_slice(to.as_bytes());
    [&chunk[..1], &compress_to_vec(&bytecode, 1)].concat()
}

#[test]
fn a_packed_file_is_held_to_the_same_limits() {
    let load =
        |chunk: Vec<u8>| Rig::try_new(&Program::from_chunk(&chunk).unwrap()).err().unwrap().to_string();
    let error = load(tampered(&pass(&doubling(26), "f1 (at.x)"), "f1 (at", "f26(at"));
    assert!(error.contains("shader-module") && error.contains("passes the limit"), "{error}");
    let error = load(tampered(&pass("var<private> a: array<f32, 6    >;", "a[1]"), "6    >", "60000>"));
    assert!(error.contains("has 240000 bytes"), "{error}");
}

#[test]
fn a_packed_file_still_plays_with_a_constant_that_only_browsers_refuse() {
    let chunk = tampered(&pass("const MAX = 3.40282340e+38;", "min(at.x + 1, MAX)"), "340e", "347e");
    assert_eq!(Rig::new(&Program::from_chunk(&chunk).unwrap()).draw(0.0)[(0, 0)][0], 255);
}

#[test]
fn the_time_out_covers_building_pipelines() {
    let sandbox = Sandbox::new();
    sandbox.write("slow.sjon", pass(&doubling(13), "f13(at.x)"));
    let error = sandbox.fails(3, "render slow.sjon -o slow.png -s 4x4 --timeout 0.001");
    assert!(
        error.contains("pipelines were not built within 0.001 s") && error.contains("--timeout"),
        "{error}"
    );
}

#[test]
fn a_minified_program_is_given_only_if_it_draws_the_same() {
    let program = compile(&shader("let unused = 2.0 * 3.0; return vec4f(unused / 12);"));
    let after_refusals = |mut refusals: i32| {
        let judge = |_: &Program| {
            refusals -= 1;
            Ok::<_, ()>(refusals < 0)
        };
        let minified = program.minify_checked(&Target::default(), judge).unwrap();
        (minified.program.unpack("a").document, minified.warnings.concat())
    };
    let [optimised, renamed, kept] = [0, 1, 2].map(after_refusals);
    assert!(!optimised.0.contains("/ 12") && optimised.1.is_empty(), "{optimised:?}");
    assert!(
        renamed.0.contains("/ 12") && !renamed.0.contains("unused") && renamed.1.contains("only renamed")
    );
    assert!(kept.0.contains("unused") && kept.1.contains("kept as it is written"));
}

#[test]
fn a_uniform_of_halves_cannot_be_set() {
    let document =
        pass("enable f16; struct U { glow: f16, gain: f32 } var<uniform> u: U;", "f32(u.glow) + u.gain");
    assert!(try_compile(&format!("{document} (uniform :name gain :value [1])"), &[]).is_ok());
    let errors = try_compile(&format!("{document} (uniform :name glow :value [1])"), &[]).unwrap_err();
    assert!(errors.contains("`glow` is of type `f16`, which cannot be set"), "{errors}");
}
