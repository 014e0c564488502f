//! Functions.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::attributes::Attributes;
use super::cost::Cost;
use super::operand::Operand;
use super::pointers::Access;
use super::{Parsed, Piece, Symbol, Walk};
use crate::simplify::types::Type;
use crate::syntax::Item;

/// What is learnt from reading a function. Variables and parameters are known by the tokens that declare
/// them.
#[derive(Default)]
pub struct Body {
    pub name: usize,
    pub result: Option<Type>,
    pub cost: Cost,
    /// The semicolon of the latest `return`.
    pub last_return: usize,
    /// What it does to the variables that pointers may reach, and through its own pointer parameters.
    pub accesses: BTreeMap<usize, Access>,
    /// Each texture and sampler that it uses together, if one of them is a parameter.
    pub samplings: BTreeSet<(usize, usize)>,
    /// Whether naga gets only the copies of it, since it takes a pointer that naga allows to no function.
    pub is_replaced: bool,
}

pub struct Function {
    pub parameters: Vec<(usize, Type)>,
    pub result: Option<Type>,
    pub must_use: bool,
    /// The token of its opening brace.
    pub opening: usize,
    pub body: Body,
}

impl Walk<'_> {
    pub(super) fn function(&mut self, item: &Item, attributes: &Attributes) -> Parsed {
        self.at += 1;
        let name = self.word()?;
        self.expect("(")?;
        let parameters = self.list(")", Self::parameter)?;
        let mut result = None;
        if self.eat("->") {
            self.attributes()?;
            result = Some(self.ty()?);
        }
        let is_foreign = |(_, ty): &(usize, Type)| matches!(ty, Type::Pointer(space, _) if !space.is_own());
        let is_replaced = parameters.iter().any(is_foreign) && !attributes.is_entry_point;
        self.body = Body { name, result: result.clone(), is_replaced, ..Body::default() };
        if attributes.must_use && result.is_none() {
            self.error(name..name + 1, "only a function that returns a value can be `@must_use`");
        }
        let mut opening = self.at;
        self.filtered(|walk| {
            opening = walk.at;
            walk.function_body()
        })?;
        if attributes.is_entry_point {
            self.check_cost();
            if self.stage.is_some() {
                self.replace(opening..opening + 1, &[Piece::New(format!("{{{}();", self.naming.uses()))]);
            }
        } else if is_replaced {
            self.copy_to_check(name, &parameters);
            // The name stays, for naga to check.
            self.replace(item.tokens.clone(), &["fn".into(), Piece::Kept(name..name + 1), "(){}".into()]);
        }
        let (body, must_use) = (std::mem::take(&mut self.body), attributes.must_use);
        self.symbols.insert(
            name,
            Symbol::Function(Rc::new(Function { parameters, result, must_use, opening, body })),
        );
        Ok(())
    }

    pub(super) fn is_in_function(&self) -> bool {
        self.source.item_around(self.end - 1).is_some_and(|item| self.source.text(item.keyword) == "fn")
    }

    fn parameter(&mut self) -> Parsed<(usize, Type)> {
        self.attributes()?;
        let name = self.word()?;
        self.expect(":")?;
        let ty = self.ty()?;
        self.limit_arrays(name..name + 1, &ty);
        let place = self.parameter_place(name, &ty, self.name(name));
        self.symbols
            .insert(name, Symbol::Value(Operand { place, ..Operand::runtime(name..name + 1, ty.clone()) }));
        Ok((name, ty))
    }

    pub(super) fn function_body(&mut self) -> Parsed {
        self.expect("{")?;
        self.statements()?;
        // naga wants a `return` even after a loop that never ends without one. The compiler refuses a
        // function that can reach this one.
        let is_wanted = self.is_for_checks || self.body.last_return + 2 != self.at;
        if let Some(result) = self.body.result.as_ref().filter(|ty| is_wanted && ty.is_constructible()) {
            let closing = self.at - 1..self.at;
            self.replace(closing, &[Piece::New(format!("return {result}();}}"))]);
        }
        Ok(())
    }
}
