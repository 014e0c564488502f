//! Calls: tells constructors, built-in functions and the author's functions apart.

use std::ops::Range;

use super::builtins::is_function;
use super::functions::Function;
use super::operand::{Operand, any_unknown};
use super::spelling::is_type;
use super::{Kind, Parsed, Symbol, Walk};
use crate::syntax::Role;
use crate::tokens;

/// A call whose arguments have been read.
pub struct Call<'a> {
    pub name: &'a str,
    pub tokens: Range<usize>,
    pub arguments: Vec<Operand>,
}

impl Call<'_> {
    /// The token of its name.
    pub fn callee(&self) -> Range<usize> {
        self.tokens.start..self.tokens.start + 1
    }

    pub fn unknown(&self) -> Option<Operand> {
        Some(Operand::unknown(self.tokens.clone()))
    }
}

impl<'a> Walk<'a> {
    /// Whether the word that comes next starts a call.
    pub(super) fn is_call(&self) -> bool {
        let next = self.source.tokens.get(self.at + 1);
        next.is_some_and(|next| next.kind == tokens::Kind::Open && matches!(next.text, "(" | "<"))
    }

    /// Reads a call, and returns its result if it has one.
    pub(super) fn call(&mut self) -> Parsed<Option<Operand>> {
        let (start, name) = (self.at, self.peek());
        let symbol = self.symbol(start);
        if matches!(symbol, Some(Symbol::Type(_))) || symbol.is_none() && is_type(name) {
            let spelled = self.spelled()?;
            let call = self.arguments(start)?;
            return Ok(Some(self.construct(call.tokens, spelled, call.arguments)));
        }
        self.at += 1;
        let mut template = Vec::new();
        if symbol.is_none() && name == "bitcast" && self.eat_template() {
            template = self.list(">", Self::ty)?;
        } else if symbol.is_none() && !is_function(name) && self.eat_template() {
            self.at = self.source.skip_brackets(self.at - 1).min(self.end);
        }
        let mut call = self.arguments(start)?;
        Ok(match symbol {
            Some(Symbol::Function(function)) => self.call_function(&function, call),
            Some(Symbol::Value(_)) => {
                self.error(call.callee(), format!("`{name}` is not a function here"))
                    .hint("a variable or parameter of that name hides it; rename that");
                call.unknown()
            }
            Some(_) => call.unknown(),
            None if name != "bitcast" => self.call_builtin(call),
            None if template.len() != 1 => {
                self.error(call.callee(), "`bitcast` needs the type to make")
                    .hint("write `bitcast<u32>(…)`, for example");
                call.unknown()
            }
            None if !self.has_arguments(&call, 1..2) => call.unknown(),
            None => Some(self.bitcast(call.tokens, template.remove(0), call.arguments.remove(0))),
        })
    }

    fn arguments(&mut self, start: usize) -> Parsed<Call<'a>> {
        self.expect("(")?;
        let arguments = self.list(")", Self::value)?;
        Ok(Call { name: self.source.text(start), tokens: start..self.at, arguments })
    }

    /// Whether a call has a number of arguments in `counts`, all of known types. A wrong number is reported.
    pub(super) fn has_arguments(&mut self, call: &Call, counts: Range<usize>) -> bool {
        let (name, given) = (call.name, call.arguments.len());
        if !counts.contains(&given) {
            let plural = if given == 1 { "" } else { "s" };
            let hint = match name {
                "atan" => "for two, write `atan2(y, x)`".into(),
                "textureSample" => "write `textureSample(texture, sampler, coordinates)`".into(),
                "textureLoad" => {
                    "write `textureLoad(texture, texel, level)`; a storage texture takes no level".into()
                }
                _ => format!("it takes {}", counts.start),
            };
            self.error(call.callee(), format!("`{name}` does not take {given} argument{plural}")).hint(hint);
        }
        counts.contains(&given) && !any_unknown(&call.arguments)
    }

    fn call_function(&mut self, function: &Function, mut call: Call) -> Option<Operand> {
        let result = function.result.clone().map(|ty| Operand::runtime(call.tokens.clone(), ty));
        let (needed, given) = (function.parameters.len(), call.arguments.len());
        if needed != given {
            let (name, plural) = (call.name, if needed == 1 { "" } else { "s" });
            self.report(
                call.tokens,
                Kind::Call(self.source.tokens[function.body.name].range()),
                format!("`{name}` takes {needed} argument{plural}, and is given {given}"),
            );
            return result;
        }
        for (argument, (_, ty)) in call.arguments.iter_mut().zip(&function.parameters) {
            self.settle_as(argument, ty);
        }
        self.count_call(function);
        if !any_unknown(&call.arguments) {
            self.inherit_samplings(function, &call);
            self.pass_pointers(function, &call);
        }
        result
    }

    /// Reads a call that is a statement.
    pub(super) fn call_statement(&mut self) -> Parsed {
        let (at, name) = (self.at, self.peek());
        let has_result = self.call()?.is_some_and(|result| !result.ty.is_unknown());
        let must_use = match self.source.roles[at] {
            Role::Refers(declaration) => match self.symbols.get(&declaration) {
                Some(Symbol::Function(function)) => function.must_use,
                _ => true,
            },
            _ => !name.starts_with("atomic"),
        };
        if has_result && must_use {
            self.error(at..at + 1, format!("the result of `{name}` is not used"))
                .hint(format!("keep it with `let result = {name}(…);`, or drop it with `_ = {name}(…);`"));
        }
        Ok(())
    }
}
