//! Writes a checked shader as WGSL. Only what the entry point reaches is written.
//!
//! GLSL has side effects inside expressions, and WGSL has them only in statements. So writing an expression
//! may add statements to the current block, and gives a [`Code`](code::Code) with no side effects.
//! Where a later operand
//! has an effect, the earlier ones are first saved in `let`s, which keeps the order from left to right.
//!
//! A function that takes samplers is written once for each set of channels that it is called with.

mod arrays;
mod assignments;
mod branches;
mod calls;
mod code;
mod expressions;
mod helpers;
mod lines;
mod names;
mod regions;
mod statements;
mod tables;
mod textures;
mod uniforms;
mod values;
mod vertex;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use self::lines::Line;
use self::names::Names;
pub use self::tables::TABLES;
use self::tables::Tables;
pub use self::textures::EmptyChannel;
pub use self::uniforms::Uniform;
use crate::diagnostic::{Diagnostic, Span};
use crate::limits::{GLSL_OUTPUT_BYTES, WGSL_NESTING};
use crate::options::{Entry, Environment, Options};
use crate::parse::FRAG_COLOR;
use crate::tree::{Direction, FunctionId, Shader, Storage, VariableId, Writes};
use crate::types::Type;
use crate::uniforms::Uniforms;

/// A shader as WGSL, less the declarations that the host supplies.
#[derive(Debug, Default)]
pub struct Wgsl {
    /// The source code.
    pub text: String,
    /// The shader's own uniforms. They are the members of one `var<uniform>`.
    pub uniforms: Vec<Uniform>,
    /// The layout and the initial contents of that buffer.
    pub uniform_buffer: Uniforms,
    /// The channels that are read though nothing is bound to them, in order.
    pub empty_channels: Vec<EmptyChannel>,
    /// The contents of the buffer that `text` calls [`TABLES`], if it mentions that.
    pub tables: Vec<u32>,
    /// The bytes of `text` that were made from each of the shader's declarations, and the span of its name.
    pub origins: Vec<(Range<usize>, Span)>,
}

impl Wgsl {
    fn add_generated(&mut self, text: String) {
        self.add(Declaration { text, origin: None });
    }

    fn add(&mut self, Declaration { text, origin }: Declaration) {
        // Declarations have a blank line between them, unless both are variables or constants.
        let are_both_values = self.text.ends_with(";\n") && text.ends_with(";\n");
        if !self.text.is_empty() && !are_both_values {
            self.text.push('\n');
        }
        if let Some(name) = origin {
            self.origins.push((self.text.len()..self.text.len() + text.len(), name));
        }
        self.text += &text;
    }
}

/// The text of something at module scope.
struct Declaration {
    text: String,
    origin: Option<Span>,
}

#[derive(Clone)]
struct StructNames {
    name: String,
    members: Vec<String>,
}

/// A function, with the channel that each of its sampler parameters reads.
type Instance = (FunctionId, Vec<usize>);

struct Writer<'a> {
    shader: &'a Shader,
    options: &'a Options,
    environment: &'a Environment<'a>,
    names: Names<'a>,
    /// The WGSL names of the shader's variables, functions and structs, in the order of their lists.
    variables: Vec<String>,
    functions: Vec<String>,
    structs: Vec<StructNames>,
    used_globals: BTreeSet<VariableId>,
    used_structs: BTreeSet<usize>,
    /// The name of each instance that has been called.
    instances: HashMap<Instance, String>,
    /// The instances that are yet to be written.
    pending: Vec<Instance>,
    /// The name of each helper function, by its purpose and its signature.
    helper_names: HashMap<String, String>,
    helpers: Vec<String>,
    uses_derivatives: bool,
    empty_channels: BTreeMap<usize, EmptyChannel>,
    tables: Tables,
    /// The channel of each sampler parameter of the instance that is being written.
    samplers: HashMap<VariableId, usize>,
    /// The block that is being written.
    lines: Vec<Line>,
    /// How many expressions are being written, one inside another.
    depth: usize,
    /// The bytes of the functions that are finished.
    printed: usize,
    /// `printed`, plus an estimate for the function that is being written. Past the limit, writing stops.
    bytes: usize,
}

