//! What GLSL costs: GPU time against the driver's own OpenGL, as a fragment shader and as a compute shader; the time
//! of a video either way; and compile time against its WGSL.
//!
//! | Variable | Names |
//! |---|---|
//! | `SHADERS` | A folder of `.glsl` files with a `mainImage` and no channels. By default, one shader of ours |
//! | `SIZE` | Their size. By default, 1920x1080 |
//! | `DURATION` | The seconds of each video. By default, 10 |
//! | `RECORDS` | A folder of Shadertoy `.json` records. By default, one that holds that shader |
//! | `MEDIA` | The folder of their stock files |
//!
//! The argument `gpu`, `video` or `import` picks one section. The first needs only this program, Python, and the
//! driver's Vulkan and EGL, so it can be copied to another machine.

#[path = "../common/mod.rs"]
#[allow(dead_code, reason = "the benchmarks share this module, and this one starts no copy of itself")]
mod common;

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Lines, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Instant;

use pngine::{Engine, EngineOptions, Gpu, Inputs, Program, Shading, Size, Target, wgpu};

use self::common::{compare, median, seconds};

const OWN_SHADER: &str = include_str!("march.glsl");
/// The value of `iTime` in every frame.
const TIME: f64 = 10.0;
/// About how long each round of frames runs, so that starting and waiting do not count.
const ROUND_SECONDS: f64 = 0.1;
const ROUNDS: usize = 3;

/// The name and the text of each file with this extension in the folder that a variable names.
fn inputs(variable: &str, extension: &str) -> Option<Vec<(String, String)>> {
    let entries = std::fs::read_dir(std::env::var_os(variable)?).unwrap().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|it| it == extension)).collect();
    paths.sort();
    let name = |path: &Path| path.file_stem().unwrap().to_string_lossy().into_owned();
    Some(paths.iter().map(|path| (name(path), std::fs::read_to_string(path).unwrap())).collect())
}

/// A shader that is ready to draw through OpenGL, in a process of its own.
struct OpenGl {
    process: Child,
    answers: Lines<BufReader<ChildStdout>>,
}

impl OpenGl {
    fn start(glsl: &str, size: Size) -> Self {
        let mut python = Command::new("python3");
        python
            .args(["-c", include_str!("opengl.py")])
            .args([size.width, size.height].map(|side| side.to_string()));
        let mut process =
            python.arg(TIME.to_string()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        write!(process.stdin.as_mut().unwrap(), "{glsl}\n\0\n").unwrap();
        Self { answers: BufReader::new(process.stdout.take().unwrap()).lines(), process }
    }

    /// `None` if the driver has refused the shader.
    fn answer(&mut self) -> Option<String> {
        self.answers.next().map(Result::unwrap)
    }

    fn draw(&mut self, frames: u32) -> f64 {
        writeln!(self.process.stdin.as_mut().unwrap(), "{frames}").unwrap();
        self.answer().unwrap().parse().unwrap()
    }
}

impl Drop for OpenGl {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.process.wait();
    }
}

/// The same shader, ready to draw through pngine.
struct Ours {
    gpu: Gpu,
    engine: Engine,
    target: wgpu::TextureView,
    /// The seconds that its pipelines took to build.
    build: f64,
}

impl Ours {
    fn start(gpu: Gpu, program: &Program, size: Size, shading: Shading) -> Self {
        let mut options = EngineOptions::default();
        options.shading = shading;
        let start = Instant::now();
        let engine = Engine::with_options(&gpu.device, &gpu.queue, program, size, options).unwrap();
        Self { build: start.elapsed().as_secs_f64(), target: engine.create_canvas().unwrap(), gpu, engine }
    }

    fn draw(&mut self, frames: u32) -> f64 {
        seconds(|| {
            for _ in 0..frames {
                self.engine.draw(&self.target, &Inputs::at(TIME)).unwrap();
            }
            self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        })
    }

    /// The mean of the picture's red, green and blue, which shows whether both sides draw the same.
    fn mean(&self, size: Size) -> f64 {
        let row = (size.width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let buffer = self.gpu.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: u64::from(row * size.height),
            usage: wgpu::BufferUsages::COPY_DST | wgpu::BufferUsages::MAP_READ,
            mapped_at_creation: false,
        });
        let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        let (texture, destination) =
            (self.target.texture(), wgpu::TexelCopyBufferInfo { buffer: &buffer, layout });
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size());
        self.gpu.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., Result::unwrap);
        self.gpu.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        let texels = buffer.get_mapped_range(..).unwrap();
        let sum: f64 =
            texels.chunks(4).flat_map(|texel| &texel[..3]).map(|channel| f64::from(*channel)).sum();
        sum / f64::from(3 * size.width * size.height)
    }
}

fn size() -> Size {
    std::env::var("SIZE").map_or(Size::new(1920, 1080), |size| size.parse().unwrap())
}

fn shaders() -> Vec<(String, String)> {
    inputs("SHADERS", "glsl").unwrap_or_else(|| vec![("march".into(), OWN_SHADER.into())])
}

/// The milliseconds of one frame, from a round of as many as fill [`ROUND_SECONDS`].
fn frame_time(mut draw: impl FnMut(u32) -> f64) -> f64 {
    let one = draw(1);
    let frames = (ROUND_SECONDS / one).ceil() as u32;
    1000.0 * if frames == 1 { one } else { draw(frames) / f64::from(frames) }
}

