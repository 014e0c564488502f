// The package's entry: the API, and the element, which importing it defines.
//
// format/ turns a PNG into plain data, engine/ runs that on a device, player.js gives it a clock and input, and
// element/ puts it in a page. Each `pngine-NAME.js` beside this file is an optional part, which is built on its own
// and fetched by the programs that need it; parts.js has their interface.

import { defineElement } from "./element/element.js";

export { load } from "./player.js";

defineElement();
