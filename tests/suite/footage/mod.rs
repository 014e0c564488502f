//! `--input`: images, videos, folders and pieces go in. The footage is made here, with ffmpeg.

mod colors;
mod folders;
mod images;
mod refusals;
mod sound;
mod timing;

use std::process::Command;

use crate::support::*;

/// A document with the input `footage`, whose shader has this body. `c` is the input's colour at the pixel.
pub fn effect(body: &str) -> String {
    let sample = "let c = textureSample(footage, samp, at.xy / vec2f(pngine.width, pngine.height));";
    format!("(input :name footage)\n{}", shader(&format!("{sample} {body}")))
}

/// A document that shows the sum of all that its input has shown.
const SUM: &str = r#"(input :name footage) (pass-graph
    (pass :name sum :feedback true :code """@fragment fn fs() -> @location(0) vec4f {
        return textureLoad(prev_sum, vec2i(0), 0) + textureLoad(footage, vec2i(0), 0); }""")
    (pass :name main :code """@fragment fn fs() -> @location(0) vec4f { return textureLoad(sum, vec2i(0), 0); }"""))"#;

/// A folder with `same.sjon`, an effect that changes nothing.
pub fn studio() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("same.sjon", effect("return c;"));
    sandbox
}

/// What ffmpeg or ffprobe prints, given arguments that are separated by spaces.
#[track_caller]
fn run(sandbox: &Sandbox, program: &str, arguments: &str) -> Vec<u8> {
    let mut command = Command::new(program);
    command.current_dir(sandbox.path("")).args(["-v", "error"]).args(arguments.split_whitespace());
    finish(&mut command, 0).stdout
}

#[track_caller]
pub fn ffmpeg(sandbox: &Sandbox, arguments: &str) -> Vec<u8> {
    run(sandbox, "ffmpeg", &format!("-nostdin -y {arguments}"))
}

/// The values of those entries, one to a line.
#[track_caller]
fn probe(sandbox: &Sandbox, name: &str, streams: &str, entries: &str) -> Vec<String> {
    let arguments = format!("-select_streams {streams} -show_entries {entries} -of default=nw=1:nk=1 {name}");
    String::from_utf8(run(sandbox, "ffprobe", &arguments)).unwrap().lines().map(Into::into).collect()
}

/// ffmpeg's input of 32x16 grey frames, of which number `n` has the value `6 · n`.
pub fn counter(rate: &str, frames: u32) -> String {
    format!("-f lavfi -i nullsrc=s=32x16:r={rate},trim=end_frame={frames},format=gbrp,geq=r=6*N:g=6*N:b=6*N")
}

/// The options for H.264 with B-frames, and with next to no loss.
pub const H264: &str = "-c:v libx264 -qp 4 -g 8 -bf 2 -pix_fmt yuv420p";

/// The number that [`counter`] gave a frame with this grey.
fn number_of(grey: u8) -> u32 {
    (u32::from(grey) + 3) / 6
}

/// The numbers that [`counter`] gave the frames of a recording.
#[track_caller]
fn numbers(sandbox: &Sandbox, name: &str) -> Vec<u32> {
    let pixels =
        ffmpeg(sandbox, &format!("-i {name} -vsync passthrough -vf format=rgb24,crop=1:1 -f rawvideo -"));
    pixels.chunks(3).map(|pixel| number_of(pixel[1])).collect()
}

fn flat(width: u32, height: u32, color: [u8; 3]) -> image::RgbImage {
    image::RgbImage::from_pixel(width, height, image::Rgb(color))
}
