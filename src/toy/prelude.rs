//! The declarations that the site puts before every shader. `prelude.wgsl` has those that never change.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::sync::LazyLock;

use pngine_wgsl::syntax::Tree;

use super::preprocess::Preprocessed;
use super::size::run_time_functions;

/// What a shader without `#storage` may use as its buffers.
const OLD_BUFFERS: &str = "
@group(0) @binding(0) var<storage, read_write> atomic_storage: array<atomic<i32>>;
@group(0) @binding(1) var<storage, read_write> float_storage: array<vec4f>;
";

/// The functions that read `pass_in`, with their parameters and arguments after the texture.
const READERS: [(&str, &str, &str); 3] = [
    ("textureLoad", "at: vec2i, layer: i32, level: i32", "at, 0, level"),
    ("textureSampleLevel", "s: sampler, uv: vec2f, layer: i32, level: f32", "s, toy_uv(uv), 0, level"),
    (
        "textureSampleGrad",
        "s: sampler, uv: vec2f, layer: i32, dx: vec2f, dy: vec2f",
        "s, toy_uv(uv), 0, dx, dy",
    ),
];

/// What the site keeps beside a shader's text.
#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    /// Whether `pass_in` and `pass_out` hold 32-bit floats.
    pub float32: bool,
    /// The members of `custom`.
    pub sliders: &'a [String],
}

impl Settings<'_> {
    /// The format of `pass_in` and `pass_out`.
    pub fn pass_format(self) -> &'static str {
        if self.float32 { "rgba32float" } else { "rgba16float" }
    }
}

/// Every name that a shader may use without declaring it.
pub fn provided_names() -> &'static BTreeSet<String> {
    static NAMES: LazyLock<BTreeSet<String>> = LazyLock::new(|| {
        let prelude = text(&Preprocessed::default(), Settings::default());
        let declared: Vec<_> = Tree::parse(&prelude).globals.into_keys().collect();
        let names = declared.into_iter().chain(["SCREEN_WIDTH", "SCREEN_HEIGHT"]);
        names.filter(|name| !name.starts_with("toy_")).map(String::from).collect()
    });
    &NAMES
}

/// The declarations that a shader's author may use, for an editor to offer and explain.
pub fn public_declarations(sliders: &[String]) -> String {
    let prelude = text(&Preprocessed::default(), Settings { sliders, ..Settings::default() });
    let tree = Tree::parse(&prelude);
    let public =
        tree.items.iter().filter(|item| item.name.is_some_and(|name| !tree.text(name).starts_with("toy_")));
    public.flat_map(|item| [&prelude[tree.bytes(item.tokens.clone())], "\n"]).collect()
}

pub fn text(shader: &Preprocessed, settings: Settings<'_>) -> String {
    let filter = if settings.float32 { "toy_filter_by_hand" } else { "toy_filter" };
    let members: String = settings.sliders.iter().flat_map(|name| [name, ": f32, "]).collect();
    let mut text = include_str!("prelude.wgsl")
        .replace("PASS_FORMAT", settings.pass_format())
        .replace("FILTER", filter)
        .replace("SLIDERS", if members.is_empty() { "_none: f32" } else { &members });
    if shader.buffers == 0 {
        text += OLD_BUFFERS;
    }
    for (name, size) in &shader.sizes {
        _ = writeln!(text, "const {name} = {};", size.literal());
    }
    text + &run_time_functions(&shader.sizes) + &aliases() + &readers()
}

fn aliases() -> String {
    let mut text = String::from("alias int = i32;\nalias uint = u32;\nalias float = f32;\n");
    for count in 2..=4 {
        for (name, scalar) in [("int", "i32"), ("uint", "u32"), ("float", "f32"), ("bool", "bool")] {
            _ = writeln!(text, "alias {name}{count} = vec{count}<{scalar}>;");
        }
        for rows in 2..=4 {
            _ = writeln!(text, "alias float{count}x{rows} = mat{count}x{rows}f;");
        }
    }
    text
}

/// For each of [`READERS`], a function that reads the texture of the layer. One out of range means the last.
fn readers() -> String {
    let mut text = String::new();
    for (name, parameters, arguments) in READERS {
        _ = writeln!(text, "fn toy_{name}(first: texture_2d_array<f32>, {parameters}) -> vec4f {{");
        for (layer, texture) in ["first", "toy_layer1", "toy_layer2"].into_iter().enumerate() {
            _ = writeln!(text, "  if layer == {layer} {{ return {name}({texture}, {arguments}); }}");
        }
        _ = writeln!(text, "  return {name}(toy_layer3, {arguments});\n}}");
    }
    text
}
