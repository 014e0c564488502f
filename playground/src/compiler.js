// The real compiler, in a worker. Offsets count UTF-16 code units, and texts have no byte-order mark.

/**
 * A document or a bare shader, and the files that it names. To change a file, replace its value: bytes that are
 * changed in place are not noticed.
 * @typedef {{ main: string, files: Record<string, string | Uint8Array> }} Piece
 */

/**
 * A piece, compiled. An example that the build has packed has only its PNG.
 * @typedef {object} Version
 * @property {Uint8Array<ArrayBuffer>} png Its program, with a poster of one pixel.
 * @property {string} [fingerprint] Stays the same while only comments and the values of controls change.
 * @property {{ name: string, value: number[] }[]} [controls]
 * @property {Record<string, string>[]} [layers] The credit of each layer that has one, by the keywords of a PNG's text.
 */

/**
 * A piece that the compiler has changed or opened. Its notes and title may be a stranger's text.
 * @typedef {object} Change
 * @property {Piece} piece
 * @property {string[]} written The names of the files that are new or changed.
 * @property {string[]} removed The names of those that the piece no longer has.
 * @property {boolean} fillsInput Whether the first input has been given another picture.
 * @property {string[]} notes
 * @property {boolean} overwrites Whether it replaces some of the author's work.
 * @property {string} [title] With one, it is another piece.
 */

/**
 * @typedef {[name: string, bytes: Uint8Array]} Dropped
 * @typedef {{ importing: string, missing: { file: string, address?: string }[], canGoWithout: boolean }} Lack The
 *   files that an import names and was not given.
 * @typedef {[name: string, numbers: (number | null)[]]} Move A control's numbers, with null for each that has not moved.
 */

/**
 * @typedef {{ file: string, from: number, to: number }} Range
 * @typedef {"form" | "key" | "member" | "name" | "constant" | "function" | "variable" | "field" | "type" | "keyword"
 *   | "attribute" | "number" | "string" | "comment"} Kind
 */

/**
 * @typedef {object} Details
 * @property {"error" | "warning"} severity
 * @property {string} code
 * @property {string} message
 * @property {number} line From 1.
 * @property {number} column From 1, in characters.
 * @property {string | null} hint
 * @property {(Range & { title: string, text: string }) | null} fix Replaces its range with `text`.
 * @property {(Range & { message: string })[]} related
 * @typedef {Range & Details} Diagnostic
 */

/**
 * @typedef {object} Completion
 * @property {string} label
 * @property {Kind} kind
 * @property {string | null} snippet What to write if that is more than the label, with `${1}` for a place to fill in.
 * @property {string} detail
 * @property {string} documentation Markdown.
 */

/** The compiler panicked, ran out of stack or memory, or did not finish. The next call starts a new one. */
export class CompilerCrash extends Error {
  name = "CompilerCrash";
}

export class Compiler {
  #options;
  /** @type {Promise<WebAssembly.Module> | undefined} */
  #module;
  /** @type {Worker | undefined} */
  #worker;
  /** The files that the worker has. @type {Map<string, string | Uint8Array>} */
  #sent = new Map();
  /** Settles when the latest call has. @type {Promise<unknown>} */
  #latest = Promise.resolve();

  /**
   * Nothing is fetched before the first call.
   * @param {object} [options]
   * @param {string | URL} [options.worker] The worker's script.
   * @param {string | URL} [options.wasm] The compiler's module.
   * @param {number} [options.timeout] The milliseconds that one call may take.
   */
  constructor({
    worker = new URL("worker.js", import.meta.url),
    wasm = new URL("compiler.wasm", import.meta.url),
    timeout = 60_000,
  } = {}) {
    this.#options = { worker, wasm, timeout };
  }

  /**
   * The piece's diagnostics and, if none is an error, what to play.
   * @param {Piece} piece
   * @returns {Promise<{ diagnostics: Diagnostic[], version: Version | null }>}
   */
  async compile(piece) {
    const { result, buffers } = await this.#call({ method: "compile" }, [], piece);
    const { diagnostics, ...rest } = result;
    return { diagnostics, version: buffers[0] ? { png: buffers[0], ...rest } : null };
  }

