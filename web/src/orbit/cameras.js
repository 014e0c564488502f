// Moves a program's orbit cameras, between draws.
//
// A camera's shader adds `pointer-inputs` to a state of its own. Running it with made-up inputs moves it with no draw,
// so it turns while the program is paused, and the program's other shaders still see only the real pointer.

import { groupFor } from "../engine/groups.js";
import { INPUT_LAYOUTS } from "../format/layouts.js";
import { ORBIT_SIZES, orbitGroups } from "../format/orbits.js";

/** @import { Scene } from "../engine/scene.js" */
/** @import * as Schema from "../format/schema.js" */

/**
 * @typedef {object} Camera
 * @property {number} pipeline The id of its compute pipeline.
 * @property {number} state That of its state's buffer.
 * @property {number} [keys] That of the bind group which has its keyed uniforms, if it has keys.
 */

/** @typedef {[right: number, down: number, out: number]} Move A drag, in heights of the canvas, and a zoom, in powers of two. */

/** The notches of the wheel that double a camera's distance, and how often its shader lets that be doubled or halved. */
export const NOTCHES_TO_DOUBLE = 5;
export const MOST_DOUBLINGS = 5;

/**
 * Finds the cameras, and changes `forms` so that they no longer read the pointer by themselves.
 * @param {Schema.Forms} forms
 * @returns {Camera[]}
 */
export const takeCameras = (forms) => {
  const actions = forms.queues.flatMap((queue) => queue.actions);
  /** @type {(buffer: number, input: string) => boolean} */
  const holds = (buffer, input) =>
    actions.some(({ kind, value }) => kind === "write-buffer" && value.buffer === buffer && value.data.kind === input);

  return orbitGroups(forms).flatMap(({ layout, entries }) => {
    const [matrices, frame, pointer, state] = entries.map(({ resource }) => resource.value);
    // An author's own group may happen to have buffers of the same sizes.
    const { STORAGE, UNIFORM, COPY_DST } = GPUBufferUsage;
    if (forms.buffers[matrices].usage !== (UNIFORM | STORAGE) || forms.buffers[state].usage !== STORAGE) return [];
    if (!holds(frame, "frame-inputs") || !holds(pointer, "pointer-inputs")) return [];
    // Nothing writes to this copy, so it is a pointer at rest.
    entries[2].resource.value = forms.buffers.push({ ...forms.buffers[pointer] }) - 1;
    forms.buffers[state].usage |= COPY_DST;
    const pass = forms.computePasses.find(({ pipeline }) => pipeline === layout.value);
    return { pipeline: layout.value, state, keys: pass?.bindGroups[1] };
  });
};

/** @type {(word: keyof Schema.Inputs, fields: Record<string, number>) => Float32Array<ArrayBuffer>} The rest are 0. */
const inputOf = (word, fields) => Float32Array.from(Object.keys(INPUT_LAYOUTS[word]), (name) => fields[name] ?? 0);

/**
 * Readies the cameras of a scene that has been built.
 * @param {Scene} scene
 * @param {Camera[]} cameras
 */
export const connectCameras = (scene, cameras) => {
  const { device, buffers, computePipelines, partBuffers } = scene;
  const { STORAGE, UNIFORM, COPY_DST } = GPUBufferUsage;
  // The matrices are thrown away. The next draw works out the real ones, and so sees that the camera has moved.
  const [matrices, frame, pointer] = [STORAGE, UNIFORM | COPY_DST, UNIFORM | COPY_DST].map((usage, binding) =>
    device.createBuffer({ size: ORBIT_SIZES[binding], usage }),
  );
  partBuffers.push(matrices, frame, pointer);
  device.queue.writeBuffer(frame, 0, inputOf("frame-inputs", { aspect: 1 }));

  return {
    /** @param {Move} move */
    move([dx, dy, out]) {
      const scrollY = out * NOTCHES_TO_DOUBLE;
      device.queue.writeBuffer(pointer, 0, inputOf("pointer-inputs", { dx, dy, scrollY, buttons: 1 }));
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      for (const camera of cameras) {
        const pipeline = computePipelines[camera.pipeline];
        const bound = [matrices, frame, pointer, buffers[camera.state][0]];
        const entries = bound.map((buffer, binding) => ({ binding, resource: { buffer } }));
        pass.setPipeline(pipeline);
        pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
        if (camera.keys !== undefined) {
          pass.setBindGroup(1, groupFor(scene, camera.keys, 0, pipeline, `compute ${camera.pipeline}`));
        }
        pass.dispatchWorkgroups(1);
      }
      pass.end();
      device.queue.submit([encoder.finish()]);
    },

    reset() {
      for (const { state } of cameras) device.queue.writeBuffer(buffers[state][0], 0, new Float32Array(4));
    },
  };
};
