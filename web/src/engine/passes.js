// Encodes render and compute passes.

import { encodeDraw, setGroups, setRenderState } from "./draws.js";
import { ifPresent } from "./objects.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Drawing } from "./drawing.js" */

/**
 * @param {Drawing} drawing
 * @param {Schema.ComputePass} form
 */
export const encodeComputePass = (drawing, form) => {
  const { scene, canvas } = drawing;
  const pipeline = scene.pipelines.compute[form.pipeline];
  const pass = drawing.encoder().beginComputePass({ label: form.name });
  pass.setPipeline(pipeline);
  setGroups(pass, pipeline, form, drawing);
  drawing.each(form.commands, ({ kind, value }) => {
    if (kind === "dispatch-indirect") {
      pass.dispatchWorkgroupsIndirect(scene.resources.buffers[value.buffer][0], value.offset);
    } else {
      const { workgroups, tile } = value;
      const [x, y, z] =
        workgroups.kind === "count"
          ? workgroups.value
          : [Math.ceil(canvas.width / tile[0]), Math.ceil(canvas.height / tile[1])];
      pass.dispatchWorkgroups(x, y, z);
    }
  });
  pass.end();
};

/**
 * @param {Drawing} drawing
 * @param {Schema.RenderPass} form
 */
const beginRenderPass = (drawing, form) => {
  const { textures, querySets } = drawing.scene.resources;
  return drawing.encoder().beginRenderPass({
    label: form.name,
    colorAttachments: form.colorAttachments.map((color) => ({
      ...color,
      view: drawing.texture(color.view, drawing.turn).createView(),
      resolveTarget: ifPresent(color.resolveTarget, (surface) => drawing.texture(surface).createView()),
    })),
    depthStencilAttachment: ifPresent(form.depthStencilAttachment, (depth) => ({
      ...depth,
      view: textures[depth.view][0].createView(),
    })),
    occlusionQuerySet: ifPresent(form.occlusionQuerySet, (id) => querySets[id]),
    timestampWrites: ifPresent(form.timestampWrites, (writes) => ({ ...writes, querySet: querySets[writes.querySet] })),
  });
};

/**
 * The size of a pass's attachments, which is the same for all of them.
 * @param {Drawing} drawing
 * @param {Schema.RenderPass} form
 */
const attachmentSize = (drawing, { colorAttachments: [color], depthStencilAttachment: depth }) =>
  depth ? drawing.scene.resources.textures[depth.view][0] : drawing.texture(color.view);

/**
 * @param {Drawing} drawing
 * @param {Schema.RenderPass} form
 */
export const encodeRenderPass = (drawing, form) => {
  const { scene, bindings } = drawing;
  const pass = beginRenderPass(drawing, form);
  pass.setStencilReference(form.stencilReference);
  pass.setBlendConstant(form.blendConstant);
  if (form.viewport) {
    const [x, y, width, height, near = 0, far = 1] = form.viewport;
    pass.setViewport(x, y, width, height, near, far);
  }
  if (form.scissorRect) {
    const [x, y, width, height] = form.scissorRect;
    const bounds = attachmentSize(drawing, form);
    const [left, top] = [Math.min(x, bounds.width), Math.min(y, bounds.height)];
    pass.setScissorRect(left, top, Math.min(width, bounds.width - left), Math.min(height, bounds.height - top));
  }
  setRenderState(pass, form, drawing);
  drawing.each(form.commands, (command) => {
    if (command.kind === "occlusion-query") {
      pass.beginOcclusionQuery(command.value.queryIndex);
      drawing.each(command.value.draws, (draw) => encodeDraw(pass, draw, scene));
      pass.endOcclusionQuery();
    } else {
      encodeDraw(pass, command, scene);
    }
  });
  drawing.each(form.executeBundles, (id) => {
    // Firefox hands the stencil reference to the driver only once the pass itself has a pipeline that uses it.
    pass.setPipeline(scene.pipelines.render[scene.forms.bundles[id].pipeline]);
    pass.executeBundles([bindings.bundles[id]]);
  });
  pass.end();
};
