//! Tells WGSL from GLSL where no key or extension does, and finds code that is under the wrong key.

use super::place::Place;
use super::snippets::{GLSL_EXTENSIONS, Include, Snippets, Target};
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
        match text.rsplit_once('.').filter(|_| !text.contains(char::is_whitespace)) {
            Some((_, "wgsl")) => return Err(wrong_key(pass, key, "a path", "code-file")),
            Some((_, extension)) if GLSL_EXTENSIONS.contains(&extension) => {
                return Err(wrong_key(pass, key, "a path", "glsl-file"));
            }
            _ => check_text(pass, key, text)?,
        }
    }
    Ok(())
}

/// Refuses the `text` that a pass has under `key`, or in the file there, if it is a whole shader in the other language.
pub fn check_text(pass: Place<'_>, key: &str, text: &str) -> Result<(), Diagnostic> {
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    let (found, meant) = match language_of(key) {
        "WGSL" if has(&["void main"]) && !has(&["fn "]) && opens_as_wgsl(text) == Some(false) => {
            ("GLSL", key.replace("code", "glsl"))
        }
        "GLSL" if has(&["@fragment", "@compute"]) && opens_as_wgsl(text) == Some(true) => {
            ("WGSL", key.replace("glsl", "code"))
        }
        _ => return Ok(()),
    };
    if !pass.is_generated() {
        return Err(wrong_key(pass, key, found, &meant));
    }
    // A bare shader has no key, and its extension chose its language.
    let error = pass.error(format!("this file is named as {}, but it is {found}", language_of(key)));
    let hint = format!("give it a name that ends in `.{}`", found.to_ascii_lowercase());
    Err(error.code(ErrorCode::WrongType).hint(hint))
}

fn language_of(key: &str) -> &'static str {
    if key.starts_with("glsl") { "GLSL" } else { "WGSL" }
}

fn wrong_key(pass: Place<'_>, key: &str, found: &str, meant: &str) -> Diagnostic {
    let message = format!("`:{key}` takes {}, but this is {found}", language_of(key));
    Diagnostic::error(pass.key(key), message).code(ErrorCode::WrongType).rewrite(format!(":{meant}"))
}
