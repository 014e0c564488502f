//! The text of a WGSL expression, with brackets wherever WGSL's grammar needs them.

use std::fmt;

use crate::number::Operator;

/// An expression that has no side effects.
#[derive(Clone)]
pub struct Code {
    pub text: String,
    level: Level,
    /// The outermost operator, if it has two operands.
    operator: Option<Operator>,
    /// Whether its value stays the same whatever is assigned later.
    pub is_stable: bool,
}

/// How loosely an expression is bound. Unlike GLSL, WGSL gives the last three no order among themselves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Primary,
    Unary,
    Product,
    Sum,
    Comparison,
    Shift,
    Bitwise,
    Logical,
}

impl Code {
    pub fn stable(text: impl Into<String>) -> Self {
        let text = text.into();
        let level = if text.starts_with('-') { Level::Unary } else { Level::Primary };
        Self { text, level, operator: None, is_stable: true }
    }

    pub fn changing(text: impl Into<String>) -> Self {
        Self { is_stable: false, ..Self::stable(text) }
    }

    pub fn unsigned(number: usize) -> Self {
        Self::stable(format!("{number}u"))
    }

    pub fn call(name: &str, arguments: &[Self]) -> Self {
        // WGSL would read `f(a < b, c > d)` as holding the template `a<b, c>`.
        let loosest = |at| if at + 1 == arguments.len() { Level::Logical } else { Level::Sum };
        let texts: Vec<_> = arguments.iter().enumerate().map(|(at, each)| each.within(loosest(at))).collect();
        let is_stable = arguments.iter().all(|argument| argument.is_stable);
        Self { is_stable, ..Self::stable(format!("{name}({})", texts.join(", "))) }
    }

    pub fn prefixed(&self, symbol: &str) -> Self {
        let text = format!("{symbol}{}", self.within(Level::Primary));
        Self { text, level: Level::Unary, operator: None, is_stable: self.is_stable }
    }

    pub fn member(&self, name: &str) -> Self {
        Self { is_stable: self.is_stable, ..Self::stable(format!("{}.{name}", self.within(Level::Primary))) }
    }

    pub fn swizzle(&self, components: &[usize]) -> Self {
        self.member(&components.iter().map(|at| ['x', 'y', 'z', 'w'][*at]).collect::<String>())
    }

    pub fn element(&self, index: &Self) -> Self {
        let text = format!("{}[{index}]", self.within(Level::Primary));
        Self { is_stable: self.is_stable && index.is_stable, ..Self::stable(text) }
    }

    pub fn infix(&self, operator: Operator, right: &Self) -> Self {
        use Operator as O;
        let (level, loosest) = match operator {
            O::Multiply | O::Divide | O::Remainder => (Level::Product, Level::Unary),
            O::Add | O::Subtract => (Level::Sum, Level::Product),
            O::ShiftLeft | O::ShiftRight => (Level::Shift, Level::Unary),
            O::BitAnd | O::BitOr | O::BitXor => (Level::Bitwise, Level::Unary),
            O::And | O::Or => (Level::Logical, Level::Comparison),
            _ => (Level::Comparison, Level::Sum),
        };
        let continues = match level {
            Level::Product | Level::Sum => self.level == level,
            Level::Bitwise | Level::Logical => self.operator == Some(operator),
            _ => false,
        };
        let left = self.within(if continues { level } else { loosest });
        let symbol = if operator == O::Xor { "!=" } else { operator.symbol() };
        let text = format!("{left} {symbol} {}", right.within(loosest));
        Self { text, level, operator: Some(operator), is_stable: self.is_stable && right.is_stable }
    }

    /// Whether it is a name or a plain number, which costs nothing to repeat.
    pub fn is_word(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    /// Its text, fit to stand before `++` or `--`.
    pub fn primary(&self) -> String {
        self.within(Level::Primary)
    }

    fn within(&self, loosest: Level) -> String {
        if self.level <= loosest { self.text.clone() } else { format!("({})", self.text) }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
