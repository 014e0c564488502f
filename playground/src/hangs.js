// Remembers which pieces have hung the GPU, so that none of them runs again by itself.
//
// A hang may take the tab or the whole browser with it, and then no code gets to note it. So a piece is marked in
// storage while it starts and while the GPU is late with an answer, and the mark is taken off when the answer comes.
// A tab holds a lock for as long as it may yet take its mark off, which tells other tabs to wait and see.

import { ifStorage } from "./place.js";

/** How often the GPU is asked whether it is keeping up. */
const ASK_MILLISECONDS = 500;
/** An answer that takes longer than this is late. */
const LATE_MILLISECONDS = 2000;
/** A device that is lost twice within this time was not lost by chance. */
const AGAIN_MILLISECONDS = 30_000;
/** How long another tab is given to take its mark off. */
const PATIENCE_MILLISECONDS = 20_000;
/** Time enough for a change of storage to arrive from another tab. */
const STORAGE_MILLISECONDS = 250;

/** @param {number} milliseconds */
export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** @param {string} id */
const keyOf = (id) => `pngine hang ${id}`;

/** Watches the GPU for one piece. */
export class Watchdog {
  #id;
  /** @type {{ name: string, unlock: (value?: unknown) => void } | undefined} This tab's mark. */
  #mark;
  #isStarting = false;
  #isLate = false;
  #isToBlame = false;
  #lateAnswerAt = -Infinity;
  #lostAt = -Infinity;

  /** @param {string} id The piece's. */
  constructor(id) {
    this.#id = id;
  }

  /** Whether the piece hung the GPU when it last ran, here or in another tab. */
  async hasHung() {
    const read = () => ifStorage(() => localStorage.getItem(keyOf(this.#id)));
    const name = read();
    if (!name) return false;
    await Promise.race([navigator.locks?.request(name, () => {}), sleep(PATIENCE_MILLISECONDS)]);
    await sleep(STORAGE_MILLISECONDS);
    return read() === name;
  }

  /** @param {string} id The piece's new one. */
  rename(id) {
    ifStorage(() => {
      const name = localStorage.getItem(keyOf(this.#id));
      if (name) localStorage.setItem(keyOf(id), name);
      if (!this.#isLate && name === this.#mark?.name) localStorage.removeItem(keyOf(this.#id));
    });
    this.#id = id;
  }

  /** A version of the piece is about to run. */
  start() {
    this.#isToBlame = false;
    this.#isStarting = true;
    this.#setMark();
  }

  /** The piece is left, or could not be played. It has done no harm unless an answer is late. */
  stop() {
    this.#isStarting = false;
    if (!this.#isLate) this.#removeMark();
  }

  /**
   * @param {GPUDevice} device
   * @param {() => boolean} isRunning
   */
  async watch(device, isRunning) {
    this.#isStarting = false;
    while (isRunning()) {
      const askedAt = Date.now();
      const timer = setTimeout(() => {
        // If the timer itself is very late, the machine was asleep. A hidden tab draws nothing.
        if (Date.now() - askedAt > 5 * LATE_MILLISECONDS || document.hidden) return;
        this.#isLate = true;
        this.#setMark();
      }, LATE_MILLISECONDS);
      await device.queue.onSubmittedWorkDone().catch(() => {});
      clearTimeout(timer);
      if (this.#isLate) this.#lateAnswerAt = Date.now();
      this.#isLate = false;
      if (!this.#isStarting) this.#removeMark();
      await sleep(ASK_MILLISECONDS);
    }
  }

  /**
   * Returns whether the piece is to blame for a lost device. A browser ends a shader that runs too long in that way,
   * but sleep or a new driver also loses one.
   */
  noteLoss() {
    const now = Date.now();
    // The loss itself ends the wait for an answer, and either may be told first.
    const wasLate = this.#isLate || now - this.#lateAnswerAt < ASK_MILLISECONDS;
    this.#isToBlame = wasLate || now - this.#lostAt < AGAIN_MILLISECONDS;
    this.#lostAt = now;
    if (this.#isToBlame) {
      this.#setMark();
      this.#unlock();
    }
    return this.#isToBlame;
  }

  #setMark() {
    if (this.#mark) return;
    const name = `pngine mark ${Math.random()}`;
    /** @type {(value?: unknown) => void} */
    let unlock = () => {};
    const unlocked = new Promise((resolve) => (unlock = resolve));
    // A page with no locks is not on HTTPS, and so has no WebGPU either.
    navigator.locks?.request(name, () => unlocked);
    this.#mark = { name, unlock };
    ifStorage(() => localStorage.setItem(keyOf(this.#id), name));
  }

  #removeMark() {
    if (!this.#mark || this.#isToBlame) return;
    ifStorage(() => localStorage.removeItem(keyOf(this.#id)));
    this.#unlock();
  }

  #unlock() {
    this.#mark?.unlock();
    this.#mark = undefined;
  }
}
