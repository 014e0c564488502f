//! Formulas for the width or the height of a picture, as ISF writes them: `max(8, floor($WIDTH * $quality))`.

use std::str::FromStr;

use crate::limits::GLSL_FORMULA_BYTES;

/// Arithmetic on the size of the canvas, `$WIDTH` and `$HEIGHT`, and on uniforms, each as `$` and its name.
#[derive(Clone, Debug, PartialEq)]
pub struct Formula(Term);

/// What a `$` name in a [`Formula`] stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// The width of the canvas, in pixels.
    Width,
    /// Its height.
    Height,
    /// A uniform that holds one number.
    Uniform(String),
}

#[derive(Clone, Debug, PartialEq)]
enum Term {
    Number(f64),
    Quantity(Quantity),
    Apply(&'static Operation, Vec<Term>),
}

#[derive(Debug)]
struct Operation {
    /// Its name or its symbol, which is the same in WGSL.
    name: &'static str,
    operands: usize,
    apply: fn(&[f64]) -> f64,
}

impl PartialEq for Operation {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

static SUMS: [Operation; 2] = [
    Operation { name: "+", operands: 2, apply: |x| x[0] + x[1] },
    Operation { name: "-", operands: 2, apply: |x| x[0] - x[1] },
];
static PRODUCTS: [Operation; 3] = [
    Operation { name: "*", operands: 2, apply: |x| x[0] * x[1] },
    Operation { name: "/", operands: 2, apply: |x| x[0] / x[1] },
    Operation { name: "%", operands: 2, apply: |x| x[0] % x[1] },
];
static FUNCTIONS: [Operation; 8] = [
    Operation { name: "floor", operands: 1, apply: |x| (x[0] * NUDGE).floor() },
    Operation { name: "ceil", operands: 1, apply: |x| (x[0] / NUDGE).ceil() },
    Operation { name: "round", operands: 1, apply: |x| (x[0] * NUDGE).round() },
    Operation { name: "abs", operands: 1, apply: |x| x[0].abs() },
    Operation { name: "sqrt", operands: 1, apply: |x| x[0].sqrt() },
    Operation { name: "min", operands: 2, apply: |x| x[0].min(x[1]) },
    Operation { name: "max", operands: 2, apply: |x| x[0].max(x[1]) },
    Operation { name: "pow", operands: 2, apply: |x| x[0].powf(x[1]) },
];

/// A GPU may find that 96 / 3 is 31.999998. So a number is moved by this factor before it is rounded.
const NUDGE: f64 = 1.000_001;

impl Formula {
    /// Its value as a number of pixels: rounded down, and at least 1.
    pub fn pixels(&self, value_of: &dyn Fn(&Quantity) -> f64) -> f64 {
        (self.0.evaluate(value_of) * NUDGE).floor().max(1.0)
    }

    /// What it depends on, with repeats.
    pub fn quantities(&self) -> Vec<&Quantity> {
        let mut found = Vec::new();
        let mut pending = vec![&self.0];
        while let Some(term) = pending.pop() {
            match term {
                Term::Number(_) => {}
                Term::Quantity(quantity) => found.push(quantity),
                Term::Apply(_, operands) => pending.extend(operands),
            }
        }
        found
    }

    /// WGSL for [`Self::pixels`], as an `f32`.
    pub(crate) fn wgsl(&self, spell: &dyn Fn(&Quantity) -> String) -> String {
        format!("max(floor({} * {NUDGE:?}), 1f)", self.0.wgsl(spell))
    }
}

impl Term {
    fn evaluate(&self, value_of: &dyn Fn(&Quantity) -> f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Quantity(quantity) => value_of(quantity),
            Self::Apply(operation, operands) => {
                (operation.apply)(&Vec::from_iter(operands.iter().map(|term| term.evaluate(value_of))))
            }
        }
    }

    fn wgsl(&self, spell: &dyn Fn(&Quantity) -> String) -> String {
        let (operation, operands) = match self {
            Self::Number(number) => return format!("({number:?})"),
            Self::Quantity(quantity) => return spell(quantity),
            Self::Apply(operation, operands) => (operation, operands),
        };
        let operands: Vec<_> = operands.iter().map(|term| term.wgsl(spell)).collect();
        match operation.name {
            name @ ("floor" | "round") => format!("{name}({} * {NUDGE:?})", operands[0]),
            "ceil" => format!("ceil({} / {NUDGE:?})", operands[0]),
            name if name.starts_with(char::is_alphabetic) => format!("{name}({})", operands.join(", ")),
            symbol => format!("({} {symbol} {})", operands[0], operands[1]),
        }
    }

    /// Applies an operation, at once if its operands are numbers. WGSL refuses a constant that is not finite.
    fn apply(operation: &'static Operation, operands: Vec<Self>) -> Result<Self, String> {
        if matches!((operation.name, &operands[..]), ("/" | "%", [_, Self::Number(0.0)])) {
            return Err("it divides by zero".into());
        }
        let is_constant = operands.iter().all(|term| matches!(term, Self::Number(_)));
        let term = Self::Apply(operation, operands);
        if is_constant { Self::number(term.evaluate(&|_| 0.0)) } else { Ok(term) }
    }

