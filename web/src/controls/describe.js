// What a host needs to know of a program's controls. The form elements are an optional part: pngine-controls.js.

/** @import { Control } from "../../pngine.js" */
/** @import { Setting } from "../format/schema.js" */

/**
 * @param {Setting[]} settings
 * @returns {Control[]}
 */
export const describeControls = (settings) =>
  settings
    .filter(({ range, widget }) => range || widget !== "slider")
    .map(({ name, label = name, widget, value, range = [0, 1], step, options }) => ({
      name,
      label,
      widget,
      initial: value,
      value,
      range: widget === "choice" ? [0, options.length - 1] : range,
      step: widget === "choice" || widget === "toggle" ? 1 : step,
      options,
    }));
