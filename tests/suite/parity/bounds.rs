//! An index that is out of range means the last element, in both players.

use pngine::{Gpu, Target};

use super::players::{Browser, compile, run_natively};
use super::resources::{DECLARATIONS, USES};

/// Each expression, and its value. `far` is 1000 and `back` is -1. The input's numbers, times 4 and plus 8, are 0, 7,
/// 14, 21, 5, 12, 19, 3, 10, 17, 1 and 8.
const READS: &[(&str, u32)] = &[
    ("textureLoad(plane, vec2(1, 1), 0).x", 106),
    ("textureLoad(plane, vec2(far, 1), 0).x", 109),
    ("textureLoad(plane, vec2(5u, 4u), 0).x", 119),
    ("textureLoad(plane, vec2(back, 0), 0).x", 104),
    ("textureLoad(plane, vec2(far, 0), 1).x", 201),
    ("textureLoad(plane, vec2(0), far).x", 300),
    ("textureLoad(plane, vec2(far), back).x", 300),
    ("textureDimensions(plane, far).x", 1),
    ("textureLoad(layers, vec2(1, 0), far, 0).x", 109),
    ("textureLoad(layers, vec2(0), back, far).x", 108),
    ("textureLoad(volume, vec3(0, 1, far), 0).x", 120),
    ("textureLoad(row, far, 0).x", 102),
    ("textureLoad(stored, vec2(0, far)).x", 103),
    ("u32(textureLoad(samples, vec2(far), far).x)", 1),
    ("u32(textureLoad(depths, vec2(back), 0) * 10)", 5),
    ("load_from(plane, vec2(far, 0))", 104),
    ("textureLoad(plane, vec2(textureLoad(row, far, 0).x, 0), 0).x", 104),
    ("number(tail[far].x)", 10),
    ("number(tail[5].y)", 17),
    ("number(tail[back][far])", 17),
    ("number(tail[u32(tail[far].y * 100)].x)", 10),
    ("number(last_of(&tail))", 17),
    ("number(first_of(&tail[far]))", 10),
    ("number(inputs.rows[far].x)", 5),
    ("number(inputs.rows[0][back])", 21),
    ("number(inputs.turn[far].y)", 8),
    ("number(constants.rows[far].x)", 5),
    ("number(constants.turn[back][far])", 8),
    ("array(1u, 2, 3)[far]", 3),
    ("vec3u(1, 2, 3)[back]", 3),
    ("u32(mat2x2f(1, 2, 3, 4)[far][far])", 4),
    ("own[far]", 2),
];

/// A shader that records those, with `more` declarations.
fn shader(more: &str) -> String {
    let reads = READS.iter().zip(0..).map(|((read, _), index)| format!("out[{index}] = {read};\n"));
    format!(
        "struct Input {{ rows: array<vec4f, 2>, turn: mat2x2f }} // Offsets count bytes: é, 世界.
        @group(0) @binding(0) var<storage, read_write> out: array<u32>;
        @group(0) @binding(1) var<uniform> constants: Input;
        @group(0) @binding(2) var<storage> inputs: Input;
        {DECLARATIONS}
        var<private> far = 1000;
        var<private> back = -1;
        var<private> own = array(1u, 2);
        fn number(x: f32) -> u32 {{ return u32(x * 4 + 8); }}
        fn load_from(from_: texture_2d<u32>, at: vec2i) -> u32 {{ return textureLoad(from_, at, 0).x; }}
        {more}
        @compute @workgroup_size(1) fn main() {{ {USES}\n{} out[far * 2] = 7; }}",
        reads.collect::<String>()
    )
}

#[test]
fn an_index_that_is_out_of_range_means_the_last_element() {
    let with_pointers = shader(
        "fn last_of(all: ptr<storage, array<vec2f>>) -> f32 { return all[far].y; }
         fn first_of(pair: ptr<storage, vec2f>) -> f32 { return pair.x; }",
    );
    // This one ships as it is written.
    let plain = shader("")
        .replace("last_of(&tail)", "(&tail)[far].y")
        .replace("first_of(&tail[far])", "(*&tail)[far].x");
    let hiding_min = plain.replace("far", "min");

    let mut browser = Browser::start();
    for code in [plain, with_pointers, hiding_min] {
        let program = compile(&code, Some(&[])).unwrap_or_else(|errors| panic!("{errors}"));
        let gpu = Gpu::new(&program).unwrap();
        let minified = program.minify(&Target::default());
        assert_eq!(minified.warnings, [""; 0]);
        for program in [&program, &minified.program] {
            for (player, words) in
                [("native", run_natively(&gpu, program)), ("browser", browser.play(program))]
            {
                let words = words.unwrap();
                let found: Vec<_> =
                    READS.iter().zip(&words).map(|((read, _), word)| (*read, *word)).collect();
                assert_eq!(found, READS, "{player}");
                assert_eq!(words.last(), Some(&7), "{player}");
            }
        }
    }
}
