// Changes that the compiler makes to the open piece, and the dialog that asks for a control or a file.

import { find } from "./dom.js";
import { advise, reporting } from "./notices.js";
import { extensionOf, nameProblem, normalised } from "./piece.js";

/** @import { Change, Compiler, Piece } from "./compiler.js" */
/** @import { Work } from "./work.js" */
/** @import { Workbench } from "./workbench.js" */

/**
 * Has the compiler work out a change, makes it, and shows its notes. A change with a title is another piece, and is
 * only returned.
 * @param {Work} work
 * @param {(piece: Piece) => Promise<Change | undefined>} workOut Is called again if the visitor types meanwhile.
 */
export const applyChange = async (work, workOut) => {
  let before, change;
  do {
    before = work.piece;
    change = await workOut(before);
    if (!change) return undefined;
  } while (change.title === undefined && before !== work.piece);
  if (change.title === undefined) work.update(normalised(change.piece));

  // Undoing puts back only the files that changed, so that it loses nothing typed in another since.
  const touched = [...change.written, ...change.removed];
  const earlier = Object.entries(before.files).filter(([name]) => touched.includes(name));
  const undo = () => {
    // An asset that the change added is named by nothing any more, and must not go on travelling in links.
    const kept = Object.entries(work.piece.files).filter(
      ([name, it]) => typeof it === "string" || !touched.includes(name),
    );
    work.update({ ...work.piece, files: Object.fromEntries([...kept, ...earlier]) });
  };
  if (change.notes.length > 0) advise(change.notes.join("\n"), { undo: change.overwrites ? undo : undefined });
  return change;
};

/** @param {{ compiler: Compiler, workbench: Workbench, currentWork: () => Promise<Work>, addFiles: (files: File[]) => unknown }} app */
export const addAdditions = (app) => {
  const { compiler, workbench } = app;
  /** @type {HTMLDialogElement} */
  const dialog = find("#add-dialog");
  find("#add").onclick = () => {
    /** @type {HTMLInputElement} */
    const field = find("#add-text input");
    const hasGlsl = workbench.names.some((name) => ["glsl", "frag", "fs", "isf"].includes(extensionOf(name)));
    field.value = hasGlsl ? "common.glsl" : "common.wgsl";
    field.setCustomValidity("");
    dialog.showModal();
  };

  /** @type {(selector: string, add: (work: Work, name: string) => Promise<unknown>) => void} */
  const onSubmit = (selector, add) => {
    /** @type {HTMLInputElement} */
    const field = find(`${selector} input`);
    field.onfocus = () => field.select();
    find(selector).onsubmit = reporting("Nothing was added to the piece", async () =>
      add(await app.currentWork(), field.value.trim()),
    );
  };
  onSubmit("#add-slider", (work, name) => applyChange(work, (piece) => compiler.addControl(piece, name, false)));
  onSubmit("#add-color", (work, name) => applyChange(work, (piece) => compiler.addControl(piece, name, true)));
  onSubmit("#add-text", async (work, name) => {
    const change = await applyChange(work, (piece) => compiler.addText(piece, name));
    if (change) workbench.select(change.written[0]);
  });
  /** @type {HTMLInputElement} */
  const fileName = find("#add-text input");
  fileName.oninput = () => fileName.setCustomValidity(nameProblem(fileName.value.trim()));

  /** @type {HTMLInputElement} */
  const picker = find("#add-picker");
  find("#add-files").onclick = () => picker.click();
  picker.onchange = reporting("Nothing was added to the piece", async () => {
    const chosen = [...(picker.files ?? [])];
    // Choosing the same file again must count as a change.
    picker.value = "";
    await app.addFiles(chosen);
  });
};
