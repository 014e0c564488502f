/** A packed PNG, or its URL. */
export type Source = string | URL | Blob | Response | ArrayBuffer | ArrayBufferView;

/** A number, or a list of them at any depth. Text, as a form field holds it, may have several with commas between. */
export type Value = number | boolean | string | ArrayLike<Value>;

/** What an input can show. One that moves is followed. */
export type Picture =
  HTMLImageElement | ImageBitmap | HTMLCanvasElement | OffscreenCanvas | HTMLVideoElement | VideoFrame | MediaStream;

/** A picture that the page may replace, with `Player.set`. */
export interface Input {
  readonly name: string;
  /** What a person reads. It is the author's text, so show it as text. */
  readonly label: string;
  /** Whether shaders read its mip levels, which the player makes. */
  readonly mipmaps: boolean;
}

/** A uniform that the author wants people to move. `Player.set` moves it, or presses it if it is a button. */
export interface Control {
  readonly name: string;
  /** What a person reads. It is the author's text, so show it as text. */
  readonly label: string;
  readonly widget: "slider" | "color" | "toggle" | "point" | "choice" | "button";
  /** Its starting value. */
  readonly initial: readonly number[];
  /** Its present value. `set` and its keys replace the list; assigning to this moves nothing. */
  value: readonly number[];
  /** Whether it has keys, which move it in each draw and fire no `change`. */
  readonly keyed: boolean;
  /** Whether `set` has taken it from its keys. `Player.followKeys` gives it back; assigning to this does not. */
  overridden: boolean;
  /** The least and the greatest that each number should be. */
  readonly range: readonly number[];
  /** The distance between the values that it stops at, from the start of its range. With none it is smooth. */
  readonly step: number | undefined;
  /** The texts of a `choice`. */
  readonly options: readonly string[];
  /** The value for each of the options. Unless the author chose others, these are the positions, from 0. */
  readonly values: readonly number[];
}

/**
 * A program on a canvas. It fires `play`, `pause`, `timeupdate`, `seeked` and `ended` as a video does; `draw` (after
 * each), `change` (of a control) and `destroy`; and an `ErrorEvent` called `error` if an input's picture fails after it
 * was set.
 */
export interface Player extends EventTarget {
  /** The clock, in seconds. It runs only while playing, and runs on when the timeline loops. */
  time: number;
  /** The place on the timeline, from 0 to `duration`. Setting it seeks, to the nearest time in that range. */
  currentTime: number;
  /** The timeline's length in seconds, or `Infinity` if it has none. */
  readonly duration: number;
  /** Whether the timeline starts again at its end. */
  readonly loop: boolean;
  /** Whether the clock is at the end of a timeline that does not loop. `play` then starts from 0. */
  readonly ended: boolean;
  readonly paused: boolean;
  /**
   * Defined if the program has sound, and true at first. A browser lets sound start only in answer to the visitor, so
   * set it from a click. A change fires `volumechange`.
   */
  muted?: boolean;
  /** The names for which `set` takes numbers. */
  readonly uniforms: readonly string[];
  /** In the author's order. */
  readonly controls: readonly Control[];
  /** In the author's order. Those of the program's layers are not among them. */
  readonly inputs: readonly Input[];
  play(): void;
  pause(): void;
  /** Moves the clock, and draws. A simulation keeps its state, and takes one step. The time must be finite. */
  seek(time: number | string): Promise<void>;
  /** Draws one step, at `time` or else where the clock stands. Resolves once the device has accepted it. */
  draw(time?: number | string): Promise<void>;
  /**
   * Sets a uniform. `weights.2` is one element of an array. A paused player redraws, and a simulation takes no step.
   * The value overrides any keys. Throws for an unknown name, and for text that is not a number.
   */
  set(name: string, value: Value): void;
  /**
   * Gives an input a picture, or with `null` its default again. Until the picture has loaded, the input keeps the one
   * that it had. Throws for an unknown name, and for a picture that is broken, closed or from another origin.
   */
  set(name: string, picture: Picture | null): void;
  /** Defined if the program has keys. Gives a uniform back to them, after `set`. Throws for an unknown name. */
  followKeys?(name: string): void;
  /** Defined if the program has an orbit camera. Takes that back to its first view, and says whether it had left it. */
  resetView?(): boolean;
  /** Stops for good, and frees all that the program held. */
  destroy(): void;
}

export interface Options {
  /** Before each draw, give the canvas one pixel for each that its box covers. */
  fit?: boolean;
  /** Draws a second while playing, or the display's rate if that is lower. The default is the piece's own. */
  fps?: number;
  /** With `fit`, the most pixels for each CSS pixel, along a side. The default is the display's own. */
  density?: number;
  /** Called if the program fails after loading, which destroys the player. The default is `reportError`. */
  onerror?: (error: Error) => void;
}

/** Loads a packed PNG onto a canvas, and draws it at time 0. The player starts paused. */
export function load(
  canvas: HTMLCanvasElement,
  source: Source | PromiseLike<Source>,
  options?: Options,
): Promise<Player>;

/**
 * `<pngine-player>`, around an image or a video, or with a `src` of its own. It fires `load` when it is ready;
 * `play`, `pause`, `timeupdate`, `seeked` and `ended`; and an `ErrorEvent` called `error`.
 */
export interface PnginePlayerElement extends HTMLElement {
  /** The poster's URL. */
  src: string;
  alt: string;
  /** The packed PNG's URL. The default is the poster's own. */
  program: string;
  /** With `lazy`, on the tag or on its image, the program is not fetched until the tag is near the screen. */
  loading: "eager" | "lazy";
  /** The most draws a second. */
  fps: number | undefined;
  /** The most pixels for each CSS pixel, along a side. */
  density: number | undefined;
  paused: boolean;
  /** Whether it shows form elements for the program's controls, and a scrub bar if it has a duration. */
  controls: boolean;
  /** As the player's. While there is no player, a time that is set waits for one. */
  currentTime: number;
  /** As the player's, or `NaN` while there is none. */
  readonly duration: number;
  readonly ended: boolean;
  play(): Promise<void>;
  pause(): void;
  /** As the player's `set`. While there is no player the value waits for one, and an error is then reported as uncaught. */
  set: Player["set"];
  /** Defined from the `load` event until an error, a new program or removal. */
  readonly player: Player | undefined;
}

/** What the tag takes in JSX, beside the attributes of every element. React needs these events in lower case. */
export interface PnginePlayerAttributes {
  src?: string;
  alt?: string;
  program?: string;
  loading?: "eager" | "lazy";
  fps?: number | `${number}`;
  density?: number | `${number}`;
  paused?: boolean;
  controls?: boolean;
  onload?: (event: Event) => void;
  onerror?: (event: ErrorEvent) => void;
  onplay?: (event: Event) => void;
  onpause?: (event: Event) => void;
  ontimeupdate?: (event: Event) => void;
  onseeked?: (event: Event) => void;
  onended?: (event: Event) => void;
}

declare global {
  interface HTMLElementTagNameMap {
    "pngine-player": PnginePlayerElement;
  }
}

// A project without React has no such module, and TypeScript then leaves this out.
declare module "react" {
  namespace JSX {
    interface IntrinsicElements {
      // @ts-ignore: these two names are React's, so they are unknown in a project without it.
      "pngine-player": DetailedHTMLProps<HTMLAttributes<PnginePlayerElement>, PnginePlayerElement> &
        PnginePlayerAttributes;
    }
  }
}
