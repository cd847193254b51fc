// The write-up that is open: going to another, and keeping its mark saved and drawn.

import * as api from "./api.js";
import { Draft } from "./draft.js";
import { isComplete } from "./mark.js";
import { $, criteria, notice } from "./page.js";
import * as panel from "./panel.js";
import { Pile } from "./pile.js";
import * as reader from "./reader.js";

const FETCHED_AHEAD = 3;

export class Desk {
  pile = new Pile();
  draft = null;
  known = new Map(); // every deduction met so far, by id
  earlier = null; // the mark of the version before
  request = null; // an open regrade request
  #drafts = new Map(); // by attempt, so that undo outlives a move
  #interrupt;

  /** `interrupt()` is called when the marker must look before another key acts. */
  constructor(interrupt) {
    this.#interrupt = interrupt;
  }

  /** Work may have arrived, or been marked, since the list was read. */
  async readPile() {
    this.pile.entries = await api.queue();
    this.#drawProgress();
  }

  draw(typing) {
    panel.drawMark(this.draft.mark, this.known, typing);
    panel.drawState(this.draft, this.draft.unsaved && !this.draft.theirs);
  }

  /** False if the marker has first to settle a conflict, or to read a new version. */
  async save(draft = this.draft) {
    if (!draft?.unsaved) return true;
    try {
      await draft.save();
    } finally {
      panel.drawState(this.draft, false);
    }
    notice("fault", "");
    this.pile.note(draft.attempt, isComplete(draft.theirs ?? draft.mark, criteria));
    this.#drawProgress();
    if (draft !== this.draft || !(draft.theirs || draft.replacedBy)) return true;
    panel.drawOtherMark("conflict", draft.theirs);
    if (draft.theirs) $("conflict").scrollIntoView({ block: "nearest" });
    else await this.#openSuccessor(draft.attempt, draft.replacedBy);
    this.#interrupt();
    return false;
  }

  /** With `onlyIfFree`, pass over a write-up that a colleague has marked or opened meanwhile. */
  async open(attempt, onlyIfFree = false) {
    const [paper, opened] = await Promise.all([reader.load(attempt), api.open(attempt)]);
    if (opened.mark.replaced_by && onlyIfFree) {
      this.pile.replace(attempt, opened.mark.replaced_by);
      return this.open(opened.mark.replaced_by, true);
    }
    if (opened.mark.replaced_by) return this.#openSuccessor(attempt, opened.mark.replaced_by);
    const marked = isComplete(opened.mark, criteria);
    this.pile.note(attempt, marked);
    if (onlyIfFree && (marked || opened.others.length)) return false;
    this.draft = this.#draftFor(attempt, opened.mark);
    this.earlier = opened.earlier;
    reader.draw(paper);
    panel.drawOtherMark("earlier", this.earlier);
    $("difference").hidden = !this.earlier;
    $("answer").value = "";
    panel.drawEnd(null);
    notice("fault", "");
    this.#take(opened);
    this.#drawProgress();
    history.replaceState(null, "", `#${attempt}`);
    scrollTo(0, 0);
    const unmarked = this.pile.unmarkedAfter(attempt).slice(0, FETCHED_AHEAD);
    reader.fetchAhead([...new Set([...unmarked, this.pile.beside(attempt, 1)])].filter(Boolean));
    return true;
  }

  async openUnmarked() {
    for (const attempt of this.pile.unmarkedAfter(this.draft?.attempt)) {
      if (await this.open(attempt, true)) return true;
    }
    return false;
  }

  /** Tells colleagues that we are still here. The mark stays as seen, so a change to it conflicts. */
  async refresh() {
    const { attempt } = this.draft;
    const opened = await api.open(attempt);
    if (attempt === this.draft.attempt) this.#take(opened);
    return opened;
  }

  async #openSuccessor(attempt, successor) {
    this.pile.replace(attempt, successor);
    await this.open(successor);
    $("replaced").showModal();
    this.#interrupt();
    return true;
  }

  /** Undo goes on where it left off, unless someone else has saved meanwhile. */
  #draftFor(attempt, mark) {
    const old = this.#drafts.get(attempt);
    if (old?.mark.revision === mark.revision && !old.unsaved) old.mark = mark;
    else this.#drafts.set(attempt, new Draft(attempt, mark, (sent) => api.save(attempt, sent)));
    return this.#drafts.get(attempt);
  }

  #take({ deductions, others, requests }) {
    for (const old of this.known.values()) old.retired = true;
    for (const deduction of deductions) this.known.set(deduction.id, deduction);
    [this.request] = requests;
    panel.drawDeductions([...this.known.values()].sort((a, b) => a.id - b.id));
    panel.drawRequest(this.request);
    notice("others", others.join(", "));
    this.draw(document.activeElement.readOnly ? null : document.activeElement);
  }

  #drawProgress() {
    panel.drawProgress(this.pile, this.draft?.attempt);
  }
}
