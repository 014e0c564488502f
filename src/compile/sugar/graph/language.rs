//! Tells WGSL from GLSL where no key or extension does, and finds code that is under the wrong key.

use crate::compile::place::Place;
use crate::compile::snippets::{GLSL_EXTENSIONS, Include, Snippets, Target};
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::scan::tokens::tokenize;

/// Whether a pass in a graph of both languages takes something that the graph includes for every pass.
pub fn suits(include: &Include, is_glsl: bool, snippets: &Snippets) -> bool {
    let Target::Snippet(name) = &include.target else { return true };
    let text = snippets.0.get(name).filter(|it| !it.is_glsl).and_then(|snippet| snippet.code.as_ref());
    text.and_then(|code| opens_as_wgsl(&code.text)).is_none_or(|is_wgsl| is_wgsl != is_glsl)
}

/// Whether the first declaration of `text` is one of WGSL's. It is `None` if there is no declaration.
fn opens_as_wgsl(text: &str) -> Option<bool> {
    let opening: Vec<_> = tokenize(text).iter().take(5).map(|token| token.text).collect();
    Some(match opening[..] {
        [] => return None,
        ["@" | "fn" | "var" | "alias" | "override" | "const_assert", ..]
        | ["enable" | "requires" | "diagnostic", ..]
        | ["const", _, "=" | ":", ..]
        | ["struct", _, "{", "@", ..]
        | ["struct", _, "{", _, ":"] => true,
        _ => false,
    })
}

/// Refuses a pass whose `:code` or `:glsl` is plainly a path, or a whole shader in the other language.
pub fn check_key(pass: Place<'_>) -> Result<(), Diagnostic> {
    for key in ["code", "glsl"] {
        let Some(text) = pass.value(key).0.string() else { continue };
        let extension = text.rsplit_once('.').filter(|_| !text.contains(char::is_whitespace)).map(|it| it.1);
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        let (found, meant) = match (key, extension) {
            (_, Some("wgsl")) => ("a path", "code-file"),
            (_, Some(other)) if GLSL_EXTENSIONS.contains(&other) => ("a path", "glsl-file"),
            ("code", _) if has(&["void main"]) && opens_as_wgsl(text) == Some(false) && !has(&["fn "]) => {
                ("GLSL", "glsl")
            }
            ("glsl", _) if has(&["@fragment", "@compute"]) && opens_as_wgsl(text) == Some(true) => {
                ("WGSL", "code")
            }
            _ => continue,
        };
        let takes = if key == "code" { "WGSL" } else { "GLSL" };
        let error = Diagnostic::error(pass.key(key), format!("`:{key}` takes {takes}, but this is {found}"));
        return Err(error.code(ErrorCode::WrongType).rewrite(format!(":{meant}")));
    }
    Ok(())
}
