//! Builds the bind groups of a pass, and on first use the buffers, samplers and images that they bind.

use super::emit::Emitter;
use super::model::{Pass, Sampling, Size, storage_buffer};
use super::named::{Named, Resource};
use super::plan::{Feedback, StorageSize};
use super::prelude::Shader;
use super::scope::Supply;
use crate::compile::sugar::expansion::uniform_buffer;
use crate::program::schema::Choice;
use crate::sjon::build::{Form, Spell, form};
use crate::wgsl::{EntryPoint, Variable};

impl Emitter<'_> {
    /// Makes the bind group of `entry`, on the pass's pipeline `{prefix}pipe`. It has none if it binds
    /// nothing.
    pub fn group(&mut self, prefix: &str, shader: &Shader, entry: &EntryPoint) -> Option<String> {
        let pass = self.pass();
        let bind = |(variable, supply)| self.entry(variable, supply, prefix);
        let entries: Vec<_> = shader.used_by(entry).map(bind).collect();
        if entries.is_empty() {
            return None;
        }
        let name = pass.part(&format!("{prefix}bg"));
        let pipeline = pass.part(&format!("{prefix}pipe"));
        self.add(form("bind-group").key("name", &name).key("layout", pipeline).children(entries));
        Some(name)
    }

    fn entry(&mut self, variable: &Variable, supply: &Supply, prefix: &str) -> Form {
        let scope = self.scope;
        let pass = self.pass();
        let entry = form("entry").key("binding", variable.binding);
        let size = StorageSize::of(variable).bytes;
        match supply {
            // `post` draws to the canvas, once.
            Supply::Frame if prefix == "post_" => {
                entry.key("buffer", self.out.inputs(pass.at.span(), scope.frame))
            }
            Supply::Canvas => entry.key("buffer", self.out.inputs(pass.at.span(), scope.frame)),
            Supply::Frame => entry.key("buffer", self.inputs()),
            Supply::Input(source) => entry.key("buffer", self.out.input(pass.at.span(), *source)),
            Supply::Params => entry.key("buffer", self.uniform("__params".into(), size)),
            Supply::Offered(offered) => entry.key("buffer", &offered.buffer),
            Supply::Uniform => {
                let script = if prefix.starts_with("init_") { "init_" } else { "" };
                entry.key("buffer", self.uniform(pass.part(&format!("{script}u{}", variable.binding)), size))
            }
            Supply::Storage => entry.key("buffer", storage_buffer(&variable.name)),
            Supply::Data(index) => entry.key("buffer", self.data(*index)),
            Supply::Tables => entry.key("buffer", self.tables()),
            Supply::Sampler(sampling) => entry.key("sampler", self.sampler(*sampling)),
            Supply::Screen if pass.picture.mipmaps => entry.key("texture-view", pass.part("level0")),
            Supply::Screen | Supply::Post => picture(entry, pass),
            Supply::Picture(other) => picture(entry, &scope.graph.passes[*other]),
            Supply::Previous(other) => self.previous(entry, *other),
            Supply::Named(Named { name, kind }) => match kind {
                Resource::Texture(_) => entry.key("texture", name),
                Resource::View(_) => entry.key("texture-view", name),
                Resource::Sampler { .. } => entry.key("sampler", name),
                Resource::Buffer { .. } => entry.key("buffer", name),
                Resource::Image { .. } => entry.key("texture", self.image(name)),
            },
        }
    }

    /// Binds the picture that the pass at `position` made the time before.
    fn previous(&self, entry: Form, position: usize) -> Form {
        let other = &self.scope.graph.passes[position];
        let plan = self.plan.passes[position];
        let is_own = position == self.position;
        // Until a pass has run in this draw, its texture still holds the last draw's picture.
        let is_unchanged =
            self.scope.graph.schedule.precedes(self.position, position) || other.once && !is_own;
        match plan.feedback {
            Feedback::SwappedFirst => picture(entry, other).key("previous", true),
            _ if is_unchanged => picture(entry, other),
            _ if plan.keeps_last_draw && !is_own => entry.key("texture", other.part("last")),
            Feedback::Copied => entry.key("texture", other.part("prev")),
            Feedback::Swapped | Feedback::None => picture(entry, other).key("previous", true),
        }
    }

    /// Whether the pass reads any of these members of `pngine`.
    fn reads(&self, members: &[&str]) -> bool {
        self.pass().scripts().any(|script| members.iter().any(|member| script.needs.reads("pngine", member)))
    }

    /// The buffer behind `pngine`. Passes share one, unless they read a size or an iteration of their own.
    fn inputs(&mut self) -> String {
        let pass = self.pass();
        let sources = self.scope.frame;
        let is_sized = pass.size != Size::CANVAS && self.reads(&["width", "height", "aspect"]);
        let name = match pass.size {
            _ if self.counts() => pass.part("inputs"),
            Size::Scaled(scale) if is_sized => format!("__inputs_{scale}"),
            Size::Fixed([width, height]) if is_sized => format!("__inputs_{width}x{height}"),
            _ => return self.out.inputs(pass.at.span(), sources),
        };
        self.out.fill_with_inputs(pass.at.span(), &name, sources, is_sized.then(|| pass.texture()));
        name
    }

    /// Whether the pass's runs must be counted.
    fn counts(&self) -> bool {
        self.pass().repeat > 1 && self.reads(&["iteration"])
    }

    /// The buffer and the offset at which to count the pass's runs, if it needs that.
    pub fn counter(&mut self) -> Option<(String, u32)> {
        if !self.counts() {
            return None;
        }
        let offset = self.scope.frame.first()?.input()?.offset("iteration")?;
        Some((self.inputs(), offset))
    }

    fn uniform(&mut self, name: String, size: u32) -> String {
        if self.out.claim(&name) {
            self.add(uniform_buffer(&name, size));
        }
        name
    }

    pub fn sampler(&mut self, sampling: Sampling) -> String {
        let filter = sampling.filter.word();
        let wrap = sampling.wrap.word();
        let name = match sampling {
            Sampling::DEFAULT => "__samp".into(),
            Sampling { blends_levels: true, .. } => format!("__{filter}_{wrap}_mips"),
            Sampling { blends_levels: false, .. } => format!("__{filter}_{wrap}"),
        };
        if self.out.claim(&name) {
            let sampler = form("sampler").key("name", &name).key("address-mode", wrap);
            let sampler = sampler.key("mag-filter", filter).key("min-filter", filter);
            self.add(sampler.maybe("mipmap-filter", sampling.blends_levels.then_some("linear")));
        }
        name
    }

    /// The buffer that holds the module at this position of `:file`.
    pub fn data(&mut self, index: usize) -> String {
        let pass = self.pass();
        let name = pass.part(&format!("d{index}"));
        if self.out.claim(&name) {
            let path = pass.at.value("file").item(index);
            self.add(form("buffer").key("name", &name).key("usage", ["storage"]).key("file", path));
        }
        name
    }

    /// The buffer that holds the tables of the pass's GLSL. Passes whose tables are the same share one.
    fn tables(&mut self) -> String {
        let pass = self.pass();
        let owner = self.scope.graph.passes.iter().find(|other| other.tables == pass.tables).unwrap_or(pass);
        let name = owner.part("tables");
        let data = owner.part("words");
        if self.out.claim(&name) {
            self.add(form("data").key("name", &data).key("uint32", pass.tables.clone()));
            self.add(form("buffer").key("name", &name).key("usage", ["storage"]).key("data", data));
        }
        name
    }

    /// The texture that holds an `image-bitmap`.
    pub fn image(&mut self, image: &str) -> String {
        let at = self.pass().at;
        let name = format!("{image}__image");
        if self.out.claim(&name) {
            let mipmaps = self.scope.image(image).kind == Resource::Image { mipmaps: true };
            // If `:images` names it, an error in the name belongs there.
            let listed = at.value("images").word(image);
            let image = if listed.0.symbol().is_some() { listed.spell() } else { image.spell() };
            let texture =
                form("texture").key("name", &name).key("size", image.clone()).key("format", "rgba8unorm");
            self.add(
                texture
                    .key("usage", ["texture-binding", "copy-dst", "render-attachment"])
                    .key("mipmaps", mipmaps),
            );
            let upload = form("copy-external-image-to-texture")
                .child(form("source").key("image", image))
                .child(form("destination").key("texture", &name));
            self.out.write_each_draw(at.span(), upload);
            if mipmaps {
                self.out.write_each_draw(at.span(), form("generate-mipmaps").key("texture", &name));
            }
        }
        name
    }
}

/// Binds the latest picture of a pass.
fn picture(entry: Form, pass: &Pass<'_>) -> Form {
    if pass.picture.is_cube {
        entry.key("texture-view", pass.part("cube"))
    } else {
        entry.key("texture", pass.texture())
    }
}
