//! Makes editable documents of work that was made with other tools.
//!
//! Nothing here touches a disk or a network. The caller hands in bytes and [`Files`](crate::Files), and gets
//! back the text of each document and the files that belong beside it.
//!
//! ```
//! use std::collections::HashMap;
//!
//! let record = br#"{"info": {"name": "Red"}, "renderpass": [{"type": "image",
//!     "code": "void mainImage(out vec4 c, vec2 p) { c = vec4(1, 0, 0, 1); }"}]}"#;
//! let toys = pngine::import::Shadertoy::parse(record)?;
//! let imported = toys[0].import("red", &HashMap::new())?;
//! assert_eq!(imported.assets[0].0, "red-image.glsl");
//! # Ok::<(), pngine::import::ImportError>(())
//! ```

mod model;
mod result;
mod shadertoy;

pub use self::model::Model;
pub use self::result::{ImportError, Imported, Missing};
pub use self::shadertoy::Shadertoy;
