//! The recursive descent. [`Walk`] holds its state, and each submodule adds the rules for one part of the
//! grammar.

mod access;
mod attributes;
mod bounds;
mod builtins;
mod calls;
mod constructors;
mod cost;
mod declarations;
mod expressions;
mod functions;
mod naming;
mod operand;
mod pointers;
mod resources;
mod spelling;
mod statements;
mod tables;
mod textures;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

use self::bounds::Clamps;
use self::functions::{Body, Function};
use self::naming::Naming;
use self::operand::Operand;
use self::pointers::Copies;
use self::tables::Tables;
use super::text::{Edits, Piece, Text};
use super::types::Type;
use super::{Binding, Kind, Problem, Simplified, Stage};
use crate::limits::WGSL_ERRORS;
use crate::syntax::{Item, Tree};
use crate::tokens;

/// The grammar does not allow the present token.
struct Unexpected;

type Parsed<T = ()> = Result<T, Unexpected>;

/// What a declared name stands for.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "most symbols are values, and each use clones one")]
enum Symbol {
    Value(Operand),
    Type(Type),
    Function(Rc<Function>),
    /// Its declaration has been reported as wrong.
    Unknown,
}

struct Walk<'a> {
    source: &'a Tree<'a>,
    stage: Option<Stage<'a>>,
    /// Whether the new text is only checked, and so keeps code that would never run.
    is_for_checks: bool,
    /// The next token, and the end of the declaration that it is in.
    at: usize,
    end: usize,
    /// By the token that declares them.
    symbols: HashMap<usize, Symbol>,
    bindings: HashMap<usize, Binding>,
    /// What is known of the function being read.
    body: Body,
    /// Whether this is an operand that WGSL types but does not evaluate, such as the one after `false &&`.
    is_skipped: bool,
    has_f16: bool,
    naming: Naming,
    copies: Copies,
    clamps: Clamps,
    edits: Edits,
    /// New declarations, which follow the author's.
    added: Text,
    tables: Tables,
    /// The steps so far of the work that can grow faster than the text.
    work: usize,
    /// The declarations of each texture and sampler that are used together.
    samplings: BTreeSet<(usize, usize)>,
    out: Simplified,
    /// Takes the hints of the problems that are past the limit.
    unreported: Option<Problem>,
}

pub fn run<'a>(source: &'a Tree<'a>, stage: Option<Stage<'a>>, is_for_checks: bool) -> Simplified {
    let mut walk = Walk {
        source,
        stage,
        is_for_checks,
        at: 0,
        end: 0,
        symbols: HashMap::new(),
        bindings: HashMap::new(),
        body: Body::default(),
        is_skipped: false,
        has_f16: source.extensions().any(|at| source.text(at) == "f16"),
        naming: Naming::new(source, stage.is_some(), is_for_checks),
        copies: Copies::new(source),
        clamps: Clamps::default(),
        edits: Edits::default(),
        added: Text::default(),
        tables: Tables::default(),
        work: 0,
        samplings: BTreeSet::new(),
        out: Simplified::default(),
        unreported: None,
    };
    let reached = stage.map(|stage| source.reach([stage.entry]));
    let is_needed = |item: &Item| {
        let is_reached = |name| reached.as_ref().is_none_or(|reached| reached.binary_search(name).is_ok());
        match item.name {
            Some(name) => is_reached(&source.globals[source.text(name)]),
            None => reached.is_none() || source.text(item.keyword) != "const_assert",
        }
    };
    for item in source.dependency_order() {
        if is_needed(item) {
            walk.item(item);
        } else {
            walk.replace(item.tokens.clone(), &[]);
        }
    }
    if is_for_checks {
        walk.list_clamps();
    }
    walk.write_copies();
    if let Some(reached) = reached {
        walk.write_clamps();
        walk.write_uses(&reached);
    }
    walk.finish()
}

