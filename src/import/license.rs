//! Finds the licence that a shader's author has stated.
//!
//! Only the description and the comments at the top of a tab count. One further down mostly belongs to a borrowed
//! function. Even there a licence may be named in passing, as in "the colours are from a public domain
//! painting". So a name counts only if every other word of its clause is in [`STATEMENT_WORDS`], and the same holds
//! for the earlier clauses of its sentence.

/// What Shadertoy's terms give a shader that states none.
pub const DEFAULT: &str = "CC BY-NC-SA 3.0";

/// Words that name a licence, and its name. They are matched against the result of [`words`].
const NAMED: [(&str, &str); 24] = [
    ("cc0", "CC0 1.0"),
    ("publicdomain zero", "CC0 1.0"),
    ("unlicense", "The Unlicense"),
    ("unencumbered software", "The Unlicense"),
    ("public domain", "Public domain"),
    ("mit", "MIT"),
    ("permission is hereby granted free of charge", "MIT"),
    ("wtfpl", "WTFPL"),
    ("0bsd", "0BSD"),
    ("bsd zero clause", "0BSD"),
    ("bsd", "BSD; see the source"),
    ("zlib", "Zlib"),
    ("apache", "Apache 2.0"),
    ("mozilla public license", "MPL; see the source"),
    ("lesser general public license", "LGPL; see the source"),
    ("general public license", "GPL; see the source"),
    ("gpl", "GPL; see the source"),
    ("gplv2", "GPL 2"),
    ("gplv3", "GPL 3"),
    ("gpl2", "GPL 2"),
    ("gpl3", "GPL 3"),
    ("agpl3", "AGPL 3"),
    ("affero general public license", "AGPL; see the source"),
    ("lgpl", "LGPL; see the source"),
];
/// This often comes before a licence that grants some rights, so it counts only if no licence is stated.
const RESERVED: (&str, &str) = ("all rights reserved", "All rights reserved");

/// What a shader gets whose author states terms that have no name here.
const OWN_TERMS: &str = "The author's own terms; see the source";
/// Words with which authors forbid sharing. They count wherever they stand.
const PROHIBITIONS: [&str; 3] = ["sole copyright owner", "you cannot host", "do not redistribute"];
/// Words that are about licences, and name none.
const GENERAL_WORDS: [&str; 4] = ["license", "licence", "licensed", "licenced"];

/// The words of which statements of a licence are made, besides numbers and the words of [`NAMED`].
const STATEMENT_WORDS: &str = "a all rights reserved also an and any as available be can code covered dedicate dedicated distributed \
    file for freely hereby i in into is it licence licenced licensed licenses my offered or place placed program \
    provided published put release released see shader source terms the this to under use used version we with \
    work you wish your later option clause universal international unported generic gnu spdx identifier v2 v3 \
    attribution by cc ccby commercial commons creative derivative derivatives nc nd no noderivatives noderivs non \
    noncommercial sa share sharealike alike com creativecommons deed en http https legalcode opensource org us www";
/// Words that start a clause which names the author.
const BYLINES: [&str; 7] = ["by", "c", "copyright", "author", "created by", "made by", "written by"];
/// Words that bring up somebody else's work, which any licence later in the line then belongs to.
const CREDITS: &str =
    "adapted based borrowed courtesy credit credits except from inspired original taken thanks uses using";

/// What some texts say of a licence.
#[derive(Debug, PartialEq, Eq)]
pub enum Finding {
    Nothing,
    /// They name one, but not plainly as the shader's own.
    Mentioned,
    Stated(String),
}

/// The comments before the first code of `glsl`.
pub fn header(glsl: &str) -> &str {
    let mut rest = glsl.trim_start();
    loop {
        let end = match rest.as_bytes() {
            [b'/', b'/', ..] => "\n",
            [b'/', b'*', ..] => "*/",
            _ => return &glsl[..glsl.len() - rest.len()],
        };
        rest = rest[2..].split_once(end).map_or("", |(_, after)| after).trim_start();
    }
}

/// The licence that the comments at the top of `code` plainly state. It is for a site that has no default.
pub fn stated_in(code: &str) -> Option<String> {
    if let Finding::Stated(name) = find(&[header(code)]) { Some(name) } else { None }
}

