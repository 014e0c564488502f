// A link that holds a whole piece in its fragment, which a browser never sends to a server.

import { budget } from "../../web/src/errors.js";
import { inflate } from "../../web/src/format/inflate.js";
import { fromBase64, parsePiece, stringifyPiece, toBase64 } from "./piece.js";
import { LINK_PREFIX } from "./place.js";

/** @import { Piece } from "./compiler.js" */

/** Firefox opens no longer address. */
const MOST_CHARACTERS = 1_000_000;
/** Of the piece in a link, once it is inflated. */
const MOST_BYTES = 8 << 20;

/** @param {Piece} piece */
export const linkTo = async (piece) => {
  const tooLarge = new Error("the piece is too large for one; download it as a PNG, and share that");
  if (Object.values(piece.files).reduce((sum, { length }) => sum + length, 0) > MOST_BYTES) throw tooLarge;
  const json = new Blob([stringifyPiece(piece)]);
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate-raw"))).arrayBuffer();
  const text = toBase64(new Uint8Array(deflated)).replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
  const link = location.href.split("#")[0] + LINK_PREFIX + text;
  if (json.size > MOST_BYTES || link.length > MOST_CHARACTERS) throw tooLarge;
  return link;
};

/** @param {string} fragment With its `#`. */
export const pieceInLink = async (fragment) => {
  const text = fragment.slice(LINK_PREFIX.length);
  if (!/^[\w-]+$/.test(text) || text.length % 4 === 1) throw new Error("it is cut short, or has been changed");
  const deflated = fromBase64(text.replaceAll("-", "+").replaceAll("_", "/"));
  const json = await inflate([deflated], "deflate-raw", budget(MOST_BYTES, "bytes in a link")).catch((error) => {
    throw /damaged/.test(error.message) ? new Error("it is cut short, or has been changed") : error;
  });
  return parsePiece(new TextDecoder().decode(json));
};

/**
 * A short name for a link, which is the same on every visit.
 * @param {string} fragment
 */
export const linkId = (fragment) => `link ${fragment.length} ${fragment.slice(-32)}`;
