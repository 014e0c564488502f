//! Rules for a pass's attachments, and for their agreement with pipelines and bundles.

use super::Rules;
use crate::compile::messages::formats::{shown, texture_class};
use crate::compile::messages::place::Place;
use crate::compile::messages::words::count;
use crate::diagnostic::{Diagnostic, Span};
use crate::program::{
    Bundle, ColorAttachment, DepthAttachment, Forms, LoadOp, RenderPass, RenderPipeline, Size, Surface,
    TextureDimension, TextureFormat, TextureUsage,
};
use crate::wgsl::Class;

/// What a pass, a pipeline or a bundle draws to, each part with the span that states it.
pub struct Signature {
    /// As in "render-pipeline `lit`".
    owner: String,
    head: Span,
    colors: Vec<(TextureFormat, Span)>,
    depth: Option<(TextureFormat, Span)>,
    samples: (u32, Span),
}

impl Signature {
    pub fn of_pass(forms: &Forms, pass: &RenderPass, at: Place<'_>) -> Self {
        let colors = pass.color_attachments.iter().zip(at.children("color-attachment"));
        let depth = at.child("depth-stencil-attachment").span();
        let first =
            if pass.color_attachments.is_empty() { depth } else { at.child("color-attachment").span() };
        Self {
            owner: "this pass".into(),
            head: at.span(),
            colors: colors.map(|(color, at)| (forms.format(color.view), at.span())).collect(),
            depth: pass.depth_stencil_attachment.as_ref().map(|form| (forms.format(form.surface()), depth)),
            samples: (pass.surfaces().next().map_or(1, |surface| forms.sample_count(surface)), first),
        }
    }

    pub fn of_pipeline(pipeline: &RenderPipeline, at: Place<'_>) -> Self {
        let targets = pipeline.targets().iter().zip(at.child("fragment").children("target"));
        Self {
            owner: format!("render-pipeline `{}`", pipeline.name),
            head: at.span(),
            colors: targets.map(|(target, at)| (target.format, at.value("format").span())).collect(),
            depth: pipeline
                .depth_stencil
                .as_ref()
                .map(|state| (state.format, at.child("depth-stencil").value("format").span())),
            samples: (pipeline.multisample.count, at.child("multisample").value("count").span()),
        }
    }

    pub fn of_bundle(bundle: &Bundle, at: Place<'_>) -> Self {
        Self {
            owner: format!("render-bundle `{}`", bundle.name),
            head: at.span(),
            colors: bundle.color_formats.iter().map(|format| (*format, at.key("color-formats"))).collect(),
            depth: bundle.depth_stencil_format.map(|format| (format, at.key("depth-stencil-format"))),
            samples: (bundle.sample_count, at.key("sample-count")),
        }
    }

    /// The first difference from `other`, as an error at `self` with a label at `other`.
    pub fn conflict(&self, other: &Self) -> Option<Diagnostic> {
        let differ = |(ours, here): (String, Span), (theirs, there): (String, Span), hint: &str| {
            let error = Diagnostic::error(
                here,
                format!("{} has {ours}, but {} has {theirs}", self.owner, other.owner),
            );
            Some(error.label(there, theirs).hint(hint))
        };
        if self.colors.len() != other.colors.len() {
            let colors = |side: &Self, other: &Self| {
                (
                    count(side.colors.len(), "colour target"),
                    side.colors.get(other.colors.len()).map_or(side.head, |color| color.1),
                )
            };
            return differ(
                colors(self, other),
                colors(other, self),
                "each `target` of a pipeline needs one `color-attachment`, in the same order",
            );
        }
        if let Some((ours, theirs)) =
            self.colors.iter().zip(&other.colors).find(|(a, b)| a.0.wgpu() != b.0.wgpu())
        {
            let color = |&(format, span): &(TextureFormat, Span)| {
                (format!("the colour format {}", shown(format)), span)
            };
            return differ(
                color(ours),
                color(theirs),
                "give both the same format; the canvas's is written `preferred-canvas-format`",
            );
        }
        if self.depth.map(|depth| depth.0) != other.depth.map(|depth| depth.0) {
            let depth = |side: &Self| match side.depth {
                Some((format, span)) => (format!("the depth-stencil format {}", shown(format)), span),
                None => ("no depth or stencil".into(), side.head),
            };
            let hint = "a pipeline's `depth-stencil` and a pass's \
                        `depth-stencil-attachment` go together, with the same format";
            return differ(depth(self), depth(other), hint);
        }
        let samples =
            |side: &Self| (format!("{} a pixel", count(side.samples.0 as usize, "sample")), side.samples.1);
        let hint = "`(multisample :count 4)` on a pipeline goes with \
                    `:sample-count 4` on each texture that it draws to";
        if self.samples.0 == other.samples.0 { None } else { differ(samples(self), samples(other), hint) }
    }
}

