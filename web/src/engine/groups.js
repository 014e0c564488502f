// Bind groups, which are built when a pass first asks for them.

import { instanceAt } from "./scene.js";
import { partOf, textureIdOf } from "./textures.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Scene } from "./scene.js" */

/**
 * @param {Scene} scene
 * @param {Schema.Entry} entry
 * @param {number} instance Of the entry's group.
 * @returns {GPUBindingResource}
 */
const resourceOf = (scene, { resource, pingPong, previous, offset, size }, instance) => {
  const turn = pingPong === undefined ? 0 : instance + pingPong;
  if (resource.kind === "sampler") return scene.samplers[resource.value];
  if (resource.kind === "buffer") {
    return { buffer: instanceAt(scene.buffers[resource.value], turn), offset, size: size || undefined };
  }
  const { texture, view } = partOf(scene, resource, turn, previous);
  return texture.createView(view);
};

/**
 * The instance of a group that a pass binds on that turn. An `auto` layout fits only its own pipeline, so a group
 * is built for each pipeline that uses it, and again for each swapped state of its feedback textures.
 * @param {Scene} scene
 * @param {number} id
 * @param {number} turn
 * @param {GPURenderPipeline | GPUComputePipeline} pipeline
 * @param {string} pipelineKey Tells that pipeline from every other.
 */
export const groupFor = (scene, id, turn, pipeline, pipelineKey) => {
  const { forms, groups } = scene;
  const { name, layout, group, pool, entries } = forms.groups[id];
  const instance = turn % pool;
  const swaps = entries.map(
    ({ resource }) =>
      resource.kind !== "buffer" && resource.kind !== "sampler" && Boolean(scene.swaps[textureIdOf(forms, resource)]),
  );
  const isExplicit = layout.kind === "bind-group-layout";
  const key = [id, instance, isExplicit ? "" : pipelineKey, swaps].join();
  if (!groups.has(key)) {
    scene.spendObjects(1 + entries.length);
    const descriptor = {
      label: name,
      layout: isExplicit ? scene.groupLayouts[layout.value] : pipeline.getBindGroupLayout(group),
      entries: entries.map((entry) => ({ ...entry, resource: resourceOf(scene, entry, instance) })),
    };
    groups.set(key, scene.device.createBindGroup(descriptor));
  }
  return groups.get(key);
};

/**
 * Has every group built again, as when one of its textures has been replaced.
 * @param {Scene} scene
 */
export const forgetGroups = ({ forms, groups, spendObjects }) => {
  // A key starts with its group's id.
  for (const key of groups.keys()) spendObjects(-1 - forms.groups[parseInt(key)].entries.length);
  groups.clear();
};
