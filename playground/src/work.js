// The piece that is open. Its first change makes it a draft, and every change is saved.

import { newDraftId, saveDraft } from "./drafts.js";
import { normalised } from "./piece.js";

/** @import { Piece } from "./compiler.js" */

/** @type {Set<Work>} Those with changes that are not in the database, open or not. */
const unsaved = new Set();

export const hasUnsavedWork = () => unsaved.size > 0;

/**
 * It fires `change` when its files do, `rename` when its id does, and `saved` or `error` after each save. It fires
 * `split` when it has become a new draft because another tab changed the old one.
 */
export class Work extends EventTarget {
  hasFailedToSave = false;

  /** The saves that its draft has had. */
  #revision;
  #isSaving = false;
  /** Whether it has changed since the last save began. */
  #isBehind = false;

  /**
   * @param {Piece} piece
   * @param {{ id: string, title: string, revision?: number }} origin With a revision, it is a draft already.
   */
  constructor(piece, { id, title, revision }) {
    super();
    this.piece = normalised(piece);
    this.id = id;
    this.title = title;
    this.isDraft = revision !== undefined;
    this.#revision = revision ?? 0;
  }

  /** @param {Piece} piece */
  update(piece) {
    this.piece = piece;
    this.save();
    this.dispatchEvent(new Event("change"));
  }

  /** @type {(name: string, contents: string | Uint8Array) => void} */
  write(name, contents) {
    this.update({ ...this.piece, files: { ...this.piece.files, [name]: contents } });
  }

  /** Saves take turns, and one that ends to find the piece changed saves it again. */
  async save() {
    if (!this.isDraft) this.#rename(newDraftId());
    unsaved.add(this);
    this.#isBehind = true;
    if (this.#isSaving) return;
    this.#isSaving = true;
    try {
      while (this.#isBehind) {
        this.#isBehind = false;
        const { title } = this;
        const saved = await saveDraft({ id: this.id, revision: this.#revision }, title, this.piece);
        this.#revision = saved.revision;
        if (title === this.title) this.title = saved.title;
        if (saved.id !== this.id) {
          this.#rename(saved.id);
          this.dispatchEvent(new Event("split"));
        }
      }
      unsaved.delete(this);
      this.hasFailedToSave = false;
      this.dispatchEvent(new Event("saved"));
    } catch {
      this.hasFailedToSave = true;
      this.dispatchEvent(new Event("error"));
    } finally {
      this.#isSaving = false;
    }
  }

  /** @param {string} id */
  #rename(id) {
    this.id = id;
    this.isDraft = true;
    this.dispatchEvent(new Event("rename"));
  }
}
