//! Chooses WGSL names. An author's name is kept, unless WGSL has a use for it or it would hide another.

use std::collections::{HashMap, HashSet};

use super::reserved::{is_keyword, is_predeclared};
use crate::tree::Shader;
use crate::types::Type;

const ENTRY_POINTS: [&str; 2] = ["fs", "sound"];

pub struct Names<'a> {
    /// Every name in the GLSL, which no invented name may equal.
    written: HashSet<&'a str>,
    /// The names at module scope and in the open scopes.
    taken: HashSet<String>,
    /// Those that closing a scope frees again, in order.
    open: Vec<String>,
    /// The last number that was put after each stem.
    numbers: HashMap<String, usize>,
    /// What temporaries are called before their numbers: `tmp`, with more `p`s than any name like that has.
    temporary_stem: String,
    temporaries: usize,
}

impl<'a> Names<'a> {
    pub fn new(shader: &'a Shader, host_names: &[&str]) -> Self {
        let variables = shader.variables.iter().map(|variable| &*variable.name);
        let functions = shader.functions.iter().map(|function| &*function.name);
        let structs = shader.structs.iter().map(|declared| &*declared.name);
        let written: HashSet<_> = variables.chain(functions).chain(structs).collect();
        let numbered = written.iter().filter(|name| name.ends_with(char::is_numeric));
        let stems = numbered.map(|name| name.trim_end_matches(char::is_numeric));
        let alike = stems
            .filter_map(|stem| stem.strip_prefix("tm"))
            .filter(|end| end.bytes().all(|byte| byte == b'p'));
        Self {
            temporary_stem: format!("tmp{}", alike.max().unwrap_or_default()),
            written,
            taken: host_names.iter().map(|name| name.to_string()).collect(),
            open: Vec::new(),
            numbers: HashMap::new(),
            temporaries: 0,
        }
    }

    /// The name for something that the author calls `name`, until the innermost scope is closed.
    pub fn claim(&mut self, name: &str) -> String {
        if is_reserved(name) || !self.taken.insert(name.into()) {
            return self.invent_local(name);
        }
        self.open.push(name.into());
        name.into()
    }

    /// A name like `stem` that nothing else has, until the innermost scope is closed.
    pub fn invent_local(&mut self, stem: &str) -> String {
        let name = self.invent(stem);
        self.open.push(name.clone());
        name
    }

    /// A name like `stem` that nothing else has.
    pub fn invent(&mut self, stem: &str) -> String {
        let stem = legal_start(stem);
        let mut name = stem.clone();
        while is_reserved(&name) || self.written.contains(&*name) || self.taken.contains(&name) {
            let number = self.numbers.entry(stem.clone()).or_default();
            *number += 1;
            name = format!("{stem}_{number}");
        }
        self.taken.insert(name.clone());
        name
    }

    /// A name for an intermediate value, which is unique in its function.
    pub fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("{}{}", self.temporary_stem, self.temporaries)
    }

    pub fn start_function(&mut self) {
        self.temporaries = 0;
    }

    /// Opens a scope, and returns what [`Self::close`] needs.
    pub fn open(&self) -> usize {
        self.open.len()
    }

    pub fn close(&mut self, scope: usize) {
        for name in self.open.drain(scope..) {
            self.taken.remove(&name);
        }
    }
}

/// The WGSL names of a struct's members. Only keywords need another.
pub fn members<'a>(written: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let mut taken: HashSet<String> = written.clone().map(Into::into).collect();
    let choose = |name: &str| {
        let mut chosen = legal_start(name);
        if chosen != name || is_keyword(name) {
            while !taken.insert(chosen.clone()) {
                chosen.push('_');
            }
        }
        chosen
    };
    written.map(choose).collect()
}

/// WGSL has no name `_`, and none that starts with `__`.
fn legal_start(name: &str) -> String {
    if name == "_" || name.starts_with("__") { format!("x{name}") } else { name.into() }
}

fn is_reserved(name: &str) -> bool {
    let is_alias = name.strip_suffix(['f', 'i', 'u', 'h']).and_then(Type::named).is_some();
    // Our own names and those of channels never end in `_` and a number, so invented names may.
    let is_numbered = name.rsplit_once('_').is_some_and(|(_, number)| number.parse::<usize>().is_ok());
    let is_channel = name.strip_prefix("iChannel").is_some_and(|rest| rest.starts_with(char::is_numeric));
    is_keyword(name)
        || is_predeclared(name)
        || ENTRY_POINTS.contains(&name)
        || is_alias
        || (name.starts_with("glsl_") || is_channel) && !is_numbered
        || legal_start(name) != name
}
