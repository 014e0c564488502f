//! What the `print_` functions read: the font, and strings.
//!
//! WGSL has no strings, so a constant's name spells one: `TEXT_Game_over` is "Game over".

/// The printable ASCII characters in order, each 5 dots by 8, in blocks with a blank line between them.
const FONT: &str = include_str!("font.txt");
/// The most characters in a string. `print_text` takes them four to a word.
pub const MOST_CHARACTERS: usize = 32;

/// The declaration of `_glyphs`, which gives the characters `2 * pair` and the next, counted from the space.
/// A character is two words of four rows each, with its top left dot in the lowest bit.
///
/// It selects rather than indexes, because drivers copy a constant array at each call: with forty calls,
/// lavapipe takes minutes to build the pipeline.
pub fn font() -> String {
    let mut words = Vec::new();
    for block in FONT.split("\n\n") {
        let rows: Vec<Vec<&str>> = block.lines().map(|line| line.split_whitespace().collect()).collect();
        for character in 0..rows[0].len() {
            for half in rows.chunks(4) {
                let dots = half.iter().flat_map(|row| row[character].chars());
                words.push(dots.rev().fold(0, |word, dot| word << 1 | u32::from(dot == '#')));
            }
        }
    }
    words.resize(words.len().next_multiple_of(4), 0);
    let choose = |(pair, words)| format!("dots = select(dots, vec4u({}), pair == {pair});", list(words));
    let choices: String = words.chunks(4).enumerate().map(choose).collect();
    format!("fn _glyphs(pair: u32) -> vec4u {{ var dots = vec4u(0); {choices} return dots; }}")
}

/// What a name such as `TEXT_Game_over` spells, with `_` still standing for a space.
pub fn spelled_by(name: &str) -> Option<&str> {
    name.strip_prefix("TEXT_")
}

/// The declaration of the constant `name`, unless `text` is too long or is not ASCII.
pub fn string(name: &str, text: &str) -> Option<String> {
    if text.len() > MOST_CHARACTERS || !text.is_ascii() {
        return None;
    }
    let mut bytes = [0; MOST_CHARACTERS];
    bytes[..text.len()].copy_from_slice(text.replace('_', " ").as_bytes());
    let words: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    Some(format!("\nconst {name}=array<u32,{}>({});", words.len(), list(&words)))
}

fn list(words: &[u32]) -> String {
    words.iter().map(u32::to_string).collect::<Vec<_>>().join(",")
}
