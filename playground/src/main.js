// The page's entry. It is small, so that a packed example plays while the editor and the compiler arrive.

import { EXAMPLES, fetchPacked } from "./examples.js";
import { hasSomethingToRestore } from "./place.js";
import { Stage } from "./stage.js";
import { addTransport } from "./transport.js";

/** The rest is fetched by then even if no picture has come. */
const MOST_MILLISECONDS = 2000;

const stage = new Stage();
addTransport(stage);

if (!hasSomethingToRestore()) {
  stage.begin(`example ${EXAMPLES[0].name}`);
  const playing = fetchPacked(EXAMPLES[0]).then((png) => stage.show(png));
  await Promise.race([playing.catch(() => {}), new Promise((resolve) => setTimeout(resolve, MOST_MILLISECONDS))]);
}

const { startApp } = await import("./app.js");
await startApp(stage);
