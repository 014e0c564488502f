//! Finds the file that each path of a document names. In a `repeat`, a path such as `tile$i.png` names a series.

use std::collections::HashMap;

use super::edits::replace;
use super::readers::{name, paths_in};
use super::template::Series;
use crate::compile::{Source, unroll};
use crate::diagnostic::Span;
use crate::sjon::{self, Node};

/// One reading of a file.
#[derive(Clone, Debug)]
pub struct Reading {
    pub path: String,
    /// The name of the top-level form that has the path.
    pub form: String,
}

/// What one path in the document's text names.
pub enum Named {
    File(Reading),
    /// The series at this position, with what stands for its numbers here.
    Series(usize, String),
}

/// What each of a document's paths names.
#[derive(Default)]
pub struct Index {
    /// By the path's place in the text. A path that no copy of its form has is missing.
    pub by_span: HashMap<Span, Named>,
    /// The files of each series, with their numbers.
    pub series: Vec<Vec<(String, Reading)>>,
}

impl Index {
    /// `None` if the series cannot be renamed, because they overlap, their numbers run together, or a file of one
    /// became different bytes in two forms.
    pub fn new(document: &str, source: &Source) -> Option<Self> {
        let nodes = sjon::parse(document).nodes;
        let written: HashMap<_, _> =
            nodes.iter().flat_map(paths_in).filter_map(|path| Some((path.span, path.string()?))).collect();
        // Unrolled with only its variables in each path, the document gives the numbers of each reading.
        let numbering =
            written.iter().map(|(span, path)| (span.range(), sjon::quote(&Pattern::of(path).variables)));
        let numbering = readings(&sjon::parse(&replace(document, numbering.collect())).nodes);

        let mut index = Self::default();
        let mut positions = HashMap::new();
        let (mut by_path, mut by_numbers) = (HashMap::new(), HashMap::new());
        for ((span, reading), (_, Reading { path: numbers, .. })) in
            readings(&nodes).into_iter().zip(numbering)
        {
            let pattern = *written.get(&span)?;
            if pattern == reading.path {
                index.by_span.entry(span).or_insert(Named::File(reading));
                continue;
            }
            let Pattern { skeleton, variables } = Pattern::of(pattern);
            let position = *positions.entry(skeleton).or_insert_with(|| {
                index.series.push(Vec::new());
                index.series.len() - 1
            });
            index.by_span.insert(span, Named::Series(position, variables));

            // Each path must have one place in one series and one content, and each place one path.
            let place = (position, numbers.clone());
            let member = (place.clone(), source.blob(&reading.path, &reading.form));
            let known_member = by_path.insert(reading.path.clone(), member.clone());
            let known_path = by_numbers.insert(place, reading.path.clone());
            match (known_member, known_path) {
                (None, None) if Series::are_numbers(&numbers) => {
                    index.series[position].push((numbers, reading))
                }
                (Some(known_member), _) if known_member == member => {}
                _ => return None,
            }
        }
        Some(index)
    }
}

/// Each path in each copy of each form, in order, with its place in the text.
fn readings(nodes: &[Node]) -> Vec<(Span, Reading)> {
    let mut all = Vec::new();
    for form in unroll(nodes) {
        for token in paths_in(&form) {
            let path = token.string().unwrap_or_default().into();
            all.push((token.span, Reading { path, form: name(&form).into() }));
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
        let (mut literals, mut variables) = (Vec::from_iter(parts.next()), Vec::new());
        for part in parts {
            let literal = part.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
            variables.push(format!("${}", &part[..part.len() - literal.len()]));
            literals.push(literal);
        }
        Self { skeleton: literals.join("$"), variables: variables.join("-") }
    }
}
