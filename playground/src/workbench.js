// The source's half of the page: a tab for each file, the editor or a view of an asset, and the list of problems.

import { element, find, withCode } from "./dom.js";
import { Editor } from "./editor.js";
import { askAboutFile } from "./file-dialog.js";
import { stemOf } from "./piece.js";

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
    find("#edit-file").onclick = async () => {
      const shown = this.#work && (await askAboutFile(this.#work, this.file));
      if (shown) this.select(shown);
    };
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

  /** Those of the piece's files, the main one first. */
  get names() {
    const { main = "", files = {} } = this.#work?.piece ?? {};
    return [main, ...Object.keys(files).filter((name) => name !== main)];
  }

  #showTabs() {
    const [tabs, names] = [find("#tabs"), this.names];
    const hadFocus = tabs.contains(document.activeElement);
    let buttons = [...tabs.querySelectorAll("button")];
    // A button that is replaced between a press and its release gets no click.
    if (names.length !== buttons.length || buttons.some(({ title }, at) => title !== names[at])) {
      // An import's files all start with the name of its document, which would push the later ones out of sight.
      const prefix = `${stemOf(names[0])}-`;
      buttons = names.map((name) => {
        const label = name.startsWith(prefix) ? name.slice(prefix.length).replace(/\.glsl$/, "") : name;
        return element("button", { role: "tab", title: name, onclick: () => this.select(name) }, label);
      });
      tabs.replaceChildren(...buttons);
    }
    for (const button of buttons) {
      const isShown = button.title === this.file;
      if (isShown && button.ariaSelected !== "true") button.scrollIntoView({ block: "nearest" });
      if (isShown && hadFocus) button.focus();
      button.ariaSelected = `${isShown}`;
      button.tabIndex = isShown ? 0 : -1;
      const hasErrors = this.#diagnostics.some(({ file, severity }) => file === button.title && severity === "error");
      button.classList.toggle("has-errors", hasErrors);
    }
  }

  /** @param {KeyboardEvent} event */
  #moveAlongTabs({ key }) {
    const names = this.names;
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
    // The browser knows best what it can show. Whichever cannot use the file stays hidden.
    const image = element("img", { src: url, alt: "", hidden: true, onload: () => (image.hidden = false) });
    const sound = element("audio", { src: url, controls: true, hidden: true });
    sound.onloadedmetadata = () => (sound.hidden = false);
    find("#asset").append(image, sound);
    find("#asset").append(element("p", {}, `${bytes.length.toLocaleString()} bytes`));
  }
}
