//! The author's functions, and which textures they sample with which samplers.

use std::rc::Rc;

use super::arguments::Call;
use super::attributes::Attributes;
use super::{Checker, FunctionInfo, NamedValue, Place, Symbol};
use crate::syntax::{DeclarationKind, Function, Role, TypedName};
use crate::types::Type;

impl Checker<'_> {
    pub(super) fn function(&mut self, name: usize, function: &Function, attributes: &Attributes) {
        self.function.name = name;
        self.function.must_use = attributes.must_use;
        self.function.is_entry_point = attributes.is_entry_point;
        self.function.workgroup_size = attributes.workgroup_size;
        function.parameters.iter().for_each(|parameter| self.parameter(parameter));
        self.attributes(&function.result_attributes);
        self.function.result = function.result.map(|ty| self.ty(ty));
        if attributes.must_use && function.result.is_none() {
            self.error(name, "only a function that returns a value can be `@must_use`");
        }
        self.block(&function.body);
        let checked = std::mem::take(&mut self.function);
        self.declare(name, Symbol::Function(Rc::new(checked)));
    }

    fn parameter(&mut self, parameter: &TypedName) {
        self.attributes(&parameter.attributes);
        let ty = self.ty(parameter.ty);
        self.limit_arrays(parameter.name, &ty);
        let mut named = NamedValue::new(DeclarationKind::Let, ty.clone(), None);
        if ty.is_handle() || matches!(ty, Type::Pointer(..)) {
            named.place = Some(Place::new(parameter.name));
        }
        self.declare(parameter.name, Symbol::Value(named));
        self.function.parameters.push((parameter.name, ty));
    }

    /// Records that the present function uses a texture with a sampler. Each is a variable or a parameter.
    pub(super) fn note_sampling(&mut self, texture: usize, sampler: usize) {
        if self.tree.roles[texture] == Role::Global && self.tree.roles[sampler] == Role::Global {
            self.out.samplings.insert((texture, sampler));
        } else {
            self.function.samplings.insert((texture, sampler));
        }
    }

    /// Records what `callee` samples through its parameters, in terms of the arguments of a call.
    pub(super) fn inherit_samplings(&mut self, callee: &FunctionInfo, call: &Call) {
        if !self.out.reporter.spend(callee.samplings.len(), call.name_token) {
            return;
        }
        for &(texture, sampler) in &callee.samplings {
            let in_caller =
                |root: usize| match callee.parameters.binary_search_by_key(&root, |&(name, _)| name) {
                    Ok(index) => self[call.arguments[index]].target().map(|place| place.root),
                    Err(_) => Some(root),
                };
            if let (Some(texture), Some(sampler)) = (in_caller(texture), in_caller(sampler)) {
                self.note_sampling(texture, sampler);
            }
        }
    }
}
