//! Pipelines. Fields mean what WebGPU's members of the same name do.

#[cfg(feature = "compiler")]
use std::collections::HashMap;

use super::declare::{choice, form};
use super::schema::Spelling;
use super::{
    BlendFactor, BlendOperation, CompareFunction, CullMode, Forms, FrontFace, Id, IndexFormat,
    PipelineLayout, Shader, StencilOperation, StepMode, TextureFormat, Topology, VertexFormat,
};
#[cfg(feature = "compiler")]
use super::{GroupSource, ShaderStage};

form! {
    RenderPipeline {
        name: String = String::new(),
        layout: Layout,
        vertex: VertexStage [child("vertex")],
        fragment: Option<FragmentStage> [child("fragment")] = None,
        primitive: Primitive [child("primitive")] = Primitive::blank(),
        depth_stencil: Option<DepthStencil> [child("depth-stencil")] = None,
        multisample: Multisample [child("multisample")] = Multisample::blank(),
    }

    ComputePipeline {
        name: String = String::new(),
        layout: Layout,
        compute: ComputeStage [child("compute")],
    }

    VertexStage {
        module: Id<Shader>,
        entry: Option<String> [spelled(Spelling::Foreign)] = None,
        constants: Vec<Constant> [child("constant")] = Vec::new(),
        buffers: Vec<VertexBuffer> [child("vertex-buffer")] = Vec::new(),
    }

    FragmentStage {
        module: Id<Shader>,
        entry: Option<String> [spelled(Spelling::Foreign)] = None,
        constants: Vec<Constant> [child("constant")] = Vec::new(),
        targets: Vec<Target> [child("target")],
    }

    ComputeStage {
        module: Id<Shader>,
        entry: Option<String> [spelled(Spelling::Foreign)] = None,
        constants: Vec<Constant> [child("constant")] = Vec::new(),
    }

    Constant {
        name: String [spelled(Spelling::Foreign)],
        value: f64,
        /// The override's `@id`, by which WebGPU knows it if it has one.
        id: Option<u32> [derived] = None,
    }

    VertexBuffer {
        array_stride: u32 [multiple_of(4)],
        step_mode: StepMode = StepMode::Vertex,
        attributes: Vec<Attribute> [child("attribute")],
    }

    Attribute {
        shader_location: u32,
        offset: u32,
        format: VertexFormat,
    }

    Target {
        format: TextureFormat,
        write_mask: u32 [range(0, 15), spelled(Spelling::Word("all", 15))] = 15,
        blend: Option<Blend> [child("blend")] = None,
    }

    Blend {
        color: BlendComponent [child("color")],
        alpha: BlendComponent [child("alpha")],
    }

    BlendComponent {
        src_factor: BlendFactor = BlendFactor::One,
        dst_factor: BlendFactor = BlendFactor::Zero,
        operation: BlendOperation = BlendOperation::Add,
    }

    Primitive {
        topology: Topology = Topology::TriangleList,
        strip_index_format: Option<IndexFormat> = None,
        cull_mode: CullMode = CullMode::None,
        front_face: FrontFace = FrontFace::Ccw,
        unclipped_depth: bool = false,
    }

    DepthStencil {
        format: TextureFormat,
        depth_write_enabled: Option<bool> = None,
        depth_compare: Option<CompareFunction> = None,
        depth_bias: i32 = 0,
        depth_bias_slope_scale: f32 = 0.0,
        depth_bias_clamp: f32 = 0.0,
        stencil_read_mask: u32 = u32::MAX,
        stencil_write_mask: u32 = u32::MAX,
        stencil_front: StencilFace [child("stencil-front")] = StencilFace::blank(),
        stencil_back: StencilFace [child("stencil-back")] = StencilFace::blank(),
    }

    StencilFace {
        compare: CompareFunction = CompareFunction::Always,
        fail_op: StencilOperation = StencilOperation::Keep,
        depth_fail_op: StencilOperation = StencilOperation::Keep,
        pass_op: StencilOperation = StencilOperation::Keep,
    }

    Multisample {
        count: u32 = 1,
        mask: u32 = u32::MAX,
        alpha_to_coverage_enabled: bool = false,
    }
}

