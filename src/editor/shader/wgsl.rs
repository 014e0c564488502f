//! The declarations of WGSL, from the syntax tree that the compiler uses.

use pngine_wgsl::syntax::{DeclarationKind, Declared, Item, ItemKind, Tree};

use super::code::{Code, Declaration, Typed};
use crate::editor::Kind;

/// The most tokens after a name that a hover shows, since a constant may be a long table.
const LONGEST_HEADER: usize = 256;

pub fn resolve(text: &str) -> Code<'_> {
    let tree = Tree::parse(text);
    let declared = tree.items.iter().flat_map(Item::declared);
    let declarations = declared.map(|declared| (declared.name(), declaration(&tree, declared))).collect();
    Code { text, declarations, tokens: tree.tokens, roles: tree.roles, ..Code::default() }
}

fn declaration(tree: &Tree, declared: Declared) -> Declaration {
    let whole = declared.tokens();
    let name = declared.name();
    let value = declared.declaration().and_then(|declaration| declaration.value);
    let ty = match (declared.ty(), value) {
        (Some(ty), _) => Typed::Spelled(tree[ty].tokens.clone()),
        (None, Some(value)) => Typed::Like(tree[value].tokens.end - 1),
        (None, None) => Typed::Spelled(0..0),
    };
    let end =
        value.or(declared.ty()).map_or(name + 1, |last| tree[last].tokens.end).min(name + LONGEST_HEADER);
    let (header, ty) = match declared {
        Declared::Item(Item { kind: ItemKind::Struct(_), .. }, _) => (whole.clone(), Typed::Itself),
        Declared::Item(Item { kind: ItemKind::Function(function), .. }, _) => {
            (whole.start..function.body.tokens.start.min(name + LONGEST_HEADER), ty)
        }
        Declared::Member(_) | Declared::Parameter(_) => (name..end, ty),
        Declared::Item(..) | Declared::Local(..) => (whole.start..end, ty),
    };
    Declaration { kind: kind(declared), whole, header, ty }
}

fn kind(declared: Declared) -> Kind {
    match declared {
        Declared::Member(_) => Kind::Field,
        Declared::Item(Item { kind: ItemKind::Function(_), .. }, _) => Kind::Function,
        Declared::Item(Item { kind: ItemKind::Struct(_) | ItemKind::Alias(_), .. }, _) => Kind::Type,
        _ => match declared.declaration().map(|declaration| declaration.kind) {
            Some(DeclarationKind::Const | DeclarationKind::Override) => Kind::Constant,
            _ => Kind::Variable,
        },
    }
}
