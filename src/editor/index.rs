//! Which declaration each name in a document and its shaders refers to.
//!
//! A name may have several: code in a snippet means something else in each shader that includes it, and a
//! `uniform` form sets every variable of its name. Names that are linked in any such way, even indirectly,
//! are renamed together.

use std::collections::{BTreeSet, HashMap};

use pngine_wgsl::syntax::Role;

use super::document::Document;
use super::provided;
use super::shader::{Code, Language, Shader};
use super::walk::{self, Key, Owner, Site};
use crate::diagnostic::Span;
use crate::program::schema::Spelling;

/// What comes before the name of a pass, to mean its last picture.
const PREVIOUS: &str = "prev_";
/// The longest dotted name of a uniform that is followed into structs, in bytes.
const LONGEST_PATH: usize = 128;

pub struct Index<'d> {
    document: &'d Document,
    /// Each name as it is written, with the name in a declaration that it refers to. A declaration refers to
    /// itself.
    references: Vec<(Span, Span)>,
    /// The global declarations of each shader, by the span of its form and their name.
    globals: HashMap<(Span, String), Span>,
    /// The declarations that a `uniform` form can set, by their dotted name.
    settable: HashMap<String, Vec<Span>>,
    /// The forms, by their names as WGSL spells them.
    forms: HashMap<String, Span>,
    /// The first `var<storage>` of each name in any pass. Passes share those, and forms may name them as
    /// buffers.
    storage: HashMap<String, Span>,
}

/// A set of names that refer to each other, directly or not, and so must be renamed together.
#[derive(Default)]
pub struct LinkedNames {
    pub mentions: BTreeSet<Span>,
    pub declarations: BTreeSet<Span>,
}

impl<'d> Index<'d> {
    pub fn new(document: &'d Document) -> Self {
        let readable = provided::readable_forms(document);
        let buffers = document.named.iter().filter(|form| form.head == "buffer");
        let mut index = Self {
            document,
            references: Vec::new(),
            globals: HashMap::new(),
            settable: HashMap::new(),
            forms: readable.map(|form| (provided::in_wgsl(&form.name), form.span)).collect(),
            storage: buffers.map(|form| (provided::in_wgsl(&form.name), form.span)).collect(),
        };
        for shader in &document.shaders {
            let text = shader.text(&document.sources);
            index.shader(shader, &Code::new(shader.language, &text));
        }
        walk::walk(&document.nodes, &mut |span, site| index.site(span, site));
        index
    }

    /// The declarations of the name at `cursor`. If the name is itself a declaration, they are the others that it refers to.
    pub fn definitions(&self, cursor: u32) -> Vec<Span> {
        if let Some((_, file)) = self.document.links.iter().find(|(path, _)| path.touches(cursor)) {
            return vec![Span::at(file.start)];
        }
        let Some(name) = self.name_at(cursor) else { return Vec::new() };
        let targets = self.references.iter().filter(|(from, to)| *from == name && *to != name);
        let targets: BTreeSet<_> = targets.map(|(_, to)| *to).collect();
        if targets.is_empty() { vec![name] } else { targets.into_iter().collect() }
    }

    /// The names that are linked to the one at `cursor`.
    pub fn linked_at(&self, cursor: u32) -> LinkedNames {
        self.linked_to_any(self.name_at(cursor))
    }

    /// The names that are linked to any of `spans`. A span that is not a name is ignored.
    pub fn linked_to_any(&self, spans: impl IntoIterator<Item = Span>) -> LinkedNames {
        let mut neighbours = HashMap::<_, Vec<_>>::new();
        for &(from, to) in &self.references {
            neighbours.entry(from).or_default().push(to);
            neighbours.entry(to).or_default().push(from);
        }
        let mut linked = LinkedNames::default();
        let mut pending = Vec::from_iter(spans.into_iter().filter(|span| neighbours.contains_key(span)));
        while let Some(span) = pending.pop() {
            if linked.mentions.insert(span) {
                pending.extend(&neighbours[&span]);
            }
        }
        let targets = self.references.iter().map(|(_, to)| *to);
        linked.declarations = targets.filter(|to| linked.mentions.contains(to)).collect();
        linked
    }

    fn name_at(&self, cursor: u32) -> Option<Span> {
        // Only the `NAME` of `prev_NAME` is indexed, but the cursor may be in the prefix.
        let is_previous = |span: &Span| {
            let prefix = Span { start: span.start.saturating_sub(PREVIOUS.len() as u32), end: span.start };
            prefix.touches(cursor) && self.document.sources.text(prefix) == PREVIOUS
        };
        self.references
            .iter()
            .map(|(from, _)| *from)
            .filter(|span| span.touches(cursor) || is_previous(span))
            .max()
    }

