// Buffers, textures, views, samplers and query sets, and what a resize does to them.

import { gpuFormat, ifPresent, labelled } from "./objects.js";

/** @import { Program } from "../format/program.js" */
/** @import * as Schema from "../format/schema.js" */
/** @import { Allocator, Size } from "./objects.js" */
/** @import { Wasm } from "./wasm.js" */

/**
 * The bytes in a texel, from the name of its format. Packed and depth formats count as 4.
 * @param {GPUTextureFormat} format
 */
const texelBytes = (format) => {
  const [, channels, bits] = /^([rgba]+)(8|16|32)/.exec(format) ?? [];
  return channels ? (channels.length * Number(bits)) / 8 : 4;
};

/**
 * Whether a texture keeps its texels through a resize. WebGPU copies depth and multisampled textures only whole.
 * @param {Schema.Texture} form
 */
const keepsTexels = ({ size, sampleCount, format }) =>
  size.kind === "canvas" && sampleCount === 1 && !/depth|stencil/.test(format);

/**
 * Copies the part of a level that two textures have in common.
 * @param {GPUCommandEncoder} encoder
 * @param {GPUTexture} from
 * @param {GPUTexture} to
 */
export const copyOverlap = (encoder, from, to, mipLevel = 0) => {
  const size = [Math.min(from.width, to.width), Math.min(from.height, to.height)];
  encoder.copyTextureToTexture(
    { texture: from, mipLevel },
    { texture: to, mipLevel },
    size.map((side) => Math.max(side >> mipLevel, 1)),
  );
};

/** Each list is indexed by its forms' ids. Buffers and textures are pools. */
export class Resources {
  /** @type {GPUTexture[][]} Empty until the first `resize`. */
  textures = [];
  /** @type {GPUTextureView[]} */
  views = [];

  #device;
  #forms;
  #allocator;

  /**
   * @param {GPUDevice} device
   * @param {Program} program
   * @param {Allocator} allocator
   * @param {Wasm} wasm
   */
  constructor(device, { forms, blobs }, allocator, wasm) {
    this.#device = device;
    this.#forms = forms;
    this.#allocator = allocator;

    /** @param {Schema.Data} data */
    const contentsOf = (data) => (data.wasm ? wasm.data(data.wasm) : ifPresent(data.file, (id) => blobs[id].buffer));

    this.buffers = forms.buffers.map((form) => {
      const pool = allocator.pool(form.pool, { bytes: form.size }, () => device.createBuffer(labelled(form)));
      const generated = ifPresent(form.file, (file) => wasm.generate(file, form));
      for (const buffer of pool) {
        const contents = generated ?? ifPresent(form.data, (id) => contentsOf(forms.data[id]));
        if (contents) device.queue.writeBuffer(buffer, 0, contents);
      }
      return pool;
    });
    this.samplers = forms.samplers.map((form) => device.createSampler(labelled(form)));
    this.querySets = forms.querySets.map(
      (form) => allocator.pool(1, { objects: form.count }, () => device.createQuerySet(labelled(form)))[0],
    );
  }

  /**
   * Makes the textures for a canvas of that size. Those that follow the canvas keep the texels that still fit.
   * @param {Size} canvas
   */
  resize(canvas) {
    this.#forms.textures.forEach((form, id) => {
      const old = this.textures[id];
      if (old && form.size.kind !== "canvas") return;
      const destroyOld = old && this.#allocator.release(old);
      try {
        this.textures[id] = this.#createTextures(form, canvas);
        if (old && keepsTexels(form)) this.#copyPool(old, this.textures[id]);
      } finally {
        destroyOld?.();
      }
    });
    this.views = this.#forms.views.map((form) =>
      this.textures[form.texture][0].createView({ ...labelled(form), format: ifPresent(form.format, gpuFormat) }),
    );
  }

  /**
   * @param {Schema.TextureSize} size
   * @param {Size} canvas
   */
  #extent({ kind, value }, canvas) {
    switch (kind) {
      case "canvas":
        return canvas;
      case "extent":
        return value;
      case "image":
        return [this.#forms.images[value].width, this.#forms.images[value].height];
    }
  }

  /**
   * @param {Schema.Texture} form
   * @param {Size} canvas
   */
  #createTextures(form, canvas) {
    const size = this.#extent(form.size, canvas);
    const format = gpuFormat(form.format);
    const texels = size.reduce((product, side) => product * side, form.mipLevelCount > 1 ? 4 / 3 : 1);
    return this.#allocator.pool(form.pool, { bytes: texels * texelBytes(format) * form.sampleCount }, () =>
      this.#device.createTexture({
        ...labelled(form),
        size,
        format,
        viewFormats: form.viewFormats.map(gpuFormat),
        usage: form.usage | (keepsTexels(form) ? GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST : 0),
      }),
    );
  }

  /**
   * @param {GPUTexture[]} from
   * @param {GPUTexture[]} to
   */
  #copyPool(from, to) {
    const encoder = this.#device.createCommandEncoder();
    from.forEach((old, instance) => {
      const levels = Math.min(old.mipLevelCount, to[instance].mipLevelCount);
      for (let level = 0; level < levels; level++) copyOverlap(encoder, old, to[instance], level);
    });
    this.#device.queue.submit([encoder.finish()]);
  }
}
