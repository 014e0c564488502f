var<private> gl_FragColor: vec4f;
var<private> gl_FragCoord: vec4f;
var<private> iFrame: i32;
var<private> calls: i32;

fn next(seed: ptr<function, f32>) -> f32 {
  calls++;
  *seed = fract(*seed * 7.0);
  return *seed;
}

fn mainImage(color: ptr<function, vec4f>, pixel: vec2f) {
  *color = vec4f(0.0);
  var seed = pixel.x;
  var tmp1 = 3;
  switch iFrame % 3 {
    case 0: {
      tmp1 = 0;
    }
    case 1: {
      tmp1 = 1;
    }
    default: {
      tmp1 = 2;
    }
  }
  switch 0 {
    default: {
      if tmp1 <= 0 {
        (*color).x = next(&seed);
      }
      if tmp1 <= 1 {
        (*color).y = next(&seed);
        break;
      }
      if tmp1 <= 2 {
        (*color).z = 1.0;
      }
    }
  }
  loop {
    var tmp4 = (*color).w;
    let tmp5 = next(&tmp4);
    (*color).w = tmp4;
    let tmp6 = (*color).zx + tmp5;
    *color = vec4f(tmp6.y, (*color).y, tmp6.x, (*color).w);
    continuing {
      var tmp3 = calls < 4;
      if tmp3 {
        let tmp2 = next(&seed);
        tmp3 = tmp2 > 0.5;
      }
      break if !tmp3;
    }
  }
  {
    var i = 0.0;
    loop {
      let tmp7 = i;
      i += 1.0;
      if !(tmp7 < 3.0) {
        break;
      }
      var tmp8: f32;
      if seed > 1.0 {
        tmp8 = next(&seed);
      } else {
        tmp8 = i;
      }
      (*color).w += tmp8;
      continuing {
        *color *= 0.9;
        seed += i;
      }
    }
  }
}

@fragment fn fs(@builtin(position) glsl_position: vec4f) -> @location(0) vec4f {
  glsl_use_bindings();
  gl_FragCoord = vec4f(glsl_position.x, glsl_inputs.resolution.y - glsl_position.y, 0.5, 1.0);
  iFrame = i32(glsl_inputs.frame);
  var tmp1 = gl_FragColor;
  mainImage(&tmp1, gl_FragCoord.xy);
  gl_FragColor = tmp1;
  return gl_FragColor;
}

@vertex fn vs(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
  return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

struct glsl_Inputs {
  resolution: vec2f,
  pointer: vec2f,
  mouse: vec4f,
  date: vec4f,
  time: f32,
  time_delta: f32,
  frame: u32,
}

@group(0) @binding(0) var<uniform> glsl_inputs: glsl_Inputs;

fn glsl_use_bindings() {
  _ = &glsl_inputs;
}
