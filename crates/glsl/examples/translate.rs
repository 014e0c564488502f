//! Prints the WGSL of a GLSL fragment shader, with a comment for each thing that its caller must supply.
//!
//! ```sh
//! cargo run -p pngine-glsl --example translate -- shader.frag
//! ```

use std::process::ExitCode;
use std::{env, fs};

use pngine_glsl::{Options, translate};

fn main() -> ExitCode {
    let Some(path) = env::args().nth(1) else {
        eprintln!("usage: translate SHADER");
        return ExitCode::FAILURE;
    };
    match print_wgsl(&path) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn print_wgsl(path: &str) -> Result<(), Box<dyn std::error::Error>> {
    let source = fs::read_to_string(path).map_err(|error| format!("cannot read `{path}`: {error}"))?;
    let options = Options { path, read_file: Some(&|path| fs::read_to_string(path)), ..Options::default() };
    let module = translate(&source, &options)?;
    eprint!("{}", module.warnings);
    for binding in &module.bindings {
        println!("// Binding {}: {:?}", binding.number, binding.resource);
    }
    for field in module.uniforms.fields() {
        println!("// Uniform: {} {}", field.type_name, field.name);
    }
    print!("\n{}", module.wgsl);
    Ok(())
}
