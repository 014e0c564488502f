// The real compiler, in a worker. Offsets count UTF-16 code units, and texts have no byte-order mark.

/**
 * A document or a bare shader, and the files that it names. To change a file, replace its value: bytes that are
 * changed in place are not noticed.
 * @typedef {{ main: string, files: Record<string, string | Uint8Array> }} Piece
 */

/**
 * @typedef {{ file: string, from: number, to: number }} Range
 * @typedef {"form" | "key" | "member" | "name" | "constant" | "function" | "variable" | "field" | "type" | "keyword"
 *   | "attribute" | "number" | "string" | "comment"} Kind
 * @typedef {{ title: string, author: string, license: string, url: string, description: string }} Meta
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
   * The piece's diagnostics and, if none is an error, its program in a PNG of one pixel, to play.
   * @param {Piece} piece
   * @returns {Promise<{ diagnostics: Diagnostic[], png: Uint8Array<ArrayBuffer> | null }>}
   */
  async compile(piece) {
    const { result, buffers } = await this.#call({ method: "compile" }, [], piece);
    return { diagnostics: result, png: buffers[0] ?? null };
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
   * What `pngine pack --poster` writes. It is refused if the piece has an error.
   * @param {Piece} piece
   * @param {Uint8Array} poster A PNG.
   * @param {(note: string) => void} [onNote] Is told if the source cannot travel.
   */
  async pack(piece, poster, onNote) {
    const { result, buffers } = await this.#call({ method: "pack" }, [poster], piece);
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
   * The source in a packed PNG or an exported page. `meta` and `notes` may be a stranger's text.
   * @param {Uint8Array} bytes
   * @param {string} stem What the names of the files start with.
   * @returns {Promise<{ piece: Piece, meta: Meta, notes: string[] }>}
   */
  async unpack(bytes, stem) {
    const answer = await this.#call({ method: "unpack", stem }, [bytes]);
    return { piece: pieceIn(answer), meta: answer.result.meta, notes: answer.result.notes };
  }

  /**
   * A piece made of a shader, a Shadertoy export or a model.
   * @param {string} name Its extension says which.
   * @param {Uint8Array} bytes
   * @param {Piece["files"]} files What it may refer to, such as pictures.
   * @returns {Promise<{ piece: Piece, notes: string[] }>}
   */
  async import(name, bytes, files = {}) {
    const all = { ...files, [name]: bytes };
    const answer = await this.#call({ method: "import", name, files: Object.keys(all) }, Object.values(all));
    return { piece: pieceIn(answer), notes: answer.result.notes };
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

/**
 * @param {import("./worker-wasm.js").Answer} answer
 * @returns {Piece}
 */
function pieceIn({ result, buffers }) {
  /** @type {{ name: string, isText: boolean }[]} */
  const listed = result.files;
  const files = listed.map(({ name, isText }, at) => [
    name,
    isText ? new TextDecoder().decode(buffers[at]) : buffers[at],
  ]);
  return { main: listed[0].name, files: Object.fromEntries(files) };
}
