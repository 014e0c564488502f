// Lets one piece on a page sound at a time, and has the system treat it as media playback, not as a sound effect.

/** @import { Player } from "../../pngine.js" */

/** Safari's alone. With the type "auto", an iPhone on silent mutes Web Audio, though it plays a video's sound. */
const session = () => /** @type {{ audioSession?: { type: string } }} */ (navigator).audioSession;

/** @type {Player | undefined} */
let speaking;
/** Whether the session's type is ours to give back. A page that has chosen one keeps it. */
let hasSetType = false;

/** @param {Player} player Its sound has been turned on, so any other's goes off. */
export const takeSpeaker = (player) => {
  const other = speaking;
  speaking = player;
  if (other && other !== player) other.muted = true;
  const audio = session();
  if (audio?.type !== "auto") return;
  audio.type = "playback";
  hasSetType = true;
};

/** @param {Player} player It has been muted or destroyed. */
export const leaveSpeaker = (player) => {
  if (speaking !== player) return;
  speaking = undefined;
  const audio = session();
  if (hasSetType && audio?.type === "playback") audio.type = "auto";
  hasSetType = false;
};
