//! Reads a vertex shader, and links it to the fragment shader that follows.
//!
//! Both go into one [`Shader`](crate::tree::Shader), each with a global scope of its own. A uniform or a varying that both
//! declare is a single variable.

use std::collections::HashMap;

use super::{Parser, Symbol};
use crate::diagnostic::Diagnostic;
use crate::limits::GLSL_VARYING_COMPONENTS;
use crate::token::{Origin, Token};
use crate::tree::{Storage, VariableId, Varying, Vertex};
use crate::types::{Scalar, Type};

impl Parser<'_> {
    /// Reads a vertex shader with `read`, which returns the origin of its `main`. Call it before reading anything else.
    pub fn vertex_shader(
        &mut self,
        read: impl FnOnce(&mut Self) -> Result<Origin, Diagnostic>,
    ) -> Result<(), Diagnostic> {
        let built_in = self.scopes[0].clone();
        let [index, position, _] =
            [("gl_VertexID", Type::INT), ("gl_Position", Type::floats(4)), ("gl_PointSize", Type::FLOAT)]
                .map(|(name, ty)| {
                    self.predeclare(name, ty, Storage::Global);
                    self.shader.variables.len() - 1
                });
        self.is_vertex = true;
        let main = read(self)?.span;
        self.is_vertex = false;
        let entry = std::mem::take(&mut self.shader.entry);
        self.shader.vertex = Some(Vertex { entry, main, index, position, varyings: Vec::new() });
        self.scopes = vec![built_in, HashMap::new()];
        Ok(())
    }

    /// The storage of a vertex shader's global that has the qualifier `word`, which is not `uniform`.
    pub(super) fn vertex_storage(word: &Token, name: &Token, ty: &Type) -> Result<Storage, Diagnostic> {
        if !word.is("out") && !word.is("varying") {
            let error = word.at.error("this vertex shader is given no attributes");
            Err(error
                .hint("`gl_VertexID` is 0 to 3 for the bottom left, bottom right, top left and top right"))
        } else if matches!(scalar_of(ty), None | Some(Scalar::Bool)) {
            let error = name.at.error("a varying must be made of floats or integers");
            Err(error.hint("use a number, a vector or a matrix, or an array of one of those"))
        } else {
            Ok(Storage::Global)
        }
    }

    /// Lets a later shader declare the variable `id` again, if it is a uniform or a vertex shader's varying.
    pub(super) fn offer_link(&mut self, word: &Token, name: &Token, id: VariableId) {
        if word.is("uniform") || self.is_vertex {
            self.linkable.insert(name.text.clone(), id);
        }
    }

    /// Declares `name` as the variable that the vertex shader or the dialect has declared so, if there is one.
    pub(super) fn link(
        &mut self,
        word: &Token,
        name: &Token,
        ty: &Type,
        is_flat: bool,
    ) -> Result<Option<VariableId>, Diagnostic> {
        let Some(&id) = self.linkable.get(&name.text) else { return Ok(None) };
        let earlier = &self.shader.variables[id];
        let is_varying = matches!(earlier.storage, Storage::Global);
        let is_alike = if is_varying { word.is("varying") || word.is("in") } else { word.is("uniform") };
        if !is_alike {
            return Ok(None);
        }
        let mismatch = (earlier.ty != *ty).then(|| {
            let message =
                format!("`{}` is {}, not {}", name.text, earlier.ty.with_article(), ty.with_article());
            name.at.error(message).declared_at(earlier.at.span)
        });
        self.declare(name, Symbol::Variable(id))?;
        if let Some(error) = mismatch {
            return Err(error);
        }
        if is_varying
            && let Some(Vertex { varyings, .. }) = &mut self.shader.vertex
            && varyings.iter().all(|varying| varying.id != id)
        {
            varyings.push(Varying { id, is_flat: is_flat || scalar_of(ty) != Some(Scalar::Float) });
            let components: usize =
                varyings.iter().map(|varying| self.shader.variables[varying.id].ty.components()).sum();
            if components > GLSL_VARYING_COMPONENTS {
                let message =
                    format!("with this, the varyings pass the limit of {GLSL_VARYING_COMPONENTS} numbers");
                return Err(name.at.error(message));
            }
        }
        Ok(Some(id))
    }
}

/// The type of the numbers in a scalar, a vector or a matrix, or in an array of those.
fn scalar_of(ty: &Type) -> Option<Scalar> {
    if let Type::Array(element, _) = ty { element.scalar() } else { ty.scalar() }
}
