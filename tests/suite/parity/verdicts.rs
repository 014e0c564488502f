//! Shaders that are only compiled, since they may not be valid and may never end.

use super::corpus;
use crate::dice::Dice;

/// Words and symbols that may stand for one another, a family to a line.
const FAMILIES: &str = "\
0 1 2 4 32 1u 0u 1i 0. 1. .5 1f 1e38 1e39 4294967295 2147483648 0x7fffffff true false p.x i n (-1)
f32 i32 u32 bool vec2f vec3f vec4f vec2i vec3u vec4u vec2 vec3 vec4 mat2x2f mat2x2 mat3x2f array
+ - * / % & | ^ < > == <= != << >> && || = += ! ~
let var const override alias
break continue return discard if while loop default
private function workgroup uniform storage read write read_write
location builtin interpolate invariant align size id group binding must_use blend_src vertex fragment compute
position vertex_index front_facing frag_depth sample_mask local_invocation_index workgroup_id flat linear centroid first
abs sign min max clamp mix step pow dot cross length normalize select all ldexp frexp modf sqrt log dpdx transpose
textureSample textureSampleLevel textureSampleBias textureSampleGrad textureLoad textureGather textureDimensions
texture_2d texture_1d texture_3d texture_cube texture_2d_array texture_multisampled_2d texture_depth_2d sampler
atomicAdd atomicLoad atomicStore atomicMax workgroupUniformLoad arrayLength atomic";

/// One of the recorded cases, with a word or two changed.
pub fn mutant(dice: &mut Dice) -> String {
    // Most of the cases are invalid, and a change seldom makes one valid.
    let (mut cases, is_valid) = (corpus::all(), dice.one_in(2));
    cases.retain(|case| case.is_valid == is_valid);
    let case = dice.pick(&cases);
    let mut words = super::words(case.code);
    for _ in 0..dice.between(1, 2) {
        let family =
            |word: &str| FAMILIES.lines().find(|family| family.split(' ').any(|other| other == word));
        let changeable: Vec<_> = (0..words.len()).filter_map(|at| Some((at, family(words[at])?))).collect();
        if !changeable.is_empty() {
            let (at, family) = dice.pick(&changeable);
            words[at] = dice.word(family);
        }
    }
    case.framed(&words.concat())
}

/// A shader whose barriers may or may not be in uniform control flow.
pub fn control_flow(dice: &mut Dice) -> String {
    let mut code = String::from(
        "@group(0) @binding(0) var<uniform> same: i32;\nvar<private> own: i32;\n\
         fn f(a: i32, p: ptr<function, i32>) -> i32 {\nvar x = 0; var y = array(0, 0); let q = p; let differs = a;\n",
    );
    statements(dice, &mut code, 2, false, false);
    code += "return x;\n}\nfn g(differs: i32) -> i32 {\nvar x = 0; var y = array(0, 0); let q = &x;\n";
    statements(dice, &mut code, 3, false, true);
    code + "return 0;\n}\n@compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) { _ = g(i32(i)); }"
}

fn statements(dice: &mut Dice, code: &mut String, depth: usize, is_in_loop: bool, may_call: bool) {
    for _ in 0..dice.between(1, 3) {
        let value = |dice: &mut Dice| match dice.below(12) {
            0 if may_call => {
                format!("f({}, {})", dice.word("x same differs 0"), dice.word("q &x &y[0] &y[x]"))
            }
            1 => dice.word("differs differs own").into(),
            _ => dice.word("x x *q y[0] y[x] same 1").into(),
        };
        let condition = |dice: &mut Dice| match dice.below(6) {
            0 => format!("({} > 0) {} ({} > 0)", value(dice), dice.word("&& || &"), value(dice)),
            1 => dice.word("true false").into(),
            _ => format!("{} > 0", value(dice)),
        };
        let (opening, closing, loops) = match dice.below(if depth > 0 { 14 } else { 7 }) {
            7 | 8 => (format!("if {} {{", condition(dice)), "}".into(), false),
            9 => (format!("if {} {{ x = {}; }} else {{", condition(dice), value(dice)), "}".into(), false),
            10 => (format!("while {} {{", condition(dice)), "}".into(), true),
            11 => (format!("for (; {}; x = {}) {{", condition(dice), value(dice)), "}".into(), true),
            12 => {
                let last = dice.pick(&["", "workgroupBarrier();", "x = differs;", "x = 0;"]);
                ("loop {".into(), format!("continuing {{ {last} break if {}; }} }}", condition(dice)), true)
            }
            13 => (format!("switch {} {{ case 0 {{ break; }} default {{", value(dice)), "} }".into(), false),
            kind => {
                *code += &match kind {
                    0 | 1 => "workgroupBarrier();\n".into(),
                    2 if is_in_loop => format!("{};\n", dice.word("break continue")),
                    3 if dice.one_in(2) => format!("return {};\n", value(dice)),
                    _ => format!(
                        "{} {} {};\n",
                        dice.word("x x *q y[0] y[x]"),
                        dice.word("= = +="),
                        value(dice)
                    ),
                };
                continue;
            }
        };
        *code += &(opening + "\n");
        statements(dice, code, depth - 1, is_in_loop || loops, may_call);
        *code += &(closing + "\n");
    }
}
