//! The inputs and the layers of a generated piece.

use std::collections::HashMap;

use pngine::{Comments, Target};

use super::graph::Input;
use super::media;
use super::piece::{Piece, path_of, secret};

/// An effect with a default image, a control that may have `KEYS`, state and a clock. `SAMPLE` is the image's path.
const EFFECT: &str = r#"(meta :title "An effect" :author "Another author")
(input :name footage :file "SAMPLE" MIPMAPS)
(uniform :name gain :value [0.5] :range [0 1]KEYS)

(pass-graph (pass :name main :feedback true :code """
  @fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {
    let seen = textureSampleLevel(footage, samp, (at.xy + 0.037) / vec2f(pngine.width, pngine.height), 1);
    let earlier = textureLoad(prev_main, vec2u(at.xy), 0).r;
    return vec4f(mix(seen.g, earlier, params.gain), seen.r, fract(pngine.time + f32(pngine.frame) / 8 + 0.001), 0.5);
  }"""))
"#;

const BARE_SHADER: &str = "void mainImage(out vec4 color, vec2 at) {
  color = vec4(at / iResolution.xy, fract(iTime + float(iFrame) / 8. + .001), 1);
}
";

/// A shader from compute.toys, with an include, an array as wide as the screen, and state in a layer.
const TOY: &str = "#include <step>
#storage sums array<f32, SCREEN_WIDTH>
@compute @workgroup_size(8, 8) fn main(@builtin(global_invocation_id) id: uint3) {
  let earlier = passLoad(1, int2(id.xy), 0) + STEP;
  passStore(1, int2(id.xy), earlier);
  textureStore(screen, id.xy, float4(earlier.x, float(id.x) / SCREEN_WIDTH, custom.gain + sums[0], 1));
}
";

/// Adds the inputs and the layers that need no pass.
pub fn add(piece: &mut Piece) {
    if piece.dice.one_in(2) {
        let file = match piece.dice.below(3) {
            0 => String::new(),
            1 => {
                let image = media::image(&mut piece.dice);
                format!(" :file \"{}\"", piece.file("default.png", image))
            }
            _ => format!(" :file \"{}\"", effect(piece, "default")),
        };
        let mipmaps = piece.dice.pick(&["", " :mipmaps true"]);
        piece.form(format!("(input :name footage{file}{mipmaps} :label \"Vidéo\")"));
        piece.inputs.push(Input::Picture("footage".into()));
    }
    if piece.dice.one_in(4) {
        let path = if piece.last_draw % 2 == 1 { toy_scenes(piece) } else { bare_scenes(piece) };
        piece.form(format!(
            "(repeat :index i :count 2 (piece :name scene$i :file \"{path}\" :scale (/ 1 (+ $i 1))))"
        ));
        piece.inputs.extend((0..2).map(|index| Input::Picture(format!("scene{index}"))));
    }
    if piece.dice.one_in(3) {
        let mut pictures = piece
            .inputs
            .iter()
            .filter_map(|it| if let Input::Picture(name) = it { Some(name) } else { None });
        let source = pictures.next_back().cloned();
        let layer = add_layer(piece, "backdrop", source.as_deref());
        piece.inputs.push(layer);
    }
}

/// Adds two bare shaders, and returns their path with `$i` in it.
fn bare_scenes(piece: &mut Piece) -> String {
    (0..2).for_each(|index| _ = piece.file(&format!("scene{index}.glsl"), BARE_SHADER));
    path_of("scene$i.glsl")
}

/// As [`bare_scenes`], for two documents that run the toy.
fn toy_scenes(piece: &mut Piece) -> String {
    piece.text_file("toy.wgsl", TOY);
    piece.text_file("step.wgsl", "#define STEP 0.125\n");
    let document = format!(
        "(uniform :name gain :value [0.25] :range [0 1])
(compute-toy :code-file \"{0}-toy.wgsl\" (include :path \"std/step\" :file \"{0}-step.wgsl\"))\n",
        secret()
    );
    (0..2).for_each(|index| _ = piece.text_file(&format!("scene{index}.sjon"), &document));
    path_of("scene$i.sjon")
}

/// Adds a layer that plays the effect on `source`, or else on its own default.
pub fn add_layer(piece: &mut Piece, name: &str, source: Option<&str>) -> Input {
    let path = effect(piece, name);
    let during = format!(" :during [{} 9]", 1.0 / piece.fps());
    let keys = piece.dice.pick(&["", " :scale 0.5", &during]);
    let feed = source.map(|source| format!(" (feed :input footage :from {source})")).unwrap_or_default();
    piece.form(format!("(piece :name {name} :file \"{path}\"{keys}{feed})"));
    let stated = |value| format!("(uniform :name {name}.gain :value [{value}])");
    match piece.dice.below(4) {
        0 => {
            let keys = piece.timing.keys([":value [1]", ":value [0]"]);
            piece.form(format!("(uniform :name {name}.gain :value [0.25]{keys})"));
        }
        1 => piece.flag(format!("--set {name}.gain=0.75")),
        2 => {
            piece.changing_form(stated(0.25), Some(stated(0.75)));
            piece.flag(format!("--set {name}.gain=0.75"));
        }
        _ => {}
    }
    Input::Picture(name.into())
}

/// Adds the effect as a document, as a packed PNG or as a minified one, and returns its path.
fn effect(piece: &mut Piece, name: &str) -> String {
    let image = media::image(&mut piece.dice);
    let sample = format!("{}-{name}-sample.png", secret());
    let text = EFFECT.replace("SAMPLE", &sample).replace("MIPMAPS", piece.dice.pick(&["", ":mipmaps true"]));
    let text = text.replace("KEYS", &piece.timing.keys_in_layer([":value [0.125]", ":value [0.875]"]));
    if piece.dice.one_in(2) {
        piece.file(&format!("{name}-sample.png"), image);
        return piece.text_file(&format!("{name}.sjon"), &text);
    }
    let target = Target::default();
    let files = HashMap::from([(sample, image.clone())]);
    let compiled = pngine::compile("effect.sjon", text.as_bytes(), &files, &target).unwrap();
    let program = if piece.dice.one_in(2) {
        compiled.program.minify(&target).program
    } else {
        compiled.program.with_source(&compiled.source, Comments::Omit)
    };
    piece.file(&format!("{name}.png"), program.embed(&image).unwrap())
}
