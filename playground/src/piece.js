// A piece's files, their names, and the JSON in which a link or an example holds them.

/** @import { Piece } from "./compiler.js" */

export const MOST_FILES = 1000;
const MOST_NAME_LENGTH = 255;

/** @param {string} name Notepad and browsers add `.txt` to a shader's name, and the compiler passes over that. */
const withoutTxt = (name) => name.replace(/(\.(?:wgsl|glsl|frag|fs|isf))\.txt$/i, "$1");

/** @param {string} name */
export const extensionOf = (name) => /\.([^./]+)$/.exec(withoutTxt(name))?.[1].toLowerCase() ?? "";

/** @param {string} name */
export const stemOf = (name) => withoutTxt(name).replace(/^.*\/|\.[^./]*$/g, "");

/** @param {string} name Whether it is a file that the editor opens. */
export const isSourceName = (name) => ["sjon", "wgsl", "glsl", "frag", "fs", "isf"].includes(extensionOf(name));

/**
 * A name for text that is pasted as a piece, whose extension says what it seems to be.
 * @param {string} text
 */
export const nameForPasted = (text) => {
  if (/^\s*[[{]/.test(text)) return "pasted.json";
  if (/^\s*([(;]|#\|)/.test(text)) return "pasted.sjon";
  return /\bfn\s+\w+\s*\(/.test(text) ? "pasted.wgsl" : "pasted.glsl";
};

/**
 * Why a file cannot have that name, or "" if it can. A name must stay inside its folder when it is downloaded.
 * @param {string} name
 */
export const nameProblem = (name) => {
  if (name.length > MOST_NAME_LENGTH) return `a file's name may have ${MOST_NAME_LENGTH} characters at most`;
  const isPlain = !/[\p{Cc}\\:]/u.test(name) && name.split("/").every((part) => !["", ".", ".."].includes(part));
  return isPlain ? "" : "a file's name must be a path inside the piece's folder, such as common.wgsl";
};

/**
 * The editor has one kind of line end and no byte-order mark, and the compiler must count as it does.
 * @param {Piece} piece
 * @returns {Piece}
 */
export const normalised = ({ main, files }) => {
  const entries = Object.entries(files).map(([name, contents]) => {
    const problem = nameProblem(name);
    if (problem) throw new Error(problem);
    return [name, typeof contents === "string" ? contents.replace(/^\uFEFF/, "").replace(/\r\n?/g, "\n") : contents];
  });
  return { main, files: Object.fromEntries(entries) };
};

/** @param {Uint8Array} bytes */
export const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** @param {string} text */
export const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/**
 * A list with `[name, text]` or `[name, { base64 }]` for each file, the main one first.
 * @param {Piece} piece
 */
export const stringifyPiece = ({ main, files }) =>
  JSON.stringify(
    [main, ...Object.keys(files).filter((name) => name !== main)].map((name) => {
      const contents = files[name];
      return [name, typeof contents === "string" ? contents : { base64: toBase64(contents) }];
    }),
  );

/**
 * @param {string} json It may be a stranger's.
 * @returns {Piece}
 */
export const parsePiece = (json) => {
  const list = JSON.parse(json);
  /** @param {any} file */
  const isFile = (file) => typeof file?.[0] === "string" && typeof (file[1]?.base64 ?? file[1]) === "string";
  if (!Array.isArray(list) || !list.every(isFile)) throw new Error("it holds no piece");
  if (list.length > MOST_FILES) throw new Error(`it passes the limit of ${MOST_FILES} files`);
  const files = Object.fromEntries(
    list.map(([name, contents]) => [name, typeof contents === "string" ? contents : fromBase64(contents.base64)]),
  );
  const main = list[0]?.[0];
  if (typeof files[main] !== "string") throw new Error("it holds no piece");
  return { main, files };
};
