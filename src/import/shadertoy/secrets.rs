//! Removes the ids of shaders that are not public. Whoever knows the id of an unlisted shader can open it.

use std::collections::HashSet;

/// What replaces an id or an address. It is an identifier, so it is harmless even outside a comment.
const PLACEHOLDER: &str = "unlisted";
/// Shadertoy's ids have this many letters and digits. A shorter word is no secret, and may well be a variable.
const ID_LENGTH: usize = 6;
/// What may come before the id in the address of a shader, from right to left. Each part has alternatives.
const ADDRESS: [&[&str]; 4] =
    [&["/view/", "/embed/", "/api/v1/shaders/"], &["shadertoy.com"], &["www."], &["https://", "http://"]];

pub struct Secrets(HashSet<String>);

impl Secrets {
    pub fn new<'a>(ids: impl IntoIterator<Item = &'a str>) -> Self {
        Self(ids.into_iter().filter(|id| id.len() >= ID_LENGTH).map(String::from).collect())
    }

    /// `text` with the placeholder in place of each of the ids, and of the address before it.
    pub fn hide(&self, text: &str) -> String {
        let is_separator = |c: char| !c.is_ascii_alphanumeric();
        let mut hidden = String::with_capacity(text.len());
        for piece in text.split_inclusive(is_separator) {
            let word = piece.trim_end_matches(is_separator);
            if self.0.contains(word) {
                hidden.truncate(without_address(&hidden).len());
                hidden += PLACEHOLDER;
                hidden += &piece[word.len()..];
            } else {
                hidden += piece;
            }
        }
        hidden
    }
}

/// Removes the start of a shader's address, such as `shadertoy.com/view/`, from the end of `before`.
fn without_address(mut before: &str) -> &str {
    for alternatives in ADDRESS {
        before = alternatives.iter().find_map(|part| before.strip_suffix(part)).unwrap_or(before);
    }
    before
}

#[cfg(test)]
mod tests {
    use super::Secrets;

    #[test]
    fn an_id_goes_with_its_address_and_nothing_else_changes() {
        let secrets = Secrets::new(["Ab3dEf", "x"]);
        let text = "// é https://www.shadertoy.com/view/Ab3dEf, shadertoy.com/embed/Ab3dEf?gui\r\nint x, Ab3dEfg; //Ab3dEf";
        assert_eq!(secrets.hide(text), "// é unlisted, unlisted?gui\r\nint x, Ab3dEfg; //unlisted");
        let other = "https://www.shadertoy.com/view/Zz9yXx";
        assert_eq!(secrets.hide(other), other);
    }
}
