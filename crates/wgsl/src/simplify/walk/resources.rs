//! Makes wgpu work out the `auto` layout that WebGPU specifies.
//!
//! WebGPU counts a variable as used if the entry point mentions it at all, and naga only if it survives as an
//! expression. So the entry point of a stage first calls a function that uses each in a way that both count.

use std::fmt::Write as _;

use super::calls::Call;
use super::functions::Function;
use super::operand::Operand;
use super::{Symbol, Walk};
use crate::simplify::Sampling;
use crate::simplify::types::{Scalar, Texels, Texture, Type};
use crate::syntax::Role;

impl Walk<'_> {
    pub(super) fn note_sampling(&mut self, texture: &Operand, sampler: &Operand) {
        if let (Some(texture), Some(sampler)) = (&texture.place, &sampler.place) {
            self.note_pair((texture.root, sampler.root));
        }
    }

    fn note_pair(&mut self, pair: (usize, usize)) {
        let is_global = |at: usize| self.source.roles[at] == Role::Global;
        let noted = if is_global(pair.0) && is_global(pair.1) {
            &mut self.samplings
        } else {
            &mut self.body.samplings
        };
        noted.insert(pair);
    }

    /// Notes what `callee` samples through its parameters.
    pub(super) fn inherit_samplings(&mut self, callee: &Function, call: &Call) {
        if !self.can_afford(callee.body.samplings.len(), call.callee()) {
            return;
        }
        let argument =
            |root: usize| match callee.parameters.binary_search_by_key(&root, |parameter| parameter.0) {
                Ok(index) => call.arguments[index].place.as_ref().map(|place| place.root),
                Err(_) => Some(root),
            };
        let pairs = callee.body.samplings.iter();
        pairs
            .filter_map(|&(texture, sampler)| argument(texture).zip(argument(sampler)))
            .for_each(|pair| self.note_pair(pair));
    }

    /// Writes the function that uses the bound variables among the items `reached`.
    pub(super) fn write_uses(&mut self, reached: &[usize]) {
        let sampling = |(texture, sampler): &(usize, usize)| {
            Some(Sampling { texture: *self.bindings.get(texture)?, sampler: *self.bindings.get(sampler)? })
        };
        self.out.samplings = self.samplings.iter().filter_map(sampling).collect();
        let bound: Vec<_> = reached
            .iter()
            .filter_map(|&item| self.source.items[item].name)
            .filter_map(|at| {
                let Symbol::Value(variable) = self.symbols.get(&at)? else { return None };
                Some((*self.bindings.get(&at)?, self.name(at), variable.clone()))
            })
            .collect();
        let mut samplers: Vec<_> = bound.iter().map(|(binding, name, _)| (*binding, name.clone())).collect();
        let (mut declarations, mut uses) = (String::new(), String::new());
        for (binding, name, variable) in bound {
            _ = write!(uses, "_={}{name};", if variable.reference.is_some() { "&" } else { "" });
            let Type::Texture(texture) = &variable.ty else { continue };
            let is_sampled = self.out.samplings.iter().any(|sampling| sampling.texture == binding);
            if is_sampled || texture.texels != Texels::Sampled || texture.scalar != Scalar::F32 {
                continue;
            }
            self.out.unsampled.push(binding);
            let elsewhere = self.stage.map_or(&[][..], |stage| stage.samplings);
            let Some(&Sampling { sampler, .. }) = elsewhere.iter().find(|it| it.texture == binding) else {
                continue;
            };
            let index = samplers.iter().position(|(binding, _)| *binding == sampler).unwrap_or_else(|| {
                let name = self.naming.fresh();
                _ = write!(declarations, "@group({})@binding({})var {name}:sampler;", sampler.0, sampler.1);
                samplers.push((sampler, name));
                samplers.len() - 1
            });
            uses += &never_run_sampling(&name, texture, &samplers[index].1);
        }
        self.added.write(&format!("{declarations}fn {}(){{{uses}}}\n", self.naming.uses()), 0..0);
    }
}

fn never_run_sampling(name: &str, texture: &Texture, sampler: &str) -> String {
    let coordinates = Type::Numbers(texture.coordinates(), Scalar::F32);
    let layer = if texture.is_arrayed { "0," } else { "" };
    format!("if false{{_=textureSampleLevel({name},{sampler},{coordinates}(),{layer}0f);}}")
}
