// The piece that is open. Its first change makes it a draft, and every change is saved.

import { newDraftId, saveDraft } from "./drafts.js";
import { normalised } from "./piece.js";

/** @import { Piece } from "./compiler.js" */

/** @type {Set<Work>} Those with changes that are not in the database, open or not. */
const unsaved = new Set();

export const hasUnsavedWork = () => unsaved.size > 0;

/** It fires `change` when its files do, `rename` when its id does, and `saved` or `error` after each save. */
export class Work extends EventTarget {
  hasFailedToSave = false;

  /** The saves that its draft has had. */
  #revision;
  #isSaving = false;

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
    if (this.#isSaving) return;
    this.#isSaving = true;
    try {
      for (let piece; piece !== this.piece;) {
        piece = this.piece;
        const { id, revision } = await saveDraft({ id: this.id, revision: this.#revision }, this.title, piece);
        this.#revision = revision;
        if (id !== this.id) this.#rename(id);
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
