//! The form that runs a shader from compute.toys.

use crate::program::declare::form;
use crate::program::schema::{Role, Spelling};
use crate::toy::{MAX_SIZE, STORAGE_BYTES};

form! {
    /// Runs a shader that is written for compute.toys, with that site's directives and prelude. Each `uniform` of the
    /// document is a member of its `custom`. A document has at most one, and then no frame or graph.
    ComputeToy {
        /// The file that holds the shader.
        code_file: String [holds(Role::WgslPath)],
        /// The image that it reads as `channel0`. By default, that is black.
        channel0: Option<String> [holds(Role::Path)] = None,
        /// The image that it reads as `channel1`. By default, that is black.
        channel1: Option<String> [holds(Role::Path)] = None,
        /// `pass_in` and `pass_out` hold 32-bit floats, in place of 16-bit ones.
        float32: bool = false,
        /// What `SCREEN_WIDTH` and `SCREEN_HEIGHT` are where WGSL needs a constant. If they size an array or a
        /// `#dispatch_count`, the screen is never larger than this, and is stretched over a larger canvas.
        max_size: [u32; 2] [range(1, 16_384)] = [MAX_SIZE.width, MAX_SIZE.height],
        /// The bytes in a storage buffer whose array has no length.
        storage_size: u32 [multiple_of(4)] = STORAGE_BYTES,
        includes: Vec<ToyInclude> [child("include")] = Vec::new(),
    }

    /// The file that an `#include` stands for.
    ToyInclude {
        /// What the directive has in quotes. For `<NAME>`, it is `std/NAME`.
        path: String [spelled(Spelling::Quoted)],
        /// The file that holds the text.
        file: String [holds(Role::WgslPath)],
    }
}
