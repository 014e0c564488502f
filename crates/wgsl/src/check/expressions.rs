//! Literals, names and operators.

use super::{Category, Checker, ExpressionInfo, Phase, Symbol};
use crate::evaluate::{literal, operators};
use crate::problem::ProblemKind;
use crate::syntax::{BinaryOperator, DeclarationKind, ExpressionId, ExpressionKind, UnaryOperator};
use crate::types::{Scalar, Type};
use crate::value::{Number, Value};

impl Checker<'_> {
    /// Checks an expression whose value is used. If it is a reference, it is loaded.
    pub(super) fn value(&mut self, id: ExpressionId) {
        self.expression(id);
        self.load(id);
    }

    /// Checks an expression, and leaves it a reference if it is one.
    pub(super) fn expression(&mut self, id: ExpressionId) {
        let tree = self.tree;
        let info = match &tree[id].kind {
            ExpressionKind::Literal => self.literal(id),
            ExpressionKind::Name { name, template } => self.name(*name, template),
            ExpressionKind::Call { callee, arguments } => self.call_for_value(id, *callee, arguments),
            &ExpressionKind::Parenthesized(inner) => {
                self.expression(inner);
                ExpressionInfo { callee: None, ..self[inner].clone() }
            }
            &ExpressionKind::Unary { operator, operand } => self.unary(id, operator, operand),
            &ExpressionKind::Binary { operator, at, left, right } => self.binary(operator, at, left, right),
            &ExpressionKind::Index { base, index } => self.element(base, index),
            &ExpressionKind::Member { base, name } => self.member(base, name),
            ExpressionKind::Error => ExpressionInfo::unknown(),
        };
        self.record(id, info);
    }

    /// Enters an expression in the table, once those inside it have been checked.
    pub(super) fn record(&mut self, id: ExpressionId, info: ExpressionInfo) {
        self[id] = info;
        self.tree[id].kind.children().for_each(|child| self[child].parent = Some(id));
    }

    fn literal(&mut self, id: ExpressionId) -> ExpressionInfo {
        let text = self.tree.text(self.tree[id].tokens.start);
        if matches!(text, "true" | "false") {
            return ExpressionInfo::new(
                Type::BOOL,
                Phase::Constant,
                Some(Number::from(text == "true").into()),
            );
        }
        let Some((scalar, number)) = literal::read(text) else {
            self.error(id, format!("`{}` is not a number in WGSL", self.quote(id)))
                .hint("a number may end in `f`, `h`, `i` or `u`, and a whole one cannot start with 0");
            return ExpressionInfo::unknown();
        };
        self.require_extension(id, scalar);
        if number.is_none() && scalar.is_float() && text.contains(['x', 'X']) {
            let message = format!("the type `{scalar}` cannot hold this number exactly");
            self.out_of_range(id, message, "leave out its suffix, and it is rounded");
        } else if number.is_none() {
            self.too_large(id, self.quote(id), scalar);
        }
        ExpressionInfo::new(Type::Numbers(1, scalar), Phase::Constant, number.map(Value::from))
    }

    fn name(&mut self, name: usize, template: &[ExpressionId]) -> ExpressionInfo {
        if !self.has_no_template(template) {
            return ExpressionInfo::unknown();
        }
        match self.look_up(name) {
            Some(Symbol::Value(named)) if !named.ty.is_unknown() => {
                let phase = match named.kind {
                    DeclarationKind::Const => Phase::Constant,
                    DeclarationKind::Override => Phase::Override,
                    DeclarationKind::Let | DeclarationKind::Var => Phase::Runtime,
                };
                let mut info = ExpressionInfo::new(named.ty, phase, named.value);
                info.category = named.space.map_or(Category::Value, Category::Reference);
                info.place = named.place;
                return info;
            }
            Some(Symbol::Value(_) | Symbol::Unknown) => {}
            Some(Symbol::Type(_) | Symbol::Function(_)) => {
                let text = self.tree.text(name);
                self.report(name, ProblemKind::NotAValue, format!("`{text}` is not a value"))
                    .hint(format!("call it: `{text}(…)`"));
            }
            None => self.undeclared(name),
        }
        ExpressionInfo::unknown()
    }

    fn unary(&mut self, id: ExpressionId, operator: UnaryOperator, operand: ExpressionId) -> ExpressionInfo {
        self.expression(operand);
        match operator {
            UnaryOperator::Dereference => return self.dereference(id, operand),
            UnaryOperator::AddressOf => return self.address_of(id, operand),
            _ => self.load(operand),
        }
        let ty = self[operand].ty.clone();
        if let Some(scalar) = ty.scalar()
            && operators::takes(operator, &ty)
        {
            let evaluate = |values: &[&Value]| Some(operators::unary(operator, scalar, values[0]));
            return self.apply(ty, &[operand], evaluate, |_| {});
        }
        if !ty.is_unknown() {
            let problem =
                self.error(self.tree[id].tokens.start, format!("`{operator}` does not work on `{ty}`"));
            match (operator, ty) {
                (UnaryOperator::Negate, Type::Matrix(..)) => problem.hint("multiply it by -1"),
                (UnaryOperator::Negate, Type::Numbers(_, Scalar::U32)) => {
                    problem.hint("convert it to a signed type, or subtract it from 0");
                }
                (UnaryOperator::Not, Type::Numbers(..)) => {
                    problem.hint("compare it with 0; to flip its bits, write `~`");
                }
                _ => {}
            }
        }
        ExpressionInfo::unknown()
    }

    fn binary(
        &mut self,
        operator: BinaryOperator,
        at: usize,
        left: ExpressionId,
        right: ExpressionId,
    ) -> ExpressionInfo {
        self.value(left);
        let short_circuits = self[left].short_circuits(operator);
        let was_unevaluated = self.is_unevaluated;
        self.is_unevaluated |= short_circuits;
        self.value(right);
        self.is_unevaluated = was_unevaluated;
        if short_circuits && self[right].ty == Type::BOOL {
            return ExpressionInfo::new(Type::BOOL, self[left].phase, self[left].value.clone());
        }
        self.operation(operator, at, left, right)
    }

    /// Applies the operator at the token `at`, which may be a compound assignment, to checked operands.
    pub(super) fn operation(
        &mut self,
        operator: BinaryOperator,
        at: usize,
        left: ExpressionId,
        right: ExpressionId,
    ) -> ExpressionInfo {
        let operands = [left, right];
        if self.any_unknown(&operands) {
            return ExpressionInfo::unknown();
        }
        let is_constant = self.are_constant(&operands);
        let Some(types) = operators::binary_types(operator, &self[left].ty, &self[right].ty, is_constant)
        else {
            self.report_operands(operator, at, left, right);
            return ExpressionInfo::unknown();
        };
        self.convert(left, &types.left);
        self.convert(right, &types.right);

        // A constant integer divisor or shift must be in range, even if the left operand is not constant.
        let whole = self.tree[left].tokens.start..self.tree[right].tokens.end;
        let amounts = self[right].numbers();
        let divides_by_zero = operator.is_division() && amounts.iter().any(|divisor| !divisor.is_true());
        let shifts_too_far = operator.is_shift()
            && !types.left.is_abstract()
            && amounts.iter().any(|bits| bits.integer() >= 32);
        let is_float = types.left.scalar().is_some_and(Scalar::is_float);
        if shifts_too_far {
            self.out_of_range(&whole, "this shifts by 32 bits or more", "shift by 0 to 31");
        } else if divides_by_zero && !is_float {
            self.out_of_range(&whole, "this divides an integer by zero", "check the divisor");
        }

        let report = |checker: &mut Self| {
            if divides_by_zero && is_float {
                let hint = "for infinity, use a large number such as `3e38`";
                checker.out_of_range(&whole, "this divides by zero", hint);
            } else if !divides_by_zero && !shifts_too_far {
                let hint = "to leave it to the GPU, name one operand with `let`";
                checker.out_of_range(&whole, "this constant is too large for its type", hint);
            }
        };
        let evaluate = |values: &[&Value]| operators::binary(operator, &types, values[0], values[1]);
        self.apply(types.result.clone(), &operands, evaluate, report)
    }

    fn report_operands(
        &mut self,
        operator: BinaryOperator,
        at: usize,
        left: ExpressionId,
        right: ExpressionId,
    ) {
        let [left_type, right_type] = [left, right].map(|side| self[side].ty.clone());
        if matches!(operator, BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr) {
            let componentwise = &operator.as_str()[..1];
            self.error(at, format!("`{operator}` takes one `bool` on each side")).hint(format!(
                "for vectors, write `{componentwise}`, or reduce each with `all(…)` or `any(…)`; \
                 compare a number with 0"
            ));
        } else if operator.is_shift()
            && let Type::Numbers(size, scalar) = left_type
            && scalar.is_integer()
        {
            self.mismatch(right, &right_type, &Type::Numbers(size, Scalar::U32));
        } else {
            let describe = |side: ExpressionId| {
                (self.tree.bytes(self.tree[side].tokens.clone()), self[side].ty.to_string())
            };
            let message =
                format!("`{}` does not work on `{left_type}` and `{right_type}`", self.tree.text(at));
            self.report(at, ProblemKind::Operands([left, right].map(describe)), message);
        }
    }
}

impl ExpressionInfo {
    /// Whether this, as the left operand of `operator`, decides the result, as `false` does before `&&`.
    pub fn short_circuits(&self, operator: BinaryOperator) -> bool {
        let deciding = match operator {
            BinaryOperator::LogicalAnd => false,
            BinaryOperator::LogicalOr => true,
            _ => return false,
        };
        self.ty == Type::BOOL && self.numbers().iter().any(|number| number.is_true() == deciding)
    }
}
