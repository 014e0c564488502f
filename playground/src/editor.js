// The text editor. Each file keeps its own selection and history while another is shown.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { lintKeymap } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import * as cm from "@codemirror/view";

import { find } from "./dom.js";
import { colouring, languageOf, underlining } from "./language.js";

/** @import { Compiler, Diagnostic } from "./compiler.js" */
/** @import { Highlight } from "./language.js" */
/** @import { Work } from "./work.js" */

/** @type {(run: cm.Command) => cm.Command} */
const ifSelected = (run) => (view) => !view.state.selection.main.empty && run(view);

/** Tab indents a selection. Otherwise it moves the focus on, so that the keyboard is never trapped. */
const TAB = { key: "Tab", run: ifSelected(indentMore), shift: ifSelected(indentLess) };

const BASICS = [
  cm.lineNumbers(),
  cm.highlightActiveLine(),
  cm.highlightActiveLineGutter(),
  cm.highlightSpecialChars(),
  cm.EditorView.lineWrapping,
  history(),
  bracketMatching(),
  closeBrackets(),
  cm.keymap.of([...closeBracketsKeymap, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap, TAB]),
];

/**
 * The one change that makes `after` of `before`. It is as short as it can be, so that the cursor and the colours stay.
 * @param {string} before
 * @param {string} after
 */
const difference = (before, after) => {
  const most = Math.min(before.length, after.length);
  let [start, end] = [0, 0];
  while (start < most && before[start] === after[start]) start++;
  while (end < most - start && before.at(-1 - end) === after.at(-1 - end)) end++;
  return { from: start, to: before.length - end, insert: after.slice(start, after.length - end) };
};

export class Editor {
  #view = new cm.EditorView({ parent: find("#editor"), state: EditorState.create() });
  #compiler;
  /** @type {Work | undefined} */
  #work;
  #file = "";
  /** @type {Map<string, EditorState>} The files of that work that have been shown. */
  #states = new Map();

  /** @param {Compiler} compiler */
  constructor(compiler) {
    this.#compiler = compiler;
  }

  /**
   * Shows a file, or brings the one that is shown up to date with a change that was not typed.
   * @param {Work} work
   * @param {string} file
   * @param {string} text
   */
  show(work, file, text) {
    if (work !== this.#work || file !== this.#file) {
      if (work === this.#work) this.#states.set(this.#file, this.#view.state);
      else this.#states.clear();
      this.#work = work;
      this.#file = file;
      this.#view.setState(this.#states.get(file) ?? this.#createState(work, file, text));
      this.#view.dispatch({ scrollIntoView: true });
    }
    const shown = this.#view.state.doc.toString();
    if (shown !== text) this.#view.dispatch({ changes: difference(shown, text) });
  }

  /** @param {Highlight[]} highlights For the text that is shown. */
  colour(highlights) {
    this.#view.dispatch(colouring(highlights));
  }

  /** @param {Diagnostic[]} diagnostics For the piece as it is now. */
  underline(diagnostics) {
    this.#view.dispatch(underlining(this.#view.state, this.#file, diagnostics));
  }

  /** @param {number} offset */
  goTo(offset) {
    this.#view.dispatch({ selection: { anchor: Math.min(offset, this.#view.state.doc.length) }, scrollIntoView: true });
    this.#view.focus();
  }

  /**
   * @param {Work} work
   * @param {string} file
   * @param {string} doc
   */
  #createState(work, file, doc) {
    const writeBack = cm.EditorView.updateListener.of(({ docChanged, state }) => {
      const text = docChanged && state.doc.toString();
      if (text !== false && text !== work.piece.files[file]) work.write(file, text);
    });
    const name = cm.EditorView.contentAttributes.of({ "aria-label": file });
    // The app itself opens dropped files, which the editor would paste in as text.
    const drops = cm.EditorView.domEventHandlers({ drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length) });
    const language = languageOf(this.#compiler, () => work.piece, file);
    return EditorState.create({ doc, extensions: [BASICS, name, drops, language, writeBack] });
  }
}
