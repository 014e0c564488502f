
@group(0) @binding(2) var<uniform> pointer: PointerInputs;
@group(0) @binding(3) var<storage, read_write> orbit: vec3f;

// A drag over the canvas's height is half a turn, and the scene follows the pointer. Five clicks of the wheel
// double the distance.
@compute @workgroup_size(1) fn main() {/*KEYS*/
  let drag = vec2f(-pointer.dx * inputs.aspect, pointer.dy) * PI * (pointer.buttons % 2);
  orbit += vec3f(drag, pointer.scrollY / 5);
  orbit = vec3f(orbit.x, clamp(orbit.y, -PI / 2 - PITCH, PI / 2 - PITCH), clamp(orbit.z, -5, 5));
  place(orbit);
}
