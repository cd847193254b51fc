// Tells shortcuts from a sentence that was typed outside the comment box.

const RUN_GAP_MS = 700; // keys this close together are one run
const SPACE_GAP_MS = 350; // after a longer wait, a space is for scrolling
const TYPING_GAP_MS = 300; // between the letters of a word
export const PAUSE_MS = 1500;

export class SlipDetector {
  #lastAt = -Infinity;
  #lastKind = null;
  #paused = false;
  #openedInHaste = false;

  /**
   * `kind` is "move", "shortcut", "box" (it opens the comment), "dialog", "space" or "other".
   * Returns "start" for the first key of a run, "act" for a later one, "slip" when the run turns
   * out to be prose, "ignore" for the rest of that prose, and "pass" for a key of the browser's.
   */
  judge(kind, at) {
    const [gap, before] = [at - this.#lastAt, this.#lastKind];
    [this.#lastAt, this.#lastKind] = [at, kind];
    this.#paused &&= gap < PAUSE_MS;
    if (this.#paused) return "ignore";
    if (kind === "space" && !(before === "shortcut" && gap < SPACE_GAP_MS)) return "pass";
    const continues = gap < RUN_GAP_MS && before !== "space";
    const inHaste = continues && gap < TYPING_GAP_MS;
    this.#openedInHaste = kind === "box" && inHaste;
    this.#paused = kind === "space" || kind === "other" || (kind === "dialog" && inHaste);
    if (this.#paused) return continues ? "slip" : "ignore";
    return continues ? "act" : "start";
  }

  /** Whether a key in the comment box only goes on with the word that opened it, as in "nice". */
  spillsIntoBox(key, at) {
    const spills = this.#openedInHaste && at - this.#lastAt < TYPING_GAP_MS && /^[a-z ]$/.test(key);
    this.reset();
    if (spills) [this.#lastAt, this.#paused] = [at, true];
    return spills;
  }

  reset() {
    [this.#lastAt, this.#paused, this.#openedInHaste] = [-Infinity, false, false];
  }
}
