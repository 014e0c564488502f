// The page's entry. It is small, so that a packed example plays while the editor and the compiler arrive.

import { element, find } from "./dom.js";
import { EXAMPLES, fetchPacked } from "./examples.js";
import { sleep } from "./hangs.js";
import { hasSomethingToRestore } from "./place.js";
import { Stage } from "./stage.js";
import { addTransport } from "./transport.js";

/** The rest is fetched by then even if no picture has come. */
const MOST_MILLISECONDS = 2000;

// Safari lays a phone's keyboard over the page, where other browsers make the page shorter.
visualViewport?.addEventListener("resize", () => {
  const { height, scale } = /** @type {VisualViewport} */ (visualViewport);
  document.body.style.height = scale === 1 && height < innerHeight - 1 ? `${height}px` : "";
});

const stage = new Stage();
addTransport(stage);

if (!hasSomethingToRestore()) {
  const id = `example ${EXAMPLES[0].name}`;
  stage.begin(id);
  const playing = fetchPacked(EXAMPLES[0]).then((png) => stage.id === id && stage.show({ png }));
  await Promise.race([playing.catch(() => {}), sleep(MOST_MILLISECONDS)]);
}

try {
  const { startApp } = await import("./app.js");
  await startApp(stage);
} catch (error) {
  const reload = element("button", { className: "primary", onclick: () => location.reload() }, "Reload");
  find("#problems p").replaceChildren("The editor could not be loaded. Your drafts are kept.", reload);
  console.error(error);
}
