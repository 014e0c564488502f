// The dialog that renames or removes a file.

import { find } from "./dom.js";
import { nameProblem } from "./piece.js";

/** @import { Work } from "./work.js" */

/**
 * Returns the name of the file to show afterwards, unless nothing was done.
 * @param {Work} work
 * @param {string} file
 */
export const askAboutFile = async (work, file) => {
  /** @type {HTMLDialogElement} */
  const dialog = find("#file-dialog");
  /** @type {HTMLInputElement} */
  const field = find("#file-name");
  find("#remove-file").hidden = file === work.piece.main;
  field.value = file;
  const validate = () => {
    const isTaken = field.value !== file && Object.hasOwn(work.piece.files, field.value);
    field.setCustomValidity(isTaken ? "the piece already has a file of that name" : nameProblem(field.value));
  };
  field.oninput = validate;
  validate();
  dialog.returnValue = "";
  dialog.showModal();
  field.select();
  await new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));

  const { main, files } = work.piece;
  const entries = Object.entries(files);
  const name = field.value;
  if (dialog.returnValue === "remove" && confirm(`Remove ${file} from the piece? This cannot be undone.`)) {
    work.update({ main, files: Object.fromEntries(entries.filter(([other]) => other !== file)) });
    return main;
  }
  if (dialog.returnValue !== "keep" || name === file) return undefined;
  const renamed = entries.map(([other, contents]) => [other === file ? name : other, contents]);
  work.update({ main: main === file ? name : main, files: Object.fromEntries(renamed) });
  return name;
};
