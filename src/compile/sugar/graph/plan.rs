//! Works out which textures and buffers a graph needs, from what its entry points really use.

use std::collections::BTreeMap;

use super::frames::GraphUses;
use super::model::{Pass, Size};
use super::prelude::{Shader, Shaders};
use super::scope::{Scope, Supply};
use crate::compile::read::Reader;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::limits;
use crate::program::TextureFormat;
use crate::wgsl::{self, EntryPoint, Stage, Tail, Variable};

pub struct Plan {
    /// By position.
    pub passes: Vec<PassPlan>,
    /// The storage that the passes share, by name.
    pub storage: BTreeMap<String, Storage>,
}

/// What becomes of the picture of one pass.
#[derive(Clone, Copy, Default)]
pub struct PassPlan {
    /// Whether it goes to the canvas.
    pub is_shown: bool,
    /// Whether `post` runs after `fs`.
    pub has_post: bool,
    /// Whether it is drawn straight to the canvas, with no texture of its own.
    pub is_direct: bool,
    /// Whether a written form names it as a texture.
    pub is_exported: bool,
    /// How it is kept from one run to the next.
    pub feedback: Feedback,
    /// Whether it is also copied at the start of each draw, for later passes or written forms to read as the
    /// last draw's.
    pub keeps_last_draw: bool,
}

/// How a pass keeps the picture from its previous run.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Feedback {
    /// Nothing reads it once the next run has started.
    #[default]
    None,
    /// Its texture has two pictures, which change places before each run.
    Swapped,
    /// The same, for a pass that runs once in every draw. One step at the start of the frame swaps all such
    /// textures, which takes fewer bytes than a step for each.
    SwappedFirst,
    /// It is copied before each run. A compute pass may leave texels alone, which must then stay as they were.
    Copied,
}

