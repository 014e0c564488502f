/** A program on a canvas. */
export interface Player {
  /** The clock, in seconds. It runs only while playing. */
  time: number;
  /** The names that `set` takes. */
  uniforms: readonly string[];
  play(): void;
  pause(): void;
  /** Moves the clock, and draws. A simulation keeps its state, and takes one step. */
  seek(time: number): Promise<void>;
  /** Draws one step, at `time` or else where the clock stands. Resolves once the device has accepted it. */
  draw(time?: number): Promise<void>;
  /** Sets a uniform, which the next draw sees. `weights.2` is one element of an array. Throws for an unknown name. */
  set(name: string, value: number | (ArrayLike<number | number[]> & Iterable<number | number[]>)): void;
  /** Stops for good, and frees all that the program held. */
  destroy(): void;
}

export interface Options {
  /** Before each draw, give the canvas one pixel for each that its box covers. CSS must size the box. */
  fit?: boolean;
  /** Draws a second while playing, or the display's rate if that is lower. The default is 60. */
  fps?: number;
  /** Called if the program fails after loading, which destroys the player. The default is `reportError`. */
  onerror?: (error: Error) => void;
}

/** Loads a packed PNG onto a canvas, and draws it at time 0. The player starts paused. */
export function load(
  canvas: HTMLCanvasElement,
  source: string | URL | ArrayBuffer | Uint8Array,
  options?: Options,
): Promise<Player>;

/** `<pngine-player src alt paused>`. It fires `load` when it is ready, and an `ErrorEvent` called `error`. */
export interface PnginePlayerElement extends HTMLElement {
  /** Defined from the `load` event until an error, a new `src` or removal. */
  readonly player: Player | undefined;
}

declare global {
  interface HTMLElementTagNameMap {
    "pngine-player": PnginePlayerElement;
  }
}
