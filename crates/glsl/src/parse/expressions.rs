//! Reads expressions.

use super::types::{TypeSpecifier, array};
use super::{KEYWORDS, Parser, Symbol, channel_struct, too_deep};
use crate::check::{self, builtin_names};
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::limits::{GLSL_DEPTH, GLSL_FOLDED};
use crate::number::{Number, Operator};
use crate::token::{Origin, Token, TokenKind};
use crate::tree::{Expression, Operation, Storage, Variable, VariableId, Writes};
use crate::types::Type;

impl Parser<'_> {
    /// Reads expressions with commas between.
    pub(super) fn expression(&mut self) -> Result<Expression, Diagnostic> {
        let mut earlier = Vec::new();
        let mut last = self.assignment()?;
        let first = last.at;
        while self.eat(",") {
            earlier.push(std::mem::replace(&mut last, self.assignment()?));
        }
        if earlier.is_empty() {
            return Ok(last);
        }
        let (ty, at) = (last.ty.clone(), first.to(last.at));
        if ty.is_sampler() {
            return Err(at.error("a sampler cannot follow the operator `,`"));
        }
        earlier.push(last);
        self.within_limits(Expression::new(Operation::Sequence, earlier, ty, at))
    }

    pub(super) fn assignment(&mut self) -> Result<Expression, Diagnostic> {
        let expression = self.nested(|parser| {
            let left = parser.binary(1)?;
            if parser.eat("?") {
                let yes = parser.expression()?;
                parser.expect(":")?;
                let no = parser.assignment()?;
                return parser.rules.ternary(left, yes, no);
            }
            // A comparison such as `<=` has been read already, so a token that ends in `=` is an assignment.
            let Some(operator) = parser.peek().text.strip_suffix('=').map(Operator::parse) else {
                return Ok(left);
            };
            let symbol = parser.advance();
            let value = parser.assignment()?;
            parser.note_write(&left, Writes::Any)?;
            parser.rules.assign(operator.map(|(operator, _)| operator), &symbol, left, value)
        })?;
        // A constant has been counted already.
        if matches!(expression.operation, Operation::Constant(..)) {
            Ok(expression)
        } else {
            self.within_limits(expression)
        }
    }

    /// Reads binary operations by precedence climbing.
    fn binary(&mut self, min_precedence: u8) -> Result<Expression, Diagnostic> {
        let mut left = self.unary()?;
        while let Some((operator, precedence)) = Operator::parse(&self.peek().text)
            && precedence >= min_precedence
        {
            let symbol = self.advance();
            let right = self.nested(|parser| parser.binary(precedence + 1))?;
            left = self.within_limits(self.rules.binary(operator, &symbol, left, right)?)?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expression, Diagnostic> {
        if !matches!(&*self.peek().text, "+" | "-" | "!" | "~" | "++" | "--") {
            return self.postfix();
        }
        let symbol = self.advance();
        let operand = self.nested(Self::unary)?;
        if !symbol.is("++") && !symbol.is("--") {
            return self.within_limits(check::unary(&symbol, operand)?);
        }
        let at = symbol.at.to(operand.at);
        self.increment(&symbol, operand, false, at)
    }

    fn increment(
        &mut self,
        symbol: &Token,
        target: Expression,
        is_postfix: bool,
        at: Origin,
    ) -> Result<Expression, Diagnostic> {
        self.note_write(&target, if symbol.is("++") { Writes::Increments } else { Writes::Any })?;
        self.rules.increment(symbol, target, is_postfix, at)
    }

    fn postfix(&mut self) -> Result<Expression, Diagnostic> {
        let mut base = self.primary()?;
        loop {
            base = self.within_limits(base)?;
            let start = base.at;
            base = if self.eat("[") {
                let position = self.expression()?;
                check::index(base, position, start.to(self.expect("]")?))?
            } else if self.eat(".") {
                self.member(base)?
            } else if matches!(&*self.peek().text, "++" | "--") {
                let symbol = self.advance();
                self.increment(&symbol, base, true, start.to(symbol.at))?
            } else {
                return Ok(base);
            };
        }
    }

    /// Reads what follows a `.`.
    fn member(&mut self, base: Expression) -> Result<Expression, Diagnostic> {
        if self.peek().kind != TokenKind::Word {
            return Err(self.unexpected("a member or components after `.`"));
        }
        let name = self.advance();
        if !(name.is("length") && self.eat("(")) {
            return check::member(base, &name);
        }
        let at = base.at.to(self.expect(")")?);
        let (_, length) = base
            .ty
            .element()
            .ok_or_else(|| at.error(format!("{} has no `.length()`", base.ty.with_article())))?;
        let length = Expression::number(Number::Int(length as i32), at);
        Ok(if base.has_effects {
            Expression::new(Operation::Sequence, vec![base, length], Type::INT, at)
        } else {
            length
        })
    }

    fn primary(&mut self) -> Result<Expression, Diagnostic> {
        let token = self.peek().clone();
        match (token.kind, &*token.text) {
            (TokenKind::Number, _) => Ok(Expression::number(Number::parse(&self.advance())?, token.at)),
            (_, "true" | "false") => {
                Ok(Expression::number(Number::Bool(self.advance().is("true")), token.at))
            }
            (_, "(") => {
                self.advance();
                let inner = self.expression()?;
                Ok(Expression { at: token.at.to(self.expect(")")?), ..inner })
            }
            (TokenKind::Word, _) if self.named_type(&token).is_some() => {
                let specifier = self.type_specifier()?;
                let arguments = self.arguments()?;
                self.construct(specifier, arguments, token.at.to(self.last()))
            }
            (TokenKind::Word, word) if !KEYWORDS.contains(&word) => {
                self.advance();
                self.refuse_image(&token)?;
                if self.peek().is("(") {
                    let arguments = self.arguments()?;
                    return self.call(&token, arguments, token.at.to(self.last()));
                }
                match self.lookup(word) {
                    Some(&Symbol::Variable(id)) => Ok(self.variable_expression(id, token.at)),
                    Some(_) => {
                        Err(token.at.error(format!("`{word}` is a function, so `(…)` must follow it")))
                    }
                    None => match channel_struct(word) {
                        Some(index) => self.channel_member(&token, index),
                        None => Err(self.undeclared_variable(&token)),
                    },
                }
            }
            _ => Err(self.unexpected("a value")),
        }
    }

    pub(super) fn variable_expression(&self, id: VariableId, at: Origin) -> Expression {
        let variable = &self.shader.variables[id];
        let operation = match variable.constant() {
            Some(value) => Operation::Constant(value.clone(), Some(id)),
            None => Operation::Variable(id),
        };
        Expression::new(operation, Vec::new(), variable.ty.clone(), at)
    }

    pub(super) fn construct(
        &self,
        specifier: TypeSpecifier,
        values: Vec<Expression>,
        at: Origin,
    ) -> Result<Expression, Diagnostic> {
        let ty =
            if specifier.is_unsized_array { array(specifier.ty, values.len(), at)? } else { specifier.ty };
        self.within_limits(self.rules.construct(ty, values, at)?)
    }

    fn arguments(&mut self) -> Result<Vec<Expression>, Diagnostic> {
        self.expect("(")?;
        if self.peek().is("void") && self.peek_at(1).is(")") {
            self.advance();
        }
        let mut arguments = Vec::new();
        while !self.eat(")") {
            if !arguments.is_empty() && !self.eat(",") {
                return self.expect(")").map(|_| arguments);
            }
            arguments.push(self.assignment()?);
        }
        Ok(arguments)
    }

    /// Checks that `expression` is not too deep. If it is a constant, counts it against the limit on folding.
    fn within_limits(&self, expression: Expression) -> Result<Expression, Diagnostic> {
        if expression.depth > GLSL_DEPTH {
            return Err(too_deep(expression.at));
        }
        let cost = match &expression.operation {
            // Naming a `const` copies nothing, but is not quite free: `a == b` reads every scalar.
            Operation::Constant(value, Some(_)) => value.len() / 64,
            Operation::Constant(value, None) => value.len(),
            _ => 0,
        };
        self.folded.update(|folded| folded + cost);
        if self.folded.get() > GLSL_FOLDED {
            return Err(expression
                .at
                .error(format!("constants pass the limit of {GLSL_FOLDED} numbers here")));
        }
        Ok(expression)
    }

    /// Checks that `target` is an l-value, and records the write.
    pub(super) fn note_write(&mut self, target: &Expression, writes: Writes) -> Result<(), Diagnostic> {
        let id = target
            .root()
            .ok_or_else(|| target.at.error("this is not a variable, so it cannot be changed"))?;
        let variable = &mut self.shader.variables[id];
        let Variable { ref name, storage, is_const, ref ty, .. } = *variable;
        if is_const {
            let error = target.at.error(format!("`{name}` is `const`, so it cannot be changed"));
            return Err(error.declared_at(variable.at.span));
        }
        if !ty.is_storable() || matches!(storage, Storage::Input(_) | Storage::Uniform) {
            let error = target.at.error(format!("`{name}` is an input, so it cannot be changed"));
            return Err(error.hint("copy it into a variable of your own"));
        }
        if let Operation::Swizzle(components) = &target.operation
            && (1..components.len()).any(|index| components[..index].contains(&components[index]))
        {
            return Err(target.at.error("this names a component twice, so it cannot be changed"));
        }
        variable.writes = variable.writes.max(writes);
        if matches!(storage, Storage::Global) {
            self.note_effect();
        }
        Ok(())
    }

    /// Records that the current function has side effects.
    pub(super) fn note_effect(&mut self) {
        if let Some(function) = self.function {
            self.shader.functions[function].has_effects = true;
        }
    }

    fn undeclared_variable(&self, name: &Token) -> Diagnostic {
        let kind = DiagnosticKind::UndeclaredVariable(name.text.as_ref().into());
        let error = name.at.error(format!("there is no variable `{}`", name.text)).kind(kind);
        if name.is("iGlobalTime") {
            return error.hint("it is now called `iTime`");
        }
        self.suggest(error, name, |_| true, std::iter::empty())
    }

    pub(super) fn undeclared_function(&self, name: &Token) -> Diagnostic {
        let error = name.at.error(format!("there is no function `{}`", name.text));
        let declares_it = |pair: &&[Token]| pair[1].text == name.text && self.named_type(&pair[0]).is_some();
        if let Some(later) = self.tokens[self.next..].windows(2).find(declares_it) {
            return error
                .label(later[1].at.span, "it is declared later, here")
                .hint("move that above its first use");
        }
        self.suggest(error, name, |_| true, builtin_names())
    }
}
