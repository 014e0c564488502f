//! Writes expressions.

use super::Writer;
use super::code::Code;
use super::lines::Line;
use super::statements::Arm;
use super::values::is_finite;
use crate::number::{Number, Operator};
use crate::tree::{Direction, Expression, Operation, Storage, VariableId, Writes};
use crate::types::{Scalar, Type};

/// An expression is cut into `let`s every so many levels, since browsers limit how deeply brackets nest.
const LEVELS_IN_ONE_LINE: usize = 40;
/// A `?:` becomes a `select`, which evaluates both results, if they have at most this many operations in all.
const SELECT_OPERATIONS: usize = 8;

impl Writer<'_> {
    /// Adds the statements that `expression` needs, and returns its value.
    pub(super) fn value(&mut self, expression: &Expression) -> Code {
        if !self.spend(1) {
            return Code::stable("");
        }
        self.depth += 1;
        let mut code = self.operation(expression);
        if self.depth.is_multiple_of(LEVELS_IN_ONE_LINE) && expression.depth > 1 {
            code = self.reusable(code);
        }
        self.depth -= 1;
        code
    }

    /// As [`Self::value`], for a value that the very next statement uses once. The value may then be a
    /// call with side effects.
    pub(super) fn last_value(&mut self, expression: &Expression) -> Code {
        match expression.operation {
            Operation::Call(_) => self.call(expression, true),
            _ => self.value(expression),
        }
    }

    /// The values of operands, which are evaluated from left to right.
    pub(super) fn values(&mut self, operands: &[Expression]) -> Vec<Code> {
        let last_effect = operands.iter().rposition(|operand| operand.has_effects).unwrap_or(0);
        let mut codes = Vec::new();
        for (position, operand) in operands.iter().enumerate() {
            let code = self.value(operand);
            codes.push(if position < last_effect { self.snapshot(code) } else { code });
        }
        codes
    }

    /// The values of an operator's operands. GLSL leaves their order undefined, and golfed shaders rely on
    /// WebGL's: a variable on the left is read only after the right side has been evaluated.
    fn operand_values(&mut self, left: &Expression, right: &Expression) -> [Code; 2] {
        let left = match (right.has_effects, left.root()) {
            (true, Some(id)) if self.table_of(id).is_none() => self.place(left, true).read(),
            (true, _) => {
                let code = self.value(left);
                self.snapshot(code)
            }
            (false, _) => self.value(left),
        };
        [left, self.value(right)]
    }

    /// Saves `code` in a `let`, unless later assignments cannot change its value.
    pub(super) fn snapshot(&mut self, code: Code) -> Code {
        if code.is_stable { code } else { self.temporary("let", &code) }
    }

    /// Saves `code` in a `let`, unless it is short enough to write more than once.
    pub(super) fn reusable(&mut self, code: Code) -> Code {
        if code.is_word() { code } else { self.temporary("let", &code) }
    }

    pub(super) fn temporary(&mut self, keyword: &str, value: &Code) -> Code {
        let name = self.names.temporary();
        self.line(format!("{keyword} {name} = {value}"));
        Code::stable(name)
    }

    /// Adds the statements that have the effects of `expression`, whose value is not needed.
    pub(super) fn effects(&mut self, expression: &Expression) {
        match (&expression.operation, &expression.operands[..]) {
            _ if !expression.has_effects => {}
            (Operation::Assign { .. }, _) => drop(self.assign(expression, false)),
            (Operation::Call(_), _) => self.call_for_effects(expression),
            (Operation::Builtin(builtin), _) if builtin.has_output() => self.call_for_effects(expression),
            (Operation::Ternary, _) => self.ternary_as_if(expression, &mut Self::effects),
            (&Operation::Binary(operator @ (Operator::And | Operator::Or)), [left, right])
                if right.has_effects =>
            {
                let left = self.last_value(left);
                let then = self.block(|writer| writer.effects(right));
                self.lines.push(Line::when(right_side_condition(operator, left), then));
            }
            (_, operands) => operands.iter().for_each(|operand| self.effects(operand)),
        }
    }

    fn operation(&mut self, expression: &Expression) -> Code {
        let Expression { operation, operands, ty, .. } = expression;
        if let Some(code) = self.read_table(expression) {
            return code;
        }
        if let Operation::Constant(_, Some(id)) | Operation::Variable(id) = *operation
            && let Some(table) = self.local_table(id)
        {
            return self.constant(table, ty);
        }
        match *operation {
            Operation::Constant(ref value, Some(id)) if is_finite(value) => self.variable(id),
            Operation::Constant(ref value, _) => self.constant(value, ty),
            Operation::Variable(id) => self.variable(id),
            Operation::Swizzle(ref components) => self.value(&operands[0]).swizzle(components),
            Operation::Member(position) => {
                let whole = self.value(&operands[0]);
                self.member(&whole, &operands[0].ty, position)
            }
            Operation::Index => {
                let mut whole = self.value(&operands[0]);
                // A variable is read after its index has been evaluated, and so is not copied.
                if operands[1].has_effects && !matches!(operands[0].operation, Operation::Variable(_)) {
                    whole = self.snapshot(whole);
                }
                let index = self.index(&operands[1]);
                self.element(&whole, &operands[0].ty, index)
            }
            Operation::Negate if ty.is_matrix() => {
                self.value(&operands[0]).infix(Operator::Multiply, &Code::stable("-1.0"))
            }
            Operation::Negate if ty.scalar() == Some(Scalar::Uint) => {
                Code::stable("0u").infix(Operator::Subtract, &self.value(&operands[0]))
            }
            Operation::Negate => self.value(&operands[0]).prefixed("-"),
            Operation::Not => self.value(&operands[0]).prefixed(if *ty == Type::BOOL { "!" } else { "~" }),
            Operation::Binary(operator @ (Operator::And | Operator::Or)) => {
                self.short_circuit(operator, operands)
            }
            Operation::Binary(operator) => {
                let codes = self.operand_values(&operands[0], &operands[1]);
                self.operate(operator, operands, codes)
            }
            Operation::Ternary => self.ternary(expression),
            Operation::Sequence => {
                let (last, earlier) = (&operands[operands.len() - 1], &operands[..operands.len() - 1]);
                for operand in earlier {
                    self.effects(operand);
                }
                let code = self.value(last);
                // The expression around a comma operator is not folded, so WGSL must not see a constant here.
                if last.value().is_some() { self.opaque(code, ty) } else { code }
            }
            Operation::Assign { .. } => self.assign(expression, true),
            Operation::Construct => {
                let (arguments, types) = (self.values(operands), operands.iter().map(|operand| &operand.ty));
                self.construct(ty, &types.collect::<Vec<_>>(), &arguments)
            }
            Operation::Builtin(builtin) if !builtin.has_output() => self.builtin(builtin, expression),
            Operation::Call(_) | Operation::Builtin(_) => self.call(expression, false),
            Operation::Texture(lookup) => self.texture(lookup, expression),
        }
    }

    pub(super) fn variable(&mut self, id: VariableId) -> Code {
        let variable = &self.shader.variables[id];
        let mut code = Code::stable(&self.variables[id]);
        code.is_stable = variable.writes == Writes::None;
        match variable.storage {
            Storage::Local | Storage::Parameter(Direction::In) => {}
            Storage::Parameter(_) => code = code.prefixed("*"),
            _ => drop(self.used_globals.insert(id)),
        }
        code
    }

    pub(super) fn member(&self, whole: &Code, ty: &Type, position: usize) -> Code {
        match ty {
            Type::Struct(declared) => whole.member(&self.structs[declared.index].members[position]),
            _ => whole.clone(),
        }
    }

    /// WebGL takes a negative index as 0, and WGSL's implementations take it as the last.
    pub(super) fn index(&mut self, index: &Expression) -> Code {
        let code = self.value(index);
        if self.may_be_negative(index) { Code::call("max", &[code, Code::stable("0")]) } else { code }
    }

    fn may_be_negative(&self, integer: &Expression) -> bool {
        let any_operand = || integer.operands.iter().any(|operand| self.may_be_negative(operand));
        match integer.operation {
            _ if integer.ty.scalar() != Some(Scalar::Int) => false,
            Operation::Constant(ref value, _) => is_negative(value),
            Operation::Variable(id) => {
                let variable = &self.shader.variables[id];
                let starts_at_or_above_zero =
                    variable.initial.as_ref().is_some_and(|value| !is_negative(value));
                let is_counter = matches!(variable.storage, Storage::Local) && variable.writes != Writes::Any;
                !(is_counter && starts_at_or_above_zero)
            }
            Operation::Binary(Operator::Remainder) => self.may_be_negative(&integer.operands[0]),
            Operation::Binary(Operator::Add | Operator::Multiply | Operator::Divide) => any_operand(),
            Operation::Binary(Operator::BitAnd) => {
                integer.operands.iter().all(|each| self.may_be_negative(each))
            }
            _ => true,
        }
    }

    /// Applies an operator to `codes`, which are the values of `operands`.
    pub(super) fn operate(&mut self, operator: Operator, operands: &[Expression], codes: [Code; 2]) -> Code {
        let (types, [mut left, right]) = ([&operands[0].ty, &operands[1].ty], codes);
        let right = self.right_operand(operator, &operands[1], right);
        match operator {
            Operator::Equal => self.equal(types[0], [left, right]),
            Operator::NotEqual if !types[0].is_scalar() => self.equal(types[0], [left, right]).prefixed("!"),
            _ if !is_native(operator, types) => self.by_column(operator, types, &[left, right]),
            _ => {
                // With a bare literal on the left, the shift would have an abstract type.
                let is_shift = matches!(operator, Operator::ShiftLeft | Operator::ShiftRight);
                if is_shift && left.text.parse::<i32>().is_ok() {
                    left = Code::call("i32", &[left]);
                }
                left.infix(operator, &right)
            }
        }
    }

    /// WGSL refuses to divide an integer by a constant 0, though GLSL only leaves the result undefined.
    pub(super) fn right_operand(&mut self, operator: Operator, operand: &Expression, code: Code) -> Code {
        let is_zero = |number: &Number| number.is_zero() && number.scalar().is_integer();
        let has_zero = operand.value().is_some_and(|value| value.iter().any(is_zero));
        let divides = matches!(operator, Operator::Divide | Operator::Remainder);
        if divides && has_zero { self.opaque(code, &operand.ty) } else { code }
    }

    fn short_circuit(&mut self, operator: Operator, operands: &[Expression]) -> Code {
        let left = self.value(&operands[0]);
        let (mut then, right) = self.block_with(|writer| writer.value(&operands[1]));
        if then.is_empty() {
            return left.infix(operator, &right);
        }
        let result = self.temporary("var", &left);
        then.push(Line::simple(format!("{result} = {right}")));
        self.lines.push(Line::when(right_side_condition(operator, result.clone()), then));
        result
    }

    fn ternary(&mut self, expression: &Expression) -> Code {
        let mut budget = SELECT_OPERATIONS;
        let results = &expression.operands[1..];
        if matches!(expression.ty, Type::Vector(..)) && results.iter().all(|each| is_cheap(each, &mut budget))
        {
            let mut codes = self.values(&expression.operands);
            // WGSL writes `select(no, yes, condition)`.
            codes.reverse();
            return Code::call("select", &codes);
        }
        let (result, ty) = (self.names.temporary(), self.type_name(&expression.ty));
        self.line(format!("var {result}: {ty}"));
        self.ternary_as_if(expression, &mut |writer, chosen| {
            let value = writer.last_value(chosen);
            writer.line(format!("{result} = {value}"));
        });
        Code::stable(result)
    }

    /// Writes a `?:` as an `if`, and a chain of them as `else if`s. `finish` writes each result.
    fn ternary_as_if(&mut self, mut expression: &Expression, finish: &mut dyn FnMut(&mut Self, &Expression)) {
        let mut arms = Vec::new();
        while let (Operation::Ternary, [condition, yes, no]) =
            (&expression.operation, &expression.operands[..])
        {
            arms.push(Arm::new(self, condition, |writer| finish(writer, yes)));
            expression = no;
        }
        let otherwise = self.block(|writer| finish(writer, expression));
        self.if_chain(arms, otherwise);
    }
}

