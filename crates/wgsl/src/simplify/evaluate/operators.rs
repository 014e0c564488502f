//! Unary and binary operators.

use super::Real;
use crate::simplify::types::{Scalar, Type};
use crate::simplify::value::{Number, Value};

/// Whether `-`, `!` or `~` takes a value of this type.
pub fn takes(operator: &str, ty: &Type) -> bool {
    let Type::Numbers(_, scalar) = *ty else { return false };
    match operator {
        "-" => !matches!(scalar, Scalar::Bool | Scalar::U32),
        "!" => scalar == Scalar::Bool,
        _ => scalar.is_integer(),
    }
}

pub fn unary(operator: &str, scalar: Scalar, value: &Value) -> Value {
    let apply = |number: &Number| match (operator, *number) {
        ("!", _) => Number::from(!number.is_true()),
        ("~", _) => Number::wrapped(!number.integer(), scalar),
        (_, Number::Integer(value)) => Number::wrapped(value.wrapping_neg(), scalar),
        (_, Number::Float(value)) => Number::Float(-value),
    };
    value.numbers().iter().map(apply).collect()
}

/// The types that the operands of a binary operator are converted to, and that of its result.
pub fn binary_types(operator: &str, left: &Type, right: &Type, is_constant: bool) -> Option<[Type; 3]> {
    use Type::{Matrix, Numbers};

    if matches!(operator, "<<" | ">>") {
        let (&Numbers(size, scalar), &Numbers(other, amount)) = (left, right) else { return None };
        let left = if is_constant { left.clone() } else { left.concrete() };
        let fits = size == other && scalar.is_integer() && amount.converts_to(Scalar::U32);
        return fits.then(|| [left.clone(), Numbers(size, Scalar::U32), left]);
    }
    let mut scalar = left.scalar()?.common(right.scalar()?)?;
    let is_number = scalar != Scalar::Bool;
    let result = match (operator, left, right) {
        ("+" | "-" | "*" | "/" | "%", &Numbers(a, _), &Numbers(b, _)) => {
            (is_number && (a == b || a.min(b) == 1)).then_some(Numbers(a.max(b), scalar))?
        }
        (_, &Numbers(size, _), &Numbers(other, _)) if size == other => match operator {
            "==" | "!=" => Numbers(size, Scalar::Bool),
            "<" | ">" | "<=" | ">=" if is_number => Numbers(size, Scalar::Bool),
            "&" | "|" | "^" if scalar.is_integer() => Numbers(size, scalar),
            "&" | "|" if !is_number => Numbers(size, scalar),
            "&&" | "||" if !is_number && size == 1 => Type::BOOL,
            _ => return None,
        },
        ("+" | "-", &Matrix(columns, rows, _), &Matrix(c, r, _)) if (columns, rows) == (c, r) => {
            Matrix(columns, rows, scalar)
        }
        ("*", &Matrix(columns, rows, _), Numbers(1, _)) | ("*", Numbers(1, _), &Matrix(columns, rows, _)) => {
            Matrix(columns, rows, scalar)
        }
        ("*", &Matrix(inner, size, _), &Numbers(other, _))
        | ("*", &Numbers(other, _), &Matrix(size, inner, _))
            if inner == other =>
        {
            Numbers(size, scalar)
        }
        ("*", &Matrix(inner, rows, _), &Matrix(columns, other, _)) if inner == other => {
            Matrix(columns, rows, scalar)
        }
        _ => return None,
    };
    if !is_constant {
        scalar = scalar.concrete();
    }
    Some([left.with_scalar(scalar), right.with_scalar(scalar), result])
}

pub fn binary(operator: &str, types: [&Type; 2], left: &Value, right: &Value) -> Option<Value> {
    let scalar = types[0].scalar()?;
    match (operator, types) {
        ("*", [&Type::Matrix(_, rows, _), Type::Matrix(..) | Type::Numbers(2.., _)]) => {
            product(&Real::all(left, scalar), rows, &Real::all(right, scalar))
        }
        ("*", [Type::Numbers(2.., _), Type::Matrix(..)]) => {
            product(&Real::all(left, scalar), 1, &Real::all(right, scalar))
        }
        _ => {
            let lanes = 0..left.numbers().len().max(right.numbers().len());
            lanes.map(|lane| numbers(operator, scalar, left.lane(lane), right.lane(lane))).collect()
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
pub fn numbers(operator: &str, scalar: Scalar, left: Number, right: Number) -> Option<Number> {
    Some(Number::from(match operator {
        "==" => left == right,
        "!=" => left != right,
        "<" => left < right,
        ">" => left > right,
        "<=" => left <= right,
        ">=" => left >= right,
        _ if scalar.is_float() => {
            return floats(operator, Real::new(left.float(), scalar), Real::new(right.float(), scalar));
        }
        _ => return integers(operator, scalar, left.integer(), right.integer()),
    }))
}

fn floats(operator: &str, left: Real, right: Real) -> Option<Number> {
    let result = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => left - right * (left / right).map(f64::trunc),
    };
    result.number()
}

fn integers(operator: &str, scalar: Scalar, left: i64, right: i64) -> Option<Number> {
    let (left, right) = (i128::from(left), i128::from(right));
    let fitting = |exact: i128| {
        let wrapped = Number::wrapped(exact as i64, scalar);
        (i128::from(wrapped.integer()) == exact).then_some(wrapped)
    };
    let exact = match operator {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "&" | "&&" => left & right,
        "|" | "||" => left | right,
        "^" => left ^ right,
        ">>" => left >> right.min(64),
        "<<" => return fitting(left << right.min(64)),
        "/" => return fitting(left.checked_div(right)?),
        _ => return fitting(left.checked_div(right)?).and(fitting(left % right)),
    };
    // Concrete integers wrap around.
    if scalar.is_abstract() { fitting(exact) } else { Some(Number::wrapped(exact as i64, scalar)) }
}
