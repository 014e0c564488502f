//! The preprocessor: directives here, macros in [`macros`], and the arithmetic of `#if` in [`condition`].
//!
//! Every token that is read or copied counts against one budget, since macros and includes can both make a
//! short text expand exponentially.

mod condition;
mod macros;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use self::macros::{Macro, Stream};
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::limits::{GLSL_INCLUDE_DEPTH, GLSL_STEPS, GLSL_TOKENS};
use crate::options::{Includes, Text};
use crate::token::{Origin, Token, TokenKind, tokenize};

const DIRECTIVES: [&str; 14] = [
    "define",
    "undef",
    "if",
    "ifdef",
    "ifndef",
    "elif",
    "else",
    "endif",
    "error",
    "pragma",
    "extension",
    "version",
    "line",
    "include",
];

pub struct Preprocessor<'a> {
    includes: &'a mut dyn Includes,
    macros: HashMap<Rc<str>, Rc<Macro>>,
    /// The texts that are being read, the innermost last.
    open: Vec<OpenText>,
    /// The tokens of each text that has been opened, by its start.
    tokens: HashMap<usize, Rc<[Token]>>,
    /// The starts of the texts that have `#pragma once`.
    once: HashSet<usize>,
    conditionals: Vec<Conditional>,
    /// How much of the budget is spent.
    pub steps: usize,
    /// How many macro arguments are being expanded, one inside another.
    depth: usize,
    /// Whether a `#version` has named GLSL ES, which has no implicit conversions.
    pub is_strict: bool,
    /// Each directive that GLSL lacks, from the word after its `#`. It is an error unless the shader's dialect has it.
    pub unknown_directives: Vec<Vec<Token>>,
}

struct OpenText {
    start: usize,
    tokens: Rc<[Token]>,
    /// The index of the next token to read.
    next: usize,
    /// What `#line` adds to the number of a line.
    line_shift: i64,
    /// The source string number that `#line` has given, for `__FILE__`.
    file_number: i32,
}

/// An `#if` whose `#endif` is still to come.
struct Conditional {
    at: Origin,
    is_active: bool,
    /// Whether no later `#elif` or `#else` can be taken.
    is_decided: bool,
    has_else: bool,
}

impl<'a> Preprocessor<'a> {
    pub fn new(includes: &'a mut dyn Includes) -> Self {
        let mut preprocessor = Self {
            includes,
            macros: HashMap::new(),
            open: Vec::new(),
            tokens: HashMap::new(),
            once: HashSet::new(),
            conditionals: Vec::new(),
            steps: 0,
            depth: 0,
            is_strict: false,
            unknown_directives: Vec::new(),
        };
        preprocessor.reset();
        preprocessor
    }

    pub fn predefine(&mut self, name: &str, number: &str) {
        self.macros.insert(name.into(), Rc::new(Macro::Predefined(number.into())));
    }

    /// Forgets all that it has read, but not what that has cost, and obeys `directives`. They count as written at `at`.
    pub fn restart(&mut self, directives: &str, at: Origin) -> Result<(), Diagnostic> {
        self.reset();
        let tokens = tokenize(directives, 0, GLSL_TOKENS)?.into_iter().map(|token| Token { at, ..token });
        let start = at.span.start as usize;
        self.open.push(OpenText { start, tokens: tokens.collect(), next: 0, line_shift: 0, file_number: 0 });
        self.expand(Stream::files()).map(drop)
    }

