//! What an undeclared word in a pass was probably meant to be.

use super::keyboard;
use super::named::Resource;
use super::scope::Scope;
use crate::compile::lower::Advice;
use crate::diagnostic::closest;

/// The hint for `word`, which nothing supplies to the pass at `position`.
pub fn advise(scope: &Scope<'_>, position: usize, word: &str) -> Option<Advice> {
    about_passes(scope, position, word)
        .or_else(|| about_document(scope, word))
        .or_else(|| habit(word).map(String::from))
        .map(Advice::Hint)
        .or_else(|| misspelling(scope, position, word))
}

fn about_passes(scope: &Scope<'_>, position: usize, word: &str) -> Option<String> {
    let (other, pass) = scope.pass(word).or_else(|| scope.pass_named_by_previous(word))?;
    let name = &pass.name;
    let add_feedback =
        if pass.feedback { String::new() } else { format!("give `{name}` the key `:feedback true`, and ") };
    Some(if !pass.has_picture() {
        format!("the pass `{name}` has no picture, since it never names `screen`")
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
    if scope.uniforms.contains(word) {
        return Some(format!("read that uniform as `params.{word}`"));
    }
    if scope.graph.storage_names().any(|name| name == word) {
        return Some(format!("each pass that shares it declares it: `var<storage, read_write> {word}: …;`"));
    }
    let Resource::Buffer { is_uniform } = scope.resource(word)?.kind else { return None };
    let space = if is_uniform { "uniform" } else { "storage, read_write" };
    Some(format!("declare the buffer with its type, and no binding: `var<{space}> {word}: …;`"))
}

/// The names that other tools give to what a pass has.
fn habit(word: &str) -> Option<&'static str> {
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
    let keys = keyboard::constants().map(|(name, _)| name).filter(|_| word.to_uppercase().starts_with("KEY"));
    let known = earlier.chain(previous).chain(resources).chain(built_in.map(String::from)).chain(keys);
    // A short name is one letter away from too many others for a guess to help.
    let known = known.map(|name| name.replace('-', "_")).filter(|name| name != word && word.len() > 3);
    match closest(word, known) {
        Some(likely) => Some(Advice::Meant(likely)),
        None if word.starts_with("prev_") => Some(Advice::Hint(
            "the last picture of a pass with `:feedback true` is `prev_` and its name".into(),
        )),
        None => None,
    }
}
