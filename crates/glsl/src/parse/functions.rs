//! Reads the author's functions and the calls of all functions.

use super::types::TypeSpecifier;
use super::{GLOBAL_SCOPES, Parser, Symbol};
use crate::check::{Rules, builtin_names};
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::limits::{GLSL_OVERLOADS, WGSL_PARAMETERS};
use crate::token::{Origin, Token, TokenKind};
use crate::tree::{Direction, Expression, Function, FunctionId, Operation, Storage, Variable, Writes};
use crate::types::Type;

impl Parser<'_> {
    /// Reads a prototype or a definition, from its name on.
    pub(super) fn function(&mut self, result: TypeSpecifier) -> Result<(), Diagnostic> {
        let name = self.name()?;
        let result = result.sized(name.at)?;
        if result.is_sampler() {
            return Err(name.at.error("a function cannot return a sampler"));
        }
        let parameters = self.parameters()?;
        let id = self.overload(&name, result, &parameters)?;
        if self.eat(";") {
            return Ok(());
        }
        if self.scopes.len() > GLOBAL_SCOPES {
            let error = name.at.error("a function cannot be defined inside another");
            return Err(error.hint("a `}` may be missing before this"));
        }
        let function = &self.shader.functions[id];
        if function.body.is_some() {
            let error = name.at.error(format!("`{}` is defined twice with these parameters", name.text));
            return Err(error.label(function.at.span, "the first is here"));
        }
        self.expect("{")?;
        self.body(id, name.at, parameters)
    }

    /// Reads a parameter list. An unnamed parameter gets a token that is not a [`TokenKind::Word`], and so is
    /// never declared.
    fn parameters(&mut self) -> Result<Vec<(Token, Variable)>, Diagnostic> {
        self.expect("(")?;
        if self.peek().is("void") && self.peek_at(1).is(")") {
            self.advance();
        }
        let mut parameters = Vec::new();
        while !self.eat(")") {
            if !parameters.is_empty() {
                self.expect(",").map_err(|_| self.unexpected("`,` or `)`"))?;
            }
            let qualifiers = self.qualifiers()?;
            let first = self.peek().clone();
            let specifier = self.type_specifier()?;
            let is_named = self.peek().kind == TokenKind::Word;
            let name = if is_named { self.name()? } else { first.replaced(TokenKind::Symbol, "unnamed") };
            let ty = self.array_suffix(specifier)?.sized(name.at)?;
            let direction = match qualifiers.storage.as_ref().map_or("in", |word| &word.text) {
                "in" if ty != Type::Void => Direction::In,
                "out" if ty.is_storable() => Direction::Out,
                "inout" if ty.is_storable() => Direction::InOut,
                word => return Err(first.at.error(format!("a parameter cannot be `{word} {ty}`"))),
            };
            if parameters.len() == WGSL_PARAMETERS {
                return Err(name.at.error(format!("browsers take at most {WGSL_PARAMETERS} parameters")));
            }
            let variable = Variable::new(name.text.clone(), ty, name.at, Storage::Parameter(direction));
            parameters.push((name, Variable { is_const: qualifiers.is_const, ..variable }));
        }
        Ok(parameters)
    }

    /// The function with this name and these parameters, which is added unless a prototype has declared it.
    fn overload(
        &mut self,
        name: &Token,
        result: Type,
        parameters: &[(Token, Variable)],
    ) -> Result<FunctionId, Diagnostic> {
        let signature: Vec<_> = parameters.iter().map(|(_, variable)| variable.ty.clone()).collect();
        let direction = |(_, variable): &(Token, Variable)| match variable.storage {
            Storage::Parameter(direction) => direction,
            _ => Direction::In,
        };
        let directions: Vec<_> = parameters.iter().map(direction).collect();
        let id = self.shader.functions.len();
        match self.scopes[GLOBAL_SCOPES - 1].get_mut(&name.text) {
            Some(Symbol::Functions(overloads)) => {
                if let Some(&same) = overloads.iter().find(|other| self.signatures[**other] == signature) {
                    let earlier = &self.shader.functions[same];
                    if earlier.result == result && earlier.directions == directions {
                        return Ok(same);
                    }
                    let message =
                        format!("`{}` was declared with another result, or other `out`s", name.text);
                    return Err(name.at.error(message).label(earlier.at.span, "here"));
                }
                if overloads.len() == GLSL_OVERLOADS {
                    let message = format!("`{}` passes the limit of {GLSL_OVERLOADS} overloads", name.text);
                    return Err(name.at.error(message));
                }
                overloads.push(id);
            }
            _ => self.declare_in(GLOBAL_SCOPES - 1, name, Symbol::Functions(vec![id]))?,
        }
        self.signatures.push(signature);
        self.shader.functions.push(Function {
            name: name.text.clone(),
            at: name.at,
            result,
            directions,
            parameters: Vec::new(),
            body: None,
            // Assume so until its body has been read.
            has_effects: true,
            calls: Vec::new(),
            refusal: None,
        });
        Ok(id)
    }

    /// Reads a body from after its `{`. After an error in it, parsing resumes after its `}`.
    fn body(
        &mut self,
        id: FunctionId,
        at: Origin,
        parameters: Vec<(Token, Variable)>,
    ) -> Result<(), Diagnostic> {
        let first = self.next;
        let open = self.last();
        let function = &mut self.shader.functions[id];
        function.has_effects = function.directions.iter().any(|direction| *direction != Direction::In);
        function.at = at;
        self.function = Some(id);
        let body = self.scoped(|parser| {
            for (name, variable) in parameters {
                let parameter = parser.shader.variables.len();
                parser.shader.functions[id].parameters.push(parameter);
                match name.kind {
                    TokenKind::Word => drop(parser.declare_variable(&name, variable)?),
                    _ => parser.shader.variables.push(variable),
                }
            }
            // GLSL ES 1.00 lets the body declare a parameter's name again.
            parser.scoped(|parser| parser.statements_to_brace(open))
        });
        self.function = None;
        self.loops = 0;
        self.switches = 0;
        self.shader.functions[id].body = Some(match body {
            Ok(body) => body,
            Err(error) => {
                let mut depth = 1;
                let closes = |token: &Token| {
                    depth += i32::from(token.is("{")) - i32::from(token.is("}"));
                    depth == 0
                };
                let Some(length) = self.tokens[first..].iter().position(closes) else { return Err(error) };
                self.next = first + length + 1;
                match error.kind {
                    DiagnosticKind::Image => self.shader.functions[id].refusal = Some(error),
                    _ => self.diagnostics.push(error),
                }
                Vec::new()
            }
        });
        Ok(())
    }

    /// A call of the function `name`, the author's or built in.
    pub(super) fn call(
        &mut self,
        name: &Token,
        arguments: Vec<Expression>,
        at: Origin,
    ) -> Result<Expression, Diagnostic> {
        let is_builtin = || builtin_names().any(|known| name.is(known));
        let overloads = match self.lookup(&name.text) {
            Some(Symbol::Functions(overloads)) => overloads,
            _ if is_builtin() => return self.builtin(name, arguments, at),
            Some(_) => {
                return Err(name.at.error(format!("`{}` is a variable here, not a function", name.text)));
            }
            None => return Err(self.undeclared_function(name)),
        };
        let signatures = || overloads.iter().map(|id| &self.signatures[*id][..]);
        // The shader's overload wins, unless it needs conversions and a built-in one needs none.
        let id = match self.rules.best_overload(signatures(), &arguments) {
            Some((position, 0)) => overloads[position],
            Some((position, _)) if !Rules::has_exact_builtin(&name.text, &arguments) => overloads[position],
            _ if is_builtin() => return self.builtin(name, arguments, at),
            _ => {
                let error = Rules::no_overload(&name.text, signatures(), &arguments, at);
                return Err(error.declared_at(self.shader.functions[overloads[0]].at.span));
            }
        };
        let arguments = Rules::convert_arguments(arguments, &self.signatures[id]);
        for (position, argument) in arguments.iter().enumerate() {
            if self.shader.functions[id].directions[position] != Direction::In {
                self.note_write(argument, Writes::Any)?;
            }
        }
        let Function { has_effects, ref result, .. } = self.shader.functions[id];
        let mut call = Expression::new(Operation::Call(id), arguments, result.clone(), at);
        call.has_effects |= has_effects;
        match self.function.map(|caller| &mut self.shader.functions[caller]) {
            Some(caller) => {
                caller.calls.push((id, at));
                caller.has_effects |= has_effects;
            }
            None => self.entry_calls.push((id, at)),
        }
        Ok(call)
    }

    fn builtin(
        &mut self,
        name: &Token,
        arguments: Vec<Expression>,
        at: Origin,
    ) -> Result<Expression, Diagnostic> {
        let call = self.rules.builtin(&name.text, arguments, at)?;
        if let (Operation::Builtin(builtin), Some(last)) = (&call.operation, call.operands.last())
            && builtin.has_output()
        {
            self.note_write(last, Writes::Any)?;
        }
        Ok(call)
    }
}

