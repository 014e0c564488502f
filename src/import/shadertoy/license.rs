//! Finds the licence that a shader's author has stated.
//!
//! Only the comments at the top of a tab count. One further down mostly belongs to a borrowed function.

/// What Shadertoy's terms give a shader that states none.
pub const DEFAULT: &str = "CC BY-NC-SA 3.0";

/// Words that name a licence, and its name. They are sought in lower case, with only spaces between.
const NAMED: [(&str, &str); 21] = [
    ("cc0", "CC0 1.0"),
    ("publicdomain zero", "CC0 1.0"),
    ("unlicense", "The Unlicense"),
    ("unencumbered software", "The Unlicense"),
    ("public domain", "Public domain"),
    ("mit license", "MIT"),
    ("mit licence", "MIT"),
    ("license mit", "MIT"),
    ("licence mit", "MIT"),
    ("permission is hereby granted free of charge", "MIT"),
    ("wtfpl", "WTFPL"),
    ("0bsd", "0BSD"),
    ("bsd", "BSD; see the source"),
    ("apache license", "Apache 2.0"),
    ("mozilla public license", "MPL; see the source"),
    ("lesser general public license", "LGPL; see the source"),
    ("general public license", "GPL; see the source"),
    ("gpl", "GPL; see the source"),
    ("gplv2", "GPL 2"),
    ("gplv3", "GPL 3"),
    ("all rights reserved", "All rights reserved"),
];

/// Words with which authors forbid sharing, or set terms of their own.
const OWN_TERMS: [&str; 5] =
    ["sole copyright owner", "you cannot host", "do not redistribute", "licensed under", "license"];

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

/// The licence that the first of `texts` to state one states.
pub fn find<'a>(texts: impl IntoIterator<Item = &'a str>) -> Option<String> {
    let texts: Vec<_> = texts.into_iter().map(|text| (text, words(text))).collect();
    let known = texts.iter().find_map(|(text, words)| spdx(text).or_else(|| named(words)));
    let has_own_terms =
        || texts.iter().any(|(_, words)| OWN_TERMS.iter().any(|terms| position(words, terms).is_some()));
    known.or_else(|| has_own_terms().then(|| "The author's own terms; see the source".into()))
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

/// The licence that is named first. "All rights reserved" often comes before one that grants some.
fn named(words: &str) -> Option<String> {
    let others =
        NAMED.iter().filter_map(|(phrase, name)| Some((position(words, phrase)?, String::from(*name))));
    let all = others.chain(creative_commons(words));
    all.min_by_key(|(at, name)| (name.starts_with("All"), *at)).map(|(_, name)| name)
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
    use super::{find, header};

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
            ("// a limit, to submit\nint a;\n// MIT License\nint b;", None),
        ];
        for (glsl, licence) in cases {
            assert_eq!(find([header(glsl)]).as_deref(), licence, "{glsl}");
        }
    }
}
