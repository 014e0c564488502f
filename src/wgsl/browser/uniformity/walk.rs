//! Builds a function's dependency graph by the specification's rules for statements and expressions.

use std::collections::BTreeSet;

use naga::valid::FunctionInfo;
use naga::{AddressSpace, Binding, Block, BuiltIn, Expression, Function, Handle, ImageClass, Statement};
use naga::{StorageAccess, Type, TypeInner};
use pngine_wgsl::simplify::Text;
use pngine_wgsl::syntax::{StatementKind, Tree};

use super::graph::{Join, Node};
use super::{Analysis, Effect, Filter, Input, Requirement, UniformCall};
use crate::diagnostic::{Severity, Span};
use crate::wgsl::ir::{Behavior, Root, operands, root, statements};
use crate::wgsl::spans::{Spans, origin};

struct Walk<'a> {
    tree: &'a Tree<'a>,
    text: &'a Text,
    filters: &'a [Filter],
    ir: &'a naga::Module,
    function: &'a Function,
    types: &'a FunctionInfo,
    /// The summaries of the functions before this one, which are all that it can call.
    summaries: &'a [Vec<Effect>],
    out: Analysis,
    varying: Node,
    /// The node of each expression that has been evaluated.
    values: Vec<Node>,
    /// The targets of `break` and of `continue`, innermost last.
    breaks: Vec<Join>,
    continues: Vec<Join>,
}

pub fn analyse(
    tree: &Tree,
    text: &Text,
    filters: &[Filter],
    ir: &naga::Module,
    function: &Function,
    types: &FunctionInfo,
    summaries: &[Vec<Effect>],
) -> Analysis {
    let mut out = Analysis::default();
    let [varying, flow, uniform, result] = [(); 4].map(|()| out.graph.node([]));
    out.inputs = vec![(Input::Varying, varying), (Input::Flow, flow)];
    out.result = result;
    let values = vec![uniform; function.expressions.len()];
    let (breaks, continues) = (Vec::new(), Vec::new());
    let mut walk =
        Walk { tree, text, filters, ir, function, types, summaries, out, varying, values, breaks, continues };
    walk.parameters();
    function.local_variables.iter().for_each(|_| walk.out.graph.declare(uniform));
    walk.block(flow, &function.body);
    if Behavior::of_block(&function.body).may(Behavior::NEXT) {
        walk.return_pointer_contents();
    }
    walk.out
}

/// Whether an entry point's parameter is the same throughout a workgroup.
fn is_uniform(ir: &naga::Module, ty: Handle<Type>, binding: Option<&Binding>) -> bool {
    match &ir.types[ty].inner {
        TypeInner::Struct { members, .. } => {
            members.iter().all(|it| is_uniform(ir, it.ty, it.binding.as_ref()))
        }
        _ => matches!(binding, Some(Binding::BuiltIn(BuiltIn::WorkGroupId | BuiltIn::NumWorkGroups))),
    }
}

