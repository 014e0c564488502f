//! What the author of a pass probably meant by a word that it does not declare.

use super::keyboard;
use super::named::{Named, Resource};
use super::scope::{Scope, Supply};
use crate::compile::read::analysis::Advice;
use crate::compile::surface::Head;
use crate::diagnostic::{Diagnostic, ErrorCode, closest};
use crate::program::Kind;
use crate::wgsl::{Needs, is_identifier, predeclared};

/// The hint for `word`, which nothing supplies to the pass at `position`.
pub fn advise(scope: &Scope<'_>, position: usize, word: &str) -> Option<Advice> {
    about_passes(scope, position, word)
        .or_else(|| about_document(scope, word))
        .or_else(|| name_in_other_tools(word).map(String::from))
        .map(Advice::Hint)
        .or_else(|| misspelling(scope, position, word))
}

/// Refuses the uses of `word` for which WGSL's own message would suggest what a pass cannot do.
pub fn check_use(
    scope: &Scope<'_>,
    position: usize,
    needs: &Needs,
    word: &str,
    supply: Option<&Supply>,
) -> Result<(), Diagnostic> {
    let (span, problem, hint) = match (supply, needs.stored.get(word), needs.loaded.get(word)) {
        (Some(Supply::Screen), _, Some(&span)) => {
            let name = scope.graph.passes[position].name.replace('-', "_");
            let hint =
                format!("with `:feedback true`, read the last picture as `textureLoad(prev_{name}, at, 0)`");
            (span, "is only for writing", hint)
        }
        (Some(Supply::Picture(_) | Supply::Previous(_)), Some(&span), _) => {
            (span, "is only for reading", "a compute pass writes its own picture, as `screen`".into())
        }
        (
            Some(Supply::Named(Named { kind: Resource::Texture(_) | Resource::View(_), .. })),
            Some(&span),
            _,
        ) => {
            let hint = format!(
                "to write to it, declare it with its format: `var {word}: texture_storage_2d<…, write>;`"
            );
            (span, "is only for reading", hint)
        }
        (None, ..) if scope.written.get(word) == Some(&Head::Define) && !is_provided(word) => {
            let end = needs.ends[word][0];
            let hint = format!("write `const {word} = …;` in this pass, or in a `snippet` that passes share");
            ((end - word.len()..end).into(), "is a `define`, which does not reach WGSL", hint)
        }
        _ => return Ok(()),
    };
    Err(Diagnostic::error(span, format!("`{word}` {problem}")).code(ErrorCode::Wgsl).hint(hint))
}

/// Whether WGSL, the built-ins or the keyboard may give that name a meaning.
fn is_provided(word: &str) -> bool {
    word.starts_with("KEY_") || word.starts_with("TEXT_") || predeclared().any(|name| name == word)
}

fn about_passes(scope: &Scope<'_>, position: usize, word: &str) -> Option<String> {
    let (other, pass) = scope.pass(word).or_else(|| scope.pass_named_by_previous(word))?;
    let name = &pass.name;
    let add_feedback =
        if pass.feedback { String::new() } else { format!("give `{name}` the key `:feedback true`, and ") };
    Some(if !pass.has_picture() {
        format!("the pass `{name}` has no picture, since it never names `screen`")
    } else if !is_identifier(word) {
        format!("WGSL reserves the word `{word}`; give the pass another name, such as `my_{word}`")
    } else if scope.pass(word).is_none() && !pass.feedback {
        format!("give the pass `{name}` the key `:feedback true`, and it keeps its last picture for this")
    } else if other == position {
        format!(
            "a pass cannot read the picture that it is making; {add_feedback}read its last one as `prev_{word}`"
        )
    } else if other > position {
        format!(
            "`{name}` runs later; move it above this pass, or {add_feedback}read its last picture as `prev_{word}`"
        )
    } else {
        format!("`{word}` is a texture; read it with `textureSample({word}, samp, uv)`")
    })
}

