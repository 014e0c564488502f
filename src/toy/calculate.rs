//! Evaluates the expression of a `#calcdefine` or an `#if`. It is not WGSL: it has powers, any operators may be mixed,
//! and integers and floats need no conversions.

use pngine_wgsl::check;
use pngine_wgsl::syntax::Tree;
use pngine_wgsl::tokens::{Kind, Token, tokenize};

/// The operators, from those that bind least to those that bind most.
const LEVELS: [&[&str]; 8] = [
    &["||"],
    &["&&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
    &["**", "^"],
];
const POWER: usize = LEVELS.len() - 1;

/// A number that may depend on the size of the screen.
#[derive(Clone, Debug)]
pub struct Number {
    /// Its value on the largest screen.
    pub value: f64,
    pub is_float: bool,
    /// If it depends on the size, WGSL that gives it as an `f32` at run time.
    pub at_run_time: Option<String>,
}

impl Number {
    /// Its [value](Self::value) as a WGSL literal with no suffix.
    pub fn literal(&self) -> String {
        // Adding zero turns -0 into 0.
        if self.is_float { format!("{:?}", self.value) } else { format!("{:.0}", self.value + 0.0) }
    }

    fn wgsl(&self) -> String {
        self.at_run_time.clone().unwrap_or_else(|| format!("f32({:?})", self.value))
    }
}

/// Evaluates `text`, whose macros have been replaced. `named` gives the numbers that it may name.
pub fn calculate(text: &str, named: impl Fn(&str) -> Option<Number>) -> Result<Number, String> {
    let tokens = tokenize(text);
    let is_float = tokens.iter().any(|token| match token.kind {
        Kind::Number => literal(token.text).is_some_and(|(_, is_float)| is_float),
        _ => named(token.text).is_some_and(|number| number.is_float),
    });
    let mut parser = Parser { tokens: &tokens, named: &named, is_float };
    let result = parser.expression(0)?;
    match parser.tokens.first() {
        Some(token) => Err(format!("expected an operator, found `{}`", token.text)),
        None if is_float => Ok(result),
        None => parser.result(result.value.trunc(), &[result], |it| format!("trunc({})", it[0])),
    }
}

/// The value of a literal, and whether it is a float.
fn literal(text: &str) -> Option<(f64, bool)> {
    if let Some(hex) = text.strip_prefix("0x").or(text.strip_prefix("0X")) {
        return Some((u64::from_str_radix(hex.trim_end_matches(['u', 'i']), 16).ok()? as f64, false));
    }
    let value = text.trim_end_matches(['u', 'i', 'f', 'h']).parse().ok()?;
    Some((value, text.contains(['.', 'e', 'E', 'f', 'h'])))
}

/// WGSL that calls a function, with each of the `floats` converted to the type that it takes.
fn call_with_floats(name: &str, floats: &[String]) -> String {
    let is_bitwise = name.ends_with("Bits") || name.starts_with("count") || name.starts_with("first");
    let arguments = floats.iter().enumerate().map(|(index, float)| match (name, index) {
        ("select", 2) => format!("{float} != 0"),
        ("ldexp", 1) => format!("i32({float})"),
        _ if is_bitwise => format!("u32({float})"),
        _ => float.clone(),
    });
    format!("{name}({})", arguments.collect::<Vec<_>>().join(", "))
}

struct Parser<'a> {
    /// Those that are left.
    tokens: &'a [Token<'a>],
    named: &'a dyn Fn(&str) -> Option<Number>,
    /// Whether a float appears anywhere. If none does, every division truncates.
    is_float: bool,
}

