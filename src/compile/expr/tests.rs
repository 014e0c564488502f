//! Expressions and constants, from their text.

use super::*;
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::sjon::{self, Node};

fn nodes(text: &str) -> Vec<Node> {
    let sjon::Parsed { nodes, diagnostics, .. } = sjon::parse(text);
    assert_eq!(diagnostics, []);
    nodes
}

/// Constants from names and values in turn.
fn define(text: &str) -> (Constants, Vec<Diagnostic>) {
    let nodes = nodes(text);
    let defines: Vec<_> = nodes
        .chunks(2)
        .map(|pair| Define { name: pair[0].symbol().unwrap(), name_span: pair[0].span, value: &pair[1] })
        .collect();
    let mut diagnostics = Vec::new();
    (Constants::evaluate(&defines, &mut diagnostics), diagnostics)
}

fn number(text: &str) -> Result<f64, Option<Diagnostic>> {
    crate::workers::deep(|| define("N 4 WIDTH 640").0.number(&nodes(text)[0]))
}

fn error(text: &str) -> Diagnostic {
    number(text).expect_err(text).expect(text)
}

#[test]
fn every_function_computes() {
    let cases = [
        ("(+ (+) (*) (* 2 N) 3px)", 12.0),
        ("(- 10 (- 2) 3)", 9.0),
        ("(/ 7 2 2)", 1.75),
        ("(+ (mod -1 4) (* 10 (mod 1 -4)))", -27.0),
        ("(core/min 3 (max 1 2) N)", 2.0),
        ("(* (abs -2) (sign -9))", -2.0),
        ("(+ (floor -1.5) (ceil 1.2) (round -2.5) (fract -0.25))", -2.25),
        ("(pow :exp 3 :base (sqrt N))", 8.0),
        ("(+ (sin 0) (cos 0) (tan 0) (asin 0) (acos 1) (atan 0))", 1.0),
        ("(degrees (atan2 1 0))", 90.0),
        ("(/ (+ (radians 180) (pi)) (tau))", 1.0),
        ("(+ (clamp :lo 0 :hi 3 :x N) (saturate -1) (lerp 10 20 0.5))", 18.0),
        ("(+ (step 1 1) (step 1 0) (smoothstep 0 4 1))", 1.15625),
        ("(if (and (< 1 2) (> 2 1) (<= 1 1) (>= 1 1) (not false) 0) 1 2)", 1.0),
        ("(if (= [1 [\"a\" :b]] [1 [\"a\" :b]]) 1 2)", 1.0),
        ("(let [v [(sqrt -1)]] (if (!= v v) 1 2))", 1.0),
        ("(or nil false 5 (/ 1 0))", 5.0),
        ("(cond false (/ 1 0) (or) 2 (and) 3)", 3.0),
        ("(let [N (+ N 1) b (let [N 0] N) N (* N N)] (+ N b))", 25.0),
        ("(dot (vec2 1 2) (normalize [0 2]))", 2.0),
        ("(nth (cross (vec3 1 0 0) [0 1 0]) 2)", 1.0),
        ("(+ (length (vec4 1 1 1 1)) (distance [0 0] [3 4]))", 7.0),
        ("(nth (reflect [1 -1] [0 1]) 1)", 1.0),
        ("(fold [sum x] 0 (map [x] (filter [x] [1 2 3] (> x 1)) (* x x)) (+ sum x))", 13.0),
        ("(if (and (any [x] [1 0] (/ 1 x)) (all [x] [] false)) (count [1 2]))", 2.0),
        ("(hash -1 0.5)", 2_309_126_354_664_071.0),
        ("(* (rand01 -1 0.5) (pow 2 53))", 2_309_126_354_664_071.0),
        ("(+ (rand-range 0 0 3 9) (rand-int -1 0.5 0 99))", 28.0),
        ("(if (rand-bool 0 0 0.1) (rand-choice 0 0 [7 8]))", 7.0),
    ];
    for (text, expected) in cases {
        assert_eq!(number(text), Ok(expected), "{text}");
    }
    for name in functions() {
        let is_called =
            |text: &str| text.split(['(', ')', ' ']).any(|word| word.trim_start_matches("core/") == name);
        assert!(cases.iter().any(|(text, _)| is_called(text)), "`{name}` is not tested");
    }
}

#[test]
fn nan_has_one_bit_pattern() {
    for text in ["(sqrt -1)", "(- (sqrt -1))", "(min 1 (asin 2))"] {
        assert_eq!(number(text).map(f64::to_bits), Ok(0x7FF8 << 48));
    }
}

