// Shows a texture of any kind, or reads one of its texels, with the shader that the native player uses.

import code from "../../../format-spec/inside.wgsl";
import { CANVAS_FORMAT } from "../../../web/src/engine/scene.js";
import { partExtent } from "../../../web/src/engine/textures.js";

/** @import { Part } from "../../../web/src/engine/textures.js" */

/**
 * @typedef {object} Source A picture that is ready for the shader.
 * @property {GPUTextureView} view
 * @property {number[]} size
 * @property {"f32" | "u32" | "i32"} scalar
 * @property {number} channels
 * @property {string} declarations Those that the shader leaves to its player.
 */

/** The four numbers of a texel. */
export const TEXEL_BYTES = 16;

/**
 * @param {Part} part Its texture must have the usage `TEXTURE_BINDING`.
 * @returns {Source}
 */
const sourceOf = (part) => {
  const { texture, view = {} } = part;
  const { dimension, sampleCount } = texture;
  const isDepth = texture.format.startsWith("depth");
  const format = view.format ?? texture.format;
  const scalar = /uint$|^stencil/.test(format) ? "u32" : format.endsWith("sint") ? "i32" : "f32";
  const channels =
    isDepth || format === "stencil8" ? 1 : new Set(/^[rgba\d]+/.exec(format)?.[0].match(/\D/g) ?? "rgba").size;
  const size = { "1d": "textureDimensions(source), 1, 1", "2d": "textureDimensions(source), 1" };
  return {
    view: texture.createView({
      ...view,
      dimension,
      format: isDepth ? undefined : format,
      aspect: isDepth ? "depth-only" : "all",
      mipLevelCount: 1,
      arrayLayerCount: 1,
    }),
    size: partExtent(part),
    scalar,
    channels,
    declarations: `
      alias Source = texture_${sampleCount > 1 ? "multisampled_" : ""}${dimension}<${scalar}>;
      const IS_FLOAT = ${scalar === "f32"};
      const IS_SIGNED = ${scalar !== "u32"};
      const IS_GREY = ${channels === 1};
      fn extent() -> vec3u { return vec3u(${dimension === "3d" ? "textureDimensions(source)" : size[dimension]}); }
      fn load(at: vec3u) -> vec4<${scalar}> {
        return textureLoad(source, at.${"xyz".slice(0, parseInt(dimension))}, 0);
      }`,
  };
};

/**
 * The numbers of a texel that `Lens.probe` has read.
 * @param {Source} source
 * @param {ArrayBuffer} bytes
 */
export const numbersOf = ({ scalar, channels }, bytes) => [
  ...new { f32: Float32Array, u32: Uint32Array, i32: Int32Array }[scalar](bytes, 0, channels),
];

export class Lens {
  #device;
  /** @type {Map<string, { show: GPURenderPipeline, probe: GPUComputePipeline }>} By a source's declarations. */
  #pipelines = new Map();
  #position;
  #texel;
  /** @type {Map<string, GPUTexture>} Copies of the textures that no shader may read, by their formats and sizes. */
  #copies = new Map();

  /** @param {GPUDevice} device */
  constructor(device) {
    const { COPY_SRC, COPY_DST, STORAGE } = GPUBufferUsage;
    this.#device = device;
    this.#position = device.createBuffer({ size: TEXEL_BYTES, usage: COPY_SRC | COPY_DST });
    this.#texel = device.createBuffer({ size: TEXEL_BYTES, usage: COPY_SRC | COPY_DST | STORAGE });
  }

  /**
   * Gives nothing for a picture that can be neither read nor copied.
   * @param {GPUCommandEncoder} encoder
   * @param {Part} part
   */
  focus(encoder, part) {
    const { TEXTURE_BINDING, COPY_SRC, COPY_DST } = GPUTextureUsage;
    const { texture, view } = part;
    if (texture.usage & TEXTURE_BINDING) return sourceOf(part);
    if (!(texture.usage & COPY_SRC) || texture.sampleCount > 1 || /depth|stencil/.test(texture.format))
      return undefined;

    const { dimension, format } = texture;
    const size = partExtent(part).slice(0, 2);
    const key = [dimension, format, size].join();
    const copy =
      this.#copies.get(key) ??
      this.#device.createTexture({ dimension, format, size, usage: TEXTURE_BINDING | COPY_DST });
    this.#copies.set(key, copy);
    const origin = [0, 0, view?.baseArrayLayer ?? 0];
    encoder.copyTextureToTexture({ texture, mipLevel: view?.baseMipLevel, origin }, { texture: copy }, size);
    return sourceOf({ texture: copy });
  }

  /**
   * Stretches a picture over `target`, with NaN and infinity in magenta. With no picture, that is black.
   * @param {GPUCommandEncoder} encoder
   * @param {Source | undefined} source
   * @param {GPUTexture} target
   */
  show(encoder, source, target) {
    const pass = encoder.beginRenderPass({
      colorAttachments: [{ view: target.createView(), loadOp: "clear", storeOp: "store" }],
    });
    if (source) {
      const pipeline = this.#pipelinesFor(source).show;
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, this.#group(pipeline, source));
      pass.draw(3);
    }
    pass.end();
  }

  /**
   * Copies one texel's numbers to the start of `destination`. Between two submits, calls must be for one texel.
   * @param {GPUCommandEncoder} encoder
   * @param {Source} source
   * @param {number[]} position
   * @param {GPUBuffer} destination
   */
  probe(encoder, source, position, destination) {
    this.#device.queue.writeBuffer(this.#position, 0, Uint32Array.from(position));
    encoder.copyBufferToBuffer(this.#position, 0, this.#texel, 0, TEXEL_BYTES);
    const pipeline = this.#pipelinesFor(source).probe;
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, this.#group(pipeline, source, { binding: 2, resource: { buffer: this.#texel } }));
    pass.dispatchWorkgroups(1);
    pass.end();
    encoder.copyBufferToBuffer(this.#texel, 0, destination, 0, TEXEL_BYTES);
  }

  /** Frees the copies that `focus` has made. The commands that use them must have been submitted. */
  dropCopies() {
    for (const copy of this.#copies.values()) copy.destroy();
    this.#copies.clear();
  }

  destroy() {
    this.dropCopies();
    this.#position.destroy();
    this.#texel.destroy();
  }

  /**
   * @param {GPUPipelineBase} pipeline
   * @param {Source} source
   * @param {...GPUBindGroupEntry} others
   */
  #group(pipeline, { view }, ...others) {
    const entries = [{ binding: 0, resource: view }, ...others];
    return this.#device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  }

  /** @param {Source} source */
  #pipelinesFor({ declarations }) {
    const known = this.#pipelines.get(declarations);
    if (known) return known;
    const module = this.#device.createShaderModule({ code: code + declarations });
    const fragment = { module, targets: [{ format: /** @type {GPUTextureFormat} */ (CANVAS_FORMAT) }] };
    const made = {
      show: this.#device.createRenderPipeline({ layout: "auto", vertex: { module }, fragment }),
      probe: this.#device.createComputePipeline({ layout: "auto", compute: { module, entryPoint: "probe" } }),
    };
    this.#pipelines.set(declarations, made);
    return made;
  }
}
