//! Every built-in function, by the pixels that it draws.

use crate::rig::{self, Rig};
use crate::support::{RgbaImage, shader};

/// WGSL expressions that must be true. `near` compares numbers or vectors, and `p` differs for each pixel.
const CLAIMS: &[&str] = &[
    "is_nan(bitcast<f32>(0xffc00000 | seed.x)) && !is_nan(p.x) && !is_nan(bitcast<f32>(0x7f800000 | (seed.x >> 31)))",
    "is_inf(bitcast<f32>(0x7f800000 | (seed.x << 31))) && !is_inf(3e38) && !is_inf(bitcast<f32>(0x7fc00000 | seed.x))",
    "hash_u32(0) == 0x92ca2f0e",
    "rand(vec2u(3, 4)) == f32(hash_u32(3 + hash_u32(4)) >> 8) / 16777216",
    "all(rand2(seed) >= vec2f(0)) && all(rand2(seed) < vec2f(1)) && rand2(seed).x != rand2(seed).y",
    "all(rand3(seed) >= vec3f(0)) && all(rand3(seed) < vec3f(1)) && rand3(seed).z != rand3(seed.yx + 99).z",
    "noise2(floor(p.xy)) == 0 && abs(noise2(p.xy) - noise2(p.xy + 0.001)) < 0.01",
    "noise3(floor(p)) == 0 && abs(noise3(p) - noise3(p + 0.001)) < 0.02",
    "near(fbm2(p.xy, 2), noise2(p.xy) / 2 + noise2(p.xy * 2 + 17.31) / 4) && abs(fbm2(p.xy, 8)) < 1",
    "near(fbm3(p, 1), noise3(p) / 2) && fbm3(p, 0) == 0",
    "cells2(p.xy).x <= cells2(p.xy).y && cells2(p.xy).x < 1.42 && near(cells2(rand2(vec2u(0))).x, 0)",
    "cells3(p).x <= cells3(p).y && cells3(p).z < 1 && near(cells3(rand3(vec2u(0, hash_u32(0)))).x, 0)",
    "near3(srgb_to_linear(vec3f(0.02, 0.5, 1)), vec3f(0.001548, 0.214041, 1))",
    "near3(linear_to_srgb(vec3f(0.001548, 0.214041, 1)), vec3f(0.02, 0.5, 1))",
    "near3(hsv_to_rgb(vec3f(1 / 12.0, 1, 1)), vec3f(1, 0.5, 0))",
    "near3(hsv_to_rgb(vec3f(-1 / 3.0, 0.5, 0.8)), vec3f(0.4, 0.4, 0.8))",
    "near3(hsv_to_rgb(rgb_to_hsv(rand3(seed))), rand3(seed)) && near3(rgb_to_hsv(vec3f(0.3)), vec3f(0, 0, 0.3))",
    "near(luminance(vec3f(1)), 1) && near(luminance(vec3f(0, 1, 0)), 0.7152)",
    "near3(linear_to_oklab(vec3f(1, 0, 0)), vec3f(0.62796, 0.22486, 0.12585))",
    "near3(oklab_to_linear(linear_to_oklab(rand3(seed))), rand3(seed))",
    "near3(tone_map(vec3f(-1, 1, 1e30)), vec3f(0, 0.803797, 1))",
    "near3(seen(perspective(PI / 2, 2, 1, 9), vec3f(2, 1, -1)), vec3f(1, 1, 0))",
    "near3(seen(perspective(PI / 2, 2, 1, 9), vec3f(0, -9, -9)), vec3f(0, -1, 1))",
    "near3(seen(orthographic(1, 3, 2, 6, 1, 5), vec3f(1, 6, -1)), vec3f(-1, 1, 0))",
    "near3(seen(orthographic(1, 3, 2, 6, 1, 5), vec3f(3, 2, -5)), vec3f(1, -1, 1))",
    "near3(seen(look_at(vec3f(5, 0, 0), vec3f(0), vec3f(0, 1, 0)), vec3f(1, 2, -3)), vec3f(3, 2, -4))",
    "near3(view_ray(look_at(vec3f(5, 0, 0), vec3f(0), vec3f(0, 1, 0)), perspective(PI / 2, 2, 1, 9), vec2f(1, 0)),
        normalize(vec3f(-1, 1, -2)))",
    "near3(seen(transform(rotate_z(PI / 2), vec3f(1, 2, 3)), vec3f(1, 0, 0)), vec3f(1, 3, 3))",
    "near3(vec3f(rotate2(PI / 2) * p.xy, 0), vec3f(-p.y, p.x, 0))",
    "near3(rotate3(vec3f(1), TAU / 3) * p, p.zxy)",
    "near3(rotate_x(1) * p, rotate3(vec3f(1, 0, 0), 1) * p)",
    "near3(rotate_y(1) * p, rotate3(vec3f(0, 2, 0), 1) * p)",
    "near3(rotate_z(1) * p, rotate3(vec3f(0, 0, 3), 1) * p)",
    "near3(seen(inverse(LUMPY) * LUMPY, p), p)",
    "near3(inverse3(mat3x3f(1, 2, 0, 0, 1, 3, 4, 0, 1)) * vec3f(5, 3, 4), vec3f(1))",
    "near3(vec3f(inverse2(mat2x2f(1, 2, 3, 4)) * vec2f(7, 10), 0), vec3f(1, 2, 0))",
    "near(sd_circle(vec2f(3, 4), 2), 3) && near(sd_sphere(vec3f(1, 2, 2), 4), -1)",
    "near(sd_rect(vec2f(-4, 6), vec2f(1, 2)), 5) && near(sd_rect(vec2f(0.5, 0), vec2f(1, 2)), -0.5)",
    "near(sd_segment(vec2f(1, 2), vec2f(0), vec2f(4, 0)), 2) && near(sd_segment(vec2f(3, 4), vec2f(0), vec2f(0)), 5)",
    "near(sd_triangle(vec2f(1, 0.5), vec2f(0), vec2f(0, 4), vec2f(4, 0)), -0.5)",
    "near(sd_triangle(vec2f(-3, -4), vec2f(0), vec2f(4, 0), vec2f(0, 4)), 5)",
    "near(sd_polygon(rotate2(PI / 4) * p.xy, 4, sqrt(2.0)), sd_rect(p.xy, vec2f(1)))",
    "near(sd_polygon(vec2f(0, 3), 3, 1), 2) && near(sd_polygon(vec2f(0), 3, 1), -0.5)",
    "near(sd_box(vec3f(2, 4, -5), vec3f(1, 2, 3)), 3) && near(sd_box(vec3f(0), vec3f(1, 2, 3)), -1)",
    "near(sd_torus(vec3f(0, 4, 5), 2, 1), 4)",
    "near(sd_capsule(vec3f(0, 5, 4), vec3f(0), vec3f(0, 2, 0), 1), 4)",
    "near(sd_cylinder(vec3f(0, 6, 4), 1, 2), 5)",
    "near(sd_cone(vec3f(0, 5, 0), 1, 2), 3) && near(sd_cone(vec3f(0, 0.1, 0), 1, 2), -0.1)",
    "near(sd_plane(p, vec3f(0, 2, 0), 1), p.y - 1)",
    "near(smooth_min(1, 1, 2), 0.5) && smooth_min(1, 4, 2) == 1 && smooth_min(1, 2, 0) == 1",
    "near(smooth_max(1, 1, 2), 1.5) && near(E, exp(1.0))",
];

