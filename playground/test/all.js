// Runs every test in one process, so that they share one browser. Arguments choose files: `npm test -- editing`.

import { after } from "node:test";

import { session } from "./support.js";

const FILES = ["editing", "controls", "timeline", "inside", "files", "pictures", "places", "safety"];

try {
  for (const file of process.argv.length > 2 ? process.argv.slice(2) : FILES) await import(`./${file}.js`);
} finally {
  after(session.close);
}