fn about_document(scope: &Scope<'_>, word: &str) -> Option<String> {
    if let Some(snippet) = scope.snippet_declaring(word) {
        return Some(format!(
            "a snippet declares it; add `:include [{snippet}]` to this pass, or to the `pass-graph`"
        ));
    }
    if word == "camera" {
        return Some(match scope.offers.keys().min() {
            Some(name) => {
                format!("a camera goes by its `:name`, as in `{}.position`", name.replace('-', "_"))
            }
            None => "add `(camera :name camera :orbit true)` to the document".into(),
        });
    }
    if scope.uniforms.contains(word) {
        return Some(format!("read that uniform as `params.{word}`"));
    }
    if scope.graph.storage_names().any(|name| name == word) {
        return Some(format!("each pass that shares it declares it: `var<storage, read_write> {word}: …;`"));
    }
    Some(match (scope.written.get(word), scope.resource(word).map(|it| &it.kind)) {
        (_, Some(&Resource::Buffer { is_uniform })) => {
            let space = if is_uniform { "uniform" } else { "storage, read_write" };
            format!("declare the buffer with its type, and no binding: `var<{space}> {word}: …;`")
        }
        (Some(Head::Listed(Kind::Data)), _) => format!(
            "a pass reads an `(image-bitmap :name … :data {word})` or a `(buffer :name … :usage [storage] :data {word})`, by that form's name"
        ),
        _ => return None,
    })
}

/// The names that other tools give to what a pass has.
fn name_in_other_tools(word: &str) -> Option<&'static str> {
    Some(match word {
        "time" | "iTime" | "u_time" => "the time in seconds is `pngine.time`",
        "frame" | "iFrame" | "u_frame" => "the number of the draw is `pngine.frame`",
        "iTimeDelta" | "u_delta" => "the seconds in a draw are `pngine.delta`",
        "resolution" | "iResolution" | "u_resolution" => {
            "the canvas size is `vec2f(pngine.width, pngine.height)`"
        }
        "mouse" | "iMouse" | "u_mouse" => "the pointer is at `vec2f(pointer.x, pointer.y)`, from 0 to 1",
        "screen" => "only a compute pass has `screen`; a fragment pass returns its colour",
        "params" | "custom" => {
            "`params` holds the document's uniforms; add one, as in `(uniform :name speed :value [1] :range [0 2])`"
        }
        "keyDown" => "ask for a key with `key_down(KEY_A)`",
        _ => return None,
    })
}

fn misspelling(scope: &Scope<'_>, position: usize, word: &str) -> Option<Advice> {
    let passes = &scope.graph.passes;
    let earlier = passes[..position].iter().filter(|pass| pass.has_picture()).map(|pass| pass.name.clone());
    let previous = passes.iter().filter(|pass| pass.feedback).map(|pass| format!("prev_{}", pass.name));
    let mut resources: Vec<_> = scope.named.keys().cloned().collect();
    resources.sort_unstable();
    let built_in =
        ["pngine", "pointer", "params"].into_iter().chain(keyboard::FUNCTIONS.map(|(name, _)| name));
    let mut known: Vec<_> =
        earlier.chain(previous).chain(resources).chain(built_in.map(String::from)).collect();
    if word.to_uppercase().starts_with("KEY") {
        known.extend(keyboard::constants().map(|(name, _)| name));
    }
    // A short name is one letter away from too many others for a guess to help.
    let known = known.iter().map(|name| name.replace('-', "_")).filter(|name| name != word && word.len() > 3);
    match closest(word, known) {
        Some(likely) => Some(Advice::Meant(likely)),
        None if word.starts_with("prev_") => Some(Advice::Hint(
            "the last picture of a pass with `:feedback true` is `prev_` and its name".into(),
        )),
        None if word.starts_with("KEY_") => Some(Advice::Hint(
            "keys are called `KEY_A`, `KEY_0`, `KEY_LEFT`, `KEY_SPACE` and so on; a JavaScript key code works too".into(),
        )),
        None => None,
    }
}
