// Saves what a program holds on the GPU, so that a draw can be undone.

import { atLevel } from "./textures.js";

/** @import { Drawing } from "./engine.js" */

/** @typedef {(encoder: GPUCommandEncoder) => void} Copy */

/** @type {(from: GPUBuffer, to: GPUBuffer) => Copy} */
const bufferCopy = (from, to) => (encoder) => encoder.copyBufferToBuffer(from, 0, to, 0, from.size - (from.size % 4));

/** @type {(from: GPUTexture, to: GPUTexture) => Copy} */
const textureCopy = (from, to) => (encoder) => {
  for (let mipLevel = 0; mipLevel < from.mipLevelCount; mipLevel++) {
    const depth = atLevel(from.depthOrArrayLayers, from.dimension === "3d" ? mipLevel : 0);
    const size = [atLevel(from.width, mipLevel), atLevel(from.height, mipLevel), depth];
    encoder.copyTextureToTexture({ texture: from, mipLevel }, { texture: to, mipLevel }, size);
  }
};

/**
 * Encodes copies of the buffers and textures of a program that carries state from draw to draw. `restore` encodes the
 * copies back, and `free` is for once those have been submitted.
 * @param {Drawing} drawing
 */
export const saveCheckpoint = (drawing) => {
  const { device, buffers, textures, swaps, isStateful } = drawing;
  /** @type {(GPUBuffer | GPUTexture)[]} */
  const copies = [];
  /** @type {Copy[]} */
  const restores = [];
  if (isStateful) {
    const usage = GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST;
    for (const buffer of buffers.flat().filter((each) => (each.usage & usage) === usage)) {
      const copy = device.createBuffer({ size: buffer.size, usage });
      bufferCopy(buffer, copy)(drawing.encoder());
      copies.push(copy);
      restores.push(bufferCopy(copy, buffer));
    }
    for (const texture of textures.flat()) {
      const { format, dimension, mipLevelCount, sampleCount } = texture;
      const copy = device.createTexture({
        size: texture,
        format,
        dimension,
        mipLevelCount,
        sampleCount,
        usage: texture.usage,
      });
      textureCopy(texture, copy)(drawing.encoder());
      copies.push(copy);
      restores.push(textureCopy(copy, texture));
    }
  }
  const [oldTextures, oldSwaps] = [textures.map((pool) => [...pool]), [...swaps]];

  return {
    restore() {
      for (const copy of restores) copy(drawing.encoder());
      // A swap reorders these lists in place.
      textures.splice(0, textures.length, ...oldTextures);
      swaps.splice(0, swaps.length, ...oldSwaps);
    },
    free: () => copies.forEach((copy) => copy.destroy()),
  };
};
