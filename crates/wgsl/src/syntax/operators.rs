//! WGSL's operators, with their spellings and their precedence.

use std::fmt;

/// An operator that comes before its one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    /// `-`
    Negate,
    /// `!`
    Not,
    /// `~`
    Complement,
    /// `*`
    Dereference,
    /// `&`
    AddressOf,
}

impl UnaryOperator {
    const ALL: [Self; 5] = [Self::Negate, Self::Not, Self::Complement, Self::Dereference, Self::AddressOf];

    /// The operator that is spelled `text`.
    pub fn parse(text: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|operator| operator.as_str() == text)
    }

    /// How it is spelled.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Negate => "-",
            Self::Not => "!",
            Self::Complement => "~",
            Self::Dereference => "*",
            Self::AddressOf => "&",
        }
    }
}

impl fmt::Display for UnaryOperator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}

macro_rules! binary_operators {
    ($($name:ident $text:literal $precedence:literal,)*) => {
        /// An operator that stands between two operands.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum BinaryOperator {
            $(#[doc = concat!("`", $text, "`")] $name,)*
        }

        impl BinaryOperator {
            /// The operator that is spelled `text`.
            pub fn parse(text: &str) -> Option<Self> {
                match text {
                    $($text => Some(Self::$name),)*
                    _ => None,
                }
            }

            /// How it is spelled.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$name => $text,)*
                }
            }

            /// How tightly it binds, as in C and in naga. WGSL itself orders only some pairs of operators,
            /// and requires parentheses for the rest; the parser leaves that rule to its callers.
            pub fn precedence(self) -> usize {
                match self {
                    $(Self::$name => $precedence,)*
                }
            }
        }
    };
}

binary_operators! {
    LogicalOr "||" 0,
    LogicalAnd "&&" 1,
    Or "|" 2,
    Xor "^" 3,
    And "&" 4,
    Equal "==" 5,
    NotEqual "!=" 5,
    Less "<" 6,
    Greater ">" 6,
    LessOrEqual "<=" 6,
    GreaterOrEqual ">=" 6,
    ShiftLeft "<<" 7,
    ShiftRight ">>" 7,
    Add "+" 8,
    Subtract "-" 8,
    Multiply "*" 9,
    Divide "/" 9,
    Remainder "%" 9,
}

impl BinaryOperator {
    /// Whether it is `<<` or `>>`.
    pub fn is_shift(self) -> bool {
        matches!(self, Self::ShiftLeft | Self::ShiftRight)
    }

    /// Whether it is `/` or `%`.
    pub fn is_division(self) -> bool {
        matches!(self, Self::Divide | Self::Remainder)
    }

    /// The operator that a compound assignment such as `+=` applies.
    pub fn of_assignment(text: &str) -> Option<Self> {
        if Self::parse(text).is_some() {
            // `<=` and `>=` are comparisons.
            return None;
        }
        Self::parse(text.strip_suffix('=')?)
    }
}

impl fmt::Display for BinaryOperator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.as_str())
    }
}
