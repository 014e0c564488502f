//! Every feature through the command, the library and the language server, on a small piece and a large one.
//!
//! `cargo bench --bench wide -- [FEATURE...]`. Each cell has the milliseconds for the small piece and for the large,
//! and then how many times as long the large one takes as one of a tenth its size. The pieces are left in the folder
//! that `PIECES` names, if it is set, for the browser's and the playground's benchmarks. `PNGINE` names another
//! command to time.

#[expect(dead_code, reason = "this benchmark starts no copy of itself")]
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/editor.rs"]
mod editor;
mod pieces;
#[path = "../common/terrain.rs"]
mod terrain;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use pngine::{Engine, Folder, Program, Size, Target, wgpu};
use serde_json::{Value, json};

use self::common::{median, seconds};
use self::editor::Editor;
use self::pieces::{FEATURES, Feature};

const SCALES: [usize; 3] = [1, 10, 100];
const RUNS: usize = 3;

/// A column's heading, and what gives its seconds for the piece in a folder; `None` if it does not apply.
type Column = (&'static str, fn(&Path) -> Option<f64>);

const COMMAND: [Column; 5] = [
    ("`import`", import),
    ("`validate`", |folder| command(folder, "validate piece.sjon")),
    ("`pack --poster none`", pack),
    ("`unpack`", |folder| command(folder, "unpack piece.png --force -o unpacked/piece.sjon")),
    ("`html`", |folder| command(folder, "html piece.png --force -o unpacked/piece.html")),
];
const LIBRARY: [Column; 3] = [("`compile`", compile), ("Load", load), ("`unpack`", unpack)];
const SERVER: [Column; 2] = [("Keystroke", keystroke), ("Completion", completion)];

fn pngine(folder: &Path) -> Command {
    let mut command = Command::new(env::var_os("PNGINE").unwrap_or(env!("CARGO_BIN_EXE_pngine").into()));
    command.current_dir(folder).env("XDG_STATE_HOME", folder.join("unpacked"));
    command
}

fn command(folder: &Path, arguments: &str) -> Option<f64> {
    Some(seconds(|| {
        let output = pngine(folder).args(arguments.split(' ')).output().unwrap();
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
    }))
}

fn import(folder: &Path) -> Option<f64> {
    let file = ["import.json", "import.glb"].into_iter().find(|name| folder.join(name).exists())?;
    command(folder, &format!("import {file} --force -o piece.sjon"))
}

fn pack(folder: &Path) -> Option<f64> {
    command(folder, "pack piece.sjon --force --poster none")
}

fn compile(folder: &Path) -> Option<f64> {
    let text = fs::read(folder.join("piece.sjon")).unwrap();
    Some(seconds(|| pngine::compile("piece.sjon", &text, &Folder::new(folder), &Target::default()).unwrap()))
}

/// From a PNG's bytes to an engine that is ready to draw, on a device with no driver to take time of its own.
fn load(folder: &Path) -> Option<f64> {
    let png = fs::read(folder.join("piece.png")).unwrap();
    let required_features = Program::from_png(&png).unwrap().required_features();
    let (device, queue) =
        wgpu::Device::noop(&wgpu::DeviceDescriptor { required_features, ..Default::default() });
    Some(seconds(|| Engine::new(&device, &queue, &Program::from_png(&png).unwrap(), Size::DEFAULT).unwrap()))
}

fn unpack(folder: &Path) -> Option<f64> {
    let png = fs::read(folder.join("piece.png")).unwrap();
    Some(seconds(|| Program::from_png(&png).unwrap().unpack_as_written("piece").unwrap()))
}

/// The shader file that an author would be editing.
fn shader(folder: &Path) -> PathBuf {
    let names = ["main.wgsl", "main.glsl", "piece-image.glsl", "piece-lighting.wgsl"];
    names.map(|name| folder.join(name)).into_iter().find(|path| path.exists()).unwrap()
}

/// An editor with the piece and its shader open, what it calls the shader, and the shader's text.
fn edit(folder: &Path) -> (Editor, Value, String) {
    let mut editor = Editor::start(pngine(folder));
    editor.open(&folder.join("piece.sjon"));
    let file = editor.open(&shader(folder));
    (editor, file, fs::read_to_string(shader(folder)).unwrap())
}

/// From typing a digit in the shader's last fraction to the diagnostics of the whole piece.
fn keystroke(folder: &Path) -> Option<f64> {
    let (mut editor, file, mut text) = edit(folder);
    text.insert(text.rfind("0.").unwrap() + 2, '1');
    Some(seconds(|| editor.change(&file, &text)))
}

fn completion(folder: &Path) -> Option<f64> {
    let (mut editor, file, text) = edit(folder);
    let last_statement = json!({"line": text.lines().count() - 2, "character": 4});
    Some(seconds(|| editor.ask("completion", &file, &last_statement)))
}

/// Writes a feature's piece at each scale, with its document and its PNG, and returns their folders.
fn prepare(root: &Path, feature: &Feature) -> [PathBuf; 3] {
    SCALES.map(|scale| {
        let folder = root.join(format!("{}-{scale}", feature.name));
        fs::create_dir_all(folder.join("unpacked")).unwrap();
        (feature.write)(&folder, scale);
        import(&folder);
        pack(&folder);
        folder
    })
}

fn cell(folders: &[PathBuf; 3], time: fn(&Path) -> Option<f64>) -> Option<String> {
    // The scales take turns, so that drift hits them alike.
    let runs = (0..RUNS).map(|_| folders.iter().map(|folder| time(folder)).collect::<Option<Vec<_>>>());
    let runs = runs.collect::<Option<Vec<_>>>()?;
    let [small, tenth, large] = [0, 1, 2].map(|at| median(runs.iter().map(|run| run[at] * 1e3).collect()));
    Some(format!("{small:.0}, {large:.0}, {:.1}×", large / tenth))
}

fn main() {
    let scratch = tempfile::tempdir().unwrap();
    let root = std::path::absolute(env::var_os("PIECES").unwrap_or(scratch.path().into())).unwrap();
    let wanted: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let features =
        FEATURES.iter().filter(|it| wanted.is_empty() || wanted.iter().any(|name| name == it.name));
    let pieces: Vec<_> = features.map(|feature| (feature, prepare(&root, feature))).collect();
    for (title, columns) in [("Command", &COMMAND[..]), ("Library", &LIBRARY), ("Language server", &SERVER)] {
        let headings: String = columns.iter().map(|(heading, _)| format!(" {heading} |")).collect();
        println!("\n| {title} |{headings}\n|{}", "---|".repeat(columns.len() + 1));
        for (feature, folders) in &pieces {
            let cells =
                columns.iter().map(|(_, time)| format!(" {} |", cell(folders, *time).unwrap_or_default()));
            println!("| {}: {} |{}", feature.name, feature.large, String::from_iter(cells));
        }
    }
}
