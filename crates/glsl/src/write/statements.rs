//! Writes statements.

use super::Writer;
use super::code::Code;
use super::lines::Line;
use super::values::is_finite;
use crate::options::Entry;
use crate::tree::{Case, Expression, Loop, Statement, VariableId, Writes, may_reach_end};
use crate::types::Type;

/// The most `else if`s in a row. Browsers count each as a level of nesting.
const ARMS_IN_ONE_CHAIN: usize = 24;

/// An `if` or an `else if`.
pub struct Arm {
    /// What must run before its condition can be tested.
    before: Vec<Line>,
    condition: String,
    body: Vec<Line>,
}

impl Arm {
    pub(super) fn new<'a>(
        writer: &mut Writer<'a>,
        condition: &Expression,
        body: impl FnOnce(&mut Writer<'a>),
    ) -> Self {
        let (before, condition) = writer.block_with(|writer| writer.last_value(condition).text);
        writer.spend(condition.len());
        Self { before, condition, body: writer.block(body) }
    }
}

impl Writer<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            self.statement(statement);
            if !may_reach_end(std::slice::from_ref(statement)) {
                break;
            }
        }
    }

    fn statement(&mut self, statement: &Statement) {
        match statement {
            Statement::Declare(id, value) => self.declare(*id, value.as_ref()),
            Statement::Evaluate(expression) => self.effects(expression),
            Statement::Block(body) if body.iter().any(|each| matches!(each, Statement::Declare(..))) => {
                let body = self.block(|writer| writer.statements(body));
                self.lines.push(Line::Block(String::new(), body));
            }
            Statement::Block(body) => self.statements(body),
            Statement::If(arms, otherwise) => {
                let (arms, otherwise) = self.live_arms(arms, otherwise);
                let arm = |(condition, body): &(_, Vec<_>)| {
                    Arm::new(self, condition, |writer| writer.statements(body))
                };
                let arms: Vec<_> = arms.into_iter().map(arm).collect();
                let otherwise = self.block(|writer| writer.statements(otherwise));
                if !arms.is_empty() {
                    self.if_chain(arms, otherwise);
                } else if !otherwise.is_empty() {
                    self.lines.push(Line::Block(String::new(), otherwise));
                }
            }
            Statement::Loop(statement) => {
                let mut lines = self.block(|writer| writer.loop_statement(statement));
                if lines.len() > 1 {
                    lines = vec![Line::Block(String::new(), lines)];
                }
                self.lines.append(&mut lines);
            }
            Statement::Switch(selector, cases) => self.switch(selector, cases),
            Statement::Return(Some(value)) if value.ty != Type::Void => {
                let value = self.last_value(value);
                self.line(format!("return {value}"));
            }
            Statement::Return(value) => {
                value.iter().for_each(|value| self.effects(value));
                self.line("return".into());
            }
            Statement::Break => self.line("break".into()),
            Statement::Continue => self.line("continue".into()),
            // Sound has no pixel to discard.
            Statement::Discard if self.options.entry == Entry::Sound => {}
            Statement::Discard => self.line("discard".into()),
        }
    }

    fn declare(&mut self, id: VariableId, value: Option<&Expression>) {
        if self.local_table(id).is_some() {
            return;
        }
        let variable = &self.shader.variables[id];
        // Zero is explicit, since some browsers do not clear a variable again in a loop's next iteration.
        let code = match value {
            Some(value) => self.last_value(value),
            None => self.zero(&variable.ty),
        };
        let name = self.names.claim(&variable.name);
        // A constant or an aggregate stays a `var`: naga folds constants through a `let`, and copies an array
        // out of one for each index.
        let is_computed = value.is_some_and(|value| value.value().is_none()) && !variable.ty.is_aggregate();
        match variable.constant() {
            Some(value) if is_finite(value) => {
                let ty = self.type_name(&variable.ty);
                self.line(format!("const {name}: {ty} = {code}"));
            }
            // An infinite or NaN constant is written out at each use.
            Some(_) => {}
            None if is_computed && variable.writes == Writes::None => {
                self.line(format!("let {name} = {code}"))
            }
            None => self.line(format!("var {name} = {code}")),
        }
        self.variables[id] = name;
    }

    /// Adds an `if` with its `else if`s and its `else`.
    pub(super) fn if_chain(&mut self, arms: Vec<Arm>, otherwise: Vec<Line>) {
        if arms.len() <= ARMS_IN_ONE_CHAIN {
            return self.lines.extend(nest(arms, otherwise));
        }
        // A longer chain is cut into several, and a flag says that no arm has been taken yet.
        let is_pending = self.temporary("var", &Code::stable("true"));
        let mut arms = arms.into_iter().peekable();
        while arms.peek().is_some() {
            let mut part = vec![Line::simple(format!("{is_pending} = false"))];
            let none_taken = vec![Line::simple(format!("{is_pending} = true"))];
            part.extend(nest(arms.by_ref().take(ARMS_IN_ONE_CHAIN).collect(), none_taken));
            self.lines.push(Line::when(&is_pending.text, part));
        }
        self.lines.push(Line::when(is_pending.text, otherwise));
    }

    fn loop_statement(&mut self, Loop { init, condition, step, body, is_do_while }: &Loop) {
        self.statements(init);
        let (mut test, condition) = self.block_with(|writer| writer.last_value(condition));
        self.spend(condition.text.len());
        let mut body = self.block(|writer| writer.statements(body));
        let step = self.block(|writer| step.iter().for_each(|step| writer.effects(step)));
        let exit_condition = condition.prefixed("!");
        // A `while` or a `for` needs a condition with no statements, and at most one each for the step and
        // the init.
        let head = match (&test[..], &step[..], &self.lines[..]) {
            _ if *is_do_while => {
                test.push(Line::simple(format!("break if {exit_condition}")));
                body.push(Line::Block("continuing".into(), test));
                "loop".into()
            }
            ([], [], _) => format!("while {condition}"),
            ([], [Line::Simple(step)], [Line::Simple(init)]) => {
                let head = format!("for ({init}; {condition}; {step})");
                self.lines.clear();
                head
            }
            ([], [Line::Simple(step)], _) => format!("for (; {condition}; {step})"),
            _ => {
                test.push(Line::when(exit_condition.text, vec![Line::simple("break")]));
                test.append(&mut body);
                if !step.is_empty() {
                    test.push(Line::Block("continuing".into(), step));
                }
                body = test;
                "loop".into()
            }
        };
        self.lines.push(Line::Block(head, body));
    }

    fn switch(&mut self, selector: &Expression, cases: &[Case]) {
        let selector = self.value(selector);
        let mut bodies: Vec<_> =
            cases.iter().map(|case| self.block(|writer| writer.statements(&case.body))).collect();
        let has_fall_through = cases.iter().rev().skip(1).any(|case| may_reach_end(&case.body));
        if !has_fall_through {
            for body in &mut bodies {
                body.pop_if(|last| matches!(last, Line::Simple(text) if text == "break"));
            }
            return self.dispatch(&selector, cases, bodies);
        }
        // WGSL has no fall-through. So one `switch` finds the number of the matching case. A second `switch`,
        // which is there only as the target of `break`, runs every body from that one on.
        let first = self.temporary("var", &Code::stable(cases.len().to_string()));
        let choices = (0..cases.len()).map(|index| vec![Line::simple(format!("{first} = {index}"))]);
        self.dispatch(&selector, cases, choices.collect());
        let bodies = bodies
            .into_iter()
            .enumerate()
            .map(|(index, body)| Line::when(format!("{first} <= {index}"), body));
        self.lines
            .push(Line::Block("switch 0".into(), vec![Line::Block("default:".into(), bodies.collect())]));
    }

    /// Adds a `switch` that has the labels of `cases`, and `bodies` under them.
    fn dispatch(&mut self, selector: &Code, cases: &[Case], bodies: Vec<Vec<Line>>) {
        let mut clauses = Vec::new();
        for (case, body) in cases.iter().zip(bodies) {
            let labels = case.labels.iter().map(|label| label.map(|number| self.number(number).text));
            let head = match labels.collect::<Option<Vec<_>>>() {
                Some(numbers) => format!("case {}:", numbers.join(", ")),
                None => "default:".into(),
            };
            clauses.push(Line::Block(head, body));
        }
        if !cases.iter().any(|case| case.labels.contains(&None)) {
            clauses.push(Line::Block("default:".into(), Vec::new()));
        }
        self.spend(selector.text.len());
        self.lines.push(Line::Block(format!("switch {selector}"), clauses));
    }
}

/// Puts each arm in the `else` of the one before.
fn nest(arms: Vec<Arm>, otherwise: Vec<Line>) -> Vec<Line> {
    arms.into_iter().rfold(otherwise, |otherwise, Arm { mut before, condition, body }| {
        before.push(Line::If { condition, then: body, otherwise });
        before
    })
}