const HELPERS: &str = "
    const LUMPY = mat4x4f(2, 1, 0, 1, 0, 3, 1, 2, 1, 0, 2, 0, 4, 1, 1, 5);
    fn near(a: f32, b: f32) -> bool { return abs(a - b) < 0.001; }
    fn near3(a: vec3f, b: vec3f) -> bool { return near(distance(a, b), 0); }
    fn seen(m: mat4x4f, p: vec3f) -> vec3f { let q = m * vec4f(p, 1); return q.xyz / q.w; }";

fn draw(declarations: &str, body: &str) -> RgbaImage {
    let document = shader(body).replace("@fragment", &format!("{declarations} @fragment"));
    Rig::new(&rig::compile(&document)).draw(0.0)
}

#[test]
fn each_function_gives_its_value() {
    let cases = CLAIMS.iter().enumerate().map(|(row, claim)| format!("case {row}: {{ holds = {claim}; }}"));
    let body = format!(
        "let seed = vec2u(at.xy); let p = rand3(seed + 500) * 6 - 3; var holds = true;
        switch i32(at.y) {{ {} default: {{}} }} return vec4f(f32(holds));",
        cases.collect::<String>()
    );
    let picture = draw(HELPERS, &body);
    let fails = |row: usize| (0..64).any(|x| picture[(x, row as u32)][0] != 255);
    let failed: Vec<_> = (0..CLAIMS.len()).filter(|row| fails(*row)).map(|row| CLAIMS[row]).collect();
    assert!(failed.is_empty(), "{failed:#?}");
}

