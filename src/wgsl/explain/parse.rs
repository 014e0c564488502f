//! Explains the errors of naga's front end. It offers them only as text, so they are told apart by
//! their wording; the cases in `tests/` pin each one that is relied on.

use naga::front::wgsl::ParseError;

use super::types::{conversion, mismatch, named, shape, spelled};
use super::{lacking, locate, names, reword, syntax, unavailable};
use crate::diagnostic::{Diagnostic, Span};
use crate::scan::names::{Role, Source};
use crate::wgsl::source::span;

pub fn parse_error(source: &Source, supplied: &str, error: &ParseError) -> Vec<Diagnostic> {
    let labels: Vec<_> = error.labels().map(|(at, text)| (span(at), text)).collect();
    let span = labels.iter().map(|label| label.0).find(|&span| span != Span::default()).unwrap_or_default();
    let failure = Failure { source, supplied, error, labels, span, at: source.token_at(span.start) };
    if failure.says("no definition in scope") {
        return names::unknown_names(source, failure.at);
    }
    let explained =
        failure.syntax().or_else(|| failure.types()).or_else(|| failure.calls()).or_else(|| failure.gaps());
    vec![explained.unwrap_or_else(|| failure.other())]
}

struct Failure<'a> {
    source: &'a Source<'a>,
    supplied: &'a str,
    error: &'a ParseError,
    labels: Vec<(Span, &'a str)>,
    /// The first place that naga names, and its token.
    span: Span,
    at: usize,
}

