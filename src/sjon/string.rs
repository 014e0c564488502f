//! Reads and writes string literals, and maps an offset in a value back to its literal.

use std::ops::Range;

/// Opens and closes a string that has no escapes.
pub(super) const RAW: &str = "\"\"\"";

/// The length of the literal that opens `text`, quotes included, if it is closed.
pub(super) fn length(text: &str) -> Option<usize> {
    if let Some(body) = text.strip_prefix(RAW) {
        return body.find(RAW).map(|length| length + 2 * RAW.len());
    }
    let mut at = 1;
    loop {
        match text.as_bytes().get(at)? {
            b'"' => return Some(at + 1),
            b'\\' => at += 2,
            _ => at += 1,
        }
    }
}

/// The value of a closed literal, or where its first bad escape is.
pub(super) fn read(literal: &str) -> Result<Box<str>, Range<usize>> {
    if literal.starts_with(RAW) {
        return Ok(literal[RAW.len()..literal.len() - RAW.len()].into());
    }
    let mut value = String::with_capacity(literal.len());
    let mut rest = &literal[1..literal.len() - 1];
    while let Some(backslash) = rest.find('\\') {
        value.push_str(&rest[..backslash]);
        rest = &rest[backslash..];
        let Some((character, length)) = escape(rest) else {
            let start = literal.len() - 1 - rest.len();
            return Err(start..start + rest.chars().take(2).map(char::len_utf8).sum::<usize>());
        };
        value.push(character);
        rest = &rest[length..];
    }
    value.push_str(rest);
    Ok(value.into())
}

/// The character for the escape that opens `text`, and the escape's length.
fn escape(text: &str) -> Option<(char, usize)> {
    match text.as_bytes() {
        [b'\\', b'\\', ..] => Some(('\\', 2)),
        [b'\\', b'"', ..] => Some(('"', 2)),
        [b'\\', b'n', ..] => Some(('\n', 2)),
        [b'\\', b't', ..] => Some(('\t', 2)),
        [b'\\', b'r', ..] => Some(('\r', 2)),
        [b'\\', b'u', b'{', rest @ ..] => {
            let digits = rest.iter().take(6).take_while(|byte| byte.is_ascii_hexdigit()).count();
            let character = char::from_u32(u32::from_str_radix(&text[3..3 + digits], 16).ok()?)?;
            (rest.get(digits) == Some(&b'}')).then_some((character, digits + 4))
        }
        _ => None,
    }
}

/// Maps a byte offset in a string's value to one in its `literal`, quotes included. A byte that an
/// escape gave maps to the backslash, and anything past the value to the closing quote.
pub fn string_offset(literal: &str, offset: usize) -> usize {
    if literal.starts_with(RAW) {
        return offset.saturating_add(RAW.len()).min(literal.len() - RAW.len());
    }
    let Some(mut rest) = literal.get(1..literal.len().saturating_sub(1)) else { return 0 };
    let mut left = offset;
    while let Some(first) = rest.chars().next() {
        let (character, written) = escape(rest).unwrap_or((first, first.len_utf8()));
        let Some(fewer) = left.checked_sub(character.len_utf8()) else { break };
        (left, rest) = (fewer, &rest[written..]);
    }
    literal.len() - 1 - rest.len()
}

/// Whether `value` should go between triple quotes: it has several lines, would read back unchanged, and has no
/// control character that needs an escape.
pub(super) fn suits_raw(value: &str) -> bool {
    let is_plain = |(at, character): (usize, char)| {
        !character.is_control() || matches!(character, '\t' | '\n') || value[at..].starts_with("\r\n")
    };
    value.contains('\n')
        && !value.contains(RAW)
        && !value.ends_with('"')
        && value.char_indices().all(is_plain)
}

pub fn write(value: &str) -> String {
    if suits_raw(value) {
        return [RAW, value, RAW].concat();
    }
    let mut literal = String::from('"');
    for character in value.chars() {
        match character {
            '\\' | '"' | '\n' | '\t' | '\r' => literal.extend(character.escape_default()),
            _ if character.is_control() => literal.extend(character.escape_unicode()),
            _ => literal.push(character),
        }
    }
    literal + "\""
}
