//! A document's constants, and the numbers in its slots.

use std::cell::Cell;

use super::eval::{Evaluator, Stop};
use super::names::ConstantNames;
use super::resolve::{Expr, Resolver};
use super::value::{Value, canonical};
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::limits;
use crate::sjon::{Kind, Node};

/// One `(define :name … :value …)`.
pub struct Define<'a> {
    pub name: &'a str,
    pub name_span: Span,
    pub value: &'a Node,
}

/// The values of a document's constants, and what is left of its budget for evaluation.
pub struct Constants {
    names: ConstantNames,
    /// `None` for a constant whose error has been reported.
    values: Vec<Option<f64>>,
    /// `None` once running out has been reported.
    steps_left: Cell<Option<usize>>,
}

/// A constant that awaits the ones it reads.
struct Pending<'a> {
    index: usize,
    expr: Expr<'a>,
    reads: std::vec::IntoIter<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Unseen,
    /// At this place on the stack of pending constants.
    Pending(usize),
    Done,
}

impl Constants {
    /// Evaluates every constant, each after those that it reads. Names must be unique.
    pub fn evaluate(defines: &[Define<'_>], diagnostics: &mut Vec<Diagnostic>) -> Self {
        let mut constants = Self {
            names: ConstantNames::new(defines.iter().map(|define| define.name)),
            values: vec![None; defines.len()],
            steps_left: Cell::new(Some(limits::DOCUMENT_STEPS)),
        };
        // A depth-first walk with its own stack, since a chain of constants may be any length.
        let mut progress = vec![Progress::Unseen; defines.len()];
        let mut stack: Vec<Pending<'_>> = Vec::new();
        let mut roots = 0..defines.len();
        loop {
            let next = stack.last_mut().map_or_else(|| roots.next(), |pending| pending.reads.next());
            match next.map(|index| (index, progress[index])) {
                Some((_, Progress::Done)) => {}
                Some((index, Progress::Unseen)) => {
                    let mut resolver = Resolver::new(&constants.names);
                    match resolver.slot(defines[index].value) {
                        Ok(expr) => {
                            progress[index] = Progress::Pending(stack.len());
                            stack.push(Pending { index, expr, reads: resolver.reads.into_iter() });
                        }
                        Err(error) => {
                            progress[index] = Progress::Done;
                            diagnostics.push(error);
                        }
                    }
                }
                Some((_, Progress::Pending(place))) => {
                    diagnostics
                        .push(cycle(defines, stack[place..].iter().map(|member| member.index).collect()));
                    // Everything on the stack reads the cycle, and so stays without a value.
                    stack.drain(..).for_each(|pending| progress[pending.index] = Progress::Done);
                }
                None => {
                    let Some(Pending { index, expr, .. }) = stack.pop() else { return constants };
                    progress[index] = Progress::Done;
                    match constants.run(&expr, defines[index].value.span) {
                        Ok(value) => constants.values[index] = Some(value),
                        Err(error) => diagnostics.extend(error),
                    }
                }
            }
        }
    }

    /// The value of a literal, constant or expression; a computed one may be infinite or NaN.
    /// `Err(None)` follows from an error that was given before: a constant's, or a spent budget.
    pub fn number(&self, node: &Node) -> Result<f64, Option<Diagnostic>> {
        match node.kind {
            Kind::Number(value) => Ok(value),
            _ => {
                let expr = Resolver::new(&self.names).slot(node).map_err(Some);
                let value = expr.and_then(|expr| self.run(&expr, node.span));
                value.map_err(|error| error.map(|error| error.or_code(ErrorCode::Expression)))
            }
        }
    }

    /// As [`Self::number`], for a whole number; a computed one may be off by a rounding error.
    /// Saturates at the ends of `i64`.
    pub fn integer(&self, node: &Node) -> Result<i64, Option<Diagnostic>> {
        let value = self.number(node)?;
        let rounded = libm::round(value);
        let is_literal = matches!(node.kind, Kind::Number(_));
        let tolerance = if is_literal { 0.0 } else { 1e-9 * value.abs().max(1.0) };
        if value.is_finite() && (value - rounded).abs() <= tolerance {
            return Ok(rounded as i64);
        }
        let error = Diagnostic::error(node.span, format!("expected a whole number, but this is {value:?}"));
        let can_round = value.is_finite() && !is_literal;
        Err(Some(if can_round {
            error.hint("round it with `(floor …)`, `(ceil …)` or `(round …)`")
        } else {
            error
        }))
    }

    /// The constants that nothing has mentioned so far, in document order.
    pub fn unused(&self) -> impl Iterator<Item = &str> {
        self.names.unused()
    }

    fn run(&self, expr: &Expr<'_>, span: Span) -> Result<f64, Option<Diagnostic>> {
        if let Expr::Constant(index) = expr {
            return self.values[*index].ok_or(None);
        }
        let available = self.steps_left.get().ok_or(None)?;
        let budget = available.min(limits::EXPRESSION_STEPS);
        let mut evaluator = Evaluator::new(&self.values, budget);
        let outcome = evaluator.value(expr);
        self.steps_left.set(Some(available - (budget - evaluator.steps_left)));

        let too_long = |what: &str, steps: usize| {
            Diagnostic::error(span, format!("{what} more than {steps} steps"))
                .hint("compute large data in a shader, or read it from a `:file`")
        };
        Err(Some(match outcome {
            Ok(Value::Number(number)) => return Ok(canonical(number)),
            Ok(other) => {
                Diagnostic::error(span, format!("expected a number, but this gives {}", other.describe()))
            }
            Err(Stop::BadConstant) => return Err(None),
            Err(Stop::Error(error)) => *error,
            Err(Stop::Fault(fault)) => Diagnostic::error(span, format!("this expression {fault}")),
            Err(Stop::OutOfSteps) if budget < available => too_long("this expression takes", budget),
            Err(Stop::OutOfSteps) => {
                self.steps_left.set(None);
                too_long("together, the document's expressions take", limits::DOCUMENT_STEPS)
            }
        }))
    }
}

/// The error for constants that each read the next, and the last the first.
fn cycle(defines: &[Define<'_>], mut members: Vec<usize>) -> Diagnostic {
    const SHOWN: usize = 8;
    let earliest = (0..members.len()).min_by_key(|&place| members[place]).unwrap_or(0);
    members.rotate_left(earliest);
    let shown = || members.iter().take(SHOWN).map(|&index| &defines[index]);

    let Define { name, name_span, .. } = defines[members[0]];
    let mut path: String = shown().map(|member| format!("`{}` → ", member.name)).collect();
    if members.len() > SHOWN {
        path += &format!("{} more → ", members.len() - SHOWN);
    }
    let error =
        Diagnostic::error(name_span, format!("`{name}` is defined in terms of itself: {path}`{name}`"));
    shown().skip(1).fold(error, |error, member| error.label(member.name_span, "part of the cycle"))
}
