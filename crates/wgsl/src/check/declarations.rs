//! Declarations of types, constants, overrides and variables.

use super::{Binding, Checker, NamedValue, Phase, Place, Symbol};
use crate::syntax::{Declaration, DeclarationKind, ExpressionId, Item, ItemKind, Role, TypedName};
use crate::types::{AddressSpace, Layout, Scalar, Type};
use crate::value::{Number, Value};

impl Checker<'_> {
    pub(super) fn item(&mut self, item: &Item) {
        let attributes = self.attributes(&item.attributes);
        match (&item.kind, item.name) {
            (ItemKind::Function(function), Some(name)) => self.function(name, function, &attributes),
            (ItemKind::Struct(members), Some(name)) => self.structure(name, members),
            (&ItemKind::Alias(ty), Some(name)) => {
                let ty = self.ty(ty);
                self.declare(name, Symbol::Type(ty));
            }
            (ItemKind::Declaration(declaration), _) => {
                self.declaration(declaration, attributes.group.zip(attributes.binding));
            }
            (&ItemKind::Assertion(condition), _) => self.assertion(condition),
            _ => {}
        }
    }

    fn structure(&mut self, name: usize, declared: &[TypedName]) {
        let mut members = Vec::new();
        let mut layouts = Vec::new();
        for member in declared {
            let attributes = self.attributes(&member.attributes);
            let ty = self.ty(member.ty);
            let natural = ty.layout();
            layouts.push(Layout {
                size: natural.size.max(attributes.size.unwrap_or(0).into()),
                alignment: natural.alignment.max(attributes.align.unwrap_or(1).into()),
            });
            members.push((self.tree.text(member.name).to_owned(), ty));
        }
        if !members.iter().any(|(_, ty)| ty.is_unknown()) {
            let ty = Type::structure(self.tree.text(name), members, Layout::of_members(layouts));
            self.declare(name, Symbol::Type(ty));
        }
    }

    /// Checks the condition of a `const_assert`.
    pub(super) fn assertion(&mut self, condition: ExpressionId) {
        self.value(condition);
        self.require_phase(condition, Phase::Constant);
        self.convert(condition, &Type::BOOL);
        if self[condition].numbers().iter().any(|holds| !holds.is_true()) {
            self.error(condition, "this `const_assert` is false");
        }
    }

    /// Checks a `const`, an `override`, a `let` or a `var`.
    pub(super) fn declaration(&mut self, declaration: &Declaration, binding: Option<Binding>) {
        let named = match declaration.kind {
            DeclarationKind::Const => self.constant(declaration),
            DeclarationKind::Override => self.overridable(declaration),
            DeclarationKind::Let => {
                let mut named = self.initialize(declaration, Phase::Runtime);
                named.place = declaration.value.and_then(|value| self[value].target());
                Some(named)
            }
            DeclarationKind::Var => self.variable(declaration, binding),
        };
        self.declare(declaration.name, named.map_or(Symbol::Unknown, Symbol::Value));
    }

    /// Checks the type and the initializer of a declaration. If it states no type, it gets a concrete one.
    fn initialize(&mut self, declaration: &Declaration, latest: Phase) -> NamedValue {
        let stated = declaration.ty.map(|ty| self.ty(ty));
        let Some(value) = declaration.value else {
            return NamedValue::new(declaration.kind, stated.unwrap_or(Type::Unknown), None);
        };
        self.value(value);
        self.require_phase(value, latest);
        let ty = stated.unwrap_or_else(|| self[value].ty.concrete());
        self.use_as(value, &ty);
        NamedValue::new(declaration.kind, ty, Some(value))
    }

    /// A `const` may stay abstract, and its value is materialized only where it is used.
    fn constant(&mut self, declaration: &Declaration) -> Option<NamedValue> {
        let stated = declaration.ty.map(|ty| self.ty(ty));
        let value = declaration.value?;
        self.value(value);
        self.require_phase(value, Phase::Constant);
        if let Some(ty) = stated {
            self.convert(value, &ty);
        }
        let mut named = NamedValue::new(declaration.kind, self[value].ty.clone(), Some(value));
        named.value = self[value].value.clone();
        Some(named)
    }

    fn overridable(&mut self, declaration: &Declaration) -> Option<NamedValue> {
        let name = self.tree.text(declaration.name);
        let given = self.overrides.unwrap_or_default().iter().find(|(other, _)| *other == name);
        self.is_unevaluated = given.is_some();
        let mut named = self.initialize(declaration, Phase::Override);
        self.is_unevaluated = false;
        if self.overrides.is_some() && given.is_none() && declaration.value.is_none() {
            self.error(declaration.name, format!("the override `{name}` has no value"));
        }
        let Type::Numbers(1, scalar) = named.ty else {
            if !named.ty.is_unknown() {
                let message = format!("an override is one number or `bool`, and this is `{}`", named.ty);
                self.error(declaration.name, message).hint("declare an override for each number");
            }
            return None;
        };
        if let Some(&(_, given)) = given {
            named.value = convert_override(given, scalar).map(Value::from);
            if named.value.is_none() {
                self.error(
                    declaration.name,
                    format!("`{name}` is of type `{scalar}`, which cannot hold {given}"),
                );
            }
        } else if self.overrides.is_some() {
            named.value = declaration.value.and_then(|default| self[default].value.clone());
        }
        Some(named)
    }

    fn variable(&mut self, declaration: &Declaration, binding: Option<Binding>) -> Option<NamedValue> {
        let name = declaration.name;
        let is_local = self.tree.roles[name] != Role::Global;
        let space = match declaration.template[..] {
            [] if is_local => Some(AddressSpace::Function),
            // Only a texture or a sampler may state no address space here. The next compiler reports any other.
            [] => Some(AddressSpace::Private),
            [space, ref rest @ ..] => self.address_space(space, rest),
        };
        let mut named = self.initialize(declaration, if is_local { Phase::Runtime } else { Phase::Override });
        if is_local && !named.ty.is_constructible() {
            self.error(name, format!("a local `var` cannot have the type `{}`", named.ty))
                .hint("name textures, samplers and pointers with `let`, and give an array its length");
            return None;
        }
        if !matches!(space?, AddressSpace::Storage { .. }) {
            self.limit_arrays(name, &named.ty);
        }
        if !named.ty.is_handle() {
            named.space = space;
        }
        named.place = Some(Place::new(name));
        named.binding = binding;
        Some(named)
    }
}

/// Converts a pipeline's value for an override as WebGPU does, unless it is out of range.
fn convert_override(given: f64, scalar: Scalar) -> Option<Number> {
    match scalar {
        Scalar::I32 | Scalar::U32 => Number::Integer(given as i64).convert(Scalar::AbstractInt, scalar),
        Scalar::Bool => Some(Number::from(given != 0.0)),
        _ => Number::rounded(given, scalar),
    }
}
