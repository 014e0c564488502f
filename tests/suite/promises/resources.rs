//! The forms of a generated piece that its passes read. Each function adds one feature.

use super::graph::{Input, Language};
use super::media;
use super::piece::{Piece, path_of, secret};

pub fn add(piece: &mut Piece) {
    let features = [
        credit,
        unused_files,
        controls,
        repeated_controls,
        images,
        snippets,
        repeated_snippets,
        sound,
        camera,
    ];
    for add_feature in features {
        if !piece.dice.one_in(3) {
            add_feature(piece);
        }
    }
}

fn credit(piece: &mut Piece) {
    piece.form("(meta :title \"Tide <b>&</b> \\\"pool\\\"\"\n  :author \"Zoë 李\")");
}

fn unused_files(piece: &mut Piece) {
    let notes = piece.file("notes.txt", secret());
    let draft = piece.file("draft.wgsl", format!("// {}\nfn draft() {{}}", secret()));
    piece.changing_form(format!("(data :name notes :file \"{notes}\")"), None);
    piece.changing_form(format!("(snippet :name draft :code-file \"{draft}\")"), None);
}

fn controls(piece: &mut Piece) {
    piece.form("(define :name HALF :value (/ 1 2))");
    let level = |value| format!("(uniform :name level :value [{value}] :range [0 1] :label \"How much\")");
    if piece.dice.one_in(2) {
        piece.flag("--set level=0.875");
        piece.changing_form(level("HALF"), Some(level("0.875")));
    } else {
        piece.form(level("HALF"));
    }
    let keys = piece.timing.keys([":value [0 1 HALF]", ":value [0.75 0 1]"]);
    piece.form(format!("(uniform :name tint :value [1 0.25 HALF] :widget color :soft true{keys})"));
    piece.inputs.extend([Input::Control("level".into(), 1), Input::Control("tint".into(), 3)]);
    let keys = piece.timing.keys([":value [1]", ":value [1]"]);
    piece.form(format!("(uniform :name flash :value [1] :widget button{keys})"));
    let keys = piece.timing.keys([":value [1]", ":value [0.25]"]);
    let options = r#":options ["Dim" "Half" "Full"] :values [0.25 HALF 1]"#;
    piece.form(format!("(uniform :name mode :value [HALF] :widget choice {options}{keys})"));
    piece.inputs.extend(["flash", "mode"].map(|name| Input::Control(name.into(), 1)));
}

fn repeated_controls(piece: &mut Piece) {
    let repeat = "(repeat :index i :count 2 :let [start (/ (+ $i 1) 4)]\n  (uniform :name knob$i :value [$start] :range [0 1]))";
    if piece.dice.one_in(2) {
        piece.flag("--set knob1=1");
        piece.changing_form(repeat.into(), Some("(uniform :name knob1 :value [1] :range [0 1])".into()));
    } else {
        piece.form(repeat);
    }
    piece.inputs.extend((0..2).map(|index| Input::Control(format!("knob{index}"), 1)));
}

fn images(piece: &mut Piece) {
    let count = piece.dice.between(1, 2);
    for index in 0..count {
        let image = media::image(&mut piece.dice);
        piece.file(&format!("photo{index}.png"), image);
        piece.inputs.push(Input::Picture(format!("photo{index}")));
    }
    let keys = piece.dice.pick(&["", "", " :color-space-conversion none"]);
    piece.form(format!(
        "(repeat :index i :count {count}\n  (data :name file$i :file \"{}\"{keys})\n  (image-bitmap :name photo$i :data file$i))",
        path_of("photo$i.png")
    ));
}

fn snippets(piece: &mut Piece) {
    let inner = piece
        .text_file("inner.wgsl", "// Half of it.\nfn half(x: f32) -> f32 { return x / 2; }\nfn spare() {}\n");
    let ripple = "fn ripple(uv: vec2f) -> vec4f { return vec4f(half(sin(uv.x * 5) + 1), uv.yx, 1); }\n";
    let code = piece.code("ripples", "wgsl", ripple);
    piece.form(format!("(snippet :name ripples :include [\"{inner}\"] {code})"));
    piece.inputs.push(Input::Snippet(Language::Wgsl, "ripples".into(), "ripple".into()));

    let code = piece.code(
        "bands",
        "glsl",
        "#define BANDS 3\nvec4 band(vec2 uv) { return vec4(int(uv.x * 40.) % BANDS, uv, 1) / 2.; }\n",
    );
    piece.form(format!("(snippet :name bands {code})"));
    piece.inputs.push(Input::Snippet(Language::Glsl, "bands".into(), "band".into()));
}

