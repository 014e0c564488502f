//! How the time of `pack` and `pack --minify` grows with the length of one shader.

use std::path::Path;
use std::process::Command;

use self::common::{compare, seconds};

#[allow(dead_code, reason = "this benchmark starts no copy of itself")]
mod common;

/// A way for a shader to grow: what is added at module scope and what in the entry point, with `#` for a count.
const SHAPES: [(&str, &str, &str); 3] = [
    (
        "functions",
        "fn shape#(p: vec3f) -> f32 { let q = abs(p) - vec3f(#.5); var t = 0.0; \
         for (var k = 0; k < 2; k++) { t += sin(q.x * f32(k)); } return length(max(q, vec3f(0))) - 0.# + t; }\n",
        "sum += shape#(p.xyz);\n",
    ),
    ("constants", "const C# = vec2f(#.5, 1);\n", "sum += dot(C#, p.xy);\n"),
    ("statements of one function", "", "let a# = sin(sum * #.5 + p.x); sum += a# * a#;\n"),
];

/// A shader of about that many bytes.
fn shader(outside: &str, inside: &str, bytes: usize) -> String {
    let count = bytes / (outside.len() + inside.len());
    let numbered = |text: &str| (0..count).map(|n| text.replace('#', &n.to_string())).collect::<String>();
    format!(
        "{}@fragment fn fs(@builtin(position) p: vec4f) -> @location(0) vec4f {{\n\
         var sum = 0.0;\n{}return vec4f(sum);\n}}",
        numbered(outside),
        numbered(inside),
    )
}

fn pack(path: &Path, flags: &[&str]) -> f64 {
    let mut command = Command::new(env!("CARGO_BIN_EXE_pngine"));
    command.arg("pack").arg(path).args(["--poster", "none", "--force"]).args(flags);
    seconds(|| assert!(command.output().unwrap().status.success()))
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    println!("| Ten times the | From | `pack` | `pack --minify` |\n|---|---|---|---|");
    for (what, outside, inside) in SHAPES {
        for bytes in [2_000, 20_000] {
            let [small, large] = [bytes, bytes * 10].map(|bytes| {
                let path = folder.path().join(format!("{bytes}.wgsl"));
                std::fs::write(&path, shader(outside, inside, bytes)).unwrap();
                path
            });
            let [plain, minified] = [&[][..], &["--minify"]].map(|flags| {
                let (less, more) = compare(3, || pack(&small, flags), || pack(&large, flags));
                format!("{:.1}×, {more:.2} s", more / less)
            });
            println!("| {what} | {} KB | {plain} | {minified} |", bytes / 1000);
        }
    }
}
