//! The built-in functions, except those that read textures: their types, their WGSL and their values.

use crate::linear::{self, difference, dot, length, scaled};
use crate::number::{Number, Operator};
use crate::types::{Scalar, Type};

/// Some overloads of a function. A name may have several rows, and the first that fits is taken.
pub struct Builtin {
    pub name: &'static str,
    /// Overloads, with spaces between. Each is the result, a colon, and the parameters, a letter for each:
    ///
    /// | Letter | Type |
    /// |---|---|
    /// | `F`, `I`, `U`, `B` | A scalar or vector of floats, ints, uints or bools. All have one size |
    /// | `f`, `i`, `u`, `b` | A scalar |
    /// | `s` | A scalar, which WGSL needs splatted to the type of the result |
    /// | `2`, `3`, `4` | A vector of so many floats |
    /// | `V` | Any vector of floats. As a result, the matrix that is their outer product |
    /// | `M`, `Q` | Any matrix, or a square one. All have one type. As a result, `T` is its transpose |
    /// | `O` | As `F`, but an `out` parameter |
    pub overloads: &'static str,
    pub lowering: Lowering,
    pub fold: Fold,
}

/// How a call is written. In the texts, `{R}` is the type of the result, and `{U}` is as many `u32`s.
#[derive(Clone, Copy)]
pub enum Lowering {
    /// WGSL's function of the same name.
    Same,
    Call(&'static str),
    Infix(Operator),
    /// A helper function with this body, whose parameters are `a`, `b` and `c`.
    Helper(&'static str),
    /// A helper function that returns a matrix with this in each column. `{c}` is the column's number.
    Columns(&'static str),
    /// `inverse`, whose body depends on the size.
    Inverse,
    /// WGSL's function with this name, which only a fragment shader has.
    Derivative(&'static str),
}

/// How a call is folded when its arguments are constants.
#[derive(Clone, Copy)]
pub enum Fold {
    /// It is left to the GPU.
    Never,
    /// Component by component, for a function of one float.
    Float(fn(f32) -> f32),
    /// Component by component, for a function of several floats.
    Floats(fn(&[f32]) -> f32),
    /// Component by component, for arguments of any type.
    Numbers(fn(&[Number]) -> Number),
    /// By the operator that it is written as.
    Operator,
    /// From whole vectors or matrices, given the type of the result.
    Whole(fn(&[Vec<f32>], &Type) -> Vec<f32>),
}

const fn row(name: &'static str, overloads: &'static str, lowering: Lowering, fold: Fold) -> Builtin {
    Builtin { name, overloads, lowering, fold }
}

/// A function of one float that WGSL has under the same name.
const fn unary(name: &'static str, fold: fn(f32) -> f32) -> Builtin {
    row(name, "F:F", Lowering::Same, Fold::Float(fold))
}

const fn comparison(name: &'static str, overloads: &'static str, operator: Operator) -> Builtin {
    row(name, overloads, Lowering::Infix(operator), Fold::Operator)
}

const ORDERED: &str = "B:FF B:II B:UU";
const EQUATABLE: &str = "B:FF B:II B:UU B:BB";
const MIN_MAX: &str = "F:FF F:Fs I:II I:Is U:UU U:Us";

const REFRACT: &str = "let k = 1.0 - c * c * (1.0 - b * a * b * a);
  return select(c * a - (c * b * a + sqrt(k)) * b, 0.0, k < 0.0);";
const MODF: &str = "*b = trunc(a);
  return a - *b;";
// These test the bits, since a WGSL compiler may assume that no float is infinite or NaN.
const IS_NAN: &str = "return (bitcast<{U}>(a) << {U}(1u)) > {U}(0xff000000u);";
const IS_INFINITE: &str = "return (bitcast<{U}>(a) << {U}(1u)) == {U}(0xff000000u);";

/// Every built-in function.
pub fn builtins() -> impl Iterator<Item = &'static Builtin> {
    BUILTINS.iter().chain(GLSL_4_BUILTINS)
}

static BUILTINS: &[Builtin] = {
    use Fold::{Float, Floats, Never, Numbers, Whole};
    use Lowering::{Call, Columns, Derivative, Helper, Inverse, Same};
    &[
        unary("radians", f32::to_radians),
        unary("degrees", f32::to_degrees),
        unary("sin", libm::sinf),
        unary("cos", libm::cosf),
        unary("tan", libm::tanf),
        unary("asin", libm::asinf),
        unary("acos", libm::acosf),
        unary("atan", libm::atanf),
        row("atan", "F:FF", Call("atan2"), Floats(|x| libm::atan2f(x[0], x[1]))),
        unary("sinh", libm::sinhf),
        unary("cosh", libm::coshf),
        unary("tanh", libm::tanhf),
        unary("asinh", libm::asinhf),
        unary("acosh", libm::acoshf),
        unary("atanh", libm::atanhf),
        row("pow", "F:FF", Same, Floats(|x| libm::powf(x[0], x[1]))),
        unary("exp", libm::expf),
        unary("log", libm::logf),
        unary("exp2", libm::exp2f),
        unary("log2", libm::log2f),
        unary("sqrt", f32::sqrt),
        row("inversesqrt", "F:F", Call("inverseSqrt"), Float(|x| x.sqrt().recip())),
        row("abs", "F:F I:I", Same, Numbers(|x| if x[0].to_f64() < 0.0 { x[0].negated() } else { x[0] })),
        row("sign", "F:F I:I", Same, Float(sign)),
        unary("floor", f32::floor),
        unary("trunc", f32::trunc),
        unary("round", f32::round_ties_even),
        row("roundEven", "F:F", Call("round"), Float(f32::round_ties_even)),
        unary("ceil", f32::ceil),
        unary("fract", |x| x - x.floor()),
        row("mod", "F:FF F:Ff", Helper("return a - b * floor(a / b);"), Floats(modulo)),
        row("modf", "F:FO", Helper(MODF), Never),
        row("min", MIN_MAX, Same, Numbers(|x| min(x[0], x[1]))),
        row("max", MIN_MAX, Same, Numbers(|x| max(x[0], x[1]))),
        row("clamp", "F:FFF F:Fss I:III I:Iss U:UUU U:Uss", Same, Numbers(clamp)),
        row("mix", "F:FFF F:FFf", Same, Floats(|x| x[0] * (1.0 - x[2]) + x[1] * x[2])),
        row("mix", "F:FFB", Call("select"), Numbers(|x| x[usize::from(!x[2].is_zero())])),
        row("step", "F:FF F:sF", Same, Floats(|x| if x[1] < x[0] { 0.0 } else { 1.0 })),
        row("smoothstep", "F:FFF F:ssF", Same, Floats(smoothstep)),
        row("isnan", "B:F", Helper(IS_NAN), Numbers(|x| Number::Bool(x[0].to_f32().is_nan()))),
        row("isinf", "B:F", Helper(IS_INFINITE), Numbers(|x| Number::Bool(x[0].to_f32().is_infinite()))),
        row("floatBitsToInt", "I:F", Call("bitcast<{R}>"), Numbers(|x| Number::Uint(x[0].bits()))),
        row("floatBitsToUint", "U:F", Call("bitcast<{R}>"), Numbers(|x| Number::Uint(x[0].bits()))),
        row("intBitsToFloat", "F:I", Call("bitcast<{R}>"), Numbers(float_of_bits)),
        row("uintBitsToFloat", "F:U", Call("bitcast<{R}>"), Numbers(float_of_bits)),
        row("packSnorm2x16", "u:2", Call("pack2x16snorm"), Never),
        row("packUnorm2x16", "u:2", Call("pack2x16unorm"), Never),
        row("packHalf2x16", "u:2", Call("pack2x16float"), Never),
        row("unpackSnorm2x16", "2:u", Call("unpack2x16snorm"), Never),
        row("unpackUnorm2x16", "2:u", Call("unpack2x16unorm"), Never),
        row("unpackHalf2x16", "2:u", Call("unpack2x16float"), Never),
        row("length", "f:F", Same, Whole(|x, _| vec![length(&x[0])])),
        row("distance", "f:FF", Same, Whole(|x, _| vec![length(&difference(&x[0], &x[1]))])),
        row("cross", "3:33", Same, Whole(|x, _| linear::cross(&x[0], &x[1]))),
        // WGSL has the next five for vectors only.
        row("dot", "f:ff", Lowering::Infix(Operator::Multiply), Fold::Operator),
        row("dot", "f:FF", Same, Whole(|x, _| vec![dot(&x[0], &x[1])])),
        row("normalize", "f:f", Call("sign"), Float(sign)),
        row("normalize", "F:F", Same, Whole(|x, _| x[0].iter().map(|part| part / length(&x[0])).collect())),
        row("faceforward", "f:fff", Helper("return select(-a, a, c * b < 0.0);"), Whole(face_forward)),
        row("faceforward", "F:FFF", Call("faceForward"), Whole(face_forward)),
        row("reflect", "f:ff", Helper("return a - 2.0 * b * a * b;"), Whole(reflect)),
        row("reflect", "F:FF", Same, Whole(reflect)),
        row("refract", "f:fff", Helper(REFRACT), Whole(refract)),
        row("refract", "F:FFf", Same, Whole(refract)),
        row("matrixCompMult", "M:MM", Columns("a[{c}] * b[{c}]"), Floats(|x| x[0] * x[1])),
        row("outerProduct", "V:VV", Columns("a * b[{c}]"), Whole(|x, _| linear::product(&x[0], &x[1], 1))),
        row("transpose", "T:M", Same, Whole(transpose)),
        row("determinant", "f:Q", Same, Whole(|x, _| vec![linear::determinant(&x[0])])),
        row("inverse", "Q:Q", Inverse, Whole(|x, _| linear::inverse(&x[0]))),
        comparison("lessThan", ORDERED, Operator::Less),
        comparison("lessThanEqual", ORDERED, Operator::LessOrEqual),
        comparison("greaterThan", ORDERED, Operator::Greater),
        comparison("greaterThanEqual", ORDERED, Operator::GreaterOrEqual),
        comparison("equal", EQUATABLE, Operator::Equal),
        comparison("notEqual", EQUATABLE, Operator::NotEqual),
        row("any", "b:B", Same, Whole(|x, _| vec![x[0].iter().sum()])),
        row("all", "b:B", Same, Whole(|x, _| vec![x[0].iter().product()])),
        row("not", "B:B", Helper("return !a;"), Numbers(|x| Number::Bool(x[0].is_zero()))),
        row("dFdx", "F:F", Derivative("dpdx"), Float(|_| 0.0)),
        row("dFdy", "F:F", Derivative("dpdy"), Float(|_| 0.0)),
        row("fwidth", "F:F", Derivative("fwidth"), Float(|_| 0.0)),
    ]
};

/// The functions that came with desktop GLSL 4. A shader for an earlier version may define its own under these names.
pub static GLSL_4_BUILTINS: &[Builtin] = {
    use Fold::{Float, Floats, Never};
    use Lowering::{Call, Derivative, Helper, Same};
    &[
        row("dFdxFine", "F:F", Derivative("dpdx"), Float(|_| 0.0)),
        row("dFdyFine", "F:F", Derivative("dpdy"), Float(|_| 0.0)),
        row("fwidthFine", "F:F", Derivative("fwidth"), Float(|_| 0.0)),
        row("dFdxCoarse", "F:F", Derivative("dpdx"), Float(|_| 0.0)),
        row("dFdyCoarse", "F:F", Derivative("dpdy"), Float(|_| 0.0)),
        row("fwidthCoarse", "F:F", Derivative("fwidth"), Float(|_| 0.0)),
        row("fma", "F:FFF", Same, Floats(|x| x[0] * x[1] + x[2])),
        row("ldexp", "F:FI", Helper("return ldexp(a, b);"), Never),
        row("bitCount", "I:I I:U", Helper("return {R}(countOneBits(a));"), Never),
        row("findLSB", "I:I I:U", Helper("return {R}(firstTrailingBit(a));"), Never),
        row("findMSB", "I:I I:U", Helper("return {R}(firstLeadingBit(a));"), Never),
        row("bitfieldReverse", "I:I U:U", Helper("return reverseBits(a);"), Never),
        row("bitfieldExtract", "I:Iii U:Uii", Helper("return extractBits(a, u32(b), u32(c));"), Never),
        row("packUnorm4x8", "u:4", Call("pack4x8unorm"), Never),
        row("packSnorm4x8", "u:4", Call("pack4x8snorm"), Never),
        row("unpackUnorm4x8", "4:u", Call("unpack4x8unorm"), Never),
        row("unpackSnorm4x8", "4:u", Call("unpack4x8snorm"), Never),
    ]
};

impl Builtin {
    /// Whether its last parameter is an `out`.
    pub fn has_output(&self) -> bool {
        self.overloads.ends_with('O')
    }

    /// The value of a call that gives a `result`, if it can be folded.
    pub fn evaluate(&self, arguments: &[&[Number]], result: &Type) -> Option<Vec<Number>> {
        let floats = |numbers: &[Number]| numbers.iter().map(|number| number.to_f32()).collect::<Vec<_>>();
        // Where GLSL leaves a result undefined, as for `sqrt(-1.)`, WebGL folds it to 0.
        let defined = |value: f32| Number::Float(if value.is_nan() { 0.0 } else { value });
        // The arguments for each component of the result. A scalar argument serves them all.
        let each = (0..result.components())
            .map(|index| arguments.iter().map(|value| value[index % value.len()]).collect::<Vec<_>>());
        let numbers: Vec<_> = match (self.fold, self.lowering) {
            (Fold::Float(fold), _) => each.map(|x| defined(fold(x[0].to_f32()))).collect(),
            (Fold::Floats(fold), _) => each.map(|x| defined(fold(&floats(&x)))).collect(),
            (Fold::Numbers(fold), _) => each.map(|x| fold(&x)).collect(),
            (Fold::Operator, Lowering::Infix(operator)) => each.map(|x| operator.apply(x[0], x[1])).collect(),
            (Fold::Whole(fold), _) => {
                let arguments: Vec<_> = arguments.iter().map(|value| floats(value)).collect();
                fold(&arguments, result).into_iter().map(defined).collect()
            }
            (Fold::Never | Fold::Operator, _) => return None,
        };
        let scalar = result.scalar().unwrap_or(Scalar::Float);
        Some(numbers.into_iter().map(|number| number.convert(scalar)).collect())
    }
}

fn sign(x: f32) -> f32 {
    if x == 0.0 { 0.0 } else { x.signum() }
}

fn modulo(x: &[f32]) -> f32 {
    x[0] - x[1] * (x[0] / x[1]).floor()
}

fn min(a: Number, b: Number) -> Number {
    if b < a { b } else { a }
}

fn max(a: Number, b: Number) -> Number {
    if a < b { b } else { a }
}

fn clamp(x: &[Number]) -> Number {
    min(max(x[0], x[1]), x[2])
}

fn smoothstep(x: &[f32]) -> f32 {
    let t = ((x[2] - x[0]) / (x[1] - x[0])).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn float_of_bits(x: &[Number]) -> Number {
    Number::Float(f32::from_bits(x[0].bits()))
}

fn face_forward(x: &[Vec<f32>], _: &Type) -> Vec<f32> {
    scaled(&x[0], if dot(&x[2], &x[1]) < 0.0 { 1.0 } else { -1.0 })
}

fn reflect(x: &[Vec<f32>], _: &Type) -> Vec<f32> {
    difference(&x[0], &scaled(&x[1], 2.0 * dot(&x[1], &x[0])))
}

fn refract(x: &[Vec<f32>], _: &Type) -> Vec<f32> {
    linear::refract(&x[0], &x[1], x[2][0])
}

fn transpose(x: &[Vec<f32>], result: &Type) -> Vec<f32> {
    linear::transpose(&x[0], result.element().map_or(1, |(_, columns)| columns))
}