#[test]
fn chance_is_even_and_noise_has_contrast() {
    let picture = draw(
        "",
        "return vec4f(rand(vec2u(at.xy)), noise2(at.xy / 3) / 2 + 0.5, noise3(at.xyx / 3) / 2 + 0.5, 1);",
    );
    for quarter in 0..4 {
        let count = picture.pixels().filter(|pixel| pixel[0] / 64 == quarter).count();
        assert!((924..1124).contains(&count), "{count} of 4096 numbers are in quarter {quarter}");
    }
    for channel in [1, 2] {
        let values = || picture.pixels().map(|pixel| pixel[channel]);
        assert!(values().min() < Some(50) && values().max() > Some(205));
    }
}

#[test]
fn numbers_and_texts_print_as_their_characters_do() {
    let lines = [
        ("print_int(at.xy, corner, 1, -1207)", "-1207"),
        ("print_int(at.xy, corner, 1, 0)", "0"),
        ("print_number(at.xy, corner, 1, -3.14159, 3)", "-3.142"),
        ("print_number(at.xy, corner, 1, 9.996, 2)", "10.00"),
        ("print_number(at.xy, corner, 1, 0.05, 2)", "0.05"),
        ("print_number(at.xy, corner, 1, 1e20, 0)", "?"),
        ("print_text(at.xy, corner, 1, TEXT_Go_on_9)", "Go on 9"),
        ("print_char(at.xy, corner, 1, 76)", "L"),
    ];
    let calls = lines.map(|(call, _)| format!("ink += {call}; corner.y += 8;")).concat();
    let codes = lines.map(|(_, text)| format!("{:?}", format!("{text:11}").as_bytes()));
    let codes = codes.map(|list| list.replace(['[', ']'], "")).join(",");
    let body = format!(
        "var corner = vec2f(0); var ink = 0.0; {calls}
        let cell = floor(at.xy / vec2f(6, 8));
        let code = array<u32, 88>({codes})[u32(cell.y * 11 + cell.x)];
        return vec4f(ink, print_char(at.xy, cell * vec2f(6, 8), 1, code), 0, 1);"
    );
    let picture = draw("", &body);
    assert!(picture.pixels().all(|pixel| pixel[0] == pixel[1]));
    let row = |y| (0..6).map(|x| if picture[(x, y)][0] == 255 { '#' } else { '.' }).collect::<String>();
    assert_eq!([56, 61, 62, 63].map(row), ["#.....", "#.....", "#####.", "......"]);
}

#[test]
fn an_authors_name_wins_and_changes_no_other_built_in() {
    let body = "return vec4f(rand(vec2u(at.xy)), sd_polygon(at.xy / 64, 5, 0.5), 0, 1);";
    let own = "const PI = 3; fn hash_u32() {} fn hash_u32_() {} fn _unit() {}";
    assert!(draw(own, body) == draw("", body));
    assert_eq!(draw("fn rand() -> f32 { return 0.2; }", "return vec4f(rand());")[(0, 0)][0], 51);
}

#[test]
fn what_cannot_be_supplied_is_explained() {
    let error = |body: &str| rig::try_compile(&shader(body), &[]).unwrap_err();
    let hiding = error("return vec4f(noise2(at.xy)); } fn mix() {");
    assert!(hiding.contains("hides WGSL's own `mix`, which the built-in `noise2` needs"), "{hiding}");
    let long = error(&format!("return vec4f(print_text(at.xy, at.xy, 1, TEXT_{}));", "a".repeat(33)));
    assert!(long.contains("at most 32 characters"), "{long}");
}
