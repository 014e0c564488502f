//! Operators with one, two and three operands, and assignment.

use super::{Rules, converted, converted_to, splat};
use crate::diagnostic::Diagnostic;
use crate::linear;
use crate::number::{Number, Operator};
use crate::token::{Origin, Token};
use crate::tree::{Expression, Operation};
use crate::types::{Scalar, Type};

/// `+`, `-`, `!` or `~` before `operand`.
pub fn unary(symbol: &Token, operand: Expression) -> Result<Expression, Diagnostic> {
    let (at, ty) = (symbol.at.to(operand.at), operand.ty.clone());
    let (operation, fold): (_, fn(&Number) -> Number) = match (&*symbol.text, ty.scalar()) {
        ("+", Some(Scalar::Int | Scalar::Uint | Scalar::Float)) => return Ok(Expression { at, ..operand }),
        ("-", Some(Scalar::Int | Scalar::Uint | Scalar::Float)) => {
            (Operation::Negate, |number| number.negated())
        }
        ("!", _) if ty == Type::BOOL => (Operation::Not, |number| Number::Bool(number.is_zero())),
        ("~", Some(Scalar::Int | Scalar::Uint)) => {
            (Operation::Not, |number| number.with_bits(!number.bits()))
        }
        _ => return Err(at.error(format!("`{}` cannot take {}", symbol.text, ty.with_article()))),
    };
    Ok(match operand.value() {
        Some(value) => Expression::constant(value.iter().map(fold).collect::<Vec<_>>(), ty, at),
        None => Expression::new(operation, vec![operand], ty, at),
    })
}

impl Rules {
    pub fn binary(
        self,
        operator: Operator,
        symbol: &Token,
        left: Expression,
        right: Expression,
    ) -> Result<Expression, Diagnostic> {
        let at = left.at.to(right.at);
        let ([left, right], ty) = self.operands(operator, symbol, left, right)?;
        Ok(match (operator, left.value(), right.value()) {
            (_, Some(a), Some(b)) => {
                Expression::constant(fold(operator, (a, &left.ty), (b, &right.ty)), ty, at)
            }
            (Operator::And | Operator::Or, Some(first), None) => {
                let short_circuits = first[0].is_zero() == (operator == Operator::And);
                Expression { at, ..if short_circuits { left } else { right } }
            }
            _ => Expression::new(Operation::Binary(operator), vec![left, right], ty, at),
        })
    }

    /// The operands in the types that WGSL's operator takes, and the type of the result.
    fn operands(
        self,
        operator: Operator,
        symbol: &Token,
        left: Expression,
        right: Expression,
    ) -> Result<([Expression; 2], Type), Diagnostic> {
        let written = (left.ty.clone(), right.ty.clone());
        let is_shift = matches!(operator, Operator::ShiftLeft | Operator::ShiftRight);
        let (left, right) = if is_shift { (left, right) } else { self.promote(left, right) };
        let ty =
            result_type(operator, &left.ty, &right.ty).ok_or_else(|| mismatch(operator, symbol, &written))?;
        let size = ty.components();
        let operands = match operator {
            Operator::BitAnd | Operator::BitOr | Operator::BitXor => [splat(left, size), splat(right, size)],
            _ if is_shift => [left, shift_count(splat(converted(right, Scalar::Uint), size))],
            _ => [left, right],
        };
        Ok((operands, ty))
    }

    /// Promotes one operand to the scalar type of the other, if an implicit conversion does that.
    fn promote(self, left: Expression, right: Expression) -> (Expression, Expression) {
        if self.is_strict {
            return (left, right);
        }
        match left.ty.scalar().zip(right.ty.scalar()) {
            Some((from, to)) if from.promotes_to(to) => (converted(left, to), right),
            Some((to, from)) if from.promotes_to(to) => (left, converted(right, to)),
            _ => (left, right),
        }
    }

    /// `condition ? yes : no`
    pub fn ternary(
        self,
        condition: Expression,
        yes: Expression,
        no: Expression,
    ) -> Result<Expression, Diagnostic> {
        let at = condition.at.to(no.at);
        let condition = self.coerce(condition, &Type::BOOL, || "`?`".into())?;
        let (yes, no) = self.promote(yes, no);
        if yes.ty != no.ty {
            let message =
                format!("the two results of `?:` are {} and {}", yes.ty.with_article(), no.ty.with_article());
            return Err(yes.at.to(no.at).error(message).hint("give them one type"));
        }
        if yes.ty.is_sampler() {
            return Err(at.error("`?:` cannot choose a sampler").hint("choose between two texture calls"));
        }
        let ty = yes.ty.clone();
        Ok(match condition.value() {
            Some(value) => Expression { at, ..if value[0].is_zero() { no } else { yes } },
            None => Expression::new(Operation::Ternary, vec![condition, yes, no], ty, at),
        })
    }

    /// `target = value`, or `target += value` and the like. The caller has checked that `target` is an
    /// l-value.
    pub fn assign(
        self,
        operator: Option<Operator>,
        symbol: &Token,
        target: Expression,
        value: Expression,
    ) -> Result<Expression, Diagnostic> {
        let (at, ty) = (target.at.to(value.at), target.ty.clone());
        let operands = match operator {
            None => [target, self.coerce(value, &ty, || "the left side of `=`".into())?],
            Some(operator) => {
                let (operands, result) = self.operands(operator, symbol, target, value)?;
                if result != ty {
                    let message = format!(
                        "`{}` makes {}, which {} cannot hold",
                        symbol.text,
                        result.with_article(),
                        ty.with_article()
                    );
                    return Err(symbol.at.error(message));
                }
                operands
            }
        };
        Ok(Expression::new(Operation::Assign { operator, is_postfix: false }, operands.into(), ty, at))
    }

