// Encodes render and compute passes.

import { groupFor } from "./groups.js";
import { ifPresent, instanceAt } from "./scene.js";
import { partExtent, partOf } from "./textures.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Drawing } from "./engine.js" */
/** @import { Part } from "./textures.js" */

/**
 * @param {Drawing} drawing
 * @param {Schema.Surface} surface
 * @returns {Part}
 */
export const surfacePart = (drawing, surface, turn = 0) =>
  surface.kind === "context-current-texture" ? { texture: drawing.canvas } : partOf(drawing, surface, turn);

/** @type {(part: Part) => GPUTextureView} A pass draws to one level of one layer. */
const attachment = ({ texture, view }) =>
  texture.createView({ ...view, dimension: "2d", mipLevelCount: 1, arrayLayerCount: 1 });

/**
 * @param {Drawing} drawing
 * @param {Schema.ComputePass} form
 */
export const encodeComputePass = (drawing, form) => {
  const pipeline = drawing.computePipelines[form.pipeline];
  const pass = drawing.encoder().beginComputePass({ label: form.name });
  pass.setPipeline(pipeline);
  form.bindGroups.forEach((id, slot) => {
    const turn = drawing.turn + (form.bindGroupsPoolOffsets[slot] ?? 0);
    pass.setBindGroup(slot, groupFor(drawing, id, turn, pipeline, `compute ${form.pipeline}`));
  });
  drawing.each(form.commands, ({ kind, value }) => {
    if (kind === "dispatch-indirect") {
      return pass.dispatchWorkgroupsIndirect(drawing.buffers[value.buffer][0], value.offset);
    }
    const { workgroups } = value;
    const tile = [...value.tile, value.tileDepth];
    /** @param {Part} part */
    const cover = (part) => partExtent(part).map((side, axis) => Math.ceil(side / tile[axis]));
    const [x, y, z] =
      workgroups.kind === "count"
        ? workgroups.value
        : cover(workgroups.kind === "canvas" ? { texture: drawing.canvas } : partOf(drawing, workgroups, 0));
    return pass.dispatchWorkgroups(x, y, z);
  });
  pass.end();
};

/**
 * Sets the pipeline, groups and buffers of a pass or a bundle.
 * @param {Drawing} drawing
 * @param {GPURenderPassEncoder} pass
 * @param {Pick<Schema.RenderPass, "bindGroups" | "vertexBuffers"> & Partial<Schema.RenderPass>} state
 * @param {number} turn
 */
const setState = (drawing, pass, state, turn) => {
  if (state.pipeline === undefined) return;
  const pipeline = drawing.renderPipelines[state.pipeline];
  pass.setPipeline(pipeline);
  state.bindGroups.forEach((id, slot) => {
    const groupTurn = turn + (state.bindGroupsPoolOffsets?.[slot] ?? 0);
    pass.setBindGroup(slot, groupFor(drawing, id, groupTurn, pipeline, `render ${state.pipeline}`));
  });
  state.vertexBuffers.forEach((id, slot) =>
    pass.setVertexBuffer(slot, instanceAt(drawing.buffers[id], turn + (state.vertexBuffersPoolOffsets?.[slot] ?? 0))),
  );
  ifPresent(state.indexBuffer, (id) =>
    pass.setIndexBuffer(drawing.buffers[id][0], drawing.forms.buffers[id].indexFormat),
  );
};

/**
 * @param {Drawing} drawing
 * @param {GPURenderPassEncoder} pass
 * @param {Schema.RenderCommand} command
 * @returns {undefined}
 */
const encodeCommand = (drawing, pass, { kind, value }) => {
  switch (kind) {
    case "draw":
      return pass.draw(value.vertexCount, value.instanceCount, value.firstVertex, value.firstInstance);
    case "draw-indexed":
      return pass.drawIndexed(
        value.indexCount,
        value.instanceCount,
        value.firstIndex,
        value.baseVertex,
        value.firstInstance,
      );
    case "draw-indirect":
      return pass.drawIndirect(drawing.buffers[value.buffer][0], value.offset);
    case "draw-indexed-indirect":
      return pass.drawIndexedIndirect(drawing.buffers[value.buffer][0], value.offset);
    case "occlusion-query":
      pass.beginOcclusionQuery(value.queryIndex);
      drawing.each(value.draws, (draw) => encodeCommand(drawing, pass, draw));
      return pass.endOcclusionQuery();
  }
};

/**
 * @param {Drawing} drawing
 * @param {Schema.RenderPass} form
 */
export const encodeRenderPass = (drawing, form) => {
  const { querySets, turn } = drawing;
  const colors = form.colorAttachments.map((color) => surfacePart(drawing, color.view, turn));
  const depth = form.depthStencilAttachment;
  const depthPart = depth && surfacePart(drawing, depth.view ?? { kind: "texture", value: depth.texture });
  const pass = drawing.encoder().beginRenderPass({
    label: form.name,
    colorAttachments: form.colorAttachments.map((color, slot) => ({
      ...color,
      view: attachment(colors[slot]),
      resolveTarget: ifPresent(color.resolveTarget, (surface) => attachment(surfacePart(drawing, surface))),
    })),
    depthStencilAttachment: depthPart && { ...depth, view: attachment(depthPart) },
    occlusionQuerySet: ifPresent(form.occlusionQuerySet, (id) => querySets[id][0]),
    timestampWrites: ifPresent(form.timestampWrites, (writes) => ({
      ...writes,
      querySet: querySets[writes.querySet][0],
    })),
  });
  pass.setStencilReference(form.stencilReference);
  pass.setBlendConstant(form.blendConstant);
  if (form.viewport) {
    const [x, y, width, height, near = 0, far = 1] = form.viewport;
    pass.setViewport(x, y, width, height, near, far);
  }
  if (form.scissorRect) {
    const [x, y, width, height] = form.scissorRect;
    // The attachments are all of one size.
    const [right, bottom] = partExtent(depthPart ?? colors[0]);
    const [left, top] = [Math.min(x, right), Math.min(y, bottom)];
    pass.setScissorRect(left, top, Math.min(width, right - left), Math.min(height, bottom - top));
  }
  setState(drawing, pass, form, turn);
  drawing.each(form.commands, (command) => encodeCommand(drawing, pass, command));
  // A bundle is encoded in place. It draws the same, it sees which picture of a texture with feedback is current,
  // and Firefox gives a real bundle no stencil reference.
  drawing.each(form.executeBundles, (id) => {
    const bundle = drawing.forms.bundles[id];
    setState(drawing, pass, bundle, 0);
    encodeCommand(drawing, pass, bundle.draw);
  });
  pass.end();
};
