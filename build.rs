//! Gathers the pages of the manual that describe the language, for the editor's hover and completion to
//! quote.

use std::path::PathBuf;
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let mut manual = String::new();
    if env::var_os("CARGO_FEATURE_COMPILER").is_some() {
        println!("cargo::rerun-if-changed=docs");
        let paths = fs::read_dir("docs")?.map(|entry| entry.map(|entry| entry.path()));
        let mut paths = paths.collect::<io::Result<Vec<_>>>()?;
        paths.retain(|path| path.extension() == Some("md".as_ref()) && !path.ends_with("tutorial.md"));
        paths.sort();
        for path in paths {
            // A page is about the language if it has an example of a document.
            let page = fs::read_to_string(path)?;
            if page.contains("```sjon") {
                manual = manual + "\n" + &page;
            }
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
    fs::write(PathBuf::from(env::var_os("OUT_DIR").unwrap_or_default()).join("manual.md"), manual)
}
