//! Evaluation of a resolved expression, within a budget of steps that bounds its memory too.

use super::library::{Body, Each};
use super::resolve::Expr;
use super::value::{Fault, Value};
use crate::diagnostic::{Diagnostic, Span};

/// Why an expression has no value.
pub(super) enum Stop {
    /// An error with no location yet. The enclosing call adds its own name and span.
    Fault(Fault),
    Error(Box<Diagnostic>),
    /// It reads a constant that has none.
    BadConstant,
    OutOfSteps,
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl Stop {
    fn placed(self, span: Span, name: &str) -> Self {
        match self {
            Self::Fault(fault) => Self::Error(Diagnostic::error(span, format!("`{name}` {fault}")).into()),
            other => other,
        }
    }
}

pub(super) struct Evaluator<'a, 'c> {
    constants: &'c [Option<f64>],
    locals: Vec<Value<'a>>,
    pub steps_left: usize,
}

impl<'a, 'c> Evaluator<'a, 'c> {
    pub fn new(constants: &'c [Option<f64>], steps: usize) -> Self {
        Self { constants, locals: Vec::new(), steps_left: steps }
    }

    pub fn value(&mut self, expr: &Expr<'a>) -> Result<Value<'a>, Stop> {
        self.spend(1)?;
        match expr {
            Expr::Literal(value) => Ok(value.clone()),
            Expr::Constant(index) => self.constants[*index].map(Value::Number).ok_or(Stop::BadConstant),
            Expr::Local(place) => Ok(self.locals[*place].clone()),
            Expr::Vector(span, items) => {
                Value::vector(self.values(items)?).map_err(|fault| Stop::from(fault).placed(*span, "[…]"))
            }
            Expr::Call(span, function, arguments) => {
                self.call(function.body, arguments).map_err(|stop| stop.placed(*span, function.name))
            }
        }
    }

    fn spend(&mut self, steps: usize) -> Result<(), Stop> {
        self.steps_left = self.steps_left.checked_sub(steps).ok_or(Stop::OutOfSteps)?;
        Ok(())
    }

    fn values(&mut self, exprs: &[Expr<'a>]) -> Result<Vec<Value<'a>>, Stop> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn number(&mut self, expr: &Expr<'a>) -> Result<f64, Stop> {
        Ok(self.value(expr)?.number()?)
    }

    /// Evaluates `body` with more binders in scope.
    fn with<const N: usize>(&mut self, bound: [Value<'a>; N], body: &Expr<'a>) -> Result<Value<'a>, Stop> {
        let outer = self.locals.len();
        self.locals.extend(bound);
        let value = self.value(body);
        self.locals.truncate(outer);
        value
    }

    fn call(&mut self, body: Body, arguments: &[Expr<'a>]) -> Result<Value<'a>, Stop> {
        Ok(match body {
            Body::Unary(function) => Value::Number(function(self.number(&arguments[0])?)),
            Body::Scalar(function) => {
                let numbers: Result<Vec<_>, _> = arguments.iter().map(|expr| self.number(expr)).collect();
                Value::Number(function(&numbers?)?)
            }
            Body::Compare(holds) => {
                Value::Bool(holds(&self.number(&arguments[0])?, &self.number(&arguments[1])?))
            }
            Body::Geometry(function) => function(&self.numeric_vectors(arguments)?)?,
            Body::General(function) => function(&self.values(arguments)?)?,
            Body::Equal(answer) => {
                let a = self.value(&arguments[0])?;
                let b = self.value(&arguments[1])?;
                self.spend(a.weight().min(b.weight()) - 1)?;
                Value::Bool((a == b) == answer)
            }
            Body::Until(truth) => self.until(truth, arguments)?,
            Body::If | Body::Cond => self.choose(arguments)?,
            Body::Let => {
                let outer = self.locals.len();
                for expr in arguments {
                    let value = self.value(expr)?;
                    self.locals.push(value);
                }
                // The body's value was the last to be pushed.
                self.locals.drain(outer..).next_back().unwrap_or(Value::Nil)
            }
            Body::Each(each) => self.each(each, &arguments[0], &arguments[1])?,
            Body::Fold => {
                let start = self.value(&arguments[0])?;
                let items = self.value(&arguments[1])?;
                let step = |total, item: &Value<'a>| self.with([total, item.clone()], &arguments[2]);
                items.items()?.iter().try_fold(start, step)?
            }
        })
    }

    fn numeric_vectors(&mut self, arguments: &[Expr<'a>]) -> Result<Vec<Vec<f64>>, Stop> {
        let mut vectors: Vec<Vec<f64>> = Vec::new();
        for value in self.values(arguments)? {
            let items = value.items()?;
            self.spend(items.len())?;
            if let Some(first) = vectors.first().filter(|first| first.len() != items.len()) {
                return Err(
                    format!("is given vectors of {} and {} elements", first.len(), items.len()).into()
                );
            }
            vectors.push(items.iter().map(Value::number).collect::<Result<_, _>>()?);
        }
        Ok(vectors)
    }

    /// `or` if `truth` is true, else `and`.
    fn until(&mut self, truth: bool, arguments: &[Expr<'a>]) -> Result<Value<'a>, Stop> {
        let mut last = Value::Bool(true);
        for expr in arguments {
            last = self.value(expr)?;
            if last.is_true() == truth {
                return Ok(last);
            }
        }
        Ok(if truth { Value::Bool(false) } else { last })
    }

    /// Tests and their values, then perhaps a value for when no test holds.
    fn choose(&mut self, arguments: &[Expr<'a>]) -> Result<Value<'a>, Stop> {
        let (branches, otherwise) = arguments.as_chunks();
        for [test, value] in branches {
            if self.value(test)?.is_true() {
                return self.value(value);
            }
        }
        otherwise.first().map_or(Ok(Value::Nil), |value| self.value(value))
    }

    fn each(&mut self, each: Each, items: &Expr<'a>, body: &Expr<'a>) -> Result<Value<'a>, Stop> {
        let mut kept = Vec::new();
        for item in self.value(items)?.items()? {
            let value = self.with([item.clone()], body)?;
            match each {
                Each::Map => kept.push(value),
                Each::Filter if value.is_true() => kept.push(item.clone()),
                Each::Until(truth) if value.is_true() == truth => return Ok(Value::Bool(truth)),
                Each::Filter | Each::Until(_) => {}
            }
        }
        Ok(if let Each::Until(truth) = each { Value::Bool(!truth) } else { Value::vector(kept)? })
    }
}
