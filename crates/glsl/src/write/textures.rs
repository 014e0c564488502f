//! Writes the functions that read textures.

use super::Writer;
use super::code::Code;
use crate::channel::{Channel, Dimension, channel_names};
use crate::diagnostic::Span;
use crate::number::{Number, Operator};
use crate::options::Entry;
use crate::tree::{Expression, Lookup, LookupKind, Storage};
use crate::types::{Scalar, Type};

/// The offsets, in texels, that WGSL's sampling functions take.
const OFFSETS: std::ops::RangeInclusive<f64> = -8.0..=7.0;

/// A channel that a shader reads, and that nothing is bound to.
#[derive(Clone, Debug)]
pub struct EmptyChannel {
    /// The number of the channel.
    pub index: usize,
    /// What the shader calls its sampler.
    pub name: String,
    /// The dimension of that sampler.
    pub dimension: Dimension,
    /// The span of its declaration or, if it is built in, of one place that reads it.
    pub span: Span,
}

impl Writer<'_> {
    fn note_empty_channel(&mut self, index: usize, read_at: Span) {
        if self.empty_channels.contains_key(&index) {
            return;
        }
        // The author's declaration, if there is one, comes after the built-in one.
        let sampler = self.shader.variables.iter().rfind(|variable| variable.reads_channel(index));
        if let Some(sampler) = sampler
            && let Some(dimension) = sampler.ty.sampled_dimension()
        {
            let span = if sampler.is_predeclared() { read_at } else { sampler.at.span };
            let name = sampler.name.to_string();
            self.empty_channels.insert(index, EmptyChannel { index, name, dimension, span });
        }
    }

    /// The channel that a sampler reads. An expression of that type can only be a variable.
    pub(super) fn channel(&self, sampler: &Expression) -> usize {
        let channel = sampler.root().and_then(|id| match self.shader.variables[id].storage {
            Storage::Channel(index) => Some(index),
            _ => self.samplers.get(&id).copied(),
        });
        channel.unwrap_or_default()
    }

    pub(super) fn texture(&mut self, lookup: Lookup, call: &Expression) -> Code {
        let (index, operands) = (self.channel(&call.operands[0]), &call.operands[1..]);
        let arguments = self.values(operands);
        let Some(channel) = self.options.channels.get(index).copied().flatten() else {
            self.note_empty_channel(index, call.operands[0].at.span);
            // A channel with nothing bound is one black texel.
            let value = match lookup.kind {
                LookupKind::Size => self.constant(&[Number::Int(1)], &call.ty),
                _ => self.constant(&[0.0, 0.0, 0.0, 1.0].map(Number::Float), &call.ty),
            };
            return self.opaque(value, &call.ty);
        };
        match lookup.kind {
            LookupKind::Size => self.size(index, &call.ty, &operands[0], &arguments),
            LookupKind::Fetch => self.fetch(index, channel, operands, arguments),
            _ => self.sample(lookup, index, channel, operands, arguments),
        }
    }

    /// `textureSize`. Shaders often ask for a level that the texture lacks, for which WGSL's answer depends
    /// on the GPU. Here each level is half of the one before, down to one texel.
    fn size(&mut self, index: usize, ty: &Type, level: &Expression, arguments: &[Code]) -> Code {
        let ([texture, _], name) = (channel_names(index), self.type_name(ty));
        let whole = format!("{name}({})", self.options.channel_size(index));
        if is_constant_zero(level) {
            return Code::stable(whole);
        }
        let unsigned = self.type_name(&Type::Vector(Scalar::Uint, ty.components()));
        let body = format!("return max({whole} >> {unsigned}(u32(clamp(a, 0, 31))), {name}(1));");
        self.helper(&format!("textureSize_{texture}"), &[&level.ty], ty, arguments, |_| body)
    }

    /// `texelFetch`, which in WebGL gives zeros outside the texture.
    fn fetch(
        &mut self,
        index: usize,
        channel: Channel,
        operands: &[Expression],
        mut arguments: Vec<Code>,
    ) -> Code {
        let has_offset = operands.len() == 3;
        if has_offset && let Some(offset) = arguments.pop() {
            // Both may be constants, whose sum WGSL would refuse if it overflowed.
            arguments[0] = arguments[0].infix(Operator::Add, &self.opaque(offset, &operands[2].ty));
        }
        let is_first_level = is_constant_zero(&operands[1]);
        arguments.truncate(if is_first_level { 1 } else { 2 });
        let [texture, _] = channel_names(index);
        let (level, has_level) = if is_first_level {
            ("0", String::new())
        } else {
            ("b", format!(" && u32(b) < textureNumLevels({texture})"))
        };
        let unsigned = self.type_name(&Type::Vector(Scalar::Uint, operands[0].ty.components()));
        let texel = match channel.dimension {
            _ if !channel.is_flipped => "a",
            Dimension::D2 => "vec2i(a.x, i32(size.y) - 1 - a.y)",
            _ => "vec3i(a.x, i32(size.y) - 1 - a.y, a.z)",
        };
        let size = match self.options.channel_regions[index] {
            Some(_) => self.options.channel_size(index),
            None => format!("textureDimensions({texture}, {level})"),
        };
        let body = format!(
            "let size = {size};\n  \
             let is_inside = all({unsigned}(a) < size){has_level};\n  \
             return select(vec4f(0.0), textureLoad({texture}, {texel}, {level}), is_inside);"
        );
        let types: Vec<_> = operands[..arguments.len()].iter().map(|operand| &operand.ty).collect();
        self.helper(&format!("texelFetch_{texture}"), &types, &Type::floats(4), &arguments, |_| body)
    }

    fn sample(
        &mut self,
        lookup: Lookup,
        index: usize,
        channel: Channel,
        operands: &[Expression],
        mut arguments: Vec<Code>,
    ) -> Code {
        let [texture, sampler] = channel_names(index).map(Code::stable);
        let ty = Type::floats(if channel.dimension == Dimension::D2 { 2 } else { 3 });
        let offset_position = if lookup.kind == LookupKind::Sample { 1 } else { operands.len() - 1 };
        let offset = lookup.has_offset.then(|| arguments.remove(offset_position));
        let mut coordinates = arguments.remove(0);
        if lookup.is_projective {
            let (given, kept) = (&operands[0].ty, &"xyz"[..ty.components()]);
            let body = |_: &mut Self| format!("return a.{kept} / a[{}];", given.components() - 1);
            coordinates = self.helper("project", &[given], &ty, &[coordinates], body);
        }
        let has_region = self.options.channel_regions[index].is_some();
        let native_offset = if lookup.has_offset && !has_region {
            self.constant_offset(channel, &operands[offset_position])
        } else {
            None
        };
        // An offset that WGSL would refuse is added to the coordinates instead.
        if let Some(offset) = offset
            && native_offset.is_none()
        {
            let size = Code::stable(self.options.channel_size(index));
            let [offset, size] = [offset, size].map(|texels| Code::call(&self.type_name(&ty), &[texels]));
            coordinates = coordinates.infix(Operator::Add, &offset.infix(Operator::Divide, &size));
        }
        if channel.is_flipped {
            coordinates = self.flip(index, channel, &ty, coordinates);
        }
        if has_region {
            coordinates = self.crop(index, coordinates);
        }
        let name = match lookup.kind {
            LookupKind::Level if channel.has_mipmaps => "textureSampleLevel",
            LookupKind::Gradient if channel.has_mipmaps => "textureSampleGrad",
            _ if channel.has_mipmaps && self.options.entry != Entry::Sound => {
                self.uses_derivatives = true;
                if arguments.is_empty() { "textureSample" } else { "textureSampleBias" }
            }
            _ => {
                arguments = vec![Code::stable("0.0")];
                "textureSampleLevel"
            }
        };
        let arguments: Vec<_> =
            [texture, sampler, coordinates].into_iter().chain(arguments).chain(native_offset).collect();
        Code::call(name, &arguments)
    }

    /// An offset in texels, if it is one that WGSL's sampling functions take.
    fn constant_offset(&mut self, channel: Channel, offset: &Expression) -> Option<Code> {
        let mut texels = offset.value()?.to_vec();
        if channel.is_flipped {
            texels[1] = texels[1].negated();
        }
        texels
            .iter()
            .all(|texel| OFFSETS.contains(&texel.to_f64()))
            .then(|| self.constant(&texels, &offset.ty))
    }

    /// Flips the y axis of texture coordinates.
    fn flip(&mut self, index: usize, channel: Channel, ty: &Type, coordinates: Code) -> Code {
        let (purpose, setup, y) = match channel.dimension {
            Dimension::Cube => ("flip_cube".into(), String::new(), "-a.y"),
            // Exactly between two rows, `nearest` picks the row with the higher index, so `1 - y` would pick
            // the wrong one there. This picks the row first, and then flips its centre.
            _ if channel.is_nearest => {
                let [texture, _] = channel_names(index);
                let setup = format!("let rows = f32({}.y);\n  ", self.options.channel_size(index));
                (format!("flip_{texture}"), setup, "1.0 - (floor(a.y * rows) + 0.5) / rows")
            }
            _ => ("flip".into(), String::new(), "1.0 - a.y"),
        };
        let (name, z) = (self.type_name(ty), if channel.dimension == Dimension::D2 { "" } else { ", a.z" });
        self.helper(&purpose, &[ty], ty, &[coordinates], |_| format!("{setup}return {name}(a.x, {y}{z});"))
    }
}

fn is_constant_zero(level: &Expression) -> bool {
    level.value().is_some_and(|level| level[0].is_zero())
}
