//! The types that built-in functions on numbers take and return.
//!
//! Most of them are generic in a size and in a scalar type, which their arguments decide together.

use crate::types::{Scalar, Type};

/// A parameter or a result, in terms of the call's size and scalar type.
#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// A scalar or a vector.
    Any,
    Vector,
    Vector3,
    Element,
    AnyOrElement,
    /// One `bool`, or one for each component.
    Condition,
    /// An integer for each component.
    Exponent,
    Matrix,
    Square,
    Transposed,
    Frexp,
    Modf,
    Fixed(usize, Scalar),
}

pub struct Signature {
    /// The scalar types that it takes, in the order in which an abstract argument tries them.
    scalars: &'static [Scalar],
    parameters: &'static [Shape],
    result: Shape,
}

/// The types of one call.
pub struct Overload {
    /// The caller checks that each argument converts to its parameter.
    pub parameters: Vec<Type>,
    pub result: Type,
    pub scalar: Scalar,
}

/// Whether `name` is a derivative, which is never constant.
pub fn is_derivative(name: &str) -> bool {
    let stem = name.strip_suffix("Coarse").or_else(|| name.strip_suffix("Fine")).unwrap_or(name);
    matches!(stem, "dpdx" | "dpdy" | "fwidth")
}

impl Signature {
    pub fn of(name: &str) -> Option<Self> {
        use Scalar::{AbstractFloat, AbstractInt, Bool, F16, F32, I32, U32};
        use Shape::{Any, AnyOrElement, Condition, Element, Exponent, Fixed, Vector, Vector3};

        const FLOATS: &[Scalar] = &[AbstractFloat, F32, F16];
        const SIGNED: &[Scalar] = &[AbstractInt, AbstractFloat, I32, F32, F16];
        const NUMBERS: &[Scalar] = &[AbstractInt, AbstractFloat, I32, U32, F32, F16];
        const ALL: &[Scalar] = &[AbstractInt, AbstractFloat, I32, U32, F32, F16, Bool];
        const BITS: &[Scalar] = &[I32, U32];
        const WORD: Shape = Fixed(1, U32);

        let (scalars, parameters, result): (&[Scalar], &[Shape], Shape) = match name {
            "acos" | "acosh" | "asin" | "asinh" | "atan" | "atanh" | "ceil" | "cos" | "cosh" | "degrees"
            | "exp" | "exp2" | "floor" | "fract" | "inverseSqrt" | "log" | "log2" | "radians" | "round"
            | "saturate" | "sin" | "sinh" | "sqrt" | "tan" | "tanh" | "trunc" => (FLOATS, &[Any], Any),
            "atan2" | "pow" | "step" => (FLOATS, &[Any, Any], Any),
            "fma" | "smoothstep" => (FLOATS, &[Any, Any, Any], Any),
            "mix" => (FLOATS, &[Any, Any, AnyOrElement], Any),
            "abs" => (NUMBERS, &[Any], Any),
            "sign" => (SIGNED, &[Any], Any),
            "min" | "max" => (NUMBERS, &[Any, Any], Any),
            "clamp" => (NUMBERS, &[Any, Any, Any], Any),
            "select" => (ALL, &[Any, Any, Condition], Any),
            "all" | "any" => (&[Bool], &[Any], Element),
            "length" => (FLOATS, &[Any], Element),
            "distance" => (FLOATS, &[Any, Any], Element),
            "dot" => (NUMBERS, &[Vector, Vector], Element),
            "cross" => (FLOATS, &[Vector3, Vector3], Vector3),
            "normalize" => (FLOATS, &[Vector], Vector),
            "reflect" => (FLOATS, &[Vector, Vector], Vector),
            "refract" => (FLOATS, &[Vector, Vector, Element], Vector),
            "faceForward" => (FLOATS, &[Vector, Vector, Vector], Vector),
            "determinant" => (FLOATS, &[Shape::Square], Element),
            "transpose" => (FLOATS, &[Shape::Matrix], Shape::Transposed),
            "frexp" => (FLOATS, &[Any], Shape::Frexp),
            "modf" => (FLOATS, &[Any], Shape::Modf),
            "ldexp" => (FLOATS, &[Any, Exponent], Any),
            "quantizeToF16" => (&[F32], &[Any], Any),
            "countLeadingZeros" | "countOneBits" | "countTrailingZeros" | "firstLeadingBit"
            | "firstTrailingBit" | "reverseBits" => (BITS, &[Any], Any),
            "extractBits" => (BITS, &[Any, WORD, WORD], Any),
            "insertBits" => (BITS, &[Any, Any, WORD, WORD], Any),
            "dot4U8Packed" => (&[U32], &[WORD, WORD], WORD),
            "dot4I8Packed" => (&[I32], &[WORD, WORD], Fixed(1, I32)),
            "pack4x8snorm" | "pack4x8unorm" => (&[F32], &[Fixed(4, F32)], WORD),
            "pack2x16snorm" | "pack2x16unorm" | "pack2x16float" => (&[F32], &[Fixed(2, F32)], WORD),
            "pack4xI8" | "pack4xI8Clamp" => (&[I32], &[Fixed(4, I32)], WORD),
            "pack4xU8" | "pack4xU8Clamp" => (&[U32], &[Fixed(4, U32)], WORD),
            "unpack4x8snorm" | "unpack4x8unorm" => (&[F32], &[WORD], Fixed(4, F32)),
            "unpack2x16snorm" | "unpack2x16unorm" | "unpack2x16float" => (&[F32], &[WORD], Fixed(2, F32)),
            "unpack4xI8" => (&[I32], &[WORD], Fixed(4, I32)),
            "unpack4xU8" => (&[U32], &[WORD], Fixed(4, U32)),
            _ if is_derivative(name) => (&[F32], &[Any], Any),
            _ => return None,
        };
        Some(Self { scalars, parameters, result })
    }

