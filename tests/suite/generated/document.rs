//! Turns any bytes into a valid document that has every kind of resource and step. The property test and
//! the `programs` fuzz target share it.

use std::collections::HashMap;
use std::fmt::Write;

/// Reads choices from bytes; once they run out, each choice is the first.
struct Dice<'a>(std::slice::Iter<'a, u8>);

impl Dice<'_> {
    fn below(&mut self, bound: usize) -> usize {
        usize::from(self.0.next().copied().unwrap_or(0)) % bound
    }

    fn flip(&mut self) -> bool {
        self.below(2) == 1
    }

    fn word(&mut self) -> u32 {
        u32::from_le_bytes(std::array::from_fn(|_| self.below(256) as u8))
    }

    fn pick<'w>(&mut self, words: &'w str) -> &'w str {
        let words: Vec<_> = words.split(' ').collect();
        words[self.below(words.len())]
    }

    /// Any finite f32, as a document spells it.
    fn float(&mut self) -> String {
        let any = f32::from_bits(self.word());
        match self.below(3) {
            0 if any.is_finite() => format!("{:e}", f64::from(any)),
            1 => format!("(/ {} SCALE)", self.below(256)),
            _ => self.pick("0 -0 1 0.1 -2.5 1e-45 7.038531e-26 16777217").into(),
        }
    }

    fn floats(&mut self, count: usize) -> String {
        self.repeat(count, |dice, _| dice.float())
    }

    fn repeat(&mut self, count: usize, mut make: impl FnMut(&mut Self, usize) -> String) -> String {
        (0..count).map(|index| make(self, index)).collect::<Vec<_>>().join(" ")
    }

    /// One to `most` of something.
    fn some(&mut self, most: usize, make: impl FnMut(&mut Self, usize) -> String) -> String {
        let count = 1 + self.below(most);
        self.repeat(count, make)
    }

    fn maybe(&mut self, text: String) -> String {
        if self.flip() { text } else { String::new() }
    }

    /// Each key, perhaps, with one of its values.
    fn keys(&mut self, keys: &[(&str, &str)]) -> String {
        self.repeat(keys.len(), |dice, index| {
            let text = format!(":{} {}", keys[index].0, dice.pick(keys[index].1));
            dice.maybe(text)
        })
    }
}

const COMPARE: &str = "never less equal less-equal greater not-equal greater-equal always";
const STENCIL: &str =
    "keep zero replace invert increment-clamp decrement-clamp increment-wrap decrement-wrap";
const FACTOR: &str = "zero one src one-minus-src src-alpha dst one-minus-dst-alpha constant";
const ADDRESS: &str = "clamp-to-edge repeat mirror-repeat";

const WGSL: &str = "
override gain: f32 = 1;
@id(7) override lanes: u32 = 4;
struct Look { tint: vec4f, turn: mat3x3f, steps: array<vec4i, 2>, count: u32 }
@group(0) @binding(0) var<uniform> look: Look;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var reader: sampler;
@vertex fn vs(@location(0) at: vec2f) -> @builtin(position) vec4f { return vec4f(at * gain, 0, 1); }
@fragment fn fs() -> @location(0) vec4f { return look.tint * textureSample(picture, reader, vec2f(PI)); }
";

const KERNEL: &str = "
override lanes: u32 = 4;
@group(0) @binding(0) var<storage, read_write> cells: array<f32>;
@compute @workgroup_size(lanes) fn step(@builtin(local_invocation_index) i: u32) { cells[i] += 1; }
";

const WAT: &str = r#"(module (memory (export "memory") (export "m") 1)
    (global (export "l") i32 (i32.const 64)) (global (export "s") i32 (i32.const 8))
    (func (export "gen")) (func (export "at") (param f32 i32) (result i32) i32.const 16))"#;

