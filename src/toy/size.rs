//! Gives a shader the real size of the screen, wherever WGSL allows a run-time value.
//!
//! The site writes the size into the text, and compiles again after each resize. A packed program cannot. So the size
//! is declared as constants that hold its maximum, and each constant that depends on it gets a second declaration that
//! is evaluated at run time. Uses that need not be constant are redirected to that:
//!
//! ```text
//! const AREA = SCREEN_WIDTH * SCREEN_HEIGHT;     fn AREA_at_run_time() -> i32 { … }
//! var<storage> cells: array<f32, AREA>;          unchanged
//! let share = 1.0 / AREA;                        let share = 1.0 / f32(AREA_at_run_time());
//! ```
//!
//! The last line shows the difficulty. A literal converts itself to the type that its use needs, and a call does not,
//! so each conversion that the checker found is written out.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Write;

use pngine_wgsl::check::{Checked, Phase};
use pngine_wgsl::syntax::{
    Declaration, DeclarationKind, ExpressionId, ExpressionKind, Item, ItemKind, Role, Statement,
    StatementKind,
};

use super::calculate::Number;
use super::edits::{self, Edits};
use super::entries::start_with;
use super::preprocess::AT_RUN_TIME;

/// The run-time counterpart of each of `sizes`. They read the variable `toy_size: vec2u`.
pub fn run_time_functions(sizes: &BTreeMap<String, Number>) -> String {
    let mut text = String::new();
    for (name, size) in sizes {
        let ty = if size.is_float { "f32" } else { "i32" };
        let value = size.at_run_time.as_deref().unwrap_or_default();
        _ = writeln!(text, "fn {name}{AT_RUN_TIME}() -> {ty} {{ return {ty}({value}); }}");
    }
    text
}

/// Where a module depends on the size of the screen.
pub struct Uses<'a> {
    checked: &'a Checked<'a>,
    /// The tokens that declare the constants which do.
    constants: HashSet<usize>,
    /// For each expression, whether it has such a constant where a run-time value could be.
    varies: Vec<bool>,
    /// Whether the length of an array depends on the size.
    pub is_array_length: bool,
}

impl<'a> Uses<'a> {
    pub fn find(checked: &'a Checked<'a>, sizes: &BTreeMap<String, Number>) -> Self {
        let tree = checked.tree;
        let constants = sizes.keys().filter_map(|name| tree.item(name)?.name).collect();
        let mut uses = Self { checked, constants, varies: Vec::new(), is_array_length: false };
        for item in tree.dependency_order() {
            let global = if let ItemKind::Declaration(it) = &item.kind { Some(it) } else { None };
            for declaration in global.into_iter().chain(uses.locals(item).map(|(_, local)| local)) {
                let is_constant =
                    matches!(declaration.kind, DeclarationKind::Const | DeclarationKind::Override);
                if is_constant && declaration.value.is_some_and(|value| uses.mentions_size(value)) {
                    uses.constants.insert(declaration.name);
                }
            }
        }
        for id in tree.expressions() {
            let varies = match &tree[id].kind {
                ExpressionKind::Name { template, .. } if template.is_empty() => uses.mentions_size(id),
                ExpressionKind::Name { template, .. } => {
                    uses.is_array_length |= template.get(1).is_some_and(|&length| uses.mentions_size(length));
                    false
                }
                other => other.children().any(|child| uses.may_vary(child)),
            };
            uses.varies.push(varies);
        }
        uses
    }

