//! The order in which the passes of a graph run: as they are written, unless a `frame` lists them.

use std::collections::{HashMap, HashSet};

use crate::compile::messages::place::Place;
use crate::compile::read::top::Top;
use crate::compile::sugar::names::names_of;
use crate::compile::surface::Head;
use crate::program::Kind;

#[derive(Default)]
pub struct Schedule {
    /// The rank of each pass in the frame that runs, by the position of the pass in the graph.
    /// It is empty if the graph has a frame of its own.
    ranks: HashMap<usize, usize>,
}

impl Schedule {
    /// Follows the first frame that performs any of the passes, whose positions are given by name.
    pub fn new(positions: &HashMap<String, usize>, written: &[Top<'_>]) -> Self {
        let of_kind =
            |kind| written.iter().filter(move |top| top.head == Head::Listed(kind)).map(|top| top.at);
        let mut sequences: HashMap<_, _> =
            of_kind(Kind::Sequence).filter_map(|at| Some((at.value("name").0.symbol()?, at))).collect();
        let own_steps = written_steps(written);
        let mut ranks = HashMap::new();
        for frame in of_kind(Kind::Frame) {
            // A sequence adds nothing the second time that it is met, so it is followed only once.
            let steps = performed(frame)
                .flat_map(|step| sequences.remove(step).into_iter().flat_map(performed).chain([step]));
            for &position in
                steps.filter(|step| !own_steps.contains(step)).filter_map(|step| positions.get(step))
            {
                let next = ranks.len();
                ranks.entry(position).or_insert(next);
            }
            if !ranks.is_empty() {
                break;
            }
        }
        Self { ranks }
    }

    /// Whether, in each draw, the pass at `position` has run by the time that the one at `other` starts.
    pub fn precedes(&self, position: usize, other: usize) -> bool {
        let rank = |position| (self.ranks.get(&position).copied().unwrap_or(usize::MAX), position);
        rank(position) < rank(other)
    }

    /// Whether a written frame runs the pass at `position` in each draw.
    pub fn lists(&self, position: usize) -> bool {
        self.ranks.contains_key(&position)
    }
}

/// The names of the document's own steps. If a pass has the same name as one, a frame runs the step.
pub fn written_steps<'a>(written: &[Top<'a>]) -> HashSet<&'a str> {
    names_of(written, &[Kind::Queue, Kind::ComputePass, Kind::RenderPass, Kind::Sequence])
}

fn performed(at: Place<'_>) -> impl Iterator<Item = &str> {
    at.value("perform").0.vector().into_iter().flatten().filter_map(|step| step.symbol())
}
