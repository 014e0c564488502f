//! The rules that are checked by hand: the language's own, and the WebGPU rules that beginners often break, so
//! that the error can point at the exact token. wgpu checks all the rest afterwards.

mod aliases;
mod attachments;
mod bindings;
mod blanks;
mod counts;
mod frames;
mod lints;
mod passes;
mod pictures;
mod pipelines;
mod queues;
mod resources;
mod runs;
mod scenes;
mod sets;
mod stages;
mod transfers;
mod unset;
mod variables;
mod vertices;

use std::collections::HashSet;

pub use self::lints::lint;
use super::document::Document;
use super::messages::log::Log;
use super::messages::place::Place;
use crate::diagnostic::{Diagnostic, ErrorCode, Span};
use crate::program::schema::{Choice, Flags};
use crate::program::{
    Buffer, BufferUsage, FormId, Forms, Group, GroupSource, Id, Kind, Surface, TextureUsage,
};

/// Checks each valid form, after filling in what the author may leave to the compiler.
pub fn check(document: &mut Document<'_>, log: &mut Log) {
    let agreed = document.forms.agreed_constants();
    let mut checked = HashSet::new();
    let mut missing_usages = HashSet::new();
    for id in document.forms.ids() {
        let Some(origin) = document.origins.get(&id).filter(|origin| origin.is_valid) else { continue };
        let at = origin.at;
        let before = log.failures();
        let mut is_valid = origin.references.iter().all(|other| document.is_valid(*other)) && !log.is_full();
        if is_valid {
            log.set_default_code_for(id.kind);
            match id.kind {
                Kind::RenderPipeline => {
                    stages::resolve(document, GroupSource::Render(id.typed()), at, &agreed, log)
                }
                Kind::ComputePipeline => {
                    stages::resolve(document, GroupSource::Compute(id.typed()), at, &agreed, log)
                }
                Kind::RenderPass => {
                    sets::complete_render_pass(document, id.typed(), at);
                    counts::infer_counts(document, id, at, log);
                }
                Kind::Bundle => {
                    sets::complete_bundle(document, id.typed(), at);
                    counts::infer_counts(document, id, at, log);
                }
                Kind::ComputePass => {
                    sets::complete_compute_pass(document, id.typed(), at);
                    counts::infer_tiles(document, id.typed());
                }
                _ => {}
            }
            if log.failures() == before {
                Rules {
                    document,
                    forms: &document.forms,
                    log,
                    checked: &mut checked,
                    missing_usages: &mut missing_usages,
                }
                .form(id, at);
            }
            is_valid = log.failures() == before;
        }
        document.origins.entry(id).and_modify(|origin| origin.is_valid = is_valid);
    }
}

struct Rules<'r, 'a> {
    document: &'r Document<'a>,
    forms: &'r Forms,
    log: &'r mut Log,
    /// The bind groups that have been checked in a slot of a pipeline.
    checked: &'r mut HashSet<(GroupSource, u32, Id<Group>)>,
    /// The usages that have been reported missing. One edit fixes every use, so each is reported once.
    missing_usages: &'r mut HashSet<(FormId, &'static str)>,
}

impl<'a> Rules<'_, 'a> {
    fn form(&mut self, id: FormId, at: Place<'a>) {
        let forms = self.forms;
        if !self.inputs_are_only_read(id, at) {
            return;
        }
        match id.kind {
            Kind::Layer => self.layer(&forms.layers[id.typed()], at),
            Kind::Buffer => self.buffer(&forms.buffers[id.typed()], at),
            Kind::Texture => self.texture(&forms.textures[id.typed()], at),
            Kind::Sampler => self.sampler(&forms.samplers[id.typed()], at),
            Kind::GroupLayout => self.group_layout(&forms.group_layouts[id.typed()], at),
            Kind::RenderPipeline => self.render_pipeline(&forms.render_pipelines[id.typed()], at),
            Kind::ComputePipeline => self.compute_pipeline(&forms.compute_pipelines[id.typed()], at),
            Kind::Group => self.group(id.typed(), at),
            Kind::Bundle => self.bundle(&forms.bundles[id.typed()], at),
            Kind::Queue => self.queue(&forms.queues[id.typed()], at),
            Kind::ComputePass => self.compute_pass(&forms.compute_passes[id.typed()], at),
            Kind::RenderPass => self.render_pass(&forms.render_passes[id.typed()], at),
            Kind::Sequence => self.sequence(&forms.sequences[id.typed()], at),
            Kind::Frame => self.frame(&forms.frames[id.typed()], at),
            _ => {}
        }
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        self.log.push(diagnostic);
    }

    /// A span inside the declaration of another form, for a second label.
    fn declared(&self, form: impl Into<FormId>, find: impl Fn(Place<'a>) -> Place<'a>) -> Span {
        self.document.at(form).map(|at| find(at).span()).unwrap_or_default()
    }

    /// Reports a use, at `span`, of a buffer or texture that lacks the usage for it.
    fn needs<U: Choice + Copy>(
        &mut self,
        form: FormId,
        usages: Flags<U>,
        usage: U,
        span: Span,
        purpose: &str,
    ) {
        if !usages.has(usage) {
            let name = self.forms.describe(form);
            let word = usage.word();
            if !self.missing_usages.insert((form, word)) {
                return self.log.fail_silently();
            }
            let error = Diagnostic::error(span, format!("{name} needs the usage `{word}` {purpose}"));
            let declared = self.declared(form, |at| at.value("usage"));
            let error = error.code(ErrorCode::MissingUsage).label(declared, "its usages");
            let error = error.hint(format!("add `{word}` to its `:usage`"));
            let written = self.document.at(form).filter(|at| !at.is_generated());
            self.report(match written.and_then(|at| at.value("usage").0.vector()?.last()) {
                Some(last) => error.replace(Span::at(last.span.end), format!(" {word}")),
                None => error,
            });
        }
    }

    fn buffer_needs(&mut self, buffer: Id<Buffer>, usage: BufferUsage, at: Place<'_>, purpose: &str) {
        self.needs(buffer.into(), self.forms[buffer].usage, usage, at.span(), purpose);
    }

    /// The canvas has every usage that a document can ask of it.
    fn surface_needs(&mut self, surface: Surface, usage: TextureUsage, at: Place<'_>, purpose: &str) {
        if let Some(texture) = self.forms.texture_of(surface) {
            self.needs(texture.into(), self.forms[texture].usage, usage, at.span(), purpose);
        }
    }
}
