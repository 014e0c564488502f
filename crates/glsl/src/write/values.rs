//! Writes types and constants.

use super::Writer;
use super::code::Code;
use crate::number::Number;
use crate::types::{Scalar, Type};

/// WGSL has no constant for an infinity or a NaN, so only a finite value can be a `const`.
pub fn is_finite(value: &[Number]) -> bool {
    value.iter().all(|number| number.to_f64().is_finite())
}

impl Writer<'_> {
    pub(super) fn type_name(&mut self, ty: &Type) -> String {
        match ty {
            Type::Vector(Scalar::Bool, 1) => "bool".into(),
            Type::Vector(Scalar::Bool, size) => format!("vec{size}<bool>"),
            Type::Vector(scalar, size) => {
                let letter = match scalar {
                    Scalar::Int => 'i',
                    Scalar::Uint => 'u',
                    _ => 'f',
                };
                if *size == 1 { format!("{letter}32") } else { format!("vec{size}{letter}") }
            }
            Type::Matrix { columns, rows } => format!("mat{columns}x{rows}f"),
            Type::Struct(declared) => {
                self.used_structs.insert(declared.index);
                self.structs[declared.index].name.clone()
            }
            Type::Array(element, length) => self.array_name(element, *length),
            // No WGSL value has either type.
            Type::Void | Type::Sampler(_) | Type::Sampler1D => String::new(),
        }
    }

    pub(super) fn zero(&mut self, ty: &Type) -> Code {
        match *ty {
            Type::Vector(scalar, size) => self.constant(&vec![Number::Int(0).convert(scalar); size], ty),
            _ => Code::call(&self.type_name(ty), &[]),
        }
    }

    pub(super) fn constant(&mut self, value: &[Number], ty: &Type) -> Code {
        let parts: Vec<_> = match ty {
            Type::Vector(_, 1) => return self.number(value[0]),
            Type::Vector(..) if value.iter().all(|number| number.bits() == value[0].bits()) => {
                vec![self.number(value[0])]
            }
            Type::Vector(..) | Type::Matrix { .. } => {
                value.iter().map(|number| self.number(*number)).collect()
            }
            _ if !self.spend(value.len()) => Vec::new(),
            _ => {
                let mut rest = value;
                let part =
                    |ty: &Type| self.constant(rest.split_off(..ty.components()).unwrap_or_default(), ty);
                ty.parts().iter().map(part).collect()
            }
        };
        let name = self.type_name(ty);
        self.spend(name.len());
        self.compose(ty, &parts)
    }

    pub(super) fn number(&mut self, number: Number) -> Code {
        Code::stable(match number {
            Number::Bool(value) => value.to_string(),
            Number::Int(value) => value.to_string(),
            Number::Uint(value) => format!("{value}u"),
            // The shortest digits that round to the largest float lie above it, which WGSL refuses.
            Number::Float(value) if value.abs() == f32::MAX => format!("{:?}", f64::from(value)),
            Number::Float(value) if value.is_finite() => format!("{value:?}"),
            Number::Float(value) => {
                let bits = Code::stable(format!("{:#x}u", value.to_bits()));
                let body = |_: &mut Self| "return bitcast<f32>(a);".into();
                return self.helper(
                    "float_from",
                    &[&Type::Vector(Scalar::Uint, 1)],
                    &Type::FLOAT,
                    &[bits],
                    body,
                );
            }
        })
    }
}