/// Searches the call graph depth first from `entry_calls`, and refuses recursion, and a function that has no body or has a
/// refusal.
pub fn check_calls(functions: &[Function], entry_calls: &[(FunctionId, Origin)]) -> Result<(), Diagnostic> {
    #[derive(Clone, Copy, PartialEq)]
    enum State {
        Unseen,
        OnStack,
        Done,
    }
    let mut states = vec![State::Unseen; functions.len()];
    let mut stack: Vec<(Option<FunctionId>, _)> = vec![(None, entry_calls.iter())];
    while let Some((caller, calls)) = stack.last_mut() {
        let Some(&(id, at)) = calls.next() else {
            if let Some(caller) = *caller {
                states[caller] = State::Done;
            }
            stack.pop();
            continue;
        };
        let Function { name, body, calls, at: declared, refusal, .. } = &functions[id];
        if let Some(refusal) = refusal {
            return Err(refusal.clone());
        }
        if body.is_none() {
            return Err(at.error(format!("`{name}` has no body")).declared_at(declared.span));
        }
        match states[id] {
            State::Unseen => {
                states[id] = State::OnStack;
                stack.push((Some(id), calls.iter()));
            }
            State::OnStack => {
                let error =
                    at.error(format!("this calls `{name}` from inside itself, and GLSL has no recursion"));
                return Err(error.hint("use a loop"));
            }
            State::Done => {}
        }
    }
    Ok(())
}
