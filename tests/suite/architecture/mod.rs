//! `docs/architecture.md` is true: its table says what each module uses, and imports form no cycle.

mod imports;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use self::imports::{Crate, ItemPath};
use crate::bless::expect_file;

const PAGE: &str = "docs/architecture.md";

/// Small modules that any other may use, so the table's "Uses" column leaves them out.
const HELPERS: [&str; 5] = ["diagnostic", "formats", "limits", "text", "workers"];

/// The folders whose files may use each other freely. The page gives the reason for each.
const MUTUALLY_RECURSIVE: [&str; 1] = ["src/program"];

fn root() -> PathBuf {
    env!("CARGO_MANIFEST_DIR").into()
}

fn page() -> String {
    std::fs::read_to_string(root().join(PAGE)).unwrap()
}

/// The folder of each crate under `crates/`, from the repository's root.
fn crate_folders() -> BTreeSet<String> {
    let entries = root().join("crates").read_dir().into_iter().flatten();
    entries.map(|entry| format!("crates/{}", entry.unwrap().file_name().display())).collect()
}

/// The name by which Rust code refers to the crate in `folder`.
fn crate_name(folder: &Path) -> String {
    let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap();
    let name = manifest.lines().find_map(|line| line.strip_prefix("name = ")).unwrap();
    name.trim_matches('"').replace('-', "_")
}

/// For each top-level module, the others that it uses and the crates under `crates/` that it uses.
fn dependencies(library: &Crate) -> BTreeMap<String, BTreeSet<String>> {
    let crates: Vec<_> =
        crate_folders().into_iter().map(|folder| (crate_name(&root().join(&folder)), folder)).collect();
    let mut dependencies = BTreeMap::<_, BTreeSet<_>>::new();
    for module in library.modules().filter(|module| !module.is_empty()) {
        let used = dependencies.entry(module[0].clone()).or_default();
        used.extend(library.used_by(module).iter().filter_map(|other| other.first().cloned()));
        used.extend(
            crates.iter().filter(|(name, _)| library.mentions(module, name)).map(|(_, it)| it.clone()),
        );
        used.retain(|other| *other != module[0] && !HELPERS.contains(&other.as_str()));
    }
    dependencies
}

#[test]
fn the_table_says_what_each_module_uses() {
    let mut unlisted = dependencies(&Crate::read(&root().join("src")));
    let mut corrected = String::new();
    let mut is_in_table = false;
    for line in page().lines() {
        let mut cells: Vec<_> = line.split('|').map(String::from).collect();
        if is_in_table && line.starts_with("| `") {
            let name = cells[1].trim_matches([' ', '`', '/']).trim_end_matches(".rs");
            let used = unlisted
                .remove(name)
                .unwrap_or_else(|| panic!("{PAGE} lists `{name}`, which is not in src/"));
            let used: Vec<_> = used.iter().map(|name| format!(" `{name}`")).collect();
            cells[3] = used.join(",") + " ";
        }
        is_in_table = line.starts_with("| `src/` |") || is_in_table && !line.is_empty();
        corrected += &(cells.join("|") + "\n");
    }
    assert!(unlisted.is_empty(), "{PAGE} needs a row for {:?}", unlisted.keys());
    expect_file(PAGE, &corrected);
}

#[test]
fn each_crate_has_a_row() {
    let page = page();
    for folder in crate_folders() {
        assert!(page.contains(&format!("\n| `{folder}/` |")), "{PAGE} needs a row for `{folder}/`");
    }
}

/// For each file or folder, those beside it that it uses. A folder stands for everything inside it.
fn uses_among_siblings(library: &Crate) -> BTreeMap<ItemPath, BTreeSet<ItemPath>> {
    let mut uses = BTreeMap::<_, BTreeSet<_>>::new();
    for module in library.modules() {
        for used in library.used_by(module) {
            // If the paths never differ, one module is inside the other.
            if let Some(depth) = module.iter().zip(&used).position(|(a, b)| a != b) {
                uses.entry(module[..=depth].to_vec()).or_default().insert(used[..=depth].to_vec());
            }
        }
    }
    uses
}

/// Each import that is part of a cycle, as the module that has it and the one that it uses.
fn imports_in_cycles(library: &Crate) -> Vec<(ItemPath, ItemPath)> {
    let uses = uses_among_siblings(library);
    let leads_to = |start: &ItemPath, goal: &ItemPath| {
        let mut reached = BTreeSet::new();
        let mut pending = vec![start];
        while let Some(module) = pending.pop() {
            pending.extend(uses.get(module).into_iter().flatten().filter(|next| reached.insert(*next)));
        }
        reached.contains(goal)
    };
    let imports = uses.iter().flat_map(|(module, all)| all.iter().map(move |used| (module, used)));
    imports.filter(|(module, used)| leads_to(used, module)).map(|(a, b)| (a.clone(), b.clone())).collect()
}

#[test]
fn imports_form_no_cycle() {
    let crates = crate_folders().into_iter().map(|folder| format!("{folder}/src"));
    let mut faults = Vec::new();
    let mut needless_exceptions = BTreeSet::from(MUTUALLY_RECURSIVE);
    for src in crates.chain(["src".into()]) {
        for (module, used) in imports_in_cycles(&Crate::read(&root().join(&src))) {
            let path = format!("{src}/{}", module.join("/"));
            let (folder, _) = path.rsplit_once('/').unwrap();
            needless_exceptions.remove(folder);
            if !MUTUALLY_RECURSIVE.contains(&folder) {
                faults.push(format!("{path} uses {}", used.join("/")));
            }
        }
    }
    assert!(faults.is_empty(), "these imports form cycles:\n{}", faults.join("\n"));
    assert!(
        needless_exceptions.is_empty(),
        "{needless_exceptions:?} has no cycle: take it out of this test and {PAGE}"
    );
}

#[test]
fn a_cycle_is_found_through_folders_and_re_exports_but_not_through_tests() {
    let cycles = |last_file: &str| {
        let mut library = Crate::default();
        let files = [
            ("", "pub use self::a::{inner::Thing as Renamed}; pub use self::a::inner::*;"),
            ("a", "pub struct Parent; use self::inner::Thing;"),
            ("a/inner", "use super::Parent; pub struct Thing(crate::b::Other);"),
            ("b", last_file),
        ];
        for (path, text) in files {
            library.add_file(path.split_terminator('/').map(String::from).collect(), text);
        }
        let imports = imports_in_cycles(&library).into_iter();
        imports.map(|(module, used)| format!("{} {}", module.join("/"), used.join("/"))).collect::<Vec<_>>()
    };
    for text in ["use crate::{Renamed, b};", "use super::Thing;", "fn f() { m!(crate::a::Parent); }"] {
        assert_eq!(cycles(text), ["a b", "b a"], "{text}");
    }
    for text in ["/// [`crate::a::Parent`]\nstruct S;", "mod tests { use crate::a::Parent; }"] {
        assert_eq!(cycles(text), [""; 0], "{text}");
    }
}
