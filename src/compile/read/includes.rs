//! Shared source: `snippet` forms, and the `:include` key that puts snippets and files before a shader.

use std::collections::HashSet;

use pngine_wgsl::tokens::tokenize;

use super::Reader;
use super::snippets::{Include, Included, Snippet};
use super::top::Top;
use crate::compile::assets::code::Code;
use crate::compile::messages::place::Place;
use crate::compile::messages::words::all_of;
use crate::compile::surface::{self, Head};
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::limits;
use crate::program::schema::Spelling;
use crate::sjon;
use crate::wgsl::{self, Stage};

/// The state of a walk through the includes of one shader.
#[derive(Default)]
struct Gathering {
    parts: Vec<Code>,
    seen: HashSet<Included>,
    /// The snippets whose includes are being followed, outermost first.
    open: Vec<String>,
}

impl Reader<'_> {
    /// Reads every `snippet` form.
    pub fn read_snippets(&mut self, written: &[Top<'_>]) {
        for at in written.iter().filter(|top| top.head == Head::Snippet).map(|top| top.at) {
            let is_valid = self.typed::<surface::Snippet>(at, Spelling::Plain).is_some();
            let includes = self.includes(at);
            let mut code = None;
            let mut unreadable = None;
            if is_valid && includes.is_some() {
                match self.assets.code(at, "code-file") {
                    Ok(read) => code = Some(read),
                    Err(error) if error.code == Some(ErrorCode::File) => unreadable = Some(error),
                    Err(error) => self.log.push(error),
                }
            }
            let path = ["code-file", "glsl-file"].into_iter().find_map(|key| at.value(key).0.string());
            let includes = includes.unwrap_or_default();
            let name = at.value("name");
            let Some(symbol) = name.0.symbol() else { continue };
            let snippet = Snippet {
                span: name.span(),
                code,
                path: path.map(String::from),
                unreadable,
                includes,
                is_glsl: at.has_glsl(),
                is_used: false,
            };
            if let Some(first) = self.snippets.0.insert(symbol.into(), snippet) {
                let error = name.error(format!("two snippets are called `{symbol}`"));
                self.log.push(error.code(ErrorCode::NameTaken).label(first.span, "the first is here"));
            }
        }
    }

    /// The text of a form that takes it from exactly one of `:code` and `file_key`.
    pub fn code(&mut self, form: Place<'_>, file_key: &str) -> Option<Code> {
        self.assets.code(form, file_key).map_err(|error| self.log.push(error)).ok()
    }

    /// Reads the `:include` of a form.
    pub fn includes(&mut self, form: Place<'_>) -> Option<Vec<Include>> {
        const TAKES: &str = "`:include` takes a vector of `snippet` names and of paths in quotes";
        let value = form.value("include");
        if !form.has("include") {
            return Some(Vec::new());
        }
        let Some(items) = value.0.vector() else {
            let error = value.error(format!("{TAKES}, but this is {}", value.0.describe()));
            self.log.push(error.code(ErrorCode::WrongType).hint("put it in brackets, as in `[common]`"));
            return None;
        };
        let read = |item: &sjon::Node| {
            let target = match &item.kind {
                sjon::Kind::Symbol(name) => Included::Snippet(name.to_string()),
                sjon::Kind::String(path) => Included::File(path.to_string()),
                _ => {
                    let error = Place(item).error(format!("{TAKES}, but this is {}", item.describe()));
                    self.log.push(error.code(ErrorCode::WrongType));
                    return None;
                }
            };
            Some(Include { target, span: item.span })
        };
        items.iter().map(read).collect()
    }

    /// The texts that `includes` name, each once and after those that it includes itself.
    pub fn gather(&mut self, includes: &[Include]) -> Option<Vec<Code>> {
        let before = self.log.failures();
        let mut gathering = Gathering::default();
        self.follow(includes, &mut gathering);
        (self.log.failures() == before).then_some(gathering.parts)
    }

    fn follow(&mut self, includes: &[Include], gathering: &mut Gathering) {
        for include in includes {
            if let Err(error) = self.follow_one(include, gathering) {
                self.log.push(error);
            }
        }
    }

    fn follow_one(&mut self, include: &Include, gathering: &mut Gathering) -> Result<(), Diagnostic> {
        let Include { target, span } = include;
        // Skipping a repeated include takes time too, so it counts against the budget.
        self.assets.spend(size_of::<Include>(), *span)?;
        if let Included::Snippet(name) = target
            && let Some(start) = gathering.open.iter().position(|open| open == name)
        {
            return Err(cycle(name, &gathering.open[start + 1..], *span));
        }
        if !gathering.seen.insert(target.clone()) {
            return Ok(());
        }
        let name = match target {
            Included::Snippet(name) => name,
            Included::File(path) if self.snippets.0.contains_key(path) && !path.contains('.') => {
                let error =
                    Diagnostic::error(*span, format!("in quotes this is a path, but `{path}` is a snippet"));
                return Err(error.code(ErrorCode::WrongType).rewrite(path));
            }
            Included::File(path) => {
                gathering.parts.push(self.assets.text_file(path, *span)?);
                return Ok(());
            }
        };
        if gathering.open.len() == limits::INCLUDE_DEPTH {
            let message = format!("snippets include each other more than {} deep", limits::INCLUDE_DEPTH);
            return Err(Diagnostic::error(*span, message).code(ErrorCode::Limit));
        }
        let Some(snippet) = self.snippets.0.get_mut(name) else {
            return Err(self.unknown_snippet(name, *span));
        };
        snippet.is_used = true;
        if let Some(error) = snippet.unreadable.take() {
            return Err(error);
        }
        let (Some(code), includes) = (snippet.code.clone(), snippet.includes.clone()) else {
            self.log.fail_silently();
            return Ok(());
        };
        self.assets.spend(code.text.len(), *span)?;
        gathering.open.push(name.clone());
        self.follow(&includes, gathering);
        gathering.open.pop();
        gathering.parts.push(code);
        Ok(())
    }

    fn unknown_snippet(&self, name: &str, span: Span) -> Diagnostic {
        let error = Diagnostic::error(span, format!("there is no `snippet` called `{name}`"));
        let error = error.code(ErrorCode::UnknownName);
        if name.contains('.') || self.log.is_full() {
            return error.rewrite(format!("\"{name}\""));
        }
        let mut known: Vec<_> = self.snippets.0.keys().collect();
        known.sort_unstable();
        error.hint(format!("declare it with `(snippet :name {name} :code …)`")).suggest(name, known)
    }

    /// Puts before `own` as much of the WGSL that it includes as it uses. `keeps` says which of the included
    /// entry points to take.
    pub fn link(&mut self, own: Code, includes: &[Include], keeps: impl Fn(Stage) -> bool) -> Option<Code> {
        let parts = self.gather(includes)?;
        let before = self.log.failures();
        for part in parts.iter().chain([&own]) {
            if let Some(error) = preprocessor_include(part) {
                self.log.push(part.relocate(&self.assets.sources, error));
            } else if part.text.len() > limits::WGSL_BYTES
                || !parts.is_empty() && !wgsl::is_well_divided(&part.text)
            {
                // Check it alone, so that its error is reported in its own text and not in the part after it.
                self.analyze(part.clone(), |_| None);
            }
        }
        if self.log.failures() > before {
            return None;
        }
        if parts.is_empty() {
            return Some(own);
        }
        let mut whole = Code::generated("", own.owner);
        for part in &parts {
            whole.append(part, 0..part.text.len());
            whole.text.push('\n');
        }
        let start = whole.text.len();
        whole.append(&own, 0..own.text.len());
        let mut linked = Code::generated("", own.owner);
        wgsl::trim(&whole.text, start, keeps).into_iter().for_each(|piece| linked.append(&whole, piece));
        Some(linked)
    }

    /// The WGSL of a `shader-module`, with what it includes.
    pub fn module_code(&mut self, module: Place<'_>) -> Option<Code> {
        let code = self.code(module, "file");
        let includes = self.includes(module);
        self.link(code?, &includes?, |_| true)
    }
}

