struct Time { elapsed: f32, delta: f32, frame: u32 }

@group(0) @binding(0) var<uniform> inputs: FrameInputs;
@group(0) @binding(1) var<storage, read_write> time: Time;
@group(0) @binding(2) var<storage, read_write> toy_size: vec2u;
// The draw in which the shader last started.
@group(0) @binding(6) var<storage, read_write> first_draw: u32;

fn follow_frame() {
  first_draw = select(min(first_draw, inputs.frame), inputs.frame, inputs.resized == 1);
  time = Time(inputs.time, inputs.delta, inputs.frame - first_draw);
  // A screen that would pass its maximum shrinks, and keeps its shape.
  let canvas = vec2f(inputs.width, inputs.height);
  let room = vec2f(MAX_SIZE) / canvas;
  toy_size = clamp(vec2u(canvas * min(1, min(room.x, room.y)) + 0.5), vec2u(1), MAX_SIZE);
}
