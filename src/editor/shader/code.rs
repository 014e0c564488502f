//! A shader's tokens with their names resolved, in one shape for WGSL and GLSL. Invalid code gets a best
//! guess.
//!
//! Positions are indices of tokens, unless they are called offsets. A declaration goes by the position of its
//! name.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use pngine_wgsl::syntax::Role;
use pngine_wgsl::tokens::{self, Token};

use crate::editor::Kind;

/// How many variables, members and calls are followed to find the type of an expression.
const MOST_STEPS: usize = 32;
/// How far back the partner of a closing bracket is looked for, in tokens.
const LONGEST_BRACKETS: usize = 512;

#[derive(Default)]
pub struct Code<'a> {
    pub text: &'a str,
    pub tokens: Vec<Token<'a>>,
    /// One for each token.
    pub roles: Vec<Role>,
    pub declarations: BTreeMap<usize, Declaration>,
    /// Each word that means a declaration besides the one that its role gives, with that. A word in a GLSL macro
    /// means something at each use of the macro, and both sides of an `#if` may declare a variable.
    pub further_references: BTreeSet<(usize, usize)>,
}

pub struct Declaration {
    pub kind: Kind,
    /// All of it.
    pub whole: Range<usize>,
    /// What a hover shows: all but the body of a function.
    pub header: Range<usize>,
    /// Its type, or what a function returns.
    pub ty: Typed,
}

pub enum Typed {
    /// These tokens spell the type.
    Spelled(Range<usize>),
    /// It has the type of the expression that ends with this token.
    Like(usize),
    /// It is a struct.
    Itself,
}

impl<'a> Code<'a> {
    /// The text of a token; empty past either end.
    pub fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| token.text)
    }

    /// The word that `offset` is in or just after.
    pub fn word_at(&self, offset: usize) -> Option<usize> {
        let next = self.tokens.partition_point(|token| token.start <= offset);
        (next.saturating_sub(2)..next).rfind(|&at| self.is_word(at) && offset <= self.tokens[at].range().end)
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == tokens::Kind::Word)
    }

    /// The offsets that `tokens` cover.
    pub fn offsets(&self, tokens: &Range<usize>) -> Range<usize> {
        let covered = self.tokens.get(tokens.start..tokens.end.min(self.tokens.len())).unwrap_or_default();
        covered.first().zip(covered.last()).map_or(0..0, |(first, last)| first.start..last.range().end)
    }

    /// Whether the word at `at` follows a `.`.
    pub fn is_selected(&self, at: usize) -> bool {
        self.word(at.wrapping_sub(1)) == "."
    }

    /// The declaration that the word at `at` makes or refers to.
    pub fn declaration(&self, at: usize) -> Option<usize> {
        self.follow(at, MOST_STEPS)
    }

    /// The struct that the expression which ends at `last` is, or is an array of, or points to.
    pub fn struct_of(&self, last: usize) -> Option<usize> {
        self.infer(last, MOST_STEPS)
    }

    /// The members of a struct.
    pub fn members(&self, owner: usize) -> impl Iterator<Item = usize> {
        let inside = self.declarations.range(self.declarations[&owner].whole.clone());
        inside.filter(|(_, declaration)| declaration.kind == Kind::Field).map(|(at, _)| *at)
    }

    /// The declarations outside any function or struct.
    pub fn globals(&self) -> impl Iterator<Item = usize> {
        self.declarations.keys().copied().filter(|at| self.roles[*at] == Role::Global)
    }

    /// The tokens of the global declaration that holds the token at `at`.
    pub fn global_around(&self, at: usize) -> Option<Range<usize>> {
        let (_, nearest) =
            self.declarations.range(..=at).rfind(|(at, _)| self.roles[**at] == Role::Global)?;
        Some(nearest.whole.clone()).filter(|whole| whole.contains(&at))
    }

    /// The parameters and local names that are in scope after the token at `last`, the innermost first.
    pub fn locals_after(&self, last: usize) -> Vec<usize> {
        let mut locals = Vec::new();
        // How many blocks that have ended hold the token.
        let mut ended = 0_usize;
        let mut earlier = self.global_around(last).map_or(0..0, |function| function.start..last + 1);
        while let Some(at) = earlier.next_back() {
            match self.word(at) {
                "}" => ended += 1,
                "{" if ended > 0 => {
                    ended -= 1;
                    // What the header of a `for` declares ends with its block.
                    earlier.end = self.opener(at.wrapping_sub(1)).unwrap_or(at);
                }
                _ if ended == 0 && matches!(self.roles[at], Role::Local(_)) => locals.push(at),
                _ => {}
            }
        }
        locals
    }

    /// The `//` comment on the lines just above a declaration, without its slashes.
    pub fn comment(&self, declaration: usize) -> String {
        let start = self.offsets(&self.declarations[&declaration].whole).start;
        let above = self.text[..start].trim_end_matches([' ', '\t']).strip_suffix('\n').unwrap_or_default();
        let comments = above.rsplit('\n').map_while(|line| line.trim().strip_prefix("//"));
        let mut lines: Vec<_> = comments.map(|line| line.trim_start_matches('/').trim()).collect();
        lines.reverse();
        lines.join("\n")
    }

    /// Whether `word` comes before the name in a declaration, as a keyword, an attribute or an address space.
    pub fn is_marked(&self, declaration: usize, word: &str) -> bool {
        (self.declarations[&declaration].header.start..declaration).any(|at| self.word(at) == word)
    }

    pub fn header(&self, declaration: usize) -> &'a str {
        &self.text[self.offsets(&self.declarations[&declaration].header)]
    }

    fn follow(&self, at: usize, steps: usize) -> Option<usize> {
        let name = match *self.roles.get(at)? {
            Role::Refers(name) => name,
            Role::Member if self.is_selected(at) => {
                let owner = self.infer(at.checked_sub(2)?, steps)?;
                self.members(owner).find(|member| self.word(*member) == self.word(at))?
            }
            _ => at,
        };
        self.declarations.contains_key(&name).then_some(name)
    }

    fn infer(&self, last: usize, steps: usize) -> Option<usize> {
        let steps = steps.checked_sub(1)?;
        if let Some(open) = self.opener(last) {
            let is_postfix = self.word(last) == "]" || self.is_word(open.wrapping_sub(1));
            return self.infer(if is_postfix { open } else { last }.checked_sub(1)?, steps);
        }
        let name = self.follow(last, steps)?;
        match &self.declarations[&name].ty {
            Typed::Itself => Some(name),
            Typed::Like(last) => self.infer(*last, steps),
            Typed::Spelled(tokens) => {
                let is_type =
                    |name: usize| self.declarations.get(&name).is_some_and(|it| it.kind == Kind::Type);
                let own =
                    tokens.clone().find(|at| matches!(self.roles[*at], Role::Refers(name) if is_type(name)));
                self.infer(own?, steps)
            }
        }
    }

    /// The partner of the token at `close`, if that is a `)` or a `]`.
    fn opener(&self, close: usize) -> Option<usize> {
        let mut depth = 0;
        let earlier =
            matches!(self.word(close), ")" | "]").then(|| close.saturating_sub(LONGEST_BRACKETS)..=close)?;
        earlier.rev().find(|&at| {
            depth +=
                i32::from(matches!(self.word(at), ")" | "]")) - i32::from(matches!(self.word(at), "(" | "["));
            depth == 0
        })
    }
}