/// `main` is the name of the author's main function, for errors that have no better place.
pub fn write(
    shader: &Shader,
    options: &Options,
    environment: &Environment<'_>,
    main: Span,
) -> Result<Wgsl, Diagnostic> {
    let mut writer = Writer::new(shader, options, environment);
    let start = writer.block(|writer| writer.statements(&shader.entry));
    let vertex = shader.vertex.as_ref().map(|vertex| {
        writer.used_globals.extend([vertex.index, vertex.position]);
        writer.used_globals.extend(vertex.varyings.iter().map(|varying| varying.id));
        (vertex, writer.block(|writer| writer.statements(&vertex.entry)))
    });
    let mut functions = Vec::new();
    while let Some(instance) = writer.pending.pop() {
        functions.push((writer.function(&instance)?, instance));
    }
    functions.sort_by(|(_, a), (_, b)| a.cmp(b));
    let uniforms = writer.uniforms();
    let (globals, initializers) = writer.globals();
    let mut body = Vec::new();
    if let Some(prologue) = environment.prologue {
        body.push(Line::simple(format!("{prologue}()")));
    }
    body.extend(initializers);
    body.extend(uniforms.copies);
    let vertex = vertex
        .map(|(vertex, start)| writer.vertex_entry(vertex, [&body[..], &start].concat()))
        .transpose()?;
    body.extend(start);
    let entry = writer.entry(body, main)?;

    let mut wgsl = Wgsl {
        uniforms: uniforms.uniforms,
        uniform_buffer: writer.uniform_buffer(),
        empty_channels: std::mem::take(&mut writer.empty_channels).into_values().collect(),
        tables: std::mem::take(&mut writer.tables.words),
        ..Wgsl::default()
    };
    // GLSL allows derivatives in non-uniform control flow, where it only leaves their values undefined.
    if writer.uses_derivatives {
        wgsl.add_generated("diagnostic(off, derivative_uniformity);\n".into());
    }
    for text in writer.struct_declarations().chain(uniforms.declarations) {
        wgsl.add_generated(text);
    }
    for global in globals {
        wgsl.add(global);
    }
    for (function, _) in functions {
        wgsl.add(function);
    }
    for text in std::mem::take(&mut writer.helpers) {
        wgsl.add_generated(text);
    }
    for declaration in vertex.into_iter().flatten().chain([entry]) {
        wgsl.add(declaration);
    }
    for text in writer.region_functions(&wgsl.text, main)? {
        wgsl.add_generated(text);
    }
    Ok(wgsl)
}

impl<'a> Writer<'a> {
    fn new(shader: &'a Shader, options: &'a Options, environment: &'a Environment<'a>) -> Self {
        let mut names = Names::new(shader, environment.reserved_names);
        let mut variables = vec![String::new(); shader.variables.len()];
        let functions = shader.functions.iter().map(|function| names.claim(&function.name)).collect();
        let mut structs = Vec::new();
        for declared in &shader.structs {
            let members = names::members(declared.members.iter().map(|(name, _)| &**name));
            structs.push(StructNames { name: names.claim(&declared.name), members });
        }
        // Backwards, so that a variable of the shader keeps its name if it shadows a built-in one.
        for (name, variable) in variables.iter_mut().zip(&shader.variables).rev() {
            if matches!(variable.storage, Storage::Global | Storage::Input(_) | Storage::Uniform) {
                *name = names.claim(&variable.name);
            }
        }
        Self {
            shader,
            options,
            environment,
            names,
            variables,
            functions,
            structs,
            used_globals: BTreeSet::from([FRAG_COLOR]),
            used_structs: BTreeSet::new(),
            instances: HashMap::new(),
            pending: Vec::new(),
            helper_names: HashMap::new(),
            helpers: Vec::new(),
            uses_derivatives: false,
            empty_channels: BTreeMap::new(),
            tables: Tables::default(),
            samplers: HashMap::new(),
            lines: Vec::new(),
            depth: 0,
            printed: 0,
            bytes: 0,
        }
    }

    /// Counts `bytes` as written, and returns whether there was room for them.
    fn spend(&mut self, bytes: usize) -> bool {
        self.bytes += bytes;
        !self.is_over_limit()
    }

    fn is_over_limit(&self) -> bool {
        self.bytes > GLSL_OUTPUT_BYTES
    }

    fn line(&mut self, text: String) {
        if self.spend(text.len()) {
            self.lines.push(Line::Simple(text));
        }
    }

    /// The lines that `write` adds, in a scope of their own.
    fn block(&mut self, write: impl FnOnce(&mut Self)) -> Vec<Line> {
        self.block_with(write).0
    }

    fn block_with<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> (Vec<Line>, T) {
        let outer = std::mem::take(&mut self.lines);
        let scope = self.names.open_scope();
        let result = write(self);
        self.names.close_scope(scope);
        (std::mem::replace(&mut self.lines, outer), result)
    }

    fn function(&mut self, instance: &Instance) -> Result<Declaration, Diagnostic> {
        let function = &self.shader.functions[instance.0];
        let (samplers, data): (Vec<VariableId>, Vec<_>) =
            function.parameters.iter().partition(|id| !self.shader.variables[**id].ty.is_storable());
        self.samplers = samplers.into_iter().zip(instance.1.iter().copied()).collect();
        self.names.start_function();
        let (body, parameters) = self.block_with(|writer| {
            let parameters: Vec<_> = data.into_iter().map(|id| writer.parameter(id)).collect();
            writer.statements(function.body.as_deref().unwrap_or_default());
            // GLSL lets a function run off its end, and WGSL does not.
            if function.result != Type::Void && !lines::returns(&writer.lines) {
                let zero = writer.zero(&function.result);
                writer.line(format!("return {zero}"));
            }
            parameters.join(", ")
        });
        let result = match function.result {
            Type::Void => String::new(),
            ref ty => format!(" -> {}", self.type_name(ty)),
        };
        self.finish(format!("fn {}({parameters}){result}", self.instances[instance]), body, function.at.span)
    }

