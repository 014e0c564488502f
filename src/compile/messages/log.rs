//! Collects diagnostics.

use super::damage::Damage;
use crate::diagnostic::{Diagnostic, ErrorCode};
use crate::limits::DIAGNOSTICS;
use crate::program::Kind;

#[derive(Default)]
pub struct Log {
    diagnostics: Vec<Diagnostic>,
    /// How many errors there have been, even if they were dropped, so comparing it before and after tells whether a
    /// step failed.
    failures: usize,
    errors: usize,
    /// The code for diagnostics that have none.
    default_code: Option<ErrorCode>,
    damage: Damage,
}

impl Log {
    /// Gives `code` to each diagnostic from now on that does not have its own.
    pub fn set_default_code(&mut self, code: ErrorCode) {
        self.default_code = Some(code);
    }

    /// As [`Self::set_default_code`], for the rules of one kind of form.
    pub fn set_default_code_for(&mut self, kind: Kind) {
        self.set_default_code(match kind {
            Kind::Shader => ErrorCode::Wgsl,
            Kind::RenderPipeline | Kind::ComputePipeline => ErrorCode::Pipeline,
            Kind::Group | Kind::GroupLayout | Kind::PipelineLayout => ErrorCode::Binding,
            Kind::Bundle
            | Kind::Queue
            | Kind::ComputePass
            | Kind::RenderPass
            | Kind::Sequence
            | Kind::Frame => ErrorCode::Step,
            _ => ErrorCode::Resource,
        });
    }

    /// Drops later diagnostics in the text that syntax errors have damaged. Errors there still count as
    /// failures.
    pub fn ignore_errors_in(&mut self, damage: Damage) {
        self.damage = damage;
    }

    /// Records `diagnostic`, unless it repeats another, as happens when sugar uses a value twice.
    pub fn push(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.is_error();
        self.failures += usize::from(is_error);
        let so_far = if is_error { self.errors } else { self.diagnostics.len() - self.errors };
        let same = |other: &Diagnostic| other.span == diagnostic.span && other.message == diagnostic.message;
        if so_far < DIAGNOSTICS && !self.damage.covers(diagnostic.span) && !self.diagnostics.iter().any(same)
        {
            self.errors += usize::from(is_error);
            self.diagnostics.push(Diagnostic { code: diagnostic.code.or(self.default_code), ..diagnostic });
        }
    }

    /// Records a failure whose cause has been reported elsewhere.
    pub fn fail_silently(&mut self) {
        self.failures += 1;
    }

    pub fn failures(&self) -> usize {
        self.failures
    }

    /// Whether further errors would be dropped.
    pub fn is_full(&self) -> bool {
        self.errors == DIAGNOSTICS
    }

    pub fn wants_warnings(&self) -> bool {
        self.diagnostics.len() - self.errors < DIAGNOSTICS
    }

    pub fn into_diagnostics(self) -> Vec<Diagnostic> {
        self.diagnostics
    }
}

impl Extend<Diagnostic> for Log {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|diagnostic| self.push(diagnostic));
    }
}