/// A document, and the files that it names.
pub fn generate(entropy: &[u8]) -> (String, HashMap<String, Vec<u8>>) {
    let dice = &mut Dice(entropy.iter());
    let mut forms = [data(dice), resources(dice), rendering(dice), steps(dice)].concat();
    for index in 1..forms.len() {
        forms.swap(index, index - dice.below(index + 1));
    }
    let mut png = std::io::Cursor::new(Vec::new());
    let pixels = image::RgbaImage::from_fn(1 + dice.below(24) as u32, 16, |_, _| {
        image::Rgba(dice.word().to_le_bytes())
    });
    pixels.write_to(&mut png, image::ImageFormat::Png).unwrap();
    let wasm = wat::parse_str(WAT).unwrap();
    let files = [
        ("picture.png", png.into_inner()),
        ("raw.bin", (0..dice.below(40)).map(|_| dice.below(256) as u8).collect()),
        ("quad.obj", b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 1\nf 1 2 3 4\n".into()),
        ("kernel.wgsl", KERNEL.into()),
        ("one.wasm", wasm.clone()),
        ("two.wasm", wasm),
    ];
    (forms.join("\n"), files.into_iter().map(|(name, bytes)| (name.into(), bytes)).collect())
}

fn data(dice: &mut Dice<'_>) -> Vec<String> {
    // Whatever a comment holds must come back from `unpack` unchanged.
    let comment =
        dice.some(4, |dice, _| dice.pick(r#"é 漢 \" \"\"\" \\ ; #| \t \u{1b} \u{202e} ) x"#).into());
    let mut forms = vec![
        format!("(define :name SCALE :value {})", 1 + dice.below(9)),
        format!("(shader-module :name code :code \"{WGSL}// {comment}\")"),
        "(shader-module :name kernel :file \"kernel.wgsl\")".into(),
        "(data :name file :file \"picture.png\") (image-bitmap :name image :data file)".into(),
        format!("(data :name corners :float32 [{}])", dice.floats(48)),
        format!(
            "(data :name order :{} [0 1 2 {}])",
            dice.pick("uint16 uint32 int32"),
            dice.some(4, |d, _| d.below(4).to_string())
        ),
        format!("(data :name model ({}))", ["teapot", "mesh :file \"quad.obj\""][dice.below(2)]),
        "(buffer :name model-order :usage [index] :index-of model)".into(),
        "(buffer :name made :usage [storage] :file \"one.wasm\")".into(),
    ];
    for index in 0..=dice.below(3) {
        let format =
            dice.some(3, |dice, _| dice.pick("position3 position4 normal3 color3 color4 uv2").into());
        let source = match dice.below(6) {
            0 => format!("({} :format [{format}])", dice.pick("cube plane")),
            1 => format!(
                "(sphere :format [{format}] :radius {} :segments {} :faceted true)",
                dice.float(),
                3 + dice.below(9)
            ),
            2 => format!(
                "({} :format [{format}] :radial-subdivisions {})",
                dice.pick("torus cylinder truncated-cone"),
                3 + dice.below(9)
            ),
            3 => ":file \"raw.bin\"".into(),
            4 => format!(
                "(wasm-data :file \"two.wasm\" :func at :returns \"{}\")",
                dice.pick("f32 vec3 mat3x3 array<vec2,9>")
            ),
            _ => format!(":int32 [{}]", dice.some(40, |dice, _| dice.word().cast_signed().to_string())),
        };
        forms.push(format!(
            "(data :name d{index} {source}) (buffer :name b{index} :usage [vertex] :data d{index})"
        ));
    }
    for name in ["call", "other-call"] {
        let args = dice.some(4, |dice, _| {
            dice.pick("canvas-width canvas-height time-total time-delta 0.1 -3 4294967295").into()
        });
        let (file, returns) = (dice.pick("one two"), dice.pick("u32 vec2 vec4 mat4x4"));
        forms.push(format!(
            "(wasm-call :name {name} :file \"{file}.wasm\" :func at :returns \"{returns}\" :args [{args}])"
        ));
    }
    forms
}

fn resources(dice: &mut Dice<'_>) -> Vec<String> {
    let sampler = dice.keys(&[
        ("mag-filter", "nearest linear"),
        ("min-filter", "nearest linear"),
        ("mipmap-filter", "nearest linear"),
        ("address-mode", ADDRESS),
        ("address-mode-v", ADDRESS),
        ("lod-min-clamp", "0 0.5"),
        ("lod-max-clamp", "1 32"),
    ]);
    let view =
        dice.keys(&[("format", "rgba8unorm rgba8unorm-srgb"), ("dimension", "2d"), ("mip-level-count", "1")]);
    let limits =
        dice.keys(&[("max-bind-groups", "2 4 6"), ("max-compute-workgroups-per-dimension", "65535 70000")]);
    let tint = dice.floats(4);
    let mut forms = vec![
        format!("(canvas {})", dice.keys(&[("alpha-mode", "opaque premultiplied")])),
        format!("(limits {limits})"),
        format!("(uniform :name {} :value [{tint}])", dice.pick("tint turn steps steps.1 count")),
        format!("(buffer :name looks :size 512 :usage [uniform copy-dst copy-src] :pool {})", 1 + dice.below(3)),
        format!("(buffer :name vertices :usage [vertex] :data corners :pool {})", 1 + dice.below(3)),
        format!("(buffer :name indices :usage [index] :data order {})", dice.keys(&[("size", "64")])),
        "(buffer :name cells :size 256 :usage [storage indirect copy-dst])".into(),
        "(buffer :name counts :size 64 :usage [indirect])".into(),
        "(buffer :name results :size 512 :usage [query-resolve copy-src])".into(),
        "(buffer :name host :size 64 :usage [map-read copy-dst])".into(),
        format!(
            "(texture :name sheet :size {} :format rgba8unorm :usage [texture-binding copy-dst render-attachment] {})",
            ["image", "[32 32]"][dice.below(2)],
            dice.keys(&[("pool", "1 2"), ("mip-level-count", "1 3")]),
        ),
        "(texture :name kept :size canvas :format bgra8unorm :usage [copy-src copy-dst])".into(),
        format!("(texture-view :name sheet-view :texture sheet {view})"),
        format!("(sampler :name reader {sampler})"),
        format!("(query-set :name seen :type occlusion :count {})", 8 + dice.below(8)),
        "(query-set :name clock :type timestamp :count 4)".into(),
        "(bind-group-layout :name shape (entry :binding 0 :visibility [vertex fragment] (buffer))
           (entry :binding 1 :visibility [fragment] (texture)) (entry :binding 2 :visibility [fragment] (sampler)))"
            .into(),
        "(bind-group-layout :name spare (entry :binding 9 :visibility [compute] (storage-texture :format r32float)))".into(),
        "(pipeline-layout :name shapes :bind-group-layouts [shape])".into(),
    ];
    if dice.flip() {
        let feedback = "@fragment fn fs() -> @location(0) vec4f { return textureLoad(prev_echo, vec2u(), 0) + pngine.time; }";
        let last = [
            "@fragment fn fs() -> @location(0) vec4f { return textureLoad(echo, vec2u(), 0) + pointer.x; }",
            "@compute @workgroup_size(8, 4) fn cs() { textureStore(screen, vec2u(), vec4f(1)); }",
        ][dice.below(2)];
        forms.push(format!("(pass-graph (pass :name echo :feedback true :code \"{feedback}\") (pass :name show :code \"{last}\"))"));
    }
    forms
}

fn draw(dice: &mut Dice<'_>, kinds: usize) -> String {
    let instances = dice.keys(&[("instance-count", "0 1 300"), ("first-instance", "0 2")]);
    match dice.below(kinds) {
        0 => format!(
            "(draw {instances} {})",
            dice.keys(&[("vertex-count", "0 3 12"), ("first-vertex", "0 6")])
        ),
        1 => format!(
            "(draw-indexed {instances} {})",
            dice.keys(&[("index-count", "3"), ("first-index", "1"), ("base-vertex", "-1 5")])
        ),
        _ => format!(
            "({} :buffer counts {})",
            dice.pick("draw-indirect draw-indexed-indirect"),
            dice.keys(&[("offset", "0 20")])
        ),
    }
}

fn rendering(dice: &mut Dice<'_>) -> Vec<String> {
    let (samples, layout) = (dice.pick("1 4"), dice.pick("auto shapes"));
    let mut forms = vec![
        format!(
            "(texture :name depth :size canvas :format depth24plus-stencil8 :usage [render-attachment] :sample-count {samples})"
        ),
        format!(
            "(texture :name colour :size canvas :format bgra8unorm :usage [render-attachment] :sample-count {samples})"
        ),
    ];
    for name in ["lit", "twin"] {
        let mut blend = || {
            dice.keys(&[
                ("src-factor", FACTOR),
                ("dst-factor", FACTOR),
                ("operation", "add subtract reverse-subtract"),
            ])
        };
        let blend = format!("(blend (color {}) (alpha {}))", blend(), blend());
        let constant =
            format!("(constant :name gain :value {}) (constant :name lanes :value 2)", dice.float());
        forms.push(format!(
            "(render-pipeline :name {name} :layout {layout} (multisample :count {samples} {})
               (vertex :module code {} {} (vertex-buffer :array-stride 8 (attribute :shader-location 0 :offset 0 :format {})))
               (fragment :module code (target :format preferred-canvas-format {} {}))
               (primitive {})
               (depth-stencil :format depth24plus-stencil8 :depth-write-enabled {} :depth-compare {} {} (stencil-back {})))",
            dice.keys(&[("mask", "1 0xFFFFFFFF")]),
            dice.keys(&[("entry", "vs")]),
            dice.maybe(constant),
            dice.pick("float32x2 unorm8x4 float16x2 snorm16x4"),
            dice.keys(&[("write-mask", "all 0 7")]),
            dice.maybe(blend),
            dice.keys(&[("cull-mode", "none front back"), ("front-face", "cw ccw"), ("unclipped-depth", "true false")]),
            dice.pick("true false"),
            dice.pick(COMPARE),
            dice.keys(&[("depth-bias", "-2 0 9"), ("depth-bias-clamp", "0.25"), ("stencil-read-mask", "0 255")]),
            dice.keys(&[("compare", COMPARE), ("fail-op", STENCIL), ("depth-fail-op", STENCIL), ("pass-op", STENCIL)]),
        ));
    }
    forms.push(format!(
        "(bind-group :name group :layout {} :pool {} (entry :binding 2 :sampler reader)
           (entry :binding 0 :buffer looks {}) (entry :binding 1 {}))",
        if layout == "shapes" { dice.pick("lit shape") } else { "lit" },
        2 + dice.below(2),
        dice.keys(&[("offset", "0 256"), ("size", "0 128"), ("ping-pong", "0 1")]),
        [":texture sheet :ping-pong 1", ":texture-view sheet-view"][dice.below(2)],
    ));
    let state = ":bind-groups [group] :vertex-buffers [vertices] :index-buffer indices";
    forms.push(format!(
        "(render-bundle :name bundle :pipeline twin {state} :color-formats [bgra8unorm] :sample-count {samples}
           :depth-stencil-format depth24plus-stencil8 {})",
        draw(dice, 2),
    ));
    let view = if samples == "4" {
        "colour :resolve-target context-current-texture"
    } else {
        dice.pick("colour context-current-texture")
    };
    let load = if dice.flip() { "load".into() } else { format!("clear :clear-value [{}]", dice.floats(4)) };
    let mut pass = format!(
        "(render-pass :name paint :pipeline {} {state} :occlusion-query-set seen
           (color-attachment :view {view} :load-op {load} :store-op {})
           (depth-stencil-attachment :view depth :depth-load-op clear :depth-clear-value 0.5 :depth-store-op store
             :stencil-load-op {} :stencil-store-op discard) {}",
        dice.pick("lit twin"),
        dice.pick("store discard"),
        dice.pick("load clear"),
        dice.keys(&[("stencil-reference", "0 3"), ("bind-groups-pool-offsets", "[1]"), ("execute-bundles", "[] [bundle]")]),
    );
    let constant = format!(":blend-constant [{}]", dice.floats(4));
    for part in [
        ":viewport [0.5 1 8 8]",
        ":scissor-rect [2 2 9000 4]",
        "(timestamp-writes :query-set clock)",
        &constant,
    ] {
        pass += &dice.maybe(format!(" {part}"));
    }
    let kinds = 2 + dice.below(3);
    let commands = dice.some(12, |dice, index| match dice.below(9) {
        8 if index < 8 => format!("(occlusion-query :query-index {index} {})", draw(dice, 3)),
        _ => draw(dice, kinds),
    });
    write!(pass, " {commands})").unwrap();
    forms.push(pass);
    forms
}

