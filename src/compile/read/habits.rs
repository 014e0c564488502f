//! What an author who knows WebGPU from JavaScript, or is still learning it, probably meant.

use crate::program::Kind;

/// WebGPU's members that go by another name here.
const RENAMED: &[(&str, &str)] = &[("label", "name"), ("entry-point", "entry"), ("entryPoint", "entry")];

pub const FILE_FOR_NAME: &str = "load a file with `(data :name … :file \"…\")`, and a picture from that with \
                                 `(image-bitmap :name … :data …)`; then write the form's name here";

pub const IMAGE_FROM_FILE: &str =
    "load the file with `(data :name … :file \"…\")`, and give that name as `:data`";

/// The one of `keys` that stands for this member of a WebGPU descriptor.
pub fn renamed<'k>(member: &str, keys: &'k [String]) -> Option<&'k String> {
    let (_, ours) = RENAMED.iter().find(|(theirs, _)| *theirs == member)?;
    keys.iter().find(|key| key == ours)
}

/// The step that is missing between the form `name`, which is a `found`, and a key that takes one of `wanted`.
pub fn missing_step(key: &str, name: &str, found: Kind, wanted: &[Kind]) -> Option<String> {
    let wants = |kind| wanted.contains(&kind);
    Some(match found {
        Kind::Sequence if key == "perform" => {
            "one sequence cannot hold another; list its passes and queues here instead".into()
        }
        Kind::Image if wants(Kind::Texture) => format!(
            "name a `(texture … :size {name})`, and fill it in a queue with `copy-external-image-to-texture`"
        ),
        Kind::Data if wants(Kind::Image) => format!("name an `(image-bitmap :name … :data {name})`"),
        Kind::Data if wants(Kind::Buffer) => format!("name a `(buffer :name … :usage […] :data {name})`"),
        Kind::RenderPipeline if wants(Kind::RenderPass) => {
            format!("name a `(render-pass :name … :pipeline {name} …)`")
        }
        Kind::ComputePipeline if wants(Kind::ComputePass) => {
            format!("name a `(compute-pass :name … :pipeline {name} …)`")
        }
        _ => return None,
    })
}
