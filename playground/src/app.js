// The playground once its editor has arrived: opens pieces, and joins the parts that show and change them.
//
// Opening never overwrites anything. Each piece is a `Work` of its own, which becomes a draft when it is first changed.

import { addAdditions, applyChange } from "./additions.js";
import { createChecker } from "./checker.js";
import { addChoosers, markExample } from "./choosers.js";
import { Compiler } from "./compiler.js";
import { find } from "./dom.js";
import { addDownloads } from "./downloads.js";
import { askToKeepDrafts, findDraft, pieceInDraft, renameDraft } from "./drafts.js";
import { EXAMPLES, fetchPacked, fetchSources, STARTERS } from "./examples.js";
import { Footage, isVideo } from "./footage.js";
import { Intake, readFiles } from "./intake.js";
import { linkId, linkTo, pieceInLink } from "./link.js";
import { advise, dismiss, reporting, tell, warn, warnOf } from "./notices.js";
import { parsePiece, stemOf } from "./piece.js";
import { hasLink, lastPlace, rememberPlace } from "./place.js";
import { hasUnsavedWork, Work } from "./work.js";
import { Workbench } from "./workbench.js";

/** @import { Change, Piece } from "./compiler.js" */
/** @import { Controls } from "./controls.js" */
/** @import { Example } from "./examples.js" */
/** @import { Place } from "./place.js" */
/** @import { Stage } from "./stage.js" */

class App {
  compiler = new Compiler();
  workbench = new Workbench(this.compiler);
  /** @type {Work | undefined} */
  work;
  #check;
  #intake = new Intake(this.compiler);
  /** Counts the requests to open a piece. The latest wins, whichever is ready first. */
  #requests = 0;
  /** @type {Promise<unknown>} Drops take turns, since one may be meant for the piece that the last opens. */
  #dropping = Promise.resolve();
  /** @type {Promise<unknown>} Settles when the controls' moves so far are in the document. */
  #writing = Promise.resolve();

  /** @param {Stage} stage */
  constructor(stage) {
    this.stage = stage;
    this.#check = createChecker(this, () => this.work);
    this.workbench.addEventListener("select", this.#check);
  }

  /** The open piece's work, once it has all that is on screen. */
  async currentWork() {
    await this.#writing;
    if (!this.work) throw new Error("no piece is open");
    return this.work;
  }

  /**
   * @param {Example} example
   * @param {boolean} isNew Whether it gets an entry of its own in the tab's history.
   */
  async openExample(example, isNew = true) {
    const isLatest = this.#request();
    const packed = EXAMPLES.includes(example) ? fetchPacked(example) : undefined;
    const [sources, png] = await Promise.all([fetchSources(example), packed]);
    const id = `example ${example.name}`;
    const isOpen = id === this.work?.id;
    if (!isLatest() || !this.#open(new Work(parsePiece(sources), { id, title: example.title }))) return;
    rememberPlace({ example: example.name }, isNew && !isOpen);
    // It plays at once, even while the compiler is still on its way.
    if (png) this.stage.show({ png });
  }

  /**
   * @param {string} id
   * @param {boolean} isNew
   */
  async openDraft(id, isNew = true) {
    const isLatest = this.#request();
    const draft = await findDraft(id);
    if (!draft) throw new Error("it has been deleted");
    const piece = await pieceInDraft(draft);
    if (isLatest() && this.#open(new Work(piece, draft))) rememberPlace({ draft: id }, isNew);
  }

  /** @param {File[]} chosen */
  async openFiles(chosen) {
    // The others may be the piece that a video is meant for, so they go first.
    const others = chosen.filter((file) => !isVideo(file));
    if (others.length > 0) await this.#takeIn((piece) => this.#take(piece, others));
    for (const video of chosen.filter(isVideo)) await this.#takeIn((piece) => this.#takeVideo(piece, video));
  }

  /** @param {File[]} chosen They belong to the open piece, whatever they are. */
  addFiles(chosen) {
    return this.#takeIn(async (piece) => this.compiler.addFiles(piece, await readFiles(chosen)));
  }

  /** @type {(piece: Piece, files: File[]) => Promise<Change | undefined>} */
  #take = async (piece, files) => this.#intake.take(piece, await readFiles(files));

  /**
   * Plays a video in the piece's input. If the piece has none for it, the video is a file like any other, for its sound.
   * @param {Piece} piece
   * @param {File} file
   */
  async #takeVideo(piece, file) {
    const { work } = this;
    const input = await this.compiler.inputForVideo(piece, file.name);
    const footage = input === null ? undefined : await Footage.open(file);
    if (!footage) return this.#take(piece, [file]);
    if (work !== this.work) return void footage.close();
    this.#setFootage(footage);
    const text = `\`${file.name}\` plays in the input \`${input}\` for this visit only. A video is never saved, linked or downloaded.`;
    advise(text, { topic: "footage", undo: () => this.#setFootage(undefined) });
    return undefined;
  }

  /** @param {Footage | undefined} footage */
  #setFootage(footage) {
    dismiss("footage");
    this.stage.footage = footage;
  }

  importWithoutMissingFiles() {
    return this.#takeIn(() => this.#intake.goWithout());
  }

  /** @param {(piece: Piece) => Promise<Change | undefined>} workOut Changes the open piece, or gives another. */
  #takeIn(workOut) {
    const drop = this.#dropping.then(async () => {
      const work = await this.currentWork();
      const isLatest = this.#request();
      const change = await applyChange(work, workOut);
      if (change?.fillsInput && work === this.work) this.#setFootage(undefined);
      if (change?.title === undefined) return;
      const opened = new Work(change.piece, { id: `file ${Date.now()}`, title: change.title });
      if (!isLatest() || !this.#open(opened)) return;
      // A reload cannot read the files again, so they are a draft from the start.
      opened.save();
      rememberPlace({ draft: opened.id }, true);
    });
    this.#dropping = drop.catch(() => {});
    return drop;
  }

  /**
   * Opens the link in the address, or else `place`, or else the first example.
   * @param {Place | undefined} place
   */
  async restore(place) {
    try {
      if (hasLink()) return await this.#openLink();
    } catch (error) {
      warnOf("The link could not be opened", error);
      if (this.work) return undefined;
    }
    try {
      if (place && "draft" in place) return await this.openDraft(place.draft, false);
    } catch (error) {
      warnOf("Your draft could not be read", error);
    }
    const isLast = (/** @type {Example} */ { name }) => place && "example" in place && place.example === name;
    return this.openExample([...EXAMPLES, ...STARTERS].find(isLast) ?? EXAMPLES[0], false);
  }

  /** @type {(id: string, title: string) => Promise<unknown>} */
  renameDraft = (id, title) => {
    if (id !== this.work?.id) return renameDraft(id, title);
    this.work.title = title;
    return this.work.save();
  };

  async copyLink() {
    const link = this.currentWork().then(async ({ piece }) => linkTo(await this.compiler.strip(piece)));
    try {
      // Safari lets a page write to the clipboard only while the click is being handled, so it is given a promise.
      const text = link.then((address) => new Blob([address], { type: "text/plain" }));
      text.catch(() => {});
      await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
      await link;
      tell("The link is copied. It holds the whole piece, and nothing was uploaded.");
    } catch {
      history.replaceState(history.state, "", await link);
      tell("This browser keeps its clipboard from the page. The link is in the address bar.");
    }
  }

  /** Begins a request to open a piece. Returns a function that says whether no other has been made since. */
  #request() {
    const request = ++this.#requests;
    return () => request === this.#requests;
  }

