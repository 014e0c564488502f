//! Tells WGSL from GLSL, by the name of a file or by its text, and finds code that is under the wrong key.

use pngine_wgsl::tokens::tokenize;

use crate::compile::messages::place::Place;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};

/// A language of shaders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Wgsl,
    Glsl,
}

impl Language {
    /// The language that the extension of `path` stands for, in either case.
    ///
    /// Notepad and browsers add `.txt` to a name that they do not know, so that is passed over.
    pub fn of_file(path: &str) -> Option<Self> {
        let path = path.to_ascii_lowercase();
        match path.strip_suffix(".txt").unwrap_or(&path).rsplit_once('.')?.1 {
            "wgsl" => Some(Self::Wgsl),
            "glsl" | "frag" | "fs" | "isf" => Some(Self::Glsl),
            _ => None,
        }
    }

    /// The language of `text`, if it is clearly a whole shader.
    fn of_text(text: &str) -> Option<Self> {
        let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
        if has(&["void main"]) && !has(&["fn "]) && opens_as_wgsl(text) == Some(false) {
            Some(Self::Glsl)
        } else if has(&["@fragment", "@compute"]) && opens_as_wgsl(text) == Some(true) {
            Some(Self::Wgsl)
        } else {
            None
        }
    }

    /// The language that a key such as `code` or `glsl-file` takes.
    fn of_key(key: &str) -> Self {
        if key.starts_with("glsl") { Self::Glsl } else { Self::Wgsl }
    }

    /// The key under which a pass has code in this language.
    fn key(self) -> &'static str {
        match self {
            Self::Wgsl => "code",
            Self::Glsl => "glsl",
        }
    }

    /// The key under which a pass names a file in this language.
    pub fn file_key(self) -> &'static str {
        match self {
            Self::Wgsl => "code-file",
            Self::Glsl => "glsl-file",
        }
    }

    /// Its usual extension, which is also its name after the fence of a Markdown code block.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Wgsl => "wgsl",
            Self::Glsl => "glsl",
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Wgsl => "WGSL",
            Self::Glsl => "GLSL",
        }
    }

    fn renaming_hint(self) -> String {
        format!("give it a name that ends in `.{}`", self.extension())
    }
}

/// The one error for a document that is really a shader, under a name that does not say so.
pub fn misnamed_shader(text: &str) -> Option<Diagnostic> {
    // A document has its shaders in strings, under these keys.
    if [":code", ":glsl"].iter().any(|key| text.contains(key)) {
        return None;
    }
    let language = Language::of_text(text)?;
    let error = Diagnostic::error(Span::default(), format!("this is {}, not a document", language.name()));
    Some(error.code(ErrorCode::WrongType).hint(language.renaming_hint()))
}

/// Whether the first declaration of `text` is one of WGSL's. It is `None` if there is no declaration.
pub fn opens_as_wgsl(text: &str) -> Option<bool> {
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
        match Language::of_file(text) {
            Some(language) if !text.contains(char::is_whitespace) => {
                return Err(wrong_key(pass, key, "a path", language.file_key()));
            }
            _ => check_text(pass, key, text)?,
        }
    }
    Ok(())
}

/// Refuses the `text` that a pass has under `key`, or in the file there, if it is a whole shader in the other language.
pub fn check_text(pass: Place<'_>, key: &str, text: &str) -> Result<(), Diagnostic> {
    let wanted = Language::of_key(key);
    let Some(found) = Language::of_text(text).filter(|found| *found != wanted) else { return Ok(()) };
    if !pass.is_generated() {
        return Err(wrong_key(pass, key, found.name(), &key.replace(wanted.key(), found.key())));
    }
    // A bare shader has no key, and its extension chose its language.
    let error = pass.error(format!("this file is named as {}, but it is {}", wanted.name(), found.name()));
    Err(error.code(ErrorCode::WrongType).hint(found.renaming_hint()))
}

fn wrong_key(pass: Place<'_>, key: &str, found: &str, meant: &str) -> Diagnostic {
    let message = format!("`:{key}` takes {}, but this is {found}", Language::of_key(key).name());
    Diagnostic::error(pass.key(key), message).code(ErrorCode::WrongType).rewrite(format!(":{meant}"))
}
