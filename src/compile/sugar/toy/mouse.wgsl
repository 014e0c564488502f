struct Mouse { pos: vec2i, zoom: f32, click: i32, start: vec2i, delta: vec2i }

@group(0) @binding(3) var<uniform> pointer: PointerInputs;
@group(0) @binding(4) var<storage, read_write> mouse: Mouse;

fn follow_pointer() {
  if inputs.resized == 1 {
    mouse = Mouse(vec2i(toy_size / 2), 1, 0, vec2i(), vec2i());
  }
  if pointer.scrollY != 0 {
    mouse.zoom *= pow(select(1.05, 0.95, pointer.scrollY > 0), abs(pointer.scrollY));
  }
  // The pointer has a bit for left, right and middle. The site numbers left, middle and right.
  let buttons = u32(pointer.buttons);
  let click = select(select(select(0, 3, (buttons & 2) != 0), 2, (buttons & 4) != 0), 1, (buttons & 1) != 0);
  let at = pixel(vec2f(pointer.x, pointer.y));
  if click != 0 && mouse.click == 0 {
    mouse.start = pixel(abs(vec2f(pointer.clickX, pointer.clickY)));
    mouse.pos = mouse.start;
  }
  if click != 0 && any(at != mouse.pos) {
    mouse.delta = at - mouse.pos;
    mouse.pos = at;
  }
  mouse.click = click;
}

// The small offset keeps a whole pixel from being rounded down to the one before it.
fn pixel(share: vec2f) -> vec2i {
  return vec2i(floor(share * vec2f(toy_size) + 0.001));
}
