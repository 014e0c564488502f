//! Pass graphs against the same shaders in hand-written wgpu: the CPU time and the GPU time of a frame.
//!
//! An argument such as `640x360` replaces the size. Its width must be a multiple of 64.

mod by_hand;
#[expect(dead_code, reason = "this benchmark starts no other process")]
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/gpu.rs"]
mod gpu;

use std::collections::HashMap;

use pngine::{Engine, Inputs, Program, Size};

use self::common::{compare, seconds};

const SILK: &str = include_str!("../../fixtures/silk.sjon");
const LANTERNS: &str = include_str!("../../fixtures/lanterns.sjon");

/// Stands in for the path tracer of the lanterns, which would hide the cost of their bloom.
const SPOTS: &str = "
@fragment fn fs(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
  let spot = step(length(fract(pixel.xy / pngine.height * 4) - 0.5), 0.1);
  return textureLoad(prev_sum, vec2u(pixel.xy), 0) + vec4f(vec3f(20, 7, 1) * spot, 1);
}";

/// The WGSL between the triple quotes of a document, counting from 0.
fn block(document: &str, index: usize) -> &str {
    document.split("\"\"\"").nth(1 + 2 * index).unwrap()
}

fn compile(scene: &str) -> Program {
    let camera = LANTERNS.lines().find(|line| line.starts_with("(camera")).unwrap();
    let document = match scene {
        "bloom" => LANTERNS.replace(block(LANTERNS, 0), SPOTS).replace(camera, ""),
        _ => SILK.into(),
    };
    pngine::compile(scene, document.as_bytes(), &HashMap::new(), &Default::default()).unwrap().program
}

/// A scene that is ready to draw, on either side of the comparison.
struct Side {
    device: wgpu::Device,
    target: wgpu::TextureView,
    /// Encodes and submits the draw with that number.
    draw: Box<dyn FnMut(u32)>,
    next: u32,
}

impl Side {
    fn engine(program: &Program, size: Size, (device, queue): &(wgpu::Device, wgpu::Queue)) -> Self {
        let mut engine = Engine::new(device, queue, program, size).unwrap();
        let target = by_hand::canvas(device, size);
        let view = target.clone();
        let draw = move |number| _ = engine.draw(&view, &Inputs::at(f64::from(number) / 60.0)).unwrap();
        Self { device: device.clone(), target, draw: Box::new(draw), next: 0 }
    }

    fn by_hand(scene: &str, size: Size, (device, queue): &(wgpu::Device, wgpu::Queue)) -> Self {
        let target = by_hand::canvas(device, size);
        let stage = by_hand::Stage::new(device.clone(), queue.clone(), target.clone());
        let draw: Box<dyn FnMut(u32)> = match scene {
            "bloom" => Box::new(by_hand::bloom(stage)),
            _ => Box::new(by_hand::particles(stage)),
        };
        Self { device: device.clone(), target, draw, next: 0 }
    }

    /// Draws a frame. Returns the seconds until it was submitted, and from then until it was finished.
    fn frame(&mut self) -> (f64, f64) {
        let submitted = seconds(|| (self.draw)(self.next));
        self.next += 1;
        (submitted, seconds(|| self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap()))
    }

    fn pixels(&mut self) -> Vec<u8> {
        (0..3).for_each(|_| _ = self.frame());
        gpu::pixels(&self.device, self.target.texture())
    }
}

fn main() {
    let size = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(Size::new(1920, 1080));
    let (real, noop) = (gpu::device(), wgpu::Device::noop(&Default::default()));
    let adapter = real.0.adapter_info();
    let frames = if adapter.device_type == wgpu::DeviceType::Cpu { 20 } else { 1000 };
    println!(
        "| Measure, at {size} | Scene | Adapter | pngine | By hand | Ratio |\n|---|---|---|---|---|---|"
    );
    for scene in ["bloom", "particles"] {
        let program = compile(scene);
        let row = |measure: &str, adapter: &str, (ours, theirs): (f64, f64)| {
            let (ratio, ours, theirs) = (ours / theirs, ours * 1e6, theirs * 1e6);
            println!("| {measure} | {scene} | {adapter} | {ours:.1} µs | {theirs:.1} µs | {ratio:.2} |");
        };
        let (mut ours, mut theirs) = (Side::engine(&program, size, &real), Side::by_hand(scene, size, &real));
        gpu::assert_same(&ours.pixels(), &theirs.pixels());
        row("CPU time of a frame", &adapter.name, compare(frames, || ours.frame().0, || theirs.frame().0));
        row("GPU time of a frame", &adapter.name, compare(frames, || ours.frame().1, || theirs.frame().1));

        let (mut ours, mut theirs) = (Side::engine(&program, size, &noop), Side::by_hand(scene, size, &noop));
        row("CPU time of a frame", "no-op", compare(1000, || ours.frame().0, || theirs.frame().0));
    }
}
