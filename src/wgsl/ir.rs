//! Traversals of naga's IR that several checks share.

use std::ops::BitOr;

use naga::valid::{FunctionInfo, ModuleInfo};
use naga::{Block, Expression, Function, GlobalVariable, Handle, LocalVariable, Span, Statement};

/// Every function with its validation results. Callees come before their callers and entry points
/// last, so a [`Handle<Function>`] indexes a list that is built in this order.
pub fn functions<'a>(
    ir: &'a naga::Module,
    info: &'a ModuleInfo,
) -> impl Iterator<Item = (&'a Function, &'a FunctionInfo)> {
    let plain = ir.functions.iter().map(|(handle, function)| (function, &info[handle]));
    plain.chain(
        ir.entry_points.iter().enumerate().map(|(at, entry)| (&entry.function, info.get_entry_point(at))),
    )
}

/// The blocks directly inside a statement.
pub fn blocks(statement: &Statement) -> Vec<&Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept, reject, .. } => vec![accept, reject],
        Statement::Switch { cases, .. } => cases.iter().map(|case| &case.body).collect(),
        Statement::Loop { body, continuing, .. } => vec![body, continuing],
        _ => Vec::new(),
    }
}

/// Every statement in `block`, at any depth, in source order.
pub fn statements(block: &Block) -> Vec<(&Statement, Span)> {
    fn collect<'a>(block: &'a Block, found: &mut Vec<(&'a Statement, Span)>) {
        for (statement, &at) in block.span_iter() {
            found.push((statement, at));
            blocks(statement).into_iter().for_each(|inner| collect(inner, found));
        }
    }
    let mut found = Vec::new();
    collect(block, &mut found);
    found
}

/// The variable or parameter that a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Root {
    Local(Handle<LocalVariable>),
    Parameter(usize),
    Global(Handle<GlobalVariable>),
}

pub fn root(function: &Function, mut pointer: Handle<Expression>) -> Option<Root> {
    loop {
        match function.expressions[pointer] {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => pointer = base,
            Expression::LocalVariable(local) => return Some(Root::Local(local)),
            Expression::FunctionArgument(index) => return Some(Root::Parameter(index as usize)),
            Expression::GlobalVariable(global) => return Some(Root::Global(global)),
            _ => return None,
        }
    }
}

/// The expressions that `expression` is computed from, in core WGSL.
pub fn operands(expression: &Expression) -> Vec<Handle<Expression>> {
    use naga::{ImageQuery, SampleLevel};
    let present = |operands: &[Option<Handle<Expression>>]| operands.iter().flatten().copied().collect();
    match *expression {
        Expression::Compose { ref components, .. } => components.clone(),
        Expression::AccessIndex { base: only, .. }
        | Expression::Splat { value: only, .. }
        | Expression::Swizzle { vector: only, .. }
        | Expression::Load { pointer: only }
        | Expression::Unary { expr: only, .. }
        | Expression::Derivative { expr: only, .. }
        | Expression::Relational { argument: only, .. }
        | Expression::As { expr: only, .. }
        | Expression::Bitcast { expr: only, .. }
        | Expression::ArrayLength(only) => vec![only],
        Expression::Access { base: left, index: right } | Expression::Binary { left, right, .. } => {
            vec![left, right]
        }
        Expression::Select { condition, accept, reject } => vec![condition, accept, reject],
        Expression::Math { arg, arg1, arg2, arg3, .. } => present(&[Some(arg), arg1, arg2, arg3]),
        Expression::ImageQuery { image, query: ImageQuery::Size { level } } => present(&[Some(image), level]),
        Expression::ImageQuery { image, .. } => vec![image],
        Expression::ImageLoad { image, coordinate, array_index, sample, level } => {
            present(&[Some(image), Some(coordinate), array_index, sample, level])
        }
        Expression::ImageSample { image, sampler, coordinate, array_index, level, depth_ref, .. } => {
            let (x, y) = match level {
                SampleLevel::Auto | SampleLevel::Zero => (None, None),
                SampleLevel::Exact(x) | SampleLevel::Bias(x) => (Some(x), None),
                SampleLevel::Gradient { x, y } => (Some(x), Some(y)),
            };
            present(&[Some(image), Some(sampler), Some(coordinate), array_index, depth_ref, x, y])
        }
        _ => Vec::new(),
    }
}

/// The ways in which a statement can end: the specification's "behavior analysis".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Behavior(u8);

impl Behavior {
    pub const NEVER: Self = Self(0);
    pub const NEXT: Self = Self(1);
    pub const RETURN: Self = Self(2);
    pub const BREAK: Self = Self(4);
    pub const CONTINUE: Self = Self(8);

    pub fn of_block(block: &[Statement]) -> Self {
        let mut behavior = Self::NEXT;
        for statement in block {
            if behavior.may(Self::NEXT) {
                behavior = behavior.without(Self::NEXT) | Self::of(statement);
            }
        }
        behavior
    }

    pub fn of(statement: &Statement) -> Self {
        match statement {
            Statement::Return { .. } => Self::RETURN,
            Statement::Break => Self::BREAK,
            Statement::Continue => Self::CONTINUE,
            Statement::Block(block) => Self::of_block(block),
            Statement::If { accept, reject, .. } => Self::of_block(accept) | Self::of_block(reject),
            Statement::Switch { cases, .. } => {
                // The selectors of one `case` are empty cases that fall through to the last.
                let bodies = cases.iter().filter(|case| !case.fall_through);
                bodies.fold(Self::NEVER, |all, case| all | Self::of_block(&case.body)).after_break_target()
            }
            Statement::Loop { body, break_if, .. } => {
                let body = Self::of_block(body);
                let repeats = Self::NEXT | Self::CONTINUE;
                let tested = if break_if.is_some() && body.may(repeats) { Self::BREAK } else { Self::NEVER };
                (body.without(repeats) | tested).after_break_target()
            }
            _ => Self::NEXT,
        }
    }

    /// Whether it may end in any of `ways`.
    pub fn may(self, ways: Self) -> bool {
        self.0 & ways.0 != 0
    }

    fn without(self, ways: Self) -> Self {
        Self(self.0 & !ways.0)
    }

    /// The behavior of a loop or a `switch` whose body has this one: a `break` goes on to the next statement.
    fn after_break_target(self) -> Self {
        if self.may(Self::BREAK) { self.without(Self::BREAK) | Self::NEXT } else { self }
    }
}

impl BitOr for Behavior {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
