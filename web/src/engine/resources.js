// Buffers, textures and query sets: what holds GPU memory, and what a resize does to it.

import { budget } from "../errors.js";
import { GPU_MEMORY, GPU_OBJECTS, POOL } from "../format/constants.js";
import { COPY_USAGE, gpuFormat } from "./scene.js";
import { canvasOf, extentOf, fullChain, overlap, texelBytes } from "./textures.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Scene, Size } from "./scene.js" */

/** @param {number} length */
export const checkPool = (length) => budget(POOL, "in a pool")(length);

/**
 * A buffer's usage. A checkpoint must be able to copy those that a program with state can write to.
 * @param {Scene} scene
 * @param {Schema.Buffer} form
 */
const bufferUsage = ({ isStateful }, { usage }) => {
  const { MAP_READ, MAP_WRITE, COPY_SRC, COPY_DST, STORAGE, QUERY_RESOLVE } = GPUBufferUsage;
  const isWritten = usage & (COPY_DST | STORAGE | QUERY_RESOLVE) && !(usage & (MAP_READ | MAP_WRITE));
  return isStateful && isWritten ? usage | COPY_SRC | COPY_DST : usage;
};

/**
 * @param {Scene} scene
 * @param {Schema.Texture} form
 * @param {number[]} size
 * @param {GPUTexture} [old] What it replaces, whose texels it keeps as far as they fit.
 */
const createTexture = ({ device, isStateful }, form, size, old) => {
  // WebGPU copies depth and multisampled textures only whole.
  const keepsTexels = form.size.kind === "canvas" && form.sampleCount === 1 && !/depth|stencil/.test(form.format);
  const longest = Math.max(size[0], size[1], form.dimension === "3d" ? size[2] : 1);
  const texture = device.createTexture({
    ...form,
    label: form.name,
    size,
    format: gpuFormat(form.format),
    viewFormats: form.viewFormats.map(gpuFormat),
    mipLevelCount: form.mipmaps && form.dimension !== "1d" ? fullChain(longest) : form.mipLevelCount,
    usage: form.usage | (keepsTexels || isStateful ? COPY_USAGE : 0),
  });
  if (old && keepsTexels) {
    const encoder = device.createCommandEncoder();
    for (let mipLevel = 0; mipLevel < Math.min(old.mipLevelCount, texture.mipLevelCount); mipLevel++) {
      const [from, to] = [old, texture].map((end) => ({ texture: end, mipLevel }));
      encoder.copyTextureToTexture(from, to, overlap(from, to));
    }
    device.queue.submit([encoder.finish()]);
  }
  return texture;
};

/**
 * Builds the resources for a canvas of that size, within the limits. A later call replaces those that follow it.
 * @param {Scene} scene
 * @param {Size} canvas
 * @param {(GPUAllowSharedBufferSource | undefined)[][]} contents What each instance of each buffer starts with.
 */
export const buildResources = (scene, canvas, contents) => {
  const { device, forms } = scene;
  const spendMemory = budget(GPU_MEMORY, "bytes of GPU memory");
  scene.spendObjects = budget(GPU_OBJECTS, "GPU objects");
  scene.groups.clear();
  scene.bytes = 0;

  /**
   * @template {{ destroy(): void }} T
   * @param {T[] | undefined} old
   * @param {{ length: number, bytes: number, followsCanvas: boolean }} pool
   * @param {(instance: number) => T} create
   */
  const buildPool = (old, { length, bytes, followsCanvas }, create) => {
    checkPool(length);
    scene.spendObjects(length);
    spendMemory(length * bytes);
    scene.bytes += length * bytes;
    if (old && !followsCanvas) return old;
    const pool = Array.from({ length }, (_, instance) => create(instance));
    old?.forEach((instance) => instance.destroy());
    return pool;
  };

  forms.querySets.forEach((form, id) => {
    scene.spendObjects(form.count);
    scene.querySets[id] ??= [device.createQuerySet({ ...form, label: form.name })];
  });
  forms.buffers.forEach((form, id) => {
    const [width, height] = canvasOf(forms, form, canvas);
    const size = form.size + form.perPixel * width * height;
    const old = scene.buffers[id];
    scene.buffers[id] = buildPool(
      old,
      { length: form.pool, bytes: size, followsCanvas: form.perPixel > 0 },
      (instance) => {
        const buffer = device.createBuffer({ ...form, label: form.name, size, usage: bufferUsage(scene, form) });
        const bytes = contents[id][instance];
        if (bytes && !old) device.queue.writeBuffer(buffer, 0, bytes);
        return buffer;
      },
    );
  });
  forms.textures.forEach((form, id) => {
    const size = extentOf(forms, form, canvas);
    const levels = form.mipmaps || form.mipLevelCount > 1 ? 4 / 3 : 1;
    const bytes = size[0] * size[1] * size[2] * levels * form.sampleCount * texelBytes(gpuFormat(form.format));
    const pool = { length: form.feedback ? 2 : form.pool, bytes, followsCanvas: form.size.kind === "canvas" };
    const old = scene.textures[id];
    scene.textures[id] = buildPool(old, pool, (instance) => createTexture(scene, form, size, old?.[instance]));
  });
};

/** @param {Scene} scene */
export const destroyResources = ({ buffers, textures, querySets, partBuffers, replacements }) =>
  [buffers, textures, querySets, partBuffers, ...replacements.values()]
    .flat(2)
    .forEach((resource) => resource.destroy());
