//! Value constructors, such as `vec3f(…)`, and `bitcast`.

use std::ops::Range;
use std::rc::Rc;

use super::Walk;
use super::operand::{Operand, any_unknown, are_constant};
use super::spelling::Spelled;
use crate::simplify::evaluate::functions::bitcast;
use crate::simplify::types::{Length, Scalar, Type};
use crate::simplify::value::Value;

impl Walk<'_> {
    pub(super) fn construct(
        &mut self,
        tokens: Range<usize>,
        spelled: Spelled,
        mut arguments: Vec<Operand>,
    ) -> Operand {
        let ty = match spelled {
            _ if any_unknown(&arguments) => Type::Unknown,
            Spelled::Whole(ty) => ty,
            Spelled::Shape(shape) => self.inferred(tokens.clone(), Some(shape), &arguments),
            Spelled::Array => self.inferred(tokens.clone(), None, &arguments),
        };
        self.limit_arrays(tokens.clone(), &ty);
        if !ty.is_constructible() {
            self.error(tokens.clone(), format!("a value of type `{ty}` cannot be made"))
                .hint("an array needs a length, and atomics, pointers and textures are only declared");
            return Operand::unknown(tokens);
        } else if ty.is_unknown() {
            return Operand::unknown(tokens);
        } else if arguments.is_empty() {
            return Operand::constant(tokens, ty.clone(), Some(Value::zero(&ty)));
        }
        if let [only] = &mut arguments[..]
            && !ty.is_aggregate()
            && !only.ty.is_aggregate()
            && ty.scalar().is_some_and(|scalar| only.ty.with_scalar(scalar) == ty)
        {
            return self.conversion(tokens, ty, only);
        }
        let Some(parameters) = self.parameters_for(tokens.clone(), &ty, &arguments) else {
            return Operand::unknown(tokens);
        };
        for (argument, parameter) in arguments.iter_mut().zip(&parameters) {
            self.convert(argument, parameter);
        }
        let evaluate = |values: &[&Value]| {
            Some(match (&ty, values) {
                (Type::Numbers(size, _), [only]) => std::iter::repeat_n(only.lane(0), *size).collect(),
                (Type::Numbers(..) | Type::Matrix(..), _) => {
                    values.iter().flat_map(|it| it.numbers()).copied().collect()
                }
                _ => Value::Parts(values.iter().copied().cloned().collect()),
            })
        };
        let made = self.apply(tokens, ty.clone(), &arguments, evaluate, |_| {});
        let has_constant_part = arguments.iter().any(|it| it.value.is_some() || it.looks_constant);
        let is_vector = |ty: &Type| matches!(ty, Type::Numbers(2.., _));
        let is_nested = is_vector(&ty) && arguments.iter().any(|argument| is_vector(&argument.ty));
        Operand { looks_constant: has_constant_part && made.value.is_none(), is_nested, ..made }
    }

    /// The type of `vec3(…)`, `mat2x2(…)` or the like, or of `array(…)` if there is no `shape`.
    fn inferred(&mut self, tokens: Range<usize>, shape: Option<Type>, arguments: &[Operand]) -> Type {
        let is_matrix = matches!(shape, Some(Type::Matrix(..)));
        let start = if is_matrix { Scalar::AbstractFloat } else { Scalar::AbstractInt };
        // An argument that fits none before it is reported when it is converted.
        let scalars = arguments.iter().filter_map(|argument| argument.ty.scalar());
        let scalar = scalars.reduce(|common, next| common.common(next).unwrap_or(common)).unwrap_or(start);
        let scalar = if is_matrix && !scalar.is_float() { start } else { scalar };
        let scalar = if are_constant(arguments) { scalar } else { scalar.concrete() };
        match (shape, arguments) {
            (Some(shape), _) if !is_matrix || !arguments.is_empty() => shape.with_scalar(scalar),
            (None, [first, ..]) => {
                Type::Array(Rc::new(first.ty.with_scalar(scalar)), Length::Fixed(arguments.len() as u32))
            }
            _ => {
                self.error(tokens, "with no arguments, this needs the type of its elements");
                Type::Unknown
            }
        }
    }

    /// The type that each argument must have to make a `ty`, or `None` if their number is wrong.
    fn parameters_for(
        &mut self,
        tokens: Range<usize>,
        ty: &Type,
        arguments: &[Operand],
    ) -> Option<Vec<Type>> {
        let size = |argument: &Operand| if let Type::Numbers(size, _) = argument.ty { size } else { 1 };
        let (parameters, given, needed) = match (ty, arguments) {
            (&Type::Numbers(2.., scalar), [only]) if matches!(only.ty, Type::Numbers(1, _)) => {
                return Some(vec![Type::Numbers(1, scalar)]);
            }
            (Type::Numbers(..) | Type::Matrix(..), [only]) => {
                let message = format!("`{ty}` cannot be made from `{}`", only.ty);
                match ty {
                    Type::Matrix(..) => self
                        .error(only.tokens.clone(), message)
                        .hint("give a matrix each of its columns as a vector, or all of its numbers"),
                    _ => self.refuse(only, ty, message),
                }
                return None;
            }
            (&Type::Numbers(needed, scalar), _) => {
                let parameters = arguments.iter().map(|argument| Type::Numbers(size(argument), scalar));
                (parameters.collect(), arguments.iter().map(size).sum(), needed)
            }
            (&Type::Matrix(columns, rows, scalar), [first, ..]) if size(first) == 1 => {
                (vec![Type::Numbers(1, scalar); arguments.len()], arguments.len(), columns * rows)
            }
            _ => (
                (0..arguments.len()).filter_map(|at| ty.part(at)).collect(),
                arguments.len(),
                ty.part_count()?,
            ),
        };
        if given != needed {
            let (name, plural) = (self.source.text(tokens.start), if needed == 1 { "" } else { "s" });
            self.error(
                tokens,
                format!("this `{name}` needs {needed} component{plural}, and is given {given}"),
            );
            return None;
        }
        Some(parameters)
    }

    /// A constructor that changes only the type of the numbers.
    fn conversion(&mut self, tokens: Range<usize>, ty: Type, argument: &mut Operand) -> Operand {
        if argument.value.is_some() {
            let mut converted = argument.clone();
            self.cast(&mut converted, &ty);
            return Operand { tokens, constant: None, ..converted };
        }
        if argument.ty == ty {
            // naga nests such a copy too deeply for its own back end to take apart.
            self.replace(
                tokens.clone(),
                &["(".into(), super::Piece::Kept(argument.tokens.clone()), ")".into()],
            );
        }
        Operand {
            phase: argument.phase,
            looks_constant: argument.looks_constant,
            ..Operand::runtime(tokens, ty)
        }
    }

    pub(super) fn bitcast(&mut self, tokens: Range<usize>, to: Type, mut argument: Operand) -> Operand {
        if argument.ty.scalar() == Some(Scalar::AbstractInt) && to.scalar() == Some(Scalar::U32) {
            let is_unsigned = argument.numbers().iter().all(|number| number.integer() >= 0);
            if is_unsigned {
                let unsigned = argument.ty.with_scalar(Scalar::U32);
                self.convert(&mut argument, &unsigned);
            }
        }
        self.make_concrete(&mut argument);
        let (from, into) = match (&argument.ty, &to) {
            (Type::Unknown, _) | (_, Type::Unknown) => return Operand::unknown(tokens),
            (&Type::Numbers(_, from), &Type::Numbers(_, into))
                if from != Scalar::Bool && into != Scalar::Bool && argument.ty.bytes() == to.bytes() =>
            {
                (from, into)
            }
            (from, _) => {
                self.error(tokens.clone(), format!("`{to}` cannot be made from `{from}`"))
                    .hint("`bitcast` keeps the bits, so both types must be numbers of the same size");
                return Operand::unknown(tokens);
            }
        };
        let bits = argument.tokens.clone();
        let explain = |walk: &mut Self| {
            walk.out_of_range(
                bits,
                "these bits are an infinity or a NaN, which a constant cannot be",
                "use a large number such as `3e38`, or name the bits with `let` first",
            );
        };
        self.apply(tokens, to, &[argument], |values| bitcast(values[0], from, into), explain)
    }
}
