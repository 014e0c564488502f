//! Unrolls short counted loops, if a stage asks for that.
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

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use crate::check::{Callee, Category};
use crate::simplify::code::{Code, code};
use crate::simplify::{Pass, Rewriter, Unit};
use crate::syntax::{
    BinaryOperator, Block, ExpressionId, ExpressionKind, Statement, StatementKind, UnaryOperator,
};
use crate::types::Type;
use crate::value::Value;

/// The most iterations of a loop that is unrolled.
const MOST_ITERATIONS: f64 = 32.0;
/// The most tokens in all the iterations of one loop, with its calls inlined.
const LOOP_TOKENS: usize = 4096;
/// The most tokens that a module grows by, with its calls inlined.
const MODULE_TOKENS: usize = 1 << 16;

#[derive(Default)]
pub struct Unroll {
    /// The tokens of each function so far with its calls inlined, unless they are too many or have a loop.
    sizes: HashMap<usize, usize>,
    /// How many times a driver inlines each function, once that has been counted.
    inlinings: Option<HashMap<usize, usize>>,
    /// The tokens that the module has grown by.
    growth: usize,
    /// The first token of each loop that is unrolled.
    chosen: HashSet<usize>,
}

impl Pass for Unroll {
    fn rewrite(&mut self, unit: &Unit, out: &mut Rewriter) {
        let (Some(stage), Some((function, info))) = (unit.target.stage(), unit.function()) else { return };
        if !stage.unrolls_loops {
            return;
        }
        if let Some(size) = self.inlined_size(unit, unit.item.tokens.clone(), &function.body, LOOP_TOKENS) {
            self.sizes.insert(info.name, size);
        }
        for counted in unit.statements.iter().filter_map(|statement| CountedLoop::of(unit, statement)) {
            // A copy takes some of the calls of its function, so its growth has been counted with the original's.
            if unit.copy.is_none() {
                self.consider(unit, info.name, &counted);
            }
            if self.chosen.contains(&counted.statement.tokens.start) {
                out.edits.replace(&counted.statement.tokens, counted.unrolled());
            }
        }
    }
}

impl Unroll {
    /// Chooses a loop of `function` for unrolling, if it is an innermost one and the limits leave room for it.
    fn consider(&mut self, unit: &Unit, function: usize, counted: &CountedLoop) {
        let CountedLoop { statement, body, iterations, .. } = *counted;
        let Some(size) = self.inlined_size(unit, body.tokens.clone(), body, LOOP_TOKENS / iterations) else {
            return;
        };
        let inlinings = self.inlinings.get_or_insert_with(|| count_inlinings(unit));
        let growth = (size * iterations).saturating_mul(inlinings.get(&function).copied().unwrap_or(1));
        if growth <= MODULE_TOKENS - self.growth {
            self.growth += growth;
            self.chosen.insert(statement.tokens.start);
        }
    }

    /// About how many `tokens` there are once they are rewritten and their calls are inlined. `None` if that is
    /// over `most`, or if their `body` or a callee has a loop or a `continue`.
    fn inlined_size(&self, unit: &Unit, tokens: Range<usize>, body: &Block, most: usize) -> Option<usize> {
        let loops = |statement: &Statement| {
            use StatementKind::{Continue, For, Loop, While};
            matches!(statement.kind, For { .. } | While { .. } | Loop(_) | Continue)
        };
        if tokens.len() > LOOP_TOKENS || body.descendants().any(loops) {
            return None;
        }
        let mut size = tokens.len();
        for id in unit.tree.expressions_in(tokens) {
            if let Some(Callee::Function(callee)) = unit[id].callee {
                size += self.sizes.get(&callee)?;
            } else if let Some(spelled) = spelled_size(unit, id) {
                size = size.saturating_sub(unit.tree[id].tokens.len()) + spelled.min(LOOP_TOKENS);
            }
        }
        (size <= most).then_some(size)
    }
}

