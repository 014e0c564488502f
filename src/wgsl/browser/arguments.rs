//! Calls of built-in functions that browsers refuse: constant arguments out of range, and
//! combinations of texture and function that WGSL lacks.

use naga::valid::FunctionInfo;
use naga::{Arena, Expression, Function, Handle, ImageClass, ImageDimension, Literal, MathFunction};
use naga::{SampleLevel, ScalarKind, StorageAccess, TypeInner};

use crate::diagnostic::{Diagnostic, Span};
use crate::scan::names::Source;
use crate::scan::tokens::Kind;
use crate::wgsl::source::span;

/// The largest finite `f16`.
const HALF_MAX: f64 = 65504.0;

pub fn check(
    source: &Source,
    ir: &naga::Module,
    function: &Function,
    types: &FunctionInfo,
    found: &mut Vec<Diagnostic>,
) {
    let context = Context { source, ir, function, types };
    let checked = function.expressions.iter().filter_map(|(handle, expression)| {
        let at = span(function.expressions.get_span(handle));
        match *expression {
            Expression::Math { fun, arg, arg1, arg2, .. } => context.math(at, fun, [Some(arg), arg1, arg2]),
            Expression::Bitcast { expr, ty }
                if ir.types[ty].inner.scalar_kind() == Some(ScalarKind::Float) =>
            {
                context.bitcast(at, expr)
            }
            Expression::ImageSample { image, offset, level, .. } => context.sample(at, image, offset, level),
            Expression::ImageLoad { image, .. } => context.load(at, image),
            Expression::Literal(Literal::U32(value)) if i32::try_from(value).is_err() => {
                context.large_integer(at)
            }
            _ => None,
        }
    });
    found.extend(checked);
}

struct Context<'a> {
    source: &'a Source<'a>,
    ir: &'a naga::Module,
    function: &'a Function,
    types: &'a FunctionInfo,
}

