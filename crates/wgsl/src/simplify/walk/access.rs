//! Indices, members and swizzles, and the operators `*` and `&`.

use std::ops::Range;

use super::operand::{Operand, Phase};
use super::pointers::Step;
use super::{Kind, Parsed, Walk};
use crate::simplify::types::Type;
use crate::simplify::value::Value;

/// The components that a swizzle picks from a vector of `size`.
fn swizzle(name: &str, size: usize) -> Option<Vec<usize>> {
    let picked =
        |letters: &str| name.chars().map(|letter| letters[..size].find(letter)).collect::<Option<Vec<_>>>();
    picked("xyzw").or_else(|| picked("rgba")).filter(|lanes| lanes.len() <= 4)
}

impl Walk<'_> {
    /// Applies each `[…]` and `.name` that follows `base`.
    pub(super) fn accesses(&mut self, mut base: Operand) -> Parsed<Operand> {
        while matches!(self.peek(), "[" | ".") {
            self.count_term();
            // `pointer.member` is short for `(*pointer).member`.
            let is_pointer = matches!(base.ty, Type::Pointer(..));
            if is_pointer {
                base = self.dereference(base.tokens.clone(), base);
            }
            base = if self.eat("[") {
                let index = self.value()?;
                self.expect("]")?;
                self.element(base, index, is_pointer)
            } else {
                self.at += 1;
                let name = self.word()?;
                self.member(base, name, is_pointer)
            };
        }
        Ok(base)
    }

    fn element(&mut self, mut base: Operand, mut index: Operand, is_pointer: bool) -> Operand {
        let tokens = base.tokens.start..self.at;
        self.make_integer(&mut index);
        if index.phase != Phase::Constant {
            self.make_concrete(&mut base);
        }
        let Some(ty) = base.ty.part(0).filter(|_| !matches!(base.ty, Type::Struct(_))) else {
            if !base.ty.is_unknown() {
                self.error(base.tokens, "only arrays, vectors and matrices can be indexed");
            }
            return Operand::unknown(tokens);
        };
        self.disguise(&index);
        let position = index.numbers().first().map(|number| number.integer());
        match (position, base.ty.part_count()) {
            (Some(..0), _) => {
                self.out_of_range(index.tokens.clone(), "an index cannot be negative", "indices start at 0")
            }
            (Some(position), Some(count)) if position as usize >= count => self.out_of_range(
                index.tokens.clone(),
                format!("index {position} is past the end"),
                format!("indices go from 0 to {}", count - 1),
            ),
            _ => {}
        }
        if base.reference.is_some() {
            self.settle(&index);
            // A negative constant has been reported, and has no unsigned value.
            if position.is_none_or(|position| position >= 0) {
                self.clamp_index(&base, &index, is_pointer);
            }
            let picked = base
                .swizzle
                .as_ref()
                .and_then(|(vector, lanes)| Some((vector.clone(), vec![*lanes.get(position? as usize)?])));
            let is_lost = base.swizzle.is_some() && picked.is_none();
            let mut part = base.into_part(tokens, ty, Step::Index(index.tokens));
            part.place.iter_mut().for_each(|place| place.is_assignable &= !is_lost);
            return Operand { swizzle: picked, ..part };
        }
        if position.is_none() && base.value.is_none() {
            // naga keeps the value in a variable, in order to index it.
            self.count_variable(base.tokens.start, &base.ty);
        }
        let whole = base.ty.clone();
        let within =
            position.filter(|&at| whole.part_count().is_some_and(|count| (0..count as i64).contains(&at)));
        let looks_constant = base.looks_constant;
        let part =
            self.apply(tokens, ty, &[base, index], |values| values[0].part(&whole, within? as usize), |_| {});
        Operand { looks_constant, ..part }
    }

    fn member(&mut self, base: Operand, name: usize, is_pointer: bool) -> Operand {
        let (tokens, text) = (base.tokens.start..self.at, self.source.text(name));
        let (whole, looks_constant) = (base.ty.clone(), base.looks_constant);
        match whole {
            Type::Unknown => return Operand::unknown(tokens),
            Type::Struct(ref declared) => {
                if let Some(index) = declared.members.iter().position(|(member, _)| member == text) {
                    let ty = declared.members[index].1.clone();
                    if base.reference.is_some() {
                        return base.into_part(tokens, ty, Step::Member(name));
                    }
                    let part =
                        self.apply(tokens, ty, &[base], |values| values[0].part(&whole, index), |_| {});
                    return Operand { looks_constant, ..part };
                }
            }
            Type::Numbers(size @ 2.., scalar) => {
                if let Some(lanes) = swizzle(text, size) {
                    let ty = Type::Numbers(lanes.len(), scalar);
                    if base.reference.is_some() {
                        return self.pick(base, tokens, ty, lanes, is_pointer);
                    }
                    let evaluate =
                        |values: &[&Value]| Some(lanes.iter().map(|&it| values[0].lane(it)).collect());
                    return self.apply(tokens, ty, &[base], evaluate, |_| {});
                }
            }
            _ => {}
        }
        let members = match whole {
            Type::Struct(declared) => declared.members.iter().map(|(member, _)| member.clone()).collect(),
            _ => Vec::new(),
        };
        self.report(name..name + 1, Kind::NoMember(members), format!("this value has no member `{text}`"));
        Operand::unknown(tokens)
    }

    /// A swizzle of a reference.
    fn pick(
        &mut self,
        base: Operand,
        tokens: Range<usize>,
        ty: Type,
        lanes: Vec<usize>,
        is_pointer: bool,
    ) -> Operand {
        if is_pointer && lanes.len() > 1 {
            let whole = super::Piece::Kept(base.tokens.clone());
            self.replace(base.tokens.clone(), &["(*".into(), whole, ")".into()]);
        }
        let swizzle = match &base.swizzle {
            Some((vector, outer)) => Some((vector.clone(), lanes.iter().map(|&lane| outer[lane]).collect())),
            None => (lanes.len() > 1).then(|| (base.tokens.clone(), lanes)),
        };
        let name = tokens.end - 1;
        Operand { swizzle, ..base.into_part(tokens, ty, Step::Member(name)) }
    }

    pub(super) fn dereference(&mut self, tokens: Range<usize>, pointer: Operand) -> Operand {
        match pointer.ty {
            Type::Pointer(space, target) => Operand {
                reference: Some(space),
                place: pointer.place,
                ..Operand::runtime(tokens, Type::clone(&target))
            },
            Type::Unknown => Operand::unknown(tokens),
            other => {
                self.error(tokens.clone(), format!("`*` takes a pointer, and this is of type `{other}`"))
                    .hint("leave the `*` out");
                Operand::unknown(tokens)
            }
        }
    }

    pub(super) fn address(&mut self, tokens: Range<usize>, operand: Operand) -> Operand {
        match operand.reference {
            _ if operand.ty.is_unknown() => {}
            Some(_) if operand.place.as_ref().is_some_and(|place| place.is_in_vector) => {
                self.error(tokens.clone(), "a component of a vector has no address")
                    .hint("pass a pointer to the whole vector, or to a copy of the component in a `var`");
            }
            Some(space) => {
                let ty = Type::Pointer(space, operand.ty.into());
                return Operand { place: operand.place, ..Operand::runtime(tokens, ty) };
            }
            None => {
                self.error(tokens.clone(), "`&` takes a variable, or a part of one")
                    .hint("copy the value into a `var`, and take the address of that");
            }
        }
        Operand::unknown(tokens)
    }
}

impl Operand {
    /// The reference to a part of what this one refers to.
    fn into_part(self, tokens: Range<usize>, ty: Type, step: Step) -> Self {
        let mut place = self.place;
        if let Some(place) = &mut place {
            place.is_in_vector |= matches!(self.ty, Type::Numbers(..));
            place.steps.push(step);
        }
        Self { reference: self.reference, place, ..Self::runtime(tokens, ty) }
    }
}
