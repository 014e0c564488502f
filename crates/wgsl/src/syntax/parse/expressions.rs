//! Expressions and types.

use super::{Parser, is_statement_keyword};
use crate::limits::WGSL_DEPTH;
use crate::syntax::{
    BinaryOperator, Expression, ExpressionId, ExpressionKind, SyntaxErrorKind, UnaryOperator,
};
use crate::tokens::Kind;

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> ExpressionId {
        self.binary(0)
    }

    /// A name, with its template list if it has one.
    pub(super) fn ty(&mut self) -> ExpressionId {
        let Some(name) = self.identifier() else { return self.missing() };
        let template = self.template();
        self.add(name, ExpressionKind::Name { name, template })
    }

    /// What is between angle brackets, if those are next.
    pub(super) fn template(&mut self) -> Vec<ExpressionId> {
        if self.peek_kind() != Some(Kind::Open) || !self.eat("<") {
            return Vec::new();
        }
        if self.peek() == ">" {
            self.fail(SyntaxErrorKind::ExpectedExpression);
        }
        self.list(">", |parser| Some(parser.expression()))
    }

    /// What is between parentheses.
    pub(super) fn arguments(&mut self) -> Vec<ExpressionId> {
        self.expect("(");
        self.list(")", |parser| Some(parser.expression()))
    }

    /// An expression whose binary operators all have a precedence of at least `loosest`.
    fn binary(&mut self, loosest: usize) -> ExpressionId {
        if self.expression_depth > WGSL_DEPTH {
            self.fail(SyntaxErrorKind::TooDeep);
        }
        self.expression_depth += 1;
        let start = self.at;
        let mut left = self.unary();
        while self.peek_kind() == Some(Kind::Symbol)
            && let Some(operator) = BinaryOperator::parse(self.peek())
            && operator.precedence() >= loosest
        {
            let at = self.advance();
            let right = self.binary(operator.precedence() + 1);
            left = self.add(start, ExpressionKind::Binary { operator, at, left, right });
        }
        self.expression_depth -= 1;
        left
    }

    /// An expression with no binary operator outside its brackets.
    pub(super) fn unary(&mut self) -> ExpressionId {
        let mut prefixes = Vec::new();
        while let Some(operator) = UnaryOperator::parse(self.peek()) {
            prefixes.push((self.advance(), operator));
            if prefixes.len() > WGSL_DEPTH {
                self.fail(SyntaxErrorKind::TooDeep);
            }
        }
        let mut operand = self.postfix();
        for (start, operator) in prefixes.into_iter().rev() {
            operand = self.add(start, ExpressionKind::Unary { operator, operand });
        }
        operand
    }

    /// A primary expression, and the indices and members after it.
    fn postfix(&mut self) -> ExpressionId {
        let start = self.at;
        let mut base = self.primary();
        loop {
            let kind = if self.eat("[") {
                let index = self.expression();
                self.expect("]");
                ExpressionKind::Index { base, index }
            } else if self.eat(".")
                && let Some(name) = self.identifier()
            {
                ExpressionKind::Member { base, name }
            } else {
                return base;
            };
            base = self.add(start, kind);
        }
    }

    fn primary(&mut self) -> ExpressionId {
        let start = self.at;
        let kind = if self.peek_kind() == Some(Kind::Number) || matches!(self.peek(), "true" | "false") {
            self.advance();
            ExpressionKind::Literal
        } else if self.eat("(") {
            let inner = self.expression();
            self.expect(")");
            ExpressionKind::Parenthesized(inner)
        } else if self.is_at_identifier() {
            let callee = self.ty();
            if self.peek() != "(" {
                return callee;
            }
            ExpressionKind::Call { callee, arguments: self.arguments() }
        } else {
            self.fail(SyntaxErrorKind::ExpectedExpression);
            ExpressionKind::Error
        };
        self.add(start, kind)
    }

    /// Whether the next token is a word, and not one that shows that the next statement or item has started.
    pub(super) fn is_at_identifier(&self) -> bool {
        self.peek_kind() == Some(Kind::Word) && !is_statement_keyword(self.peek()) && !self.is_at_item()
    }

    fn identifier(&mut self) -> Option<usize> {
        if self.is_at_identifier() {
            return Some(self.advance());
        }
        self.fail(SyntaxErrorKind::ExpectedName);
        None
    }

    fn missing(&mut self) -> ExpressionId {
        self.add(self.at, ExpressionKind::Error)
    }

    /// Adds the expression that runs from the token `start` to here.
    fn add(&mut self, start: usize, kind: ExpressionKind) -> ExpressionId {
        // A chain such as `a + b + c` is read in a loop, but is as deep as it is long.
        let height = kind.children().map(|child| self.heights[child.index()] + 1).max().unwrap_or(0);
        if height > WGSL_DEPTH {
            self.fail(SyntaxErrorKind::TooDeep);
        }
        self.heights.push(height);
        self.parsed.expressions.push(Expression { tokens: start..self.at, kind });
        ExpressionId(self.parsed.expressions.len() - 1)
    }
}
