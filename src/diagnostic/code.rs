//! The stable name of each kind of diagnostic.
//!
//! Tools match on these, so a code is never renamed or given another meaning. `make bless` copies the list
//! into `docs/diagnostics.md`.

macro_rules! codes {
    ($($(#[doc = $meaning:literal])+ $name:ident = $word:literal,)*) => {
        /// What kind of mistake a diagnostic is about.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(
            not(any(feature = "cli", feature = "fuzzing")),
            expect(dead_code, reason = "only the command reports an `Input`")
        )]
        pub enum ErrorCode {
            $($(#[doc = $meaning])+ $name,)*
        }

        impl ErrorCode {
            /// Each code as users see it, with its meaning.
            #[cfg(test)]
            const ALL: &[(&str, &str)] = &[$(($word, concat!($($meaning),+)),)*];

            /// The code as users see it.
            pub fn word(self) -> &'static str {
                match self {
                    $(Self::$name => $word,)*
                }
            }
        }
    };
}

codes! {
    /// A file is not UTF-8 text
    Encoding = "encoding",
    /// A character that SJON has no use for, such as a comma or a curly quote
    StrayCharacter = "stray-character",
    /// A number, a date or an escape in a string is malformed
    InvalidLiteral = "invalid-literal",
    /// A bracket, a string or a comment is never closed
    Unclosed = "unclosed",
    /// A closing bracket has no partner
    UnmatchedBracket = "unmatched-bracket",
    /// A form does not start with a symbol
    MissingHead = "missing-head",
    /// A key, a child or a form is given more often than it may be
    Repeated = "repeated",
    /// The language has no such form
    UnknownForm = "unknown-form",
    /// The form has no such key
    UnknownKey = "unknown-key",
    /// A form, a key or a value stands where it cannot
    Misplaced = "misplaced",
    /// A required key, child or value is left out
    Missing = "missing",
    /// A value is of the wrong type, or names the wrong kind of form
    WrongType = "wrong-type",
    /// A value has the right type, but is not one that its key takes
    InvalidValue = "invalid-value",
    /// Nothing in the document has this name
    UnknownName = "unknown-name",
    /// A name is declared twice, or is reserved
    NameTaken = "name-taken",
    /// An expression cannot be evaluated
    Expression = "expression",
    /// A file cannot be read
    File = "file",
    /// A shader is not valid WGSL, or not every player can run it
    Wgsl = "wgsl",
    /// A shader is not valid GLSL
    Glsl = "glsl",
    /// A form such as `pass-graph` or `init` cannot be expanded into core forms
    Expansion = "expansion",
    /// A rule of data, meshes, images, buffers, textures or samplers is broken
    Resource = "resource",
    /// A buffer or a texture lacks the usage for what is done with it
    MissingUsage = "missing-usage",
    /// A pipeline does not fit its shaders, its layout or its targets
    Pipeline = "pipeline",
    /// A bind group or a layout does not fit the shader's variables
    Binding = "binding",
    /// A rule of passes, bundles, queues or frames is broken
    Step = "step",
    /// A `uniform` form does not fit what the shaders declare
    Uniform = "uniform",
    /// The input passes one of the [limits](limits.md)
    Limit = "limit",
    /// The size of the canvas passes a limit. No line is at fault, so the range is the start of the document
    Canvas = "canvas",
    /// The finished program is refused, by the verifier or by WebGPU's own validation
    Program = "program",
    /// Something written has no effect
    NoEffect = "no-effect",
    /// Nothing uses a form or a constant
    Unused = "unused",
    /// A shader reads a uniform or a channel that nothing feeds
    Unset = "unset",
    /// The program needs a feature or a limit that some GPUs lack
    Portability = "portability",
    /// The program is valid, but probably does not draw what was meant
    Suspicious = "suspicious",
    /// An input is not a document, and cannot be read or loaded
    Input = "input",
    /// A file of another tool, such as an ISF shader, cannot be converted, or only in part
    Import = "import",
}

#[cfg(test)]
mod tests {
    use super::ErrorCode;

    #[test]
    fn the_manual_lists_every_code() {
        const HEADER: &str = "| Code | Means |\n|---|---|\n";
        let page =
            std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/diagnostics.md")).unwrap();
        let (prose, _) = page.split_once(HEADER).unwrap();
        let rows = ErrorCode::ALL.iter().map(|(word, meaning)| format!("| `{word}` |{meaning} |\n"));
        crate::bless::expect_file(
            "docs/diagnostics.md",
            &format!("{prose}{HEADER}{}", String::from_iter(rows)),
        );
    }
}
