//! Shader modules. Each stage gets a module of its own, [simplified](pngine_wgsl::simplify) for its entry point and
//! its overrides. Stages that are alike share one.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use pngine_wgsl::check::Binding;
use pngine_wgsl::simplify::{self, Compute, Resolve, Sampling};
use pngine_wgsl::syntax::Tree;
use pngine_wgsl::{Problem, ProblemKind};

use super::EngineError;
use super::builder::Builder;
use crate::program::schema::Choice as _;
use crate::program::{Id, Invalid, Programmable, Shader, ShaderStage};
use crate::workers::{self, Panic};

/// A stage's module, which has one entry point and no overrides.
pub struct Module {
    pub module: wgpu::ShaderModule,
    samplings: Vec<Sampling>,
    unsampled: Vec<Binding>,
}

/// All that decides a stage's module.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    shader: Id<Shader>,
    stage_word: &'static str,
    entry: Option<String>,
    /// Each override's name, and the bits of its value.
    constants: Vec<(String, u64)>,
    samplings: Vec<Sampling>,
}

type Built = Result<Arc<Module>, EngineError>;

/// Makes modules as pipelines ask for them, from any thread that has a deep stack.
pub struct Shaders<'a> {
    builder: Builder<'a>,
    built: Mutex<HashMap<Key, Arc<OnceLock<Built>>>>,
}

impl<'a> Shaders<'a> {
    pub fn new(builder: Builder<'a>) -> Self {
        Self { builder, built: Mutex::default() }
    }

    pub fn module(&self, kind: ShaderStage, stage: &dyn Programmable) -> Built {
        self.module_beside(kind, stage, &[])
    }

    /// The modules of a render pipeline with an `auto` layout, made to agree on which textures are sampled.
    pub fn pair(
        &self,
        vertex: &dyn Programmable,
        fragment: &dyn Programmable,
    ) -> Result<[Arc<Module>; 2], EngineError> {
        let alone =
            [self.module(ShaderStage::Vertex, vertex)?, self.module(ShaderStage::Fragment, fragment)?];
        let missing = |own: &Module, other: &Module| -> Vec<_> {
            other.samplings.iter().copied().filter(|it| own.unsampled.contains(&it.texture)).collect()
        };
        Ok([
            self.module_beside(ShaderStage::Vertex, vertex, &missing(&alone[0], &alone[1]))?,
            self.module_beside(ShaderStage::Fragment, fragment, &missing(&alone[1], &alone[0]))?,
        ])
    }

    /// A fragment stage as the WGSL of a compute stage, and what resolves its colours. `None` if it cannot be one.
    pub fn as_compute(&self, stage: &dyn Programmable, request: Compute<'_>) -> Option<(String, Resolve)> {
        let (id, entry, _) = stage.parts();
        let code = self.builder.forms[id].source();
        let source = Tree::parse(&code);
        let entry = entry_point(&source, ShaderStage::Fragment, entry).ok()?;
        let constants = constants(&source, stage).ok()?;
        let stage = simplify::Stage { compute: Some(request), ..self.stage(entry, &constants) };
        let simplified = workers::survive(|| simplify::stage(&source, stage)).ok()?;
        let is_valid = simplified.problems.iter().all(|problem| problem.kind == ProblemKind::Tolerable);
        is_valid.then_some((simplified.text.code().into(), simplified.resolve?))
    }