impl Failure<'_> {
    fn says(&self, words: &str) -> bool {
        self.error.message().contains(words)
    }

    /// The parts of the message that are in backticks.
    fn quoted(&self, index: usize) -> &str {
        self.error.message().split('`').nth(2 * index + 1).unwrap_or_default()
    }

    /// The true place of the value that naga places at `span`.
    fn place(&self, span: Span) -> Span {
        locate::failing_statement(self.source, self.supplied, self.error.message())
            .map_or(span, |statement| locate::within(self.source, statement, span))
    }

    fn syntax(&self) -> Option<Diagnostic> {
        let Self { source, span, at, .. } = *self;
        let message = self.error.message();
        if source.code.get(span.range()).is_some_and(|text| text.starts_with("/*")) {
            let opening = Span { end: span.start + 2, ..span };
            return Some(
                Diagnostic::error(opening, "this comment is never closed")
                    .hint("comments nest, so each `/*` needs its own `*/`"),
            );
        }
        if let Some((expected, _)) =
            message.strip_prefix("expected ").and_then(|rest| rest.split_once(", found \""))
        {
            return Some(syntax::unexpected(source, at, expected));
        }
        if self.says("invalid field accessor") {
            Some(names::unknown_member(source, at))
        } else if message.starts_with("unknown ") {
            Some(names::unknown_word(source, at, reword(message).replace(": `", " `")))
        } else if self.says("invalid left-hand side") || self.says("increment/decrement operation") {
            Some(self.assignment())
        } else {
            None
        }
    }

    fn assignment(&self) -> Diagnostic {
        let Self { source, span, at, .. } = *self;
        let (name, target) = (source.text(at), source.quote(span));
        let error = |why: &str| {
            let error = Diagnostic::error(span, format!("`{name}` cannot be changed, because it is {why}"));
            match source.roles[at] {
                Role::Refers(declaration) => error.label(source.span(declaration), "declared here"),
                _ => error,
            }
        };
        let is_swizzle = |at: usize| {
            let text = source.text(at);
            source.before(at) == "." && text.len() > 1 && text.chars().all(|c| "xyzwrgba".contains(c))
        };
        match source.declared_by(at) {
            Some("var") if source.tokens_in(span).any(is_swizzle) => lacking(
                span,
                "assignment to a swizzle",
                "assign the whole vector, as in `v = vec4f(value, v.zw);`, or one component at a time",
            ),
            Some(keyword @ ("let" | "const" | "override")) => error(&format!("declared with `{keyword}`"))
                .hint("declare it with `var`; outside a function, with `var<private>`"),
            Some("(" | "," | ")") => error("a parameter")
                .hint(format!("change a copy: `var my_{name} = {name};`; or `*{name}` if it is a pointer")),
            None if source.roles.get(at) == Some(&Role::Free) && source.tokens_in(span).len() == 1 => {
                error("a constant")
            }
            _ if self.says("increment") => {
                Diagnostic::error(span, "`++` and `--` work only on integer variables")
                    .hint(format!("write `{target} += 1`"))
            }
            _ => Diagnostic::error(span, "this is not something that can be assigned to"),
        }
    }

    fn types(&self) -> Option<Diagnostic> {
        let Self { source, span, at, .. } = *self;
        let message = self.error.message();
        Some(if message.starts_with("expected `") && self.says("found `") {
            mismatch(source, self.place(self.labels.first()?.0), self.quoted(1), self.quoted(0))
        } else if self.says("automatic conversions cannot") {
            let found = spelled(self.quoted(0));
            let wanted = match (shape(&found), shape(self.quoted(1))) {
                (Some((size, _)), Some((_, class))) if self.says("elements of") => named(size, class),
                _ => self.quoted(1).into(),
            };
            mismatch(source, self.place(self.labels.last()?.0), &found, &wanted)
        } else if self.says("is expected to be") {
            let value = source.until(source.until(at, &["="]).end + 1, &[";"]);
            mismatch(source, source.span_of(value), self.quoted(2), self.quoted(1))
                .label(span, "the type is declared here")
        } else if let Some((from, to)) =
            message.strip_prefix("cannot cast a ").and_then(|rest| rest.split_once(" to a "))
        {
            let (from, to) = (spelled(from), spelled(to));
            let hint = if source.text(at) == "bitcast" {
                Some("`bitcast` keeps the bits, so both types must be numbers of the same size".into())
            } else if to.starts_with("mat") {
                Some("give a matrix each of its columns as a vector, or all of its numbers".into())
            } else {
                conversion(source.quote(span), &from, &to)
            };
            Diagnostic { hint, ..Diagnostic::error(span, format!("`{to}` cannot be made from `{from}`")) }
        } else if self.says("Incompatible operands: Logical") || self.says("Cannot apply the binary op") {
            let place = self.place(span);
            match source.tokens_in(place).find(|&at| matches!(source.text(at), "&&" | "||")) {
                Some(at) => logical_operand(source, at),
                None => Diagnostic::error(place, "this operator does not work on values of these types"),
            }
        } else if self.says("failed to convert expression")
            && self.error.notes().any(|note| note.contains("are not constant"))
        {
            // A float of no stated type cannot take the type of the integer beside it.
            let operator = locate::outermost_operator(source, source.tokens_in(span))?;
            Diagnostic::error(
                source.span(operator),
                format!("`{}` does not work on an integer and a float", source.text(operator)),
            )
            .hint("WGSL never converts between types of number by itself: put `f32(…)` around the integer")
        } else if self.says("Incompatible operands") {
            Diagnostic::error(self.place(span), "an operator here does not work on values of these types")
        } else if self.says("is out of bounds") {
            Diagnostic::error(self.place(span), "an index here is past the end").hint("indices start at 0")
        } else if self.says("Invalid access into") || self.says("Invalid sub-access") {
            Diagnostic::error(self.place(span), "only arrays, vectors and matrices can be indexed")
        } else {
            return None;
        })
    }

    fn calls(&self) -> Option<Diagnostic> {
        let Self { source, span, at, .. } = *self;
        let name = source.text(at);
        if self.says("type passed as argument") {
            let &(argument, label) = self.labels.get(1)?;
            let index = self.error.message().split(['#', ' ']).find_map(|word| word.parse::<usize>().ok())?;
            let argument = source.arguments(at).get(index.checked_sub(1)?).copied().unwrap_or(argument);
            let found = spelled(label.split_once("has type ")?.1.trim_matches('`'));
            let allowed =
                self.error.notes().filter_map(|note| note.strip_prefix("allowed type: ")).map(spelled);
            let allowed =
                allowed.filter(|ty| shape(ty).is_some_and(|(size, class)| named(size, class) == *ty));
            // The likeliest is the one of the same size, or else of the same class.
            let (size, class) = shape(&found).unwrap_or_default();
            let likeness =
                |ty: &String| shape(ty).map(|it| (it.0 == size, it.1 == class, std::cmp::Reverse(it.0)));
            let hint = allowed.max_by_key(likeness).and_then(|wanted| match shape(&wanted) {
                Some((1, _)) if size > 1 && index > 1 => {
                    conversion(source.quote(source.argument(span, 0)), &wanted, &found)
                }
                _ => conversion(source.quote(argument), &found, &wanted),
            });
            let beside = if self.says("inconsistent") { " beside the ones before it" } else { "" };
            let message = format!("`{name}` does not take `{found}` as argument {index}{beside}");
            return Some(Diagnostic { hint, ..Diagnostic::error(argument, message) });
        }
        if !self.says("wrong number of arguments") && !self.says("too many arguments") {
            return None;
        }
        let given = source.arguments(at).len();
        let plural = if given == 1 { "" } else { "s" };
        let error = Diagnostic::error(span, format!("`{name}` does not take {given} argument{plural}"));
        Some(match (name, self.error.message().split_once("expected ")) {
            ("atan", _) => error.hint("for two, write `atan2(y, x)`"),
            ("textureSample", _) => error.hint("write `textureSample(texture, sampler, coordinates)`"),
            ("textureLoad", _) => {
                error.hint("write `textureLoad(texture, texel, level)`; a storage texture takes no level")
            }
            (_, Some((_, count))) => error.hint(format!("it takes {}", count.split([',', '.']).next()?)),
            _ => Diagnostic {
                hint: self.error.notes().next().map(|note| reword(&note.replace("(s)", "s"))),
                ..error
            },
        })
    }

    /// Valid WGSL that naga does not implement.
    fn gaps(&self) -> Option<Diagnostic> {
        let Self { source, span, at, .. } = *self;
        Some(if self.says("Not implemented as constant expression") {
            let rewrite = "compute it in a function, with `let`, or write its result as a number";
            lacking(source.span(at), &format!("`{}` in a constant", source.text(at)), rewrite)
        } else if self.says("attribute(s) not yet implemented") {
            lacking(span, "`@diagnostic` on a statement", "put it before the function's `fn`")
        } else if self.says("language extension is not yet supported") {
            lacking(
                span,
                &format!("`{}`", source.text(at)),
                "remove it from `requires`; any use of it is then pointed out",
            )
        } else if self.says("array constructor exceeds") {
            let rewrite =
                "split it into an array of shorter arrays, or put the numbers in a buffer with `(data …)`";
            lacking(span, "an array of more than 2047 listed elements", rewrite)
        } else if self.says("enable extension is not enabled") {
            match self.quoted(0) {
                name if crate::wgsl::browser::EXTENSIONS.contains(&name) => {
                    Diagnostic::error(span, format!("this needs the extension `{name}`"))
                        .hint(format!("put `enable {name};` at the top of the shader"))
                }
                _ => unavailable(span),
            }
        } else {
            return None;
        })
    }

    /// The errors whose wording needs little help.
    fn other(&self) -> Diagnostic {
        let Self { source, at, .. } = *self;
        let span = if self.span == Span::default() { self.place(self.span) } else { self.span };
        let name = source.text(at);
        let (message, hint) = if self.says("reserved keyword") {
            (
                format!("`{name}` is a reserved word in WGSL"),
                format!("choose another name, such as `{name}_`"),
            )
        } else if self.says("unused return value") {
            (
                format!("the result of `{name}` is not used"),
                format!("keep it with `let result = {name}(…);`, or drop it with `_ = {name}(…);`"),
            )
        } else if self.says("redefinition of") {
            (format!("`{name}` is declared twice"), "rename one of them; WGSL has no overloading".into())
        } else if self.says("is recursive") || self.says("is cyclic") {
            (format!("`{name}` depends on itself"), "WGSL has no recursion; use a loop".into())
        } else if self.says("in a const context")
            || self.says("Unexpected runtime-")
            || self.says("Unexpected override-")
        {
            ("a constant is needed here, and this is not one".into(), "constants are made of numbers, built-in functions and other `const`s; anything else needs a `let` in a function".into())
        } else if self.says("needs a template argument") {
            (format!("`{name}` needs the type of its elements"), format!("write `{name}<f32>`, for example"))
        } else if self.says("workgroup size is missing") {
            (
                "a compute shader needs a `@workgroup_size`".into(),
                "write `@compute @workgroup_size(64)`, for example".into(),
            )
        } else if self.says("' attribute") {
            (
                "`@group` and `@binding` go together".into(),
                "write `@group(0) @binding(0)`, for example".into(),
            )
        } else if self.says("direct access to atomic") {
            (
                "an atomic cannot be read or written directly".into(),
                format!("pass a pointer to an atomic function: `atomicLoad(&{})`", source.quote(span)),
            )
        } else if self.says("local declaration cannot be called") {
            (
                format!("`{name}` is not a function here"),
                "a variable or parameter of that name hides it; rename that".into(),
            )
        } else if self.says("failed to convert expression") {
            (
                "this constant is infinite, not a number, or too large for its type".into(),
                "check its arguments".into(),
            )
        } else if self.says("out of valid range") && name == "pow" {
            (
                "`pow` is not defined for a negative base, nor for 0 to the power of 0 or less".into(),
                "to square `x`, write `x * x`".into(),
            )
        } else if self.says("out of valid range") {
            (format!("`{name}` has no finite result for this constant"), "check its arguments".into())
        } else if self.says("Divide operation overflowed") {
            ("this divides by zero".into(), "for infinity, use a large number such as `3e38`".into())
        } else if self.says("operation overflowed") || self.says("Float literal is") {
            (
                "this constant is too large for its type".into(),
                "if integers are meant to wrap around, name one operand with `let`".into(),
            )
        } else if self.says("invalid type for constructor component") || self.says("unexpected components") {
            (
                "this does not fit the value that is being made".into(),
                "a scalar is made of one value, a vector of scalars and shorter vectors of one type".into(),
            )
        } else if self.says("unused expressions for template") {
            (format!("`{name}` is one argument too many between `<` and `>`"), "remove it".into())
        } else if self.says("found a global directive") {
            (
                format!("`{name}` must come before every declaration"),
                "move it to the top of the shader".into(),
            )
        } else {
            let note = self.error.notes().find(|note| !note.contains("http")).map(reword);
            return Diagnostic { hint: note, ..self.labelled(span, reword(self.error.message())) };
        };
        self.labelled(span, message).hint(hint)
    }

    fn labelled(&self, span: Span, message: String) -> Diagnostic {
        let others = self.labels.iter().skip(1).filter(|(_, text)| !text.is_empty());
        Diagnostic {
            labels: others.map(|&(at, text)| (at, reword(text))).collect(),
            ..Diagnostic::error(span, message)
        }
    }
}

/// The error for the `&&` or `||` at `at` being given something other than one `bool`.
pub fn logical_operand(source: &Source, at: usize) -> Diagnostic {
    let operator = source.text(at);
    let each = operator.get(..1).unwrap_or_default();
    Diagnostic::error(source.span(at), format!("`{operator}` takes one `bool` on each side")).hint(format!(
        "for vectors, write `{each}`, or reduce each with `all(…)` or `any(…)`; compare a number with 0"
    ))
}
