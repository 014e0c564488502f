use super::*;

const TYPES: &str = "struct Out { @builtin(position) at: vec4f, @location(2) uv: vec2f }
    override scale = 1.0; var<private> TABLE = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3));
    @group(0) @binding(0) var<uniform> shift: vec2f;
    fn bits(i: u32) -> vec2f { return vec2f(vec2(i & 1, i >> 1)); }";

fn draw(body: &str, constants: &[(&str, f64)], first_vertex: u32, instance: u32) -> Option<Triangle> {
    let code = format!(
        "{TYPES} @vertex fn vs(@builtin(vertex_index) i: u32, @builtin(instance_index) n: u32) -> Out {{ {body} }}"
    );
    let tree = Tree::parse(&code);
    assert_eq!(check::module(&tree).problems(), []);
    Triangle::covering(&tree, tree.globals["vs"], constants, first_vertex, instance)
}

fn covers(position: &str) -> bool {
    draw(&format!("return Out({position}, vec2f());"), &[], 0, 0).is_some()
}

#[test]
fn the_usual_ways_to_write_the_triangle_are_proved() {
    for body in [
        "var t = array(vec2f(-1, -1), vec2f(3, -1), vec2f(-1, 3)); return Out(vec4f(t[i], 0, 1), t[i]);",
        "return Out(vec4f(TABLE[i], 0.5, 1), vec2f(1));",
        "var o: Out; o.uv = bits(i) * 2; o.at = vec4f(o.uv * 2 - 1, 0, 1); o.at.y *= -1; return o;",
        "let x = f32(i32(i) / 2) * 4 - 1; return Out(vec4(x, select(-1., 3., i == 1), 0, 1), vec2(x));",
        "var p = vec4f(-1, -1, 0, 1); if i == 1 { p.x = 3; } else if i == 2 { p[1] = 3; } return Out(p, p.yx);",
        "var p = vec2f(-1); switch i { case 1 { p.x = 3; break; } case 0 {} default { p.y = 3; } }
         return Out(vec4f(mat2x2f(0, 1, -1, 0) * p, 0, 1), p);",
    ] {
        assert!(draw(body, &[], 0, 0).is_some(), "{body}");
    }
}

#[test]
fn a_triangle_that_may_miss_a_pixel_is_not() {
    assert!(covers("vec4f(bits(i) * 4 - 1, 1, 1)"));
    for position in [
        "vec4f(bits(i) * 3.999 - 1, 0, 1)",
        "vec4f(bits(i) * 4 - 0.999, 0, 1)",
        "vec4f(bits(i) * 4 - 1, 0, 2)",
        "vec4f(bits(i) * 4 - 1, f32(i), 1)",
        "vec4f(bits(i) * 1e9 - 1, 0, 1)",
        "vec4f(bits(i) * 4 - 1 + shift, 0, 1)",
        "vec4f(TABLE[i + 1], 0, 1)",
        "vec4f(0, 0, 0, 1)",
    ] {
        assert!(!covers(position), "{position}");
    }
    assert!(draw("TABLE[1].x = 1; return Out(vec4f(TABLE[i], 0, 1), vec2f());", &[], 0, 0).is_none());
    assert!(draw("loop { return Out(vec4f(TABLE[i], 0, 1), vec2f()); }", &[], 0, 0).is_none());
}

#[test]
fn the_proof_is_for_one_draw_and_one_value_of_each_override() {
    let body = "return Out(vec4f((bits(i - n) * 4 - 1) * scale, 0, 1), vec2f());";
    assert!(draw(body, &[], 5, 5).is_some());
    assert!(draw(body, &[], 1, 0).is_none());
    assert!(draw(body, &[("scale", 2.0)], 0, 0).is_some());
    assert!(draw(body, &[("scale", 0.5)], 0, 0).is_none());
}

#[test]
fn outputs_become_planes_from_the_top_left_corner() {
    let triangle = draw("return Out(vec4f(bits(i) * 4 - 1, 0.25, 1), bits(i) * 2);", &[], 0, 0).unwrap();
    assert!(triangle.is_counter_clockwise());
    assert_eq!(triangle.depth(), Plane { origin: 0.25, across: 0.0, down: 0.0 });
    let u = Plane { origin: 0.0, across: 1.0, down: 0.0 };
    let v = Plane { origin: 1.0, across: 0.0, down: -1.0 };
    assert_eq!(triangle.interpolated(2), Some(vec![u, v]));
    assert_eq!(triangle.interpolated(0), None);
}
