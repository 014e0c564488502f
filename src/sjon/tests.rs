//! The notation from the outside: text in, trees and diagnostics out, and back to text.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;

fn nodes(text: &str) -> Vec<Node> {
    let Parsed { nodes, diagnostics, .. } = parse(text);
    assert_eq!(diagnostics, [], "in {text}");
    nodes
}

fn kinds(text: &str) -> Vec<Kind> {
    nodes(text).into_iter().map(|node| node.kind).collect()
}

fn only_error(text: &str) -> Diagnostic {
    let mut diagnostics = parse(text).diagnostics;
    assert!(diagnostics.len() == 1 && diagnostics[0].is_error(), "in {text}: {diagnostics:#?}");
    diagnostics.remove(0)
}

/// `node` without spans and rows.
fn bare(node: &Node) -> Node {
    Node::from(match &node.kind {
        Kind::Vector { items, .. } => Kind::Vector { items: items.iter().map(bare).collect(), row: 0 },
        Kind::Form(written) => {
            let items = written.items.iter().map(|item| match item {
                Item::Pair(written) => pair(&written.key, bare(&written.value)),
                Item::Child(child) => Item::Child(bare(child)),
            });
            form(&written.head, items.collect())
        }
        atom => atom.clone(),
    })
}

fn form(head: &str, items: Vec<Item>) -> Kind {
    Kind::Form(Box::new(Form { head: head.into(), head_span: Span::default(), items }))
}

fn pair(key: &str, value: impl Into<Node>) -> Item {
    Item::Pair(Pair { key: key.into(), key_span: Span::default(), value: value.into() })
}

#[test]
fn numbers_have_many_spellings() {
    assert_eq!(kinds("4 4. 4.0 0.4e1 0x4 0X0_4 4_ 40E-1 0_4"), vec![Kind::Number(4.0); 9]);
    assert_eq!(kinds("5-3 -0x10"), [5.0, -3.0, -16.0].map(Kind::Number));
    assert_eq!(kinds("18446744073709551615"), [Kind::Number(u64::MAX as f64)]);
    assert_eq!(kinds(".5 -.5 +1 - a#"), [".5", "-.5", "+1", "-", "a#"].map(|text| Kind::Symbol(text.into())));
    let quantities = [(2.0, "d-array"), (10.0, "x"), (5.0, "%"), (1.0, "em"), (4.0, "e")];
    assert_eq!(kinds("2d-array 10x 5% 1em 4.e"), quantities.map(|(n, unit)| Kind::Quantity(n, unit.into())));
    assert_eq!(
        kinds("2024-02-03 10:20:30.400"),
        ["2024-02-03", "10:20:30.400"].map(|d| Kind::Date(d.into()))
    );
}

#[test]
fn strings_are_exact() {
    let text = "\"a\\n\\\"\\u{e9};\" \"\" \"\"\"\r\n \\n #| \"\"\" \"\"\"\"\"\"";
    assert_eq!(kinds(text), ["a\n\"é;", "", "\r\n \\n #| ", ""].map(|value| Kind::String(value.into())));
}

