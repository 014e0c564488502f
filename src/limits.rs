//! Every cap on input. Each is checked before the memory or time that it guards is spent.

#[cfg(feature = "compiler")]
pub use pngine_glsl::limits::*;
pub use pngine_wgsl::limits::*;

const MIB: usize = 1 << 20;

/// Bytes in a document, or in one file that it reads.
pub const FILE_BYTES: usize = 128 * MIB;
/// Passes that run the text of one imported shader, or of the shaders that it reads.
#[cfg(feature = "compiler")]
pub const DIALECT_PASSES: usize = 64;
/// Bytes in a PNG that holds a program, its poster included.
pub const PNG_BYTES: usize = 2047 * MIB;
/// Bytes of inflated bytecode, and of a program's data once it is unpacked.
pub const PAYLOAD_BYTES: usize = 128 * MIB;
/// Keys and list elements in a program, stated or not. Data and shader text do not count.
pub const PROGRAM_VALUES: usize = 4_000_000;
/// The draws a second that a program may ask for. A still has to make every draw up to its moment.
pub const FPS: std::ops::RangeInclusive<f64> = 0.001..=1000.0;
/// The seconds that a timeline may last: up to three days.
pub const DURATION: std::ops::RangeInclusive<f64> = 0.001..=259_200.0;
/// Bytes of text, in a document and the files that it reads, that can travel as a program's source.
pub const SOURCE_BYTES: usize = 16 * MIB;
/// Places in that text where a shader, a path or a form is filled in from the program.
pub const SOURCE_HOLES: usize = 1 << 18;
/// Symbolic links followed on the way to one watched file.
pub const LINKS: usize = 40;

/// Bytes in the name of a form, which is repeated wherever the form is referred to.
pub const NAME_BYTES: usize = 255;
/// Bytes in a `:file` path.
pub const PATH_BYTES: usize = 4096;
/// Bytes in each part of a `meta` form.
pub const META_BYTES: usize = 64 << 10;
/// Errors, and warnings, reported for one document. Each may cost a search for a suggestion.
pub const DIAGNOSTICS: usize = 100;

/// Levels of brackets in a document.
pub const NESTING: usize = 1024;
/// Syntax errors reported in one run.
pub const SYNTAX_ERRORS: usize = 50;
/// Bytes of text in all the copies that a document's `repeat` forms make.
pub const REPEATED_BYTES: usize = 4 * MIB;
/// Levels in one SJON expression, and in a vector that it builds.
pub const EXPRESSION_DEPTH: usize = 256;
/// Evaluation steps in one SJON expression. Each element of a vector that it builds takes one.
pub const EXPRESSION_STEPS: usize = 1 << 20;
/// Evaluation steps in all of a document's expressions together.
pub const DOCUMENT_STEPS: usize = 1 << 25;
/// Pairs of letters compared, in one document, to find the constants that unknown names misspell.
pub const SPELLING_WORK: usize = 1 << 24;
/// Levels of snippets that include other snippets, and of files that a shader from compute.toys includes.
pub const INCLUDE_DEPTH: usize = 64;
/// Vertices in a procedural shape.
pub const SHAPE_VERTICES: usize = 65_536;
/// Bytes in all the model files that a document reads, with their buffers and images.
pub const MODEL_BYTES: usize = 256 * MIB;
/// Primitives in a glTF scene, each instance counted.
pub const MODEL_PRIMITIVES: usize = 1 << 18;
/// Morph targets of one glTF primitive whose weights at rest are not zero.
pub const MORPH_TARGETS: usize = 256;
/// Sets of texture coordinates that are read from a glTF primitive, from `TEXCOORD_0` on.
pub const UV_SETS: u32 = 10;
/// Corners of one face in an OBJ file.
pub const FACE_CORNERS: usize = 16_384;

/// Bytes of instructions in a file of the original pngine, with each use of a descriptor or a name.
pub const ORIGINAL_CODE_BYTES: usize = 8 * MIB;
/// Objects of one kind, or passes, in such a file. The original writes no more.
pub const ORIGINAL_OBJECTS: usize = 65_535;
/// Scenes in the timeline of such a file.
pub const ORIGINAL_SCENES: usize = 1024;

/// Bytes of WGSL in one shader module.
pub const WGSL_BYTES: usize = 4 * MIB;
/// Levels of statements in a WGSL function, and of brackets in an expression, that browsers take.
pub const WGSL_NESTING: usize = 127;
/// Parameters of a WGSL function that browsers take.
pub const WGSL_PARAMETERS: usize = 255;
/// The members of a struct that a hint lists.
pub const LISTED_MEMBERS: usize = 16;
/// Bytes of WGSL on which the minifier tries every way that it has. A longer shader gets the likeliest.
pub const WGSL_SEARCHED_BYTES: usize = 32 << 10;
/// Bytes of WGSL that the minifier optimises. A longer shader is only stripped and renamed.
pub const WGSL_OPTIMISED_BYTES: usize = MIB / 4;
/// Struct members, at any depth, that one shader module offers as settable uniforms.
pub const WGSL_LEAVES: usize = 65_536;
/// Bytes in the dotted name of a settable uniform.
pub const WGSL_LEAF_NAME: usize = 1024;
/// Bytes of stack given to the threads that run recursive parsers.
pub const STACK_BYTES: usize = 48 * MIB;

