//! Declares one buffer for the shader's own uniforms, from which the entry point copies each.
//!
//! A uniform buffer cannot hold a `bool`, and has strict rules of [alignment](crate::uniforms). So each type
//! of the shader has a *buffer type*, with `u32` in place of `bool`, and with padding.

use super::code::Code;
use super::lines::Line;
use super::{Writer, names, structure};
use crate::diagnostic::Span;
use crate::number::{Number, Operator};
use crate::options::Entry;
use crate::tree::{Storage, VariableId};
use crate::types::{Scalar, Type};
use crate::uniforms::{Layout, Uniforms, aligned_members};

pub const BUFFER: &str = "glsl_uniforms";

/// A uniform that the shader declares, and that is neither a built-in input nor a sampler.
#[derive(Clone, Debug)]
pub struct Uniform {
    /// The name of its member in the buffer. It ends in an added `_` if the GLSL name is a keyword of WGSL.
    pub name: String,
    /// The span of its name in its declaration.
    pub span: Span,
    /// Whether any code that the entry point reaches mentions it.
    pub is_read: bool,
    /// The value in its declaration, if any, split into parts with names such as `lamp.power` and
    /// `weights.2`.
    ///
    /// An array element that is a struct or an array is one part, with a zero for each word of padding. A
    /// `mat3` that is a part by itself goes row by row.
    pub initial: Vec<(String, Vec<f64>)>,
}

/// The WGSL for the shader's own uniforms.
#[derive(Default)]
pub struct UniformCode {
    pub uniforms: Vec<Uniform>,
    /// The declarations of the buffer and its types.
    pub declarations: Vec<String>,
    /// The statements that copy each uniform from the buffer to its private variable.
    pub copies: Vec<Line>,
}

