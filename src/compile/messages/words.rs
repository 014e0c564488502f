//! Pieces of English for messages.

/// "`a`, `b` or `c`", cut short if it is long.
pub fn one_of<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    list(words, "or")
}

/// "`a`, `b` and `c`", cut short if it is long.
pub fn all_of<S: AsRef<str>>(words: impl IntoIterator<Item = S>) -> String {
    list(words, "and")
}

fn list<S: AsRef<str>>(words: impl IntoIterator<Item = S>, conjunction: &str) -> String {
    const SHOWN: usize = 25;
    let mut words: Vec<_> =
        words.into_iter().take(SHOWN + 1).map(|word| format!("`{}`", word.as_ref())).collect();
    let last = words.pop().unwrap_or_default();
    match words.len() {
        0 => last,
        SHOWN => format!("{} {conjunction} others", words.join(", ")),
        _ => format!("{} {conjunction} {last}", words.join(", ")),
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
