//! Runs a function that has no loop and no pointer, with the evaluator for constants.
//!
//! Every method returns `None` for what it cannot know: any other code, an index out of range, or a number that is
//! not finite.

use std::collections::HashMap;

use crate::check::{Callee, Checked, swizzle_components};
use crate::evaluate::signatures::{Signature, is_derivative};
use crate::evaluate::{functions, operators};
use crate::syntax::{
    BinaryOperator, Block, ExpressionId, ExpressionKind, ItemKind, Statement, StatementKind, UnaryOperator,
};
use crate::types::Type;
use crate::value::{Converter, Value};

/// The most expressions and statements in one run. This also bounds the depth of the recursion.
const MOST_STEPS: u32 = 1024;
/// The largest variable that may be changed.
const MOST_BYTES: u64 = 1024;

pub struct Interpreter<'a> {
    checked: &'a Checked<'a>,
    /// The value of each parameter, `let` and `var`, by the token that declares it. WGSL has no recursion.
    values: HashMap<usize, Value>,
    steps_left: u32,
}

/// How a statement ends.
enum Flow {
    Next,
    Break,
    Return(Value),
}

impl<'a> Interpreter<'a> {
    pub fn new(checked: &'a Checked<'a>) -> Self {
        Self { checked, values: HashMap::new(), steps_left: MOST_STEPS }
    }

    /// What is returned by the function that the token `name` declares.
    pub fn call(&mut self, name: usize, arguments: Vec<Value>) -> Option<Value> {
        let ItemKind::Function(function) = &self.checked.tree.item_around(name)?.kind else { return None };
        self.values.extend(function.parameters.iter().map(|parameter| parameter.name).zip(arguments));
        if let Flow::Return(value) = self.block(&function.body)? { Some(value) } else { None }
    }

    fn block(&mut self, block: &Block) -> Option<Flow> {
        for statement in &block.statements {
            match self.statement(statement)? {
                Flow::Next => {}
                other => return Some(other),
            }
        }
        Some(Flow::Next)
    }

