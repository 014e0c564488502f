//! Explains the errors of naga's validator, by looking up what their handles stand for.

use naga::common::wgsl::TypeContext as _;
use naga::front::Typifier;
use naga::proc::ResolveContext;
use naga::valid::{
    CallError, ComposeError, ConstExpressionError, EntryPointError, ExpressionError, FunctionError,
};
use naga::valid::{LocalVariableError, ValidationError};
use naga::{Expression, Function, Handle, ImageDimension, Statement, Type, WithSpan};

use super::parse::logical_operand;
use super::types::{conversion, mismatch, named, shape, spelled};
use super::{declarations, lacking, locate, root_cause, unavailable};
use crate::diagnostic::{Diagnostic, Span};
use crate::scan::names::{Item, Source};
use crate::wgsl::browser::missing_return;
use crate::wgsl::ir::statements;
use crate::wgsl::source::span;

pub fn validation_error(source: &Source, ir: &naga::Module, error: &WithSpan<ValidationError>) -> Diagnostic {
    let innermost = error.spans().last().map_or_else(Span::default, |&(at, _)| span(at));
    let in_function = |function, error| Body { source, ir, function, innermost }.explain(error);
    let (name, explained) = match error.as_inner() {
        ValidationError::Function { handle, name, source: error } => {
            (Some(name), in_function(&ir.functions[*handle], error))
        }
        ValidationError::EntryPoint { name, source: error, .. } => {
            let entry = ir.entry_points.iter().find(|entry| entry.name == *name);
            let explained = entry.and_then(|entry| match error {
                EntryPointError::Function(error) => in_function(&entry.function, error),
                _ => declarations::entry_point(source, ir, entry, error),
            });
            (Some(name), explained)
        }
        ValidationError::GlobalVariable { handle, name, source: error } => {
            (Some(name), declarations::variable(source, ir, &ir.global_variables[*handle], error))
        }
        ValidationError::Type { handle, name, source: error } => {
            (Some(name), declarations::ty(source, ir, *handle, error))
        }
        ValidationError::Constant { name, .. } | ValidationError::Override { name, .. } => (Some(name), None),
        ValidationError::ConstExpression { source: ConstExpressionError::Compose(error), .. } => {
            (None, compose(source, innermost, error))
        }
        _ => (None, None),
    };
    let cause = root_cause(error.as_inner());
    // naga leaves a number with no type when it suits nothing around it, and then blames the number.
    let untyped = || {
        let functions = ir
            .functions
            .iter()
            .map(|(_, function)| function)
            .chain(ir.entry_points.iter().map(|entry| &entry.function));
        functions
            .filter(|_| cause.starts_with("abstract types"))
            .find_map(|function| Body { source, ir, function, innermost }.untyped_number())
    };
    explained.or_else(untyped).unwrap_or_else(|| {
        let item = name.and_then(|name| source.item(name));
        // A whole declaration is too much to underline.
        let is_whole = |item: &&Item| source.token_at(innermost.start) <= item.keyword;
        let at = item.filter(is_whole).and_then(|item| item.name).map_or(innermost, |at| source.span(at));
        if cause.to_lowercase().contains("capabilit") {
            unavailable(at)
        } else {
            Diagnostic::error(at, cause)
        }
    })
}

fn compose(source: &Source, at: Span, error: &ComposeError) -> Option<Diagnostic> {
    let name = source.text(source.token_at(at.start));
    match *error {
        ComposeError::ComponentCount { given, expected } => Some(Diagnostic::error(
            at,
            format!("this `{name}` needs {expected} components, and is given {given}"),
        )),
        ComposeError::ComponentType { index } => Some(Diagnostic::error(
            source.argument(at, index as usize),
            format!("this has the wrong type for its place in `{name}`"),
        )),
        ComposeError::Type(_) => None,
    }
}

/// A function that naga refuses.
struct Body<'a> {
    source: &'a Source<'a>,
    ir: &'a naga::Module,
    function: &'a Function,
    /// The most precise place that naga names.
    innermost: Span,
}

