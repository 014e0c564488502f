//! A piece for each feature, at any scale. Scale 1 is a small piece, and scale 100 about as large as people make.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::terrain::terrain;

pub struct Feature {
    pub name: &'static str,
    /// What it has at scale 100.
    pub large: &'static str,
    /// Writes its files to a folder. They are `piece.sjon` and what that reads, or else one called `import.*`.
    pub write: fn(&Path, usize),
}

pub const FEATURES: [Feature; 9] = [
    Feature { name: "glsl", large: "100 KB of GLSL", write: glsl },
    Feature { name: "shadertoy", large: "five tabs that share 35 KB", write: shadertoy },
    Feature { name: "graph", large: "100 passes", write: graph },
    Feature { name: "controls", large: "200 controls", write: controls },
    Feature { name: "image", large: "a PNG of 6.5 million pixels", write: image },
    Feature { name: "wav", large: "five minutes of WAV", write: |folder, scale| sound(folder, scale, "wav") },
    Feature { name: "mp3", large: "five minutes of MP3", write: |folder, scale| sound(folder, scale, "mp3") },
    Feature { name: "mesh", large: "a glTF of a million triangles", write: mesh },
    Feature { name: "scene", large: "a glTF with 100 textured materials", write: scene },
];

fn numbered(count: usize, text: &str) -> String {
    (1..=count).map(|number| text.replace('#', &number.to_string())).collect()
}

fn write(folder: &Path, name: &str, contents: impl AsRef<[u8]>) {
    fs::write(folder.join(name), contents).unwrap();
}

/// A document of those forms and a graph, whose last pass has those declarations and gives that colour.
fn wgsl_piece(folder: &Path, [forms, passes]: [&str; 2], [declarations, color]: [&str; 2]) {
    let document = format!("{forms}\n(pass-graph {passes}\n  (pass :name main :code-file \"main.wgsl\"))\n");
    write(folder, "piece.sjon", document);
    let code = format!(
        "{declarations}\n@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
  let uv = at.xy / vec2f(pngine.width, pngine.height);\n  var color = vec4f(0.5);\n{color}\n  return color;\n}}\n"
    );
    write(folder, "main.wgsl", code);
}

