// Looks inside each draw of one player, through optional parts that it is given while it runs. The piece's own canvas is
// left as it is, and a chosen pass is shown on another that lies over it.

import { CANVAS_FORMAT } from "../../../web/src/engine/scene.js";
import { intercept } from "./interception.js";
import { Lens, numbersOf, TEXEL_BYTES } from "./lens.js";
import { listPasses } from "./passes.js";
import { createReadback, readOnce } from "./readback.js";
import { Stopwatch } from "./stopwatch.js";

/** @import { Drawing } from "../../../web/src/engine/engine.js" */
/** @import { Part as Picture } from "../../../web/src/engine/textures.js" */
/** @import { Part } from "../../../web/src/parts.js" */
/** @import { Player } from "../../../web/src/player.js" */
/** @import { Source } from "./lens.js" */
/** @import { Pass } from "./passes.js" */

/**
 * @typedef {object} Findings Those of one draw.
 * @property {Map<Pass, number>} [times] In milliseconds. A browser with no timestamp queries gives none.
 * @property {{ position: number[], numbers: number[] }} [texel] The one under the pointer.
 * @property {boolean} isUnreadable Whether the chosen pass's picture can be neither read nor copied.
 */

/** @typedef {{ device: GPUDevice, lens: Lens, stopwatch?: Stopwatch }} Tools */

/**
 * @typedef {Tools & { source?: Source, probe?: { position: number[], readback: GPUBuffer }, hasRun?: boolean }} Look
 *   What is kept during one draw. `hasRun` says whether the chosen pass has.
 */

export class Observer {
  /** @type {Pass | undefined} The one that is shown and probed in place of the canvas. */
  chosen;
  /** @type {number[] | undefined} Where the pointer is, in shares of the picture's width and height. */
  pointer;
  /** @type {(findings: Findings) => void} */
  onfindings = () => {};

  #program;
  #context;
  /** @type {Tools | undefined} */
  #tools;
  /** @type {Look | undefined} */
  #look;
  /** @type {Part[]} One goes before the player's own parts and one after them, so that layers lie between the two. */
  #parts;

  /**
   * @param {NonNullable<Player["program"]>} program
   * @param {HTMLCanvasElement} canvas
   */
  constructor(program, canvas) {
    this.#program = program;
    this.#context = /** @type {GPUCanvasContext} */ (canvas.getContext("webgpu"));
    this.passes = listPasses(program.forms);

    const [main] = program.forms.frames;
    /** @type {(place: number, value: (drawing: Drawing) => void) => Part} */
    const callAt = (place, value) => ({
      addCommands: ({ frame }, steps) => (frame === main && steps === place ? [{ kind: "call", value }] : []),
    });
    this.#parts = [
      callAt(0, (drawing) => this.#begin(drawing)),
      callAt(1 + main.before.length + main.perform.length, (drawing) => this.#end(drawing)),
    ];
    program.parts.unshift(this.#parts[0]);
    program.parts.push(this.#parts[1]);
  }

  /** Leaves the player as it was. */
  destroy() {
    const { parts } = this.#program;
    for (const part of this.#parts.splice(0)) parts.splice(parts.indexOf(part), 1);
    this.onfindings = () => {};
    this.#dropTools();
  }

  #dropTools() {
    this.#tools?.lens.destroy();
    this.#tools?.stopwatch?.destroy();
    this.#tools = undefined;
    this.#context.unconfigure();
  }

  /** @param {GPUDevice} device */
  #toolsFor(device) {
    if (this.#tools?.device === device) return this.#tools;
    this.#dropTools();
    this.#context.configure({ device, format: CANVAS_FORMAT });
    const stopwatch = device.features.has("timestamp-query") ? new Stopwatch(device) : undefined;
    return (this.#tools = { device, lens: new Lens(device), stopwatch });
  }

  /** @param {Drawing} drawing */
  #begin(drawing) {
    this.#look = undefined;
    // A draw may have been planned before this was destroyed.
    if (this.#parts.length === 0) return;
    const tools = this.#toolsFor(drawing.device);
    const { canvas } = this.#context;
    if (canvas.width !== drawing.canvas.width) canvas.width = drawing.canvas.width;
    if (canvas.height !== drawing.canvas.height) canvas.height = drawing.canvas.height;
    /** @type {Look} */
    const look = (this.#look = { ...tools });
    intercept(drawing, this.passes, {
      time: (pass) => tools.stopwatch?.time(pass),
      after: (pass) => {
        if (pass !== this.chosen) return;
        look.hasRun = true;
        this.#lookAt(drawing, look, pass.picture?.(drawing));
      },
    });
  }

  /**
   * @param {Drawing} drawing
   * @param {Look} look
   * @param {Picture | undefined} picture
   */
  #lookAt(drawing, look, picture) {
    const [encoder, { lens, device }] = [drawing.encoder(), look];
    const source = (look.source = picture && lens.focus(encoder, picture));
    if (this.chosen) lens.show(encoder, source, this.#context.getCurrentTexture());
    if (!source || !this.pointer) return;
    const position = this.pointer.map((share, axis) => Math.floor(share * source.size[axis]));
    look.probe ??= { position, readback: createReadback(device, TEXEL_BYTES) };
    lens.probe(encoder, source, position, look.probe.readback);
  }

  /** @param {Drawing} drawing */
  async #end(drawing) {
    const [look, { chosen }] = [this.#look, this];
    if (!look) return;
    if (!chosen && this.pointer) this.#lookAt(drawing, look, { texture: drawing.canvas });
    if (chosen && !look.hasRun) this.#lookAt(drawing, look, chosen.isOnCanvas ? undefined : chosen.picture?.(drawing));
    const readTimes = look.stopwatch?.finish(look.device, drawing.encoder());

    // The player submits the draw before anything else runs.
    await Promise.resolve();
    look.lens.dropCopies();
    const { source, probe } = look;
    const results = await Promise.all([readTimes?.(), probe && readOnce(probe.readback)]).catch(() => undefined);
    // Reading fails if the device is lost, which the stage deals with.
    if (!results) return;
    const [times, bytes] = results;
    const texel = source && probe && bytes && { position: probe.position, numbers: numbersOf(source, bytes) };
    this.onfindings({ times, texel, isUnreadable: Boolean(chosen && !source && (look.hasRun || !chosen.isOnCanvas)) });
  }
}
