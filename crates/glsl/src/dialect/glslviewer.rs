//! The buffers of glslViewer and glslCanvas. One text is run once for each buffer, with a macro that says which.

use std::collections::HashSet;

use super::setup::{Buffer, Feed, Sampler, Setup};
use super::{Dialect, Survey};

pub static GLSLVIEWER: Dialect = Dialect { name: "glslviewer", recognizes, setup, ..Dialect::BASE };

/// The start of a sampler's name and of its macro's, for each kind of buffer in the order in which they run.
const KINDS: [(&str, &str); 2] = [("u_buffer", "BUFFER_"), ("u_doubleBuffer", "DOUBLE_BUFFER_")];
/// How many buffers of each kind there may be.
const NUMBERS: usize = 32;

fn recognizes(survey: &Survey<'_>) -> bool {
    let is_declared = |(sampler, _): &(String, String)| survey.declares_input("sampler2D", sampler);
    names().any(|pair| is_declared(&pair)) && buffers(survey.text).iter().any(is_declared)
}

/// The sampler and the macro of each buffer that there could be.
fn names() -> impl Iterator<Item = (String, String)> {
    KINDS.into_iter().flat_map(|(sampler, define)| {
        (0..NUMBERS).map(move |number| (format!("{sampler}{number}"), format!("{define}{number}")))
    })
}

/// The [`names`] of which `text` has both. It is searched as it is written, since a sampler may be declared only in
/// another buffer's branch.
fn buffers(text: &str) -> Vec<(String, String)> {
    let words: HashSet<_> = words(text).collect();
    names().filter(|(sampler, define)| words.contains(&**sampler) && words.contains(&**define)).collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_')
}

fn setup(survey: &Survey<'_>) -> Setup {
    let buffers = buffers(survey.text);
    let sampler = |name: &str| match buffers.iter().find(|(sampler, _)| sampler == name) {
        Some((_, define)) => Sampler::tiled(name, Feed::Buffer(define.clone())),
        None => Sampler::tiled(name, Feed::Picture),
    };
    let samplers = survey.read_uniforms("sampler2D").map(sampler).collect();
    let buffer = |(sampler, define): (String, String)| {
        let comment = comment_after(survey.text, &sampler).unwrap_or_default();
        let size = comment
            .split_once('x')
            .and_then(|(width, height)| Some([width.parse().ok()?, height.parse().ok()?]));
        Buffer { define, size, scale: comment.parse().ok().filter(|scale: &f64| scale.is_normal()) }
    };
    Setup { samplers, buffers: buffers.into_iter().map(buffer).collect(), ..Setup::default() }
}

/// The first word of the comment in `uniform sampler2D NAME; // 512x512`, which gives a size or a scale.
fn comment_after<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut commented = text.lines().filter_map(|line| line.split_once("//"));
    let declares = |code| ["uniform", name].iter().all(|wanted| words(code).any(|word| word == *wanted));
    let (_, comment) = commented.find(|(code, _)| declares(*code))?;
    comment.split_whitespace().next()
}