/// A function `scene` of that many shapes, with the macros, structs and `inout` that people's GLSL has.
fn shapes(count: usize) -> String {
    let functions = "// Shape # is a twisted box with a ripple.
void shape#(vec3 p, inout Hit hit) {
  p -= vec3(mod(#., 7.) - 3., sin(iTime + #.), 6.);
  p.xz *= TURN(p.y * .#);
  vec3 q = abs(p) - vec3(.3, .4, .2);
  float d = length(max(q, 0.)) + min(max(q.x, max(q.y, q.z)), 0.) + .02 * sin(#. * p.x);
  if (d < hit.far) hit = Hit(d, #);
}\n";
    format!(
        "{}\nstruct Hit {{ float far; int id; }};\n{}Hit scene(vec3 p) {{\n  Hit hit = Hit(9., 0);\n{}  return hit;\n}}\n",
        "#define TURN(a) mat2(cos(a), sin(a), -sin(a), cos(a))",
        numbered(count, functions),
        numbered(count, "  shape#(p, hit);\n"),
    )
}

fn main_image(under: &str) -> String {
    format!(
        "void mainImage(out vec4 color, in vec2 pixel) {{
  vec2 uv = pixel / iResolution.xy;\n  color = vec4(scene(vec3(uv * 4., 6.)).far * 0.5) + {under};\n}}\n"
    )
}

fn glsl(folder: &Path, scale: usize) {
    write(folder, "piece.sjon", "(pass-graph (pass :name main :glsl-file \"main.glsl\"))\n");
    write(folder, "main.glsl", shapes(3 * scale) + &main_image("0."));
}

fn shadertoy(folder: &Path, scale: usize) {
    let buffer = |index: usize| {
        json!({"type": "buffer", "name": format!("Buffer {}", ["A", "B", "C", "D"][index]),
            "outputs": [{"id": 257 + index, "channel": 0}]})
    };
    let tabs = (0..4).map(buffer).chain([json!({"type": "image", "name": "Image"})]);
    let tabs = tabs.enumerate().map(|(index, mut tab): (usize, Value)| {
        tab["code"] = main_image("texture(iChannel0, uv)").into();
        tab["inputs"] = json!([{"id": 257 + index.saturating_sub(1), "ctype": "buffer", "channel": 0}]);
        tab
    });
    let common = json!({"type": "common", "name": "Common", "code": shapes(scale)});
    write(folder, "import.json", json!({"renderpass": Vec::from_iter(tabs.chain([common]))}).to_string());
}

fn graph(folder: &Path, scale: usize) {
    let pass = |number: usize| {
        let under = if number == 1 { "prev_p1".into() } else { format!("p{}", number - 1) };
        format!(
            "\n  (pass :name p{number} :format rgba16float :scale 0.25 :feedback {} :code \"\"\"
    @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{
      let uv = at.xy / vec2f(textureDimensions({under}));
      return textureSample({under}, samp, uv) * 0.9 + rand2(vec2u(at.xy) + {number}).xyxy * 0.1;
    }}\"\"\")",
            number == 1,
        )
    };
    let passes: String = (1..=scale).map(pass).collect();
    wgsl_piece(folder, ["", &passes], ["", &format!("  color += textureSample(p{scale}, samp, uv);")]);
}

fn controls(folder: &Path, scale: usize) {
    let forms = "(uniform :name size# :value [0.3] :range [0 1])\n(uniform :name tint# :value [1 0 0] :widget color)\n";
    let members = format!(
        "struct Look {{\n{}}}\nvar<uniform> look: Look;",
        numbered(scale, "  tint#: vec3f, size#: f32,\n")
    );
    let color = numbered(scale, "  color += vec4f(look.tint#, 1) * step(length(uv - 0.#), look.size#);\n");
    wgsl_piece(folder, [&numbered(scale, forms), ""], [&members, &color]);
}

/// A PNG that compresses about as well as a photograph.
fn photo(path: &Path, side: u32, seed: u32) {
    let pixel = |x: u32, y: u32| {
        let grain = (x ^ y.wrapping_mul(40_503) ^ seed).wrapping_mul(2_654_435_761).wrapping_pow(3) >> 29;
        image::Rgb([x, y, x + y + seed].map(|along| (along * 200 / side + grain) as u8))
    };
    image::RgbImage::from_fn(side, side, pixel).save(path).unwrap();
}

fn image(folder: &Path, scale: usize) {
    photo(&folder.join("photo.png"), (65_536 * scale as u32).isqrt(), 0);
    let form = "(data :name file :file \"photo.png\")\n(image-bitmap :name photo :data file)";
    wgsl_piece(folder, [form, ""], ["", "  color *= textureSample(photo, samp, uv);"]);
}

fn sound(folder: &Path, scale: usize, extension: &str) {
    let noise = |seed| format!("anoisesrc=color=pink:sample_rate=44100:seed={seed}:duration={}", 3 * scale);
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args([
        "-v",
        "error",
        "-y",
        "-filter_complex",
        &format!("{}[a];{}[b];[a][b]amerge", noise(1), noise(2)),
    ]);
    assert!(ffmpeg.arg(folder.join(format!("tune.{extension}"))).status().unwrap().success());
    let form = format!("(audio :name tune :file \"tune.{extension}\")");
    wgsl_piece(folder, [&form, ""], ["", "  color *= textureSample(tune, samp, uv).r;"]);
}

fn mesh(folder: &Path, scale: usize) {
    write(folder, "import.glb", terrain(10_000 * scale, |_| ()));
}

fn scene(folder: &Path, scale: usize) {
    let each = |make: &dyn Fn(usize) -> Value| Value::from_iter((0..scale).map(make));
    (0..scale).for_each(|at| photo(&folder.join(format!("skin{at}.png")), 256, at as u32));
    let glb = terrain(1000, |json| {
        let mesh = json["meshes"][0].take();
        json["meshes"] = each(&|at| {
            let mut mesh = mesh.clone();
            mesh["primitives"][0]["material"] = at.into();
            mesh
        });
        json["images"] = each(&|at| json!({"uri": format!("skin{at}.png")}));
        json["textures"] = each(&|at| json!({"source": at}));
        json["materials"] = each(&|at| json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": at}}}));
        json["nodes"] = each(&|at| json!({"mesh": at, "translation": [at % 10, 0, at / 10]}));
        json["scenes"][0]["nodes"] = each(&|at| at.into());
    });
    write(folder, "import.glb", glb);
}