fn gpu() {
    let size = size();
    let mut ratios = [Vec::new(), Vec::new()];
    let mut builds = Vec::new();
    // NVIDIA's driver stops offering its adapter to a process that has loaded it some sixty times.
    let mut shared = None;
    for (name, glsl) in shaders() {
        let mut opengl = OpenGl::start(&glsl, size);
        let Some((renderer, their_mean)) = opengl.answer().zip(opengl.answer()) else {
            println!("{name}: OpenGL refuses it");
            continue;
        };
        let compiled =
            pngine::compile("a.glsl", glsl.as_bytes(), &HashMap::new(), &Target::default()).unwrap();
        let gpu = shared.get_or_insert_with(|| Gpu::new(&compiled.program).unwrap());
        let mut ways = [Shading::Fragment, Shading::Compute]
            .map(|way| Ours::start(gpu.clone(), &compiled.program, size, way));
        if builds.is_empty() {
            println!("{} against {renderer}, at {size}", ways[0].gpu.adapter.get_info().name);
            println!(
                "shader       OpenGL ms   fragment ms, ratio    compute ms, ratio   build s       mean of each picture"
            );
        }
        ways.iter_mut().for_each(|ours| _ = ours.draw(1));
        let means = [their_mean.parse().unwrap(), ways[0].mean(size), ways[1].mean(size)];
        let round = |_| {
            let [fragment, compute] = ways.each_mut().map(|ours| frame_time(|frames| ours.draw(frames)));
            [frame_time(|frames| opengl.draw(frames)), fragment, compute]
        };
        let rounds: Vec<_> = (0..ROUNDS).map(round).collect();
        let [theirs, times @ ..] =
            [0, 1, 2].map(|side| median(rounds.iter().map(|round| round[side]).collect()));
        print!("{name:12} {theirs:9.3}");
        for (time, ratios) in times.into_iter().zip(&mut ratios) {
            print!(" {time:13.3} {:6.3}", time / theirs);
            ratios.push(time / theirs);
        }
        println!("   {:.2?}  {means:.1?}", ways.each_ref().map(|ours| ours.build));
        builds.push(ways[1].build / ways[0].build);
    }
    let [fragment, compute] = ratios;
    summarize("GPU time as a fragment shader, over OpenGL", fragment);
    summarize("GPU time as a compute shader, over OpenGL", compute);
    summarize("Time to build a compute shader, over a fragment shader", builds);
}

fn video() {
    let duration = std::env::var("DURATION").unwrap_or("10".into());
    let mut ratios = Vec::new();
    for (name, glsl) in shaders() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a.glsl"), glsl).unwrap();
        let [fragment, compute] = ["fragment", "compute"].map(|way| {
            let arguments =
                format!("render a.glsl -s {} --duration {duration} --shading {way} -o {way}.mp4", size());
            let mut command = Command::new(env!("CARGO_BIN_EXE_pngine"));
            command.current_dir(&folder).args(arguments.split(' '));
            seconds(|| assert!(command.status().unwrap().success(), "{name}: {arguments}"))
        });
        println!("{name:12} {fragment:7.2} s as a fragment shader, {compute:7.2} s as a compute shader");
        ratios.push(compute / fragment);
    }
    summarize("A whole process that makes an MP4, compute over fragment", ratios);
}

fn import() {
    let own = || serde_json::json!({"renderpass": [{"code": OWN_SHADER}]}).to_string();
    let records = inputs("RECORDS", "json").unwrap_or_else(|| vec![("march".into(), own())]);
    let media = std::env::var_os("MEDIA").map(|media| std::path::absolute(media).unwrap());
    let mut ratios = Vec::new();
    for (name, record) in records {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("toy.json"), record).unwrap();
        let run = |arguments: &str| {
            let mut command = Command::new(env!("CARGO_BIN_EXE_pngine"));
            command.current_dir(&folder).env("XDG_STATE_HOME", folder.path()).args(arguments.split(' '));
            if let Some(media) = media.as_ref().filter(|_| arguments.starts_with("import")) {
                command.arg("--media").arg(media);
            }
            seconds(|| assert!(command.output().unwrap().status.success(), "{name}: {arguments}"))
        };
        for arguments in
            ["import toy.json", "pack toy.sjon --poster none", "unpack toy.png --expanded -o wgsl.sjon"]
        {
            run(arguments);
        }
        let mut round = 0;
        let from_glsl = || {
            round += 1;
            std::fs::create_dir(folder.path().join(round.to_string())).unwrap();
            run(&format!("import toy.json -o {round}/toy.sjon")) + run(&format!("validate {round}/toy.sjon"))
        };
        let (glsl, wgsl) = compare(ROUNDS, from_glsl, || run("validate wgsl.sjon"));
        ratios.push(glsl / wgsl);
    }
    summarize("`import` and `validate`, over `validate` of the WGSL", ratios);
}

fn summarize(what: &str, ratios: Vec<f64>) {
    let (count, worst) = (ratios.len(), ratios.iter().copied().fold(0.0, f64::max));
    println!("{what}: median {:.3}, worst {worst:.3}, of {count}", median(ratios));
}

fn main() {
    let chosen = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    for (name, section) in [("gpu", gpu as fn()), ("video", video), ("import", import)] {
        if chosen.as_ref().is_none_or(|chosen| chosen == name) {
            section();
        }
    }
}
