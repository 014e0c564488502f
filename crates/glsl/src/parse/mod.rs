//! Reads tokens into a [`Shader`].
//!
//! GLSL declares every name before its use, and cannot be parsed without knowing which names are types.
//! So a single pass parses, resolves names, and calls [`check`](crate::check) to type each expression.

mod channels;
mod declarations;
mod expressions;
mod functions;
mod images;
mod statements;
mod types;
mod vertex;

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

pub use self::channels::channel_struct;
use crate::channel::{CHANNELS, Dimension, channel_names};
use crate::check::Rules;
use crate::diagnostic::Diagnostic;
use crate::dialect::Dialect;
use crate::limits::{GLSL_DEPTH, GLSL_ERRORS};
use crate::options::Options;
use crate::token::{Origin, Token, TokenKind};
use crate::tree::{FunctionId, Shader, Statement, Storage, Variable, VariableId, Writes};
use crate::types::Type;

/// The words that can never be names. Newer keywords are left out, since older GLSL may use them as names.
pub const KEYWORDS: [&str; 26] = [
    "attribute",
    "break",
    "case",
    "const",
    "continue",
    "default",
    "discard",
    "do",
    "else",
    "false",
    "for",
    "highp",
    "if",
    "in",
    "inout",
    "lowp",
    "mediump",
    "out",
    "precision",
    "return",
    "struct",
    "switch",
    "true",
    "uniform",
    "varying",
    "while",
];

/// What a name stands for.
#[derive(Clone)]
enum Symbol {
    Variable(VariableId),
    Struct(Type, Origin),
    /// Overloads.
    Functions(Vec<FunctionId>),
    /// An image uniform, which a shader may declare but not use.
    Image(Origin),
}

pub struct Parser<'a> {
    /// The last token is a [`TokenKind::End`].
    tokens: Vec<Token>,
    next: usize,
    options: &'a Options,
    dialect: &'static Dialect,
    pub rules: Rules,
    /// The built-in variables, the author's globals, and then each open block.
    scopes: Vec<HashMap<Rc<str>, Symbol>>,
    shader: Shader,
    /// The types of each function's parameters.
    signatures: Vec<Vec<Type>>,
    /// The function whose body is being read.
    function: Option<FunctionId>,
    /// The calls outside any function, which the entry point makes.
    entry_calls: Vec<(FunctionId, Origin)>,
    /// How many loops and `switch`es are around the statement that is being read.
    loops: usize,
    switches: usize,
    /// How deeply the parser has recursed.
    depth: usize,
    /// How many scalars constant folding has produced.
    pub folded: Cell<usize>,
    /// The lowest channel that a sampler with no number in its name has not taken.
    next_channel: usize,
    /// The author's `out` variables.
    outputs: Vec<VariableId>,
    /// Whether a vertex shader is being read.
    is_vertex: bool,
    /// The uniforms so far, and the varyings of the vertex shader, by name.
    linkable: HashMap<Rc<str>, VariableId>,
    pub diagnostics: Vec<Diagnostic>,
}

/// How many scopes are open outside any function.
const GLOBAL_SCOPES: usize = 2;

/// `gl_FragColor`, which the entry point returns.
pub const FRAG_COLOR: VariableId = 0;
/// `gl_FragData`, which GLSL ES 1.00 may write in its place.
const FRAG_DATA: VariableId = 1;

impl<'a> Parser<'a> {
    pub fn new(options: &'a Options, dialect: &'static Dialect, rules: Rules) -> Self {
        let mut parser = Self {
            tokens: Vec::new(),
            next: 0,
            options,
            dialect,
            rules,
            scopes: vec![HashMap::new()],
            shader: Shader::default(),
            signatures: Vec::new(),
            function: None,
            entry_calls: Vec::new(),
            loops: 0,
            switches: 0,
            depth: 0,
            folded: Cell::new(0),
            next_channel: 0,
            outputs: Vec::new(),
            is_vertex: false,
            linkable: HashMap::new(),
            diagnostics: Vec::new(),
        };
        parser.predeclare("gl_FragColor", Type::floats(4), Storage::Global);
        parser.predeclare("gl_FragData", Type::Array(Rc::new(Type::floats(4)), 1), Storage::Global);
        parser.predeclare("gl_FragDepth", Type::FLOAT, Storage::Global);
        let sampler = |index: usize| {
            Type::Sampler(options.channels[index].map_or(Dimension::D2, |channel| channel.dimension))
        };
        for (index, name) in options.sampler_names.iter().enumerate() {
            if let Some(name) = name {
                parser.predeclare(name, sampler(index), Storage::Channel(index));
            }
        }
        for input in dialect.all_inputs(options.entry) {
            parser.predeclare(input.name, input.ty(), Storage::Input(input));
        }
        for index in (0..CHANNELS).filter(|index| options.sampler_names[*index].is_none()) {
            let [name, _] = channel_names(index);
            parser.predeclare(&name, sampler(index), Storage::Channel(index));
        }
        parser.scopes.push(HashMap::new());
        parser
    }

