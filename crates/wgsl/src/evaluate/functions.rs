//! The values of built-in functions.

pub use super::bits::bitcast;
use super::signatures::Overload;
use super::{Real, bits, operators};
use crate::syntax::BinaryOperator;
use crate::types::{Scalar, Type};
use crate::value::{Number, Value};

/// The value of a call of `name`, which has a signature and is no derivative.
pub fn call(name: &str, overload: &Overload, arguments: &[&Value]) -> Option<Value> {
    let scalar = overload.scalar;
    let first = arguments[0];
    let indices = 0..first.numbers().len();
    let components = |index: usize| arguments.iter().map(|value| value.component(index)).collect::<Vec<_>>();
    match name {
        "all" => Some(Number::from(first.numbers().iter().all(|it| it.is_true())).into()),
        "any" => Some(Number::from(first.numbers().iter().any(|it| it.is_true())).into()),
        "dot" => {
            let term = |index| {
                operators::numbers(
                    BinaryOperator::Multiply,
                    scalar,
                    first.component(index),
                    arguments[1].component(index),
                )
            };
            let sum = indices
                .map(term)
                .reduce(|sum, term| operators::numbers(BinaryOperator::Add, scalar, sum?, term?));
            Some(sum??.into())
        }
        "frexp" | "modf" => {
            let split = if name == "frexp" { frexp } else { modf };
            let (fractions, rest) = first.numbers().iter().map(|it| split(it.float(), scalar)).unzip();
            Some(Value::Parts([Value::Numbers(fractions), Value::Numbers(rest)].into()))
        }
        "transpose" => {
            let Type::Matrix(columns, ..) = overload.result else { return None };
            let row = |index| first.numbers().iter().copied().skip(index).step_by(columns);
            Some((0..columns).flat_map(row).collect())
        }
        "length" | "distance" | "cross" | "normalize" | "reflect" | "refract" | "faceForward"
        | "determinant" => {
            let arguments: Vec<_> = arguments.iter().map(|value| Real::components(value, scalar)).collect();
            Real::collect(geometry(name, &arguments)?)
        }
        _ if name.starts_with("pack") => bits::pack(name, first.numbers()).map(Value::from),
        _ if name.starts_with("unpack") => bits::unpack(name, first.component(0).integer() as u32),
        _ => indices.map(|index| component(name, scalar, &components(index))).collect(),
    }
}

/// One component of the result of a function that is applied to each component separately.
fn component(name: &str, scalar: Scalar, arguments: &[Number]) -> Option<Number> {
    let least = |a: Number, b: Number| if b < a { b } else { a };
    let most = |a: Number, b: Number| if a < b { b } else { a };
    match (name, arguments) {
        ("select", &[if_false, if_true, condition]) => {
            Some(if condition.is_true() { if_true } else { if_false })
        }
        ("min", &[a, b]) => Some(least(a, b)),
        ("max", &[a, b]) => Some(most(a, b)),
        ("clamp", &[value, low, high]) => Some(least(most(value, low), high)),
        ("abs", &[Number::Integer(value)]) => Some(Number::wrapped(value.wrapping_abs(), scalar)),
        ("sign", &[Number::Integer(value)]) => Some(Number::Integer(value.signum())),
        ("ldexp", &[value, exponent]) => {
            // Two steps, since the scale alone may be out of range where the product is not.
            let exponent = exponent.float();
            let half = (exponent / 2.0).floor();
            Number::rounded(value.float() * half.exp2() * (exponent - half).exp2(), scalar)
        }
        ("quantizeToF16", &[value]) => value.convert(scalar, Scalar::F16),
        _ if scalar.is_float() => {
            let arguments: Vec<_> = arguments.iter().map(|it| Real::new(it.float(), scalar)).collect();
            real(name, &arguments)?.number()
        }
        _ => bits::component(name, scalar, arguments),
    }
}

fn real(name: &str, arguments: &[Real]) -> Option<Real> {
    let constant = |value: f64| Real::new(value, arguments[0].scalar);
    Some(match (name, arguments) {
        (_, &[x]) => x.map(of_one_float(name)?),
        ("atan2", &[y, x]) => y.map(|y| y.atan2(x.value)),
        ("pow", &[base, power]) if base.value > 0.0 || base.value == 0.0 && power.value > 0.0 => {
            base.map(|base| base.powf(power.value))
        }
        ("step", &[edge, x]) => constant(f64::from(edge.value <= x.value)),
        ("fma", &[a, b, c]) => a * b + c,
        ("mix", &[a, b, share]) => a * (constant(1.0) - share) + b * share,
        ("smoothstep", &[low, high, x]) => {
            let t = ((x - low) / (high - low)).map(|t| t.clamp(0.0, 1.0));
            t * t * (constant(3.0) - constant(2.0) * t)
        }
        _ => return None,
    })
}

