//! Statements. Where `break`, `continue` and `return` may stand is not checked.

use super::conversions::is_concrete_integer;
use super::{Access, Category, Checker, ExpressionInfo, Materialized, Phase};
use crate::problem::ProblemKind;
use crate::syntax::{BinaryOperator, Block, Case, ExpressionId, Statement, StatementKind};
use crate::types::Type;
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn block(&mut self, block: &Block) {
        self.statement_attributes(&block.attributes);
        block.statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        self.statement_attributes(&statement.attributes);
        match &statement.kind {
            StatementKind::Block(body) | StatementKind::Loop(body) | StatementKind::Continuing(body) => {
                self.block(body);
            }
            StatementKind::Declaration(declaration) => self.declaration(declaration, None),
            &StatementKind::Assignment { target, operator, at, value } => {
                self.assignment(target, operator, at, value);
            }
            &StatementKind::Phony(value) => self.phony_assignment(value),
            &StatementKind::Increment { target, operator } => self.increment(target, operator),
            &StatementKind::Call(call) => self.call_statement(call),
            StatementKind::If { branches, otherwise } => {
                for branch in branches {
                    self.condition(branch.condition);
                    self.block(&branch.body);
                }
                otherwise.iter().for_each(|body| self.block(body));
            }
            StatementKind::Switch { selector, attributes, cases } => {
                self.statement_attributes(attributes);
                self.switch(*selector, cases);
            }
            StatementKind::For { init, condition, update, body } => {
                init.iter().for_each(|init| self.statement(init));
                condition.iter().for_each(|&condition| self.condition(condition));
                update.iter().for_each(|update| self.statement(update));
                self.block(body);
            }
            StatementKind::While { condition, body } => {
                self.condition(*condition);
                self.block(body);
            }
            &StatementKind::BreakIf(condition) => self.condition(condition),
            &StatementKind::Return(value) => self.return_statement(statement.tokens.start, value),
            &StatementKind::Assertion(condition) => self.assertion(condition),
            StatementKind::Break
            | StatementKind::Continue
            | StatementKind::Discard
            | StatementKind::Empty
            | StatementKind::Error => {}
        }
    }

    fn condition(&mut self, condition: ExpressionId) {
        self.value(condition);
        self.use_as(condition, &Type::BOOL);
    }

    fn switch(&mut self, selector: ExpressionId, cases: &[Case]) {
        self.value(selector);
        let mut values = vec![selector];
        for case in cases {
            for &value in &case.selectors {
                self.value(value);
                self.require_phase(value, Phase::Constant);
                values.push(value);
            }
            self.block(&case.body);
        }
        let ty = self.common_integer_type(&values);
        values.into_iter().for_each(|value| self.use_as(value, &ty));
    }

    fn return_statement(&mut self, keyword: usize, value: Option<ExpressionId>) {
        let name = self.tree.text(self.function.name);
        value.iter().for_each(|&value| self.value(value));
        match (value, self.function.result.clone()) {
            (Some(value), Some(ty)) => self.use_as(value, &ty),
            (Some(value), None) if !self[value].ty.is_unknown() => {
                let hint = format!("add `-> {}` after its parameters", self[value].ty);
                let tokens = keyword..self.tree[value].tokens.end;
                self.error(tokens, format!("`{name}` is not declared to return anything")).hint(hint);
            }
            (None, Some(ty)) if !ty.is_unknown() => {
                self.error(keyword, format!("`{name}` must return a value of type `{ty}`"));
            }
            _ => {}
        }
    }

    fn phony_assignment(&mut self, expression: ExpressionId) {
        self.value(expression);
        let ExpressionInfo { ty, value: Some(value), .. } = &self[expression] else { return };
        // An abstract value that is dropped need not fit any concrete type, so a zero stands for it.
        let value = if ty.is_abstract() { Value::zero(&ty.concrete()) } else { value.clone() };
        let constant = Materialized { expression, ty: ty.concrete(), value, declaration: None };
        self.constants.push(constant);
    }

    fn assignment(
        &mut self,
        target: ExpressionId,
        operator: Option<BinaryOperator>,
        at: usize,
        value: ExpressionId,
    ) {
        self.expression(target);
        self.value(value);
        if !self.store(target) {
            return;
        }
        let ty = self[target].ty.clone();
        if let Some(operator) = operator {
            let result = self.operation(operator, at, target, value).ty;
            if !result.is_unknown() && result != ty {
                self.mismatch(value, &self[value].own_type.clone(), &ty);
            }
        } else {
            self.use_as(value, &ty);
        }
        let components = self[target].swizzle.as_ref().map_or(&[][..], |swizzle| &swizzle.components);
        if components.iter().enumerate().any(|(index, component)| components[..index].contains(component)) {
            self.error(target, "this assigns to a component twice");
            // This keeps the assignment from being rewritten.
            self[target].access = Access::None;
        }
    }

    fn increment(&mut self, target: ExpressionId, operator: BinaryOperator) {
        self.expression(target);
        if self.store(target) && (!is_concrete_integer(&self[target].ty) || self[target].swizzle.is_some()) {
            let hint = format!("write `{} {operator}= 1`", self.quote(target));
            self.error(target, "`++` and `--` work only on integer variables").hint(hint);
        }
    }

    /// Records that `target` is written to, and says whether it can be. It is reported if not.
    fn store(&mut self, target: ExpressionId) -> bool {
        let ExpressionInfo { category, ref ty, place, .. } = self[target];
        match (category, place) {
            _ if ty.is_unknown() => {}
            (Category::Reference(space), Some(place)) if !place.is_indexed_swizzle => {
                if !space.is_writable() {
                    self.error(target, format!("`{}` is read-only", self.tree.text(place.root))).hint(
                        "change a copy in a local `var`; \
                         a buffer that a shader writes to is a `var<storage, read_write>`",
                    );
                } else if !ty.is_constructible() {
                    self.error(target, format!("a value of type `{ty}` cannot be assigned")).hint(
                        "write to an atomic with `atomicStore(&name, value)`, \
                         and to an array one element at a time",
                    );
                } else {
                    self.note_access(Some(place), Access::Write);
                    self[target].access = Access::Write;
                    return true;
                }
            }
            (Category::Reference(_), _) => {
                let message = "the native compiler lacks assignment to an element of a swizzle, \
                               though browsers accept it";
                self.error(target, message).hint("index the vector itself");
            }
            _ => {
                self.report(target, ProblemKind::Immutable, "this is not something that can be assigned to");
            }
        }
        false
    }
}
