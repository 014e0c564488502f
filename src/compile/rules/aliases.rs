//! The rule that two variables may not write the same data. wgpu allows it; browsers do not.

use std::ops::Range;

use super::Rules;
use crate::compile::document::reflect::Supplied;
use crate::compile::messages::place::Place;
use crate::program::{Bound, FormId, Resource, ViewDimension, offset_at};

/// The data that an entry binds.
struct BoundRange {
    resource: FormId,
    pool: u32,
    /// Bytes, for a buffer; levels and layers, for a texture.
    spans: [Range<u32>; 2],
}

impl Rules<'_, '_> {
    pub fn aliases(&mut self, bound: Bound<'_>, at: Place<'_>) {
        let Bound { pipeline, groups, .. } = bound;
        let supplied =
            (0..).zip(groups).flat_map(|(slot, group)| self.document.supplied(pipeline, slot, *group));
        let (writers, readers): (Vec<_>, Vec<_>) =
            supplied.partition(|supplied| supplied.used.variable.resource.is_writable());
        // In an explicit layout it is the entry that decides on access, and wgpu judges that.
        let readers = if self.forms.explicit_layouts(pipeline).is_none() { &readers[..] } else { &[] };
        for (index, a) in writers.iter().enumerate() {
            if let Some(b) = writers[..index].iter().chain(readers).find(|b| self.overlap(a, b, bound)) {
                let [first, second] = [b, a].map(|side| &side.used.variable.name);
                let [here, there] =
                    [b, a].map(|side| self.declared(side.group, |at| at.nth("entry", side.position)));
                let (message, hint) = if b.used.variable.resource.is_writable() {
                    (
                        format!("`{first}` and `{second}` can both write the same data"),
                        "bind separate buffers or slices; with a pool, \
                         give the entries `:ping-pong 0` and `:ping-pong 1`",
                    )
                } else {
                    (
                        format!(
                            "`{first}` reads the same data that `{second}` writes, which one pass cannot do"
                        ),
                        "to swap two copies, give `:pool 2` to what is bound and to the group, \
                         and the entries `:ping-pong 0` and `:ping-pong 1`",
                    )
                };
                let error = at.error(message);
                return self.report(error.label(here, "bound here").label(there, "and here").hint(hint));
            }
        }
    }

    /// Whether two different entries bind the same data on one of the first draws.
    fn overlap(&self, a: &Supplied<'_>, b: &Supplied<'_>, bound: Bound<'_>) -> bool {
        let Some((ours, theirs)) = self.reach(a, bound).zip(self.reach(b, bound)) else { return false };
        let place = |side: &Supplied<'_>| (side.used.variable.group, side.used.variable.binding);
        let instance = |side: &Supplied<'_>, reach: &BoundRange, n: u32| {
            let offset = offset_at(bound.pool_offsets, place(side).0 as usize);
            let turn = (u64::from(n) + u64::from(offset)) % u64::from(self.forms[side.group].pool);
            side.entry.ping_pong.map_or(0, |step| (turn + u64::from(step)) % u64::from(reach.pool))
        };
        let draws = self.forms[a.group].pool.saturating_mul(self.forms[b.group].pool).min(64);
        place(a) != place(b)
            && ours.resource == theirs.resource
            && a.entry.previous == b.entry.previous
            && ours.spans.iter().zip(&theirs.spans).all(|(a, b)| a.start < b.end && b.start < a.end)
            && (0..draws).any(|n| instance(a, &ours, n) == instance(b, &theirs, n))
    }

    fn reach(&self, supplied: &Supplied<'_>, bound: Bound<'_>) -> Option<BoundRange> {
        let entry = supplied.entry;
        let offsets = bound.dynamic_offsets_at(supplied.used.variable.group as usize);
        let dynamic = || self.forms.dynamic_bindings(&self.forms[supplied.group], bound.pipeline);
        let position =
            offsets.first().and_then(|_| dynamic().iter().position(|binding| *binding == entry.binding));
        let offset = entry.offset.saturating_add(position.map_or(0, |position| offset_at(offsets, position)));
        let span = |start: u32, count: Option<u32>| start..start.saturating_add(count.unwrap_or(u32::MAX));
        let all = || span(0, None);
        let (resource, pool, spans) = match entry.resource {
            Resource::Buffer(id) => (
                id.into(),
                self.forms[id].pool,
                [span(offset, (entry.size > 0).then_some(entry.size)), all()],
            ),
            Resource::Texture(id) => (id.into(), self.forms[id].pool, [all(), all()]),
            Resource::View(id) => {
                let view = &self.forms[id];
                let layers = view.array_layer_count.or(match view.dimension {
                    Some(ViewDimension::D2) => Some(1),
                    Some(ViewDimension::Cube) => Some(6),
                    _ => None,
                });
                (
                    view.texture.into(),
                    1,
                    [span(view.base_mip_level, view.mip_level_count), span(view.base_array_layer, layers)],
                )
            }
            Resource::Sampler(_) => return None,
        };
        Some(BoundRange { resource, pool, spans })
    }
}
