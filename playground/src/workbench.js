// The source's half of the page: a tab for each file, the editor or a view of an asset, and the list of problems.

import { element, find, withCode } from "./dom.js";
import { Editor } from "./editor.js";
import { askAboutFile } from "./file-dialog.js";
import { isImageName, isSoundName } from "./piece.js";

/** @import { Compiler, Diagnostic } from "./compiler.js" */
/** @import { Work } from "./work.js" */

/** @type {(count: number, noun: string) => string} */
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

/** @param {Diagnostic[]} diagnostics */
const summary = (diagnostics) => {
  const errors = diagnostics.filter(({ severity }) => severity === "error").length;
  const warnings = diagnostics.length - errors;
  if (diagnostics.length === 0) return "No problems";
  return [errors && counted(errors, "error"), warnings && counted(warnings, "warning")].filter(Boolean).join(", ");
};

/** It fires `select` when another file is shown. */
export class Workbench extends EventTarget {
  /** The file that is shown. */
  file = "";

  /** @type {Work | undefined} */
  #work;
  /** @type {Diagnostic[]} */
  #diagnostics = [];
  /** @type {{ bytes: Uint8Array, url: string } | undefined} */
  #asset;

  /** @param {Compiler} compiler */
  constructor(compiler) {
    super();
    this.editor = new Editor(compiler);
    find("#tabs").onkeydown = (event) => this.#moveAlongTabs(event);
    /** @param {string} [file] */
    const ask = async (file) => {
      const shown = this.#work && (await askAboutFile(this.#work, file));
      if (shown) this.select(shown);
    };
    find("#add-file").onclick = () => ask();
    find("#edit-file").onclick = () => ask(this.file);
  }

  /** @param {Work} work */
  open(work) {
    this.#work = work;
    this.file = work.piece.main;
    this.showDiagnostics([]);
    this.showStatus("Checking…");
    this.refresh();
  }

  /** @param {string} file */
  select(file) {
    this.file = file;
    this.refresh();
    this.dispatchEvent(new Event("select"));
  }

  /** Shows the piece as it is now. */
  refresh() {
    if (!this.#work) return;
    const { main, files } = this.#work.piece;
    if (!Object.hasOwn(files, this.file)) this.file = main;
    const contents = files[this.file];
    find("#editor").hidden = typeof contents !== "string";
    find("#asset").hidden = typeof contents === "string";
    find("#panel").ariaLabel = this.file;
    if (typeof contents === "string") this.editor.show(this.#work, this.file, contents);
    this.#showAsset(typeof contents === "string" ? undefined : contents);
    this.#showTabs();
  }

  /** @param {string} text */
  showStatus(text) {
    // A screen reader would read even the same text out again.
    if (find("#problems p").textContent !== text) find("#problems p").textContent = text;
  }

  /** @param {Diagnostic[]} diagnostics Of the piece as it is now. */
  showDiagnostics(diagnostics) {
    this.#diagnostics = diagnostics;
    this.editor.underline(diagnostics);
    this.showStatus(summary(diagnostics));
    find("#problems ul").replaceChildren(...diagnostics.map((diagnostic) => this.#problem(diagnostic)));
    this.#showTabs();
  }

  /** @param {Diagnostic} diagnostic */
  #problem({ file, from, line, column, severity, message, hint }) {
    const place = element("b", {}, `${file}:${line}:${column} `);
    const button = element("button", { className: severity }, place, ...withCode(message));
    if (hint) button.append(element("small", {}, ...withCode(hint)));
    button.onclick = () => {
      this.select(file);
      this.editor.goTo(from);
    };
    return element("li", {}, button);
  }

  #names() {
    const { main = "", files = {} } = this.#work?.piece ?? {};
    return [main, ...Object.keys(files).filter((name) => name !== main)];
  }

  #showTabs() {
    const tabs = find("#tabs");
    const hadFocus = tabs.contains(document.activeElement);
    const buttons = this.#names().map((name) => {
      const isShown = name === this.file;
      const hasErrors = this.#diagnostics.some(({ file, severity }) => file === name && severity === "error");
      const properties = { role: "tab", ariaSelected: `${isShown}`, tabIndex: isShown ? 0 : -1 };
      const button = element("button", { ...properties, className: hasErrors ? "has-errors" : "" }, name);
      button.onclick = () => this.select(name);
      return button;
    });
    tabs.replaceChildren(...buttons);
    if (hadFocus) buttons.find(({ tabIndex }) => tabIndex === 0)?.focus();
  }

  /** @param {KeyboardEvent} event */
  #moveAlongTabs({ key }) {
    const names = this.#names();
    const at = names.indexOf(this.file);
    const to = { ArrowLeft: at - 1, ArrowRight: (at + 1) % names.length, Home: 0, End: -1 }[key];
    if (to !== undefined) this.select(names.at(to) ?? this.file);
  }

  /** @param {Uint8Array | undefined} bytes */
  #showAsset(bytes) {
    if (bytes === this.#asset?.bytes) return;
    if (this.#asset) URL.revokeObjectURL(this.#asset.url);
    this.#asset = undefined;
    find("#asset").replaceChildren();
    if (!bytes) return;
    // With this type, opening the address in a tab of its own cannot run a stranger's file as a page.
    const blob = new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (bytes)], { type: "application/octet-stream" });
    const url = URL.createObjectURL(blob);
    this.#asset = { bytes, url };
    if (isImageName(this.file)) find("#asset").append(element("img", { src: url, alt: "" }));
    if (isSoundName(this.file)) find("#asset").append(element("audio", { src: url, controls: true }));
    find("#asset").append(element("p", {}, `${bytes.length.toLocaleString()} bytes`));
  }
}
