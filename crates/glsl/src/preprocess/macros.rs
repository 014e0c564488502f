//! Defines and expands macros, by the rules of C.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use super::Preprocessor;
use crate::diagnostic::Diagnostic;
use crate::limits::{GLSL_DEPTH, GLSL_TOKENS};
use crate::token::{Origin, Token, TokenKind, tokenize};

pub enum Macro {
    /// A macro that the compiler defines, which is always a number.
    Predefined(Rc<str>),
    Defined(Definition),
}

pub struct Definition {
    name: Origin,
    /// How many parameters it has, or `None` for an object-like macro.
    parameters: Option<usize>,
    /// Each token, with the index of the parameter that it names, if any.
    body: Vec<(Token, Option<usize>)>,
    /// Whether its own expansion is being read, where its name is not expanded again.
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
            // Each parameter is followed by a `,` or by the `)`.
            let list = if close == 1 { &[] } else { &rest[1..=close] };
            for pair in list.chunks(2) {
                let is_valid = pair[0].kind == TokenKind::Word
                    && pair.get(1).is_some_and(|end| end.is(",") || end.is(")"));
                if !is_valid || positions.insert(&pair[0].text, positions.len()).is_some() {
                    return Err(pair[0]
                        .at
                        .error("a macro's parameters are different names, with commas between"));
                }
            }
            rest = &rest[close + 1..];
        }
        Ok(Self::Defined(Definition {
            name: name.at,
            parameters: has_parameters.then_some(positions.len()),
            body: rest.iter().map(|token| (token.clone(), positions.get(&token.text).copied())).collect(),
            is_expanding: Cell::new(false),
        }))
    }
}

/// The tokens that are yet to be expanded.
#[derive(Default)]
pub struct Stream {
    /// A stack, with the next token on top.
    pending: Vec<Pending>,
    /// Whether to go on reading the open texts once `pending` is empty.
    reads_files: bool,
    /// Whether `defined` is an operator.
    is_condition: bool,
}

enum Pending {
    Token(Token),
    /// The end of this macro's expansion.
    End(Rc<Macro>),
}

impl Stream {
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
    pub(super) fn expand(&mut self, mut input: Stream) -> Result<Vec<Token>, Diagnostic> {
        let mut output = Vec::new();
        while let Some(token) = self.next(&mut input)? {
            if output.len() == GLSL_TOKENS {
                let message =
                    format!("with its macros expanded, this shader passes the limit of {GLSL_TOKENS} tokens");
                return Err(Diagnostic::error(token.at.span, message));
            }
            output.extend(self.expand_one(token, &mut input)?);
        }
        Ok(output)
    }

    fn next(&mut self, input: &mut Stream) -> Result<Option<Token>, Diagnostic> {
        while let Some(pending) = input.pending.pop() {
            match pending {
                Pending::Token(token) => return Ok(Some(token)),
                Pending::End(ended) => {
                    if let Macro::Defined(definition) = &*ended {
                        definition.is_expanding.set(false);
                    }
                }
            }
        }
        if input.reads_files { self.read() } else { Ok(None) }
    }

