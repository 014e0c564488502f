// Hands the piece to the visitor as a PNG, a page or its sources.

import { zipSync } from "fflate";

import { element, find } from "./dom.js";
import { reporting, warn } from "./notices.js";
import { stemOf } from "./piece.js";

/** @import { Compiler, Piece } from "./compiler.js" */
/** @import { Stage } from "./stage.js" */

/** Time enough for a browser to have begun reading a download. */
const URL_MILLISECONDS = 60_000;

/**
 * @param {string} name
 * @param {string | Uint8Array} contents
 * @param {string} type
 */
const save = (name, contents, type) => {
  const href = URL.createObjectURL(new Blob([/** @type {BlobPart} */ (contents)], { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_MILLISECONDS);
};

/** @param {Piece} piece One file comes as it is, and several in a zip. */
const saveSources = ({ main, files }) => {
  const entries = Object.entries(files);
  if (entries.length === 1) return save(main, files[main], "application/octet-stream");
  const folder = entries.map(([name, file]) => [
    `${stemOf(main)}/${name}`,
    typeof file === "string" ? new TextEncoder().encode(file) : file,
  ]);
  return save(`${stemOf(main)}.zip`, zipSync(Object.fromEntries(folder)), "application/zip");
};

/**
 * @param {{ compiler: Compiler, stage: Stage }} parts
 * @param {() => Piece} currentPiece
 */
export const addDownloads = ({ compiler, stage }, currentPiece) => {
  /** @param {Piece} piece */
  const pack = async (piece) => {
    const { png } = await compiler.compile(piece);
    if (!png) throw new Error("the piece has errors. Mend them first, or download its sources");
    // Where there is no picture, the poster is the compiler's single pixel.
    const frame = await stage.frame();
    const poster = frame ? new Uint8Array(await frame.arrayBuffer()) : png;
    return compiler.pack(piece, poster, warn);
  };

  /** @param {(piece: Piece, stem: string) => unknown} make */
  const action = (make) => reporting("Nothing was downloaded", () => make(currentPiece(), stemOf(currentPiece().main)));

  find("#download").onclick = () => /** @type {HTMLDialogElement} */ (find("#download-dialog")).showModal();
  find("#download-png").onclick = action(async (piece, stem) => save(`${stem}.png`, await pack(piece), "image/png"));
  find("#download-page").onclick = action(async (piece, stem) =>
    save(`${stem}.html`, await compiler.page(await pack(piece), stem), "text/html"),
  );
  find("#download-sources").onclick = action(saveSources);
};
