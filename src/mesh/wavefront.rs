//! The lines, numbers and names that OBJ files and their material libraries have in common.

/// How Microsoft's C library used to print NaN and infinity.
const WINDOWS_NON_NUMBERS: [&str; 4] = ["1.#IND", "1.#INF", "1.#QNAN", "1.#SNAN"];

/// The lines of a file, however they end.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.trim_start_matches('\u{feff}').lines().flat_map(|line| line.split('\r'))
}

/// A line of numbers up to its comment.
pub fn without_comment(line: &str) -> &str {
    let is_comment = |at: &usize| {
        let word = line.get(at.saturating_sub(2)..).unwrap_or_default();
        !WINDOWS_NON_NUMBERS.iter().any(|start| word.starts_with(start))
    };
    &line[..line.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(line.len())]
}

/// A line that ends in a name or a path, up to its comment. A `#` may be a part of either, as in `#ff0000` and in
/// 3ds Max's `Material #25` and `Map #1.png`. So it starts a comment only after a file's extension, or as a word
/// of its own, or at the start of a later word if no digit follows.
pub fn without_comment_after_name(line: &str) -> &str {
    let line = line.trim();
    let keyword = line.split_whitespace().next().unwrap_or_default();
    let name_start = line.len() - line[keyword.len()..].trim_start().len();
    let is_comment = |&at: &usize| {
        let (before, after) = (&line[..at], &line[at + 1..]);
        if at == 0 || ends_in_extension(before.trim_end().trim_end_matches('"')) {
            return true;
        }
        if at == name_start {
            return after.is_empty() || after.starts_with(char::is_whitespace);
        }
        before.ends_with(char::is_whitespace) && !after.starts_with(|c: char| c.is_ascii_digit())
    };
    line[..line.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(line.len())].trim_end()
}

/// Whether `text` ends in a point and three or four letters.
fn ends_in_extension(text: &str) -> bool {
    let stem = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    stem.ends_with('.') && (3..=4).contains(&(text.len() - stem.len()))
}

/// A number as C prints it in any locale: it may have a decimal comma, and may not be finite.
pub fn number(word: &str) -> Option<f64> {
    word.parse().ok().or_else(|| {
        let unsigned = word.trim_start_matches(['-', '+']);
        if unsigned.starts_with("nan(") || WINDOWS_NON_NUMBERS.iter().any(|start| unsigned.starts_with(start))
        {
            return Some(f64::NAN);
        }
        word.trim_end_matches(',').replacen(',', ".", 1).parse().ok()
    })
}
