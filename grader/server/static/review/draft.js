// One write-up's mark while it is edited: undo, redo, saving, and a conflict with a colleague.

import { contentOf } from "./mark.js";

export class Draft {
  unsaved = false;
  theirs = null; // a colleague's mark, while it conflicts with ours
  replacedBy = null; // the attempt that has taken this write-up's place
  #past = [];
  #future = [];
  #typingIn = null;
  #send;

  /** `send(mark)` resolves to `{ saved }`, or to `{ theirs }` if someone else has saved since. */
  constructor(attempt, mark, send) {
    this.attempt = attempt;
    this.mark = mark;
    this.#send = send;
  }

  /** All that is typed into one `box` without leaving it is one step. */
  change(changes, box = null) {
    const before = contentOf(this.mark);
    if (JSON.stringify({ ...before, ...changes }) === JSON.stringify(before)) return;
    if (!box || box !== this.#typingIn) this.#past.push(before);
    this.#future = [];
    this.#set(changes);
    this.#typingIn = box;
  }

  leaveBox() {
    this.#typingIn = null;
  }

  undo() {
    this.#shift(this.#past, this.#future);
  }

  redo() {
    this.#shift(this.#future, this.#past);
  }

  /** Returns a function that takes back all that is done after now. Redo restores it. */
  checkpoint() {
    const [content, past, theirs] = [contentOf(this.mark), [...this.#past], this.theirs];
    return () => {
      if (this.theirs !== theirs) return;
      this.change(content);
      if (this.#past.length > past.length) this.#future = [this.#past.at(-1)];
      this.#past = past;
    };
  }

  async save() {
    while (this.unsaved && !this.theirs) {
      const sent = this.mark;
      const { saved, theirs } = await this.#send(sent);
      this.theirs = theirs ?? null;
      if (!saved) return;
      this.unsaved = this.mark !== sent; // typing may have gone on meanwhile
      this.mark = { ...saved, ...contentOf(this.mark) };
      this.replacedBy = saved.replaced_by;
    }
  }

  /** Our earlier steps are forgotten, or undo would erase the colleague's work. */
  keepTheirs() {
    [this.mark, this.theirs, this.unsaved] = [this.theirs, null, false];
    [this.#past, this.#future] = [[], []];
  }

  /** It is one step on top of theirs, so undo gives theirs back. */
  keepMine() {
    const mine = contentOf(this.mark);
    this.keepTheirs();
    this.change(mine);
  }

  #shift(from, to) {
    if (!from.length) return;
    to.push(contentOf(this.mark));
    this.#set(from.pop());
  }

  #set(changes) {
    this.mark = { ...this.mark, ...changes };
    this.unsaved = true;
    this.#typingIn = null;
  }
}
