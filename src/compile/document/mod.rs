//! A document whose forms have been lowered: the program so far, and where each part of it was written.

pub mod reflect;

use std::collections::HashMap;

use super::assets::geometry::VertexShape;
use super::assets::pieces::Piece;
use super::messages::place::Place;
use super::messages::sources::Sources;
use super::read::analysis::Analysis;
use crate::diagnostic::{Cause, Diagnostic, ErrorCode};
use crate::program::{Data, FormId, Forms, Id, Invalid, Meta, Shader};

/// Where a form came from.
pub struct Origin<'a> {
    pub at: Place<'a>,
    pub references: Vec<FormId>,
    pub is_valid: bool,
}

/// A document that has been read, and is being checked.
pub struct Document<'a> {
    pub forms: Forms,
    /// The `data` form that `:index-of` generates has no entry.
    pub origins: HashMap<FormId, Origin<'a>>,
    pub shaders: HashMap<Id<Shader>, Analysis>,
    pub shapes: HashMap<Id<Data>, VertexShape>,
    pub sources: Sources,
    pub meta: Meta,
    /// The piece for each layer.
    pub pieces: Vec<Piece>,
}

impl<'a> Document<'a> {
    pub fn at(&self, form: impl Into<FormId>) -> Option<Place<'a>> {
        self.origins.get(&form.into()).map(|origin| origin.at)
    }

    pub fn is_valid(&self, form: impl Into<FormId>) -> bool {
        self.origins.get(&form.into()).is_none_or(|origin| origin.is_valid)
    }

    /// Turns an error in the program into a diagnostic at the form that caused it.
    pub fn to_diagnostic(&self, invalid: Invalid) -> Diagnostic {
        let span = invalid.form.and_then(|form| self.at(form)).map(|at| {
            let holder =
                invalid.key.and_then(|key| [at].into_iter().chain(at.all_children()).find(|at| at.has(key)));
            holder.zip(invalid.key).map_or(at, |(holder, key)| holder.value(key)).span()
        });
        Diagnostic {
            cause: invalid.is_over_budget().then_some(Cause::OverMemoryBudget),
            hint: invalid.hint.map(Into::into),
            code: invalid.blames_canvas.then_some(ErrorCode::Canvas),
            ..Diagnostic::error(span.unwrap_or_default(), invalid.message)
        }
    }
}
