// The state and the draws that passes and bundles have in common.

import { instanceAt } from "./objects.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Bindings } from "./bindings.js" */
/** @import { Scene } from "./engine.js" */

/** @typedef {{ scene: Scene, bindings: Bindings, turn: number }} Turn The objects, and how far their pools have turned. */
/** @typedef {{ bindGroups: number[], bindGroupsPoolOffsets?: number[] }} GroupState */
/**
 * @typedef {GroupState & Pick<Schema.RenderPass, "pipeline" | "vertexBuffers" | "indexBuffer">
 *   & { vertexBuffersPoolOffsets?: number[] }} RenderState
 */

/**
 * @param {GPUBindingCommandsMixin} encoder
 * @param {GPURenderPipeline | GPUComputePipeline} pipeline
 * @param {GroupState} state
 * @param {Turn} turn
 */
export const setGroups = (encoder, pipeline, { bindGroups, bindGroupsPoolOffsets }, { bindings, turn }) =>
  bindGroups.forEach((id, slot) =>
    encoder.setBindGroup(slot, instanceAt(bindings.group(id, pipeline), turn + (bindGroupsPoolOffsets?.[slot] ?? 0))),
  );

/**
 * @param {GPURenderPassEncoder | GPURenderBundleEncoder} encoder
 * @param {RenderState} state
 * @param {Turn} at
 */
export const setRenderState = (encoder, state, at) => {
  if (state.pipeline === undefined) return;
  const { forms, pipelines, resources } = at.scene;
  const pipeline = pipelines.render[state.pipeline];
  encoder.setPipeline(pipeline);
  setGroups(encoder, pipeline, state, at);
  state.vertexBuffers.forEach((id, slot) => {
    const turn = at.turn + (state.vertexBuffersPoolOffsets?.[slot] ?? 0);
    encoder.setVertexBuffer(slot, instanceAt(resources.buffers[id], turn));
  });
  if (state.indexBuffer !== undefined) {
    encoder.setIndexBuffer(resources.buffers[state.indexBuffer][0], forms.buffers[state.indexBuffer].indexFormat);
  }
};

/**
 * @param {GPURenderCommandsMixin} encoder
 * @param {Schema.AnyDraw} draw
 * @param {Scene} scene
 * @returns {undefined}
 */
export const encodeDraw = (encoder, { kind, value }, { resources }) => {
  switch (kind) {
    case "draw":
      return encoder.draw(value.vertexCount, value.instanceCount, value.firstVertex, value.firstInstance);
    case "draw-indexed": {
      const { indexCount, instanceCount, firstIndex, baseVertex, firstInstance } = value;
      return encoder.drawIndexed(indexCount, instanceCount, firstIndex, baseVertex, firstInstance);
    }
    case "draw-indirect":
      return encoder.drawIndirect(resources.buffers[value.buffer][0], value.offset);
    case "draw-indexed-indirect":
      return encoder.drawIndexedIndirect(resources.buffers[value.buffer][0], value.offset);
  }
};
