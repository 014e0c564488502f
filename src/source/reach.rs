//! Follows `:include` keys, to find the files that were read only for forms that `unpack` does not restore.

use std::collections::{HashMap, HashSet};

use super::queries::{head, name, paths_in};
use crate::sjon::Node;

/// The paths that the dropped `forms` name, themselves or through snippets, and that no other form needs. The forms
/// are those of a document whose repeats have been unrolled.
pub fn paths_of_dropped(forms: &[Node], is_dropped: impl Fn(&Node) -> bool) -> HashSet<&str> {
    let (snippets, others): (Vec<_>, Vec<_>) = forms.iter().partition(|form| head(form) == "snippet");
    let snippets: HashMap<_, _> = snippets.into_iter().map(|snippet| (name(snippet), snippet)).collect();
    let (dropped, kept) = others.into_iter().partition(|form| is_dropped(form));
    &paths_reached(dropped, snippets.clone()) - &paths_reached(kept, snippets)
}

/// The paths in the `pending` forms, and in each of the `snippets` that they include, directly or not.
fn paths_reached<'a>(mut pending: Vec<&'a Node>, mut snippets: HashMap<&str, &'a Node>) -> HashSet<&'a str> {
    let mut paths = HashSet::new();
    while let Some(node) = pending.pop() {
        paths.extend(paths_in(node).filter_map(Node::string));
        let includes = node.descendants().filter_map(|inner| inner.form()?.value("include")?.vector());
        pending.extend(includes.flatten().filter_map(|item| snippets.remove(item.symbol()?)));
    }
    paths
}
