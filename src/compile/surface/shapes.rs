//! The children of a `data` form that give it vertices, or a picture from a model.

use crate::limits;
use crate::program::declare::{choice, form};
use crate::program::schema::Role;

form! {
    Shape {
        /// What each vertex holds, in order, as packed 32-bit floats. The default is
        /// `[position4 color4 uv2]`, or `[position3 normal3]` for a `teapot`, `dragon` or `mesh`.
        format: Vec<Channel> = Vec::new(),
    }

    /// The vertices and indices of a glTF or OBJ model.
    MeshFile {
        /// The model: a `.glb`, `.gltf` or `.obj` file.
        file: String [holds(Role::Path)],
        format: Vec<Channel> [like("cube")] = Vec::new(),
        /// Takes only this primitive. They count from 0, depth first through the scene's nodes. In OBJ, each
        /// `o`, `g` or `usemtl` starts one.
        primitive: Option<u32> = None,
        /// Takes only the primitives with this material. In glTF it is the material's index, and those with
        /// none have the next. In OBJ, materials count in order of first use.
        material: Option<u32> = None,
        /// The point of the model that becomes (0, 0, 0).
        origin: [f64; 3] = [0.0; 3],
        /// What positions are multiplied by, once `:origin` has been subtracted.
        scale: f64 = 1.0,
        /// For each `uv2` in `:format`, the glTF set that it holds: `[0 2]` is `TEXCOORD_0` and `TEXCOORD_2`.
        /// By default, the first.
        uv_sets: Vec<u32> [range(0, limits::UV_SETS - 1)] = Vec::new(),
    }

    /// One of the pictures in a glTF model, as a file for an `image-bitmap`. Its colour profile is dropped,
    /// as glTF requires.
    MeshImage {
        /// The model.
        file: String [holds(Role::Path)],
        /// The picture's index among the model's images.
        image: u32 = 0,
    }

    /// A sphere, of 6 × segments × rings vertices, up to 65,536.
    Sphere {
        format: Vec<Channel> [like("cube")] = Vec::new(),
        /// Its radius.
        radius: f32 = 1.0,
        /// Divisions around the y axis.
        segments: u32 [range(3, 4096)] = 24,
        /// Divisions from bottom to top.
        rings: u32 [range(2, 4096)] = 12,
        /// Gives each triangle one normal, so that it looks flat.
        faceted: bool = false,
    }

    /// A ring, of 6 × radial × body vertices, up to 65,536.
    Torus {
        format: Vec<Channel> [like("cube")] = Vec::new(),
        /// The distance from its axis to the middle of the tube.
        radius: f32 = 1.0,
        /// The radius of the tube.
        thickness: f32 = 0.24,
        /// Divisions around the y axis.
        radial_subdivisions: u32 [range(3, 4096)] = 24,
        /// Divisions around the tube.
        body_subdivisions: u32 [range(3, 4096)] = 12,
        faceted: bool [like("sphere")] = false,
    }
}

/// A cone and a cylinder differ only in how they give their radii.
macro_rules! tube {
    ($(#[$($meta:tt)*])* $name:ident { $($radii:tt)* }) => {
        form! {
            $(#[$($meta)*])*
            $name {
                format: Vec<Channel> [like("cube")] = Vec::new(),
                $($radii)*
                /// Its length along y.
                height: f32 = 1.0,
                /// Divisions around the y axis.
                radial_subdivisions: u32 [range(3, 4096)] = 24,
                /// Divisions from bottom to top.
                vertical_subdivisions: u32 [range(1, 4096)] = 1,
                /// That end is closed.
                top_cap: bool = true,
                /// That end is closed.
                bottom_cap: bool = true,
                faceted: bool [like("sphere")] = false,
            }
        }
    };
}

tube! {
    /// A cone, of 6 × radial × (vertical + caps) vertices, up to 65,536.
    TruncatedCone {
        /// The radius at the bottom.
        bottom_radius: f32 = 1.0,
        /// The radius at the top.
        top_radius: f32 = 0.0,
    }
}

tube! {
    /// A cylinder, of 6 × radial × (vertical + caps) vertices, up to 65,536.
    Cylinder {
        /// Its radius.
        radius: f32 = 1.0,
    }
}

choice! {
    Generator {
        /// The 36 vertices of a cube from −1 to 1. It is the only shape with colours other than white.
        Cube(Shape) = "cube",
        /// The 6 vertices of a square from −0.5 to 0.5, facing +z.
        Plane(Shape) = "plane",
        Sphere(Sphere) = "sphere",
        Torus(Torus) = "torus",
        Cone(TruncatedCone) = "truncated-cone",
        Cylinder(Cylinder) = "cylinder",
        /// The Utah teapot, centred and about 32 units long: 792 vertices and 2,976 indices.
        Teapot(Shape) = "teapot",
        /// A `mesh` of `dragon.obj`, which you supply: the Stanford scan's terms keep it out of pngine.
        Dragon(Shape) = "dragon",
        Mesh(MeshFile) = "mesh",
        MeshImage(MeshImage) = "mesh-image",
    }

    /// One attribute of a generated vertex.
    #[derive(Copy, Eq, Hash)]
    Channel {
        /// The position.
        Position3 = "position3",
        /// The position, with w = 1.
        Position4 = "position4",
        /// The normal. If a file has none, it is flat in glTF, and follows the smoothing groups in OBJ.
        Normal3 = "normal3",
        /// The colour as it is stored, without or with alpha: linear in glTF, and sRGB in OBJ. If a file has
        /// none, opaque white.
        Color3 = "color3",
        /// The colour as it is stored, without or with alpha: linear in glTF, and sRGB in OBJ. If a file has
        /// none, opaque white.
        Color4 = "color4",
        /// Texture coordinates, with v running down the picture. If a file lacks that set, its first, or else
        /// x and y across the bounding box.
        Uv2 = "uv2",
        /// The direction of rising u, and a sign: `cross(normal, tangent.xyz) * tangent.w` points up the
        /// picture. If a file has none, MikkTSpace makes them, as for the shapes; in glTF they follow the
        /// material's normal map.
        Tangent4 = "tangent4",
        /// glTF's `TEXCOORD_1`, with the same fallbacks as `uv2`.
        SecondUv2 = "second-uv2",
    }
}