impl Rules<'_, '_> {
    pub fn attachments(&mut self, pass: &RenderPass, at: Place<'_>) {
        let mut attached = Vec::new();
        for (color, at) in pass.color_attachments.iter().zip(at.children("color-attachment")) {
            self.color_attachment(color, at);
            attached.push((color.view, at.value("view"), true));
            attached.extend(color.resolve_target.map(|target| (target, at.value("resolve-target"), false)));
        }
        if let Some(depth) = &pass.depth_stencil_attachment {
            let at = at.child("depth-stencil-attachment");
            self.depth_attachment(depth, at);
            attached.push((depth.surface(), at.value("view"), true));
        }
        let Some(&(first, first_at, _)) = attached.first() else {
            let example =
                "add `(color-attachment :view context-current-texture :load-op clear :store-op store)`";
            return self.report(at.error("this pass has no attachment to draw to").hint(example));
        };
        for (surface, at, is_drawn) in attached {
            self.surface_needs(surface, TextureUsage::RenderAttachment, at, "to be drawn to");
            let size = self.attachment_size(surface, at);
            let first_size = self.attachment_size(first, first_at);
            let samples = self.forms.sample_count(surface);
            let first_samples = self.forms.sample_count(first);
            let error = if size != first_size {
                at.error(format!("this attachment is {size}, but the first is {first_size}")).hint(
                    "all attachments of a pass have one size; \
                     `:size canvas` follows the canvas when it is resized",
                )
            } else if is_drawn && samples != first_samples {
                at.error(format!(
                    "this attachment has {}, but the first has {first_samples}",
                    count(samples as usize, "sample")
                ))
                .hint("give each the same `:sample-count`")
            } else {
                continue;
            };
            self.report(error.label(first_at.span(), "the first"));
        }
    }

    /// The size of an attachment, in words.
    fn attachment_size(&mut self, surface: Surface, at: Place<'_>) -> String {
        const CANVAS: &str = "the size of the canvas";
        let Some(texture) = self.forms.texture_of(surface).map(|id| &self.forms[id]) else {
            return CANVAS.into();
        };
        let extent = self.forms.surface_extent(surface, Size::DEFAULT);
        let view = if let Surface::View(view) = surface { Some(&self.forms[view]) } else { None };
        if texture.dimension == TextureDimension::D2 && extent.depth > 1 {
            let error = at.error("an attachment must be one layer of a `2d` texture");
            self.report(error.hint("name a `(texture-view … :dimension 2d :base-array-layer …)` of it"));
        } else if view.is_some_and(|view| view.mip_level_count.is_some_and(|count| count > 1)) {
            let error = at.error("an attachment must be one mip level, and this view has several");
            self.report(error.hint("draw to a view with `:mip-level-count 1`"));
        }
        let share = match texture.scale {
            _ if !texture.follows_canvas() => return extent.size().to_string(),
            1.0 => CANVAS.into(),
            scale => format!("{scale} of {CANVAS}"),
        };
        match view.map_or(0, |view| view.base_mip_level) {
            0 => share,
            level => format!("mip level {level} of {share}"),
        }
    }

    fn color_attachment(&mut self, color: &ColorAttachment, at: Place<'_>) {
        let format = self.forms.format(color.view);
        self.unused_clear(at, "clear-value", Some(color.load_op), "load-op");
        if format.wgpu().is_depth_stencil_format() {
            let error = at.value("view").error(format!("{} is not a colour format", shown(format)));
            self.report(error.hint("attach it with `depth-stencil-attachment`"));
        }
        self.depth_slice(color, at);
        let range = match texture_class(format) {
            Some(Class::Uint) => 0.0..4_294_967_296.0,
            Some(Class::Sint) => -2_147_483_648.0..2_147_483_648.0,
            _ => f32::NEG_INFINITY..f32::INFINITY,
        };
        if let Some(index) = color.clear_value.iter().position(|value| !range.contains(value)) {
            self.report(
                at.value("clear-value")
                    .item(index)
                    .error(format!("{} cannot hold this number", shown(format))),
            );
        }
        let Some(target) = color.resolve_target else { return };
        let (at, view) = (at.value("resolve-target"), at.value("view").span());
        let resolved = self.forms.format(target);
        let error = if resolved.wgpu() != format.wgpu() {
            at.error(format!(
                "the resolve target is {}, but its attachment is {}",
                shown(resolved),
                shown(format)
            ))
            .hint("give both the same format; the canvas's is written `preferred-canvas-format`")
        } else if self.forms.sample_count(color.view) == 1 || self.forms.sample_count(target) > 1 {
            at.error("a resolve goes from a multisampled attachment to a target with one sample").hint(
                "`:view` is the texture with `:sample-count 4`, \
                 and `:resolve-target` is where the result goes",
            )
        } else {
            return;
        };
        self.report(error.label(view, "the attachment"));
    }

