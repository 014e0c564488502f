//! The whole of a resolved document: a list for each kind of form.

use std::cmp::Ordering;
#[cfg(feature = "sound")]
use std::collections::HashMap;
#[cfg(feature = "compiler")]
use std::collections::HashSet;
use std::ops::{Index, IndexMut};
use std::sync::LazyLock;

use super::declare::form;
use super::schema::{Schema, Type, Value};
use super::{
    AlphaMode, Blob, Buffer, Bundle, ComputePass, ComputePipeline, Data, FormId, Frame, Group, GroupLayout,
    Id, Image, Layer, Limits, Listed, PipelineLayout, QuerySet, Queue, RenderPass, RenderPipeline, Sampler,
    Sequence, Setting, Shader, Table, Texture, Timeline, Track, Uniform, View, WasmCall,
};

/// Symbols that have a built-in meaning, so that no form may take one as its name.
#[cfg(feature = "compiler")]
pub const RESERVED: [&str; 12] = [
    "auto",
    "canvas",
    "context-current-texture",
    "preferred-canvas-format",
    "pngine-inputs",
    "scene-time-inputs",
    "pointer-inputs",
    "all",
    "canvas-width",
    "canvas-height",
    "time-total",
    "time-delta",
];

macro_rules! kinds {
    ($($list:ident: $kind:ident $head:literal $(then $single:ident: $single_type:ident)?,)*) => {
        /// A kind of thing that an [`Id`] can refer to. Kinds sort in [build order](Self::in_build_order).
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kind { $($kind,)* }

        impl Kind {
            /// In the order of the bytecode.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// The head of its form in a document.
            pub fn head(self) -> &'static str {
                match self { $(Self::$kind => $head,)* }
            }

            /// The name of the field of [`Forms`] that lists it.
            pub fn list(self) -> &'static str {
                match self { $(Self::$kind => stringify!($list),)* }
            }

            pub fn ty(self) -> Type {
                match self { $(Self::$kind => $kind::TYPE,)* }
            }
        }

        form! {
            /// A resolved document, as plain data.
            Forms {
                canvas: Canvas = Canvas::blank(),
                limits: Limits = Limits::blank(),
                uniforms: Vec<Uniform> = Vec::new(),
                settings: Vec<Setting> = Vec::new(),
                $(
                    $list: Table<$kind> = Table::default(),
                    $($single: $single_type = $single_type::blank(),)?
                )*
            }
        }

        impl Forms {
            pub fn count(&self, kind: Kind) -> usize {
                match kind { $(Kind::$kind => self.$list.len(),)* }
            }

            /// A copy of all but the lists of forms. It names every field, so a new one cannot be forgotten.
            #[cfg(feature = "sound")]
            fn without_lists(&self) -> Self {
                let Self { canvas, limits, uniforms, settings, $($list: _, $($single,)?)* } = self;
                Self {
                    canvas: canvas.clone(),
                    limits: limits.clone(),
                    uniforms: uniforms.clone(),
                    settings: settings.clone(),
                    $($list: Table::default(), $($single: $single.clone(),)?)*
                }
            }

            pub fn value(&self, form: FormId) -> Value {
                match form.kind { $(Kind::$kind => self.$list[form.typed()].to_value(),)* }
            }

            /// Appends a form of that kind.
            #[cfg(feature = "sound")]
            pub fn add(&mut self, kind: Kind, value: Value) -> FormId {
                match kind { $(Kind::$kind => self.$list.add($kind::from_value(value)).into(),)* }
            }

            /// The author's name for a form; empty in a minified program.
            pub fn name(&self, form: FormId) -> &str {
                match form.kind { $(Kind::$kind => &self.$list[form.typed()].name,)* }
            }

            #[cfg(feature = "compiler")]
            pub fn name_mut(&mut self, form: FormId) -> &mut String {
                match form.kind { $(Kind::$kind => &mut self.$list[form.typed()].name,)* }
            }
        }

        $(
            impl Listed for $kind {
                const KIND: Kind = Kind::$kind;
            }

            impl Index<Id<$kind>> for Forms {
                type Output = $kind;

                fn index(&self, id: Id<$kind>) -> &$kind {
                    &self.$list[id]
                }
            }

            impl IndexMut<Id<$kind>> for Forms {
                fn index_mut(&mut self, id: Id<$kind>) -> &mut $kind {
                    &mut self.$list[id]
                }
            }
        )*
    };
}

// This order is the file format, so a new kind goes last. A form may refer to any kind, earlier or later,
// as long as the references have no cycle. `then` adds a field of `Forms` that is not a list.
kinds! {
    shaders: Shader "shader-module",
    data: Data "data",
    images: Image "image-bitmap",
    wasm_calls: WasmCall "wasm-call",
    buffers: Buffer "buffer",
    textures: Texture "texture",
    views: View "texture-view",
    samplers: Sampler "sampler",
    query_sets: QuerySet "query-set",
    group_layouts: GroupLayout "bind-group-layout",
    pipeline_layouts: PipelineLayout "pipeline-layout",
    render_pipelines: RenderPipeline "render-pipeline",
    compute_pipelines: ComputePipeline "compute-pipeline",
    groups: Group "bind-group",
    bundles: Bundle "render-bundle",
    queues: Queue "queue",
    compute_passes: ComputePass "compute-pass",
    render_passes: RenderPass "render-pass",
    frames: Frame "frame",
    blobs: Blob "file",
    sequences: Sequence "sequence",
    tracks: Track "track" then timeline: Timeline,
    layers: Layer "piece",
}

