//! What spans, keys and layers cost: a frame of each against a frame of the plainest piece that draws the same.
//!
//! An argument such as `640x360` replaces the size. Its width must be a multiple of 64.

#[expect(dead_code, reason = "this benchmark starts no other process")]
#[path = "common/mod.rs"]
mod common;
#[path = "common/gpu.rs"]
mod gpu;

use std::collections::HashMap;

use pngine::{Engine, Inputs, Size};

use self::common::{compare, seconds};

const AURORA: &str = include_str!("../fixtures/aurora.sjon");
const FOREST: &str = include_str!("../fixtures/forest.sjon");

/// The moment of every frame, which is inside the fifth scene.
const TIME: f64 = 4.5;

/// A piece that is ready to draw.
struct Side {
    device: wgpu::Device,
    engine: Engine,
    canvas: wgpu::TextureView,
}

impl Side {
    fn new(document: &str, size: Size, (device, queue): &(wgpu::Device, wgpu::Queue)) -> Self {
        let files = [("aurora.sjon", AURORA), ("forest.sjon", FOREST)];
        let files = HashMap::from(files.map(|(name, text)| (name.to_owned(), text.as_bytes().to_vec())));
        let compiled = pngine::compile("bench.sjon", document.as_bytes(), &files, &Default::default());
        let engine = Engine::new(device, queue, &compiled.unwrap().program, size).unwrap();
        let mut side = Self { device: device.clone(), canvas: engine.create_canvas().unwrap(), engine };
        (0..3).for_each(|_| _ = side.frame());
        side
    }

    /// The seconds from the start of a draw until the GPU has finished it.
    fn frame(&mut self) -> f64 {
        seconds(|| {
            self.engine.draw(&self.canvas, &Inputs::at(TIME)).unwrap();
            self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap()
        })
    }

    fn pixels(&self) -> Vec<u8> {
        gpu::pixels(&self.device, self.canvas.texture())
    }
}

/// A pass whose pixel at `at` has that colour.
fn pass(name: &str, keys: &str, color: &str) -> String {
    pass_of(name, keys, &format!("return {color};"))
}

fn pass_of(name: &str, keys: &str, body: &str) -> String {
    let code = format!("@fragment fn fs(@builtin(position) at: vec4f) -> @location(0) vec4f {{ {body} }}");
    format!("(pass :name {name} {keys} :code {code:?})")
}

/// How the last pass joins the scenes.
#[derive(Clone, Copy)]
enum Join {
    /// It reads only the one whose second it is.
    Choose,
    /// It reads them all, and adds them up.
    Add,
}

/// A scene for each of those seconds, and a pass that joins them.
fn scenes(starts: std::ops::Range<u32>, are_layers: bool, join: Join) -> String {
    let scene = |start| {
        let (name, during) = (format!("scene{start}"), format!(":during [{start} {}]", start + 1));
        match are_layers {
            true => format!("(piece :name {name} :file \"aurora.sjon\" {during})"),
            false => pass(&name, &during, &format!("vec4f(0.5 + fbm3(vec3f(at.xy / 99, {start}), 8))")),
        }
    };
    let load = |start| format!("textureLoad(scene{start}, vec2u(at.xy), 0)");
    let last = match join {
        Join::Add => pass("main", "", &Vec::from_iter(starts.clone().map(load)).join(" + ")),
        Join::Choose => {
            let case = |start| format!("case {start} {{ return {}; }}", load(start));
            let cases = String::from_iter(starts.clone().map(case));
            pass_of(
                "main",
                "",
                &format!("switch u32(pngine.time) {{ {cases} default {{ return vec4f(); }} }}"),
            )
        }
    };
    let scenes = String::from_iter(starts.map(scene));
    if are_layers { format!("{scenes} (pass-graph {last})") } else { format!("(pass-graph {scenes} {last})") }
}

/// A uniform that rises from 0 to 1 in eight seconds, through that many keys.
fn keys(count: u32) -> String {
    let key = |share: f64| format!("(key :time {} :value [{share}])", share * 8.0);
    let keys = String::from_iter((1..=count).map(|index| key(f64::from(index) / f64::from(count))));
    format!(
        "(uniform :name level :value [0] {keys}) (pass-graph {})",
        pass("main", "", "vec4f(params.level)")
    )
}

/// Two layers of the canvas's size, with one on its left half and the other on its right.
fn side_by_side() -> String {
    let color =
        "select(textureLoad(a, vec2u(at.xy), 0), textureLoad(b, vec2u(at.xy), 0), at.x * 2 > pngine.width)";
    let layers = r#"(piece :name a :file "aurora.sjon") (piece :name b :file "forest.sjon")"#;
    format!("{layers} (pass-graph {})", pass("main", "", color))
}

fn main() {
    let size = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(Size::new(1920, 1080));
    let device = gpu::device();
    let adapter = device.0.adapter_info();
    let frames = if adapter.device_type == wgpu::DeviceType::Cpu { 10 } else { 200 };
    println!(
        "| A frame at {size}, on {} | Time | Against | Time | Ratio |\n|---|---|---|---|---|",
        adapter.name
    );
    let row = |measured: &str, against: &str, (ours, theirs): (f64, f64)| {
        let (ratio, ours, theirs) = (ours / theirs, ours * 1e6, theirs * 1e6);
        println!("| {measured} | {ours:.1} µs | {against} | {theirs:.1} µs | {ratio:.2} |");
    };
    let side = |document: &str| Side::new(document, size, &device);

    let ten = |measured, are_layers, join| {
        (measured, "The one that is showing", scenes(0..10, are_layers, join), scenes(4..5, are_layers, join))
    };
    for (measured, against, many, few) in [
        ten("Ten passes, of which one is read", false, Join::Choose),
        ten("Ten passes, added up", false, Join::Add),
        ten("Ten layers, of which one is read", true, Join::Choose),
        ten("Ten layers, added up", true, Join::Add),
        ("Ten thousand keys", "Ten keys", keys(10_000), keys(10)),
    ] {
        let (mut many, mut few) = (side(&many), side(&few));
        gpu::assert_same(&many.pixels(), &few.pixels());
        row(measured, against, compare(frames, || many.frame(), || few.frame()));
    }

    let (mut both, mut alone) = (side(&side_by_side()), [AURORA, FOREST].map(side));
    let times = compare(frames, || both.frame(), || alone.iter_mut().map(Side::frame).sum());
    row("Two layers side by side", "The two pieces alone", times);
}
