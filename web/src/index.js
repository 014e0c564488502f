// The package's entry: the API, and the element, which importing it defines.

import "./element.js";

export { load } from "./player.js";
