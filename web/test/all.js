// Runs every test in one process, so that they share one browser. Arguments choose files: `npm test -- api`.

import { after } from "node:test";

import { session } from "./support.js";

const FILES = [
  "fixtures",
  "glsl",
  "images",
  "models",
  "pictures",
  "layers",
  "timeline",
  "api",
  "input",
  "orbit",
  "toys",
  "element",
  "layout",
  "pages",
  "article",
  "package",
  "controls",
  "sound",
  "refusals",
  "page",
];

try {
  for (const file of process.argv.length > 2 ? process.argv.slice(2) : FILES) await import(`./${file}.js`);
} finally {
  after(session.close);
}
