// The form elements for each kind of control. Labels and options are the author's, so they are only ever set as text.

import { unlessScrolling } from "./touch.js";

/** @import { Control } from "../../pngine.js" */

/** @typedef {{ node: HTMLElement, show: (value: readonly number[]) => void }} Widget */
/** @typedef {(control: Control, set: (value: number[]) => void) => Widget} MakeWidget */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...HTMLElement} children
 */
export const element = (tag, properties, ...children) => {
  const node = document.createElement(tag);
  node.append(...children);
  Object.assign(node, properties);
  return node;
};

/** @type {(text: string, ...fields: HTMLElement[]) => HTMLElement} */
const labelled = (text, ...fields) => element("label", {}, element("span", { textContent: text }), ...fields);

/** @type {(...widgets: Widget[]) => Widget} */
const together = (...widgets) => ({
  node: element("div", {}, ...widgets.map(({ node }) => node)),
  show: (value) => widgets.forEach(({ show }) => show(value)),
});

/** @type {(control: Control, number: number) => number} How far along the range a number lies, from 0 to 1. */
const shareOf = ({ range: [low, high] }, number) => Math.min(Math.max((number - low) / (high - low), 0), 1);

/** @type {(control: Control, share: number) => number} The nearest number that the control stops at. */
const numberAt = ({ range: [low, high], step }, share) => {
  const distance = Math.min(Math.max(share, 0), 1) * (high - low);
  // The epsilon counts a last step that falls short only by rounding, as 0.3 / 0.1 does.
  const stop = step ? Math.min(Math.round(distance / step), Math.floor((high - low) / step + 1e-9)) * step : distance;
  return Number((low + stop).toPrecision(12));
};

/** @type {Record<string, number | undefined>} */
const ARROWS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

/** @type {(control: Control, set: (value: number[]) => void, index: number, label: string) => Widget} */
const slider = (control, set, index, label) => {
  const [min, max] = control.range.map(String);
  const input = element("input", { type: "range", min, max, step: `${control.step ?? "any"}`, name: control.name });
  // A screen reader has the slider's own value.
  const readout = element("span", { className: "value", ariaHidden: "true" });
  /** @param {number} number */
  const move = (number) => set(control.value.map((old, other) => (other === index ? number : old)));
  const drag = unlessScrolling(input, move);
  input.oninput = () => {
    drag(input.valueAsNumber);
    // If the value was held back because a finger may be scrolling, the thumb goes back.
    show(control.value);
  };
  // Browsers differ in how far a key moves a slider that has no step, so this makes it a hundredth.
  input.onkeydown = (event) => {
    const way = ARROWS[event.key];
    if (control.step || !way || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(numberAt(control, shareOf(control, control.value[index]) + way / 100));
  };
  /** @param {readonly number[]} value */
  const show = (value) => {
    input.value = `${value[index]}`;
    readout.textContent = `${Number(value[index].toPrecision(control.step ? 10 : 4))}`;
  };
  return { node: labelled(label, readout, input), show };
};

/** @type {MakeWidget} */
const sliders = (control, set) => {
  const { label, value } = control;
  /** @param {number} index */
  const name = (index) => (value.length === 1 ? label : `${label} ${value.length <= 4 ? "xyzw"[index] : index}`);
  return together(...value.map((_, index) => slider(control, set, index, name(index))));
};

/** @type {MakeWidget} */
const color = (control, set) => {
  const input = element("input", { type: "color", name: control.name });
  input.oninput = () => {
    const bytes = [1, 3, 5].map((at) => parseInt(input.value.slice(at, at + 2), 16));
    set([...bytes.map((byte) => numberAt(control, byte / 255)), ...control.value.slice(3)]);
  };
  /** @param {readonly number[]} value */
  const show = (value) => {
    const bytes = value.slice(0, 3).map((number) => Math.round(shareOf(control, number) * 255));
    input.value = `#${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  };
  const picker = { node: labelled(control.label, input), show };
  return control.value.length === 4 ? together(picker, slider(control, set, 3, `${control.label} alpha`)) : picker;
};

/** @type {MakeWidget} */
const toggle = (control, set) => {
  const input = element("input", { type: "checkbox", name: control.name });
  input.oninput = input.onchange = () => set([Number(input.checked)]);
  return { node: labelled(control.label, input), show: ([value]) => (input.checked = value !== 0) };
};

/** @type {MakeWidget} */
const choice = (control, set) => {
  const { values } = control;
  const options = control.options.map((text, index) => new Option(text, `${values[index]}`));
  const select = element("select", { name: control.name }, ...options);
  select.oninput = select.onchange = () => set([values[select.selectedIndex]]);
  /** @param {readonly number[]} value */
  const show = ([number]) => {
    // Between two keys, a position has a fraction. Two options may have one value, and then the chosen one stays.
    const value = control.step ? Math.trunc(number) : number;
    if (values[select.selectedIndex] !== value) select.selectedIndex = values.indexOf(value);
  };
  return { node: labelled(control.label, select), show };
};

/** @type {MakeWidget} */
const button = ({ name, label }, set) => ({
  node: element("input", { type: "button", className: "press", name, value: label, onclick: () => set([1]) }),
  show() {},
});

/** @type {MakeWidget} The square is for the pointer. The keyboard and screen readers have a slider for each axis. */
const point = (control, set) => {
  const dot = element("div", {});
  const square = element("div", { className: "square", ariaHidden: "true" }, dot);
  const drag = unlessScrolling(square, set);
  /** @param {PointerEvent} event */
  const move = ({ clientX, clientY }) => {
    const { left, top, width, height } = square.getBoundingClientRect();
    drag([(clientX - left) / width, (clientY - top) / height].map((share) => numberAt(control, share)));
  };
  square.onpointerdown = (event) => {
    if (event.button !== 0) return;
    square.setPointerCapture(event.pointerId);
    move(event);
  };
  square.onpointermove = (event) => square.hasPointerCapture(event.pointerId) && move(event);
  /** @param {readonly number[]} value */
  const show = (value) => {
    [dot.style.left, dot.style.top] = value.map((number) => `${shareOf(control, number) * 100}%`);
  };
  return together(sliders(control, set), { node: square, show });
};

/** @type {Record<Control["widget"], MakeWidget>} */
export const WIDGETS = { slider: sliders, color, toggle, choice, point, button };