/// Whether WGSL has this arithmetic operator for these types.
pub fn is_native(operator: Operator, [left, right]: [&Type; 2]) -> bool {
    match operator {
        Operator::Add | Operator::Subtract => left.is_matrix() == right.is_matrix(),
        Operator::Divide => !left.is_matrix() && !right.is_matrix(),
        _ => true,
    }
}

fn is_negative(value: &[Number]) -> bool {
    value.iter().any(|number| number.to_f64() < 0.0)
}

/// The condition under which the right side of `&&` or `||` is evaluated.
fn right_side_condition(operator: Operator, left: Code) -> String {
    if operator == Operator::And { left.text } else { left.prefixed("!").text }
}

/// Whether `expression` has no side effects and its operations fit in `budget`, from which they are
/// subtracted.
fn is_cheap(expression: &Expression, budget: &mut usize) -> bool {
    let cost = match expression.operation {
        Operation::Call(_) | Operation::Texture(_) => return false,
        Operation::Constant(..) | Operation::Variable(_) | Operation::Swizzle(_) | Operation::Member(_) => 0,
        Operation::Builtin(_) => 3,
        _ => 1,
    };
    if expression.has_effects || cost > *budget {
        return false;
    }
    *budget -= cost;
    expression.operands.iter().all(|operand| is_cheap(operand, budget))
}