impl Walk<'_> {
    /// Gives each parameter a node, and a variable for what it may point to.
    fn parameters(&mut self) {
        let name = self.function.name.as_deref().unwrap_or_default();
        let is_entry_point = self.summaries.len() >= self.ir.functions.len();
        let mut nodes = Vec::new();
        for (index, parameter) in self.function.arguments.iter().enumerate() {
            let [value, contents] = [(); 2].map(|()| self.out.graph.node([]));
            if !is_entry_point {
                self.out.inputs.push((Input::Argument(index), value));
            } else if !is_uniform(self.ir, parameter.ty, parameter.binding.as_ref()) {
                let at = self.tree.part_span(name, parameter.name.as_deref().unwrap_or_default());
                self.mark_varying(value, at, "because it depends on this input");
            }
            if self.ir.types[parameter.ty].inner.pointer_space().is_some() {
                self.out.inputs.push((Input::Contents(index), contents));
                self.out.outputs.push((index, self.out.graph.node([])));
            }
            self.out.graph.declare(contents);
            nodes.push(value);
        }
        for (handle, expression) in self.function.expressions.iter() {
            if let Expression::FunctionArgument(index) = *expression {
                self.values[handle.index()] = nodes[index as usize];
            }
        }
    }

    fn mark_varying(&mut self, node: Node, at: Span, why: &'static str) {
        self.out.graph.depend(node, self.varying);
        self.out.origins.entry(node).or_insert((at, why));
    }

    /// The graph's variable for what `pointer` points into, unless that is at module scope.
    fn variable(&self, pointer: Handle<Expression>) -> Option<usize> {
        self.types[pointer]
            .ty
            .inner_with(&self.ir.types)
            .pointer_space()
            .filter(|&it| it == AddressSpace::Function)?;
        match root(self.function, pointer)? {
            Root::Parameter(index) => Some(index),
            Root::Local(local) => Some(self.function.arguments.len() + local.index()),
            Root::Global(_) => None,
        }
    }

    /// The value of `expression` where the control flow is `flow`.
    fn value(&mut self, flow: Node, expression: Handle<Expression>) -> Node {
        self.out.graph.node([flow, self.values[expression.index()]])
    }

    /// What `pointer` points to.
    fn contents(&mut self, flow: Node, pointer: Handle<Expression>, at: Span) -> Node {
        let node = self.value(flow, pointer);
        let space = self.types[pointer].ty.inner_with(&self.ir.types).pointer_space();
        if let Some(variable) = self.variable(pointer) {
            self.out.graph.depend(node, self.out.graph.value(variable));
        } else if space.is_some_and(|space| {
            space != AddressSpace::Uniform && space.access().contains(StorageAccess::STORE)
        }) {
            self.mark_varying(
                node,
                at,
                "because it depends on this variable, which invocations can write to",
            );
        }
        node
    }

    fn store(&mut self, pointer: Handle<Expression>, value: Node) {
        let Some(variable) = self.variable(pointer) else { return };
        if matches!(
            self.function.expressions[pointer],
            Expression::Access { .. } | Expression::AccessIndex { .. }
        ) {
            // The rest of the variable stays, and which part changes may vary.
            self.out.graph.depend(value, self.out.graph.value(variable));
            self.out.graph.depend(value, self.values[pointer.index()]);
        }
        self.out.graph.assign(variable, value);
    }

    fn evaluate(&mut self, flow: Node, handle: Handle<Expression>) {
        let expression = &self.function.expressions[handle];
        let at = origin(self.text, self.function.expressions.get_span(handle));
        if let Expression::Load { pointer } = *expression {
            self.values[handle.index()] = self.contents(flow, pointer, at);
            return;
        }
        let operands = operands(expression).into_iter().map(|operand| self.values[operand.index()]);
        let node = self.out.graph.node(operands.chain([flow]));
        self.values[handle.index()] = node;
        let is_derivative = match *expression {
            Expression::Derivative { .. } => true,
            Expression::ImageSample { level, .. } => level.implicit_derivatives(),
            Expression::ImageLoad { image, .. } => {
                if let TypeInner::Image { class: ImageClass::Storage { access, .. }, .. } =
                    self.types[image].ty.inner_with(&self.ir.types)
                    && access.contains(StorageAccess::STORE)
                {
                    self.mark_varying(
                        node,
                        at,
                        "because it depends on a texture that invocations can write to",
                    );
                }
                false
            }
            _ => false,
        };
        if is_derivative {
            self.mark_varying(node, at, "because it depends on this result");
            let filter = self.filters.iter().find(|(range, _)| range.contains(&(at.start as usize)));
            if let Some(severity) = filter.map_or(Some(Severity::Error), |filter| filter.1) {
                let cause = UniformCall { builtin: at, is_derivative, severity };
                self.out.requirements.push(Requirement { node: flow, cause, call: at, argument: None });
            }
        }
    }

    fn require_uniform(&mut self, node: Node, call: Span, argument: Option<usize>) {
        let cause = UniformCall { builtin: call, is_derivative: false, severity: Severity::Error };
        self.out.requirements.push(Requirement { node, cause, call, argument });
    }

    /// The control flow that `condition` decides, in the statement at `at`.
    fn branch(&mut self, flow: Node, condition: Handle<Expression>, at: Span) -> Node {
        let node = self.value(flow, condition);
        let keyword = self.tree.first_token(at);
        let own = origin(self.text, self.function.expressions.get_span(condition));
        // A condition that is a name has the span of its declaration.
        let is_within = at.start <= own.start && own.end <= at.end;
        let written = self.tree.statement_around(keyword).and_then(|statement| match &statement.kind {
            StatementKind::If { branches, .. } => {
                branches.iter().find(|branch| branch.keyword == keyword).map(|branch| branch.condition)
            }
            StatementKind::Switch { selector, .. } => Some(*selector),
            _ => None,
        });
        let shown = match written {
            Some(condition) if !is_within => self.tree.span_of(self.tree[condition].tokens.clone()),
            _ => own,
        };
        self.out.branches.insert(node, shown);
        node
    }

    /// Returns the control flow at the end of the block.
    fn block(&mut self, mut flow: Node, block: &Block) -> Node {
        for (statement, &at) in block.span_iter() {
            let behavior = Behavior::of(statement);
            let after = self.statement(flow, statement, origin(self.text, at));
            // After a statement that cannot jump, control flow reconverges.
            if behavior != Behavior::NEXT {
                flow = after;
            }
            if !behavior.may(Behavior::NEXT) {
                break;
            }
        }
        flow
    }

    fn statement(&mut self, flow: Node, statement: &Statement, at: Span) -> Node {
        match *statement {
            Statement::Emit(ref range) => range.clone().for_each(|handle| self.evaluate(flow, handle)),
            Statement::Block(ref block) => return self.block(flow, block),
            Statement::If { condition, ref accept, ref reject } => {
                let (flow, mut end) = (self.branch(flow, condition, at), self.out.graph.join());
                let flows = [accept, reject].map(|block| {
                    let (flow, start) = self.arm(flow, block);
                    if Behavior::of_block(block).may(Behavior::NEXT) {
                        self.out.graph.arrive(&mut end);
                    }
                    self.out.graph.rewind(start);
                    flow
                });
                self.out.graph.resume(end);
                return self.out.graph.node(flows);
            }
            Statement::Switch { selector, ref cases } => {
                let flow = self.branch(flow, selector, at);
                self.breaks.push(self.out.graph.join());
                let mut flows = Vec::new();
                for case in cases.iter().filter(|case| !case.fall_through) {
                    let (flow, start) = self.arm(flow, &case.body);
                    if Behavior::of_block(&case.body).may(Behavior::NEXT) {
                        self.jump(&Statement::Break);
                    }
                    self.out.graph.rewind(start);
                    flows.push(flow);
                }
                self.breaks.pop().into_iter().for_each(|end| self.out.graph.resume(end));
                return self.out.graph.node(flows);
            }
            Statement::Loop { ref body, ref continuing, break_if } => {
                return self.loop_statement(flow, body, continuing, break_if, at);
            }
            Statement::Break | Statement::Continue => self.jump(statement),
            Statement::Return { value } => {
                if let Some(value) = value {
                    let value = self.value(flow, value);
                    self.out.graph.depend(self.out.result, value);
                }
                self.return_pointer_contents();
            }
            Statement::Store { pointer, value } => {
                let value = self.value(flow, value);
                self.store(pointer, value);
            }
            Statement::ControlBarrier(_) | Statement::MemoryBarrier(_) => {
                self.require_uniform(flow, at, None)
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                self.require_uniform(flow, at, None);
                self.require_uniform(self.values[pointer.index()], at, Some(0));
                self.values[result.index()] = self.value(flow, pointer);
            }
            Statement::Atomic { result: Some(result), .. } => {
                self.values[result.index()] = self.out.graph.node([]);
                self.mark_varying(self.values[result.index()], at, "because it depends on this result");
            }
            Statement::Call { function, ref arguments, result } => {
                let value = self.call(flow, function, arguments, at);
                result.into_iter().for_each(|result| self.values[result.index()] = value);
            }
            _ => {}
        }
        flow
    }

    /// Walks one of several alternatives. Returns its final control flow and the mark of its start.
    fn arm(&mut self, flow: Node, block: &Block) -> (Node, usize) {
        let start = self.out.graph.mark();
        (self.block(flow, block), start)
    }

    fn jump(&mut self, jump: &Statement) {
        let targets = if matches!(jump, Statement::Break) { &mut self.breaks } else { &mut self.continues };
        if let Some(target) = targets.last_mut() {
            self.out.graph.arrive(target);
        }
    }

    /// Hands what the pointer parameters point to back to the caller.
    fn return_pointer_contents(&mut self) {
        for &(parameter, node) in &self.out.outputs {
            self.out.graph.depend(node, self.out.graph.value(parameter));
        }
    }

    fn loop_statement(
        &mut self,
        flow: Node,
        body: &Block,
        continuing: &Block,
        break_if: Option<Handle<Expression>>,
        at: Span,
    ) -> Node {
        // At the top of the loop, each variable that it writes holds a value from before or from within.
        let inner = statements(body).into_iter().chain(statements(continuing));
        let pointers = inner.flat_map(|(statement, _)| match statement {
            Statement::Store { pointer, .. } => std::slice::from_ref(pointer),
            Statement::Call { arguments, .. } => arguments,
            _ => &[],
        });
        let written: BTreeSet<_> = pointers.filter_map(|&pointer| self.variable(pointer)).collect();
        let graph = &mut self.out.graph;
        let tops: Vec<_> =
            written.into_iter().map(|variable| (variable, graph.node([graph.value(variable)]))).collect();
        tops.iter().for_each(|&(variable, top)| graph.assign(variable, top));
        let top = graph.node([flow]);
        self.breaks.push(graph.join());
        self.continues.push(graph.join());

        let mut flow = self.block(top, body);
        let behavior = Behavior::of_block(body);
        if behavior.may(Behavior::NEXT) {
            self.jump(&Statement::Continue);
        }
        self.continues.pop().into_iter().for_each(|end| self.out.graph.resume(end));
        if behavior.may(Behavior::NEXT | Behavior::CONTINUE) {
            flow = self.block(flow, continuing);
            if let Some(condition) = break_if {
                flow = self.branch(flow, condition, at);
                self.jump(&Statement::Break);
            }
            self.out.graph.depend(top, flow);
            tops.iter()
                .for_each(|&(variable, top)| self.out.graph.depend(top, self.out.graph.value(variable)));
        } else if self.tree.text(self.tree.first_token(at)) == "while" {
            // Chromium assumes that a `while` repeats, even if its body always exits.
            self.out.graph.depend(top, flow);
        }
        self.breaks.pop().into_iter().for_each(|end| self.out.graph.resume(end));
        flow
    }

    /// Applies the callee's summary, and returns its result.
    fn call(
        &mut self,
        flow: Node,
        callee: Handle<Function>,
        arguments: &[Handle<Expression>],
        call: Span,
    ) -> Node {
        let result = self.out.graph.node([flow]);
        let effects = &self.summaries[callee.index()];
        let contents: Vec<_> = arguments.iter().map(|_| self.out.graph.node([flow])).collect();
        for effect in effects {
            let (node, argument) = match effect.input {
                Input::Varying => {
                    let node = self.out.graph.node([]);
                    self.mark_varying(node, call, "because it depends on what this call reads");
                    (node, None)
                }
                Input::Flow => (flow, None),
                Input::Argument(index) => (self.value(flow, arguments[index]), Some(index)),
                Input::Contents(index) => (self.contents(flow, arguments[index], call), Some(index)),
            };
            self.out.requirements.extend(effect.cause.map(|cause| Requirement {
                node,
                cause,
                call,
                argument,
            }));
            let dependents =
                effect.contents.iter().map(|&index| contents[index]).chain(effect.result.then_some(result));
            dependents.for_each(|dependent| self.out.graph.depend(dependent, node));
        }
        arguments.iter().zip(contents).for_each(|(&argument, value)| self.store(argument, value));
        result
    }
}
