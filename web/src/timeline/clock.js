// How time passes for a program and for its layers, as in the crate's src/program/timeline.rs.

/** @import * as Schema from "../format/schema.js" */

/** A time this close before a key, a cut or the end of a loop has reached it, so that rounding moves none by a draw. */
export const TOLERANCE = 1e-6;

/**
 * The latest time to show. At the duration itself the last scene is over, and the picture would be black.
 * @param {{ duration?: number }} timeline
 */
export const lastTimeOf = ({ duration = Infinity }) => duration - 2 * TOLERANCE;

/** @param {Schema.Timeline} timeline Gives the seconds after which it starts again, if it does. */
export const periodOf = ({ loop, duration }) => (loop ? duration : undefined);

/**
 * The time that shaders and keys see, once that many seconds have been played.
 * @param {Schema.Timeline} timeline
 * @param {number} played
 */
export const timeAfter = (timeline, played) => {
  const period = periodOf(timeline);
  return period ? Math.max(played - Math.floor((played + TOLERANCE) / period) * period, 0) : played;
};

/**
 * Whether `time` is from the start of `during` up to its end. With no span, every time is.
 * @param {number[] | undefined} during
 * @param {number} time
 */
export const isDuring = (during, time) => !during || (during[0] <= time + TOLERANCE && time + TOLERANCE < during[1]);

/**
 * Whether a layer is the default of an input that is fed, and so never runs.
 * @param {Schema.Layer | Schema.TrackClock} layer The layer, or its clock.
 */
export const isIdle = ({ during }) => during?.[0] === 0 && during[1] === 0;

/**
 * A layer's own time, when the piece around it is at `time`. It has none if it does not run then.
 * @param {Schema.Layer} layer
 * @param {number} time
 */
export const ownTime = ({ during, timeline }, time) =>
  isDuring(during, time) ? timeAfter(timeline, during ? Math.max(time - during[0], 0) : time) : undefined;
