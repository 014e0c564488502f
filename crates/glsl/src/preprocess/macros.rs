//! Defines and expands macros, by the rules of C.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Preprocessor;
use crate::diagnostic::Diagnostic;
use crate::limits::{GLSL_DEPTH, GLSL_TOKENS};
use crate::token::{At, Kind, Token, tokenize};

pub enum Macro {
    /// One that the compiler defines.
    Number(Rc<str>),
    Written(Definition),
}

pub struct Definition {
    name: At,
    /// `None` if it is used without brackets.
    parameters: Option<usize>,
    /// Each token, with the position of the parameter that it names.
    body: Vec<(Token, Option<usize>)>,
    /// Whether its own expansion is being read, in which its name stands for itself.
    is_expanding: Cell<bool>,
}

impl Macro {
    /// Reads what follows the name in a `#define`.
    pub fn parse(name: &Token, mut rest: &[Token]) -> Result<Self, Diagnostic> {
        let mut positions = HashMap::new();
        let has_parameters = rest.first().is_some_and(|token| token.is("(") && !token.follows_space);
        if has_parameters {
            let close = rest.iter().position(|token| token.is(")"));
            let close = close.ok_or_else(|| rest[0].at.error("this list of parameters is never closed"))?;
            for pair in rest[1..=close].chunks(2).filter(|_| close > 1) {
                let is_sound =
                    matches!(pair, [word, end] if word.kind == Kind::Word && (end.is(",") || end.is(")")));
                if !is_sound || positions.insert(&pair[0].text, positions.len()).is_some() {
                    return Err(pair[0]
                        .at
                        .error("a macro's parameters are different names, with commas between"));
                }
            }
            rest = &rest[close + 1..];
        }
        Ok(Self::Written(Definition {
            name: name.at,
            parameters: has_parameters.then_some(positions.len()),
            body: rest.iter().map(|token| (token.clone(), positions.get(&token.text).copied())).collect(),
            is_expanding: Cell::new(false),
        }))
    }
}

/// The tokens that are yet to be expanded.
#[derive(Default)]
pub struct Input {
    /// The next is last.
    pending: Vec<Pending>,
    /// Whether the open texts follow those.
    reads_files: bool,
    /// Whether `defined` is an operator.
    is_condition: bool,
}

enum Pending {
    Token(Token),
    /// The end of this macro's expansion.
    End(Rc<Macro>),
}

impl Input {
    pub fn files() -> Self {
        Self { reads_files: true, ..Self::default() }
    }

    pub fn of(tokens: Vec<Token>) -> Self {
        Self { pending: tokens.into_iter().rev().map(Pending::Token).collect(), ..Self::default() }
    }

    pub fn condition(tokens: Vec<Token>) -> Self {
        Self { is_condition: true, ..Self::of(tokens) }
    }
}

