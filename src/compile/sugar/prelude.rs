//! Completes the WGSL of a `pass`: declares the variables that it mentions, and a vertex stage.
//!
//! The declarations go after the author's text. WGSL does not mind the order, directives stay first, and
//! offsets stay the author's.

use std::collections::HashSet;
use std::fmt::Write;

use crate::compile::lower::Analysis;
use crate::compile::read::Reader;
use crate::compile::sources::Code;
use crate::diagnostic::{Diagnostic, Span};
use crate::scan::tokens::{Kind, tokenize};
use crate::wgsl::{self, Outline, Stage};

/// One triangle that covers the target.
pub const VERTEX_STAGE: &str = "
@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1);
}
";

const INPUTS: &str = "time width height aspect";
const POINTER: &str = "x y clickX clickY dx dy buttons pressure modifiers scrollX scrollY _pad";

/// What a variable is bound to.
#[derive(Clone, Debug, PartialEq)]
pub enum Supply {
    Inputs,
    Pointer,
    Sampler,
    /// The texture of the pass with this name, as it has just been drawn.
    Output {
        pass: String,
        is_pooled: bool,
    },
    /// This pass's own texture, as the previous draw left it.
    Previous,
    /// This pass's own texture, for `post` to read.
    Post,
    /// This pass's own texture, for a compute entry point to write.
    Screen,
    /// The module at this position of `:file`.
    Data(usize),
    /// The image at this position of `:images`.
    Image(usize),
    /// The uniform that the author declares.
    Own,
}

impl Supply {
    /// Its address space and type, and the members of that type if it must be declared too.
    fn declaration(&self) -> (&'static str, &'static str, Option<&'static str>) {
        match self {
            Self::Inputs => ("<uniform>", "PngineInputs", Some(INPUTS)),
            Self::Pointer => ("<uniform>", "PointerInputs", Some(POINTER)),
            Self::Sampler => ("", "sampler", None),
            Self::Screen => ("", "texture_storage_2d<rgba8unorm, write>", None),
            Self::Data(_) => ("<storage>", "array<f32>", None),
            _ => ("", "texture_2d<f32>", None),
        }
    }
}

/// A completed shader, and what each of its bindings needs.
pub struct Completed {
    pub analysis: Analysis,
    /// By binding number.
    pub supplies: Vec<Supply>,
}

/// Declares each name in `code` that `offer` has a supply for, and analyses the result.
pub fn complete(
    mut code: Code,
    outline: &Outline,
    offer: impl Fn(&str) -> Option<Supply>,
    reader: &mut Reader<'_>,
) -> Option<Completed> {
    // So an earlier pass may be called `mix`, and a later one still call the function.
    let is_call = |word: Span| code.text[word.end as usize..].trim_start().starts_with('(');
    let mut seen = HashSet::new();
    let mentioned = wgsl::identifiers(&code.text)
        .filter(|(span, _)| !is_call(*span))
        .map(|(_, name)| name)
        .filter(|name| seen.insert(*name));
    let (names, mut supplies): (Vec<_>, Vec<_>) =
        mentioned.filter_map(|name| Some((name, offer(name)?))).unzip();

    let mut injected: HashSet<_> = names.iter().copied().collect();
    let mut prelude = String::from("\n");
    for (binding, (name, supply)) in names.iter().zip(&supplies).enumerate() {
        let (space, ty, members) = supply.declaration();
        if let Some(members) = members {
            injected.insert(ty);
            let members: Vec<_> = members.split(' ').map(|member| format!("{member}: f32")).collect();
            _ = writeln!(prelude, "struct {ty} {{ {} }}", members.join(", "));
        }
        _ = writeln!(prelude, "@group(0) @binding({binding}) var{space} {name}: {ty};");
    }
    if outline.entry_points.iter().any(|(stage, ..)| *stage == Stage::Fragment) {
        injected.insert("vs");
        prelude += VERTEX_STAGE;
    }

    let errors = clashes(&code.text, outline, &injected);
    if !errors.is_empty() {
        reader.log.extend(errors.into_iter().map(|error| code.relocate(&reader.assets.sources, error)));
        return None;
    }
    if let Some((keyword, _)) = outline.unbound_uniforms.first() {
        code.insert(keyword.start as usize, &format!("@group(0) @binding({}) ", supplies.len()));
        supplies.push(Supply::Own);
    }
    code.text += &prelude;
    Some(Completed { analysis: reader.analyze(code, advise)?, supplies })
}

/// What an undeclared word in a `pass` was probably meant to be.
fn advise(word: &str) -> Option<String> {
    let hint = match word {
        "time" | "iTime" | "u_time" => "the time in seconds is `pngine.time`",
        "resolution" | "iResolution" | "u_resolution" => {
            "the canvas size is `vec2f(pngine.width, pngine.height)`"
        }
        "mouse" | "iMouse" | "u_mouse" => "the pointer is at `vec2f(pointer.x, pointer.y)`, from 0 to 1",
        "screen" => "only a compute pass has `screen`; a fragment pass returns its colour",
        "samp" => "a compute pass has `samp` only if it has `:images`",
        _ if word.starts_with("prev_") => {
            "a pass with `:feedback true` reads its own last picture as `prev_` and its name"
        }
        _ => return None,
    };
    Some(hint.into())
}

/// What the author wrote that the `pass` provides itself.
fn clashes(code: &str, outline: &Outline, injected: &HashSet<&str>) -> Vec<Diagnostic> {
    let redeclared = outline.declared.iter().filter(|(_, name)| injected.contains(name.as_str()));
    let mut errors: Vec<_> = redeclared
        .map(|(span, name)| {
            Diagnostic::error(*span, format!("a `pass` provides `{name}` itself"))
                .hint("remove this declaration, or rename it")
        })
        .collect();
    if let [(first, _), (second, _), ..] = outline.unbound_uniforms[..] {
        errors.push(
            Diagnostic::error(second, "a `pass` may declare only one uniform")
                .label(first, "the first is here")
                .hint("make them members of one struct"),
        );
    }
    let tokens = tokenize(code);
    let bound =
        tokens.windows(2).find(|pair| pair[0].text == "@" && matches!(pair[1].text, "group" | "binding"));
    if let (Some(pair), true) = (bound, errors.is_empty()) {
        errors.push(Diagnostic::error(pair[1].range().into(), "a `pass` numbers its own bindings").hint(
            "use `pngine`, `pointer`, `samp` and earlier passes without declaring them, \
             and declare your own `var<uniform>` with no `@group` or `@binding`",
        ));
    }
    errors
}

/// The first argument of a `@workgroup_size` that is not a literal.
pub fn computed_workgroup_size(code: &str) -> Option<Span> {
    let tokens = tokenize(code);
    let attributes =
        (1..tokens.len()).filter(|at| tokens[at - 1].text == "@" && tokens[*at].text == "workgroup_size");
    let mut arguments =
        attributes.flat_map(|at| tokens[at + 1..].iter().skip(1).take_while(|token| token.text != ")"));
    arguments.find(|token| token.kind != Kind::Number && token.text != ",").map(|token| token.range().into())
}
