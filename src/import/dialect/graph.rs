//! Builds the passes of a shader, and the forms that its samplers read.

use std::collections::{HashMap, HashSet};

use pngine_glsl::host::{include_paths, resolve_path};
use pngine_glsl::setup::{Buffer, Control, Feed, Filter, Sampler, Setup, Wrap};
use pngine_glsl::{CHANNELS, Dialect, Dimension, Location, describe};

use super::files::{self, FACE_NAMES};
use super::stand_ins::{CLOUD, StandIn};
use crate::import::builder::Builder;
use crate::import::glsl_file::GlslFile;
use crate::import::importer::Options;
use crate::import::result::ImportError;
use crate::import::shadertoy::microphone::SILENCE;
use crate::limits::DIALECT_PASSES;
use crate::sjon::Document;
use crate::sjon::build::{Form, Text, form};
use crate::text::one_line;

pub struct Graph<'a, 'b> {
    options: Options<'a>,
    builder: &'b mut Builder<'a>,
    /// The inputs, sounds and snippets, which go before the graph.
    resources: Document,
    controls: Vec<Control>,
    control_names: HashSet<String>,
    /// The passes in the order in which they run, each with any comment on it.
    passes: Vec<(Option<&'static str>, Form)>,
    /// The name of the form that has been made for each thing that several samplers may read.
    made: HashMap<Made, String>,
    /// How many passes run the author's text.
    shader_passes: usize,
}

#[derive(PartialEq, Eq, Hash)]
enum Made {
    Feed(Feed),
    /// The input that the sampler of this name reads.
    Input(String),
    /// The pass or the sound for the file at this path.
    File(String),
    /// The copy of the file at this path.
    Copy(String),
    Sound,
    Clouds,
}

/// One file of the author's GLSL.
struct Source<'s> {
    file: &'s GlslFile<'s>,
    /// Its path from the folder of the imported file.
    path: &'s str,
    /// The path by which the document names it.
    placed: String,
    is_imported_file: bool,
    dialect: Option<&'static Dialect>,
    /// The name of the pass that draws each of its `out`s.
    outputs: Vec<String>,
}

impl<'a, 'b> Graph<'a, 'b> {
    pub fn new(options: Options<'a>, builder: &'b mut Builder<'a>) -> Self {
        Self {
            options,
            builder,
            resources: Document::default(),
            controls: Vec::new(),
            control_names: HashSet::new(),
            passes: Vec::new(),
            made: HashMap::new(),
            shader_passes: 0,
        }
    }

    /// Adds the forms for the imported file to the builder's document. `name` has no folder.
    pub fn build(mut self, file: &GlslFile<'_>, name: &str) -> Result<(), ImportError> {
        let main = self.builder.names.unique("main");
        self.add_shader(file, name, main, None)?;
        let mut graph = form("pass-graph").new_line();
        for (comment, pass) in self.passes {
            graph = comment.into_iter().fold(graph, Form::comment).child(pass);
        }
        let document = &mut self.builder.document;
        document.extend(self.controls.into_iter().map(uniform));
        document.append(self.resources);
        document.paragraph();
        document.add(graph);
        Ok(())
    }

    /// Adds the passes of the file at `path`, after those of the files that it reads. The last is called `name`.
    /// `reader` is the dialect of the shader that reads it, or `None` for the one that is shown.
    fn add_shader(
        &mut self,
        file: &GlslFile<'_>,
        path: &str,
        name: String,
        reader: Option<&'static Dialect>,
    ) -> Result<(), ImportError> {
        self.made.insert(Made::File(path.into()), name.clone());
        let placed = self.place_shader(file, path, reader.is_none());
        let mut source = Source {
            file,
            path,
            placed,
            is_imported_file: reader.is_none(),
            dialect: reader,
            outputs: vec![name],
        };
        let setup = self.describe(&mut source, "")?;
        for _ in 1..setup.outputs.unwrap_or(1) {
            source.outputs.push(self.builder.names.unique("second"));
        }
        for buffer in &setup.buffers {
            let name = self.builder.names.unique(&buffer.define.to_lowercase());
            self.made.insert(Made::Feed(Feed::Buffer(buffer.define.clone())), name);
        }
        for buffer in &setup.buffers {
            self.add_buffer(&mut source, buffer)?;
        }
        for (number, name) in source.outputs.iter().enumerate().rev() {
            let is_float = setup.is_float || reader.is_some();
            let pass =
                self.start_pass(&source, name, is_float)?.maybe("output", setup.outputs.map(|_| number));
            self.finish_pass(pass, &source, &setup, number)?;
        }
        Ok(())
    }

