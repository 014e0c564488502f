//! Writes short counted loops out in full, for the native player.
//!
//! So that no loop can run for ever, naga gives each a second counter and a second exit. A driver then neither
//! unrolls it nor moves invariant work out of it, which can make a shader three times slower.
//!
//! ```text
//! for (var i = 0; i < 2; i++) { BODY }
//!
//! { var i = 0; if i < 2 { { BODY } i++; } if i < 2 { { BODY } i++; } if i < 2 { for (; i < 2; i++) { BODY } } }
//! ```
//!
//! That means the same whatever the body does to `i`, so the count is only a guess and need not be proved. If
//! it is right, the driver folds the tests away, and the last loop with them.

use std::fmt::Write;
use std::ops::Range;

use crate::syntax::{Role, Tree};
use crate::tokens::Kind;

/// The most rounds of a loop that is written out.
const MOST_ROUNDS: f64 = 32.0;
/// The most tokens in all the rounds of one loop, with its calls written out too.
const LOOP_TOKENS: usize = 4096;
/// The most tokens that a module grows by, with its calls written out.
const MODULE_TOKENS: usize = 1 << 16;

/// The tokens that may stand around a number without changing it.
const WRAPPERS: [&str; 5] = ["(", ")", "i32", "u32", "f32"];

/// A `for` statement. Each range is of tokens.
struct Loop {
    whole: Range<usize>,
    start: Range<usize>,
    test: Range<usize>,
    step: Range<usize>,
    body: Range<usize>,
    rounds: usize,
}

/// `code` with its short innermost loops written out; `None` if it has none. It must be valid WGSL.
pub fn unroll(code: &str) -> Option<String> {
    let source = Tree::parse(Some(code).filter(|code| code.contains("for"))?);
    let costs = Costs::new(&source);
    let (mut text, mut copied, mut budget) = (String::new(), 0, MODULE_TOKENS);
    for (index, item) in source.items.iter().enumerate() {
        for found in item.tokens.clone().filter_map(|at| Loop::read(&source, at)) {
            let Some(tokens) = costs.straight(found.body.clone(), LOOP_TOKENS / found.rounds) else {
                continue;
            };
            let growth = (tokens * found.rounds).saturating_mul(costs.copies[index]);
            let Some(left) = budget.checked_sub(growth) else { continue };
            let bytes = source.bytes(found.whole.clone());
            text += &code[copied..bytes.start];
            found.write(&source, &mut text);
            (budget, copied) = (left, bytes.end);
        }
    }
    (copied > 0).then(|| text + &code[copied..])
}

impl Loop {
    /// The loop that starts at the token `at`, if it counts up through a few rounds.
    fn read(source: &Tree, at: usize) -> Option<Self> {
        if source.text(at) != "for" {
            return None;
        }
        let body = source.skip_brackets(at + 1);
        let mut semicolons = (at + 2..body).filter(|at| source.text(*at) == ";");
        let (first, second) = (semicolons.next()?, semicolons.next()?);
        let (test, step) = (first + 1..second, second + 1..body - 1);
        let Role::Refers(counter) = source.roles[test.start] else { return None };
        let stride = match source.text(step.start + 1) {
            _ if source.roles.get(step.start) != Some(&Role::Refers(counter)) => return None,
            "++" => 1.0,
            "+=" => number(source, step.start + 2..step.end)?,
            _ => return None,
        };
        // The bound is a number or a name, so testing it again has no effect.
        let strides = (number(source, test.start + 2..test.end)? - first_value(source, counter)?) / stride;
        let rounds = match source.text(test.start + 1) {
            "<" => strides.ceil(),
            "<=" => strides.floor() + 1.0,
            _ => return None,
        };
        let end = (1.0..=MOST_ROUNDS).contains(&rounds).then(|| source.skip_brackets(body))?;
        let found = Self {
            whole: at..end,
            start: at + 2..first,
            test,
            step,
            body: body..end,
            rounds: rounds as usize,
        };
        (source.text(body) == "{").then_some(found)
    }

    fn write(&self, source: &Tree, text: &mut String) {
        let part = |tokens: &Range<usize>| {
            if tokens.is_empty() { "" } else { &source.code[source.bytes(tokens.clone())] }
        };
        let [start, test, step, body] = [&self.start, &self.test, &self.step, &self.body].map(part);
        // A `break` leaves a `switch` as it would leave the loop.
        let breaks = self.body.clone().any(|at| source.text(at) == "break");
        let (open, close) = if breaks { ("switch 0 { default {", "} }") } else { ("{", "}") };
        let round = format!("if {test} {{ {body} {step}; }}\n").repeat(self.rounds);
        _ = write!(text, "{open} {start};\n{round}if {test} {{ for (; {test}; {step}) {body} }} {close}");
    }
}

