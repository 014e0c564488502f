// What a host needs to know of a program's controls, and their present values.

import { isButton, isControl, isKeyed } from "../format/settings.js";

/** @import { Control } from "../../pngine.js" */
/** @import { Assignment } from "../engine/uniforms.js" */
/** @import { Player } from "../player.js" */
/** @import { Setting } from "../format/schema.js" */

/**
 * @param {Setting[]} settings
 * @returns {Control[]}
 */
export const describeControls = (settings) =>
  settings.filter(isControl).map((setting) => {
    const { name, label = name, widget, value, range = [0, 1], step, options } = setting;
    const hasOwnValues = setting.values.length > 0;
    const values = hasOwnValues ? setting.values : [...options.keys()];
    // A value may lie outside a soft range.
    const reach = widget === "choice" ? values : [...range, ...value];
    return {
      name,
      label,
      widget,
      initial: value,
      value,
      range: [Math.min(...reach), Math.max(...reach)],
      step: ["choice", "toggle", "button"].includes(widget) && !hasOwnValues ? 1 : step,
      options,
      values,
      keyed: isKeyed(setting) && !isButton(setting),
      overridden: false,
    };
  });

/**
 * Keeps a control's description up to date with a value that has been set, if the name is a control's.
 * @param {Player} player
 * @param {Assignment} assignment
 */
export const noteValue = (player, { name, value }) => {
  const control = player.controls.find((other) => other.name === name);
  if (!control) return;
  control.value = control.value.map((number, index) => value[index] ?? number);
  player.dispatchEvent(new Event("change"));
};
