// Plays a program's sound in step with its player's clock.
//
// A run is a stretch of unbroken sound: blocks that are scheduled end to end, a second ahead. Each draw tops it up,
// and moves the player's clock a little towards what is being heard. A seek or a pause fades the run out.
//
// A sound shader waits its turn behind the draws. Where that takes long, the blocks are longer and are asked for earlier.

import { RATE } from "./clocks.js";
import { leaveSpeaker, takeSpeaker } from "./speaker.js";

/** @import { Scene } from "../engine/scene.js" */
/** @import { Player } from "../player.js" */
/** @import { Tracks } from "./tracks.js" */

/** The samples in a block, from the usual number to that for the slowest GPU. */
const BLOCKS = [16_384, 32_768, 65_536, 131_072];
/** The sound is given up after this many of the longest blocks in a row have each taken longer to make than to play. */
const MOST_OVERRUNS = 2;
/** All of these are in seconds. */
const AHEAD = 1;
const FADE = 0.008;
/** From the start of a fade until it has surely been heard. */
const FADED = 0.2;
/** From deciding to start until the first sample must be ready. */
const NOTICE = 0.03;
/** Drift up to this is corrected by moving the clock. Beyond it, the sound jumps. */
const MOST_DRIFT = 0.06;
/** The interval for polling a player that makes no draws. It may be slow, or out of sight with its clock stopped. */
const BETWEEN_LOOKS = 0.1;

/**
 * @typedef {object} Playback
 * @property {number} duration In seconds. It is infinite if the sound loops.
 * @property {boolean} isTooSlow Whether the player was muted because its sound could not be made in time.
 * @property {boolean} isBlocked Whether the browser holds the sound back, as it does until the visitor has clicked
 *   something, or during a phone call.
 * @property {() => void} resume Asks the browser to let the sound play, which it does only in answer to the visitor.
 * @property {Scene} [scene] Where sound shaders run, for the caller to keep up to date. There is none while the
 *   program is not built.
 */

/**
 * @typedef {object} Run
 * @property {GainNode} gain
 * @property {number} origin The context's time at which the clock's sample 0 would play.
 * @property {number} next The first sample that has not been asked for.
 * @property {number} end The context's time at which the blocks that are scheduled end.
 */

/**
 * Gives `player` its `muted`. No sound device is opened until that is first false.
 * @param {Player & { muted?: boolean }} player
 * @param {Tracks} tracks
 * @param {number} duration
 */
export const addPlayback = (player, tracks, duration) => {
  /** @type {AudioContext | undefined} */
  let context;
  /** @type {Playback} */
  const playback = {
    duration,
    isTooSlow: false,
    isBlocked: false,
    resume() {
      const audio = (context ??= new AudioContext({ sampleRate: RATE }));
      audio.onstatechange = () => (playback.isBlocked = audio.state !== "running");
      playback.isBlocked = audio.state !== "running" && !navigator.userActivation.isActive;
      audio.resume();
    },
  };
  /** @type {Run | undefined} */
  let run;
  let isMuted = true;
  let isMixing = false;
  let timer = 0;
  /** The seconds that the last block took to make. */
  let delay = 0;
  let overruns = 0;

  const stop = () => {
    if (!run) return;
    const { gain } = run;
    run = undefined;
    gain.gain.cancelScheduledValues(0).setTargetAtTime(0, gain.context.currentTime, FADE / 2);
    setTimeout(() => gain.disconnect(), FADED * 1000);
  };

  const giveUp = () => {
    console.warn("pngine: this GPU cannot make the piece's sound as fast as it plays, so the sound is off");
    playback.isTooSlow = true;
    player.muted = true;
  };

  /**
   * Makes the next block of a run that can still be in time, and notes how long that took.
   * @param {AudioContext} audio
   * @param {Scene} scene
   * @param {Run} own
   */
  const makeBlock = async (audio, scene, own) => {
    const longest = BLOCKS[BLOCKS.length - 1];
    const size = BLOCKS.find((samples) => samples / RATE > 2 * delay) ?? longest;
    const asked = audio.currentTime;
    const first = Math.max(own.next, Math.round((asked - own.origin) * RATE));
    own.next = first + size;
    const buffer = await tracks.mix(scene, first, size);
    delay = audio.currentTime - asked;
    overruns = size === longest && delay > buffer.duration ? overruns + 1 : 0;
    return { buffer, due: own.origin + first / RATE };
  };

  /**
   * Schedules blocks until the run reaches far enough ahead, or has been replaced.
   * @param {AudioContext} audio
   * @param {Run} own
   */
  const topUp = async (audio, own) => {
    await tracks.decode();
    while (own === run && playback.scene && own.origin + own.next / RATE < audio.currentTime + AHEAD + 2 * delay) {
      // Each block must be scheduled before the next is made, or it might miss its time.
      // oxlint-disable-next-line no-await-in-loop
      const { buffer, due } = await makeBlock(audio, playback.scene, own);
      if (overruns >= MOST_OVERRUNS) return giveUp();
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
    clearTimeout(timer);
    const now = player.lastTick;
    if (isMuted || now === undefined || context?.state !== "running") return stop();
    const { contextTime = 0, performanceTime = 0 } = context.getOutputTimestamp();
    // This is what was being heard when the player's clock last moved.
    const heard = performanceTime
      ? contextTime + (now - performanceTime) / 1000
      : context.currentTime + (now - performance.now()) / 1000;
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
    timer = setTimeout(follow, BETWEEN_LOOKS * 1000);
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
    leaveSpeaker(player);
    setTimeout(() => context?.close(), FADED * 1000);
  });
  Object.defineProperty(player, "muted", {
    get: () => isMuted,
    set(value) {
      const isDestroyed = !player.program;
      if (isMuted === Boolean(value) || isDestroyed) return;
      isMuted = Boolean(value);
      if (isMuted) {
        stop();
        leaveSpeaker(player);
      } else {
        takeSpeaker(player);
        playback.isTooSlow = false;
        delay = overruns = 0;
        playback.resume();
      }
      player.dispatchEvent(new Event("volumechange"));
    },
  });
  return playback;
};
