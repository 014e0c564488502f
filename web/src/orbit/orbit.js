// Where the visitor has put the camera, and its glide to there.

import { connectCameras, MOST_DOUBLINGS } from "./cameras.js";

/** @import { Scene } from "../engine/scene.js" */
/** @import { Player } from "../player.js" */
/** @import { Camera, Move } from "./cameras.js" */

/** The milliseconds in which a glide covers about two thirds of what is left of it. */
const GLIDE = 50;
/** A glide with less than this left is finished in one step. */
const ARRIVED = 1e-3;

/** It fires `change` when `hasMoved` may have changed. */
export class Orbit extends EventTarget {
  /** Whether the camera has left its first view. */
  hasMoved = false;
  /** How far out from that it is going, in powers of two. */
  distance = 0;

  #player;
  #cameras;
  /** @type {Scene | undefined} */
  #scene;
  /** @type {ReturnType<typeof connectCameras> | undefined} */
  #connection;
  /** @type {Move} What is left of the glide. */
  #left = [0, 0, 0];
  #request = 0;
  #lastStep = 0;

  /**
   * @param {Player} player
   * @param {Camera[]} cameras
   */
  constructor(player, cameras) {
    super();
    this.#player = player;
    this.#cameras = cameras;
  }

  /** @param {Scene} scene The one that is being drawn. A new one starts at the first view. */
  follow(scene) {
    if (scene === this.#scene) return;
    this.#scene = scene;
    this.#connection = undefined;
    this.#forget();
  }

  /** @param {Move} move */
  move([right, down, out]) {
    const distance = Math.min(Math.max(this.distance + out, -MOST_DOUBLINGS), MOST_DOUBLINGS);
    this.#left = [this.#left[0] + right, this.#left[1] + down, this.#left[2] + distance - this.distance];
    this.distance = distance;
    this.hasMoved = true;
    this.dispatchEvent(new Event("change"));
    if (this.#request) return;
    this.#lastStep = performance.now();
    this.#request = requestAnimationFrame(this.#step);
  }

  /** Goes back to the first view. Returns whether it had left that. */
  reset() {
    if (!this.hasMoved) return false;
    this.#forget();
    this.#connect()?.reset();
    this.#player.refresh();
    return true;
  }

  #forget() {
    this.#left = [0, 0, 0];
    this.distance = 0;
    this.hasMoved = false;
    this.dispatchEvent(new Event("change"));
  }

  /** Gives nothing while the program is not on the GPU. */
  #connect() {
    if (!this.#scene || !this.#player.hasDrawn) return undefined;
    return (this.#connection ??= connectCameras(this.#scene, this.#cameras));
  }

  #step = () => {
    const now = performance.now();
    const isLast = Math.hypot(...this.#left) < ARRIVED || matchMedia("(prefers-reduced-motion)").matches;
    const share = isLast ? 1 : 1 - Math.exp((this.#lastStep - now) / GLIDE);
    /** @type {(factor: number) => Move} */
    const scaled = (factor) => [this.#left[0] * factor, this.#left[1] * factor, this.#left[2] * factor];
    this.#connect()?.move(scaled(share));
    this.#player.refresh();
    this.#left = scaled(1 - share);
    this.#lastStep = now;
    this.#request = isLast ? 0 : requestAnimationFrame(this.#step);
  };
}
