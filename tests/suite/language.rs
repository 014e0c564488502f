//! The documents in `fixtures/language` give what their comments state. Its README has the notation.

use std::path::Path;

use crate::support::*;

/// The picture that the comments describe.
const STILL: &str = "-s 64x64 -t 1 --fps 5";

fn stated(document: &Path, prefix: &str) -> Vec<String> {
    let text = std::fs::read_to_string(document).unwrap();
    text.lines().filter_map(|line| line.strip_prefix(prefix)).map(String::from).collect()
}

/// Describes each pixel that `document` states and `picture` lacks.
pub fn wrong_pixels(document: &Path, picture: &RgbaImage) -> Vec<String> {
    let lines = stated(document, ";; (");
    assert!(!lines.is_empty(), "{document:?} states no pixel");
    let wrong = |line: &String| {
        let words = line.split(':').next().unwrap().split([' ', ',', ')']);
        let numbers: Vec<u32> = words.filter_map(|word| word.parse().ok()).collect();
        let [x, y, wanted @ ..]: [u32; 6] = numbers.try_into().expect(line);
        let found = picture[(x, y)].0;
        let differs = found.iter().zip(wanted).any(|(found, wanted)| wanted.abs_diff((*found).into()) > 1);
        differs.then(|| format!("{}: found {found:?}, but ({line}", document.display()))
    };
    lines.iter().filter_map(wrong).collect()
}

fn render(sandbox: &Sandbox, input: &Path) -> RgbaImage {
    finish(sandbox.command(&format!("render {STILL} -o still.png")).arg(input), 0);
    sandbox.picture("still.png")
}

#[test]
fn each_gives_the_pixels_that_it_states() {
    let check = |path: &std::path::PathBuf| wrong_pixels(path, &render(&Sandbox::new(), path));
    let wrong: Vec<_> = files("fixtures/language", "sjon").iter().flat_map(check).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_gives_just_the_warnings_that_it_states() {
    for path in files("fixtures/language", "sjon") {
        let messages = finish(Sandbox::new().command("validate").arg(&path), 0).stderr;
        let found: Vec<_> = messages.lines().filter(|line| line.starts_with("warning:")).collect();
        let wanted = stated(&path, ";; warns: ");
        let agree = found.iter().zip(&wanted).all(|(found, wanted)| found.contains(wanted));
        assert!(agree && found.len() == wanted.len(), "{path:?}: {messages}");
    }
}

#[test]
fn each_unpacks_to_a_document_that_packs_to_the_same_bytes() {
    for path in files("fixtures/language", "sjon") {
        let sandbox = Sandbox::new();
        finish(sandbox.command("pack --poster none -o first.png").arg(&path), 0);
        sandbox.ok("unpack first.png -o again.sjon");
        sandbox.ok("pack again.sjon --poster none");
        assert!(sandbox.read("first.png") == sandbox.read("again.png"), "{path:?}");
    }
}

#[test]
fn each_gives_those_pixels_when_minified_and_when_that_is_unpacked() {
    let mut wrong = Vec::new();
    for path in files("fixtures/language", "sjon") {
        let sandbox = Sandbox::new();
        finish(sandbox.command("pack --minify --poster none -o small.png").arg(&path), 0);
        sandbox.ok("unpack small.png");
        let picture = render(&sandbox, "small.png".as_ref());
        wrong.extend(wrong_pixels(&path, &picture));
        assert!(render(&sandbox, "small.sjon".as_ref()) == picture, "{path:?}");
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_wasm_file_is_its_source_assembled() {
    for path in files("fixtures/language/assets", "wasm") {
        let assembled = wat::parse_file(path.with_extension("wat")).unwrap();
        assert!(assembled == std::fs::read(&path).unwrap(), "{path:?}");
    }
}
