// The ways to choose what to open: the strip of examples, the dialogs, the file picker and dropping.

import { element, find } from "./dom.js";
import { deleteDraft, listDrafts } from "./drafts.js";
import { EXAMPLES, STARTERS, thumbnailUrl } from "./examples.js";
import { reporting } from "./notices.js";
import { nameForPasted } from "./piece.js";

/** @import { Draft } from "./drafts.js" */
/** @import { Example } from "./examples.js" */

/**
 * @typedef {object} Openers
 * @property {(example: Example) => unknown} openExample
 * @property {(draft: Draft) => unknown} openDraft
 * @property {(files: File[]) => unknown} openFiles
 * @property {(files: File[]) => unknown} addFiles
 * @property {(id: string, title: string) => Promise<unknown>} renameDraft
 * @property {() => string | undefined} currentId
 */

/** @type {(title: string, detail: string, onclick: () => unknown) => HTMLElement} */
const choice = (title, detail, onclick) =>
  element("button", { className: "choice", onclick }, title, element("small", {}, detail));

/** @param {string} selector */
const showDialog = (selector) => /** @type {HTMLDialogElement} */ (find(selector)).showModal();

/** @param {Openers} openers */
const showDrafts = async (openers) => {
  /** @param {Draft} draft */
  const row = (draft) => {
    const isOpen = draft.id === openers.currentId();
    const when = new Date(draft.savedAt).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    const remove = element(
      "button",
      { type: "button", disabled: isOpen, ariaLabel: `Delete ${draft.title}` },
      "Delete",
    );
    remove.onclick = reporting("The draft could not be deleted", async () => {
      if (!confirm(`Delete the draft “${draft.title}”? This cannot be undone.`)) return;
      await deleteDraft(draft.id);
      await showDrafts(openers);
      find("#pick").focus();
    });
    const rename = element("button", { type: "button", ariaLabel: `Rename ${draft.title}` }, "Rename");
    rename.onclick = reporting("The draft could not be renamed", async () => {
      const title = prompt("The draft's name", draft.title)?.trim();
      if (!title) return;
      await openers.renameDraft(draft.id, title);
      await showDrafts(openers);
      find("#pick").focus();
    });
    const open = choice(draft.title, isOpen ? `${when} · open now` : when, () => isOpen || openers.openDraft(draft));
    return element("li", {}, open, rename, remove);
  };
  const rows = (await listDrafts()).map(row);
  const none = element("li", {}, "None yet. Whatever you change is kept here.");
  find("#drafts").replaceChildren(...(rows.length > 0 ? rows : [none]));
};

/** @param {Openers} openers */
const takeDrops = ({ openFiles, addFiles }) => {
  /** @param {DragEvent} event */
  const hasFiles = ({ dataTransfer }) => Boolean(dataTransfer?.types.includes("Files"));
  /** Whether the drag was last seen over the part of the page that adds to the open piece. */
  let isAdding = false;
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    find("#drop").hidden = false;
    isAdding = event.clientY >= find("#drop-add").getBoundingClientRect().top;
    find("#drop").classList.toggle("adding", isAdding);
  });
  // While the pointer is still over the page, the next `dragover` shows it again.
  addEventListener("dragleave", () => (find("#drop").hidden = true));
  addEventListener("drop", (event) => {
    find("#drop").hidden = true;
    if (!hasFiles(event)) return;
    event.preventDefault();
    (isAdding ? addFiles : openFiles)([...(event.dataTransfer?.files ?? [])]);
    isAdding = false;
  });
};

/**
 * Opens files or code that are pasted anywhere but into the editor or a field.
 * @param {Openers} openers
 */
const takePastes = ({ openFiles }) =>
  addEventListener("paste", (event) => {
    const [target] = event.composedPath();
    if (target instanceof Element && target.closest("input, textarea, .cm-editor")) return;
    const files = [...(event.clipboardData?.files ?? [])];
    const text = event.clipboardData?.getData("text/plain") ?? "";
    // Code of every kind has a bracket, and a stray word or address must not close the piece.
    if (files.length === 0 && /[({]/.test(text)) files.push(new File([text], nameForPasted(text)));
    if (files.length > 0) openFiles(files);
  });

/** @param {Openers} openers */
export const addChoosers = (openers) => {
  for (const example of EXAMPLES) {
    const picture = element("img", { loading: "lazy", src: thumbnailUrl(example), alt: "" });
    const properties = { name: example.name, title: example.summary, onclick: () => openers.openExample(example) };
    find("#examples").append(element("button", properties, picture, example.title));
  }

  find("#starters").append(
    ...STARTERS.map((each) => choice(each.title, each.summary, () => openers.openExample(each))),
  );
  find("#new").onclick = () => showDialog("#new-dialog");

  find("#open").onclick = reporting("Your drafts could not be read", () => {
    showDialog("#open-dialog");
    return showDrafts(openers);
  });

  /** @type {HTMLInputElement} */
  const picker = find("#picker");
  find("#pick").onclick = find("#pick-missing").onclick = () => picker.click();
  picker.onchange = () => {
    openers.openFiles([...(picker.files ?? [])]);
    // Choosing the same file again must count as a change.
    picker.value = "";
  };
  takeDrops(openers);
  takePastes(openers);
};

/** @param {string} id The open piece's. */
export const markExample = (id) => {
  for (const button of find("#examples").querySelectorAll("button")) {
    button.ariaCurrent = `${id === `example ${button.name}`}`;
  }
};
