// Keeps the twelve floats of `pointer-inputs` up to date.

const CLICK = 2,
  DELTA = 4,
  BUTTONS = 6,
  PRESSURE = 7,
  MODIFIERS = 8,
  SCROLL = 9;

/** 16 while Space is down, wherever the focus is. */
let space = 0;
addEventListener("keydown", (event) => event.key === " " && (space = 16));
addEventListener("keyup", (event) => event.key === " " && (space = 0));

/**
 * Takes over the canvas's pointer handlers. Returns a function that gives the floats for a draw.
 * @param {HTMLCanvasElement} canvas
 */
export const trackPointer = (canvas) => {
  const state = new Float32Array(12);
  let modifiers = 0,
    hasMoved = 0;

  const point = (canvas.onpointermove = (/** @type {any} */ event, /** @type {unknown} */ isPress = 0) => {
    [event.offsetX / canvas.clientWidth, event.offsetY / canvas.clientHeight].map((fraction, axis) => {
      fraction = Math.min(Math.max(fraction, 0), 1);
      if (isPress) state[CLICK + axis] = fraction;
      else state[DELTA + axis] += hasMoved * (fraction - state[axis]);
      state[axis] = fraction;
    });
    hasMoved = 1;
    state[BUTTONS] = event.buttons;
    state[PRESSURE] = event.pressure || (event.buttons && 0.5);
    modifiers = event.shiftKey + event.ctrlKey * 2 + event.altKey * 4 + event.metaKey * 8;
  });

  canvas.onpointerdown = (event) => {
    point(event, 1);
    canvas.setPointerCapture(event.pointerId);
  };

  // This follows both a release and a cancellation.
  canvas.onlostpointercapture = () => {
    state[CLICK] *= -1;
    state[CLICK + 1] *= -1;
    state[BUTTONS] = state[PRESSURE] = 0;
  };

  canvas.onwheel = (event) => {
    point(event);
    state[SCROLL] += Math.sign(event.deltaX);
    state[SCROLL + 1] += Math.sign(event.deltaY);
  };

  return () => {
    state[MODIFIERS] = modifiers + space;
    const floats = state.slice();
    // Moves and wheel events count towards only one draw.
    state.fill(0, DELTA, BUTTONS).fill(0, SCROLL);
    return floats;
  };
};
