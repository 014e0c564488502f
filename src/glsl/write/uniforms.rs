//! Gathers the author's own uniforms in one buffer, from which the entry point copies each.
//!
//! A uniform buffer holds no `bool`, and its arrays and structs lie at multiples of 16 bytes. So the buffer
//! has types of its own, which mirror the author's.

use super::code::Code;
use super::lines::Line;
use super::{Writer, names, structure};
use crate::glsl::number::Operator;
use crate::glsl::tree::Storage;
use crate::glsl::types::{Scalar, Type};

const BUFFER: &str = "glsl_uniforms";

/// A uniform of the author's own.
#[derive(Debug)]
pub struct Uniform {
    /// Of its member in the buffer. It ends in an added `_` if the author's name is a keyword of WGSL.
    pub name: String,
    /// The value that its declaration gives it, if it is a scalar, a vector or a matrix.
    pub initial: Option<Vec<f64>>,
}

impl Writer<'_> {
    /// The uniforms, the declarations of their buffer, and the statements that copy from it.
    pub(super) fn uniforms(&mut self) -> (Vec<Uniform>, Vec<String>, Vec<Line>) {
        let all = self.shader.variables.iter().enumerate();
        let own: Vec<_> = all.filter(|(_, variable)| matches!(variable.storage, Storage::Uniform)).collect();
        let (mut uniforms, mut declarations, mut copies) = (Vec::new(), Vec::new(), Vec::new());
        if own.is_empty() {
            return (uniforms, declarations, copies);
        }
        let members = names::members(own.iter().map(|(_, variable)| &*variable.name));
        let types = own.iter().map(|(_, variable)| &variable.ty);
        let ty = self.mirror_struct("Uniforms", members.iter().zip(types), &mut declarations);
        declarations.push(format!("var<uniform> {BUFFER}: {ty};\n"));
        for ((id, variable), name) in own.into_iter().zip(members) {
            let value = self.mirrored_value(Code::stable(BUFFER).member(&name), &variable.ty);
            copies.push(Line::simple(format!("{} = {value}", self.variable(id))));
            let initial = variable.initial.as_ref().filter(|_| variable.ty.depth() == 0);
            let initial = initial.map(|value| value.iter().map(|number| number.wide()).collect());
            uniforms.push(Uniform { name, initial });
        }
        (uniforms, declarations, copies)
    }

    fn mirror_struct<'t>(
        &mut self,
        stem: &str,
        members: impl Iterator<Item = (&'t String, &'t Type)>,
        declarations: &mut Vec<String>,
    ) -> String {
        let (mut mirrored, mut follows_aggregate) = (Vec::new(), true);
        for (name, ty) in members {
            let is_aggregate = ty.depth() > 0;
            let alignment = if is_aggregate || follows_aggregate { "@align(16) " } else { "" };
            mirrored.push((format!("{alignment}{name}"), self.mirror(ty, declarations)));
            follows_aggregate = is_aggregate;
        }
        let name = self.names.invent(stem);
        let declaration = structure(&name, mirrored.into_iter());
        if self.spend(declaration.len()) {
            declarations.push(declaration);
        }
        name
    }

    /// The type that stands for `ty` in the buffer.
    fn mirror(&mut self, ty: &Type, declarations: &mut Vec<String>) -> String {
        match ty {
            _ if !self.spend(0) => String::new(),
            &Type::Vector(Scalar::Bool, size) => self.type_name(&Type::Vector(Scalar::Uint, size)),
            Type::Struct(declared) => {
                let (name, members) = self.structs[declared.index].clone();
                let types = declared.members.iter().map(|(_, ty)| ty);
                self.mirror_struct(&format!("{name}_uniform"), members.iter().zip(types), declarations)
            }
            Type::Array(element, length) if is_narrow(element) => {
                let padded =
                    self.mirror_struct("Padded", [(&"value".into(), &**element)].into_iter(), declarations);
                format!("array<{padded}, {length}>")
            }
            Type::Array(element, length) => {
                format!("array<{}, {length}>", self.mirror(element, declarations))
            }
            _ => self.type_name(ty),
        }
    }

    /// The author's value, from its mirror at `place`.
    fn mirrored_value(&mut self, place: Code, ty: &Type) -> Code {
        if !self.spend(place.text.len()) {
            return place;
        }
        let part = |(at, part): (usize, Type)| {
            let place = match ty {
                Type::Struct(_) => self.member(&place, ty, at),
                _ if is_narrow(&part) => place.element(&Code::stable(at.to_string())).member("value"),
                _ => place.element(&Code::stable(at.to_string())),
            };
            self.mirrored_value(place, &part)
        };
        match *ty {
            Type::Struct(_) | Type::Array(..) => {
                let parts: Vec<_> = ty.parts().into_iter().enumerate().map(part).collect();
                Code::call(&self.type_name(ty), &parts)
            }
            Type::Vector(Scalar::Bool, size) => {
                place.infix(Operator::NotEqual, &self.zero(&Type::Vector(Scalar::Uint, size)))
            }
            _ => place,
        }
    }
}

/// Whether an array of `element` would have elements at places that are not multiples of 16 bytes.
fn is_narrow(element: &Type) -> bool {
    matches!(element, Type::Vector(_, 1 | 2) | Type::Matrix { rows: 2, .. })
}
