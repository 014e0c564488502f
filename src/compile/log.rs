//! Collects diagnostics.

use crate::diagnostic::Diagnostic;

/// Of errors, and of warnings. Nobody reads more, and each one may cost a search for a suggestion.
const MOST: usize = 100;

#[derive(Default)]
pub struct Log {
    diagnostics: Vec<Diagnostic>,
    /// Counts repeated and silent ones too, so comparing it before and after tells whether a step failed.
    failures: usize,
    errors: usize,
}

impl Log {
    /// Records `diagnostic`, unless it repeats another, as happens when sugar uses a value twice.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.is_error();
        self.failures += usize::from(is_error);
        let so_far = if is_error { self.errors } else { self.diagnostics.len() - self.errors };
        let same = |other: &Diagnostic| other.span == diagnostic.span && other.message == diagnostic.message;
        if so_far < MOST && !self.diagnostics.iter().any(same) {
            self.errors += usize::from(is_error);
            self.diagnostics.push(diagnostic);
        }
    }

    /// Records a failure whose cause has been reported elsewhere.
    pub fn fail_silently(&mut self) {
        self.failures += 1;
    }

    pub fn failures(&self) -> usize {
        self.failures
    }

    /// Whether further errors would be dropped.
    pub fn is_full(&self) -> bool {
        self.errors == MOST
    }

    pub fn wants_warnings(&self) -> bool {
        self.diagnostics.len() - self.errors < MOST
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics
    }
}

impl Extend<Diagnostic> for Log {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}

/// "`a`, `b` or `c`", cut short if it is long.
pub fn one_of<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    const SHOWN: usize = 25;
    let mut words: Vec<_> =
        words.into_iter().take(SHOWN + 1).map(|word| format!("`{}`", word.as_ref())).collect();
    let last = if words.len() > SHOWN { words.pop().map(|_| "others".into()) } else { words.pop() };
    match (words.join(", "), last.unwrap_or_default()) {
        (rest, last) if rest.is_empty() => last,
        (rest, last) => format!("{rest} or {last}"),
    }
}

/// "a `buffer`" or "an `entry`".
pub fn a(word: &str) -> String {
    format!("{} `{word}`", if word.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

/// "1 target" or "2 targets".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
