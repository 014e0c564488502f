// Builds dist/: the player, and each of its optional parts. With `--check`, fails if a file there is stale instead.

import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

import { build, transform } from "esbuild";
import { minify } from "terser";

/** The most that dist/pngine.js may weigh. */
const MOST_GZIPPED = 24_576;

/** @param {string} name */
const path = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));

/** @type {import("esbuild").Plugin} Gives a style sheet's minified text to the module that imports it. */
const cssAsText = {
  name: "css-as-text",
  setup(bundler) {
    bundler.onLoad({ filter: /\.css$/ }, async (file) => {
      const { code } = await transform(readFileSync(file.path), { loader: "css", minify: true });
      return { contents: code.trim(), loader: "text" };
    });
  },
};

/** @type {import("esbuild").Plugin} Leaves each `import()` of an optional part to the browser. */
const partsApart = {
  name: "parts-apart",
  setup(bundler) {
    bundler.onResolve({ filter: /\/pngine-[\w-]+\.js$/ }, (part) =>
      part.kind === "dynamic-import" ? { path: part.path.replace(/.*\//, "./"), external: true } : undefined,
    );
  },
};

/** @param {string} name A file directly in src/. */
const bundle = async (name) => {
  const { outputFiles } = await build({
    entryPoints: [path(`src/${name}`)],
    bundle: true,
    format: "esm",
    minify: true,
    write: false,
    loader: { ".wgsl": "text" },
    plugins: [cssAsText, partsApart],
  });
  const compress = { passes: 2, pure_getters: true };
  const { code = "" } = await minify(outputFiles[0].text, { module: true, ecma: 2020, compress });
  return code;
};

const isCheck = process.argv.includes("--check");
for (const name of readdirSync(path("src")).filter((file) => /^pngine(-[\w-]+)?\.js$/.test(file))) {
  const code = await bundle(name);
  const built = path(`dist/${name}`);
  if (!isCheck) writeFileSync(built, code);
  const gzipped = gzipSync(code, { level: 9 }).length;
  console.log(`dist/${name}: ${Buffer.byteLength(code)} bytes, ${gzipped} gzipped`);

  const problems = [
    (!existsSync(built) || readFileSync(built, "utf8") !== code) && "it is stale; run `npm run build`",
    name === "pngine.js" && gzipped > MOST_GZIPPED && `it passes the limit of ${MOST_GZIPPED} bytes gzipped`,
    (/<\/script|<!--|\r/i.test(code) || code.includes("\0")) && "it cannot stand in an exported page's script element",
  ];
  for (const problem of problems.filter(Boolean)) {
    console.error(`dist/${name}: ${problem}`);
    process.exitCode = 1;
  }
}
