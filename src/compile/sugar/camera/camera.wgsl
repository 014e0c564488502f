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
/*MOVED*/  camera.view = view;
  camera.view_projection = both;
}
