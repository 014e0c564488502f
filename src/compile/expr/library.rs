//! Every function: its name, its parameters and what it computes.

use std::f64::consts::{PI, TAU};
use std::ops::RangeInclusive;

use self::Body::{Compare, General, Geometry, Scalar};
use super::value::{Fault, Value, canonical};

pub(super) struct Function {
    pub name: &'static str,
    pub arity: RangeInclusive<usize>,
    /// The keys of a labelled call, in positional order; empty if it takes none.
    pub labels: &'static [&'static str],
    pub body: Body,
}

/// Bodies may index their arguments: the count has been checked against the arity.
#[derive(Clone, Copy)]
pub(super) enum Body {
    Unary(fn(f64) -> f64),
    Scalar(fn(&[f64]) -> Result<f64, Fault>),
    Compare(fn(&f64, &f64) -> bool),
    /// On vectors of numbers, all of one length.
    Geometry(fn(&[Vec<f64>]) -> Result<Value<'static>, Fault>),
    /// On any values, in constant time.
    General(for<'a> fn(&[Value<'a>]) -> Result<Value<'a>, Fault>),
    /// Whether deep equality gives this answer.
    Equal(bool),
    /// Stops at the first argument whose truth is this.
    Until(bool),
    If,
    Cond,
    Let,
    Each(Each),
    Fold,
}

#[derive(Clone, Copy)]
pub(super) enum Each {
    Map,
    Filter,
    /// Stops at the first body whose truth is this.
    Until(bool),
}

const MANY: usize = usize::MAX;

const fn plain(name: &'static str, arity: RangeInclusive<usize>, body: Body) -> Function {
    Function { name, arity, labels: &[], body }
}

const fn unary(name: &'static str, body: fn(f64) -> f64) -> Function {
    plain(name, 1..=1, Body::Unary(body))
}

