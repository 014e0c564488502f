//! Small programs in the original's format.

use super::encoder::Operand::*;
use super::encoder::{CANVAS, Encoder, NONE, floats};

/// Usages of a buffer.
pub const COPY_SRC: u16 = 4;
pub const COPY_DST: u16 = 8;
pub const VERTEX: u16 = 32;
pub const UNIFORM: u16 = 64;
pub const STORAGE: u16 = 128;
pub const INDIRECT: u16 = 256;

pub const COVER: &str = "
@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}";

/// What a bind group's entry binds.
#[derive(Clone, Copy)]
pub enum Bound {
    Buffer(u16),
    Texture(u16),
}

impl Encoder {
    pub fn buffer(&mut self, id: u32, size: u32, usage: u16) -> &mut Self {
        self.op(0x01, &[V(id), V(size), Raw(&usage.to_le_bytes())])
    }

    /// An `rgba8unorm` texture of the canvas's size, to draw to and to read.
    pub fn texture(&mut self, id: u32) -> &mut Self {
        self.op(0x02, &[V(id), Data(&[1, 2, 7, 7, 0, 8, 7, 4 | 16])])
    }

    pub fn shader(&mut self, id: u32, code: &str) -> &mut Self {
        self.op(0x04, &[V(id), Data(code.as_bytes())])
    }

    /// A pipeline of shader 0 with one target, which has these members.
    pub fn render_pipeline(&mut self, id: u32, fragment: &str, target: &str) -> &mut Self {
        let json = format!(
            r#"{{"vertex":{{"shader":0,"entryPoint":"vs"}},
                "fragment":{{"shader":0,"entryPoint":"{fragment}","targets":[{{{target}}}]}}}}"#
        );
        self.op(0x08, &[V(id), Data(json.as_bytes())])
    }

    pub fn compute_pipeline(&mut self, id: u32, entry: &str) -> &mut Self {
        self.op(0x09, &[V(id), Data(&[&[6, 0, 0, entry.len() as u8], entry.as_bytes()].concat())])
    }

    /// Group 0 of a pipeline, with bindings from 0.
    pub fn group(&mut self, id: u32, pipeline: u32, entries: &[Bound]) -> &mut Self {
        let mut descriptor = vec![3, 2, 1, 7, 0, 2, 3, entries.len() as u8];
        for (entry, binding) in entries.iter().zip(0..) {
            descriptor.extend(match entry {
                Bound::Buffer(id) => [&[binding, 0], &id.to_le_bytes()[..], &[0; 8]].concat(),
                Bound::Texture(id) => [[binding, 1], id.to_le_bytes()].concat(),
            });
        }
        self.op(0x0A, &[V(id), V(pipeline), Data(&descriptor)])
    }

    pub fn define_pass(&mut self, id: u32) -> &mut Self {
        self.op(0x33, &[V(id), Raw(&[0]), Data(b"{}")])
    }

    /// Starts a pass that clears `target`.
    pub fn render_pass(&mut self, id: u32, target: u32, color: [f32; 4]) -> &mut Self {
        self.define_pass(id).op(0x10, &[V(target), Raw(&[1, 0]), V(NONE), Floats(&color), V(NONE)])
    }

    pub fn compute_pass(&mut self, id: u32, pipeline: u32) -> &mut Self {
        self.op(0x33, &[V(id), Raw(&[1]), Data(b"{}")]).op(0x11, &[]).numbers(0x12, &[pipeline])
    }

    pub fn end_pass(&mut self) -> &mut Self {
        self.op(0x19, &[]).op(0x34, &[])
    }

    /// Ends a pass with one triangle.
    pub fn cover(&mut self) -> &mut Self {
        self.numbers(0x16, &[3, 1, 0, 0]).end_pass()
    }

    pub fn frame(&mut self, id: u32, name: &str) -> &mut Self {
        self.op(0x30, &[V(id), Name(name)])
    }

    pub fn run(&mut self, pass: u32) -> &mut Self {
        self.numbers(0x32, &[pass])
    }

    pub fn end_frame(&mut self) -> &mut Self {
        self.op(0x24, &[]).op(0x31, &[])
    }

    /// Adds shader 0, pipeline 0, group 0 and pass 0, which fill the canvas with the colour in buffer 0. The shader
    /// also has the code `more`.
    pub fn paint_buffer(&mut self, more: &str) -> &mut Self {
        let code = format!(
            "{COVER} @group(0) @binding(0) var<storage> fillColor: vec4f;
            @fragment fn paint_fs() -> @location(0) vec4f {{ return fillColor; }} {more}"
        );
        self.shader(0, &code).render_pipeline(0, "paint_fs", "").group(0, 0, &[Bound::Buffer(0)]);
        self.render_pass(0, CANVAS, [0.0; 4]).numbers(0x12, &[0]).numbers(0x13, &[0, 0]).cover()
    }
}

