// Remembers which pieces have hung the GPU, so that none of them runs again by itself.
//
// A hang may take the tab or the whole browser with it, and then no code gets to note it. So a piece is marked while
// the GPU owes it an answer, and the mark is taken off when the answer comes.

import { ifStorage } from "./place.js";

/** How often the GPU is asked whether it is keeping up. */
const ASK_MILLISECONDS = 500;
/** An answer that takes longer than this is late. */
const LATE_MILLISECONDS = 2000;

/** @param {string} id */
const keyOf = (id) => `pngine hang ${id}`;

/** @param {string} id A piece's. */
export const isMarked = (id) => Boolean(ifStorage(() => localStorage.getItem(keyOf(id))));

/** @type {Map<string, number>} When each piece that is marked only for having just started did so. */
const starts = new Map();

/** @type {(id: string, isSuspect: boolean) => void} */
export const setMark = (id, isSuspect) => {
  starts.delete(id);
  ifStorage(() => (isSuspect ? localStorage.setItem(keyOf(id), "yes") : localStorage.removeItem(keyOf(id))));
};

/** @param {string} id A piece that is about to run. */
export const markStart = (id) => {
  setMark(id, true);
  starts.set(id, performance.now());
};

/** @param {string} id A piece that is being left. It has done no harm if its first answer is not yet late. */
export const forgive = (id) => {
  if (performance.now() - (starts.get(id) ?? -Infinity) < LATE_MILLISECONDS) setMark(id, false);
};

/** @type {(from: string, to: string) => void} Gives a piece's mark to its new id. */
export const moveMark = (from, to) => {
  const start = starts.get(from);
  setMark(to, isMarked(from));
  if (start !== undefined) starts.set(to, start);
  forgive(from);
};

/**
 * Keeps a piece's mark true for as long as it runs.
 * @param {GPUDevice} device
 * @param {(isSuspect: boolean) => void} mark
 * @param {() => boolean} isRunning
 */
export const watchDevice = async (device, mark, isRunning) => {
  while (isRunning()) {
    const late = setTimeout(() => isRunning() && mark(true), LATE_MILLISECONDS);
    await device.queue.onSubmittedWorkDone().catch(() => {});
    clearTimeout(late);
    if (isRunning()) mark(false);
    await new Promise((resolve) => setTimeout(resolve, ASK_MILLISECONDS));
  }
};
