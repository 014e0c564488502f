//! Operators, names and literals.

use std::ops::Range;

use super::operand::{Operand, Phase, any_unknown, are_constant};
use super::pointers::Place;
use super::{Kind, Parsed, Symbol, Walk};
use crate::depth::precedence;
use crate::simplify::evaluate::operators;
use crate::simplify::literal;
use crate::simplify::types::{Scalar, Type};
use crate::simplify::value::{Number, Value};
use crate::syntax::Role;
use crate::tokens;

impl Walk<'_> {
    /// An expression, whose variable is read if it refers to one.
    pub(super) fn value(&mut self) -> Parsed<Operand> {
        let operand = self.binary(0)?;
        Ok(self.load(operand))
    }

    /// An expression whose operators bind at least as tightly as `loosest`. They have the precedence that
    /// they have in C, as in naga; the compiler refuses the mixtures for which WGSL has none.
    fn binary(&mut self, loosest: usize) -> Parsed<Operand> {
        let mut left = self.unary()?;
        loop {
            let (at, written) = (self.at, self.peek());
            let level = match written {
                "" => None,
                _ => precedence(&self.source.tokens[at]),
            };
            let Some(level) = level.filter(|level| *level >= loosest) else { return Ok(left) };
            self.at += 1;
            left = self.load(left);
            let decides = matches!(written, "&&" | "||")
                && left.ty == Type::BOOL
                && left.value.as_ref().is_some_and(|value| value.lane(0).is_true() == (written == "||"));
            let was_skipped = self.is_skipped;
            self.is_skipped |= decides;
            let right = self.binary(level + 1).map(|right| self.load(right));
            self.is_skipped = was_skipped;
            let right = right?;
            left = match written {
                _ if decides && right.ty == Type::BOOL => {
                    if self.is_for_checks && (right.phase == Phase::Runtime || !right.skipped.is_empty()) {
                        self.settle(&right);
                        left.skipped.push(right.tokens.clone());
                    }
                    Operand { tokens: left.tokens.start..right.tokens.end, constant: None, ..left }
                }
                _ => self.operation(at, written, [left, right]),
            };
        }
    }

    /// Applies the binary `operator`, which is written at the token `at`.
    pub(super) fn operation(&mut self, at: usize, operator: &str, mut operands: [Operand; 2]) -> Operand {
        let tokens = operands[0].tokens.start..operands[1].tokens.end;
        if any_unknown(&operands) {
            return Operand::unknown(tokens);
        }
        let types =
            operators::binary_types(operator, &operands[0].ty, &operands[1].ty, are_constant(&operands));
        let Some([left, right, result]) = types else {
            self.refuse_operands(at, operator, &operands);
            return Operand::unknown(tokens);
        };
        self.convert(&mut operands[0], &left);
        self.convert(&mut operands[1], &right);
        let is_sound = self.check_right_operand(tokens.clone(), operator, &left, &operands[1]);
        let divides_by_zero =
            matches!(operator, "/" | "%") && operands[1].numbers().iter().any(|it| !it.is_true());
        let explain = |walk: &mut Self| match (is_sound, divides_by_zero) {
            (false, _) => {}
            (true, true) => walk.out_of_range(
                tokens.clone(),
                "this divides by zero",
                "for infinity, use a large number such as `3e38`",
            ),
            (true, false) => walk.out_of_range(
                tokens.clone(),
                "this constant is too large for its type",
                "to leave it to the GPU, name one operand with `let`",
            ),
        };
        let evaluate = |values: &[&Value]| operators::binary(operator, [&left, &right], values[0], values[1]);
        self.apply(tokens.clone(), result, &operands, evaluate, explain)
    }

    /// A constant divisor or shift must be in range, even if the left operand is not constant.
    fn check_right_operand(
        &mut self,
        tokens: Range<usize>,
        operator: &str,
        left: &Type,
        right: &Operand,
    ) -> bool {
        let is_shift = matches!(operator, "<<" | ">>");
        if !(is_shift || matches!(operator, "/" | "%")) || left.scalar().is_some_and(Scalar::is_float) {
            return true;
        }
        self.disguise(right);
        let mut amounts = right.numbers().iter().map(|number| number.integer());
        if is_shift && !left.is_abstract() && amounts.any(|bits| bits >= 32) {
            self.out_of_range(tokens, "this shifts by 32 bits or more", "shift by 0 to 31");
            return false;
        } else if !is_shift && amounts.any(|divisor| divisor == 0) {
            self.out_of_range(tokens, "this divides an integer by zero", "check the divisor");
            return false;
        }
        true
    }

    fn refuse_operands(&mut self, at: usize, operator: &str, [left, right]: &[Operand; 2]) {
        if matches!(operator, "&&" | "||") {
            let each = &operator[..1];
            self.error(at..at + 1, format!("`{operator}` takes one `bool` on each side")).hint(format!(
                "for vectors, write `{each}`, or reduce each with `all(…)` or `any(…)`; \
                 compare a number with 0"
            ));
        } else if let ("<<" | ">>", &Type::Numbers(size, scalar)) = (operator, &left.ty)
            && scalar.is_integer()
        {
            self.mismatch(right, &Type::Numbers(size, Scalar::U32));
        } else {
            let sides =
                [left, right].map(|side| (self.source.bytes(side.tokens.clone()), side.ty.to_string()));
            let message =
                format!("`{}` does not work on `{}` and `{}`", self.source.text(at), left.ty, right.ty);
            self.report(at..at + 1, Kind::Operands(sides), message);
        }
    }

    /// Whether the unary `operator` at the token `at` takes `operand`. It is reported if not.
    fn takes(&mut self, at: usize, operator: &str, operand: &Operand) -> bool {
        let takes = operators::takes(operator, &operand.ty);
        if !takes && !operand.ty.is_unknown() {
            let problem = self.error(at..at + 1, format!("`{operator}` does not work on `{}`", operand.ty));
            match (operator, &operand.ty) {
                ("-", Type::Matrix(..)) => problem.hint("multiply it by -1"),
                ("-", Type::Numbers(_, Scalar::U32)) => {
                    problem.hint("convert it to a signed type, or subtract it from 0")
                }
                ("!", Type::Numbers(..)) => problem.hint("compare it with 0; to flip its bits, write `~`"),
                _ => {}
            }
        }
        takes
    }

    /// An expression with no binary operator, which is left as a reference if it is one.
    pub(super) fn unary(&mut self) -> Parsed<Operand> {
        let (at, written) = (self.at, self.peek());
        if !matches!(written, "-" | "!" | "~" | "*" | "&") {
            let primary = self.primary()?;
            return self.accesses(primary);
        }
        self.at += 1;
        let operand = self.unary()?;
        let tokens = at..operand.tokens.end;
        Ok(match written {
            "*" => self.dereference(tokens, operand),
            "&" => self.address(tokens, operand),
            _ => {
                let (operand, operator) = (self.load(operand), written);
                let Some(scalar) = operand.ty.scalar().filter(|_| operators::takes(operator, &operand.ty))
                else {
                    self.takes(at, operator, &operand);
                    return Ok(Operand::unknown(tokens));
                };
                // naga reads two minus signs with nothing between them as a decrement.
                if self.source.code[..self.source.tokens[at].start].ends_with('-') {
                    self.replace(at..at + 1, &[written.into()]);
                }
                let evaluate = |values: &[&Value]| Some(operators::unary(operator, scalar, values[0]));
                self.apply(tokens, operand.ty.clone(), &[operand], evaluate, |_| {})
            }
        })
    }

    fn primary(&mut self) -> Parsed<Operand> {
        let (at, text) = (self.at, self.peek());
        self.count_term();
        match self.peek_kind() {
            Some(tokens::Kind::Number) => self.literal(),
            Some(tokens::Kind::Word) if matches!(text, "true" | "false") => {
                self.at += 1;
                let value = Number::from(text == "true");
                Ok(Operand::constant(at..at + 1, Type::BOOL, Some(value.into())))
            }
            Some(tokens::Kind::Word) if self.is_call() => {
                let result = self.call()?;
                Ok(result.unwrap_or_else(|| {
                    self.error(at..self.at, format!("`{text}` returns nothing"))
                        .hint("call it in a statement of its own");
                    Operand::unknown(at..self.at)
                }))
            }
            Some(tokens::Kind::Word) => {
                self.at += 1;
                Ok(self.named(at))
            }
            _ => {
                self.expect("(")?;
                let inner = self.binary(0)?;
                self.expect(")")?;
                Ok(Operand { tokens: at..self.at, ..inner })
            }
        }
    }

    fn literal(&mut self) -> Parsed<Operand> {
        let (tokens, text) = (self.at..self.at + 1, self.peek());
        self.at += 1;
        let Some((scalar, number)) = literal::read(text) else {
            let quoted = self.source.quote_tokens(tokens.clone());
            self.error(tokens.clone(), format!("`{quoted}` is not a number in WGSL"))
                .hint("a number may end in `f`, `h`, `i` or `u`, and a whole one cannot start with 0");
            return Ok(Operand::unknown(tokens));
        };
        self.require_extension(tokens.clone(), scalar);
        if number.is_none() && scalar.is_float() && text.contains(['x', 'X']) {
            let message = format!("the type `{scalar}` cannot hold this number exactly");
            self.out_of_range(tokens.clone(), message, "leave out its suffix, and it is rounded");
        } else if number.is_none() {
            self.too_large(tokens.clone(), self.source.quote_tokens(tokens.clone()), scalar);
        }
        Ok(Operand::constant(tokens, Type::Numbers(1, scalar), number.map(Value::from)))
    }

    /// What the name at the token `at` is declared as. `None` if nothing in the shader declares it.
    pub(super) fn symbol(&mut self, at: usize) -> Option<Symbol> {
        let Role::Refers(declaration) = self.source.roles[at] else { return None };
        Some(self.symbols.get(&declaration).cloned().unwrap_or_else(|| {
            // Declarations are read in the order of their needs, so only a cycle comes to one too early.
            self.error(at..at + 1, format!("`{}` depends on itself", self.source.text(at)))
                .hint("WGSL has no recursion; use a loop");
            Symbol::Unknown
        }))
    }

    fn named(&mut self, at: usize) -> Operand {
        let (tokens, name) = (at..at + 1, self.source.text(at));
        match self.symbol(at) {
            Some(Symbol::Value(operand)) if !operand.ty.is_unknown() => {
                let handle = operand.place.as_ref().filter(|_| operand.ty.is_handle()).and_then(Place::name);
                if let Some(handle) = handle.filter(|handle| *handle != name) {
                    self.replace(tokens.clone(), &[handle.into()]);
                }
                return Operand { tokens, ..operand };
            }
            Some(Symbol::Value(_) | Symbol::Unknown) => {}
            None => self.undeclared(at),
            Some(Symbol::Type(_) | Symbol::Function(_)) => {
                self.report(tokens.clone(), Kind::NotAValue, format!("`{name}` is not a value"))
                    .hint(format!("call it: `{name}(…)`"));
            }
        }
        Operand::unknown(tokens)
    }

    pub(super) fn undeclared(&mut self, at: usize) {
        self.report(at..at + 1, Kind::Undeclared, format!("`{}` is not declared", self.source.text(at)));
    }
}
