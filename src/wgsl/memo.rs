//! Remembers what [`analyze`](super::analyze) said of each shader, from one compilation to the next.
//!
//! An edit seldom changes more than one of a document's shaders. A memo is lent to the thread for one
//! compilation, so that the stages between its owner and `analyze` need not pass it on.

use std::cell::RefCell;
use std::collections::HashMap;

use super::Module;
use crate::diagnostic::Diagnostic;

thread_local! {
    static LENT: RefCell<Option<Memo>> = const { RefCell::new(None) };
}

type Analysis = Result<Module, Vec<Diagnostic>>;

/// The analyses of one compilation's shaders, by their text.
#[derive(Default)]
pub struct Memo {
    earlier: HashMap<String, Analysis>,
    latest: HashMap<String, Analysis>,
}

impl Memo {
    /// Runs `work`, and afterwards holds the analyses that it asked for on this thread, and no others.
    pub fn during<T>(&mut self, work: impl FnOnce() -> T) -> T {
        LENT.set(Some(Self { earlier: std::mem::take(&mut self.latest), latest: HashMap::new() }));
        let result = work();
        self.latest = LENT.take().unwrap_or_default().latest;
        result
    }
}

/// The analysis of `code` that the lent memo has, or else that of `analyze`.
pub(super) fn recall(code: &str, analyze: fn(&str) -> Analysis) -> Analysis {
    let Some(mut memo) = LENT.take() else { return analyze(code) };
    let known = memo.earlier.remove(code);
    let analysis =
        memo.latest.entry(code.into()).or_insert_with(|| known.unwrap_or_else(|| analyze(code))).clone();
    LENT.set(Some(memo));
    analysis
}
