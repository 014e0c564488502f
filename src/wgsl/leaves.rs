//! Finds the parts of a buffer variable that can be set by name, and where their numbers lie.

use std::ops::Range;

use naga::{ArraySize, TypeInner, VectorSize};

use super::classes::numbers;
use super::{Class, Element, Leaf};
use crate::limits::{WGSL_LEAF_NAME, WGSL_LEAVES};

/// The members and elements of a module that may still be visited. Nested structs have exponentially many.
pub struct Budget {
    leaves: usize,
    /// A separate budget for finding padding. If it runs out, leaves are still listed, without their padding.
    padding: usize,
}

impl Default for Budget {
    fn default() -> Self {
        Self { leaves: WGSL_LEAVES, padding: WGSL_LEAVES }
    }
}

/// The leaves of the variable `name`.
pub fn leaves(ir: &naga::Module, name: &str, ty: &TypeInner, budget: &mut Budget) -> Vec<Leaf> {
    let mut leaves = Leaves { ir, found: Vec::new(), budget };
    leaves.add(if matches!(ty, TypeInner::Struct { .. }) { "" } else { name }, ty, 0);
    leaves.found
}

struct Leaves<'a> {
    ir: &'a naga::Module,
    found: Vec<Leaf>,
    budget: &'a mut Budget,
}

impl Leaves<'_> {
    fn add(&mut self, name: &str, ty: &TypeInner, offset: u32) {
        let types = &self.ir.types;
        match *ty {
            TypeInner::Struct { ref members, .. } => {
                for member in members {
                    let Some(left) = self.budget.leaves.checked_sub(1) else { return };
                    self.budget.leaves = left;
                    let own = member.name.as_deref().unwrap_or_default();
                    if name.len() + own.len() < WGSL_LEAF_NAME {
                        let path = if name.is_empty() { own.into() } else { format!("{name}.{own}") };
                        self.add(&path, &types[member.ty].inner, offset + member.offset);
                    }
                }
            }
            TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
                self.add_leaf(name, &types[base].inner, offset, Some((count.get(), stride)));
            }
            TypeInner::Array { .. } => {}
            _ => self.add_leaf(name, ty, offset, None),
        }
    }

    /// Adds a value of type `ty`, or an array of them.
    fn add_leaf(&mut self, name: &str, ty: &TypeInner, offset: u32, array: Option<(u32, u32)>) {
        let ir = self.ir;
        let mut integers = Vec::new();
        let mut run = 0;
        let mut padding = Vec::new();
        let element = match (ty, numbers(ty)) {
            _ if holds_halves(ir, ty) => Element::Halves,
            (_, Some((class, count))) => Element::Numbers(class, count),
            (TypeInner::Matrix { columns: VectorSize::Tri, rows: VectorSize::Tri, .. }, _) => Element::Mat3,
            (TypeInner::Matrix { columns: VectorSize::Quad, rows: VectorSize::Quad, .. }, _) => Element::Mat4,
            _ => {
                let Some(found) = words(ir, ty, integer_words, &mut self.budget.leaves) else { return };
                let width = ty.try_size(ir.to_ctx()).unwrap_or(0) / 4;
                integers = found;
                run = run_length(ir, ty);
                if run == 0
                    && let Some(filled) = words(ir, ty, filled_words, &mut self.budget.padding)
                {
                    padding = gaps(&filled, width);
                }
                Element::Numbers(Class::Float, width)
            }
        };
        self.found.push(Leaf { name: name.into(), offset, element, array, integers, run, padding });
    }
}

fn holds_halves(ir: &naga::Module, ty: &TypeInner) -> bool {
    match ty {
        TypeInner::Struct { members, .. } => {
            members.iter().any(|it| holds_halves(ir, &ir.types[it.ty].inner))
        }
        TypeInner::Array { base, .. } => holds_halves(ir, &ir.types[*base].inner),
        _ => ty.scalar() == Some(naga::Scalar::F16),
    }
}

/// As [`Leaf::run`].
fn run_length(ir: &naga::Module, ty: &TypeInner) -> u32 {
    match *ty {
        TypeInner::Vector { size: VectorSize::Tri, .. } | TypeInner::Matrix { rows: VectorSize::Tri, .. } => {
            3
        }
        TypeInner::Array { base, .. } => run_length(ir, &ir.types[base].inner),
        // A uniform array needs its elements 16 bytes apart, so narrower ones are wrapped in a struct.
        TypeInner::Struct { ref members, span, .. } if members.len() == 1 => {
            let count: u32 = match ir.types[members[0].ty].inner {
                TypeInner::Scalar(_) => 1,
                TypeInner::Vector { size: VectorSize::Bi, .. } => 2,
                TypeInner::Matrix { columns: VectorSize::Tri, rows: VectorSize::Bi, .. } => 6,
                _ => return 0,
            };
            if span == (4 * count).next_multiple_of(16) { count } else { 0 }
        }
        _ => 0,
    }
}

/// Ranges of the 4-byte words of a value, in order.
type Words = Vec<Range<u32>>;

fn integer_words(ty: &TypeInner) -> Words {
    Vec::from_iter(numbers(ty).filter(|(class, _)| *class != Class::Float).map(|(_, count)| 0..count))
}

/// The words that are not padding.
fn filled_words(ty: &TypeInner) -> Words {
    let TypeInner::Matrix { columns, rows, .. } = *ty else {
        return Vec::from_iter(numbers(ty).map(|(_, count)| 0..count));
    };
    let (rows, stride) = (u32::from(rows), u32::from(rows).next_power_of_two());
    (0..u32::from(columns)).map(|column| column * stride..column * stride + rows).collect()
}

/// The words that `pick` chooses of each scalar, vector and matrix in `ty`; `None` if the budget runs out.
fn words(
    ir: &naga::Module,
    ty: &TypeInner,
    pick: fn(&TypeInner) -> Words,
    budget: &mut usize,
) -> Option<Words> {
    let mut found = Vec::new();
    match *ty {
        TypeInner::Struct { ref members, .. } => {
            for member in members {
                let inner = words(ir, &ir.types[member.ty].inner, pick, budget)?;
                extend(&mut found, &inner, member.offset / 4, budget)?;
            }
        }
        TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
            match (&words(ir, &ir.types[base].inner, pick, budget)?[..], stride / 4) {
                ([], _) => {}
                ([whole], stride) if *whole == (0..stride) => found.push(0..stride.checked_mul(count.get())?),
                (inner, stride) => {
                    (0..count.get())
                        .try_for_each(|index| extend(&mut found, inner, index * stride, budget))?;
                }
            }
        }
        _ => found = pick(ty),
    }
    Some(found)
}

/// Adds `ranges`, moved along by `shift`, and joins those that touch.
fn extend(found: &mut Words, ranges: &[Range<u32>], shift: u32, budget: &mut usize) -> Option<()> {
    *budget = budget.checked_sub(ranges.len().max(1))?;
    for range in ranges {
        let start = found.pop_if(|last| last.end == range.start + shift).map(|last| last.start);
        found.push(start.unwrap_or(range.start + shift)..range.end + shift);
    }
    Some(())
}

/// The words below `width` that follow one of `filled` and are in none.
fn gaps(filled: &[Range<u32>], width: u32) -> Words {
    let ends = filled.iter().skip(1).map(|range| range.start).chain([width]);
    filled.iter().zip(ends).map(|(range, end)| range.end..end).filter(|gap| !gap.is_empty()).collect()
}