fn repeated_snippets(piece: &mut Piece) {
    for index in 0..2 {
        let code = format!("fn wash{index}(uv: vec2f) -> vec4f {{ return vec4f(uv.yx, {index}, 1); }}\n");
        piece.text_file(&format!("wash{index}.wgsl"), &code);
        piece.inputs.push(Input::Snippet(Language::Wgsl, format!("washes{index}"), format!("wash{index}")));
    }
    let path = path_of("wash$i.wgsl");
    piece.form(format!("(repeat :index i :count 2 (snippet :name washes$i :code-file \"{path}\"))"));
}

fn sound(piece: &mut Piece) {
    let source = match piece.dice.below(4) {
        0 => {
            let code =
                "fn sound(sample: u32, time: f32) -> vec2f { return vec2f(abs(fract(time * 150) - 0.5)); }\n";
            piece.code("tune", "wgsl", code) + " :duration 3"
        }
        1 => {
            let code =
                "vec2 mainSound(int index, float time) { return vec2(abs(fract(time * 90.) - .5)); }\n";
            piece.code("tune", "glsl", code) + " :duration 3"
        }
        _ => {
            let (file, extension) = media::sound(&mut piece.dice);
            let path = piece.file(&format!("song.{extension}"), file);
            piece.song = Some(path.clone());
            format!(":file \"{path}\"")
        }
    };
    let keys = piece.dice.pick(&["", " :smoothing 0", " :loop false", " :volume 0.5"]);
    piece.form(format!("(audio :name tune {source}{keys})"));
    piece.inputs.push(Input::Sound("tune".into()));
}

/// A camera, and perhaps a model that it looks at.
fn camera(piece: &mut Piece) {
    let keys = piece.dice.pick(&["", " :orbit true", " :spin 200", " :orbit true :spin -90 :fov 50"]);
    let path = piece.timing.keys([":position [-1 2 4] :target [0 0.25 0]", ":position [2 1 3] :fov 40"]);
    piece.form(format!("(camera :name eye :position [1 2 4]{keys}{path})"));
    piece.inputs.push(Input::Camera("eye".into()));
    if !piece.dice.one_in(3) {
        model(piece);
    }
}

/// Hand-written forms that draw a model into the texture `scene`, in the pass `drawing`.
fn model(piece: &mut Piece) {
    let (file, extension) = media::model(&mut piece.dice);
    let path = piece.file(&format!("model.{extension}"), file);
    let keys = piece.dice.pick(&["", " :origin [0.5 0 0]", " :origin [0 -0.25 0] :scale 0.75"]);
    piece.changing_form(
        format!("(data :name solid (mesh :file \"{path}\"{keys} :format [position3 normal3]))"),
        None,
    );
    piece.form("(buffer :name vertices :usage [vertex] :data solid)");
    piece.changing_form("(buffer :name indices :usage [index] :index-of solid)".into(), None);
    piece.form(
        r#"(shader-module :name solids :code """
  struct Camera { view: mat4x4f, projection: mat4x4f, view_projection: mat4x4f }
  struct Varying { @builtin(position) at: vec4f, @location(0) normal: vec3f }
  @group(0) @binding(0) var<uniform> eye: Camera;
  @vertex fn vs(@location(0) at: vec3f, @location(1) normal: vec3f) -> Varying {
    return Varying(eye.view_projection * vec4f(at, 1), normal);
  }
  @fragment fn fs(in: Varying) -> @location(0) vec4f { return vec4f(in.normal / 2 + 0.5, 1); }""")
(render-pipeline :name shading :layout auto (primitive :cull-mode back)
  (vertex :module solids (vertex-buffer :array-stride 24
    (repeat :index i :count 2 (attribute :shader-location $i :offset (* $i 12) :format float32x3))))
  (fragment :module solids (target :format rgba8unorm)))
(bind-group :name looking :layout shading (entry :binding 0 :buffer eye))
(texture :name scene :size canvas :format rgba8unorm :usage [render-attachment texture-binding])
(render-pass :name drawing :pipeline shading :bind-groups [looking] :vertex-buffers [vertices] :index-buffer indices
  (color-attachment :view scene :load-op clear :clear-value [0.4 0.4 0.4 1] :store-op store)
  (draw-indexed))"#,
    );
    piece.inputs.push(Input::Picture("scene".into()));
    piece.has_model = true;
}
