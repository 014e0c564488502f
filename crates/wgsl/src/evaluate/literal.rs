//! Reads WGSL's numeric literals.

use crate::types::Scalar;
use crate::value::Number;

/// The type of a literal, and its value unless the type cannot hold that. `None` if it is malformed.
pub fn read(text: &str) -> Option<(Scalar, Option<Number>)> {
    let hex = text.strip_prefix("0x").or_else(|| text.strip_prefix("0X"));
    let body = hex.unwrap_or(text);
    // In a hexadecimal number, `f` is a digit until the exponent has begun.
    let takes_float_suffix = hex.is_none() || body.contains(['p', 'P']);
    let suffixed = body.split_at_checked(body.len().checked_sub(1)?).and_then(|(digits, suffix)| {
        Some((digits, Scalar::of_suffix(suffix).filter(|scalar| scalar.is_integer() || takes_float_suffix)?))
    });
    let digits = suffixed.map_or(body, |(digits, _)| digits);
    let radix = if hex.is_some() { 16 } else { 10 };
    let is_whole = !digits.is_empty() && digits.chars().all(|digit| digit.is_digit(radix));
    if is_whole && hex.is_none() && digits.len() > 1 && digits.starts_with('0') {
        return None;
    }
    let unsuffixed = if is_whole { Scalar::AbstractInt } else { Scalar::AbstractFloat };
    let scalar = suffixed.map_or(unsuffixed, |(_, scalar)| scalar);
    let number = match (scalar.is_integer(), hex) {
        (true, _) if !is_whole => return None,
        (true, _) => i64::from_str_radix(digits, radix).ok().map(Number::Integer),
        (false, Some(_)) => Some(Number::Float(hex_float(digits)?)),
        (false, None) => Some(Number::Float(digits.parse().ok()?)),
    };
    let converted = number.and_then(|number| number.convert(Scalar::AbstractInt, scalar));
    // A hexadecimal float is not rounded.
    Some((scalar, converted.filter(|_| hex.is_none() || converted == number)))
}

fn hex_float(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once(['p', 'P']).unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let mut digits = whole.chars().chain(fraction.chars());
    let mantissa = digits.try_fold(0.0, |sum, digit| Some(sum * 16.0 + f64::from(digit.to_digit(16)?)))?;
    let exponent = f64::from(exponent.parse::<i32>().ok()?) - 4.0 * fraction.len() as f64;
    // Two steps, since the scale alone may be out of range where the product is not.
    let half = (exponent / 2.0).floor();
    Some(if mantissa == 0.0 { 0.0 } else { mantissa * half.exp2() * (exponent - half).exp2() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn literals_have_their_types_and_values() {
        let float = |scalar, value| Some((scalar, Some(Number::Float(value))));
        assert_eq!(read("0x1f"), Some((Scalar::AbstractInt, Some(Number::Integer(31)))));
        assert_eq!(read("0x1.8p+1f"), float(Scalar::F32, 3.0));
        assert_eq!(read("0x.f"), float(Scalar::AbstractFloat, 0.9375));
        assert_eq!(read("01.5e1"), float(Scalar::AbstractFloat, 15.0));
        assert_eq!(read("2h"), float(Scalar::F16, 2.0));
        assert_eq!(read("2147483648i"), Some((Scalar::I32, None)));
        assert_eq!(read("1e999"), Some((Scalar::AbstractFloat, None)));
        for malformed in ["017", "01f", "1.5u", "1lf", "0x", "1e"] {
            assert_eq!(read(malformed), None, "{malformed}");
        }
    }
}
