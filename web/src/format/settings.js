// The rules that tell a control, or a keyed uniform, from a plain starting value, as the crate's `Setting` does.

/** @import { Setting } from "./schema.js" */

/** @param {Setting} setting */
export const isControl = ({ range, widget }) => range !== undefined || widget !== "slider";

/** @param {Setting} setting */
export const isKeyed = ({ stops }) => stops.length > 0;

/** @param {Setting} setting */
export const isButton = ({ widget }) => widget === "button";
