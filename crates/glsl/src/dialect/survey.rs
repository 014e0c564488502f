//! A quick look at a shader's tokens, which tells its dialect before it is parsed.
//!
//! The parser needs every name declared, and what is declared depends on the dialect. So this follows
//! declarations and scopes by the shape of the tokens alone. Where it cannot tell, it takes a name to be
//! declared, so that a valid shader never seems to need a dialect.

use std::collections::{HashMap, HashSet};

use super::locals::Locals;
use super::pieces;
use crate::channel::{CHANNELS, channel_names};
use crate::inputs::{Input, standard_inputs};
use crate::options::{Options, Text};
use crate::token::{Token, TokenKind};

/// The words after which a name is used, not declared.
const STATEMENT_WORDS: [&str; 4] = ["return", "else", "do", "case"];
/// What may follow a `;` or a `}` and be part of the same statement.
const CONTINUATIONS: [&str; 3] = ["else", "while", ","];

/// What a shader declares and uses.
pub struct Survey<'a> {
    /// The shader's main file, as it is written.
    pub text: &'a str,
    /// Each directive that GLSL lacks, from the word after its `#`.
    pub directives: &'a [Vec<Token>],
    pub options: &'a Options,
    /// What is declared outside any function or struct, in order.
    globals: Vec<Global<'a>>,
    /// The position in `globals` of each name's first declaration.
    positions: HashMap<&'a str, usize>,
    /// The words that are used where the shader has not declared them, GLSL's own among them.
    undeclared: HashSet<&'a str>,
}

/// A declaration outside any function.
pub struct Global<'a> {
    pub name: &'a str,
    /// The word before the first name of its declaration.
    pub ty: &'a str,
    /// `uniform`, `varying`, `in`, `out`, or empty.
    pub storage: &'a str,
    pub is_function: bool,
    pub has_value: bool,
    /// Whether anything mentions it after its declaration.
    pub is_used: bool,
}

/// The declaration that the scan is in.
#[derive(Clone, Copy)]
struct Declaration<'a> {
    ty: &'a str,
    /// How many brackets and braces are open around it. A comma at that depth starts another name.
    depth: usize,
}

impl<'a> Survey<'a> {
    /// `tokens` are those of `texts`, once they are preprocessed.
    pub fn new(
        texts: &'a [Text],
        tokens: &'a [Token],
        directives: &'a [Vec<Token>],
        options: &'a Options,
    ) -> Self {
        let mut survey = Self {
            text: texts.last().map_or("", |text| &text.text),
            directives,
            options,
            globals: Vec::new(),
            positions: HashMap::new(),
            undeclared: HashSet::new(),
        };
        survey.scan(tokens);
        survey
    }

