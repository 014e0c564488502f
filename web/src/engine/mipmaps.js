// Fills a texture's mip levels, each from the one above it.

import code from "../../../format-spec/mipmaps.wgsl";
import { sharedPipeline } from "./shared-pipelines.js";
import { atLevel } from "./textures.js";

/** @import { Drawing } from "./engine.js" */

/** @typedef {{ group: GPUBindGroup, view: GPUTextureView, slice?: number }} Link Draws a layer or a slice of a level. */

/** @type {WeakMap<GPUTexture, Link[]>} */
const chains = new WeakMap();

/**
 * @param {GPUDevice} device
 * @param {GPURenderPipeline} pipeline
 * @param {GPUTexture} texture
 */
const chainOf = (device, pipeline, texture) => {
  const isVolume = texture.dimension === "3d";
  const layout = pipeline.getBindGroupLayout(0);
  /** @type {(level: number, layer: number) => GPUTextureView} */
  const viewOf = (baseMipLevel, layer) =>
    texture.createView({
      dimension: texture.dimension,
      baseMipLevel,
      mipLevelCount: 1,
      baseArrayLayer: isVolume ? 0 : layer,
    });
  /** @type {Link[]} */
  const links = [];
  for (let level = 1; level < texture.mipLevelCount; level++) {
    for (let layer = 0; layer < atLevel(texture.depthOrArrayLayers, isVolume ? level : 0); layer++) {
      const entries = [{ binding: isVolume ? 1 : 0, resource: viewOf(level - 1, layer) }];
      const group = device.createBindGroup({ layout, entries });
      links.push({ group, view: viewOf(level, layer), slice: isVolume ? layer : undefined });
    }
  }
  return links;
};

/**
 * @param {Drawing} drawing
 * @param {GPUTexture} texture
 */
export const generateMipmaps = (drawing, texture) => {
  const entryPoint = texture.dimension === "3d" ? "halve_volume" : "halve_plane";
  const pipeline = sharedPipeline(drawing.device, code, entryPoint, texture.format);
  const links = chains.get(texture) ?? chainOf(drawing.device, pipeline, texture);
  chains.set(texture, links);
  drawing.each(links, ({ group, view, slice }) => {
    const pass = drawing.encoder().beginRenderPass({
      colorAttachments: [{ view, depthSlice: slice, loadOp: "clear", storeOp: "store" }],
    });
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, group);
    pass.draw(3, 1, 0, slice);
    pass.end();
  });
};
