// Keeps the colours, the problems and the picture in step with the text.

import { CompilerCrash } from "./compiler.js";
import { dismiss, warn } from "./notices.js";

/** @import { Compiler } from "./compiler.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Work } from "./work.js" */
/** @import { Workbench } from "./workbench.js" */

/** The picture waits this long for typing to pause, since each new version builds its pipelines again. */
const PAUSE_MILLISECONDS = 250;

/**
 * Returns a function to call after each change. Checks take turns, so however fast the typing, one at most is waiting.
 * @param {{ compiler: Compiler, stage: Stage, workbench: Workbench }} parts
 * @param {() => Work | undefined} currentWork
 */
export const createChecker = ({ compiler, stage, workbench }, currentWork) => {
  let isChecking = false;
  let isWanted = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;

  /** @param {unknown} error */
  const report = (error) => {
    const message = error instanceof Error ? error.message : error;
    const isCrash = error instanceof CompilerCrash;
    workbench.showStatus(isCrash ? "The compiler crashed on this text" : "The compiler is not available");
    warn(
      isCrash
        ? `The compiler crashed, and starts again at your next change. Your text is kept.\n${message}`
        : `${message}`,
      "compiler",
    );
  };

  /** @param {Work["piece"]} piece */
  const run = async (piece) => {
    const { version } = await compiler.compile(piece);
    if (version && piece === currentWork()?.piece) await stage.show(version);
  };

  /** @param {Work["piece"]} piece An answer is dropped if the text has moved on, as its offsets are then wrong. */
  const check = async (piece) => {
    const { file } = workbench;
    const isCurrent = () => piece === currentWork()?.piece;
    const diagnostics = await compiler.diagnose(piece);
    if (!isCurrent()) return;
    dismiss("compiler");
    workbench.showDiagnostics(diagnostics);
    if (typeof piece.files[file] === "string") {
      const highlights = await compiler.highlights(piece, file);
      if (!isCurrent()) return;
      if (file === workbench.file) workbench.editor.colour(highlights);
    }
    clearTimeout(timer);
    if (diagnostics.some(({ severity }) => severity === "error")) stage.showNothing();
    else timer = setTimeout(() => run(piece).catch(report), stage.version ? PAUSE_MILLISECONDS : 0);
  };

  return async () => {
    clearTimeout(timer);
    isWanted = true;
    if (isChecking) return;
    isChecking = true;
    while (isWanted) {
      isWanted = false;
      const piece = currentWork()?.piece;
      if (piece) await check(piece).catch(report);
    }
    isChecking = false;
  };
};
