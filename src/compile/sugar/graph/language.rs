//! Tells WGSL from GLSL where no key or extension does, and finds code that is under the wrong key.

use crate::compile::assets::Assets;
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

/// Whether `text` is plainly a whole shader in the language that it is not taken for.
fn is_other_language(text: &str, is_taken_for_wgsl: bool) -> bool {
    if is_taken_for_wgsl {
        text.contains("void main") && !text.contains("fn ") && opens_as_wgsl(text) == Some(false)
    } else {
        ["@fragment", "@compute"].iter().any(|word| text.contains(word)) && opens_as_wgsl(text) == Some(true)
    }
}

/// Refuses a pass whose code or file is in the other language, or whose `:code` or `:glsl` is plainly a path.
pub fn check_key(pass: Place<'_>, assets: &mut Assets<'_>) -> Result<(), Diagnostic> {
    for (key, other_key) in
        [("code", "glsl"), ("glsl", "code"), ("code-file", "glsl-file"), ("glsl-file", "code-file")]
    {
        let Some(value) = pass.value(key).0.string() else { continue };
        let (is_wgsl, is_file) = (key.starts_with("code"), key.ends_with("file"));
        let (takes, other) = if is_wgsl { ("WGSL", "GLSL") } else { ("GLSL", "WGSL") };
        let file = is_file.then(|| assets.preview(value, pass.value(key).span()).unwrap_or_default());
        let is_one_word = !is_file && !value.contains(char::is_whitespace);
        let (found, meant) = match value.rsplit_once('.').filter(|_| is_one_word) {
            Some((_, "wgsl")) => ("a path", "code-file"),
            Some((_, extension)) if GLSL_EXTENSIONS.contains(&extension) => ("a path", "glsl-file"),
            _ if is_other_language(file.as_deref().unwrap_or(value), is_wgsl) => (other, other_key),
            _ => continue,
        };
        // A bare shader has no key, and its extension chose its language.
        let error = if pass.is_generated() {
            let hint = format!("give it a name that ends in `.{}`", other.to_ascii_lowercase());
            pass.error(format!("this file is named as {takes}, but it is {other}")).hint(hint)
        } else {
            let message = format!("`:{key}` takes {takes}, but this is {found}");
            Diagnostic::error(pass.key(key), message).rewrite(format!(":{meant}"))
        };
        return Err(error.code(ErrorCode::WrongType));
    }
    Ok(())
}