/// What `texts` say of a licence. If several state one, the first counts.
pub fn find(texts: &[&str]) -> Finding {
    if let Some(name) = texts.iter().find_map(|text| spdx(text).or_else(|| stated(text))) {
        return Finding::Stated(name);
    }
    let all = words(&texts.join("\n"));
    let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| position(&all, phrase).is_some());
    if has_any(&PROHIBITIONS) || texts.iter().any(|text| text.lines().any(announces_terms)) {
        Finding::Stated(OWN_TERMS.into())
    } else if has_any(&[RESERVED.0]) {
        Finding::Stated(RESERVED.1.into())
    } else if named(&all).is_some() || has_any(&GENERAL_WORDS) {
        Finding::Mentioned
    } else {
        Finding::Nothing
    }
}

/// Whether `line` starts with a word such as "License".
fn announces_terms(line: &str) -> bool {
    words(line).split_whitespace().next().is_some_and(|first| GENERAL_WORDS.contains(&first))
}

/// The first licence that `text` plainly states.
fn stated(text: &str) -> Option<String> {
    /// How many bytes the name of a licence may take, with its version. It may run on into another line.
    const LONGEST_NAME: usize = 256;
    /// Only this much of the text is read. Each clause takes some work, and a licence is stated near the start.
    const MOST_READ: usize = 16 << 10;

    let mut start = 0;
    // Whether the sentence has so far only stated a licence or named the author.
    let mut is_on_topic = true;
    // Whether the line has mentioned somebody else's work.
    let mut is_credit = false;
    let mut previous = "\n";
    // A dash separates a licence from a title, an author or a remark.
    let text = text[..text.floor_char_boundary(MOST_READ)].replace(" - ", "; ");
    for clause in text.split_inclusive(['\n', '.', '!', ';', ':', ',', '(', ')']) {
        let starts_line = previous.ends_with('\n');
        // A line that starts with a small letter may go on with the sentence of the line before.
        if starts_line && !clause.chars().find(|c| c.is_alphanumeric()).is_some_and(char::is_lowercase) {
            is_credit = false;
        }
        let starts_sentence = previous.ends_with(['.', '!']) && clause.starts_with(char::is_whitespace);
        if starts_line || starts_sentence {
            is_on_topic = true;
        }

        let clause_words = words(clause);
        let is_byline = BYLINES.iter().any(|byline| position(&clause_words, byline) == Some(0));
        // In "by Ada License CC0", and in "Title © 2024 by Ada is licensed under…" as Creative Commons' chooser
        // writes it, the statement follows the author's name.
        let after_author = GENERAL_WORDS.iter().filter_map(|word| position(&clause_words, word)).min();
        let first = if is_byline || clause.contains('©') { after_author.unwrap_or(0) } else { 0 };
        let is_plain = clause_words[first..].split_whitespace().all(is_statement_word);
        if is_plain && is_on_topic && !is_credit {
            let onwards = words(&text[start..text.floor_char_boundary(start + LONGEST_NAME)]);
            let found = onwards.get(first..).and_then(named);
            // The name may end in a later clause, but it must start in this one.
            if let Some((at, name)) = found
                && first + at + 1 < clause_words.len()
            {
                return Some(name);
            }
        }
        is_on_topic &= is_plain || is_byline;
        is_credit |= CREDITS.split(' ').any(|word| position(&clause_words, word).is_some());
        start += clause.len();
        previous = clause;
    }
    None
}

fn is_statement_word(word: &str) -> bool {
    let mut known = NAMED.iter().flat_map(|(phrase, _)| phrase.split(' ')).chain(STATEMENT_WORDS.split(' '));
    word.bytes().all(|byte| byte.is_ascii_digit()) || known.any(|known| known == word)
}

/// The words of `text` in lower case, with a space before and after each.
fn words(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.fold(String::from(" "), |all, word| all + &word.to_ascii_lowercase() + " ")
}

fn position(words: &str, phrase: &str) -> Option<usize> {
    words.find(&format!(" {phrase} "))
}

fn spdx(text: &str) -> Option<String> {
    let (_, after) = text.split_once("SPDX-License-Identifier:")?;
    let name = after.split(['\n', '*']).next()?.trim();
    (1..=100).contains(&name.len()).then(|| name.into())
}

/// Where the first name of a licence is, and its short name.
fn named(words: &str) -> Option<(usize, String)> {
    let others =
        NAMED.iter().filter_map(|(phrase, name)| Some((position(words, phrase)?, String::from(*name))));
    others.chain(creative_commons(words)).min_by_key(|(at, _)| *at)
}

