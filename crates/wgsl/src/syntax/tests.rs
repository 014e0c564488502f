use super::*;

/// An expression with its structure shown by parentheses.
fn shape(tree: &Tree, id: ExpressionId) -> String {
    let children: Vec<_> = tree[id].kind.children().map(|child| shape(tree, child)).collect();
    let head = match &tree[id].kind {
        ExpressionKind::Literal | ExpressionKind::Name { .. } => tree.text(tree[id].tokens.start),
        ExpressionKind::Unary { operator, .. } => operator.as_str(),
        ExpressionKind::Binary { operator, .. } => operator.as_str(),
        ExpressionKind::Member { name, .. } => &format!(".{}", tree.text(*name)),
        ExpressionKind::Call { .. } => "call",
        ExpressionKind::Parenthesized(_) => "group",
        ExpressionKind::Index { .. } => "index",
        ExpressionKind::Error => "?",
    };
    if children.is_empty() { head.into() } else { format!("({head} {})", children.join(" ")) }
}

fn expression(text: &str) -> String {
    let code = format!("const a = {text};");
    let tree = Tree::parse(&code);
    shape(&tree, tree.expressions().last().unwrap())
}

fn first_error(code: &str) -> String {
    let tree = Tree::parse(code);
    tree.errors.first().map_or("none".into(), |error| format!("{} at `{}`", error.kind, tree.text(error.at)))
}

/// How many times the name `u` means the module-scope variable.
fn uses_of_global(function: &str) -> usize {
    let code = format!("{function} var<private> u: f32;");
    let tree = Tree::parse(&code);
    tree.items[0].tokens.clone().filter_map(|at| tree.item_named_by(at)).count()
}

const EVERY_RULE: &str = "
    enable f16,; requires a, b; diagnostic(off, derivative_uniformity);
    alias A = array<vec2<f32>, 2 * 2,>; const C: i32 = 1; @id(0) override o: f32; const_assert C > 0; ;
    @group(0) @binding(1,) var<storage, read_write> b: S;
    struct S { @size(16) x: f32, y: A, }
    @fragment fn main(@builtin(position) p: vec4f,) -> @location(0) vec4f {
        var v = 1; let q = &v; *q += 2; v++; (v)--; _ = v; f(v, 1,); ; { discard; }
        @diagnostic(off, a.b) if v < 1 { } else if v > 2 { } else @diagnostic(off, c) { }
        switch v { case 1, default,: { break; } case 2 { } }
        for (var i = 0; i < 2; i++) { continue; } for (;;) { } while true { }
        loop { continuing { break if true; } }
        const_assert true; return p;
    }";

#[test]
fn every_rule_of_the_grammar_is_accepted() {
    let tree = Tree::parse(EVERY_RULE);
    assert_eq!(tree.errors, []);
    assert_eq!(tree.items.len(), 11);
    let ItemKind::Function(main) = &tree.items[tree.globals["main"]].kind else { panic!("no function") };
    let starts: Vec<_> = main.body.descendants().map(|statement| tree.text(statement.tokens.start)).collect();
    assert_eq!(
        starts.join(" "),
        "var let * v ( _ f ; { discard @ switch break for var i continue for while loop continuing break \
         const_assert return"
    );
}

#[test]
fn operators_bind_as_in_c() {
    assert_eq!(expression("a - b - c * -d.x"), "(- (- a b) (* c (- (.x d))))");
    assert_eq!(expression("a || b && c == 1 << 2"), "(|| a (&& b (== c (<< 1 2))))");
    assert_eq!(expression("*&(a)[0]"), "(* (& (index (group a) 0)))");
    assert_eq!(expression("array<f32, 2>(1, x)"), "(call (array f32 2) 1 x)");
    assert_eq!(expression("a--b * --c"), "(- a (* (- b) (- (- c))))");
}

#[test]
fn an_error_says_what_was_expected() {
    assert_eq!(first_error("fn f() { let a = 1 }"), "expected `;` at `}`");
    assert_eq!(first_error("fn f() { let a; }"), "expected `=` at `;`");
    assert_eq!(first_error("fn f() { a + 1; }"), "expected an assignment or a call at `+`");
    assert_eq!(first_error("fn f() { if a return; }"), "expected `{` at `return`");
    assert_eq!(first_error("fn f() { switch a { b } }"), "expected `case` or `default` at `b`");
    assert_eq!(first_error("fn f() { loop { continuing { } a++; } }"), "expected `}` at `a`");
    assert_eq!(first_error("struct S { a: f32; }"), "expected `,` at `;`");
    assert_eq!(first_error("float a;"), "expected a declaration at `float`");
    assert_eq!(first_error("const a = "), "expected a value at ``");
}

