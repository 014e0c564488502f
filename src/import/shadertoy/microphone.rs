//! Declares the `audio` that stands for the microphone.

use crate::import::builder::Builder;
use crate::sjon::Document;
use crate::sjon::build::{Text, form};

pub const SILENCE: &str = "fn sound(sample: u32, time: f32) -> vec2f { return vec2f(0); }";
const ADVICE: &str = "is silent until you play it with `--audio mic`";

#[derive(Default)]
pub struct Microphone {
    name: Option<String>,
    /// Its form, which must come before any other `audio`, since `--audio` takes the first.
    pub document: Document,
}

impl Microphone {
    /// The name of the `audio`, which is declared when it is first asked for.
    pub fn name(&mut self, builder: &mut Builder<'_>) -> String {
        let name = self.name.get_or_insert_with(|| {
            let name = builder.names.unique("microphone");
            builder.warnings.push(format!("the microphone is now the audio `{name}`, which {ADVICE}"));
            self.document.comment(&format!("This was the microphone, and {ADVICE}."));
            self.document.add(form("audio").key("name", &name).key("duration", 1).key("code", Text(SILENCE)));
            name
        });
        name.clone()
    }
}