    pub fn parameter_count(&self) -> usize {
        self.parameters.len()
    }

    /// The overload that fits `arguments` best, of which there is one for each parameter. Only a constant
    /// call can have abstract types.
    pub fn overload(&self, arguments: &[&Type], is_constant: bool) -> Overload {
        let pairs = || self.parameters.iter().zip(arguments);
        let generic =
            pairs().filter(|(it, _)| !matches!(it, Shape::Fixed(..) | Shape::Condition | Shape::Exponent));
        let given: Vec<_> = generic.filter_map(|(_, ty)| ty.scalar()).collect();
        // `ldexp` is abstract only if its exponent is too.
        let may_be_abstract =
            is_constant && pairs().all(|(shape, ty)| *shape != Shape::Exponent || ty.is_abstract());
        let mismatches = |scalar: &Scalar| given.iter().filter(|it| !it.converts_to(*scalar)).count();
        let candidates = self.scalars.iter().copied().filter(|it| may_be_abstract || !it.is_abstract());
        let scalar = candidates.min_by_key(mismatches).unwrap_or(Scalar::F32);

        let size = match arguments[0] {
            Type::Numbers(size, _) => *size,
            _ => 1,
        };
        let (columns, rows) = match *arguments[0] {
            Type::Matrix(columns, rows, _) => (columns, rows),
            _ => (4, 4),
        };
        let any = Type::Numbers(size, scalar);
        let exponent =
            Type::Numbers(size, if scalar.is_abstract() { Scalar::AbstractInt } else { Scalar::I32 });
        let resolve = |shape: Shape, argument: &Type| {
            let own_size = if matches!(argument, Type::Numbers(1, _)) { 1 } else { size };
            match shape {
                Shape::Any => any.clone(),
                Shape::Vector => Type::Numbers(size.max(2), scalar),
                Shape::Vector3 => Type::Numbers(3, scalar),
                Shape::Element => Type::Numbers(1, scalar),
                Shape::AnyOrElement => Type::Numbers(own_size, scalar),
                Shape::Condition => Type::Numbers(own_size, Scalar::Bool),
                Shape::Exponent => exponent.clone(),
                Shape::Matrix => Type::Matrix(columns, rows, scalar),
                Shape::Square => Type::Matrix(columns, columns, scalar),
                Shape::Transposed => Type::Matrix(rows, columns, scalar),
                Shape::Frexp => Type::result("frexp", [("fract", any.clone()), ("exp", exponent.clone())]),
                Shape::Modf => Type::result("modf", [("fract", any.clone()), ("whole", any.clone())]),
                Shape::Fixed(size, scalar) => Type::Numbers(size, scalar),
            }
        };
        let parameters = pairs().map(|(shape, argument)| resolve(*shape, argument)).collect();
        Overload { parameters, result: resolve(self.result, &Type::Unknown), scalar }
    }
}
