// What the modules that build GPU objects have in common.

import { budget } from "../errors.js";
import { GPU_MEMORY, GPU_OBJECTS, POOL } from "../format/constants.js";

/** @import { TextureFormat } from "../format/schema.js" */

/** @typedef {[width: number, height: number]} Size */

/** The canvas's format on every device, so that a program's bytes mean the same everywhere. */
export const CANVAS_FORMAT = "bgra8unorm";

/** @param {TextureFormat} format */
export const gpuFormat = (format) => (format === "preferred-canvas-format" ? CANVAS_FORMAT : format);

/** @type {<T>(pool: T[], turn: number) => T} A pool's instances are used in rotation. */
export const instanceAt = (pool, turn) => pool[turn % pool.length];

/** @type {<T, R>(value: T | undefined, convert: (value: T) => R) => R | undefined} */
export const ifPresent = (value, convert) => (value === undefined ? undefined : convert(value));

/** @type {<T extends { name: string }>(form: T) => T & { label: string }} A form as the start of a descriptor. */
export const labelled = (form) => ({ ...form, label: form.name });

/** @typedef {{ objects: number, bytes: number }} Cost */

/** Makes a program's pools within the limits, and destroys them. */
export class Allocator {
  #spendObjects = budget(GPU_OBJECTS, "GPU objects");
  #spendMemory = budget(GPU_MEMORY, "bytes of GPU memory");
  /** @type {Map<(GPUObjectBase & { destroy?(): void })[], Cost>} */
  #pools = new Map();

  /**
   * @template {GPUObjectBase} T
   * @param {number} length
   * @param {Partial<Cost>} cost Of one instance.
   * @param {(instance: number) => T} create
   */
  pool(length, { objects = 1, bytes = 0 }, create) {
    budget(POOL, "in a pool")(length);
    this.#spendObjects(objects * length);
    this.#spendMemory(bytes * length);
    /** @type {T[]} */
    const pool = [];
    this.#pools.set(pool, { objects, bytes });
    while (pool.length < length) pool.push(create(pool.length));
    return pool;
  }

  /**
   * Takes a pool off the books, and returns a function that destroys it.
   * @param {(GPUObjectBase & { destroy?(): void })[]} pool
   */
  release(pool) {
    const { objects, bytes } = /** @type {Cost} */ (this.#pools.get(pool));
    this.#pools.delete(pool);
    this.#spendObjects(-objects * pool.length);
    this.#spendMemory(-bytes * pool.length);
    return () => pool.forEach((instance) => instance.destroy?.());
  }

  destroyAll() {
    for (const pool of this.#pools.keys()) this.release(pool)();
  }
}
