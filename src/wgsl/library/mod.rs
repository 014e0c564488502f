//! Built-in WGSL: constants and functions that any shader may use without declaring them.
//!
//! The library is ordinary WGSL, in the files beside this one. A shader is supplied with the declarations that it
//! uses, and with those that they use in turn. A name that starts with `_` is private to the library.
//!
//! An author's declaration takes precedence over a built-in. If a supplied function needs a built-in whose name the
//! author has taken, that built-in is supplied under another name, so the function means the same in every shader.

mod text;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;
use std::sync::LazyLock;

use pngine_wgsl::syntax::{Item, ItemKind, Role, Tree};
use pngine_wgsl::tokens::{Kind, Token};

use crate::diagnostic::Diagnostic;
use crate::wgsl::spans::Spans;

static CODE: LazyLock<String> = LazyLock::new(|| {
    let files = [
        include_str!("constants.wgsl"),
        include_str!("floats.wgsl"),
        include_str!("chance.wgsl"),
        include_str!("color.wgsl"),
        include_str!("space.wgsl"),
        include_str!("shapes.wgsl"),
        include_str!("audio.wgsl"),
        include_str!("text.wgsl"),
    ];
    files.concat() + &text::font()
});
static LIBRARY: LazyLock<Tree<'static>> = LazyLock::new(|| Tree::parse(&CODE));

/// One constant or function of the library, as an editor shows it.
pub struct BuiltIn {
    pub name: &'static str,
    /// Its declaration, without a function's body.
    pub signature: &'static str,
    pub description: String,
}

/// The public constants and functions.
pub fn built_ins() -> impl Iterator<Item = BuiltIn> {
    LIBRARY.items.iter().filter(|item| !name_of(item).starts_with('_')).map(|item| {
        let before = &CODE[..LIBRARY.tokens[item.tokens.start].start];
        let mut comment: Vec<_> = before.lines().rev().map_while(|line| line.strip_prefix("/// ")).collect();
        comment.reverse();
        let end = match &item.kind {
            ItemKind::Function(function) => function.body.tokens.start,
            _ => item.tokens.end - 1,
        };
        let signature = &CODE[LIBRARY.bytes(item.tokens.start..end)];
        BuiltIn { name: name_of(item), signature, description: comment.join(" ") }
    })
}

fn name_of(item: &Item) -> &'static str {
    item.name.map_or("", |name| LIBRARY.text(name))
}

/// The text to append to `tree`, so that each built-in which it uses is declared.
pub fn supply(tree: &Tree) -> Result<String, Diagnostic> {
    let mut roots = BTreeSet::new();
    let mut strings = BTreeMap::new();
    for (at, name) in free_words(tree, 0..tree.tokens.len()) {
        if let Some(spelled) = text::spelled_by(name) {
            let declaration = text::string(name, spelled).ok_or_else(|| {
                let most = text::MOST_CHARACTERS;
                Diagnostic::error(tree.span(at), format!("a text holds at most {most} characters, all ASCII"))
                    .hint("print a longer one in parts, and other characters with `print_char`")
            })?;
            strings.insert(name, declaration);
        } else if !name.starts_with('_') {
            roots.extend(LIBRARY.globals.get(name));
        }
    }
    let items: Vec<_> = LIBRARY.reach(roots).into_iter().map(|item| &LIBRARY.items[item]).collect();
    items.iter().try_for_each(|item| check_not_hidden(tree, item))?;

    let taken = items.iter().map(|item| name_of(item)).filter(|name| tree.globals.contains_key(name));
    let renamed: HashMap<_, _> = taken.map(|name| (name, unused_name(tree, name))).collect();
    Ok(items.iter().map(|item| print(item, &renamed)).chain(strings.into_values()).collect())
}

/// The words among `tokens` that nothing in `tree` declares, with their positions.
fn free_words<'a>(tree: &Tree<'a>, tokens: Range<usize>) -> impl Iterator<Item = (usize, &'a str)> {
    tokens.filter(|&at| tree.roles[at] == Role::Free).map(|at| (at, tree.text(at)))
}

/// WGSL offers no way to reach one of its own names once a module has declared that name.
fn check_not_hidden(tree: &Tree, item: &Item) -> Result<(), Diagnostic> {
    let hidden = free_words(&LIBRARY, item.tokens.clone()).find(|(_, name)| tree.globals.contains_key(name));
    hidden.map_or(Ok(()), |(_, name)| {
        let message = format!("this hides WGSL's own `{name}`, which the built-in `{}` needs", name_of(item));
        Err(Diagnostic::error(tree.name_span(name), message).hint("rename it"))
    })
}

fn unused_name(tree: &Tree, name: &str) -> String {
    let mut unused = format!("{name}_");
    while tree.globals.contains_key(unused.as_str()) {
        unused.push('_');
    }
    unused
}

/// A declaration on one line, with no comment and no needless space, since it is shipped.
fn print(item: &Item, renamed: &HashMap<&str, String>) -> String {
    let mut line = String::from("\n");
    let mut previous = Token { text: "", start: 0, kind: Kind::Open };
    for at in item.tokens.clone() {
        let token = LIBRARY.tokens[at];
        if previous.fuses_with(&token) {
            line.push(' ');
        }
        let is_global = Some(at) == item.name || LIBRARY.item_named_by(at).is_some();
        line += match renamed.get(token.text) {
            Some(new_name) if is_global => new_name,
            _ => token.text,
        };
        previous = token;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manual_has_every_built_in() {
        let manual =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/built-ins.md")).unwrap();
        for BuiltIn { name, signature, description } in built_ins() {
            let spelling = signature.strip_prefix("fn ").unwrap_or(name);
            assert!(manual.contains(&format!("`{spelling}`")), "docs/built-ins.md lacks `{spelling}`");
            assert!(description.ends_with('.'), "`{name}` has no description");
        }
    }

    #[test]
    fn only_what_is_used_is_supplied() {
        let supplied = supply(&Tree::parse("fn f() -> f32 { return sd_circle(vec2f(), TAU); }")).unwrap();
        let wanted =
            "\nconst TAU=6.283185307179586;\nfn sd_circle(p:vec2f,radius:f32)->f32{return length(p)-radius;}";
        assert_eq!(supplied, wanted);
    }
}
