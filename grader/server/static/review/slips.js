// Tells shortcuts from words that were typed outside the comment box.

const QUICK_GAP_MS = 700; // keys this close together are one run, however many
const SLOW_GAP_MS = 2500; // and these are, for as long as a word
const LONGEST_WORD = 8;
const SPACE_GAP_MS = 350; // after a longer wait, a space may be for scrolling
const TYPING_GAP_MS = 300; // between the letters of a brisk word

export class SlipDetector {
  paused = false; // until `reset`, since no wait tells that a slow typist has finished
  #lastAt = -Infinity;
  #lastKind = null;
  #length = 0; // of the run
  #openedInHaste = false;

  /**
   * `kind` is "move", "shortcut", "box" (it opens the comment), "dialog", "space" or "other".
   * Returns "start" for the first key of a run, "act" for a later one, "slip" when the run turns
   * out to be prose, "ignore" for the rest of that prose, and "pass" for a key of the browser's.
   */
  judge(kind, at) {
    const [gap, before] = [at - this.#lastAt, this.#lastKind];
    [this.#lastAt, this.#lastKind] = [at, kind];
    if (this.paused) return "ignore";
    if (gap >= (this.#length < LONGEST_WORD ? SLOW_GAP_MS : QUICK_GAP_MS)) this.#length = 0;
    if (kind === "space" && !(before === "shortcut" && gap < SPACE_GAP_MS)) return "pass";
    const continues = this.#length++ > 0;
    const inHaste = continues && before !== "space" && gap < TYPING_GAP_MS;
    this.#openedInHaste = kind === "box" && inHaste;
    this.paused = kind === "space" || kind === "other" || (kind === "dialog" && inHaste);
    if (this.paused) return continues ? "slip" : "ignore";
    return continues ? "act" : "start";
  }

  /** Whether a key in the comment box only goes on with the word that opened it, as in "nice". */
  spillsIntoBox(key, at) {
    const spills = this.#openedInHaste && at - this.#lastAt < TYPING_GAP_MS && /^[a-z ]$/.test(key);
    this.reset();
    return (this.paused = spills);
  }

  reset() {
    [this.#lastAt, this.#length, this.paused, this.#openedInHaste] = [-Infinity, 0, false, false];
  }
}
