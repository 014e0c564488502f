//! The text of a WGSL expression, with brackets wherever WGSL's grammar needs them.

use std::fmt;

use crate::number::Operator;

/// An expression that has no side effects.
#[derive(Clone)]
pub struct Code {
    pub text: String,
    precedence: Precedence,
    /// The outermost operator, if it has two operands.
    operator: Option<Operator>,
    /// Whether its value stays the same whatever is assigned later.
    pub is_stable: bool,
}

/// Precedence, from the tightest. Unlike GLSL, WGSL gives the last three no order among themselves.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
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
        let precedence = if text.starts_with('-') { Precedence::Unary } else { Precedence::Primary };
        Self { text, precedence, operator: None, is_stable: true }
    }

    pub fn changing(text: impl Into<String>) -> Self {
        Self { is_stable: false, ..Self::stable(text) }
    }

    pub fn unsigned(number: usize) -> Self {
        Self::stable(format!("{number}u"))
    }

    pub fn call(name: &str, arguments: &[Self]) -> Self {
        // WGSL would read `f(a < b, c > d)` as holding the template `a<b, c>`.
        let loosest =
            |index| if index + 1 == arguments.len() { Precedence::Logical } else { Precedence::Sum };
        let texts: Vec<_> =
            arguments.iter().enumerate().map(|(index, each)| each.operand(loosest(index))).collect();
        let is_stable = arguments.iter().all(|argument| argument.is_stable);
        Self { is_stable, ..Self::stable(format!("{name}({})", texts.join(", "))) }
    }

    pub fn prefixed(&self, symbol: &str) -> Self {
        let text = format!("{symbol}{}", self.operand(Precedence::Primary));
        Self { text, precedence: Precedence::Unary, operator: None, is_stable: self.is_stable }
    }

    pub fn member(&self, name: &str) -> Self {
        Self {
            is_stable: self.is_stable,
            ..Self::stable(format!("{}.{name}", self.operand(Precedence::Primary)))
        }
    }

    pub fn swizzle(&self, components: &[usize]) -> Self {
        self.member(&components.iter().map(|index| ['x', 'y', 'z', 'w'][*index]).collect::<String>())
    }

    pub fn element(&self, index: &Self) -> Self {
        let text = format!("{}[{index}]", self.operand(Precedence::Primary));
        Self { is_stable: self.is_stable && index.is_stable, ..Self::stable(text) }
    }

    pub fn infix(&self, operator: Operator, right: &Self) -> Self {
        use Operator as O;
        let (precedence, loosest) = match operator {
            O::Multiply | O::Divide | O::Remainder => (Precedence::Product, Precedence::Unary),
            O::Add | O::Subtract => (Precedence::Sum, Precedence::Product),
            O::ShiftLeft | O::ShiftRight => (Precedence::Shift, Precedence::Unary),
            O::BitAnd | O::BitOr | O::BitXor => (Precedence::Bitwise, Precedence::Unary),
            O::And | O::Or => (Precedence::Logical, Precedence::Comparison),
            _ => (Precedence::Comparison, Precedence::Sum),
        };
        // Whether WGSL lets the left operand go without brackets, as in `a - b + c` and `a & b & c`.
        let is_chain = match precedence {
            Precedence::Product | Precedence::Sum => self.precedence == precedence,
            Precedence::Bitwise | Precedence::Logical => self.operator == Some(operator),
            _ => false,
        };
        let left = self.operand(if is_chain { precedence } else { loosest });
        let symbol = if operator == O::Xor { "!=" } else { operator.symbol() };
        let text = format!("{left} {symbol} {}", right.operand(loosest));
        Self { text, precedence, operator: Some(operator), is_stable: self.is_stable && right.is_stable }
    }

    /// Whether it is a name or a plain number, which costs nothing to repeat.
    pub fn is_word(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
    }

    /// Its text as the operand of `++` or `--`.
    pub fn primary(&self) -> String {
        self.operand(Precedence::Primary)
    }

    /// Its text, in brackets if it binds more loosely than `loosest`.
    fn operand(&self, loosest: Precedence) -> String {
        if self.precedence <= loosest { self.text.clone() } else { format!("({})", self.text) }
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