impl<'a> Walk<'a> {
    fn item(&mut self, item: &Item) {
        self.enter(item);
        let parsed = self.declaration(item).and_then(|()| self.require(self.at == self.end));
        if parsed.is_err() {
            self.report(self.at..self.at + 1, Kind::Syntax, "WGSL's grammar does not allow this here");
        }
        if let Some(name) = item.name {
            self.symbols.entry(name).or_insert(Symbol::Unknown);
        }
    }

    fn enter(&mut self, item: &Item) {
        (self.at, self.end, self.is_skipped) = (item.tokens.start, item.tokens.end, false);
        self.body = Body::default();
        self.rename(item);
    }

    fn finish(mut self) -> Simplified {
        let (source, mut text) = (self.source, Text::default());
        let all = 0..source.tokens.len();
        self.edits.render(source, all.clone(), &mut text);
        text.write("\n", 0..0);
        text.append(&self.added);
        // What follows the last token may be a comment that is never closed, for naga to report.
        text.copy(source, source.bytes(all).end..source.code.len());
        // A copy of a function repeats its problems.
        self.out.problems.sort_by_key(|problem| problem.span.start);
        self.out.problems.dedup();
        self.out.filtered.sort_by_key(|range| range.start);
        Simplified { text, ..self.out }
    }

    /// The text of the next token; empty at the end of the declaration.
    fn peek(&self) -> &'a str {
        if self.at < self.end { self.source.text(self.at) } else { "" }
    }

    fn peek_kind(&self) -> Option<tokens::Kind> {
        (self.at < self.end).then(|| self.source.tokens[self.at].kind)
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek() == text;
        self.at += usize::from(is_next);
        is_next
    }

    fn require(&self, holds: bool) -> Parsed {
        if holds { Ok(()) } else { Err(Unexpected) }
    }

    fn expect(&mut self, text: &str) -> Parsed {
        let is_next = self.eat(text);
        self.require(is_next)
    }

    /// Takes an identifier, and returns its token.
    fn word(&mut self) -> Parsed<usize> {
        self.require(self.peek_kind() == Some(tokens::Kind::Word))?;
        self.at += 1;
        Ok(self.at - 1)
    }

    /// Takes the `<` of a template list, if it is next.
    fn eat_template(&mut self) -> bool {
        self.peek_kind() == Some(tokens::Kind::Open) && self.eat("<")
    }

    /// Reads items with commas between them, up to and with the bracket `close`.
    fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if self.peek() != close {
                self.expect(",")?;
            }
        }
        Ok(items)
    }

    fn replace(&mut self, tokens: Range<usize>, pieces: &[Piece]) {
        self.edits.replace(self.source, tokens, pieces);
    }

    fn report(&mut self, tokens: Range<usize>, kind: Kind, message: impl Into<String>) -> &mut Problem {
        let problem = Problem { span: self.source.bytes(tokens), kind, message: message.into(), hint: None };
        // Tolerable problems must leave room for one that is not.
        let room = if problem.kind == Kind::Tolerable { WGSL_ERRORS } else { 2 * WGSL_ERRORS };
        if self.out.problems.len() < room {
            self.out.problems.push(problem);
            let last = self.out.problems.len() - 1;
            &mut self.out.problems[last]
        } else {
            self.unreported.insert(problem)
        }
    }

    fn error(&mut self, tokens: Range<usize>, message: impl Into<String>) -> &mut Problem {
        self.report(tokens, Kind::Other, message)
    }

    fn past_limit(&mut self, tokens: Range<usize>, message: String) -> &mut Problem {
        self.report(tokens, Kind::Limit, message)
    }

    /// Reports a constant that is out of range, unless it is never evaluated.
    fn out_of_range(&mut self, tokens: Range<usize>, message: impl Into<String>, hint: impl Into<String>) {
        if !self.is_skipped {
            self.report(tokens, Kind::Tolerable, message).hint(hint);
        }
    }
}
