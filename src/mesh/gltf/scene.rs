//! Walks a glTF scene, and lists each primitive where it stands.

use gltf::json::mesh::Mode;
use gltf::json::validation::Checked;
use gltf::json::{self, Index};

use super::accessor::Accessor;
use super::file::Gltf;
use super::transform::Transform;
use crate::limits;

/// One primitive of triangles, at one place in the scene.
#[derive(Clone, Copy)]
pub struct Placed {
    pub node: usize,
    pub mesh: usize,
    pub primitive: usize,
    pub transform: Transform,
}

#[derive(Default)]
pub struct Scene {
    /// Depth first, as the file lists them.
    pub placed: Vec<Placed>,
    /// For each skin, where each of its joints puts a vertex while no animation plays.
    pub skins: Vec<Vec<Transform>>,
    /// Whether primitives of points or lines were passed over.
    pub has_lines: bool,
}

impl Scene {
    /// The model's default scene; or its first that is not empty; or, if it has none, all of its nodes.
    pub fn of(gltf: &Gltf) -> Result<Self, String> {
        let json = &gltf.json;
        let mut parents = vec![None; json.nodes.len()];
        for (parent, node) in json.nodes.iter().enumerate() {
            for child in node.children.iter().flatten() {
                let slot = parents.get_mut(child.value()).ok_or_else(|| missing("node", child))?;
                if slot.replace(parent).is_some() {
                    return Err(format!("its node {child} has two parents"));
                }
            }
        }
        let tops: Vec<_> = (0..json.nodes.len()).filter(|node| parents[*node].is_none()).collect();
        let mut world = vec![None; json.nodes.len()];
        for index in descend(json, tops.iter().copied(), |_| true) {
            let parent = parents[index].and_then(|parent| world[parent]).unwrap_or(Transform::IDENTITY);
            world[index] = Some(parent.after(&gltf.transforms[index]));
        }
        let world: Vec<_> = world.into_iter().collect::<Option<_>>().ok_or("its nodes form a loop")?;

        let first = json.scenes.iter().find(|scene| !scene.nodes.is_empty());
        let roots = match json.scene.and_then(|scene| json.get(scene)).or(first) {
            Some(scene) => scene.nodes.iter().map(Index::value).collect(),
            None => tops,
        };
        if let Some(root) = roots.iter().find(|root| **root >= world.len()) {
            return Err(missing("node", root));
        }
        let mut scene = Self::default();
        for node in descend(json, roots.into_iter(), is_visible) {
            scene.place(gltf, node, world[node])?;
        }
        scene.skins = json.skins.iter().map(|skin| joints(gltf, skin, &world)).collect::<Result<_, _>>()?;
        Ok(scene)
    }

    fn place(&mut self, gltf: &Gltf, node: usize, transform: Transform) -> Result<(), String> {
        let Some(mesh) = gltf.json.nodes[node].mesh else { return Ok(()) };
        let primitives = &gltf.json.get(mesh).ok_or_else(|| missing("mesh", mesh))?.primitives;
        let instances = Instances::of(gltf, &gltf.json.nodes[node])?;
        if instances.count.saturating_mul(primitives.len().max(1))
            > limits::MODEL_PRIMITIVES - self.placed.len()
        {
            return Err(format!("it passes the limit of {} primitives", limits::MODEL_PRIMITIVES));
        }
        for instance in 0..instances.count {
            let transform = transform.after(&instances.transform(instance));
            for (primitive, json::mesh::Primitive { mode, .. }) in primitives.iter().enumerate() {
                match mode {
                    Checked::Valid(Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) => {
                        self.placed.push(Placed { node, mesh: mesh.value(), primitive, transform });
                    }
                    Checked::Valid(_) => self.has_lines = true,
                    Checked::Invalid => {
                        return Err(format!("its mesh {mesh} has a primitive of an unknown mode"));
                    }
                }
            }
        }
        Ok(())
    }
}

pub fn missing(what: &str, index: impl std::fmt::Display) -> String {
    format!("it refers to {what} {index}, which does not exist")
}

/// `roots` and all below them, each once, and before its children. It stops at a node that is not wanted.
fn descend(
    json: &json::Root,
    roots: impl DoubleEndedIterator<Item = usize>,
    is_wanted: fn(&json::Node) -> bool,
) -> Vec<usize> {
    let mut waiting = Vec::from_iter(roots.rev());
    let mut order = Vec::new();
    let mut is_met = vec![false; json.nodes.len()];
    while let Some(node) = waiting.pop() {
        if !std::mem::replace(&mut is_met[node], true) && is_wanted(&json.nodes[node]) {
            order.push(node);
            waiting.extend(json.nodes[node].children.iter().flatten().rev().map(Index::value));
        }
    }
    order
}

/// `KHR_node_visibility` can hide a node, and with it all below.
fn is_visible(node: &json::Node) -> bool {
    let extension = node.extensions.as_ref().and_then(|all| all.others.get("KHR_node_visibility"));
    extension.is_none_or(|extension| extension["visible"] != false)
}

fn joints(gltf: &Gltf, skin: &json::Skin, world: &[Transform]) -> Result<Vec<Transform>, String> {
    let inverses = skin.inverse_bind_matrices.map(|index| Accessor::new(gltf, index, 16)).transpose()?;
    let joint = |(position, node): (usize, &Index<json::Node>)| {
        let inverse =
            inverses.map_or(Transform::IDENTITY, |inverses| Transform::from_matrix(inverses.get(position)));
        Ok(world.get(node.value()).ok_or_else(|| missing("node", node))?.after(&inverse))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// The copies of a node's mesh that `EXT_mesh_gpu_instancing` asks for. Without it there is one.
struct Instances<'a> {
    count: usize,
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
}

impl<'a> Instances<'a> {
    fn of(gltf: &'a Gltf, node: &json::Node) -> Result<Self, String> {
        let extension = node.extensions.as_ref().and_then(|all| all.others.get("EXT_mesh_gpu_instancing"));
        let attribute = |name: &str, width| {
            let index = extension.and_then(|it| u32::try_from(it["attributes"][name].as_u64()?).ok());
            index.map(|index| Accessor::new(gltf, Index::new(index), width)).transpose()
        };
        let translations = attribute("TRANSLATION", 3)?;
        let rotations = attribute("ROTATION", 4)?;
        let scales = attribute("SCALE", 3)?;
        let count = translations.or(rotations).or(scales).map_or(1, |first| first.count);
        Ok(Self { count, translations, rotations, scales })
    }

    fn transform(&self, instance: usize) -> Transform {
        Transform::from_parts(
            self.translations.map_or([0.0; 3], |all| all.get(instance)),
            self.rotations.map_or([0.0, 0.0, 0.0, 1.0], |all| all.get(instance)),
            self.scales.map_or([1.0; 3], |all| all.get(instance)),
        )
    }
}
