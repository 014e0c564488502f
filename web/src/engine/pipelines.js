// Shaders, layouts, pipelines and samplers. Their forms are WebGPU's descriptors, once ids are replaced by objects.

import { gpuFormat, ifPresent } from "./scene.js";
import { shaderCode } from "./shaders.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Scene } from "./scene.js" */

/** @type {<T extends { format: Schema.TextureFormat }>(form: T) => Omit<T, "format"> & { format: GPUTextureFormat }} */
const withGpuFormat = (form) => ({ ...form, format: gpuFormat(form.format) });

/**
 * @param {Schema.LayoutEntry} entry
 * @returns {GPUBindGroupLayoutEntry}
 */
const layoutEntry = (entry) => {
  const { kind, value } = entry.layout;
  return kind === "storage-texture" ? { ...entry, storageTexture: withGpuFormat(value) } : { ...entry, [kind]: value };
};

/**
 * Builds the objects that hold no memory of their own, and that a resize leaves alone.
 * @param {Scene} scene
 */
export const buildPipelines = (scene) => {
  const { device, forms } = scene;
  const shaders = forms.shaders.map((form) => device.createShaderModule({ label: form.name, code: shaderCode(form) }));
  scene.samplers = forms.samplers.map((form) => device.createSampler({ ...form, label: form.name }));
  scene.groupLayouts = forms.groupLayouts.map((form) =>
    device.createBindGroupLayout({ label: form.name, entries: form.entries.map(layoutEntry) }),
  );
  const layouts = forms.pipelineLayouts.map((form) =>
    device.createPipelineLayout({
      label: form.name,
      bindGroupLayouts: form.bindGroupLayouts.map((id) => scene.groupLayouts[id]),
    }),
  );

  /** @param {Schema.Layout} layout */
  const layoutOf = ({ kind, value }) => (kind === "auto" ? kind : layouts[value]);

  /** @param {Schema.ComputeStage} stage What every kind of stage has. */
  const programmable = (stage) => ({
    module: shaders[stage.module],
    entryPoint: stage.entry,
    constants: Object.fromEntries(stage.constants.map(({ id, name, value }) => [id ?? name, value])),
  });

  scene.renderPipelines = forms.renderPipelines.map((form) =>
    device.createRenderPipeline({
      ...form,
      label: form.name,
      layout: layoutOf(form.layout),
      vertex: { ...programmable(form.vertex), buffers: form.vertex.buffers },
      fragment: ifPresent(form.fragment, (stage) => ({
        ...programmable(stage),
        targets: stage.targets.map(withGpuFormat),
      })),
      depthStencil: ifPresent(form.depthStencil, withGpuFormat),
    }),
  );
  scene.computePipelines = forms.computePipelines.map((form) =>
    device.createComputePipeline({
      label: form.name,
      layout: layoutOf(form.layout),
      compute: programmable(form.compute),
    }),
  );
};
