// What the compiler knows of a text, as extensions of the editor: colours, completion, help and errors.

import * as completion from "@codemirror/autocomplete";
import { setDiagnostics } from "@codemirror/lint";
import { EditorState, Prec, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, hoverTooltip, keymap } from "@codemirror/view";

import { element, withCode } from "./dom.js";
import { extensionOf } from "./piece.js";

/** @import { Compiler, Diagnostic, Kind, Piece } from "./compiler.js" */
/** @import { CompletionContext } from "@codemirror/autocomplete" */
/** @import { StateEffectType, Text } from "@codemirror/state" */
/** @import { DecorationSet } from "@codemirror/view" */

/** @typedef {[from: number, to: number, kind: Kind]} Highlight */
/** @typedef {completion.Completion & { from: number, wasAskedFor: boolean }} Choice */

/** The characters of a word in SJON, WGSL or GLSL. */
const WORD = /^[\w:$-]*$/;

/** @type {StateEffectType<DecorationSet>} */
const recolour = StateEffect.define();

/** Between two answers of the compiler, the colours move with the text. */
const colours = StateField.define({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((effect) => effect.is(recolour))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** @param {Highlight[]} highlights */
export const colouring = (highlights) => {
  const spans = highlights.filter(([from, to]) => from < to);
  const marks = spans.map(([from, to, kind]) => Decoration.mark({ class: `token-${kind}` }).range(from, to));
  return { effects: recolour.of(Decoration.set(marks, true)) };
};

/**
 * @param {EditorState} state
 * @param {string} file
 * @param {Diagnostic[]} diagnostics Of the whole piece.
 */
export const underlining = (state, file, diagnostics) => {
  /** @param {Diagnostic} diagnostic */
  const convert = ({ from, to, severity, message, hint, fix }) => ({
    from: Math.min(from, state.doc.length),
    to: Math.min(to, state.doc.length),
    severity,
    message,
    renderMessage: () => element("span", {}, ...withCode(hint ? `${message}\n${hint}` : message)),
    actions:
      fix?.file === file ? [{ name: fix.title.replace(/`([^`]*)`/g, "“$1”"), apply: applying(state.doc, fix) }] : [],
  });
  return setDiagnostics(state, diagnostics.filter((diagnostic) => diagnostic.file === file).map(convert));
};

/** @type {(text: Text, fix: NonNullable<Diagnostic["fix"]>) => (view: EditorView) => void} */
const applying = (text, fix) => (view) => {
  // Its range is wrong in any later text, whose own diagnostics are on their way.
  if (view.state.doc === text) view.dispatch({ changes: { from: fix.from, to: fix.to, insert: fix.text } });
};

/**
 * The little of Markdown that the manual's lines use: blocks of code, paragraphs, inline code and links.
 * @param {string} markdown
 */
const help = (markdown) => {
  /** @param {string} text */
  const paragraph = (text) => element("p", {}, ...withCode(text.replace(/\[([^\]]*)\]\([^)]*\)|\*\*/g, "$1")));
  const blocks = markdown.split(/^```.*\n?/m).flatMap((part, index) => {
    if (index % 2) return [element("p", { className: "block" }, element("code", {}, part.trimEnd()))];
    return part.split(/\n\n+/).flatMap((text) => (text.trim() ? [paragraph(text)] : []));
  });
  return element("div", { className: "help" }, ...blocks);
};

/**
 * How a line is commented out there. In a document, shaders stand between triple quotes.
 * @param {string} file
 */
const commentsIn = (file) =>
  EditorState.languageData.of((state, at) => {
    const isShader = extensionOf(file) !== "sjon" || state.sliceDoc(0, at).split('"""').length % 2 === 0;
    return [{ commentTokens: { line: isShader ? "//" : ";" }, closeBrackets: { brackets: ["(", "[", "{"] } }];
  });

/**
 * Whether Enter should take the selected completion. The list opens by itself, so after a whole word such as `else`,
 * or after a bracket, Enter means a new line.
 * @param {EditorState} state
 */
const isCompletionWanted = (state) => {
  const chosen = /** @type {Choice | null} */ (completion.selectedCompletion(state));
  if (!chosen) return false;
  if (chosen.wasAskedFor || completion.selectedCompletionIndex(state) !== 0) return true;
  const typed = state.sliceDoc(chosen.from, state.selection.main.head);
  const isWhole = completion.currentCompletions(state).some(({ label }) => label === typed);
  return typed !== "" && !isWhole && chosen.label.toLowerCase().startsWith(typed.toLowerCase());
};

const COMPLETION_KEYS = Prec.highest(
  keymap.of([
    ...completion.completionKeymap.filter(({ key }) => key !== "Enter"),
    { key: "Enter", run: (view) => isCompletionWanted(view.state) && completion.acceptCompletion(view) },
    // The focus stays even if the list has only just opened, and is not ready to be chosen from.
    {
      key: "Tab",
      run: (view) => completion.acceptCompletion(view) || completion.completionStatus(view.state) === "active",
    },
  ]),
);

/**
 * @param {Compiler} compiler
 * @param {() => Piece} currentPiece
 * @param {string} file
 */
export const languageOf = (compiler, currentPiece, file) => {
  // A crash is reported by the check of the same text, so these only go without an answer.
  /** @param {CompletionContext} context */
  const complete = async (context) => {
    if (!context.explicit && !context.matchBefore(/[A-Za-z_:(@][\w-]*|[\w)\]]\./)) return null;
    const answer = await compiler.complete(currentPiece(), file, context.pos).catch(() => null);
    if (!answer?.items.length) return null;
    const options = answer.items.map(({ label, detail, documentation, snippet: template }) => ({
      label,
      detail,
      info: documentation ? () => help(documentation) : undefined,
      apply: template ? completion.snippet(template) : undefined,
      from: answer.from,
      wasAskedFor: context.explicit,
    }));
    return { from: answer.from, options, validFor: WORD };
  };

  const hover = hoverTooltip(async (_view, at) => {
    const answer = await compiler.hover(currentPiece(), file, at).catch(() => null);
    return answer && { pos: answer.from, end: answer.to, above: true, create: () => ({ dom: help(answer.markdown) }) };
  });

  const list = completion.autocompletion({ override: [complete], icons: false, defaultKeymap: false });
  return [colours, commentsIn(file), hover, list, COMPLETION_KEYS];
};
