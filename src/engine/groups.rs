//! Bind groups, in every variant that a pass may need.

use std::sync::Arc;

use super::builder::{Builder, Pool};
use super::history::Swaps;
use super::resources::Resources;
use crate::program::{Entry, Group, Id, Resource, Table, Texture, View};

/// A view of each instance of a texture that can be seen through it.
pub type Views = Table<View, Pool<wgpu::TextureView>>;

/// The bind groups of one pass or bundle, by slot.
pub type Slots = Vec<Variants>;

/// One `bind-group` on one layout: a group for each instance of its pool, and for each way in which its
/// textures may have been swapped. So a draw only chooses among them.
#[derive(Clone)]
pub struct Variants {
    /// The textures with feedback that it binds.
    swapping: Arc<[Id<Texture>]>,
    /// Bit `k` of the index says whether texture `k` is swapped. The higher bits are the instance.
    groups: Pool<wgpu::BindGroup>,
}

impl Variants {
    pub fn new(
        builder: Builder<'_>,
        resources: &Resources,
        views: &Views,
        form: &Group,
        layout: &wgpu::BindGroupLayout,
    ) -> Self {
        let Builder { device, forms, .. } = builder;
        let swapping: Arc<[_]> = forms.feedback_textures(form).into();
        // The budget of GPU objects keeps this small.
        let groups = Pool::new(form.pool << swapping.len(), |index| {
            let entry = |entry: &Entry| {
                let texture = forms.bound_texture(entry.resource);
                let turn = match swapping.iter().position(|known| Some(*known) == texture) {
                    Some(bit) => (index >> bit & 1) + u64::from(entry.previous),
                    None => entry.ping_pong.map_or(0, |offset| (index >> swapping.len()) + u64::from(offset)),
                };
                wgpu::BindGroupEntry {
                    binding: entry.binding,
                    resource: resource(resources, views, entry, turn),
                }
            };
            let entries: Vec<_> = form.entries.iter().map(entry).collect();
            device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: Some(&form.name),
                layout,
                entries: &entries,
            })
        });
        Self { swapping, groups }
    }

    pub fn at(&self, turn: u64, swaps: &Swaps) -> &wgpu::BindGroup {
        let bits = self.swapping.iter().rev().map(|texture| u64::from(swaps[*texture]));
        self.groups.at(bits.fold(turn, |index, bit| index << 1 | bit))
    }

    /// Whether a `swap-texture` can change which group it gives.
    pub fn swaps(&self) -> bool {
        !self.swapping.is_empty()
    }
}

fn resource<'a>(
    resources: &'a Resources,
    views: &'a Views,
    entry: &Entry,
    turn: u64,
) -> wgpu::BindingResource<'a> {
    match entry.resource {
        Resource::Buffer(buffer) => wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: resources.buffers[buffer].at(turn),
            offset: entry.offset.into(),
            size: wgpu::BufferSize::new(entry.size.into()),
        }),
        Resource::Sampler(sampler) => wgpu::BindingResource::Sampler(&resources.samplers[sampler]),
        Resource::Texture(texture) => {
            wgpu::BindingResource::TextureView(resources.view_to_read(texture, turn))
        }
        Resource::View(view) => wgpu::BindingResource::TextureView(views[view].at(turn)),
    }
}