impl Preprocessor<'_> {
    /// All of `input`, with its macros expanded.
    pub(super) fn expand(&mut self, mut input: Input) -> Result<Vec<Token>, Diagnostic> {
        let mut output = Vec::new();
        while let Some(token) = self.next(&mut input)? {
            if output.len() == GLSL_TOKENS {
                let message =
                    format!("with its macros expanded, this shader passes the limit of {GLSL_TOKENS} tokens");
                return Err(Diagnostic::error(token.at.span, message));
            }
            output.extend(self.step(token, &mut input)?);
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Input) -> Result<Option<Token>, Diagnostic> {
        while let Some(pending) = input.pending.pop() {
            match pending {
                Pending::Token(token) => return Ok(Some(token)),
                Pending::End(ended) => {
                    if let Macro::Written(definition) = &*ended {
                        definition.is_expanding.set(false);
                    }
                }
            }
        }
        if input.reads_files { self.read() } else { Ok(None) }
    }

    /// Returns what `token` stands for, or puts its expansion back into `input` to be read again.
    fn step(&mut self, token: Token, input: &mut Input) -> Result<Option<Token>, Diagnostic> {
        if token.kind != Kind::Word || token.is_final {
            return Ok(Some(token));
        }
        if token.is("__LINE__") {
            let line = i64::from(token.line) + self.open.last().map_or(0, |text| text.line_shift);
            return Ok(Some(token.replaced(Kind::Number, &line.to_string())));
        }
        if token.is("__FILE__") {
            let number = self.open.last().map_or(0, |text| text.number);
            return Ok(Some(token.replaced(Kind::Number, &number.to_string())));
        }
        if input.is_condition && token.is("defined") {
            return self.defined(&token, input).map(Some);
        }
        let Some(found) = self.macros.get(&token.text).cloned() else { return Ok(Some(token)) };
        let definition = match &*found {
            Macro::Number(number) => return Ok(Some(token.replaced(Kind::Number, number))),
            Macro::Written(definition) => definition,
        };
        if definition.is_expanding.get() {
            return Ok(Some(Token { is_final: true, ..token }));
        }
        let mut arguments = Vec::new();
        if let Some(count) = definition.parameters {
            match self.next(input)? {
                Some(open) if open.is("(") => arguments = self.arguments(&token, input)?,
                other => {
                    input.pending.extend(other.map(Pending::Token));
                    return Ok(Some(token));
                }
            }
            arguments.pop_if(|last| count == 0 && last.is_empty());
            if arguments.len() != count {
                let (name, given, s) = (&token.text, arguments.len(), if count == 1 { "" } else { "s" });
                let error =
                    token.at.error(format!("the macro `{name}` takes {count} argument{s}, not {given}"));
                return Err(error.label(definition.name.span, "it is defined here"));
            }
        }
        let expansion = self.substitute(&token, definition, &arguments)?;
        definition.is_expanding.set(true);
        input.pending.push(Pending::End(found.clone()));
        input.pending.extend(expansion.into_iter().rev().map(Pending::Token));
        Ok(None)
    }

    /// Reads the operand of `defined`, and returns 1 or 0.
    fn defined(&mut self, keyword: &Token, input: &mut Input) -> Result<Token, Diagnostic> {
        let mut name = self.next(input)?;
        if name.as_ref().is_some_and(|token| token.is("(")) {
            name = self.next(input)?;
            let is_closed = self.next(input)?.is_some_and(|token| token.is(")"));
            name = name.filter(|_| is_closed);
        }
        let name = name.filter(|token| token.kind == Kind::Word);
        let name = name.ok_or_else(|| keyword.at.error("`defined` takes the name of a macro"))?;
        Ok(keyword.replaced(Kind::Number, if self.is_defined(&name.text) { "1" } else { "0" }))
    }

    /// Reads up to the bracket that closes a use of the macro `name`.
    fn arguments(&mut self, name: &Token, input: &mut Input) -> Result<Vec<Vec<Token>>, Diagnostic> {
        let (mut arguments, mut argument, mut depth) = (Vec::new(), Vec::new(), 0_usize);
        while let Some(mut token) = self.next(input)? {
            self.spend(&token)?;
            match (&*token.text, depth) {
                (",", 0) => {
                    arguments.push(std::mem::take(&mut argument));
                    continue;
                }
                (")", 0) => {
                    arguments.push(argument);
                    return Ok(arguments);
                }
                ("(", _) => depth += 1,
                (")", _) => depth -= 1,
                _ => {}
            }
            if let Some(Macro::Written(definition)) = self.macros.get(&token.text).map(Rc::as_ref) {
                token.is_final |= definition.is_expanding.get();
            }
            argument.push(token);
        }
        Err(name.at.error(format!("the `(` after the macro `{}` is never closed", name.text)))
    }

    /// The body of a macro, with `arguments` in place of its parameters.
    fn substitute(
        &mut self,
        name: &Token,
        definition: &Definition,
        arguments: &[Vec<Token>],
    ) -> Result<Vec<Token>, Diagnostic> {
        let body = &definition.body;
        let is_paste = |at: usize| body.get(at).is_some_and(|(token, _)| token.is("##"));
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut output: Vec<Token> = Vec::new();
        // Where the tokens start that a following `##` would join to.
        let mut operand_start = 0;
        for (index, (token, parameter)) in body.iter().enumerate() {
            let at = At { span: name.at.span, in_macro: Some(token.at.span) };
            let own = [Token { at, line: name.line, ..token.clone() }];
            self.spend(&own[0])?;
            let follows_paste = is_paste(index.wrapping_sub(1));
            let mut tokens: &[Token] = match *parameter {
                _ if is_paste(index) => continue,
                Some(position) if follows_paste || is_paste(index + 1) => &arguments[position],
                Some(position) => match &mut expanded[position] {
                    Some(tokens) => tokens,
                    empty => empty.insert(self.expand_argument(name, &arguments[position])?),
                },
                None => &own,
            };
            tokens.iter().filter(|_| parameter.is_some()).try_for_each(|token| self.spend(token))?;
            if !follows_paste {
                operand_start = output.len();
            } else if let ([.., left], [right, rest @ ..]) = (&mut output[operand_start..], tokens) {
                *left = paste(left, right, at)?;
                self.spend(left)?;
                tokens = rest;
            }
            output.extend_from_slice(tokens);
        }
        Ok(output)
    }

    fn expand_argument(&mut self, name: &Token, argument: &[Token]) -> Result<Vec<Token>, Diagnostic> {
        if self.depth == GLSL_DEPTH {
            return Err(name.at.error(format!("macros pass the limit of {GLSL_DEPTH} levels here")));
        }
        argument.iter().try_for_each(|token| self.spend(token))?;
        self.depth += 1;
        let expanded = self.expand_tokens(argument.to_vec());
        self.depth -= 1;
        expanded
    }
}

/// What `left ## right` makes.
fn paste(left: &Token, right: &Token, at: At) -> Result<Token, Diagnostic> {
    let text = format!("{}{}", left.text, right.text);
    match tokenize(&text, 0, 1).as_deref() {
        Ok([token]) => Ok(Token { at, ..left.replaced(token.kind, &text) }),
        _ => {
            Err(at.error("`##` must make one word, number or operator, within the limit on a word's length"))
        }
    }
}
