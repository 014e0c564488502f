// Times something on the pieces that `cargo bench --bench wide` leaves in the folder that PIECES names, and prints
// the same kind of table. Arguments choose the features.

import { readdirSync } from "node:fs";
import { join } from "node:path";

const SCALES = [1, 10, 100];
const RUNS = 3;

export const median = (/** @type {number[]} */ values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/**
 * @param {string} title
 * @param {Record<string, (folder: string) => Promise<number | undefined>>} columns By heading, what gives the
 *   milliseconds for the piece in a folder, if it applies.
 */
export const printTable = async (title, columns) => {
  const root = process.env.PIECES;
  if (!root) throw Error("set PIECES to the folder that `cargo bench --bench wide` has filled");
  const wanted = process.argv.slice(2);
  const features = wanted.length > 0 ? wanted : new Set(readdirSync(root).map((name) => name.split("-")[0]));
  const print = (/** @type {string[]} */ cells) => console.log(`| ${cells.join(" | ")} |`);
  print([title, ...Object.keys(columns)]);
  print([title, ...Object.keys(columns)].map(() => "---"));
  for (const feature of features) {
    const cells = [];
    for (const time of Object.values(columns)) {
      const times = SCALES.map(() => []);
      // The scales take turns, so that drift hits them alike.
      for (let run = 0; run < RUNS; run++) {
        for (const [at, scale] of SCALES.entries()) times[at].push(await time(join(root, `${feature}-${scale}`)));
      }
      const [small, tenth, large] = times.map(median);
      cells.push(large ? `${small.toFixed(0)}, ${large.toFixed(0)}, ${(large / tenth).toFixed(1)}×` : "");
    }
    print([feature, ...cells]);
  }
};
