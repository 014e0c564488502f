//! Refuses WGSL that would overflow a recursive compiler's stack, before any compiler sees it.

use super::wgsl_names::Source;
use super::wgsl_tokens::{Kind, Token};
use crate::limits::WGSL_DEPTH;

/// WGSL that is past a limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the shader nests or chains more than {WGSL_DEPTH} levels deep")]
pub struct TooDeep {
    /// The byte at which the limit is passed.
    pub offset: usize,
}

/// Checks `code`, valid or not, in linear time.
pub fn check(code: &str) -> Result<(), TooDeep> {
    check_source(&Source::new(code))
}

/// As [`check`], for code that is already split into tokens.
pub fn check_source(source: &Source) -> Result<(), TooDeep> {
    expressions(&source.tokens)
}

/// How tightly a binary operator binds, as naga's parser sees it.
pub fn precedence(token: &Token) -> Option<usize> {
    if token.kind != Kind::Symbol {
        return None;
    }
    Some(match token.text {
        "||" => 0,
        "&&" => 1,
        "|" => 2,
        "^" => 3,
        "&" => 4,
        "==" | "!=" => 5,
        "<" | ">" | "<=" | ">=" => 6,
        "<<" | ">>" => 7,
        "+" | "-" => 8,
        "*" | "/" | "%" => 9,
        _ => return None,
    })
}

/// The height of the syntax tree so far, within one pair of brackets.
#[derive(Default)]
struct Level {
    /// For each precedence, the height of a left operand that awaits its right one.
    waiting: [Option<usize>; 10],
    /// Unary operators before the current operand.
    prefixes: usize,
    /// The height of the current operand.
    operand: usize,
    /// The height of the tallest finished expression.
    tallest: usize,
    /// The branches so far of an `else if` chain, which nests though it does not look it.
    branches: usize,
}

impl Level {
    /// Applies the waiting operators that bind at least as tightly as `precedence`.
    fn reduce(&mut self, precedence: usize) -> usize {
        let operand = std::mem::take(&mut self.operand) + std::mem::take(&mut self.prefixes);
        let waiting = self.waiting[precedence..].iter_mut().rev().filter_map(Option::take);
        waiting.fold(operand, |right, left| left.max(right) + 1)
    }

    fn finish(&mut self) -> usize {
        self.tallest = self.reduce(0).max(self.tallest);
        self.tallest
    }
}

fn expressions(tokens: &[Token]) -> Result<(), TooDeep> {
    let mut outer = Vec::new();
    let mut level = Level::default();
    let mut previous = "";
    // The `else` branches that enclose the current token.
    let mut branches = 0;
    for token in tokens {
        let mut height = 0;
        match (token.kind, token.text) {
            (Kind::Open, _) => outer.push(std::mem::take(&mut level)),
            (Kind::Close, text) => {
                height = level.finish();
                branches -= level.branches;
                level = outer.pop().unwrap_or_default();
                match text {
                    "}" => height = level.finish(),
                    _ => level.operand = level.operand.max(height) + 1,
                }
            }
            (_, "else") => (level.branches, branches) = (level.branches + 1, branches + 1),
            (_, "if") if previous != "else" => branches -= std::mem::take(&mut level.branches),
            (_, "return" | "if" | "while" | "switch" | "case" | "const_assert") => height = level.finish(),
            (Kind::Word | Kind::Number, _) => level.operand = level.operand.max(1),
            (_, ".") => level.operand += 1,
            (_, "-" | "!" | "~" | "*" | "&") if level.operand == 0 => level.prefixes += 1,
            _ => match precedence(token) {
                Some(precedence) => {
                    height = level.reduce(precedence);
                    level.waiting[precedence] = Some(height);
                }
                None => height = level.finish(),
            },
        }
        // Browsers count operators and not leaves, and so does the limit.
        if height.max(level.operand + level.prefixes).max(outer.len() + branches) > WGSL_DEPTH + 1 {
            return Err(TooDeep { offset: token.start });
        }
        previous = token.text;
    }
    Ok(())
}
