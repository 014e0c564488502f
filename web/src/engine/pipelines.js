// Shaders, layouts and pipelines. Their forms are WebGPU's descriptors, once ids are replaced by objects.

import { gpuFormat, ifPresent, labelled } from "./objects.js";

/** @import * as Schema from "../format/schema.js" */

/** @typedef {ReturnType<typeof createPipelines>} Pipelines */

/** @type {<T extends { format: Schema.TextureFormat }>(form: T) => Omit<T, "format"> & { format: GPUTextureFormat }} */
const withGpuFormat = (form) => ({ ...form, format: gpuFormat(form.format) });

/**
 * @param {Schema.LayoutEntry} entry
 * @returns {GPUBindGroupLayoutEntry}
 */
const layoutEntry = ({ binding, visibility, layout: { kind, value } }) =>
  kind === "storage-texture"
    ? { binding, visibility, storageTexture: withGpuFormat(value) }
    : { binding, visibility, [kind]: value };

/**
 * @param {GPUDevice} device
 * @param {Schema.Forms} forms
 */
export const createPipelines = (device, forms) => {
  const shaders = forms.shaders.map(({ name, code, supplied }) =>
    device.createShaderModule({ label: name, code: code + supplied }),
  );
  const groupLayouts = forms.groupLayouts.map(({ name, entries }) =>
    device.createBindGroupLayout({ label: name, entries: entries.map(layoutEntry) }),
  );
  const layouts = forms.pipelineLayouts.map(({ name, bindGroupLayouts }) =>
    device.createPipelineLayout({ label: name, bindGroupLayouts: bindGroupLayouts.map((id) => groupLayouts[id]) }),
  );

  /** @param {Schema.Layout} layout */
  const layoutOf = ({ kind, value }) => (kind === "auto" ? kind : layouts[value]);

  /** @param {Schema.ComputeStage} stage */
  const programmable = ({ module, entry, constants }) => ({
    module: shaders[module],
    entryPoint: entry,
    constants: Object.fromEntries(constants.map(({ id, name, value }) => [id ?? name, value])),
  });

  const render = forms.renderPipelines.map((form) =>
    device.createRenderPipeline({
      ...labelled(form),
      layout: layoutOf(form.layout),
      vertex: { ...programmable(form.vertex), buffers: form.vertex.buffers },
      fragment: ifPresent(form.fragment, (stage) => ({
        ...programmable(stage),
        targets: stage.targets.map(withGpuFormat),
      })),
      depthStencil: ifPresent(form.depthStencil, withGpuFormat),
    }),
  );
  const compute = forms.computePipelines.map(({ name, layout, compute: stage }) =>
    device.createComputePipeline({ label: name, layout: layoutOf(layout), compute: programmable(stage) }),
  );
  return { groupLayouts, render, compute };
};
