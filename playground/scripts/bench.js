// Keystroke to diagnostics for the forest, against the whole of a native `pngine validate`.
// SITE names the built site, and PNGINE an optimised command.

import { execFileSync } from "node:child_process";

import { median } from "../../web/bench/pieces.js";
import { BINARY, repository } from "../../web/test/harness.js";
import { session, visit } from "../test/support.js";

const RUNS = 31;

// With no WebGPU, a picture that is drawn on the CPU takes no time from the compiler.
const prepare = (page) => page.evaluateOnNewDocument("delete Navigator.prototype.gpu");
const tab = await visit({ after() {} }, { prepare });
await tab.press("Forest");
await tab.shows("#tabs", "forest.sjon");
await tab.status();
await tab.page.focus(".cm-content");
await tab.page.evaluate(() => {
  let typedAt;
  window.times = [];
  addEventListener("keydown", ({ timeStamp }) => (typedAt = timeStamp), true);
  // Each answer of the compiler replaces the list of problems.
  const list = document.querySelector("#problems ul");
  const { replaceChildren } = list;
  list.replaceChildren = (...problems) => {
    replaceChildren.apply(list, problems);
    window.times.push(performance.now() - typedAt);
  };
});

const native = [];
for (let run = 1; run <= RUNS; run++) {
  await tab.page.keyboard.press("Space");
  await tab.page.waitForFunction(`times.length === ${run}`);
  // The playground goes on to compile the picture, which should not be timed with the next run.
  await new Promise((resolve) => setTimeout(resolve, 600));
  const start = performance.now();
  execFileSync(BINARY, ["validate", repository("fixtures/forest.sjon")], { stdio: "ignore" });
  native.push(performance.now() - start);
}
const [inPage, command] = [median(await tab.page.evaluate("times")), median(native)];
console.log(`Keystroke to diagnostics for the forest, median of ${RUNS}, in ${await session.browser.version()}`);
console.log(
  `${inPage.toFixed(1)} ms, against ${command.toFixed(1)} ms natively: ${(inPage / command).toFixed(2)} times`,
);
await session.close();