    fn add_buffer(&mut self, source: &mut Source<'_>, buffer: &Buffer) -> Result<(), ImportError> {
        let name = self.made[&Made::Feed(Feed::Buffer(buffer.define.clone()))].clone();
        let define = format!("#define {}", buffer.define);
        let snippet = self.builder.names.unique(&format!("is-{name}"));
        self.resources.add(form("snippet").key("name", &snippet).key("glsl", Text(define.as_str())));
        // With its macro, the text may read other samplers.
        let setup = self.describe(source, &define)?;
        let pass = self.start_pass(source, &name, true)?.key("include", [snippet]);
        self.finish_pass(pass.maybe("size", buffer.size).maybe("scale", buffer.scale), source, &setup, 0)
    }

    /// What the host sets up for a shader that has `common` before it. This also settles the shader's dialect.
    fn describe(&self, source: &mut Source<'_>, common: &str) -> Result<Setup, ImportError> {
        let files = self.options.files;
        // An include that cannot be read from here counts as empty. The compiler may have another root, or else says so.
        let read =
            |path: &str| Ok(GlslFile::new(path, &files.read(path).unwrap_or_default()).text.into_owned());
        let options =
            pngine_glsl::Options { path: source.path, common, read_file: Some(&read), ..Default::default() };
        let (dialect, setup) = describe(&source.file.text, source.dialect, &options).map_err(|report| {
            let error = &report.diagnostics()[0];
            let Location { path, line, column, .. } = report.locate(error.span);
            let problem = error.message.clone();
            if source.is_imported_file && path == source.path {
                ImportError::At { line, column, problem }
            } else {
                ImportError::Invalid(format!("{path}:{line}:{column}: {problem}"))
            }
        })?;
        source.dialect = Some(dialect);
        Ok(setup)
    }

    fn start_pass(&mut self, source: &Source<'_>, name: &str, is_float: bool) -> Result<Form, ImportError> {
        self.shader_passes += 1;
        if self.shader_passes > DIALECT_PASSES {
            return Err(too_many_passes());
        }
        Ok(form("pass")
            .key("name", name)
            .key("glsl-file", Text(source.placed.as_str()))
            .maybe("dialect", source.dialect.filter(|it| *it != Dialect::standard()).map(Dialect::name))
            .maybe("format", is_float.then_some("rgba32float")))
    }

    /// Gives a pass its channels, and adds it. It draws the `out` of this number.
    fn finish_pass(
        &mut self,
        mut pass: Form,
        source: &Source<'_>,
        setup: &Setup,
        output: usize,
    ) -> Result<(), ImportError> {
        if setup.samplers.len() > CHANNELS {
            let count = setup.samplers.len();
            return Err(ImportError::Invalid(format!(
                "it reads {count} textures, and the limit is {CHANNELS}"
            )));
        }
        for sampler in &setup.samplers {
            pass = pass.new_line().child(self.channel(sampler, source, output)?);
        }
        for control in &setup.controls {
            if self.control_names.insert(control.name.clone()) {
                self.controls.push(control.clone());
            }
        }
        self.passes.push((None, pass));
        Ok(())
    }

    fn channel(
        &mut self,
        sampler: &Sampler,
        source: &Source<'_>,
        output: usize,
    ) -> Result<Form, ImportError> {
        let channel = form("channel").key("name", &sampler.name);
        let channel = match &sampler.feed {
            // The later `out`s are drawn first, so their pictures of this draw are there already.
            &Feed::Previous(number) if number > output => {
                channel.key("from", format!("prev_{}", source.outputs[number]))
            }
            &Feed::Previous(number) => channel.key("from", &source.outputs[number]),
            Feed::Picture => channel.key("from", self.input(&sampler.name, "a picture")),
            Feed::Terminal => channel.key("from", self.input("terminal", "the terminal")),
            Feed::File { path, dimension: Dimension::Cube, span } => {
                channel.key("faces", self.faces(source, path, span.start as usize)?)
            }
            Feed::File { path, .. } => self.read_file(channel, &sampler.name, source, path)?,
            feed => channel.key("from", self.generated(feed)),
        };
        let filter = match sampler.filter {
            Filter::Nearest => Some("nearest"),
            Filter::Linear => None,
            Filter::Mipmap => Some("mipmap"),
        };
        let wrap = match sampler.wrap {
            Wrap::Clamp => None,
            Wrap::Repeat => Some("repeat"),
            Wrap::Mirror => Some("mirror-repeat"),
        };
        Ok(channel.maybe("filter", filter).maybe("wrap", wrap))
    }

