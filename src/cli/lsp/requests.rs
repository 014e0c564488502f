//! Answers what an editor asks about a file.

use gen_lsp_types::{
    CodeActionParams, CompletionItem, CompletionParams, CompletionTriggerKind, DocumentHighlight,
    DocumentSymbol, DocumentSymbolParams, Hover, Location, LspRequestMethod as RequestMethod, Range,
    ReferenceParams, RenameParams, SemanticTokens, SemanticTokensParams, TextDocumentPositionParams, Uri,
    WorkspaceEdit,
};
use lsp_server::ErrorCode;
use serde_json::{Value, from_value, json};

use super::checks::Checks;
use super::convert;
use super::places::Places;
use super::refusal::Refusal;
use super::rename::rename;
use super::uri;
use super::workspace::Workspace;
use crate::editor::{CannotRename, Excerpt, Kind, Lines, Project};

/// What the server tells an editor that it can do.
pub fn capabilities() -> Value {
    json!({
        "positionEncoding": "utf-16",
        // Whole texts, so that one message that is skipped does not corrupt every later one.
        "textDocumentSync": {"openClose": true, "change": 1, "save": true},
        "codeActionProvider": {"codeActionKinds": ["quickfix"]},
        "completionProvider": {"triggerCharacters": ["(", "[", ":", ".", "@"]},
        "hoverProvider": true,
        "definitionProvider": true,
        "referencesProvider": true,
        "documentHighlightProvider": true,
        "renameProvider": {"prepareProvider": true},
        "documentSymbolProvider": true,
        "semanticTokensProvider": {
            "legend": {"tokenTypes": convert::TOKEN_TYPES.map(|(_, name)| name), "tokenModifiers": []},
            "full": true,
        },
    })
}

/// What the editor can do.
pub struct Client {
    pub watches_files: bool,
    takes_snippets: bool,
}

impl Client {
    /// Reads only what the server uses, so that nothing else that an editor says can keep it from starting.
    pub fn new(capabilities: &Value) -> Self {
        let can = |pointer| capabilities.pointer(pointer) == Some(&Value::Bool(true));
        Self {
            watches_files: can("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            takes_snippets: can("/textDocument/completion/completionItem/snippetSupport"),
        }
    }
}

/// All that a request is answered from.
pub struct Handler<'s> {
    pub workspace: &'s Workspace,
    pub checks: &'s Checks,
    pub client: &'s Client,
}

/// A file, as one of its roots sees it.
struct View<'v> {
    project: &'v Project<'v>,
    places: Places<'v>,
    file: &'v str,
    text: &'v str,
    lines: Lines<'v>,
}

impl View<'_> {
    fn offset(&self, at: &TextDocumentPositionParams) -> usize {
        convert::offset(&self.lines, at.position)
    }

    fn locations(&self, excerpts: &[Excerpt]) -> Vec<Location> {
        excerpts.iter().filter_map(|it| self.places.location(&it.file, &it.bytes)).collect()
    }
}

