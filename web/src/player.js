// A program on a canvas: its clock, its input, and its life from loading to destruction.

import { getDevice } from "./device.js";
import { createEngine } from "./engine/engine.js";
import { uniformWrites } from "./engine/uniforms.js";
import { fittedSize } from "./fit.js";
import { openProgram } from "./format/program.js";
import { trackPointer } from "./pointer.js";
import { readSource, toNumber, toNumbers } from "./values.js";

/** @import { Options, Player as PublicPlayer, Source, Value } from "../pngine.js" */
/** @import { Assignment } from "./engine/uniforms.js" */
/** @import { Program } from "./format/program.js" */

/**
 * @typedef {object} Host What the element adds to a player's options.
 * @property {HTMLElement} [surface] Takes the pointer's events and the focus in place of the canvas.
 * @property {() => boolean} [isVisible] While this is false, a playing player neither draws nor moves its clock.
 * @property {() => void} [beforeDraw] May change the canvas's box.
 */

/** A frame that comes this many milliseconds early is on time, as a display's clock jitters. */
const SLACK = 3;

/**
 * All that a player holds until it is destroyed.
 * @param {HTMLCanvasElement} canvas
 * @param {Program} program
 * @param {Options & Host} options
 */
const createStage = (canvas, program, { surface = canvas, fps = program.forms.timeline.fps, ...options }) => {
  const lifetime = new AbortController();
  return {
    ...options,
    canvas,
    surface,
    program,
    fps,
    lifetime,
    takePointer: trackPointer(surface, canvas, lifetime.signal),
    /** @type {ReturnType<typeof createEngine> | undefined} */
    engine: undefined,
  };
};

/** @implements {PublicPlayer} */
export class Player extends EventTarget {
  /** @type {PublicPlayer["controls"]} The optional part for controls describes them. */
  controls = [];
  /** @type {ReturnType<typeof createStage> | undefined} */
  #stage;
  /** @type {Assignment[]} The file's starting values and then the host's. */
  #assignments;
  #time = 0;
  #isPaused = true;
  /** The pending animation frame, or 0. */
  #request = 0;
  /** When the next draw is due, in the page's milliseconds. */
  #due = 0;
  /** @type {number | undefined} When the clock last moved, if it is running. */
  #lastTick;

  /** @param {ReturnType<typeof createStage>} stage */
  constructor(stage) {
    super();
    const { settings, uniforms } = stage.program.forms;
    this.#stage = stage;
    this.#assignments = settings;
    this.uniforms = [...new Set(uniforms.map(({ name }) => name))];
    for (const part of stage.program.parts) part.attach?.(this, stage.surface, stage.lifetime.signal);
  }

  /**
   * Opens a file, and makes draw 0.
   * @param {HTMLCanvasElement} canvas
   * @param {Source} source
   * @param {Options & Host} options
   */
  static async open(canvas, source, options = {}) {
    // The device opens while the file arrives. If both fail, the file's fault is the one to tell.
    const opening = getDevice();
    const program = await openProgram(await readSource(source));
    await opening;
    const player = new Player(createStage(canvas, program, options));
    await player.#drawNow().catch((error) => {
      player.destroy();
      throw error;
    });
    return player;
  }

  /** For the optional parts. It is no part of the public API. */
  get program() {
    return this.#stage?.program;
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
    await this.#drawNow().catch((error) => {
      // Several draws may be under way, and only the first failure is told.
      if (!this.#stage) return;
      const { onerror = reportError } = this.#stage;
      this.destroy();
      onerror(error);
    });
  }

  /**
   * @param {string} name
   * @param {Value} given
   */
  set(name, given) {
    const { program } = this;
    if (!program) return;
    const assignment = { name, value: toNumbers(given) };
    // This throws now for a name that the next draw would not find.
    uniformWrites(program.forms.uniforms, assignment);
    // A short value leaves the rest of an earlier one in force.
    const kept = this.#assignments.filter((old) => old.name !== name || old.value.length > assignment.value.length);
    this.#assignments = [...kept, assignment];
    for (const part of program.parts) part.afterSet?.(this, assignment);
  }

  destroy() {
    const stage = this.#stage;
    if (!stage) return;
    this.#stage = undefined;
    this.#isPaused = true;
    this.wake();
    stage.engine?.destroy();
    // The default reason is an error, whose stack would keep the element that called.
    stage.lifetime.abort(null);
    this.dispatchEvent(new Event("destroy"));
  }

  /** Starts or stops the animation frames. The element calls this when its visibility changes. */
  wake() {
    if (!this.#isPaused && this.#stage?.isVisible?.() !== false) {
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
    if (!this.#stage || now + SLACK <= this.#due || this.#stage.engine?.isWaiting()) return;
    // A late draw is not made up for.
    this.#due = Math.max(this.#due + 1000 / this.#stage.fps, now);
    this.draw(this.#time + (now - (this.#lastTick ?? now)) / 1000);
    this.#lastTick = now;
  }

  async #drawNow() {
    const [time, assignments] = [this.#time, this.#assignments];
    const device = this.#stage && (await getDevice());
    // It may have been destroyed meanwhile.
    const stage = this.#stage;
    if (!device || !stage) return;
    if (stage.engine?.device !== device) {
      // What was on a lost device is gone, so a simulation starts again. The clock runs on.
      stage.engine?.destroy();
      stage.engine = createEngine(device, stage.canvas, stage.program);
      this.#redrawOnceLost(device);
    }
    stage.beforeDraw?.();
    const { width, height } = stage.fit ? fittedSize(stage.canvas) : stage.canvas;
    const pointer = stage.takePointer();
    const { parts } = stage.program;
    const sources = Object.assign(
      { "pointer-inputs": () => pointer },
      ...parts.map((part) => part.takeInputs?.(pointer)),
    );
    const { scene } = stage.engine;
    await Promise.all(parts.map((part) => part.beforeDraw?.(this, scene, time)));
    await stage.engine.draw({ time, delta: 1 / stage.fps, width, height, sources }, assignments);
    this.dispatchEvent(new Event("draw"));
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
export const load = Player.open;