/// About how many tokens a constant or an alias becomes, if other passes write the expression out.
fn spelled_size(unit: &Unit, id: ExpressionId) -> Option<usize> {
    let info = &unit[id];
    let is_name = unit.tree.declaring_token(id).is_some();
    if info.category == Category::Type && is_name {
        return Some(info.ty.to_string().len().div_ceil(4));
    }
    if info.parent.is_some_and(|parent| unit[parent].value.is_some()) {
        return None;
    }
    // Each number in a constructor is followed by a comma or a parenthesis.
    Some(match info.value.as_ref()? {
        Value::Numbers(_) if matches!(info.ty, Type::Numbers(1, _)) => 1,
        Value::Numbers(numbers) => 2 + 2 * numbers.len(),
        Value::Parts(_) if !is_name && !unit.is_indexed(id) => {
            (2 + info.ty.bytes() / 2).try_into().unwrap_or(usize::MAX)
        }
        Value::Parts(_) | Value::Zeros => 1,
    })
}

/// How many times a driver inlines each function that is called, by the token that declares it.
fn count_inlinings(unit: &Unit) -> HashMap<usize, usize> {
    let mut inlinings = HashMap::<usize, usize>::new();
    // In this order, each function comes after its callers.
    for item in unit.checked.items.iter().rev().map(|checked| checked.item) {
        let of_caller = item.name.and_then(|name| inlinings.get(&name)).copied().unwrap_or(1);
        for id in unit.tree.expressions_in(item.tokens.clone()) {
            if let Some(Callee::Function(callee)) = unit[id].callee {
                let count = inlinings.entry(callee).or_default();
                *count = count.saturating_add(of_caller);
            }
        }
    }
    inlinings
}

/// A `for` statement that seems to count up through a few iterations.
struct CountedLoop<'a> {
    statement: &'a Statement,
    init: Option<&'a Statement>,
    condition: ExpressionId,
    update: &'a Statement,
    body: &'a Block,
    iterations: usize,
}

impl<'a> CountedLoop<'a> {
    fn of(unit: &Unit, statement: &'a Statement) -> Option<Self> {
        let tree = unit.tree;
        let StatementKind::For { ref init, condition: Some(condition), update: Some(ref update), ref body } =
            statement.kind
        else {
            return None;
        };
        let ExpressionKind::Binary { operator, left: counter, right: bound, .. } = tree[condition].kind
        else {
            return None;
        };
        let (updated, step) = match update.kind {
            StatementKind::Increment { target, operator: BinaryOperator::Add } => (target, 1.0),
            StatementKind::Assignment { target, operator: Some(BinaryOperator::Add), value, .. } => {
                (target, guess(unit, value)?)
            }
            _ => return None,
        };
        if tree.declaring_token(updated)? != tree.declaring_token(counter)? {
            return None;
        }
        let steps = (guess(unit, bound)? - guess(unit, counter)?) / step;
        let iterations = match operator {
            BinaryOperator::Less => steps.ceil(),
            BinaryOperator::LessOrEqual => steps.floor() + 1.0,
            _ => return None,
        };
        if !(1.0..=MOST_ITERATIONS).contains(&iterations) {
            return None;
        }
        let init = init.as_deref();
        Some(Self { statement, init, condition, update, body, iterations: iterations as usize })
    }

    fn unrolled(&self) -> Code {
        let init = self.init.map(|init| Code::from(init.tokens.clone())).unwrap_or_default();
        let condition = self.condition;
        let update = || self.update.tokens.clone();
        let body = || self.body.tokens.clone();
        // A `break` leaves a `switch` as it would leave the loop.
        let breaks = self.body.descendants().any(|statement| matches!(statement.kind, StatementKind::Break));
        let (open, close) = if breaks { ("switch 0{default{", "}}") } else { ("{", "}") };
        let mut code = code![open, init, ";"];
        for _ in 0..self.iterations {
            code.push(code!["\nif", condition, "{", body(), update(), ";}"]);
        }
        code.push(code!["\nif", condition, "{for(;", condition, ";", update(), ")", body(), "}", close]);
        code
    }
}

