// Plays a program's sound in step with its player's clock.
//
// A run is a stretch of unbroken sound: blocks that are scheduled end to end, a second ahead. Each draw tops it up,
// and moves the player's clock a little towards what is being heard. A seek or a pause fades the run out.

import { RATE } from "./tracks.js";

/** @import { Scene } from "../engine/scene.js" */
/** @import { Player } from "../player.js" */
/** @import { Tracks } from "./tracks.js" */

/** The samples in a block. */
const BLOCK = 16_384;
/** All of these are in seconds. */
const AHEAD = 1;
const FADE = 0.008;
/** From deciding to start until the first sample must be ready. */
const NOTICE = 0.03;
/** The most between the sound and the picture that the clock makes up. Past it, the sound jumps. */
const MOST_DRIFT = 0.06;
/** A player that is off screen makes no draws, and its clock stands still. */
const MOST_BETWEEN_DRAWS = 0.6;

/**
 * @typedef {object} Run
 * @property {GainNode} gain
 * @property {number} origin The context's time at which the clock's sample 0 would play.
 * @property {number} next The first sample that has not been asked for.
 * @property {number} end The context's time at which the blocks that are scheduled end.
 */

/**
 * Gives `player` its `muted`. No sound device is opened until that is first false.
 * @param {Player} player
 * @param {Tracks} tracks
 */
export const addPlayback = (player, tracks) => {
  /** @type {{ scene?: Scene }} Where sound shaders run, for the caller to keep up to date. */
  const playback = {};
  /** @type {AudioContext | undefined} */
  let context;
  /** @type {Run | undefined} */
  let run;
  let [isMuted, isMixing, watchdog] = [true, false, 0];

  const stop = () => {
    const gain = run?.gain;
    run = undefined;
    gain?.gain.cancelScheduledValues(0).setTargetAtTime(0, gain.context.currentTime, FADE / 2);
    setTimeout(() => gain?.disconnect(), 200);
  };

  /**
   * Schedules blocks until the run reaches far enough ahead, or has been replaced.
   * @param {AudioContext} audio
   * @param {Run} own
   */
  const topUp = async (audio, own) => {
    while (own === run && playback.scene && own.origin + own.next / RATE < audio.currentTime + AHEAD) {
      const [first, due] = [own.next, own.origin + own.next / RATE];
      own.next += BLOCK;
      // Each block must be scheduled before the next is made, or it might miss its time.
      // oxlint-disable-next-line no-await-in-loop
      const buffer = await tracks.mix(playback.scene, first, BLOCK);
      if (own !== run) return;
      // A block that comes late starts in its middle, on a whole sample.
      const late = Math.max(Math.ceil((audio.currentTime + NOTICE - due) * RATE), 0) / RATE;
      if (late >= buffer.duration) continue;
      const [start, level] = [due + late, own.gain.gain];
      // Sound fades out where the blocks end, unless the next comes in time to cancel that.
      if (start < own.end + 0.5 / RATE) level.cancelScheduledValues(own.end - FADE * 1.5);
      else level.setValueAtTime(0, start).linearRampToValueAtTime(1, start + FADE);
      own.end = due + buffer.duration;
      level.setValueAtTime(1, Math.max(own.end - FADE, start + FADE)).linearRampToValueAtTime(0, own.end + 1e-9);
      const source = new AudioBufferSourceNode(audio, { buffer });
      source.connect(own.gain);
      source.start(start, late);
    }
  };

  const follow = () => {
    if (isMuted || player.paused || context?.state !== "running") return stop();
    const { contextTime = 0, performanceTime = 0 } = context.getOutputTimestamp();
    // The player's clock stands at the start of this animation frame.
    const now = Number(document.timeline.currentTime);
    const heard = performanceTime ? contextTime + (now - performanceTime) / 1000 : context.currentTime;
    const lead = run ? heard - run.origin - player.time : Infinity;
    if (run && Math.abs(lead) <= MOST_DRIFT) {
      player.time = Math.max(player.time + lead / 10, 0);
    } else {
      stop();
      const origin = Math.round((heard - player.time) * RATE) / RATE;
      const gain = new GainNode(context, { gain: 0 });
      gain.connect(context.destination);
      run = { gain, origin, next: Math.round((context.currentTime - origin) * RATE), end: -1 };
    }
    clearTimeout(watchdog);
    watchdog = setTimeout(stop, MOST_BETWEEN_DRAWS * 1000);
    if (isMixing) return;
    isMixing = true;
    // A device that is lost meanwhile is replaced by the next draw, which starts another run.
    topUp(context, run)
      .catch(stop)
      .finally(() => (isMixing = false));
  };

  player.addEventListener("draw", follow);
  player.addEventListener("pause", stop);
  player.addEventListener("destroy", () => {
    stop();
    playback.scene = undefined;
    setTimeout(() => context?.close(), 200);
  });
  Object.defineProperty(player, "muted", {
    get: () => isMuted,
    set(value) {
      if (isMuted === Boolean(value) || !playback.scene) return;
      isMuted = Boolean(value);
      // Browsers let this start only in answer to the visitor.
      if (isMuted) stop();
      else (context ??= new AudioContext({ sampleRate: RATE })).resume();
      player.dispatchEvent(new Event("volumechange"));
    },
  });
  return playback;
};
