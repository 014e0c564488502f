//! glTF 2.0 models. The gltf crate parses the JSON; every index and range in it is checked here, as it is used.

mod accessor;
mod file;
mod primitive;
mod scene;
mod transform;

pub use self::file::{EXTENSIONS, Gltf, Reader, fetch, split};
pub use self::primitive::Primitive;
pub use self::scene::Scene;
