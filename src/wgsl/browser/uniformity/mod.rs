//! The specification's uniformity analysis: <https://www.w3.org/TR/WGSL/#uniformity>.
//!
//! Derivatives and barriers need neighbouring invocations to reach them together. Each function
//! becomes a graph of what depends on what, and it is an error if such a call depends on something
//! that may differ between invocations. Each function also gets a summary of what depends on each
//! of its inputs, which is applied at its calls.

mod graph;
mod walk;

use std::collections::HashMap;
use std::ops::Range;

use naga::valid::ModuleInfo;
use pngine_wgsl::simplify::Simplified;
use pngine_wgsl::syntax::{Attribute, ExpressionId, Item, ItemKind, StatementKind, Tree};

use self::graph::{Graph, Node};
use crate::diagnostic::{Diagnostic, Severity, Span};
use crate::limits::WGSL_ERRORS;
use crate::wgsl::ir::functions;
use crate::wgsl::spans::Spans;

/// Where a function's graph starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Input {
    /// Whatever may differ between invocations.
    Varying,
    /// The control flow at its call.
    Flow,
    Argument(usize),
    /// What a pointer argument points to.
    Contents(usize),
}

/// A call of a built-in function that needs uniformity.
#[derive(Clone, Copy)]
struct UniformCall {
    builtin: Span,
    is_derivative: bool,
    severity: Severity,
}

/// A node that must be uniform.
struct Requirement {
    node: Node,
    cause: UniformCall,
    /// The call in this function that leads to the built-in one, or that is it.
    call: Span,
    /// The argument that must be uniform; `None` for the control flow.
    argument: Option<usize>,
}

/// What depends on one input of a function.
struct Effect {
    input: Input,
    cause: Option<UniformCall>,
    result: bool,
    /// The pointer parameters whose contents depend on it after the call.
    contents: Vec<usize>,
}

