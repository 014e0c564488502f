// Times the passes of one draw, with timestamp queries.

import { createReadback, readOnce } from "./readback.js";

/** @import { Pass } from "./passes.js" */

/** The most that WebGPU allows in a set. Each run of a pass takes two. */
const QUERIES = 4096;
const QUERY_BYTES = 8;

export class Stopwatch {
  #querySet;
  #resolved;
  /** @type {Pass[]} The pass of each run so far. */
  #runs = [];

  /** @param {GPUDevice} device It must have the feature `timestamp-query`. */
  constructor(device) {
    const { QUERY_RESOLVE, COPY_SRC } = GPUBufferUsage;
    this.#querySet = device.createQuerySet({ type: "timestamp", count: QUERIES });
    this.#resolved = device.createBuffer({ size: QUERIES * QUERY_BYTES, usage: QUERY_RESOLVE | COPY_SRC });
  }

  /**
   * Gives the `timestampWrites` for a run of that pass, while there are queries left.
   * @param {Pass} pass
   */
  time(pass) {
    const index = (this.#runs.push(pass) - 1) * 2;
    if (index >= QUERIES) return undefined;
    return { querySet: this.#querySet, beginningOfPassWriteIndex: index, endOfPassWriteIndex: index + 1 };
  }

  /**
   * Ends a draw. Once that has been submitted, the result gives the milliseconds of all the runs of each pass.
   * @param {GPUDevice} device
   * @param {GPUCommandEncoder} encoder
   */
  finish(device, encoder) {
    const runs = this.#runs.splice(0);
    const count = Math.min(runs.length * 2, QUERIES);
    const readback = createReadback(device, count * QUERY_BYTES);
    encoder.resolveQuerySet(this.#querySet, 0, count, this.#resolved, 0);
    encoder.copyBufferToBuffer(this.#resolved, 0, readback, 0, readback.size);
    return async () => {
      const stamps = new BigUint64Array(await readOnce(readback));
      /** @type {Map<Pass, number>} */
      const times = new Map();
      runs.forEach((pass, run) => {
        // Part of a pass's time would mislead, so one with a run that had no queries has none.
        if (run * 2 >= count) times.delete(pass);
        else times.set(pass, (times.get(pass) ?? 0) + Math.max(Number(stamps[run * 2 + 1] - stamps[run * 2]), 0) / 1e6);
      });
      return times;
    };
  }

  destroy() {
    this.#querySet.destroy();
    this.#resolved.destroy();
  }
}
