// The question's write-ups in marking order, and which of them are marked.

export class Pile {
  entries = [];

  get marked() {
    return this.entries.filter((entry) => entry.marked).length;
  }

  indexOf(attempt) {
    return this.entries.findIndex((entry) => entry.attempt === attempt);
  }

  /** One that a link led to may not be in the list. */
  note(attempt, marked) {
    const entry = this.entries[this.indexOf(attempt)];
    if (entry) entry.marked = marked;
    else this.entries.push({ attempt, marked });
  }

  replace(attempt, successor) {
    this.entries = this.entries.filter((entry) => entry.attempt !== successor);
    const entry = this.entries[this.indexOf(attempt)];
    if (entry) entry.attempt = successor;
  }

  beside(attempt, step) {
    return this.entries[this.indexOf(attempt) + step]?.attempt;
  }

  /** Round to the start again. */
  unmarkedAfter(attempt) {
    const at = this.indexOf(attempt);
    const others = [...this.entries.slice(at + 1), ...this.entries.slice(0, Math.max(at, 0))];
    return others.filter((entry) => !entry.marked).map((entry) => entry.attempt);
  }
}