fn steps(dice: &mut Dice<'_>) -> Vec<String> {
    let dispatches = dice.some(3, |dice, _| {
        [
            "(dispatch :workgroups [2 1 3])",
            "(dispatch :workgroups canvas)",
            "(dispatch-indirect :buffer counts)",
        ][dice.below(3)]
        .into()
    });
    let mut forms = vec![
        format!(
            "(compute-pipeline :name sim :layout auto (compute :module kernel (constant :name lanes :value {})))",
            1 + dice.below(64)
        ),
        "(bind-group :name sim-group :layout sim (entry :binding 0 :buffer cells))".into(),
        format!("(compute-pass :name advance :pipeline sim :bind-groups [sim-group] {dispatches})"),
        "(init :name seed :buffer cells :module kernel :workgroups [1])".into(),
    ];
    for name in ["early", "late"] {
        let actions = dice.some(5, |dice, _| match dice.below(6) {
            0 => "(copy-buffer-to-buffer :source results :source-offset 8 :destination host :size 16)".into(),
            1 => "(copy-texture-to-texture (source :texture context-current-texture) (destination :texture kept))".into(),
            2 => "(copy-external-image-to-texture (source :image image) (destination :texture sheet :origin [0 0]))".into(),
            3 => "(resolve-query-set :query-set seen :first-query 1 :query-count 4 :destination results :destination-offset 256)".into(),
            _ => {
                let data = dice.pick("pngine-inputs scene-time-inputs pointer-inputs corners order call other-call");
                format!("(write-buffer :buffer {} :data {data} {})", dice.pick("looks cells"), dice.keys(&[("offset", "0 16")]))
            }
        });
        forms.push(format!("(queue :name {name} {actions})"));
    }
    for index in 0..=dice.below(2) {
        let lists = dice.keys(&[("init", "[] [seed] [advance]"), ("before", "[early]")]);
        let perform = dice.some(5, |dice, _| dice.pick("paint advance seed early late").into());
        forms.push(format!("(frame :name frame{index} {lists} :perform [{perform}])"));
    }
    forms
}
