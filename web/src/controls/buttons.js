// Gives each button its value at the start of a draw: 1 if it has been pressed since the draw before, and else 0. The
// crate's src/engine/buttons.rs does the same. The part for timelines has already written what a button's keys give.

import { writeUniform } from "../engine/commands.js";
import { isButton, isKeyed } from "../format/settings.js";
import { frameOf, ownersIn } from "../layers/nesting.js";

/** @import { Command, Plan } from "../engine/plan.js" */
/** @import * as Schema from "../format/schema.js" */

export class Buttons {
  #buttons;
  /** The frame of the layer that each buffer belongs to, if any. */
  #frames;

  /** @param {Schema.Forms} forms */
  constructor(forms) {
    const { settings, uniforms, frames } = forms;
    const owners = ownersIn(forms, "buffers");
    this.#frames = owners.map((layer) => (layer === undefined ? undefined : frames[frameOf(forms, layer) ?? -1]));
    this.#buttons = settings.filter(isButton).map((setting) => ({
      setting,
      uniforms: uniforms.filter(({ name }) => name === setting.name),
      isPressed: false,
    }));
  }

  /** @param {string} name */
  find(name) {
    return this.#buttons.find(({ setting }) => setting.name === name);
  }

  /**
   * Takes the presses that a draw is to see, and gives the commands that write them.
   * @param {Plan} plan
   * @returns {Command[]}
   */
  take({ inputs, isPreview, scene }) {
    // A simulation's preview is undone, so its press waits for the next step.
    const waits = isPreview && scene.isStateful;
    return this.#buttons.flatMap((button) => {
      const { setting, uniforms } = button;
      const isPressed = (button.isPressed && !waits) || (inputs.isFirst && setting.value[0] !== 0);
      button.isPressed &&= waits;
      if (!isPressed && isKeyed(setting)) return [];
      const assignment = { name: setting.name, value: [Number(isPressed)] };
      return { kind: "call", value: (drawing) => writeUniform(drawing, uniforms, assignment) };
    });
  }

  /**
   * Gives the commands that press the buttons of a layer that start pressed. Its draw 0 may come long after the program's.
   * @param {Plan} plan The layer's.
   * @returns {Command[]}
   */
  startLayer({ frame, inputs }) {
    if (inputs.frame !== 0) return [];
    return this.#buttons.flatMap(({ setting: { name, value }, uniforms }) => {
      const own = uniforms.filter(({ buffer }) => this.#frames[buffer] === frame);
      if (value[0] === 0 || own.length === 0) return [];
      return { kind: "call", value: (drawing) => writeUniform(drawing, own, { name, value: [1] }) };
    });
  }
}