const fn labelled(name: &'static str, labels: &'static [&'static str], body: Body) -> Function {
    Function { name, arity: labels.len()..=labels.len(), labels, body }
}

pub(super) static FUNCTIONS: &[Function] = &[
    plain("+", 0..=MANY, Scalar(|x| Ok(if x.is_empty() { 0.0 } else { fold(x, |a, b| a + b) }))),
    plain("*", 0..=MANY, Scalar(|x| Ok(x.iter().product()))),
    plain("-", 1..=MANY, Scalar(|x| Ok(if let [only] = x { -only } else { fold(x, |a, b| a - b) }))),
    plain("/", 2..=MANY, Scalar(|x| x[1..].iter().try_fold(x[0], |a, &b| Ok(a / divisor(b)?)))),
    labelled("mod", &["x", "y"], Scalar(|x| Ok(modulo(x[0], divisor(x[1])?)))),
    plain("min", 1..=MANY, Scalar(|x| Ok(fold(x, min)))),
    plain("max", 1..=MANY, Scalar(|x| Ok(fold(x, max)))),
    unary("abs", f64::abs),
    unary("sign", |x| if x == 0.0 { 0.0 } else { x.signum() }),
    unary("floor", libm::floor),
    unary("ceil", libm::ceil),
    unary("round", libm::round),
    unary("fract", |x| x - libm::floor(x)),
    unary("sqrt", libm::sqrt),
    labelled("pow", &["base", "exp"], Scalar(|x| Ok(libm::pow(x[0], x[1])))),
    unary("sin", libm::sin),
    unary("cos", libm::cos),
    unary("tan", libm::tan),
    unary("asin", libm::asin),
    unary("acos", libm::acos),
    unary("atan", libm::atan),
    labelled("atan2", &["y", "x"], Scalar(|x| Ok(libm::atan2(x[0], x[1])))),
    unary("radians", |x| x * (PI / 180.0)),
    unary("degrees", |x| x * (180.0 / PI)),
    plain("pi", 0..=0, Scalar(|_| Ok(PI))),
    plain("tau", 0..=0, Scalar(|_| Ok(TAU))),
    labelled("clamp", &["x", "lo", "hi"], Scalar(|x| Ok(min(max(x[0], x[1]), x[2])))),
    unary("saturate", saturate),
    labelled("lerp", &["from", "to", "t"], Scalar(|x| Ok(lerp(x[0], x[1], x[2])))),
    labelled("step", &["edge", "x"], Scalar(|x| Ok(if x[1] < x[0] { 0.0 } else { 1.0 }))),
    labelled("smoothstep", &["low", "high", "x"], Scalar(|x| Ok(smoothstep(x[0], x[1], x[2])))),
    plain("<", 2..=2, Compare(f64::lt)),
    plain(">", 2..=2, Compare(f64::gt)),
    plain("<=", 2..=2, Compare(f64::le)),
    plain(">=", 2..=2, Compare(f64::ge)),
    plain("=", 2..=2, Body::Equal(true)),
    plain("!=", 2..=2, Body::Equal(false)),
    plain("not", 1..=1, General(not)),
    plain("and", 0..=MANY, Body::Until(false)),
    plain("or", 0..=MANY, Body::Until(true)),
    plain("if", 2..=3, Body::If),
    plain("cond", 0..=MANY, Body::Cond),
    plain("let", 2..=2, Body::Let),
    labelled("vec2", &["x", "y"], General(numeric_vector)),
    labelled("vec3", &["x", "y", "z"], General(numeric_vector)),
    labelled("vec4", &["x", "y", "z", "w"], General(numeric_vector)),
    labelled("dot", &["a", "b"], Geometry(|v| Ok(Value::Number(dot(&v[0], &v[1]))))),
    labelled("distance", &["a", "b"], Geometry(|v| distance(&v[0], &v[1]))),
    labelled("cross", &["a", "b"], Geometry(|v| cross(&v[0], &v[1]))),
    plain("length", 1..=1, Geometry(|v| Ok(Value::Number(length(&v[0]))))),
    plain("normalize", 1..=1, Geometry(|v| normalize(&v[0]))),
    labelled("reflect", &["i", "n"], Geometry(|v| reflect(&v[0], &v[1]))),
    labelled("nth", &["v", "i"], General(|x| nth(x[0].items()?, x[1].number()?))),
    plain("count", 1..=1, General(|x| Ok(Value::Number(x[0].items()?.len() as f64)))),
    plain("map", 3..=3, Body::Each(Each::Map)),
    plain("filter", 3..=3, Body::Each(Each::Filter)),
    plain("any", 3..=3, Body::Each(Each::Until(true))),
    plain("all", 3..=3, Body::Each(Each::Until(false))),
    plain("fold", 4..=4, Body::Fold),
    labelled("hash", &["seed", "key"], Scalar(|x| Ok(hash(x[0], x[1])))),
    labelled("rand01", &["seed", "key"], Scalar(|x| Ok(random(x[0], x[1])))),
    labelled("rand-range", &["seed", "key", "lo", "hi"], Scalar(|x| between(random(x[0], x[1]), x[2], x[3]))),
    labelled(
        "rand-int",
        &["seed", "key", "lo", "hi"],
        Scalar(|x| integer_between(random(x[0], x[1]), x[2], x[3])),
    ),
    labelled("rand-bool", &["seed", "key", "p"], General(random_bool)),
    labelled("rand-choice", &["seed", "key", "v"], General(random_choice)),
];

pub(super) fn find(name: &str) -> Option<&'static Function> {
    FUNCTIONS.iter().find(|function| function.name == name)
}

fn require(condition: bool, fault: &str) -> Result<(), Fault> {
    if condition { Ok(()) } else { Err(fault.into()) }
}

/// From the left, over at least one number.
fn fold(numbers: &[f64], step: fn(f64, f64) -> f64) -> f64 {
    numbers[1..].iter().copied().fold(numbers[0], step)
}

fn divisor(number: f64) -> Result<f64, Fault> {
    require(number != 0.0, "divides by zero").map(|()| number)
}

fn modulo(x: f64, y: f64) -> f64 {
    let remainder = libm::fmod(x, y);
    let wraps = remainder != 0.0 && (remainder < 0.0) != (y < 0.0);
    if wraps { remainder + y } else { remainder.copysign(y) }
}

// `f64::min` and `max` may return either zero, and would hide a NaN.
fn min(a: f64, b: f64) -> f64 {
    if b < a || b.is_nan() { b } else { a }
}

fn max(a: f64, b: f64) -> f64 {
    if b > a || b.is_nan() { b } else { a }
}

fn saturate(x: f64) -> f64 {
    min(max(x, 0.0), 1.0)
}

