// The playground once its editor has arrived: opens pieces, and joins the parts that show and change them.
//
// Opening never overwrites anything. Each piece is a `Work` of its own, which becomes a draft when it is first changed.

import { createChecker } from "./checker.js";
import { addChoosers, markExample } from "./choosers.js";
import { Compiler } from "./compiler.js";
import { find } from "./dom.js";
import { addDownloads } from "./downloads.js";
import { findDraft, pieceInDraft } from "./drafts.js";
import { EXAMPLES, fetchPacked, fetchSources, STARTERS } from "./examples.js";
import { takeIn } from "./intake.js";
import { linkId, linkTo, pieceInLink } from "./link.js";
import { reporting, tell, warn } from "./notices.js";
import { parsePiece, stemOf } from "./piece.js";
import { hasLink, lastPlace, rememberPlace } from "./place.js";
import { hasUnsavedWork, Work } from "./work.js";
import { Workbench } from "./workbench.js";

/** @import { Draft } from "./drafts.js" */
/** @import { Example } from "./examples.js" */
/** @import { Stage } from "./stage.js" */

const dropLink = () => history.replaceState(null, "", location.pathname + location.search);

class App {
  compiler = new Compiler();
  workbench = new Workbench(this.compiler);
  /** @type {Work | undefined} */
  work;
  #check;

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.#check = createChecker(this, () => this.work);
    this.workbench.addEventListener("select", this.#check);
  }

  get piece() {
    if (!this.work) throw new Error("no piece is open");
    return this.work.piece;
  }

  /** @param {Example} example */
  async openExample(example) {
    const packed = EXAMPLES.includes(example) ? fetchPacked(example) : undefined;
    const [sources, png] = await Promise.all([fetchSources(example), packed]);
    if (!this.#open(new Work(parsePiece(sources), { id: `example ${example.name}`, title: example.title }))) return;
    rememberPlace({ example: example.name });
    dropLink();
    // It plays at once, even while the compiler is still on its way.
    if (png) this.stage.show(png);
  }

  /** @param {Draft} draft */
  async openDraft(draft) {
    if (this.#open(new Work(await pieceInDraft(draft), draft))) this.#noteDraft(draft.id);
  }

  async openLink() {
    const { hash } = location;
    const piece = await pieceInLink(hash);
    this.#open(new Work(piece, { id: linkId(hash), title: stemOf(piece.main) }));
  }

  /** @param {File[]} files */
  async openFiles(files) {
    if (files.length === 0) return;
    const { piece, notes, title } = await takeIn(this.compiler, this.piece, files);
    if (title === undefined) {
      this.work?.update(piece);
    } else {
      const work = new Work(piece, { id: `file ${Date.now()}`, title });
      // A reload cannot read the files again, so they are a draft from the start.
      if (this.#open(work)) work.save();
    }
    if (notes.length > 0) tell(notes.join("\n"));
  }

  /** Opens the link in the address, or else whatever the visitor last had open, or else the first example. */
  async restore() {
    if (hasLink()) await reporting("The link could not be opened", () => this.openLink())();
    const place = lastPlace();
    if (!this.work && place && "draft" in place) {
      await reporting("Your draft could not be read", async () => {
        const draft = await findDraft(place.draft);
        if (draft) await this.openDraft(draft);
      })();
    }
    if (this.work) return;
    const isLast = (/** @type {Example} */ { name }) => place && "example" in place && place.example === name;
    await this.openExample([...EXAMPLES, ...STARTERS].find(isLast) ?? EXAMPLES[0]);
  }

  async copyLink() {
    const link = linkTo(this.piece);
    try {
      // Safari lets a page write to the clipboard only while the click is being handled, so it is given a promise.
      const text = link.then((address) => new Blob([address], { type: "text/plain" }));
      text.catch(() => {});
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
      tell("The link is copied. It holds the whole piece, and nothing was uploaded.");
    } catch {
      history.replaceState(null, "", await link);
      tell("This browser keeps its clipboard from the page. The link is in the address bar.");
    }
  }

  /**
   * Returns whether it did: the visitor may rather stay with a piece that could not be saved.
   * @param {Work} work
   */
  #open(work) {
    if (this.work?.hasFailedToSave && !confirm("Your changes could not be saved in this browser. Leave them?")) {
      return false;
    }
    this.work = work;
    /** @type {(type: string, listener: () => void) => void} */
    const on = (type, listener) => work.addEventListener(type, () => this.work === work && listener());
    on("change", () => {
      this.workbench.refresh();
      this.#check();
    });
    on("rename", () => {
      this.stage.rename(work.id);
      markExample(work.id);
    });
    on("saved", () => this.#noteDraft(work.id));
    work.addEventListener("error", () => {
      find("#saved").textContent = "Not saved";
      warn(`This browser would not save “${work.title}”. Download its sources to keep it.`);
    });

    document.title = `${work.title} · pngine playground`;
    find("#saved").textContent = work.title;
    markExample(work.id);
    this.stage.begin(work.id);
    this.workbench.open(work);
    this.#check();
    return true;
  }

  /** @param {string} id */
  #noteDraft(id) {
    rememberPlace({ draft: id });
    // The link holds the piece as it was, and a reload must bring back the draft.
    if (hasLink()) dropLink();
    const status = `${this.work?.title} · draft saved in this browser`;
    if (find("#saved").textContent !== status) find("#saved").textContent = status;
  }
}

/** @param {Stage} stage */
export const startApp = async (stage) => {
  const app = new App(stage);
  addChoosers({
    openExample: reporting("The example could not be opened", (example) => app.openExample(example)),
    openDraft: reporting("Your draft could not be read", (draft) => app.openDraft(draft)),
    openFiles: reporting("That could not be opened", (files) => app.openFiles(files)),
    currentId: () => app.work?.id,
  });
  addDownloads(app, () => app.piece);
  find("#share").onclick = reporting("There is no link", () => app.copyLink());
  addEventListener(
    "hashchange",
    reporting("The link could not be opened", () => hasLink() && app.openLink()),
  );
  addEventListener("beforeunload", (event) => hasUnsavedWork() && event.preventDefault());
  addEventListener("keydown", (event) => {
    // Everything is saved already, and the browser would offer to save the page.
    if ((event.ctrlKey || event.metaKey) && event.key === "s") event.preventDefault();
  });

  await reporting("The playground could not start", () => app.restore())();
  for (const button of document.querySelectorAll("header button, #files button")) button.removeAttribute("disabled");
};
