//! Builds the forms of an ISF shader: its inputs, its controls, and a graph with a pass for each of its own.

use std::collections::HashMap;

use pngine_glsl::CHANNELS;

use super::controls::{self, Control};
use super::header::{Header, Picture, Source};
use super::sizes::Size;
use super::sound;
use super::uses::Uses;
use crate::images::{image_size, without_color_profile};
use crate::import::builder::Builder;
use crate::import::glsl_file::add_transparent_canvas;
use crate::import::result::ImportError;
use crate::sjon::build::{Form, Text, form};
use crate::text::one_line;

/// The GLSL of a shader, as its document sees it.
pub struct Code<'a> {
    pub fragment_path: String,
    pub vertex_path: Option<String>,
    /// Of both files.
    pub uses: Uses<'a>,
    /// What goes before the path of a file that lies beside the shader. With none, such a file is copied.
    pub folder: Option<&'a str>,
}

pub fn build(header: &Header<'_>, code: &Code<'_>, builder: &mut Builder<'_>) -> Result<(), ImportError> {
    add_transparent_canvas(builder);
    // Pictures are named first, so that `--input` takes the author's names.
    let names = header.pictures.iter().map(|picture| builder.names.unique(picture.name)).collect();
    let mut writer =
        Writer { header, code, builder, names, pass_names: Vec::new(), audio: None, copies: HashMap::new() };
    writer.name_passes();
    writer.inputs();
    let snippet = writer.controls();
    let graph = writer.graph(snippet)?;
    builder.document.paragraph();
    builder.document.add(graph);
    Ok(())
}

struct Writer<'a, 'b> {
    header: &'a Header<'a>,
    code: &'a Code<'a>,
    builder: &'a mut Builder<'b>,
    /// The name of the form that makes each picture. For a target, that is the last pass to draw it.
    names: Vec<String>,
    pass_names: Vec<String>,
    /// The name of the `audio`, once it is declared.
    audio: Option<String>,
    /// The name of the copy of each imported image, by the path that the header gives.
    copies: HashMap<String, String>,
}

impl Writer<'_, '_> {
    fn name_passes(&mut self) {
        let passes = &self.header.passes;
        for (index, target) in passes.iter().enumerate() {
            self.pass_names.push(match *target {
                Some(picture) if !passes[index + 1..].contains(target) => self.names[picture].clone(),
                Some(picture) => self.builder.names.unique(&format!("{}-pass{index}", self.names[picture])),
                None if index + 1 == passes.len() => self.builder.names.unique("main"),
                None => String::new(),
            });
        }
    }

    fn inputs(&mut self) {
        for (picture, name) in self.header.pictures.iter().zip(&self.names) {
            if let Source::Input { label } = picture.source {
                let input = form("input").key("name", name).maybe("label", controls::label(label, name));
                self.builder.document.add(input);
            }
        }
    }

    /// Adds the controls, and a snippet that declares them. Returns the name of that, if there are any.
    fn controls(&mut self) -> Option<String> {
        let controls = &self.header.controls;
        if controls.is_empty() {
            return None;
        }
        let name = self.builder.names.unique("controls");
        let lines: String = controls.iter().map(|control| format!("\n  {}", control.declaration())).collect();
        let document = &mut self.builder.document;
        document.extend(controls.iter().map(Control::form));
        document.paragraph();
        document.add(form("snippet").key("name", &name).key("glsl", Text(lines)));
        document.paragraph();
        Some(name)
    }

    fn graph(&mut self, snippet: Option<String>) -> Result<Form, ImportError> {
        let header = self.header;
        let read: Vec<_> =
            header.pictures.iter().enumerate().filter(|(_, picture)| self.is_read(picture)).collect();
        if read.len() > CHANNELS {
            let count = read.len();
            return Err(ImportError::Invalid(format!(
                "it reads {count} pictures, and the limit is {CHANNELS}"
            )));
        }
        let mut graph = form("pass-graph").maybe("include", snippet.map(|name| [name]));
        for (position, picture) in &read {
            if matches!(picture.source, Source::Input { .. })
                && self.code.uses.assumes_full_size(picture.name)
            {
                graph = self.stretch_input(graph, *position);
            }
        }
        for (position, picture) in &read {
            graph = graph.new_line().child(self.channel(*position, picture)?);
        }
        for (position, picture) in read {
            if let Source::Sound { is_spectrum, width } = picture.source {
                let audio = self.audio.get_or_insert_with(|| sound::declare(self.builder));
                graph = graph.new_line().child(sound::pass(&self.names[position], audio, is_spectrum, width));
            }
        }
        for index in 0..header.passes.len() {
            graph = self.add_pass(graph.new_line(), index);
        }
        Ok(graph)
    }

    fn is_read(&self, picture: &Picture<'_>) -> bool {
        self.code.uses.reads(picture.name)
    }

