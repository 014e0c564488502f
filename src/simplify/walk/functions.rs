//! Functions, and what they cost once a driver has inlined every call.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::attributes::Attributes;
use super::operand::Operand;
use super::pointers::Access;
use super::{Parsed, Piece, Symbol, Walk};
use crate::limits::{WGSL_INLINED_TERMS, WGSL_VARIABLE_BYTES};
use crate::scan::names::Item;
use crate::simplify::types::{Space, Type};

/// What is learnt from reading a function. Variables and parameters are known by the tokens that declare them.
#[derive(Default)]
pub struct Body {
    pub name: usize,
    pub result: Option<Type>,
    /// Its operands and statements, and those of its callees at each call.
    pub terms: u64,
    /// The bytes of its arrays and structs, and those of its callees at each call.
    pub bytes: u64,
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

    fn parameter(&mut self) -> Parsed<(usize, Type)> {
        self.attributes()?;
        let name = self.word()?;
        self.expect(":")?;
        let ty = self.ty()?;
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
        if let Some(result) = self.body.result.as_ref().filter(|ty| ty.is_constructible()) {
            let closing = self.at - 1..self.at;
            self.replace(closing, &[Piece::New(format!("return {result}();}}"))]);
        }
        Ok(())
    }

    /// A driver moves an array or a struct one number at a time.
    pub(super) fn count_copy(&mut self, ty: &Type) {
        if ty.is_aggregate() {
            self.body.terms = self.body.terms.saturating_add(ty.bytes() / 16);
        }
    }

    /// Scalars, vectors and matrices live in registers, and are counted as terms.
    pub(super) fn count_variable(&mut self, ty: &Type) {
        if ty.is_aggregate() {
            self.body.bytes = self.body.bytes.saturating_add(ty.bytes());
        }
        self.count_copy(ty);
    }

    pub(super) fn count_call(&mut self, callee: &Function) {
        self.body.terms = self.body.terms.saturating_add(callee.body.terms).min(WGSL_INLINED_TERMS + 1);
        self.body.bytes = self.body.bytes.saturating_add(callee.body.bytes);
    }

    /// Holds the entry point that has just been read to the limits.
    fn check_cost(&mut self) {
        let (source, at) = (self.source, self.body.name);
        let name = source.text(at);
        let reached = source.reach(source.globals.get(name).copied());
        let private =
            reached.iter().filter_map(|&item| match self.symbols.get(&source.items[item].name?)? {
                Symbol::Value(Operand { reference: Some(Space::Private), ty, .. }) => Some(ty.bytes()),
                _ => None,
            });
        let bytes = private.fold(self.body.bytes, u64::saturating_add);
        if bytes > WGSL_VARIABLE_BYTES {
            let message = format!(
                "`{name}` needs {bytes} bytes of private and function variables, and the limit is {WGSL_VARIABLE_BYTES}"
            );
            self.error(at..at + 1, message).hint(
                "each invocation has its own, and a function's count again at each call; \
                 keep large arrays in a `var<storage>` buffer",
            );
        } else if self.body.terms > WGSL_INLINED_TERMS {
            let message = format!(
                "`{name}` passes the limit of {WGSL_INLINED_TERMS} terms once every call is written out in place"
            );
            self.error(at..at + 1, message)
                .hint("drivers inline every call; call a large function from one place, in a loop");
        }
    }
}
