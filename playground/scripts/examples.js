// The pieces that come with the site: which they are, and the files that each is made of.

import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, posix } from "node:path";
import { fileURLToPath } from "node:url";

import { summaryOf } from "../../web/scripts/summary.js";
import { isSourceName, stemOf } from "../src/piece.js";

/** @param {string} path */
const repository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

/** These lead the strip in this order, and the site opens on the first. The other pieces of the gallery follow. */
const LEADING = ["aurora", "silk", "ink", "lanterns", "coral", "forest", "bricks", "neon", "cloud", "flock", "teapot"];

/** What a new piece may start from. */
const STARTERS = [
  { path: "playground/starters/shader.wgsl", title: "WGSL shader" },
  { path: "playground/starters/shader.glsl", title: "GLSL shader" },
  { path: "src/cli/templates/shader.sjon", title: "Document" },
  { path: "src/cli/templates/effect.sjon", title: "Effect" },
  { path: "src/cli/templates/mesh.sjon", title: "Mesh" },
];

/**
 * A document, the files beside it that it names, and those that they name.
 * @param {string} path
 * @returns {import("../src/compiler.js").Piece}
 */
const pieceAt = (path) => {
  /** @type {import("../src/compiler.js").Piece["files"]} */
  const files = {};
  /** @param {string} name */
  const add = (name) => {
    const file = join(dirname(path), name);
    if (name in files || !existsSync(file) || !statSync(file).isFile()) return;
    const contents = (files[name] = readFileSync(file, isSourceName(name) ? "utf8" : null));
    if (typeof contents !== "string") return;
    for (const [, named] of contents.matchAll(/"([\w./-]+\.\w+)"/g)) add(posix.join(posix.dirname(name), named));
  };
  add(basename(path));
  return { main: basename(path), files };
};

/** @type {(name: string, title: string, path: string) => object} */
const describe = (name, title, path) => {
  const piece = pieceAt(path);
  return { name, title, path, piece, summary: summaryOf(piece.files[piece.main]).text };
};

export const listExamples = () => {
  const all = readdirSync(repository("fixtures")).filter((file) => file.endsWith(".sjon"));
  return [...new Set([...LEADING, ...all.map(stemOf)])].map((name) =>
    describe(name, name[0].toUpperCase() + name.slice(1).replaceAll("-", " "), repository(`fixtures/${name}.sjon`)),
  );
};

export const listStarters = () =>
  STARTERS.map(({ path, title }) => describe(`new-${basename(path).replace(".", "-")}`, title, repository(path)));
