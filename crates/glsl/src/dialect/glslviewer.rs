//! The buffers of glslViewer and glslCanvas. One text is run once for each buffer, with a macro that says which.

use super::setup::{Buffer, Feed, Sampler, Setup};
use super::{Dialect, Survey};

pub static GLSLVIEWER: Dialect = Dialect {
    name: "glslviewer",
    recognizes: |survey| buffers(survey).next().is_some(),
    setup,
    ..Dialect::BASE
};

/// The start of a sampler's name and of its macro's, for each kind of buffer in the order in which they run.
const KINDS: [(&str, &str); 2] = [("u_buffer", "BUFFER_"), ("u_doubleBuffer", "DOUBLE_BUFFER_")];
/// How many numbers are looked for. Each costs a search of the text.
const NUMBERS: usize = 32;

/// The sampler and the macro of each buffer. A buffer counts only if the text has a branch for it.
fn buffers<'a>(survey: &'a Survey<'_>) -> impl Iterator<Item = (String, String)> + 'a {
    let names = KINDS.into_iter().flat_map(|(sampler, define)| {
        (0..NUMBERS).map(move |number| (format!("{sampler}{number}"), format!("{define}{number}")))
    });
    names.filter(|(sampler, define)| {
        survey.declares_input("sampler2D", sampler) && has_word(survey.text, define)
    })
}

fn has_word(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').any(|other| other == word)
}

fn setup(survey: &Survey<'_>) -> Setup {
    let buffers: Vec<_> = buffers(survey).collect();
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
    let (_, comment) = commented.find(|(code, _)| has_word(code, "uniform") && has_word(code, name))?;
    comment.split_whitespace().next()
}
