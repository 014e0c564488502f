// The optional part for WASM. Modules run in a worker, because only a worker can be stopped if a call never ends.

import { fail } from "./errors.js";
import { WASM_MEMORY } from "./format/constants.js";

/** @import { Inputs } from "./engine/inputs.js" */
/** @import { Argument, Bytes } from "./format/schema.js" */
/** @import { Open } from "./parts.js" */

/** @typedef {ReturnType<typeof createWasm>} Wasm */

/**
 * @typedef {object} Call
 * @property {number} file
 * @property {string | number} instance Calls with the same `file` and `instance` share their module's memory.
 * @property {string} [func] Returns the address of the result. Without it, the module is one that fills a buffer.
 * @property {Argument[]} [args]
 * @property {Inputs} [inputs] Those of the draw that makes the call, which its arguments may read.
 * @property {number} [start] Where the result is, if there is no `func`.
 * @property {number} returns The bytes in the result.
 */

/** How long a batch of calls may take. The native player's fuel lasts a browser well under a second. */
const SECONDS = 4;

/**
 * A call as the worker takes it, with a number for each argument.
 * @param {Call} call
 */
const resolveCall = ({ args = [], inputs, ...call }) => {
  const given = {
    "canvas-width": inputs?.width,
    "canvas-height": inputs?.height,
    "time-total": inputs?.time,
    "time-delta": inputs?.timeDelta,
  };
  return { ...call, args: args.map(({ kind, value }) => (kind === "number" ? value : given[kind])) };
};

/**
 * The whole of the worker's script, so it can use nothing else in this module. Its first message is the blobs.
 * @param {number} memoryLimit
 */
const serve = (memoryLimit) => {
  /** @type {Bytes[]} */
  let blobs;
  /** @type {Record<string, Record<string, any>>} Each instance's imports and exports. */
  const instances = {};
  /** @type {Record<string, number>} The bytes of memory that each was last seen to have. */
  const sizes = {};
  let spent = 0;

  /** @param {ReturnType<typeof resolveCall>} call */
  const run = ({ file, instance, func, args, start, returns }) => {
    const key = `${file} ${instance}`;
    if (!instances[key]) {
      const abort = () => {
        throw new Error("it called `abort`");
      };
      const env = { memory: new WebAssembly.Memory({ initial: 1 }), abort };
      instances[key] = { ...env, ...new WebAssembly.Instance(new WebAssembly.Module(blobs[file]), { env }).exports };
    }
    const members = instances[key];
    const address = func ? members[func](...args) : members.gen?.();
    const { buffer } = members[func ? "memory" : "m"];
    // A browser cannot be told to refuse `memory.grow`, so growth is charged to the budget afterwards.
    spent += buffer.byteLength - (sizes[key] ?? 0);
    sizes[key] = buffer.byteLength;
    if (spent > memoryLimit) throw new Error(`it passes the limit of ${memoryLimit} bytes of WASM memory`);
    return new Uint8Array(buffer, start ?? address, returns).slice();
  };

  onmessage = ({ data }) => {
    try {
      if (blobs) postMessage(data.map(run));
      else blobs = data;
    } catch (error) {
      postMessage(`${error}`);
    }
  };
};

/** @type {string | undefined} The URL of the worker's script. */
let script;

/**
 * The worker starts at the first call.
 * @param {Bytes[]} blobs
 */
const createWasm = (blobs) => {
  /** @type {Worker | undefined} */
  let worker;
  /** @type {((answer: Bytes[] | string) => void)[]} The batches under way. A string says why one failed. */
  const waiting = [];

  const start = () => {
    const started = new Worker((script ??= URL.createObjectURL(new Blob([`(${serve})(${WASM_MEMORY})`]))));
    started.onmessage = ({ data }) => waiting.shift()?.(data);
    started.onerror = () => waiting.shift()?.("the page's Content Security Policy needs `worker-src blob:`");
    started.postMessage(blobs);
    return started;
  };

  return {
    waiting,
    /** The batches under way give no results, rather than running out of time. */
    stop() {
      worker?.terminate();
      for (const resolve of waiting.splice(0)) resolve([]);
    },
    /**
     * Makes the calls in order, and gives their results.
     * @param {Call[]} calls
     */
    async run(calls) {
      if (calls.length === 0) return [];
      (worker ??= start()).postMessage(calls.map(resolveCall));
      /** @type {Bytes[] | string} */
      const answer = await new Promise((resolve) => {
        waiting.push(resolve);
        setTimeout(resolve, SECONDS * 1000, `it passes the limit of ${SECONDS} seconds`);
      });
      return typeof answer === "string" ? fail(`its WASM failed: ${answer}`) : answer;
    },
  };
};

/** @type {Open} */
export const open = ({ blobs }) => ({ createWasm: () => createWasm(blobs) });
