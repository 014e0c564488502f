// Each fixture gives the native picture, packed by default and minified.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after, before, describe, it } from "node:test";

import { adapterLacks } from "./adapter.js";
import { browserStill, decodePng, differingShare, IS_FIREFOX, pngine, repository, stillFlags } from "./harness.js";
import { session } from "./support.js";

// The two sides have different rasterisers. Scenes may differ along edges, and the language's flat colours not at all.
const FOLDERS = [
  { name: "fixtures", still: { width: 128, height: 96, last: 4, fps: 4 }, block: 4, tolerance: 8, allowed: 0.02 },
  { name: "fixtures/language", still: { width: 64, height: 64, last: 5, fps: 5 }, block: 1, tolerance: 2, allowed: 0 },
];

for (const { name, still, block, tolerance, allowed } of FOLDERS) {
  describe(name, () => {
    let page;
    before(async () => (page = await session.open()));
    after(() => page.close());

    for (const file of readdirSync(repository(name)).filter((each) => each.endsWith(".sjon"))) {
      it(file, async (test) => {
        const document = repository(`${name}/${file}`);
        const lacks = await adapterLacks(page, document);
        if (lacks) return test.skip(`beyond this adapter: ${lacks}`);
        const fault = /^; Firefox cannot play this: .*/m.exec(readFileSync(document, "utf8"));
        if (fault && IS_FIREFOX) return test.skip(fault[0].slice(2));
        const [plain, minified] = await Promise.all([
          pngine("pack", document, "-o", "-", ...stillFlags(still)),
          pngine("pack", document, "-o", "-", "--poster", "none", "--minify"),
        ]);
        for (const [variant, png] of Object.entries({ plain, minified })) {
          const picture = await browserStill(page, session.serve(png), still);
          const share = differingShare(picture, decodePng(plain), block, tolerance);
          assert.ok(share <= allowed, `${variant}: ${(share * 100).toFixed(2)}% of the picture differs`);
        }
      });
    }
  });
}
