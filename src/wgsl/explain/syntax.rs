//! Errors for a token that the grammar does not allow, with hints for the habits of other languages.

use pngine_wgsl::syntax::Tree;
use pngine_wgsl::tokens::Kind;

use super::{names, statement_around};
use crate::diagnostic::Diagnostic;
use crate::wgsl::source::Queries;

/// `expected` is naga's description of what may stand at the token `at`.
pub fn unexpected(source: &Tree, at: usize, expected: &str) -> Diagnostic {
    let found = source.text(at);
    // What can only start a declaration shows that the one before it has not ended.
    let starts_declaration = matches!(
        (source.before(at), found),
        (_, "" | "fn") | ("@", "vertex" | "fragment" | "compute" | "group")
    ) || matches!(source.before(at), "fn" | "struct")
        && expected.starts_with("assignment");
    if let Some(error) = starts_declaration.then(|| unclosed(source, at)).flatten() {
        return error;
    }
    let is_global = expected.starts_with("global item");
    let expected = match expected.split(" (").next().unwrap_or(expected) {
        "global item" => "a declaration",
        "assignment or increment/decrement" => "an assignment or a call",
        "expression" => "a value",
        "identifier" => "a name",
        "LHS expression" | "variable access" => "a variable",
        "template args end" => "`>`",
        "switch item" => "`case` or `default`",
        "workgroup size separator" => "`,`",
        "operation" => "`=`",
        short => short,
    };
    let shown = match found.chars().next() {
        None => "the end of the shader".into(),
        Some(c) if !c.is_ascii_graphic() && !c.is_alphanumeric() => {
            format!("the character U+{:04X}", u32::from(c))
        }
        Some(_) => format!("`{found}`"),
    };
    let error = Diagnostic::error(source.span(at), format!("expected {expected}, found {shown}"));
    match habit(source, at, expected, is_global) {
        Some(hint) => error.hint(hint),
        None if expected == "`;`"
            && (source.tokens.get(at).is_none_or(|it| it.kind == Kind::Word) || found == "}") =>
        {
            let message = format!("expected `;` after `{}`", source.before(at));
            Diagnostic::error(source.span(at.saturating_sub(1)), message)
                .hint("end each statement with a semicolon")
                .respell(source.before(at), format!("{};", source.before(at)))
        }
        None if is_global => error
            .hint("a shader is a list of `fn`, `struct`, `var`, `const`, `override` and `alias` declarations")
            .suggest(found, ["struct", "const", "override", "alias", "enable"]),
        None => error,
    }
}

/// The error for the innermost brace that is still open at the token `end`.
fn unclosed(source: &Tree, end: usize) -> Option<Diagnostic> {
    let mut open = Vec::new();
    for at in 0..end {
        match source.text(at) {
            "{" => open.push(at),
            "}" => drop(open.pop()),
            _ => {}
        }
    }
    let error = Diagnostic::error(source.span(open.pop()?), "this `{` is never closed");
    Some(error.hint("a `}` is missing from this block or from one inside it"))
}

fn is_type(name: &str) -> bool {
    let name = names::translation(name).unwrap_or(name);
    ["vec", "mat", "f32", "i32", "u32", "bool", "void", "texture_"]
        .iter()
        .any(|start| name.starts_with(start))
}

/// A hint for a declaration that starts with its type, at the token `at`.
fn type_first(source: &Tree, at: usize, is_parameter: bool) -> Option<String> {
    let (ty, name) =
        (source.text(at), source.tokens.get(at + 1).filter(|name| name.kind == Kind::Word)?.text);
    if !is_type(ty) && source.declared_by(at) != Some("struct") {
        return None;
    }
    let ty = names::translation(ty).map_or_else(
        || if matches!(ty, "vec2" | "vec3" | "vec4") { format!("{ty}f") } else { ty.into() },
        String::from,
    );
    Some(match (source.text(at + 2), source.before(at)) {
        ("(", _) if ty == "void" => format!("a function is written `fn {name}(parameter: type) {{ … }}`"),
        ("(", _) => format!("a function is written `fn {name}(parameter: type) -> {ty} {{ … }}`"),
        _ if is_parameter => format!("the type comes after the name: `{name}: {ty}`"),
        (_, "const") => format!("the type comes after the name: `const {name}: {ty} = …`"),
        _ => format!("the type comes after the name: `var {name}: {ty} = …`"),
    })
}

/// Whether the token `at` is on a line that starts with `;`.
fn follows_document_comment(source: &Tree, at: usize) -> bool {
    let before = source.code.get(..source.span(at).end as usize).unwrap_or_default();
    before.lines().next_back().is_some_and(|line| line.trim_start().starts_with(';'))
}

fn habit(source: &Tree, at: usize, expected: &str, is_global: bool) -> Option<String> {
    let (before, found) = (source.before(at), source.text(at));
    if let Some(hint) = type_first(source, if is_global { at } else { at.wrapping_sub(1) }, expected == "`:`")
    {
        return Some(hint);
    }
    if follows_document_comment(source, at) {
        return Some("in WGSL, a comment starts with `//`, not `;`".into());
    }
    let in_struct = source.item_around(at).is_some_and(|item| source.text(item.keyword) == "struct");
    let opener = source.text(statement_around(source, at).start);
    let hint = match (before, found) {
        (_, "?") => "WGSL has no `?:`; write `select(if_false, if_true, condition)`",
        (_, "#") => "WGSL has no preprocessor; write `const NAME = value;`, or a function",
        (_, "\"" | "'") => "WGSL has no strings",
        (_, "++" | "--") => "`++` and `--` follow a variable, as a statement of their own: `i++;`",
        (_, "+") if expected == "a value" => "WGSL has no unary `+`; leave it out",
        (_, "[") if expected == "a value" => "an array is written `array(1, 2, 3)`",
        (_, "[") if opener == "var" || opener == "let" => "an array's type is written `array<f32, 4>`",
        ("do", "{") => "WGSL has no `do`; write `loop { … if !condition { break; } }`",
        ("elif" | "elseif", _) => "write `else if`",
        ("in" | "out" | "inout", _) => {
            "parameters cannot be changed; return the value, or take a `ptr<function, f32>`"
        }
        (_, "=") if expected == "`{`" || opener == "if" => "to compare, write `==`",
        (_, ";") if in_struct => "the members of a struct are separated by commas",
        (_, ",") if matches!(opener, "let" | "var" | "const") && expected == "`;`" => {
            "declare one name in each statement"
        }
        (_, ";") if opener == "let" && expected == "`=`" => {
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
        (")", _) if expected == "`{`" && matches!(opener, "fn" | "@") => {
            "the type of the result follows `->`"
        }
        _ if expected == "`{`" && !matches!(found, ")" | "]") => {
            "WGSL needs braces around every body, even of one statement"
        }
        _ if !found.is_ascii() && !found.chars().all(char::is_alphanumeric) => {
            "it may have come from a web page or a word processor; type it again"
        }
        _ => {
            let keyword =
                crate::diagnostic::closest(before, ["let", "var", "const", "return", "while", "switch"]);
            return keyword
                .filter(|keyword| *keyword != before && opener == before)
                .map(|it| format!("did you mean `{it}`?"));
        }
    };
    Some(hint.into())
}
