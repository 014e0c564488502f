// Encodes render and compute passes.

import { groupFor } from "./groups.js";
import { ifPresent, instanceAt } from "./scene.js";
import { partExtent, partOf, surfacePart } from "./textures.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Drawing } from "./engine.js" */
/** @import { Part } from "./textures.js" */

/** @type {(part: Part) => GPUTextureView} A pass draws to one level of one layer, or of a volume. */
const attachment = ({ texture, view }) =>
  texture.createView({ ...view, dimension: texture.dimension, mipLevelCount: 1, arrayLayerCount: 1 });

/** @type {(drawing: Drawing, form: Schema.RenderPass | Schema.ComputePass) => GPURenderPassTimestampWrites | undefined} */
const timestampWrites = ({ querySets }, form) =>
  ifPresent(form.timestampWrites, (writes) => ({ ...writes, querySet: querySets[writes.querySet][0] }));

/**
 * @param {Drawing} drawing
 * @param {GPUBindingCommandsMixin} pass
 * @param {Pick<Schema.SetCompute, "bindGroups" | "dynamicOffsets"> & Partial<Schema.SetCompute>} state
 * @param {number} turn
 * @param {GPURenderPipeline | GPUComputePipeline} pipeline
 * @param {string} pipelineKey
 */
const setGroups = (drawing, pass, state, turn, pipeline, pipelineKey) =>
  drawing.each(state.bindGroups, (id, slot) => {
    const group = groupFor(drawing, id, turn + (state.bindGroupsPoolOffsets?.[slot] ?? 0), pipeline, pipelineKey);
    pass.setBindGroup(slot, group, state.dynamicOffsets[slot]);
  });

/**
 * @param {Drawing} drawing
 * @param {Schema.ComputePass} form
 */
export const encodeComputePass = (drawing, form) => {
  const pass = drawing
    .encoder()
    .beginComputePass({ label: form.name, timestampWrites: timestampWrites(drawing, form) });
  /** @param {Schema.SetCompute} state */
  const setState = (state) => {
    const pipeline = drawing.computePipelines[state.pipeline];
    pass.setPipeline(pipeline);
    setGroups(drawing, pass, state, drawing.inputs.frame, pipeline, `compute ${state.pipeline}`);
  };
  setState(form);
  drawing.each(form.commands, ({ kind, value }) => {
    if (kind === "set") return setState(value);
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
 * Sets whatever state a pass, a bundle or a `set` has.
 * @param {Drawing} drawing
 * @param {GPURenderPassEncoder} pass
 * @param {Schema.SetRender | (Schema.Bundle & Partial<Schema.SetRender>)} state
 * @param {number} turn
 * @param {number[]} extent The width and height of the attachments.
 */
const setState = (drawing, pass, state, turn, [right, bottom]) => {
  const { viewport, viewportShare, scissorRect } = state;
  ifPresent(state.stencilReference, (reference) => pass.setStencilReference(reference));
  ifPresent(state.blendConstant, (color) => pass.setBlendConstant(color));
  if (viewport) {
    const [x, y, width, height, near = 0, far = 1] = viewport;
    pass.setViewport(x, y, width, height, near, far);
  }
  if (viewportShare) {
    const [x, y, width, height, near = 0, far = 1] = viewportShare;
    const [left, top] = [Math.round(x * right), Math.round(y * bottom)];
    pass.setViewport(
      left,
      top,
      Math.round((x + width) * right) - left,
      Math.round((y + height) * bottom) - top,
      near,
      far,
    );
  }
  if (scissorRect) {
    const [x, y, width, height] = scissorRect;
    const [left, top] = [Math.min(x, right), Math.min(y, bottom)];
    pass.setScissorRect(left, top, Math.min(width, right - left), Math.min(height, bottom - top));
  }
  if (state.pipeline === undefined) return;
  const pipeline = drawing.renderPipelines[state.pipeline];
  pass.setPipeline(pipeline);
  setGroups(drawing, pass, state, turn, pipeline, `render ${state.pipeline}`);
  drawing.each(state.vertexBuffers, (id, slot) => {
    const buffer = instanceAt(drawing.buffers[id], turn + (state.vertexBuffersPoolOffsets?.[slot] ?? 0));
    pass.setVertexBuffer(slot, buffer, state.vertexBufferOffsets[slot]);
  });
  ifPresent(state.indexBuffer, (id) =>
    pass.setIndexBuffer(drawing.buffers[id][0], drawing.forms.buffers[id].indexFormat, state.indexBufferOffset),
  );
};

/**
 * @param {Drawing} drawing
 * @param {GPURenderPassEncoder} pass
 * @param {Exclude<Schema.RenderCommand, { kind: "set" }>} command
 * @returns {undefined}
 */
const encodeDraw = (drawing, pass, { kind, value }) => {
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
      drawing.each(value.draws, (draw) => encodeDraw(drawing, pass, draw));
      return pass.endOcclusionQuery();
  }
};

/**
 * @param {Drawing} drawing
 * @param {Schema.RenderPass} form
 */
export const encodeRenderPass = (drawing, form) => {
  const { querySets } = drawing;
  const turn = drawing.inputs.frame;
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
    timestampWrites: timestampWrites(drawing, form),
  });
  // The attachments are all of one size.
  const extent = partExtent(depthPart ?? colors[0]);
  /** @type {(state: Parameters<typeof setState>[2], commands: Schema.RenderCommand[], turn: number) => void} */
  const encode = (state, commands, poolTurn) => {
    setState(drawing, pass, state, poolTurn, extent);
    drawing.each(commands, (command) =>
      command.kind === "set"
        ? setState(drawing, pass, command.value, poolTurn, extent)
        : encodeDraw(drawing, pass, command),
    );
  };
  encode(form, form.commands, turn);
  // A bundle is encoded in place. It draws the same, it sees which picture of a texture with feedback is current,
  // and Firefox gives a real bundle no stencil reference.
  drawing.each(form.executeBundles, (id) => {
    const bundle = drawing.forms.bundles[id];
    encode(bundle, bundle.commands.length ? bundle.commands : [bundle.draw], 0);
  });
  pass.end();
};
