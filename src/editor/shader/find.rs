//! Finds the shaders in a document, and reads the files that they name.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use pngine_glsl::host::{include_paths, resolve_path};

use super::{Language, Shader, SourcePart};
use crate::compile::sources::Sources;
use crate::compile::unroll;
use crate::diagnostic::Span;
use crate::editor::walk::{self, Owner, Site};
use crate::files::Files;
use crate::program::schema::Role;
use crate::sjon::{Kind, Node};

/// The features see no more shader files than this in a document, and no more parts in a shader.
const MOST_FILES: usize = 1024;
const MOST_PARTS: usize = 256;

/// Source as it is written: where, and what its form includes.
#[derive(Clone)]
struct Written<'a> {
    part: SourcePart,
    /// Empty for a string.
    path: String,
    includes: Vec<&'a Node>,
}

/// The shaders of `nodes`, or else the one that is `bare`; and each path among them, with the span of its
/// file.
pub fn find(
    nodes: &[Node],
    bare: Option<(Language, Span)>,
    sources: &mut Sources,
    files: &dyn Files,
) -> (Vec<Shader>, Vec<(Span, Span)>) {
    let mut finder =
        Finder { sources, files, repeated: repeated_paths(nodes), read: HashMap::new(), links: Vec::new() };
    let mut found = Vec::new();
    if let Some((language, span)) = bare {
        let own = Written {
            part: SourcePart { span, has_escapes: false },
            path: String::new(),
            includes: Vec::new(),
        };
        found.push((language, "pass", span, None, own));
    }
    let mut snippets = HashMap::new();
    walk::walk(nodes, &mut |_, site| {
        let Site::Head(owner) = site else { return };
        let shaders = owner.form.pairs().flat_map(|pair| finder.code(owner, &pair.key, &pair.value));
        for (language, mut own) in shaders {
            let holders = owner.parent.into_iter().chain([&owner]);
            own.includes
                .extend(holders.filter_map(|holder| holder.form.value("include")?.vector()).flatten());
            let head = owner.production.head;
            if head == "snippet"
                && let Some(name) = owner.form.value("name").and_then(Node::symbol)
            {
                snippets.insert(name, own.clone());
            }
            let dialect = owner.form.value("dialect").and_then(Node::symbol);
            let host = if head == "compute-toy" { Some(head) } else { dialect };
            found.push((language, head, owner.node.span, host.map(String::from), own));
        }
    });
    let shaders = found.into_iter().map(|(language, head, form, host, own)| Shader {
        language,
        head,
        form,
        host,
        own: own.part,
        included: finder.included(language, own, &snippets),
    });
    (shaders.collect(), finder.links)
}

/// The paths that each string such as `"pass$i.wgsl"` stands for, by its span.
fn repeated_paths(nodes: &[Node]) -> HashMap<Span, BTreeSet<String>> {
    let has_variable = |node: &&Node| node.string().is_some_and(|text| text.contains('$'));
    let written = nodes.iter().flat_map(Node::descendants).filter(has_variable);
    let mut paths: HashMap<_, _> = written.map(|node| (node.span, BTreeSet::new())).collect();
    if !paths.is_empty() {
        for copy in unroll(nodes).iter().flat_map(Node::descendants) {
            if let (Some(path), Some(known)) = (copy.string(), paths.get_mut(&copy.span))
                && known.len() < MOST_PARTS
            {
                known.insert(path.to_owned());
            }
        }
    }
    paths
}

struct Finder<'f> {
    sources: &'f mut Sources,
    files: &'f dyn Files,
    repeated: HashMap<Span, BTreeSet<String>>,
    /// By path; `None` for a file that cannot be read as text.
    read: HashMap<String, Option<Span>>,
    links: Vec<(Span, Span)>,
}

impl Finder<'_> {
    /// The shader that `node` holds as the value of `key`, or those that it names.
    fn code<'a>(&mut self, owner: Owner<'_, '_>, key: &str, node: &Node) -> Vec<(Language, Written<'a>)> {
        let role = walk::key(owner.production, key).map_or(Role::Plain, |key| key.field.role);
        let language =
            if matches!(role, Role::Glsl | Role::GlslPath) { Language::Glsl } else { Language::Wgsl };
        match role {
            Role::Wgsl | Role::Glsl => {
                let Some(part) = inside_quotes(self.sources.text(node.span), node) else { return Vec::new() };
                vec![(language, Written { part, path: String::new(), includes: Vec::new() })]
            }
            Role::WgslPath | Role::GlslPath => {
                self.named_by(node).into_iter().map(|file| (language, file)).collect()
            }
            Role::Plain | Role::Names(_) | Role::Path | Role::Includes => Vec::new(),
        }
    }

    /// The file that the string `node` names, or in a `repeat` that of each copy.
    fn named_by<'a>(&mut self, node: &Node) -> Vec<Written<'a>> {
        let paths = match self.repeated.get(&node.span) {
            Some(paths) => paths.clone(),
            None => node.string().map(String::from).into_iter().collect(),
        };
        paths.iter().filter_map(|path| self.file(path, node.span)).collect()
    }

    fn file<'a>(&mut self, path: &str, named_at: Span) -> Option<Written<'a>> {
        if !self.read.contains_key(path) && self.read.len() < MOST_FILES {
            let label = self.files.label(path);
            let whole = self.sources.whole(&label);
            let whole = whole.or_else(|| self.sources.add(label, &self.files.read(path).ok()?).ok());
            self.read.insert(path.into(), whole);
        }
        let span = (*self.read.get(path)?)?;
        self.links.push((named_at, span));
        Some(Written {
            part: SourcePart { span, has_escapes: false },
            path: path.into(),
            includes: Vec::new(),
        })
    }

    /// All that `own` includes, directly or not, each part once.
    fn included<'a>(
        &mut self,
        language: Language,
        own: Written<'a>,
        snippets: &HashMap<&str, Written<'a>>,
    ) -> Vec<SourcePart> {
        let mut parts = Vec::new();
        let mut pending = vec![own];
        while parts.len() < MOST_PARTS
            && let Some(next) = pending.pop()
        {
            if parts.contains(&next.part) {
                continue;
            }
            parts.push(next.part);
            for include in &next.includes {
                match include.symbol() {
                    Some(name) => pending.extend(snippets.get(name).cloned()),
                    None => pending.extend(self.named_by(include)),
                }
            }
            if language == Language::Glsl {
                pending.extend(self.directives(&next));
            }
        }
        parts.into_iter().skip(1).rev().collect()
    }

    /// The files that the `#include` lines of GLSL name. Their paths start from the including file's folder.
    fn directives<'a>(&mut self, glsl: &Written<'_>) -> Vec<Written<'a>> {
        let text = self.sources.text(glsl.part.span).to_owned();
        let start = glsl.part.span.range().start;
        let file = |path: Range<usize>| {
            let with_quotes = start + path.start - 1..start + path.end + 1;
            self.file(&resolve_path(&glsl.path, &text[path]), with_quotes.into())
        };
        include_paths(&text).into_iter().filter_map(file).collect()
    }
}

/// The inside of the string `node`, which is written as `literal` and may not be closed yet.
fn inside_quotes(literal: &str, node: &Node) -> Option<SourcePart> {
    let quotes = ["\"\"\"", "\""].into_iter().find(|quotes| literal.starts_with(quotes))?.len() as u32;
    let closer = if node.kind == Kind::Error { 0 } else { quotes };
    let span = Span { start: node.span.start + quotes, end: node.span.end - closer };
    Some(SourcePart { span, has_escapes: quotes == 1 })
}
