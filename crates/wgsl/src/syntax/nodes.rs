//! The nodes of a syntax tree.
//!
//! A node holds no text. It gives its place as a range of [`Tree::tokens`](super::Tree::tokens), and a name or an
//! operator as the index of one token, so that a rewrite keeps the author's comments and spacing.

use std::ops::Range;

use super::{BinaryOperator, UnaryOperator};

/// A declaration or a directive at module scope.
#[derive(Clone, Debug)]
pub struct Item {
    /// All of it, from its first attribute to its semicolon or closing brace.
    pub tokens: Range<usize>,
    /// The attributes before it.
    pub attributes: Vec<Attribute>,
    /// Its first token after the attributes: `fn`, `var`, `enable` and so on.
    pub keyword: usize,
    /// The name that it declares.
    pub name: Option<usize>,
    /// What it is.
    pub kind: ItemKind,
    /// Whether it has a syntax error. If so, parts of it may be missing or be error nodes.
    pub is_broken: bool,
    /// The items that it refers to, each once, as sorted indices into [`Tree::items`](super::Tree::items).
    pub mentions: Vec<usize>,
}

/// What an [`Item`] is.
#[derive(Clone, Debug)]
pub enum ItemKind {
    /// `enable`, with the name of each extension.
    Enable(Vec<usize>),
    /// `requires`, with the name of each language feature.
    Requires(Vec<usize>),
    /// `diagnostic`, with its severity and its rule.
    Diagnostic(Vec<ExpressionId>),
    /// `const`, `override` or `var`.
    Declaration(Declaration),
    /// `alias`, with the type that it stands for.
    Alias(ExpressionId),
    /// `struct`, with its members.
    Struct(Vec<TypedName>),
    /// `fn`.
    Function(Function),
    /// `const_assert`, with its condition.
    Assertion(ExpressionId),
    /// A lone semicolon.
    Empty,
    /// Tokens that are none of these.
    Error,
}

/// An attribute, such as `@location(0)`.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// All of it, from the `@` on.
    pub tokens: Range<usize>,
    /// The word after the `@`.
    pub name: usize,
    /// What is between its parentheses. A fixed word, such as that of `@builtin(position)`, is parsed as a name.
    pub arguments: Vec<ExpressionId>,
}

/// The declaration of a value or a variable, at module scope or in a function.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Its keyword.
    pub kind: DeclarationKind,
    /// The address space and the access mode of a `var`, as far as they are written.
    pub template: Vec<ExpressionId>,
    /// The name that it declares.
    pub name: usize,
    /// Its type, if that is written.
    pub ty: Option<ExpressionId>,
    /// What follows its `=`.
    pub value: Option<ExpressionId>,
}

/// The keyword of a [`Declaration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is the keyword of its name")]
pub enum DeclarationKind {
    Const,
    Override,
    Let,
    Var,
}

/// A member of a struct, or a parameter of a function.
#[derive(Clone, Debug)]
pub struct TypedName {
    /// All of it, from its first attribute to the end of its type.
    pub tokens: Range<usize>,
    /// The attributes before it.
    pub attributes: Vec<Attribute>,
    /// Its name.
    pub name: usize,
    /// Its type.
    pub ty: ExpressionId,
}

/// What follows the name of a function.
#[derive(Clone, Debug)]
pub struct Function {
    /// Its parameters.
    pub parameters: Vec<TypedName>,
    /// The attributes of its result.
    pub result_attributes: Vec<Attribute>,
    /// The type of its result, if it has one.
    pub result: Option<ExpressionId>,
    /// Its statements.
    pub body: Block,
}

/// Statements between braces.
#[derive(Clone, Debug)]
pub struct Block {
    /// All of it, from its first attribute to its closing brace.
    pub tokens: Range<usize>,
    /// The attributes before its opening brace.
    pub attributes: Vec<Attribute>,
    /// Its own statements, without those that are nested in them.
    pub statements: Vec<Statement>,
}

/// A statement of a function.
#[derive(Clone, Debug)]
pub struct Statement {
    /// All of it, with its semicolon unless it is in the header of a `for`.
    pub tokens: Range<usize>,
    /// The attributes before it.
    pub attributes: Vec<Attribute>,
    /// What it is.
    pub kind: StatementKind,
}

