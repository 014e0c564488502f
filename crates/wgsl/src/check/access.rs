//! Indices, members and swizzles, and the operators `*` and `&`.

use std::rc::Rc;

use super::{Category, Checker, ExpressionInfo, Phase, Swizzle};
use crate::problem::ProblemKind;
use crate::syntax::ExpressionId;
use crate::types::Type;
use crate::value::Value;

/// The components that the swizzle `name` picks from a vector of `size`.
pub(crate) fn swizzle_components(name: &str, size: usize) -> Option<Vec<usize>> {
    if name.len() > 4 {
        return None;
    }
    let pick = |letters: &str| name.chars().map(|letter| letters[..size].find(letter)).collect::<Option<_>>();
    pick("xyzw").or_else(|| pick("rgba"))
}

/// The reference to a part of `base`, if `base` is a reference or a pointer.
fn reference_into(base: &ExpressionInfo, part: &Type) -> Option<ExpressionInfo> {
    let ((_, &Type::Pointer(space, _)) | (Category::Reference(space), _)) = (base.category, &base.ty) else {
        return None;
    };
    let mut place = base.place;
    if let Some(place) = &mut place {
        place.is_in_vector |= matches!(base.accessed_type(), Type::Numbers(..));
    }
    Some(ExpressionInfo::reference(space, part.clone(), place))
}

impl Checker<'_> {
    /// Checks `base[index]`.
    pub(super) fn element(&mut self, base: ExpressionId, index: ExpressionId) -> ExpressionInfo {
        self.expression(base);
        self.value(index);
        self.make_integer(index);
        if self[index].phase != Phase::Constant {
            self.make_concrete(base);
        }
        let whole = self[base].accessed_type().clone();
        let ty = match (&whole, whole.part(0)) {
            (Type::Unknown, _) => return ExpressionInfo::unknown(),
            (Type::Struct(_), _) | (_, None) => {
                self.error(base, "only arrays, vectors and matrices can be indexed");
                return ExpressionInfo::unknown();
            }
            (_, Some(ty)) => ty,
        };
        let position = self.position(index, whole.part_count());
        let Some(mut reference) = reference_into(&self[base], &ty) else {
            return self.apply(ty, &[base, index], |values| values[0].part(&whole, position?), |_| {});
        };
        self.materialize(index);
        match (&self[base].swizzle, position, &mut reference.place) {
            (Some(outer), Some(position), _) => {
                let components = vec![outer.components[position]];
                reference.swizzle = Some(Rc::new(Swizzle { vector: outer.vector, components }));
            }
            (Some(_), None, Some(place)) => place.is_indexed_swizzle = true,
            _ => {}
        }
        reference
    }

    /// The value of an index into `count` elements, if it has one that is in range. Any other value is reported.
    fn position(&mut self, index: ExpressionId, count: Option<usize>) -> Option<usize> {
        let Ok(position) = usize::try_from(self[index].integer()?) else {
            self.out_of_range(index, "an index cannot be negative", "indices start at 0");
            return None;
        };
        let count = count?;
        if position >= count {
            let hint = format!("indices go from 0 to {}", count - 1);
            self.out_of_range(index, format!("index {position} is past the end"), hint);
            return None;
        }
        Some(position)
    }

    /// Checks `base.name`.
    pub(super) fn member(&mut self, base: ExpressionId, name: usize) -> ExpressionInfo {
        self.expression(base);
        let text = self.tree.text(name);
        let whole = self[base].accessed_type().clone();
        let mut members = Vec::new();
        match &whole {
            Type::Unknown => return ExpressionInfo::unknown(),
            Type::Struct(declared) => {
                if let Some(index) = declared.members.iter().position(|(member, _)| member == text) {
                    let ty = &declared.members[index].1;
                    return reference_into(&self[base], ty).unwrap_or_else(|| {
                        self.apply(ty.clone(), &[base], |values| values[0].part(&whole, index), |_| {})
                    });
                }
                members.extend(declared.members.iter().map(|(member, _)| member.clone()));
            }
            &Type::Numbers(size @ 2.., scalar) => {
                if let Some(components) = swizzle_components(text, size) {
                    return self.swizzle(base, Type::Numbers(components.len(), scalar), components);
                }
            }
            _ => {}
        }
        self.report(name, ProblemKind::NoMember(members), format!("this value has no member `{text}`"));
        ExpressionInfo::unknown()
    }

    fn swizzle(&mut self, base: ExpressionId, ty: Type, components: Vec<usize>) -> ExpressionInfo {
        let Some(mut reference) = reference_into(&self[base], &ty) else {
            let evaluate = |values: &[&Value]| {
                Some(components.iter().map(|&index| values[0].component(index)).collect())
            };
            return self.apply(ty, &[base], evaluate, |_| {});
        };
        if let Some(outer) = &self[base].swizzle {
            let components = components.iter().map(|&index| outer.components[index]).collect();
            reference.swizzle = Some(Rc::new(Swizzle { vector: outer.vector, components }));
        } else if components.len() > 1 {
            reference.swizzle = Some(Rc::new(Swizzle { vector: base, components }));
        }
        reference
    }

    /// Checks `*pointer`, once its operand has been checked.
    pub(super) fn dereference(&mut self, id: ExpressionId, pointer: ExpressionId) -> ExpressionInfo {
        match &self[pointer].ty {
            Type::Pointer(space, target) => {
                return ExpressionInfo::reference(*space, Type::clone(target), self[pointer].place);
            }
            Type::Unknown => {}
            other => {
                let message = format!("`*` takes a pointer, and this is of type `{other}`");
                self.error(id, message).hint("leave the `*` out");
            }
        }
        ExpressionInfo::unknown()
    }

    /// Checks `&operand`, once its operand has been checked.
    pub(super) fn address_of(&mut self, id: ExpressionId, operand: ExpressionId) -> ExpressionInfo {
        let ExpressionInfo { category, ref ty, place, .. } = self[operand];
        match category {
            _ if ty.is_unknown() => {}
            Category::Reference(_) if place.is_some_and(|place| place.is_in_vector) => {
                self.error(id, "a component of a vector has no address")
                    .hint("pass a pointer to the whole vector, or to a copy of the component in a `var`");
            }
            Category::Reference(space) => {
                let pointer = Type::Pointer(space, Rc::new(ty.clone()));
                return ExpressionInfo { place, ..ExpressionInfo::runtime(pointer) };
            }
            _ => {
                self.error(id, "`&` takes a variable, or a part of one")
                    .hint("copy the value into a `var`, and take the address of that");
            }
        }
        ExpressionInfo::unknown()
    }
}
