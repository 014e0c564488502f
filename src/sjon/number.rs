//! Reads and writes the tokens that start with a digit: numbers, quantities, dates and times.

use std::borrow::Cow;

use super::Kind;

/// Why a token has no value, and what to write instead.
pub(super) type Malformed = (&'static str, &'static str);

/// Reads the token at the start of `text`, which opens with a digit or with `-` and a digit.
/// Returns its length, even if it is malformed.
pub(super) fn read(text: &str) -> (usize, Result<Kind, Malformed>) {
    if let Some(token) = date_or_time(text) {
        return token;
    }
    let bytes = text.as_bytes();
    let sign = usize::from(text.starts_with('-'));
    if let [b'0', b'x' | b'X', ..] = bytes[sign..] {
        return hexadecimal(text, sign);
    }

    let whole = digits_end(bytes, sign, 10);
    let mut end = whole;
    if bytes.get(end) == Some(&b'.') {
        end = digits_end(bytes, end + 1, 10);
    }
    if bytes[end - 1] != b'.' {
        match bytes[end..] {
            [b'e' | b'E', b'0'..=b'9', ..] => end = digits_end(bytes, end + 1, 10),
            [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => end = digits_end(bytes, end + 2, 10),
            [b'e' | b'E', b'+' | b'-', ..] => {
                return (end + 2, Err(("this exponent has no digits", "write it like `1e-3`")));
            }
            _ => {}
        }
    }

    let unit = &text[end..unit_end(bytes, end)];
    let digits = without_underscores(&text[..end]);
    let is_long_integer = end == whole && unit.is_empty() && digits.len() >= 20;
    let kind = match digits.parse::<f64>() {
        _ if is_long_integer && digits.parse::<u64>().is_err() && digits.parse::<i64>().is_err() => {
            Err(TOO_WIDE)
        }
        Ok(value) if value.is_finite() && unit.is_empty() => Ok(Kind::Number(value)),
        Ok(value) if value.is_finite() => Ok(Kind::Quantity(value, unit.into())),
        _ => Err(("this number is too large", "the largest is about `1.79e308`")),
    };
    (end + unit.len(), kind)
}

const TOO_WIDE: Malformed =
    ("this integer does not fit in 64 bits", "write a larger number with an exponent, like `1e20`");

fn hexadecimal(text: &str, sign: usize) -> (usize, Result<Kind, Malformed>) {
    let start = sign + 2;
    let end = digits_end(text.as_bytes(), start, 16);
    if end == start {
        return (end, Err(("`0x` has no digits after it", "write a hexadecimal number like `0xFF`")));
    }
    let kind = match u64::from_str_radix(&without_underscores(&text[start..end]), 16) {
        Ok(value) if sign == 0 => Ok(Kind::Number(value as f64)),
        Ok(value) if value <= i64::MIN.unsigned_abs() => Ok(Kind::Number(-(value as f64))),
        _ => Err(TOO_WIDE),
    };
    (end, kind)
}

/// The end of the digits at `start`. Underscores may follow the first.
fn digits_end(bytes: &[u8], start: usize, radix: u32) -> usize {
    let mut end = start;
    while bytes.get(end).is_some_and(|&byte| char::from(byte).is_digit(radix) || byte == b'_' && end > start)
    {
        end += 1;
    }
    end
}

fn unit_end(bytes: &[u8], start: usize) -> usize {
    let mut end = start;
    loop {
        match bytes[end..] {
            [b'%', ..] if end == start => return end + 1,
            [letter, ..] if letter.is_ascii_alphabetic() => end += 1,
            [b'-', letter, ..] if end > start && letter.is_ascii_alphabetic() => end += 2,
            _ => return end,
        }
    }
}

fn without_underscores(digits: &str) -> Cow<'_, str> {
    if digits.as_bytes().contains(&b'_') { digits.replace('_', "").into() } else { digits.into() }
}

fn date_or_time(text: &str) -> Option<(usize, Result<Kind, Malformed>)> {
    let bytes = text.as_bytes();
    if bytes.get(4) != Some(&b'-') && bytes.get(2) != Some(&b':') {
        return None;
    }
    let fits = |shape: &&str| {
        let agree =
            |(want, &byte): (u8, &u8)| if want == b'D' { byte.is_ascii_digit() } else { byte == want };
        bytes.len() >= shape.len() && shape.bytes().zip(bytes).all(agree)
    };
    let shape = ["DDDD-DD-DD", "DD:DD:DD.DDD", "DD:DD:DD"].into_iter().find(fits)?;
    let field = |at: usize| (bytes[at] - b'0') * 10 + (bytes[at + 1] - b'0');
    let exists = if shape.contains('-') {
        (1..=12).contains(&field(5)) && (1..=31).contains(&field(8))
    } else {
        field(0) < 24 && field(3) < 60 && field(6) < 60
    };
    let kind = exists.then(|| Kind::Date(text[..shape.len()].into()));
    Some((shape.len(), kind.ok_or(("there is no such date or time", "put spaces between separate numbers"))))
}

/// The `f64` with the fewest digits that rounds to `number`: 0.1 rather than 0.10000000149011612.
pub fn widen(number: f32) -> f64 {
    match number.to_string().parse::<f64>() {
        // A document's numbers are read as `f64` first, and for a few of them rounding twice gives another `f32`.
        Ok(short) if short as f32 == number => short,
        _ => number.into(),
    }
}

/// The shortest digits that read back as `value`, with an exponent only where that saves a lot.
pub(super) fn write(value: f64) -> String {
    // Sizes, counts and masks stay plain however round they are.
    if value == 0.0 || (1e-4..1e10).contains(&value.abs()) {
        return value.to_string();
    }
    let plain = value.to_string();
    let exponent = format!("{value:e}");
    // The lexer refuses plain digits that do not fit in 64 bits, so large numbers need the exponent.
    if value.abs() >= 1e18 || exponent.len() + 3 <= plain.len() { exponent } else { plain }
}

pub(super) fn write_quantity(value: f64, unit: &str) -> String {
    // Such a unit could be read as an exponent, or as the `x` of `0x`. Writing a real exponent before it prevents that.
    let ambiguous = matches!(unit.as_bytes(), [b'x' | b'X', ..] | [b'e' | b'E', b'-', ..]);
    if ambiguous { format!("{value:e}{unit}") } else { write(value) + unit }
}
