// The browser's side of `tests/suite/promises/`. Reads one job a line, as JSON: the path of a packed PNG, and a still.
// Answers each on a line, with the still's RGBA bytes or with the error as a string.

import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

import { browserStill, startBrowser } from "./harness.js";

const session = await startBrowser();
const page = await session.open();
for await (const line of createInterface({ input: process.stdin })) {
  const { path, still } = JSON.parse(line);
  const answer = await browserStill(page, session.serve(readFileSync(path)), still).then(
    ({ data }) => [...data],
    (error) => error.message,
  );
  console.log(JSON.stringify(answer));
}
await session.close();
