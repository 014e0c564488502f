// An imported model gives the native picture, with the passes and maps that only some models need.

import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, it } from "node:test";

import { PNG } from "pngjs";

import { browserStill, decodePng, differingShare, pixel, pngine, stillFlags } from "./harness.js";
import { folder, session, write } from "./support.js";

const STILL = { width: 64, height: 64, last: 0, fps: 1 };

/** A square of that material, whose left and right edges are at those depths. */
const pane = (material, left, right) =>
  `usemtl ${material}\nv 0 0 ${left}\nv 1 0 ${right}\nv 1 1 ${right}\nv 0 1 ${left}\nf -4 -3 -2 -1\n`;

describe("models", () => {
  let page;
  before(async () => (page = await session.open()));
  after(() => page.close());

  it("blends crossing panes in order, before a wall with a height map", async () => {
    const ramp = new PNG({ width: 16, height: 16 });
    ramp.data.forEach((_, index) => (ramp.data[index] = index % 4 === 3 ? 255 : 16 * ((index >> 2) % 16)));
    write("ramp.png", PNG.sync.write(ramp));
    write(
      "panes.mtl",
      "newmtl wall\nbump -bm 20 ramp.png\nnewmtl red\nKd 1 0 0\nd 0.8\nnewmtl green\nKd 0 1 0\nd 0.8\n",
    );
    write("panes.obj", `mtllib panes.mtl\n${pane("red", 0.2, 0)}${pane("green", 0, 0.2)}${pane("wall", -0.1, -0.1)}`);
    await pngine("import", join(folder, "panes.obj"));

    const document = join(folder, "panes.sjon");
    const plain = await pngine("pack", document, "-o", "-", ...stillFlags(STILL));
    const minified = await pngine("pack", document, "-o", "-", "--poster", "none", "--minify");
    for (const png of [plain, minified]) {
      const picture = await browserStill(page, session.serve(png), STILL);
      const [left, right] = [pixel(picture, 22, 32), pixel(picture, 42, 32)];
      assert.ok(left[0] > 2 * left[1] && right[1] > 2 * right[0], `the nearer pane is on top: ${left}; ${right}`);
      assert.ok(differingShare(picture, decodePng(plain), 4, 8) <= 0.02);
    }
  });
});
