//! Keeps the diagnostics of the open files up to date.
//!
//! What is compiled is a *root*: an open document, a document that names an open shader, or an open shader
//! that no document names.

use std::collections::{BTreeMap, BTreeSet};
use std::panic::{AssertUnwindSafe, catch_unwind};

use gen_lsp_types::{CodeAction, CodeActionKind, Diagnostic, PublishDiagnosticsParams, Range};

use super::convert;
use super::places::Places;
use super::workspace::Workspace;
use crate::compile::Message;
use crate::{Compiler, editor};

pub const PANICKED: &str = "pngine failed on this text; that is a fault of pngine's, so please report it";

#[derive(Default)]
pub struct Checks {
    /// By root.
    checked: BTreeMap<String, Checked>,
}

struct Checked {
    compiler: Compiler,
    /// The other files that it depends on.
    reads: BTreeSet<String>,
    problems: Vec<Problem>,
}

struct Problem {
    file: String,
    diagnostic: Diagnostic,
    fix: Option<CodeAction>,
}

impl Checks {
    /// The roots that `file` is a part of.
    pub fn roots(&self, workspace: &Workspace, file: &str) -> Vec<String> {
        let is_shader = workspace.open.get(file).is_some_and(|file| file.is_shader);
        let is_reader = |(root, checked): &(&String, &Checked)| {
            workspace.open.contains_key(*root) && checked.reads.contains(file) && is_shader
        };
        let readers = self.checked.iter().filter(is_reader).map(|(root, _)| root);
        let nearby = workspace.open.get(file).into_iter().flat_map(|file| &file.documents);
        let roots: BTreeSet<_> = readers.chain(nearby).filter(|root| *root != file).cloned().collect();
        // A vertex shader, say, is neither a document nor a bare shader.
        let can_stand_alone = !is_shader || editor::is_shader(file);
        if roots.is_empty() && can_stand_alone { vec![file.into()] } else { roots.into_iter().collect() }
    }

    /// Checks each root that has changed, and gives the diagnostics of each file that this may affect.
    pub fn refresh(&mut self, workspace: &mut Workspace) -> Vec<PublishDiagnosticsParams> {
        let changed = std::mem::take(&mut workspace.changed);
        if changed.is_empty() {
            return Vec::new();
        }
        let mut affected: BTreeSet<_> =
            changed.iter().filter(|file| workspace.open.contains_key(*file)).cloned().collect();
        let mut wanted = BTreeSet::new();
        // A document may spell a path in another letter case than the editor does.
        let folded: BTreeSet<_> = changed.iter().map(|file| file.to_lowercase()).collect();
        let has_changed = |file: &String| folded.contains(&file.to_lowercase());
        // Documents go first, since they settle which shaders stand alone.
        let mut open: Vec<_> = workspace.open.keys().collect();
        open.sort_by_key(|file| workspace.open[*file].is_shader);
        for file in open {
            for root in self.roots(workspace, file) {
                let is_fresh = |it: &Checked| !has_changed(&root) && !it.reads.iter().any(has_changed);
                if wanted.insert(root.clone()) && !self.checked.get(&root).is_some_and(is_fresh) {
                    let earlier = self.checked.remove(&root);
                    affected.extend(earlier.iter().flat_map(Checked::files));
                    let checked = check(workspace, &root, earlier.map(|it| it.compiler).unwrap_or_default());
                    affected.extend(checked.files().chain([root.clone()]));
                    self.checked.insert(root, checked);
                }
            }
        }
        for (_, dropped) in self.checked.extract_if(.., |root, _| !wanted.contains(root)) {
            affected.extend(dropped.files());
        }
        let publication = |file: String| {
            let diagnostics = self.problems(&file).into_iter().map(|it| it.diagnostic.clone()).collect();
            let version = workspace.open.get(&file).map(|file| file.version);
            PublishDiagnosticsParams { uri: workspace.uri(&file), diagnostics, version }
        };
        affected.into_iter().map(publication).collect()
    }

    /// The fixes for the diagnostics that touch `range` of `file`.
    pub fn fixes(&self, file: &str, range: Range) -> Vec<CodeAction> {
        let touches =
            |it: &&Problem| it.diagnostic.range.start <= range.end && range.start <= it.diagnostic.range.end;
        self.problems(file).into_iter().filter(touches).filter_map(|problem| problem.fix.clone()).collect()
    }

    /// What several roots say about a shader that they share is given once.
    fn problems(&self, file: &str) -> Vec<&Problem> {
        let mut problems = Vec::<&Problem>::new();
        for problem in self.checked.values().flat_map(|checked| &checked.problems) {
            if problem.file == file && problems.iter().all(|known| known.diagnostic != problem.diagnostic) {
                problems.push(problem);
            }
        }
        problems
    }
}

impl Checked {
    /// The files that it has something to say about.
    fn files(&self) -> impl Iterator<Item = String> {
        self.problems.iter().map(|problem| problem.file.clone())
    }
}

fn check(workspace: &Workspace, root: &str, mut compiler: Compiler) -> Checked {
    let text = workspace.text(root).unwrap_or_default();
    let files = workspace.files(root);
    let problems =
        match catch_unwind(AssertUnwindSafe(|| editor::diagnose(&mut compiler, root, &text, &files))) {
            Ok(messages) => problems(workspace, root, &messages),
            Err(_) => {
                let diagnostic = Diagnostic { message: PANICKED.to_owned().into(), ..Diagnostic::default() };
                vec![Problem { file: root.into(), diagnostic, fix: None }]
            }
        };
    Checked { compiler, reads: files.into_asked(), problems }
}

fn problems(workspace: &Workspace, root: &str, messages: &[Message]) -> Vec<Problem> {
    let others = messages
        .iter()
        .flat_map(|it| it.related.iter().map(|(at, _)| at).chain(it.fix.iter().map(|fix| &fix.at)));
    let names: BTreeSet<_> = messages.iter().map(|it| &it.file).chain(others.map(|at| &at.file)).collect();
    let texts: Vec<_> =
        names.into_iter().filter_map(|name| Some((name.as_str(), workspace.text(name)?))).collect();
    let places = Places::new(workspace, texts.iter().map(|(name, text)| (*name, &**text)));
    let problem = |message: &Message| {
        let diagnostic = places.diagnostic(message);
        let fix = message.fix.as_ref().map(|fix| CodeAction {
            title: fix.title.clone(),
            kind: Some(CodeActionKind::QuickFix),
            diagnostics: Some(vec![diagnostic.clone()]),
            edit: Some(convert::edit(
                places.location(&fix.at.file, &fix.at.bytes).map(|at| (at, fix.text.clone())),
            )),
            is_preferred: Some(true),
            ..CodeAction::default()
        });
        // A file that can no longer be read has no place to show it.
        let is_readable = texts.iter().any(|(name, _)| *name == message.file);
        Problem { file: if is_readable { message.file.clone() } else { root.into() }, diagnostic, fix }
    };
    messages.iter().map(problem).collect()
}
