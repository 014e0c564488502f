// Reads dropped or chosen files, and keeps an import that lacks some until they come. The compiler decides what they are.

import { unzipSync } from "fflate";

import { element, find } from "./dom.js";
import { extensionOf, MOST_FILES } from "./piece.js";

/** @import { Change, Compiler, Dropped, Lack, Piece } from "./compiler.js" */

/** The compiler's limit on one file, which also holds for all that is in a zip. */
const MOST_BYTES = 128 << 20;

/** @param {string} name */
const tooLarge = (name) => new Error(`\`${name}\` passes the limit of ${MOST_BYTES >> 20} MiB`);

/** @type {(name: string, bytes: Uint8Array) => Dropped[]} */
const unzip = (name, bytes) => {
  let [count, size] = [0, 0];
  /** @param {import("fflate").UnzipFileInfo} entry */
  const filter = (entry) => {
    // Folders have entries of their own, and macOS adds hidden files.
    if (/\/$|(^|\/)(\.|__MACOSX\/)/.test(entry.name)) return false;
    count += 1;
    size += Math.max(entry.size, entry.originalSize);
    return count <= MOST_FILES && size <= MOST_BYTES;
  };
  let entries;
  try {
    entries = Object.entries(unzipSync(bytes, { filter }));
  } catch (cause) {
    throw new Error(`\`${name}\` is damaged, or is not a plain zip`, { cause });
  }
  if (size > MOST_BYTES) throw tooLarge(name);
  if (count > MOST_FILES) throw new Error(`\`${name}\` passes the limit of ${MOST_FILES} files`);
  if (count === 0) throw new Error(`\`${name}\` holds no files`);
  return entries.map(([path, contents]) => [path.replaceAll("\\", "/"), contents]);
};

/**
 * @param {File[]} files
 * @returns {Promise<Dropped[]>} With a zip's files in its place.
 */
export const readFiles = async (files) => {
  /** @type {(file: File) => Promise<Dropped[]>} */
  const read = async (file) => {
    if (file.size > MOST_BYTES) throw tooLarge(file.name);
    const bytes = new Uint8Array(await file.arrayBuffer());
    return extensionOf(file.name) === "zip" ? unzip(file.name, bytes) : [[file.name, bytes]];
  };
  return (await Promise.all(files.map(read))).flat();
};

/** @returns {HTMLDialogElement} */
const dialog = () => find("#missing-dialog");

/** @param {Lack} lack Its names and addresses may be a stranger's. */
const askFor = ({ importing, missing, canGoWithout }) => {
  const rows = missing.map(({ file, address = "" }) => {
    if (!/^https:\/\//i.test(address)) return element("li", {}, file);
    return element("li", {}, element("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, address));
  });
  find("#missing-title").textContent = `${importing} needs ${rows.length === 1 ? "a file" : `${rows.length} files`}`;
  find("#missing").replaceChildren(...rows);
  find("#go-without").hidden = !canGoWithout;
  if (!dialog().open) dialog().showModal();
};

export class Intake {
  #compiler;
  /** @type {{ lack: Lack, files: Dropped[] } | undefined} An import that waits, even once its dialog is closed. */
  #waiting;

  /** @param {Compiler} compiler */
  constructor(compiler) {
    this.#compiler = compiler;
  }

  /**
   * @param {Piece} piece The one that is open.
   * @param {Dropped[]} files
   * @returns {Promise<Change | undefined>} Nothing if more files have been asked for.
   */
  async take(piece, files) {
    if (this.#waiting) {
      const { lack } = this.#waiting;
      const all = [...files, ...this.#waiting.files];
      const outcome = await this.#compiler.import(lack.importing, all);
      const hasHelped = !("missing" in outcome) || JSON.stringify(outcome) !== JSON.stringify(lack);
      if (hasHelped) {
        this.#waiting = undefined;
        return this.#conclude(outcome, all);
      }
      if (dialog().open) {
        dialog().close();
        throw new Error(`\`${lack.importing}\` still waits for \`${lack.missing[0].file}\`, and this has another name`);
      }
    }
    return this.#conclude(await this.#compiler.open(piece, files), files);
  }

  /** Finishes the import that waits, without the files that it lacks. */
  async goWithout() {
    if (!this.#waiting) return undefined;
    const { lack, files } = this.#waiting;
    this.#waiting = undefined;
    return this.#conclude(await this.#compiler.import(lack.importing, files, true), files);
  }

  /**
   * @param {Change | Lack} outcome
   * @param {Dropped[]} files
   */
  #conclude(outcome, files) {
    if (!("missing" in outcome)) {
      dialog().close();
      return outcome;
    }
    this.#waiting = { lack: outcome, files };
    askFor(outcome);
    return undefined;
  }
}
