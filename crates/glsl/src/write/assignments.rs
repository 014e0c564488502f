//! Writes assignments, including those to swizzles, which WGSL lacks.

use super::Writer;
use super::code::Code;
use super::expressions::is_native;
use crate::number::{Number, Operator};
use crate::tree::{Expression, Operation};
use crate::types::Type;

/// The target of an assignment.
pub struct Place<'e> {
    /// The part of the target that WGSL can assign to.
    reference: Code,
    /// If the target is a swizzle of `reference`: its components, and the type of `reference`.
    swizzle: Option<(&'e [usize], &'e Type)>,
}

impl Place<'_> {
    pub fn read(&self) -> Code {
        let mut code = match self.swizzle {
            Some((components, _)) => self.reference.swizzle(components),
            None => self.reference.clone(),
        };
        code.is_stable = false;
        code
    }
}

impl Writer<'_> {
    /// Writes an assignment, and returns its value, which is valid only if `is_used` is set.
    pub(super) fn assign(&mut self, assignment: &Expression, is_used: bool) -> Code {
        let (&Operation::Assign { operator, is_postfix }, operands @ [target, value]) =
            (&assignment.operation, &assignment.operands[..])
        else {
            return self.value(assignment);
        };
        let place = self.place(target, is_used || target.has_effects || value.has_effects);
        let result = if is_postfix && is_used { self.snapshot(place.read()) } else { place.read() };
        let is_whole = place.swizzle.is_none();
        // As on GPU drivers, `x += f(x)` evaluates the right side before it reads `x`.
        let code = if operator.is_none() && is_whole { self.last_value(value) } else { self.value(value) };
        let is_one = matches!(value.value().map(|value| &**value), Some([Number::Int(1) | Number::Uint(1)]));
        match operator {
            None => self.store(&place, code),
            Some(operator @ (Operator::Add | Operator::Subtract)) if is_one && target.ty.is_scalar() => {
                self.line(format!("{}{}", place.reference.primary(), operator.symbol().repeat(2)));
            }
            Some(operator) if is_whole && is_native(operator, [&target.ty, &value.ty]) => {
                let code = self.right_operand(operator, value, code);
                self.line(format!("{} {}= {code}", place.reference, operator.symbol()));
            }
            Some(operator) => {
                let code = self.operate(operator, operands, [place.read(), code]);
                self.store(&place, code);
            }
        }
        result
    }

    /// The place that `target` names. With `saves_indices`, later assignments cannot change which element it
    /// is.
    pub(super) fn place<'e>(&mut self, target: &'e Expression, saves_indices: bool) -> Place<'e> {
        match (&target.operation, &target.operands[..]) {
            (Operation::Swizzle(components), [whole]) if components.len() > 1 => Place {
                reference: self.reference(whole, saves_indices),
                swizzle: Some((components, &whole.ty)),
            },
            _ => Place { reference: self.reference(target, saves_indices), swizzle: None },
        }
    }

    fn reference(&mut self, target: &Expression, saves_indices: bool) -> Code {
        let Some(whole) = target.operands.first() else { return self.value(target) };
        let code = self.reference(whole, saves_indices);
        match target.operation {
            Operation::Swizzle(ref component) => code.swizzle(component),
            Operation::Member(position) => self.member(&code, &whole.ty, position),
            _ => {
                let index = self.index(&target.operands[1]);
                let index = if saves_indices { self.snapshot(index) } else { index };
                self.element(&code, &whole.ty, index)
            }
        }
    }

    pub(super) fn store(&mut self, place: &Place<'_>, mut value: Code) {
        let reference = &place.reference;
        // WGSL cannot assign to a swizzle, so the whole vector is rebuilt: `v.yz = a` is
        // `v = vec4f(v.x, a, v.w)`.
        if let Some((components, ty)) = place.swizzle {
            let first = components[0];
            let end = first + components.len();
            let size = ty.components();
            let mut parts = Vec::new();
            if components.iter().copied().eq(first..end) {
                let others = |range: std::ops::Range<usize>| {
                    (!range.is_empty()).then(|| reference.swizzle(&range.collect::<Vec<_>>()))
                };
                parts.extend([others(0..first), Some(value), others(end..size)].into_iter().flatten());
            } else {
                let value = self.reusable(value);
                parts.extend((0..size).map(|component| {
                    match components.iter().position(|each| *each == component) {
                        Some(given) => value.swizzle(&[given]),
                        None => reference.swizzle(&[component]),
                    }
                }));
            }
            value = Code::call(&self.type_name(ty), &parts);
        }
        self.line(format!("{reference} = {value}"));
    }
}
