//! The engine against hand-written wgpu: process start to first frame, and the CPU cost of a frame.

mod by_hand;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/gpu.rs"]
mod gpu;

use std::alloc::System;
use std::collections::HashMap;
use std::io::Read;
use std::process::Stdio;

use pngine::{Engine, Gpu, Inputs, Program, Size};
use stats_alloc::{INSTRUMENTED_SYSTEM, Region, StatsAlloc};

use self::common::{child, child_arguments, compare, seconds};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const SIZE: Size = Size::DEFAULT;
const FOREST: &str = include_str!("../../fixtures/forest.sjon");
const SPECKS: u32 = 10_000;
/// The scene in which each draw has a `set` of its own.
const SETS: &str = "10,000 sets and draws";
const SPECKS_WGSL: &str = "
@group(0) @binding(0) var<uniform> inputs: vec4f;
@vertex fn vs(@builtin(vertex_index) v: u32, @builtin(instance_index) i: u32) -> @builtin(position) vec4f {
    let corner = f32(v) * 2.0944 + inputs.x;
    return vec4f((vec2f(f32(i % 100), f32(i / 100)) + 0.5 + 0.4 * vec2f(cos(corner), sin(corner))) / 50 - 1, 0, 1);
}
@fragment fn fs() -> @location(0) vec4f { return vec4f(1); }";

/// The first vertex and the instance of a draw; scattered, so that no two draws could be merged.
fn speck(index: u32) -> (u32, u32) {
    (index % 7, index * 7919 % SPECKS)
}

fn document(scene: &str) -> String {
    if scene == "forest" {
        return FOREST.into();
    }
    let draw = |(vertex, instance)| {
        let set =
            if scene == SETS { format!("(set :bind-groups [g{}])", instance % 2) } else { String::new() };
        format!("{set} (draw :vertex-count 3 :first-vertex {vertex} :first-instance {instance})\n")
    };
    format!(
        "(shader-module :name code :code \"{SPECKS_WGSL}\") (buffer :name inputs :size 16 :usage [uniform copy-dst])
         (render-pipeline :name p :layout auto (vertex :module code) (fragment :module code (target :format bgra8unorm)))
         (repeat :index i :count 2 (bind-group :name g$i :layout p (entry :binding 0 :buffer inputs)))
         (queue :name tick (write-buffer :buffer inputs :data pngine-inputs)) (frame :name main :perform [tick paint])
         (render-pass :name paint :pipeline p :bind-groups [g0] {}
           (color-attachment :view context-current-texture :load-op clear :store-op store))",
        (0..SPECKS).map(speck).map(draw).collect::<String>(),
    )
}

/// A scene that is ready to draw, on either side of the comparison.
struct Scene {
    device: wgpu::Device,
    target: wgpu::TextureView,
    draw: Box<dyn FnMut(f64)>,
}

impl Scene {
    fn by_hand(name: &str, (device, queue): (wgpu::Device, wgpu::Queue)) -> Self {
        let target = by_hand::texture(&device, by_hand::FORMAT, 1, wgpu::TextureUsages::COPY_SRC);
        let draw: Box<dyn FnMut(f64)> = match name {
            "forest" => Box::new(by_hand::forest(device.clone(), queue, target.clone())),
            _ => Box::new(by_hand::specks(device.clone(), queue, target.clone(), name == SETS)),
        };
        Self { device, target, draw }
    }

    fn engine(program: &Program, (device, queue): (wgpu::Device, wgpu::Queue)) -> Self {
        let mut engine = Engine::new(&device, &queue, program, SIZE).unwrap();
        let target = by_hand::texture(&device, by_hand::FORMAT, 1, wgpu::TextureUsages::COPY_SRC);
        let view = target.clone();
        Self {
            device,
            target,
            draw: Box::new(move |time| _ = engine.draw(&view, &Inputs::at(time)).unwrap()),
        }
    }

    /// Draws a frame and waits for it. Returns the time until it was submitted.
    fn frame(&mut self) -> f64 {
        let cost = seconds(|| (self.draw)(1.0));
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        cost
    }

    fn allocations(&mut self) -> usize {
        let region = Region::new(ALLOCATOR);
        (self.draw)(1.0);
        let change = region.change();
        self.frame();
        change.allocations + change.reallocations
    }

