//! Pieces of English for messages.

/// "`a`, `b` or `c`", cut short if it is long.
pub fn one_of<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    const SHOWN: usize = 25;
    let mut words: Vec<_> =
        words.into_iter().take(SHOWN + 1).map(|word| format!("`{}`", word.as_ref())).collect();
    let last = if words.len() > SHOWN { words.pop().map(|_| "others".into()) } else { words.pop() };
    match (words.join(", "), last.unwrap_or_default()) {
        (rest, last) if rest.is_empty() => last,
        (rest, last) => format!("{rest} or {last}"),
    }
}

/// "a `buffer`" or "an `entry`".
pub fn a(word: &str) -> String {
    format!("{} `{word}`", if word.starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" })
}

/// "1 target" or "2 targets".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
