//! Gives the uniforms of GLSL passes their declared values, and warns of the inputs that nothing feeds.

use std::collections::{HashMap, HashSet};

use pngine_glsl::host::{EmptyChannel, Uniform};
use pngine_glsl::{CHANNELS, Dialect};

use crate::compile::messages::log::Log;
use crate::compile::read::top::Top;
use crate::compile::sugar::expansion::Expansion;
use crate::compile::surface::Head;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::sjon::build::form;
use crate::wgsl::member_for;

pub struct Uniforms {
    /// The names that a `uniform` form gives a value.
    written: HashSet<String>,
    /// The value that the first declaration of each other name gives it, and where that is.
    declared: HashMap<String, (Vec<f64>, Span)>,
    /// The name and the declaration of each uniform that some pass reads, in order.
    read: Vec<(String, Span)>,
}

/// The name of the variable in the name of a setting, such as `lamp.power`.
fn variable(name: &str) -> &str {
    name.split_once('.').map_or(name, |(variable, _)| variable)
}

impl Uniforms {
    pub fn new(written: &[Top<'_>]) -> Self {
        let names = written.iter().filter(|top| top.head == Head::Uniform).map(|top| top.at.value("name").0);
        let written = names
            .filter_map(|name| name.symbol().or(name.string()))
            .map(|name| member_for(name).into())
            .collect();
        Self { written, declared: HashMap::new(), read: Vec::new() }
    }

    pub fn has_value(&self, name: &str) -> bool {
        self.written.contains(name) || self.declared.contains_key(name)
    }

    /// Adds a `uniform` form for each value that the pass at `origin` declares, unless there is one already.
    pub fn declare(
        &mut self,
        uniforms: Vec<(Uniform, Span)>,
        origin: Span,
        out: &mut Expansion,
        log: &mut Log,
    ) {
        for (uniform, declared_at) in uniforms {
            let mut differing = None;
            for (name, value) in uniform.initial {
                let array = name.rsplit_once('.').map_or(&*name, |(array, _)| array);
                if self.written.contains(&name) || self.written.contains(array) {
                    continue;
                }
                let (first, span) = self.declared.entry(name).or_insert_with_key(|name| {
                    out.add(origin, form("uniform").key("name", name).key("value", value.clone()));
                    (value.clone(), declared_at)
                });
                if *first != value {
                    differing = Some(*span);
                }
            }
            if let Some(first) = differing {
                let message =
                    format!("an earlier pass has given the uniform `{}` another value", uniform.name);
                let warning = Diagnostic::warning(declared_at, message).code(ErrorCode::NoEffect);
                let hint = "passes that use one name share one setting; rename one, or make it a `const`";
                log.push(warning.label(first, "this value is used").hint(hint));
            }
            if uniform.is_read {
                self.read.push((uniform.name, declared_at));
            }
        }
    }

    /// A warning for each uniform that is read and has no value, once every pass has been declared.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let mut settled: HashSet<_> =
            self.written.iter().chain(self.declared.keys()).map(|name| variable(name)).collect();
        let unset = self.read.iter().filter(|(name, _)| settled.insert(name));
        let warning = |(name, span): &(String, Span)| {
            let feeds = |dialect: &&Dialect| dialect.input_names().any(|input| input == name);
            let otherwise = match Dialect::all().filter(feeds).last() {
                Some(dialect) => format!(
                    "for a shader from another host, give the pass a `:dialect`, such as `{}`",
                    dialect.name()
                ),
                None => "the player's own inputs have names such as `iTime` and `iResolution`".into(),
            };
            let hint = format!(
                "give it a starting value with `= …` here, with `(uniform :name {name} :value […])` in a document, \
                 or with `--set`; {otherwise}"
            );
            let message = format!("nothing sets the uniform `{name}`, so it is zero");
            Diagnostic::warning(*span, message).unset_uniform(name).hint(hint)
        };
        unset.map(warning).collect()
    }
}

/// The warning for a sampler that the pass called `pass` reads and has no `channel` for.
pub fn channel_warning(
    pass: &str,
    EmptyChannel { index, name, .. }: &EmptyChannel,
    span: Span,
) -> Diagnostic {
    // A sampler that is declared after the last channel has been taken can only be bound by name.
    let (channel, key) = if *index < CHANNELS {
        (index.to_string(), format!(":index {index}"))
    } else {
        ("of that name".into(), format!(":name {name}"))
    };
    let message = format!("the pass `{pass}` has no channel {channel}, so `{name}` reads as black");
    let hint = format!(
        "in a document, give the pass the child `(channel {key} :file \"picture.png\")`, or one with \
         `:from` and the name of a pass; `:from none` says that it is meant to be empty; for a bare shader, \
         `pngine import` writes a document with an input"
    );
    Diagnostic::warning(span, message).code(ErrorCode::Unset).hint(hint)
}
