//! Helpers that run one pass alone, and tests of how passes combine.

use super::*;
use crate::ProblemKind;
use crate::tokens::tokenize;

/// Asserts that two texts differ at most in white space and comments.
#[track_caller]
pub fn assert_tokens(actual: &str, expected: &str) {
    let spaced = |code| tokenize(code).iter().map(|token| token.text).collect::<Vec<_>>().join(" ");
    assert_eq!(spaced(actual), spaced(expected));
}

/// Asserts that `code` has no problem, and that `pass` alone makes `expected` of it.
#[track_caller]
pub fn assert_rewrites(pass: impl Pass + 'static, target: Target, code: &str, expected: &str) -> Simplified {
    let result = run(&Tree::parse(code), target, vec![Box::new(pass)]);
    assert_eq!(result.problems, []);
    assert_tokens(result.text.code(), expected);
    result
}

#[track_caller]
pub fn assert_module(pass: impl Pass + 'static, code: &str, expected: &str) -> Simplified {
    assert_rewrites(pass, Target::Module, code, expected)
}

#[track_caller]
pub fn assert_check(pass: impl Pass + 'static, code: &str, expected: &str) -> Simplified {
    assert_rewrites(pass, Target::Check, code, expected)
}

#[track_caller]
pub fn assert_stage(pass: impl Pass + 'static, code: &str, expected: &str) -> Simplified {
    assert_rewrites(pass, Target::Stage(main_stage(code)), code, expected)
}

/// The stage of the entry point `main`.
pub fn main_stage(code: &str) -> Stage<'static> {
    Stage::new(Tree::parse(code).globals["main"])
}

/// As [`main_stage`], with short loops unrolled and others rotated.
pub fn unrolling_stage(code: &str) -> Stage<'static> {
    Stage { unrolls_loops: true, rotates_loops: true, ..main_stage(code) }
}

/// The problems of a module when `pass` alone rewrites it.
pub fn problems(pass: impl Pass + 'static, code: &str) -> Vec<Problem> {
    run(&Tree::parse(code), Target::Module, vec![Box::new(pass)]).problems
}

/// A shader in which the edits of many passes meet, on the same nodes and inside one another.
const TANGLED: &str = "
    requires swizzle_assignment;
    alias Cell = vec4f; struct vec2u { cells: array<Cell, 4> }
    const STEPS = array(1, 2, 3); override gain = 2.0; const_assert STEPS[0] == 1;
    @group(0) @binding(0) var<storage, read_write> grids: array<vec2u>;
    @group(0) @binding(1) var image: texture_2d<f32>;
    fn paint(cell: ptr<storage, Cell, read_write>, t: texture_2d<f32>, min: i32) -> i32 {
        let same = t;
        @diagnostic(off, derivative_uniformity) loop {
            cell.zx *= textureLoad(same, vec2(min, STEPS[min]), min--min).xy * gain;
            return min;
        }
    }
    @compute @workgroup_size(1) fn main() {
        let one = 1;
        for (var i = 0; i < STEPS[1]; i++) { grids[i].cells[i].xy *= gain; }
        let grid = &grids[i32(one)];
        grids[paint(&grid.cells[one], image, array(4, 5)[one])].cells[2].xy = vec2(1 + 1);
    }";

#[test]
fn the_order_of_the_passes_makes_no_difference() {
    let tree = Tree::parse(TANGLED);
    for target in [Target::Check, Target::Module, Target::Stage(unrolling_stage(TANGLED))] {
        let expected = run(&tree, target, passes::all());
        assert_eq!(expected.problems, []);
        for turn in 0..passes::all().len() {
            let mut reordered = passes::all();
            reordered.reverse();
            reordered.rotate_left(turn);
            assert_eq!(format!("{:?}", run(&tree, target, reordered)), format!("{expected:?}"));
        }
    }
}

