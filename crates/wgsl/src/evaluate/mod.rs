//! The types and values of WGSL's operators and constant built-in functions, as the specification gives them.
//!
//! Operands have been converted to the types that the operation takes. A result of `None` means that the
//! value is infinite, not a number, or out of its type's range, which is an error in a constant.

mod bits;
pub mod functions;
pub mod literal;
pub mod operators;
pub mod signatures;

use std::ops::{Add, Div, Mul, Sub};

use crate::types::Scalar;
use crate::value::{Number, Value};

/// A float that is rounded to its type at each step. One that overflows becomes NaN, and so do the steps
/// that follow.
#[derive(Clone, Copy)]
struct Real {
    value: f64,
    scalar: Scalar,
}

impl Real {
    fn new(value: f64, scalar: Scalar) -> Self {
        Self { value: Number::rounded(value, scalar).map_or(f64::NAN, Number::float), scalar }
    }

    fn components(value: &Value, scalar: Scalar) -> Vec<Self> {
        value.numbers().iter().map(|number| Self::new(number.float(), scalar)).collect()
    }

    fn map(self, function: impl FnOnce(f64) -> f64) -> Self {
        Self::new(function(self.value), self.scalar)
    }

    fn number(self) -> Option<Number> {
        Number::rounded(self.value, self.scalar)
    }

    fn dot(left: impl IntoIterator<Item = Self>, right: &[Self]) -> Self {
        let products = left.into_iter().zip(right).map(|(left, &right)| left * right);
        products.reduce(Add::add).unwrap_or(Self::new(0.0, Scalar::AbstractFloat))
    }

    fn collect(reals: impl IntoIterator<Item = Self>) -> Option<Value> {
        reals.into_iter().map(Self::number).collect()
    }
}

macro_rules! arithmetic {
    ($($operation:ident $method:ident),*) => {$(
        impl $operation for Real {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.map(|value| value.$method(other.value))
            }
        }
    )*};
}

arithmetic!(Add add, Sub sub, Mul mul, Div div);
