//! The compiler, the container and the decompiler: how they scale, how quick `validate` is, and how small
//! the chunks are. `DOCUMENTS` names a folder to use in place of `fixtures`; an argument picks one section.

mod common;

use std::path::PathBuf;
use std::process::{Command, Stdio};

use pngine::{Folder, Program, Target};

use self::common::{child, child_arguments, compare, median, seconds};

/// What grows, and how much of it the smaller input has.
const SCALES: [(&str, usize); 4] =
    [("forms", 10_000), ("floats", 1_000_000), ("shader bytes", 1_000_000), ("asset bytes", 10_000_000)];

fn noise() -> impl Iterator<Item = u64> {
    std::iter::successors(Some(1_u64), |x| Some(x.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1)))
        .map(|x| x >> 33)
}

/// A document with `amount` of something, and its one asset.
fn input(what: &str, amount: usize) -> (String, Vec<u8>) {
    let numbered = |count, form: &str| {
        (0..count).map(|index: usize| form.replace('#', &index.to_string())).collect::<String>()
    };
    let mut asset = Vec::new();
    let text = match what {
        "forms" => {
            let kernel =
                "@group(0) @binding(0) var<uniform> u: vec4f; @compute @workgroup_size(1) fn cs() { _ = u; }";
            let forms = "(buffer :name b# :size 16 :usage [uniform copy-dst]) (queue :name q# (write-buffer :buffer b# :data pngine-inputs))
                (bind-group :name g# :layout p (entry :binding 0 :buffer b#))
                (compute-pass :name c# :pipeline p :bind-groups [g#] (dispatch :workgroups [1]))\n";
            format!(
                "(shader-module :name s :code \"{kernel}\") (compute-pipeline :name p :layout auto (compute :module s))
                 {} (frame :name f :perform [{}])",
                numbered(amount / 4, forms),
                numbered(amount / 4, "q# c# "),
            )
        }
        "floats" => format!(
            "(data :name d :float32 [{}])",
            noise().take(amount).map(|x| format!("0.{} ", x % 100_000)).collect::<String>()
        ),
        "shader bytes" => {
            let code = numbered(
                1000,
                "fn shape#(p: vec3f) -> f32 { let q = abs(p) - vec3f(#.5); return length(max(q, vec3f(0))) - 0.#; }\n",
            );
            numbered(amount / code.len(), &format!("(shader-module :name s# :code \"{code}const id = #;\")"))
        }
        _ => {
            asset = noise().take(amount).map(|x| x as u8).collect();
            "(data :name d :file \"asset\")".into()
        }
    };
    (text, asset)
}

/// Runs one stage on the files in a folder, and prints its seconds and the process's peak memory.
fn stage(name: &str, folder: &str) {
    let read = |file: &str| std::fs::read(PathBuf::from(folder).join(file)).unwrap();
    let compile = |text: &[u8]| {
        pngine::compile("input", text, &Folder::new(folder), &Target::default().without_frame())
    };
    let elapsed = match name {
        "compile" => seconds(|| compile(&read("input")).unwrap().program.to_chunk().unwrap()),
        "decode" => seconds(|| Program::from_chunk(&read("chunk")).unwrap()),
        "unpack" => seconds(|| Program::from_chunk(&read("chunk")).unwrap().unpack("out")),
        _ => seconds(|| {
            std::fs::write(
                PathBuf::from(folder).join("chunk"),
                compile(&read("input")).unwrap().program.to_chunk().unwrap(),
            )
        }),
    };
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next());
    println!("{elapsed} {}", peak.unwrap_or("NaN"));
}

fn scaling() {
    println!(
        "| Ten times the | From | Stage | Time | Peak memory | At the larger size |\n|---|---|---|---|---|---|"
    );
    for (what, amount) in SCALES {
        let run = |name, folder: &tempfile::TempDir| -> Vec<f64> {
            let output =
                child(&[name, folder.path().to_str().unwrap()]).stderr(Stdio::inherit()).output().unwrap();
            String::from_utf8(output.stdout)
                .unwrap()
                .split_whitespace()
                .map(|number| number.parse().unwrap())
                .collect()
        };
        let [small, large] = [amount, amount * 10].map(|amount| {
            let (folder, (text, asset)) = (tempfile::tempdir().unwrap(), input(what, amount));
            std::fs::write(folder.path().join("input"), text).unwrap();
            std::fs::write(folder.path().join("asset"), asset).unwrap();
            run("prepare", &folder);
            folder
        });
        for name in ["compile", "decode", "unpack"] {
            let peaks = [const { std::cell::Cell::new(0.0) }; 2];
            let time = |side: usize, folder| {
                let figures = run(name, folder);
                peaks[side].set(figures[1]);
                figures[0]
            };
            let (less, more) = compare(3, || time(0, &small), || time(1, &large));
            let [low, high] = peaks.map(|peak| peak.get());
            println!(
                "| {what} | {amount} | {name} | {:.1}× | {:.1}× | {more:.2} s, {:.0} MB |",
                more / less,
                high / low,
                high / 1024.0
            );
        }
    }
}

fn validation(documents: &[PathBuf]) {
    let run = |command: &mut Command| seconds(|| assert!(command.status().unwrap().success()));
    let pairs = documents.iter().map(|path| {
        compare(7, || run(pngine().arg("validate").arg(path)), || run(pngine().arg("--version")))
    });
    let (validate, version): (Vec<_>, Vec<_>) = pairs.unzip();
    let (validate, version) = (median(validate), median(version));
    let count = documents.len();
    println!(
        "`validate`, median of {count} documents: {:.2} ms, {:.1}× `--version`",
        validate * 1e3,
        validate / version
    );
}

fn sizes(documents: &[PathBuf]) {
    println!("| Document | Source, deflated | Chunk | Minified |\n|---|---|---|---|");
    for path in documents {
        let text = std::fs::read(path).unwrap();
        let program = pngine::compile("", &text, &Folder::new(path.parent().unwrap()), &Target::default())
            .unwrap()
            .program;
        let [plain, minified] = [program.clone(), program.minify(&Target::default()).program]
            .map(|program| program.to_chunk().unwrap().len());
        let source = miniz_oxide::deflate::compress_to_vec(&text, 9).len();
        println!("| {} | {source} | {plain} | {minified} |", path.file_stem().unwrap().display());
    }
}

fn main() {
    if let Some(arguments) = child_arguments() {
        return stage(&arguments[0], &arguments[1]);
    }
    let documents = documents(std::env::var_os("DOCUMENTS").unwrap_or("fixtures".into()));
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-'));
    let sections: [(&str, &dyn Fn()); 3] =
        [("sizes", &|| sizes(&documents)), ("validate", &|| validation(&documents)), ("scaling", &scaling)];
    for (_, section) in
        sections.iter().filter(|(name, _)| wanted.as_ref().is_none_or(|wanted| wanted == name))
    {
        section();
        println!();
    }
}

/// The `pngine` binary: the one that was built with the benchmark, unless `PNGINE` names another.
fn pngine() -> Command {
    let mut command = Command::new(std::env::var_os("PNGINE").unwrap_or(env!("CARGO_BIN_EXE_pngine").into()));
    command.stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// The documents in a folder, in order.
fn documents(folder: impl Into<PathBuf>) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder.into()).unwrap().map(|entry| entry.unwrap().path());
    let mut documents: Vec<_> = paths.filter(|path| path.extension().is_some_and(|e| e == "sjon")).collect();
    documents.sort();
    documents
}
