// What an optional part adds to the tag's shadow tree.

/** @import { View } from "./view.js" */

/**
 * Gives the tag that style sheet. Once the player is destroyed, it takes the sheet away, and `node` with it.
 * @param {View} view
 * @param {EventTarget} player
 * @param {Element} node
 * @param {string} css
 */
export const keepUntilDestroyed = ({ root }, player, node, css) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(css);
  root.adoptedStyleSheets.push(sheet);
  player.addEventListener("destroy", () => {
    node.remove();
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => other !== sheet);
  });
};