    /// The stage of an entry point, with the rewrites that this device's driver gains from.
    fn stage<'s>(&self, entry: usize, constants: &'s [(&'s str, f64)]) -> simplify::Stage<'s> {
        let backend = self.builder.device.adapter_info().backend;
        simplify::Stage {
            constants,
            has_private_tables: backend == wgpu::Backend::Vulkan,
            unrolls_loops: backend != wgpu::Backend::Noop,
            rotates_loops: backend == wgpu::Backend::Vulkan,
            ..simplify::Stage::new(entry)
        }
    }

    /// Runs `work`, in which naga translates `shaders`. A panic becomes an error that names them.
    pub fn translating<T>(&self, shaders: &[Id<Shader>], work: impl FnOnce() -> T) -> Result<T, EngineError> {
        workers::survive(work).map_err(|panic| {
            let forms = self.builder.forms;
            let others = shaders[1..].iter().filter(|other| **other != shaders[0]);
            let others: String = others.map(|other| format!(" or on {}", forms.describe(*other))).collect();
            let problem = format!("the native compiler failed on it{others}: {panic}");
            Invalid::new(forms, shaders[0], problem).hint(Panic::HINT).into()
        })
    }

    fn module_beside(&self, kind: ShaderStage, stage: &dyn Programmable, samplings: &[Sampling]) -> Built {
        let (shader, entry, constants) = stage.parts();
        let key = Key {
            shader,
            stage_word: kind.word(),
            entry: entry.map(Into::into),
            constants: constants.iter().map(|it| (it.name.clone(), it.value.to_bits())).collect(),
            samplings: samplings.into(),
        };
        let slot =
            Arc::clone(self.built.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        slot.get_or_init(|| self.translating(&[shader], || self.build(kind, stage, samplings))?).clone()
    }

    fn build(&self, kind: ShaderStage, stage: &dyn Programmable, samplings: &[Sampling]) -> Built {
        let Self { builder, .. } = *self;
        let (id, entry, _) = stage.parts();
        let code = builder.forms[id].source();
        let source = Tree::parse(&code);
        let entry = entry_point(&source, kind, entry).map_err(|problem| builder.refuse(id, problem))?;
        let constants = constants(&source, stage).map_err(|problem| builder.refuse(id, problem))?;
        let simplified =
            simplify::stage(&source, simplify::Stage { samplings, ..self.stage(entry, &constants) });
        let refuse = |problem: &Problem| {
            let line = 1 + code[..problem.span.start].matches('\n').count();
            builder.refuse(id, format!("at line {line}, {}", problem.message))
        };
        if let Some(problem) =
            simplified.problems.iter().find(|problem| problem.kind != ProblemKind::Tolerable)
        {
            return Err(refuse(problem));
        }
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(&builder.forms[id].name),
            source: wgpu::ShaderSource::Wgsl(simplified.text.code().into()),
        };
        let module = builder.one(id, || builder.device.create_shader_module(descriptor));
        // If naga does not tolerate a problem after all, that is the cause.
        let module = module.map_err(|error| simplified.problems.first().map_or(error, refuse))?;
        Ok(Arc::new(Module { module, samplings: simplified.samplings, unsampled: simplified.unsampled }))
    }
}

/// The values that a stage gives to the overrides of its module.
pub fn constants<'a>(source: &Tree, stage: &'a dyn Programmable) -> Result<Vec<(&'a str, f64)>, String> {
    let (_, _, constants) = stage.parts();
    let is_override = |name| source.item(name).is_some_and(|item| source.text(item.keyword) == "override");
    match constants.iter().find(|constant| !is_override(&constant.name)) {
        Some(constant) => Err(format!("it has no override `{}`", constant.name.escape_debug())),
        None => Ok(constants.iter().map(|constant| (constant.name.as_str(), constant.value)).collect()),
    }
}

/// The item of the entry point with that name, or of the only one for its stage.
pub fn entry_point(source: &Tree, kind: ShaderStage, name: Option<&str>) -> Result<usize, String> {
    let stage = kind.word();
    let mut fitting = (0..source.items.len()).filter(|&index| {
        let item = &source.items[index];
        let own = item.name.map(|at| source.text(at));
        source.stage_word(item) == Some(stage) && own.is_some() && (name.is_none() || own == name)
    });
    match (fitting.next(), fitting.next(), name) {
        (Some(only), None, _) => Ok(only),
        (None, _, Some(name)) => Err(format!("it has no {stage} entry point `{}`", name.escape_debug())),
        (None, _, None) => Err(format!("it has no {stage} entry point")),
        (Some(_), Some(_), _) => {
            Err(format!("it has several {stage} entry points, and the stage does not say which"))
        }
    }
}

#[cfg(all(test, feature = "compiler"))]
mod tests {
    use super::*;
    use crate::engine::cover;
    use crate::engine::error::scoped;
    use crate::{Target, compile};

    #[test]
    fn a_panic_in_naga_is_an_error_that_names_the_shader() {
        let (document, target) = (b"(shader-module :name sky :code \"fn f() {}\")", Target::default());
        let files = HashMap::<String, Vec<u8>>::new();
        let program =
            compile("a", document, &files, &Target { needs_frame: false, ..target }).unwrap().program;
        let (device, queue) = wgpu::Device::noop(&Default::default());
        let shaders = Shaders::new(Builder { device: &device, queue: &queue, forms: program.forms() });
        let error = shaders.translating::<()>(&[Id::new(0)], || panic!("not cached")).unwrap_err();
        assert_eq!(error.to_string(), "shader-module `sky`: the native compiler failed on it: not cached");
    }

    /// This fails once wgpu is mended, and [`Shaders::pair`] can then go.
    #[test]
    fn wgpu_refuses_a_texture_that_only_one_stage_samples() {
        let (device, _queue) = wgpu::Device::noop(&Default::default());
        let build = |in_vertex_stage: &str| {
            let code = format!(
                "@group(0) @binding(0) var t: texture_2d<f32>; @group(0) @binding(1) var s: sampler;
                @vertex fn vs() -> @builtin(position) vec4f {{ return {in_vertex_stage}; }}
                @fragment fn fs() -> @location(0) vec4f {{ return textureSample(t, s, vec2f()); }}"
            );
            let source = wgpu::ShaderSource::Wgsl(code.into());
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            scoped(&device, || cover::pipeline(&device, &module, "fs", &[], wgpu::TextureFormat::Rgba8Unorm))
        };
        assert!(build("textureSampleLevel(t, s, vec2f(), 0)").is_ok());
        assert!(build("textureLoad(t, vec2u(), 0)").is_err());
    }
}