impl Parser<'_> {
    fn take(&mut self, text: &str) -> bool {
        let is_next = self.tokens.first().is_some_and(|token| token.text == text);
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<(), String> {
        if self.take(text) { Ok(()) } else { Err(format!("expected `{text}`")) }
    }

    /// An expression whose operators are all of the level `least` or above.
    fn expression(&mut self, least: usize) -> Result<Number, String> {
        let mut left = self.operand()?;
        loop {
            let (operator, length) = match self.tokens {
                [first, second, ..] if first.text == "*" && second.text == "*" => ("**", 2),
                [first, ..] => (first.text, 1),
                [] => return Ok(left),
            };
            let level = LEVELS.iter().position(|operators| operators.contains(&operator));
            let Some(level) = level.filter(|level| *level >= least) else { return Ok(left) };
            self.tokens = &self.tokens[length..];
            // Only powers group from the right.
            let right = self.expression((level + 1).min(POWER))?;
            left = self.binary(operator, left, right)?;
        }
    }

    fn operand(&mut self) -> Result<Number, String> {
        let [token, rest @ ..] = self.tokens else { return Err("expected a number".into()) };
        self.tokens = rest;
        let zero = Number { value: 0.0, is_float: self.is_float, at_run_time: None };
        match (token.kind, token.text) {
            (_, "(") => self.expression(0).and_then(|inner| self.expect(")").map(|()| inner)),
            (_, "+" | "-" | "!") => {
                let operand = self.expression(POWER)?;
                self.binary(if token.text == "!" { "==" } else { token.text }, zero, operand)
            }
            (_, "true" | "false") => Ok(Number { value: f64::from(token.text == "true"), ..zero }),
            (Kind::Word, name) if self.take("(") => self.call(name),
            (Kind::Word, name) => (self.named)(name).ok_or_else(|| format!("`{name}` is not defined")),
            (_, text) => match literal(text) {
                Some((value, _)) => self.result(value, &[], |_| String::new()),
                None => Err(format!("expected a number, found `{text}`")),
            },
        }
    }

    fn binary(&self, operator: &str, left: Number, right: Number) -> Result<Number, String> {
        let (a, b) = (left.value, right.value);
        let (value, pattern) = match operator {
            "||" => (f64::from(a != 0.0 || b != 0.0), "f32(A != 0 || B != 0)"),
            "&&" => (f64::from(a != 0.0 && b != 0.0), "f32(A != 0 && B != 0)"),
            "==" => (f64::from(a == b), "f32(A == B)"),
            "!=" => (f64::from(a != b), "f32(A != B)"),
            "<" => (f64::from(a < b), "f32(A < B)"),
            "<=" => (f64::from(a <= b), "f32(A <= B)"),
            ">" => (f64::from(a > b), "f32(A > B)"),
            ">=" => (f64::from(a >= b), "f32(A >= B)"),
            "<<" => (a * libm::exp2(b), "ldexp(A, i32(B))"),
            ">>" => ((a / libm::exp2(b)).floor(), "floor(ldexp(A, -i32(B)))"),
            "+" => (a + b, "(A + B)"),
            "-" => (a - b, "(A - B)"),
            "*" => (a * b, "(A * B)"),
            "/" if self.is_float => (a / b, "(A / B)"),
            "%" if self.is_float => (a % b, "(A % B)"),
            // A GPU's division and powers of floats are not exact, so truncating them could lose a whole number.
            "/" => ((a / b).trunc(), "f32(i32(A) / i32(B))"),
            "%" => (a % b, "f32(i32(A) % i32(B))"),
            _ if self.is_float => (libm::pow(a, b), "pow(A, B)"),
            _ => (libm::pow(a, b), "round(pow(A, B))"),
        };
        self.result(value, &[left, right], |operands| {
            let parts: Vec<_> = pattern.split(['A', 'B']).collect();
            [parts[0], &operands[0], parts[1], &operands[1], parts[2]].concat()
        })
    }

    /// A call of one of WGSL's functions, whose `(` has been read. WGSL's own evaluator gives its value.
    fn call(&mut self, name: &str) -> Result<Number, String> {
        let mut arguments = vec![self.expression(0)?];
        while self.take(",") {
            arguments.push(self.expression(0)?);
        }
        self.expect(")")?;
        let values: Vec<_> = arguments.iter().map(|argument| format!("{:?}", argument.value)).collect();
        let call = call_with_floats(name, &values);
        let code = format!("const result = {call};");
        let tree = Tree::parse(&code);
        let checked = check::module(&tree);
        let value = match tree.expressions().next_back().map(|call| checked[call].numbers()) {
            Some([number]) => number.float(),
            _ => return Err(format!("WGSL gives `{call}` no number")),
        };
        self.result(value, &arguments, |arguments| format!("f32({})", call_with_floats(name, arguments)))
    }

    /// The result of an operation. `write` gives its WGSL from that of the operands.
    fn result(
        &self,
        value: f64,
        operands: &[Number],
        write: impl FnOnce(&[String]) -> String,
    ) -> Result<Number, String> {
        if !value.is_finite() {
            return Err("this divides by zero, or its result is too large".into());
        }
        let varies = operands.iter().any(|operand| operand.at_run_time.is_some());
        let at_run_time = varies.then(|| write(&operands.iter().map(Number::wgsl).collect::<Vec<_>>()));
        Ok(Number { value, is_float: self.is_float, at_run_time })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_are_integers_unless_a_float_appears() {
        for (text, expected) in [
            ("7 / 2 * 2", "6"),
            ("7 / 2 * 2.0", "7.0"),
            ("-7 / 2", "-3"),
            ("-1 / 2", "0"),
            ("1 + 2 * 3 ** 2", "19"),
            ("2 ^ 3 ^ 2", "512"),
            ("-2 ** 2", "-4"),
            ("1 << 4 + 1", "32"),
            ("0x10u >> 2", "4"),
            ("ceil(sqrt(10)) + max(1, 2)", "6"),
            ("sqrt(10)", "3"),
            ("select(1, firstLeadingBit(1024), 2 > 1) + ldexp(1, 2)", "14"),
            ("1 < 2 && !0 || 0", "1"),
        ] {
            assert_eq!(calculate(text, |_| None).unwrap().literal(), expected, "{text}");
        }
        for text in ["", "1 / 0", "1 2", "(1", "N", "nothing(1)", "vec2(1, 2)", "1e999"] {
            assert!(calculate(text, |_| None).is_err(), "{text}");
        }
    }
}
