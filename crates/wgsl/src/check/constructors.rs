//! Value constructors, such as `vec3f(…)`, and `bitcast`.

use std::rc::Rc;

use super::arguments::Call;
use super::type_names::PartialType;
use super::{Callee, Checker, ExpressionInfo, Phase, plural};
use crate::evaluate::functions::bitcast;
use crate::syntax::ExpressionId;
use crate::types::{Length, Scalar, Type};
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn construct(&mut self, call: &Call, written: PartialType) -> ExpressionInfo {
        let ty = match written {
            _ if self.any_unknown(call.arguments) => Type::Unknown,
            PartialType::Complete(ty) => ty,
            PartialType::Shape(shape) => self.infer(call, Some(shape)),
            PartialType::Array => self.infer(call, None),
        };
        if ty.is_unknown() {
            return ExpressionInfo::unknown();
        }
        self.limit_arrays(call.id, &ty);
        if !ty.is_constructible() {
            self.error(call.id, format!("a value of type `{ty}` cannot be made"))
                .hint("an array needs a length, and atomics, pointers and textures are only declared");
            return ExpressionInfo::unknown();
        }
        match *call.arguments {
            [] => {
                self[call.id].callee = Some(Callee::Constructor);
                let zero = Value::zero(&ty);
                ExpressionInfo::new(ty, Phase::Constant, Some(zero))
            }
            [only] if has_same_shape(&self[only].ty, &ty) => {
                self[call.id].callee = Some(Callee::Conversion);
                let value = self.value_as(only, &ty);
                ExpressionInfo::new(ty, self[only].phase, value)
            }
            _ => self.construct_from_parts(call, &ty),
        }
    }

    fn construct_from_parts(&mut self, call: &Call, ty: &Type) -> ExpressionInfo {
        let Some(parameters) = self.constructor_parameters(call, ty) else {
            return ExpressionInfo::unknown();
        };
        for (&argument, parameter) in call.arguments.iter().zip(&parameters) {
            self.convert(argument, parameter);
        }
        self[call.id].callee = Some(Callee::Constructor);
        let evaluate = |values: &[&Value]| {
            Some(match (ty, values) {
                (Type::Numbers(size, _), [only]) => std::iter::repeat_n(only.component(0), *size).collect(),
                (Type::Numbers(..) | Type::Matrix(..), _) => {
                    values.iter().flat_map(|value| value.numbers()).copied().collect()
                }
                _ => Value::Parts(values.iter().copied().cloned().collect()),
            })
        };
        self.apply(ty.clone(), call.arguments, evaluate, |_| {})
    }

    /// The type of `vec3(…)`, `mat2x2(…)` or the like, or of `array(…)` if there is no `shape`.
    fn infer(&mut self, call: &Call, shape: Option<Type>) -> Type {
        let is_matrix = matches!(shape, Some(Type::Matrix(..)));
        // An argument that has no type in common with those before it is reported when it is converted.
        let scalars = call.arguments.iter().filter_map(|&argument| self[argument].ty.scalar());
        let common = scalars.reduce(|common, next| common.common(next).unwrap_or(common));
        let mut scalar = common.unwrap_or(Scalar::AbstractInt);
        if is_matrix && !scalar.is_float() {
            scalar = Scalar::AbstractFloat;
        }
        if !self.are_constant(call.arguments) {
            scalar = scalar.concrete();
        }
        match (shape, call.arguments) {
            (Some(shape), _) if !is_matrix || !call.arguments.is_empty() => shape.with_scalar(scalar),
            (None, &[first, ..]) => {
                let element = self[first].ty.with_scalar(scalar);
                Type::Array(Rc::new(element), Length::Fixed(call.arguments.len() as u32))
            }
            _ => {
                self.error(call.id, "with no arguments, this needs the type of its elements");
                Type::Unknown
            }
        }
    }

    /// The type that each argument must have to make a `ty`. A wrong number of arguments is reported.
    fn constructor_parameters(&mut self, call: &Call, ty: &Type) -> Option<Vec<Type>> {
        let size = |&argument: &ExpressionId| match self[argument].ty {
            Type::Numbers(size, _) => size,
            _ => 1,
        };
        let mut given = call.arguments.len();
        let mut needed = ty.part_count()?;
        let parameters = match (ty, call.arguments) {
            (&Type::Numbers(2.., scalar), &[only]) if matches!(self[only].ty, Type::Numbers(1, _)) => {
                return Some(vec![Type::Numbers(1, scalar)]);
            }
            (Type::Numbers(..) | Type::Matrix(..), &[only]) => {
                let message = format!("`{ty}` cannot be made from `{}`", self[only].ty);
                if let Type::Matrix(..) = ty {
                    self.error(only, message)
                        .hint("give a matrix each of its columns as a vector, or all of its numbers");
                } else {
                    self.explain_mismatch(only, ty, message);
                }
                return None;
            }
            (&Type::Numbers(_, scalar), arguments) => {
                given = arguments.iter().map(size).sum();
                arguments.iter().map(|argument| Type::Numbers(size(argument), scalar)).collect()
            }
            (&Type::Matrix(columns, rows, scalar), [first, ..]) if size(first) == 1 => {
                needed = columns * rows;
                vec![Type::Numbers(1, scalar); given]
            }
            _ => (0..given).filter_map(|index| ty.part(index)).collect(),
        };
        if given != needed {
            let message = format!(
                "this `{}` needs {needed} component{}, and is given {given}",
                call.name,
                plural(needed)
            );
            self.error(call.id, message);
            return None;
        }
        Some(parameters)
    }

    /// Checks a call of `bitcast`, whose template list has these `types`.
    pub(super) fn bitcast(&mut self, call: &Call, types: &[Type]) -> ExpressionInfo {
        let [to] = types else {
            self.error(call.name_token, "`bitcast` needs the type to make")
                .hint("write `bitcast<u32>(…)`, for example");
            return ExpressionInfo::unknown();
        };
        if !self.has_arguments(call, 1..=1) {
            return ExpressionInfo::unknown();
        }
        let argument = call.arguments[0];
        // An abstract integer too large for an `i32` may still be cast to a `u32`.
        if self[argument].ty.scalar() == Some(Scalar::AbstractInt)
            && to.scalar() == Some(Scalar::U32)
            && self[argument].numbers().iter().all(|number| number.integer() >= 0)
        {
            self.convert(argument, &self[argument].ty.with_scalar(Scalar::U32));
        }
        self.make_concrete(argument);
        match (&self[argument].ty, to) {
            (Type::Unknown, _) | (_, Type::Unknown) => ExpressionInfo::unknown(),
            (from @ &Type::Numbers(_, old), &Type::Numbers(_, new))
                if old != Scalar::Bool && new != Scalar::Bool && from.bytes() == to.bytes() =>
            {
                self[call.id].callee = Some(Callee::Builtin);
                let report = |checker: &mut Self| {
                    checker.out_of_range(
                        argument,
                        "these bits are an infinity or a NaN, which a constant cannot be",
                        "use a large number such as `3e38`, or name the bits with `let` first",
                    );
                };
                self.apply(to.clone(), call.arguments, |values| bitcast(values[0], old, new), report)
            }
            (from, _) => {
                let message = format!("`{to}` cannot be made from `{from}`");
                self.error(call.id, message)
                    .hint("`bitcast` keeps the bits, so both types must be numbers of the same size");
                ExpressionInfo::unknown()
            }
        }
    }
}

/// Whether two types are scalars, vectors or matrices that differ at most in their scalar type.
fn has_same_shape(from: &Type, to: &Type) -> bool {
    !to.is_aggregate() && to.scalar().is_some_and(|scalar| from.with_scalar(scalar) == *to)
}
