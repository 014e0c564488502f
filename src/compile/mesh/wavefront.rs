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

/// A line that ends in a name or a path, up to its comment. A `#` may be a part of either, as in 3ds Max's
/// `Material #25` and `Map #1.png`, so it starts a comment only after a file's extension, or after a space
/// and before anything but a digit.
pub fn without_comment_after_name(line: &str) -> &str {
    let is_comment = |at: &usize| {
        let (before, after) = (&line[..*at], &line[at + 1..]);
        let extension = before.trim_end().trim_end_matches('"').rsplit_once('.').map_or("", |(_, end)| end);
        let follows_file =
            (3..=4).contains(&extension.len()) && extension.bytes().all(|c| c.is_ascii_alphabetic());
        let starts_word = before.is_empty() || before.ends_with(char::is_whitespace);
        follows_file || starts_word && !after.starts_with(|c: char| c.is_ascii_digit())
    };
    line[..line.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(line.len())].trim()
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