impl Context<'_> {
    /// The components of a scalar or vector that WGSL counts as constant. A `let` is not.
    fn constant(&self, expression: Handle<Expression>) -> Option<Vec<f64>> {
        self.components(&self.function.expressions, expression)
    }

    fn components(&self, arena: &Arena<Expression>, handle: Handle<Expression>) -> Option<Vec<f64>> {
        if std::ptr::eq(arena, &self.function.expressions)
            && self.function.named_expressions.contains_key(&handle)
        {
            return None;
        }
        Some(match arena[handle] {
            Expression::Literal(Literal::F32(value)) => vec![value.into()],
            Expression::Literal(Literal::I32(value)) => vec![value.into()],
            Expression::Literal(Literal::U32(value)) => vec![value.into()],
            Expression::Constant(constant) => {
                self.components(&self.ir.global_expressions, self.ir.constants[constant].init)?
            }
            Expression::ZeroValue(ty) => {
                vec![0.0; self.ir.types[ty].inner.vector_size_and_scalar()?.0.map_or(1, |size| size as usize)]
            }
            Expression::Splat { size, value } => self.components(arena, value)?.repeat(size as usize),
            Expression::Compose { ref components, .. } => components
                .iter()
                .map(|&part| self.components(arena, part))
                .collect::<Option<Vec<_>>>()?
                .concat(),
            _ => return None,
        })
    }

    fn math(
        &self,
        call: Span,
        function: MathFunction,
        arguments: [Option<Handle<Expression>>; 3],
    ) -> Option<Diagnostic> {
        let constant = |index: usize| self.constant(arguments[index]?);
        let pairs = |first: usize| Some(constant(first)?.into_iter().zip(constant(first + 1)?));
        let error = |index, message: String| Diagnostic::error(self.source.argument(call, index), message);
        let quote = |index| self.source.quote(self.source.argument(call, index));
        Some(match function {
            MathFunction::Clamp => {
                let (low, high) = pairs(1)?.find(|(low, high)| low > high)?;
                let (low, high) = (shown(low), shown(high));
                error(1, format!("the low bound of `clamp`, {low}, is above its high bound, {high}")).hint(
                    format!("the low bound comes first: `clamp({}, {}, {})`", quote(0), quote(2), quote(1)),
                )
            }
            MathFunction::SmoothStep => {
                let edge = shown(pairs(0)?.find(|(low, high)| low == high)?.0);
                error(1, format!("both edges of `smoothstep` are {edge}, so it would divide by zero"))
                    .hint(format!("for a hard edge, write `step({}, {})`", quote(0), quote(2)))
            }
            MathFunction::Ldexp => {
                let exponent = constant(1)?.into_iter().find(|&exponent| exponent > f32::MAX_EXP.into())?;
                error(1, format!("an exponent of {exponent} is too large for `f32`"))
                    .hint("the largest is 128")
            }
            MathFunction::Pack2x16float | MathFunction::QuantizeToF16 => {
                let value = shown(constant(0)?.into_iter().find(|value| value.abs() > HALF_MAX)?);
                error(0, format!("{value} does not fit in a 16-bit float"))
                    .hint(format!("the largest is {HALF_MAX}"))
            }
            _ => return None,
        })
    }

    fn bitcast(&self, call: Span, bits: Handle<Expression>) -> Option<Diagnostic> {
        let is_integer =
            self.types[bits].ty.inner_with(&self.ir.types).scalar_kind() != Some(ScalarKind::Float);
        let is_finite = |&bits: &f64| f32::from_bits(bits as i64 as u32).is_finite();
        (is_integer && !self.constant(bits)?.iter().all(is_finite)).then(|| {
            Diagnostic::error(
                self.source.argument(call, 0),
                "these bits are an infinity or a NaN, which a constant cannot be",
            )
            .hint("use a large number such as `3e38`, or name the bits with `let` first")
        })
    }

    fn texture(&self, image: Handle<Expression>) -> Option<(ImageDimension, ImageClass)> {
        match *self.types[image].ty.inner_with(&self.ir.types) {
            TypeInner::Image { dim, class, .. } => Some((dim, class)),
            _ => None,
        }
    }

    fn sample(
        &self,
        call: Span,
        image: Handle<Expression>,
        offset: Option<Handle<Expression>>,
        level: SampleLevel,
    ) -> Option<Diagnostic> {
        let (dimension, class) = self.texture(image)?;
        if matches!(level, SampleLevel::Gradient { .. })
            && (dimension == ImageDimension::D1 || class.is_depth())
        {
            let error =
                Diagnostic::error(call, "`textureSampleGrad` takes neither 1D textures nor depth textures");
            return Some(error.hint("use `textureSampleLevel`"));
        }
        let offset = offset?;
        let message = if matches!(dimension, ImageDimension::D1 | ImageDimension::Cube) {
            "1D textures and cube textures take no offset".into()
        } else {
            let texels = self.constant(offset)?.into_iter().find(|texels| !(-8.0..=7.0).contains(texels))?;
            format!("an offset must be from -8 to 7, and this one is {texels}")
        };
        let last = self.source.arguments(self.source.token_at(call.start)).pop();
        Some(
            Diagnostic::error(last.unwrap_or(call), message)
                .hint("add the offset to the coordinates instead"),
        )
    }

    fn load(&self, call: Span, image: Handle<Expression>) -> Option<Diagnostic> {
        let (_, ImageClass::Storage { access, .. }) = self.texture(image)? else { return None };
        (!access.contains(StorageAccess::LOAD)).then(|| {
            Diagnostic::error(self.source.argument(call, 0), "this texture is declared `write`, so it cannot be read")
                .hint("read from a second texture, or declare it `read_write` if its format is `r32float`, `r32uint` or `r32sint`")
        })
    }

    /// An integer of no stated type is an `i32` in WGSL; naga makes it a `u32` if only that fits.
    fn large_integer(&self, at: Span) -> Option<Diagnostic> {
        let tokens = self.source.tokens_in(at);
        let is_untyped =
            |at: usize| self.source.tokens[at].kind != Kind::Word && !self.source.text(at).ends_with('u');
        let is_whole_value = matches!(self.source.text(tokens.start.wrapping_sub(3)), "let" | "var")
            && self.source.before(tokens.start) == "="
            && self.source.text(tokens.end) == ";";
        (is_whole_value && tokens.clone().all(is_untyped)).then(|| {
            Diagnostic::error(
                at,
                "this number does not fit in an `i32`, the type of an integer that states none",
            )
            .hint(format!("make it unsigned: `u32({})`", self.source.quote(at)))
        })
    }
}

/// A widened 32-bit number with the digits that its author would have written.
fn shown(value: f64) -> String {
    if value.fract() == 0.0 { value.to_string() } else { (value as f32).to_string() }
}
