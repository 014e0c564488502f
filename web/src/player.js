// A program on a canvas: its clock, its pacing, and its life from loading to destruction.

import { CANVAS_SIDE } from "./constants.js";
import { openPng } from "./container.js";
import { getDevice } from "./device.js";
import { createEngine } from "./engine.js";
import { trackPointer } from "./pointer.js";
import { fail } from "./refuse.js";

/** @import { Player } from "../pngine.js" */

/** A frame that comes this many milliseconds early is on time, as a display's clock jitters. */
const SLACK = 3;

/** @type {GPUErrorFilter[]} */
const FILTERS = ["validation", "out-of-memory"];

/** The pixels of canvas for a side of that many CSS pixels. */
const pixels = (/** @type {number} */ side) => Math.min((side * devicePixelRatio + 0.5) | 0, CANVAS_SIDE) || 1;

const download = async (/** @type {any} */ source) => {
  const response = await fetch(source);
  return response.ok ? response.arrayBuffer() : fail("HTTP " + response.status);
};

/** @type {typeof import("../pngine.js").load} */
export const load = async (canvas, /** @type {any} */ source, { fit, fps = 60, onerror = reportError } = {}) => {
  // The device opens while the file arrives. If it cannot, the first draw says so.
  getDevice().catch(() => {});
  let program = await openPng(new Uint8Array(source.byteLength >= 0 ? source : await download(source)));
  let takePointer = trackPointer(canvas);
  /** @type {GPUDevice} */
  let device;
  /** @type {ReturnType<typeof createEngine>} */
  let engine;
  /** The pending animation frame; 0 while paused. */
  let request = 0;
  /** When the next draw is due, and when the clock last moved, in the page's milliseconds. */
  let due = 0,
    last = 0;

  /** @type {(error: any) => void} While loading, an error is the caller's. */
  let report = (error) => fail(error.message);

  const draw = async (time = player.time) => {
    player.time = time;
    try {
      const current = program && (await getDevice());
      if (!program) return;
      // What was on a lost device is gone, so a simulation starts again. The clock runs on.
      if (device !== current) {
        engine = createEngine((device = current), canvas, program);
        device.lost.then(() => draw());
      }
      // If `run` throws, these scopes stay open, which is harmless: every later draw opens its own.
      FILTERS.map((filter) => device.pushErrorScope(filter));
      engine.run(
        time,
        takePointer(),
        fit ? [canvas.clientWidth, canvas.clientHeight].map(pixels) : [canvas.width, canvas.height],
      );
      // A lost device may refuse to answer.
      await Promise.all(
        FILTERS.map(() =>
          device.popErrorScope().then(
            (error) => error && fail(error.message),
            () => {},
          ),
        ),
      );
    } catch (error) {
      const tell = report;
      player.destroy();
      tell?.(error);
    }
  };

  const tick = (/** @type {number} */ now) => {
    request = requestAnimationFrame(tick);
    if (now + SLACK > due) {
      // A late draw is not made up for.
      due = Math.max(due + 1000 / fps, now);
      draw(player.time + (last && now - last) / 1000);
      last = now;
    }
  };

  /** @type {Player} */
  const player = {
    time: 0,
    uniforms: program.uniforms.map((uniform) => uniform.name),
    play() {
      request ||= program && requestAnimationFrame(tick);
    },
    pause() {
      cancelAnimationFrame(request);
      request = last = 0;
    },
    seek: draw,
    draw,
    set(name, /** @type {any} */ value) {
      const setting = { name, value: value.length ? [...value].flat() : [value] };
      engine.set(setting);
      program.settings[name] = setting;
    },
    destroy() {
      player.pause();
      engine?.free();
      // The shared device keeps this closure until it is lost, so empty it.
      engine = program = canvas = takePointer = source = onerror = report = /** @type {any} */ (undefined);
    },
  };

  await draw();
  report = onerror;
  return player;
};
