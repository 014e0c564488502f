//! The pass graph of a generated piece.
//!
//! A pass works out one colour from each thing that it reads, and shows them side by side in stripes of one pixel. So
//! a fault in any one of them is seen at full strength.

use std::mem;

use super::piece::{Piece, path_of, secret};
use super::{media, pictures};

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Wgsl,
    Glsl,
}

/// Something that a pass can read, by its name.
#[derive(Clone)]
pub enum Input {
    /// A pass, its last picture, an image or a texture.
    Picture(String),
    Sound(String),
    /// With its count of numbers: 1 or 3.
    Control(String, usize),
    Camera(String),
    /// With the name of its function, which gives a colour for a place.
    Snippet(Language, String, String),
}

impl Input {
    fn is_for(&self, language: Language) -> bool {
        match self {
            Self::Camera(_) => language == Language::Wgsl,
            Self::Snippet(own, ..) => language == *own,
            _ => true,
        }
    }
}

/// What a pass is made of, gathered from the things that it reads.
#[derive(Default)]
struct Parts {
    /// Expressions of `uv`, which runs from 0 to 1, and of the integer `pixel`.
    colors: Vec<String>,
    declarations: String,
    keys: String,
    includes: Vec<String>,
    channels: Vec<String>,
    channel_count: usize,
}

/// Adds a graph in which every input is read by some pass, and every pass by a later one.
pub fn add(piece: &mut Piece) {
    let count = piece.dice.between(2, 4);
    let mut unread = piece.inputs.clone();
    let (mut passes, mut steps) = (String::new(), Vec::new());
    for index in 0..count {
        let is_last = index + 1 == count;
        let name = if is_last { "main".into() } else { format!("layer{index}") };
        // A pass of each language must come, or what only that language can read would stay unread.
        let language = match unread.iter().any(|input| !input.is_for(Language::Wgsl)) {
            true if index + 2 == count => Language::Glsl,
            _ if is_last && unread.iter().any(|input| !input.is_for(Language::Glsl)) => Language::Wgsl,
            _ => piece.dice.pick(&[Language::Wgsl, Language::Glsl]),
        };
        let must_read = |input: &Input| is_last || !input.is_for(Language::Wgsl);
        let is_read = |input: &Input| input.is_for(language) && (must_read(input) || piece.dice.one_in(2));
        let mut inputs: Vec<_>;
        (inputs, unread) = mem::take(&mut unread).into_iter().partition(is_read);
        // One that another pass reads too is where two features meet.
        if !piece.inputs.is_empty() {
            inputs
                .extend([piece.dice.pick(&piece.inputs)].into_iter().filter(|input| input.is_for(language)));
        }

        let (text, names) = pass(piece, &name, language, inputs, index);
        passes += &format!("\n  {text}");
        unread.extend(names.iter().cloned().map(Input::Picture));
        piece.inputs.extend(names.iter().cloned().map(Input::Picture));
        if !is_last && piece.dice.one_in(5) {
            unread.push(pictures::add_layer(piece, &format!("look{index}"), Some(&names[0])));
        }
        steps.extend(names);
    }
    piece.form(format!("(pass-graph{passes})"));
    if piece.has_model {
        piece.form(format!("(frame :name all-of-it :perform [drawing {}])", steps.join(" ")));
    }
}

/// The text of a pass, or of a `repeat` of it, and the name of each copy.
fn pass(
    piece: &mut Piece,
    name: &str,
    language: Language,
    mut inputs: Vec<Input>,
    index: usize,
) -> (String, Vec<String>) {
    let is_repeated = name != "main" && piece.dice.one_in(4);
    let mut keys =
        String::from(piece.dice.pick(&["", "", " :format rgba16float", " :filter nearest", " :wrap repeat"]));
    if name != "main" {
        keys += piece.dice.pick(&["", "", " :scale 0.5", " :size [20 12]", " :mipmaps true", " :once true"]);
        keys += &piece.timing.span();
    }
    if !is_repeated && !keys.contains("once") && piece.dice.one_in(3) {
        keys += " :feedback true";
        inputs.push(Input::Picture(format!("prev_{name}")));
    }

    // Stripes run across in one pass and down in the next, so that a later pass shows all those of an earlier one.
    let axis = ["x", "y"][index % 2];
    let (parts, code) = match language {
        Language::Wgsl => wgsl(piece, name, &inputs, axis),
        Language::Glsl => glsl(piece, name, &inputs, axis),
    };
    keys += &parts.keys;
    if !parts.includes.is_empty() {
        keys += &format!(" :include [{}]", parts.includes.join(" "));
    }
    let rest = format!("{keys} {code}{}", parts.channels.concat());
    if is_repeated {
        let names = (0..2).map(|copy| format!("{name}_{copy}")).collect();
        return (format!("(repeat :index copy :count 2\n    (pass :name {name}_$copy{rest}))"), names);
    }
    (format!("(pass :name {name}{rest})"), vec![name.into()])
}

