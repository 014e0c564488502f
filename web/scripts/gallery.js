// Packs the fixtures, and writes a static site that plays them to gallery/out/, or to the folder that GALLERY names.
// Arguments choose fixtures.

import { copyFileSync, cpSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

import { pngine, repository } from "../test/harness.js";
import { escape, summaryOf } from "./summary.js";

const out = (/** @type {string} */ name) => join(process.env.GALLERY ?? repository("web/gallery/out"), name);

mkdirSync(out(""), { recursive: true });
const figures = [];
const chosen = process.argv.slice(2).map((name) => `${name}.sjon`);
const all = readdirSync(repository("fixtures")).filter((name) => name.endsWith(".sjon"));
for (const file of chosen.length > 0 ? chosen : all) {
  const name = file.replace(".sjon", ""),
    document = repository(`fixtures/${file}`);
  await pngine("pack", document, "-s", "640x480", "-o", out(`${name}.png`));
  copyFileSync(document, out(file));
  const summary = summaryOf(readFileSync(document, "utf8"));
  figures.push(`<figure>
  <pngine-player controls><img src="${name}.png" alt="${escape(summary.text)}" width="640" height="480" loading="lazy"></pngine-player>
  <figcaption>
    <h2>${name}</h2>
    <p>${summary.html} <a href="${name}.png" download>PNG</a> · <a href="${file}">document</a></p>
    <output></output>
  </figcaption>
</figure>`);
}
const page = readFileSync(repository("web/gallery/index.html"), "utf8");
writeFileSync(
  out("index.html"),
  page.replace("<!-- figures -->", () => figures.join("\n")),
);
// The player loads its optional parts from beside itself.
cpSync(repository("web/dist"), out(""), { recursive: true });
console.log(`wrote ${out("index.html")}; serve that folder over HTTP to see it`);
