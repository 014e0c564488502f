// The one device that all the players on a page share.
//
// It has every feature and the best limits of its adapter, so it suits any program that the adapter can run.

import { fail } from "./refuse.js";

/** @type {Promise<GPUDevice> | undefined} */
let shared;

const openDevice = async () => {
  const adapter = (await navigator.gpu?.requestAdapter()) ?? fail("no WebGPU");
  /** @type {any} */
  const requiredLimits = {};
  for (const name in adapter.limits) requiredLimits[name] = adapter.limits[/** @type {"maxBindGroups"} */ (name)];
  const device = await adapter.requestDevice({
    requiredLimits,
    requiredFeatures: /** @type {any} */ (adapter.features),
  });
  device.lost.then(() => (shared = undefined));
  return device;
};

/** The present device. Once it is lost, the next call opens another. */
export const getDevice = () => (shared ??= openDevice());
