@group(0) @binding(0) var<storage, read_write> camera: PngineCamera;
@group(0) @binding(1) var<uniform> inputs: FrameInputs;

// `turned` is how far the viewer has gone round and up, in radians, and out, in powers of two.
fn place(turned: vec3f) {
  let yaw = YAW + turned.x + SPIN * inputs.time;
  let pitch = PITCH + turned.y;
  let axes = rotate_y(yaw) * rotate_x(-pitch);
  camera.position = CENTRE + axes[2] * DISTANCE * exp2(turned.z);
  let view = transform(transpose(axes), -camera.position * axes);
  // A canvas that is too narrow sees more above and below, rather than less at the sides.
  var fov = FOV;
  if inputs.aspect < MIN_ASPECT {
    fov = 2 * atan(tan(FOV / 2) * MIN_ASPECT / inputs.aspect);
  }
  camera.projection = perspective(fov, inputs.aspect, NEAR, FAR);
  let both = camera.projection * view;
  // In the first draw this may run twice, for the sake of `:init`.
  camera.moved = inputs.resized;
  for (var column = 0; column < 4; column++) {
    camera.moved |= u32(any(both[column] != camera.view_projection[column]));
  }
  camera.view = view;
  camera.view_projection = both;
}