    /// Returns what `token` stands for, or puts its expansion back into `input` to be read again.
    fn expand_one(&mut self, token: Token, input: &mut Stream) -> Result<Option<Token>, Diagnostic> {
        if token.kind != TokenKind::Word || token.never_expands {
            return Ok(Some(token));
        }
        if token.is("__LINE__") {
            let line = i64::from(token.line) + self.open.last().map_or(0, |text| text.line_shift);
            return Ok(Some(token.replaced(TokenKind::Number, &line.to_string())));
        }
        if token.is("__FILE__") {
            let number = self.open.last().map_or(0, |text| text.file_number);
            return Ok(Some(token.replaced(TokenKind::Number, &number.to_string())));
        }
        if input.is_condition && token.is("defined") {
            return self.defined(&token, input).map(Some);
        }
        let Some(called) = self.macros.get(&token.text).cloned() else { return Ok(Some(token)) };
        let definition = match &*called {
            Macro::Predefined(number) => return Ok(Some(token.replaced(TokenKind::Number, number))),
            Macro::Defined(definition) => definition,
        };
        if definition.is_expanding.get() {
            return Ok(Some(Token { never_expands: true, ..token }));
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
            // `F()` passes one empty argument, unless `F` has no parameters.
            arguments.pop_if(|last| count == 0 && last.is_empty());
            if arguments.len() != count {
                let (name, given) = (&token.text, arguments.len());
                let s = if count == 1 { "" } else { "s" };
                let error =
                    token.at.error(format!("the macro `{name}` takes {count} argument{s}, not {given}"));
                return Err(error.label(definition.name.span, "it is defined here"));
            }
        }
        let expansion = self.substitute(&token, definition, &arguments)?;
        definition.is_expanding.set(true);
        input.pending.push(Pending::End(called.clone()));
        input.pending.extend(expansion.into_iter().rev().map(Pending::Token));
        Ok(None)
    }

    /// Reads the operand of `defined`, and returns 1 or 0.
    fn defined(&mut self, keyword: &Token, input: &mut Stream) -> Result<Token, Diagnostic> {
        let mut name = self.next(input)?;
        if name.as_ref().is_some_and(|token| token.is("(")) {
            name = self.next(input)?;
            if !self.next(input)?.is_some_and(|token| token.is(")")) {
                name = None;
            }
        }
        let name = name.filter(|token| token.kind == TokenKind::Word);
        let name = name.ok_or_else(|| keyword.at.error("`defined` takes the name of a macro"))?;
        Ok(keyword.replaced(TokenKind::Number, if self.is_defined(&name.text) { "1" } else { "0" }))
    }

    /// Reads the arguments of the macro `name`, from after the `(` through the `)`.
    fn arguments(&mut self, name: &Token, input: &mut Stream) -> Result<Vec<Vec<Token>>, Diagnostic> {
        let mut arguments = Vec::new();
        let mut argument = Vec::new();
        let mut depth = 0_usize;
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
            if let Some(Macro::Defined(definition)) = self.macros.get(&token.text).map(Rc::as_ref) {
                token.never_expands |= definition.is_expanding.get();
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
        let is_paste = |index: usize| body.get(index).is_some_and(|(token, _)| token.is("##"));
        // Each argument is expanded when it is first needed. An operand of `##` is not expanded.
        let mut expanded: Vec<Option<Vec<Token>>> = vec![None; arguments.len()];
        let mut output: Vec<Token> = Vec::new();
        // Where the left operand of the next `##` starts in `output`. It may be empty.
        let mut operand_start = 0;
        for (index, (token, parameter)) in body.iter().enumerate() {
            let at = Origin { span: name.at.span, in_macro: Some(token.at.span) };
            let copy = [Token { at, line: name.line, ..token.clone() }];
            self.spend(&copy[0])?;
            let follows_paste = index > 0 && is_paste(index - 1);
            let mut tokens: &[Token] = match *parameter {
                _ if is_paste(index) => continue,
                Some(position) if follows_paste || is_paste(index + 1) => &arguments[position],
                Some(position) => match &mut expanded[position] {
                    Some(tokens) => tokens,
                    empty => empty.insert(self.expand_argument(name, &arguments[position])?),
                },
                None => &copy,
            };
            if parameter.is_some() {
                tokens.iter().try_for_each(|token| self.spend(token))?;
            }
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

/// The token that `left ## right` gives.
fn paste(left: &Token, right: &Token, at: Origin) -> Result<Token, Diagnostic> {
    let text = format!("{}{}", left.text, right.text);
    match tokenize(&text, 0, 1).as_deref() {
        Ok([token]) => Ok(Token { at, ..left.replaced(token.kind, &text) }),
        _ => {
            Err(at.error("`##` must make one word, number or operator, within the limit on a word's length"))
        }
    }
}
