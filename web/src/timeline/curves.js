// The values that a keyed uniform takes as time passes, as in the crate's src/program/curves.rs.

import { damaged } from "../errors.js";
import { TOLERANCE } from "./clock.js";

/** @import * as Schema from "../format/schema.js" */

/**
 * Throws unless the stops of each setting are in order and as long as its value, and its clock exists.
 * @param {Schema.Forms} forms
 */
export const checkCurves = ({ settings, layers }) => {
  /** @param {Schema.Setting} setting */
  const isValid = ({ stops, value, clock = -1 }) =>
    clock < layers.length &&
    stops.every((stop, at) => stop.value.length === value.length && (at === 0 || stops[at - 1].time < stop.time));
  if (!settings.every(isValid)) damaged("a uniform's keys are out of order, or of the wrong length");
};

/**
 * How many of the stops have been reached.
 * @param {Schema.Stop[]} stops
 * @param {number} time
 */
const countReached = (stops, time) => {
  let [least, most] = [0, stops.length];
  while (least < most) {
    const middle = (least + most) >>> 1;
    if (stops[middle].time <= time + TOLERANCE) least = middle + 1;
    else most = middle;
  }
  return least;
};

/**
 * Whether a key presses a button in the `span` of seconds that ends at a time of its own clock.
 * @param {Schema.Setting} button
 * @param {number} time
 * @param {number} span
 */
export const keysPress = ({ stops }, time, span) =>
  stops.slice(countReached(stops, time - span), countReached(stops, time)).some(({ value }) => value[0] !== 0);

/**
 * A setting's value at a time of its own clock. Its starting value stands for a stop at time 0.
 * @param {Schema.Setting} setting
 * @param {number} time
 */
export const valueAt = ({ stops, value }, time) => {
  const reached = countReached(stops, Math.max(time, 0));
  const [from, to] = [stops[reached - 1] ?? { time: 0, value }, stops[reached]];
  if (!to) return from.value;
  const share = Math.max((time - from.time) / (to.time - from.time), 0);
  const weight = to.easing.reduceRight((sum, coefficient) => (sum + coefficient) * share, 0);
  return from.value.map((number, index) => number + (to.value[index] - number) * weight);
};
