//! Explains the errors of naga's front end.
//!
//! naga offers them only as text. Every match on that text is a row of [`KNOWN_ERRORS`]. A test checks that each
//! row's example still selects it, so a change in naga's wording cannot go unnoticed.

use naga::front::wgsl::ParseError;
use pngine_wgsl::simplify::Simplified;
use pngine_wgsl::syntax::Tree;
use pngine_wgsl::{Problem, ProblemKind};

use super::{names, reword, unavailable, unsupported_natively};
use crate::diagnostic::{Diagnostic, Span};
use crate::wgsl::EXTENSIONS;
use crate::wgsl::spans::{Spans, origin};

/// One kind of error.
struct KnownError {
    /// What naga's message contains.
    words: &'static str,
    /// A shader with this error.
    #[cfg_attr(not(test), expect(dead_code))]
    example: &'static str,
    explain: fn(&Failure) -> Diagnostic,
}

const KNOWN_ERRORS: &[KnownError] = &[
    KnownError {
        words: "unknown ",
        example: "@fragmnet fn f() {}",
        explain: |it| names::unknown_word(it.tree, it.at, reword(it.message).replace(": `", " `")),
    },
    KnownError {
        words: "is a reserved keyword",
        example: "const target = 1;",
        explain: |it| {
            it.error(format!("`{}` is a reserved word in WGSL", it.name()))
                .hint(format!("choose another name, such as `{}_`", it.name()))
        },
    },
    KnownError {
        words: "redefinition of",
        example: "fn f() {} fn f() {}",
        explain: |it| {
            it.error(format!("`{}` is declared twice", it.name()))
                .hint("rename one of them; WGSL has no overloading")
        },
    },
    KnownError {
        words: "workgroup size is missing",
        example: "@compute fn f() {}",
        explain: |it| {
            it.error("a compute shader needs a `@workgroup_size`")
                .hint("write `@compute @workgroup_size(64)`, for example")
        },
    },
    KnownError {
        words: "' attribute",
        example: "@group(0) var<uniform> a: f32;",
        explain: |it| {
            it.error("`@group` and `@binding` go together").hint("write `@group(0) @binding(0)`, for example")
        },
    },
    KnownError {
        words: "found a global directive",
        example: "const a = 1; enable f16;",
        explain: |it| {
            it.error(format!("`{}` must come before every declaration", it.name()))
                .hint("move it to the top of the shader")
        },
    },
    KnownError {
        words: "language extension is not yet supported",
        example: "requires unrestricted_pointer_parameters;",
        explain: |it| {
            let rewrite = "remove it from `requires`; any use of it is then pointed out";
            unsupported_natively(it.span, &format!("`{}`", it.name()), rewrite)
        },
    },
    KnownError {
        words: "array constructor exceeds",
        example: "fn f() { _ = array(MANY); }",
        explain: |it| {
            let rewrite =
                "split it into an array of shorter arrays, or put the numbers in a buffer with `(data …)`";
            unsupported_natively(it.span, "an array of more than 2047 listed elements", rewrite)
        },
    },
    KnownError {
        words: "enable extension is not enabled",
        example: "@fragment fn f(@builtin(primitive_index) a: u32) {}",
        explain: |it| match it.message.split('`').nth(1).filter(|name| EXTENSIONS.contains(name)) {
            Some(name) => Diagnostic::error(it.span, format!("this needs the extension `{name}`"))
                .hint(format!("put `enable {name};` at the top of the shader")),
            None => unavailable(it.span, it.name()),
        },
    },
];

fn find_known(message: &str) -> Option<&'static KnownError> {
    KNOWN_ERRORS.iter().find(|known| message.contains(known.words))
}

/// An error of naga's, placed in the author's text.
struct Failure<'a> {
    tree: &'a Tree<'a>,
    message: &'a str,
    /// The first place that naga names, and its token.
    span: Span,
    at: usize,
    /// The other places.
    labels: Vec<(Span, String)>,
}

impl Failure<'_> {
    fn name(&self) -> &str {
        self.tree.text(self.at)
    }

    fn error(&self, message: impl Into<String>) -> Diagnostic {
        let error = Diagnostic::error(self.span, message);
        self.labels.iter().fold(error, |error, (span, text)| error.label(*span, text))
    }
}

/// The errors of a shader that parses, and that naga's front end refuses.
pub fn parse_errors(tree: &Tree, simplified: &Simplified, error: &ParseError) -> Vec<Diagnostic> {
    let Simplified { text, problems, .. } = simplified;
    let labels = || error.labels().map(|(at, label)| (origin(text, at), label));
    let span = labels().map(|(span, _)| span).find(|&span| span != Span::default()).unwrap_or_default();
    let others = labels().skip(1).filter(|(_, label)| !label.is_empty());
    let failure = Failure {
        tree,
        message: error.message(),
        span,
        at: tree.first_token(span),
        labels: others.map(|(span, label)| (span, reword(label))).collect(),
    };
    // A problem that was found before naga ran is the cause, unless naga has a mistake of grammar or of
    // naming that comes first.
    let known = find_known(failure.message);
    let comes_later = |problem: &Problem| match problem.kind {
        ProblemKind::Undeclared => span.start as usize <= problem.span.start,
        _ => (span.start as usize) < problem.span.start,
    };
    let has_syntax_error = problems.iter().any(|problem| problem.kind == ProblemKind::Syntax);
    match known {
        Some(known) if has_syntax_error || problems.iter().all(comes_later) => {
            vec![(known.explain)(&failure)]
        }
        None if has_syntax_error || problems.is_empty() => {
            let hint = error.notes().find(|note| !note.contains("http")).map(reword);
            vec![Diagnostic { hint, ..failure.error(reword(failure.message)) }]
        }
        _ => super::problems(tree, problems),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn naga_still_says_what_each_row_looks_for() {
        for KnownError { words, example, .. } in KNOWN_ERRORS {
            let error =
                naga::front::wgsl::parse_str(&example.replace("MANY", &"1,".repeat(2048))).unwrap_err();
            assert_eq!(find_known(error.message()).map(|it| it.words), Some(*words), "{}", error.message());
        }
    }
}
