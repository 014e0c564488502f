// A small photo studio that turns with the camera: two soft lamps, and a room that is brighter above.
// Directions are the camera's own: x is right, y is up, and z points at the viewer. Light is linear.

const KEY_LAMP = vec3f(-0.48, 0.6, 0.64);
const KEY_LIGHT = vec3f(2.3, 2.2, 2.05);
const RIM_LAMP = vec3f(0.8, 0.36, -0.48);
const RIM_LIGHT = vec3f(0.9, 1.0, 1.2);
const CEILING = vec3f(0.62, 0.64, 0.68);
const FLOOR = vec3f(0.1, 0.095, 0.09);

struct Surface {
  // Its own colour and alpha, before any light falls on it.
  color: vec4f,
  // The shares of light that it scatters, and that it reflects when it is seen head on.
  diffuse: vec3f,
  specular: vec3f,
  roughness: f32,
  normal: vec3f,
  // How much of the room's light reaches it.
  openness: f32,
  emission: vec3f,
}

// The room's light from one direction. A rough surface gathers it from a wide angle, so its horizon is soft.
fn room(direction: vec3f, roughness: f32) -> vec3f {
  let blur = mix(0.08, 1.4, roughness);
  return mix(FLOOR, CEILING, smoothstep(-blur, blur, direction.y + 0.15));
}

// The share of light that is reflected at the surface, which rises towards a grazing angle.
fn fresnel(head_on: vec3f, grazing: vec3f, cosine: f32) -> vec3f {
  return mix(head_on, grazing, pow(1 - saturate(cosine), 5));
}

// What a lamp of unit strength sends to the eye, by glTF's model: Lambert's diffusion under a GGX highlight.
fn lamp(surface: Surface, to_lamp: vec3f, to_eye: vec3f) -> vec3f {
  let halfway = normalize(to_lamp + to_eye);
  let lit = saturate(dot(surface.normal, to_lamp));
  let seen = max(dot(surface.normal, to_eye), 1e-3);
  let aligned = saturate(dot(surface.normal, halfway));
  // The lamp has a size, so even a mirror shows more than a point of it.
  let spread = pow(max(surface.roughness, 0.16), 4);
  let slope = aligned * aligned * (spread - 1) + 1;
  let facets = spread / (PI * slope * slope);
  let unshadowed = 1 / ((lit + sqrt(mix(lit * lit, 1, spread))) * (seen + sqrt(mix(seen * seen, 1, spread))));
  let shine = fresnel(surface.specular, vec3f(1), dot(halfway, to_eye));
  return mix(surface.diffuse / PI, vec3f(facets * unshadowed), shine) * lit;
}

// Leaves colours as they are up to a knee, and bends brighter light towards white.
fn expose(light: vec3f) -> vec3f {
  const KNEE = 0.75;
  let over = max(light - KNEE, vec3f(0));
  return min(light, vec3f(KNEE)) + over * (1 - KNEE) / (over + 1 - KNEE);
}

fn shade(surface: Surface, to_eye: vec3f) -> vec3f {
  let grazing = max(vec3f(1 - surface.roughness), surface.specular);
  let shine = fresnel(surface.specular, grazing, dot(surface.normal, to_eye));
  let diffuse = surface.diffuse * (1 - shine) * room(surface.normal, 1);
  let mirrored = shine * room(reflect(-to_eye, surface.normal), surface.roughness);
  let lamps = KEY_LIGHT * lamp(surface, KEY_LAMP, to_eye) + RIM_LIGHT * lamp(surface, RIM_LAMP, to_eye);
  return expose((diffuse + mirrored) * surface.openness + lamps + surface.emission);
}
