//! Every relative link in the project's Markdown leads to a file that exists, and to a heading that it has.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::support::repository;

#[derive(Default)]
struct Page {
    /// The destinations of its links and images.
    links: Vec<String>,
    anchors: HashSet<String>,
}

impl Page {
    fn parse(markdown: &str) -> Self {
        let mut page = Self::default();
        // The text since the latest heading started.
        let mut heading = String::new();
        for event in Parser::new_ext(markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => heading.clear(),
                Event::Text(text) | Event::Code(text) => heading.push_str(&text),
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&heading),
                _ => {}
            }
        }
        page
    }

    /// Names a heading as GitHub does: in lower case, with hyphens for spaces, and numbered if it repeats.
    fn add_anchor(&mut self, heading: &str) {
        let mut name = heading.to_lowercase().replace(' ', "-");
        name.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
        let mut anchor = name.clone();
        let mut repeats = 0;
        while !self.anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{name}-{repeats}");
        }
    }
}

/// Adds each Markdown file under `folder`, apart from those that a build or a package manager made.
fn read_pages(folder: &Path, pages: &mut BTreeMap<PathBuf, Page>) {
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let name = entry.file_name().to_string_lossy().into_owned();
        if name.starts_with('.') || name == "target" || name == "node_modules" {
            continue;
        }
        if entry.file_type().unwrap().is_dir() {
            read_pages(&entry.path(), pages);
        } else if name.ends_with(".md") {
            let page = Page::parse(&fs::read_to_string(entry.path()).unwrap());
            pages.insert(entry.path().canonicalize().unwrap(), page);
        }
    }
}

fn resolves(link: &str, from: &Path, pages: &BTreeMap<PathBuf, Page>) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let path = if file.is_empty() { from.to_path_buf() } else { from.with_file_name(file) };
    let Ok(path) = path.canonicalize() else { return false };
    anchor.is_empty() || pages.get(&path).is_some_and(|page| page.anchors.contains(anchor))
}

#[test]
fn every_relative_link_and_anchor_resolves() {
    let mut pages = BTreeMap::new();
    read_pages(&repository(""), &mut pages);
    let mut checked = 0;
    let mut broken = Vec::new();
    for (path, page) in &pages {
        for link in page.links.iter().filter(|link| !link.contains("://")) {
            checked += 1;
            if !resolves(link, path, &pages) {
                broken.push(format!("{}: {link}", path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
    assert!(checked > 200, "only {checked} links were found");
}