#[test]
fn errors_point_at_their_cause() {
    for (text, at, message) in [
        ("(+ 1 (/ 1 0))", "(/ 1 0)", "`/` divides by zero"),
        ("(+ 1 (sin 1 2))", "(sin 1 2)", "takes 1 argument, but is given 2"),
        ("(if true 1 M)", "M", "no constant"),
        ("(+ (let [a 1] a) a)", "a", "no constant"),
        ("(* 2 [1 2])", "(* 2 [1 2])", "given a vector"),
        ("(not 0)", "(not 0)", "needs a boolean"),
        ("(< 1 2)", "(< 1 2)", "gives a boolean"),
        ("(cond 1)", "(cond 1)", "even number"),
        ("(pow 2 :exp 1)", "(pow 2 :exp 1)", "all with keys"),
        ("(pow :exp 1)", "(pow :exp 1)", "needs `:base`"),
        ("(sin :x 1)", "(sin :x 1)", "no parameter `:x`"),
        ("(let [a] a)", "(let [a] a)", "names and values"),
        ("(map x [1] x)", "(map x [1] x)", "one name"),
        ("(fold [a a] 0 [] a)", "(fold [a a] 0 [] a)", "different names"),
        ("(nth [1] 0.5)", "(nth [1] 0.5)", "no element 0.5"),
        ("(dot [1] [1 2])", "(dot [1] [1 2])", "1 and 2 elements"),
        ("(rand-int 0 0 2 1)", "(rand-int 0 0 2 1)", "at most"),
        ("4kb", "4kb", "unit"),
    ] {
        let error = error(text);
        assert_eq!(&text[error.span.range()], at);
        assert!(error.message.contains(message), "{text}: {}", error.message);
    }
}

#[test]
fn habits_get_hints() {
    for (text, hint) in [
        (".5", "`0.5`"),
        ("-.5", "`-0.5`"),
        ("+1", "write `1`"),
        ("(N * 4)", "`(* N …)`"),
        ("N*4", "operator first"),
        ("-N", "`(- N)`"),
        ("(N)", "no brackets"),
        ("PI", "`(pi)`"),
        ("WIDHT", "`WIDTH`"),
        ("(mix 0 1 0.5)", "`lerp`"),
        ("(flor 1)", "`floor`"),
        ("4kb", "`(* 4 1024)`"),
    ] {
        assert!(error(text).hint.is_some_and(|given| given.contains(hint)), "{text}");
    }
}

#[test]
fn only_computed_integers_may_be_slightly_off() {
    let (constants, _) = define("NEAR 3.0000000001");
    let integer = |text| constants.integer(&nodes(text)[0]).ok();
    assert_eq!(["NEAR", "(* 0.1 30)", "-3", "1e300"].map(integer), [3, 3, -3, i64::MAX].map(Some));
    assert_eq!(["3.0000000001", "(/ 7 2)", "(sqrt -1)", "(pow 10 999)"].map(integer), [None; 4]);
}

#[test]
fn a_long_chain_of_constants_needs_no_stack() {
    let chain: String = (0..100_000).map(|n| format!("C{n} (+ C{} 1) ", n + 1)).collect();
    let (constants, diagnostics) = define(&(chain + "C100000 0 SPARE 1"));
    assert_eq!(diagnostics, []);
    assert!(constants.unused().eq(["C0", "SPARE"]));
    assert_eq!(constants.number(&nodes("C0")[0]), Ok(100_000.0));
    assert!(constants.unused().eq(["SPARE"]));
}

#[test]
fn a_cycle_is_reported_once_at_its_first_member() {
    let (constants, diagnostics) = define("USER (+ B 1) A (+ B 1) B C C A OK (let [OK 1] OK) LATE A");
    let messages: Vec<_> = diagnostics.iter().map(|error| (error.span.start, &*error.message)).collect();
    assert_eq!(messages, [(13, "`A` is defined in terms of itself: `A` → `B` → `C` → `A`")]);
    let values: Vec<_> = nodes("USER (+ LATE) OK").iter().map(|node| constants.number(node)).collect();
    assert_eq!(values, [Err(None), Err(None), Ok(1.0)]);
}

#[test]
fn depth_steps_and_shared_vectors_are_bounded() {
    let nested = |depth| "(+ ".repeat(depth) + "1" + &")".repeat(depth);
    assert_eq!(number(&nested(limits::EXPRESSION_DEPTH)), Ok(1.0));
    assert!(error(&nested(limits::EXPRESSION_DEPTH + 1)).message.contains("deep"));

    let zeros = |count| format!("[{}]", "0 ".repeat(count));
    assert!(error(&format!("(let [v {}] (map [a] v (map [b] v b)))", zeros(1100))).message.contains("steps"));
    assert!(
        error(&format!("(let [v (fold [v x] 0 {} [v v])] (= v v))", zeros(99))).message.contains("steps")
    );
    assert!(error(&format!("(fold [v x] 0 {} [v])", zeros(300))).message.contains("deep"));
}

#[test]
fn a_document_runs_out_of_steps_once() {
    let costly = &nodes(&format!("(let [v (fold [v x] 0 [{}] [v v])] (if (= v v) 1))", "0 ".repeat(18)))[0];
    let (constants, _) = define("N 4");
    let error = (0..100).find_map(|_| constants.number(costly).err()).flatten().unwrap();
    assert!(error.message.contains("the document's expressions"));
    assert_eq!(constants.number(costly), Err(None));
    assert_eq!(constants.number(&nodes("N")[0]), Ok(4.0));
}
