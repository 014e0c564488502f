//! The dialect of WGSL that compute.toys runs. This module turns its text into plain WGSL, and knows nothing of
//! documents. The compiler expands a `compute-toy` form with it, and the importer learns from it what a shader needs.
//!
//! | Stage | Does |
//! |---|---|
//! | [`mod@preprocess`] | Obeys the directives, with [`calculate`] for their arithmetic |
//! | [`prelude`] | Declares the names that the site provides |
//! | [`size`] | Makes the screen's size a run-time value, wherever WGSL allows one |
//! | [`layers`] | Spreads `pass_in` and `pass_out` over textures that have one layer each |
//! | [`entries`] | Finds the entry points that run, with their workgroup counts and repetitions |
//!
//! The parsers recurse, so call all of this on a deep stack.

mod calculate;
mod edits;
mod entries;
mod layers;
mod prelude;
mod preprocess;
mod size;

use pngine_wgsl::syntax::{Role, Tree};
use pngine_wgsl::{check, depth};

use self::edits::Edits;
pub use self::entries::Entry;
pub use self::prelude::{Settings, provided_names, public_declarations};
pub use self::preprocess::{Count, Preprocessed, Text, preprocess};
pub use self::size::run_time_functions;
use crate::program::Size;

/// The bytes in each of the site's two storage buffers. It is also the most that WebGPU guarantees in one binding.
pub const STORAGE_BYTES: u32 = 128 << 20;
/// The size of the screen where a shader needs that as a constant, unless its document states another.
pub const MAX_SIZE: Size = Size::new(1920, 1080);

/// What turns preprocessed text into a whole module, and what was learnt on the way.
#[derive(Default)]
pub struct Completion {
    /// The text to insert, at rising byte offsets.
    pub insertions: Vec<(usize, String)>,
    /// The declarations that go after the text.
    pub declarations: String,
    /// The entry points, in source order.
    pub entries: Vec<Entry>,
    /// How many layers of `pass_in` and `pass_out` the shader can reach.
    pub layers: u32,
    /// Whether the screen's size sets the length of an array or a `#dispatch_count`, so that the screen may not
    /// pass its maximum.
    pub is_capped: bool,
    /// The bytes in the largest storage variable whose size is fixed.
    pub largest_storage: u64,
}

/// Completes a shader. One that does not parse is left as it is, so that its errors are reported in its own text.
pub fn complete(shader: &Preprocessed, settings: Settings<'_>) -> Completion {
    let own = shader.text();
    let prelude = prelude::text(shader, settings);
    let whole = format!("{own}\n{prelude}");
    let tree = Tree::parse(&whole);
    if !tree.errors.is_empty() || depth::check(&tree).is_err() {
        return Completion::default();
    }
    let checked = check::module(&tree);
    let own_tokens = tree.token_at(own.len());
    let sizes = size::Uses::find(&checked, &shader.sizes);
    let mut edits = Edits::default();
    let entries = entries::find(&checked, shader);
    let is_capped = entries::skip_spare_runs(&tree, shader, &entries, &mut edits) || sizes.is_array_length;
    entries::keep_sliders(&tree, &entries, &mut edits);
    let layers = layers::rewrite(&checked, own_tokens, is_capped, &mut edits);
    let functions = sizes.rewrite(own_tokens, &mut edits);
    let insertions = edits.into_insertions();
    let edited = edits::apply(&own, 0, &insertions);
    let storage = tree.items.iter().filter_map(|item| checked.named_value(item.name?));
    Completion {
        declarations: used_declarations(&edited, &(prelude + &functions)),
        insertions,
        entries,
        layers,
        is_capped,
        largest_storage: storage.filter(|it| it.binding.is_some()).map(|it| it.ty.bytes()).max().unwrap_or(0),
    }
}

/// Those of the `offered` declarations that `own` uses. If both declare a name, it means the one in `own`.
fn used_declarations(own: &str, offered: &str) -> String {
    let whole = format!("{own}\n{offered}");
    let tree = Tree::parse(&whole);
    let own_items = tree.items.partition_point(|item| tree.bytes(item.tokens.clone()).start < own.len());
    let used = tree.reach(0..own_items).into_iter().filter(|item| *item >= own_items);
    used.flat_map(|item| ["\n", &whole[tree.bytes(tree.items[item].tokens.clone())]]).collect()
}

/// Whether `text` is a compute shader that only this dialect gives a meaning: it has a directive or an old spelling,
/// or it uses a name of the prelude that a `pass` does not provide.
pub fn is_in_dialect(text: &str) -> bool {
    if !text.contains("compute") {
        return false;
    }
    let tree = Tree::parse(text);
    let tokens = || 0..tree.tokens.len();
    let has_attribute = |name| tokens().any(|at| tree.text(at) == name && tree.before(at) == "@");
    let uses = |is_wanted: &dyn Fn(&str) -> bool| {
        tokens().any(|at| tree.roles[at] == Role::Free && is_wanted(tree.text(at)))
    };
    let is_old = has_attribute("stage");
    if !is_old && !has_attribute("compute") || has_attribute("fragment") || uses(&|name| name == "pngine") {
        return false;
    }
    let is_old_keyword = |at| matches!(tree.text(at), "let" | "type");
    is_old
        || tokens().any(|at| tree.text(at) == "#")
        || tree.items.iter().any(|item| is_old_keyword(item.tokens.start))
        || uses(&|name| name != "screen" && provided_names().contains(name))
}
