//! Gives the uniforms of GLSL passes their declared values, and warns of the inputs that nothing feeds.

use std::collections::HashSet;

use crate::compile::sugar::build::form;
use crate::compile::sugar::expansion::Expansion;
use crate::compile::surface::Head;
use crate::compile::top::Top;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::glsl::{EmptyChannel, Uniform};

pub struct Uniforms {
    /// The names that have a value, from a `uniform` form or from a declaration.
    valued: HashSet<String>,
    /// Those that some pass reads, in order.
    read: Vec<Uniform>,
}

/// The name of the variable in the name of a setting, such as `lamp.power`.
fn variable(name: &str) -> &str {
    name.split_once('.').map_or(name, |(variable, _)| variable)
}

impl Uniforms {
    pub fn new(written: &[Top<'_>]) -> Self {
        let names = written.iter().filter(|top| top.head == Head::Uniform).map(|top| top.at.value("name").0);
        let valued = names.filter_map(|name| name.symbol().or(name.string())).map(String::from).collect();
        Self { valued, read: Vec::new() }
    }

    pub fn has_value(&self, name: &str) -> bool {
        self.valued.contains(name)
    }

    /// Adds a `uniform` form for each value that the pass at `origin` declares, unless there is one already.
    pub fn declare(&mut self, uniforms: Vec<Uniform>, origin: Span, out: &mut Expansion) {
        for mut uniform in uniforms {
            for (name, value) in std::mem::take(&mut uniform.initial) {
                let is_in_valued_array =
                    name.rsplit_once('.').is_some_and(|(array, _)| self.has_value(array));
                if !is_in_valued_array && self.valued.insert(name.clone()) {
                    out.add(origin, form("uniform").key("name", name).key("value", value));
                }
            }
            if uniform.is_read {
                self.read.push(uniform);
            }
        }
    }

    /// A warning for each uniform that is read and has no value, once every pass has been declared.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut settled: HashSet<_> = self.valued.iter().map(|name| variable(name)).collect();
        let unset = self.read.iter().filter(|uniform| settled.insert(&uniform.name));
        let warning = |Uniform { name, span, .. }: &Uniform| {
            let hint = format!(
                "give it a starting value with `= …` here, with `(uniform :name {name} :value […])` in a document, \
                 or with `--set`; the player's own inputs have names such as `iTime` and `iResolution`"
            );
            let message = format!("nothing sets the uniform `{name}`, so it is zero");
            Diagnostic::warning(*span, message).code(ErrorCode::Unset).hint(hint)
        };
        unset.map(warning).collect()
    }
}

/// The warning for a sampler that the pass called `pass` reads and has no `channel` for.
pub fn channel_warning(pass: &str, EmptyChannel { index, name, span }: &EmptyChannel) -> Diagnostic {
    let message = format!("the pass `{pass}` has no channel {index}, so `{name}` reads as black");
    let hint = format!(
        "in a document, give the pass the child `(channel :index {index} :file \"picture.png\")`, or one with \
         `:from` and the name of a pass; `:from none` says that it is meant to be empty"
    );
    Diagnostic::warning(*span, message).code(ErrorCode::Unset).hint(hint)
}