/// The parts of a WGSL pass, and the key that holds its code.
fn wgsl(piece: &mut Piece, name: &str, inputs: &[Input], axis: &str) -> (Parts, String) {
    let mut parts = Parts::default();
    parts
        .colors
        .push("vec4f(uv, fract(pngine.time + pngine.delta + f32(pngine.frame) / 16 + 0.001), 1)".into());
    parts.colors.push("vec4f(uv.x, pngine.progress, fract(pngine.beat + 0.013), 1)".into());
    for input in inputs {
        parts.colors.push(match input {
            Input::Picture(name) if piece.dice.one_in(2) => format!("textureSampleLevel({name}, samp, uv * 1.2, 0)"),
            // This reads past the edges.
            Input::Picture(name) => format!("textureLoad({name}, pixel + vec2i(-2, 3), 0)"),
            Input::Sound(name) => {
                format!("vec4f(textureSampleLevel({name}, samp, vec2f(uv.x, 0.75), 0).r, audio_bass({name}), 0, 1)")
            }
            Input::Control(name, _) => format!("vec4f(vec3f(params.{name}), 1)"),
            Input::Camera(name) => format!("vec4f(view_ray({name}.view, {name}.projection, uv) / 2 + 0.5, 1)"),
            Input::Snippet(_, name, function) => {
                parts.includes.push(name.clone());
                format!("{function}(uv)")
            }
        });
    }
    let (colors, count) = (parts.colors.join(",\n        "), parts.colors.len());
    let entry_point = if piece.dice.one_in(2) {
        "@compute @workgroup_size(8, 8) fn paint(@builtin(global_invocation_id) id: vec3u) {
      textureStore(screen, id.xy, color(vec2i(id.xy)));
    }"
    } else {
        "@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f { return color(vec2i(at.xy)); }"
    };
    // `uv` is a little off the pixel's centre, so that no sample falls on the line between two texels.
    let code = format!(
        "    // Une note, qui revient.
    fn color(pixel: vec2i) -> vec4f {{
      let uv = (vec2f(pixel) + 0.537) / vec2f(pngine.width, pngine.height);
      let colors = array({colors});
      return colors[pixel.{axis} % {count}];
    }}
    {entry_point}
"
    );
    (parts, piece.code(name, "wgsl", &code))
}

/// The parts of a GLSL pass, and the key that holds its code.
fn glsl(piece: &mut Piece, name: &str, inputs: &[Input], axis: &str) -> (Parts, String) {
    let mut parts = Parts::default();
    parts.colors.push("vec4(uv, fract(iTime + iTimeDelta + float(iFrame) / 16. + .001), 1)".into());
    if piece.dice.one_in(3) {
        glsl_series_of_images(piece, name, &mut parts);
    }
    if piece.dice.one_in(3) {
        glsl_table(piece, &mut parts);
    }
    if piece.dice.one_in(3) {
        glsl_uniforms_with_values(&mut parts);
    }
    if piece.dice.one_in(3) {
        glsl_of_another_host(piece, name, &mut parts);
    }
    if piece.dice.one_in(4) {
        glsl_vertex_shader(piece, name, &mut parts);
    }
    if piece.dice.one_in(4) {
        let sampler = parts.channel("none", "");
        parts.colors.push(format!("vec4(textureLod({sampler}, uv, 0.).rgb, 1)"));
    }
    for input in inputs {
        let color = match input {
            Input::Picture(_) | Input::Sound(_) if parts.channel_count == 8 => continue,
            Input::Picture(name) => {
                let sampler =
                    parts.channel(name, piece.dice.pick(&["", "", " :flip true", " :filter nearest"]));
                let sample = format!("textureLod({sampler}, uv * 1.2, 0.)");
                // This reads past the edges.
                piece.dice.pick(&[sample, format!("texelFetch({sampler}, pixel + ivec2(-2, 3), 0)")])
            }
            Input::Sound(name) => {
                format!("textureLod({}, vec2(uv.x, .75), 0.).rrra", parts.channel(name, ""))
            }
            Input::Control(name, numbers) => {
                let declaration =
                    format!("    uniform {} {name};\n", if *numbers == 1 { "float" } else { "vec3" });
                if !parts.declarations.contains(&declaration) {
                    parts.declarations += &declaration;
                }
                format!("vec4(vec3({name}), 1)")
            }
            Input::Snippet(_, name, function) => {
                parts.includes.push(name.clone());
                format!("{function}(uv)")
            }
            Input::Camera(_) => unreachable!("GLSL has no cameras"),
        };
        parts.colors.push(color);
    }
    let (colors, count) = (parts.colors.join(",\n        "), parts.colors.len());
    let code = format!(
        "{}    /* A note, which comes back. */
    void mainImage(out vec4 color, vec2 at) {{
      ivec2 pixel = ivec2(at);
      vec2 uv = (at + NUDGE) / iResolution.xy;
      vec4 colors[] = vec4[]({colors});
      color = colors[pixel.{axis} % {count}];
    }}
",
        parts.declarations
    );
    let nudge = "#define NUDGE .037\n";
    if piece.dice.one_in(2) {
        return (parts, piece.code(name, "glsl", &format!("{nudge}{code}")));
    }
    // An `#include` starts from the folder of the file that it is in.
    piece.text_file(&format!("{name}.h"), nudge);
    let code = format!("#include \"{}-{name}.h\"\n// #include \"old.h\"\n{code}", secret());
    (parts, format!(":glsl-file \"{}\"", piece.text_file(&format!("{name}.frag"), &code)))
}

