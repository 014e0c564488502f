// The one device that all the players on a page share.
//
// It has every feature and the best limits of its adapter, so it suits any program that the adapter can run.

import { fail } from "./errors.js";
import { explainRefusal } from "./refusal.js";

/** @import { Forms } from "./format/schema.js" */

export const NO_WEBGPU = "no WebGPU";

/** @type {Promise<GPUDevice> | undefined} */
let shared;

/** @type {Set<() => void>} A listener on the device itself could not be removed, and would keep its player for ever. */
export const lossListeners = new Set();

const openDevice = async () => {
  const adapter = (await navigator.gpu?.requestAdapter()) ?? fail(NO_WEBGPU);
  /** @type {Record<string, number>} */
  const requiredLimits = {};
  for (const name in adapter.limits) requiredLimits[name] = Reflect.get(adapter.limits, name);
  const requiredFeatures = /** @type {GPUFeatureName[]} */ ([...adapter.features]);
  return adapter.requestDevice({ requiredLimits, requiredFeatures });
};

/** The present device. Once it is lost, or has failed to open, the next call opens another. */
export const getDevice = () => {
  if (!shared) {
    const forget = () => (shared = undefined);
    shared = openDevice();
    shared.then(async (device) => {
      await device.lost;
      forget();
      lossListeners.forEach((listener) => listener());
    }, forget);
  }
  return shared;
};

/** @type {GPUErrorFilter[]} */
const ERROR_FILTERS = ["validation", "out-of-memory", "internal"];

/**
 * Calls `work`, and rejects if the device refuses anything that it asked for.
 * @param {GPUDevice} device
 * @param {Forms} forms The program's.
 * @param {() => void} work
 */
export const checked = async (device, forms, work) => {
  for (const filter of ERROR_FILTERS) device.pushErrorScope(filter);
  /** @type {unknown} WebGPU throws at once for a few faults, such as a texture format whose feature it lacks. */
  let thrown;
  try {
    work();
  } catch (error) {
    thrown = error;
  }
  // A lost device may refuse to answer, which is no fault of the program's.
  const answers = await Promise.all(ERROR_FILTERS.map(() => device.popErrorScope().catch(() => null)));
  if (thrown && !(thrown instanceof TypeError)) throw thrown;
  const refusal = /** @type {TypeError | undefined} */ (thrown) ?? answers.find((answer) => answer);
  if (refusal) fail(await explainRefusal(device, forms, refusal.message));
};
