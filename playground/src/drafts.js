// The visitor's drafts, in the browser's own database.

import { ifStorage } from "./place.js";

/** @import { Piece } from "./compiler.js" */

/**
 * @typedef {object} Draft
 * @property {string} id
 * @property {string} title
 * @property {number} savedAt In milliseconds since 1970.
 * @property {number} revision Counts its saves, so that one tab does not overwrite another's work.
 * @property {string} main
 * @property {[name: string, contents: string | Blob][]} files
 */

const STORE = "drafts";
const WARNED_KEY = "pngine drafts may be deleted";
const MAY_BE_DELETED =
  "Your changes are saved as a draft, but this browser may delete drafts: Safari does after a week with no visit. " +
  "Download what you want to keep.";

/** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
const resultOf = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });

/** @type {Promise<IDBDatabase> | undefined} */
let database;

/** @param {IDBTransactionMode} mode */
const openStore = async (mode) => {
  if (!database) {
    const request = indexedDB.open("pngine playground", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE, { keyPath: "id" });
    database = resultOf(request);
  }
  return (await database).transaction(STORE, mode).objectStore(STORE);
};

/** @type {WeakMap<Uint8Array, Blob>} A blob is stored by reference, so a keystroke does not copy every image. */
const blobs = new WeakMap();

/** @param {Uint8Array} bytes */
const blobOf = (bytes) => {
  const blob = blobs.get(bytes) ?? new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (bytes)]);
  blobs.set(bytes, blob);
  return blob;
};

export const newDraftId = () => crypto.getRandomValues(new Uint32Array(2)).join("-");

/** @type {(title: string, drafts: Draft[]) => string} With a number, if one of the drafts has that title. */
const freeTitle = (title, drafts) => {
  const taken = new Set(drafts.map((draft) => draft.title));
  const stem = title.replace(/ \(\d+\)$/, "");
  let free = title;
  for (let number = 2; taken.has(free); number++) free = `${stem} (${number})`;
  return free;
};

/**
 * Saves a piece as the next revision of a draft. If another tab has saved that draft meanwhile, this becomes a new one.
 * A new draft gets a title that no other has.
 * @param {{ id: string, revision: number }} known The revision that the piece was made from, or 0 if it is new.
 * @param {string} title
 * @param {Piece} piece
 */
export const saveDraft = async (known, title, { main, files }) => {
  const store = await openStore("readwrite");
  const finished = new Promise((resolve, reject) => {
    store.transaction.oncomplete = resolve;
    store.transaction.onabort = () => reject(store.transaction.error);
  });
  /** @type {Draft | undefined} */
  const stored = await resultOf(store.get(known.id));
  const id = stored && stored.revision !== known.revision ? newDraftId() : known.id;
  const isNew = stored?.id !== id;
  const saved = {
    id,
    revision: known.revision + 1,
    title: isNew ? freeTitle(title, await resultOf(store.getAll())) : title,
  };
  const entries = Object.entries(files).map(([name, file]) => [name, typeof file === "string" ? file : blobOf(file)]);
  store.put({ ...saved, savedAt: Date.now(), main, files: entries });
  await finished;
  return saved;
};

/** @returns {Promise<Draft[]>} The latest first. */
export const listDrafts = async () =>
  (await resultOf((await openStore("readonly")).getAll())).sort((a, b) => b.savedAt - a.savedAt);

/** @type {(id: string) => Promise<Draft | undefined>} */
export const findDraft = async (id) => resultOf((await openStore("readonly")).get(id));

/** @type {(id: string, title: string) => Promise<void>} */
export const renameDraft = async (id, title) => {
  const store = await openStore("readwrite");
  const draft = await resultOf(store.get(id));
  if (draft) await resultOf(store.put({ ...draft, title }));
};

let hasAsked = false;

/**
 * Asks the browser not to delete the drafts by itself. If it gives no such promise, the visitor is told, once.
 * @param {(text: string) => void} say
 */
export const askToKeepDrafts = async (say) => {
  if (hasAsked) return;
  hasAsked = true;
  // A page that is not on HTTPS has no `storage`.
  if ((await navigator.storage?.persist().catch(() => false)) || ifStorage(() => localStorage.getItem(WARNED_KEY)))
    return;
  ifStorage(() => localStorage.setItem(WARNED_KEY, "yes"));
  say(MAY_BE_DELETED);
};

/** @param {string} id */
export const deleteDraft = async (id) => resultOf((await openStore("readwrite")).delete(id));

/** @type {(draft: Draft) => Promise<Piece>} */
export const pieceInDraft = async ({ main, files }) => {
  const entries = files.map(async ([name, file]) => [
    name,
    typeof file === "string" ? file : new Uint8Array(await file.arrayBuffer()),
  ]);
  return { main, files: Object.fromEntries(await Promise.all(entries)) };
};
