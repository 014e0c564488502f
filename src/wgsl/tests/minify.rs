//! What `minify` keeps and what it drops.

use super::corpus;
use crate::limits::WGSL_OPTIMISED_BYTES;
use crate::wgsl::{Keep, Resource, analyze, minify};

const SHADER: &str = "
diagnostic(off, derivative_uniformity);
struct Knobs { padding: f32, brightness: f32 }
@group(0) @binding(0) var<uniform> knobs: Knobs;
@group(0) @binding(1) var<uniform> only_in_a_dead_branch: vec4f;
override gain: f32 = 1.0;
override never_read: u32 = 4;
@vertex fn unwanted() -> @builtin(position) vec4f { return vec4f(777.0); }
@fragment fn wanted(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  if false { return only_in_a_dead_branch; }
  if pixel.x > 1e-6 { return vec4f(fwidth(pixel.y) - -pixel.z); } // a comment
  return pixel * knobs.brightness * gain * TAU + 0.10000001;
}";

#[test]
fn the_interface_stays_and_the_rest_goes() {
    let keep =
        Keep { entry_points: &["wanted"], names: &["brightness", "gain", "never_read"], ..Keep::default() };
    let minified = minify(SHADER, &keep).unwrap();
    for gone in ["777", "padding", "pixel", "comment", "TAU", "wanted"] {
        assert!(!minified.code.contains(gone), "{gone} is in {}", minified.code);
    }
    assert!(minified.code.contains(".10000001"), "{}", minified.code);
    let module = analyze(&minified.code).unwrap();
    assert_eq!(minified.entry_points, [("wanted".to_owned(), module.entry_points[0].name.clone())]);
    assert_eq!(module.entry_points[0].variables.len(), 2);
    assert_eq!(
        module.overrides.iter().map(|it| it.name.as_str()).collect::<Vec<_>>(),
        ["gain", "never_read"]
    );
    let Resource::Buffer { leaves, .. } = &module.variables[0].resource else { panic!("not a buffer") };
    assert_eq!((leaves[1].name.as_str(), leaves[1].offset), ("brightness", 4));
}

#[test]
fn a_long_shader_is_renamed_without_reserved_words() {
    let (name, count) = ("long".repeat(WGSL_OPTIMISED_BYTES / 12_000), 3000);
    let lets: String = (0..count).map(|n| format!("let {name}{} = {name}{n};", n + 1)).collect();
    let code = format!("@fragment fn fs(@location(0) {name}0: f32) {{ {lets} }}");
    assert!(code.len() > WGSL_OPTIMISED_BYTES);
    let minified = minify(&code, &Keep { entry_points: &["fs"], names: &[], ..Keep::default() }).unwrap();
    assert_eq!(minified.code.matches("let ").count(), count);
    assert!(minified.code.len() < 12 * count);
}

#[test]
fn a_zero_vector_keeps_its_zero() {
    let code = "@fragment fn fs() -> @location(0) vec4f { return vec4f(0.0, 0.0, 0.0, 1.0); }";
    let minified = minify(code, &Keep { entry_points: &["fs"], names: &[], ..Keep::default() }).unwrap();
    assert!(!minified.code.contains("f()"), "{}", minified.code);
}

#[test]
fn every_valid_case_minifies() {
    for code in corpus::all().iter().filter(|case| case.is_valid).map(corpus::Case::shader) {
        let Ok(module) = analyze(&code) else { continue };
        let entry_points: Vec<_> = module.entry_points.iter().map(|entry| entry.name.as_str()).collect();
        let minified = minify(&code, &Keep { entry_points: &entry_points, names: &[], ..Keep::default() });
        assert!(minified.as_ref().is_ok_and(|it| it.code.len() < code.len()), "{code}: {minified:?}");
    }
}

#[test]
fn a_missing_entry_point_is_a_reason_to_keep_the_source() {
    let reason =
        minify(SHADER, &Keep { entry_points: &["absent"], names: &[], ..Keep::default() }).unwrap_err();
    assert_eq!(reason, "minifying would lose the entry point `absent`");
}

#[test]
fn a_variable_in_a_loop_keeps_its_initial_value() {
    let code = "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
        var all = 0.0;
        for (var i = 0; i < i32(at.x); i++) {
            var part = 0.0;
            for (var j = 0; j < i; j++) { part += at.y; }
            all += part * part;
        }
        return vec4f(all);
    }";
    let minified = minify(code, &Keep { entry_points: &["fs"], names: &[], ..Keep::default() }).unwrap().code;
    let mut declarations = minified.split_once("for(").unwrap().1.split("var ").skip(1);
    assert!(declarations.all(|rest| rest.split(';').next().unwrap().contains('=')), "{minified}");
}