    /// The name of what makes `feed`: a buffer, the keyboard, or a stand-in, which is added when it is first needed.
    fn generated(&mut self, feed: &Feed) -> String {
        if let Some(name) = self.made.get(&Made::Feed(feed.clone())) {
            return name.clone();
        }
        let Some(stand_in) = StandIn::of(feed) else {
            return if *feed == Feed::Keyboard { "keyboard" } else { "none" }.into();
        };
        let name = self.builder.names.unique(&stand_in.name);
        let mut pass = stand_in.form(&name, stand_in.has_clouds().then(|| self.clouds()));
        if let Some((sampler, source)) = &stand_in.source {
            let from = match source {
                Some(feed) => self.generated(feed),
                None => self.sound(),
            };
            pass = pass.child(form("channel").key("name", *sampler).key("from", from));
        }
        self.passes.push((Some(stand_in.purpose), pass));
        self.made.insert(Made::Feed(feed.clone()), name.clone());
        name
    }

    /// The name of the snippet that the stand-ins for textures share.
    fn clouds(&mut self) -> String {
        let name = self.made.entry(Made::Clouds).or_insert_with(|| {
            let name = self.builder.names.unique("clouds");
            self.resources.add(form("snippet").key("name", &name).key("glsl", Text(CLOUD)));
            name
        });
        name.clone()
    }

    /// The name of the `audio` that stands for whatever the host listens to.
    fn sound(&mut self) -> String {
        let name = self.made.entry(Made::Sound).or_insert_with(|| {
            let name = self.builder.names.unique("music");
            self.resources
                .comment("This is silent until you play it with `--audio song.mp3` or `--audio mic`.");
            let audio = form("audio").key("name", &name).key("smoothing", 0).key("duration", 1);
            self.resources.add(audio.key("code", Text(SILENCE)));
            name
        });
        name.clone()
    }

    /// The name of an `input` that is called much like `wanted`, in place of `original`.
    fn input(&mut self, wanted: &str, original: &str) -> String {
        let name = self.made.entry(Made::Input(wanted.into())).or_insert_with(|| {
            let name = self.builder.names.unique(wanted);
            self.resources.comment(&format!(
                "This is {original}: a test card, until you give it `--input {name}=FILE`."
            ));
            self.resources.add(form("input").key("name", &name));
            name
        });
        name.clone()
    }

    /// Makes `channel` read the file that `source` calls `written`.
    fn read_file(
        &mut self,
        channel: Form,
        sampler: &str,
        source: &Source<'_>,
        written: &str,
    ) -> Result<Form, ImportError> {
        let path = files::locate(source.path, written);
        let is_image = !files::is_shader(&path) && !files::is_sound(&path);
        if !is_image && let Some(name) = self.made.get(&Made::File(path.clone())) {
            return Ok(channel.key("from", name));
        }
        let bytes = if files::is_video(&path) { None } else { self.builder.read(&path)? };
        let Some(bytes) = bytes else {
            return Ok(channel.key("from", self.substitute(sampler, &path, written)));
        };
        if is_image {
            return Ok(channel.key("file", Text(self.place(&path, bytes))));
        }
        let file = GlslFile::new(&path, if files::is_shader(&path) { &bytes } else { &[] });
        let kind = if files::is_sound(&path) { "song" } else { "buffer" };
        let name = self.builder.names.unique(if self.options.hides_stem { kind } else { file.stem() });
        if files::is_sound(&path) {
            let placed = self.place(&path, bytes);
            self.resources.add(form("audio").key("name", &name).key("file", Text(placed)));
            self.made.insert(Made::File(path), name.clone());
        } else if self.made.keys().filter(|made| matches!(made, Made::File(_))).count() > DIALECT_PASSES {
            // A chain of files is refused on the way in, since each is a level of recursion.
            return Err(too_many_passes());
        } else {
            self.add_shader(&file, &path, name.clone(), source.dialect)?;
        }
        Ok(channel.key("from", name))
    }

