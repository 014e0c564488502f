//! Errors for a token that the grammar does not allow, with hints for the habits of other languages.

use pngine_wgsl::syntax::{ItemKind, SyntaxError, SyntaxErrorKind, Tree};
use pngine_wgsl::tokens::Kind;

use super::names;
use crate::diagnostic::Diagnostic;
use crate::wgsl::spans::Spans;

pub fn syntax_error(tree: &Tree, SyntaxError { at, kind }: SyntaxError) -> Diagnostic {
    match kind {
        SyntaxErrorKind::Unclosed(brace) => Diagnostic::error(tree.span(brace), "this `{` is never closed")
            .hint("a `}` is missing from this block or from one inside it"),
        SyntaxErrorKind::UnclosedComment(start) => {
            Diagnostic::error((start..start + "/*".len()).into(), "this comment is never closed")
                .hint("comments nest, so each `/*` needs its own `*/`")
        }
        _ => unexpected(tree, at, kind),
    }
}

/// The error for the token `at`, where the grammar needs something else.
fn unexpected(tree: &Tree, at: usize, kind: SyntaxErrorKind) -> Diagnostic {
    let before = tree.before(at);
    // The tokenizer splits the `--` of `--i` into two signs.
    let is_decrement = tree.text(at) == "-" && tree.code.get(tree.bytes(at..at + 2)) == Some("--");
    let span = tree.span_of(at..at + 1 + usize::from(is_decrement));
    let found = if is_decrement { "--" } else { tree.text(at) };
    let shown = match found.chars().next() {
        None => "the end of the shader".into(),
        Some(c) if !c.is_ascii_graphic() && !c.is_alphanumeric() => {
            format!("the character U+{:04X}", u32::from(c))
        }
        Some(_) => format!("`{found}`"),
    };
    let error = Diagnostic::error(span, format!("{kind}, found {shown}"));
    let may_start_statement =
        tree.tokens.get(at).is_none_or(|token| token.kind == Kind::Word) || found == "}";
    match (habit_hint(tree, at, found, kind), kind) {
        (Some(hint), _) => error.hint(hint),
        (None, SyntaxErrorKind::ExpectedToken(";")) if may_start_statement => {
            Diagnostic::error(tree.span(at.saturating_sub(1)), format!("expected `;` after `{before}`"))
                .hint("end each statement with a semicolon")
                .respell(before, format!("{before};"))
        }
        (None, SyntaxErrorKind::ExpectedItem) => error
            .hint("a shader is a list of `fn`, `struct`, `var`, `const`, `override` and `alias` declarations")
            .suggest(found, ["struct", "const", "override", "alias", "enable"]),
        (None, _) => error,
    }
}

fn is_type(name: &str) -> bool {
    let name = names::translation(name).unwrap_or(name);
    ["vec", "mat", "f32", "i32", "u32", "bool", "void", "texture_"]
        .iter()
        .any(|start| name.starts_with(start))
}

/// A hint for a declaration that starts with its type, at the token `at`.
fn type_first_hint(tree: &Tree, at: usize, is_parameter: bool) -> Option<String> {
    let (ty, name) = (tree.text(at), tree.tokens.get(at + 1).filter(|name| name.kind == Kind::Word)?.text);
    let is_struct = tree.item(ty).is_some_and(|item| matches!(item.kind, ItemKind::Struct(_)));
    if !is_type(ty) && !is_struct {
        return None;
    }
    let ty = names::translation(ty).map_or_else(
        || if matches!(ty, "vec2" | "vec3" | "vec4") { format!("{ty}f") } else { ty.into() },
        String::from,
    );
    Some(match (tree.text(at + 2), tree.before(at)) {
        ("(", _) if ty == "void" => format!("a function is written `fn {name}(parameter: type) {{ … }}`"),
        ("(", _) => format!("a function is written `fn {name}(parameter: type) -> {ty} {{ … }}`"),
        _ if is_parameter => format!("the type comes after the name: `{name}: {ty}`"),
        (_, "const") => format!("the type comes after the name: `const {name}: {ty} = …`"),
        _ => format!("the type comes after the name: `var {name}: {ty} = …`"),
    })
}