    fn predeclare(&mut self, name: &str, ty: Type, storage: Storage) {
        if !self.scopes[0].contains_key(name) {
            self.scopes[0].insert(name.into(), Symbol::Variable(self.shader.variables.len()));
            self.shader.variables.push(Variable::new(name.into(), ty, Origin::default(), storage));
        }
    }

    /// Reads declarations into the built-in scope, so that the shader may shadow them. Call it before reading
    /// the shader.
    pub fn built_in_declarations(&mut self, tokens: Vec<Token>, end: Origin) {
        self.declarations(tokens, end);
        let declared = std::mem::take(&mut self.scopes[GLOBAL_SCOPES - 1]);
        self.scopes[0].extend(declared);
    }

    /// Reads global declarations. An error in a function's body does not hide those in later ones.
    pub fn declarations(&mut self, tokens: Vec<Token>, end: Origin) {
        self.load(tokens, end);
        while self.peek().kind != TokenKind::End && self.diagnostics.len() < GLSL_ERRORS {
            if let Err(error) = self.global_declaration() {
                return self.diagnostics.push(error);
            }
        }
    }

    /// Reads statements, and appends them to the entry point.
    pub fn entry_statements(&mut self, tokens: Vec<Token>, end: Origin) -> Result<(), Diagnostic> {
        self.load(tokens, end);
        let mut statements: Vec<Statement> = Vec::new();
        while self.peek().kind != TokenKind::End {
            self.statement(&mut statements)?;
        }
        self.shader.entry.append(&mut statements);
        Ok(())
    }

    /// The shader, or an error if a reachable function is recursive or has no body.
    pub fn finish(self) -> Result<Shader, Diagnostic> {
        functions::check_calls(&self.shader.functions, &self.entry_calls)?;
        Ok(self.shader)
    }

    /// The first function with this name that has a body, with the types of its parameters.
    pub fn defined(&self, name: &str) -> Option<(Origin, &[Type])> {
        let Symbol::Functions(overloads) = self.lookup(name)? else { return None };
        let defined = overloads.iter().find(|id| self.shader.functions[**id].body.is_some())?;
        Some((self.shader.functions[*defined].at, &self.signatures[*defined]))
    }

    /// The variable that `main` writes its colour to, if that is not `gl_FragColor`.
    pub fn output(&self) -> Option<&Variable> {
        let variables = &self.shader.variables;
        let number = self.options.output.unwrap_or(0);
        match self.outputs.get(number) {
            Some(&id) => Some(&variables[id]),
            None if number == 0 && variables[FRAG_DATA].writes != Writes::None => Some(&variables[FRAG_DATA]),
            None => None,
        }
    }

    fn load(&mut self, mut tokens: Vec<Token>, end: Origin) {
        tokens.push(Token {
            kind: TokenKind::End,
            text: "".into(),
            at: end,
            line: 0,
            starts_line: true,
            follows_space: true,
            never_expands: true,
        });
        self.tokens = tokens;
        self.next = 0;
    }

    fn peek(&self) -> &Token {
        self.peek_at(0)
    }

