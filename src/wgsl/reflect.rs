//! Reads a valid module's interface from naga's IR, and its static use from the syntax tree.

use std::collections::HashMap;

use naga::StorageAccess;
use naga::common::wgsl::TypeContext as _;
use naga::{AddressSpace, ArraySize, Binding, Handle, ImageClass, ImageDimension, Type, TypeInner};
use pngine_wgsl::syntax::Tree;
use wgpu::TextureViewDimension;

use super::classes::{class, numbers};
use super::leaves::{Budget, leaves};
use super::{EntryPoint, Location, Override, Resource, Stage, Tail, Variable};
use crate::wgsl::spans::Spans;

pub fn overrides(tree: &Tree, ir: &naga::Module) -> Vec<Override> {
    // An array size that is an override expression is kept as an override with no name.
    let named = ir.overrides.iter().filter_map(|(_, item)| {
        let name = item.name.clone()?;
        let scalar = ir.types[item.ty].inner.scalar_kind().and_then(class);
        Some(Override {
            span: tree.name_span(&name),
            name,
            id: item.id,
            scalar,
            has_default: item.init.is_some(),
        })
    });
    let mut overrides: Vec<_> = named.collect();
    overrides.sort_by_key(|item| item.span);
    overrides
}

pub fn variables(tree: &Tree, ir: &naga::Module) -> Vec<Variable> {
    let mut budget = Budget::default();
    let bound = ir.global_variables.iter().filter_map(|(_, variable)| {
        let (name, binding) = (variable.name.clone()?, variable.binding?);
        // The author did not declare the stand-ins that `simplify` adds.
        tree.item(&name)?;
        Some(Variable {
            span: tree.name_span(&name),
            group: binding.group,
            binding: binding.binding,
            resource: resource(ir, variable, &name, &mut budget)?,
            type_name: ir.to_ctx().type_to_string(variable.ty),
            name,
        })
    });
    let mut variables: Vec<_> = bound.collect();
    variables.sort_by_key(|variable| variable.span);
    variables
}

fn resource(
    ir: &naga::Module,
    variable: &naga::GlobalVariable,
    name: &str,
    budget: &mut Budget,
) -> Option<Resource> {
    Some(match ir.types[variable.ty].inner {
        TypeInner::Sampler { comparison } => Resource::Sampler { comparison },
        TypeInner::Image { class: ImageClass::Storage { format, access }, .. } => Resource::StorageTexture {
            format: wgpu_naga_bridge::map_storage_format_from_naga(format),
            writable: access.contains(StorageAccess::STORE),
        },
        TypeInner::Image { dim, arrayed, class: image } => Resource::Texture {
            class: if let ImageClass::Sampled { kind, .. } = image { class(kind) } else { None },
            dimension: match (dim, arrayed) {
                (ImageDimension::D1, _) => TextureViewDimension::D1,
                (ImageDimension::D2, false) => TextureViewDimension::D2,
                (ImageDimension::D2, true) => TextureViewDimension::D2Array,
                (ImageDimension::D3, _) => TextureViewDimension::D3,
                (ImageDimension::Cube, false) => TextureViewDimension::Cube,
                (ImageDimension::Cube, true) => TextureViewDimension::CubeArray,
            },
            multisampled: image.is_multisampled(),
        },
        ref ty => Resource::Buffer {
            storage: variable.space != AddressSpace::Uniform,
            writable: variable.space.access().contains(StorageAccess::STORE),
            min_size: ty.try_size(ir.to_ctx())?,
            element_stride: element_stride(ir, ty),
            tail: tail(ir, ty),
            leaves: leaves(ir, name, ty, budget),
        },
    })
}

fn element_stride(ir: &naga::Module, ty: &TypeInner) -> Option<u32> {
    match ty {
        TypeInner::Struct { members, .. } => element_stride(ir, &ir.types[members.last()?.ty].inner),
        TypeInner::Array { base, stride, .. } => {
            matches!(ir.types[*base].inner, TypeInner::Struct { .. } | TypeInner::Vector { .. })
                .then_some(*stride)
        }
        _ => None,
    }
}

fn tail(ir: &naga::Module, ty: &TypeInner) -> Option<Tail> {
    match ty {
        TypeInner::Struct { members, .. } => {
            let last = members.last()?;
            Some(Tail { offset: last.offset, ..tail(ir, &ir.types[last.ty].inner)? })
        }
        TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => {
            Some(Tail { offset: 0, stride: *stride })
        }
        _ => None,
    }
}

pub fn entry_points(
    tree: &Tree,
    ir: &naga::Module,
    info: &naga::valid::ModuleInfo,
    variables: &[Variable],
    overrides: &[Override],
) -> Vec<EntryPoint> {
    let variables: HashMap<_, _> = variables.iter().map(|variable| variable.name.as_str()).zip(0..).collect();
    let overrides: HashMap<_, _> = overrides.iter().map(|item| item.name.as_str()).zip(0..).collect();
    let reflected = ir.entry_points.iter().enumerate().filter_map(|(index, entry)| {
        let item = *tree.globals.get(entry.name.as_str())?;
        let reached = tree.reach([item]);
        let used = |indices: &HashMap<&str, usize>| {
            let names = reached.iter().filter_map(|&item| tree.items[item].name);
            names.filter_map(|name| indices.get(tree.text(name)).copied()).collect()
        };
        let (mut inputs, mut outputs) = (Vec::new(), Vec::new());
        for argument in &entry.function.arguments {
            let name = argument.name.as_deref()?;
            locations(tree, ir, (&entry.name, name), argument.ty, argument.binding.as_ref(), &mut inputs);
        }
        if let Some(result) = &entry.function.result {
            locations(tree, ir, (&entry.name, &entry.name), result.ty, result.binding.as_ref(), &mut outputs);
        }
        let stage: Stage = Stage::of(tree, &tree.items[item])?;
        let pairs = info.get_entry_point(index).sampling_set.iter();
        let sampled = pairs.filter_map(|pair| ir.global_variables[pair.image].binding);
        Some(EntryPoint {
            name: entry.name.clone(),
            stage,
            span: tree.name_span(&entry.name),
            inputs,
            outputs,
            variables: used(&variables),
            sampled: sampled.map(|place| (place.group, place.binding)).collect(),
            overrides: used(&overrides),
            workgroup_size: entry.workgroup_size_overrides.is_none().then_some(entry.workgroup_size),
        })
    });
    let mut entry_points: Vec<_> = reflected.collect();
    entry_points.sort_by_key(|entry| entry.span);
    entry_points
}

fn locations(
    tree: &Tree,
    ir: &naga::Module,
    (owner, name): (&str, &str),
    ty: Handle<Type>,
    binding: Option<&Binding>,
    found: &mut Vec<Location>,
) {
    let Type { name: type_name, inner } = &ir.types[ty];
    if let TypeInner::Struct { members, .. } = inner {
        for member in members {
            let names =
                (type_name.as_deref().unwrap_or_default(), member.name.as_deref().unwrap_or_default());
            locations(tree, ir, names, member.ty, member.binding.as_ref(), found);
        }
    } else if let (Some(&Binding::Location { location, .. }), Some((class, components))) =
        (binding, numbers(inner))
    {
        found.push(Location {
            location,
            name: name.into(),
            class,
            components,
            span: tree.part_span(owner, name),
        });
    }
}
