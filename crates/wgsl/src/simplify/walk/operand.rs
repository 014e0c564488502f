//! What is known of an expression, and the steps that every use of one takes.
//!
//! An expression with a value keeps its text until it is *settled*: until whatever uses it turns out to have
//! no value. So only the largest constant expressions are written out, in the type that their use gives them.

use std::ops::Range;

use super::pointers::{Access, Place};
use super::{Kind, Piece, Walk};
use crate::simplify::types::{Scalar, Space, Type};
use crate::simplify::value::{Number, Value};

/// When an expression is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Constant,
    /// When a pipeline is built.
    Override,
    Runtime,
}

#[derive(Clone)]
pub struct Operand {
    pub ty: Type,
    pub tokens: Range<usize>,
    pub phase: Phase,
    /// `None` at run time, for an override with no value yet, and after an error.
    pub value: Option<Value>,
    /// The declaration of the constant that it names, if it is only a name.
    pub constant: Option<usize>,
    /// If it is a part of a variable that has not been read yet: where that variable lives.
    pub reference: Option<Space>,
    /// The variable or parameter behind a reference, a pointer, a texture or a sampler.
    pub place: Option<Place>,
    /// If it is a swizzle of a reference: the tokens of that vector, and the components.
    pub swizzle: Option<(Range<usize>, Vec<usize>)>,
    /// Whether naga can trace some of it to a constant, though WGSL leaves it to run time.
    pub looks_constant: bool,
    /// Whether it is a constant vector that is made of other vectors. naga computes wrongly with those.
    pub is_nested: bool,
    /// The conditions in it that need run time and are never evaluated, as after `false &&`. Browsers still
    /// count them in the analysis of uniformity.
    pub skipped: Vec<Range<usize>>,
}

impl Operand {
    pub fn runtime(tokens: Range<usize>, ty: Type) -> Self {
        Self {
            ty,
            tokens,
            phase: Phase::Runtime,
            value: None,
            constant: None,
            reference: None,
            place: None,
            swizzle: None,
            looks_constant: false,
            is_nested: false,
            skipped: Vec::new(),
        }
    }

    pub fn unknown(tokens: Range<usize>) -> Self {
        Self::constant(tokens, Type::Unknown, None)
    }

    pub fn constant(tokens: Range<usize>, ty: Type, value: Option<Value>) -> Self {
        Self { phase: Phase::Constant, value, ..Self::runtime(tokens, ty) }
    }

    /// The numbers of its value; none if it has no value.
    pub fn numbers(&self) -> &[Number] {
        self.value.as_ref().map_or(&[], Value::numbers)
    }
}

pub fn are_constant(operands: &[Operand]) -> bool {
    operands.iter().all(|operand| operand.phase == Phase::Constant)
}

pub fn any_unknown(operands: &[Operand]) -> bool {
    operands.iter().any(|operand| operand.ty.is_unknown())
}

/// A number with the digits that its author would have written.
pub fn shown(number: Number) -> String {
    match number {
        Number::Integer(value) => value.to_string(),
        Number::Float(value) if f64::from(value as f32) == value => {
            format!("{:?}", value as f32).replace(".0e", "e")
        }
        Number::Float(value) => format!("{value:?}"),
    }
    .trim_end_matches(".0")
    .into()
}

