// Draws the pictures that a player makes itself, with the shader that the format specifies.

import code from "../../../format-spec/pictures.wgsl";
import { sharedPipeline } from "./shared-pipelines.js";

/** @import { Drawing } from "./engine.js" */

/**
 * Begins a pass that clears the first level of `target` to zeros.
 * @param {Drawing} drawing
 * @param {GPUTexture} target
 */
const beginCleared = (drawing, target) =>
  drawing.encoder().beginRenderPass({
    colorAttachments: [{ view: target.createView({ mipLevelCount: 1 }), loadOp: "clear", storeOp: "store" }],
  });

/** @type {(drawing: Drawing, target: GPUTexture) => void} Fills the first level with zeros. */
export const erase = (drawing, target) => beginCleared(drawing, target).end();

/**
 * Covers the first level of `target`.
 * @param {Drawing} drawing
 * @param {"test_card" | "opaque" | "straighten"} entryPoint
 * @param {GPUTexture} target
 * @param {GPUTexture} [source] Of the target's size. Only the test card has none.
 */
export const paint = (drawing, entryPoint, target, source) => {
  const { device } = drawing;
  const pipeline = sharedPipeline(device, code, entryPoint, target.format);
  const pass = beginCleared(drawing, target);
  pass.setPipeline(pipeline);
  if (source) {
    const entries = [{ binding: 0, resource: source.createView() }];
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
  }
  pass.draw(3);
  pass.end();
};
