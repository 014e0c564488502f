// Where the program's clock is in each track, through the loops and spans of the layers that it lies in. The crate's
// src/program/tracks.rs does the same.

import { isIdle, periodOf } from "../timeline/clock.js";

/** @import * as Schema from "../format/schema.js" */

/** Samples a second, of all sound. */
export const RATE = 44_100;

/** @param {number} time */
const sampleAt = (time) => Math.round(time * RATE);

/** @param {Schema.Track} track One that lies in an idle layer is neither heard nor read. */
export const canPlay = ({ clocks }) => !clocks.some(isIdle);

/**
 * The clocks between the program's and a track's, outermost first, in samples.
 * @param {Schema.Forms} forms
 * @param {Schema.Track} track
 */
const clocksOf = ({ timeline }, { clocks }) =>
  [{ during: undefined, period: periodOf(timeline) }, ...clocks].map(
    ({ during = [0, Infinity], period = Infinity }) => ({
      start: sampleAt(during[0]),
      end: sampleAt(during[1]),
      // A stranger's file may hold any number, and a stretch must have a length.
      period: Math.max(sampleAt(period), 1),
    }),
  );

/**
 * What a track plays from the clock's sample `played` on, up to the next cut or loop.
 * @param {Schema.Forms} forms
 * @param {Schema.Track} track
 * @param {number} played
 * @returns {{ first?: number, length: number }} `first` is the track's own sample. It has none while it is not heard.
 */
export const stretchFrom = (forms, track, played) => {
  let [first, length] = [played, Infinity];
  for (const { start, end, period } of clocksOf(forms, track)) {
    if (first < start) return { length: Math.min(length, start - first) };
    if (first >= end) return { length };
    const own = (first - start) % period;
    length = Math.min(length, end - first, period - own);
    first = own;
  }
  return { first, length };
};

/**
 * The time at which all that can be heard has ended, in seconds. It is infinite if there is no such time.
 * @param {Schema.Forms} forms
 */
export const endOfSound = (forms) => {
  /** @param {Schema.Track} track */
  const endOf = (track) =>
    clocksOf(forms, track).reduceRight(
      (own, { start, end, period }) => (period < Infinity ? end : Math.min(start + own, end)),
      track.loop ? Infinity : track.samples,
    );
  const heard = forms.tracks.filter((track) => track.volume > 0 && canPlay(track));
  return heard.length === 0 ? Infinity : Math.max(...heard.map(endOf)) / RATE;
};
