// Every feature through the playground's compiler, as WebAssembly in Node.

import { printTable } from "../../web/bench/pieces.js";
import { Compiler } from "../src/compiler.js";
import { pieceAt } from "../test/stand-in.js";

/** @import { Piece } from "../src/compiler.js" */

const compiler = new Compiler();

/** @param {() => Promise<unknown>} work */
const milliseconds = async (work) => {
  const start = performance.now();
  await work();
  return performance.now() - start;
};

/**
 * The piece in a folder, which has been compiled, after a digit is typed in its shader's last fraction.
 * @param {string} folder
 * @returns {Promise<Piece>}
 */
const edited = async (folder) => {
  const piece = pieceAt(folder, "piece.sjon");
  await compiler.compile(piece);
  const name = Object.keys(piece.files).find((name) => /^(main|piece-image|piece-lighting)\./.test(name));
  const text = `${piece.files[name]}`.replace(/(.*0\.)/s, (before) => `${before}1`);
  return { ...piece, files: { ...piece.files, [name]: text } };
};

await printTable("Playground", {
  Import: async (folder) => {
    const { files } = pieceAt(folder, "");
    const name = Object.keys(files).find((name) => name.startsWith("import."));
    const dropped = Object.entries(files).filter(([other]) => other === name || other.startsWith("skin"));
    return name && milliseconds(() => compiler.import(name, dropped));
  },
  "Open a PNG": (folder) => {
    const png = pieceAt(folder, "").files["piece.png"];
    return milliseconds(() => compiler.open({ main: "", files: {} }, [["piece.png", png]]));
  },
  Keystroke: async (folder) => {
    const piece = await edited(folder);
    return milliseconds(() => compiler.diagnose(piece));
  },
  "Then a program to play": async (folder) => {
    const piece = await edited(folder);
    await compiler.diagnose(piece);
    return milliseconds(() => compiler.compile(piece));
  },
});