/// What a [`Statement`] is.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the variants' comments describe their fields")]
pub enum StatementKind {
    /// A block that stands alone.
    Block(Block),
    /// `const`, `let` or `var`.
    Declaration(Declaration),
    /// `target = value` or, with an operator, a compound assignment. `at` is the token between the two sides.
    Assignment { target: ExpressionId, operator: Option<BinaryOperator>, at: usize, value: ExpressionId },
    /// `_ = value`, which the specification calls a phony assignment.
    Phony(ExpressionId),
    /// `target++`, whose operator is `Add`, or `target--`, whose operator is `Subtract`.
    Increment { target: ExpressionId, operator: BinaryOperator },
    /// A call whose result is not used.
    Call(ExpressionId),
    /// An `if` and each `else if` after it, and the block of the last `else`.
    If { branches: Vec<Branch>, otherwise: Option<Block> },
    /// `switch`. The attributes are those before its opening brace.
    Switch { selector: ExpressionId, attributes: Vec<Attribute>, cases: Vec<Case> },
    /// `loop`.
    Loop(Block),
    /// `continuing`, which is the last statement of a `loop`.
    Continuing(Block),
    /// `for`, with the three parts of its header.
    For {
        init: Option<Box<Statement>>,
        condition: Option<ExpressionId>,
        update: Option<Box<Statement>>,
        body: Block,
    },
    /// `while`.
    While { condition: ExpressionId, body: Block },
    /// `break`.
    Break,
    /// `break if`, which is the last statement of a `continuing`.
    BreakIf(ExpressionId),
    /// `continue`.
    Continue,
    /// `discard`.
    Discard,
    /// `return`, with its value if it has one.
    Return(Option<ExpressionId>),
    /// `const_assert`, with its condition.
    Assertion(ExpressionId),
    /// A lone semicolon.
    Empty,
    /// Tokens that are none of these.
    Error,
}

/// An `if` or an `else if`.
#[derive(Clone, Debug)]
pub struct Branch {
    /// The word `if`.
    pub keyword: usize,
    /// Its condition.
    pub condition: ExpressionId,
    /// What runs if the condition is true.
    pub body: Block,
}

/// A clause of a `switch`.
#[derive(Clone, Debug)]
pub struct Case {
    /// The word `case` or `default` that it starts with.
    pub keyword: usize,
    /// The values that select it.
    pub selectors: Vec<ExpressionId>,
    /// Whether it is also selected by every value that no clause lists.
    pub is_default: bool,
    /// What runs if it is selected.
    pub body: Block,
}

/// Identifies an [`Expression`] of a [`Tree`](super::Tree), which can be indexed with it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExpressionId(pub(super) usize);

impl ExpressionId {
    /// Its place among the tree's expressions, for tables that hold something about each.
    pub fn index(self) -> usize {
        self.0
    }
}

/// An expression, or a type: WGSL writes a type as a name with a template list.
#[derive(Clone, Debug)]
pub struct Expression {
    /// All of it.
    pub tokens: Range<usize>,
    /// What it is.
    pub kind: ExpressionKind,
}

/// What an [`Expression`] is.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "the variants' comments describe their fields")]
pub enum ExpressionKind {
    /// A number, `true` or `false`. The parser does not check how a number is spelled.
    Literal,
    /// The token `name`, and what is between the angle brackets after it, as in `array<f32, 4>`.
    Name { name: usize, template: Vec<ExpressionId> },
    /// A call of a function or a constructor. The callee is a `Name`.
    Call { callee: ExpressionId, arguments: Vec<ExpressionId> },
    /// `(inner)`.
    Parenthesized(ExpressionId),
    /// An operator, which is the expression's first token, and its operand.
    Unary { operator: UnaryOperator, operand: ExpressionId },
    /// An operator, which is the token `at`, and its operands.
    Binary { operator: BinaryOperator, at: usize, left: ExpressionId, right: ExpressionId },
    /// `base[index]`.
    Index { base: ExpressionId, index: ExpressionId },
    /// `base.name`, where the token `name` is a member or a swizzle.
    Member { base: ExpressionId, name: usize },
    /// Stands where an expression is missing. It has no tokens.
    Error,
}

impl ExpressionKind {
    /// The expressions directly inside this one, in source order.
    pub fn children(&self) -> impl Iterator<Item = ExpressionId> {
        let (fixed, listed): ([Option<ExpressionId>; 2], &[ExpressionId]) = match self {
            Self::Literal | Self::Error => ([None, None], &[]),
            Self::Name { template, .. } => ([None, None], template),
            Self::Call { callee, arguments } => ([Some(*callee), None], arguments),
            Self::Parenthesized(only)
            | Self::Unary { operand: only, .. }
            | Self::Member { base: only, .. } => ([Some(*only), None], &[]),
            Self::Binary { left, right, .. } => ([Some(*left), Some(*right)], &[]),
            Self::Index { base, index } => ([Some(*base), Some(*index)], &[]),
        };
        fixed.into_iter().flatten().chain(listed.iter().copied())
    }
}