    fn pixels(&mut self) -> Vec<u8> {
        self.frame();
        gpu::pixels(&self.device, self.target.texture())
    }
}

/// Draws the first frame of a named scene or of a PNG, and says so on standard output.
fn first_frame(what: &str) {
    let mut scene = if what.ends_with(".png") {
        let program = Program::from_png(&std::fs::read(what).unwrap()).unwrap();
        let Gpu { device, queue, .. } = Gpu::new(&program).unwrap();
        Scene::engine(&program, (device, queue))
    } else {
        Scene::by_hand(what, gpu::device())
    };
    scene.frame();
    println!();
}

fn start_up(what: &str) -> f64 {
    let mut process = None;
    let elapsed = seconds(|| {
        let process = process.insert(child(&[what]).stdout(Stdio::piped()).spawn().unwrap());
        process.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    });
    assert!(process.unwrap().wait().unwrap().success());
    elapsed
}

/// The live heap after each quarter of an hour's frames, resized each second and rebuilt each minute.
fn soak(program: &Program) {
    let (device, queue) = wgpu::Device::noop(&Default::default());
    let mut live = Vec::new();
    for minute in 1..=60 {
        let mut engine = Engine::new(&device, &queue, program, SIZE).unwrap();
        for second in 0..60 {
            engine.resize(Size::new(100 + minute, 100 + second)).unwrap();
            let target = engine.create_canvas().unwrap();
            (0..60).for_each(|_| _ = engine.draw(&target, &Inputs::default()).unwrap());
        }
        let stats = ALLOCATOR.stats();
        live.extend((minute % 15 == 0).then(|| (stats.bytes_allocated - stats.bytes_deallocated) >> 10));
    }
    println!("\nLive heap after each 54,000 frames of the forest on the no-op device, in KiB: {live:?}");
}

fn compile(name: &str) -> Program {
    pngine::compile(name, document(name).as_bytes(), &HashMap::new(), &Default::default()).unwrap().program
}

fn main() {
    if let Some(arguments) = child_arguments() {
        return first_frame(&arguments[0]);
    }
    let (folder, real) = (tempfile::tempdir().unwrap(), gpu::device());
    let adapter = real.0.adapter_info().name;
    println!("| Measure | Scene | Adapter | pngine | By hand | Ratio |\n|---|---|---|---|---|---|");
    for name in ["forest", "10,000 draws", SETS] {
        let program = compile(name);
        let row = |measure: &str, adapter: &str, (ours, theirs): (f64, f64), scale: f64, unit: &str| {
            let (ratio, ours, theirs) = (ours / theirs, ours * scale, theirs * scale);
            println!("| {measure} | {name} | {adapter} | {ours:.1}{unit} | {theirs:.1}{unit} | {ratio:.2} |");
        };

        let pixels = Scene::engine(&program, real.clone()).pixels();
        gpu::assert_same(&pixels, &Scene::by_hand(name, real.clone()).pixels());
        let mut poster = std::io::Cursor::new(Vec::new());
        image::RgbaImage::from_raw(SIZE.width, SIZE.height, pixels)
            .unwrap()
            .write_to(&mut poster, image::ImageFormat::Png)
            .unwrap();
        let file = folder.path().join("scene.png");
        std::fs::write(&file, program.embed(poster.get_ref()).unwrap()).unwrap();
        row(
            "Start to first frame",
            &adapter,
            compare(15, || start_up(file.to_str().unwrap()), || start_up(name)),
            1e3,
            " ms",
        );

        for (adapter, gpu, frames) in
            [("no-op", wgpu::Device::noop(&Default::default()), 3000), (&adapter, real.clone(), 150)]
        {
            let (mut ours, mut theirs) = (Scene::engine(&program, gpu.clone()), Scene::by_hand(name, gpu));
            row(
                "CPU cost of a frame",
                adapter,
                compare(frames, || ours.frame(), || theirs.frame()),
                1e6,
                " µs",
            );
            if adapter == "no-op" {
                row(
                    "Allocations in a frame, wgpu's included",
                    adapter,
                    (ours.allocations() as f64, theirs.allocations() as f64),
                    1.0,
                    "",
                );
            }
        }
    }
    soak(&compile("forest"));
}
