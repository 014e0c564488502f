@group(0) @binding(0) var<uniform> u: u32;
@group(0) @binding(1) var<storage, read_write> data: array<u32>;
@group(0) @binding(2) var screen: texture_storage_2d<r32float, read_write>;
var<workgroup> tile: array<u32, 8>;
var<workgroup> count: atomic<u32>;

@compute @workgroup_size(8)
fn cs(@builtin(local_invocation_index) i: u32, @builtin(workgroup_id) group: vec3u) {
  // body
}