    fn depth_slice(&mut self, color: &ColorAttachment, at: Place<'_>) {
        let is_volume = self
            .forms
            .texture_of(color.view)
            .is_some_and(|id| self.forms[id].dimension == TextureDimension::D3);
        let slices = self.forms.surface_extent(color.view, Size::DEFAULT).depth;
        let error = match color.depth_slice {
            None if is_volume => {
                at.error("a pass draws to one slice of a `3d` texture").hint("add `:depth-slice`, from 0")
            }
            Some(_) if !is_volume => {
                Diagnostic::error(at.key("depth-slice"), "only a `3d` texture has slices")
                    .hint("for a layer, name a `(texture-view … :dimension 2d :base-array-layer …)`")
            }
            Some(slice) if slice >= slices => {
                let has = count(slices as usize, "slice");
                at.value("depth-slice")
                    .error(format!("this attachment has {has}, so there is no slice {slice}"))
            }
            _ => return,
        };
        self.report(error);
    }

    fn unused_clear(&mut self, at: Place<'_>, key: &str, load: Option<LoadOp>, load_key: &str) {
        if load == Some(LoadOp::Load) && at.has(key) {
            let error = Diagnostic::error(
                at.key(key),
                format!("`:{key}` is never used, because `:{load_key}` is `load`"),
            );
            self.report(error.hint(format!("remove it, or write `:{load_key} clear`")));
        }
    }

    fn depth_attachment(&mut self, depth: &DepthAttachment, at: Place<'_>) {
        let format = self.forms.format(depth.surface());
        let (format, name) = (format.wgpu(), shown(format));
        let declared = self.declared(depth.texture, |at| at.value("format"));
        if !format.is_depth_stencil_format() {
            let error = at
                .value("view")
                .error(format!("a depth-stencil attachment cannot have the colour format {name}"));
            return self
                .report(error.label(declared, "its format").hint("the usual choice is `depth24plus`"));
        }
        let aspects = [
            ("depth", format.has_depth_aspect(), depth.depth_read_only, depth.depth_load_op),
            ("stencil", format.has_stencil_aspect(), depth.stencil_read_only, depth.stencil_load_op),
        ];
        for (aspect, is_there, is_read_only, load) in aspects {
            let [load_key, store_key, clear_key] =
                ["load-op", "store-op", "clear-value"].map(|key| format!("{aspect}-{key}"));
            if is_read_only && is_there {
                if let Some(key) = [&load_key, &store_key, &clear_key].into_iter().find(|key| at.has(key)) {
                    let message = format!("the {aspect} is read-only here, so `:{key}` is refused");
                    self.report(Diagnostic::error(at.key(key), message).hint("remove it"));
                }
                continue;
            }
            let wrong = [&load_key, &store_key].into_iter().find(|key| at.has(key) != is_there);
            match wrong {
                Some(key) if is_there => self.report(
                    at.error(format!("{name} has {aspect}, so this attachment needs `:{key}`"))
                        .hint(format!("the usual choice is `:{load_key} clear :{store_key} store`")),
                ),
                Some(key) => self.report(
                    Diagnostic::error(at.key(key), format!("{name} has no {aspect}, so `:{key}` is refused"))
                        .label(declared, "its format")
                        .hint(format!("remove the `:{aspect}-…` keys")),
                ),
                None if is_there => self.unused_clear(at, &clear_key, load, &load_key),
                None => self.log.extend(at.ignored(&[&clear_key], &format!("here: {name} has no {aspect}"))),
            }
        }
        if format.has_depth_aspect()
            && depth.depth_load_op == Some(LoadOp::Clear)
            && depth.depth_clear_value.is_none()
        {
            let error = at.error("depth is cleared, so this attachment needs `:depth-clear-value`");
            self.report(error.hint("the usual choice is `:depth-clear-value 1`, the far plane"));
        }
    }
}
