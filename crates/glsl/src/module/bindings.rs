//! Lists, numbers and declares the bindings of a whole module.

use crate::channel::{Channel, Dimension};
use crate::host::{TABLES, Wgsl, channel_names};

/// The function that mentions every binding. `fs` calls it.
///
/// An automatic layout has only the bindings that an entry point uses, and a bind group must match its layout
/// exactly. With this, the caller need not find out which of them the shader's own code uses.
pub const USE_ALL: &str = "glsl_use_bindings";

/// One entry of bind group 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Binding {
    /// Its `@binding`. A resource has the same number in every module.
    pub number: u32,
    /// What to bind there.
    pub resource: Resource,
}

/// What a [`Binding`] needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Resource {
    /// A uniform buffer that holds [`Inputs::to_bytes`](crate::Inputs::to_bytes). Every module has it.
    Inputs,
    /// A uniform buffer that holds [`Module::uniforms`](crate::Module::uniforms).
    Uniforms,
    /// A read-only storage buffer that holds [`Module::tables`](crate::Module::tables).
    Tables,
    /// The view of a texture whose sample type is float.
    Texture {
        /// The number of the channel that reads it.
        channel: usize,
        /// The dimension of the view.
        dimension: Dimension,
    },
    /// A sampler for that texture.
    Sampler {
        /// The number of the channel that uses it.
        channel: usize,
    },
}

impl Resource {
    fn number(self) -> u32 {
        match self {
            Self::Inputs => 0,
            Self::Uniforms => 1,
            Self::Tables => 2,
            Self::Texture { channel, .. } => 3 + 2 * channel as u32,
            Self::Sampler { channel } => 4 + 2 * channel as u32,
        }
    }
}

/// The bindings that `wgsl` needs, if it was compiled for `channels`.
pub fn list(wgsl: &Wgsl, channels: &[Option<Channel>]) -> Vec<Binding> {
    let mut resources = vec![Resource::Inputs];
    if !wgsl.uniforms.is_empty() {
        resources.push(Resource::Uniforms);
    }
    if !wgsl.tables.is_empty() {
        resources.push(Resource::Tables);
    }
    for (channel, bound) in channels.iter().enumerate() {
        if let Some(bound) = bound {
            resources.push(Resource::Texture { channel, dimension: bound.dimension });
            resources.push(Resource::Sampler { channel });
        }
    }
    resources.into_iter().map(|resource| Binding { number: resource.number(), resource }).collect()
}

/// The text that goes before the `var` of a resource.
pub fn attributes(resource: Resource) -> String {
    format!("@group(0) @binding({}) ", resource.number())
}

/// The WGSL that declares the variables of `bindings`, and the function [`USE_ALL`].
pub fn declarations(bindings: &[Binding]) -> String {
    let mut variables = String::new();
    let mut uses = String::new();
    for binding in bindings {
        let (space, name, ty) = match binding.resource {
            Resource::Inputs => ("<uniform>", "glsl_inputs".into(), "glsl_Inputs"),
            // The compiler declares this buffer itself, and `fs` always reads it.
            Resource::Uniforms => continue,
            Resource::Tables => ("<storage>", TABLES.into(), "array<u32>"),
            Resource::Texture { channel, dimension } => {
                let [texture, _] = channel_names(channel);
                ("", texture, texture_type(dimension))
            }
            Resource::Sampler { channel } => {
                let [_, sampler] = channel_names(channel);
                ("", sampler, "sampler")
            }
        };
        variables += &format!("{}var{space} {name}: {ty};\n", attributes(binding.resource));
        // An array without a length cannot be loaded, so a buffer is mentioned by its address.
        let address_of = if space.is_empty() { "" } else { "&" };
        uses += &format!("  _ = {address_of}{name};\n");
    }
    format!("\n{variables}\nfn {USE_ALL}() {{\n{uses}}}\n")
}

fn texture_type(dimension: Dimension) -> &'static str {
    match dimension {
        Dimension::D2 => "texture_2d<f32>",
        Dimension::Cube => "texture_cube<f32>",
        Dimension::D3 => "texture_3d<f32>",
    }
}
