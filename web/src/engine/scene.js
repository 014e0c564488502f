// A program and the GPU objects that have been built from it, which the other modules of the engine share.

import { budget } from "../errors.js";
import { GPU_OBJECTS } from "../format/constants.js";

/** @import { Program } from "../format/program.js" */
/** @import * as Schema from "../format/schema.js" */

/** @typedef {{ width: number, height: number }} Size */

/** @typedef {{ canvas?: Schema.Texture }} Placed A form of a layer's, once the part for layers has given it its canvas. */

/**
 * Each list is indexed by its forms' ids. A list of lists holds pools, with an object for each instance.
 * @typedef {ReturnType<typeof emptyScene>} Scene
 */

/**
 * @param {GPUDevice} device
 * @param {Program} program
 */
export const emptyScene = (device, program) => ({
  ...program,
  device,
  /** Whether a draw may see what the one before it left. */
  isStateful: program.forms.frames[0].stateful,
  /** @type {GPUBindGroupLayout[]} */
  groupLayouts: [],
  /** @type {GPURenderPipeline[]} */
  renderPipelines: [],
  /** @type {GPUComputePipeline[]} */
  computePipelines: [],
  /** @type {GPUSampler[]} */
  samplers: [],
  /** @type {GPUQuerySet[][]} */
  querySets: [],
  /** @type {GPUBuffer[][]} */
  buffers: [],
  /** @type {GPUTexture[][]} A texture with feedback has its current picture first. */
  textures: [],
  /** @type {Map<number, GPUTexture>} What shaders read in place of each input that the page has replaced. */
  replacements: new Map(),
  /** @type {GPUBuffer[]} Those that optional parts have made, which are destroyed with the rest. */
  partBuffers: [],
  /** The GPU memory that its buffers and textures take. */
  bytes: 0,
  /** @type {boolean[]} Whether each texture's two pictures have changed places. */
  swaps: [],
  /** @type {Map<string, GPUBindGroup>} Built as passes ask for them, and forgotten by a resize. */
  groups: new Map(),
  spendObjects: budget(GPU_OBJECTS, "GPU objects"),
});

/** The canvas's format on every device, so that a program's bytes mean the same everywhere. */
export const CANVAS_FORMAT = "bgra8unorm";

/** `GPUTextureUsage`'s `COPY_SRC` and `COPY_DST`. */
export const COPY_USAGE = 0x01 | 0x02;

/** The canvas is also a `RENDER_ATTACHMENT`. */
export const CANVAS_USAGE = COPY_USAGE | 0x10;

/** @param {Schema.TextureFormat} format */
export const gpuFormat = (format) => (format === "preferred-canvas-format" ? CANVAS_FORMAT : format);

/** @type {<T>(pool: T[], turn: number) => T} A pool's instances are used in rotation. */
export const instanceAt = (pool, turn) => pool[turn % pool.length];

/** @type {<T, R>(value: T | undefined, convert: (value: T) => R) => R | undefined} */
export const ifPresent = (value, convert) => (value === undefined ? undefined : convert(value));