#[test]
fn offsets_pass_through_escapes() {
    let offsets = [0, 1, 2, 3, 4, 5, 99].map(|offset| string_offset(r#""a\n\u{e9}b""#, offset));
    assert_eq!(offsets, [1, 2, 4, 4, 10, 11, 11]);
    assert_eq!([1, 99].map(|offset| string_offset(r#""""a\nb""""#, offset)), [4, 7]);
}

#[test]
fn keys_pair_with_the_next_value() {
    let keyword = |key: &str| Item::Child(Kind::Keyword(key.into()).into());
    let items = vec![keyword("a"), pair("b", form("c", vec![])), Item::Child(Kind::Nil.into()), keyword("e")];
    assert_eq!(bare(&nodes("(f :a :b #| ) |# (c) nil ; )\n :e)")[0]).kind, form("f", items));
    assert_eq!(nodes("[:a 1]")[0].vector().map(<[_]>::len), Some(2));
}

#[test]
fn spans_count_the_byte_order_mark() {
    assert_eq!(nodes("\u{feff}(a)")[0].span.range(), 3..6);
}

#[test]
fn symbols_are_recognised() {
    assert!(["a", "-", "a-1#", "core/min", ".5"].into_iter().all(is_symbol));
    assert!(
        !["", "nil", "2d", "-1", " a", "a b", "a;", ":a", "é", "aé", "\u{feff}a", "//a"]
            .into_iter()
            .any(is_symbol)
    );
}

#[test]
fn one_mistake_gives_one_error_that_names_it() {
    for (text, at, message) in [
        ("(a :v [1, 2, 3])", ",", "comma"),
        ("(a :f “b (c).png” :g 1)", "“", "curly quotes"),
        ("(a :f 'b')", "'", "single quotes"),
        ("(a\u{a0}:b\u{a0}1)", "\u{a0}", "non-breaking"),
        ("(a // it's (odd\n :b 1)", "/", "`//`"),
        ("(a /* :b 2, */ :b 1)", "/", "`/*`"),
        ("# it's a note\n(a)", "#", "comment"),
        ("(a {:b 1})", "{", "brace"),
        ("(\0a\0)\0", "\0", "UTF-16"),
        ("(a size: 1)", ":", "no key"),
        ("(café :b 1)", "é", "not ASCII"),
        ("(a :b −1)", "−", "dash"),
        ("(a \"b)", "\"", "never closed"),
        ("(a) #| b", "#|", "never closed"),
        (r#"(a "\q\q")"#, r#""\q\q""#, "escape"),
        (r#"(a "\u{d800}")"#, r#""\u{d800}""#, "escape"),
        ("(a 1e+)", "1e+", "exponent"),
        ("(a 0x)", "0x", "no digits"),
        ("(a 1e999)", "1e999", "too large"),
        ("(a 18446744073709551616)", "18446744073709551616", "64 bits"),
        ("(a 2024-13-01)", "2024-13-01", "date"),
        ("(a [1 2)", ")", "expected `]`"),
        ("(a))", ")", "closes nothing"),
        ("()", "(", "empty"),
        ("(4 * N)", "(", "not a number"),
        (":a 1", ":a", "outside"),
        ("(a :b 1 :b 1)", ":b", "twice"),
    ] {
        let error = only_error(text);
        assert_eq!(&text[error.span.range()], at, "in {text}");
        assert!(error.message.contains(message), "in {text}: {}", error.message);
    }
}

#[test]
fn slashes_between_forms_only_warn() {
    let Parsed { nodes, diagnostics, .. } = parse(&"// a note\n(a)\n".repeat(100));
    assert_eq!((nodes.len(), diagnostics.len()), (100, 1));
    assert!(!diagnostics[0].is_error());
}

#[test]
fn labels_find_the_cause() {
    for (text, cause) in [
        ("(a :n 1\n  (b :n 2\n  (c)\n  :n 3)\n(d)", "(b"),
        ("(a :n 1)\n  :m 2\n  (b))", ")\n  :m"),
        ("(a :code \"\"\"x\n(b :code \"\"\"fn f() { a, b }\"\"\")", "\"\"\"x"),
        ("(a :file \"x.png)\n(b :file \"y.png\")", "\"x.png"),
    ] {
        let error = only_error(text);
        assert!(
            error.labels.iter().any(|(span, _)| text[span.range().start..].starts_with(cause)),
            "{error:#?}"
        );
    }
}

#[test]
fn the_forms_after_a_broken_one_are_whole() {
    for broken in [
        "(a :v [1 2",
        "(a :v [1 2)",
        "(a :v 1])",
        "(a (b :n 1)",
        "(a :n 1)\n  :m 2)",
        "a :n 1)",
        "(a :file \"x.png)",
        "(a :code \"\"\"fn f() {}",
        "(a {:n 1})",
        "(a\n  (b :code \"\"\"x)\n  (c :code \"\"\"fn f(a: u32, b: u32) {}\"\"\"))",
        "(a ' :code \"\"\"fn f(a: u32) {}\"\"\")",
        "(a :n 1 #| note",
    ] {
        let whole = "(z :code \"\"\"fn g() {}\"\"\")";
        let text = format!("{broken}\n{whole}\n{broken}\n{whole}");
        let Parsed { nodes: found, diagnostics, damaged } = parse(&text);
        assert_eq!(diagnostics.len(), 2, "in {text}: {diagnostics:#?}");
        let wholes: Vec<_> = found.iter().filter(|node| bare(node) == bare(&nodes(whole)[0])).collect();
        assert_eq!(wholes.len(), 2, "in {text}");
        let is_clear =
            |node: &&Node| damaged.iter().all(|it| it.end <= node.span.start || it.start >= node.span.end);
        assert!(wholes.iter().all(is_clear), "in {text}: {damaged:?}");
    }
}

#[test]
fn errors_and_nesting_are_capped() {
    assert_eq!(parse("(a 0x) () (b :c 1 :c 2)").diagnostics.len(), 3);
    assert_eq!(parse(&"(a 0x) ()".repeat(99)).diagnostics.len(), limits::SYNTAX_ERRORS);
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(nodes(&nested(limits::NESTING)).len(), 1);
    assert_eq!(only_error(&nested(limits::NESTING + 1)).span.range().start, limits::NESTING);
}

#[test]
fn numbers_print_short() {
    let text = "[0 -0 0.1 0.0001 1e-7 1000000 4294967295 1e12 123456789012 1e30 -1.5e-30]\n";
    assert_eq!(print(&nodes(text)), text);
}

#[test]
fn documents_print_as_people_write_them() {
    let text = r#"(buffer :name a :size 16)
(buffer :name b :size 16)

(shader-module :name code :code """
  fn f() {}
""")

(render-pass :name draw :pipeline pipeline :bind-groups [camera material] :vertex-buffers [corners]
  :index-buffer indices
  (color-attachment :view context-current-texture)
  (draw :vertex-count 3))

(data :file "a\n\u{1b}")
"#;
    assert_eq!(print(&nodes(text)), text);
}

#[test]
fn rows_align_on_the_decimal_point() {
    let table = Kind::Vector { items: nodes("0 0.5 -10.25 1 3").into(), row: 2 };
    let printed = print(&[form("data", vec![pair("float32", table)]).into()]);
    assert_eq!(printed, "(data :float32 [\n    0    0.5\n  -10.25 1\n    3])\n");
}

fn any_node() -> impl Strategy<Value = Node> {
    use prop::num::f64::{NEGATIVE, NORMAL, POSITIVE, SUBNORMAL, ZERO};
    let number = || {
        let wide = POSITIVE | NEGATIVE | NORMAL | SUBNORMAL | ZERO;
        prop_oneof![wide, -9.0..9.0, any::<i64>().prop_map(|n| n as f64), (-3..3).prop_map(f64::from)]
    };
    let symbol = || "[a-z_+*<.-][a-z0-9#/-]{0,24}".prop_filter("a symbol", |text| is_symbol(text));
    let atom = prop_oneof![
        Just(Kind::Nil),
        any::<bool>().prop_map(Kind::Bool),
        number().prop_map(Kind::Number),
        (number(), "%|[dex]{1,2}(-[a-z])?").prop_map(|(value, unit)| Kind::Quantity(value, unit.into())),
        symbol().prop_map(|text| Kind::Symbol(text.into())),
        "[a\"\\\\\n\r\t\0é(;]{0,8}|[ -~\n]{0,150}".prop_map(|text| Kind::String(text.into())),
    ];
    atom.prop_map(Node::from).prop_recursive(4, 64, 12, move |node| {
        let vector = |(items, row): (Vec<Node>, u32)| Kind::Vector { items: items.into(), row };
        let item = |(index, (is_pair, node)): (usize, (bool, Node))| {
            if is_pair { pair(&format!("key-{index}"), node) } else { Item::Child(node) }
        };
        prop_oneof![
            (prop::collection::vec(number().prop_map(|n| Kind::Number(n).into()), 0..30), 0..5u32)
                .prop_map(vector),
            (prop::collection::vec(node.clone(), 0..12), 0..5u32).prop_map(vector),
            (symbol(), prop::collection::vec((any::<bool>(), node), 0..12)).prop_map(move |(head, items)| {
                form(&head, items.into_iter().enumerate().map(item).collect())
            }),
        ]
        .prop_map(Node::from)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn printing_then_parsing_changes_nothing(forms in prop::collection::vec(any_node(), 0..4)) {
        // Debug text tells -0 from 0, which `==` does not.
        let text = |nodes: &[Node]| format!("{:?}", nodes.iter().map(bare).collect::<Vec<_>>());
        prop_assert_eq!(text(&nodes(&print(&forms))), text(&forms));
    }

    #[test]
    fn any_text_gives_spans_inside_it(text in "[]\\[()\"\\\\:;#|/*0-2xeu{}.,'é“\u{a0}\u{feff} \n-]{0,40}") {
        for diagnostic in parse(&text).diagnostics {
            prop_assert!(text.get(diagnostic.span.range()).is_some());
        }
    }
}