choice! {
    #[derive(Copy)]
    Layout {
        Auto = "auto",
        Explicit(Id<PipelineLayout>) = "pipeline-layout",
    }
}

/// What the three kinds of stage have in common.
pub trait Programmable {
    fn parts(&self) -> (Id<Shader>, Option<&str>, &[Constant]);

    #[cfg(feature = "compiler")]
    fn parts_mut(&mut self) -> (Id<Shader>, &mut Option<String>, &mut Vec<Constant>);
}

macro_rules! programmable {
    ($($stage:ident)*) => {$(
        impl Programmable for $stage {
            fn parts(&self) -> (Id<Shader>, Option<&str>, &[Constant]) {
                (self.module, self.entry.as_deref(), &self.constants)
            }

            #[cfg(feature = "compiler")]
            fn parts_mut(&mut self) -> (Id<Shader>, &mut Option<String>, &mut Vec<Constant>) {
                (self.module, &mut self.entry, &mut self.constants)
            }
        }
    )*};
}

programmable!(VertexStage FragmentStage ComputeStage);

/// The value that all stages which state one give each override; `None` where they disagree.
#[cfg(feature = "compiler")]
pub type Agreed = HashMap<(Id<Shader>, String), Option<f64>>;

impl Forms {
    #[cfg(feature = "compiler")]
    pub fn agreed_constants(&self) -> Agreed {
        let mut agreed = Agreed::new();
        for (_, stage) in self.pipelines().flat_map(|pipeline| self.stages(pipeline)) {
            let (shader, _, constants) = stage.parts();
            for Constant { name, value, .. } in constants {
                let common = agreed.entry((shader, name.clone())).or_insert(Some(*value));
                *common = common.filter(|common| common == value);
            }
        }
        agreed
    }

    /// The stages of a pipeline; a layout has none.
    #[cfg(feature = "compiler")]
    pub fn stages(&self, pipeline: GroupSource) -> Vec<(ShaderStage, &dyn Programmable)> {
        match pipeline {
            GroupSource::Render(id) => {
                let mut stages: Vec<(_, &dyn Programmable)> = vec![(ShaderStage::Vertex, &self[id].vertex)];
                stages.extend(self[id].fragment.iter().map(|stage| (ShaderStage::Fragment, stage as _)));
                stages
            }
            GroupSource::Compute(id) => vec![(ShaderStage::Compute, &self[id].compute)],
            GroupSource::Layout(_) => Vec::new(),
        }
    }

    #[cfg(feature = "compiler")]
    pub fn stages_mut(&mut self, pipeline: GroupSource) -> Vec<(ShaderStage, &mut dyn Programmable)> {
        match pipeline {
            GroupSource::Render(id) => {
                let RenderPipeline { vertex, fragment, .. } = &mut self[id];
                let mut stages: Vec<(_, &mut dyn Programmable)> = vec![(ShaderStage::Vertex, vertex)];
                stages.extend(fragment.iter_mut().map(|stage| (ShaderStage::Fragment, stage as _)));
                stages
            }
            GroupSource::Compute(id) => vec![(ShaderStage::Compute, &mut self[id].compute)],
            GroupSource::Layout(_) => Vec::new(),
        }
    }

    #[cfg(feature = "compiler")]
    pub fn pipelines(&self) -> impl Iterator<Item = GroupSource> + use<> {
        self.render_pipelines
            .ids()
            .map(GroupSource::Render)
            .chain(self.compute_pipelines.ids().map(GroupSource::Compute))
    }
}

impl RenderPipeline {
    pub fn blend_factors(&self) -> impl Iterator<Item = BlendFactor> {
        let blends = self.targets().iter().filter_map(|target| target.blend.as_ref());
        blends
            .flat_map(|blend| [&blend.color, &blend.alpha])
            .flat_map(|part| [part.src_factor, part.dst_factor])
    }

    pub fn targets(&self) -> &[Target] {
        self.fragment.as_ref().map_or(&[], |fragment| &fragment.targets)
    }
}
