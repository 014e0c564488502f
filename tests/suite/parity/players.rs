//! Runs one shader natively and in a browser.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use pngine::{Engine, Gpu, Inputs, Program, Size, Target};
use serde_json::{Value, json};

use super::programs::BUFFER_BYTES;

/// The words of the output buffer, or why the shader was refused.
pub type Outcome = Result<Vec<u32>, String>;

/// What the two input buffers hold.
fn inputs() -> Vec<f32> {
    (0..BUFFER_BYTES / 4).map(|index| (index * 7 % 23) as f32 / 4.0 - 2.0).collect()
}

/// Compiles a shader alone, or with values for its overrides into a program that runs it.
pub fn compile(code: &str, constants: Option<&[(String, f64)]>) -> Result<Program, String> {
    let mut document = String::from("(shader-module :name shader :file \"shader.wgsl\")");
    if let Some(constants) = constants {
        let constants: String =
            constants.iter().map(|(name, value)| format!("(constant :name {name} :value {value})")).collect();
        document += &format!(
            "(data :name numbers :file \"numbers.bin\")
             (buffer :name inputs :data numbers :usage [uniform storage])
             (buffer :name out :size {BUFFER_BYTES} :usage [storage copy-src])
             (buffer :name result :size {BUFFER_BYTES} :usage [map-read copy-dst])
             (compute-pipeline :name pipeline :layout auto (compute :module shader {constants}))
             (bind-group :name group :layout pipeline
               (entry :binding 0 :buffer out) (entry :binding 1 :buffer inputs) (entry :binding 2 :buffer inputs))
             (compute-pass :name run :pipeline pipeline :bind-groups [group] (dispatch :workgroups [1]))
             (queue :name keep (copy-buffer-to-buffer :source out :destination result :size {BUFFER_BYTES}))
             (frame :name main :perform [run keep])"
        );
    }
    let numbers = inputs().into_iter().flat_map(f32::to_le_bytes).collect();
    let files = HashMap::from([
        ("shader.wgsl".to_owned(), format!("{code}\n").into()),
        ("numbers.bin".to_owned(), numbers),
    ]);
    let mut target = Target::default();
    target.needs_frame = false;
    let compiled = pngine::compile("parity.sjon", document.as_bytes(), &files, &target);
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

/// The WGSL that a browser gets from a packed `program`.
pub fn shipped_code(program: &Program) -> String {
    program.unpack("parity").document.split("\"\"\"").nth(1).expect("it has a shader").into()
}

/// One browser for all the shaders, behind `web/test/run-shaders.js`.
pub struct Browser {
    process: Child,
    answers: BufReader<ChildStdout>,
}

impl Browser {
    pub fn start() -> Self {
        let mut command = Command::new("node");
        command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/web/test/run-shaders.js"));
        let mut process =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("node is installed");
        Self { answers: BufReader::new(process.stdout.take().unwrap()), process }
    }

    /// Compiles a shader, and runs it if it is given values for its overrides.
    pub fn run(&mut self, code: &str, constants: Option<&[(String, f64)]>) -> Outcome {
        let run = constants.map(|constants| json!({ "constants": constants, "inputs": inputs() }));
        writeln!(self.process.stdin.as_ref().unwrap(), "{}", json!({ "code": code, "run": run })).unwrap();
        let mut line = String::new();
        self.answers.read_line(&mut line).unwrap();
        match serde_json::from_str(&line).expect("the browser answers") {
            Value::String(error) => Err(error),
            words => Ok(serde_json::from_value(words).unwrap()),
        }
    }
}

impl Drop for Browser {
    /// Waiting closes its input, at which it closes the browser.
    fn drop(&mut self) {
        _ = self.process.wait();
    }
}
