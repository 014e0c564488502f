//! Sorts naga's numeric types into floats, signed integers and unsigned integers.

use naga::{ScalarKind, TypeInner};

use super::Class;

pub fn class(kind: ScalarKind) -> Option<Class> {
    match kind {
        ScalarKind::Float | ScalarKind::AbstractFloat => Some(Class::Float),
        ScalarKind::Sint | ScalarKind::AbstractInt => Some(Class::Sint),
        ScalarKind::Uint => Some(Class::Uint),
        ScalarKind::Bool => None,
    }
}

/// The class and count of the numbers in a scalar or a vector.
pub fn numbers(ty: &TypeInner) -> Option<(Class, u32)> {
    match *ty {
        TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Some((class(scalar.kind)?, 1)),
        TypeInner::Vector { size, scalar } => Some((class(scalar.kind)?, size.into())),
        _ => None,
    }
}
