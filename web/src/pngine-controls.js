// The optional part for a program's controls: their descriptions, and the form elements that a tag shows for them.

import { Buttons } from "./controls/buttons.js";
import { dismissLightly } from "./controls/dismissal.js";
import { shieldFromLinks } from "./controls/link.js";
import { placePanel } from "./controls/placement.js";
import css from "./controls/style.css";
import { describeControls, noteValue } from "./controls/values.js";
import { element, WIDGETS } from "./controls/widgets.js";
import { keepUntilDestroyed } from "./element/addition.js";
import { toNumbers } from "./values.js";

/** @import { Player, Value } from "../pngine.js" */
/** @import { Open } from "./parts.js" */
/** @import { View } from "./element/view.js" */

/**
 * Gives the tag a panel, until the player is destroyed. It shows while the tag has `controls`.
 * @param {View} view
 * @param {Player} player
 */
const addPanel = (view, player) => {
  const widgets = player.controls.map((control) =>
    WIDGETS[control.widget](control, (to) => player.set(control.name, to)),
  );
  const reset = element("input", { type: "button", value: "Reset" });
  reset.onclick = () => {
    for (const { name, initial, keyed, widget } of player.controls) {
      if (keyed) player.followKeys?.(name);
      else if (widget !== "button") player.set(name, initial);
    }
  };
  const list = element("div", { className: "list" }, ...widgets.map(({ node }) => node), reset);
  const panel = element("details", {}, element("summary", { textContent: "Controls" }), list);
  panel.part.add("controls");
  const layer = element("div", { className: "controls" }, panel);

  /** @type {(readonly number[])[]} */
  const shown = [];
  // Scripts and keys move controls too, so the elements show whatever the player has.
  const refresh = () =>
    player.controls.forEach(({ value }, index) => {
      if (value !== shown[index]) widgets[index].show((shown[index] = value));
    });
  player.addEventListener("change", refresh);
  if (player.controls.some(({ keyed }) => keyed)) player.addEventListener("draw", refresh);
  refresh();

  keepUntilDestroyed(view, player, layer, css);
  view.frame.append(layer);
  const lifetime = new AbortController();
  player.addEventListener("destroy", () => lifetime.abort(null));
  shieldFromLinks(panel, lifetime.signal);
  placePanel(view, panel, lifetime.signal);
  dismissLightly(view.root, panel, lifetime.signal);
};

/** @type {Open} */
export const open = ({ forms }) => {
  const buttons = new Buttons(forms);
  /** @type {() => void} */
  let refresh;

  return {
    attach(player) {
      player.controls = describeControls(forms.settings);
      refresh = () => player.refresh();
    },

    addCommands(plan, steps) {
      if (steps > 0) return [];
      return plan.frame === forms.frames[0] ? buttons.take(plan) : buttons.startLayer(plan);
    },

    addToTag: addPanel,

    set(name, given) {
      const button = buttons.find(name);
      // A 0 does not take a press back.
      if (button && toNumbers(/** @type {Value} */ (given))[0]) {
        button.isPressed = true;
        refresh();
      }
      return button !== undefined;
    },

    afterSet: noteValue,
  };
};
