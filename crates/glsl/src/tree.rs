//! A shader with its names resolved, its types checked and its constants folded.

use std::rc::Rc;

use crate::builtins::Builtin;
use crate::diagnostic::{Diagnostic, Span};
use crate::inputs::Input;
use crate::number::{Number, Operator};
use crate::token::Origin;
use crate::types::{Struct, Type};

#[derive(Default)]
pub struct Shader {
    pub structs: Vec<Rc<Struct>>,
    /// The variables of all scopes.
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The body of the entry point: it initializes globals, then calls the shader's main function.
    pub entry: Vec<Statement>,
    pub vertex: Option<Vertex>,
}

/// A vertex shader. Its variables and functions are in the same lists as the fragment shader's.
pub struct Vertex {
    /// The body of its entry point.
    pub entry: Vec<Statement>,
    /// The name of its `main`.
    pub main: Span,
    /// `gl_VertexID`.
    pub index: VariableId,
    /// `gl_Position`.
    pub position: VariableId,
    /// Those of its outputs that the fragment shader declares.
    pub varyings: Vec<Varying>,
}

/// A variable that a vertex shader passes to the fragment shader.
#[derive(Clone, Copy)]
pub struct Varying {
    pub id: VariableId,
    /// Whether a whole triangle has the value of its last vertex. Integers always do.
    pub is_flat: bool,
}

/// An index into [`Shader::variables`].
pub type VariableId = usize;
/// An index into [`Shader::functions`].
pub type FunctionId = usize;
/// The scalars of a constant, in order. A matrix goes column by column.
pub type Value = Rc<[Number]>;

pub struct Variable {
    pub name: Rc<str>,
    pub ty: Type,
    pub at: Origin,
    pub storage: Storage,
    pub is_const: bool,
    /// The value of its initializer, if that is a constant.
    pub initial: Option<Value>,
    pub writes: Writes,
}

impl Variable {
    pub fn new(name: Rc<str>, ty: Type, at: Origin, storage: Storage) -> Self {
        Self { name, ty, at, storage, is_const: false, initial: None, writes: Writes::None }
    }

    /// Its value, if it is `const` and that is known at compile time.
    pub fn constant(&self) -> Option<&Value> {
        if self.is_const { self.initial.as_ref() } else { None }
    }

    /// Whether the compiler declares it, so that it has no place in the source.
    pub fn is_predeclared(&self) -> bool {
        self.at == Origin::default()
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
    /// A built-in input, whose value comes from the host.
    Input(&'static Input),
    /// Any other uniform, except a sampler.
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

/// How a variable is changed after its declaration.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Writes {
    None,
    /// Only by `++`, as a loop counter is. Such an index needs no check that it is negative.
    Increments,
    Any,
}

pub struct Function {
    pub name: Rc<str>,
    pub at: Origin,
    pub result: Type,
    pub directions: Vec<Direction>,
    /// Empty while there is only a prototype.
    pub parameters: Vec<VariableId>,
    /// `None` while there is only a prototype.
    pub body: Option<Vec<Statement>>,
    /// Whether a call may write anything outside the function, or discard.
    pub has_effects: bool,
    pub calls: Vec<(FunctionId, Origin)>,
    /// An error in its body that counts only if the entry point reaches it.
    pub refusal: Option<Diagnostic>,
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
    pub init: Vec<Statement>,
    pub condition: Expression,
    pub step: Option<Expression>,
    pub body: Vec<Statement>,
    pub is_do_while: bool,
}

pub struct Case {
    /// `None` is `default`.
    pub labels: Vec<Option<Number>>,
    pub body: Vec<Statement>,
}

/// Whether control may reach the end of `statements`. If that is hard to tell, the answer is yes.
pub fn may_reach_end(statements: &[Statement]) -> bool {
    statements.iter().all(|statement| match statement {
        Statement::Return(_) | Statement::Break | Statement::Continue => false,
        Statement::Block(body) => may_reach_end(body),
        Statement::If(arms, otherwise) => {
            may_reach_end(otherwise) || arms.iter().any(|(_, body)| may_reach_end(body))
        }
        _ => true,
    })
}

pub struct Expression {
    pub operation: Operation,
    /// In the order in which they are evaluated.
    pub operands: Vec<Expression>,
    pub ty: Type,
    pub at: Origin,
    /// The height of its tree, which is 1 for a leaf.
    pub depth: usize,
    /// Whether evaluating it may write a variable or discard.
    pub has_effects: bool,
}

pub enum Operation {
    /// A folded value, and the `const` variable that it comes from if the expression is just that name.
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
    Ternary,
    /// The comma operator.
    Sequence,
    /// `=`, or an operator with `=`. `x++` is a postfix `x += 1`, whose value is the old one.
    Assign {
        operator: Option<Operator>,
        is_postfix: bool,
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
    /// With an implicit mip level, and a bias if there is one more operand.
    Sample,
    Level,
    Gradient,
    Fetch,
    Size,
}

impl Expression {
    pub fn new(operation: Operation, operands: Vec<Self>, ty: Type, at: Origin) -> Self {
        let depth = 1 + operands.iter().map(|operand| operand.depth).max().unwrap_or(0);
        let has_effects = matches!(operation, Operation::Assign { .. })
            || operands.iter().any(|operand| operand.has_effects);
        Self { operation, operands, ty, at, depth, has_effects }
    }

    pub fn constant(value: impl Into<Value>, ty: Type, at: Origin) -> Self {
        Self::new(Operation::Constant(value.into(), None), Vec::new(), ty, at)
    }

    pub fn number(number: Number, at: Origin) -> Self {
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