    /// `++` or `--`.
    pub fn increment(
        self,
        symbol: &Token,
        target: Expression,
        is_postfix: bool,
        at: Origin,
    ) -> Result<Expression, Diagnostic> {
        if matches!(target.ty.scalar(), None | Some(Scalar::Bool)) {
            return Err(at.error(format!("`{}` cannot take {}", symbol.text, target.ty.with_article())));
        }
        let operator = Some(if symbol.is("++") { Operator::Add } else { Operator::Subtract });
        let one = converted_to(Expression::number(Number::Int(1), symbol.at), &target.ty);
        let assignment = self.assign(operator, symbol, target, one)?;
        Ok(Expression { operation: Operation::Assign { operator, is_postfix }, at, ..assignment })
    }
}

/// The type of `left operator right`, if GLSL has that operation.
fn result_type(operator: Operator, left: &Type, right: &Type) -> Option<Type> {
    use Operator as O;
    // The scalar type of both operands, if they share one and it is numeric.
    let numeric = left.scalar().filter(|scalar| right.scalar() == Some(*scalar) && *scalar != Scalar::Bool);
    let is_integer = |ty: &Type| ty.scalar().is_some_and(Scalar::is_integer);
    let componentwise = if left == right || right.is_scalar() {
        Some(left.clone())
    } else if left.is_scalar() {
        Some(right.clone())
    } else {
        None
    };
    match operator {
        O::And | O::Or | O::Xor => (*left == Type::BOOL && left == right).then_some(Type::BOOL),
        O::Equal | O::NotEqual => (left == right && left.is_storable()).then_some(Type::BOOL),
        O::ShiftLeft | O::ShiftRight => {
            let sizes_match = right.is_scalar() || right.components() == left.components();
            (is_integer(left) && is_integer(right) && sizes_match).then(|| left.clone())
        }
        _ if numeric.is_none() => None,
        O::Less | O::Greater | O::LessOrEqual | O::GreaterOrEqual => {
            (left.is_scalar() && right.is_scalar()).then_some(Type::BOOL)
        }
        O::Remainder | O::BitAnd | O::BitOr | O::BitXor => {
            if is_integer(left) {
                componentwise
            } else {
                None
            }
        }
        O::Multiply if is_linear_product(left, right) => {
            let (rows, inner) = match *left {
                Type::Matrix { columns, rows } => (rows, columns),
                _ => (1, left.components()),
            };
            let (needed, columns) = match *right {
                Type::Matrix { columns, rows } => (rows, columns),
                _ => (right.components(), 1),
            };
            let is_vector = rows == 1 || columns == 1;
            let product =
                if is_vector { Type::floats(rows * columns) } else { Type::Matrix { columns, rows } };
            (inner == needed).then_some(product)
        }
        O::Multiply | O::Divide | O::Add | O::Subtract => componentwise,
    }
}

/// Whether `*` is the product of linear algebra, rather than componentwise.
fn is_linear_product(left: &Type, right: &Type) -> bool {
    (left.is_matrix() || right.is_matrix()) && !left.is_scalar() && !right.is_scalar()
}

fn mismatch(operator: Operator, symbol: &Token, (left, right): &(Type, Type)) -> Diagnostic {
    let error = symbol.at.error(format!(
        "`{}` cannot take {} and {}",
        symbol.text,
        left.with_article(),
        right.with_article()
    ));
    let is_ordering = matches!(symbol.text.trim_end_matches('='), "<" | ">");
    match left.scalar().zip(right.scalar()) {
        Some((Scalar::Float, _)) if operator == Operator::Remainder => {
            error.hint("for floats, use `mod(x, y)`")
        }
        Some((Scalar::Float, Scalar::Int) | (Scalar::Int, Scalar::Float))
            if left.is_scalar() || right.is_scalar() =>
        {
            error.hint("GLSL ES does not mix them: write `1.0` for `1`, and `float(i)` for `i`")
        }
        Some(_) if is_ordering && left == right => error.hint("compare vectors with `lessThan` and its like"),
        _ => error,
    }
}

/// GPUs take a shift count modulo 32, and WGSL refuses a constant one that is larger.
fn shift_count(count: Expression) -> Expression {
    match count.value() {
        Some(value) if value.iter().any(|number| number.bits() >= 32) => {
            let numbers: Vec<_> = value.iter().map(|number| Number::Uint(number.bits() % 32)).collect();
            Expression::constant(numbers, count.ty, count.at)
        }
        _ => count,
    }
}

fn fold(operator: Operator, (a, left): (&[Number], &Type), (b, right): (&[Number], &Type)) -> Vec<Number> {
    match operator {
        Operator::Equal => vec![Number::Bool(a == b)],
        Operator::NotEqual => vec![Number::Bool(a != b)],
        Operator::Multiply if is_linear_product(left, right) => {
            let floats =
                |numbers: &[Number]| numbers.iter().map(|number| number.to_f32()).collect::<Vec<_>>();
            let inner = left.element().map_or(1, |(_, length)| length);
            linear::product(&floats(a), &floats(b), inner).into_iter().map(Number::Float).collect()
        }
        _ => (0..a.len().max(b.len())).map(|i| operator.apply(a[i % a.len()], b[i % b.len()])).collect(),
    }
}
