diagnostic(off,derivative_uniformity);override switch default:continue;discard;break;}while(true falseatomicAdd(&atomic<u32>workgroupBarrier();var<private>var<workgroup>local_invocation_texture_depth_2d;sampler_comparison;texture_storage_2d<rgba8unorm,write>;textureStore(textureDimensions(textureLoad(textureSampleLevel(arrayLength(&bitcast<transpose(reflect(distance(atan2(exp(pow(sqrt(cross(select(floor(fract(abs(min(max(clamp(smoothstep(mix(length(normalize(dot(struct Uniforms {
  time: f32,
  width: f32,
  height: f32,
  aspect: f32,
}

@group(0) @binding(0) var<uniform> uniforms: Uniforms;
struct VertexOutput {
  @builtin(position) position: vec4f,
  @location(0) color: vec3f,
  @location(1) uv: vec2<f32>,
}

@vertex
fn main(@builtin(vertex_index) index: u32) -> VertexOutput {
  var output: 
    // the normal = vec3f(0.0, 1.0, 0.5);
    let 
  return output;
}

@fragment
fn fs(input) -> @location(0) vec4f {
  return vec4f(const 3.14159265,6.2831853;for(var i=0u;i<;i++){if }else{mat3x3f(vec2i(vec2u(f32(u32(i32(@interpolate(flat)@builtin(instance_index)@group(0)@binding(2)var<storage,read_write>C:array<A>;@compute@workgroup_size(64)fn D(@builtin(global_invocation_id)e:vec3u){let t=e.x;@group(0)@binding(1)var B:sampler;var C:texture_2d<f32>;textureSample(mat4x4f(1,0,0,0,0,1,0,0,cos(t),sin(t),.xyz*vec3f(.xy);let r=;var n=struct A{e:f32,t:f32,r:f32,n:f32}struct B{@builtin(position)e:vec4f,@location(0)t:vec3f,@location(1)r:vec2f}@group(0)@binding(0)var<uniform>@vertex fn A(@builtin(vertex_index)e:u32)->@builtin(position)vec4f{var t=array(vec2f(-1,-1),vec2f(3,-1),vec2f(-1,3));return vec4f(t[e],0,1);}@fragment fn B(@builtin(position)e:vec4f)->@location(0)vec4f{return vec4f(