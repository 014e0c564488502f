// The one device that all the players on a page share.
//
// It has every feature and the best limits of its adapter, so it suits any program that the adapter can run.

import { fail } from "./errors.js";

/** @import { Forms } from "./format/schema.js" */

/** @type {Promise<GPUDevice> | undefined} */
let shared;

const openDevice = async () => {
  const adapter = (await navigator.gpu?.requestAdapter()) ?? fail("no WebGPU");
  /** @type {Record<string, number>} */
  const requiredLimits = {};
  for (const name in adapter.limits) requiredLimits[name] = Reflect.get(adapter.limits, name);
  const requiredFeatures = /** @type {Set<GPUFeatureName>} */ (adapter.features);
  return adapter.requestDevice({ requiredLimits, requiredFeatures });
};

/** The present device. Once it is lost, or has failed to open, the next call opens another. */
export const getDevice = () => {
  if (!shared) {
    const forget = () => (shared = undefined);
    shared = openDevice();
    shared.then((device) => device.lost.then(forget), forget);
  }
  return shared;
};

/** The optional part that makes up for Firefox's differences. No other browser needs it, and Firefox plays without. */
export const firefoxPart = () =>
  /Firefox/.test(navigator.userAgent) ? import("./pngine-firefox.js").catch(() => undefined) : undefined;

/** @type {GPUErrorFilter[]} */
const ERROR_FILTERS = ["validation", "out-of-memory"];

/**
 * Calls `work`, and rejects if the device refuses anything that it asked for.
 * @param {GPUDevice} device
 * @param {Forms} forms The program's.
 * @param {() => void} work
 */
export const checked = async (device, forms, work) => {
  for (const filter of ERROR_FILTERS) device.pushErrorScope(filter);
  let answers;
  try {
    work();
  } finally {
    // A lost device may refuse to answer, which is no fault of the program's.
    answers = ERROR_FILTERS.map(() => device.popErrorScope().catch(() => null));
  }
  for (const error of await Promise.all(answers)) {
    if (error) fail((await (await firefoxPart())?.shaderError(device, forms)) ?? error.message);
  }
};
