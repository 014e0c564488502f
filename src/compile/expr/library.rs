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
    /// What it gives, in Markdown, for editors and the reference.
    pub meaning: &'static str,
}

impl Function {
    const fn means(self, meaning: &'static str) -> Self {
        Self { meaning, ..self }
    }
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

pub(super) const MANY: usize = usize::MAX;

const fn plain(name: &'static str, arity: RangeInclusive<usize>, body: Body) -> Function {
    Function { name, arity, labels: &[], body, meaning: "" }
}

const fn unary(name: &'static str, body: fn(f64) -> f64) -> Function {
    plain(name, 1..=1, Body::Unary(body))
}

const fn labelled(name: &'static str, labels: &'static [&'static str], body: Body) -> Function {
    Function { name, arity: labels.len()..=labels.len(), labels, body, meaning: "" }
}

const AS_IN_WGSL: &str = "As in WGSL.";
const TRIGONOMETRY: &str = "As in WGSL: angles are in radians.";
const ORDER: &str = "Compares two numbers.";
const EQUALITY: &str = "Compares any two values. Vectors compare by element.";
const LOGIC: &str = "Stops at the value that decides, and gives it.";

pub(super) static FUNCTIONS: &[Function] = &[
    plain("+", 0..=MANY, Scalar(|x| Ok(if x.is_empty() { 0.0 } else { fold(x, |a, b| a + b) })))
        .means("The sum."),
    plain("*", 0..=MANY, Scalar(|x| Ok(x.iter().product()))).means("The product."),
    plain("-", 1..=MANY, Scalar(|x| Ok(if let [only] = x { -only } else { fold(x, |a, b| a - b) })))
        .means("The first less the rest. It negates a single number."),
    plain("/", 2..=MANY, Scalar(|x| x[1..].iter().try_fold(x[0], |a, &b| Ok(a / divisor(b)?))))
        .means("The first over the rest. Dividing by zero is an error."),
    labelled("mod", &["x", "y"], Scalar(|x| Ok(modulo(x[0], divisor(x[1])?))))
        .means("The remainder, with the sign of *y*: `(mod -1 4)` is 3."),
    plain("min", 1..=MANY, Scalar(|x| Ok(fold(x, min)))).means("The least."),
    plain("max", 1..=MANY, Scalar(|x| Ok(fold(x, max)))).means("The greatest."),
    unary("abs", f64::abs).means(AS_IN_WGSL),
    unary("sign", |x| if x == 0.0 { 0.0 } else { x.signum() }).means(AS_IN_WGSL),
    unary("floor", libm::floor).means(AS_IN_WGSL),
    unary("ceil", libm::ceil).means(AS_IN_WGSL),
    unary("round", libm::round).means("The nearest whole number: `(round -2.5)` is −3."),
    unary("fract", |x| x - libm::floor(x)).means(AS_IN_WGSL),
    unary("sqrt", libm::sqrt).means(AS_IN_WGSL),
    labelled("pow", &["base", "exp"], Scalar(|x| Ok(libm::pow(x[0], x[1])))).means(AS_IN_WGSL),
    unary("sin", libm::sin).means(TRIGONOMETRY),
    unary("cos", libm::cos).means(TRIGONOMETRY),
    unary("tan", libm::tan).means(TRIGONOMETRY),
    unary("asin", libm::asin).means(TRIGONOMETRY),
    unary("acos", libm::acos).means(TRIGONOMETRY),
    unary("atan", libm::atan).means(TRIGONOMETRY),
    labelled("atan2", &["y", "x"], Scalar(|x| Ok(libm::atan2(x[0], x[1])))).means(TRIGONOMETRY),
    unary("radians", |x| x * (PI / 180.0)).means(TRIGONOMETRY),
    unary("degrees", |x| x * (180.0 / PI)).means(TRIGONOMETRY),
    plain("pi", 0..=0, Scalar(|_| Ok(PI))).means("π or 2π, written as a call: `(pi)`."),
    plain("tau", 0..=0, Scalar(|_| Ok(TAU))).means("π or 2π, written as a call: `(pi)`."),
    labelled("clamp", &["x", "lo", "hi"], Scalar(|x| Ok(min(max(x[0], x[1]), x[2])))).means(AS_IN_WGSL),
    unary("saturate", saturate).means(AS_IN_WGSL),
    labelled("lerp", &["from", "to", "t"], Scalar(|x| Ok(lerp(x[0], x[1], x[2])))).means("As WGSL's `mix`."),
    labelled("step", &["edge", "x"], Scalar(|x| Ok(if x[1] < x[0] { 0.0 } else { 1.0 }))).means(AS_IN_WGSL),
    labelled("smoothstep", &["low", "high", "x"], Scalar(|x| Ok(smoothstep(x[0], x[1], x[2]))))
        .means(AS_IN_WGSL),
    plain("<", 2..=2, Compare(f64::lt)).means(ORDER),
    plain(">", 2..=2, Compare(f64::gt)).means(ORDER),
    plain("<=", 2..=2, Compare(f64::le)).means(ORDER),
    plain(">=", 2..=2, Compare(f64::ge)).means(ORDER),
    plain("=", 2..=2, Body::Equal(true)).means(EQUALITY),
    plain("!=", 2..=2, Body::Equal(false)).means(EQUALITY),
    plain("not", 1..=1, General(not)).means("The opposite of a boolean."),
    plain("and", 0..=MANY, Body::Until(false)).means(LOGIC),
    plain("or", 0..=MANY, Body::Until(true)).means(LOGIC),
    plain("if", 2..=3, Body::If).means("`(if test a b)`. `b` defaults to `nil`."),
    plain("cond", 0..=MANY, Body::Cond)
        .means("`(cond test a test b …)`. The first test to pass picks its value."),
    plain("let", 2..=2, Body::Let).means("`(let [a 2 b (+ a 1)] body)` names values for its body."),
    labelled("vec2", &["x", "y"], General(numeric_vector)).means("The same as `[x y …]`."),
    labelled("vec3", &["x", "y", "z"], General(numeric_vector)).means("The same as `[x y …]`."),
    labelled("vec4", &["x", "y", "z", "w"], General(numeric_vector)).means("The same as `[x y …]`."),
    labelled("dot", &["a", "b"], Geometry(|v| Ok(Value::Number(dot(&v[0], &v[1]))))).means(AS_IN_WGSL),
    labelled("distance", &["a", "b"], Geometry(|v| distance(&v[0], &v[1]))).means(AS_IN_WGSL),
    labelled("cross", &["a", "b"], Geometry(|v| cross(&v[0], &v[1]))).means(AS_IN_WGSL),
    plain("length", 1..=1, Geometry(|v| Ok(Value::Number(length(&v[0]))))).means(AS_IN_WGSL),
    plain("normalize", 1..=1, Geometry(|v| normalize(&v[0]))).means(AS_IN_WGSL),
    labelled("reflect", &["i", "n"], Geometry(|v| reflect(&v[0], &v[1]))).means(AS_IN_WGSL),
    labelled("nth", &["v", "i"], General(|x| nth(x[0].items()?, x[1].number()?)))
        .means("Element *i* of the vector *v*, counted from 0."),
    plain("count", 1..=1, General(|x| Ok(Value::Number(x[0].items()?.len() as f64))))
        .means("The number of elements in a vector."),
    plain("map", 3..=3, Body::Each(Each::Map))
        .means("`(map [x] vector body)`: the value of the body for each element."),
    plain("filter", 3..=3, Body::Each(Each::Filter))
        .means("`(filter [x] vector test)`: the elements that pass."),
    plain("any", 3..=3, Body::Each(Each::Until(true)))
        .means("`(any [x] vector test)`: whether some element passes."),
    plain("all", 3..=3, Body::Each(Each::Until(false)))
        .means("`(all [x] vector test)`: whether every element passes."),
    plain("fold", 4..=4, Body::Fold)
        .means("`(fold [total x] start vector body)`: the body gives each next total."),
    labelled("hash", &["seed", "key"], Scalar(|x| Ok(hash(x[0], x[1]))))
        .means("A 53-bit integer. Equal arguments give equal results, here and in each `rand` function."),
    labelled("rand01", &["seed", "key"], Scalar(|x| Ok(random(x[0], x[1]))))
        .means("A fraction from 0 to below 1."),
    labelled("rand-range", &["seed", "key", "lo", "hi"], Scalar(|x| between(random(x[0], x[1]), x[2], x[3])))
        .means("A number from *lo* to below *hi*."),
    labelled(
        "rand-int",
        &["seed", "key", "lo", "hi"],
        Scalar(|x| integer_between(random(x[0], x[1]), x[2], x[3])),
    )
    .means("A whole number from *lo* to *hi*, both included."),
    labelled("rand-bool", &["seed", "key", "p"], General(random_bool)).means("True with probability *p*."),
    labelled("rand-choice", &["seed", "key", "v"], General(random_choice)).means("An element of *v*."),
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
    let item = if index >= 0.0 && index.fract() == 0.0 { items.get(index as usize) } else { None };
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
