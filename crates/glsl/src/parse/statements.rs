//! Reads statements.

use std::collections::HashSet;

use super::Parser;
use crate::diagnostic::Diagnostic;
use crate::number::Number;
use crate::token::{Origin, TokenKind};
use crate::tree::{Case, Expression, Loop, Statement, Writes};
use crate::types::{Scalar, Type};

impl Parser<'_> {
    /// Reads statements, and the `}` that matches the `{` at `open`.
    pub(super) fn statements_to_brace(&mut self, open: Origin) -> Result<Vec<Statement>, Diagnostic> {
        let mut statements = Vec::new();
        while !self.eat_closing_brace(open)? {
            self.statement(&mut statements)?;
        }
        Ok(statements)
    }

    /// Reads a `}` if one is next. The end of the input is an error at `open`.
    fn eat_closing_brace(&mut self, open: Origin) -> Result<bool, Diagnostic> {
        if self.peek().kind == TokenKind::End {
            Err(open.error("this `{` is never closed"))
        } else {
            Ok(self.eat("}"))
        }
    }

    /// Reads one statement, which may add none or several to `statements`.
    pub(super) fn statement(&mut self, statements: &mut Vec<Statement>) -> Result<(), Diagnostic> {
        let first = self.peek().clone();
        let statement = match &*first.text {
            "{" => Statement::Block(self.branch()?),
            "if" => self.if_statement()?,
            "for" | "while" => self.scoped(Self::for_or_while)?,
            "do" => self.do_loop()?,
            "switch" => self.nested(|parser| parser.scoped(Self::switch))?,
            "return" | "break" | "continue" | "discard" => self.jump()?,
            "else" => return Err(first.at.error("this `else` follows no `if`")),
            "case" | "default" => {
                return Err(first.at.error(format!("`{}` must stand directly in a `switch`", first.text)));
            }
            _ => return self.simple_statement(statements),
        };
        statements.push(statement);
        Ok(())
    }

    /// Reads a declaration, an expression or nothing, and a `;`.
    fn simple_statement(&mut self, statements: &mut Vec<Statement>) -> Result<(), Diagnostic> {
        if self.is_declaration() {
            return self.declaration(statements);
        }
        if !self.peek().is(";") {
            statements.push(Statement::Evaluate(self.expression()?));
        }
        self.expect(";").map(drop)
    }

    /// Reads a block or a single statement, in a scope of its own.
    fn branch(&mut self) -> Result<Vec<Statement>, Diagnostic> {
        let read = |parser: &mut Self| {
            if parser.eat("{") {
                return parser.statements_to_brace(parser.last());
            }
            let mut statements = Vec::new();
            parser.statement(&mut statements)?;
            Ok(statements)
        };
        self.nested(|parser| parser.scoped(read))
    }

    fn condition(&mut self, keyword: &str) -> Result<Expression, Diagnostic> {
        let condition = self.expression()?;
        self.rules.coerce(condition, &Type::BOOL, || format!("`{keyword}`"))
    }

    fn bracketed_condition(&mut self, keyword: &str) -> Result<Expression, Diagnostic> {
        self.expect(keyword)?;
        self.expect("(")?;
        let condition = self.condition(keyword)?;
        self.expect(")")?;
        Ok(condition)
    }

    fn if_statement(&mut self) -> Result<Statement, Diagnostic> {
        let mut arms = Vec::new();
        loop {
            arms.push((self.bracketed_condition("if")?, self.branch()?));
            if !self.eat("else") {
                return Ok(Statement::If(arms, Vec::new()));
            }
            if !self.peek().is("if") {
                return Ok(Statement::If(arms, self.branch()?));
            }
        }
    }

    fn loop_body(&mut self) -> Result<Vec<Statement>, Diagnostic> {
        self.loops += 1;
        let body = self.branch()?;
        self.loops -= 1;
        Ok(body)
    }

    fn for_or_while(&mut self) -> Result<Statement, Diagnostic> {
        let keyword = self.advance();
        self.expect("(")?;
        let mut init = Vec::new();
        let mut step = None;
        let mut test = Vec::new();
        if keyword.is("for") {
            self.simple_statement(&mut init)?;
        }
        let mut condition = Expression::number(Number::Bool(true), keyword.at);
        if self.is_declaration() {
            // `while (bool b = …)` declares `b` anew for each iteration, so the test moves into the body.
            let qualifiers = self.qualifiers()?;
            let written = self.type_specifier()?;
            let id = self.declarator(&qualifiers, &written, &mut test)?;
            let value = self
                .rules
                .coerce(self.variable_expression(id, self.last()), &Type::BOOL, || "a loop's test".into())?;
            test.push(Statement::If(vec![(value, Vec::new())], vec![Statement::Break]));
        } else if keyword.is("while") || !self.peek().is(";") {
            condition = self.condition(&keyword.text)?;
        }
        if keyword.is("for") {
            self.expect(";")?;
            step = if self.peek().is(")") { None } else { Some(self.expression()?) };
        }
        self.expect(")")?;
        // The step may mention the variable of the test, so that is declared before the loop.
        let mut body = self.hoist_declarations(test, &mut init);
        body.append(&mut self.loop_body()?);
        Ok(Statement::Loop(Box::new(Loop { init, condition, step, body, is_do_while: false })))
    }

    fn do_loop(&mut self) -> Result<Statement, Diagnostic> {
        self.advance();
        let body = self.loop_body()?;
        let condition = self.bracketed_condition("while")?;
        self.expect(";")?;
        Ok(Statement::Loop(Box::new(Loop {
            init: Vec::new(),
            condition,
            step: None,
            body,
            is_do_while: true,
        })))
    }

    fn switch(&mut self) -> Result<Statement, Diagnostic> {
        self.advance();
        self.expect("(")?;
        let selector = self.expression()?;
        if !matches!(selector.ty, Type::Vector(Scalar::Int | Scalar::Uint, 1)) {
            return Err(selector
                .at
                .error(format!("`switch` needs an `int`, and this is {}", selector.ty.with_article())));
        }
        self.expect(")")?;
        let open = self.expect("{")?;
        let mut cases: Vec<Case> = Vec::new();
        let mut seen = HashSet::new();
        self.switches += 1;
        while !self.eat_closing_brace(open)? {
            let first = self.peek().at;
            if matches!(&*self.peek().text, "case" | "default") {
                let label = self.label(&selector.ty)?;
                if !seen.insert(label.map(Number::bits)) {
                    return Err(first.to(self.last()).error("this `switch` has this label twice"));
                }
                match cases.last_mut() {
                    Some(case) if case.body.is_empty() => case.labels.push(label),
                    _ => cases.push(Case { labels: vec![label], body: Vec::new() }),
                }
            } else {
                let case = cases.last_mut().ok_or_else(|| self.unexpected("`case`"))?;
                self.statement(&mut case.body)?;
            }
        }
        self.switches -= 1;
        // In GLSL all the cases share one scope, and in WGSL each has its own.
        let mut statements = Vec::new();
        for case in cases.iter_mut().rev().skip(1) {
            case.body = self.hoist_declarations(std::mem::take(&mut case.body), &mut statements);
        }
        statements.push(Statement::Switch(selector, cases));
        Ok(Statement::Block(statements))
    }

    /// Reads `case N:`, or `default:` as `None`.
    fn label(&mut self, ty: &Type) -> Result<Option<Number>, Diagnostic> {
        let mut label = None;
        if self.advance().is("case") {
            let written = self.assignment()?;
            let written = self.rules.coerce(written, ty, || "this `switch`".into())?;
            label = Some(written.value().ok_or_else(|| written.at.error("a `case` needs a constant"))?[0]);
        }
        self.expect(":")?;
        Ok(label)
    }

    /// Moves the declarations among `statements` to `outer`, and leaves assignments in their place.
    fn hoist_declarations(
        &mut self,
        statements: Vec<Statement>,
        outer: &mut Vec<Statement>,
    ) -> Vec<Statement> {
        let hoist = |statement| {
            let Statement::Declare(id, value) = statement else { return Some(statement) };
            let variable = &mut self.shader.variables[id];
            if variable.constant().is_some() {
                outer.push(Statement::Declare(id, value));
                return None;
            }
            variable.writes = Writes::Any;
            outer.push(Statement::Declare(id, None));
            value.map(|value| self.initialization(id, value))
        };
        statements.into_iter().filter_map(hoist).collect()
    }

    fn jump(&mut self) -> Result<Statement, Diagnostic> {
        let keyword = self.advance();
        let statement = match &*keyword.text {
            "break" if self.loops + self.switches > 0 => Statement::Break,
            "continue" if self.loops > 0 => Statement::Continue,
            "discard" => {
                self.note_effect();
                Statement::Discard
            }
            "return" => Statement::Return(self.return_value(keyword.at)?),
            word => return Err(keyword.at.error(format!("this `{word}` is in no loop"))),
        };
        self.expect(";")?;
        Ok(statement)
    }

    fn return_value(&mut self, keyword: Origin) -> Result<Option<Expression>, Diagnostic> {
        let function = self.function.ok_or_else(|| keyword.error("this `return` is in no function"))?;
        let value = if self.peek().is(";") { None } else { Some(self.expression()?) };
        let function = &self.shader.functions[function];
        let (name, result) = (&function.name, &function.result);
        match value {
            None if *result == Type::Void => Ok(None),
            None => Err(keyword.error(format!("`{name}` must return {}", result.with_article()))),
            Some(value) if *result == Type::Void && value.ty != Type::Void => {
                Err(value.at.error(format!("`{name}` is `void`, so it cannot return a value")))
            }
            Some(value) => self.rules.coerce(value, result, || format!("the result of `{name}`")).map(Some),
        }
    }
}