  async #openLink() {
    const [isLatest, { hash }] = [this.#request(), location];
    const piece = await pieceInLink(hash);
    if (isLatest()) this.#open(new Work(piece, { id: linkId(hash), title: stemOf(piece.main) }));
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
      dismiss("action.failure");
      this.workbench.refresh();
      this.#check();
    });
    on("rename", () => {
      this.stage.rename(work.id);
      markExample(work.id);
    });
    on("saved", () => {
      dismiss("saving");
      // A link holds the piece as it was, and a reload must bring back the draft.
      rememberPlace({ draft: work.id }, false);
      this.#showTitle(work);
      askToKeepDrafts(tell);
    });
    work.addEventListener("split", () => {
      const text = `Another tab has changed this draft. Both are kept, and this one is now “${work.title}”.`;
      advise(text, { topic: "drafts" });
    });
    work.addEventListener("error", () => {
      if (this.work === work) this.#showTitle(work);
      warn(`This browser would not save “${work.title}”. Download its sources to keep it.`, "saving");
    });

    dismiss("controls");
    this.#setFootage(undefined);
    this.#showTitle(work);
    markExample(work.id);
    this.stage.begin(work.id);
    const { controls } = this.stage;
    controls.onmove = () => (this.#writing = this.#writing.then(() => this.#writeMoves(work, controls)));
    controls.onoverride = (name) =>
      tell(`\`${name}\` has keys, so this move is not saved. Reset gives it back to its keys.`);
    // The first example can be moved before its text has arrived.
    controls.onmove();
    this.workbench.open(work);
    this.#check();
    return true;
  }

  /**
   * @param {Work} work
   * @param {Controls} controls
   */
  async #writeMoves(work, controls) {
    const { moves } = controls;
    if (moves.length === 0) return;
    try {
      await applyChange(work, (piece) => this.compiler.moveControls(piece, moves));
      dismiss("controls");
    } catch (error) {
      warnOf("The control's new value could not be written into the document", error, "controls");
    }
    controls.settle(moves);
  }

  /** @param {Work} work */
  #showTitle({ title, isDraft, hasFailedToSave }) {
    document.title = `${title} · pngine playground`;
    find("#title").textContent = title;
    const saved = isDraft ? "draft saved in this browser" : "";
    const status = hasFailedToSave ? "not saved" : saved;
    // A screen reader would read even the same text out again.
    if (find("#saved").textContent !== status) find("#saved").textContent = status;
  }
}

/** @param {Stage} stage */
export const startApp = async (stage) => {
  const app = new App(stage);
  addChoosers({
    openExample: reporting("The example could not be opened", (example) => app.openExample(example)),
    openDraft: reporting("Your draft could not be read", (draft) => app.openDraft(draft.id)),
    openFiles: reporting("That could not be opened", (files) => app.openFiles(files)),
    addFiles: reporting("Nothing was added to the piece", (files) => app.addFiles(files)),
    renameDraft: app.renameDraft,
    currentId: () => app.work?.id,
  });
  addAdditions(app);
  addDownloads(app);
  find("#go-without").onclick = reporting("That could not be opened", () => app.importWithoutMissingFiles());
  find("#share").onclick = reporting("There is no link", () => app.copyLink());
  // A link that is pasted into the address bar fires this too.
  addEventListener(
    "popstate",
    reporting("That piece could not be opened", () => app.restore(history.state ?? undefined)),
  );
  addEventListener("beforeunload", (event) => {
    if (hasUnsavedWork() || stage.controls.moves.length > 0) event.preventDefault();
  });
  addEventListener("keydown", (event) => {
    // Everything is saved already, and the browser would offer to save the page.
    if ((event.ctrlKey || event.metaKey) && event.key === "s") event.preventDefault();
  });

  await reporting("The playground could not start", () => app.restore(lastPlace()))();
  for (const button of document.querySelectorAll("header button, #files button")) button.removeAttribute("disabled");
};
