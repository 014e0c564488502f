//! Builds typed expressions from typed operands: GLSL's rules for each operation, and its constant value.
//!
//! Every operation on constants is folded here. WGSL refuses a constant that overflows or divides by zero,
//! and naga lacks some constant operations, so the output must leave them nothing to evaluate.

mod access;
mod calls;
mod construct;
mod operators;
mod textures;

pub use self::access::{index, member};
pub use self::calls::builtin_names;
pub use self::operators::unary;
use crate::diagnostic::Diagnostic;
use crate::tree::{Expression, Operation};
use crate::types::{Scalar, Type};

/// The rules that differ between versions of GLSL.
#[derive(Clone, Copy)]
pub struct Rules {
    /// Whether there are no implicit conversions, as in GLSL ES.
    pub is_strict: bool,
}

impl Rules {
    /// Whether `from` is `to`, or converts to it implicitly.
    pub fn accepts(self, from: &Type, to: &Type) -> bool {
        match (from, to) {
            (Type::Vector(from, size), Type::Vector(to, needed)) if from != to => {
                size == needed && from.promotes_to(*to) && !self.is_strict
            }
            _ => from == to,
        }
    }

    /// Converts `value` implicitly to `ty`. `context` names what needs that type, for the error.
    pub fn coerce(
        self,
        value: Expression,
        ty: &Type,
        context: impl FnOnce() -> String,
    ) -> Result<Expression, Diagnostic> {
        if self.accepts(&value.ty, ty) {
            return Ok(converted_to(value, ty));
        }
        let error = value.at.error(format!(
            "{} needs {}, and this is {}",
            context(),
            ty.with_article(),
            value.ty.with_article()
        ));
        Err(match (&value.ty, ty) {
            (&Type::INT, &Type::FLOAT) if value.value().is_some() => error.hint("write `1.0` for `1`"),
            (Type::Vector(_, size), Type::Vector(_, needed)) if size > needed => {
                error.hint(format!("choose components with `.{}`", &"xyzw"[..*needed]))
            }
            (Type::Vector(_, size), Type::Vector(_, needed)) if *size == 1 || size == needed => {
                error.hint(format!("convert it with `{ty}(…)`"))
            }
            _ => error,
        })
    }
}

/// A scalar or vector with its components converted. Anything else is returned as it is.
fn converted(value: Expression, scalar: Scalar) -> Expression {
    match value.ty {
        Type::Vector(current, size) if current != scalar => reshaped(value, scalar, size),
        _ => value,
    }
}

fn converted_to(value: Expression, ty: &Type) -> Expression {
    match ty.scalar() {
        Some(scalar) => converted(value, scalar),
        None => value,
    }
}

/// A scalar, repeated to fill a vector. Anything else is returned as it is.
fn splat(value: Expression, size: usize) -> Expression {
    match value.ty {
        Type::Vector(scalar, 1) if size > 1 => reshaped(value, scalar, size),
        _ => value,
    }
}

fn reshaped(value: Expression, scalar: Scalar, size: usize) -> Expression {
    let (ty, at) = (Type::Vector(scalar, size), value.at);
    match value.value() {
        Some(numbers) => {
            let numbers = numbers.iter().cycle().take(size).map(|number| number.convert(scalar));
            Expression::constant(numbers.collect::<Vec<_>>(), ty, at)
        }
        None => Expression::new(Operation::Construct, vec![value], ty, at),
    }
}
