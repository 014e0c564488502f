//! Evaluates the integer expression of an `#if`, once its macros are expanded.

use crate::diagnostic::Diagnostic;
use crate::limits::GLSL_DEPTH;
use crate::number::{Number, Operator};
use crate::token::{At, Kind, Token};
use crate::types::Scalar;

pub fn evaluate(directive: At, tokens: &[Token]) -> Result<i32, Diagnostic> {
    match evaluate_first(directive, tokens)? {
        (value, []) => Ok(value),
        (_, [extra, ..]) => Err(extra.at.error(format!("expected an operator, but found `{}`", extra.text))),
    }
}

/// The value of the expression that starts `tokens`, and the tokens after it.
pub fn evaluate_first(directive: At, tokens: &[Token]) -> Result<(i32, &[Token]), Diagnostic> {
    let mut reader = Reader { directive, tokens };
    let value = reader.binary(1, 0)?;
    Ok((value, reader.tokens))
}

struct Reader<'a> {
    directive: At,
    tokens: &'a [Token],
}

impl Reader<'_> {
    /// Reads operands that are joined by operators which bind at least as tightly as `weakest`.
    fn binary(&mut self, weakest: u8, depth: usize) -> Result<i32, Diagnostic> {
        let mut left = self.unary(depth)?;
        while let Some((operator, binding)) =
            self.tokens.first().and_then(|token| Operator::parse(&token.text))
            && binding >= weakest
        {
            self.tokens = &self.tokens[1..];
            let right = self.binary(binding + 1, depth + 1)?;
            let is_logical = matches!(operator, Operator::And | Operator::Xor | Operator::Or);
            let operand =
                |value| Number::Int(value).convert(if is_logical { Scalar::Bool } else { Scalar::Int });
            left = operator.apply(operand(left), operand(right)).bits().cast_signed();
        }
        Ok(left)
    }

    fn unary(&mut self, depth: usize) -> Result<i32, Diagnostic> {
        let token = self
            .tokens
            .split_off_first()
            .ok_or_else(|| self.directive.error("this directive lacks a value"))?;
        if depth > GLSL_DEPTH {
            return Err(token.at.error(format!("this passes the limit of {GLSL_DEPTH} levels of nesting")));
        }
        Ok(match (token.kind, &*token.text) {
            (Kind::Number, _) => match Number::parse(token)? {
                Number::Float(_) => return Err(token.at.error("`#if` works on whole numbers only")),
                number => number.bits().cast_signed(),
            },
            // As in C and desktop GLSL, a name that is no macro counts as 0.
            (Kind::Word, _) => 0,
            (_, "+") => self.unary(depth + 1)?,
            (_, "-") => self.unary(depth + 1)?.wrapping_neg(),
            (_, "~") => !self.unary(depth + 1)?,
            (_, "!") => (self.unary(depth + 1)? == 0).into(),
            (_, "(") => {
                let value = self.binary(1, depth + 1)?;
                let close = self.tokens.split_off_first().filter(|close| close.is(")"));
                close.map(|_| value).ok_or_else(|| token.at.error("this `(` is never closed"))?
            }
            (_, other) => {
                return Err(token.at.error(format!("expected a whole number, but found `{other}`")));
            }
        })
    }
}