    /// The declarations in a function, but for those in the header of a `for`, which nothing can be put after.
    fn locals(&self, item: &'a Item) -> impl Iterator<Item = (&'a Statement, &'a Declaration)> + use<'a> {
        let tree = self.checked.tree;
        item.statements().filter_map(move |statement| match &statement.kind {
            StatementKind::Declaration(it) if tree.before(statement.tokens.end) == ";" => {
                Some((statement, it))
            }
            _ => None,
        })
    }

    fn mentions_size(&self, id: ExpressionId) -> bool {
        let roles = &self.checked.tree.roles[self.checked.tree[id].tokens.clone()];
        roles.iter().any(|role| matches!(role, Role::Refers(name) if self.constants.contains(name)))
    }

    fn may_vary(&self, id: ExpressionId) -> bool {
        self.varies[id.index()] && self.checked[id].required_phase == Phase::Runtime
    }

    /// Redirects the uses among the first `own_tokens` tokens, and returns the functions that they now call.
    pub fn rewrite(&self, own_tokens: usize, edits: &mut Edits) -> String {
        let tree = self.checked.tree;
        let items = || tree.items.iter().take_while(|item| item.tokens.start < own_tokens);
        let mut functions = String::new();
        // A private variable must start as a constant, so each entry point first assigns its real value.
        let mut assignments = String::new();
        for item in items() {
            match &item.kind {
                ItemKind::Declaration(declaration) => {
                    let Some((name, ty, value)) = self.counterpart(declaration) else { continue };
                    _ = match declaration.kind {
                        DeclarationKind::Var => write!(assignments, "{name} = {value}; "),
                        _ => writeln!(functions, "fn {name}{AT_RUN_TIME}() -> {ty} {{ return {value}; }}"),
                    };
                }
                ItemKind::Function(_) => self.rewrite_function(item, edits),
                _ => {}
            }
        }
        if !assignments.is_empty() {
            _ = writeln!(functions, "fn toy_start() {{ {assignments}}}");
            for item in items().filter(|item| tree.stage_word(item).is_some()) {
                start_with(tree, item, "toy_start();", edits);
            }
        }
        functions
    }

    fn rewrite_function(&self, item: &'a Item, edits: &mut Edits) {
        let tree = self.checked.tree;
        for (statement, local) in self.locals(item).filter(|(_, local)| self.constants.contains(&local.name))
        {
            if let Some((name, ty, value)) = self.counterpart(local) {
                edits.wrap(
                    tree.bytes(statement.tokens.clone()),
                    "",
                    format!(" let {name}{AT_RUN_TIME}: {ty} = {value};"),
                );
            }
        }
        let expressions = || tree.expressions_in(item.keyword..item.tokens.end);
        let operands: HashSet<_> = expressions().flat_map(|id| tree[id].kind.children()).collect();
        for root in expressions().filter(|id| !operands.contains(id) && self.may_vary(*id)) {
            self.redirect(root, edits);
        }
    }

    /// The name, the type and the run-time value of a declaration whose value depends on the size.
    fn counterpart(&self, declaration: &Declaration) -> Option<(&'a str, String, String)> {
        let tree = self.checked.tree;
        let value = declaration.value.filter(|value| self.mentions_size(*value))?;
        let ty = &self.checked.named_value(declaration.name)?.ty;
        // The declaration has an error, which will be reported. Any type will do, since this is never run.
        let ty = if ty.is_unknown() { "i32".into() } else { ty.concrete().to_string() };
        let mut edits = Edits::default();
        self.redirect(value, &mut edits);
        let bytes = tree.bytes(tree[value].tokens.clone());
        let text = edits::apply(&tree.code[bytes.clone()], bytes.start, &edits.into_insertions());
        Some((tree.text(declaration.name), ty, text))
    }

    fn redirect(&self, id: ExpressionId, edits: &mut Edits) {
        let tree = self.checked.tree;
        let bytes = tree.bytes(tree[id].tokens.clone());
        let info = &self.checked[id];
        if info.own_type.is_abstract()
            && !info.ty.is_unknown()
            && info.ty.concrete() != info.own_type.concrete()
        {
            edits.wrap(bytes.clone(), format!("{}(", info.ty.concrete()), ")");
        }
        if let Some(name) = tree.declaring_token(id) {
            let call = if tree.roles[name] == Role::Global { "()" } else { "" };
            edits.wrap(bytes, "", [AT_RUN_TIME, call].concat());
        }
        for child in tree[id].kind.children().filter(|child| self.may_vary(*child)) {
            self.redirect(child, edits);
        }
    }
}
