//! Turns runs of equal objects back into pools.
//!
//! The original creates a pool as separate objects with consecutive ids. Only a pass that rotates through them says
//! that they belong together, and a pool of buffers or textures may show only in the entries of a pool of bind groups.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use super::refusal::{Refusal, Result, unsupported};
use crate::program::schema::Schema;
use crate::program::*;

/// What the passes say about pools.
#[derive(Default)]
pub struct Uses {
    pub pools: BTreeSet<Pool>,
    pub fixed: Vec<Fixed>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Pool {
    pub kind: Kind,
    pub first: u32,
    pub size: u32,
}

/// A place where a pass always uses the same object, though a document that names a pool there rotates through it.
pub enum Fixed {
    VertexBuffer(Id<Buffer>),
    Group { pass: Step, slot: usize },
    Color { pass: Id<RenderPass>, slot: usize },
}

impl Pool {
    fn indices(self) -> Range<u32> {
        self.first..self.first + self.size
    }

    fn members(self) -> impl Iterator<Item = FormId> {
        self.indices().map(move |index| FormId { kind: self.kind, index })
    }

    fn head(self) -> FormId {
        FormId { kind: self.kind, index: self.first }
    }
}

/// The pool of each form that is in one.
struct Membership(HashMap<FormId, Pool>);

/// Gives the first member of each pool its `:pool`, and drops the others.
pub fn gather(mut forms: Forms, uses: &Uses) -> Result<Forms> {
    let mut pools = uses.pools.clone();
    for pool in merge_overlapping(&uses.pools).into_iter().filter(|pool| pool.kind == Kind::Group) {
        pools.extend(pools_in_entries(&forms, pool)?);
    }
    let pools = merge_overlapping(&pools);
    let membership =
        Membership(pools.iter().flat_map(|pool| pool.members().map(|member| (member, *pool))).collect());
    // Entries may show only a part of a pool, but a pass states the whole.
    if let Some(pool) = uses.pools.iter().find(|pool| membership.0[&pool.head()] != **pool) {
        return Err(irregular(pool.head()));
    }
    let mut unpooled = HashMap::new();
    for fixed in &uses.fixed {
        keep_fixed(&mut forms, fixed, &membership, &mut unpooled)?;
    }
    for id in forms.groups.ids().filter(|id| !membership.is_later_member((*id).into())) {
        forms[id].entries = pooled_entries(&forms, id, &membership)?;
    }
    for pool in pools {
        set_size(&mut forms, pool)?;
    }
    let is_kept = |id| !membership.is_later_member(id);
    if let Some(member) =
        forms.reached(forms.ids().filter(|id| is_kept(*id))).into_iter().filter(|id| !is_kept(*id)).min()
    {
        return Err(used_alone(member));
    }
    Ok(forms.retain(is_kept))
}

impl Membership {
    fn is_later_member(&self, id: FormId) -> bool {
        self.0.get(&id).is_some_and(|pool| pool.first != id.index)
    }

