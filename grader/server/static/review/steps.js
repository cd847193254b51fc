// Runs what the keys ask for one at a time, in the order pressed.

export class Steps {
  #last = Promise.resolve();
  #waiting = 0;
  #stops = 0;
  #on;

  /** `on` has `busy(isBusy)` and `fault(error)`. */
  constructor(on) {
    this.#on = on;
  }

  add(step) {
    const stopsBefore = this.#stops;
    this.#on.busy(++this.#waiting > 0);
    this.#last = this.#last.then(async () => {
      try {
        if (this.#stops === stopsBefore) await step();
      } catch (error) {
        this.dropWaiting();
        this.#on.fault(error);
      }
      this.#on.busy(--this.#waiting > 0);
    });
    return this.#last;
  }

  /** Keys that were pressed ahead were meant for a state that has not come about. */
  dropWaiting() {
    this.#stops++;
  }

  /** Like `add`, but it is never dropped. */
  async addAnyway(step) {
    this.#on.busy(++this.#waiting > 0);
    await this.#last;
    this.#waiting--;
    return this.add(step);
  }
}