/// Bytes of tokens, constants and WGSL that are handled for all of a document's GLSL together.
pub const GLSL_DOCUMENT_WORK: usize = 256 * MIB;

/// Bytes of lines and of macros that are read to preprocess a shader from compute.toys, each as often as it is.
pub const TOY_WORK: usize = 16 * MIB;
/// Bytes in the expression of one of its `#if` or `#calcdefine` lines, once the macros there are replaced.
pub const TOY_EXPRESSION_BYTES: usize = 2048;

/// Bytes in the JSON header of an ISF shader.
pub const ISF_HEADER_BYTES: usize = MIB;
/// Levels of brackets in that header.
pub const ISF_HEADER_DEPTH: usize = 32;
/// Passes of an ISF shader.
pub const ISF_PASSES: usize = 256;
/// Inputs, imported images and targets that it declares, whether it reads them or not.
pub const ISF_PICTURES: usize = 256;
/// Controls on which the width, or the height, of one of its targets depends.
pub const ISF_SIZE_CONTROLS: usize = 6;
/// Bytes in a transition.
pub const TRANSITION_BYTES: usize = MIB;

/// Pixels along one side of an image.
pub const IMAGE_SIDE: u32 = 16_384;
/// Pixels in all of a program's images together.
pub const IMAGE_PIXELS: u64 = 1 << 28;
/// Pixels along one side of the canvas, unless the document raises `:max-texture-dimension-2d`. A capture may have
/// as many as its device allows.
pub const CANVAS_SIDE: u32 = 8192;

/// Bytes in an image file that is given to an input.
pub const FOOTAGE_IMAGE_BYTES: usize = 1024 * MIB;
/// Frames in a video that is given to an input, whose times are all kept: three days' worth at 60 a second.
pub const FOOTAGE_FRAMES: u64 = 1 << 24;
/// Pixels in all the photos of a folder that are worked on at once. A larger photo is worked on alone.
pub const BATCH_PIXELS: u64 = 200_000_000;

/// Frames in one recording: three days' worth at 60 a second.
pub const RECORDING_FRAMES: u64 = 1 << 24;
/// How many times as large, each way, the canvas of a supersampled picture may be.
pub const SUPERSAMPLING: u32 = 16;
/// Moments that motion blur may average into one frame.
pub const BLUR_MOMENTS: u32 = 1024;
/// Pixels along one side of a WebP, which the format sets.
pub const WEBP_SIDE: u32 = 16_383;
/// Bytes of ffmpeg's messages that are kept to be shown.
pub const FFMPEG_MESSAGE_BYTES: usize = 4096;

/// Instances in one pool.
pub const POOL: u32 = 4096;
/// Runs of one sequence in a draw.
pub const REPEATS: u32 = 65_536;
/// Entries in a bind group or its layout, and variables that one pipeline uses. Browsers allow fewer.
pub const BINDINGS: usize = 512;
/// GPU objects in a program: each form, pool instance, query and bind group entry counts.
pub const GPU_OBJECTS: u64 = 500_000;
/// Passes, draws, dispatches and copies in one draw of each frame, all frames together.
pub const FRAME_COMMANDS: u64 = 2_000_000;
/// The default budget for all buffers and textures, in bytes.
pub const GPU_MEMORY: u64 = 2048 * MIB as u64;

/// Layers in a program, with those inside other layers.
pub const LAYERS: usize = 64;
/// Levels of layers inside layers.
pub const LAYER_DEPTH: usize = 8;

/// Sounds in a program.
pub const TRACKS: usize = 16;
/// Samples in one sound, at 44,100 a second: four hours.
pub const TRACK_SAMPLES: u32 = 4 * 3600 * 44_100;
/// Edits, or changes of rate or channels, in a sound file.
pub const SOUND_PARTS: usize = 1024;
/// Samples a second in a sound file.
pub const SOUND_RATES: std::ops::RangeInclusive<u32> = 4000..=384_000;

/// Controls in a program.
pub const CONTROLS: usize = 256;
/// Numbers in one control.
pub const CONTROL_NUMBERS: usize = 64;
/// Options in one `choice` control.
pub const CONTROL_OPTIONS: usize = 256;
/// Bytes in the label of a control or an input, or in one of a control's options.
pub const LABEL_BYTES: usize = 255;

/// Bytes in a line that sets a uniform while a piece plays.
pub const LIVE_LINE_BYTES: usize = 64 << 10;
/// Uniforms, other than controls, whose values are remembered once they have been sent to a window.
pub const LIVE_NAMES: usize = 4096;
/// Different bad lines, and different bad OSC messages, that are reported while a piece plays.
pub const LIVE_WARNINGS: usize = 100;

/// Bytes of memory for all of a program's WASM instances together.
pub const WASM_MEMORY: usize = 256 * MIB;
/// WASM instances in a program.
pub const WASM_INSTANCES: usize = 10_000;
/// Fuel, about one unit an instruction, for all the WASM that runs while a program loads.
pub const WASM_LOAD_FUEL: u64 = 400_000_000;
/// Fuel for all the WASM calls of one draw.
pub const WASM_DRAW_FUEL: u64 = 100_000_000;
