// `<pngine-player>`: a poster that comes alive.

import { load } from "./player.js";

/** @import { Player } from "../pngine.js" */

// The poster gives the box its shape and its text, so it stays in place, unseen, under the live canvas.
const SHADOW =
  "<style>" +
  ":host(:not([hidden])){display:block;position:relative}" +
  "img,canvas{display:block;width:100%;height:100%;object-fit:cover}" +
  "canvas,button{position:absolute;top:0;opacity:0}" +
  ":host(:hover) button,:host([paused]) button,:focus,.on+*{opacity:1}.on{opacity:0}" +
  "</style><img><canvas></canvas><button part=button>";

customElements.define(
  "pngine-player",
  class extends HTMLElement {
    static observedAttributes = ["src", "alt", "paused"];

    /** Brings the element in line with its attributes, and with whether it is in the page and on screen. */
    update;

    constructor() {
      super();
      const root = this.attachShadow({ mode: "open" });
      /** @type {unknown} The `src` that the parts in `root` belong to. */
      let shown;
      /** @type {Player | undefined} */
      let player;
      /** @type {boolean} */
      let isVisible;
      /** @type {HTMLImageElement} */
      let poster, /** @type {HTMLCanvasElement} */ canvas, /** @type {HTMLElement} */ button;

      const start = (/** @type {string} */ src, own = canvas) => {
        // The canvas of an earlier `src` has left the page, and what becomes of its load is of no interest.
        const settle = (/** @type {Player | undefined} */ result, /** @type {Event} */ event) => {
          if (own !== canvas) return result?.destroy();
          player = result;
          update();
          this.dispatchEvent(event);
        };
        const onerror = (/** @type {Error} */ error) => settle(undefined, new ErrorEvent("error", error));
        load(canvas, (poster.src = src), { fit: true, onerror }).then(
          (result) => settle(result, new Event("load")),
          onerror,
        );
      };

      const update = (this.update = () => {
        const src = this.isConnected && this.getAttribute("src");
        const isPaused = this.getAttribute("paused") !== null;
        if (shown !== src) {
          shown = src;
          player?.destroy();
          player = undefined;
          root.innerHTML = SHADOW;
          [, poster, canvas, button] = /** @type {any} */ (root.children);
          button.onclick = () => this.toggleAttribute("paused");
          if (src) start(src);
        }
        poster.alt = this.getAttribute("alt") ?? "";
        button.innerHTML = isPaused ? "Play" : "Pause";
        button.hidden = !(this.player = player);
        // One that has never played keeps its poster, which is a better still than the frame at time 0.
        if (!player || !isPaused) poster.className = player ? "on" : "";
        if (isVisible && !isPaused) player?.play();
        else player?.pause();
      });

      new IntersectionObserver((entries) =>
        entries.map((entry) => {
          isVisible = entry.isIntersecting;
          update();
        }),
      ).observe(this);
    }

    connectedCallback() {
      if (matchMedia("(prefers-reduced-motion)").matches) this.toggleAttribute("paused", true);
      this.update();
    }

    disconnectedCallback() {
      this.update();
    }

    attributeChangedCallback() {
      this.update();
    }
  },
);