    fn statement(&mut self, statement: &Statement) -> Option<Flow> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match &statement.kind {
            StatementKind::Block(block) => return self.block(block),
            StatementKind::Declaration(declaration) => {
                let value = match declaration.value {
                    Some(value) => self.value(value)?,
                    None => Value::zero(&self.checked.named_value(declaration.name)?.ty),
                };
                self.values.insert(declaration.name, value);
            }
            &StatementKind::Assignment { target, operator, value, .. } => {
                let value = match operator {
                    Some(operator) => self.binary(operator, target, value)?,
                    None => self.value(value)?,
                };
                self.assign(target, value)?;
            }
            StatementKind::If { branches, otherwise } => {
                for branch in branches {
                    if self.value(branch.condition)?.component(0).is_true() {
                        return self.block(&branch.body);
                    }
                }
                return otherwise.as_ref().map_or(Some(Flow::Next), |block| self.block(block));
            }
            StatementKind::Switch { selector, cases, .. } => {
                let selector = Some(self.value(*selector)?.component(0).integer());
                let is_selected = |id: &ExpressionId| self.checked[*id].integer() == selector;
                let listed = cases.iter().find(|case| case.selectors.iter().any(is_selected));
                let case = listed.or(cases.iter().find(|case| case.is_default))?;
                if let Flow::Return(value) = self.block(&case.body)? {
                    return Some(Flow::Return(value));
                }
            }
            StatementKind::Break => return Some(Flow::Break),
            &StatementKind::Return(value) => return Some(Flow::Return(self.value(value?)?)),
            StatementKind::Assertion(_) | StatementKind::Empty => {}
            _ => return None,
        }
        Some(Flow::Next)
    }

    /// Stores a value in a local variable, or in a part of one.
    fn assign(&mut self, target: ExpressionId, value: Value) -> Option<()> {
        let Checked { tree, .. } = self.checked;
        let target = tree.unparenthesized(target);
        if let Some(name) = tree.declaring_token(target) {
            *self.values.get_mut(&name)? = value;
            return Some(());
        }
        let (base, indices) = self.selection(target)?;
        let (whole, ty) = (self.value(base)?, &self.checked[base].own_type);
        if ty.bytes() > MOST_BYTES {
            return None;
        }
        let mut parts: Vec<_> =
            (0..ty.part_count()?).map(|index| whole.part(ty, index)).collect::<Option<_>>()?;
        for (position, &index) in indices.iter().enumerate() {
            *parts.get_mut(index)? =
                if indices.len() == 1 { value.clone() } else { value.component(position).into() };
        }
        self.assign(base, join(ty, parts))
    }

    /// What an index, a member or a swizzle selects from, and the parts that it selects.
    fn selection(&mut self, id: ExpressionId) -> Option<(ExpressionId, Vec<usize>)> {
        let Checked { tree, .. } = self.checked;
        match tree[id].kind {
            ExpressionKind::Index { base, index } => {
                // An assignment evaluates its target more than once, which is safe since no call has an effect.
                let index = self.value(index)?.component(0).integer().try_into().ok()?;
                (index < self.checked[base].ty.part_count()?).then(|| (base, vec![index]))
            }
            ExpressionKind::Member { base, name } => {
                let name = tree.text(name);
                let indices = match &self.checked[base].ty {
                    Type::Struct(it) => vec![it.members.iter().position(|(member, _)| member == name)?],
                    &Type::Numbers(size, _) => swizzle_components(name, size)?,
                    _ => return None,
                };
                Some((base, indices))
            }
            _ => None,
        }
    }

    fn value(&mut self, id: ExpressionId) -> Option<Value> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        let checked = self.checked;
        if let Some(constant) = &checked[id].value {
            return Some(constant.clone());
        }
        match checked.tree[id].kind {
            ExpressionKind::Name { .. } => self.variable(checked.tree.declaring_token(id)?),
            ExpressionKind::Parenthesized(inner) => self.value(inner),
            ExpressionKind::Unary { operator, operand } => {
                let is_arithmetic = matches!(
                    operator,
                    UnaryOperator::Negate | UnaryOperator::Not | UnaryOperator::Complement
                );
                let scalar = checked[operand].ty.scalar().filter(|_| is_arithmetic)?;
                Some(operators::unary(operator, scalar, &self.value(operand)?))
            }
            ExpressionKind::Binary { operator, left, right, .. } => self.binary(operator, left, right),
            ExpressionKind::Index { .. } | ExpressionKind::Member { .. } => {
                let (base, indices) = self.selection(id)?;
                let whole = self.value(base)?;
                match indices[..] {
                    [only] => whole.part(&checked[base].ty, only),
                    _ => Some(indices.iter().map(|&index| whole.component(index)).collect()),
                }
            }
            ExpressionKind::Call { ref arguments, .. } => self.call_expression(id, arguments),
            ExpressionKind::Literal | ExpressionKind::Error => None,
        }
    }

    fn variable(&mut self, name: usize) -> Option<Value> {
        match self.values.get(&name) {
            Some(value) => Some(value.clone()),
            // It is at module scope, and nothing has assigned to it, since `assign` refuses that.
            None => self.value(self.checked.named_value(name)?.initializer?),
        }
    }

    fn binary(&mut self, operator: BinaryOperator, left: ExpressionId, right: ExpressionId) -> Option<Value> {
        let types =
            operators::binary_types(operator, &self.checked[left].ty, &self.checked[right].ty, false)?;
        operators::binary(operator, &types, &self.value(left)?, &self.value(right)?)
    }

    fn call_expression(&mut self, id: ExpressionId, arguments: &[ExpressionId]) -> Option<Value> {
        let checked = self.checked;
        let values: Vec<_> = arguments.iter().map(|&argument| self.value(argument)).collect::<Option<_>>()?;
        let types: Vec<_> = arguments.iter().map(|&argument| &checked[argument].ty).collect();
        let result = &checked[id].own_type;
        match checked[id].callee? {
            Callee::Function(name) => self.call(name, values),
            Callee::Conversion => Converter::default().convert(values.first()?, types[0], result).ok(),
            Callee::Constructor => match (result, &values[..]) {
                (&Type::Numbers(size, _), [only]) => {
                    Some((0..size).map(|index| only.component(index)).collect())
                }
                _ => Some(join(result, values)),
            },
            Callee::Builtin => {
                let name = checked.tree.text(checked.tree[id].tokens.start);
                let overload = Signature::of(name).filter(|_| !is_derivative(name))?.overload(&types, false);
                functions::call(name, &overload, &values.iter().collect::<Vec<_>>())
            }
        }
    }
}

/// The value of type `ty` that is made of these parts.
fn join(ty: &Type, parts: Vec<Value>) -> Value {
    if ty.is_aggregate() {
        Value::Parts(parts.into())
    } else {
        parts.iter().flat_map(Value::numbers).copied().collect()
    }
}
