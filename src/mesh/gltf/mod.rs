//! glTF 2.0 models. The gltf crate parses the JSON; every index and range in it is checked here, as it is used.

mod accessor;
mod file;
mod glb;
mod primitive;
mod scene;
mod texture;
mod transform;
mod tree;

pub use self::file::{EXTENSIONS, Gltf, Reader, fetch, read_first};
pub use self::primitive::Primitive;
pub use self::scene::Scene;
pub use self::texture::Mapping;
pub use self::tree::{items_mut, numbers, split};