#[test]
fn a_mistake_costs_only_its_own_statement() {
    let tree =
        Tree::parse("fn f() { let a = 1 + ; for (var i = 0; i < ; i++) { a. let b = i + a; } } const c = 1;");
    assert_eq!(tree.errors.len(), 3);
    assert_eq!(tree.items.iter().map(|item| item.is_broken).collect::<Vec<_>>(), [true, false]);
    let mut uses = (0..tree.tokens.len()).filter(|&at| matches!(tree.text(at), "a" | "i" | "b"));
    assert!(uses.all(|at| matches!(tree.roles[at], Role::Local(_) | Role::Refers(_))));
}

#[test]
fn an_open_brace_does_not_hide_the_next_function() {
    let tree = Tree::parse("fn f() { if a { @fragment fn g() { }");
    assert_eq!(tree.errors, [SyntaxError { at: 8, kind: SyntaxErrorKind::Unclosed(7) }]);
    assert_eq!(tree.stage_word(&tree.items[tree.globals["g"]]), Some("fragment"));
}

#[test]
fn a_statement_is_found_in_any_of_very_many_cases() {
    let code =
        format!("fn f() {{ switch a {{ {} }} }}", "case 1 { if b { } else { c = 1; } }".repeat(50_000));
    let tree = Tree::parse(&code);
    for at in 0..tree.tokens.len() {
        let first_word = match tree.text(at) {
            "a" | "case" => "switch",
            "b" | "else" => "if",
            "c" | "=" => "c",
            _ => continue,
        };
        assert_eq!(tree.text(tree.statement_around(at).unwrap().tokens.start), first_word);
    }
}

#[test]
fn only_unshadowed_names_mention_an_item() {
    assert_eq!(uses_of_global("fn f() { let u = u; _ = u; }"), 1);
    assert_eq!(uses_of_global("fn f(u: f32) { _ = u; }"), 0);
    assert_eq!(uses_of_global("fn f() { for (var u = 0; u < 2; u++) { _ = u; } _ = u; }"), 1);
    assert_eq!(uses_of_global("fn f() { { var<function> u = 1; } _ = u + s.u; }"), 1);
    assert_eq!(uses_of_global("fn f(@builtin(u) a: u32) { switch a { case u: {} } }"), 1);
    assert_eq!(uses_of_global("struct S { u: f32 }"), 0);
}

#[test]
fn every_kind_of_nesting_is_limited_on_a_small_stack() {
    let check = || {
        for link in ["(", "- ", "a.", "a[0]*", "a[", "f(", "a||b&&c|d^e&f==g+h*(", "array<f32,1>(a)[0]+"] {
            let code = format!("fn f() {}_ = {} a;", "{".repeat(500), link.repeat(100_000));
            assert_eq!(Tree::parse(&code).errors[0].kind, SyntaxErrorKind::TooDeep, "{link}");
        }
        for link in ["{", "if a {} else ", "if a {", "switch a { default {", "for (;;) {", "loop {"] {
            let code = format!("fn f() {{ {}", link.repeat(100_000));
            assert_eq!(Tree::parse(&code).errors[0].kind, SyntaxErrorKind::TooDeep, "{link}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn the_items_of_damaged_text_still_cover_its_tokens() {
    let words: Vec<_> = tokenize(EVERY_RULE).iter().map(|token| token.text).collect();
    for at in 0..words.len() {
        for inserted in
            [None, Some("{"), Some("}"), Some("("), Some(";"), Some("@"), Some("fn"), Some("else")]
        {
            for rest in [&words[at..], &words[at + 1..], &[]] {
                let code = [&words[..at], inserted.as_slice(), rest].concat().join(" ");
                let tree = Tree::parse(&code);
                let covered = tree.items.iter().flat_map(|item| item.tokens.clone());
                assert!(covered.eq(0..tree.tokens.len()), "{code}");
                assert_eq!(tree.roles.len(), tree.tokens.len(), "{code}");
                assert_eq!(tree.errors.is_empty(), tree.items.iter().all(|item| !item.is_broken), "{code}");
            }
        }
    }
}
