//! Chooses WGSL names. An author's name is kept, unless it is reserved or it would shadow another.

use std::collections::{HashMap, HashSet};

use crate::reserved::{is_keyword, is_predeclared, legal_start};
use crate::tree::Shader;
use crate::types::Type;

const ENTRY_POINTS: [&str; 2] = ["fs", "sound"];

pub struct Names<'a> {
    /// Every name in the GLSL, which a generated name must avoid.
    written: HashSet<&'a str>,
    /// The names at module scope and in the open scopes.
    taken: HashSet<String>,
    /// A stack of the names in the open scopes, which are freed when their scope closes.
    locals: Vec<String>,
    /// The last suffix that was used for each stem.
    numbers: HashMap<String, usize>,
    /// The prefix of the names of temporaries.
    temporary_stem: String,
    temporaries: usize,
}

impl<'a> Names<'a> {
    pub fn new(shader: &'a Shader, host_names: &[&str]) -> Self {
        let variables = shader.variables.iter().map(|variable| &*variable.name);
        let functions = shader.functions.iter().map(|function| &*function.name);
        let structs = shader.structs.iter().map(|declared| &*declared.name);
        let written: HashSet<_> = variables.chain(functions).chain(structs).collect();
        Self {
            temporary_stem: temporary_stem(&written),
            written,
            taken: host_names.iter().map(|name| name.to_string()).collect(),
            locals: Vec::new(),
            numbers: HashMap::new(),
            temporaries: 0,
        }
    }

    /// The name for something that the author calls `name`, until the innermost scope is closed.
    pub fn claim(&mut self, name: &str) -> String {
        if is_reserved(name) || !self.taken.insert(name.into()) {
            return self.fresh_local(name);
        }
        self.locals.push(name.into());
        name.into()
    }

    /// A name like `stem` that nothing else has, until the innermost scope is closed.
    pub fn fresh_local(&mut self, stem: &str) -> String {
        let name = self.fresh(stem);
        self.locals.push(name.clone());
        name
    }

    /// A name like `stem` that nothing else has.
    pub fn fresh(&mut self, stem: &str) -> String {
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

    /// Opens a scope, and returns what [`Self::close_scope`] needs.
    pub fn open_scope(&self) -> usize {
        self.locals.len()
    }

    pub fn close_scope(&mut self, scope: usize) {
        for name in self.locals.drain(scope..) {
            self.taken.remove(&name);
        }
    }
}

/// `tmp`, unless the shader has a name such as `tmp1`. Then it is `tmpp`, or whichever longer one is free.
fn temporary_stem(written: &HashSet<&str>) -> String {
    let mut longest = "";
    for name in written.iter().filter(|name| name.ends_with(char::is_numeric)) {
        if let Some(rest) = name.trim_end_matches(char::is_numeric).strip_prefix("tm")
            && rest.bytes().all(|byte| byte == b'p')
        {
            longest = longest.max(rest);
        }
    }
    format!("tmp{longest}")
}

/// The WGSL names of a struct's members. Only a keyword or an illegal name is changed.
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

fn is_reserved(name: &str) -> bool {
    // WGSL predeclares `vec3f`, `mat2x2h` and the like.
    let is_alias = name.strip_suffix(['f', 'i', 'u', 'h']).and_then(Type::named).is_some();
    // No `glsl_` or `iChannel` name that the module needs ends in `_` and a number, so such a suffix frees a
    // name.
    let is_numbered = name.rsplit_once('_').is_some_and(|(_, number)| number.parse::<usize>().is_ok());
    let is_channel = name.strip_prefix("iChannel").is_some_and(|rest| rest.starts_with(char::is_numeric));
    is_keyword(name)
        || is_predeclared(name)
        || ENTRY_POINTS.contains(&name)
        || is_alias
        || ((name.starts_with("glsl_") || is_channel) && !is_numbered)
        || legal_start(name) != name
}