/// The colour that [`teal`] draws.
pub const TEAL: [u8; 4] = [0, 102, 153, 255];

/// Paints the first contents of a buffer.
pub fn teal() -> Encoder {
    let mut file = Encoder::default();
    file.buffer(0, 16, STORAGE | COPY_DST).op(0x20, &[V(0), V(0), Data(&floats(&[0.0, 0.4, 0.6, 1.0]))]);
    file.paint_buffer("").frame(0, "main").run(0).end_frame();
    file
}

/// Each draw adds 10 to the red of the last one's picture, through a pool of two textures.
pub fn feedback() -> Encoder {
    let code = format!(
        "{COVER} @group(0) @binding(0) var trail: texture_2d<f32>;
        @fragment fn add() -> @location(0) vec4f {{ return textureLoad(trail, vec2(0), 0) + vec4f(10.0 / 255, 0, 0, 1); }}
        @fragment fn show() -> @location(0) vec4f {{ return textureLoad(trail, vec2(0), 0); }}"
    );
    let mut file = Encoder::default();
    file.shader(0, &code).texture(0).texture(1);
    file.render_pipeline(0, "add", r#""format":"rgba8unorm""#).render_pipeline(1, "show", "");
    file.group(0, 0, &[Bound::Texture(1)]).group(1, 0, &[Bound::Texture(0)]);
    // These are made for pipeline 0, and bound under pipeline 1.
    file.group(2, 0, &[Bound::Texture(0)]).group(3, 0, &[Bound::Texture(1)]);
    file.define_pass(0).op(0x43, &[V(0), Raw(&[2, 0, 1, 0]), V(NONE), Floats(&[0.0; 4])]);
    file.numbers(0x12, &[0]).numbers(0x42, &[0, 0, 2, 0]).cover();
    file.render_pass(1, CANVAS, [0.0; 4]).numbers(0x12, &[1]).numbers(0x42, &[0, 2, 2, 0]).cover();
    file.frame(0, "main").run(0).run(1).end_frame();
    file
}

/// A frame for each of red, green and blue, in that order and with that name.
pub fn three_frames() -> Encoder {
    let mut file = Encoder::default();
    for (id, name) in (0..).zip(["red", "green", "blue"]) {
        let color = std::array::from_fn(|channel| f32::from(channel == id as usize));
        file.render_pass(id, CANVAS, color).end_pass().frame(id, name).run(id).end_frame();
    }
    file
}

/// A module with three ways to give a colour: `color` stores its arguments, `fixed` a green, and `gen` a blue.
pub fn wasm() -> Vec<u8> {
    let text = r#"(module (memory (export "memory") (export "m") 1)
        (global (export "s") i32 (i32.const 64)) (global (export "l") i32 (i32.const 16))
        (func $store (param i32 f32) (f32.store (local.get 0) (f32.div (local.get 1) (f32.const 255))))
        (func (export "color") (param f32 f32 f32) (result i32)
            (call $store (i32.const 0) (local.get 0)) (call $store (i32.const 4) (local.get 1))
            (call $store (i32.const 8) (local.get 2)) (i32.const 0))
        (func (export "fixed") (result i32) (call $store (i32.const 36) (f32.const 70)) (i32.const 32))
        (func (export "gen") (call $store (i32.const 72) (f32.const 90))))"#;
    wat::parse_str(text).unwrap()
}