#[test]
fn the_new_text_is_valid_and_needs_no_more_rewriting() {
    let tree = Tree::parse(TANGLED);
    assert!(to_check(&tree).is_needed);
    for result in [module(&tree), stage(&tree, unrolling_stage(TANGLED))] {
        let again = to_check(&Tree::parse(result.text.code()));
        assert_eq!(again.problems, []);
        assert!(!again.is_needed);
    }
}

#[test]
fn edits_of_one_node_nest() {
    let code = "var<uniform> v: vec4f; @fragment fn main() { let n = 1; _ = v[i32(n)]; }";
    assert_tokens(
        stage(&Tree::parse(code), main_stage(code)).text.code(),
        "var<uniform> v: vec4f; @fragment fn main() { pn0_0(); let n = 1i; _ = v[min(u32(((n) + 0)), 3)]; }
         fn pn0_0() {}",
    );
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "two edits conflict")]
fn two_passes_cannot_replace_one_node() {
    let replace = |unit: &Unit, out: &mut Rewriter| out.edits.replace(unit.expressions[0], "2");
    run(&Tree::parse("const a = 1;"), Target::Module, vec![Box::new(replace), Box::new(replace)]);
}

#[test]
#[cfg(debug_assertions)]
#[should_panic(expected = "two edits conflict")]
fn edits_cannot_overlap_without_nesting() {
    let overlap = |_: &Unit, out: &mut Rewriter| {
        out.edits.remove(0..3);
        out.edits.wrap(2..4, "(", ")");
    };
    run(&Tree::parse("const a = 1;"), Target::Module, vec![Box::new(overlap)]);
}

#[test]
fn comments_stay_and_new_text_leads_back_to_the_old() {
    let code = "fn f(x: f32) { /* twice */ _ = x * (1 + 1); } // end";
    let text = module(&Tree::parse(code)).text;
    let origin = |part: &str| {
        let start = text.code().find(part).unwrap();
        &code[text.origin(start..start + part.len())]
    };
    assert_eq!(origin("2.0f"), "(1 + 1)");
    assert_eq!(origin("/* twice */ _ = x"), "/* twice */ _ = x");
    assert_eq!(origin("// end"), "// end");
}

#[test]
fn new_names_and_the_authors_stay_apart() {
    assert_tokens(
        module(&Tree::parse("struct S { a: i32 } fn pn0_1(i32: u32, S: u32) -> u32 { return array(S, i32)[0] + array(1u)[S]; }"))
            .text
            .code(),
        "struct S { a: i32 } fn pn0_1(pn1_i32: u32, pn1_S: u32) -> u32 { return array(pn1_S, pn1_i32)[0i] + pn1_1[pn1_S]; }
         const pn1_1 = array<u32, 1>(1u);",
    );
}

#[test]
fn an_entry_point_that_is_too_large_once_inlined_is_refused() {
    let chain = |levels: usize| {
        let calls: String = (1..=levels).map(|n| format!("fn f{n}() {{ f{0}(); f{0}(); }}", n - 1)).collect();
        let code = format!("fn f0() {{}} {calls} @fragment fn main() {{ f{levels}(); }}");
        module(&Tree::parse(&code)).problems.into_iter().map(|problem| problem.kind).collect::<Vec<_>>()
    };
    assert_eq!(chain(18), []);
    assert_eq!(chain(19), [ProblemKind::Limit]);
}

#[test]
fn no_missing_token_makes_a_pass_panic() {
    let words: Vec<_> = tokenize(TANGLED).iter().map(|token| token.text).collect();
    for at in 0..words.len() {
        let code = [&words[..at], &words[at + 1..]].concat().join(" ");
        let tree = Tree::parse(&code);
        let mut results = vec![to_check(&tree), module(&tree)];
        results.extend(tree.globals.contains_key("main").then(|| stage(&tree, unrolling_stage(&code))));
        let has_syntax_problem =
            results[0].problems.iter().any(|problem| problem.kind == ProblemKind::Syntax);
        assert!(tree.errors.is_empty() || has_syntax_problem, "{code}");
    }
}
