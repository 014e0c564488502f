// Hands the piece to the visitor as a PNG, a page or its sources.

import { zipSync } from "fflate";

import { element, find } from "./dom.js";
import { advise, reporting, warn } from "./notices.js";
import { stemOf } from "./piece.js";

/** @import { Compiler, Piece } from "./compiler.js" */
/** @import { Stage } from "./stage.js" */
/** @import { Work } from "./work.js" */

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
  // The main file goes first, so that it is the one to open when the zip is dropped back.
  const entries = Object.entries(files).sort(([a], [b]) => Number(b === main) - Number(a === main));
  if (entries.length === 1) return save(main, files[main], "application/octet-stream");
  const folder = entries.map(([name, file]) => [
    `${stemOf(main)}/${name}`,
    typeof file === "string" ? new TextEncoder().encode(file) : file,
  ]);
  return save(`${stemOf(main)}.zip`, zipSync(Object.fromEntries(folder)), "application/zip");
};

const NO_POSTER =
  "There was no picture to take, so the poster is a single pixel. The program is whole, and `pngine pack` can draw one.";

/** @param {{ compiler: Compiler, stage: Stage, currentWork: () => Promise<Work> }} app */
export const addDownloads = (app) => {
  const { compiler, stage } = app;

  /** The piece and a picture of that very text, which the stage may have been waiting to show. */
  const pose = async () => {
    const { piece } = await app.currentWork();
    const isCurrent = async () => (await app.currentWork()).piece === piece;
    const { version } = await compiler.compile(piece);
    if (!version) throw new Error("the piece has errors. Mend them first, or download its sources");
    if (!(await isCurrent())) return undefined;
    stage.show(version);
    const frame = await stage.frame();
    return (await isCurrent()) ? { piece, version, frame } : undefined;
  };

  const pack = async () => {
    let posed;
    while (!posed) posed = await pose();
    const { piece, version, frame } = posed;
    let poster = version.png;
    if (frame instanceof Blob) poster = new Uint8Array(await frame.arrayBuffer());
    else if (frame) poster = await compiler.poster(frame);
    else advise(NO_POSTER);
    const keepsComments = /** @type {HTMLInputElement} */ (find("#keep-comments")).checked;
    return { stem: stemOf(piece.main), png: await compiler.pack(piece, poster, { keepsComments, onNote: warn }) };
  };

  /** @param {() => Promise<unknown>} make */
  const action = (make) => reporting("Nothing was downloaded", make);

  find("#download").onclick = () => {
    find("#no-poster").hidden = stage.hasPicture;
    // This is done now so that the visitor sees the poster, and a picture that accumulates has time to.
    find("#no-footage").hidden = !stage.footage;
    find("#view-reset").hidden = !stage.resetView();
    stage.controls.followKeys();
    /** @type {HTMLDialogElement} */ (find("#download-dialog")).showModal();
  };
  find("#download-png").onclick = action(async () => {
    const { stem, png } = await pack();
    save(`${stem}.png`, png, "image/png");
  });
  find("#download-page").onclick = action(async () => {
    const { stem, png } = await pack();
    save(`${stem}.html`, await compiler.page(png, stem), "text/html");
  });
  find("#download-sources").onclick = action(async () => saveSources((await app.currentWork()).piece));
};