    fn number(number: f64) -> Result<Self, String> {
        if (number as f32).is_finite() {
            Ok(Self::Number(number))
        } else {
            Err("a part of it is too large, or is not a number".into())
        }
    }
}

impl FromStr for Formula {
    /// What is wrong, as a clause that may quote the text.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // This also bounds the depth of the recursion.
        if text.len() > GLSL_FORMULA_BYTES {
            return Err(format!("it passes the limit of {GLSL_FORMULA_BYTES} bytes"));
        }
        let mut reader = Reader(text);
        let term = reader.sum()?;
        if reader.0.trim().is_empty() { Ok(Self(term)) } else { Err(reader.unexpected("an operator")) }
    }
}

/// The text that is still to be read.
struct Reader<'a>(&'a str);

impl<'a> Reader<'a> {
    fn sum(&mut self) -> Result<Term, String> {
        self.chain(&SUMS, |reader| reader.chain(&PRODUCTS, Self::factor))
    }

    /// Reads operands that have any of `operators` between them.
    fn chain(
        &mut self,
        operators: &'static [Operation],
        operand: fn(&mut Self) -> Result<Term, String>,
    ) -> Result<Term, String> {
        let mut left = operand(self)?;
        while let Some(operator) = operators.iter().find(|operator| self.eat(operator.name)) {
            left = Term::apply(operator, vec![left, operand(self)?])?;
        }
        Ok(left)
    }

    fn factor(&mut self) -> Result<Term, String> {
        if let Some(sign) = SUMS.iter().find(|sign| self.eat(sign.name)) {
            return Term::apply(sign, vec![Term::Number(0.0), self.factor()?]);
        }
        if self.eat("(") {
            let term = self.sum()?;
            return self.expect(")").map(|()| term);
        }
        let is_quantity = self.eat("$");
        match self.word() {
            "" => Err(self.unexpected(if is_quantity { "a name" } else { "a number" })),
            "WIDTH" if is_quantity => Ok(Term::Quantity(Quantity::Width)),
            "HEIGHT" if is_quantity => Ok(Term::Quantity(Quantity::Height)),
            name if is_quantity => Ok(Term::Quantity(Quantity::Uniform(name.into()))),
            word => word.parse().map_or_else(|_| self.call(word), Term::number),
        }
    }

    fn call(&mut self, name: &str) -> Result<Term, String> {
        let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else {
            let known = FUNCTIONS.each_ref().map(|function| function.name).join(", ");
            return Err(format!("`{name}` is not a number, a `$` name or one of the functions {known}"));
        };
        let mut operands = Vec::new();
        for index in 0..function.operands {
            self.expect(if index == 0 { "(" } else { "," })?;
            operands.push(self.sum()?);
        }
        self.expect(")")?;
        Term::apply(function, operands)
    }

    /// Reads a name or a number.
    fn word(&mut self) -> &'a str {
        let text = self.0.trim_start();
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.'));
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        self.0 = rest;
        word
    }

    fn eat(&mut self, symbol: &str) -> bool {
        self.0.trim_start().strip_prefix(symbol).map(|rest| self.0 = rest).is_some()
    }

    fn expect(&mut self, symbol: &str) -> Result<(), String> {
        if self.eat(symbol) { Ok(()) } else { Err(self.unexpected(&format!("`{symbol}`"))) }
    }

    fn unexpected(&self, expected: &str) -> String {
        match self.0.trim_start().chars().next() {
            Some(found) => format!("it has `{}` in place of {expected}", found.escape_debug()),
            None => format!("it ends where it needs {expected}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Formula, Quantity};

    #[test]
    fn a_formula_gives_whole_pixels() {
        let value_of = |quantity: &Quantity| match quantity {
            Quantity::Width => 100.0,
            Quantity::Height => 54.0,
            Quantity::Uniform(_) => 0.29,
        };
        let cases = [
            ("$HEIGHT/4", 13.0),
            ("ceil($HEIGHT / 4.)", 14.0),
            ("$WIDTH * $share", 29.0),
            ("max(8.0, floor($WIDTH*min((.02), 1)))", 8.0),
            ("2 + 3 * 4 - -1 - 6 / 2 / 3", 14.0),
            ("-$WIDTH", 1.0),
        ];
        for (text, pixels) in cases {
            assert_eq!(text.parse::<Formula>().unwrap().pixels(&value_of), pixels, "{text}");
        }
    }

    #[test]
    fn a_mistake_is_named() {
        let cases = [
            ("$WIDTH 2", "`2` in place of an operator"),
            ("min(1)", "`)` in place of `,`"),
            ("(1", "ends where it needs `)`"),
            ("WIDTH", "`WIDTH` is not a number"),
            ("$WIDTH / (1 - 1)", "divides by zero"),
            ("sqrt(-1)", "not a number"),
            (&"(".repeat(300), "limit of 256 bytes"),
        ];
        for (text, problem) in cases {
            let error = text.parse::<Formula>().unwrap_err();
            assert!(error.contains(problem), "{text}: {error}");
        }
    }
}