    /// The declaration of a parameter. Any statement that sets it up is added to the body.
    fn parameter(&mut self, id: VariableId) -> String {
        let variable = &self.shader.variables[id];
        let (name, ty) = (self.names.claim(&variable.name), self.type_name(&variable.ty));
        self.variables[id].clone_from(&name);
        match variable.storage {
            Storage::Parameter(Direction::In) if variable.writes == Writes::None => format!("{name}: {ty}"),
            Storage::Parameter(Direction::In) => {
                let given = self.names.fresh_local(&format!("{name}_in"));
                self.line(format!("var {name} = {given}"));
                format!("{given}: {ty}")
            }
            storage => {
                if let Storage::Parameter(Direction::Out) = storage {
                    let zero = self.zero(&variable.ty);
                    self.line(format!("*{name} = {zero}"));
                }
                format!("{name}: ptr<function, {ty}>")
            }
        }
    }

    fn entry(&mut self, mut body: Vec<Line>, main: Span) -> Result<Declaration, Diagnostic> {
        let (varyings, unpacking) = self.receive_varyings();
        body.splice(..0, self.skip_outside_region().into_iter().chain(unpacking));
        let result = &self.variables[FRAG_COLOR];
        let fragment = |more: &str| {
            format!("@fragment fn fs(@builtin(position) glsl_position: vec4f{more}) -> @location(0) vec4f")
        };
        let (head, value) = match self.options.entry {
            Entry::Image | Entry::BottomUpImage => (fragment(&varyings), result.clone()),
            Entry::Cubemap => (fragment(", @location(0) glsl_direction: vec3f"), result.clone()),
            Entry::Sound => {
                ("fn sound(glsl_sample: u32, glsl_time: f32) -> vec2f".into(), format!("{result}.xy"))
            }
        };
        body.push(Line::simple(format!("return {value}")));
        self.finish(head, body, main)
    }

    /// Prints a function, if it is within the limits.
    fn finish(&mut self, head: String, body: Vec<Line>, at: Span) -> Result<Declaration, Diagnostic> {
        if lines::levels(&body) >= WGSL_NESTING {
            let error = Diagnostic::error(at, "this function passes browsers' limit on nested statements");
            return Err(error.hint("move an inner part into a function of its own"));
        }
        let mut text = String::new();
        lines::print(&[Line::Block(head, body)], 0, &mut text);
        self.printed += text.len();
        self.bytes = self.bytes.max(self.printed);
        if self.is_over_limit() {
            let message = format!(
                "with this function, the shader passes the limit of {GLSL_OUTPUT_BYTES} bytes of WGSL"
            );
            return Err(Diagnostic::error(at, message));
        }
        Ok(Declaration { text, origin: Some(at) })
    }

    /// The globals that are used, and the statements that initialize them at run time.
    fn globals(&mut self) -> (Vec<Declaration>, Vec<Line>) {
        let mut declarations = Vec::new();
        let mut initializers = Vec::new();
        for id in self.used_globals.clone() {
            let variable = &self.shader.variables[id];
            let (name, ty) = (self.variables[id].clone(), self.type_name(&variable.ty));
            let uses_initializer = match variable.storage {
                Storage::Global => true,
                Storage::Uniform => self.options.entry == Entry::Sound,
                _ => false,
            };
            let mut text = format!("var<private> {name}: {ty};\n");
            if uses_initializer && let Some(value) = &variable.initial {
                let code = self.constant(value, &variable.ty);
                let keyword = if variable.is_const { "const" } else { "var<private>" };
                if values::is_finite(value) {
                    text = format!("{keyword} {name}: {ty} = {code};\n");
                } else {
                    initializers.push(Line::simple(format!("{name} = {code}")));
                }
            } else if let Storage::Input(input) = variable.storage {
                initializers.push(Line::simple(format!(
                    "{name} = {}",
                    input.wgsl(self.options, &self.seen_environment())
                )));
            }
            let origin = if variable.is_predeclared() { None } else { Some(variable.at.span) };
            declarations.push(Declaration { text, origin });
        }
        (declarations, initializers)
    }

    fn struct_declarations(&mut self) -> impl Iterator<Item = String> + use<> {
        let mut declarations = Vec::new();
        // A struct holds only earlier ones, so going backwards also finds the structs that only members use.
        while let Some(index) = self.used_structs.pop_last() {
            let StructNames { name, members } = self.structs[index].clone();
            let types = self.shader.structs[index].members.iter().map(|(_, ty)| self.type_name(ty));
            declarations.push(structure(&name, members.into_iter().zip(types)));
        }
        declarations.into_iter().rev()
    }
}

/// The declaration of a struct, from the names and types of its members.
fn structure(name: &str, members: impl Iterator<Item = (String, String)>) -> String {
    let members: Vec<_> = members.map(|(member, ty)| format!("  {member}: {ty},\n")).collect();
    format!("struct {name} {{\n{}}}\n", members.concat())
}
