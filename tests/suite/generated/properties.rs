//! What must hold of every program. The property test and the fuzz targets share it.

use std::collections::HashMap;
use std::sync::LazyLock;

use pngine::import::{Importer, Options};
use pngine::{Files, Program, Size, Target};

/// Small, because the no-op device really allocates buffers.
pub static TARGET: LazyLock<Target> =
    LazyLock::new(|| Target::default().with_size(Size::new(16, 16)).with_budget(4 << 20).without_frame());

/// Compiles what `unpack` gives.
pub fn recompile(program: &Program) -> Result<Program, String> {
    let unpacked = program.unpack("again");
    let is_plain =
        |name: &str| name.chars().all(|c| c.is_alphanumeric() || "-.".contains(c)) && !name.contains("..");
    assert!(unpacked.assets.iter().all(|(name, _)| is_plain(name)));
    let files: HashMap<_, _> = unpacked.assets.into_iter().collect();
    let compiled = pngine::compile("again.sjon", unpacked.document.as_bytes(), &files, &TARGET);
    compiled.map(|compiled| compiled.program).map_err(|report| format!("{report}\n{}", unpacked.document))
}

/// A compiled program is the same after it is packed, loaded, unpacked and compiled again.
pub fn assert_round_trip(program: &Program) {
    let chunk = program.to_chunk().unwrap();
    let loaded = Program::from_chunk(&chunk).unwrap();
    assert!(loaded.to_chunk().unwrap() == chunk, "loading changed the program");
    let again = recompile(&loaded).unwrap_or_else(|report| panic!("{report}"));
    assert!(
        again.to_chunk().unwrap() == chunk,
        "unpacking changed the program:\n{}",
        loaded.unpack("again").document
    );
}

/// Compiles GLSL, and returns whether it was accepted. A refusal must be printable, and must be about the GLSL
/// rather than the WGSL that was made from it.
pub fn assert_glsl_is_judged(source: &[u8], files: &dyn Files) -> bool {
    let Err(report) = pngine::compile("a.frag", source, files, &TARGET) else { return true };
    let (text, messages) = (report.render(false), report.messages());
    assert!(!messages.is_empty() && text.chars().all(|c| c == '\n' || !c.is_control()));
    assert!(!messages.iter().any(|message| message.text.starts_with("this is a fault in pngine")), "{text}");
    false
}

/// Imports a shader that names no other file, and returns whether its document compiles. Whatever the file holds, no
/// error is blamed on pngine, and the document has only keys that exist.
pub fn assert_import_is_judged(name: &str, source: &[u8]) -> bool {
    let Some(Ok(works)) = Importer::find(name, source).map(|importer| importer.open(name, source)) else {
        return false;
    };
    let Ok(imported) = works[0].convert(Options::new("a", &HashMap::new())) else { return false };
    let files: HashMap<_, _> = imported.assets.into_iter().collect();
    // There must be room for the test card of each input.
    let target = TARGET.with_budget(128 << 20);
    let Err(report) = pngine::compile("a.sjon", imported.document.as_bytes(), &files, &target) else {
        return true;
    };
    let is_ours = |text: &str| text.starts_with("this is a fault in pngine") || text.contains("has no key");
    assert!(
        !report.messages().iter().any(|message| is_ours(&message.text)),
        "{report}\n{}",
        imported.document
    );
    false
}

/// Imports a shader for compute.toys, compiles its document, and returns whether both accepted it. A refusal must be
/// printable, and neither it nor a draw may panic.
pub fn assert_toy_is_judged(source: &[u8]) -> bool {
    let bytes = include_bytes!("../../../fixtures/language/assets/toy-bytes.wgsl");
    let beside = HashMap::from([("bytes.wgsl".to_owned(), bytes.to_vec())]);
    let works = Importer::choose("a.wgsl", source).open("a.wgsl", source);
    let Ok(imported) = works.and_then(|works| works[0].convert(Options::new("a", &beside))) else {
        return false;
    };
    let document = imported.document.replace("(compute-toy", "(compute-toy :storage-size 64");
    let files: HashMap<_, _> = imported.assets.into_iter().collect();
    match pngine::compile("a.sjon", document.as_bytes(), &files, &TARGET) {
        Ok(compiled) => run(&compiled.program).is_ok(),
        Err(report) => {
            assert!(!report.is_empty() && report.render(false).chars().all(|c| c == '\n' || !c.is_control()));
            false
        }
    }
}

/// Draws a few frames on the no-op device, with a resize among them.
pub fn run(program: &Program) -> Result<(), String> {
    use pngine::{Engine, Inputs, wgpu};
    let (required_features, required_limits) = (program.required_features(), program.required_limits());
    let (device, queue) = wgpu::Device::noop(&wgpu::DeviceDescriptor {
        required_features,
        required_limits,
        ..Default::default()
    });
    let draws = || {
        let mut engine = Engine::with_budget(&device, &queue, program, TARGET.size, TARGET.memory_budget)?;
        for size in [TARGET.size, TARGET.size, Size::new(33, 17)] {
            engine.resize(size)?;
            engine.draw(&engine.create_canvas()?, &Inputs::at(0.5))?;
        }
        program
            .uniforms()
            .iter()
            .take(8)
            .try_for_each(|uniform| engine.set_uniform(&uniform.name, &vec![1.0; uniform.numbers.min(20)]))
    };
    draws().map_err(|error| error.to_string())
}
