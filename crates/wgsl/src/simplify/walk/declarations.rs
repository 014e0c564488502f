//! Declarations of types, constants, overrides and variables.

use super::operand::{Operand, Phase};
use super::pointers::{Place, Route};
use super::{Parsed, Symbol, Unexpected, Walk};
use crate::simplify::types::{Layout, Scalar, Space, Type};
use crate::simplify::value::{Number, Value};
use crate::syntax::Item;

impl Walk<'_> {
    /// A declaration or a directive at module scope.
    pub(super) fn declaration(&mut self, item: &Item) -> Parsed {
        let attributes = self.attributes()?;
        match self.peek() {
            "fn" => return self.function(item, &attributes),
            "struct" => return self.structure(),
            "enable" | "diagnostic" => self.at = self.end - 1,
            "requires" => self.requirements()?,
            "const" => self.constant()?,
            "const_assert" => return self.assertion(),
            "override" => return self.overridable(item),
            "alias" => {
                self.at += 1;
                let name = self.word()?;
                self.expect("=")?;
                let ty = self.ty()?;
                self.symbols.insert(name, Symbol::Type(ty));
            }
            "var" => {
                let name = self.variable(Phase::Override)?;
                self.bindings.extend(attributes.binding().map(|binding| (name, binding)));
            }
            _ => {}
        }
        self.expect(";")
    }

    /// naga refuses the names of the language features that it lacks, so those that are made up for here go.
    fn requirements(&mut self) -> Parsed {
        self.at += 1;
        loop {
            let at = self.word()?;
            if matches!(self.source.text(at), "unrestricted_pointer_parameters" | "swizzle_assignment") {
                self.replace(at..at + 1, &["pointer_composite_access".into()]);
            }
            if !self.eat(",") || self.peek() == ";" {
                return Ok(());
            }
        }
    }

    fn structure(&mut self) -> Parsed {
        self.at += 1;
        let name = self.word()?;
        self.expect("{")?;
        let mut layouts = Vec::new();
        let members = self.list("}", |walk| {
            let attributes = walk.attributes()?;
            let member = walk.source.text(walk.word()?);
            walk.expect(":")?;
            let ty = walk.ty()?;
            layouts.push(attributes.layout(&ty));
            Ok((member.to_owned(), ty))
        })?;
        if !members.iter().any(|(_, ty)| ty.is_unknown()) {
            self.symbols.insert(
                name,
                Symbol::Type(Type::structure(self.name(name), members, Layout::of_members(layouts))),
            );
        }
        Ok(())
    }

    /// Reads `name` or `name: type`.
    pub(super) fn typed_name(&mut self) -> Parsed<(usize, Option<Type>)> {
        let name = self.word()?;
        Ok((name, if self.eat(":") { Some(self.ty()?) } else { None }))
    }

    /// Reads the value of a declaration, and gives it the stated type or else a concrete one.
    pub(super) fn initial_value(&mut self, ty: Option<&Type>, latest: Phase) -> Parsed<Operand> {
        let mut value = self.value()?;
        self.require_phase(&mut value, latest);
        let ty = ty.cloned().unwrap_or_else(|| value.ty.concrete());
        self.settle_as(&mut value, &ty);
        Ok(Operand { ty, ..value })
    }

    /// A `const`. Each use gets its value, so the declaration is not needed.
    pub(super) fn constant(&mut self) -> Parsed {
        self.at += 1;
        let (name, ty) = self.typed_name()?;
        self.expect("=")?;
        let mut value = self.value()?;
        self.require_phase(&mut value, Phase::Constant);
        if let Some(ty) = ty {
            self.convert(&mut value, &ty);
        }
        if value.value.is_some() {
            self.drop_declaration(name);
        }
        self.symbols.insert(name, Symbol::Value(Operand { constant: Some(name), ..value }));
        Ok(())
    }

    /// Drops the `const` or `let` of `name` that has just been read. For checks the name stays, as naga knows
    /// which names are reserved or taken.
    pub(super) fn drop_declaration(&mut self, name: usize) {
        if self.is_for_checks {
            self.replace(name + 1..self.at, &["=0".into()]);
        } else {
            let is_in_header = self.source.before(name - 1) == "(";
            self.replace(name - 1..self.at + usize::from(!is_in_header && self.peek() == ";"), &[]);
        }
    }

    /// A `const_assert`, with its semicolon.
    pub(super) fn assertion(&mut self) -> Parsed {
        let start = self.at;
        self.at += 1;
        let mut claim = self.value()?;
        self.expect(";")?;
        self.require_phase(&mut claim, Phase::Constant);
        self.convert(&mut claim, &Type::BOOL);
        if claim.numbers().iter().any(|holds| !holds.is_true()) {
            self.error(claim.tokens, "this `const_assert` is false");
        }
        self.replace(start..self.at, &[if self.is_for_checks { "const_assert true;" } else { "" }.into()]);
        Ok(())
    }

    fn overridable(&mut self, item: &Item) -> Parsed {
        self.at += 1;
        let (name, mut ty) = self.typed_name()?;
        let constants = self.stage.map_or(&[][..], |stage| stage.constants);
        let given =
            constants.iter().find(|(other, _)| *other == self.source.text(name)).map(|&(_, value)| value);
        let mut value = None;
        if self.eat("=") {
            self.is_skipped = given.is_some();
            let default = self.initial_value(ty.as_ref(), Phase::Override)?;
            self.is_skipped = false;
            (ty, value) = (Some(default.ty), default.value);
        } else if self.stage.is_some() && given.is_none() {
            self.error(name..name + 1, format!("the override `{}` has no value", self.source.text(name)));
        }
        let ty = ty.ok_or(Unexpected)?;
        self.expect(";")?;
        let Type::Numbers(1, scalar) = ty else {
            if !ty.is_unknown() {
                self.error(
                    name..name + 1,
                    format!("an override is one number or `bool`, and this is `{ty}`"),
                )
                .hint("declare an override for each number");
            }
            return Ok(());
        };
        if let Some(given) = given {
            value = self.given_value(name, given, scalar);
        }
        if let (None, Some(default)) = (given, &value) {
            let number = match default.lane(0) {
                Number::Integer(number) => number as f64,
                Number::Float(number) => number,
            };
            self.out.defaults.push((self.source.text(name).into(), number));
        }
        if self.stage.is_none() {
            value = None;
        } else if value.is_some() {
            self.replace(item.tokens.clone(), &[]);
        }
        let operand = Operand { phase: Phase::Override, value, ..Operand::runtime(name..name + 1, ty) };
        self.symbols.insert(name, Symbol::Value(operand));
        Ok(())
    }

    /// Converts a pipeline's value for an override as WebGPU does.
    fn given_value(&mut self, name: usize, given: f64, scalar: Scalar) -> Option<Value> {
        let number = match scalar {
            Scalar::I32 | Scalar::U32 => Number::Integer(given as i64).convert(Scalar::AbstractInt, scalar),
            Scalar::Bool => Some(Number::from(given != 0.0)),
            _ => Number::rounded(given, scalar),
        };
        if number.is_none() {
            let message =
                format!("`{}` is of type `{scalar}`, which cannot hold {given}", self.source.text(name));
            self.error(name..name + 1, message);
        }
        number.map(Value::from)
    }

    /// A `var`, whose initial value may be evaluated as late as `latest`. Returns the token of its name.
    pub(super) fn variable(&mut self, latest: Phase) -> Parsed<usize> {
        self.at += 1;
        let is_local = latest == Phase::Runtime;
        // naga reports a variable at module scope that needs an address space and states none.
        let mut space = Some(if is_local { Space::Function } else { Space::Private });
        if self.eat_template() {
            let word = self.word()?;
            space = self.space(word)?;
            self.eat(",");
            self.expect(">")?;
        }
        let (name, mut ty) = self.typed_name()?;
        if self.eat("=") {
            ty = Some(self.initial_value(ty.as_ref(), latest)?.ty);
        }
        let ty = ty.ok_or(Unexpected)?;
        let symbol = match space {
            _ if is_local && !ty.is_constructible() => {
                self.error(name..name + 1, format!("a local `var` cannot have the type `{ty}`"))
                    .hint("name textures, samplers and pointers with `let`, and give an array its length");
                Symbol::Unknown
            }
            Some(space) => {
                if !matches!(space, Space::Storage { .. }) {
                    self.limit_arrays(name..name + 1, &ty);
                }
                if is_local {
                    self.count_variable(name, &ty);
                }
                let own = self.name(name);
                let route = if is_local { Route::Pointer(format!("&{own}")) } else { Route::Global(own) };
                let place = Some(Place::new(name, space, &ty, route));
                let reference = (!ty.is_handle()).then_some(space);
                Symbol::Value(Operand { reference, place, ..Operand::runtime(name..name + 1, ty) })
            }
            None => Symbol::Unknown,
        };
        self.symbols.insert(name, symbol);
        Ok(name)
    }
}
