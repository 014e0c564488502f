//! A shader with its names resolved, its types checked and its constants folded.

use std::rc::Rc;

use crate::builtins::Builtin;
use crate::inputs::Input;
use crate::number::{Number, Operator};
use crate::token::At;
use crate::types::{Struct, Type};

#[derive(Default)]
pub struct Shader {
    pub structs: Vec<Rc<Struct>>,
    /// Of every scope.
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// What the entry point does: it gives globals their values, then calls the author's main function.
    pub start: Vec<Statement>,
}

/// A position in [`Shader::variables`].
pub type VariableId = usize;
/// A position in [`Shader::functions`].
pub type FunctionId = usize;
/// The scalars of a constant, in order. A matrix goes column by column.
pub type Value = Rc<[Number]>;

pub struct Variable {
    pub name: Rc<str>,
    pub ty: Type,
    pub at: At,
    pub storage: Storage,
    /// Whether it is declared `const`.
    pub is_const: bool,
    /// Its first value, if that is a constant. With `is_const`, that is its value throughout.
    pub initial: Option<Value>,
    pub writes: Writes,
}

impl Variable {
    pub fn new(name: Rc<str>, ty: Type, at: At, storage: Storage) -> Self {
        Self { name, ty, at, storage, is_const: false, initial: None, writes: Writes::None }
    }

    /// Its value, if that is known throughout.
    pub fn constant(&self) -> Option<&Value> {
        if self.is_const { self.initial.as_ref() } else { None }
    }

    /// Whether the compiler declares it, so that it has no place in the source.
    pub fn is_predeclared(&self) -> bool {
        self.at == At::default()
    }

    pub fn reads_channel(&self, index: usize) -> bool {
        matches!(self.storage, Storage::Channel(channel) if channel == index)
    }
}

#[derive(Clone, Copy)]
pub enum Storage {
    Local,
    Parameter(Direction),
    Global,
    /// The player gives it its value.
    Input(&'static Input),
    /// A uniform of the author's own.
    Uniform,
    /// A sampler uniform, which reads the channel with this number.
    Channel(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    In,
    Out,
    InOut,
}

/// What is done to a variable after its declaration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Writes {
    None,
    /// Only `++`.
    Increments,
    Any,
}

pub struct Function {
    pub name: Rc<str>,
    pub at: At,
    pub result: Type,
    pub directions: Vec<Direction>,
    /// Empty while there is only a prototype.
    pub parameters: Vec<VariableId>,
    /// `None` while there is only a prototype.
    pub body: Option<Vec<Statement>>,
    /// Whether a call may write anything outside the function, or discard.
    pub has_effects: bool,
    pub calls: Vec<(FunctionId, At)>,
}

pub enum Statement {
    Declare(VariableId, Option<Expression>),
    Evaluate(Expression),
    Block(Vec<Statement>),
    /// An `if` with each of its `else if`s, and its `else`.
    If(Vec<(Expression, Vec<Statement>)>, Vec<Statement>),
    Loop(Box<Loop>),
    Switch(Expression, Vec<Case>),
    Return(Option<Expression>),
    Break,
    Continue,
    Discard,
}

pub struct Loop {
    pub start: Vec<Statement>,
    pub condition: Expression,
    pub step: Option<Expression>,
    pub body: Vec<Statement>,
    /// Whether it is a `do`.
    pub tests_last: bool,
}

pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<Number>>,
    pub body: Vec<Statement>,
}

/// Whether control may run off the end of `statements`. In doubt, it may.
pub fn may_finish(statements: &[Statement]) -> bool {
    statements.iter().all(|statement| match statement {
        Statement::Return(_) | Statement::Break | Statement::Continue => false,
        Statement::Block(body) => may_finish(body),
        Statement::If(arms, otherwise) => {
            may_finish(otherwise) || arms.iter().any(|(_, body)| may_finish(body))
        }
        _ => true,
    })
}

pub struct Expression {
    pub operation: Operation,
    /// In the order in which they are evaluated.
    pub operands: Vec<Expression>,
    pub ty: Type,
    pub at: At,
    /// 1 for a leaf.
    pub depth: usize,
    /// Whether evaluating it may write a variable or discard.
    pub has_effects: bool,
}

pub enum Operation {
    /// With the `const` variable that the author named, if any.
    Constant(Value, Option<VariableId>),
    Variable(VariableId),
    /// These components of a vector.
    Swizzle(Vec<usize>),
    Member(usize),
    Index,
    Negate,
    /// `!` or `~`.
    Not,
    Binary(Operator),
    /// `?:`
    Choose,
    /// The comma operator.
    Sequence,
    /// `=`, or an operator with `=`. `x++` is `x += 1` that gives the old value.
    Assign {
        operator: Option<Operator>,
        gives_old: bool,
    },
    Construct,
    Call(FunctionId),
    Builtin(&'static Builtin),
    Texture(Lookup),
}

/// A call of a texture function. Its operands are the sampler, then the arguments as GLSL orders them.
#[derive(Clone, Copy)]
pub struct Lookup {
    pub kind: LookupKind,
    pub is_projective: bool,
    pub has_offset: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LookupKind {
    /// At the level that derivatives choose, with a bias if there is one more operand.
    Sample,
    Level,
    Gradient,
    Fetch,
    Size,
}

impl Expression {
    pub fn new(operation: Operation, operands: Vec<Self>, ty: Type, at: At) -> Self {
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let has_effects = matches!(operation, Operation::Assign { .. })
            || operands.iter().any(|operand| operand.has_effects);
        Self { operation, operands, ty, at, depth, has_effects }
    }

    pub fn constant(value: impl Into<Value>, ty: Type, at: At) -> Self {
        Self::new(Operation::Constant(value.into(), None), Vec::new(), ty, at)
    }

    pub fn number(number: Number, at: At) -> Self {
        Self::constant([number], Type::Vector(number.scalar(), 1), at)
    }

    /// Its value, if it is a constant.
    pub fn value(&self) -> Option<&Value> {
        match &self.operation {
            Operation::Constant(value, _) => Some(value),
            _ => None,
        }
    }

    /// The variable that it is, or is a part of.
    pub fn root(&self) -> Option<VariableId> {
        match self.operation {
            Operation::Variable(variable) | Operation::Constant(_, Some(variable)) => Some(variable),
            Operation::Swizzle(_) | Operation::Member(_) | Operation::Index => self.operands[0].root(),
            _ => None,
        }
    }
}

/// The values of `expressions`, if all are constants.
pub fn values(expressions: &[Expression]) -> Option<Vec<&[Number]>> {
    expressions.iter().map(|expression| expression.value().map(|value| &**value)).collect()
}