/// The value of a constant, or that of a name's constant initializer. Either may be negated or converted. None of
/// these has a side effect, so a condition that is made of them can be tested any number of times.
fn guess(unit: &Unit, id: ExpressionId) -> Option<f64> {
    let constant = |id: ExpressionId| unit[id].numbers().first().map(|number| number.float());
    constant(id).or_else(|| match unit.tree[id].kind {
        ExpressionKind::Parenthesized(inner) => guess(unit, inner),
        ExpressionKind::Unary { operator: UnaryOperator::Negate, operand } => Some(-guess(unit, operand)?),
        ExpressionKind::Call { ref arguments, .. } if unit[id].callee == Some(Callee::Conversion) => {
            guess(unit, arguments[0])
        }
        _ => constant(unit.checked.named_value(unit.tree.declaring_token(id)?)?.initializer?),
    })
}

#[cfg(test)]
mod tests {
    use super::Unroll;
    use crate::simplify::tests::{assert_rewrites, assert_stage, unrolling_stage};
    use crate::simplify::{Target, run};
    use crate::syntax::Tree;

    /// How many iterations are written out for a loop with this header and body, which `main` runs `calls` times.
    fn iterations_when_called(calls: usize, header: &str, body: &str) -> usize {
        let code = format!(
            "const N = 3; const ROW = array<f32, 4>(1, 2, 3, 4); fn spins() {{ while true {{}} }}
            fn f(m: i32) {{ var n = 5; for ({header}) {{ _ = 7; {body} }} }}
            @fragment fn main() {{ {} }}",
            "f(0);".repeat(calls)
        );
        let target = Target::Stage(unrolling_stage(&code));
        let result = run(&Tree::parse(&code), target, vec![Box::new(Unroll::default())]);
        assert_eq!(result.problems, []);
        result.text.code().matches("_ = 7").count() - 1
    }

    fn iterations(header: &str, body: &str) -> usize {
        iterations_when_called(1, header, body)
    }

    #[test]
    fn each_iteration_tests_the_condition_and_a_loop_does_any_that_remain() {
        let code = "@fragment fn main() { for (var i = 0; i < 1; i++) { break; } }";
        assert_stage(Unroll::default(), code, code);
        assert_rewrites(
            Unroll::default(),
            Target::Stage(unrolling_stage(code)),
            code,
            "@fragment fn main() { switch 0 { default {
                var i = 0;
                if i < 1 { { break; } i++; }
                if i < 1 { for (; i < 1; i++) { break; } }
            } } }",
        );
    }

    #[test]
    fn only_short_innermost_loops_with_a_known_count_are_unrolled() {
        assert_eq!(iterations("var i = 0; i < N; i++", ""), 3);
        assert_eq!(iterations("var i = N - 1; i < N * 2; i++", ""), 4);
        assert_eq!(iterations("var i = i32(-1); i <= 1i; i++", "if m > 0 { break; }"), 3);
        assert_eq!(iterations("var x: f32 = 0.0; x < 1f; x += 0.25", ""), 4);
        assert_eq!(iterations("; n < 9; n++", ""), 4);
        assert_eq!(iterations("var i = 0; i < i32(n); i++", ""), 5);
        assert_eq!(iterations("var i = 0; i < m; i++", ""), 0);
        assert_eq!(iterations("var i = 0; i < 33; i++", ""), 0);
        assert_eq!(iterations("var i = 0; i < 3; i += 0", ""), 0);
        assert_eq!(iterations("var i = 0; i < 3; i++", "continue;"), 0);
        assert_eq!(iterations("var i = 0; i < 3; i++", "spins();"), 0);
    }

    #[test]
    fn growth_is_limited_with_calls_inlined_and_constants_written_out() {
        let header = "var i = 0; i < 32; i++";
        assert_eq!(iterations_when_called(300, header, ""), 32);
        assert_eq!(iterations_when_called(400, header, ""), 0);
        assert_eq!(iterations(header, &format!("_ = array({});", "ROW,".repeat(4))), 32);
        assert_eq!(iterations(header, &format!("_ = array({});", "ROW,".repeat(16))), 0);
    }
}
