//! Statements and blocks.

use super::{Parser, is_statement_keyword};
use crate::limits::WGSL_DEPTH;
use crate::syntax::{
    BinaryOperator, Block, Branch, Case, ExpressionKind, Statement, StatementKind, SyntaxErrorKind,
};

/// The statement that a block belongs to, which decides what its last statement may be.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Owner {
    Loop,
    Continuing,
    Other,
}

impl Parser<'_> {
    /// The block after the header of a function or a statement. It is parsed even if the header has an error.
    pub(super) fn body(&mut self) -> Block {
        if self.is_stopped {
            self.resume_at(|text| matches!(text, "{" | "}"));
            self.is_stopped = self.peek() != "{";
        }
        self.block(Owner::Other)
    }

    fn block(&mut self, owner: Owner) -> Block {
        let start = self.at;
        let attributes = self.attributes();
        self.descend();
        let statements = self.braces(|parser| Some(parser.statement(owner)), Self::skip_statement);
        self.statement_depth -= 1;
        Block { tokens: start..self.at, attributes, statements }
    }

    /// Counts one more level of statements.
    fn descend(&mut self) {
        if self.statement_depth > WGSL_DEPTH {
            self.fail(SyntaxErrorKind::TooDeep);
        }
        self.statement_depth += 1;
    }

    /// Skips the rest of a broken statement, and resumes.
    fn skip_statement(&mut self) {
        self.resume_at(|text| matches!(text, ";" | "{" | "}") || is_statement_keyword(text));
        self.eat(";");
    }

    fn statement(&mut self, owner: Owner) -> Statement {
        let start = self.at;
        let attributes = self.attributes();
        let kind = match self.peek() {
            "{" => StatementKind::Block(self.block(Owner::Other)),
            "if" => self.branches(),
            "switch" => self.switch(),
            "for" => self.for_loop(),
            _ if self.eat("while") => {
                StatementKind::While { condition: self.expression(), body: self.body() }
            }
            _ if self.eat("loop") => StatementKind::Loop(self.block(Owner::Loop)),
            _ if !attributes.is_empty() => {
                self.fail(SyntaxErrorKind::ExpectedToken("{"));
                StatementKind::Error
            }
            _ if owner == Owner::Loop && self.eat("continuing") => {
                StatementKind::Continuing(self.block(Owner::Continuing))
            }
            _ => {
                let kind = self.blockless_statement(owner);
                self.expect(";");
                kind
            }
        };
        let must_be_last = matches!(kind, StatementKind::Continuing(_) | StatementKind::BreakIf(_));
        if must_be_last && self.peek() != "}" {
            self.fail(SyntaxErrorKind::ExpectedToken("}"));
        }
        Statement { tokens: start..self.at, attributes, kind }
    }

    /// A statement that ends in a semicolon, without that.
    fn blockless_statement(&mut self, owner: Owner) -> StatementKind {
        if self.peek() == ";" {
            StatementKind::Empty
        } else if self.eat("break") {
            if owner == Owner::Continuing && self.eat("if") {
                StatementKind::BreakIf(self.expression())
            } else {
                StatementKind::Break
            }
        } else if self.eat("continue") {
            StatementKind::Continue
        } else if self.eat("discard") {
            StatementKind::Discard
        } else if self.eat("return") {
            let has_value = !matches!(self.peek(), ";" | "}");
            StatementKind::Return(has_value.then(|| self.expression()))
        } else if self.eat("const_assert") {
            StatementKind::Assertion(self.expression())
        } else {
            self.declaration_or_update()
        }
    }

    /// What may start the header of a `for`.
    fn declaration_or_update(&mut self) -> StatementKind {
        match self.peek() {
            "const" | "let" | "var" => {
                self.declaration().map_or(StatementKind::Error, StatementKind::Declaration)
            }
            _ => self.update(),
        }
    }

    /// An assignment, an increment or a call: what may end the header of a `for`.
    fn update(&mut self) -> StatementKind {
        if self.eat("_") {
            self.expect("=");
            return StatementKind::Phony(self.expression());
        }
        if !self.is_at_identifier() && !matches!(self.peek(), "*" | "&" | "(") {
            self.fail(SyntaxErrorKind::ExpectedStatement);
            return StatementKind::Error;
        }
        let target = self.unary();
        let operator = BinaryOperator::of_assignment(self.peek());
        if matches!(self.parsed.expressions[target.index()].kind, ExpressionKind::Call { .. }) {
            StatementKind::Call(target)
        } else if operator.is_some() || self.peek() == "=" {
            let at = self.advance();
            StatementKind::Assignment { target, operator, at, value: self.expression() }
        } else if self.eat("++") {
            StatementKind::Increment { target, operator: BinaryOperator::Add }
        } else if self.eat("--") {
            StatementKind::Increment { target, operator: BinaryOperator::Subtract }
        } else {
            self.fail(SyntaxErrorKind::ExpectedAssignment);
            StatementKind::Error
        }
    }

    /// An `if`, with all its `else` branches. The tree lists them, but naga nests them, so each counts as a level.
    fn branches(&mut self) -> StatementKind {
        let outer_depth = self.statement_depth;
        let mut branches = Vec::new();
        let mut otherwise = None;
        loop {
            let keyword = self.advance();
            let condition = self.expression();
            branches.push(Branch { keyword, condition, body: self.body() });
            if !self.eat("else") {
                break;
            }
            self.descend();
            if self.peek() != "if" {
                otherwise = Some(self.block(Owner::Other));
                break;
            }
        }
        self.statement_depth = outer_depth;
        StatementKind::If { branches, otherwise }
    }

    fn switch(&mut self) -> StatementKind {
        self.advance();
        let selector = self.expression();
        let attributes = self.attributes();
        let cases = self.braces(Self::case, |parser| {
            parser.resume_at(|text| matches!(text, "case" | "default" | "}"));
        });
        StatementKind::Switch { selector, attributes, cases }
    }

    fn case(&mut self) -> Option<Case> {
        let keyword = self.at;
        let mut selectors = Vec::new();
        let mut is_default = self.eat("default");
        if !is_default {
            if !self.eat("case") {
                self.fail(SyntaxErrorKind::ExpectedCase);
                return None;
            }
            loop {
                if self.eat("default") {
                    is_default = true;
                } else {
                    selectors.push(self.expression());
                }
                if !self.eat(",") || matches!(self.peek(), ":" | "{" | "@") {
                    break;
                }
            }
        }
        self.eat(":");
        Some(Case { keyword, selectors, is_default, body: self.body() })
    }

    fn for_loop(&mut self) -> StatementKind {
        self.advance();
        self.expect("(");
        let init = self.header_statement(";", Self::declaration_or_update);
        let condition = (self.peek() != ";").then(|| self.expression());
        self.expect(";");
        let update = self.header_statement(")", Self::update);
        StatementKind::For { init, condition, update, body: self.body() }
    }

    /// The first or the last part of the header of a `for`, if it is not empty, and the token `end` after it.
    fn header_statement(
        &mut self,
        end: &'static str,
        read: fn(&mut Self) -> StatementKind,
    ) -> Option<Box<Statement>> {
        let start = self.at;
        if self.is_stopped || self.eat(end) {
            return None;
        }
        let kind = read(self);
        let statement = Statement { tokens: start..self.at, attributes: Vec::new(), kind };
        self.expect(end);
        Some(Box::new(statement))
    }
}
