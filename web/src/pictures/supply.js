// A picture that the page has given to an input, and the texture that shaders read in the input's place.

import { fail } from "../errors.js";
import { forgetGroups } from "../engine/groups.js";
import { fullChain } from "../engine/textures.js";
import { copyStill } from "./copying.js";

/** @import { Scene } from "../engine/scene.js" */
/** @import { Still } from "./copying.js" */
/** @import { Look, Watcher } from "./sources.js" */

/**
 * Has shaders read `texture` in place of an input, or with none its default again.
 * @param {Scene} scene
 * @param {number} id
 * @param {GPUTexture} [texture]
 */
export const replaceInput = (scene, id, texture) => {
  const old = scene.replacements.get(id);
  if (old === texture) return;
  old?.destroy();
  if (texture) scene.replacements.set(id, texture);
  else scene.replacements.delete(id);
  forgetGroups(scene);
};

/**
 * The texture that replaces an input, which is made anew unless it has the picture's size.
 * @param {Scene} scene
 * @param {number} id
 * @param {Still} still
 */
const textureFor = (scene, id, { width, height }) => {
  const old = scene.replacements.get(id);
  if (old?.width === width && old.height === height) return old;
  const { device, forms } = scene;
  const [longest, most] = [Math.max(width, height), device.limits.maxTextureDimension2D];
  if (longest > most) fail(`it is ${width}x${height}, and this GPU takes ${most} pixels a side at most`);
  const texture = device.createTexture({
    label: forms.textures[id].name,
    size: [width, height],
    format: "rgba8unorm",
    mipLevelCount: forms.textures[id].mipmaps ? fullChain(longest) : 1,
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT,
  });
  replaceInput(scene, id, texture);
  return texture;
};

export class Supply {
  #lifetime = new AbortController();
  #look;
  /** Whether the picture has changed since it was last copied. */
  #isStale = true;

  /**
   * Throws if it is known already that the picture cannot be used.
   * @param {(watcher: Watcher) => Look} follow
   * @param {Pick<Watcher, "onChange" | "onError">} listeners Neither is called once it has stopped.
   */
  constructor(follow, listeners) {
    const { signal } = this.#lifetime;
    const onMove = () => (this.#isStale = true);
    const onChange = () => {
      onMove();
      listeners.onChange();
    };
    this.#look = follow({ signal, onMove, onChange, onError: (error) => signal.aborted || listeners.onError(error) });
  }

  /**
   * Copies the picture to the input's replacement, if that is out of date, and returns whether it did. While there is
   * no picture, the input keeps what it had. Throws if the picture cannot be used.
   * @param {Scene} scene
   * @param {number} id
   */
  update(scene, id) {
    const still = this.#look();
    if (!still.width || !still.height || (!this.#isStale && scene.replacements.has(id))) return false;
    copyStill(scene.device.queue, still, textureFor(scene, id, still));
    this.#isStale = false;
    return true;
  }

  stop() {
    this.#lifetime.abort(null);
  }
}