/// Whether the token `at` is on a line that starts with `;`.
fn follows_document_comment(tree: &Tree, at: usize) -> bool {
    let before = tree.code.get(..tree.span(at).end as usize).unwrap_or_default();
    before.lines().next_back().is_some_and(|line| line.trim_start().starts_with(';'))
}

/// A hint for a habit from another language that explains why `found`, at the token `at`, does not fit.
fn habit_hint(tree: &Tree, at: usize, found: &str, kind: SyntaxErrorKind) -> Option<String> {
    let before = tree.before(at);
    let is_global = kind == SyntaxErrorKind::ExpectedItem;
    let expects_value = kind == SyntaxErrorKind::ExpectedExpression;
    let expects = |token| kind == SyntaxErrorKind::ExpectedToken(token);
    let ty = if is_global { at } else { at.saturating_sub(1) };
    if let Some(hint) = type_first_hint(tree, ty, expects(":") && tree.before(ty) != "var") {
        return Some(hint);
    }
    if follows_document_comment(tree, at) {
        return Some("in WGSL, a comment starts with `//`, not `;`".into());
    }
    let item = tree.item_around(at);
    let in_struct = item.is_some_and(|item| matches!(item.kind, ItemKind::Struct(_)));
    // The first word of the statement or the declaration that was being read.
    let statement = tree.statement_around(at.saturating_sub(1)).map(|statement| statement.tokens.start);
    let first_word = statement.or(item.map(|item| item.keyword)).map_or("", |start| tree.text(start));
    let hint = match (before, found) {
        (_, "?") => "WGSL has no `?:`; write `select(if_false, if_true, condition)`",
        (_, "#") => "WGSL has no preprocessor; write `const NAME = value;`, or a function",
        (_, "\"" | "'") => "WGSL has no strings",
        (_, "++" | "--") => "`++` and `--` follow a variable, as a statement of their own: `i++;`",
        (_, "+") if expects_value => "WGSL has no unary `+`; leave it out",
        (_, "[") if expects_value => "an array is written `array(1, 2, 3)`",
        (_, "[") if first_word == "var" || first_word == "let" => {
            "an array's type is written `array<f32, 4>`"
        }
        ("do", "{") => "WGSL has no `do`; write `loop { … if !condition { break; } }`",
        ("elif" | "elseif", _) => "write `else if`",
        ("in" | "out" | "inout", _) => {
            "parameters cannot be changed; return the value, or take a `ptr<function, f32>`"
        }
        (_, "=") if expects("{") || first_word == "if" => "to compare, write `==`",
        (_, ";") if in_struct => "the members of a struct are separated by commas",
        (_, ",") if matches!(first_word, "let" | "var" | "const") && expects(";") => {
            "declare one name in each statement"
        }
        (_, ";") if first_word == "let" && expects("=") => {
            "a `let` needs a value; to assign one later, use `var`"
        }
        (_, "let") if is_global => {
            "outside a function, write `const`, or `var<private>` for a value that changes"
        }
        (_, "uniform") if is_global => {
            "write `var<uniform> name: type;`, and outside a `pass` put `@group(0) @binding(0)` before it"
        }
        (_, "return" | "if" | "for" | "while" | "loop" | "switch") if is_global => {
            "this is outside any function; a `}` above may have ended one too early"
        }
        (_, "in" | "out" | "varying" | "attribute" | "layout") if is_global => {
            "inputs and outputs are the parameters and result of an entry point, each with a `@location`"
        }
        (_, "precision") if is_global => "WGSL has no precision qualifiers; leave this line out",
        (_, "function" | "func" | "def") if is_global => "a function starts with `fn`",
        (_, "}") if is_global => "this brace closes nothing",
        (")", _) if expects("{") && first_word == "fn" => "the type of the result follows `->`",
        _ if expects("{") && !matches!(found, ")" | "]") => {
            "WGSL needs braces around every body, even of one statement"
        }
        _ if !found.is_ascii() && !found.chars().all(char::is_alphanumeric) => {
            "it may have come from a web page or a word processor; type it again"
        }
        _ => {
            let keyword =
                crate::diagnostic::closest(before, ["let", "var", "const", "return", "while", "switch"]);
            return keyword
                .filter(|keyword| *keyword != before && first_word == before)
                .map(|it| format!("did you mean `{it}`?"));
        }
    };
    Some(hint.into())
}