    fn peek_at(&self, ahead: usize) -> &Token {
        &self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    /// The origin of the token that was read last.
    fn last(&self) -> Origin {
        self.tokens[self.next.saturating_sub(1)].at
    }

    fn advance(&mut self) -> Token {
        let token = self.peek().clone();
        if token.kind != TokenKind::End {
            self.next += 1;
        }
        token
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.peek().is(text);
        if is_next {
            self.next += 1;
        }
        is_next
    }

    fn expect(&mut self, text: &str) -> Result<Origin, Diagnostic> {
        if self.eat(text) {
            return Ok(self.last());
        }
        // Report a missing `;` at the end of its own line, not at the start of the next.
        let next = self.peek();
        if next.starts_line && next.kind != TokenKind::Stray && self.next > 0 {
            return Err(self.last().error(format!("expected `{text}` after this")));
        }
        Err(self.unexpected(&format!("`{text}`")))
    }

    fn unexpected(&self, expected: &str) -> Diagnostic {
        let token = self.peek();
        token.at.error(match token.kind {
            TokenKind::End => format!("expected {expected}, but the shader ends here"),
            TokenKind::Stray => {
                format!("the character `{}` means nothing in GLSL", token.text.escape_debug())
            }
            _ if token.is("#") => "a directive must start its line".into(),
            _ => format!("expected {expected}, but found `{}`", token.text),
        })
    }

    /// Reads a name that is being declared.
    fn name(&mut self) -> Result<Token, Diagnostic> {
        let token = self.peek();
        if token.kind != TokenKind::Word {
            return Err(self.unexpected("a name"));
        }
        if KEYWORDS.contains(&&*token.text) || Type::named(&token.text).is_some() {
            return Err(token
                .at
                .error(format!("expected a name, but `{}` is a word of GLSL's own", token.text)));
        }
        Ok(self.advance())
    }

    /// Runs `read` one level deeper.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        if self.depth == GLSL_DEPTH {
            return Err(too_deep(self.peek().at));
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Runs `read` in a scope of its own.
    fn scoped<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
        self.scopes.push(HashMap::new());
        let result = read(self);
        self.scopes.pop();
        result
    }

    fn lookup(&self, name: &str) -> Option<&Symbol> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    /// Adds a "did you mean" hint. The candidates are `built_in`, and the names in scope whose symbol `fits`.
    fn suggest(
        &self,
        error: Diagnostic,
        written: &Token,
        fits: impl Fn(&Symbol) -> bool,
        built_in: impl Iterator<Item = &'static str>,
    ) -> Diagnostic {
        /// Among more names than this, the search would take too long.
        const MAX_CANDIDATES: usize = 2048;
        if self.scopes.iter().map(HashMap::len).sum::<usize>() > MAX_CANDIDATES {
            return error;
        }
        let mut known: Vec<&str> = built_in.collect();
        known
            .extend(self.scopes.iter().flatten().filter(|(_, symbol)| fits(symbol)).map(|(name, _)| &**name));
        known.sort_unstable();
        error.suggest(&written.text, known)
    }

    /// Declares `name` in the innermost scope.
    fn declare(&mut self, name: &Token, symbol: Symbol) -> Result<(), Diagnostic> {
        self.declare_in(self.scopes.len() - 1, name, symbol)
    }

    fn declare_in(&mut self, scope: usize, name: &Token, symbol: Symbol) -> Result<(), Diagnostic> {
        let first = match self.scopes[scope].get(&name.text) {
            None => {
                self.scopes[scope].insert(name.text.clone(), symbol);
                return Ok(());
            }
            Some(&Symbol::Variable(id)) => self.shader.variables[id].at,
            Some(&(Symbol::Struct(_, at) | Symbol::Image(at))) => at,
            Some(Symbol::Functions(overloads)) => self.shader.functions[overloads[0]].at,
        };
        Err(name
            .at
            .error(format!("`{}` is declared twice", name.text))
            .label(first.span, "the first is here"))
    }

    /// Adds a variable to the shader and to the innermost scope.
    fn declare_variable(&mut self, name: &Token, variable: Variable) -> Result<VariableId, Diagnostic> {
        let id = self.shader.variables.len();
        self.shader.variables.push(variable);
        self.declare(name, Symbol::Variable(id))?;
        Ok(id)
    }
}

fn too_deep(at: Origin) -> Diagnostic {
    at.error(format!("this passes the limit of {GLSL_DEPTH} levels of nesting"))
        .hint("each bracket, block and operator is a level; move a part into a variable or a function")
}
