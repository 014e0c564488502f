//! Unary and binary operators.

use super::Real;
use crate::syntax::BinaryOperator::*;
use crate::syntax::{BinaryOperator, UnaryOperator};
use crate::types::{Scalar, Type};
use crate::value::{Number, Value};

/// Whether `-`, `!` or `~` takes a value of this type.
pub fn takes(operator: UnaryOperator, ty: &Type) -> bool {
    let Type::Numbers(_, scalar) = *ty else { return false };
    match operator {
        UnaryOperator::Negate => !matches!(scalar, Scalar::Bool | Scalar::U32),
        UnaryOperator::Not => scalar == Scalar::Bool,
        _ => scalar.is_integer(),
    }
}

pub fn unary(operator: UnaryOperator, scalar: Scalar, value: &Value) -> Value {
    let apply = |number: &Number| match (operator, *number) {
        (UnaryOperator::Not, _) => Number::from(!number.is_true()),
        (UnaryOperator::Complement, _) => Number::wrapped(!number.integer(), scalar),
        (_, Number::Integer(value)) => Number::wrapped(value.wrapping_neg(), scalar),
        (_, Number::Float(value)) => Number::Float(-value),
    };
    value.numbers().iter().map(apply).collect()
}

/// The types that the operands of a binary operator are converted to, and that of its result.
pub struct BinaryTypes {
    pub left: Type,
    pub right: Type,
    pub result: Type,
}

/// `None` if the operator does not take these operands. Only a constant operation can have abstract types.
pub fn binary_types(
    operator: BinaryOperator,
    left: &Type,
    right: &Type,
    is_constant: bool,
) -> Option<BinaryTypes> {
    use Type::{Matrix, Numbers};

    if matches!(operator, ShiftLeft | ShiftRight) {
        let (&Numbers(size, scalar), &Numbers(other, amount)) = (left, right) else { return None };
        let left = if is_constant { left.clone() } else { left.concrete() };
        let fits = size == other && scalar.is_integer() && amount.converts_to(Scalar::U32);
        return fits.then(|| BinaryTypes {
            left: left.clone(),
            right: Numbers(size, Scalar::U32),
            result: left,
        });
    }
    let mut scalar = left.scalar()?.common(right.scalar()?)?;
    let is_number = scalar != Scalar::Bool;
    let result = match (operator, left, right) {
        (Add | Subtract | Multiply | Divide | Remainder, &Numbers(a, _), &Numbers(b, _)) => {
            (is_number && (a == b || a.min(b) == 1)).then_some(Numbers(a.max(b), scalar))?
        }
        (_, &Numbers(size, _), &Numbers(other, _)) if size == other => match operator {
            Equal | NotEqual => Numbers(size, Scalar::Bool),
            Less | Greater | LessOrEqual | GreaterOrEqual if is_number => Numbers(size, Scalar::Bool),
            And | Or | Xor if scalar.is_integer() => Numbers(size, scalar),
            And | Or if !is_number => Numbers(size, scalar),
            LogicalAnd | LogicalOr if !is_number && size == 1 => Type::BOOL,
            _ => return None,
        },
        (Add | Subtract, &Matrix(columns, rows, _), &Matrix(c, r, _)) if (columns, rows) == (c, r) => {
            Matrix(columns, rows, scalar)
        }
        (Multiply, &Matrix(columns, rows, _), Numbers(1, _))
        | (Multiply, Numbers(1, _), &Matrix(columns, rows, _)) => Matrix(columns, rows, scalar),
        (Multiply, &Matrix(inner, size, _), &Numbers(other, _))
        | (Multiply, &Numbers(other, _), &Matrix(size, inner, _))
            if inner == other =>
        {
            Numbers(size, scalar)
        }
        (Multiply, &Matrix(inner, rows, _), &Matrix(columns, other, _)) if inner == other => {
            Matrix(columns, rows, scalar)
        }
        _ => return None,
    };
    if !is_constant {
        scalar = scalar.concrete();
    }
    Some(BinaryTypes { left: left.with_scalar(scalar), right: right.with_scalar(scalar), result })
}

pub fn binary(operator: BinaryOperator, types: &BinaryTypes, left: &Value, right: &Value) -> Option<Value> {
    let scalar = types.left.scalar()?;
    match (operator, [&types.left, &types.right]) {
        (Multiply, [&Type::Matrix(_, rows, _), Type::Matrix(..) | Type::Numbers(2.., _)]) => {
            product(&Real::components(left, scalar), rows, &Real::components(right, scalar))
        }
        (Multiply, [Type::Numbers(2.., _), Type::Matrix(..)]) => {
            product(&Real::components(left, scalar), 1, &Real::components(right, scalar))
        }
        _ => {
            let indices = 0..left.numbers().len().max(right.numbers().len());
            indices
                .map(|index| numbers(operator, scalar, left.component(index), right.component(index)))
                .collect()
        }
    }
}

/// The product of two matrices, of which the left has `rows` rows.
fn product(left: &[Real], rows: usize, right: &[Real]) -> Option<Value> {
    let row = |index: usize| left.iter().copied().skip(index).step_by(rows);
    let columns = right.chunks(left.len() / rows);
    Real::collect(columns.flat_map(|column| (0..rows).map(move |index| Real::dot(row(index), column))))
}

/// A binary operator on two numbers.
pub fn numbers(operator: BinaryOperator, scalar: Scalar, left: Number, right: Number) -> Option<Number> {
    Some(Number::from(match operator {
        Equal => left == right,
        NotEqual => left != right,
        Less => left < right,
        Greater => left > right,
        LessOrEqual => left <= right,
        GreaterOrEqual => left >= right,
        _ if scalar.is_float() => {
            return floats(operator, Real::new(left.float(), scalar), Real::new(right.float(), scalar));
        }
        _ => return integers(operator, scalar, left.integer(), right.integer()),
    }))
}

fn floats(operator: BinaryOperator, left: Real, right: Real) -> Option<Number> {
    let result = match operator {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        Divide => left / right,
        _ => left - right * (left / right).map(f64::trunc),
    };
    result.number()
}

fn integers(operator: BinaryOperator, scalar: Scalar, left: i64, right: i64) -> Option<Number> {
    let left = i128::from(left);
    let right = i128::from(right);
    let fitting = |exact: i128| {
        let wrapped = Number::wrapped(exact as i64, scalar);
        (i128::from(wrapped.integer()) == exact).then_some(wrapped)
    };
    let exact = match operator {
        Add => left + right,
        Subtract => left - right,
        Multiply => left * right,
        And | LogicalAnd => left & right,
        Or | LogicalOr => left | right,
        Xor => left ^ right,
        ShiftRight => left >> right.min(64),
        ShiftLeft => return fitting(left << right.min(64)),
        Divide => return fitting(left.checked_div(right)?),
        _ => return fitting(left.checked_div(right)?).and(fitting(left % right)),
    };
    // Concrete integers wrap around.
    if scalar.is_abstract() { fitting(exact) } else { Some(Number::wrapped(exact as i64, scalar)) }
}
