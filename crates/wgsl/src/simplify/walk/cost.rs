//! What an entry point costs once a driver has inlined every call, and the limits on that.

use std::ops::Range;

use super::functions::Function;
use super::operand::Operand;
use super::{Symbol, Walk};
use crate::limits::{WGSL_INLINED_TERMS, WGSL_REWRITING_WORK, WGSL_VALUE_BYTES, WGSL_VARIABLE_BYTES};
use crate::simplify::types::{Space, Type};

/// The cost of a function, with that of its callees at each call.
#[derive(Clone, Copy, Default)]
pub struct Cost {
    /// Operands and statements.
    terms: u64,
    /// The bytes of its arrays and structs. Other values live in registers.
    bytes: u64,
    /// The bytes of its largest value, and a token of that.
    largest: (u64, usize),
}

impl Cost {
    /// A driver moves an array or a struct a few numbers at a time.
    fn of_copy(at: usize, ty: &Type) -> Self {
        let bytes = if ty.is_aggregate() { ty.bytes() } else { 0 };
        Self { terms: bytes / 16, bytes: 0, largest: (bytes, at) }
    }

    pub fn of_variable(at: usize, ty: &Type) -> Self {
        let copy = Self::of_copy(at, ty);
        Self { bytes: copy.largest.0, ..copy }
    }

    fn plus(self, other: Self) -> Self {
        Self {
            terms: self.terms.saturating_add(other.terms),
            bytes: self.bytes.saturating_add(other.bytes),
            largest: self.largest.max(other.largest),
        }
    }
}

impl Walk<'_> {
    fn count(&mut self, cost: Cost) {
        self.body.cost = self.body.cost.plus(cost);
    }

    pub(super) fn count_term(&mut self) {
        self.count(Cost { terms: 1, ..Cost::default() });
    }

    pub(super) fn count_copy(&mut self, operand: &Operand) {
        self.count(Cost::of_copy(operand.tokens.start, &operand.ty));
    }

    pub(super) fn count_variable(&mut self, at: usize, ty: &Type) {
        self.count(Cost::of_variable(at, ty));
    }

    pub(super) fn count_call(&mut self, callee: &Function) {
        self.count(callee.body.cost);
    }

    /// Whether `work` more steps of rewriting are within the limit. The first that is not is reported.
    pub(super) fn can_afford(&mut self, work: usize, tokens: Range<usize>) -> bool {
        let was_within = self.work <= WGSL_REWRITING_WORK;
        self.work = self.work.saturating_add(work);
        if was_within && self.work > WGSL_REWRITING_WORK {
            let message =
                format!("this shader's pointers and constants pass the limit of {WGSL_REWRITING_WORK} steps");
            self.past_limit(tokens, message)
                .hint("pass indices rather than pointers, and keep large tables in a buffer");
        }
        self.work <= WGSL_REWRITING_WORK
    }

    /// Holds the entry point that has just been read to the limits.
    pub(super) fn check_cost(&mut self) {
        let (source, at) = (self.source, self.body.name);
        let name = source.text(at);
        let reached =
            source.reach(source.globals.get(name).copied()).into_iter().map(|item| &source.items[item]);
        let private = reached.clone().filter_map(|item| match self.symbols.get(&item.name?)? {
            Symbol::Value(Operand { reference: Some(Space::Private), ty, tokens, .. }) => {
                Some(Cost::of_variable(tokens.start, ty))
            }
            _ => None,
        });
        let tables = reached.flat_map(|item| self.tables.costs(item.tokens.clone()));
        let Cost { terms, bytes, largest: (largest, value) } =
            private.chain(tables).fold(self.body.cost, Cost::plus);
        let remedy = "keep large arrays in a `var<storage>` buffer";
        if largest > WGSL_VALUE_BYTES {
            let message = format!(
                "a value here has {largest} bytes, and the limit is {WGSL_VALUE_BYTES}, as in browsers"
            );
            self.past_limit(value..value + 1, message).hint(remedy);
        } else if bytes > WGSL_VARIABLE_BYTES {
            let message = format!(
                "`{name}` needs {bytes} bytes of private and function memory, \
                 and the limit is {WGSL_VARIABLE_BYTES}"
            );
            self.past_limit(at..at + 1, message)
                .hint(format!("a function's variables count again at each call; {remedy}"));
        } else if terms > WGSL_INLINED_TERMS {
            let message =
                format!("`{name}` passes the limit of {WGSL_INLINED_TERMS} terms once its calls are inlined");
            self.past_limit(at..at + 1, message).hint(
                "drivers copy a function into each place that calls it; call it from one place, in a loop",
            );
        }
    }
}
