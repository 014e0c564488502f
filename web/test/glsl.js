// The GLSL that checks itself passes in the browser as it does natively.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { after, before, describe, it } from "node:test";

import { browserStill, decodePng, pngine, repository, stillFlags } from "./harness.js";
import { pack, session } from "./support.js";

const STILL = { width: 4, height: 4, last: 0, fps: 1 };

describe("GLSL", () => {
  let page;
  before(async () => (page = await session.open()));
  after(() => page.close());

  for (const file of readdirSync(repository("fixtures/glsl")).filter((each) => each.endsWith(".frag"))) {
    it(file, async () => {
      const png = await pngine("pack", repository(`fixtures/glsl/${file}`), "-o", "-", "--poster", "none");
      const [low, high, hasRun] = (await browserStill(page, session.serve(png), STILL)).data;
      assert.deepEqual({ failedLine: low + 256 * high, hasRun }, { failedLine: 0, hasRun: 255 });
    });
  }

  it("reads zeros outside a texture, in the poster and in the page", async () => {
    const document = `(pass-graph
      (pass :name white :size [2 2] :glsl "void main() { gl_FragColor = vec4(1); }")
      (pass :name main (channel :index 0 :from white) :glsl """
        void mainImage(out vec4 color, vec2 at) {
          color.r = texelFetch(iChannel0, ivec2(at) - 1, 0).r;
          color.g = texelFetch(iChannel0, ivec2(0), int(at.x) - 1).g;
          color.b = float(textureSize(iChannel0, int(at.x)).x) / 255.;
        }"""))`;
    const png = await pack(document, stillFlags(STILL));
    const row = (/** @type {number} */ red) => [0, 0, 2, 255, red, 255, 1, 255, red, 0, 1, 255, 0, 0, 1, 255];
    const wanted = [0, 255, 255, 0].flatMap(row);
    assert.deepEqual([...decodePng(png).data], wanted);
    assert.deepEqual([...(await browserStill(page, session.serve(png), STILL)).data], wanted);
  });
});