    fn scan(&mut self, tokens: &'a [Token]) {
        let mut locals = Locals::default();
        let mut declaration: Option<Declaration<'a>> = None;
        let mut storage = "";
        let mut depth = 0_usize;
        // The depth of each `struct` that is open. Names may follow its `}`.
        let mut structs = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let word = &*token.text;
            match word {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                "uniform" | "varying" | "in" | "out" if depth == 0 => storage = word,
                "struct" => structs.push(depth),
                _ => {}
            }
            let next = tokens.get(index + 1);
            let is_followed_by = |text| next.is_some_and(|next| next.is(text));
            locals.follow(word, depth);
            if matches!(word, ";" | "}") && !CONTINUATIONS.into_iter().any(is_followed_by) {
                locals.end_statement(depth);
            }
            if word == "}" && structs.pop_if(|open| *open == depth).is_some() {
                declaration = Some(Declaration { ty: "struct", depth });
                continue;
            }
            // A comma follows the `}` of an initialiser, as in `float a[1] = {0.}, b`.
            if matches!(word, ";" | "}") && !is_followed_by(",") {
                declaration.take_if(|open| open.depth >= depth);
                if depth == 0 {
                    storage = "";
                }
            }
            declaration.take_if(|open| open.depth > depth);
            let previous = index.checked_sub(1).map(|previous| &tokens[previous]);
            if token.kind != TokenKind::Word || previous.is_some_and(|previous| previous.is(".")) {
                continue;
            }
            match previous {
                // A qualifier or a type.
                _ if next.is_some_and(|next| next.kind == TokenKind::Word) => continue,
                Some(ty) if ends_type(ty) => declaration = Some(Declaration { ty: &ty.text, depth }),
                Some(mark)
                    if (mark.is(",") || mark.is("}"))
                        && declaration.is_some_and(|open| open.depth == depth) => {}
                _ => {
                    match self.positions.get(word) {
                        Some(&position) => self.globals[position].is_used = true,
                        None if locals.contains(word) => {}
                        None => drop(self.undeclared.insert(word)),
                    }
                    continue;
                }
            }
            match declaration {
                Some(Declaration { ty, depth: 0 }) => {
                    let (is_function, has_value) = (is_followed_by("("), is_followed_by("="));
                    self.positions.entry(word).or_insert(self.globals.len());
                    self.globals.push(Global {
                        name: word,
                        ty,
                        storage,
                        is_function,
                        has_value,
                        is_used: false,
                    });
                }
                // The members of a block of uniforms last to the end of the shader.
                _ if storage == "uniform" && structs.is_empty() => locals.declare(word, 0),
                _ => locals.declare(word, depth),
            }
        }
    }

    /// The first global declaration of `name`.
    pub fn global(&self, name: &str) -> Option<&Global<'a>> {
        self.positions.get(name).map(|position| &self.globals[*position])
    }

    /// The shader's global declarations, in order.
    pub fn globals(&self) -> impl Iterator<Item = &Global<'a>> {
        self.globals.iter()
    }

    /// Whether the shader declares `name` as an input of this type.
    pub fn declares_input(&self, ty: &str, name: &str) -> bool {
        self.global(name).is_some_and(|global| global.is_input() && global.ty == ty)
    }

    /// Whether the shader declares `name` as an input, and uses it.
    pub fn reads(&self, name: &str) -> bool {
        self.global(name).is_some_and(|global| global.is_input() && global.is_used)
    }

    /// The names of the uniforms of this type that the shader uses.
    pub fn read_uniforms(&self, ty: &'a str) -> impl Iterator<Item = &'a str> {
        let is_read =
            move |global: &&Global<'_>| global.storage == "uniform" && global.ty == ty && global.is_used;
        self.globals().filter(is_read).map(|global| global.name)
    }

    /// The [pieces] of `library` that declare what the shader uses and does not declare.
    pub fn needed_pieces(&self, library: &str) -> String {
        pieces(library)
            .filter_map(|(mut names, code)| names.any(|name| self.uses_undeclared(name)).then_some(code))
            .collect()
    }

    /// Whether the shader has a function of this name.
    pub fn defines(&self, name: &str) -> bool {
        self.global(name).is_some_and(|global| global.is_function)
    }

    /// Whether the shader uses `name` where it has not declared it.
    pub fn uses_undeclared(&self, name: &str) -> bool {
        self.undeclared.contains(name)
    }

    /// Whether the shader reads `name` as an input of this type, and neither it nor the caller gives that a value.
    pub fn awaits(&self, ty: &str, name: &str) -> bool {
        let is_bound = || {
            let named = &self.options.sampler_names;
            let numbered = |(index, name): (usize, &Option<String>)| {
                name.is_none() && self.options.channels[index].is_some()
            };
            named.iter().flatten().any(|bound| bound == name) || named.iter().enumerate().any(numbered)
        };
        let is_set = if ty.starts_with("sampler") { is_bound() } else { self.is_set(name) };
        !is_set && self.declares_input(ty, name) && self.reads(name)
    }

    /// Whether the shader [awaits](Self::awaits) one of `inputs`.
    pub fn awaits_any(&self, inputs: &[Input]) -> bool {
        inputs.iter().any(|input| self.awaits(input.ty, input.name))
    }

    /// Whether the shader awaits one of `inputs`, or only declares one and awaits a picture.
    pub fn needs_host_of(&self, inputs: &[Input]) -> bool {
        let declares_any = inputs.iter().any(|input| self.declares_input(input.ty, input.name));
        self.awaits_any(inputs)
            || declares_any && self.read_uniforms("sampler2D").any(|name| self.awaits("sampler2D", name))
    }

    /// Whether one of `inputs` is a uniform to which the shader or the caller gives a value. Its author then feeds it,
    /// and expects no host to.
    pub fn sets_any(&self, inputs: &[Input]) -> bool {
        inputs
            .iter()
            .any(|input| self.global(input.name).is_some_and(Global::is_input) && self.is_set(input.name))
    }

    /// Whether the shader reads `iTime`, `u_resolution`, `iChannel0` or another input of the standard dialect.
    pub fn reads_standard_inputs(&self) -> bool {
        let reads_channel = (0..CHANNELS).any(|index| self.uses_undeclared(&channel_names(index)[0]));
        reads_channel
            || standard_inputs(self.options.entry)
                .any(|input| self.uses_undeclared(input.name) || self.reads(input.name))
    }

    fn is_set(&self, name: &str) -> bool {
        self.options.set_uniforms.iter().any(|set| set == name)
            || self.global(name).is_some_and(|global| global.has_value)
    }
}

impl Global<'_> {
    /// Whether its value comes from outside the shader.
    pub fn is_input(&self) -> bool {
        matches!(self.storage, "uniform" | "varying" | "in")
    }
}

/// Whether a name that follows `token` is being declared, as in `float a` and `float[2] a`.
fn ends_type(token: &Token) -> bool {
    token.is("]") || token.kind == TokenKind::Word && !STATEMENT_WORDS.contains(&&*token.text)
}