/// The value of a literal, or the first value of a name. Either may be negated or converted.
fn number(source: &Tree, tokens: Range<usize>) -> Option<f64> {
    let (sign, at) = operand(source, tokens)?;
    match source.roles[at] {
        Role::Refers(name) => Some(sign * first_value(source, name)?),
        _ => Some(sign * literal(source, at)?),
    }
}

/// The literal that the name at the token `name` is declared with.
fn first_value(source: &Tree, name: usize) -> Option<f64> {
    /// Enough for `: i32 = i32(-1);`.
    const REACH: usize = 12;
    if !matches!(source.before(name), "var" | "let" | "const" | ">") {
        return None;
    }
    let end = (name..name + REACH).find(|at| source.text(*at) == ";")?;
    let (sign, at) = operand(source, (name..end).find(|at| source.text(*at) == "=")? + 1..end)?;
    Some(sign * literal(source, at)?)
}

/// The sign and the token of an expression that is one token, but for a minus, brackets and conversions.
fn operand(source: &Tree, tokens: Range<usize>) -> Option<(f64, usize)> {
    let is_wrapper = |at: &usize| source.item_named_by(*at).is_none() && WRAPPERS.contains(&source.text(*at));
    let mut parts = tokens.filter(|at| !is_wrapper(at)).peekable();
    let sign = if parts.next_if(|at| source.text(*at) == "-").is_some() { -1.0 } else { 1.0 };
    parts.next().filter(|_| parts.peek().is_none()).map(|at| (sign, at))
}

fn literal(source: &Tree, at: usize) -> Option<f64> {
    let token = Some(source.tokens[at]).filter(|token| token.kind == Kind::Number)?;
    token.text.trim_end_matches(['i', 'u', 'f']).parse().ok()
}

/// What a module comes to once a driver has written every call out in place.
struct Costs<'s> {
    source: &'s Tree<'s>,
    /// For each function, its tokens with those of its callees; `None` if there is a loop among them.
    tokens: Vec<Option<usize>>,
    /// For each item, how many times it is written out.
    copies: Vec<usize>,
}

impl<'s> Costs<'s> {
    fn new(source: &'s Tree<'s>) -> Self {
        let count = source.items.len();
        let mut costs = Self { source, tokens: vec![None; count], copies: vec![0; count] };
        let named = source.dependency_order().into_iter().filter_map(|item| item.name);
        let order: Vec<usize> =
            named.filter_map(|name| source.globals.get(source.text(name)).copied()).collect();
        for &index in &order {
            let item = &source.items[index];
            let is_function = source.text(item.keyword) == "fn";
            costs.tokens[index] =
                if is_function { costs.straight(item.tokens.clone(), LOOP_TOKENS) } else { Some(0) };
        }
        for &index in order.iter().rev() {
            let copies = costs.copies[index].max(1);
            costs.copies[index] = copies;
            for callee in source.items[index].tokens.clone().filter_map(|at| source.item_named_by(at)) {
                costs.copies[callee] = costs.copies[callee].saturating_add(copies);
            }
        }
        costs
    }

    /// How many `tokens` there are with their calls written out, unless that is over `most` or they loop.
    fn straight(&self, mut tokens: Range<usize>, most: usize) -> Option<usize> {
        tokens.try_fold(0, |sum, at| {
            let called = self.source.item_named_by(at).map_or(Some(0), |item| self.tokens[item])?;
            let loops = matches!(self.source.text(at), "for" | "while" | "loop" | "continue");
            Some(sum + 1 + called).filter(|sum| !loops && *sum <= most)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::unroll;

    /// How many rounds are written out for a loop with this head and body.
    fn rounds(head: &str, body: &str) -> usize {
        let code = format!(
            "const N = 3; fn spins() {{ while true {{}} }}
            fn f(m: i32) {{ var n = 5; for ({head}) {{ _ = 7; {body} }} }}"
        );
        unroll(&code).map_or(0, |text| text.matches("_ = 7").count() - 1)
    }

    #[test]
    fn only_short_innermost_loops_with_a_known_count_are_written_out() {
        assert_eq!(rounds("var i = 0; i < N; i++", ""), 3);
        assert_eq!(rounds("var i = i32(-1); i <= 1i; i++", "if m > 0 { break; }"), 3);
        assert_eq!(rounds("var x: f32 = 0.0; x < 1f; x += 0.25", ""), 4);
        assert_eq!(rounds("; n < 9; n++", ""), 4);
        assert_eq!(rounds("var i = 0; i < i32(n); i++", ""), 5);
        assert_eq!(rounds("var i = 0; i < m; i++", ""), 0);
        assert_eq!(rounds("var i = 0; i < 33; i++", ""), 0);
        assert_eq!(rounds("var i = 0; i < 3; i += 0", ""), 0);
        assert_eq!(rounds("var i = 0; i < 3; i++", "continue;"), 0);
        assert_eq!(rounds("var i = 0; i < 3; i++", "spins();"), 0);
    }
}
