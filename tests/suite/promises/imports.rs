//! The layers of a generated piece that are other tools' files, which the compiler converts as it reads them.

use super::graph::Input;
use super::piece::Piece;
use crate::dice::Dice;

/// A filter with a vertex shader, a button, a choice and a persistent target.
const ISF: &str = r#"/*{
  "CREDIT": "Another author",
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "flash", "TYPE": "event" },
    { "NAME": "shift", "TYPE": "long", "VALUES": [2, 5], "LABELS": ["Near", "Far"], "DEFAULT": 2 }
  ],
  "PASSES": [{ "TARGET": "trail", "PERSISTENT": true }, {}]
}*/
varying vec2 place;
void main() {
  vec4 earlier = IMG_THIS_PIXEL(trail);
  vec4 fresh = vec4(place, float(flash), 1) + IMG_THIS_NORM_PIXEL(inputImage) / 4.;
  gl_FragColor = PASSINDEX == 0 ? mix(earlier, fresh, .5) : vec4(earlier.rgb + float(shift) / 20., 1);
}
"#;

const VERTEX: &str =
    "varying vec2 place;\nvoid main() { isf_vertShaderInit(); place = isf_FragNormCoord.yx; }\n";

const TRANSITION: &str = "// Author: Another author
uniform float tilt; // = 0.25
vec4 transition(vec2 uv) {
  return vec4(mix(getFromColor(uv), getToColor(uv), progress).r, uv.x * tilt, uv.y * progress, 1);
}
";

const SANDBOX: &str = "uniform float time;
uniform vec2 resolution;
void main() { gl_FragColor = vec4(gl_FragCoord.xy / resolution, fract(time + .001), 1); }
";

const TOY: &str = "#define SHIFT 0.001
@compute @workgroup_size(8, 8) fn main_image(@builtin(global_invocation_id) id: vec3u) {
  let place = vec2f(id.xy) / vec2f(textureDimensions(screen));
  textureStore(screen, id.xy, vec4f(place * custom.gain + 0.1, 0.2 + fract(time.elapsed + SHIFT), 1));
}
";

/// Adds one such layer to most pieces. It has dice of its own, so that a seed gives the same piece around it.
pub fn add(piece: &mut Piece, seed: u64) {
    let mut dice = Dice(seed.rotate_left(32));
    // Each kind comes in turn, so that a few seeds have them all.
    let (path, input, setting) = match seed % 5 {
        0 => {
            piece.text_file("filter.vs", VERTEX);
            (piece.text_file("filter.fs", ISF), Some("inputImage"), Some(dice.pick(&["flash=1", "shift=5"])))
        }
        1 => (piece.text_file("wipe.glsl", TRANSITION), Some("from"), Some("progress=0.75")),
        2 => (piece.text_file("plasma.frag", SANDBOX), None, None),
        3 => {
            piece.file(
                "toy.json",
                r#"{"name": "A toy", "body": {"uniforms": [{"name": "gain", "value": 0.5}]}}"#,
            );
            (piece.text_file("toy.wgsl", TOY), None, Some("gain=0.75"))
        }
        _ => return,
    };
    let source =
        piece.inputs.iter().find_map(|it| if let Input::Picture(name) = it { Some(name) } else { None });
    let feed = input.zip(source).map(|(input, source)| format!(" (feed :input {input} :from {source})"));
    piece.form(format!("(piece :name brought :file \"{path}\"{})", feed.unwrap_or_default()));
    if let Some(setting) = setting.filter(|_| !dice.one_in(3)) {
        piece.flag(format!("--set brought.{setting}"));
    }
    piece.inputs.push(Input::Picture("brought".into()));
}