    /// What a sampler reads in place of a video, or of a file that is not at `path`.
    fn substitute(&mut self, sampler: &str, path: &str, written: &str) -> String {
        let is_elsewhere = files::is_elsewhere(written);
        if files::is_shader(path) || !is_elsewhere && !files::is_video(path) {
            self.builder.report_missing(path, if is_elsewhere { written } else { "" });
            return "none".into();
        }
        let shown = one_line(written);
        let (name, advice) = if files::is_sound(path) {
            (self.sound(), "is silent until you give it `--audio FILE`".into())
        } else {
            let file = GlslFile::new(path, &[]);
            let stem = if self.options.hides_stem { "picture" } else { file.stem() };
            let name = self.input(&format!("{stem} {sampler}"), "a picture");
            let advice = format!("is a test card until you give it `--input {name}=FILE`");
            (name, advice)
        };
        let reason =
            if files::is_video(path) { "a video is not stored in a piece" } else { "it is never fetched" };
        self.builder.warnings.push(format!("`{sampler}` reads {shown}; {reason}, so it {advice}"));
        name
    }

    /// The files of a cube's faces. `at` is the offset of `pattern` in the text.
    fn faces(
        &mut self,
        source: &Source<'_>,
        pattern: &str,
        at: usize,
    ) -> Result<Vec<Text<String>>, ImportError> {
        let path = |face: &str| files::locate(source.path, &pattern.replace("{}", face));
        for names in FACE_NAMES {
            if pattern.contains("{}") && self.builder.read(&path(names[0]))?.is_some() {
                let mut faces = Vec::new();
                for path in names.map(path) {
                    match self.builder.read(&path)? {
                        Some(bytes) => faces.push(Text(self.place(&path, bytes))),
                        None => self.builder.report_missing(&path, ""),
                    }
                }
                return Ok(faces);
            }
        }
        let problem = format!(
            "there are no files for the cube `{}`; in their names, `{{}}` stands for px, nx, py, ny, pz and nz",
            one_line(pattern)
        );
        Err(if source.is_imported_file {
            source.file.error(at, problem)
        } else {
            ImportError::Invalid(problem)
        })
    }

    /// The path by which the document names the image or sound at `path`: the file itself if it can, or else a copy.
    fn place(&mut self, path: &str, bytes: Vec<u8>) -> String {
        if let Some(imported) = self.options.path {
            return resolve_path(imported, path);
        }
        let copy = self.made.entry(Made::Copy(path.into())).or_insert_with(|| {
            self.builder.add_asset(GlslFile::new(path, &[]).stem(), &files::extension(path), bytes)
        });
        copy.clone()
    }

    /// As [`Self::place`], for GLSL.
    fn place_shader(&mut self, file: &GlslFile<'_>, path: &str, is_imported_file: bool) -> String {
        let own = self
            .options
            .path
            .map(|imported| if is_imported_file { imported.into() } else { resolve_path(imported, path) });
        let placed = match own {
            None if !is_imported_file => self.builder.add_asset(file.stem(), "glsl", file.text.as_bytes()),
            _ => file.place(own.as_deref(), "glsl", self.builder),
        };
        if own.is_none() && !include_paths(&file.text).is_empty() {
            let warning = format!(
                "{placed} is a copy, so copy the files that it includes too, or import it in its own folder"
            );
            self.builder.warnings.push(warning);
        }
        placed
    }
}

fn too_many_passes() -> ImportError {
    ImportError::Invalid(format!(
        "it passes the limit of {DIALECT_PASSES} buffers and shaders that read each other"
    ))
}

fn uniform(Control { name, value, range, step, is_color, .. }: Control) -> Form {
    // A host lets a value start outside its slider's range.
    let holding =
        |[low, high]: [f64; 2]| value.iter().fold([low, high], |[low, high], x| [low.min(*x), high.max(*x)]);
    let range = range.map(holding).filter(|[low, high]| low < high);
    let is_color = is_color && holding([0.0, 1.0]) == [0.0, 1.0];
    form("uniform")
        .key("name", name)
        .key("value", value)
        .maybe("widget", is_color.then_some("color"))
        .maybe("range", range.filter(|_| !is_color))
        .maybe("step", step.filter(|step| *step > 0.0 && range.is_some() && !is_color))
}
