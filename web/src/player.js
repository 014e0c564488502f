// A program on a canvas: its clock, its input, and its life from loading to destruction.

import { checked, getDevice } from "./device.js";
import { Engine } from "./engine/engine.js";
import { fail } from "./errors.js";
import { fitToBox, pinNaturalSize } from "./fit.js";
import { openProgram } from "./format/program.js";
import { trackPointer } from "./pointer.js";
import { readSource, toNumber, toNumbers } from "./values.js";

/** @import { Options, Player as PublicPlayer, Source, Value } from "../pngine.js" */
/** @import { Assignment } from "./engine/uniforms.js" */
/** @import { Program } from "./format/program.js" */

/**
 * @typedef {object} Host What the element adds to a player.
 * @property {HTMLElement} [surface] Takes the pointer's events in place of the canvas.
 * @property {() => boolean} [isVisible] While this is false, a playing player neither draws nor moves its clock.
 * @property {() => void} [beforeDraw] May change the canvas's box.
 */

/** A frame that comes this many milliseconds early is on time, as a display's clock jitters. */
const SLACK = 3;

/** @implements {PublicPlayer} */
export class Player extends EventTarget {
  /** @type {{ canvas: HTMLCanvasElement, program: Program, takePointer: ReturnType<typeof trackPointer> } | undefined} */
  #stage;
  #options;
  #host;
  #lifetime = new AbortController();
  /** @type {GPUDevice | undefined} */
  #device;
  /** @type {Engine | undefined} */
  #engine;
  /** @type {Assignment[]} The file's starting values and then the host's, to be set again on a new device. */
  #assignments;

  #time = 0;
  #isPaused = true;
  /** The pending animation frame, or 0. */
  #request = 0;
  /** When the next draw is due, in the page's milliseconds. */
  #due = 0;
  /** @type {number | undefined} When the clock last moved, if it is running. */
  #lastTick;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Program} program
   * @param {Options} options
   * @param {Host} host
   */
  constructor(canvas, program, options, host) {
    super();
    const takePointer = trackPointer(host.surface ?? canvas, canvas, this.#lifetime.signal);
    this.#stage = { canvas, program, takePointer };
    this.#options = options;
    this.#host = host;
    this.#assignments = program.forms.settings;
    this.uniforms = [...new Set(program.forms.uniforms.map(({ name }) => name))];
    if (options.fit) pinNaturalSize(canvas);
  }

  /**
   * Opens a file, and makes draw 0. The element calls this in place of `load`, and also gets the program.
   * @param {HTMLCanvasElement} canvas
   * @param {Source} source
   * @param {Options} options
   * @param {Host} host
   */
  static async open(canvas, source, options, host = {}) {
    // The device opens while the file arrives. If both fail, the file's fault is the one to tell.
    const opening = getDevice();
    const program = await openProgram(await readSource(source));
    await opening;
    const player = new Player(canvas, program, options, host);
    try {
      await player.#drawAt(0);
    } catch (error) {
      player.destroy();
      throw error;
    }
    return { player, program };
  }

  get time() {
    return this.#time;
  }

  set time(time) {
    this.#time = toNumber(time);
  }

  get paused() {
    return this.#isPaused;
  }

  play() {
    this.#setPaused(false);
  }

  pause() {
    this.#setPaused(true);
  }

  /** @param {number | string} time */
  seek(time) {
    return this.draw(time);
  }

  /** @param {number | string} time */
  async draw(time = this.#time) {
    this.#time = toNumber(time);
    try {
      await this.#drawAt(this.#time);
    } catch (error) {
      // Several draws may be under way, and only the first failure is told.
      if (!this.#stage) return;
      const { onerror = reportError } = this.#options;
      this.destroy();
      onerror(/** @type {Error} */ (error));
    }
  }

  /**
   * @param {string} name
   * @param {Value} given
   */
  set(name, given) {
    const value = toNumbers(given);
    this.#engine?.set({ name, value });
    // A short value leaves the rest of an earlier one in force.
    const kept = this.#assignments.filter((earlier) => earlier.name !== name || earlier.value.length > value.length);
    this.#assignments = [...kept, { name, value }];
  }

  destroy() {
    if (!this.#stage) return;
    this.#engine?.destroy();
    // The default reason is an error, whose stack would keep the element that called.
    this.#lifetime.abort(null);
    this.#isPaused = true;
    this.wake();
    // The page may keep the player, which should not keep the program or the element.
    this.#stage = this.#engine = undefined;
    this.#options = this.#host = {};
    this.dispatchEvent(new Event("destroy"));
  }

  /** Starts or stops the animation frames. The element calls this when its visibility changes. */
  wake() {
    if (!this.#isPaused && (this.#host.isVisible?.() ?? true)) {
      this.#request ||= requestAnimationFrame((now) => this.#tick(now));
    } else {
      cancelAnimationFrame(this.#request);
      this.#request = 0;
      this.#lastTick = undefined;
    }
  }

  /** @param {boolean} isPaused */
  #setPaused(isPaused) {
    if (!this.#stage || this.#isPaused === isPaused) return;
    this.#isPaused = isPaused;
    this.wake();
    this.dispatchEvent(new Event(isPaused ? "pause" : "play"));
  }

  /** @param {number} now */
  #tick(now) {
    this.#request = 0;
    this.wake();
    if (now + SLACK <= this.#due) return;
    // A late draw is not made up for.
    this.#due = Math.max(this.#due + 1000 / (this.#options.fps ?? 60), now);
    const elapsed = (now - (this.#lastTick ?? now)) / 1000;
    this.#lastTick = now;
    this.draw(this.#time + elapsed);
  }

  /** @param {number} time */
  async #drawAt(time) {
    const device = this.#stage && (await getDevice());
    // It may have been destroyed meanwhile.
    if (!device || !this.#stage) return;
    const { canvas, program, takePointer } = this.#stage;
    await checked(device, () => {
      // What was on a lost device is gone, so a simulation starts again. The clock runs on.
      if (this.#device !== device) this.#build(device, canvas, program);
      this.#host.beforeDraw?.();
      if (this.#options.fit) fitToBox(canvas);
      this.#engine?.draw({ time, pointer: takePointer() });
    });
    this.dispatchEvent(new Event("draw"));
  }

  /**
   * @param {GPUDevice} device
   * @param {HTMLCanvasElement} canvas
   * @param {Program} program
   */
  #build(device, canvas, program) {
    const context = canvas.getContext("webgpu") ?? fail("the canvas already has a context of another kind");
    this.#device = device;
    this.#engine = new Engine(device, context, program);
    for (const assignment of this.#assignments) this.#engine.set(assignment);
    this.#redrawOnceLost(device);
  }

  /**
   * This is a method of its own so that the device, which outlives the player, holds nothing but the player.
   * @param {GPUDevice} device
   */
  #redrawOnceLost(device) {
    device.lost.then(() => this.draw());
  }
}

/** @type {typeof import("../pngine.js").load} */
export const load = async (canvas, source, options = {}) => (await Player.open(canvas, source, options)).player;