/// A vertex shader with a varying, and a uniform of its own.
fn glsl_vertex_shader(piece: &mut Piece, name: &str, parts: &mut Parts) {
    let code = "uniform float slope = .75;
out vec3 shades[2];
// A note on the corners, which comes back.
void main() {
  vec2 corner = vec2(gl_VertexID % 2, gl_VertexID / 2);
  shades[1] = vec3(corner * slope, .5);
  gl_Position = vec4(corner * 2. - 1., 0, 1);
}
";
    parts.keys += &format!(" :vertex-file \"{}\"", piece.text_file(&format!("{name}.vs"), code));
    parts.declarations += "    in vec3 shades[2];\n";
    parts.colors.push("vec4(shades[1], 1)".into());
}

/// Two images, which a `repeat` of channels reads. They must be the pass's first channels.
fn glsl_series_of_images(piece: &mut Piece, name: &str, parts: &mut Parts) {
    for index in 0..2 {
        let image = media::image(&mut piece.dice);
        piece.file(&format!("{name}-tile{index}.png"), image);
        parts.colors.push(format!("textureLod(iChannel{index}, uv, 0.)"));
    }
    let path = path_of(&format!("{name}-tile$i.png"));
    parts.channels.push(format!("\n    (repeat :index i :count 2 (channel :index $i :file \"{path}\"))"));
    parts.channel_count = 2;
}

/// Ghostty's cursor and a colour of its theme, which make that the dialect; and an image that is bound by name.
fn glsl_of_another_host(piece: &mut Piece, name: &str, parts: &mut Parts) {
    let image = media::image(&mut piece.dice);
    let path = piece.file(&format!("{name}-wall.png"), image);
    parts.channels.push(format!("\n    (channel :name wall :file \"{path}\")"));
    parts.colors.push("textureLod(wall, uv, 0.)".into());
    parts.colors.push("vec4(iCursorColor * vec3(iCurrentCursor.zw / iResolution.xy * 10., 1), 1)".into());
}

/// A constant table, short or long, which is read up to its end and past it.
fn glsl_table(piece: &mut Piece, parts: &mut Parts) {
    let length = piece.dice.pick(&[5, 2100]);
    let numbers: Vec<_> = (0..length).map(|_| piece.dice.below(256).to_string()).collect();
    parts.declarations += &format!("    const int table[] = int[]({});\n", numbers.join(","));
    parts.colors.push(format!("vec4(float(table[{length} - 5 + (pixel.x + pixel.y) % 7]) / 255., 0, 1, 1)"));
}

/// Uniforms whose layouts have padding, and which keep the values that they are declared with.
fn glsl_uniforms_with_values(parts: &mut Parts) {
    parts.declarations += "    uniform float weights[3] = float[](.25, .5, .75);
    uniform mat3 mixing = mat3(0, 1, 0, 0, 0, 1, .5, 0, 0);\n";
    parts.colors.push("vec4(mixing * vec3(weights[0], weights[1], weights[2]), 1)".into());
}

impl Parts {
    /// Binds `source` to the next channel, and returns the sampler's name.
    fn channel(&mut self, source: &str, keys: &str) -> String {
        let index = self.channel_count;
        self.channel_count += 1;
        self.channels.push(format!("\n    (channel :index {index} :from {source}{keys})"));
        format!("iChannel{index}")
    }
}