form! {
    /// How the picture is blended with what lies behind it. A document has at most one.
    Canvas {
        /// Whether alpha is ignored, or lets the page behind show through.
        alpha_mode: AlphaMode = AlphaMode::Opaque,
    }
}

impl Kind {
    /// Every kind, each after those that it can refer to, and otherwise in the order of the bytecode.
    pub fn in_build_order() -> &'static [Self] {
        static ORDER: LazyLock<Vec<Kind>> = LazyLock::new(|| {
            let mut order = vec![Kind::Blob];
            let mut waiting: Vec<_> = Kind::ALL.iter().filter(|kind| **kind != Kind::Blob).collect();
            while !waiting.is_empty() {
                let is_ready = |kind: &&Kind| kind.ty().kinds().iter().all(|other| order.contains(other));
                let next = waiting.iter().position(is_ready).expect("no kind of form should refer to itself");
                order.push(*waiting.remove(next));
            }
            order
        });
        &ORDER
    }
}

impl Ord for Kind {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |kind| Self::in_build_order().iter().position(|known| known == kind);
        if self == other { Ordering::Equal } else { rank(self).cmp(&rank(other)) }
    }
}

impl PartialOrd for Kind {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Forms {
    /// Every form, each after those that it refers to. Blobs are not forms.
    pub fn ids(&self) -> impl Iterator<Item = FormId> + use<> {
        let kinds = Kind::in_build_order().iter().filter(|kind| **kind != Kind::Blob);
        let counts: Vec<_> = kinds.map(|&kind| (kind, self.count(kind) as u32)).collect();
        counts.into_iter().flat_map(|(kind, count)| (0..count).map(move |index| FormId { kind, index }))
    }

    /// The blob that a form refers to. No form has more than one.
    #[cfg(feature = "sound")]
    pub fn blob_of(&self, form: FormId) -> Option<Id<Blob>> {
        let mut blob = None;
        self.value(form).each_id(&mut |kind, index| {
            if kind == Kind::Blob {
                blob = Some(Id::new(*index as usize));
            }
        });
        blob
    }

    /// "buffer `particles`", or "buffer 2" if it has no name. Safe to print, whatever the name holds.
    pub fn describe(&self, form: impl Into<FormId>) -> String {
        let form = form.into();
        let own = match self.name(form) {
            "" => format!("{} {}", form.kind.head(), form.index),
            name => format!("{} `{}`", form.kind.head(), name.escape_debug()),
        };
        match self.layer_of(form) {
            Some(layer) => format!("{own} of {}", self.describe(layer)),
            None => own,
        }
    }
}

impl Forms {
    /// `roots`, and all that they refer to.
    #[cfg(feature = "compiler")]
    pub fn reached(&self, roots: impl Iterator<Item = FormId>) -> HashSet<FormId> {
        let mut pending: Vec<_> = roots.collect();
        let mut reached: HashSet<_> = pending.iter().copied().collect();
        while let Some(id) = pending.pop() {
            self.value(id).each_id(&mut |kind, &mut index| {
                let target = FormId { kind, index };
                if reached.insert(target) {
                    pending.push(target);
                }
            });
        }
        reached
    }

    /// Keeps the forms that `keep` accepts, which must include all that they refer to, and the blobs that
    /// those use. Blobs are put in order of first use, so equal programs give them equal ids.
    #[cfg(feature = "sound")]
    pub fn retain(&self, keep: impl Fn(FormId) -> bool) -> Self {
        self.select(self.ids().filter(|id| keep(*id)))
    }

    /// As [`Self::retain`], for the forms with these ids, which are numbered in this order. Each must come after
    /// those that it refers to.
    #[cfg(feature = "sound")]
    pub fn select(&self, ids: impl IntoIterator<Item = FormId>) -> Self {
        let mut kept = self.without_lists();
        let mut moved = HashMap::<FormId, u32>::new();
        for id in ids {
            let mut value = self.value(id);
            value.each_id(&mut |kind, index| {
                let old = FormId { kind, index: *index };
                // Only a blob can be new here: forms come after those that they refer to.
                *index = *moved.entry(old).or_insert_with(|| kept.add(kind, self.value(old)).index);
            });
            moved.insert(id, kept.add(id.kind, value).index);
        }
        kept.uniforms.retain_mut(|uniform| {
            let Some(&index) = moved.get(&uniform.buffer.into()) else { return false };
            uniform.buffer = Id::new(index as usize);
            true
        });
        kept.number_wasm_instances();
        kept
    }
}
