// One draw in progress: its inputs, its canvas texture, and the commands that it has yet to submit.

import { budget } from "../errors.js";
import { FRAME_COMMANDS, GPU_MEMORY } from "../format/constants.js";
import { instanceAt } from "./objects.js";

/** @import * as Schema from "../format/schema.js" */
/** @import { Bindings } from "./bindings.js" */
/** @import { Scene } from "./engine.js" */
/** @import { Inputs } from "./inputs.js" */

export class Drawing {
  spendCommands = budget(FRAME_COMMANDS, "commands");
  #spendWrites = budget(GPU_MEMORY, "bytes written in a draw");
  /** @type {GPUCommandEncoder | undefined} */
  #pending;

  /**
   * @param {Scene} scene
   * @param {Bindings} bindings
   * @param {GPUTexture} canvas
   * @param {Inputs} inputs
   */
  constructor(scene, bindings, canvas, inputs) {
    this.scene = scene;
    this.bindings = bindings;
    this.canvas = canvas;
    this.inputs = inputs;
    /** Pools turn once for each draw. */
    this.turn = inputs.frame;
  }

  encoder() {
    return (this.#pending ??= this.scene.device.createCommandEncoder());
  }

  submit() {
    if (this.#pending) this.scene.device.queue.submit([this.#pending.finish()]);
    this.#pending = undefined;
  }

  /**
   * The queue, for a write of that many bytes. A write lands before the commands of the next submit, whenever
   * those were encoded, so this first submits what is pending.
   * @param {number} bytes
   */
  queueFor(bytes) {
    this.#spendWrites(bytes);
    this.submit();
    return this.scene.device.queue;
  }

  /** @param {Schema.Surface} surface */
  texture({ kind, value }, turn = 0) {
    return kind === "texture" ? instanceAt(this.scene.resources.textures[value], turn) : this.canvas;
  }

  /**
   * Runs each of a list of commands, within the limit on a draw's commands.
   * @template T
   * @param {T[]} commands
   * @param {(command: T) => void} run
   */
  each(commands, run) {
    this.spendCommands(commands.length);
    for (const command of commands) run(command);
  }
}
