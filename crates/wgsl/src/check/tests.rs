use super::*;
use crate::types::AddressSpace;
use crate::value::{Number, Value};

/// The last expression whose text is `text`.
fn find(tree: &Tree, text: &str) -> ExpressionId {
    let is_it = |&id: &ExpressionId| &tree.code[tree.bytes(tree[id].tokens.clone())] == text;
    tree.expressions().rfind(is_it).unwrap()
}

/// The text and the message of each problem.
fn problems(code: &str) -> Vec<String> {
    let tree = Tree::parse(code);
    let show = |problem: Problem| format!("{}: {}", &code[problem.span], problem.message);
    module(&tree).problems().into_iter().map(show).collect()
}

#[test]
fn a_constant_has_its_own_type_and_the_type_of_its_use() {
    let tree = Tree::parse("fn f(x: f32) -> f32 { return x * (1 + 2); }");
    let checked = module(&tree);
    let sum = find(&tree, "(1 + 2)");
    assert!(checked[sum].own_type.is_abstract());
    assert_eq!(checked[sum].ty.to_string(), "f32");
    assert_eq!(checked[sum].numbers(), [Number::Float(3.0)]);
    assert_eq!(checked[sum].parent, Some(find(&tree, "x * (1 + 2)")));
    assert_eq!(
        checked.items[0].constants.iter().map(|constant| constant.expression).collect::<Vec<_>>(),
        [sum]
    );
}

#[test]
fn the_uses_of_an_abstract_table_share_one_converted_value() {
    let tree = Tree::parse("const T = array(1, 2); fn f(i: i32) { _ = T[i]; _ = (T)[i]; }");
    let checked = module(&tree);
    let addresses = checked.items[1].constants.iter().map(|constant| match &constant.value {
        Value::Parts(elements) => elements.as_ptr(),
        other => panic!("{other:?} is not an array"),
    });
    let [first, second] = addresses.collect::<Vec<_>>()[..] else { panic!("there should be two uses") };
    assert_eq!(first, second);
}

#[test]
fn a_reference_leads_to_its_variable_through_pointers() {
    let tree = Tree::parse("var<private> a: array<vec2f, 2>; fn f() { let p = &a[1]; p.x = a[0].y; }");
    let checked = module(&tree);
    for (text, access) in [("p.x", Access::Write), ("a[0].y", Access::Read), ("a[1]", Access::None)] {
        let info = &checked[find(&tree, text)];
        assert_eq!(info.category, Category::Reference(AddressSpace::Private));
        assert_eq!(info.place.map(|place| place.root), tree.items[0].name);
        assert_eq!(info.access, access);
    }
}

#[test]
fn overrides_have_values_only_for_an_entry_point() {
    let tree = Tree::parse("override n = 1; fn other() { _ = 7; } @fragment fn main() { _ = n + 1; }");
    let sum = find(&tree, "n + 1");
    let whole = module(&tree);
    assert_eq!(whole[sum].phase, Phase::Override);
    assert_eq!(whole[sum].integer(), None);
    let stage = entry_point(&tree, tree.globals["main"], &[("n", 4.0)]);
    assert_eq!(stage[sum].integer(), Some(5));
    assert_eq!(stage[find(&tree, "7")].category, Category::Unchecked);
}

#[test]
fn samplings_are_followed_through_parameters() {
    let tree = Tree::parse(
        "var t: texture_2d<f32>; var s: sampler;
         fn read(from: texture_2d<f32>) { _ = textureSample(from, s, vec2f()); } fn f() { read(t); }",
    );
    let checked = module(&tree);
    let [texture, sampler, read] = [0, 1, 2].map(|item| tree.items[item].name.unwrap());
    assert_eq!(checked.samplings, [(texture, sampler)].into());
    assert_eq!(checked[find(&tree, "read(t)")].callee, Some(Callee::Function(read)));
}

#[test]
fn a_mistake_is_reported_once() {
    assert_eq!(problems("fn f() { let a = b + 1; _ = sin(a) * a.x; }"), ["b: `b` is not declared"]);
    assert_eq!(
        problems("const a = 1 / 0; const b = false && 1 / 0 > 0;"),
        ["1 / 0: this divides an integer by zero"]
    );
}

#[test]
fn an_aliased_pointer_argument_is_reported() {
    assert_eq!(
        problems("var<private> x: i32; fn g(p: ptr<private, i32>) { *p = x; } fn f() { g(&x); }"),
        ["&x: `g` also reaches this variable by its name, and writes to it"]
    );
}

#[test]
fn only_the_first_syntax_error_is_a_problem_and_the_rest_is_still_typed() {
    let code = "fn f() { let a = 1.5f; _ = a * a; _ = a + ; } const b = ); const c: bool = 1;";
    assert_eq!(
        problems(code),
        [";: WGSL's grammar does not allow this here", "1: expected `bool`, found `i32`"]
    );
    let tree = Tree::parse(code);
    assert_eq!(module(&tree)[find(&tree, "a * a")].ty.to_string(), "f32");
}

#[test]
fn a_template_list_must_fit_its_name() {
    for ty in ["f32<i32>", "vec2<f32, f32>", "array<1>", "ptr<function>", "texture_storage_2d<rgba8unorm>"] {
        let found = problems(&format!("alias A = {ty};"));
        assert!(matches!(&found[..], [only] if only.contains("grammar")), "{ty}: {found:?}");
    }
}