impl Body<'_> {
    fn name(&self) -> &str {
        self.function.name.as_deref().unwrap_or_default()
    }

    fn type_name(&self, ty: Handle<Type>) -> String {
        spelled(&self.ir.to_ctx().type_to_string(ty))
    }

    /// The types of the expressions up to `last`.
    fn types(&self, last: Handle<Expression>) -> Option<Typifier> {
        let context =
            ResolveContext::with_locals(self.ir, &self.function.local_variables, &self.function.arguments);
        let mut types = Typifier::new();
        types.grow(last, &self.function.expressions, &context).ok()?;
        Some(types)
    }

    /// The error for the first operation, assignment or `return` that has a number of no type.
    fn untyped_number(&self) -> Option<Diagnostic> {
        let expressions = &self.function.expressions;
        let types = self.types(expressions.iter().next_back()?.0)?;
        let is_untyped = |value| types.get(value, &self.ir.types).is_abstract(&self.ir.types);
        let operation = expressions.iter().find_map(|(handle, expression)| match *expression {
            Expression::Binary { left, right, .. } if is_untyped(left) || is_untyped(right) => {
                self.operands(span(expressions.get_span(handle)), left, right)
            }
            _ => None,
        });
        operation.or_else(|| {
            statements(&self.function.body).into_iter().find_map(|(statement, _)| match *statement {
                Statement::Return { value: Some(value) } if is_untyped(value) => {
                    self.returned(Some(value), self.function.result.as_ref().map(|result| result.ty))
                }
                Statement::Store { pointer, value } if is_untyped(value) => {
                    self.explain(&FunctionError::InvalidStoreTypes { pointer, value })
                }
                _ => None,
            })
        })
    }

    /// The type of an expression, or of what it points to.
    fn type_of(&self, expression: Handle<Expression>, pointee: bool) -> Option<String> {
        let types = self.types(expression)?;
        let base = types.get(expression, &self.ir.types).pointer_base_type().filter(|_| pointee);
        Some(spelled(
            &self.ir.to_ctx().type_resolution_to_string(base.as_ref().unwrap_or(&types[expression])),
        ))
    }

    fn statement(&self, is_it: impl Fn(&Statement) -> bool) -> Option<Span> {
        statements(&self.function.body).into_iter().find(|(statement, _)| is_it(statement)).map(|(_, at)| at)
    }

    /// The tokens after the first of `starts` in `statement`, up to the end of that expression.
    fn after(&self, statement: Span, starts: &[&str]) -> Option<Span> {
        let start = self.source.tokens_in(statement).find(|&at| starts.contains(&self.source.text(at)))?;
        Some(self.source.span_of(self.source.until(start + 1, &[";", "{"])))
    }

    fn explain(&self, error: &FunctionError) -> Option<Diagnostic> {
        let Self { source, innermost, .. } = *self;
        let keyword = source.span(source.token_at(innermost.start));
        Some(match *error {
            FunctionError::Expression { handle, source: ref error } => {
                self.expression(Some(handle), span(self.function.expressions.get_span(handle)), error)?
            }
            FunctionError::InvalidImageStore(ref error) => {
                self.expression(None, self.texture_store()?, error)?
            }
            FunctionError::InvalidStoreValue { actual, ref expected_ty, .. } => {
                let wanted = named(4, shape(&spelled(&self.inner_name(expected_ty)))?.1);
                let last = source.arguments(source.token_at(self.texture_store()?.start)).pop()?;
                mismatch(source, last, &self.type_of(actual, false)?, &wanted)
            }
            FunctionError::InvalidReturnType { expression, expected_ty } => {
                self.returned(expression, expected_ty)?
            }
            FunctionError::InvalidIfType(value) => {
                let at =
                    self.statement(|it| matches!(it, Statement::If { condition, .. } if *condition == value));
                let at = at.unwrap_or(innermost);
                if let Some(operator) = self.logical_operator(at) {
                    return Some(logical_operand(source, operator));
                }
                mismatch(
                    source,
                    self.after(at, &["if"]).unwrap_or_else(|| {
                        source.span_of(source.until(source.token_at(at.start), &[";", "{"]))
                    }),
                    &self.type_of(value, false)?,
                    "bool",
                )
            }
            FunctionError::InvalidStoreTypes { pointer, value } => {
                let at = self.statement(|it| matches!(*it, Statement::Store { pointer: p, value: v } if (p, v) == (pointer, value)))?;
                if matches!(self.function.expressions[pointer], Expression::LocalVariable(it) if self.function.local_variables[it].name.is_none())
                {
                    return Some(logical_operand(source, self.logical_operator(at)?));
                }
                let place = self.after(at, &["=", "+=", "-=", "*=", "/=", "%="]).unwrap_or(at);
                mismatch(source, place, &self.type_of(value, false)?, &self.type_of(pointer, true)?)
            }
            FunctionError::InvalidStorePointer(target) => {
                let at = self
                    .statement(|it| matches!(*it, Statement::Store { pointer, .. } if pointer == target))?;
                let name = source.token_at(at.start);
                Diagnostic::error(source.span(name), format!("`{}` is read-only", source.text(name)))
                    .hint("change a copy in a local `var`; a buffer that a shader writes to is a `var<storage, read_write>`")
            }
            FunctionError::InvalidCall { function, ref error } => self.call(function, error)?,
            FunctionError::InvalidArgumentPointerSpace { ref name, .. } => lacking(
                source.part_span(self.name(), name),
                "a parameter that points into a buffer or workgroup memory",
                "use the variable by its name inside the function, and pass an index instead",
            ),
            FunctionError::InvalidArgumentType { ref name, .. } => Diagnostic::error(
                source.part_span(self.name(), name),
                "a value of this type cannot be passed to a function",
            )
            .hint("use the variable by its name inside the function"),
            FunctionError::LocalVariable {
                ref name, source: LocalVariableError::InvalidType(ty), ..
            } => Diagnostic::error(
                source.part_span(self.name(), name),
                format!("a local `var` cannot have the type `{}`", self.type_name(ty)),
            )
            .hint("name textures, samplers and pointers with `let`, and give an array its length"),
            FunctionError::MissingDefaultCase => {
                Diagnostic::error(keyword, "this `switch` has no `default`").hint("add `default: {}`")
            }
            FunctionError::ConflictingSwitchCase(value) => {
                let at = self.statement(|it| matches!(it, Statement::Switch { cases, .. } if cases.iter().filter(|case| case.value == value).count() > 1))?;
                Diagnostic::error(
                    source.span(source.token_at(at.start)),
                    "two cases of this `switch` have the same value",
                )
            }
            _ => return None,
        })
    }

    fn inner_name(&self, ty: &naga::TypeInner) -> String {
        self.ir.to_ctx().type_resolution_to_string(&naga::proc::TypeResolution::Value(ty.clone()))
    }

    /// The `&&` or `||` that naga has made the statement at `at` from.
    fn logical_operator(&self, at: Span) -> Option<usize> {
        let mut tokens = self.source.tokens_in(at);
        let is_written = matches!(self.source.text(tokens.start), "if" | "else");
        tokens.find(|&at| !is_written && matches!(self.source.text(at), "&&" | "||"))
    }

    /// The `textureStore` that naga's place is in, or else the first.
    fn texture_store(&self) -> Option<Span> {
        let all = statements(&self.function.body);
        let stores =
            all.iter().filter(|(it, _)| matches!(it, Statement::ImageStore { .. })).map(|&(_, at)| at);
        let statement = locate::statement_around(self.source, self.source.token_at(self.innermost.start));
        stores.min_by_key(|at| !statement.contains(&self.source.token_at(at.start)))
    }

    fn returned(&self, value: Option<Handle<Expression>>, ty: Option<Handle<Type>>) -> Option<Diagnostic> {
        let (source, name) = (self.source, self.name());
        let all = statements(&self.function.body);
        let at =
            all.iter().find(|(it, _)| matches!(it, Statement::Return { value: own } if *own == value))?.1;
        Some(match (value, ty.map(|ty| self.type_name(ty))) {
            (Some(value), Some(ty)) => {
                mismatch(source, self.after(at, &["return"])?, &self.type_of(value, false)?, &ty)
            }
            (Some(value), None) => {
                Diagnostic::error(at, format!("`{name}` is not declared to return anything"))
                    .hint(format!("add `-> {}` after its parameters", self.type_of(value, false)?))
            }
            (None, ty) if at != Span::default() => {
                Diagnostic::error(at, format!("`{name}` must return a value of type `{}`", ty?))
            }
            (None, ty) => match missing_return(source, self.function) {
                Some(error) => error,
                None => lacking(
                    source.span(source.item(name)?.tokens.end - 1),
                    "a function whose last statement is not a `return`",
                    format!("add `return {}();` before this brace; it is never reached", ty?),
                ),
            },
        })
    }

    fn call(&self, callee: Handle<Function>, error: &CallError) -> Option<Diagnostic> {
        let Self { source, innermost, .. } = *self;
        let name = self.ir.functions[callee].name.as_deref()?;
        let error = match *error {
            CallError::ArgumentCount { required, seen } => {
                let at = self.statement(|it| matches!(it, Statement::Call { function, arguments, .. } if *function == callee && arguments.len() == seen));
                let plural = if required == 1 { "" } else { "s" };
                Diagnostic::error(
                    at.unwrap_or(innermost),
                    format!("`{name}` takes {required} argument{plural}, and is given {seen}"),
                )
            }
            CallError::ArgumentType { index, required, seen_expression } => {
                let at = self.statement(|it| matches!(it, Statement::Call { function, arguments, .. } if *function == callee && arguments.get(index) == Some(&seen_expression)))?;
                mismatch(
                    source,
                    source.argument(at, index),
                    &self.type_of(seen_expression, false)?,
                    &self.type_name(required),
                )
            }
            _ => return None,
        };
        Some(error.label(source.name_span(name), "declared here"))
    }

    /// `handle` is the expression at `at`, if that is not a statement.
    fn expression(
        &self,
        handle: Option<Handle<Expression>>,
        at: Span,
        error: &ExpressionError,
    ) -> Option<Diagnostic> {
        let source = self.source;
        let callee = source.text(source.token_at(at.start));
        let statement = locate::statement_around(source, source.token_at(at.start));
        let place = |value| {
            locate::within(source, statement.clone(), span(self.function.expressions.get_span(value)))
        };
        let expect =
            |value, wanted: &str| Some(mismatch(source, place(value), &self.type_of(value, false)?, wanted));
        // naga sees through a `let` that names a number, where WGSL leaves the check to run time.
        let out_of_range = |message: String, hint: &str| {
            let is_named = |value| self.function.named_expressions.contains_key(value);
            match self.function.expressions[handle?] {
                Expression::Binary { right: ref value, .. } | Expression::Access { index: ref value, .. }
                    if is_named(value) =>
                {
                    Some(
                        Diagnostic::error(
                            at,
                            format!("the native compiler sees through the `let`: {message}"),
                        )
                        .hint("give it a value in range, or declare it with `var`"),
                    )
                }
                _ => Some(Diagnostic::error(at, message).hint(hint)),
            }
        };
        Some(match *error {
            ExpressionError::InvalidBinaryOperandTypes { lhs_expr, rhs_expr, .. } => self.operands(at, lhs_expr, rhs_expr)?,
            ExpressionError::Compose(ref error) => compose(source, at, error)?,
            ExpressionError::InvalidIndexType(index) => expect(index, "i32")?,
            ExpressionError::InvalidBaseType(_) => Diagnostic::error(at, "only arrays, vectors and matrices can be indexed"),
            ExpressionError::NegativeIndex(_) => Diagnostic::error(at, "an index cannot be negative"),
            ExpressionError::IndexOutOfBounds(_, index) => {
                out_of_range(format!("index {index} is past the end"), "indices start at 0")?
            }
            ExpressionError::ShiftAmountTooLarge { .. } => out_of_range("this shifts by 32 bits or more".into(), "shift by 0 to 31")?,
            ExpressionError::DivideByZero => out_of_range("this divides an integer by zero".into(), "check the divisor")?,
            ExpressionError::InvalidArrayType(_) => Diagnostic::error(at, "`arrayLength` takes a pointer to an array of no fixed length")
                .hint("write `arrayLength(&name)`"),
            ExpressionError::InvalidPointerType(_) => Diagnostic::error(at, format!("`{}` cannot be read as a whole", source.quote(at)))
.hint("it has atomics or no fixed length: read one element, or pass a pointer, as in `arrayLength(&name)`"),
ExpressionError::SelectValuesTypeMismatch { ref accept, ref reject } => mismatch(source, source.argument(at, 1), &self.inner_name(accept), &self.inner_name(reject)),
ExpressionError::InvalidImageCoordinateType(ImageDimension::Cube, _) if callee == "textureLoad" => Diagnostic::error(at, "a cube texture can only be sampled").hint("use `textureSampleLevel`"),
ExpressionError::SelectConditionNotABool { ref actual } => {
                mismatch(source, source.argument(at, 2), &self.inner_name(actual), "bool")
            }
            ExpressionError::InvalidBooleanVector(value) => expect(value, "bool")?,
            ExpressionError::InvalidDerivative if source.quote(source.argument(at, 0)).parse::<i64>().is_ok() => lacking(at, "the derivative of a whole number", "write `0.0`, which is its value"),
ExpressionError::InvalidDerivative => Diagnostic::error(source.argument(at, 0), format!("`{callee}` takes a float or a vector of floats"))
                .hint("convert it with `f32(…)`"),
            ExpressionError::InvalidImageCoordinateType(dimension, value) => {
                let size = match dimension {
                    ImageDimension::D1 => 1,
                    ImageDimension::D2 => 2,
                    ImageDimension::D3 | ImageDimension::Cube => 3,
                };
                let class = match shape(&self.type_of(value, false)?) {
                    _ if !matches!(callee, "textureLoad" | "textureStore") => 'f',
                    Some((_, 'u')) => 'u',
                    _ => 'i',
                };
                expect(value, &named(size, class))?
            }
            ExpressionError::InvalidImageArrayIndexType(value) | ExpressionError::InvalidImageOtherIndexType(value) => expect(value, "i32")?,
            ExpressionError::InvalidDepthReference(value) | ExpressionError::InvalidSampleLevelBiasType(value) => expect(value, "f32")?,
            ExpressionError::InvalidImageClass(_) | ExpressionError::InvalidImageArrayIndex => {
                Diagnostic::error(source.argument(at, 0), format!("`{callee}` does not take this kind of texture"))
                    .hint("integer, multisampled and storage textures are read with `textureLoad`")
            }
            ExpressionError::ComparisonSamplingMismatch { .. } => {
                Diagnostic::error(at, format!("the texture and the sampler do not suit `{callee}`"))
                    .hint("the `Compare` functions take a depth texture and a `sampler_comparison`; the others take a `sampler`")
            }
            _ => return None,
        })
    }

    /// The error for the binary operation at `at` having operands that it does not take.
    fn operands(&self, at: Span, left: Handle<Expression>, right: Handle<Expression>) -> Option<Diagnostic> {
        let source = self.source;
        let (a, b) = (self.type_of(left, false)?, self.type_of(right, false)?);
        let (tokens, operator) =
            (source.tokens_in(at), locate::outermost_operator(source, source.tokens_in(at))?);
        let sides = [tokens.start..operator, operator + 1..tokens.end].map(|side| source.span_of(side));
        let [first, second] = sides.map(|side| source.quote(side));
        let hint = match (shape(&a), shape(&b)) {
            _ if a == b => None,
            // Convert towards floats, and scalars towards vectors.
            (Some((size, from)), Some((_, 'f'))) if from != 'f' => conversion(first, &a, &named(size, 'f')),
            (Some((_, to)), Some((size, from))) if from != to && !matches!(source.text(operator), "<<" | ">>") => conversion(second, &b, &named(size, to)),
            (Some((1, _)), Some(_)) => conversion(first, &a, &b),
            (Some((size, _)), Some((_, class))) => conversion(second, &b, &named(size, class)),
            _ if a.starts_with("mat") || b.starts_with("mat") => {
                Some("a `matCxR` times a `vecC` gives a `vecR`; matrices also add to their own type, and multiply by a float".into())
            }
            _ => None,
        };
        let message = format!("`{}` does not work on `{a}` and `{b}`", source.text(operator));
        let error = Diagnostic { hint, ..Diagnostic::error(source.span(operator), message) };
        Some(error.label(sides[0], format!("of type `{a}`")).label(sides[1], format!("of type `{b}`")))
    }
}