fn of_one_float(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "abs" => f64::abs,
        "acos" => f64::acos,
        "acosh" => f64::acosh,
        "asin" => f64::asin,
        "asinh" => f64::asinh,
        "atan" => f64::atan,
        "atanh" => f64::atanh,
        "ceil" => f64::ceil,
        "cos" => f64::cos,
        "cosh" => f64::cosh,
        "degrees" => f64::to_degrees,
        "exp" => f64::exp,
        "exp2" => f64::exp2,
        "floor" => f64::floor,
        "fract" => |x| x - x.floor(),
        "inverseSqrt" => |x| x.sqrt().recip(),
        "log" => f64::ln,
        "log2" => f64::log2,
        "radians" => f64::to_radians,
        "round" => f64::round_ties_even,
        "saturate" => |x| x.clamp(0.0, 1.0),
        "sign" => |x| if x == 0.0 { 0.0 } else { x.signum() },
        "sin" => f64::sin,
        "sinh" => f64::sinh,
        "sqrt" => f64::sqrt,
        "tan" => f64::tan,
        "tanh" => f64::tanh,
        "trunc" => f64::trunc,
        _ => return None,
    })
}

fn frexp(value: f64, _: Scalar) -> (Number, Number) {
    let mut fraction = value;
    let mut exponent = 0;
    while fraction.abs() >= 1.0 {
        fraction /= 2.0;
        exponent += 1;
    }
    while fraction != 0.0 && fraction.abs() < 0.5 {
        fraction *= 2.0;
        exponent -= 1;
    }
    (Number::Float(fraction), Number::Integer(exponent))
}

fn modf(value: f64, scalar: Scalar) -> (Number, Number) {
    (Number::Float(Real::new(value.fract(), scalar).value), Number::Float(value.trunc()))
}

fn geometry(name: &str, arguments: &[Vec<Real>]) -> Option<Vec<Real>> {
    let constant = |value: f64| Real::new(value, arguments[0][0].scalar);
    let dot = |a: &[Real], b: &[Real]| Real::dot(a.iter().copied(), b);
    let scaled = |vector: &[Real], factor: Real| vector.iter().map(|&it| it * factor).collect::<Vec<_>>();
    let minus = |a: &[Real], b: &[Real]| a.iter().zip(b).map(|(&a, &b)| a - b).collect::<Vec<_>>();
    let length = |vector: &[Real]| match vector {
        [only] => only.map(f64::abs),
        _ => dot(vector, vector).map(f64::sqrt),
    };
    Some(match (name, arguments) {
        ("length", [vector]) => vec![length(vector)],
        ("distance", [a, b]) => vec![length(&minus(a, b))],
        ("normalize", [vector]) => vector.iter().map(|&it| it / length(vector)).collect(),
        ("cross", [a, b]) => [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into(),
        ("determinant", [matrix]) => vec![determinant(matrix)],
        ("faceForward", [normal, a, b]) => {
            scaled(normal, constant(if dot(a, b).number()?.float() < 0.0 { 1.0 } else { -1.0 }))
        }
        ("reflect", [ray, normal]) => minus(ray, &scaled(normal, constant(2.0) * dot(normal, ray))),
        ("refract", [ray, normal, ratio]) => {
            let ratio = ratio[0];
            let cosine = dot(normal, ray);
            let k = constant(1.0) - ratio * ratio * (constant(1.0) - cosine * cosine);
            if k.value < 0.0 {
                vec![constant(0.0); ray.len()]
            } else {
                minus(&scaled(ray, ratio), &scaled(normal, ratio * cosine + k.map(f64::sqrt)))
            }
        }
        _ => return None,
    })
}

/// By expansion along the first column.
fn determinant(matrix: &[Real]) -> Real {
    let size = matrix.len().isqrt();
    if size == 1 {
        return matrix[0];
    }
    let cofactor = |row: usize| {
        let minor: Vec<_> = (size..matrix.len()).filter(|at| at % size != row).map(|at| matrix[at]).collect();
        determinant(&minor).map(|value| if row.is_multiple_of(2) { value } else { -value })
    };
    Real::dot((0..size).map(cofactor), &matrix[..size])
}
