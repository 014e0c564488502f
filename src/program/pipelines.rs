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
    /// Vertex and fragment shaders, with the fixed state that draws with them.
    RenderPipeline {
        name: String = String::new(),
        /// Its bind groups. `auto` takes them from the bindings that the entry points use.
        layout: Layout,
        vertex: VertexStage [child("vertex")],
        fragment: Option<FragmentStage> [child("fragment")] = None,
        primitive: Primitive [child("primitive")] = Primitive::blank(),
        depth_stencil: Option<DepthStencil> [child("depth-stencil")] = None,
        multisample: Multisample [child("multisample")] = Multisample::blank(),
    }

    /// A compute shader, ready to dispatch.
    ComputePipeline {
        name: String = String::new(),
        layout: Layout [like("render-pipeline")],
        compute: ComputeStage [child("compute")],
    }

    /// The shader that places each vertex, with a `vertex-buffer` for each slot that feeds it.
    VertexStage {
        /// The module that has the entry point.
        module: Id<Shader>,
        /// The function to run. Needed only if the module has several of this stage.
        entry: Option<String> [spelled(Spelling::Foreign)] = None,
        constants: Vec<Constant> [child("constant")] = Vec::new(),
        buffers: Vec<VertexBuffer> [child("vertex-buffer")] = Vec::new(),
    }

    /// The shader that colours each pixel. It has a `target` for each output, so none if it only discards or
    /// writes depth.
    FragmentStage {
        module: Id<Shader> [like("vertex")],
        entry: Option<String> [spelled(Spelling::Foreign), like("vertex")] = None,
        constants: Vec<Constant> [child("constant")] = Vec::new(),
        targets: Vec<Target> [child("target")],
    }

    /// The shader to run.
    ComputeStage {
        module: Id<Shader> [like("vertex")],
        entry: Option<String> [spelled(Spelling::Foreign), like("vertex")] = None,
        constants: Vec<Constant> [child("constant")] = Vec::new(),
    }

    /// A value for one of the shader's `override`s, in this stage.
    Constant {
        /// The name of the `override`.
        name: String [spelled(Spelling::Foreign)],
        /// Its value.
        value: f64,
        /// The override's `@id`, by which WebGPU knows it if it has one.
        id: Option<u32> [derived] = None,
    }

    /// The layout of the buffer in one slot.
    VertexBuffer {
        /// Bytes from one element to the next.
        array_stride: u32 [multiple_of(4)],
        /// Whether it has an element for each vertex or for each instance.
        step_mode: StepMode = StepMode::Vertex,
        attributes: Vec<Attribute> [child("attribute")],
    }

    /// One input of the vertex shader.
    Attribute {
        /// The input's `@location`.
        shader_location: u32,
        /// Bytes from the start of the element.
        offset: u32,
        /// How it is stored in the buffer.
        format: VertexFormat,
    }

    /// One output of the fragment shader.
    Target {
        /// The format of the attachment that it will draw into.
        format: TextureFormat,
        /// The channels that are written: a sum of red 1, green 2, blue 4 and alpha 8.
        write_mask: u32 [range(0, 15), spelled(Spelling::Word("all", 15))] = 15,
        blend: Option<Blend> [child("blend")] = None,
    }

    /// How the shader's colour is mixed with what is already there.
    Blend {
        /// How red, green and blue are blended.
        color: BlendComponent [child("color")],
        /// How alpha is blended.
        alpha: BlendComponent [child("alpha")],
    }

    BlendComponent {
        /// What the shader's output is multiplied by.
        src_factor: BlendFactor = BlendFactor::One,
        /// What the value already there is multiplied by.
        dst_factor: BlendFactor = BlendFactor::Zero,
        /// How the two products are combined.
        operation: BlendOperation = BlendOperation::Add,
    }

    /// How vertices are joined, and which faces are left out.
    Primitive {
        /// Whether vertices make points, lines or triangles, apart or in a strip.
        topology: Topology = Topology::TriangleList,
        /// The format of a strip's indices. Its largest value starts a new strip.
        strip_index_format: Option<IndexFormat> = None,
        /// Which triangles are left out, by the way that they face.
        cull_mode: CullMode = CullMode::None,
        /// The winding of a triangle that faces the viewer: counter-clockwise or clockwise.
        front_face: FrontFace = FrontFace::Ccw,
        /// Keeps what lies outside the depth range.
        unclipped_depth: bool = false,
    }

    /// The depth and stencil tests.
    DepthStencil {
        /// The format of the attachment that it will draw into.
        format: TextureFormat,
        /// Whether a fragment that passes stores its depth. For a format with depth.
        depth_write_enabled: Option<bool> = None,
        /// How a fragment's depth must compare with the stored one: usually `less`. For a format with depth.
        depth_compare: Option<CompareFunction> = None,
        /// Added to each depth, in the smallest steps of the format.
        depth_bias: i32 = 0,
        /// Added to each depth, times the slope of its triangle.
        depth_bias_slope_scale: f32 = 0.0,
        /// The most that the two biases may add. 0 is no bound.
        depth_bias_clamp: f32 = 0.0,
        /// The bits of the stencil value that are compared.
        stencil_read_mask: u32 = u32::MAX,
        /// The bits of the stencil value that are changed.
        stencil_write_mask: u32 = u32::MAX,
        /// The stencil test for triangles that face the viewer.
        stencil_front: StencilFace [child("stencil-front")] = StencilFace::blank(),
        /// The stencil test for triangles that face away.
        stencil_back: StencilFace [child("stencil-back")] = StencilFace::blank(),
    }

    StencilFace {
        /// How the pass's `:stencil-reference` must compare with the stored value.
        compare: CompareFunction = CompareFunction::Always,
        /// What happens to the stored value if the stencil test fails.
        fail_op: StencilOperation = StencilOperation::Keep,
        /// What happens to it if only the depth test fails.
        depth_fail_op: StencilOperation = StencilOperation::Keep,
        /// What happens to it if both tests pass.
        pass_op: StencilOperation = StencilOperation::Keep,
    }

    /// How many samples each pixel has, to smooth edges.
    Multisample {
        /// Samples in each pixel, as in the attachments' `:sample-count`.
        count: u32 = 1,
        /// A bit for each sample that may be written.
        mask: u32 = u32::MAX,
        /// Alpha decides how many of a pixel's samples are written.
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

/// For each override, the value that the stages give it; `None` if they give different values.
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
                if *common != Some(*value) {
                    *common = None;
                }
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