impl Handler<'_> {
    pub fn answer(&self, method: RequestMethod<'_>, params: Value) -> Result<Value, Refusal> {
        Ok(match method {
            RequestMethod::TextDocumentCompletion => json!(self.complete(&from_value(params)?)),
            RequestMethod::TextDocumentHover => json!(self.hover(&from_value(params)?)),
            RequestMethod::TextDocumentDefinition => json!(self.definitions(&from_value(params)?)),
            RequestMethod::TextDocumentReferences => {
                let ReferenceParams { text_document_position_params: at, context, .. } = from_value(params)?;
                json!(self.references(&at, context.include_declaration))
            }
            RequestMethod::TextDocumentDocumentHighlight => {
                let ranges = self.mentions_in_file(&from_value(params)?).into_iter();
                json!(Vec::from_iter(ranges.map(|range| DocumentHighlight { range, kind: None })))
            }
            RequestMethod::TextDocumentPrepareRename => json!(self.prepare_rename(&from_value(params)?)?),
            RequestMethod::TextDocumentRename => json!(self.rename(&from_value(params)?)?),
            RequestMethod::TextDocumentDocumentSymbol => json!(self.outline(&from_value(params)?)),
            RequestMethod::TextDocumentSemanticTokensFull => json!(self.highlight(&from_value(params)?)),
            RequestMethod::TextDocumentCodeAction => {
                let CodeActionParams { text_document, range, .. } = from_value(params)?;
                json!(self.checks.fixes(&uri::to_name(&text_document.uri), range))
            }
            _ => {
                return Err(Refusal::new(
                    ErrorCode::MethodNotFound,
                    format!("there is no method `{method}`"),
                ));
            }
        })
    }

    /// What `work` makes of the file at `uri`, for each root that it is a part of.
    fn views<T>(&self, uri: &Uri, work: impl Fn(&View<'_>) -> T) -> impl Iterator<Item = T> {
        let file = uri::to_name(uri);
        self.checks.roots(self.workspace, &file).into_iter().filter_map(move |root| {
            self.workspace.project(&root, |project| {
                let (file, text) = project.texts().find(|(name, _)| *name == file)?;
                let places = Places::new(self.workspace, project.texts());
                Some(work(&View { project, places, file, text, lines: Lines::new(text) }))
            })?
        })
    }

    fn complete(&self, params: &CompletionParams) -> Option<Vec<CompletionItem>> {
        let at = &params.text_document_position_params;
        let is_automatic = params
            .context
            .as_ref()
            .is_some_and(|it| it.trigger_kind == CompletionTriggerKind::TriggerCharacter);
        let complete = |view: &View<'_>| {
            let mut completions = view.project.complete(view.file, view.offset(at));
            // Typing a bracket opens the list in a document. In a shader that would list the whole language.
            if is_automatic && completions.items.iter().any(|item| item.kind == Kind::Keyword) {
                completions.items.clear();
            }
            let range = convert::range(&view.lines, &completions.bytes);
            let items = completions.items.into_iter().enumerate();
            items
                .map(|(rank, item)| convert::completion(item, rank, range, self.client.takes_snippets))
                .collect()
        };
        self.views(&at.text_document.uri, complete).next()
    }

    fn hover(&self, at: &TextDocumentPositionParams) -> Option<Hover> {
        let hover = |view: &View<'_>| {
            let hover = view.project.hover(view.file, view.offset(at))?;
            let contents = convert::markdown(hover.markdown).into();
            Some(Hover { contents, range: Some(convert::range(&view.lines, &hover.bytes)) })
        };
        self.views(&at.text_document.uri, hover).flatten().next()
    }

    fn locations(
        &self,
        at: &TextDocumentPositionParams,
        find: impl Fn(&View<'_>) -> Vec<Excerpt>,
    ) -> Vec<Location> {
        let mut found: Vec<_> =
            self.views(&at.text_document.uri, |view| view.locations(&find(view))).flatten().collect();
        found.sort_by(|a, b| convert::order(a).cmp(&convert::order(b)));
        found.dedup();
        found
    }

    fn definitions(&self, at: &TextDocumentPositionParams) -> Vec<Location> {
        self.locations(at, |view| view.project.definitions(view.file, view.offset(at)))
    }

    fn references(&self, at: &TextDocumentPositionParams, with_declarations: bool) -> Vec<Location> {
        self.locations(at, |view| view.project.references(view.file, view.offset(at), with_declarations))
    }

    fn mentions_in_file(&self, at: &TextDocumentPositionParams) -> Vec<Range> {
        let references = self.references(at, true).into_iter();
        let file = uri::to_name(&at.text_document.uri);
        references.filter(|it| uri::to_name(&it.uri) == file).map(|it| it.range).collect()
    }

    fn prepare_rename(&self, at: &TextDocumentPositionParams) -> Result<Range, CannotRename> {
        let mut mentions = self.mentions_in_file(at).into_iter();
        mentions.find(|range| (range.start..=range.end).contains(&at.position)).ok_or(CannotRename::NotAName)
    }

    fn rename(&self, params: &RenameParams) -> Result<WorkspaceEdit, Refusal> {
        let at = &params.text_document_position_params;
        let file = uri::to_name(&at.text_document.uri);
        let roots = self.checks.roots(self.workspace, &file);
        rename(self.workspace, roots, &file, at.position, &params.new_name)
    }

    fn outline(&self, params: &DocumentSymbolParams) -> Option<Vec<DocumentSymbol>> {
        let outline = |view: &View<'_>| {
            view.project
                .outline(view.file)
                .into_iter()
                .map(|symbol| convert::symbol(&view.lines, symbol))
                .collect()
        };
        self.views(&params.text_document.uri, outline).next()
    }

    fn highlight(&self, params: &SemanticTokensParams) -> Option<SemanticTokens> {
        let tokens =
            |view: &View<'_>| convert::semantic_tokens(view.text, view.project.highlights(view.file));
        self.views(&params.text_document.uri, tokens)
            .next()
            .map(|data| SemanticTokens { result_id: None, data })
    }
}
