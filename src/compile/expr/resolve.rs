//! A written expression to one whose names are all looked up, so that each step of evaluation is cheap.

use std::collections::HashMap;

use super::hints;
use super::library::{self, Body, Function};
use super::names::ConstantNames;
use super::value::Value;
use crate::diagnostic::{Diagnostic, Span};
use crate::limits;
use crate::sjon::{Form, Kind, Node};

pub(super) enum Expr<'a> {
    Literal(Value<'a>),
    /// By its place among the document's constants.
    Constant(usize),
    /// By its place among the binders in scope, outermost first.
    Local(usize),
    Vector(Span, Vec<Expr<'a>>),
    /// Arguments are in positional order and without binders: those of `let` are its values, then its body.
    Call(Span, &'static Function, Vec<Expr<'a>>),
}

pub(super) struct Resolver<'a, 'c> {
    constants: &'c ConstantNames,
    /// The binders in scope, each with the place of the one that it shadows.
    scope: Vec<(&'a str, Option<usize>)>,
    /// The place in `scope` of the innermost binder of each name.
    places: HashMap<&'a str, usize>,
    depth: usize,
    /// The constants named so far.
    pub reads: Vec<usize>,
}

impl<'a, 'c> Resolver<'a, 'c> {
    pub fn new(constants: &'c ConstantNames) -> Self {
        Self { constants, scope: Vec::new(), places: HashMap::new(), depth: 0, reads: Vec::new() }
    }

    /// Resolves what is written in a numeric slot.
    pub fn slot(&mut self, node: &'a Node) -> Result<Expr<'a>, Diagnostic> {
        match node.kind {
            Kind::Number(_) | Kind::Symbol(_) | Kind::Form(_) => self.expression(node),
            _ => Err(hints::not_a_number(node)),
        }
    }

    fn expression(&mut self, node: &'a Node) -> Result<Expr<'a>, Diagnostic> {
        Ok(match &node.kind {
            Kind::Nil => Expr::Literal(Value::Nil),
            Kind::Bool(value) => Expr::Literal(Value::Bool(*value)),
            Kind::Number(value) | Kind::Quantity(value, _) => Expr::Literal(Value::Number(*value)),
            Kind::String(text) => Expr::Literal(Value::String(text)),
            Kind::Keyword(key) => Expr::Literal(Value::Keyword(key)),
            Kind::Date(_) | Kind::Error | Kind::Layout(_) => return Err(hints::not_a_number(node)),
            Kind::Symbol(name) => self.name(name, node.span)?,
            Kind::Vector { items, .. } => {
                Expr::Vector(node.span, self.nested(node.span, |this| this.all(items))?)
            }
            Kind::Form(form) => {
                let function = library::find(form.head_in("core"))
                    .ok_or_else(|| hints::unknown_function(form, self.constants))?;
                let arguments = arguments(function, form, node.span)?;
                let arguments = self.nested(node.span, |this| this.call(function, &arguments, node.span))?;
                Expr::Call(node.span, function, arguments)
            }
        })
    }

    /// Goes one level down. Binders that `resolve` brings into scope leave it again.
    fn nested(
        &mut self,
        span: Span,
        resolve: impl FnOnce(&mut Self) -> Result<Vec<Expr<'a>>, Diagnostic>,
    ) -> Result<Vec<Expr<'a>>, Diagnostic> {
        if self.depth == limits::EXPRESSION_DEPTH {
            let message = format!("this expression nests more than {} deep", limits::EXPRESSION_DEPTH);
            return Err(Diagnostic::error(span, message).hint("give a part of it a name with `define`"));
        }
        let outer = self.scope.len();
        self.depth += 1;
        let resolved = resolve(self);
        self.depth -= 1;
        for (name, shadowed) in self.scope.drain(outer..).rev() {
            match shadowed {
                Some(place) => self.places.insert(name, place),
                None => self.places.remove(name),
            };
        }
        resolved
    }

    fn all(&mut self, nodes: impl IntoIterator<Item = &'a Node>) -> Result<Vec<Expr<'a>>, Diagnostic> {
        nodes.into_iter().map(|node| self.expression(node)).collect()
    }

    fn name(&mut self, name: &str, span: Span) -> Result<Expr<'a>, Diagnostic> {
        if let Some(&place) = self.places.get(name) {
            return Ok(Expr::Local(place));
        }
        let Some(index) = self.constants.mention(name) else {
            let binders = self.scope.iter().map(|(name, _)| *name);
            return Err(hints::unknown_name(name, span, binders, self.constants));
        };
        self.reads.push(index);
        Ok(Expr::Constant(index))
    }

    fn bind(&mut self, name: &'a str) {
        let shadowed = self.places.insert(name, self.scope.len());
        self.scope.push((name, shadowed));
    }

    fn call(
        &mut self,
        function: &Function,
        arguments: &[&'a Node],
        span: Span,
    ) -> Result<Vec<Expr<'a>>, Diagnostic> {
        let name = function.name;
        let malformed = |wanted: &str, example: &str| {
            Diagnostic::error(span, format!("`{name}` starts with a vector of {wanted}"))
                .hint(format!("write it like `({name} {example})`"))
        };
        let (Body::Let | Body::Each(_) | Body::Fold, [binders, inputs @ .., body]) =
            (function.body, arguments)
        else {
            return self.all(arguments.iter().copied());
        };
        let mut resolved = self.all(inputs.iter().copied())?;
        match (function.body, binders.vector()) {
            (Body::Let, binders) => {
                let malformed = || malformed("names and values", "[a 2 b (* a a)] (+ a b)");
                for binding in binders.ok_or_else(malformed)?.chunks(2) {
                    let [Node { kind: Kind::Symbol(name), .. }, value] = binding else {
                        return Err(malformed());
                    };
                    resolved.push(self.expression(value)?);
                    self.bind(name);
                }
            }
            (Body::Each(_), Some([Node { kind: Kind::Symbol(item), .. }])) => self.bind(item),
            (Body::Each(_), _) => return Err(malformed("one name", "[x] [1 2 3] (> x 1)")),
            (_, Some([Node { kind: Kind::Symbol(total), .. }, Node { kind: Kind::Symbol(item), .. }]))
                if total != item =>
            {
                self.bind(total);
                self.bind(item);
            }
            _ => return Err(malformed("two different names", "[sum x] 0 [1 2 3] (+ sum x)")),
        }
        resolved.push(self.expression(body)?);
        Ok(resolved)
    }
}

/// The arguments of a call in positional order, as many as the function takes.
fn arguments<'a>(function: &Function, form: &'a Form, span: Span) -> Result<Vec<&'a Node>, Diagnostic> {
    let Function { name, arity, labels, body, .. } = function;
    let error = |message: String| {
        let error = Diagnostic::error(span, format!("`{name}` {message}"));
        if labels.is_empty() {
            return error;
        }
        let keyed: String = labels.iter().map(|label| format!(" :{label} …")).collect();
        error.hint(format!("write `({name} {})` or `({name}{keyed})`", labels.join(" ")))
    };

    let positional: Vec<_> = form.children().collect();
    let count = positional.len();
    if count < form.items.len() {
        if let Some(pair) = form.pairs().find(|pair| !labels.contains(&&*pair.key)) {
            return Err(error(format!("has no parameter `:{}`", pair.key)));
        }
        if count > 0 {
            return Err(error("takes its arguments all with keys, or all without".into()));
        }
        return labels
            .iter()
            .map(|key| form.value(key).ok_or_else(|| error(format!("needs `:{key}`"))))
            .collect();
    }

    let plural = |count: usize| format!("{count} argument{}", if count == 1 { "" } else { "s" });
    let wanted = match (*arity.start(), *arity.end()) {
        _ if matches!(body, Body::Cond) && count % 2 == 1 => "an even number of arguments".into(),
        _ if arity.contains(&count) => return Ok(positional),
        (least, usize::MAX) => format!("at least {}", plural(least)),
        (least, most) if least == most => plural(least),
        (least, most) => format!("{least} or {}", plural(most)),
    };
    Err(error(format!("takes {wanted}, but is given {count}")))
}