impl Item {
    /// The members of a struct, or the parameters of a function.
    pub fn typed_names(&self) -> &[TypedName] {
        match &self.kind {
            ItemKind::Struct(members) => members,
            ItemKind::Function(function) => &function.parameters,
            _ => &[],
        }
    }

    /// Every statement of a function, as [`Block::descendants`] lists them.
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        let body = if let ItemKind::Function(function) = &self.kind { Some(&function.body) } else { None };
        body.into_iter().flat_map(Block::descendants)
    }

    /// Whether it is an `enable`, a `requires` or a `diagnostic`, which come before all declarations.
    pub fn is_directive(&self) -> bool {
        matches!(self.kind, ItemKind::Enable(_) | ItemKind::Requires(_) | ItemKind::Diagnostic(_))
    }
}

impl Statement {
    /// The blocks directly inside this statement, in source order.
    pub fn blocks(&self) -> Vec<&Block> {
        match &self.kind {
            StatementKind::Block(body)
            | StatementKind::Loop(body)
            | StatementKind::Continuing(body)
            | StatementKind::For { body, .. }
            | StatementKind::While { body, .. } => vec![body],
            StatementKind::If { branches, otherwise } => {
                branches.iter().map(|branch| &branch.body).chain(otherwise).collect()
            }
            StatementKind::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
            _ => Vec::new(),
        }
    }

    /// The block directly inside this statement that holds the token at `at`.
    pub fn block_around(&self, at: usize) -> Option<&Block> {
        let block = match &self.kind {
            // Nothing limits the number of cases, so a linear search could make its caller quadratic.
            StatementKind::Switch { cases, .. } => {
                &cases.get(cases.partition_point(|case| case.body.tokens.end <= at))?.body
            }
            _ => self.blocks().into_iter().find(|block| at < block.tokens.end)?,
        };
        block.tokens.contains(&at).then_some(block)
    }
}

impl Block {
    /// Every statement in this block at any depth, those in the headers of `for` loops too, in source order.
    pub fn descendants(&self) -> impl Iterator<Item = &Statement> {
        let mut pending: Vec<&Statement> = self.statements.iter().rev().collect();
        std::iter::from_fn(move || {
            let statement = pending.pop()?;
            for block in statement.blocks().into_iter().rev() {
                pending.extend(block.statements.iter().rev());
            }
            if let StatementKind::For { init, update, .. } = &statement.kind {
                pending.extend(update.as_deref());
                pending.extend(init.as_deref());
            }
            Some(statement)
        })
    }
}

/// A place where the text leaves WGSL's grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// The first token that does not fit. It is one past the last token if the text ends too soon.
    pub at: usize,
    /// What is wrong there.
    pub kind: SyntaxErrorKind,
}

/// What is wrong at a [`SyntaxError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SyntaxErrorKind {
    /// This token is needed.
    #[error("expected `{0}`")]
    ExpectedToken(&'static str),
    /// An identifier is needed.
    #[error("expected a name")]
    ExpectedName,
    /// An expression is needed.
    #[error("expected a value")]
    ExpectedExpression,
    /// No statement starts with this token.
    #[error("expected a statement")]
    ExpectedStatement,
    /// A statement starts with an expression, but does not assign to it or call it.
    #[error("expected an assignment or a call")]
    ExpectedAssignment,
    /// Nothing at module scope starts with this token.
    #[error("expected a declaration")]
    ExpectedItem,
    /// No clause of a `switch` starts with this token.
    #[error("expected `case` or `default`")]
    ExpectedCase,
    /// The text ends, or the next item starts, while the brace at this token is open.
    #[error("a `{{` is never closed")]
    Unclosed(usize),
    /// The block comment at this byte is never closed.
    #[error("a comment is never closed")]
    UnclosedComment(usize),
    /// Statements or expressions are nested past [`WGSL_DEPTH`](crate::limits::WGSL_DEPTH).
    #[error("the shader nests or chains more than {} levels deep", crate::limits::WGSL_DEPTH)]
    TooDeep,
}
