//! Reads the declarations of variables, global and local.

use super::types::{Qualifiers, TypeSpecifier, array};
use super::{GLOBAL_SCOPES, Parser};
use crate::channel::{CHANNELS, channel_number};
use crate::diagnostic::{Diagnostic, DiagnosticKind};
use crate::dialect::Dialect;
use crate::inputs::{COORDINATES, Input};
use crate::limits::GLSL_UNIFORM_COMPONENTS;
use crate::token::{Token, TokenKind};
use crate::tree::{Expression, Operation, Statement, Storage, Variable, VariableId};
use crate::types::{Scalar, Type};

impl Parser<'_> {
    pub(super) fn global_declaration(&mut self) -> Result<(), Diagnostic> {
        if self.eat(";") {
            return Ok(());
        }
        if self.peek().is("}") {
            return Err(self.peek().at.error("this `}` closes nothing"));
        }
        let mut statements = Vec::new();
        self.declaration(&mut statements)?;
        self.shader.entry.append(&mut statements);
        Ok(())
    }

    /// Reads a declaration of any kind, and adds its initializers to `statements`.
    pub(super) fn declaration(&mut self, statements: &mut Vec<Statement>) -> Result<(), Diagnostic> {
        if self.eat("precision") {
            self.qualifiers()?;
            // The type is skipped unchecked, since it may be a sampler type that is not supported.
            self.advance();
            return self.expect(";").map(drop);
        }
        if self.peek().is("invariant") && self.peek_at(2).is(";") {
            self.next += 3;
            return Ok(());
        }
        let qualifiers = self.qualifiers()?;
        if self.peek().kind == TokenKind::Word && self.peek_at(1).is("{") && qualifiers.storage.is_some() {
            return self.uniform_block(&qualifiers, statements);
        }
        if qualifiers.storage.is_some() && self.is_image_type() {
            return self.image_declaration();
        }
        let specifier = self.type_specifier()?;
        if self.peek_at(1).is("(") && self.peek().kind == TokenKind::Word {
            return self.function(specifier);
        }
        // A struct may stand alone, and GLSL also allows `float;` and `float, a;`.
        if !self.peek().is(";") && !self.peek().is(",") {
            self.declarator(&qualifiers, &specifier, statements)?;
        }
        while self.eat(",") {
            self.declarator(&qualifiers, &specifier, statements)?;
        }
        self.expect(";").map(drop)
    }

    /// `uniform Name { … };` declares each member as a uniform. With an instance name, it declares one
    /// struct.
    fn uniform_block(
        &mut self,
        qualifiers: &Qualifiers,
        statements: &mut Vec<Statement>,
    ) -> Result<(), Diagnostic> {
        let name = self.advance();
        let mut start = self.next;
        let ty = self.members(Some(&name), name.at)?;
        if !self.peek().is(";") {
            self.declarator(qualifiers, &TypeSpecifier { ty, is_unsized_array: false }, statements)?;
        } else if let Type::Struct(block) = ty {
            for (member, ty) in &block.members {
                // Finds the name among the tokens of the block, so that the variable has a span.
                let position = self.tokens[start..self.next].iter().position(|token| token.is(member));
                start += position.unwrap_or_default();
                let name = self.tokens[start].clone();
                self.variable(qualifiers, &name, ty.clone(), None, statements)?;
            }
        }
        self.expect(";").map(drop)
    }

    /// Reads one name of a declaration, with its value if it has one.
    pub(super) fn declarator(
        &mut self,
        qualifiers: &Qualifiers,
        specifier: &TypeSpecifier,
        statements: &mut Vec<Statement>,
    ) -> Result<VariableId, Diagnostic> {
        let name = self.name()?;
        let specifier = self.array_suffix(specifier.clone())?;
        let value = if self.eat("=") { Some(self.initializer(&specifier)?) } else { None };
        let ty = match value.as_ref().map(|value| &value.ty) {
            Some(&Type::Array(_, length)) if specifier.is_unsized_array => {
                array(specifier.ty, length, name.at)?
            }
            _ => specifier.sized(name.at)?,
        };
        let value =
            value.map(|value| self.rules.coerce(value, &ty, || format!("`{}`", name.text))).transpose()?;
        self.variable(qualifiers, &name, ty, value, statements)
    }

    /// An expression, or a list in braces as newer desktop GLSL allows.
    fn initializer(&mut self, specifier: &TypeSpecifier) -> Result<Expression, Diagnostic> {
        let open = self.peek().at;
        if !self.eat("{") {
            return self.assignment();
        }
        let parts = specifier.ty.parts();
        let mut values = Vec::new();
        while !self.peek().is("}") {
            let ty = match parts.get(values.len()) {
                Some(part) if !specifier.is_unsized_array => part.clone(),
                _ => specifier.ty.clone(),
            };
            values.push(
                self.nested(|parser| parser.initializer(&TypeSpecifier { ty, is_unsized_array: false }))?,
            );
            if !self.eat(",") {
                break;
            }
        }
        let at = open.to(self.expect("}")?);
        self.construct(specifier.clone(), values, at)
    }

    fn variable(
        &mut self,
        qualifiers: &Qualifiers,
        name: &Token,
        ty: Type,
        value: Option<Expression>,
        statements: &mut Vec<Statement>,
    ) -> Result<VariableId, Diagnostic> {
        let is_global = self.scopes.len() == GLOBAL_SCOPES;
        if let Some(word) = qualifiers.storage.as_ref().filter(|_| is_global)
            && let Some(id) = self.link(word, name, &ty, qualifiers.is_flat)?
        {
            let earlier = &mut self.shader.variables[id].initial;
            *earlier = earlier.take().or_else(|| value?.value().cloned());
            return Ok(id);
        }
        let storage = match &qualifiers.storage {
            Some(word) if is_global && self.is_vertex && !word.is("uniform") => {
                Self::vertex_storage(word, name, &ty)?
            }
            Some(word) if is_global => match self.dialect_input(word, name, &ty) {
                Some(input) if value.is_none() => Storage::Input(input),
                _ => self.global_storage(word, name, &ty)?,
            },
            Some(word) => {
                return Err(word.at.error(format!("a variable in a function cannot be `{}`", word.text)));
            }
            None if is_global => Storage::Global,
            None => Storage::Local,
        };
        if !ty.is_storable() && !matches!(storage, Storage::Channel(_)) {
            return Err(name.at.error(format!("a variable cannot be {}", ty.with_article())));
        }
        if qualifiers.is_const && value.is_none() {
            return Err(name.at.error(format!("the constant `{}` needs a value", name.text)));
        }
        let initial = value.as_ref().and_then(Expression::value).cloned();
        // A global with a constant initializer needs no statement.
        let value = if is_global && initial.is_some() { None } else { value };
        let variable = Variable::new(name.text.clone(), ty.clone(), name.at, storage);
        let id =
            self.declare_variable(name, Variable { is_const: qualifiers.is_const, initial, ..variable })?;
        match (storage, value) {
            (Storage::Local, value) => statements.push(Statement::Declare(id, value)),
            (Storage::Global, Some(value)) => statements.push(self.initialization(id, value)),
            (_, Some(value)) => {
                return Err(value.at.error("the first value of a uniform must be a constant"));
            }
            (_, None) => {}
        }
        let Some(word) = &qualifiers.storage else { return Ok(id) };
        self.offer_link(word, name, id);
        if word.is("out") && !self.is_vertex {
            self.outputs.push(id);
        }
        if let [first, _, ..] = self.outputs[..]
            && self.outputs.ends_with(&[id])
            && self.options.output.is_none()
        {
            let error = name.at.error("a shader draws one picture, so it can have only one `out`");
            return Err(error.label(self.shader.variables[first].at.span, "the first is here"));
        }
        Ok(id)
    }

    /// An initializer as an assignment, for when it cannot stay with its declaration.
    pub(super) fn initialization(&self, id: VariableId, value: Expression) -> Statement {
        let Variable { ty, at, .. } = &self.shader.variables[id];
        let target = Expression::new(Operation::Variable(id), Vec::new(), ty.clone(), *at);
        let operation = Operation::Assign { operator: None, is_postfix: false };
        Statement::Evaluate(Expression::new(operation, vec![target, value], ty.clone(), *at))
    }

    /// The input of the dialect that a global with the qualifier `word` declares.
    fn dialect_input(&self, word: &Token, name: &Token, ty: &Type) -> Option<&'static Input> {
        if word.is("out") || self.options.set_uniforms.iter().any(|set| name.is(set)) {
            return None;
        }
        self.dialect.inputs.iter().find(|input| name.is(input.name) && input.ty() == *ty)
    }

    /// The storage of a global that is declared with the qualifier `word`.
    fn global_storage(&mut self, word: &Token, name: &Token, ty: &Type) -> Result<Storage, Diagnostic> {
        match (&*word.text, ty) {
            ("uniform", Type::Sampler(_) | Type::Sampler1D) => self.channel(name, ty).map(Storage::Channel),
            ("uniform", _) => self.uniform(name, ty),
            ("out", Type::Vector(Scalar::Float, _)) => Ok(Storage::Global),
            ("out", _) => Err(name.at.error("the `out` of a shader is its colour, so it must be a `vec4`")),
            ("in" | "varying", Type::Vector(Scalar::Float, 2)) => Ok(Storage::Input(&COORDINATES)),
            ("in" | "varying", _) => {
                let message = format!("no vertex shader gives `{}` a value, so it is zero", name.text);
                let warning = Diagnostic::warning(name.at.span, message);
                self.diagnostics
                    .push(warning.hint("a `vec2` would get the place in the picture, from 0 to 1"));
                Ok(Storage::Global)
            }
            (other, _) => Err(word.at.error(format!("a global of a fragment shader cannot be `{other}`"))),
        }
    }

    fn uniform(&self, name: &Token, ty: &Type) -> Result<Storage, Diagnostic> {
        // A dialect's names are common words, so a uniform that is not declared as its input is the shader's own.
        let is_own = self.dialect.input_names().any(|input| name.is(input));
        let named =
            || self.dialect.all_inputs(self.options.entry).filter(|input| !is_own && name.is(input.name));
        match (named().find(|input| input.ty() == *ty), named().next()) {
            (Some(input), _) => Ok(Storage::Input(input)),
            (None, Some(input)) => Err(name.at.error(format!(
                "`{}` is {}, not {}",
                input.name,
                input.ty().with_article(),
                ty.with_article()
            ))),
            _ if ty.components() > GLSL_UNIFORM_COMPONENTS => Err(name
                .at
                .error(format!("this uniform passes the limit of {GLSL_UNIFORM_COMPONENTS} numbers"))),
            _ => Ok(Storage::Uniform),
        }
    }

    /// The channel that a sampler reads: the one that is bound to its name, or the number in `iChannel2` or `u_tex2`, or
    /// else the next from 0.
    fn channel(&mut self, name: &Token, ty: &Type) -> Result<usize, Diagnostic> {
        let named = self.options.channel_named(&name.text);
        let index = named.or(channel_number(&name.text)).unwrap_or_else(|| self.take_channel());
        if named.is_none() {
            self.warn_if_channel_is_taken(name, index);
        }
        // Some hosts declare every texture that they have. Those past the last channel are empty.
        let binds_by_name = self.options.sampler_names.iter().any(Option::is_some);
        match self.options.channels.get(index) {
            None if binds_by_name || self.dialect != Dialect::standard() => Ok(index),
            None => Err(name.at.error(format!(
                "`{}` would be channel {index}, and the last is {}",
                name.text,
                CHANNELS - 1
            ))),
            Some(Some(channel)) if Some(channel.dimension) != ty.sampled_dimension() => {
                let (bound, declared) = (Type::Sampler(channel.dimension).with_article(), ty.with_article());
                Err(name.at.error(format!("channel {index} is {bound}, but `{}` is {declared}", name.text)))
            }
            Some(_) => Ok(index),
        }
    }

    /// The next channel that is not bound by name.
    fn take_channel(&mut self) -> usize {
        while self.options.sampler_names.get(self.next_channel).is_some_and(Option::is_some) {
            self.next_channel += 1;
        }
        self.next_channel += 1;
        self.next_channel - 1
    }

    /// Warns if an earlier sampler reads the channel `index` too, unless both have that number in their
    /// names.
    fn warn_if_channel_is_taken(&mut self, name: &Token, index: usize) {
        if index >= CHANNELS {
            return;
        }
        let conflicts = |other: &&Variable| {
            let are_numbered = channel_number(&name.text).is_some() && channel_number(&other.name).is_some();
            other.reads_channel(index) && !other.is_predeclared() && !are_numbered
        };
        if let Some(other) = self.shader.variables.iter().find(conflicts) {
            let message = format!("`{}` has no channel of its own: it reads channel {index}", name.text);
            let warning = Diagnostic::warning(name.at.span, message).kind(DiagnosticKind::SharedChannel);
            let hint = "name both by their channels, as `u_tex0` and `u_tex1` are, or neither";
            self.diagnostics.push(warning.label(other.at.span, "so does this").hint(hint));
        }
    }
}
