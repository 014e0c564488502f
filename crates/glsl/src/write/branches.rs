//! Leaves out the branches that one pass of a shader never takes.
//!
//! A shader with several passes chooses between them with `if (PASSINDEX == 2)`. Without the other passes' code it
//! compiles faster, and binds only the pictures that it reads, so that it does not seem to depend on the previous draw.
//! The index is no constant to the parser, since `weights[PASSINDEX - 1]` would then be an error in pass 0.

use super::Writer;
use crate::number::{Number, Operator};
use crate::tree::{Expression, Operation, Statement, Storage};

/// The condition and the body of an `if` or an `else if`.
type Arm = (Expression, Vec<Statement>);

impl Writer<'_> {
    /// The arms of an `if` that may be taken, and what runs if none is.
    pub(super) fn live_arms<'s>(
        &self,
        arms: &'s [Arm],
        otherwise: &'s [Statement],
    ) -> (Vec<&'s Arm>, &'s [Statement]) {
        let mut live = Vec::new();
        for arm @ (condition, body) in arms {
            match self.options.pass_index.and_then(|index| self.known(condition, index)) {
                Some(Number::Bool(true)) => return (live, body),
                Some(_) => {}
                None => live.push(arm),
            }
        }
        (live, otherwise)
    }

    /// The value of a scalar in the pass `index`, if that is known and evaluating it has no effect.
    fn known(&self, expression: &Expression, index: u32) -> Option<Number> {
        if !expression.ty.is_scalar() || expression.has_effects {
            return None;
        }
        let operand = |position: usize| self.known(&expression.operands[position], index);
        match expression.operation {
            Operation::Constant(ref value, _) => value.first().copied(),
            Operation::Variable(id) => match self.shader.variables[id].storage {
                Storage::Input(input) if input.is_pass_index() => Some(Number::Int(index as i32)),
                _ => None,
            },
            Operation::Construct => Some(operand(0)?.convert(expression.ty.scalar()?)),
            Operation::Binary(operator) => match (operator, [operand(0), operand(1)]) {
                (_, [Some(left), Some(right)]) => Some(operator.apply(left, right)),
                (Operator::And, [Some(known), _] | [_, Some(known)]) if known.is_zero() => Some(known),
                (Operator::Or, [Some(known), _] | [_, Some(known)]) if !known.is_zero() => Some(known),
                _ => None,
            },
            _ => None,
        }
    }
}