  /**
   * The diagnostics alone, which is quicker for a piece with large assets.
   * @param {Piece} piece
   * @returns {Promise<Diagnostic[]>}
   */
  async diagnose(piece) {
    return (await this.#call({ method: "diagnose" }, [], piece)).result;
  }

  /**
   * What may be written at `offset`, the likeliest first and not filtered, and the range that a choice replaces.
   * @param {Piece} piece
   * @param {string} file
   * @param {number} offset
   * @returns {Promise<Range & { items: Completion[] }>}
   */
  async complete(piece, file, offset) {
    return (await this.#call({ method: "complete", file, offset }, [], piece)).result;
  }

  /**
   * @param {Piece} piece
   * @param {string} file
   * @param {number} offset
   * @returns {Promise<(Range & { markdown: string }) | null>}
   */
  async hover(piece, file, offset) {
    return (await this.#call({ method: "hover", file, offset }, [], piece)).result;
  }

  /**
   * @param {Piece} piece
   * @param {string} file
   * @param {number} offset
   * @returns {Promise<Range[]>}
   */
  async definitions(piece, file, offset) {
    return (await this.#call({ method: "definitions", file, offset }, [], piece)).result;
  }

  /**
   * The ranges to colour, in order.
   * @param {Piece} piece
   * @param {string} file
   * @returns {Promise<[from: number, to: number, kind: Kind][]>}
   */
  async highlights(piece, file) {
    return (await this.#call({ method: "highlights", file }, [], piece)).result;
  }

  /**
   * A PNG of a premultiplied canvas.
   * @param {import("./frame.js").Pixels} pixels
   */
  async poster({ width, height, bgra }) {
    return (await this.#call({ method: "poster", width, height }, [bgra])).buffers[0];
  }

  /**
   * What `pngine pack --poster` writes. It is refused if the piece has an error.
   * @param {Piece} piece
   * @param {Uint8Array} poster A PNG.
   * @param {object} [options]
   * @param {boolean} [options.keepsComments] As `--comments` does.
   * @param {(note: string) => void} [options.onNote] Is told if the source cannot travel.
   */
  async pack(piece, poster, { keepsComments = false, onNote } = {}) {
    const { result, buffers } = await this.#call({ method: "pack", keepsComments }, [poster], piece);
    for (const note of result.notes) onNote?.(note);
    return buffers[0];
  }

  /**
   * What `pngine html` writes for a packed PNG.
   * @param {Uint8Array} png
   * @param {string} name Its title, unless the piece has one.
   * @returns {Promise<string>}
   */
  async page(png, name) {
    return (await this.#call({ method: "page", name }, [png])).result;
  }

  /**
   * Makes another piece of the files, or adds them to this one.
   * @param {Piece} piece
   * @param {Dropped[]} files
   */
  async open(piece, files) {
    const answer = await this.#call({ method: "open", files: namesOf(files) }, bytesOf(files), piece);
    return outcomeIn(answer, piece);
  }

  /**
   * Makes a piece of a Shadertoy export or a model.
   * @param {string} name Which of the files that is.
   * @param {Dropped[]} files
   * @param {boolean} [goesWithout] Whether a model is to do without the materials and textures that are missing.
   */
  async import(name, files, goesWithout = false) {
    return outcomeIn(await this.#call({ method: "import", name, files: namesOf(files), goesWithout }, bytesOf(files)));
  }

  /**
   * Adds files to the piece, whatever they are.
   * @param {Piece} piece
   * @param {Dropped[]} files
   */
  addFiles(piece, files) {
    return this.#change(piece, { method: "addFiles", files: namesOf(files) }, bytesOf(files));
  }

  /**
   * The name of the input that a dropped video of that name goes to, if any.
   * @param {Piece} piece
   * @param {string} name
   * @returns {Promise<string | null>}
   */
  async inputForVideo(piece, name) {
    return (await this.#call({ method: "inputForVideo", name }, [], piece)).result;
  }

  /**
   * Adds a new shader file, or a bare shader's document.
   * @param {Piece} piece
   * @param {string} name
   */
  addText(piece, name) {
    return this.#change(piece, { method: "addText", name });
  }

  /**
   * @param {Piece} piece
   * @param {string} name
   * @param {boolean} isColor If not, it is a slider.
   */
  addControl(piece, name, isColor) {
    return this.#change(piece, { method: "addControl", name, isColor });
  }

  /**
   * Writes moved controls into the document, as the window's Save does.
   * @param {Piece} piece
   * @param {Move[]} moved
   */
  moveControls(piece, moved) {
    return this.#change(piece, { method: "moveControls", moved });
  }

  /**
   * The piece with no more in its images and sounds than a packed PNG would carry.
   * @param {Piece} piece
   */
  async strip(piece) {
    const isAllText = Object.values(piece.files).every((contents) => typeof contents === "string");
    return isAllText ? piece : (await this.#change(piece, { method: "strip" })).piece;
  }

  /**
   * @param {Piece} piece
   * @param {object} request
   * @param {Uint8Array[]} buffers
   */
  async #change(piece, request, buffers = []) {
    return changeIn(await this.#call(request, buffers, piece), piece);
  }

  /**
   * Calls take turns, so that a crash is blamed on its own.
   * @param {object} request
   * @param {(string | Uint8Array)[]} buffers
   * @param {Piece} [piece] Given to the worker first, as it is now.
   */
  #call(request, buffers, piece) {
    const files = new Map(Object.entries(piece?.files ?? {}));
    const main = piece?.main;
    const answer = this.#latest.then(async () => {
      this.#worker ??= await this.#start();
      if (main !== undefined) await this.#update(this.#worker, main, files);
      return this.#ask(this.#worker, request, buffers);
    });
    this.#latest = answer.catch(() => {});
    return answer;
  }

  async #start() {
    this.#module ??= download(this.#options.wasm);
    // A download that failed is tried again by the next call.
    this.#module.catch(() => (this.#module = undefined));
    const module = await this.#module;
    const worker = new Worker(this.#options.worker, { type: "module" });
    worker.postMessage(module);
    return worker;
  }

  /**
   * @param {Worker} worker
   * @param {string} main
   * @param {Map<string, string | Uint8Array>} files
   */
  async #update(worker, main, files) {
    const written = new Map([...files].filter(([name, contents]) => this.#sent.get(name) !== contents));
    const removed = [...this.#sent.keys()].filter((name) => !files.has(name));
    await this.#ask(worker, { method: "update", main, written: [...written.keys()], removed }, [...written.values()]);
    this.#sent = files;
  }

  /**
   * @param {Worker} worker
   * @param {object} request
   * @param {(string | Uint8Array)[]} buffers
   */
  async #ask(worker, request, buffers) {
    let timer;
    /** @type {import("./worker-wasm.js").Answer} */
    const answer = await new Promise((resolve) => {
      /** @param {string} error */
      const crash = (error) => resolve({ error, crashed: true, buffers: [] });
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = (event) => crash(event.message ?? "the compiler's worker did not load");
      worker.postMessage({ request, buffers });
      timer = setTimeout(crash, this.#options.timeout, "the compiler took too long");
    });
    clearTimeout(timer);
    if (answer.crashed) {
      worker.terminate();
      this.#worker = undefined;
      this.#sent = new Map();
      throw new CompilerCrash(answer.error);
    }
    if (answer.error !== undefined) throw new Error(answer.error);
    return answer;
  }
}

/**
 * A host need not know the type of a `.wasm` file, which compiling it as a stream would require.
 * @param {string | URL} url
 */
async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the compiler could not be fetched: status ${response.status}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

/** @param {Dropped[]} files */
const namesOf = (files) => files.map(([name]) => name);

/** @param {Dropped[]} files */
const bytesOf = (files) => files.map(([, bytes]) => bytes);

/**
 * @param {import("./worker-wasm.js").Answer} answer It has only the files that differ.
 * @param {Piece} [before]
 * @returns {Change}
 */
function changeIn({ result: { main, files: listed, removed, fillsInput, notes, overwrites, title }, buffers }, before) {
  /** @type {[string, string | Uint8Array][]} */
  const entries = buffers.map((bytes, at) => [
    listed[at].name,
    listed[at].isText ? new TextDecoder().decode(bytes) : bytes,
  ]);
  const files = { ...(title === undefined ? before?.files : {}), ...Object.fromEntries(entries) };
  for (const name of removed) delete files[name];
  return {
    piece: { main, files },
    written: entries.map(([name]) => name),
    removed,
    fillsInput,
    notes,
    overwrites,
    title,
  };
}

/** @type {(answer: import("./worker-wasm.js").Answer, before?: Piece) => Change | Lack} */
const outcomeIn = (answer, before) => (answer.result.missing ? answer.result : changeIn(answer, before));
