// Gives each keyed uniform its value at the start of a draw, unless the host has set it. The crate's src/engine/keys.rs
// does the same.

import { writeUniform } from "../engine/commands.js";
import { isButton, isKeyed } from "../format/settings.js";
import { ownersIn } from "../layers/nesting.js";
import { ownTime, periodOf } from "./clock.js";
import { checkCurves, keysPress, valueAt } from "./curves.js";

/** @import { Player } from "../../pngine.js" */
/** @import { Command, Plan } from "../engine/plan.js" */
/** @import * as Schema from "../format/schema.js" */

/**
 * @typedef {object} Keyed
 * @property {Schema.Setting} setting
 * @property {Schema.Uniform[]} uniforms Those that it may name, so that no draw searches them all.
 * @property {boolean} isOverridden
 */

/** A draw that comes more than this many seconds after the one before follows a seek, which presses nothing on its way. */
const LONGEST_GAP = 0.5;

/** @param {string} name Gives the name of its array, if it is an element. */
const arrayOf = (name) => /^(.+)\.\d+$/.exec(name)?.[1];

/** @type {(a: string, b: string) => boolean} Whether two names are one, or one is an element of the other. */
const overlap = (a, b) => a === b || arrayOf(a) === b || arrayOf(b) === a;

export class Keys {
  /** @type {Pick<Player, "controls" | "paused">} Whose keyed controls are kept up to date. */
  player = { controls: [], paused: true };

  #layers;
  /** The layer around each layer. */
  #outers;
  /** @type {Keyed[]} */
  #keyed;
  /** @type {Keyed[]} Those whose keys are presses. */
  #buttons;
  #period;
  /** The time of the last draw. */
  #last = NaN;

  /** @param {Schema.Forms} forms */
  constructor(forms) {
    checkCurves(forms);
    this.#layers = forms.layers;
    this.#outers = ownersIn(forms, "layers");
    this.#period = periodOf(forms.timeline);
    const keyed = forms.settings.filter(isKeyed).map((setting) => ({
      setting,
      uniforms: forms.uniforms.filter(({ name }) => overlap(name, setting.name)),
      isOverridden: false,
    }));
    this.#keyed = keyed.filter(({ setting }) => !isButton(setting));
    this.#buttons = keyed.filter(({ setting }) => isButton(setting));
  }

  /**
   * @param {string} name It may be an array with keyed elements, or an element of a keyed array.
   * @param {boolean} isOverridden
   */
  setOverridden(name, isOverridden) {
    for (const keyed of this.#keyed.filter(({ setting }) => overlap(setting.name, name))) {
      keyed.isOverridden = isOverridden;
      const control = this.#controlOf(keyed.setting);
      if (control) control.overridden = isOverridden;
    }
  }

  /**
   * Moves the keyed controls to the program's `time`, and gives the commands that move the uniforms there.
   * @param {number} time
   * @returns {Command[]}
   */
  moveTo(time) {
    return this.#keyed.flatMap(({ setting, uniforms, isOverridden }) => {
      const own = isOverridden ? undefined : this.#timeOf(setting.clock, time);
      if (own === undefined) return [];
      const value = valueAt(setting, own);
      const control = this.#controlOf(setting);
      if (control?.value.some((number, index) => number !== value[index])) control.value = value;
      return { kind: "call", value: (drawing) => writeUniform(drawing, uniforms, { name: setting.name, value }) };
    });
  }

  /**
   * Gives the commands that write what its keys make of each button in a draw.
   * @param {Plan} plan
   * @returns {Command[]}
   */
  press({ inputs: { time, delta }, isPreview, scene }) {
    // While it plays, draws are not evenly spaced, so each sees the keys since the one before.
    const gap = time - this.#last + (time < this.#last ? (this.#period ?? 0) : 0);
    const span = !this.player.paused && 0 < gap && gap <= LONGEST_GAP ? gap : delta;
    this.#last = time;
    // A simulation's preview starts from the state that the press has already changed.
    const hasSeen = isPreview && scene.isStateful;
    return this.#buttons.map(({ setting, uniforms }) => {
      const own = this.#timeOf(setting.clock, time);
      const value = [Number(own !== undefined && !hasSeen && keysPress(setting, own, span))];
      return { kind: "call", value: (drawing) => writeUniform(drawing, uniforms, { name: setting.name, value }) };
    });
  }

  /** @param {Schema.Setting} setting */
  #controlOf({ name }) {
    return this.player.controls.find((control) => control.name === name);
  }

  /**
   * The time by a layer's clock, when the program's is at `time`. There is none if the layer does not run then.
   * @param {number | undefined} layer
   * @param {number} time
   * @returns {number | undefined}
   */
  #timeOf(layer, time) {
    if (layer === undefined) return time;
    const around = this.#timeOf(this.#outers[layer], time);
    return around === undefined ? undefined : ownTime(this.#layers[layer], around);
  }
}
