//! Runs one shader natively and in a browser.

use std::collections::HashMap;
use std::io::Cursor;

use pngine::{Engine, Gpu, Inputs, Program, Size, Target};
use serde_json::{Value, json};

use super::resources;
use crate::browser::BrowserScript;

/// The words of the output buffer, or why the shader was refused.
pub type Outcome = Result<Vec<u32>, String>;

/// Compiles a shader alone, or with values for its overrides into a program that runs it.
pub fn compile(code: &str, constants: Option<&[(String, f64)]>) -> Result<Program, String> {
    let document = constants.map_or_else(resources::compiling, resources::running);
    let mut files = HashMap::from(resources::files());
    let ending = if constants.is_none() { resources::IDLE_ENTRY_POINT } else { "" };
    files.insert("shader.wgsl".into(), format!("{code}\n{ending}").into());
    let compiled = pngine::compile("parity.sjon", document.as_bytes(), &files, &Target::default());
    compiled.map(|compiled| compiled.program).map_err(|report| report.render(false))
}

pub fn run_natively(gpu: &Gpu, program: &Program) -> Outcome {
    let run = || {
        let mut engine = Engine::new(&gpu.device, &gpu.queue, program, Size::new(1, 1))?;
        engine.draw(&engine.create_canvas()?, &Inputs::at(0.0))?;
        engine.read_buffer("result")
    };
    let bytes = run().map_err(|error| error.to_string())?;
    Ok(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect())
}

fn packed(program: &Program) -> Vec<u8> {
    let mut poster = Cursor::new(Vec::new());
    image::RgbaImage::new(1, 1).write_to(&mut poster, image::ImageFormat::Png).unwrap();
    program.embed_uncompressed(poster.get_ref()).unwrap()
}

/// One browser for all the shaders, behind `web/test/run-shaders.js`.
pub struct Browser(BrowserScript);

impl Browser {
    pub fn start() -> Self {
        Self(BrowserScript::start("run-shaders.js"))
    }

    /// Compiles a shader as it is, and makes a pipeline of it if it is given values for its overrides.
    pub fn compile(&mut self, code: &str, constants: Option<&[(String, f64)]>) -> Result<(), String> {
        self.ask(&json!({ "code": code, "constants": constants })).map(drop)
    }

    /// Has the browser's player draw the packed `program` once.
    pub fn play(&mut self, program: &Program) -> Outcome {
        self.ask(&json!({ "file": packed(program) }))
    }

    /// The same with none of pngine's clamps, so that the browser's own checks decide what is out of range.
    pub fn play_unclamped(&mut self, program: &Program) -> Outcome {
        let document = program.unpack_expanded("parity").document;
        let code = document.split("\"\"\"").nth(1).expect("it has a shader");
        self.ask(&json!({ "file": packed(program), "code": code }))
    }

    fn ask(&mut self, job: &Value) -> Outcome {
        self.0.ask(job).map(|words| serde_json::from_value(words).unwrap())
    }
}
