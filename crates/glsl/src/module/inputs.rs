//! The uniform buffer from which a whole module reads `iTime`, `iResolution` and the other built-in inputs.

use crate::host::Environment;

/// The values of the built-in inputs for one frame. Positions are in pixels from the bottom left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Inputs {
    /// The width and the height of the render target in pixels: `iResolution` and `u_resolution`. This must
    /// be right even if the shader reads neither, since `gl_FragCoord` is flipped by the height.
    pub resolution: [f32; 2],
    /// Where the pointer is, whether or not a button is down: `u_mouse`.
    pub pointer: [f32; 2],
    /// `iMouse`. `xy` follows the pointer while the button is down, and `zw` is where it went down. `z` is
    /// negative once the button is up, and `w` after the first frame.
    pub mouse: [f32; 4],
    /// The year, the month from 0, the day from 1, and the seconds since midnight: `iDate` and `u_date`.
    pub date: [f32; 4],
    /// The seconds since the start: `iTime` and `u_time`.
    pub time: f32,
    /// The seconds since the previous frame: `iTimeDelta` and `u_delta`. `iFrameRate` is its reciprocal.
    pub time_delta: f32,
    /// The number of the frame, from 0: `iFrame` and `u_frame`.
    pub frame: u32,
}

pub const STRUCT: &str = "
struct glsl_Inputs {
  resolution: vec2f,
  pointer: vec2f,
  mouse: vec4f,
  date: vec4f,
  time: f32,
  time_delta: f32,
  frame: u32,
}
";

/// The members of [`STRUCT`], and no other settings.
pub const ENVIRONMENT: Environment<'static> = Environment {
    width: "glsl_inputs.resolution.x",
    height: "glsl_inputs.resolution.y",
    time: "glsl_inputs.time",
    time_delta: "glsl_inputs.time_delta",
    frame: "glsl_inputs.frame",
    mouse: "glsl_inputs.mouse",
    pointer: "glsl_inputs.pointer",
    date: "glsl_inputs.date",
    uniform_attributes: "",
    prologue: None,
    reserved_names: &[],
};

impl Inputs {
    /// The inputs of the first frame at 60 frames a second, for a render target of this size.
    pub fn new(width: u32, height: u32) -> Self {
        Self {
            resolution: [width as f32, height as f32],
            pointer: [0.0; 2],
            mouse: [0.0; 4],
            date: [0.0; 4],
            time: 0.0,
            time_delta: 1.0 / 60.0,
            frame: 0,
        }
    }

    /// The contents of the buffer for [`Resource::Inputs`](crate::Resource::Inputs).
    pub fn to_bytes(&self) -> [u8; 64] {
        let Self { resolution, pointer, mouse, date, time, time_delta, frame } = *self;
        let floats = [&resolution[..], &pointer, &mouse, &date, &[time, time_delta]].concat();
        let words = floats.into_iter().map(f32::to_bits).chain([frame]);
        let mut bytes = [0; 64];
        for (slot, word) in bytes.chunks_mut(4).zip(words) {
            slot.copy_from_slice(&word.to_le_bytes());
        }
        bytes
    }
}
