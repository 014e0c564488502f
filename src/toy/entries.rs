//! The entry points of a shader, and how the site dispatches each.

use std::collections::HashSet;

use pngine_wgsl::check::Checked;
use pngine_wgsl::syntax::{ExpressionId, Item, ItemKind, Tree};
use pngine_wgsl::types::AddressSpace;

use super::edits::Edits;
use super::preprocess::{Count, Preprocessed, leading_integer};

pub struct Entry {
    pub name: String,
    /// Whether the site misses it, because its `@workgroup_size` comes before its `@compute`.
    pub is_skipped: bool,
    pub workgroups: [Count; 3],
    /// Whether those workgroups have just one invocation for each pixel.
    pub covers_screen: bool,
    pub repeats: u32,
    /// Whether it runs only in the first frame.
    pub once: bool,
    pub workgroup_size: [u32; 3],
    /// The bytes of workgroup memory that it needs.
    pub workgroup_bytes: u64,
}

pub fn find(checked: &Checked<'_>, shader: &Preprocessed) -> Vec<Entry> {
    let items = checked.tree.items.iter().enumerate();
    items.filter_map(|(index, item)| entry(checked, index, item, shader)).collect()
}

/// Puts a statement at the start of the function `item`.
pub fn start_with(tree: &Tree<'_>, item: &Item, statement: &str, edits: &mut Edits) {
    if let ItemKind::Function(function) = &item.kind {
        edits.wrap(tree.tokens[function.body.opening_brace()].range(), "", format!(" {statement}"));
    }
}

/// Makes a `#dispatch_count` follow the size of the screen, and returns whether any depends on that. The entry point is
/// dispatched as often as the largest screen needs, and returns at once from the runs that are left over.
pub fn skip_spare_runs(tree: &Tree<'_>, shader: &Preprocessed, entries: &[Entry], edits: &mut Edits) -> bool {
    let mut has_any = false;
    for Entry { name, .. } in entries {
        let runs = shader.schedules.get(name).and_then(|schedule| schedule.repeats_at_run_time.as_ref());
        if let Some((runs, item)) = runs.zip(tree.item(name)) {
            start_with(tree, item, &format!("if toy_is_spare_run({runs}) {{ return; }}"), edits);
            has_any = true;
        }
    }
    has_any
}

/// Has `custom` bound even if only code that never runs reads it. Otherwise a slider called `delta` would be taken for
/// the member of that name in another buffer.
pub fn keep_sliders(tree: &Tree<'_>, entries: &[Entry], edits: &mut Edits) {
    let name = |at: usize| tree.items[at].name.map_or("", |name| tree.text(name));
    let Some(custom) = (0..tree.items.len()).find(|at| name(*at) == "custom") else { return };
    let running: HashSet<_> =
        entries.iter().filter(|entry| !entry.is_skipped).map(|entry| &*entry.name).collect();
    let roots = || (0..tree.items.len()).filter(|at| running.contains(name(*at)));
    let is_mentioned = tree.items.iter().any(|item| item.mentions.contains(&custom));
    if let Some(first) = roots().next().filter(|_| is_mentioned && !tree.reach(roots()).contains(&custom)) {
        start_with(tree, &tree.items[first], "_ = custom;", edits);
    }
}

fn entry(checked: &Checked<'_>, index: usize, item: &Item, shader: &Preprocessed) -> Option<Entry> {
    let tree = checked.tree;
    let attribute = |name| item.attributes.iter().find(|attribute| tree.text(attribute.name) == name);
    let (stage, size) = (attribute("compute")?, attribute("workgroup_size")?);
    let name = tree.text(item.name?);
    let schedule = shader.schedules.get(name).cloned().unwrap_or_default();
    // The site reads the size from the text, so a named constant counts as 1.
    let as_read = |argument: &ExpressionId| leading_integer(tree.text(tree[*argument].tokens.start));
    let [across, down] = [0, 1].map(|axis| size.arguments.get(axis).and_then(as_read).unwrap_or(1).max(1));
    let cover = |axis, tile: u32| Count::Varying(format!("(toy_size.{axis} + {}) / {tile}", tile - 1));
    let workgroup_size = checked.function(item.name?).and_then(|function| function.workgroup_size);

    let reached =
        tree.reach([index]).into_iter().filter_map(|item| checked.named_value(tree.items[item].name?));
    let shared = reached.filter(|variable| variable.space == Some(AddressSpace::Workgroup));
    let sizes = shared.map(|variable| variable.ty.bytes().div_ceil(16).saturating_mul(16));
    Some(Entry {
        name: name.into(),
        is_skipped: size.name < stage.name,
        covers_screen: schedule.workgroups.is_none()
            && workgroup_size.is_some_and(|it| it[..2] == [across, down]),
        workgroups: schedule.workgroups.unwrap_or([cover('x', across), cover('y', down), Count::Fixed(1)]),
        repeats: schedule.repeats.unwrap_or(1),
        once: schedule.once,
        workgroup_size: workgroup_size.unwrap_or([1; 3]),
        workgroup_bytes: sizes.fold(0, u64::saturating_add),
    })
}