    /// Adds a pass that stretches an input over the output, and has the shader read that in its place.
    fn stretch_input(&mut self, graph: Form, position: usize) -> Form {
        let name = self.builder.names.unique(&format!("{}-stretched", self.names[position]));
        let input = std::mem::replace(&mut self.names[position], name.clone());
        let sampler = self.header.pictures[position].name;
        graph
            .new_line()
            .comment(&format!(
                "The shader counts the pixels of `{sampler}` as if it had the size of the output."
            ))
            .child(stretch(&name, sampler, &input))
    }

    fn channel(&mut self, position: usize, picture: &Picture<'_>) -> Result<Form, ImportError> {
        let channel = form("channel").key("name", picture.name);
        let paths = match &picture.source {
            Source::Files(paths) => paths,
            Source::Target(_) if !self.header.passes.contains(&Some(position)) => {
                return Ok(channel.key("from", "none"));
            }
            _ => return Ok(channel.key("from", &self.names[position])),
        };
        let mut has_profile = false;
        let mut files = Vec::new();
        for path in paths {
            let Some(bytes) = self.builder.read(path)? else {
                self.builder.report_missing(path, "");
                continue;
            };
            image_size(&bytes).map_err(|problem| {
                ImportError::Invalid(format!("cannot use its image `{}`: {problem}", one_line(path)))
            })?;
            has_profile |= without_color_profile(&bytes).is_some();
            let (stem, extension) = path.rsplit_once('.').unwrap_or((path, "image"));
            files.push(Text(match self.code.folder {
                Some(folder) => format!("{folder}{path}"),
                None => {
                    let copy = || self.builder.add_asset(stem, extension, bytes);
                    self.copies.entry((*path).into()).or_insert_with(copy).clone()
                }
            }));
        }
        let channel =
            if paths.len() == 1 { channel.maybe("file", files.pop()) } else { channel.key("faces", files) };
        Ok(channel.maybe("color-space-conversion", has_profile.then_some("none")))
    }

    fn add_pass(&mut self, graph: Form, index: usize) -> Form {
        let passes = &self.header.passes;
        let is_last = index + 1 == passes.len();
        let target = passes[index].and_then(|picture| match &self.header.pictures[picture].source {
            Source::Target(target) => Some(target),
            _ => None,
        });
        if target.is_none() && !is_last {
            return graph.comment(&format!("Pass {index} has no target, so nothing would see its picture."));
        }
        let name = &self.pass_names[index];
        let mut pass = form("pass")
            .key("name", name)
            .key("dialect", "isf")
            .key("glsl-file", Text(self.code.fragment_path.as_str()))
            .maybe("vertex-file", self.code.vertex_path.as_deref().map(Text))
            .maybe("pass-index", (passes.len() > 1).then_some(index))
            .maybe("format", target.is_some_and(|target| target.is_float).then_some("rgba32float"));
        let size = target.map(|target| Size::new(&target.size));
        let has_formulas = size.as_ref().is_some_and(Size::has_formulas);
        if let Some(size) = size {
            pass = size.add_to(if has_formulas { pass.new_line() } else { pass });
        }
        let pass = pass.maybe("premultiply", (is_last && !has_formulas).then_some(true));
        let graph = graph.child(pass.children(self.own_channels(index)));
        if !is_last || !has_formulas {
            return graph;
        }
        // The canvas shows all of a texture, so another pass must stretch the part that this one has used.
        let sampler = passes[index].map_or("", |picture| self.header.pictures[picture].name);
        let shown = stretch(&self.builder.names.unique("main"), sampler, name);
        graph.new_line().child(shown.key("premultiply", true))
    }

    /// The graph's channel for a target reads the last pass that draws it. If an earlier one has drawn it in this draw,
    /// the pass at `index` needs a channel of its own.
    fn own_channels(&self, index: usize) -> impl Iterator<Item = Form> {
        let pictures = self.header.pictures.iter().enumerate().filter(|(_, picture)| self.is_read(picture));
        pictures.filter_map(move |(position, picture)| {
            let latest = self.header.passes[..index].iter().rposition(|target| *target == Some(position))?;
            let from = &self.pass_names[latest];
            (*from != self.names[position])
                .then(|| form("channel").key("name", picture.name).key("from", from))
        })
    }
}

/// A pass that stretches the picture of the form `from` over the output. Its `sampler` replaces the graph's channel of
/// that name, so it needs no channel more than the shader has.
fn stretch(name: &str, sampler: &str, from: &str) -> Form {
    form("pass")
        .key("name", name)
        .key("dialect", "isf")
        .key("glsl", Text(format!("void main() {{ gl_FragColor = IMG_THIS_NORM_PIXEL({sampler}); }}")))
        .child(form("channel").key("name", sampler).key("from", from))
}
