//! Parts of values: members, swizzles and elements.

use crate::diagnostic::Diagnostic;
use crate::number::Number;
use crate::token::{Origin, Token};
use crate::tree::{Expression, Operation};
use crate::types::{Scalar, Type};

use super::splat;

/// `base.name`
pub fn member(base: Expression, name: &Token) -> Result<Expression, Diagnostic> {
    let at = base.at.to(name.at);
    let lacks = |ty: &Type| name.at.error(format!("{} has no `.{}`", ty.with_article(), name.text));
    match base.ty.clone() {
        Type::Struct(declared) => {
            let members = &declared.members;
            let Some(position) = members.iter().position(|(member, _)| *member == name.text) else {
                return Err(lacks(&base.ty).suggest(&name.text, members.iter().map(|(member, _)| member)));
            };
            let ty = members[position].1.clone();
            Ok(match base.value() {
                Some(value) => {
                    let start: usize = members[..position].iter().map(|(_, ty)| ty.components()).sum();
                    Expression::constant(&value[start..start + ty.components()], ty, at)
                }
                None => Expression::new(Operation::Member(position), vec![base], ty, at),
            })
        }
        Type::Vector(_, size) => {
            let in_set = |set: &str| name.text.chars().map(|letter| set[..size].find(letter)).collect();
            let components: Option<Vec<_>> = ["xyzw", "rgba", "stpq"].into_iter().find_map(in_set);
            let components = components.filter(|components| components.len() <= 4).ok_or_else(|| {
                lacks(&base.ty).hint(format!(
                    "use up to four of `{}`, or of `{}`",
                    &"xyzw"[..size],
                    &"rgba"[..size]
                ))
            })?;
            Ok(swizzle(base, components, at))
        }
        other => Err(lacks(&other)),
    }
}

/// These components of a scalar or vector. A swizzle of a swizzle is merged into one.
pub fn swizzle(mut base: Expression, mut components: Vec<usize>, at: Origin) -> Expression {
    if let Operation::Swizzle(inner) = &base.operation {
        components = components.into_iter().map(|component| inner[component]).collect();
        base = base.operands.remove(0);
    }
    let ty = Type::Vector(base.ty.scalar().unwrap_or(Scalar::Float), components.len());
    if let Some(value) = base.value() {
        return Expression::constant(
            components.iter().map(|index| value[*index]).collect::<Vec<_>>(),
            ty,
            at,
        );
    }
    if base.ty.is_scalar() || components.iter().copied().eq(0..base.ty.components()) {
        return Expression { at, ..splat(base, components.len()) };
    }
    Expression::new(Operation::Swizzle(components), vec![base], ty, at)
}

/// `base[position]`
pub fn index(mut base: Expression, mut position: Expression, at: Origin) -> Result<Expression, Diagnostic> {
    let Some((element, length)) = base.ty.element() else {
        return Err(base
            .at
            .error(format!("{} has no elements to choose with `[…]`", base.ty.with_article())));
    };
    if !matches!(position.ty, Type::Vector(Scalar::Int | Scalar::Uint, 1)) {
        let error = position
            .at
            .error(format!("an index must be an `int`, and this is {}", position.ty.with_article()));
        return Err(error.hint("convert it with `int(…)`"));
    }
    if let Some(value) = position.value() {
        let (number, written) = (value[0].bits() as usize, value[0].to_f64());
        if number >= length {
            let (ty, last) = (base.ty.with_article(), length - 1);
            return Err(position
                .at
                .error(format!("{ty} has the indices 0 to {last}, and this is {written}")));
        }
        if element.is_scalar() && !matches!(base.ty, Type::Array(..)) {
            return Ok(swizzle(base, vec![number], at));
        }
        if let Some(value) = base.value() {
            let size = element.components();
            return Ok(Expression::constant(&value[number * size..][..size], element, at));
        }
    } else if let Operation::Swizzle(components) = &base.operation {
        // WGSL cannot assign to an element of a swizzle, so `v.zx[i]` becomes `v[uvec2(2, 0)[i]]`.
        let numbers: Vec<_> = components.iter().map(|component| Number::Uint(*component as u32)).collect();
        position =
            index(Expression::constant(numbers, Type::Vector(Scalar::Uint, length), at), position, at)?;
        base = base.operands.remove(0);
    }
    Ok(Expression::new(Operation::Index, vec![base, position], element, at))
}
