// Gives each keyed uniform its value at the start of a draw, unless the host has set it. The crate's src/engine/keys.rs
// does the same.

import { writeUniform } from "../engine/commands.js";
import { isKeyed } from "../format/settings.js";
import { ownersIn } from "../layers/nesting.js";
import { ownTime } from "./clock.js";
import { checkCurves, valueAt } from "./curves.js";

/** @import { Player } from "../../pngine.js" */
/** @import { Command } from "../engine/plan.js" */
/** @import * as Schema from "../format/schema.js" */

/**
 * @typedef {object} Keyed
 * @property {Schema.Setting} setting
 * @property {Schema.Uniform[]} uniforms Those that it may name, so that no draw searches them all.
 * @property {boolean} isOverridden
 */

/** @param {string} name Gives the name of its array, if it is an element. */
const arrayOf = (name) => /^(.+)\.\d+$/.exec(name)?.[1];

/** @type {(a: string, b: string) => boolean} Whether two names are one, or one is an element of the other. */
const overlap = (a, b) => a === b || arrayOf(a) === b || arrayOf(b) === a;

export class Keys {
  /** @type {Pick<Player, "controls">} Whose keyed controls are kept up to date. */
  player = { controls: [] };

  #layers;
  /** The layer around each layer. */
  #outers;
  /** @type {Keyed[]} */
  #keyed;

  /** @param {Schema.Forms} forms */
  constructor(forms) {
    checkCurves(forms);
    this.#layers = forms.layers;
    this.#outers = ownersIn(forms, "layers");
    this.#keyed = forms.settings.filter(isKeyed).map((setting) => ({
      setting,
      uniforms: forms.uniforms.filter(({ name }) => overlap(name, setting.name)),
      isOverridden: false,
    }));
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
