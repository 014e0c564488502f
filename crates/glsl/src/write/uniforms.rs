//! Gathers the author's own uniforms in one buffer, from which the entry point copies each.
//!
//! A uniform buffer holds no `bool`, and its arrays and structs lie at multiples of 16 bytes. So the buffer
//! has types of its own, which mirror the author's.

use super::code::Code;
use super::lines::Line;
use super::{Writer, names, structure};
use crate::diagnostic::Span;
use crate::number::{Number, Operator};
use crate::options::Entry;
use crate::tree::Storage;
use crate::types::{Scalar, Type};

const BUFFER: &str = "glsl_uniforms";

/// A uniform of the author's own.
#[derive(Clone, Debug)]
pub struct Uniform {
    /// Of its member in the buffer. It ends in an added `_` if the author's name is a keyword of WGSL.
    pub name: String,
    /// Of its name in its declaration.
    pub span: Span,
    /// Whether any code that the entry point reaches mentions it.
    pub is_read: bool,
    /// The value that its declaration gives it, as the name and the numbers of each part that can be set.
    pub initial: Vec<(String, Vec<f64>)>,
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
        for ((id, variable), name) in own.iter().zip(&members) {
            let mut initial = Vec::new();
            if let Some(value) = &variable.initial {
                self.settings(name.clone(), &variable.ty, value, &mut initial);
            }
            let is_read = self.used_globals.contains(id);
            uniforms.push(Uniform { name: name.clone(), span: variable.at.span, is_read, initial });
        }
        // Sound depends on the clock alone, so its uniforms keep the values that they are declared with.
        if self.options.entry == Entry::Sound {
            return (uniforms, declarations, copies);
        }
        let types = own.iter().map(|(_, variable)| &variable.ty);
        let ty = self.mirror_struct("Uniforms", members.iter().zip(types), &mut declarations);
        let attributes = self.environment.uniform_attributes;
        declarations.push(format!("{attributes}var<uniform> {BUFFER}: {ty};\n"));
        for ((id, variable), name) in own.into_iter().zip(members) {
            let value = self.mirrored_value(Code::stable(BUFFER).member(&name), &variable.ty);
            copies.push(Line::simple(format!("{} = {value}", self.variable(id))));
        }
        (uniforms, declarations, copies)
    }

    /// Adds the settings that give `value` to the part of a uniform that is called `name`.
    fn settings(&self, name: String, ty: &Type, value: &[Number], settings: &mut Vec<(String, Vec<f64>)>) {
        let names = match ty {
            Type::Struct(declared) => self.structs[declared.index].1.clone(),
            Type::Array(element, length) if element.depth() == 0 => {
                (0..*length).map(|at| at.to_string()).collect()
            }
            Type::Array(element, _) => {
                for (at, mut numbers) in value.chunks(element.components()).enumerate() {
                    let mut words = Vec::new();
                    lay_out(element, &mut numbers, &mut words);
                    settings.push((format!("{name}.{at}"), words));
                }
                return;
            }
            _ => {
                let mut numbers: Vec<_> = value.iter().map(|number| number.wide()).collect();
                // A setting gives a 3×3 matrix by rows.
                if let Type::Matrix { columns: 3, rows: 3 } = ty {
                    numbers = (0..9).map(|at| numbers[at % 3 * 3 + at / 3]).collect();
                }
                return settings.push((name, numbers));
            }
        };
        let mut rest = value;
        for (part, ty) in names.iter().zip(ty.parts()) {
            let numbers = rest.split_off(..ty.components()).unwrap_or_default();
            self.settings(format!("{name}.{part}"), &ty, numbers, settings);
        }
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
                self.compose(ty, &parts)
            }
            Type::Vector(Scalar::Bool, size) => {
                place.infix(Operator::NotEqual, &self.zero(&Type::Vector(Scalar::Uint, size)))
            }
            _ => place,
        }
    }
}

/// Takes a `ty` from the start of `value`, and adds it to `words` as its mirror lies in the buffer. That is how a
/// setting gives an element that is a struct or an array: with a zero for each word of padding.
fn lay_out(ty: &Type, value: &mut &[Number], words: &mut Vec<f64>) {
    let align = |words: &mut Vec<f64>, to: usize| words.resize(words.len().next_multiple_of(to), 0.0);
    match *ty {
        Type::Vector(_, size) => {
            align(words, size.next_power_of_two());
            words.extend(value.split_off(..size).unwrap_or_default().iter().map(|number| number.wide()));
        }
        Type::Matrix { rows, .. } => {
            ty.parts().iter().for_each(|column| lay_out(column, value, words));
            align(words, rows.next_power_of_two());
        }
        _ => {
            let mut follows_aggregate = true;
            for part in ty.parts() {
                let is_aggregate = part.depth() > 0;
                if is_aggregate || follows_aggregate || matches!(ty, Type::Array(..)) {
                    align(words, 4);
                }
                lay_out(&part, value, words);
                follows_aggregate = is_aggregate;
            }
        }
    }
}

/// Whether an array of `element` would have elements at places that are not multiples of 16 bytes.
fn is_narrow(element: &Type) -> bool {
    matches!(element, Type::Vector(_, 1 | 2) | Type::Matrix { rows: 2, .. })
}
