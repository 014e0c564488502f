//! The dependency graph of one function, and the values that its variables hold along the way.

use std::collections::{BTreeMap, HashSet, VecDeque};

/// A value, or the control flow at one point.
pub type Node = usize;

#[derive(Default)]
pub struct Graph {
    /// For each node, those that depend on it.
    dependents: Vec<Vec<Node>>,
    /// The node that each variable holds at the point being analysed.
    values: Vec<Node>,
    /// Each change of a variable, with the node that it held before. Branches and joins read only
    /// the changes since they last looked, so their cost does not grow with the number of variables.
    undo_log: Vec<(usize, Node)>,
}

/// A place where paths meet: the end of an `if`, or the target of `break`, `continue` or `return`.
pub struct Join {
    /// The length of the undo log when a path last arrived.
    seen: usize,
    is_reached: bool,
    /// The merged value of each variable that some path has changed.
    merged: BTreeMap<usize, Node>,
}

impl Graph {
    pub fn node(&mut self, dependencies: impl IntoIterator<Item = Node>) -> Node {
        let node = self.dependents.len();
        self.dependents.push(Vec::new());
        dependencies.into_iter().for_each(|dependency| self.depend(node, dependency));
        node
    }

    pub fn depend(&mut self, node: Node, dependency: Node) {
        self.dependents[dependency].push(node);
    }

    /// For each node that depends on `source`, the next node on a shortest path back to it.
    pub fn paths_to(&self, source: Node) -> Vec<Option<Node>> {
        let mut via = vec![None; self.dependents.len()];
        via[source] = Some(source);
        let mut queue = VecDeque::from([source]);
        while let Some(node) = queue.pop_front() {
            for &dependent in &self.dependents[node] {
                if via[dependent].is_none() {
                    via[dependent] = Some(node);
                    queue.push_back(dependent);
                }
            }
        }
        via
    }

    /// Adds a variable. They are numbered from 0.
    pub fn declare(&mut self, value: Node) {
        self.values.push(value);
    }

    pub fn value(&self, variable: usize) -> Node {
        self.values[variable]
    }

    pub fn assign(&mut self, variable: usize, value: Node) {
        let old = std::mem::replace(&mut self.values[variable], value);
        if old != value {
            self.undo_log.push((variable, old));
        }
    }

    /// The current position in the undo log, for [`Self::rewind`].
    pub fn mark(&self) -> usize {
        self.undo_log.len()
    }

    /// Gives every variable the value that it had at `mark`.
    pub fn rewind(&mut self, mark: usize) {
        self.changes_since(mark).into_iter().for_each(|(variable, old)| self.assign(variable, old));
    }

    pub fn join(&self) -> Join {
        Join { seen: self.mark(), is_reached: false, merged: BTreeMap::new() }
    }

    /// Merges the variables' current values into `join`.
    pub fn arrive(&mut self, join: &mut Join) {
        for (variable, old) in self.changes_since(join.seen) {
            // The paths that arrived before its first change brought the old value.
            let merged =
                *join.merged.entry(variable).or_insert_with(|| self.node(join.is_reached.then_some(old)));
            self.depend(merged, self.values[variable]);
        }
        join.seen = self.mark();
        join.is_reached = true;
    }

    /// Gives each variable its merged value, to continue after `join`.
    pub fn resume(&mut self, join: Join) {
        self.rewind(join.seen);
        join.merged.into_iter().for_each(|(variable, merged)| self.assign(variable, merged));
    }

    /// Each variable that has changed since `mark`, with the value that it had then.
    fn changes_since(&self, mark: usize) -> Vec<(usize, Node)> {
        let mut seen = HashSet::new();
        self.undo_log[mark..].iter().copied().filter(|&(variable, _)| seen.insert(variable)).collect()
    }
}
