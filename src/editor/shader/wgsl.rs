//! The declarations of WGSL, from the scanner that the compiler uses.

use super::code::{Code, Declaration, Typed};
use crate::editor::Kind;
use crate::scan::names::{Role, Source};

/// What ends a declaration that has no body. The keywords do so while its `;` is still to be typed.
const ENDS: [&str; 7] = [";", ",", "{", "let", "var", "const", "fn"];

pub fn resolve(text: &str) -> Code<'_> {
    let source = Source::new(text);
    let declared = (0..source.tokens.len()).filter_map(|at| Some((at, declaration(&source, at)?)));
    Code { text, declarations: declared.collect(), tokens: source.tokens, roles: source.roles }
}

/// What the token at `at` declares.
fn declaration(source: &Source, at: usize) -> Option<Declaration> {
    let (keyword, whole) = match source.roles[at] {
        Role::Global => {
            source.item_around(at).map(|item| (source.text(item.keyword), item.tokens.clone()))?
        }
        Role::Member if source.before(at) == "." => return None,
        Role::Member | Role::Local(_) => {
            let has_keyword = matches!(source.before(at), "let" | "var" | "const");
            (source.before(at), at - usize::from(has_keyword)..source.until(at, &ENDS).end)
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
            let body = source.until(at, &ENDS).end.min(whole.end);
            (whole.start..body, Typed::Spelled(source.skip_brackets(at + 1)..body))
        }
        (_, next) => {
            let end = source.until(at, &ENDS).end;
            let is_inferred = next == "=" && keyword != "alias";
            let ty = if is_inferred { Typed::Like(end - 1) } else { Typed::Spelled(at + 1..end) };
            (whole.start..end, ty)
        }
    };
    Some(Declaration { kind, whole, header, ty })
}
