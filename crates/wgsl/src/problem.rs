//! What is wrong with a shader.

use std::ops::Range;

use crate::limits::{WGSL_ERRORS, WGSL_REWRITING_WORK};
use crate::syntax::{Node, Tree};

/// A rule of WGSL that a shader breaks, or a limit that it passes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Where it is, in bytes of the shader.
    pub span: Range<usize>,
    /// What sort of problem it is.
    pub kind: ProblemKind,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub hint: Option<String>,
}

/// The sort of a [`Problem`], with the facts from which a caller can work out a better hint.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProblemKind {
    /// The grammar does not allow this token.
    Syntax,
    /// Neither the shader nor core WGSL declares this name.
    Undeclared,
    /// This name is a type or a function, where a value is needed.
    NotAValue,
    /// The value before the dot lacks this member. These are its members, if it is a struct.
    NoMember(Vec<String>),
    /// This value has one type, where another is needed.
    Mismatch {
        /// The type that it has.
        found: String,
        /// The type that is needed.
        wanted: String,
    },
    /// This operator does not take its operands, which are given by their bytes and their types.
    Operands([(Range<usize>, String); 2]),
    /// This call does not fit the function whose name is declared at these bytes.
    Call(Range<usize>),
    /// This target of an assignment is not a variable.
    Immutable,
    /// Browsers refuse it, but it has a type and naga may well give it a meaning: a constant out of range,
    /// for example. A player goes on, so that a file which once played still does.
    Tolerable,
    /// The shader passes one of the [`limits`](crate::limits).
    Limit,
    /// Any other problem.
    Other,
}

impl Problem {
    pub(crate) fn hint(&mut self, hint: impl Into<String>) {
        self.hint = Some(hint.into());
    }
}

/// Collects the problems of one shader, and holds the work on it to a limit.
#[derive(Clone, Debug)]
pub(crate) struct Reporter<'a> {
    tree: &'a Tree<'a>,
    problems: Vec<Problem>,
    /// While this is set, problems are dropped.
    pub is_muted: bool,
    /// The latest problem that was dropped. It is kept so that the caller has something to add its hint to.
    dropped: Option<Problem>,
    /// The steps so far of the work that can grow faster than the text.
    work: usize,
}

impl<'a> Reporter<'a> {
    pub fn new(tree: &'a Tree<'a>) -> Self {
        Self { tree, problems: Vec::new(), is_muted: false, dropped: None, work: 0 }
    }

    pub fn report(&mut self, node: impl Node, kind: ProblemKind, message: impl Into<String>) -> &mut Problem {
        // Tolerable problems must leave room for one that is not.
        let room = if kind == ProblemKind::Tolerable { WGSL_ERRORS } else { 2 * WGSL_ERRORS };
        let span = self.tree.bytes(node.tokens(self.tree));
        let problem = Problem { span, kind, message: message.into(), hint: None };
        let count = self.problems.len();
        if self.is_muted || count >= room {
            return self.dropped.insert(problem);
        }
        self.problems.push(problem);
        &mut self.problems[count]
    }

    pub fn error(&mut self, node: impl Node, message: impl Into<String>) -> &mut Problem {
        self.report(node, ProblemKind::Other, message)
    }

    /// Counts `steps` more steps of work, and says whether they are within the limit. The first node to pass
    /// the limit is reported.
    pub fn spend(&mut self, steps: usize, node: impl Node) -> bool {
        let was_within = self.work <= WGSL_REWRITING_WORK;
        self.work = self.work.saturating_add(steps);
        let is_within = self.work <= WGSL_REWRITING_WORK;
        if was_within && !is_within {
            let message =
                format!("this shader's pointers and constants pass the limit of {WGSL_REWRITING_WORK} steps");
            self.report(node, ProblemKind::Limit, message)
                .hint("pass indices rather than pointers, and keep large tables in a buffer");
        }
        is_within
    }

    /// The problems in source order, each once.
    pub fn problems(&self) -> Vec<Problem> {
        let mut problems = self.problems.clone();
        problems.sort_by_key(|problem| problem.span.start);
        problems.dedup();
        problems
    }
}
