//! The values of built-in functions that count, move, pack or reinterpret bits.

use half::f16;

use crate::types::Scalar;
use crate::value::{Number, Value};

/// One component of the result of a function on integers. Offsets and counts are known to be in range.
pub fn component(name: &str, scalar: Scalar, arguments: &[Number]) -> Option<Number> {
    let arguments: Vec<_> = arguments.iter().map(|number| number.integer()).collect();
    let bits = arguments[0] as u32;
    let mask = |count: i64| (1_i64 << count.min(32)) - 1;
    let result = match (name, &arguments[..]) {
        ("countLeadingZeros", _) => bits.leading_zeros().into(),
        ("countTrailingZeros", _) => bits.trailing_zeros().into(),
        ("countOneBits", _) => bits.count_ones().into(),
        ("reverseBits", _) => bits.reverse_bits().into(),
        ("firstTrailingBit", [0]) => -1,
        ("firstTrailingBit", _) => bits.trailing_zeros().into(),
        ("firstLeadingBit", &[value]) => {
            (if value < 0 { !bits } else { bits }).checked_ilog2().map_or(-1, i64::from)
        }
        ("extractBits", &[value, offset, count]) => {
            let field = (value >> offset.min(32)) & mask(count);
            if scalar == Scalar::I32 { signed(field, count.min(32) as u32) } else { field }
        }
        ("insertBits", &[value, field, offset, count]) => {
            let offset = offset.min(32);
            let mask = mask(count);
            value & !(mask << offset) | (field & mask) << offset
        }
        ("dot4U8Packed" | "dot4I8Packed", &[a, b]) => {
            let bytes = |word: i64| fields(word as u32, 4, scalar == Scalar::I32);
            bytes(a).zip(bytes(b)).map(|(a, b)| a * b).sum()
        }
        _ => return None,
    };
    Some(Number::wrapped(result, scalar))
}

/// A field of `width` bits, read in two's complement.
fn signed(field: i64, width: u32) -> i64 {
    if width > 0 && field >> (width - 1) == 1 { field - (1 << width) } else { field }
}

/// `word` cut into `count` equal fields, lowest first.
fn fields(word: u32, count: u32, is_signed: bool) -> impl Iterator<Item = i64> {
    let width = 32 / count;
    let unsigned = (0..count).map(move |index| i64::from(word >> (index * width)) & ((1 << width) - 1));
    unsigned.map(move |field| if is_signed { signed(field, width) } else { field })
}

/// The integer that stands for 1 in a normalised field of `width` bits.
fn unit(name: &str, width: u32) -> f64 {
    f64::from((1_u32 << (width - u32::from(name.ends_with("snorm")))) - 1)
}

pub fn pack(name: &str, numbers: &[Number]) -> Option<Number> {
    let width = 32 / numbers.len() as u32;
    let field = |number: Number| {
        let normalised = |low: f64| {
            let scaled = number.float().clamp(low, 1.0) as f32 * unit(name, width) as f32;
            (0.5 + scaled).floor() as i64
        };
        Some(match name {
            "pack4xI8" | "pack4xU8" => number.integer(),
            "pack4xI8Clamp" => number.integer().clamp(-128, 127),
            "pack4xU8Clamp" => number.integer().min(255),
            "pack2x16float" => bits_of(number.convert(Scalar::F32, Scalar::F16)?, Scalar::F16).into(),
            _ => normalised(if name.ends_with("snorm") { -1.0 } else { 0.0 }),
        })
    };
    let add = |word: i64, &number| Some(word << width | field(number)? & ((1 << width) - 1));
    numbers.iter().rev().try_fold(0, add).map(Number::Integer)
}

pub fn unpack(name: &str, word: u32) -> Option<Value> {
    let count = if name.starts_with("unpack4") { 4 } else { 2 };
    let number = |field: i64| match name {
        "unpack4xI8" | "unpack4xU8" => Some(Number::Integer(field)),
        "unpack2x16float" => from_bits(field as u32, Scalar::F16),
        _ => Number::rounded((field as f64 / unit(name, 32 / count)).max(-1.0), Scalar::F32),
    };
    fields(word, count, name.ends_with("snorm") || name == "unpack4xI8").map(number).collect()
}

fn bits_of(number: Number, scalar: Scalar) -> u32 {
    match scalar {
        Scalar::F32 => (number.float() as f32).to_bits(),
        Scalar::F16 => f16::from_f64(number.float()).to_bits().into(),
        _ => number.integer() as u32,
    }
}

fn from_bits(bits: u32, scalar: Scalar) -> Option<Number> {
    match scalar {
        Scalar::F32 => Number::rounded(f32::from_bits(bits).into(), scalar),
        Scalar::F16 => Number::rounded(f16::from_bits(bits as u16).into(), scalar),
        _ => Some(Number::wrapped(bits.into(), scalar)),
    }
}

/// The bytes of `value`, read as numbers of another type.
pub fn bitcast(value: &Value, from: Scalar, to: Scalar) -> Option<Value> {
    let bytes_of =
        |number: &Number| bits_of(*number, from).to_le_bytes().into_iter().take(from.bytes() as usize);
    let bytes: Vec<_> = value.numbers().iter().flat_map(bytes_of).collect();
    let word = |bytes: &[u8]| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
    bytes.chunks(to.bytes() as usize).map(|bytes| from_bits(word(bytes), to)).collect()
}