fn lerp(from: f64, to: f64, t: f64) -> f64 {
    from + (to - from) * t
}

fn smoothstep(low: f64, high: f64, x: f64) -> f64 {
    let t = saturate((x - low) / (high - low));
    t * t * (3.0 - 2.0 * t)
}

fn not<'a>(arguments: &[Value<'a>]) -> Result<Value<'a>, Fault> {
    match &arguments[0] {
        Value::Bool(value) => Ok(Value::Bool(!value)),
        other => Err(other.mismatch("a boolean")),
    }
}

fn numeric_vector<'a>(arguments: &[Value<'a>]) -> Result<Value<'a>, Fault> {
    arguments.iter().try_for_each(|argument| argument.number().map(drop))?;
    Value::vector(arguments.to_vec())
}

fn vector(numbers: impl IntoIterator<Item = f64>) -> Result<Value<'static>, Fault> {
    Value::vector(numbers.into_iter().map(Value::Number).collect())
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).fold(0.0, |sum, (a, b)| sum + a * b)
}

fn length(v: &[f64]) -> f64 {
    libm::sqrt(dot(v, v))
}

fn distance(a: &[f64], b: &[f64]) -> Result<Value<'static>, Fault> {
    require(!a.is_empty(), "needs vectors that are not empty")?;
    Ok(Value::Number(length(&a.iter().zip(b).map(|(a, b)| a - b).collect::<Vec<_>>())))
}

fn cross(a: &[f64], b: &[f64]) -> Result<Value<'static>, Fault> {
    require(a.len() == 3, "needs vectors of 3 numbers")?;
    vector([(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]))
}

fn normalize(v: &[f64]) -> Result<Value<'static>, Fault> {
    let length = length(v);
    require(length != 0.0, "is given a vector of length 0")?;
    vector(v.iter().map(|x| x * (1.0 / length)))
}

fn reflect(incident: &[f64], normal: &[f64]) -> Result<Value<'static>, Fault> {
    let twice = 2.0 * dot(incident, normal);
    vector(incident.iter().zip(normal).map(|(i, n)| i - twice * n))
}

fn nth<'a>(items: &[Value<'a>], index: f64) -> Result<Value<'a>, Fault> {
    let item = items.get(index as usize).filter(|_| index >= 0.0 && index.fract() == 0.0);
    item.cloned().ok_or_else(|| format!("finds no element {index} among {}, counted from 0", items.len()))
}

/// 2⁵³: up to here, an f64 holds every integer.
const EXACT: f64 = (1u64 << 53) as f64;

/// 53 bits, from two rounds of the SplitMix64 finaliser.
fn hash(seed: f64, key: f64) -> f64 {
    let bits =
        |x: f64| if x.fract() == 0.0 && x.abs() < EXACT { x as i64 as u64 } else { canonical(x).to_bits() };
    let mix = |z: u64| {
        let z = (z ^ z >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let z = (z ^ z >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        z ^ z >> 31
    };
    (mix(bits(seed).wrapping_add(mix(bits(key)))) >> 11) as f64
}

fn random(seed: f64, key: f64) -> f64 {
    hash(seed, key) / EXACT
}

fn between(random: f64, lo: f64, hi: f64) -> Result<f64, Fault> {
    require(lo <= hi, "needs `lo` to be at most `hi`")?;
    Ok(lerp(lo, hi, random))
}

fn integer_between(random: f64, lo: f64, hi: f64) -> Result<f64, Fault> {
    require(lo.fract() == 0.0 && hi.fract() == 0.0 && lo <= hi, "needs whole numbers, `lo` at most `hi`")?;
    Ok(lo + libm::floor(random * (hi - lo + 1.0)))
}

fn random_bool<'a>(x: &[Value<'a>]) -> Result<Value<'a>, Fault> {
    Ok(Value::Bool(random(x[0].number()?, x[1].number()?) < saturate(x[2].number()?)))
}

fn random_choice<'a>(x: &[Value<'a>]) -> Result<Value<'a>, Fault> {
    let random = random(x[0].number()?, x[1].number()?);
    let items = x[2].items()?;
    require(!items.is_empty(), "needs a vector that is not empty")?;
    nth(items, libm::floor(random * items.len() as f64))
}
