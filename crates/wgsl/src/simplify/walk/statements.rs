//! Statements. naga checks where `break`, `continue` and `return` may stand.

use super::operand::{Operand, Phase};
use super::pointers::Access;
use super::{Kind, Parsed, Piece, Symbol, Walk};
use crate::simplify::types::{Scalar, Type};
use crate::simplify::value::Value;
use crate::tokens;

impl Walk<'_> {
    /// Reads statements up to and with a closing brace.
    pub(super) fn statements(&mut self) -> Parsed {
        while !self.eat("}") {
            self.statement()?;
        }
        Ok(())
    }

    fn block(&mut self) -> Parsed {
        self.filtered(|walk| walk.expect("{").and_then(|()| walk.statements()))
    }

    /// Reads something that `@diagnostic` attributes may come before. naga has none on statements.
    pub(super) fn filtered(&mut self, read: impl FnOnce(&mut Self) -> Parsed) -> Parsed {
        let start = self.at;
        while self.peek() == "@" && self.source.text(self.at + 1) == "diagnostic" {
            self.at += 2;
            self.expect("(")?;
            self.require(matches!(self.peek(), "off" | "info" | "warning" | "error"))?;
            self.at -= 1;
            self.skip_arguments();
        }
        let attributes = start..self.at;
        if attributes.is_empty() {
            return read(self);
        }
        self.require(matches!(self.peek(), "{" | "if" | "switch" | "loop" | "for" | "while"))?;
        self.replace(attributes, &[]);
        read(self)?;
        self.out.filtered.push(self.source.bytes(start..self.at));
        Ok(())
    }

    fn statement(&mut self) -> Parsed {
        self.count_term();
        match self.peek() {
            "@" => {
                return self
                    .filtered(|walk| walk.require(walk.peek() != "@").and_then(|()| walk.statement()));
            }
            "{" => return self.block(),
            "if" => return self.branches(),
            "switch" => return self.switch(),
            "for" => return self.for_loop(),
            "const_assert" => return self.assertion(),
            "while" => {
                self.at += 1;
                self.condition()?;
                return self.block();
            }
            "loop" | "continuing" => {
                self.at += 1;
                return self.block();
            }
            "break" => {
                self.at += 1;
                if self.eat("if") {
                    self.condition()?;
                }
            }
            "continue" | "discard" => self.at += 1,
            "return" => self.returning()?,
            ";" => {}
            _ => self.simple_statement(false)?,
        }
        self.expect(";")
    }

    fn condition(&mut self) -> Parsed {
        let mut condition = self.value()?;
        self.settle_as(&mut condition, &Type::BOOL);
        Ok(())
    }

    fn branches(&mut self) -> Parsed {
        while self.eat("if") {
            self.condition()?;
            self.block()?;
            if !self.eat("else") {
                return Ok(());
            }
        }
        self.block()
    }

    fn switch(&mut self) -> Parsed {
        self.at += 1;
        let mut values = vec![self.value()?];
        self.filtered(|walk| {
            walk.expect("{")?;
            while !walk.eat("}") {
                walk.case(&mut values)?;
            }
            Ok(())
        })?;
        let is_concrete = |value: &&Operand| matches!(value.ty, Type::Numbers(1, Scalar::I32 | Scalar::U32));
        let ty =
            values.iter().find(is_concrete).map_or(Type::Numbers(1, Scalar::I32), |value| value.ty.clone());
        values.iter_mut().for_each(|value| self.settle_as(value, &ty));
        Ok(())
    }

    /// Reads one clause of a `switch`, and adds its selectors to `values`.
    fn case(&mut self, values: &mut Vec<Operand>) -> Parsed {
        if !self.eat("default") {
            self.expect("case")?;
            loop {
                if !self.eat("default") {
                    let mut selector = self.value()?;
                    self.require_phase(&mut selector, Phase::Constant);
                    values.push(selector);
                }
                if !self.eat(",") || matches!(self.peek(), ":" | "{" | "@") {
                    break;
                }
            }
        }
        self.eat(":");
        self.block()
    }

    fn for_loop(&mut self) -> Parsed {
        self.at += 1;
        self.expect("(")?;
        if self.peek() != ";" {
            self.simple_statement(true)?;
        }
        self.expect(";")?;
        if self.peek() != ";" {
            self.condition()?;
        }
        self.expect(";")?;
        if self.peek() != ")" {
            self.simple_statement(true)?;
        }
        self.expect(")")?;
        self.block()
    }

    fn returning(&mut self) -> Parsed {
        let (keyword, name) = (self.at, self.source.text(self.body.name));
        self.at += 1;
        let value = if self.peek() == ";" { None } else { Some(self.value()?) };
        self.body.last_return = self.at;
        match (value, self.body.result.clone()) {
            (Some(mut value), Some(ty)) => self.settle_as(&mut value, &ty),
            (Some(value), None) if !value.ty.is_unknown() => self
                .error(keyword..self.at, format!("`{name}` is not declared to return anything"))
                .hint(format!("add `-> {}` after its parameters", value.ty)),
            (None, Some(ty)) if !ty.is_unknown() => {
                self.error(keyword..self.at, format!("`{name}` must return a value of type `{ty}`"));
            }
            _ => {}
        }
        Ok(())
    }

    /// A declaration, a call or an assignment. In the header of a `for`, it must stay one statement.
    fn simple_statement(&mut self, is_in_header: bool) -> Parsed {
        let start = self.at;
        match self.peek() {
            "const" => self.constant(),
            "var" => self.variable(Phase::Runtime).map(drop),
            "let" => {
                self.at += 1;
                let (name, ty) = self.typed_name()?;
                self.expect("=")?;
                let mut value = self.initial_value(ty.as_ref(), Phase::Runtime)?;
                self.name_pointer(start, &mut value, is_in_header);
                if value.ty.is_handle() {
                    self.out.is_needed = true;
                    self.drop_declaration(name);
                }
                let looks_constant = value.looks_constant || value.value.is_some();
                let named = Operand {
                    place: value.place,
                    looks_constant,
                    ..Operand::runtime(value.tokens, value.ty)
                };
                self.symbols.insert(name, Symbol::Value(named));
                Ok(())
            }
            "_" => {
                self.at += 1;
                self.expect("=")?;
                let mut dropped = self.value()?;
                // A constant that is dropped never takes a concrete type, and so need not fit one.
                if dropped.ty.is_abstract() && dropped.value.is_some() {
                    dropped.value = Some(Value::zero(&dropped.ty));
                    self.make_concrete(&mut dropped);
                }
                self.settle(&Operand { constant: None, ..dropped });
                Ok(())
            }
            _ if self.peek_kind() == Some(tokens::Kind::Word) && self.is_call() => self.call_statement(),
            "*" | "&" | "(" => self.assignment(is_in_header),
            _ => {
                self.require(self.peek_kind() == Some(tokens::Kind::Word))?;
                self.assignment(is_in_header)
            }
        }
    }

    fn assignment(&mut self, is_in_header: bool) -> Parsed {
        let target = self.unary()?;
        let (at, written) = (self.at, self.peek());
        let operator = written.strip_suffix('=').filter(|it| !matches!(*it, "=" | "!" | "<" | ">"));
        self.require(operator.is_some() || matches!(written, "++" | "--"))?;
        self.at += 1;
        let value = if operator.is_some() { Some(self.value()?) } else { None };
        if !self.is_assignable(&target) {
            return Ok(());
        }
        self.note_access(&target, Access::WRITE);
        match (value, operator) {
            (Some(mut value), Some("")) => self.settle_as(&mut value, &target.ty),
            (Some(value), Some(operator)) => {
                let (old, written) =
                    (Operand::runtime(target.tokens.clone(), target.ty.clone()), value.clone());
                let result = self.operation(at, operator, [old, value]);
                if !result.ty.is_unknown() && result.ty != target.ty {
                    self.mismatch(&written, &target.ty);
                }
            }
            _ if matches!(target.ty, Type::Numbers(1, Scalar::I32 | Scalar::U32))
                && target.swizzle.is_none() => {}
            _ => {
                let quoted = self.source.quote_tokens(target.tokens.clone());
                self.error(target.tokens.clone(), "`++` and `--` work only on integer variables")
                    .hint(format!("write `{quoted} {}= 1`", &written[..1]));
                return Ok(());
            }
        }
        if target.swizzle.is_some() {
            self.assign_swizzle(&target, at, is_in_header);
        }
        Ok(())
    }

    /// Whether `target` can be assigned to. It is reported if not.
    fn is_assignable(&mut self, target: &Operand) -> bool {
        let tokens = target.tokens.clone();
        let place = target.place.as_ref().filter(|place| place.is_assignable);
        let (message, hint) = match (target.reference, place) {
            _ if target.ty.is_unknown() => return false,
            (Some(space), Some(place)) if !space.is_writable() => (
                format!("`{}` is read-only", self.source.text(place.root)),
                "change a copy in a local `var`; \
                 a buffer that a shader writes to is a `var<storage, read_write>`",
            ),
            (Some(_), Some(_)) if !target.ty.is_constructible() => (
                format!("a value of type `{}` cannot be assigned", target.ty),
                "write to an atomic with `atomicStore(&name, value)`, \
                 and to an array one element at a time",
            ),
            (Some(_), Some(_)) => return true,
            (Some(_), None) => (
                "the native compiler lacks assignment to an element of a swizzle, \
                 though browsers accept it"
                    .into(),
                "index the vector itself",
            ),
            (None, _) => {
                self.report(tokens, Kind::Immutable, "this is not something that can be assigned to");
                return false;
            }
        };
        self.error(tokens, message).hint(hint);
        false
    }

    /// Rewrites the assignment whose operator is at the token `at`, and which has just been read.
    fn assign_swizzle(&mut self, target: &Operand, at: usize, is_in_header: bool) {
        let Some((vector, lanes)) = target.swizzle.clone() else { return };
        if lanes.iter().enumerate().any(|(index, lane)| lanes[..index].contains(lane)) {
            self.error(target.tokens.clone(), "this assigns to a component twice");
            return;
        } else if is_in_header {
            let message = "the native compiler lacks assignment to a swizzle in the header of a `for`, \
                           though browsers accept it";
            self.error(target.tokens.clone(), message)
                .hint("assign the whole vector, or move this into the loop");
            return;
        }
        let (pointer, new) = (self.naming.fresh(), self.naming.fresh());
        let letters: String = lanes.iter().map(|&lane| &"xyzw"[lane..=lane]).collect();
        let operator = self.source.text(at).trim_end_matches('=');
        let old =
            if operator.is_empty() { String::new() } else { format!("(*{pointer}).{letters}{operator}") };
        let stores = letters.chars().enumerate().map(|(index, letter)| match lanes.len() {
            1 => format!("(*{pointer}).{letter}={new};"),
            _ => format!("(*{pointer}).{letter}={new}[{index}];"),
        });
        let pieces = [
            Piece::New(format!("{{let {pointer}=&(")),
            Piece::Kept(vector),
            Piece::New(format!(");let {new}={old}(")),
            Piece::Kept(at + 1..self.at),
            Piece::New(format!(");{}}}", stores.collect::<String>())),
        ];
        self.replace(target.tokens.start..self.at, &pieces);
    }
}