impl Writer<'_> {
    pub(super) fn uniform_ids(&self) -> Vec<VariableId> {
        let variables = &self.shader.variables;
        (0..variables.len()).filter(|id| matches!(variables[*id].storage, Storage::Uniform)).collect()
    }

    /// Sound depends on the clock alone, so its uniforms keep the values that they are declared with.
    fn has_uniform_buffer(&self) -> bool {
        self.options.entry != Entry::Sound
    }

    /// The initial contents of the buffer. Its size is bounded only once the code is known to be within the
    /// limit.
    pub(super) fn uniform_buffer(&self) -> Uniforms {
        if !self.has_uniform_buffer() {
            return Uniforms::default();
        }
        let variables: Vec<_> = self.uniform_ids().into_iter().map(|id| &self.shader.variables[id]).collect();
        Uniforms::new(&variables)
    }

    pub(super) fn uniforms(&mut self) -> UniformCode {
        let (ids, variables) = (self.uniform_ids(), &self.shader.variables);
        let members = names::members(ids.iter().map(|id| &*variables[*id].name));
        let mut code = UniformCode::default();
        for (id, name) in ids.iter().zip(&members) {
            let variable = &variables[*id];
            let mut initial = Vec::new();
            if let Some(value) = &variable.initial {
                self.split_value(name.clone(), &variable.ty, value, &mut initial);
            }
            let is_read = self.used_globals.contains(id);
            code.uniforms.push(Uniform { name: name.clone(), span: variable.at.span, is_read, initial });
        }
        if ids.is_empty() || !self.has_uniform_buffer() {
            return code;
        }
        let types = ids.iter().map(|id| &variables[*id].ty);
        let ty = self.buffer_struct("Uniforms", &members, types, &mut code.declarations);
        let attributes = self.environment.uniform_attributes;
        code.declarations.push(format!("{attributes}var<uniform> {BUFFER}: {ty};\n"));
        for (id, name) in ids.into_iter().zip(members) {
            let value = self.load_from_buffer(Code::stable(BUFFER).member(&name), &variables[id].ty);
            code.copies.push(Line::simple(format!("{} = {value}", self.variable(id))));
        }
        code
    }

    /// Adds the parts of `value`, a `ty` called `name`, as [`Uniform::initial`] has them.
    fn split_value(&self, name: String, ty: &Type, value: &[Number], parts: &mut Vec<(String, Vec<f64>)>) {
        match ty {
            Type::Struct(declared) => {
                let mut rest = value;
                for (member, (_, ty)) in self.structs[declared.index].members.iter().zip(&declared.members) {
                    let numbers = rest.split_off(..ty.components()).unwrap_or_default();
                    self.split_value(format!("{name}.{member}"), ty, numbers, parts);
                }
            }
            Type::Array(element, _) => {
                for (index, numbers) in value.chunks(element.components()).enumerate() {
                    let name = format!("{name}.{index}");
                    if element.is_aggregate() {
                        parts.push((name, with_padding(element, numbers)));
                    } else {
                        self.split_value(name, element, numbers, parts);
                    }
                }
            }
            Type::Matrix { columns: 3, rows: 3 } => {
                let by_rows = [0, 3, 6, 1, 4, 7, 2, 5, 8].map(|index| value[index].to_f64());
                parts.push((name, by_rows.into()));
            }
            _ => parts.push((name, value.iter().map(|number| number.to_f64()).collect())),
        }
    }

    /// Declares a buffer type with these members, and returns its name.
    fn buffer_struct<'t>(
        &mut self,
        stem: &str,
        names: &[String],
        types: impl Iterator<Item = &'t Type>,
        declarations: &mut Vec<String>,
    ) -> String {
        let mut members = Vec::new();
        for (name, (ty, is_aligned)) in names.iter().zip(aligned_members(types)) {
            let alignment = if is_aligned { "@align(16) " } else { "" };
            members.push((format!("{alignment}{name}"), self.buffer_type(ty, declarations)));
        }
        let name = self.names.fresh(stem);
        let declaration = structure(&name, members.into_iter());
        if self.spend(declaration.len()) {
            declarations.push(declaration);
        }
        name
    }

    /// The name of the buffer type of `ty`. The structs that it needs are added to `declarations`.
    fn buffer_type(&mut self, ty: &Type, declarations: &mut Vec<String>) -> String {
        if self.is_over_limit() {
            return String::new();
        }
        match ty {
            &Type::Vector(Scalar::Bool, size) => self.type_name(&Type::Vector(Scalar::Uint, size)),
            Type::Struct(declared) => {
                let names = self.structs[declared.index].clone();
                let types = declared.members.iter().map(|(_, ty)| ty);
                self.buffer_struct(&format!("{}_uniform", names.name), &names.members, types, declarations)
            }
            Type::Array(element, length) => {
                let element = if needs_padding(element) {
                    self.buffer_struct("Padded", &["value".into()], [&**element].into_iter(), declarations)
                } else {
                    self.buffer_type(element, declarations)
                };
                format!("array<{element}, {length}>")
            }
            _ => self.type_name(ty),
        }
    }

    /// A `ty`, converted from the value of its buffer type at `place`.
    fn load_from_buffer(&mut self, place: Code, ty: &Type) -> Code {
        if !self.spend(place.text.len()) {
            return place;
        }
        if let Type::Vector(Scalar::Bool, size) = *ty {
            return place.infix(Operator::NotEqual, &self.zero(&Type::Vector(Scalar::Uint, size)));
        }
        if !ty.is_aggregate() {
            return place;
        }
        let mut parts = Vec::new();
        for (index, part) in ty.parts().iter().enumerate() {
            let element = || place.element(&Code::stable(index.to_string()));
            let place = match ty {
                Type::Struct(_) => self.member(&place, ty, index),
                _ if needs_padding(part) => element().member("value"),
                _ => element(),
            };
            parts.push(self.load_from_buffer(place, part));
        }
        self.compose(ty, &parts)
    }
}

/// The words of a `ty` as they lie in the buffer.
fn with_padding(ty: &Type, value: &[Number]) -> Vec<f64> {
    let mut layout = Layout::default();
    layout.add(ty);
    let mut words = vec![0.0; layout.size];
    for (offset, number) in layout.offsets.into_iter().zip(value) {
        words[offset] = number.to_f64();
    }
    words
}

/// Whether an array of `element` would have a stride or an alignment that is not a multiple of 16 bytes.
fn needs_padding(element: &Type) -> bool {
    matches!(element, Type::Vector(_, 1 | 2) | Type::Matrix { rows: 2, .. })
}
