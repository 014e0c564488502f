// The optional part for input pictures: fills their defaults, and shows a page's own pictures in their place. The
// crate's src/engine/pictures.rs does the same.

import { generateMipmaps } from "./engine/mipmaps.js";
import { paint } from "./engine/painter.js";
import { uploadImage } from "./engine/uploads.js";
import { fail } from "./errors.js";
import { ownersIn } from "./layers/nesting.js";
import { followerOf } from "./pictures/sources.js";
import { replaceInput, Supply } from "./pictures/supply.js";

/** @import { Drawing } from "./engine/engine.js" */
/** @import { Scene } from "./engine/scene.js" */
/** @import { Open } from "./parts.js" */
/** @import { Player } from "./player.js" */

const KINDS = "give it an image, a canvas, a video, an ImageBitmap, a VideoFrame, a MediaStream or null";
const FOREIGN = "it is from another origin; serve it with CORS, and give its element the attribute `crossorigin`";

/**
 * @param {string} name The input's.
 * @param {any} cause
 */
const refusal = (name, cause) => {
  const problem = cause.name === "SecurityError" ? FOREIGN : cause.message;
  return new Error(`the input \`${name}\` cannot take this picture: ${problem}`, { cause });
};

/**
 * Fills every input that a group binds with its image or the test card, those of layers too. An input that follows the
 * canvas is a layer's picture.
 * @param {Drawing} drawing
 */
const fillDefaults = (drawing) => {
  const { forms, textures } = drawing;
  const resources = forms.groups.flatMap(({ entries }) => entries.map(({ resource }) => resource));
  for (const id of new Set(resources.flatMap(({ kind, value }) => (kind === "texture" ? value : [])))) {
    const [{ input, size, mipmaps }, [texture]] = [forms.textures[id], textures[id]];
    if (!input || size.kind === "canvas") continue;
    if (size.kind === "image") uploadImage(drawing, { image: size.value, origin: [0, 0], flipY: false }, { texture });
    else paint(drawing, "test_card", texture);
    if (mipmaps) generateMipmaps(drawing, texture);
  }
};

/** @type {Open} */
export const open = ({ forms }) => {
  const owners = ownersIn(forms, "textures");
  /** The ids of the program's own inputs. Those of its layers are not the page's to replace. */
  const ids = forms.textures.flatMap(({ input }, id) => (input && owners[id] === undefined ? id : []));
  /** @type {Map<number, Supply>} */
  const supplies = new Map();
  /** @type {Player} */
  let player;

  /** @type {(id: number, supply?: Supply) => void} With no supply, the input has its default. */
  const give = (id, supply) => {
    supplies.get(id)?.stop();
    if (supply) supplies.set(id, supply);
    else supplies.delete(id);
    player.refresh();
  };

  /** @type {(id: number, cause: unknown) => void} A picture that fails after `set` has returned does not stop the piece. */
  const giveUp = (id, cause) => {
    const error = refusal(forms.textures[id].name, cause);
    give(id);
    const event = new ErrorEvent("error", { error, message: error.message, cancelable: true });
    if (player.dispatchEvent(event)) console.warn(`pngine: ${error.message}`);
  };

  /** @type {(scene: Scene, id: number) => boolean} Returns whether the input's replacement has new texels. */
  const update = (scene, id) => {
    try {
      const supply = supplies.get(id);
      if (supply) return supply.update(scene, id);
    } catch (cause) {
      giveUp(id, cause);
    }
    replaceInput(scene, id);
    return false;
  };

  return {
    attach(owner, _targets, signal) {
      player = owner;
      player.inputs = ids.map((id) => {
        const { name, label = name, mipmaps } = forms.textures[id];
        return { name, label, mipmaps };
      });
      signal.addEventListener("abort", () => ids.forEach((id) => give(id)));
    },

    // The copies are made here, since the rest of the plan depends on which inputs are replaced, and on their sizes.
    addCommands({ scene, frame, inputs }, steps) {
      if (frame !== forms.frames[0] || steps > 0) return [];
      const changed = ids.filter((id) => update(scene, id));
      /** @param {Drawing} drawing */
      const prepare = (drawing) => {
        if (inputs.isFirst) fillDefaults(drawing);
        for (const texture of changed.map((id) => scene.replacements.get(id))) {
          if (texture && texture.mipLevelCount > 1) generateMipmaps(drawing, texture);
        }
      };
      return [{ kind: "call", value: prepare }];
    },

    set(name, given) {
      const id = ids.find((each) => forms.textures[each].name === name);
      const follow = followerOf(given);
      if (id === undefined) return follow ? fail(`no input is called \`${name}\``) : false;
      if (!follow && given !== null) {
        if (player.uniforms.includes(name)) return false;
        throw new TypeError(`\`${name}\` is an input; ${KINDS}`);
      }
      const listeners = {
        onChange: () => player.refresh(),
        onError: (/** @type {Error} */ cause) => giveUp(id, cause),
      };
      try {
        give(id, follow && new Supply((watcher) => follow(given, watcher), listeners));
      } catch (cause) {
        throw refusal(name, cause);
      }
      return true;
    },
  };
};
