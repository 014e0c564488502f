//! The one table of the browser player's optional parts.
//!
//! An exported page holds the parts that its program needs. The player fetches the same ones, by
//! `web/src/part-table.js`, which is generated from this table.

use std::collections::HashSet;

use crate::program::schema::Choice;
use crate::program::{Action, Entry, Forms, Group, GroupSource, Kind, Resource, Setting};

/// A module that the player loads only for the programs that need it.
#[cfg_attr(not(test), expect(dead_code, reason = "only the player's copy of the table has every column"))]
pub(super) struct PlayerPart {
    /// As the player imports it.
    pub path: &'static str,
    pub code: &'static str,
    /// A program needs the part if any of these is among its [`uses`].
    serves: &'static [&'static str],
    /// Whether such a program fails on a site that lacks the file, rather than playing without it.
    is_essential: bool,
    /// The only browser that loads it, as its user agent names it. Any browser may open an exported page.
    browser: Option<&'static str>,
}

/// The part that is built from `web/src/pngine-NAME.js`.
macro_rules! part {
    ($name:literal, $serves:expr) => {
        PlayerPart {
            path: concat!("./pngine-", $name, ".js"),
            code: include_str!(concat!("../../web/dist/pngine-", $name, ".js")),
            serves: &$serves,
            is_essential: true,
            browser: None,
        }
    };
}

const PARTS: &[PlayerPart] = &[
    // It marks a control as overridden before the page hears of the change, and writes keys before any layer runs.
    part!("timeline", ["timeline", "timeline-inputs"]),
    PlayerPart { is_essential: false, ..part!("controls", ["control"]) },
    PlayerPart { is_essential: false, ..part!("orbit", ["orbit"]) },
    part!("sound", ["track"]),
    part!("inputs", ["keyboard-inputs", "date-inputs", "drag-inputs"]),
    part!(
        "steps",
        [
            "write-texture",
            "generate-mipmaps",
            "copy-buffer-to-texture",
            "copy-texture-to-buffer",
            "clear-buffer"
        ]
    ),
    // A layer may read an input, so the inputs are filled first.
    part!("pictures", ["input"]),
    part!("layers", ["piece"]),
    part!("wasm", ["wasm"]),
    part!("deep-images", ["png16", "rgbe"]),
    PlayerPart { is_essential: false, browser: Some("Firefox"), ..part!("firefox", ["common"]) },
];

/// The words for what a program has: its actions, what they write, its images' codings, `control`, `orbit`,
/// `track`, `input`, `piece`, `timeline` and `wasm`. `usesOf` in `web/src/parts.js` gives the same words.
fn uses(forms: &Forms) -> HashSet<&'static str> {
    let mut words: HashSet<_> = forms.images.iter().map(|image| image.coding.word()).collect();
    for action in forms.actions() {
        words.insert(action.word());
        if let Action::Write(write) = action {
            words.insert(write.data.word());
        }
    }
    if forms.controls().next().is_some() {
        words.insert("control");
    }
    if forms.groups.iter().any(|group| is_orbit(forms, group)) {
        words.insert("orbit");
    }
    if !forms.tracks.is_empty() {
        words.insert(Kind::Track.head());
    }
    if forms.textures.iter().any(|texture| texture.input) {
        words.insert("input");
    }
    if !forms.layers.is_empty() {
        words.insert(Kind::Layer.head());
    }
    if forms.timeline.duration.is_some()
        || forms.settings.iter().any(Setting::is_keyed)
        || forms.sequences.iter().any(|sequence| sequence.during.is_some())
    {
        words.insert("timeline");
    }
    if !forms.wasm_calls.is_empty()
        || forms.data.iter().any(|data| data.wasm.is_some())
        || forms.buffers.iter().any(|buffer| buffer.file.is_some())
    {
        words.insert("wasm");
    }
    words
}

/// Whether a group has the shape of an orbit camera's, as `web/src/format/orbits.js` describes it.
fn is_orbit(forms: &Forms, group: &Group) -> bool {
    let size = |entry: &Entry| match entry.resource {
        Resource::Buffer(buffer) => forms[buffer].size,
        _ => 0,
    };
    matches!(group.layout, GroupSource::Compute(_)) && group.entries.iter().map(size).eq([208, 32, 48, 16])
}

/// The parts that some browser needs to play the program.
pub(super) fn needed_by(forms: &Forms) -> impl Iterator<Item = &'static PlayerPart> {
    let uses = uses(forms);
    PARTS.iter().filter(move |part| part.serves.iter().any(|word| uses.contains(word)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::container::web_table::assert_generated;
    use crate::program::{Coding, Source};

    #[test]
    fn each_part_serves_words_that_a_program_can_use() {
        let members = [Action::CHOICE, Source::CHOICE, Coding::CHOICE].into_iter().flat_map(|it| it.members);
        let others =
            ["control", "orbit", "input", "timeline", "wasm", Kind::Track.head(), Kind::Layer.head()];
        let known: Vec<_> = members.map(|member| member.word).chain(others).collect();
        for word in PARTS.iter().flat_map(|part| part.serves) {
            assert_eq!(known.iter().filter(|other| *other == word).count(), 1, "{word}");
        }
    }

    #[test]
    fn the_browser_table_of_parts_is_current() {
        let mut table = String::from("/** @type {import(\"./parts.js\").Row[]} */\nexport const PARTS = [\n");
        for PlayerPart { path, serves, is_essential, browser, .. } in PARTS {
            let browser = browser.map(|name| format!(", browser: {name:?}")).unwrap_or_default();
            // A bundler finds a part only if its path is written out in the `import()`.
            table += &format!(
                "  {{ load: () => import({path:?}), serves: {serves:?}, isEssential: {is_essential}{browser} }},\n"
            );
        }
        assert_generated("part-table.js", "The optional parts", "src/page/parts.rs", &(table + "];\n"));
    }
}
