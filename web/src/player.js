// A program on a canvas: its clock, its input, and its life from loading to destruction.

import { getDevice, lossListeners } from "./device.js";
import { createEngine } from "./engine/engine.js";
import { uniformWrites, warnIfInexact } from "./engine/uniforms.js";
import { fittedSize } from "./fit.js";
import { openProgram } from "./format/program.js";
import { usesOf } from "./parts.js";
import { trackPointer } from "./pointer.js";
import { setTouchAction } from "./scrolling.js";
import { readSource, toNumbers, toPositive, toTime } from "./values.js";

/** @import { Options, Picture, Player as PublicPlayer, Source, Value } from "../pngine.js" */
/** @import { Assignment } from "./engine/uniforms.js" */
/** @import { Program } from "./format/program.js" */
/** @import { Clock } from "./parts.js" */

/**
 * @typedef {object} Host What the element adds to a player's options.
 * @property {HTMLElement} [surface] Takes the pointer's events in place of the canvas.
 * @property {HTMLElement} [focusTarget] Takes the focus and the keys in place of the canvas.
 * @property {() => boolean} [isVisible] While this is false, a playing player neither draws nor moves its clock.
 * @property {() => Promise<boolean>} [isNear] If this gives false, loading builds nothing on the GPU and does not draw.
 * @property {() => { fps: number, density: number }} [caps] Lowers those options, and may change between draws.
 * @property {AbortSignal} [signal] Ends the download, or else releases and destroys the player.
 * @property {() => void} [layOut] Brings the canvas's box up to date, before it is measured.
 */

/** A frame that comes this many milliseconds early is on time, as a display's clock jitters. */
const SLACK = 3;

/** @type {Clock} */
const ENDLESS = { last: Infinity, timeAfter: (played) => played };

/**
 * What a finger does to the page when it starts on the program. Up and down, it always scrolls.
 * @param {Program} program
 */
const touchActionOf = ({ forms }) => {
  const uses = usesOf(forms);
  if (uses.has("orbit")) return "pan-y";
  return uses.has("pointer-inputs") || uses.has("drag-inputs") ? "pan-y pinch-zoom" : "auto";
};

/**
 * All that a player holds until it is destroyed.
 * @param {HTMLCanvasElement} canvas
 * @param {Program} program
 * @param {Options & Host} options
 */
const createStage = (
  canvas,
  program,
  { surface = canvas, focusTarget = canvas, fps = program.fps, density = Infinity, ...options },
) => {
  const most = { fps: toPositive("fps", fps), density: toPositive("density", density) };
  const lifetime = new AbortController();
  setTouchAction(surface, touchActionOf(program), lifetime.signal);
  return {
    ...options,
    canvas,
    surface,
    focusTarget,
    program,
    /** @param {"fps" | "density"} name */
    capped: (name) => Math.min(most[name], options.caps?.()[name] ?? Infinity),
    lifetime,
    pointer: trackPointer(surface, canvas, lifetime.signal, options.layOut),
    /** @type {ReturnType<typeof createEngine> | undefined} */
    engine: undefined,
  };
};

/** @implements {PublicPlayer} */
export class Player extends EventTarget {
  /** @type {PublicPlayer["controls"]} The optional part for controls describes them. */
  controls = [];
  /** @type {PublicPlayer["inputs"]} So does that for input pictures. */
  inputs = [];
  /** @type {ReturnType<typeof createStage> | undefined} */
  #stage;
  /** @type {Assignment[]} The file's starting values and then the host's. */
  #assignments;
  #clock;
  #time = 0;
  #isPaused = true;
  /** Whether the picture is out of date, as when a uniform has been set since the last draw. */
  #isStale = false;
  #isBuilding = false;
  /** The pending animation frame, or 0. */
  #request = 0;
  /** When the next draw is due, in the page's milliseconds. */
  #due = 0;
  /** @type {number | undefined} When the clock last moved, if it is running. */
  #lastTick;
  #redrawAfterLoss = () => this.#stage?.engine && this.draw();

