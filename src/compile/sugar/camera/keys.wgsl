// The pose is the position and the field of view, and then the target.
struct Keys { PREFIX_pose: array<vec4f, 2>, PREFIX_changed: f32 }
@group(1) @binding(0) var<uniform> keys: Keys;

// A camera with no keys has these as constants.
var<private> CENTRE: vec3f;
var<private> YAW: f32;
var<private> PITCH: f32;
var<private> DISTANCE: f32;
var<private> FOV: f32;

fn follow_keys() {
  CENTRE = keys.PREFIX_pose[1].xyz;
  FOV = radians(keys.PREFIX_pose[0].w);
  let offset = keys.PREFIX_pose[0].xyz - CENTRE;
  // `atan2` is undefined where its second argument is 0, and a camera may pass straight over its target.
  let level = length(offset.xz);
  DISTANCE = max(length(offset), 1e-9);
  YAW = select(sign(offset.x) * PI / 2, atan2(offset.x, offset.z), offset.z != 0);
  PITCH = select(sign(offset.y) * PI / 2, atan2(offset.y, level), level != 0);
}

fn keys_have_moved() -> bool {
  return inputs.time - keys.PREFIX_changed < inputs.delta * 0.99;
}