impl Walk<'_> {
    /// Reads the variable that `operand` refers to, if it refers to one.
    pub(super) fn load(&mut self, operand: Operand) -> Operand {
        if operand.reference.is_none() {
            return operand;
        }
        let quoted = self.source.quote_tokens(operand.tokens.clone());
        if let Type::Atomic(_) = operand.ty {
            self.error(operand.tokens.clone(), "an atomic cannot be read or written directly")
                .hint(format!("pass a pointer to an atomic function: `atomicLoad(&{quoted})`"));
            return Operand::unknown(operand.tokens);
        } else if !operand.ty.is_constructible() {
            self.error(operand.tokens.clone(), format!("`{quoted}` cannot be read as a whole")).hint(
                "it has atomics or no fixed length: read one element, \
                 or pass a pointer, as in `arrayLength(&name)`",
            );
            return Operand::unknown(operand.tokens);
        }
        self.note_access(&operand, Access::READ);
        self.count_copy(&operand);
        Operand::runtime(operand.tokens, operand.ty)
    }

    /// Converts `operand` to `wanted`, if WGSL does that by itself.
    pub(super) fn try_convert(&mut self, operand: &mut Operand, wanted: &Type) -> bool {
        if operand.ty == *wanted || operand.ty.is_unknown() || wanted.is_unknown() {
            return true;
        } else if !operand.ty.converts_to(wanted) {
            return false;
        }
        self.cast(operand, wanted);
        true
    }

    /// Gives `operand` another type of the same shape.
    pub(super) fn cast(&mut self, operand: &mut Operand, to: &Type) {
        operand.value = match operand.value.as_ref().map(|value| value.convert(&operand.ty, to)) {
            Some(Ok(value)) => Some(value),
            Some(Err(_)) if self.is_skipped => Some(Value::zero(to)),
            Some(Err(number)) => {
                let scalar = to.scalar().unwrap_or(Scalar::F32);
                self.too_large(operand.tokens.clone(), &shown(number), scalar);
                self.settle(operand);
                None
            }
            None => None,
        };
        operand.ty = to.clone();
    }

    pub(super) fn too_large(&mut self, tokens: Range<usize>, number: &str, scalar: Scalar) {
        let hint = match scalar {
            Scalar::F32 => "the largest is a little over 3.4028234e38",
            Scalar::F16 => "the largest is 65504",
            Scalar::I32 => {
                "an integer of no stated type is an `i32`, up to 2147483647; `u32(…)` goes to 4294967295"
            }
            Scalar::U32 => "it holds 0 to 4294967295",
            _ => "no type of WGSL holds it",
        };
        self.out_of_range(tokens, format!("{number} does not fit in the type `{scalar}`"), hint);
    }

    /// Converts `operand` to `wanted`, or reports that it has another type.
    pub(super) fn convert(&mut self, operand: &mut Operand, wanted: &Type) {
        if !self.try_convert(operand, wanted) {
            self.mismatch(operand, wanted);
            *operand = Operand::unknown(operand.tokens.clone());
        }
    }

    pub(super) fn mismatch(&mut self, operand: &Operand, wanted: &Type) {
        self.refuse(operand, wanted, format!("expected `{wanted}`, found `{}`", operand.ty));
    }

    /// Reports that `operand` should be a `wanted`, in the words of `message`.
    pub(super) fn refuse(&mut self, operand: &Operand, wanted: &Type, message: String) {
        let kind = Kind::Mismatch { found: operand.ty.to_string(), wanted: wanted.to_string() };
        self.report(operand.tokens.clone(), kind, message);
    }

    pub(super) fn make_concrete(&mut self, operand: &mut Operand) {
        self.convert(operand, &operand.ty.concrete());
    }

    /// Makes `operand` an `i32`, unless it is a `u32`.
    pub(super) fn make_integer(&mut self, operand: &mut Operand) {
        if operand.ty != Type::Numbers(1, Scalar::U32) {
            self.convert(operand, &Type::Numbers(1, Scalar::I32));
        }
    }

    /// Converts and settles `operand`.
    pub(super) fn settle_as(&mut self, operand: &mut Operand, wanted: &Type) {
        self.convert(operand, wanted);
        self.settle(operand);
    }

    /// Writes the value of `operand`, if it has one, in place of its text.
    pub(super) fn settle(&mut self, operand: &Operand) {
        let Some(value) = &operand.value else { return };
        let is_indexed = self.source.text(operand.tokens.end) == "[";
        if !is_indexed {
            self.count_copy(operand);
        }
        let is_named = self.source.text(operand.tokens.end - 1) != ")" || operand.constant.is_some();
        let code = match operand.ty.is_nameable() && (is_indexed || is_named) && self.is_in_function() {
            true => self.table(operand, value),
            false => self.written(operand, value),
        };
        let code = if code.starts_with('-') { format!("({code})") } else { code };
        let mut pieces = vec![Piece::New(code.clone())];
        if matches!(operand.ty, Type::Numbers(..)) && !operand.skipped.is_empty() {
            pieces = vec![Piece::New(format!("select({code},{code},false"))];
            for condition in &operand.skipped {
                pieces.extend(["|(".into(), Piece::Kept(condition.clone()), ")".into()]);
            }
            pieces.push(")".into());
        }
        self.replace(operand.tokens.clone(), &pieces);
    }

    /// `value`, which is that of `operand`, as WGSL.
    pub(super) fn written(&mut self, operand: &Operand, value: &Value) -> String {
        let numbers = if matches!(value, Value::Parts(_)) { operand.ty.bytes() / 4 } else { 0 };
        let is_affordable = self.can_afford(numbers.try_into().unwrap_or(usize::MAX), operand.tokens.clone());
        let mut code = String::new();
        if is_affordable {
            value.write(&operand.ty, &mut code);
        }
        code
    }

    /// Keeps naga from checking an integer that WGSL leaves to run time, as it would check a constant.
    pub(super) fn disguise(&mut self, operand: &Operand) {
        if operand.looks_constant && operand.ty.scalar().is_some_and(Scalar::is_integer) {
            self.replace(
                operand.tokens.clone(),
                &["(".into(), Piece::Kept(operand.tokens.clone()), "+0)".into()],
            );
        }
    }

    /// The result of an operation on `operands`. If they all have values, `evaluate` gives its value, or
    /// else `explain` says why there is none.
    pub(super) fn apply(
        &mut self,
        tokens: Range<usize>,
        ty: Type,
        operands: &[Operand],
        evaluate: impl FnOnce(&[&Value]) -> Option<Value>,
        explain: impl FnOnce(&mut Self),
    ) -> Operand {
        if any_unknown(operands) {
            return Operand::unknown(tokens);
        }
        let phase = operands.iter().map(|operand| operand.phase).max().unwrap_or(Phase::Constant);
        self.out.is_needed |= phase != Phase::Runtime && operands.iter().any(|operand| operand.is_nested);
        let values: Option<Vec<_>> = operands.iter().map(|operand| operand.value.as_ref()).collect();
        let value = values.and_then(|values| {
            evaluate(&values).or_else(|| {
                explain(self);
                self.is_skipped.then(|| Value::zero(&ty))
            })
        });
        if value.is_none() {
            operands.iter().for_each(|operand| self.settle(operand));
        }
        let skipped = operands.iter().filter(|_| value.is_some()).flat_map(|it| it.skipped.clone()).collect();
        Operand { phase, value, skipped, ..Operand::runtime(tokens, ty) }
    }

    /// Reports `operand` if it is evaluated later than `latest`.
    pub(super) fn require_phase(&mut self, operand: &mut Operand, latest: Phase) {
        if latest < Phase::Runtime {
            operand.skipped.clear();
        }
        if operand.phase > latest {
            self.error(operand.tokens.clone(), "a constant is needed here, and this is not one").hint(
                "constants are made of numbers, built-in functions and other `const`s; \
                 anything else needs a `let` in a function",
            );
            *operand = Operand::unknown(operand.tokens.clone());
        }
    }
}
