// Decides what dropped or chosen files are: a piece to open, or assets for the piece that is open.

import { readChunks } from "../../web/src/format/png.js";
import { extensionOf, isImageName, isSoundName, isSourceName, normalised, stemOf } from "./piece.js";

/** @import { Compiler, Piece } from "./compiler.js" */

/** @typedef {{ name: string, bytes: Uint8Array<ArrayBuffer> }} Dropped */
/** @typedef {{ piece: Piece, notes: string[], title?: string }} Intake With a title, it is another piece. */

/** The compiler's limit on one file. */
const MOST_BYTES = 128 << 20;

const IMPORTED = ["json", "gltf", "glb", "obj"];

/** @param {File} file */
const read = async (file) => {
  if (file.size > MOST_BYTES) throw new Error(`\`${file.name}\` passes the limit of ${MOST_BYTES >> 20} MiB`);
  return { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) };
};

/** @param {Dropped} file */
const contentsOf = ({ name, bytes }) => {
  if (!isSourceName(name)) return bytes;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`\`${name}\` is not UTF-8 text; save it as that`);
  }
};

/** @param {Dropped} file Whether it holds a program, of this pngine or of the original, which `unpack` then names. */
const isPacked = ({ name, bytes }) =>
  /^html?$/.test(extensionOf(name)) ||
  (String.fromCharCode(...bytes.subarray(1, 4)) === "PNG" &&
    readChunks(bytes).some(({ type }) => type === "pnGp" || type === "pNGb"));

/**
 * The path by which a piece's texts refer to a file of that name. A browser does not say which folder one came from.
 * @param {Piece} piece
 * @param {string} name
 */
const pathIn = (piece, name) =>
  Object.values(piece.files)
    .flatMap((contents) => (typeof contents === "string" ? (contents.match(/(?<=")[^"\n]+(?=")/g) ?? []) : []))
    .find((path) => path === name || path.endsWith(`/${name}`))
    ?.replace(/^\.\//, "");

/** @type {(isTaken: (name: string) => boolean, spell: (suffix: string) => string) => string} */
const firstFree = (isTaken, spell) => {
  let name = spell("");
  for (let number = 2; isTaken(name); number++) name = spell(`${number}`);
  return name;
};

/**
 * A bare shader cannot declare an asset, so it gets a document that runs it.
 * @param {Piece} piece
 * @returns {Piece}
 */
const withDocument = (piece) => {
  if (extensionOf(piece.main) === "sjon") return piece;
  const main = firstFree(
    (name) => Object.hasOwn(piece.files, name),
    (suffix) => `${stemOf(piece.main)}${suffix}.sjon`,
  );
  const key = extensionOf(piece.main) === "wgsl" ? ":code-file" : ":glsl-file";
  const text = `(pass-graph\n  (pass :name main ${key} ${JSON.stringify(piece.main)}))\n`;
  return { main, files: { [main]: text, ...piece.files } };
};

/**
 * Declares an image or a sound in the document, by a name that both SJON and WGSL can spell.
 * @param {Piece} bare
 * @param {string} path
 * @returns {Intake}
 */
const declare = (bare, path) => {
  const { main, files } = withDocument(bare);
  const text = `${files[main]}`;
  const words = new Set(text.match(/\w+/g));
  const stem = stemOf(path)
    .replace(/[^A-Za-z\d]+/g, "_")
    .replace(/^[_\d]+|_$/g, "")
    .toLowerCase();
  // The ending keeps the name clear of WGSL's own words, such as `texture` or `noise`.
  const ending = isSoundName(path) ? "sound" : "image";
  const name = firstFree(
    (word) => words.has(word),
    (suffix) => `${stem && `${stem}_`}${ending}${suffix}`,
  );
  const file = JSON.stringify(path);
  const forms = isSoundName(path)
    ? `(audio :name ${name} :file ${file})`
    : `(data :name ${name}_file :file ${file})\n(image-bitmap :name ${name} :data ${name}_file)`;
  const note = `Added \`${path}\`. In a pass, read it with \`textureSample(${name}, samp, uv)\`.`;
  return { piece: { main, files: { ...files, [main]: `${text.trimEnd()}\n\n${forms}\n` } }, notes: [note] };
};

/**
 * Adds a file to a piece, beside any that has its name already.
 * @param {Piece} piece
 * @param {Dropped} file
 * @returns {Intake}
 */
const add = (piece, file) => {
  const wanted = pathIn(piece, file.name);
  /** @param {string} name */
  const isTaken = (name) => Object.hasOwn(piece.files, name);
  const isAwaited = wanted !== undefined && !isTaken(wanted);
  const path = isAwaited ? wanted : firstFree(isTaken, (suffix) => file.name.replace(/(\.[^.]*)?$/, `${suffix}$1`));
  const added = normalised({ ...piece, files: { ...piece.files, [path]: contentsOf(file) } });
  if (!isAwaited && (isImageName(path) || isSoundName(path))) return declare(added, path);
  return { piece: added, notes: [`Added \`${path}\`.`] };
};

/** @type {(piece: Piece, files: Dropped[]) => Intake} */
const addAll = (piece, files) =>
  files.reduce(
    (before, file) => {
      const after = add(before.piece, file);
      return { piece: after.piece, notes: [...before.notes, ...after.notes] };
    },
    { piece, notes: /** @type {string[]} */ ([]) },
  );

/**
 * @param {Compiler} compiler
 * @param {Piece} current
 * @param {File[]} chosen
 * @returns {Promise<Intake>}
 */
export const takeIn = async (compiler, current, chosen) => {
  const files = await Promise.all(chosen.map(read));
  /** @param {Dropped} file Whether the open piece names it and lacks it. */
  const isAwaited = ({ name }) => {
    const path = pathIn(current, name);
    return path !== undefined && !Object.hasOwn(current.files, path);
  };
  if (files.every(isAwaited)) return addAll(current, files);

  const lead =
    files.find(({ name }) => extensionOf(name) === "sjon") ??
    files.find(isPacked) ??
    files.find(({ name }) => IMPORTED.includes(extensionOf(name))) ??
    files.find(({ name }) => isSourceName(name));
  if (!lead) {
    const odd = files.find(({ name }) => !isImageName(name) && !isSoundName(name));
    if (odd)
      throw new Error(`\`${odd.name}\` is not a piece, a shader, a model, a PNG, JPEG or WebP image, or a sound`);
    return addAll(current, files);
  }

  const others = files.filter((file) => file !== lead);
  const title = stemOf(lead.name);
  if (isSourceName(lead.name)) {
    const { piece } = addAll({ main: lead.name, files: { [lead.name]: contentsOf(lead) } }, others);
    return { piece, notes: [], title };
  }
  if (isPacked(lead)) {
    const { piece, meta, notes } = await compiler.unpack(lead.bytes, title.replace(/[^\p{L}\d_-]+/gu, "-"));
    const left = others.length > 0 ? [`Only \`${lead.name}\` was opened.`] : [];
    return { piece, notes: [...notes, ...left], title: meta.title || title };
  }
  const beside = Object.fromEntries(others.map(({ name, bytes }) => [name, bytes]));
  return { ...(await compiler.import(lead.name, lead.bytes, beside)), title };
};
