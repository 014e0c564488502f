//! From a save to the new picture, with one shader of ten changed, beside building that one pipeline by hand.
//!
//! The first is what the window does: read the file, compile it, reload the engine, draw and wait. The second makes
//! the same shader's module and pipeline with wgpu alone, and draws with it once, since some drivers compile only then.
//! The canvas is tiny, so that drawing the other nine passes costs little. Every shader is new to the driver's cache.

#[allow(dead_code, reason = "it runs no child process")]
mod common;

use std::cell::Cell;
use std::time::SystemTime;

use pngine::{Compiler, Engine, Folder, Gpu, Inputs, Size, Target, wgpu};

use self::common::{compare, seconds};

const PASSES: usize = 10;
const ROUNDS: usize = 15;
const SIZE: Size = Size::new(8, 8);

const VERTEX: &str = "@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}";

/// A ray marcher over that many shapes. `salt` makes its text and its machine code its own.
fn marcher(shapes: usize, salt: u32, under: &str) -> String {
    let shape = |index| {
        format!(
            "fn shape{index}(at: vec3f) -> f32 {{
               let turned = vec3f(at.x * cos(at.y * 0.{index}1) - at.z * sin(at.y * 0.{index}1), at.y, at.z);
               let q = abs(turned - vec3f({index} % 5 - 2, {index} % 3 - 1, 5)) - vec3f(0.3);
               return length(max(q, vec3f(0))) + min(max(q.x, max(q.y, q.z)), 0) - 0.1;
             }}\n"
        )
    };
    let functions: String = (0..shapes).map(shape).collect();
    let nearest: String = (0..shapes).map(|index| format!("d = min(d, shape{index}(at));\n")).collect();
    format!(
        "{functions}
         fn scene(at: vec3f) -> f32 {{ var d = 100.0; {nearest} return d; }}
         @fragment fn fs(@builtin(position) pixel: vec4f) -> @location(0) vec4f {{
           let ray = normalize(vec3f(pixel.xy / 4 - 1, 2));
           var far = 0.0;
           for (var i = 0; i < 24 && far < 20; i++) {{ far += scene(ray * far); }}
           let e = vec2f(0.01, 0);
           let at = ray * far;
           let normal = vec3f(scene(at + e.xyy), scene(at + e.yxy), scene(at + e.yyx)) - scene(at);
           return vec4f(normal * {salt}.0, 1) + {under};
         }}"
    )
}

/// Each pass adds to the one before it. `salt` goes to the first.
fn document(shapes: usize, salt: u32) -> String {
    let pass = |index: usize| {
        let code = match index {
            0 => marcher(shapes, salt, "0"),
            _ => marcher(shapes, index as u32, &format!("textureLoad(p{}, vec2u(pixel.xy), 0)", index - 1)),
        };
        format!("(pass :name p{index} :code \"\"\"{code}\"\"\")\n")
    };
    format!("(pass-graph {})", (0..PASSES).map(pass).collect::<String>())
}

fn by_hand(gpu: &Gpu, code: &str, target: &wgpu::TextureView) {
    let source = wgpu::ShaderSource::Wgsl(code.into());
    let module = &gpu.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
    let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            buffers: &[],
        },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(target.texture().format().into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let attachment = wgpu::RenderPassColorAttachment {
        view: target,
        depth_slice: None,
        resolve_target: None,
        ops: Default::default(),
    };
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(attachment)],
        ..Default::default()
    });
    pass.set_pipeline(&pipeline);
    pass.draw(0..3, 0..1);
    drop(pass);
    gpu.wait(gpu.queue.submit([encoder.finish()]), 0).unwrap();
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let (path, target) = (folder.path().join("art.sjon"), Target::default().with_size(SIZE));
    // Drivers keep their caches from one run to the next. The salts stay below 2²⁴, where floats differ.
    let salt = Cell::new(SystemTime::UNIX_EPOCH.elapsed().unwrap().subsec_micros() * 10 + 100);
    let next_salt = || salt.replace(salt.get() + 1);

    println!("| Shader | Save to picture | One pipeline | Ratio |\n|---|---|---|---|");
    for shapes in [2, 16] {
        let mut compiler = Compiler::new();
        let mut compile = |text: &[u8]| {
            compiler.compile("art.sjon", text, &Folder::new(folder.path()), &target).unwrap().program
        };
        let program = compile(document(shapes, next_salt()).as_bytes());
        let gpu = Gpu::new(&program).unwrap();
        let mut engine = Engine::new(&gpu.device, &gpu.queue, &program, SIZE).unwrap();
        let canvas = engine.create_canvas().unwrap();
        let draw =
            |engine: &mut Engine| gpu.wait(engine.draw(&canvas, &Inputs::at(0.0)).unwrap(), 0).unwrap();
        draw(&mut engine);

        let saving = || {
            std::fs::write(&path, document(shapes, next_salt())).unwrap();
            seconds(|| {
                assert!(engine.reload(&compile(&std::fs::read(&path).unwrap())).unwrap());
                draw(&mut engine);
            })
        };
        let building = || {
            let code = marcher(shapes, next_salt(), "0") + VERTEX;
            seconds(|| by_hand(&gpu, &code, &canvas))
        };
        let (saved, built) = compare(ROUNDS, saving, building);
        let lines = marcher(shapes, 0, "0").lines().count();
        println!("| {lines} lines | {:.1} ms | {:.1} ms | {:.2} |", saved * 1e3, built * 1e3, saved / built);
    }
}
