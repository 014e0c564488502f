//! Writes a module's tokens with new names and no more characters than they need.

use std::collections::HashMap;
use std::ops::Range;

use pngine_wgsl::syntax::{Declaration, DeclarationKind, ExpressionKind, Item, ItemKind, Role, Tree};
use pngine_wgsl::tokens::{Kind, Token};

use super::rename::{Globals, Names};
use super::{Keep, Minified};
use crate::wgsl::zeros::blank_loop_variables;

/// The most tokens that a name is replaced by.
const LONGEST_EXPANSION: usize = 16;

/// Which names are replaced by what they stand for. A repeat often deflates better than a name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expand {
    Nothing,
    Types,
    /// Types, and constants too.
    Constants,
}

#[derive(Clone, Copy)]
pub struct Style {
    pub expand: Expand,
    pub globals: Globals,
}

pub fn print(tree: &Tree, keep: &Keep, style: Style) -> Minified {
    let mut expansions = HashMap::new();
    for item in tree.dependency_order() {
        let tokens = definition(tree, item, style.expand).map(|tokens| expanded(tree, &expansions, tokens));
        expansions.extend(item.name.zip(tokens.filter(|tokens| tokens.len() <= LONGEST_EXPANSION)));
    }
    let items: Vec<_> = tree
        .items
        .iter()
        .filter(|item| item.name.is_none_or(|name| !expansions.contains_key(&name)))
        .collect();
    let mut names = Names::new(tree, &items, keep, style.globals);
    let mut minified = Minified { code: String::new(), entry_points: Vec::new(), clamps: Vec::new() };
    let zeros = stated_zeros(tree);
    // The last token written, as its class and its start in the code.
    let mut last = (Kind::Open, 0);
    for item in items {
        let tokens = expanded(tree, &expansions, item.tokens.clone());
        names.name_locals(&tokens);
        if let Some(name) = item.name
            && tree.stage_word(item).is_some()
        {
            minified.entry_points.push((tree.text(name).into(), names.text(name).into()));
        }
        let code = &mut minified.code;
        for (index, &at) in tokens.iter().enumerate() {
            let kind = tree.tokens[at].kind;
            if is_zero_vector(tree, &tokens[..=index]) {
                // nagami writes `vec3f()` where Firefox, which uses naga, would translate it wrongly.
                code.push('0');
            }
            if tree.text(at) == "," && tree.tokens.get(at + 1).is_some_and(|next| next.kind == Kind::Close) {
                continue;
            }
            let text = match (kind, zeros.get(&at)) {
                (_, Some(text)) => text,
                (Kind::Number, None) => short_number(tree.text(at)),
                _ => names.text(at),
            };
            let previous = Token { text: &code[last.1..], start: 0, kind: last.0 };
            if previous.fuses_with(&Token { text, start: 0, kind }) {
                code.push(' ');
            }
            last = (kind, code.len());
            code.push_str(text);
        }
    }
    minified
}

/// The tokens that can stand for an item's name anywhere: a type, or a constant that states no
/// type and is one number, one name or one call.
fn definition(tree: &Tree, item: &Item, expand: Expand) -> Option<Range<usize>> {
    let meaning = match item.kind {
        ItemKind::Alias(ty) if expand >= Expand::Types => &tree[ty],
        ItemKind::Declaration(Declaration {
            kind: DeclarationKind::Const,
            ty: None,
            value: Some(value),
            ..
        }) if expand >= Expand::Constants => &tree[value],
        _ => return None,
    };
    let is_primary = matches!(
        meaning.kind,
        ExpressionKind::Literal | ExpressionKind::Name { .. } | ExpressionKind::Call { .. }
    );
    is_primary.then(|| meaning.tokens.clone())
}

fn expanded(tree: &Tree, expansions: &HashMap<usize, Vec<usize>>, tokens: Range<usize>) -> Vec<usize> {
    let mut out = Vec::with_capacity(tokens.len());
    for at in tokens {
        match tree.roles[at] {
            Role::Refers(name) if expansions.contains_key(&name) => out.extend(&expansions[&name]),
            _ => out.push(at),
        }
    }
    out
}

/// Replacements, by token, that turn each `var a:T;` in a loop into `var a=T();`. nagami drops an initial
/// value of zero, which browsers need.
fn stated_zeros(tree: &Tree) -> HashMap<usize, &'static str> {
    blank_loop_variables(tree).into_iter().flat_map(|ty| [(ty.start - 1, "="), (ty.end, "();")]).collect()
}

/// Whether `tokens` end in a call such as `vec3f()`.
fn is_zero_vector(tree: &Tree, tokens: &[usize]) -> bool {
    let &[.., name, open, close] = tokens else { return false };
    let is_vector = tree.roles[name] == Role::Free && tree.text(name).starts_with("vec");
    is_vector && tree.text(open) == "(" && tree.text(close) == ")"
}

/// A plain decimal fraction without its needless zeros; any other number as it is.
fn short_number(text: &str) -> &str {
    if !text.contains('.') || !text.bytes().all(|byte| byte == b'.' || byte.is_ascii_digit()) {
        return text;
    }
    match text.trim_matches('0') {
        "." => "0.",
        short => short,
    }
}
