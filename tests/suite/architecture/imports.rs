//! Reads which modules of a crate use which, from its source.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The names that lead from a crate's root to a module or an item. The root's is empty.
pub type ItemPath = Vec<String>;

/// What one file says, outside its tests and comments.
#[derive(Default)]
struct File {
    /// Every path that it imports or spells out, as it is written.
    paths: Vec<ItemPath>,
    /// The path of each name that a `use` brings in.
    imported: BTreeMap<String, ItemPath>,
    /// The path before each `::*`.
    globs: Vec<ItemPath>,
    /// The names that it declares with a keyword such as `struct` or `fn`.
    declared: BTreeSet<String>,
}

/// The files of a crate, by module.
#[derive(Default)]
pub struct Crate(BTreeMap<ItemPath, File>);

impl Crate {
    /// Reads the library whose `lib.rs` is in `src`.
    pub fn read(src: &Path) -> Self {
        let mut library = Self::default();
        library.add_folder(src, &[]);
        library
    }

    fn add_folder(&mut self, folder: &Path, module: &[String]) {
        for entry in folder.read_dir().unwrap() {
            let path = entry.unwrap().path();
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let child = [module, &[stem.into()]].concat();
            if stem == "tests" || stem == "main" || stem.ends_with("_test") {
                continue;
            }
            if path.is_dir() {
                self.add_folder(&path, &child);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let module = if stem == "mod" || stem == "lib" { module.to_vec() } else { child };
                self.add_file(module, &std::fs::read_to_string(&path).unwrap());
            }
        }
    }

    pub fn add_file(&mut self, module: ItemPath, text: &str) {
        let mut file = File::default();
        file.read(text.parse().unwrap(), true);
        self.0.insert(module, file);
    }

    pub fn modules(&self) -> impl Iterator<Item = &ItemPath> {
        self.0.keys()
    }

    /// The modules of this crate that declare what `module` names.
    pub fn used_by(&self, module: &ItemPath) -> BTreeSet<ItemPath> {
        self.0[module].paths.iter().filter_map(|path| self.resolve(module, path)).collect()
    }

    /// Whether a path in `module` starts with `name`, as one into another crate does.
    pub fn mentions(&self, module: &ItemPath, name: &str) -> bool {
        self.0[module].paths.iter().any(|path| path[0] == name)
    }

    /// The module that declares what `from` calls `path`, through any re-exports. `None` if that is outside the crate.
    fn resolve(&self, from: &ItemPath, path: &[String]) -> Option<ItemPath> {
        let mut module = from.clone();
        for (position, name) in path.iter().enumerate() {
            let child = [&module[..], std::slice::from_ref(name)].concat();
            match name.as_str() {
                "crate" => module.clear(),
                "super" => module.truncate(module.len() - 1),
                "self" => {}
                _ if self.0.contains_key(&child) => module = child,
                _ if position == 0 => return None,
                _ => return self.declarer(module, name),
            }
        }
        Some(module)
    }

    /// The module that declares the item which `module` offers as `name`.
    fn declarer(&self, module: ItemPath, name: &str) -> Option<ItemPath> {
        let file = &self.0[&module];
        if let Some(path) = file.imported.get(name) {
            return self.resolve(&module, path);
        }
        let mut globbed = file.globs.iter().filter_map(|path| self.resolve(&module, path));
        Some(globbed.find(|other| self.0[other].declared.contains(name)).unwrap_or(module))
    }
}

impl File {
    fn read(&mut self, stream: TokenStream, is_top_level: bool) {
        const DECLARING: [&str; 7] = ["const", "enum", "fn", "static", "struct", "trait", "type"];

        let tokens: Vec<_> = stream.into_iter().collect();
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (TokenTree::Ident(word), [name, _body, after @ ..]) if word == "mod" && is(name, "tests") => {
                    after
                }
                (TokenTree::Ident(word), _) if word == "use" => {
                    self.read_tree(Vec::new(), after, is_top_level)
                }
                (TokenTree::Ident(word), [TokenTree::Ident(name), ..])
                    if is_top_level && DECLARING.iter().any(|keyword| word == keyword) =>
                {
                    self.declared.insert(name.to_string());
                    after
                }
                (TokenTree::Ident(_), [a, b, ..]) if is(a, ":") && is(b, ":") => {
                    self.read_tree(Vec::new(), rest, false)
                }
                (TokenTree::Group(group), _) => {
                    self.read(group.stream(), false);
                    after
                }
                _ => after,
            };
        }
    }

    /// Reads a path such as `a::b` or `a::{b, c::d}` that continues `path`, and returns the tokens after it.
    fn read_tree<'t>(
        &mut self,
        mut path: ItemPath,
        mut tokens: &'t [TokenTree],
        is_import: bool,
    ) -> &'t [TokenTree] {
        while let [TokenTree::Ident(name), a, b, after @ ..] = tokens
            && is(a, ":")
            && is(b, ":")
        {
            path.push(name.to_string());
            tokens = after;
        }
        match tokens {
            [TokenTree::Group(list), ..] if list.delimiter() == Delimiter::Brace => {
                let items: Vec<_> = list.stream().into_iter().collect();
                for item in items.split(|token| is(token, ",")).filter(|item| !item.is_empty()) {
                    self.read_tree(path.clone(), item, is_import);
                }
                return &tokens[1..];
            }
            [TokenTree::Ident(name), after @ ..] => {
                path.push(name.to_string());
                let local_name = match after {
                    [keyword, alias, ..] if is(keyword, "as") => alias.to_string(),
                    _ => name.to_string(),
                };
                if is_import {
                    self.imported.insert(local_name, path.clone());
                }
                tokens = after;
            }
            [star, ..] if is(star, "*") && is_import => self.globs.push(path.clone()),
            _ => {}
        }
        if !path.is_empty() {
            self.paths.push(path);
        }
        tokens
    }
}

/// Whether `token` is that word or that one mark of punctuation.
fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.starts_with(mark.as_char()),
        TokenTree::Group(_) | TokenTree::Literal(_) => false,
    }
}