/// One function, as a graph.
#[derive(Default)]
struct Analysis {
    graph: Graph,
    inputs: Vec<(Input, Node)>,
    requirements: Vec<Requirement>,
    result: Node,
    /// The contents of each pointer parameter when the function returns.
    outputs: Vec<(usize, Node)>,
    /// The nodes that are the control flow after a condition, with that condition.
    branches: HashMap<Node, Span>,
    /// The nodes that are sources of non-uniformity, each with a span and a label for the diagnostic.
    origins: HashMap<Node, (Span, &'static str)>,
}

pub fn check(
    tree: &Tree,
    simplified: &Simplified,
    ir: &naga::Module,
    info: &ModuleInfo,
    found: &mut Vec<Diagnostic>,
) {
    let may_need = |name: &str| {
        ["textureSample", "dpd", "fwidth", "workgroupUniformLoad"].iter().any(|start| name.starts_with(start))
            || name.ends_with("Barrier")
    };
    if !tree.tokens.iter().any(|token| may_need(token.text)) {
        return;
    }
    let (filters, mut summaries) = (filters(tree), Vec::new());
    for (function, types) in functions(ir, info) {
        let analysis = walk::analyse(tree, &simplified.text, &filters, ir, function, types, &summaries);
        let effects = analysis.inputs.iter().map(|&(input, node)| {
            let via = analysis.graph.paths_to(node);
            let mut unmet: Vec<_> =
                analysis.requirements.iter().filter(|it| via[it.node].is_some()).collect();
            unmet.sort_by_key(|requirement| requirement.cause.severity != Severity::Error);
            if input == Input::Varying {
                found.extend(unmet.drain(..).take(WGSL_ERRORS).map(|it| analysis.explain(tree, it, &via)));
            }
            let outputs = analysis.outputs.iter().filter(|&&(_, node)| via[node].is_some());
            Effect {
                input,
                cause: unmet.first().map(|requirement| requirement.cause),
                result: via[analysis.result].is_some(),
                contents: outputs.map(|&(parameter, _)| parameter).collect(),
            }
        });
        summaries.push(effects.collect());
    }
}

/// A range of bytes, and the severity there of a derivative in non-uniform control flow. `None` means `off`.
type Filter = (Range<usize>, Option<Severity>);

/// The shader's `diagnostic` directives and attributes for derivatives, innermost first.
fn filters(tree: &Tree) -> Vec<Filter> {
    let mut filters = Vec::new();
    let mut add = |bytes: Range<usize>, arguments: &[ExpressionId]| {
        let &[severity, rule] = arguments else { return };
        if tree.name_of(rule) == Some("derivative_uniformity") {
            let severity = match tree.name_of(severity) {
                Some("error") => Some(Severity::Error),
                Some("warning") => Some(Severity::Warning),
                _ => None,
            };
            filters.push((bytes, severity));
        }
    };
    for item in &tree.items {
        if let ItemKind::Diagnostic(arguments) = &item.kind {
            add(0..usize::MAX, arguments);
        }
        for (tokens, attributes) in attributed(item) {
            for attribute in attributes.iter().filter(|attribute| tree.text(attribute.name) == "diagnostic") {
                add(tree.bytes(tokens.clone()), &attribute.arguments);
            }
        }
    }
    filters.sort_by_key(|(bytes, _)| bytes.len());
    filters
}

/// The item and each statement and block in it, as their tokens and their attributes.
fn attributed(item: &Item) -> Vec<(Range<usize>, &[Attribute])> {
    let mut nodes = vec![(item.tokens.clone(), &item.attributes[..])];
    if let ItemKind::Function(function) = &item.kind {
        nodes.push((function.body.tokens.clone(), &function.body.attributes));
    }
    for statement in item.statements() {
        nodes.push((statement.tokens.clone(), &statement.attributes));
        nodes.extend(
            statement.blocks().into_iter().map(|block| (block.tokens.clone(), &block.attributes[..])),
        );
        if let StatementKind::Switch { attributes, .. } = &statement.kind
            && let Some(first) = attributes.first()
        {
            nodes.push((first.tokens.start..statement.tokens.end, attributes));
        }
    }
    nodes
}

impl Analysis {
    fn explain(&self, tree: &Tree, requirement: &Requirement, via: &[Option<Node>]) -> Diagnostic {
        let Requirement { node, cause, call, argument } = *requirement;
        let [builtin, callee] = [cause.builtin, call].map(|span| tree.first_token(span));
        let (name, callee_name) = (tree.text(builtin), tree.text(callee));
        let everyone = if cause.is_derivative { "pixel" } else { "invocation" };
        let subject = if builtin == callee {
            format!("`{name}`")
        } else {
            format!("`{callee_name}` calls `{name}`, so it")
        };
        let (span, message) = match argument {
            Some(index) => (
                tree.argument_span(call, index),
                format!("{subject} needs this argument to be uniform: the same for every {everyone}"),
            ),
            None => (
                tree.span(callee),
                format!(
                    "{subject} must be in uniform control flow, where every {everyone} reaches it together"
                ),
            ),
        };
        let mut diagnostic = Diagnostic { severity: cause.severity, ..Diagnostic::error(span, message) };
        let path = || std::iter::successors(Some(node), |&node| via[node].filter(|&next| next != node));
        let branch = path().filter_map(|node| self.branches.get(&node)).next();
        if let Some(&condition) = branch {
            diagnostic = diagnostic
                .label(condition, format!("this condition may differ from one {everyone} to the next"));
        }
        if let Some(&(origin, why)) = path().find_map(|node| self.origins.get(&node)) {
            diagnostic = diagnostic.label(origin, why);
        }
        diagnostic.label(tree.span(builtin), "called here").hint(remedy(name, cause.is_derivative))
    }
}

fn remedy(builtin: &str, is_derivative: bool) -> String {
    const OFF: &str = "or put `diagnostic(off, derivative_uniformity);` at the top of the shader";
    const TOGETHER: &str = "let every invocation get here: put the work inside the `if`, not the barrier, \
                            and do not return early; read a shared condition with `workgroupUniformLoad`";
    match builtin {
        "textureSample" | "textureSampleBias" => {
            format!(
                "sample before the branch, use `textureSampleLevel(texture, sampler, coordinates, 0)`, {OFF}"
            )
        }
        "textureSampleCompare" => format!("sample before the branch, use `textureSampleCompareLevel`, {OFF}"),
        _ if is_derivative => format!("take the derivative before the branch and keep it in a `let`, {OFF}"),
        _ => TOGETHER.into(),
    }
}
