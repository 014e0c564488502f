//! Finds and changes the names by which forms refer to each other, before any form has been read.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::LazyLock;

use crate::compile::read::top::Top;
use crate::compile::surface::{Head, keys_naming};
use crate::diagnostic::Span;
use crate::program::Kind;
use crate::sjon::{self, Item, Node};

pub static STEP_KEYS: LazyLock<BTreeSet<String>> = LazyLock::new(|| keys_naming(Kind::RenderPass));
pub static TEXTURE_KEYS: LazyLock<BTreeSet<String>> = LazyLock::new(|| keys_naming(Kind::Texture));
pub static BUFFER_KEYS: LazyLock<BTreeSet<String>> = LazyLock::new(|| keys_naming(Kind::Buffer));

/// The names of the written forms of those kinds.
pub fn names_of<'a>(written: &[Top<'a>], kinds: &[Kind]) -> HashSet<&'a str> {
    let fits = |top: &&Top<'_>| matches!(top.head, Head::Listed(kind) if kinds.contains(&kind));
    written.iter().filter(fits).filter_map(|top| top.at.value("name").0.symbol()).collect()
}

/// Calls `visit` with each symbol inside `node`, the key that it is a value of, and its span.
pub fn each_name<'a>(node: &'a Node, key: &str, visit: &mut impl FnMut(&str, &'a str, Span)) {
    match &node.kind {
        sjon::Kind::Symbol(name) => visit(key, name, node.span),
        // The numbers of a dispatch may be constants.
        sjon::Kind::Vector { items, .. } if key != "workgroups" => {
            items.iter().for_each(|item| each_name(item, key, visit));
        }
        sjon::Kind::Form(form) => {
            form.pairs().for_each(|pair| each_name(&pair.value, &pair.key, visit));
            form.children().for_each(|child| each_name(child, "", visit));
        }
        _ => {}
    }
}

/// Gives the symbols at those spans new names.
pub fn rename(node: &mut Node, names: &HashMap<Span, String>) {
    match &mut node.kind {
        sjon::Kind::Symbol(name) => {
            if let Some(new) = names.get(&node.span) {
                *name = new.as_str().into();
            }
        }
        sjon::Kind::Vector { items, .. } => items.iter_mut().for_each(|item| rename(item, names)),
        sjon::Kind::Form(form) => form.items.iter_mut().for_each(|item| match item {
            Item::Pair(pair) => rename(&mut pair.value, names),
            Item::Child(child) => rename(child, names),
        }),
        _ => {}
    }
}
