// Tells shortcuts from a sentence that was typed outside the comment box.

const RUN_GAP_MS = 700; // keys this close together are one run
const SPACE_GAP_MS = 350; // after a longer wait, a space is for scrolling
export const PAUSE_MS = 1500;

export class SlipDetector {
  #lastAt = -Infinity;
  #lastKind = null;
  #paused = false;

  /**
   * `kind` is "move", "shortcut", "space" or "other". Returns "start" for the first key of a run,
   * "act" for a later one, "slip" when the run turns out to be prose, "ignore" for the rest of that
   * prose, and "pass" for a key that is the browser's.
   */
  judge(kind, at) {
    const [gap, before] = [at - this.#lastAt, this.#lastKind];
    [this.#lastAt, this.#lastKind] = [at, kind];
    this.#paused &&= gap < PAUSE_MS;
    if (this.#paused) return "ignore";
    if (kind === "space" && !(before === "shortcut" && gap < SPACE_GAP_MS)) return "pass";
    const continues = gap < RUN_GAP_MS && before !== "space";
    this.#paused = kind === "space" || kind === "other";
    if (this.#paused) return continues ? "slip" : "ignore";
    return continues ? "act" : "start";
  }

  reset() {
    [this.#lastAt, this.#paused] = [-Infinity, false];
  }
}
