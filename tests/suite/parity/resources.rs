//! The buffers and textures that every program is run with, and the document that binds them.

/// The bytes of the output buffer and of the input buffer.
pub const BUFFER_BYTES: usize = 4096;

/// What a program declares besides its bindings 0 to 2, which are the output, and the input as a uniform and as
/// storage. The texels of each level count up from a multiple of 100. `tail` is the input's first 10 numbers.
pub const DECLARATIONS: &str = "\
@group(0) @binding(3) var<storage> tail: array<vec2f>;
@group(0) @binding(4) var plane: texture_2d<u32>;
@group(0) @binding(5) var layers: texture_2d_array<u32>;
@group(0) @binding(6) var volume: texture_3d<u32>;
@group(0) @binding(7) var row: texture_1d<u32>;
@group(0) @binding(8) var stored: texture_storage_2d<r32uint, read>;
@group(0) @binding(9) var samples: texture_multisampled_2d<f32>;
@group(0) @binding(10) var depths: texture_depth_2d;";

/// Statements that put all of those in the `auto` layout.
pub const USES: &str =
    "_ = &tail; _ = plane; _ = layers; _ = volume; _ = row; _ = stored; _ = samples; _ = depths;";

const CLEAR: &str = ":load-op clear :store-op store";

/// The files of a [`running`] document, apart from its shader.
pub fn files() -> [(String, Vec<u8>); 2] {
    let numbers = (0..BUFFER_BYTES / 4).map(|index| (index * 7 % 23) as f32 / 4.0 - 2.0);
    [
        ("numbers.bin".into(), numbers.flat_map(f32::to_le_bytes).collect()),
        ("counting.bin".into(), (0..400).flat_map(u32::to_le_bytes).collect()),
    ]
}

/// Ends the shader of a [`compiling`] document. A shader that no pipeline uses would be left out of the program.
pub const IDLE_ENTRY_POINT: &str = "@compute @workgroup_size(1) fn idle_entry_point() {}";

/// A document that only has a player compile `shader.wgsl`.
pub fn compiling() -> String {
    format!(
        "(shader-module :name shader :file \"shader.wgsl\")
         (compute-pipeline :name idle :layout auto (compute :module shader :entry idle_entry_point))
         (render-pass :name clear (color-attachment :view context-current-texture {CLEAR}))
         (frame :name main :perform [clear])"
    )
}

/// A document that runs `shader.wgsl` with these values for its overrides, and copies its output to `result`.
pub fn running(constants: &[(String, f64)]) -> String {
    let constants: String =
        constants.iter().map(|(name, value)| format!("(constant :name {name} :value {value})")).collect();
    let integers = ":format r32uint :usage [texture-binding copy-dst]";
    let drawn = ":size [2 2] :usage [texture-binding render-attachment]";
    format!(
        "(shader-module :name shader :file \"shader.wgsl\")
         (data :name numbers :file \"numbers.bin\")
         (data :name counting :file \"counting.bin\")
         (buffer :name inputs :data numbers :usage [uniform storage])
         (buffer :name out :size {BUFFER_BYTES} :usage [storage copy-src])
         (buffer :name result :size {BUFFER_BYTES} :usage [map-read copy-dst])
         (texture :name plane :size [5 4] :mip-level-count 3 {integers})
         (texture :name layers :size [2 2 3] {integers})
         (texture :name volume :size [2 3 4] :dimension 3d {integers})
         (texture :name row :size [3] :dimension 1d {integers})
         (texture :name stored :size [3 2] :format r32uint :usage [storage-binding copy-dst])
         (texture :name samples :format rgba8unorm :sample-count 4 {drawn})
         (texture :name depths :format depth32float {drawn})
         (queue :name fill
           (write-texture :texture plane :data counting :offset 400)
           (write-texture :texture plane :data counting :offset 800 :mip-level 1)
           (write-texture :texture plane :data counting :offset 1200 :mip-level 2)
           (write-texture :texture layers :data counting :offset 400)
           (write-texture :texture volume :data counting :offset 400)
           (write-texture :texture row :data counting :offset 400)
           (write-texture :texture stored :data counting :offset 400))
         (render-pass :name clearSamples (color-attachment :view samples {CLEAR} :clear-value [1 1 1 1]))
         (render-pass :name clearDepths
           (depth-stencil-attachment :view depths :depth-load-op clear :depth-store-op store :depth-clear-value 0.5))
         (compute-pipeline :name pipeline :layout auto (compute :module shader {constants}))
         (bind-group :name group :layout pipeline
           (entry :binding 0 :buffer out) (entry :binding 1 :buffer inputs) (entry :binding 2 :buffer inputs)
           (entry :binding 3 :buffer inputs :size 40)
           (entry :binding 4 :texture plane) (entry :binding 5 :texture layers) (entry :binding 6 :texture volume)
           (entry :binding 7 :texture row) (entry :binding 8 :texture stored) (entry :binding 9 :texture samples)
           (entry :binding 10 :texture depths))
         (compute-pass :name run :pipeline pipeline :bind-groups [group] (dispatch :workgroups [1]))
         (queue :name keep (copy-buffer-to-buffer :source out :destination result :size {BUFFER_BYTES}))
         (frame :name main :perform [fill clearSamples clearDepths run keep])"
    )
}