fn cycle(name: &str, through: &[String], span: Span) -> Diagnostic {
    let (through, hint) = match through {
        [] => (String::new(), "remove it from its own `:include`"),
        _ => (
            format!(", through {}", all_of(through)),
            "remove this name; the declarations of one shader see each other, in any order",
        ),
    };
    Diagnostic::error(span, format!("the snippet `{name}` includes itself{through}")).hint(hint)
}

/// The error for C's way to include a file, which other tools add to WGSL.
fn preprocessor_include(code: &Code) -> Option<Diagnostic> {
    if !code.text.contains('#') {
        return None;
    }
    let tokens = tokenize(&code.text);
    let pair =
        tokens.windows(2).find(|pair| pair[0].text == "#" && matches!(pair[1].text, "include" | "import"))?;
    let word = pair[1].text;
    let end = pair[1].range().end;
    let rest = code.text[end..].lines().next().unwrap_or_default().trim();
    let path = rest.strip_prefix(['"', '<']).and_then(|rest| rest.split(['"', '>']).next());
    let path = path.filter(|path| path.len() < 100).unwrap_or("common.wgsl");
    let error = Diagnostic::error((pair[0].start..end).into(), format!("WGSL has no `#{word}`"));
    Some(error.code(ErrorCode::Wgsl).hint(format!(
        "remove this line, and give the `pass` or `shader-module` the key `:include [\"{path}\"]`"
    )))
}
