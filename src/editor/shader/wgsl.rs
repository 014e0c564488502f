//! The declarations of WGSL, from the scanner that the compiler uses.

use pngine_wgsl::syntax::{Role, Tree};
use pngine_wgsl::tokens;

use super::code::{Code, Declaration, Typed};
use crate::editor::Kind;

/// The most tokens of a declaration that are read after its name.
const LONGEST_HEADER: usize = 256;

pub fn resolve(text: &str) -> Code<'_> {
    let source = Tree::parse(text);
    let declared = (0..source.tokens.len()).filter_map(|at| Some((at, declaration(&source, at)?)));
    Code {
        text,
        declarations: declared.collect(),
        tokens: source.tokens,
        roles: source.roles,
        ..Code::default()
    }
}

/// What the token at `at` declares.
fn declaration(source: &Tree, at: usize) -> Option<Declaration> {
    let (keyword, whole) = match source.roles[at] {
        Role::Global => {
            source.item_around(at).map(|item| (source.text(item.keyword), item.tokens.clone()))?
        }
        Role::Member if source.before(at) == "." => return None,
        Role::Member | Role::Local(_) => {
            let has_keyword = matches!(source.before(at), "let" | "var" | "const");
            (source.before(at), at - usize::from(has_keyword)..end_of_header(source, at))
        }
        _ => return None,
    };
    let kind = match keyword {
        _ if source.roles[at] == Role::Member => Kind::Field,
        "fn" => Kind::Function,
        "struct" | "alias" => Kind::Type,
        "const" | "override" => Kind::Constant,
        _ => Kind::Variable,
    };
    let (header, ty) = match (keyword, source.text(at + 1)) {
        ("struct", _) => (whole.clone(), Typed::Itself),
        ("fn", _) => {
            let body = end_of_header(source, at).min(whole.end);
            (
                whole.start..body,
                Typed::Spelled((at..body).rfind(|at| source.text(*at) == "->").unwrap_or(body)..body),
            )
        }
        (_, next) => {
            let end = end_of_header(source, at);
            let is_inferred = next == "=" && keyword != "alias";
            let ty = if is_inferred { Typed::Like(end - 1) } else { Typed::Spelled(at + 1..end) };
            (whole.start..end, ty)
        }
    };
    Some(Declaration { kind, whole, header, ty })
}

/// Where the declaration of the name at `name` ends, or its body starts.
fn end_of_header(source: &Tree, name: usize) -> usize {
    let limit = source.tokens.len().min(name + LONGEST_HEADER);
    let mut depth = 0;
    let is_end = |at: &usize| {
        let tokens::Token { text, kind, .. } = source.tokens[*at];
        depth += i32::from(kind == tokens::Kind::Open) - i32::from(kind == tokens::Kind::Close);
        // A keyword ends a declaration whose `;` is still to be typed.
        depth < 0 || depth == 0 && text == "," || matches!(text, ";" | "{" | "let" | "var" | "const" | "fn")
    };
    (name + 1..limit).find(is_end).unwrap_or(limit)
}
