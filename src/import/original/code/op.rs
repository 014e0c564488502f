//! The opcodes.

pub const NOTHING: u32 = 0x00;

// At the top level.
pub const CREATE_BUFFER: u32 = 0x01;
pub const CREATE_TEXTURE: u32 = 0x02;
pub const CREATE_SAMPLER: u32 = 0x03;
pub const CREATE_SHADER: u32 = 0x04;
pub const CREATE_GROUP_LAYOUT: u32 = 0x06;
pub const CREATE_PIPELINE_LAYOUT: u32 = 0x07;
pub const CREATE_RENDER_PIPELINE: u32 = 0x08;
pub const CREATE_COMPUTE_PIPELINE: u32 = 0x09;
pub const CREATE_GROUP: u32 = 0x0A;
pub const CREATE_IMAGE: u32 = 0x0B;
pub const CREATE_VIEW: u32 = 0x0C;
pub const CREATE_QUERY_SET: u32 = 0x0D;
pub const CREATE_BUNDLE: u32 = 0x0E;
pub const CREATE_INSTANCE: u32 = 0x26;
pub const DEFINE_FRAME: u32 = 0x30;
pub const DEFINE_PASS: u32 = 0x33;

// In a pass, up to its beginning.
pub const TIMESTAMPS: u32 = 0x4A;
pub const OCCLUSION_QUERY_SET: u32 = 0x4B;
pub const DEPTH_OPERATIONS: u32 = 0x50;
pub const DEPTH_CLEAR_VALUES: u32 = 0x52;
pub const BEGIN_RENDER: u32 = 0x10;
pub const BEGIN_RENDER_SEVERAL: u32 = 0x1B;
pub const BEGIN_RENDER_POOLED: u32 = 0x43;
pub const BEGIN_COMPUTE: u32 = 0x11;

// A pass's state.
pub const SET_PIPELINE: u32 = 0x12;
pub const SET_GROUP: u32 = 0x13;
pub const SET_VERTEX_BUFFER: u32 = 0x14;
pub const SET_INDEX_BUFFER: u32 = 0x15;
pub const SET_VIEWPORT: u32 = 0x1F;
pub const SET_POOLED_VERTEX_BUFFER: u32 = 0x41;
pub const SET_POOLED_GROUP: u32 = 0x42;
pub const SET_STENCIL_REFERENCE: u32 = 0x4E;
pub const SET_SCISSOR: u32 = 0x4F;
pub const SET_BLEND_CONSTANT: u32 = 0x51;

// A pass's work, and its end.
pub const DRAW: u32 = 0x16;
pub const DRAW_INDEXED: u32 = 0x17;
pub const DISPATCH: u32 = 0x18;
pub const EXECUTE_BUNDLES: u32 = 0x1A;
pub const DRAW_INDIRECT: u32 = 0x1C;
pub const DRAW_INDEXED_INDIRECT: u32 = 0x1D;
pub const DISPATCH_INDIRECT: u32 = 0x1E;
pub const END_QUERY: u32 = 0x4C;
pub const BEGIN_QUERY: u32 = 0x4D;
pub const END_PASS: u32 = 0x19;
pub const END_DEFINITION: u32 = 0x34;

// In a frame. Writes of data and of a call's result also give a buffer its contents, at the top level.
pub const WRITE_DATA: u32 = 0x20;
pub const COPY_BUFFER: u32 = 0x22;
pub const COPY_TEXTURE: u32 = 0x23;
pub const SUBMIT: u32 = 0x24;
pub const UPLOAD_IMAGE: u32 = 0x25;
pub const CALL: u32 = 0x27;
pub const WRITE_RESULT: u32 = 0x28;
pub const RESOLVE_QUERIES: u32 = 0x29;
pub const WRITE_TIME: u32 = 0x2A;
pub const WRITE_POINTER: u32 = 0x2B;
pub const END_FRAME: u32 = 0x31;
pub const RUN_PASS: u32 = 0x32;
pub const RUN_PASS_ONCE: u32 = 0x35;
