//! Finds the file that each path of a document names. In a `repeat`, a path such as `tile$i.png` names a series.

use std::collections::HashMap;

use super::edits::replace;
use super::queries::{name, paths_in};
use super::template::Series;
use crate::compile::{Source, unroll};
use crate::diagnostic::Span;
use crate::sjon::{self, Node};

/// A file, as one form uses it.
#[derive(Clone, Debug)]
pub struct FileUse {
    pub path: String,
    /// The name of the top-level form that has the path.
    pub form: String,
}

/// What one path in the document's text names.
pub enum PathTarget {
    File(FileUse),
    /// An index into [`Index::series`], and the variables that this path has, such as `$i-$j`.
    Series(usize, String),
}

/// What each of a document's paths names.
#[derive(Default)]
pub struct Index {
    /// By the span of each path. A path in a `repeat` that makes no copies has no entry.
    pub by_span: HashMap<Span, PathTarget>,
    /// The files of each series, with their numbers.
    pub series: Vec<Vec<(String, FileUse)>>,
}

impl Index {
    /// `None` if the files of a series cannot be given new names: two series share a file, different numbers give the
    /// same path (as 1 and 11 or 11 and 1 do in `$i$j`), or two forms made different bytes of one file.
    pub fn new(document: &str, source: &Source) -> Option<Self> {
        let nodes = sjon::parse(document).nodes;
        let written: HashMap<_, _> =
            nodes.iter().flat_map(paths_in).filter_map(|path| Some((path.span, path.string()?))).collect();
        // To learn the numbers of each use, replace each path by its variables alone, and unroll the document again.
        let numbering =
            written.iter().map(|(span, path)| (span.range(), sjon::quote(&Pattern::of(path).variables)));
        let numbering = file_uses(&sjon::parse(&replace(document, numbering.collect())).nodes);

        let mut index = Self::default();
        let mut positions = HashMap::new();
        let mut by_path = HashMap::new();
        let mut by_numbers = HashMap::new();
        for ((span, file_use), (_, FileUse { path: numbers, .. })) in
            file_uses(&nodes).into_iter().zip(numbering)
        {
            let pattern = *written.get(&span)?;
            if pattern == file_use.path {
                index.by_span.entry(span).or_insert(PathTarget::File(file_use));
                continue;
            }
            let Pattern { skeleton, variables } = Pattern::of(pattern);
            let position = *positions.entry(skeleton).or_insert_with(|| {
                index.series.push(Vec::new());
                index.series.len() - 1
            });
            index.by_span.insert(span, PathTarget::Series(position, variables));

            // A path must always have the same series, numbers and bytes. No two paths may have the same series and
            // numbers.
            let place = (position, numbers.clone());
            let member = (place.clone(), source.blob(&file_use.path, &file_use.form));
            let known_member = by_path.insert(file_use.path.clone(), member.clone());
            let known_path = by_numbers.insert(place, file_use.path.clone());
            match (known_member, known_path) {
                (None, None) if Series::are_numbers(&numbers) => {
                    index.series[position].push((numbers, file_use))
                }
                (Some(known_member), _) if known_member == member => {}
                _ => return None,
            }
        }
        Some(index)
    }
}

/// Each path in each copy of each form, in order, with its place in the text.
fn file_uses(nodes: &[Node]) -> Vec<(Span, FileUse)> {
    let mut all = Vec::new();
    for form in unroll(nodes) {
        for token in paths_in(&form) {
            let path = token.string().unwrap_or_default().into();
            all.push((token.span, FileUse { path, form: name(&form).into() }));
        }
    }
    all
}

/// A path that has variables, taken apart.
struct Pattern {
    /// The path without their names: `tile$.png`. The paths that share it belong to one series.
    skeleton: String,
    /// Only the variables: `$i-$j`.
    variables: String,
}

impl Pattern {
    fn of(path: &str) -> Self {
        let mut parts = path.split('$');
        let mut literals = Vec::from_iter(parts.next());
        let mut variables = Vec::new();
        for part in parts {
            let literal = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
            variables.push(format!("${}", &part[..part.len() - literal.len()]));
            literals.push(literal);
        }
        Self { skeleton: literals.join("$"), variables: variables.join("-") }
    }
}
