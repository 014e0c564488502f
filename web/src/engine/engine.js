// Runs a program on a device: the twin of the crate's src/engine/, and like it an interpreter with no policy.
//
// The device checks WebGPU's own rules, under the caller's error scopes.

import { fail } from "../errors.js";
import { Bindings } from "./bindings.js";
import { Drawing } from "./drawing.js";
import { runFrame } from "./frame.js";
import { Allocator, CANVAS_FORMAT } from "./objects.js";
import { createPipelines } from "./pipelines.js";
import { Resources } from "./resources.js";
import { uniformWrites } from "./uniforms.js";
import { Wasm } from "./wasm.js";

/** @import { Program } from "../format/program.js" */
/** @import { Inputs } from "./inputs.js" */
/** @import { Pipelines } from "./pipelines.js" */
/** @import { Assignment } from "./uniforms.js" */

/**
 * @typedef {Program & {
 *   device: GPUDevice, allocator: Allocator, wasm: Wasm, pipelines: Pipelines, resources: Resources
 * }} Scene A program, and what has been built from it.
 */

export class Engine {
  /** @type {Scene} */
  #scene;
  #context;
  /** @type {Bindings | undefined} */
  #bindings;
  /** @type {Drawing | undefined} */
  #previous;

  /**
   * @param {GPUDevice} device
   * @param {GPUCanvasContext} context
   * @param {Program} program
   */
  constructor(device, context, program) {
    const allocator = new Allocator();
    const wasm = new Wasm(program.blobs);
    try {
      const pipelines = createPipelines(device, program.forms);
      const resources = new Resources(device, program, allocator, wasm);
      this.#scene = { ...program, device, allocator, wasm, pipelines, resources };
    } catch (error) {
      allocator.destroyAll();
      throw error;
    }
    this.#context = context;
  }

  /** @param {Assignment} assignment */
  set(assignment) {
    const { device, forms, resources } = this.#scene;
    for (const { buffer, offset, words } of uniformWrites(forms.uniforms, assignment)) {
      device.queue.writeBuffer(resources.buffers[buffer][0], offset, words);
    }
  }

  /**
   * Runs the first frame once, at the size that the canvas has now.
   * @param {Pick<Inputs, "time" | "pointer">} given
   */
  draw(given) {
    const scene = this.#scene;
    const frame = scene.forms.frames[0] ?? fail("the program has no frame to draw");
    const { width, height } = this.#context.canvas;
    const last = this.#previous?.inputs;
    if (!this.#bindings || last?.width !== width || last.height !== height) {
      this.#bindings?.release();
      scene.resources.resize([width, height]);
      this.#bindings = new Bindings(scene);
    }
    const inputs = {
      ...given,
      width,
      height,
      frame: last ? last.frame + 1 : 0,
      timeDelta: last ? given.time - last.time : 0,
    };
    scene.wasm.refuel();
    this.#previous = new Drawing(scene, this.#bindings, this.#blankCanvas(), inputs);
    runFrame(this.#previous, frame);
  }

  destroy() {
    this.#scene.allocator.destroyAll();
  }

  /** A canvas keeps its texture until the page is painted or it is configured again, but a draw starts from zeros. */
  #blankCanvas() {
    const context = this.#context;
    if (!this.#previous || this.#previous.canvas === context.getCurrentTexture()) {
      context.configure({
        ...this.#scene.forms.canvas,
        device: this.#scene.device,
        format: CANVAS_FORMAT,
        usage: GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC | GPUTextureUsage.COPY_DST,
      });
    }
    return context.getCurrentTexture();
  }
}
