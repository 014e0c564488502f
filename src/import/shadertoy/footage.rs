//! Declares an `input` for each video that a shader reads, and one for the webcam.

use std::collections::HashMap;

use crate::import::builder::Builder;
use crate::sjon::Document;
use crate::sjon::build::{Text, form};

/// The names of the inputs that have been declared.
#[derive(Default)]
pub struct Footage {
    /// By the address of each video.
    videos: HashMap<String, String>,
    webcam: Option<String>,
}

impl Footage {
    /// The name of the input that stands for the video at `address`.
    pub fn video(&mut self, address: &str, document: &mut Document, builder: &mut Builder<'_>) -> String {
        let number = self.videos.len() + 1;
        let name = self.videos.entry(address.into()).or_insert_with(|| {
            let label = if number == 1 { "Video".into() } else { format!("Video {number}") };
            declare(&label, &format!("the video {address}"), "clip.mp4", document, builder)
        });
        name.clone()
    }

    /// The name of the input that stands for the webcam.
    pub fn webcam(&mut self, document: &mut Document, builder: &mut Builder<'_>) -> String {
        let declare = || declare("Webcam", "the webcam", "camera", document, builder);
        self.webcam.get_or_insert_with(declare).clone()
    }
}

/// Adds an input in place of `original`, and returns its name. `example` is something that `--input` could give it.
fn declare(
    label: &str,
    original: &str,
    example: &str,
    document: &mut Document,
    builder: &mut Builder<'_>,
) -> String {
    let name = builder.names.unique(&label.to_lowercase());
    let advice = format!("shows a test card until you play it with `--input {name}={example}`");
    builder.warnings.push(format!("{original} is now the input `{name}`, which {advice}"));
    document.comment(&format!("This was {original}, and {advice}."));
    document.add(form("input").key("name", &name).key("label", Text(label)));
    name
}
