// Keeps a piece's controls and its document in step, in both directions.
//
// A moved control is noted here until it has been written into the document. A value that the document states is given
// to the player that is running, so that neither has to start again. A keyed control takes no part in this: its value
// is that of one moment, which is neither its `:value` nor a key's. Nor does a button, which has no value to keep.

/** @import { Control, Player } from "../../web/pngine.js" */
/** @import { Move, Version } from "./compiler.js" */

/** A smooth control is written with this many decimal places of its range. */
const DIGITS = 3;

/** @type {(a: readonly number[] | undefined, b: readonly number[]) => boolean} */
const isSame = (a, b) => a?.length === b.length && a.every((number, index) => number === b[index]);

/**
 * A number that is short to read, and that the range holds.
 * @param {Control} control
 * @param {number} number
 */
const tidied = ({ range: [low, high], step, widget }, number) => {
  if (widget === "choice") return number;
  const places = Math.min(Math.max(DIGITS - Math.floor(Math.log10(high - low)), 0), 100);
  return Math.min(Math.max(step ? number : Number(number.toFixed(places)), low), high);
};

/** @param {Control} control */
const keepsValue = ({ keyed, widget }) => !keyed && widget !== "button";

/** @type {(control: Control, number: number) => boolean} */
const canBe = ({ widget, values, range: [low, high] }, number) =>
  widget === "choice" ? values.includes(number) : low <= number && number <= high;

/** One piece's. */
export class Controls {
  /** @type {() => void} Is called when the visitor has moved a control. */
  onmove = () => {};
  /** @type {(name: string) => void} Is called instead when the visitor has taken a control from its keys. */
  onoverride = () => {};

  /** @type {Map<string, Move[1]>} The moves that the document does not have yet. */
  #moves = new Map();
  /** @type {Map<string, readonly number[]>} The latest value of each, whether it was moved or typed. */
  #values = new Map();
  /** @type {Map<string, readonly number[]>} The latest that was typed, which is where Reset goes. */
  #typed = new Map();
  /** @type {Player | undefined} */
  #player;
  #isSetting = false;

  /** @returns {Move[]} */
  get moves() {
    return [...this.#moves];
  }

  /** @param {Move[]} moves Those that have been dealt with. A control may have moved on since. */
  settle(moves) {
    for (const [name, numbers] of moves) if (this.#moves.get(name) === numbers) this.#moves.delete(name);
  }

  /** @param {NonNullable<Version["controls"]>} stated The values in the document as it is now. */
  take(stated) {
    for (const { name, value } of stated) {
      if (this.#moves.has(name) || isSame(this.#values.get(name), value)) continue;
      this.#values.set(name, value);
      this.#typed.set(name, value);
    }
  }

  /**
   * Gives a player the latest values. Returns whether it lacked any.
   * @param {Player} player
   */
  giveTo(player) {
    let hasSet = false;
    this.#isSetting = true;
    for (const control of player.controls.filter(keepsValue)) {
      /** @type {(numbers?: readonly number[]) => numbers is readonly number[]} */
      const fits = (numbers) => numbers?.length === control.value.length && numbers.every((n) => canBe(control, n));
      const [value, initial] = [this.#values.get(control.name), this.#typed.get(control.name)];
      if (fits(value) && !isSame(control.value, value)) {
        player.set(control.name, value);
        hasSet = true;
      }
      if (fits(initial)) Object.assign(control, { initial });
    }
    this.#isSetting = false;
    return hasSet;
  }

  /** @param {Player | undefined} player The one whose controls are on screen. */
  follow(player) {
    this.#player = player;
    if (!player) return;
    const seen = new Map(player.controls.map(({ name, value }) => [name, value]));
    /** @type {Control[]} */
    let overridden = [];
    player.addEventListener("change", () => {
      for (const control of player.controls.filter(keepsValue)) {
        if (player === this.#player && !this.#isSetting) this.#noteMove(control, seen.get(control.name) ?? []);
        seen.set(control.name, control.value);
      }
      const before = overridden;
      overridden = player.controls.filter((control) => control.overridden);
      for (const control of overridden) if (!before.includes(control)) this.onoverride(control.name);
    });
    this.giveTo(player);
  }

  /** Gives each control that has been taken from its keys back to them. */
  followKeys() {
    for (const { name, overridden } of this.#player?.controls ?? []) if (overridden) this.#player?.followKeys?.(name);
  }

  /**
   * @param {Control} control
   * @param {readonly number[]} before
   */
  #noteMove(control, before) {
    if (isSame(before, control.value)) return;
    const earlier = this.#moves.get(control.name);
    // A number that has not moved may be written as an expression, which must stay.
    const numbers = control.value.map((number, index) => {
      if (number === before[index]) return earlier?.[index] ?? null;
      return number === control.initial[index] ? number : tidied(control, number);
    });
    const known = this.#values.get(control.name);
    this.#values.set(
      control.name,
      numbers.map((number, index) => number ?? known?.[index] ?? before[index]),
    );
    this.#moves.set(control.name, numbers);
    this.onmove();
  }
}