    /// Lets `read` preprocess another shader, and then brings back the macros that are defined now.
    pub fn apart<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let macros = std::mem::take(&mut self.macros);
        let result = read(self);
        self.macros = macros;
        result
    }

    fn reset(&mut self) {
        self.macros.clear();
        self.open.clear();
        self.once.clear();
        self.unknown_directives.clear();
        self.conditionals.clear();
        self.is_strict = false;
        for name in ["GL_ES", "GL_FRAGMENT_PRECISION_HIGH", "HW_PERFORMANCE"] {
            self.predefine(name, "1");
        }
        self.predefine("__VERSION__", "300");
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.macros.contains_key(name) || matches!(name, "__LINE__" | "__FILE__")
    }

    /// The tokens of `texts`, which are read as one.
    pub fn run(&mut self, texts: &[Text]) -> Result<Vec<Token>, Diagnostic> {
        texts.iter().rev().try_for_each(|text| self.open(text))?;
        let tokens = self.expand(Stream::files())?;
        match self.conditionals.pop() {
            Some(conditional) => Err(conditional.at.error("this `#if` has no `#endif`")),
            None => Ok(tokens),
        }
    }

    /// `tokens`, with the macros expanded that are defined by now.
    pub fn expand_tokens(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>, Diagnostic> {
        self.expand(Stream::of(tokens))
    }

    fn open(&mut self, text: &Text) -> Result<(), Diagnostic> {
        if !self.tokens.contains_key(&text.start) {
            let tokens = tokenize(&text.text, text.start, GLSL_TOKENS)?;
            // Tokenizing counts too. Otherwise a chain of files that each start with an `#include` would be
            // free.
            tokens.iter().try_for_each(|token| self.spend(token))?;
            self.tokens.insert(text.start, tokens.into());
        }
        let tokens = self.tokens[&text.start].clone();
        self.open.push(OpenText { start: text.start, tokens, next: 0, line_shift: 0, file_number: 0 });
        Ok(())
    }

    /// Counts the reading or copying of a token against the budget.
    fn spend(&mut self, token: &Token) -> Result<(), Diagnostic> {
        self.steps += 1 + token.text.len() / 16;
        if self.steps <= GLSL_STEPS {
            return Ok(());
        }
        let message = format!("expanding macros and includes passes the limit of {GLSL_STEPS} tokens here");
        Err(Diagnostic::error(token.at.span, message))
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.is_active)
    }

    /// The next token of the open texts that is neither skipped nor part of a directive.
    fn read(&mut self) -> Result<Option<Token>, Diagnostic> {
        while let Some(text) = self.open.last_mut() {
            let (tokens, first) = (text.tokens.clone(), text.next);
            let Some(token) = tokens.get(first) else {
                self.open.pop();
                continue;
            };
            text.next += 1;
            if token.starts_line && token.is("#") {
                text.next += tokens[first + 1..].iter().take_while(|token| !token.starts_line).count();
                let line = &tokens[first..text.next];
                line.iter().try_for_each(|token| self.spend(token))?;
                if let [_, name, rest @ ..] = line {
                    self.directive(token.at.to(name.at), name, rest)?;
                }
            } else {
                self.spend(token)?;
                if self.is_active() {
                    return Ok(Some(token.clone()));
                }
            }
        }
        Ok(None)
    }

    fn directive(&mut self, at: Origin, name: &Token, rest: &[Token]) -> Result<(), Diagnostic> {
        match &*name.text {
            "if" | "ifdef" | "ifndef" => {
                let is_skipped = !self.is_active();
                let is_active = !is_skipped
                    && match &*name.text {
                        "if" => self.evaluate(at, rest)? != 0,
                        _ => self.is_defined(&macro_name(at, rest)?.text) == name.is("ifdef"),
                    };
                self.conditionals.push(Conditional {
                    at,
                    is_active,
                    is_decided: is_active || is_skipped,
                    has_else: false,
                });
            }
            "elif" | "else" | "endif" => self.next_branch(at, name, rest)?,
            _ if !self.is_active() => {}
            "define" => {
                let name = macro_name(at, rest)?;
                self.macros.insert(name.text.clone(), Rc::new(Macro::parse(name, &rest[1..])?));
            }
            "undef" => drop(self.macros.remove(&macro_name(at, rest)?.text)),
            "include" => self.include(at, rest)?,
            "version" => self.version(at, rest)?,
            "line" => self.line(at, name, rest)?,
            "error" => return Err(at.error(format!("#error {}", quote(rest)))),
            "pragma" if rest.first().is_some_and(|word| word.is("once")) => {
                self.once.extend(self.open.last().map(|text| text.start));
            }
            // The features of common extensions are always on. Any other feature is an error where it is
            // used.
            "pragma" | "extension" => {}
            _ => self.unknown_directives.push([name].into_iter().chain(rest).cloned().collect()),
        }
        Ok(())
    }

    fn next_branch(&mut self, at: Origin, name: &Token, rest: &[Token]) -> Result<(), Diagnostic> {
        let Some(Conditional { at: opened, is_decided, has_else, .. }) = self.conditionals.pop() else {
            return Err(at.error(format!("this `#{}` has no `#if`", name.text)));
        };
        if name.is("endif") {
            return Ok(());
        }
        if has_else {
            let error = at.error(format!("this `#{}` comes after an `#else`", name.text));
            return Err(error.label(opened.span, "both belong to this `#if`"));
        }
        let has_else = name.is("else");
        let is_active = !is_decided && (has_else || self.evaluate(at, rest)? != 0);
        self.conditionals.push(Conditional {
            at: opened,
            is_active,
            is_decided: is_decided || is_active,
            has_else,
        });
        Ok(())
    }

    fn include(&mut self, at: Origin, rest: &[Token]) -> Result<(), Diagnostic> {
        let Some(path) = rest.first().filter(|token| token.kind == TokenKind::Path) else {
            return Err(at.error("`#include` needs a path in quotes").hint("write `#include \"file.glsl\"`"));
        };
        let text = self
            .includes
            .include(&path.text[1..path.text.len() - 1], path.at.span)
            .map_err(|message| path.at.error(message).kind(DiagnosticKind::Include))?;
        if self.once.contains(&text.start) {
            return Ok(());
        }
        // A text that has not been started is not an includer: it waits behind an earlier one of `run`.
        if self.open.iter().filter(|text| text.next > 0).count() > GLSL_INCLUDE_DEPTH {
            let error = path.at.error(format!("includes pass the limit of {GLSL_INCLUDE_DEPTH} levels here"));
            let is_loop = self.open.iter().any(|open| open.start == text.start);
            if is_loop {
                return Err(error.hint("this file includes itself in a loop; start it with `#pragma once`"));
            }
            return Err(error);
        }
        self.open(&text)
    }

    fn version(&mut self, at: Origin, rest: &[Token]) -> Result<(), Diagnostic> {
        let Some(number) = rest.first().filter(|token| token.kind == TokenKind::Number) else {
            return Err(at.error("`#version` needs a number").hint("write `#version 300 es`"));
        };
        self.is_strict = number.is("100") || rest.get(1).is_some_and(|profile| profile.is("es"));
        self.predefine("__VERSION__", &number.text);
        if !self.is_strict {
            self.macros.remove("GL_ES");
        }
        // Desktop GLSL has had profiles since 1.50.
        if !self.is_strict && number.text.parse().is_ok_and(|version: u32| version >= 150) {
            self.predefine("GL_core_profile", "1");
            if rest.get(1).is_some_and(|profile| profile.is("compatibility")) {
                self.predefine("GL_compatibility_profile", "1");
            }
        }
        Ok(())
    }

    /// `#line` changes `__LINE__` and `__FILE__` only. Errors go on pointing at the line that the author
    /// sees.
    fn line(&mut self, at: Origin, name: &Token, rest: &[Token]) -> Result<(), Diagnostic> {
        let tokens = self.expand_tokens(rest.to_vec())?;
        let (line, after) = condition::evaluate_first(at, &tokens)?;
        // Tools that join files write a file's name here, as C's preprocessor does.
        let has_number = after.first().is_some_and(|token| !token.is("\""));
        let number = if has_number { Some(condition::evaluate(at, after)?) } else { None };
        if let Some(text) = self.open.last_mut() {
            text.line_shift = i64::from(line) - i64::from(rest.last().unwrap_or(name).line) - 1;
            text.file_number = number.unwrap_or(text.file_number);
        }
        Ok(())
    }

    /// The value of the expression of an `#if`.
    fn evaluate(&mut self, at: Origin, tokens: &[Token]) -> Result<i32, Diagnostic> {
        condition::evaluate(at, &self.expand(Stream::condition(tokens.to_vec()))?)
    }
}

/// The error for a directive that neither GLSL nor the dialect has.
pub fn unknown_directive(name: &Token) -> Diagnostic {
    name.at.error(format!("there is no directive `#{}`", name.text)).suggest(&name.text, DIRECTIVES)
}

fn macro_name(directive: Origin, rest: &[Token]) -> Result<&Token, Diagnostic> {
    match rest.first() {
        Some(name) if name.kind == TokenKind::Word => Ok(name),
        other => Err(other.map_or(directive, |token| token.at).error("expected the name of a macro")),
    }
}

/// The first tokens of a line as text, for a message.
fn quote(tokens: &[Token]) -> String {
    let spaced =
        tokens.iter().take(64).flat_map(|token| [if token.follows_space { " " } else { "" }, &token.text]);
    spaced.collect::<String>().trim().into()
}