/// A buffer that passes share.
pub struct Storage {
    pub size: StorageSize,
    /// Where it is first declared.
    pub span: Span,
    /// Whether a written form names it as a buffer.
    pub is_exported: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct StorageSize {
    pub bytes: u32,
    /// The bytes that it has besides, for each pixel of the canvas.
    pub per_pixel: u32,
}

/// Who reads the picture of a pass.
#[derive(Clone, Copy, Default)]
struct Readers {
    any: bool,
    /// Whether the pass itself reads its previous picture.
    own_previous: bool,
    /// Whether something that runs after it does.
    later_previous: bool,
}

impl Plan {
    pub fn new(
        scope: &Scope<'_>,
        shaders: &[Shaders],
        uses: &GraphUses<'_>,
        reader: &mut Reader<'_>,
    ) -> Self {
        let passes = &scope.graph.passes;
        let shown = scope.graph.shown(uses.lists_passes());
        let mut plans: Vec<_> = (0..passes.len())
            .map(|position| {
                let is_shown = shown[position];
                PassPlan {
                    is_shown,
                    has_post: is_shown && shaders[position].main.fragment("post").is_some(),
                    is_exported: uses.textures.contains(&position),
                    keeps_last_draw: uses.previous.contains(&position),
                    ..PassPlan::default()
                }
            })
            .collect();

        let mut readers = vec![Readers::default(); passes.len()];
        let mut bindings = 0;
        for (position, shaders) in shaders.iter().enumerate() {
            for (shader, entry) in running(shaders, plans[position]) {
                bindings += entry.variables.len() as u64;
                for (_, supply) in shader.used_by(entry) {
                    let (Supply::Picture(other) | Supply::Previous(other)) = *supply else { continue };
                    let is_previous = matches!(supply, Supply::Previous(_));
                    readers[other].any = true;
                    readers[other].own_previous |= is_previous && other == position;
                    readers[other].later_previous |=
                        is_previous && scope.graph.schedule.precedes(other, position);
                }
            }
        }
        if bindings > limits::GPU_OBJECTS {
            let message =
                format!("the bindings of this graph pass the limit of {} GPU objects", limits::GPU_OBJECTS);
            reader.log.push(scope.graph.at.error(message).code(ErrorCode::Limit));
        }
        for ((plan, pass), readers) in plans.iter_mut().zip(passes).zip(readers) {
            plan.settle(pass, readers, uses.lists_passes());
        }
        if !shown.contains(&true) && !uses.lists_passes() {
            let warning =
                scope.graph.at.warning("no pass of this graph draws to the canvas, so the picture is blank");
            reader.log.push(warning.hint("add a fragment pass, or write to `screen` in a compute pass"));
        }
        Self { passes: plans, storage: storage(shaders, uses, reader) }
    }
}

impl PassPlan {
    fn settle(&mut self, pass: &Pass<'_>, readers: Readers, is_mixed: bool) {
        // A pass that runs once has the same picture in every draw.
        let later = readers.later_previous && !pass.once;
        self.keeps_last_draw |= later && pass.repeat > 1 && !pass.picture.is_cube;
        let is_kept = readers.own_previous || later && !self.keeps_last_draw;
        self.feedback = match pass.is_compute() {
            true if is_kept => Feedback::Copied,
            false if is_kept && !is_mixed && pass.sequence_key().is_none() => Feedback::SwappedFirst,
            false if is_kept || self.is_exported && pass.feedback => Feedback::Swapped,
            _ => Feedback::None,
        };
        // The canvas has four channels, and shows what is written to these formats as it is.
        use TextureFormat::{Canvas, Rgba8Unorm, Rgba16Float, Rgba32Float};
        let suits_canvas = matches!(pass.picture.format, Canvas | Rgba8Unorm | Rgba16Float | Rgba32Float);
        let needs_texture = readers.any
            || self.is_exported
            || self.keeps_last_draw
            || self.has_post
            || pass.once
            || pass.init.is_some();
        self.is_direct = self.is_shown
            && suits_canvas
            && !needs_texture
            && !pass.is_compute()
            && pass.size == Size::CANVAS;
    }
}

/// The entry points of a pass that run, each with its shader.
fn running(shaders: &Shaders, plan: PassPlan) -> impl Iterator<Item = (&Shader, &EntryPoint)> {
    let runs = move |entry: &&EntryPoint| match entry.stage {
        Stage::Compute => true,
        Stage::Fragment => entry.name == "fs" || entry.name == "post" && plan.has_post,
        Stage::Vertex => false,
    };
    [&shaders.main].into_iter().chain(&shaders.init).flat_map(move |shader| {
        shader.analysis.module.entry_points.iter().filter(runs).map(move |entry| (shader, entry))
    })
}

impl StorageSize {
    pub fn of(variable: &Variable) -> Self {
        match variable.resource {
            wgsl::Resource::Buffer { tail: Some(Tail { offset, stride }), .. } => {
                Self { bytes: offset.next_multiple_of(4), per_pixel: stride.next_multiple_of(4) }
            }
            wgsl::Resource::Buffer { min_size, .. } => {
                Self { bytes: min_size.next_multiple_of(4), per_pixel: 0 }
            }
            _ => Self { bytes: 0, per_pixel: 0 },
        }
    }
}

impl std::fmt::Display for StorageSize {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self { bytes, per_pixel: 0 } => write!(f, "{bytes} bytes"),
            Self { bytes: 0, per_pixel } => write!(f, "{per_pixel} bytes for each pixel"),
            Self { bytes, per_pixel } => write!(f, "{bytes} bytes and {per_pixel} for each pixel"),
        }
    }
}

/// Finds the shared buffers, and checks that all passes agree on the size of each.
fn storage(shaders: &[Shaders], uses: &GraphUses<'_>, reader: &mut Reader<'_>) -> BTreeMap<String, Storage> {
    let mut storage = BTreeMap::new();
    let mut types = BTreeMap::new();
    for shader in shaders.iter().flat_map(|shaders| [&shaders.main].into_iter().chain(&shaders.init)) {
        for (variable, _) in shader.variables().filter(|(_, supply)| **supply == Supply::Storage) {
            let name = &variable.name;
            let size = StorageSize::of(variable);
            let span = shader.analysis.code.locate(&reader.assets.sources, variable.span);
            let is_exported = uses.buffers.contains(name.as_str());
            let first = storage.entry(name.clone()).or_insert(Storage { size, span, is_exported });
            let first_type = types.entry(name).or_insert(&variable.type_name);
            if first.size != size {
                let error = Diagnostic::error(
                    span,
                    format!("the storage `{name}` has two sizes: here it has {size}"),
                );
                reader.log.push(
                    error.label(first.span, format!("here it is a `{first_type}`, which has {}", first.size)).hint(
                        "passes that use one name share one buffer; give both the same type, or rename one",
                    ),
                );
            }
        }
    }
    storage
}
