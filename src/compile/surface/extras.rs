//! The keys that core forms have only in documents. The compiler turns them into the program's own fields.

use super::Generator;
use crate::program::declare::{choice, form};
use crate::program::schema::{Bytes, Role, Spelling};
use crate::program::{AddressMode, Data, Element, Id};

form! {
    ShaderExtras {
        /// The file that holds its WGSL.
        file: Option<String> [holds(Role::WgslPath)] = None,
        /// Snippets and files whose text goes before its code.
        include: Vec<String> [holds(Role::Includes)] = Vec::new(),
    }

    DataExtras {
        /// Numbers of that type, stored little-endian.
        float32: Option<Bytes> [spelled(Spelling::Numbers(Element::Float32))] = None,
        /// Numbers of that type, stored little-endian.
        uint16: Option<Bytes> [spelled(Spelling::Numbers(Element::Uint16))] = None,
        /// Numbers of that type, stored little-endian.
        uint32: Option<Bytes> [spelled(Spelling::Numbers(Element::Uint32))] = None,
        /// Numbers of that type, stored little-endian.
        int32: Option<Bytes> [spelled(Spelling::Numbers(Element::Int32))] = None,
        /// The type of its `:file`, as a hint only.
        mime: Option<String> [spelled(Spelling::Quoted)] = None,
        /// `none` says that the image holds numbers, as a normal map does, so they are not converted to sRGB.
        color_space_conversion: ColorSpaceConversion = ColorSpaceConversion::Default,
        generator: Option<Generator> [any_child, spelled(Spelling::Lenient)] = None,
    }

    ImageExtras {
        /// A pass that reads it by name finds every mip level.
        mipmaps: bool = false,
    }

    BufferExtras {
        /// An indexed shape or mesh, whose indices it holds.
        index_of: Option<Id<Data>> = None,
    }

    SamplerExtras {
        /// What lies outside 0 to 1, along every axis.
        address_mode: Option<AddressMode> = None,
    }
}

choice! {
    /// Whether an image's samples are converted to sRGB, in the words of the web's `createImageBitmap`.
    #[derive(Copy, Eq)]
    ColorSpaceConversion {
        Default = "default",
        None = "none",
    }
}
