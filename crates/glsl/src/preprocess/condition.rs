//! Evaluates the integer expression of an `#if`, once its macros are expanded.

use crate::diagnostic::Diagnostic;
use crate::limits::GLSL_DEPTH;
use crate::number::{Number, Operator};
use crate::token::{Origin, Token, TokenKind};
use crate::types::Scalar;

pub fn evaluate(directive: Origin, tokens: &[Token]) -> Result<i32, Diagnostic> {
    match evaluate_first(directive, tokens)? {
        (value, []) => Ok(value),
        (_, [extra, ..]) => Err(extra.at.error(format!("expected an operator, but found `{}`", extra.text))),
    }
}

/// The value of the expression that starts `tokens`, and the tokens after it.
pub fn evaluate_first(directive: Origin, tokens: &[Token]) -> Result<(i32, &[Token]), Diagnostic> {
    let mut evaluator = Evaluator { directive, tokens };
    let value = evaluator.binary(1, 0)?;
    Ok((value, evaluator.tokens))
}

struct Evaluator<'a> {
    directive: Origin,
    tokens: &'a [Token],
}

impl Evaluator<'_> {
    /// Reads binary operations by precedence climbing.
    fn binary(&mut self, min_precedence: u8, depth: usize) -> Result<i32, Diagnostic> {
        let mut left = self.unary(depth)?;
        while let Some((operator, precedence)) =
            self.tokens.first().and_then(|token| Operator::parse(&token.text))
            && precedence >= min_precedence
        {
            self.tokens = &self.tokens[1..];
            let right = self.binary(precedence + 1, depth + 1)?;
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
            (TokenKind::Number, _) => match Number::parse(token)? {
                Number::Float(_) => return Err(token.at.error("`#if` works on whole numbers only")),
                number => number.bits().cast_signed(),
            },
            // As in C and desktop GLSL, a name that is not a macro counts as 0.
            (TokenKind::Word, _) => 0,
            (_, "+") => self.unary(depth + 1)?,
            (_, "-") => self.unary(depth + 1)?.wrapping_neg(),
            (_, "~") => !self.unary(depth + 1)?,
            (_, "!") => (self.unary(depth + 1)? == 0).into(),
            (_, "(") => {
                let value = self.binary(1, depth + 1)?;
                if !self.tokens.split_off_first().is_some_and(|close| close.is(")")) {
                    return Err(token.at.error("this `(` is never closed"));
                }
                value
            }
            (_, other) => {
                return Err(token.at.error(format!("expected a whole number, but found `{other}`")));
            }
        })
    }
}
