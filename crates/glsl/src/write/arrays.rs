//! Writes arrays, and splits long ones into rows.
//!
//! A WGSL constructor may list only 2047 elements, and GLSL has no such limit. So a longer array is always
//! an array of rows, whatever is done with it: `float[2100]` is `array<array<f32, 64>, 33>`, and `a[i]` is
//! `a[i >> 6][i & 63]`. The last row is padded with zeros, and no index reaches them.

use super::Writer;
use super::code::Code;
use crate::number::Operator;
use crate::types::Type;

/// The most elements that every WGSL compiler takes in a constructor.
pub const MAX_CONSTRUCTOR_ELEMENTS: usize = 2047;
/// The elements in a row. It is a power of two, and small so that the zeros add little to an array's size.
const ROW_LENGTH: usize = 64;

/// The element type and the length of `ty`, if it is an array that is split into rows.
fn split_array(ty: &Type) -> Option<(&Type, usize)> {
    match ty {
        Type::Array(element, length) if *length > MAX_CONSTRUCTOR_ELEMENTS => Some((element, *length)),
        _ => None,
    }
}

/// Converts an index that is not negative to `u32`, and clamps it to `last`.
pub fn clamp_index(index: Code, last: usize) -> Code {
    Code::call("min", &[Code::call("u32", &[index]), Code::unsigned(last)])
}

/// The element of `whole`, which is a `ty`, at an index that is known to be in range.
pub fn element_in_range(whole: &Code, ty: &Type, index: &Code) -> Code {
    if split_array(ty).is_none() {
        return whole.element(index);
    }
    let row = index.infix(Operator::ShiftRight, &Code::unsigned(ROW_LENGTH.ilog2() as usize));
    whole.element(&row).element(&index.infix(Operator::BitAnd, &Code::unsigned(ROW_LENGTH - 1)))
}

impl Writer<'_> {
    pub(super) fn array_name(&mut self, element: &Type, length: usize) -> String {
        let element = self.type_name(element);
        if length > MAX_CONSTRUCTOR_ELEMENTS {
            format!("array<array<{element}, {ROW_LENGTH}>, {}>", length.div_ceil(ROW_LENGTH))
        } else {
            format!("array<{element}, {length}>")
        }
    }

    /// A `ty`, from the arguments that WGSL's constructor would take if it had no limit.
    pub(super) fn compose(&mut self, ty: &Type, parts: &[Code]) -> Code {
        let name = self.type_name(ty);
        let Some((element, _)) = split_array(ty) else { return Code::call(&name, parts) };
        let (row_name, zero) = (self.array_name(element, ROW_LENGTH), self.zero(element));
        let row = |given: &[Code]| {
            let mut elements = given.to_vec();
            elements.resize(ROW_LENGTH, zero.clone());
            Code::call(&row_name, &elements)
        };
        Code::call(&name, &parts.chunks(ROW_LENGTH).map(row).collect::<Vec<_>>())
    }

    /// The element of `whole`, which is a `ty`, at an index that is not negative. Past the end, it is the
    /// last.
    pub(super) fn element(&mut self, whole: &Code, ty: &Type, index: Code) -> Code {
        let Some((_, length)) = split_array(ty) else { return whole.element(&index) };
        let index = self.reusable(clamp_index(index, length - 1));
        element_in_range(whole, ty, &index)
    }
}