/// Where a Creative Commons licence is named, in full or by its letters, and its short name.
fn creative_commons(words: &str) -> Option<(usize, String)> {
    /// How many words may pass before the version.
    const REACH: usize = 14;
    let starts = ["creative commons", "cc by", "ccby", "creativecommons org licenses"];
    let at = starts.into_iter().filter_map(|start| position(words, start)).min()?;
    let near: Vec<_> = words[at..].split(' ').take(REACH).collect();
    let has = |spellings: &[&str]| spellings.iter().any(|word| near.contains(word));
    let parts = [
        ("-NC", has(&["nc", "noncommercial", "commercial"])),
        ("-ND", has(&["nd", "noderivatives", "noderivs", "derivatives", "derivative"])),
        ("-SA", has(&["sa", "sharealike", "alike"])),
    ];
    if !has(&["by", "ccby", "attribution"]) && parts.iter().all(|(_, is_named)| !is_named) {
        return None;
    }
    let letters: String =
        parts.into_iter().filter(|(_, is_named)| *is_named).map(|(letters, _)| letters).collect();
    let version = near.windows(2).find(|pair| matches!(pair, ["1" | "2" | "3" | "4", "0" | "5"]));
    Some((
        at,
        format!("CC BY{letters}{}", version.map_or(String::new(), |pair| format!(" {}", pair.join(".")))),
    ))
}

#[cfg(test)]
mod tests {
    use super::{Finding, find, header};

    #[test]
    fn the_header_gives_the_licence() {
        let cases = [
            (
                "// Licence: Creative Commons Attribution-\n// NonCommercial-ShareAlike 4.0\nint a;",
                Some("CC BY-NC-SA 4.0"),
            ),
            ("/* by me, CC-BY-SA 3.0 */", Some("CC BY-SA 3.0")),
            ("// see https://creativecommons.org/licenses/by-nd/4.0/", Some("CC BY-ND 4.0")),
            ("// Creative Commons CC0: a quick one", Some("CC0 1.0")),
            ("\n\n// The MIT License", Some("MIT")),
            ("// (c) me, all rights reserved. BSD 3-clause", Some("BSD; see the source")),
            ("/* SPDX-License-Identifier: Zlib */", Some("Zlib")),
            ("// Licensed under my own rules", Some("The author's own terms; see the source")),
            ("// A kata. I release it into the public domain.", Some("Public domain")),
            ("// By Ada Lovelace - Public Domain.", Some("Public domain")),
            ("// License - CC0 or use as you wish", Some("CC0 1.0")),
            ("/* by ada License Creative Commons Attribution 4.0 */", Some("CC BY 4.0")),
            (
                "// Loom © 2024 by Ada is licensed under CC BY-ND 4.0.\n// The MIT License",
                Some("CC BY-ND 4.0"),
            ),
            ("// (c) me. All rights reserved.", Some("All rights reserved")),
            ("// a limit, to submit\nint a;\n// MIT License\nint b;", None),
        ];
        for (glsl, licence) in cases {
            let wanted = licence.map_or(Finding::Nothing, |name| Finding::Stated(name.into()));
            assert_eq!(find(&[header(glsl)]), wanted, "{glsl}");
        }
    }

    #[test]
    fn a_licence_in_passing_is_not_the_shaders() {
        let texts = [
            "The colours are from a public domain painting.",
            "The colours are from a painting in the\npublic domain.",
            "The colours are from a Monet. Public domain.",
            "Public domain paintings gave me the idea.",
            "This is not public domain!",
            "CC0 textures, tiled.",
            "Music: CC BY 4.0",
            "Texture - CC0",
            "Music by Ada is licensed under CC BY 4.0",
            "// Noise by Ada (MIT License)",
            "// The hash function is licensed under the MIT license.",
            "// \"Box\" (Copyright 2019 Ada - MIT License) https://example.com",
            "For a class at MIT",
            "The BSD daemon",
            "A license plate",
        ];
        for text in texts {
            assert_eq!(find(&[text]), Finding::Mentioned, "{text}");
        }
        let both = "// Noise by Ada (MIT License)\n// This work is licensed under CC BY-ND 4.0";
        assert_eq!(find(&[both]), Finding::Stated("CC BY-ND 4.0".into()));
    }
}