    fn refer(&mut self, from: Span, to: impl IntoIterator<Item = Span>) {
        self.references.extend(to.into_iter().map(|to| (from, to)));
    }

    fn site(&mut self, span: Span, site: Site<'_, '_>) {
        let document = self.document;
        match site {
            Site::Operand { word, binders } => {
                let local = binders.iter().rfind(|(name, _)| *name == word).map(|(_, span)| *span);
                self.refer(span, local.or_else(|| Some(document.find(word)?.span)));
            }
            Site::Value { owner, key, node, .. } => match (node.symbol(), key.field.spelling) {
                (Some(word), Spelling::Foreign) => self.foreign(span, owner, key, word),
                (Some(word), _) if key.may_name(word) => {
                    let form = document.find(word).map(|form| form.span);
                    self.refer(span, form.or_else(|| self.storage.get(word).copied()));
                }
                _ => {}
            },
            _ => {}
        }
    }

    /// Indexes a name in the document that a shader declares: an entry point, an override or a uniform.
    fn foreign(&mut self, span: Span, owner: Owner<'_, '_>, key: Key<'_>, word: &str) {
        if (owner.production.head, key.word) != ("uniform", "name") {
            let module = self.document.module_of(owner);
            return self
                .refer(span, module.and_then(|module| self.globals.get(&(module, word.into())).copied()));
        }
        // Each part of `light.color` is a name of its own.
        for (dot, _) in word.match_indices('.').chain([(word.len(), "")]) {
            let start = word[..dot].rfind('.').map_or(0, |before| before + 1);
            let part = Span { start: span.start + start as u32, end: span.start + dot as u32 };
            let declared = self.settable.get(&word[..dot]).cloned();
            self.refer(part, declared.unwrap_or_else(|| vec![part]));
        }
    }

    fn shader(&mut self, shader: &Shader, code: &Code<'_>) {
        let span = |at: usize| shader.span(code.tokens[at].range());
        let mut first = HashMap::new();
        for at in code.globals() {
            let name = code.word(at);
            // GLSL's overloads, prototypes and the two sides of an `#if` declare one name several times.
            self.refer(span(at), [*first.entry(name).or_insert(span(at))]);
            self.globals.entry((shader.form, name.into())).or_insert(span(at));
            let has = |word| code.is_marked(at, word);
            if has("storage") && provided::sees_forms(shader) {
                let shared = *self.storage.entry(name.into()).or_insert(span(at));
                self.refer(span(at), [shared]);
            }
            // In WGSL, the members of a struct are set by their own names, without the variable's.
            match code.struct_of(at) {
                _ if !has("uniform") && !has("storage") => {}
                Some(owner) if shader.language == Language::Wgsl => {
                    code.members(owner).for_each(|member| self.add_settable(shader, code, "", member))
                }
                _ => self.add_settable(shader, code, "", at),
            }
        }
        for at in (0..code.tokens.len()).filter(|at| code.is_word(*at)) {
            match code.declaration(at) {
                Some(declaration) => self.refer(span(at), [span(declaration)]),
                None if provided::sees_forms(shader) => self.provided(code, at, span(at)),
                None => {}
            }
        }
        for &(from, to) in &code.further_references {
            self.refer(span(from), [span(to)]);
        }
    }

    /// Records the variable or member at `at` as settable, and those inside it that a `uniform` form names.
    fn add_settable(&mut self, shader: &Shader, code: &Code<'_>, prefix: &str, at: usize) {
        let path = format!("{prefix}{}", code.word(at));
        let prefix = format!("{path}.");
        self.settable.entry(path).or_default().push(shader.span(code.tokens[at].range()));
        let is_wanted = self.document.settings.iter().any(|setting| setting.name.starts_with(&prefix));
        if is_wanted
            && prefix.len() <= LONGEST_PATH
            && let Some(owner) = code.struct_of(at)
        {
            code.members(owner).for_each(|member| self.add_settable(shader, code, &prefix, member));
        }
    }

    /// Indexes a word in a pass that its code does not declare, such as the name of another pass.
    fn provided(&mut self, code: &Code<'_>, at: usize, span: Span) {
        let word = code.word(at);
        let is_value = code.roles[at] == Role::Free && code.word(at + 1) != "(";
        if code.is_selected(at) && code.word(at.wrapping_sub(2)) == "params" {
            let setting =
                self.document.settings.iter().find(|setting| provided::in_wgsl(&setting.name) == word);
            self.refer(span, setting.map(|setting| setting.span));
        } else if is_value && let Some(form) = self.forms.get(word) {
            self.refer(span, [*form]);
        } else if is_value
            && let Some(pass) = word.strip_prefix(PREVIOUS).and_then(|name| self.forms.get(name))
        {
            self.refer(Span { start: span.start + PREVIOUS.len() as u32, ..span }, [*pass]);
        }
    }
}