  /** @param {ReturnType<typeof createStage>} stage */
  constructor(stage) {
    super();
    const { settings, timeline, uniforms } = stage.program.forms;
    this.#stage = stage;
    this.#assignments = settings;
    this.#clock = stage.program.parts.find((part) => part.clock)?.clock ?? ENDLESS;
    this.duration = timeline.duration ?? Infinity;
    this.loop = timeline.loop;
    this.uniforms = [...new Set(uniforms.map(({ name }) => name))];
    for (const part of stage.program.parts) part.attach?.(this, stage, stage.lifetime.signal);
    lossListeners.add(this.#redrawAfterLoss);
    document.addEventListener("visibilitychange", () => this.wake(), { signal: stage.lifetime.signal });
  }

  /**
   * Opens a file, and makes draw 0.
   * @param {HTMLCanvasElement} canvas
   * @param {Source | PromiseLike<Source>} source
   * @param {Options & Host} options
   */
  static async open(canvas, source, options = {}) {
    if (!canvas?.getContext) throw new TypeError("the first argument must be a canvas");
    // The device opens while the file arrives. If both fail, the file's fault is the one to tell.
    const opening = getDevice();
    const program = await openProgram(await readSource(source, options.signal));
    await opening;
    const isNear = (await options.isNear?.()) ?? true;
    options.signal?.throwIfAborted();
    const player = new Player(createStage(canvas, program, options));
    // Even in its first draw it must let go of the surface at once, as the next player may be about to take that.
    options.signal?.addEventListener("abort", () => {
      player.release();
      player.destroy();
    });
    if (!isNear) return player;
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

  /** Whether the canvas has a picture of the program. For the element. */
  get hasDrawn() {
    return this.#stage?.engine?.hasDrawn() ?? false;
  }

  /** Whether it holds anything on the GPU. For the element. */
  get isBuilt() {
    return this.#stage?.engine !== undefined;
  }

  /** When the clock last moved, in the page's milliseconds, if it is running. For the optional parts. */
  get lastTick() {
    return this.#lastTick;
  }

  get time() {
    return this.#time;
  }

  set time(time) {
    this.#time = toTime(time);
  }

  get currentTime() {
    return this.ended ? this.duration : this.#clock.timeAfter(this.#time);
  }

  set currentTime(time) {
    this.seek(Math.min(Math.max(toTime(time), 0), this.#clock.last));
  }

  get ended() {
    return !this.loop && this.#time >= this.#clock.last;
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
  async seek(time) {
    await this.draw(time);
    this.#tell("seeked");
  }

  /** @param {number | string} time */
  async draw(time = this.#time) {
    this.#time = toTime(time);
    await this.#report(this.#drawNow());
    this.#tell("timeupdate");
  }

  /** Builds the program and draws, if it is not built. That is no `draw` event, as the piece has not moved. */
  async build() {
    if (this.isBuilt || this.#isBuilding) return;
    this.#isBuilding = true;
    await this.#drawNow().catch((error) => this.#fail(error));
    this.#isBuilding = false;
  }

  /** Frees all that was built and decoded, the canvas's picture too. The next draw builds the program again. */
  release() {
    this.#stage?.engine?.context.unconfigure();
    this.#unbuild();
  }

  /**
   * @param {string} name
   * @param {Value | Picture | null} given
   */
  set(name, given) {
    const { program } = this;
    if (!program || program.parts.some((part) => part.set?.(name, given))) return;
    const assignment = { name, value: toNumbers(/** @type {Value} */ (given)) };
    // This throws now for a name that the next draw would not find.
    uniformWrites(program.forms.uniforms, assignment);
    warnIfInexact(program.forms.uniforms, assignment);
    // A short value leaves the rest of an earlier one in force.
    const kept = this.#assignments.filter((old) => old.name !== name || old.value.length > assignment.value.length);
    this.#assignments = [...kept, assignment];
    this.refresh();
    for (const part of program.parts) part.afterSet?.(this, assignment);
  }

  /** Has a paused picture drawn again in the next frame, with no step. For the optional parts. */
  refresh() {
    this.#isStale = true;
    this.wake();
  }

  destroy() {
    const stage = this.#stage;
    if (!stage) return;
    this.#unbuild();
    this.#stage = undefined;
    this.#isPaused = true;
    this.wake();
    lossListeners.delete(this.#redrawAfterLoss);
    // The default reason is an error, whose stack would keep the element that called.
    stage.lifetime.abort(null);
    this.dispatchEvent(new Event("destroy"));
  }

  /** Starts or stops the animation frames. The element calls this when its visibility changes. */
  wake() {
    const hasWork = !this.#isPaused || this.#isStale;
    if (hasWork && this.#stage && !document.hidden && this.#stage.isVisible?.() !== false) {
      this.#request ||= requestAnimationFrame((now) => this.#tick(now));
    } else {
      cancelAnimationFrame(this.#request);
      this.#request = 0;
      this.#lastTick = undefined;
    }
  }

  #unbuild() {
    const stage = this.#stage;
    if (!stage) return;
    stage.engine?.destroy();
    stage.engine = undefined;
    for (const part of stage.program.parts) part.release?.();
  }

  /** @param {boolean} isPaused */
  #setPaused(isPaused) {
    if (!this.#stage || this.#isPaused === isPaused) return;
    this.#isPaused = isPaused;
    // What the visitor did to a paused picture is not saved up.
    if (!isPaused) this.#stage.pointer.forget();
    this.#lastTick = undefined;
    this.wake();
    this.#tell(isPaused ? "pause" : "play");
  }

  /** @param {string} type Of an event to fire, unless the player has been destroyed. */
  #tell(type) {
    if (this.#stage) this.dispatchEvent(new Event(type));
  }

  /** @param {number} now */
  #tick(now) {
    this.#request = 0;
    this.wake();
    const stage = this.#stage;
    if (!stage || stage.engine?.isWaiting()) return;
    if (this.#isPaused) {
      if (this.#isStale) this.#showAssignments(stage.engine);
    } else if (now + SLACK > this.#due) {
      // A late draw is not made up for.
      this.#due = Math.max(this.#due + 1000 / stage.capped("fps"), now);
      const played = this.#time + (now - (this.#lastTick ?? now)) / 1000;
      this.draw(this.loop ? played : Math.min(played, this.#clock.last));
      this.#lastTick = now;
    }
  }

  /**
   * Redraws a paused picture with the uniforms that have been set. A simulation takes no step.
   * @param {ReturnType<typeof createEngine> | undefined} engine
   */
  #showAssignments(engine) {
    if (engine && !engine.hasDrawn()) return;
    this.#isStale = false;
    this.#report(engine ? engine.preview(this.#assignments) : this.#drawNow());
  }

  /**
   * Tells the page how a draw ends.
   * @param {Promise<void>} drawing
   */
  #report(drawing) {
    return drawing.then(
      () => this.#tell("draw"),
      (error) => this.#fail(error),
    );
  }

  /** @param {Error} error */
  #fail(error) {
    // Several draws may be under way, and only the first failure is told.
    if (!this.#stage) return;
    const { onerror = reportError } = this.#stage;
    this.destroy();
    onerror(error);
  }

  async #drawNow() {
    const time = this.#clock.timeAfter(this.#time);
    const assignments = this.#assignments;
    this.#isStale = false;
    const device = this.#stage && (await getDevice());
    // It may have been destroyed meanwhile.
    const stage = this.#stage;
    if (!device || !stage) return;
    if (stage.engine?.device !== device) {
      // What was on a lost device is gone, so a simulation starts again. The clock runs on.
      stage.engine?.destroy();
      stage.engine = createEngine(device, stage.canvas, stage.program);
    }
    const { engine, canvas, program } = stage;
    stage.layOut?.();
    const { width, height } = stage.fit ? fittedSize(canvas, stage.capped("density")) : canvas;
    const pointer = stage.pointer.take();
    const sources = Object.assign(
      { "pointer-inputs": () => pointer },
      ...program.parts.map((part) => part.takeInputs?.(pointer)),
    );
    await Promise.all(program.parts.map((part) => part.beforeDraw?.(this, engine.scene)));
    const { timeline } = program.forms;
    await engine.draw({ time, timeline, delta: 1 / stage.capped("fps"), width, height, sources }, assignments);
  }
}

/** @type {typeof import("../pngine.js").load} */
export const load = Player.open;
