//! The steps by which a checked expression is fitted to its use: loading, converting and materializing.

use super::{Access, Category, Checker, ExpressionInfo, Materialized, Phase};
use crate::problem::ProblemKind;
use crate::syntax::ExpressionId;
use crate::types::{Scalar, Type};
use crate::value::Value;

impl Checker<'_> {
    pub(super) fn are_constant(&self, operands: &[ExpressionId]) -> bool {
        operands.iter().all(|&operand| self[operand].phase == Phase::Constant)
    }

    pub(super) fn any_unknown(&self, operands: &[ExpressionId]) -> bool {
        operands.iter().any(|&operand| self[operand].ty.is_unknown())
    }

    /// Makes the type of an expression unknown, once it has been reported as wrong for its use.
    fn invalidate(&mut self, id: ExpressionId) {
        let info = &mut self[id];
        info.ty = Type::Unknown;
        info.phase = Phase::Constant;
        info.value = None;
        info.place = None;
    }

    /// Reads the variable that an expression refers to, if it refers to one.
    pub(super) fn load(&mut self, id: ExpressionId) {
        let info = &self[id];
        if !matches!(info.category, Category::Reference(_)) {
            return;
        }
        if info.ty.is_constructible() {
            self.note_access(info.place, Access::Read);
            self[id].access = Access::Read;
            return;
        }
        let quoted = self.quote(id);
        if let Type::Atomic(_) = info.ty {
            self.error(id, "an atomic cannot be read or written directly")
                .hint(format!("pass a pointer to an atomic function: `atomicLoad(&{quoted})`"));
        } else {
            self.error(id, format!("`{quoted}` cannot be read as a whole")).hint(
                "it has atomics or no fixed length: read one element, \
                 or pass a pointer, as in `arrayLength(&name)`",
            );
        }
        self.invalidate(id);
    }

    /// Reports an expression that is evaluated later than `latest`.
    pub(super) fn require_phase(&mut self, id: ExpressionId, latest: Phase) {
        self[id].required_phase = latest;
        if self[id].phase > latest {
            self.error(id, "a constant is needed here, and this is not one").hint(
                "constants are made of numbers, built-in functions and other `const`s; \
                 anything else needs a `let` in a function",
            );
            self.invalidate(id);
        }
    }

    /// Converts an expression to `wanted` if WGSL does that automatically, and says whether it does.
    pub(super) fn try_convert(&mut self, id: ExpressionId, wanted: &Type) -> bool {
        let ty = &self[id].ty;
        if ty == wanted || ty.is_unknown() || wanted.is_unknown() {
            return true;
        }
        if !ty.converts_to(wanted) {
            return false;
        }
        self[id].value = self.value_as(id, wanted);
        self[id].ty = wanted.clone();
        true
    }

    /// Converts an expression to `wanted`, or reports that it has another type.
    pub(super) fn convert(&mut self, id: ExpressionId, wanted: &Type) {
        if !self.try_convert(id, wanted) {
            let found = self[id].ty.clone();
            self.mismatch(id, &found, wanted);
            self.invalidate(id);
        }
    }

    pub(super) fn make_concrete(&mut self, id: ExpressionId) {
        self.convert(id, &self[id].ty.concrete());
    }

    /// Converts an expression to `i32`, unless it is a `u32`.
    pub(super) fn make_integer(&mut self, id: ExpressionId) {
        if self[id].ty != Type::Numbers(1, Scalar::U32) {
            self.convert(id, &Type::Numbers(1, Scalar::I32));
        }
    }

    /// The type of a list of integers that must all have the same: that of the first concrete one, or else `i32`.
    pub(super) fn common_integer_type(&self, integers: &[ExpressionId]) -> Type {
        let concrete = integers.iter().map(|&id| &self[id].ty).find(|ty| is_concrete_integer(ty));
        concrete.cloned().unwrap_or(Type::Numbers(1, Scalar::I32))
    }

    /// The value of an expression in another type of the same shape. One that does not fit is reported.
    pub(super) fn value_as(&mut self, id: ExpressionId, to: &Type) -> Option<Value> {
        let info = &self.out[id];
        match self.converter.convert(info.value.as_ref()?, &info.ty, to) {
            Ok(value) => Some(value),
            Err(_) if self.is_unevaluated => Some(Value::zero(to)),
            Err(number) => {
                self.too_large(id, &number.shown(), to.scalar().unwrap_or(Scalar::F32));
                self.materialize(id);
                None
            }
        }
    }

    pub(super) fn too_large(&mut self, id: ExpressionId, number: &str, scalar: Scalar) {
        let hint = match scalar {
            Scalar::F32 => "the largest is a little over 3.4028234e38",
            Scalar::F16 => "the largest is 65504",
            Scalar::I32 => {
                "an integer of no stated type is an `i32`, up to 2147483647; `u32(…)` goes to 4294967295"
            }
            Scalar::U32 => "it holds 0 to 4294967295",
            _ => "no type of WGSL holds it",
        };
        self.out_of_range(id, format!("{number} does not fit in the type `{scalar}`"), hint);
    }

    pub(super) fn mismatch(&mut self, id: ExpressionId, found: &Type, wanted: &Type) {
        let kind = ProblemKind::Mismatch { found: found.to_string(), wanted: wanted.to_string() };
        self.report(id, kind, format!("expected `{wanted}`, found `{found}`"));
    }

    /// Reports that an expression should be of the type `wanted`, in the words of `message`.
    pub(super) fn explain_mismatch(&mut self, id: ExpressionId, wanted: &Type, message: String) {
        let kind = ProblemKind::Mismatch { found: self[id].ty.to_string(), wanted: wanted.to_string() };
        self.report(id, kind, message);
    }

    /// Records the value of an expression, if it has one, once its use has turned out to have none.
    pub(super) fn materialize(&mut self, id: ExpressionId) {
        let ExpressionInfo { ty, value: Some(value), .. } = &self[id] else { return };
        let declaration = self.tree.declaring_token(self.tree.unparenthesized(id));
        let constant = Materialized { expression: id, ty: ty.clone(), value: value.clone(), declaration };
        self.constants.push(constant);
    }

    /// Converts an expression to the type of a use that has no value, and materializes it.
    pub(super) fn use_as(&mut self, id: ExpressionId, wanted: &Type) {
        self.convert(id, wanted);
        self.materialize(id);
    }

    /// The result, of type `ty`, of an operation on `operands`. If they all have values, `evaluate` gives its
    /// value, or else `report` says why there is none.
    pub(super) fn apply(
        &mut self,
        ty: Type,
        operands: &[ExpressionId],
        evaluate: impl FnOnce(&[&Value]) -> Option<Value>,
        report: impl FnOnce(&mut Self),
    ) -> ExpressionInfo {
        if self.any_unknown(operands) {
            return ExpressionInfo::unknown();
        }
        let phase = operands.iter().map(|&operand| self[operand].phase).max().unwrap_or(Phase::Constant);
        let mut value = None;
        if operands.iter().all(|&operand| self[operand].value.is_some()) {
            let values: Vec<_> = operands.iter().filter_map(|&id| self[id].value.as_ref()).collect();
            value = evaluate(&values);
            if value.is_none() && self.is_unevaluated {
                value = Some(Value::zero(&ty));
            } else if value.is_none() {
                report(self);
            }
        }
        if value.is_none() {
            operands.iter().for_each(|&operand| self.materialize(operand));
        }
        ExpressionInfo::new(ty, phase, value)
    }
}

pub(super) fn is_concrete_integer(ty: &Type) -> bool {
    matches!(ty, Type::Numbers(1, Scalar::I32 | Scalar::U32))
}