    fn is_rotated(&self, id: impl Into<FormId>) -> bool {
        self.0.get(&id.into()).is_some_and(|pool| pool.size > 1)
    }
}

fn merge_overlapping(pools: &BTreeSet<Pool>) -> Vec<Pool> {
    let mut merged: Vec<Pool> = Vec::new();
    for pool in pools {
        match merged.last_mut() {
            Some(last) if last.kind == pool.kind && last.indices().contains(&pool.first) => {
                last.size = last.size.max(pool.indices().end - last.first);
            }
            _ => merged.push(*pool),
        }
    }
    merged
}

/// The buffer or the texture that an entry binds. Nothing else can be pooled.
fn bound(entry: &Entry) -> Option<FormId> {
    match entry.resource {
        Resource::Buffer(buffer) => Some(buffer.into()),
        Resource::Texture(texture) => Some(texture.into()),
        Resource::Sampler(_) | Resource::View(_) => None,
    }
}

/// For each entry that varies among a pool of groups, the run of resources that it goes through.
fn pools_in_entries(forms: &Forms, groups: Pool) -> Result<Vec<Pool>> {
    let mut pools = Vec::new();
    for (position, entry) in forms[groups.head().typed::<Group>()].entries.iter().enumerate() {
        let Some(FormId { kind, index }) = bound(entry) else { continue };
        let [mut least, mut greatest] = [index; 2];
        for member in groups.members() {
            let other = forms[member.typed::<Group>()].entries.get(position).and_then(bound);
            let other = other.filter(|other| other.kind == kind).ok_or_else(|| irregular(member))?;
            least = least.min(other.index);
            greatest = greatest.max(other.index);
        }
        if least < greatest {
            pools.push(Pool { kind, first: least, size: greatest - least + 1 });
        }
    }
    Ok(pools)
}

/// The entries of a group, with each member of a pool written as the pool and a `:ping-pong`.
fn pooled_entries(forms: &Forms, id: Id<Group>, membership: &Membership) -> Result<Vec<Entry>> {
    let group = &forms[id];
    let alone = Pool { kind: Kind::Group, first: id.index() as u32, size: 1 };
    let groups = membership.0.get(&id.into()).copied().unwrap_or(alone);
    let copies: Vec<_> = groups.members().map(|member| &forms[member.typed::<Group>()]).collect();

    let mut entries = group.entries.clone();
    for (position, entry) in entries.iter_mut().enumerate() {
        let Some(resource) = bound(entry) else { continue };
        let Some(pool) = membership.0.get(&resource) else { continue };
        let varies = copies.iter().any(|copy| copy.entries.get(position).and_then(bound) != Some(resource));
        let distance = resource.index - pool.first;
        entry.ping_pong = (varies || distance > 0).then_some(distance);
        rebind(entry, pool.first);
    }
    // The copies that these entries stand for must be those that the file has.
    for (copy, number) in copies.into_iter().zip(0..) {
        let entries = entries.iter().map(|entry| entry_in_copy(entry, number, membership)).collect();
        if *copy != (Group { entries, ..group.clone() }) {
            return Err(irregular(id.into()));
        }
    }
    Ok(entries)
}

/// What `entry` binds in that copy of its group, as the file would write it.
fn entry_in_copy(entry: &Entry, copy: u32, membership: &Membership) -> Entry {
    let mut plain = Entry { ping_pong: None, ..entry.clone() };
    if let (Some(distance), Some(first)) = (entry.ping_pong, bound(entry)) {
        rebind(&mut plain, first.index + (copy + distance) % membership.0[&first].size);
    }
    plain
}

fn rebind(entry: &mut Entry, index: u32) {
    match &mut entry.resource {
        Resource::Buffer(buffer) => *buffer = Id::new(index as usize),
        Resource::Texture(texture) => *texture = Id::new(index as usize),
        Resource::Sampler(_) | Resource::View(_) => {}
    }
}

/// If the object at a fixed place is in a pool, puts something there that does not rotate. `unpooled` has
/// what has been put in place of each member of a pool of groups.
fn keep_fixed(
    forms: &mut Forms,
    fixed: &Fixed,
    membership: &Membership,
    unpooled: &mut HashMap<Id<Group>, Id<Group>>,
) -> Result<()> {
    match *fixed {
        Fixed::VertexBuffer(buffer) if membership.is_rotated(buffer) => {
            return Err(used_alone(buffer.into()));
        }
        Fixed::VertexBuffer(_) => {}
        Fixed::Group { pass, slot } => {
            let Forms { groups, render_passes, compute_passes, .. } = forms;
            let group = match pass {
                Step::Render(pass) => &mut render_passes[pass].bind_groups[slot],
                Step::Compute(pass) => &mut compute_passes[pass].bind_groups[slot],
                Step::Queue(_) | Step::Sequence(_) => return Ok(()),
            };
            if membership.is_rotated(*group) {
                let member = *group;
                *group = *unpooled.entry(member).or_insert_with(|| groups.add(groups[member].clone()));
            }
        }
        // A view always shows the first member.
        Fixed::Color { pass, slot } => {
            if let Surface::Texture(texture) = forms[pass].color_attachments[slot].view
                && membership.is_rotated(texture)
            {
                let view = forms.views.add(View { texture, ..View::blank() });
                forms[pass].color_attachments[slot].view = Surface::View(view);
            }
        }
    }
    Ok(())
}

fn set_size(forms: &mut Forms, pool: Pool) -> Result<()> {
    let mut members = pool.members();
    let head = pool.head();
    let odd_one = match pool.kind {
        Kind::Buffer => {
            let first = forms[head.typed::<Buffer>()].clone();
            // Only the first can be an index buffer, so only it has been given a format.
            let like_first = |member: &FormId| Buffer {
                index_format: first.index_format,
                ..forms[member.typed::<Buffer>()].clone()
            };
            let odd_one = members.find(|member| like_first(member) != first);
            forms[head.typed::<Buffer>()].pool = pool.size;
            odd_one
        }
        Kind::Texture => {
            let odd_one = members.find(|member| forms.value(*member) != forms.value(head));
            forms[head.typed::<Texture>()].pool = pool.size;
            odd_one
        }
        _ => {
            forms[head.typed::<Group>()].pool = pool.size;
            None
        }
    };
    odd_one.map_or(Ok(()), |member| Err(irregular(member)))
}

fn irregular(member: FormId) -> Refusal {
    unsupported(format!(
        "the pool that holds {} {} is not made of equal copies",
        member.kind.head(),
        member.index
    ))
}

fn used_alone(member: FormId) -> Refusal {
    unsupported(format!("{} {} is used both in a pool and alone", member.kind.head(), member.index))
}
