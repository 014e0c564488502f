//! Finds out whether any shader asks if a camera has moved. Only then must a camera remember its last view.

use pngine_wgsl::tokens::tokenize;

use crate::compile::assets::Assets;
use crate::compile::messages::place::Place;
use crate::compile::read::top::Top;
use crate::compile::surface::takes_code;
use crate::sjon::Node;

/// Whether the WGSL that the document holds or names reads a member called `moved`.
pub fn is_moved_read(written: &[Top<'_>], assets: &Assets<'_>) -> bool {
    let nodes = written.iter().flat_map(|top| top.at.0.descendants());
    let mut forms = nodes.filter_map(|node| Some((Place(node).head(), node.form()?.pairs())));
    forms.any(|(head, mut pairs)| {
        pairs.any(|pair| {
            let mut strings = pair.value.descendants().filter_map(Node::string);
            match (head, &*pair.key) {
                (_, "code-file" | "include") | ("shader-module", "file") => {
                    strings.filter_map(|path| assets.peek(path)).any(|code| reads_moved(&code))
                }
                (_, key) => takes_code(key) && strings.any(reads_moved),
            }
        })
    })
}

fn reads_moved(code: &str) -> bool {
    code.contains("moved")
        && tokenize(code).windows(2).any(|pair| pair[0].text == "." && pair[1].text == "moved")
}
