//! Reports each bad message once, however often it is sent.

use std::collections::HashSet;

use crate::limits::LIVE_WARNINGS;

/// The most bytes of a problem that are shown and remembered.
const LONGEST: usize = 1000;

#[derive(Default)]
pub struct Complaints(HashSet<String>);

impl Complaints {
    /// The warning to print, unless it has been printed, or too many others have.
    pub fn warning(&mut self, problem: &str) -> Option<String> {
        let problem = excerpt(problem, LONGEST);
        if self.0.len() > LIVE_WARNINGS || !self.0.insert(problem.clone()) {
            return None;
        }
        Some(if self.0.len() > LIVE_WARNINGS {
            format!("ignored more than {LIVE_WARNINGS} different messages, and will report no more")
        } else {
            format!("ignored {problem}")
        })
    }
}

/// A sender's text, between backticks and on one short line.
pub fn quoted(text: &str) -> String {
    format!("`{}`", excerpt(text, 80).escape_debug())
}

fn excerpt(text: &str, bytes: usize) -> String {
    if text.len() <= bytes { text.into() } else { format!("{}…", &text[..text.floor_char_boundary(bytes)]) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_problem_is_reported_once_until_there_are_too_many() {
        let mut complaints = Complaints::default();
        let problems = (0..10 * LIVE_WARNINGS).map(|index| format!("{}{}", index / 2, "é".repeat(LONGEST)));
        let warnings: Vec<_> = problems.filter_map(|problem| complaints.warning(&problem)).collect();
        assert_eq!(warnings.len(), LIVE_WARNINGS + 1);
        assert!(warnings[1].starts_with("ignored 1é") && warnings[1].ends_with('…'));
        assert!(warnings[LIVE_WARNINGS].ends_with("will report no more"));
    }
}
